/* Finds the matches that an earlier daemon left. It blocks, so it is for start-up.
 *
 * While a journal is being taken up, journals/ROOM.tries holds a byte for each attempt. One that has
 * ended the process twice goes to set-aside/, as does a copy of one whose damaged end is cut off.
 * One that merely cannot be taken up, being from a newer release or another game, stays as it is. */
#pragma once

#include "replay/recording.h"
#include "store/folder.h"

/* `recording` may have ended, and its file has been cut to its valid size. */
typedef bool ls_take_up(void *context, const ls_recording *recording, ls_error *error);

/* Offers each journal, oldest first, and logs what goes wrong. */
void ls_recover(const ls_folder *folder, ls_take_up *take_up, void *context);
