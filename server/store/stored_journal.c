#include "store/stored_journal.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/content_store.h"

ls_file_name ls_journal_file_name(const ls_folder *folder, const char *room)
{
    return ls_folder_file(folder, "journals/%s.lsj", room);
}

static bool view_journal(ls_file_view *view, const ls_folder *folder,
                         const ls_journal_request *request, ls_error *error)
{
    ls_file_name name = ls_journal_file_name(folder, request->room);
    int descriptor = ls_folder_open_file(folder, name.text, O_RDONLY, 0);
    if (descriptor < 0 && errno == ENOENT) {
        ls_buffer copy = {0};
        ls_write(&copy, request->unwritten.data, request->unwritten.size);
        *view = (ls_file_view){ls_buffer_bytes(&copy)};
        return true;
    }
    bool opened = (descriptor >= 0 && ls_file_view_open(view, descriptor, request->unwritten)) ||
                  LS_FAIL(error, "%s: %s", name.text, strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return opened;
}

static bool lacks_content(const ls_opening *opening, const ls_journal_request *request)
{
    for (size_t i = 0; i < request->known_count; i++)
        if (ls_digest_equal(&request->known[i], &opening->header.content))
            return false;
    return opening->content_by_hash;
}

static ls_journal_status load_content(ls_recording_file *opened, const ls_folder *folder,
                                      ls_error *error)
{
    ls_file_name name = ls_content_file_name(folder, &opened->recording.opening.header.content);
    if (ls_recording_file_load_content(opened, folder->descriptor,
                                       ls_folder_relative(folder, name.text), error))
        return LS_JOURNAL_OPENED;
    bool may_pass = errno != ENOENT && errno != EBADMSG;
    ls_error_set(error, "it needs its content, %s: %s", name.text, error->text);
    return may_pass ? LS_JOURNAL_UNREADABLE : LS_JOURNAL_UNUSABLE;
}

ls_journal_status ls_stored_journal_open(ls_recording_file *opened, const ls_folder *folder,
                                         const ls_journal_request *request, ls_error *error)
{
    const ls_recording *recording = &opened->recording;
    *opened = (ls_recording_file){0};
    if (!view_journal(&opened->file, folder, request, error))
        return LS_JOURNAL_UNREADABLE;
    if (opened->file.bytes.size == 0) {
        ls_error_set(error, "there is no journal");
        return LS_JOURNAL_EMPTY;
    }
    if (!ls_recording_read(&opened->recording, opened->file.bytes, error))
        return LS_JOURNAL_UNUSABLE;
    if (!recording->is_journal || strcmp(recording->opening.room, request->room) != 0) {
        ls_error_set(error, "it is not that room's journal");
        return LS_JOURNAL_UNUSABLE;
    }
    return lacks_content(&recording->opening, request) ? load_content(opened, folder, error)
                                                       : LS_JOURNAL_OPENED;
}

ls_file_name ls_stored_journal_set_aside(const ls_folder *folder, const char *room)
{
    ls_file_name aside = ls_folder_file(folder, "set-aside/%s.lsj", room);
    mkdirat(folder->descriptor, "set-aside", 0700);
    return ls_folder_rename(folder, ls_journal_file_name(folder, room).text, aside.text)
               ? aside
               : (ls_file_name){""};
}
