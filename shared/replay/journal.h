/* Writes the journal of a running match: records that are only ever appended, each with its own
 * check, so that whatever part of it reaches the disk can be read. `ls_recording_read` reads it.
 *
 * The calls keep no state: each appends to `out`, which the caller empties into the file. */
#pragma once

#include "replay/recording.h"

/* Format 2 only allows more, so a journal of format 1 becomes one by its number alone. */
enum { LS_JOURNAL_FORMAT = 2, LS_JOURNAL_FORMAT_OFFSET = 4 };

/* First, and once. */
void ls_journal_start(ls_buffer *out, const ls_opening *opening);

/* In place of the header's, for a relay, which learns them from its players. Only before frame 1.
 */
void ls_journal_limits(ls_buffer *out, ls_limits limits);
/* What a seat's first join is to be followed by. Only the seat's last counts. */
void ls_journal_player_data(ls_buffer *out, uint32_t seat, ls_bytes data);

/* `encoded` is what `ls_frame_write` gave. Reading stops at a gap in the numbers. */
void ls_journal_frame(ls_buffer *out, uint32_t number, ls_bytes encoded);

/* These two are of any frame written so far, since a relay learns of them late. One that is older
 * than the last of its kind is ignored, and one of the same frame replaces it. */
void ls_journal_checksum(ls_buffer *out, uint32_t frame, uint64_t checksum);
/* The replay keeps only `lasting` ones: about one a minute is enough to seek by. This compresses,
 * and writes a record for each piece of 64 KiB. Any record but another snapshot's may be put
 * between those, and a snapshot that lacks its last pieces is ignored. */
void ls_journal_snapshot(ls_buffer *out, uint32_t frame, ls_bytes snapshot, bool lasting);

/* The size of the first of these whole records. */
size_t ls_journal_record_size(ls_bytes records);

/* Whatever else the room needs to resume. Only the last counts, and none goes into the replay. */
void ls_journal_note(ls_buffer *out, ls_bytes note);

/* Last, after the final checksum. `ending` is kept in the replay: a JSON object, or nothing. */
void ls_journal_end(ls_buffer *out, ls_bytes ending);

/* The opening, and which kind of content follows it, are within this much of a journal's start. */
enum { LS_JOURNAL_OPENING_BYTES = 8192 + LS_MAX_OPTIONS_BYTES };

/* Whether the journal that starts so needs that content, or might, being of a newer format. */
bool ls_journal_needs_content(ls_bytes start, const ls_digest *content);
