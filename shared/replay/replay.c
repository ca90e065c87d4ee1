/* Each record is seeded with its offset in the file. The frames are one zstd stream, flushed at the
 * end of each stretch: stretches so share their tables, yet a cut file loses only the last. */
#include "replay/replay.h"

#include <zstd.h>

#include "base/memory.h"
#include "replay/record.h"
#include "replay/stretch.h"

enum {
    LEVEL = 7,
    FRAMES_WINDOW_LOG = 17,
    /* The level's own tables take megabytes, which every worker thread's heap would then keep. */
    TABLE_LOG = 14,
    /* A stretch is as long as the match before it, within these, so a short match has several. */
    SHORTEST_STRETCH_FRAMES = 32,
    LONGEST_STRETCH_FRAMES = 1024,
};

typedef struct writer {
    const ls_recording *recording;
    ls_buffer *out;
    size_t file_start;
    ls_buffer payload; /* of the record in the making */
    ZSTD_CCtx *frames, *blobs;
    ls_cursor unwritten;
    uint32_t frame;
    size_t checksum, snapshot; /* the next of each */
} writer;

/* With room enough for its output, zstd fails only for want of memory. */
static size_t or_abort(size_t result)
{
    if (ZSTD_isError(result))
        abort();
    return result;
}

static void finish_record(writer *w, ls_record_kind kind)
{
    ls_record_write(w->out, kind, ls_buffer_bytes(&w->payload), w->out->size - w->file_start);
    ls_buffer_clear(&w->payload);
}

static void pack(writer *w, ZSTD_CCtx *context, ls_bytes bytes, ZSTD_EndDirective ending)
{
    ZSTD_inBuffer in = {bytes.data, bytes.size, 0};
    size_t room = ZSTD_compressBound(bytes.size), unflushed;
    do {
        ZSTD_outBuffer out = {ls_buffer_extend(&w->payload, room), room, 0};
        unflushed = or_abort(ZSTD_compressStream2(context, &out, &in, ending));
        w->payload.size -= room - out.pos;
    } while (unflushed > 0);
}

static void write_opening(writer *w)
{
    const ls_opening *opening = &w->recording->opening;
    ls_write(w->out, LS_REPLAY_MAGIC, LS_MAGIC_BYTES);
    ls_write_u32(w->out, LS_REPLAY_FORMAT);
    ls_opening_write(&w->payload, opening);
    finish_record(w, LS_RECORD_OPENING);
    pack(w, w->blobs, opening->content, ZSTD_e_end);
    finish_record(w, LS_RECORD_CONTENT);
    pack(w, w->blobs, opening->progress, ZSTD_e_end);
    finish_record(w, LS_RECORD_PROGRESS);
}

static void write_frames(writer *w)
{
    uint32_t count = LS_CLAMP(w->frame, SHORTEST_STRETCH_FRAMES, LONGEST_STRETCH_FRAMES);
    count = LS_MIN(count, w->recording->frame_count - w->frame);
    if (count == 0)
        return;
    ls_buffer stretch = {0};
    ls_stretch_write(&stretch, &w->unwritten, count);
    w->frame += count;
    ls_write_varint(&w->payload, count);
    ls_write_varint(&w->payload, stretch.size);
    pack(w, w->frames, ls_buffer_bytes(&stretch), ZSTD_e_flush);
    ls_buffer_free(&stretch);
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
        if (!all[w->snapshot].lasting)
            continue;
        ls_write_varint(&w->payload, all[w->snapshot].frame);
        pack(w, w->blobs, all[w->snapshot].stored, ZSTD_e_end);
        finish_record(w, LS_RECORD_SNAPSHOT);
    }
}

static ZSTD_CCtx *new_packer(int window_log)
{
    ZSTD_CCtx *context = ZSTD_createCCtx();
    if (!context)
        abort();
    or_abort(ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, LEVEL));
    or_abort(ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, window_log));
    or_abort(ZSTD_CCtx_setParameter(context, ZSTD_c_hashLog, TABLE_LOG));
    or_abort(ZSTD_CCtx_setParameter(context, ZSTD_c_chainLog, TABLE_LOG));
    return context;
}

