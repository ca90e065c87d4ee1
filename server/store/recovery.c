#include "store/recovery.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "log/log.h"

enum { MAX_CRASHES = 2 };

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
    int descriptor = ls_folder_open_file(folder, name.text, O_WRONLY | O_CREAT | O_APPEND, 0600);
    if (descriptor < 0)
        return;
    ls_file_write(descriptor, ls_bytes_of_text("."));
    close(descriptor);
}

static bool set_aside(const ls_folder *folder, ls_recovered *found)
{
    ls_file_name aside = ls_stored_journal_set_aside(folder, found->room);
    found->status = LS_RECOVERY_SET_ASIDE;
    ls_error_set(&found->done, "crashed the server twice on being resumed, and is set aside in %s",
                 aside.text[0] ? aside.text : "its place");
    return aside.text[0] != '\0';
}

static bool cut_file(const ls_folder *folder, const char *room, size_t size)
{
    int file = ls_folder_open_file(folder, ls_journal_file_name(folder, room).text, O_WRONLY, 0);
    if (file < 0)
        return false;
    bool cut = ftruncate(file, (off_t)size) == 0;
    close(file);
    return cut;
}

static bool cut_damage(const ls_folder *folder, ls_recovered *found)
{
    const ls_recording *recording = &found->file.recording;
    ls_bytes journal = found->file.file.bytes;
    if (recording->valid_size == journal.size)
        return true;
    mkdirat(folder->descriptor, "set-aside", 0700);
    ls_file_name copy = ls_folder_file(folder, "set-aside/%s.damaged.lsj", found->room);
    ls_error *error = &found->error;
    bool copied = ls_folder_replace(folder, copy.text, journal, 0600, error);
    if (!cut_file(folder, found->room, recording->valid_size))
        return LS_FAIL(error, "its damaged end cannot be cut off: %s", strerror(errno));
    ls_error_set(&found->done,
                 "the journal is damaged after frame %u, and its last %zu bytes are cut off; %s%s",
                 recording->frame_count, journal.size - recording->valid_size,
                 copied ? "a copy is in " : "there is no copy: ", copied ? copy.text : error->text);
    return true;
}

static ls_recovery_status read_journal(const ls_folder *folder, const ls_digest *known,
                                       ls_recovered *found)
{
    ls_journal_request request = {found->room, .known = known, .known_count = known != NULL};
    ls_journal_status status =
        ls_stored_journal_open(&found->file, folder, &request, &found->error);
    if (status == LS_JOURNAL_EMPTY) {
        ls_folder_remove(folder, ls_journal_file_name(folder, found->room).text);
        return LS_RECOVERY_EMPTY;
    }
    return status == LS_JOURNAL_OPENED && cut_damage(folder, found) ? LS_RECOVERY_READ
                                                                    : LS_RECOVERY_FAILED;
}

void ls_recovery_read(const ls_folder *folder, const ls_digest *known, ls_recovered *found)
{
    ls_file_name marks = ls_recovery_marks_name(folder, found->room);
    struct stat status;
    if (ls_folder_stat(folder, ls_journal_file_name(folder, found->room).text, &status))
        found->written_s = status.st_mtime;
    if (!ls_folder_stat(folder, marks.text, &status) || status.st_size < MAX_CRASHES)
        found->status = read_journal(folder, known, found);
    else if (set_aside(folder, found))
        ls_folder_remove(folder, marks.text);
}

void ls_recovery_log(const ls_recovered *found)
{
    if (!found->done.text[0])
        return;
    ls_json_string(ls_log_fields(), "room", found->room);
    if (found->status == LS_RECOVERY_SET_ASIDE) {
        ls_log(LS_LOG_ERROR, "room_set_aside", "room %s %s", found->room, found->done.text);
        return;
    }
    ls_json_integer(ls_log_fields(), "frame", found->file.recording.frame_count);
    ls_log(LS_LOG_WARNING, "journal_cut", "room %s: %s", found->room, found->done.text);
}
