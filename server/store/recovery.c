#include "store/recovery.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "log/log.h"
#include "store/stored_journal.h"

enum { MAX_CRASHES = 2 };

typedef struct recovery {
    const ls_folder *folder;
    ls_take_up *take_up;
    void *context;
} recovery;

ls_file_name ls_recovery_marks_name(const ls_folder *folder, const char *room)
{
    ls_file_name name;
    stpcpy(stpcpy(stpcpy(stpcpy(name.text, folder->path), "/journals/"), room), ".crashes");
    return name;
}

/* The page cache is enough: only the process is expected to die. */
void ls_recovery_blame(const ls_folder *folder, const char *room)
{
    ls_file_name name = ls_recovery_marks_name(folder, room);
    int descriptor = open(name.text, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return;
    ls_file_write(descriptor, ls_bytes_of_text("."));
    close(descriptor);
}

static ls_file_name place_aside(const ls_folder *folder, const char *room, const char *suffix)
{
    mkdir(ls_folder_file(folder, "set-aside").text, 0700);
    return ls_folder_file(folder, "set-aside/%s%s", room, suffix);
}

static bool set_aside(const ls_folder *folder, const char *room)
{
    ls_file_name aside = place_aside(folder, room, ".lsj");
    bool moved = rename(ls_journal_file_name(folder, room).text, aside.text) == 0;
    ls_json_string(ls_log_fields(), "room", room);
    ls_log(LS_LOG_ERROR, "room_set_aside",
           "room %s crashed the server twice on being resumed, and is set aside in %s", room,
           moved ? aside.text : "its place");
    return moved;
}

static bool cut_damage(const ls_folder *folder, const ls_recording *recording, ls_bytes journal,
                       ls_error *error)
{
    const char *room = recording->opening.room;
    if (recording->valid_size == journal.size)
        return true;
    ls_file_name copy = place_aside(folder, room, ".damaged.lsj");
    bool copied = ls_file_replace(copy.text, journal, 0600, error);
    if (truncate(ls_journal_file_name(folder, room).text, (off_t)recording->valid_size) != 0)
        return LS_FAIL(error, "its damaged end cannot be cut off: %s", strerror(errno));
    ls_json_string(ls_log_fields(), "room", room);
    ls_json_integer(ls_log_fields(), "frame", recording->frame_count);
    ls_log(
        LS_LOG_WARNING, "journal_cut",
        "room %s: the journal is damaged after frame %u, and its last %zu bytes are cut off; %s%s",
        room, recording->frame_count, journal.size - recording->valid_size,
        copied ? "a copy is in " : "there is no copy: ", copied ? copy.text : error->text);
    return true;
}

static void try_journal(const recovery *search, const char *room)
{
    ls_file_name name = ls_journal_file_name(search->folder, room);
    ls_recording_file journal;
    ls_error error;
    ls_journal_status status =
        ls_stored_journal_open(&journal, search->folder, &(ls_journal_request){room}, &error);
    if (status == LS_JOURNAL_EMPTY) {
        unlink(name.text);
    } else if (status != LS_JOURNAL_OPENED ||
               !cut_damage(search->folder, &journal.recording, journal.file.bytes, &error) ||
               !search->take_up(search->context, &journal.recording, &error)) {
        ls_json_string(ls_log_fields(), "room", room);
        ls_log(LS_LOG_ERROR, "resume_failed", "room %s is not resumed, and %s stays: %s", room,
               name.text, error.text);
    }
    ls_recording_file_close(&journal);
}

static void recover_room(void *context, const char *room)
{
    const recovery *search = context;
    ls_file_name marks = ls_recovery_marks_name(search->folder, room);
    struct stat status;
    off_t crashes = stat(marks.text, &status) == 0 ? status.st_size : 0;
    if (crashes >= MAX_CRASHES) {
        if (set_aside(search->folder, room))
            unlink(marks.text);
        return;
    }
    /* Blamed in advance, since no handler sees a kill for want of memory. */
    ls_recovery_blame(search->folder, room);
    try_journal(search, room);
    if (crashes == 0 || truncate(marks.text, crashes) != 0)
        unlink(marks.text);
}

void ls_recover(const ls_folder *folder, ls_take_up *take_up, void *context)
{
    recovery search = {folder, take_up, context};
    ls_folder_each_room(folder, "journals", ".lsj", recover_room, &search);
}
