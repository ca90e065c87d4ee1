/* What journals and replays have in common; for this folder alone. docs/replays.md has the formats.
 *
 *   file   = magic[4]  u32 format  record...
 *   record = u8 kind  varint size  payload  u32 check
 *
 * The check is the low half of XXH3 over the rest of the record. Its seed says where the record
 * belongs, so a sound record in the wrong place is damage too. */
#pragma once

#include "replay/recording.h"

#define LS_JOURNAL_MAGIC "LSJN"
#define LS_REPLAY_MAGIC "LSRP"
enum { LS_MAGIC_BYTES = 4, LS_FILE_HEAD_BYTES = LS_MAGIC_BYTES + 4 };

typedef enum ls_record_kind {
    LS_RECORD_NONE = 0,
    LS_RECORD_OPENING = 1,
    LS_RECORD_CONTENT = 2,
    LS_RECORD_PROGRESS = 3,
    LS_RECORD_FRAMES = 4,
    LS_RECORD_CHECKSUMS = 5,
    LS_RECORD_SNAPSHOT = 6,
    LS_RECORD_NOTE = 7,
    LS_RECORD_END = 8,
    /* Since format 2 of journals. */
    LS_RECORD_CONTENT_BY_HASH = 9,
    LS_RECORD_SNAPSHOT_PIECE = 10,
    LS_RECORD_PLAYER_DATA = 11,
    LS_RECORD_LIMITS = 12,
} ls_record_kind;

typedef struct ls_record {
    uint32_t kind;
    ls_bytes payload;
    ls_bytes checked; /* all but the check */
    uint32_t check;
} ls_record;

/* Write exactly `size` bytes of payload between these two. `start` is what the first gave. */
size_t ls_record_begin(ls_buffer *out, ls_record_kind kind, size_t size);
void ls_record_end(ls_buffer *out, size_t start, uint64_t seed);
void ls_record_write(ls_buffer *out, ls_record_kind kind, ls_bytes payload, uint64_t seed);

/* Its kind is LS_RECORD_NONE if it is cut short. */
ls_record ls_record_read(ls_reader *in);
bool ls_record_is_sound(const ls_record *record, uint64_t seed);

/* All of an opening but its content and progress, which have records of their own. */
void ls_opening_write(ls_buffer *out, const ls_opening *opening);
bool ls_opening_read(ls_bytes payload, ls_opening *opening, ls_error *error);

/* These add to a recording that is being read, or give false for what a writer never writes. */
bool ls_recording_add_frames(ls_recording *recording, ls_bytes encoded, uint32_t count);
bool ls_recording_add_checksum(ls_recording *recording, ls_recorded_checksum checksum);
bool ls_recording_add_snapshot(ls_recording *recording, ls_recorded_snapshot snapshot);

/* Each reads the records of its format, from `in` within `file`, and sets `valid_size` and
 * `damaged`. It fails only if the opening is no good; `error` already says that it is damaged. */
bool ls_journal_read(ls_recording *recording, ls_bytes file, ls_reader in, ls_error *error);
bool ls_replay_read(ls_recording *recording, ls_bytes file, ls_reader in, ls_error *error);

/* Appends the zstd frame of a snapshot that is stored as LS_SNAPSHOT_PIECES. */
void ls_journal_join_pieces(ls_buffer *out, const ls_recorded_snapshot *snapshot);
