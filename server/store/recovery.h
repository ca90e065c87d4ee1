/* Finds the matches that an earlier daemon left. It blocks, so it is for start-up.
 *
 * journals/ROOM.crashes has a byte for each time that the room ended the process on being resumed.
 * After two, its journal goes to set-aside/, as does a copy of one whose damaged end is cut off.
 * One that merely cannot be taken up, being from a newer release or another game, stays as it is.
 */
#pragma once

#include "replay/recording.h"
#include "store/folder.h"

/* `recording` may have ended, and its file has been cut to its valid size. */
typedef bool ls_take_up(void *context, const ls_recording *recording, ls_error *error);

/* Offers each journal, oldest first, and logs what goes wrong. */
void ls_recover(const ls_folder *folder, ls_take_up *take_up, void *context);

/* Counts a crash against the room. Both are safe in a signal handler. */
void ls_recovery_blame(const ls_folder *folder, const char *room);
ls_file_name ls_recovery_marks_name(const ls_folder *folder, const char *room);
