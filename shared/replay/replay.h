/* Writes a finished replay, the `.lsr` file. `ls_recording_read` reads it. */
#pragma once

#include "replay/recording.h"

enum { LS_REPLAY_FORMAT = 1 };

/* Appends the replay of all that can be read of `journal`, which need not have ended. It takes
 * milliseconds and shares nothing, so call it on a worker thread. */
bool ls_replay_from_journal(ls_bytes journal, ls_buffer *replay, ls_error *error);
