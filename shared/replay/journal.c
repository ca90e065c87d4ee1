/* A frame's record is seeded with its number, which so takes no space; every other with 0. */
#include "replay/journal.h"

#include "base/memory.h"
#include "replay/compaction.h"
#include "replay/compression.h"
#include "replay/record.h"

enum { PIECE_BYTES = 64 << 10, PIECE_HEAD_BYTES = 4 + 1 + 4 + 4 };

/* A part of a compressed snapshot. */
typedef struct piece {
    uint32_t frame;
    bool lasting;
    uint32_t offset, total;
    ls_bytes bytes;
} piece;

void ls_journal_start(ls_buffer *out, const ls_opening *opening)
{
    ls_write(out, LS_JOURNAL_MAGIC, LS_MAGIC_BYTES);
    ls_write_u32(out, LS_JOURNAL_FORMAT);
    ls_buffer payload = {0};
    ls_opening_write(&payload, opening);
    ls_record_write(out, LS_RECORD_OPENING, ls_buffer_bytes(&payload), 0);
    ls_buffer_free(&payload);
    if (opening->content_by_hash)
        ls_record_write(out, LS_RECORD_CONTENT_BY_HASH, (ls_bytes){0}, 0);
    else
        ls_record_write(out, LS_RECORD_CONTENT, opening->content, 0);
    ls_record_write(out, LS_RECORD_PROGRESS, opening->progress, 0);
}

void ls_journal_limits(ls_buffer *out, ls_limits limits)
{
    uint8_t storage[16];
    ls_buffer payload = ls_buffer_over(storage, sizeof storage);
    ls_limits_write(&payload, limits);
    ls_record_write(out, LS_RECORD_LIMITS, ls_buffer_bytes(&payload), 0);
}

void ls_journal_player_data(ls_buffer *out, uint32_t seat, ls_bytes data)
{
    size_t start = ls_record_begin(out, LS_RECORD_PLAYER_DATA, 1 + data.size);
    ls_write_u8(out, (uint8_t)seat);
    ls_write(out, data.data, data.size);
    ls_record_end(out, start, 0);
}

void ls_journal_frame(ls_buffer *out, uint32_t number, ls_bytes encoded)
{
    ls_record_write(out, LS_RECORD_FRAMES, encoded, number);
}

void ls_journal_checksum(ls_buffer *out, uint32_t frame, uint64_t checksum)
{
    size_t start = ls_record_begin(out, LS_RECORD_CHECKSUMS, 4 + 8);
    ls_write_u32(out, frame);
    ls_write_u64(out, checksum);
    ls_record_end(out, start, 0);
}

void ls_journal_snapshot(ls_buffer *out, uint32_t frame, ls_bytes snapshot, bool lasting)
{
    ls_buffer compressed = {0};
    ls_compress(&compressed, snapshot);
    for (size_t offset = 0; offset < compressed.size; offset += PIECE_BYTES) {
        size_t size = LS_MIN(compressed.size - offset, (size_t)PIECE_BYTES);
        size_t start = ls_record_begin(out, LS_RECORD_SNAPSHOT_PIECE, PIECE_HEAD_BYTES + size);
        ls_write_u32(out, frame);
        ls_write_u8(out, lasting);
        ls_write_u32(out, (uint32_t)offset);
        ls_write_u32(out, (uint32_t)compressed.size);
        ls_write(out, compressed.data + offset, size);
        ls_record_end(out, start, 0);
    }
    ls_buffer_free(&compressed);
}

size_t ls_journal_record_size(ls_bytes records)
{
    ls_reader in = ls_reader_of(records);
    ls_record_read(&in);
    return records.size - in.left;
}

void ls_journal_note(ls_buffer *out, ls_bytes note)
{
    ls_record_write(out, LS_RECORD_NOTE, note, 0);
}

void ls_journal_end(ls_buffer *out, ls_bytes ending)
{
    ls_record_write(out, LS_RECORD_END, ending, 0);
}

