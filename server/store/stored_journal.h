/* A journal that no room is writing. These calls block, and any thread may make them. */
#pragma once

#include "replay/file.h"
#include "store/folder.h"

ls_file_name ls_journal_file_name(const ls_folder *folder, const char *room);

typedef struct ls_journal_request {
    const char *room;
    ls_bytes unwritten; /* the rest of the journal, after what the file holds */
    /* Contents that the caller has. A journal that names one is read with its content empty. */
    const ls_digest *known;
    size_t known_count;
} ls_journal_request;

typedef enum ls_journal_status {
    LS_JOURNAL_OPENED,     /* perhaps only up to some damage */
    LS_JOURNAL_EMPTY,      /* or there is no such file */
    LS_JOURNAL_UNREADABLE, /* the disk's doing, which may pass */
    LS_JOURNAL_UNUSABLE,   /* no journal of that room that this release reads, or with no content */
} ls_journal_status;

/* Reads the room's journal and its content, and changes nothing. Whatever it gives, end with
 * `ls_recording_file_close`. */
ls_journal_status ls_stored_journal_open(ls_recording_file *opened, const ls_folder *folder,
                                         const ls_journal_request *request, ls_error *error);

/* Moves it to set-aside/, and gives its name there; or an empty one if it stays. */
ls_file_name ls_stored_journal_set_aside(const ls_folder *folder, const char *room);
