/* The fault that ended a failed match: as its replay tells it, and how to bring it about again. */
#pragma once

#include "games.h"
#include "replay/playback.h"

/* False unless the recording's ending has one. Its cause is a stranger's text. */
bool ls_recorded_fault(const ls_recording *recording, ls_game_fault *fault);

/* {hook, frame, cause}, as in that ending. */
void ls_fault_json(ls_buffer *out, const char *key, const ls_game_fault *fault);

/* If the fault was to pass one of the server's limits, puts that in `limits`. No limit on time
 * stays no limit. */
void ls_fault_adopt_limit(const ls_game_fault *fault, ls_worker_limits *limits);

/* Calls the fault's hook, of a match that is at its frame. `chosen` then tells what came of it. */
void ls_fault_provoke(const ls_game_fault *fault, ls_match *match, ls_chosen_game *chosen);

bool ls_fault_is_repeat(const ls_game_fault *recorded, const ls_game_fault *fault);