static bool expect(ls_reader *in, ls_record_kind kind, size_t limit, ls_bytes *payload)
{
    ls_record record = ls_record_read(in);
    *payload = record.payload;
    return record.kind == kind && record.payload.size <= limit && ls_record_is_sound(&record, 0);
}

static bool read_opening(ls_reader *in, ls_opening *opening, ls_error *error)
{
    ls_bytes payload;
    if (!expect(in, LS_RECORD_OPENING, SIZE_MAX, &payload) ||
        !ls_opening_read(payload, opening, error))
        return false;
    opening->content_by_hash = in->left > 0 && in->at[0] == LS_RECORD_CONTENT_BY_HASH;
    return true;
}

bool ls_journal_needs_content(ls_bytes start, const ls_digest *content)
{
    ls_reader in = ls_reader_of(start);
    ls_opening opening;
    ls_error ignored;
    if (!ls_bytes_equal(ls_read_bytes(&in, LS_MAGIC_BYTES), ls_bytes_of_text(LS_JOURNAL_MAGIC)))
        return false;
    return ls_read_u32(&in) > LS_JOURNAL_FORMAT ||
           (read_opening(&in, &opening, &ignored) && opening.content_by_hash &&
            ls_digest_equal(&opening.header.content, content));
}

static bool read_checksum(ls_bytes payload, ls_recorded_checksum *checksum)
{
    ls_reader in = ls_reader_of(payload);
    checksum->frame = ls_read_u32(&in);
    checksum->value = ls_read_u64(&in);
    return ls_reader_done(&in);
}

static bool take_limits(ls_recording *recording, ls_reader in)
{
    ls_limits limits = ls_limits_read(&in);
    if (!ls_reader_done(&in) || recording->bookmark_count > 0)
        return false;
    recording->opening.header.limits = limits;
    return true;
}

static bool take_player_data(ls_recording *recording, ls_reader in)
{
    uint32_t seat = ls_read_upto(&in, recording->opening.header.seats - 1);
    if (in.failed || in.left > LS_MAX_PLAYER_DATA_BYTES)
        return false;
    recording->player_data[seat] = ls_read_bytes(&in, in.left);
    return true;
}

static bool take_plain_snapshot(ls_recording *recording, ls_reader in)
{
    ls_recorded_snapshot snapshot = {.frame = ls_read_u32(&in), .storage = LS_SNAPSHOT_PLAIN};
    snapshot.lasting = ls_read_u8(&in) != 0;
    snapshot.stored = ls_read_bytes(&in, in.left);
    snapshot.stored_size = snapshot.stored.size;
    return !in.failed && ls_recording_add_snapshot(recording, snapshot);
}

static bool read_piece(ls_bytes payload, piece *next)
{
    ls_reader in = ls_reader_of(payload);
    next->frame = ls_read_u32(&in);
    next->lasting = ls_read_u8(&in) != 0;
    next->offset = ls_read_u32(&in);
    next->total = ls_read_u32(&in);
    next->bytes = ls_read_bytes(&in, in.left);
    return next->bytes.size > 0 && next->total <= ZSTD_COMPRESSBOUND(LS_MAX_SNAPSHOT_BYTES) &&
           (uint64_t)next->offset + next->bytes.size <= next->total;
}

void ls_journal_join_pieces(ls_buffer *out, const ls_recorded_snapshot *snapshot)
{
    for (ls_reader in = ls_reader_of(snapshot->stored); !in.failed && in.left > 0;) {
        ls_record record = ls_record_read(&in);
        piece next;
        if (record.kind == LS_RECORD_SNAPSHOT_PIECE && read_piece(record.payload, &next))
            ls_write(out, next.bytes.data, next.bytes.size);
    }
}

