/* Each record is seeded with its offset in the file. The frames are one zstd stream, flushed at the
 * end of each block: blocks so share their tables, yet a cut file loses only the last. */
#include "replay/replay.h"

#include "base/memory.h"
#include "replay/block.h"
#include "replay/compaction.h"
#include "replay/compression.h"
#include "replay/record.h"

/* A block is as long as the match before it, within these, so a short match has several. */
enum { SHORTEST_BLOCK_FRAMES = 32, LONGEST_BLOCK_FRAMES = 1024 };

typedef struct writer {
    const ls_recording *recording;
    ls_sink out;
    uint64_t offset;
    ls_buffer payload, record; /* in the making */
    ZSTD_CCtx *frames;
    ls_cursor unwritten;
    uint32_t frame;
    size_t checksum, snapshot; /* the next of each */
    bool *kept_snapshots;
} writer;

static void flush(writer *w)
{
    w->out.write(w->out.context, w->record.data, w->record.size);
    w->offset += w->record.size;
    ls_buffer_clear(&w->record);
}

static void finish_record(writer *w, ls_record_kind kind)
{
    ls_record_write(&w->record, kind, ls_buffer_bytes(&w->payload), w->offset);
    ls_buffer_clear(&w->payload);
    flush(w);
}

static void write_opening(writer *w)
{
    const ls_opening *opening = &w->recording->opening;
    ls_write(&w->record, LS_REPLAY_MAGIC, LS_MAGIC_BYTES);
    ls_write_u32(&w->record, LS_REPLAY_FORMAT);
    flush(w);
    ls_opening_write(&w->payload, opening);
    finish_record(w, LS_RECORD_OPENING);
    ls_compress(&w->payload, opening->content);
    finish_record(w, LS_RECORD_CONTENT);
    ls_compress(&w->payload, opening->progress);
    finish_record(w, LS_RECORD_PROGRESS);
}

static void write_frames(writer *w)
{
    uint32_t count = LS_CLAMP(w->frame, SHORTEST_BLOCK_FRAMES, LONGEST_BLOCK_FRAMES);
    count = LS_MIN(count, w->recording->frame_count - w->frame);
    if (count == 0)
        return;
    ls_buffer block = {0};
    ls_block_write(&block, &w->unwritten, count);
    w->frame += count;
    ls_write_varint(&w->payload, count);
    ls_write_varint(&w->payload, block.size);
    ls_stream_compress(w->frames, &w->payload, ls_buffer_bytes(&block));
    ls_buffer_free(&block);
    finish_record(w, LS_RECORD_FRAMES);
}

static void write_checksums(writer *w)
{
    const ls_recorded_checksum *all = w->recording->checksums;
    for (; w->checksum < w->recording->checksum_count && all[w->checksum].frame <= w->frame;
         w->checksum++) {
        uint32_t last = w->checksum > 0 ? all[w->checksum - 1].frame : 0;
        ls_write_varint(&w->payload, all[w->checksum].frame - last);
        ls_write_u64(&w->payload, all[w->checksum].value);
    }
    if (w->payload.size > 0)
        finish_record(w, LS_RECORD_CHECKSUMS);
}

static void write_snapshots(writer *w)
{
    const ls_recorded_snapshot *all = w->recording->snapshots;
    for (; w->snapshot < w->recording->snapshot_count && all[w->snapshot].frame <= w->frame;
         w->snapshot++) {
        if (!w->kept_snapshots[w->snapshot])
            continue;
        ls_write_varint(&w->payload, all[w->snapshot].frame);
        if (all[w->snapshot].storage == LS_SNAPSHOT_PIECES)
            ls_journal_join_pieces(&w->payload, &all[w->snapshot]);
        else
            ls_compress(&w->payload, all[w->snapshot].stored);
        finish_record(w, LS_RECORD_SNAPSHOT);
    }
}

void ls_replay_write(const ls_recording *journal, ls_sink out)
{
    writer w = {
        .recording = journal,
        .out = out,
        .frames = ls_stream_compressor(),
        .kept_snapshots = ls_snapshots_for_replay(journal),
    };
    ls_cursor_open(&w.unwritten, journal, 0);
    write_opening(&w);
    do {
        write_frames(&w);
        write_checksums(&w);
        write_snapshots(&w);
    } while (w.frame < journal->frame_count);
    ls_write_u8(&w.payload, ls_recording_reaches_end(journal));
    ls_write(&w.payload, journal->ending.data, journal->ending.size);
    finish_record(&w, LS_RECORD_END);
    ZSTD_freeCCtx(w.frames);
    free(w.kept_snapshots);
    ls_buffer_free(&w.payload);
    ls_buffer_free(&w.record);
}

bool ls_replay_from_journal(ls_bytes journal, ls_buffer *replay, ls_error *error)
{
    ls_recording recording;
    if (!ls_recording_read(&recording, journal, error))
        return false;
    bool ok = (recording.is_journal || LS_FAIL(error, "it is a replay already, not a journal")) &&
              (!recording.opening.content_by_hash || LS_FAIL(error, "it only names its content"));
    if (ok)
        ls_replay_write(&recording, ls_buffer_sink(replay));
    ls_recording_free(&recording);
    return ok;
}

