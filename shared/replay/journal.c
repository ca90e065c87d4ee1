/* A frame's record is seeded with its number, which so takes no space; every other with 0. */
#include "replay/journal.h"

#include "replay/record.h"

void ls_journal_start(ls_buffer *out, const ls_opening *opening)
{
    ls_write(out, LS_JOURNAL_MAGIC, LS_MAGIC_BYTES);
    ls_write_u32(out, LS_JOURNAL_FORMAT);
    ls_buffer payload = {0};
    ls_opening_write(&payload, opening);
    ls_record_write(out, LS_RECORD_OPENING, ls_buffer_bytes(&payload), 0);
    ls_buffer_free(&payload);
    ls_record_write(out, LS_RECORD_CONTENT, opening->content, 0);
    ls_record_write(out, LS_RECORD_PROGRESS, opening->progress, 0);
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
    size_t start = ls_record_begin(out, LS_RECORD_SNAPSHOT, 4 + 1 + snapshot.size);
    ls_write_u32(out, frame);
    ls_write_u8(out, lasting);
    ls_write(out, snapshot.data, snapshot.size);
    ls_record_end(out, start, 0);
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

static bool take_checksum(ls_recording *recording, ls_reader in)
{
    ls_recorded_checksum checksum = {.frame = ls_read_u32(&in)};
    checksum.value = ls_read_u64(&in);
    return ls_reader_done(&in) && ls_recording_add_checksum(recording, checksum);
}

static bool take_snapshot(ls_recording *recording, ls_reader in)
{
    ls_recorded_snapshot snapshot = {.frame = ls_read_u32(&in)};
    snapshot.lasting = ls_read_u8(&in) != 0;
    snapshot.stored = ls_read_bytes(&in, in.left);
    return !in.failed && ls_recording_add_snapshot(recording, snapshot);
}

static bool take(ls_recording *recording, const ls_record *record)
{
    uint32_t seed = record->kind == LS_RECORD_FRAMES ? recording->frame_count + 1 : 0;
    if (!ls_record_is_sound(record, seed))
        return false;
    switch (record->kind) {
    case LS_RECORD_FRAMES:
        recording->stored_frame_bytes += record->checked.size + sizeof record->check;
        return ls_recording_add_frames(recording, record->payload, 1);
    case LS_RECORD_CHECKSUMS:
        return take_checksum(recording, ls_reader_of(record->payload));
    case LS_RECORD_SNAPSHOT:
        return take_snapshot(recording, ls_reader_of(record->payload));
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

bool ls_journal_read(ls_recording *recording, ls_bytes file, ls_reader in, ls_error *error)
{
    ls_opening *opening = &recording->opening;
    ls_bytes payload;
    if (!expect(&in, LS_RECORD_OPENING, SIZE_MAX, &payload) ||
        !ls_opening_read(payload, opening, error) ||
        !expect(&in, LS_RECORD_CONTENT, LS_MAX_CONTENT_BYTES, &opening->content) ||
        !expect(&in, LS_RECORD_PROGRESS, LS_MAX_PROGRESS_BYTES, &opening->progress))
        return false;
    ls_record record;
    do {
        recording->valid_size = file.size - in.left;
        record = ls_record_read(&in);
    } while (!recording->ended && take(recording, &record));
    recording->damaged = recording->valid_size < file.size;
    return true;
}
