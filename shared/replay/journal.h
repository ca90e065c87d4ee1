/* Writes the journal of a running match: records that are only ever appended, each with its own
 * check, so that whatever part of it reaches the disk can be read. `ls_recording_read` reads it.
 *
 * The calls keep no state: each appends to `out`, which the caller empties into the file. */
#pragma once

#include "replay/recording.h"

enum { LS_JOURNAL_FORMAT = 1 };

/* First, and once. */
void ls_journal_start(ls_buffer *out, const ls_opening *opening);

/* `encoded` is what `ls_frame_write` gave. Reading stops at a gap in the numbers. */
void ls_journal_frame(ls_buffer *out, uint32_t number, ls_bytes encoded);

/* These two are of any frame written so far, since a relay learns of them late. One that is older
 * than the last of its kind is ignored, and one of the same frame replaces it. */
void ls_journal_checksum(ls_buffer *out, uint32_t frame, uint64_t checksum);
/* The replay keeps only the `lasting` ones: about one a minute is enough to seek by. */
void ls_journal_snapshot(ls_buffer *out, uint32_t frame, ls_bytes snapshot, bool lasting);

/* Whatever else the room needs to resume. Only the last counts, and none goes into the replay. */
void ls_journal_note(ls_buffer *out, ls_bytes note);

/* Last, after the final checksum. `ending` is kept in the replay: a JSON object, or nothing. */
void ls_journal_end(ls_buffer *out, ls_bytes ending);