static void write_replay(const ls_recording *recording, ls_buffer *out)
{
    writer w = {
        .recording = recording,
        .out = out,
        .file_start = out->size,
        .frames = new_packer(FRAMES_WINDOW_LOG),
        .blobs = new_packer(0),
    };
    ls_cursor_open(&w.unwritten, recording, 0);
    write_opening(&w);
    do {
        write_frames(&w);
        write_checksums(&w);
        write_snapshots(&w);
    } while (w.frame < recording->frame_count);
    ls_write_u8(&w.payload, recording->ended);
    ls_write(&w.payload, recording->ending.data, recording->ending.size);
    finish_record(&w, LS_RECORD_END);
    ZSTD_freeCCtx(w.frames);
    ZSTD_freeCCtx(w.blobs);
    ls_buffer_free(&w.payload);
}

bool ls_replay_from_journal(ls_bytes journal, ls_buffer *replay, ls_error *error)
{
    ls_recording recording;
    if (!ls_recording_read(&recording, journal, error))
        return false;
    bool is_journal = recording.is_journal;
    if (is_journal)
        write_replay(&recording, replay);
    ls_recording_free(&recording);
    return is_journal || LS_FAIL(error, "it is a replay already, not a journal");
}

bool ls_replay_unpack(ls_bytes packed, size_t limit, ls_buffer *bytes)
{
    ls_buffer_clear(bytes);
    /* Both of zstd's codes for "no size" are beyond any limit. */
    unsigned long long stated = ZSTD_getFrameContentSize(packed.data, packed.size);
    if (stated > limit)
        return false;
    size_t size = (size_t)stated;
    return ZSTD_decompress(ls_buffer_extend(bytes, size), size, packed.data, packed.size) == size;
}

typedef struct reader {
    ls_recording *recording;
    ls_bytes file;
    ls_reader in;
    ZSTD_DCtx *frames;
    ls_buffer stretch, encoded;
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
    bool ok = record.kind == kind && ls_replay_unpack(record.payload, limit, store);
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
    uint32_t count = ls_read_upto(&payload, LONGEST_STRETCH_FRAMES);
    size_t size = ls_read_upto(&payload, count * LS_MAX_STRETCH_FRAME_BYTES);
    ls_buffer_clear(&r->stretch);
    ls_buffer_clear(&r->encoded);
    /* One byte to spare shows a stream that holds more than it said. */
    ZSTD_outBuffer out = {ls_buffer_extend(&r->stretch, size + 1), size + 1, 0};
    ZSTD_inBuffer in = {payload.at, payload.left, 0};
    while (in.pos < in.size && out.pos < out.size)
        if (ZSTD_isError(ZSTD_decompressStream(r->frames, &out, &in)))
            return false;
    return !payload.failed && out.pos == size &&
           ls_stretch_read((ls_bytes){out.dst, size}, count, &r->baseline, &r->encoded) &&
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
    ls_recorded_snapshot snapshot = {.lasting = true, .compressed = true};
    snapshot.frame = ls_read_upto(&in, LS_MAX_RECORDED_FRAMES);
    snapshot.stored = ls_read_bytes(&in, in.left);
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
    r.baseline.seats = recording->opening.header.seats;
    r.frames = ZSTD_createDCtx();
    if (!r.frames)
        abort();
    or_abort(ZSTD_DCtx_setParameter(r.frames, ZSTD_d_windowLogMax, FRAMES_WINDOW_LOG));
    do
        recording->valid_size = file.size - r.in.left;
    while (!r.finished && take(&r, next_record(&r)));
    recording->damaged = !r.finished || recording->valid_size < file.size;
    ZSTD_freeDCtx(r.frames);
    ls_buffer_free(&r.stretch);
    ls_buffer_free(&r.encoded);
    return true;
}