/* `partial` is the snapshot whose pieces are being gathered, or zeroed. */
static bool take_piece(ls_recording *recording, const ls_record *record,
                       ls_recorded_snapshot *partial)
{
    piece next;
    if (!read_piece(record->payload, &next))
        return false;
    if (next.offset == 0) {
        bool large =
            ZSTD_getFrameContentSize(next.bytes.data, next.bytes.size) > LS_SMALL_STATE_BYTES;
        *partial = (ls_recorded_snapshot){next.frame, next.lasting, large, LS_SNAPSHOT_PIECES,
                                          record->checked};
    }
    if (next.frame != partial->frame || next.offset != partial->stored_size)
        return false;
    const uint8_t *end = record->checked.data + record->checked.size + sizeof record->check;
    partial->stored.size = (size_t)(end - partial->stored.data);
    partial->stored_size += next.bytes.size;
    if (partial->stored_size < next.total)
        return true;
    ls_recorded_snapshot whole = *partial;
    *partial = (ls_recorded_snapshot){0};
    return ls_recording_add_snapshot(recording, whole);
}

static bool is_sound_after(const ls_record *record, uint32_t frames)
{
    return ls_record_is_sound(record, record->kind == LS_RECORD_FRAMES ? frames + 1 : 0);
}

static bool take(ls_recording *recording, const ls_record *record, ls_recorded_snapshot *partial)
{
    ls_recorded_checksum checksum;
    if (!is_sound_after(record, recording->frame_count))
        return false;
    switch (record->kind) {
    case LS_RECORD_FRAMES:
        recording->stored_frame_bytes += record->checked.size + sizeof record->check;
        return ls_recording_add_frames(recording, record->payload, 1);
    case LS_RECORD_CHECKSUMS:
        return read_checksum(record->payload, &checksum) &&
               ls_recording_add_checksum(recording, checksum);
    case LS_RECORD_SNAPSHOT:
        *partial = (ls_recorded_snapshot){0};
        return take_plain_snapshot(recording, ls_reader_of(record->payload));
    case LS_RECORD_SNAPSHOT_PIECE:
        return take_piece(recording, record, partial);
    case LS_RECORD_LIMITS:
        return take_limits(recording, ls_reader_of(record->payload));
    case LS_RECORD_PLAYER_DATA:
        return take_player_data(recording, ls_reader_of(record->payload));
    case LS_RECORD_NOTE:
        recording->note = record->payload;
        return true;
    case LS_RECORD_END:
        recording->ending = record->payload;
        recording->ended = true;
        return true;
    default:
        return false;
    }
}

/* A match with more frames than can be kept still has its result. `record` is the first of those
 * frames, and `in` is what follows it. */
static void skip_to_end(ls_recording *recording, ls_bytes file, ls_record record, ls_reader in)
{
    uint32_t frames = recording->frame_count;
    ls_recorded_checksum last = {0, recording->last_checksum};
    for (; is_sound_after(&record, frames); record = ls_record_read(&in)) {
        frames += record.kind == LS_RECORD_FRAMES;
        if (record.kind == LS_RECORD_CHECKSUMS && !read_checksum(record.payload, &last))
            return;
        if (record.kind == LS_RECORD_END) {
            recording->ended = true;
            recording->ending = record.payload;
            recording->last_frame = frames;
            recording->last_checksum = last.value;
            recording->valid_size = file.size - in.left;
            return;
        }
    }
}

bool ls_journal_read(ls_recording *recording, ls_bytes file, ls_reader in, ls_error *error)
{
    ls_opening *opening = &recording->opening;
    if (!read_opening(&in, opening, error) ||
        !(opening->content_by_hash
              ? expect(&in, LS_RECORD_CONTENT_BY_HASH, 0, &opening->content)
              : expect(&in, LS_RECORD_CONTENT, LS_MAX_CONTENT_BYTES, &opening->content)) ||
        !expect(&in, LS_RECORD_PROGRESS, LS_MAX_PROGRESS_BYTES, &opening->progress))
        return false;
    ls_record record;
    ls_recorded_snapshot partial = {0};
    do {
        recording->valid_size = file.size - in.left;
        record = ls_record_read(&in);
    } while (!recording->ended && take(recording, &record, &partial));
    if (!recording->ended && record.kind == LS_RECORD_FRAMES &&
        record.payload.size > recording->max_frame_bytes - recording->frames.size)
        skip_to_end(recording, file, record, in);
    recording->damaged = recording->valid_size < file.size;
    return true;
}
