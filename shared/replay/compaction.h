/* What is worth keeping of a journal, so that its size follows its frames and not the number of its
 * snapshots. Does no I/O. */
#pragma once

#include "replay/recording.h"

enum {
    /* Every lasting snapshot of a state up to this size is kept. */
    LS_SMALL_STATE_BYTES = 256 << 10,
    /* Those of a larger state are thinned evenly to this many compressed bytes, or to one. */
    LS_LARGE_SNAPSHOTS_BYTES = 6 << 20,
};

/* For each of a journal's snapshots, whether its replay has it. The caller frees the array. */
bool *ls_snapshots_for_replay(const ls_recording *journal);

/* Writes the journal that was read from `file` again, with only its last note, its replay's
 * snapshots, the last two of the others, and the last two of all. What is appended to the one may
 * as well be appended to the other. False if the file does not end with a whole record. */
bool ls_journal_compact(const ls_recording *journal, ls_bytes file, ls_sink out);
