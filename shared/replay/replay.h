/* Writes a finished replay, the `.lsr` file. `ls_recording_read` reads it. */
#pragma once

#include "replay/recording.h"

/* Format 2 only allows more: limits and options in the header, and larger frames. */
enum { LS_REPLAY_FORMAT = 2 };

/* Writes the replay of a journal, which need not have ended, a record at a time. If it names its
 * content by hash, the caller has put that in. It may take long, and shares nothing. */
void ls_replay_write(const ls_recording *journal, ls_sink out);

/* The same, of all that can be read of a journal in memory that holds its own content. */
bool ls_replay_from_journal(ls_bytes journal, ls_buffer *replay, ls_error *error);
