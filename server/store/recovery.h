/* Reads the journals that an earlier daemon left.
 *
 * journals/ROOM.crashes has a byte for each time that the room ended the process on being resumed.
 * After two, its journal goes to set-aside/, as does a copy of one whose damaged end is cut off.
 * One that merely cannot be taken up, being from a newer release or another game, stays as it is.
 */
#pragma once

#include "store/stored_journal.h"

typedef enum ls_recovery_status {
    LS_RECOVERY_READ, /* it may have ended; its file has been cut to its valid size */
    LS_RECOVERY_EMPTY,
    LS_RECOVERY_SET_ASIDE,
    LS_RECOVERY_FAILED,
} ls_recovery_status;

/* Set `room`, and zero the rest. */
typedef struct ls_recovered {
    char room[32];
    ls_recovery_status status;
    ls_recording_file file; /* close it, whatever the status */
    int64_t written_s;      /* when that last grew */
    ls_error error;         /* why it failed */
    ls_error done;          /* what was done to the file, if anything */
} ls_recovered;

/* It blocks, and any thread may call it. Content of the `known` hash is not read. */
void ls_recovery_read(const ls_folder *folder, const ls_digest *known, ls_recovered *found);
/* Logs what that did to the file. */
void ls_recovery_log(const ls_recovered *found);

/* Counts a crash against the room. Both are safe in a signal handler. */
void ls_recovery_blame(const ls_folder *folder, const char *room);
ls_file_name ls_recovery_marks_name(const ls_folder *folder, const char *room);