typedef struct reader {
    ls_recording *recording;
    ls_bytes file;
    ls_reader in;
    ZSTD_DCtx *frames;
    ls_buffer block, encoded;
    ls_baseline baseline;
    bool finished;
} reader;

/* Its kind is LS_RECORD_NONE unless it is sound. */
static ls_record next_record(reader *r)
{
    size_t offset = r->file.size - r->in.left;
    ls_record record = ls_record_read(&r->in);
    return ls_record_is_sound(&record, offset) ? record : (ls_record){LS_RECORD_NONE};
}

static bool read_blob(reader *r, ls_record_kind kind, size_t limit, ls_buffer *store,
                      ls_bytes *blob)
{
    ls_record record = next_record(r);
    bool ok = record.kind == kind && ls_decompress(record.payload, limit, store);
    *blob = ls_buffer_bytes(store);
    return ok;
}

static bool read_opening(reader *r, ls_error *error)
{
    ls_recording *recording = r->recording;
    ls_opening *opening = &recording->opening;
    ls_record record = next_record(r);
    return record.kind == LS_RECORD_OPENING && ls_opening_read(record.payload, opening, error) &&
           read_blob(r, LS_RECORD_CONTENT, LS_MAX_CONTENT_BYTES, &recording->unpacked_content,
                     &opening->content) &&
           read_blob(r, LS_RECORD_PROGRESS, LS_MAX_PROGRESS_BYTES, &recording->unpacked_progress,
                     &opening->progress);
}

static bool take_frames(reader *r, ls_reader payload)
{
    uint32_t count = ls_read_upto(&payload, LONGEST_BLOCK_FRAMES);
    size_t size = ls_read_upto(&payload, count * LS_MAX_BLOCK_FRAME_BYTES);
    ls_buffer_clear(&r->block);
    ls_buffer_clear(&r->encoded);
    /* One byte to spare shows a stream that holds more than it said. */
    ZSTD_outBuffer out = {ls_buffer_extend(&r->block, size + 1), size + 1, 0};
    ZSTD_inBuffer in = {payload.at, payload.left, 0};
    while (in.pos < in.size && out.pos < out.size)
        if (ZSTD_isError(ZSTD_decompressStream(r->frames, &out, &in)))
            return false;
    return !payload.failed && out.pos == size &&
           ls_block_read((ls_bytes){out.dst, size}, count, &r->baseline, &r->encoded) &&
           ls_recording_add_frames(r->recording, ls_buffer_bytes(&r->encoded), count);
}

static bool take_checksums(ls_recording *recording, ls_reader in)
{
    while (in.left > 0) {
        size_t count = recording->checksum_count;
        ls_recorded_checksum checksum = {count > 0 ? recording->checksums[count - 1].frame : 0};
        checksum.frame += ls_read_upto(&in, LS_MAX_RECORDED_FRAMES);
        checksum.value = ls_read_u64(&in);
        if (in.failed || !ls_recording_add_checksum(recording, checksum))
            return false;
    }
    return true;
}

static bool take_snapshot(ls_recording *recording, ls_reader in)
{
    ls_recorded_snapshot snapshot = {.lasting = true, .storage = LS_SNAPSHOT_COMPRESSED};
    snapshot.frame = ls_read_upto(&in, LS_MAX_RECORDED_FRAMES);
    snapshot.stored = ls_read_bytes(&in, in.left);
    snapshot.stored_size = snapshot.stored.size;
    return !in.failed && ls_recording_add_snapshot(recording, snapshot);
}

static bool take(reader *r, ls_record record)
{
    ls_recording *recording = r->recording;
    ls_reader payload = ls_reader_of(record.payload);
    switch (record.kind) {
    case LS_RECORD_FRAMES:
        recording->stored_frame_bytes += record.checked.size + sizeof record.check;
        return take_frames(r, payload);
    case LS_RECORD_CHECKSUMS:
        return take_checksums(recording, payload);
    case LS_RECORD_SNAPSHOT:
        return take_snapshot(recording, payload);
    case LS_RECORD_END:
        recording->ended = ls_read_u8(&payload) != 0;
        recording->ending = ls_read_bytes(&payload, payload.left);
        r->finished = !payload.failed;
        return r->finished;
    default:
        return false;
    }
}

bool ls_replay_read(ls_recording *recording, ls_bytes file, ls_reader in, ls_error *error)
{
    reader r = {recording, file, in};
    if (!read_opening(&r, error))
        return false;
    r.baseline = ls_baseline_of(&recording->opening.header);
    r.frames = ls_stream_decompressor();
    do
        recording->valid_size = file.size - r.in.left;
    while (!r.finished && take(&r, next_record(&r)));
    recording->damaged = !r.finished || recording->valid_size < file.size;
    ZSTD_freeDCtx(r.frames);
    ls_buffer_free(&r.block);
    ls_buffer_free(&r.encoded);
    return true;
}
