#include "replay/recording.h"

#include "base/memory.h"
#include "replay/compression.h"
#include "replay/journal.h"
#include "replay/record.h"
#include "replay/replay.h"

enum { BOOKMARK_FRAMES = 1024 };

static const struct file_kind {
    const char *magic;
    const char *noun;
    uint32_t newest_format;
    bool (*read)(ls_recording *recording, ls_bytes file, ls_reader in, ls_error *error);
} file_kinds[] = {
    {LS_JOURNAL_MAGIC, "journal", LS_JOURNAL_FORMAT, ls_journal_read},
    {LS_REPLAY_MAGIC, "replay", LS_REPLAY_FORMAT, ls_replay_read},
};

bool ls_recording_read(ls_recording *recording, ls_bytes file, ls_error *error)
{
    return ls_recording_read_within(recording, file, LS_MAX_RECORDED_FRAME_BYTES, error);
}

bool ls_recording_read_within(ls_recording *recording, ls_bytes file, size_t max_frame_bytes,
                              ls_error *error)
{
    ls_reader in = ls_reader_of(file);
    ls_bytes magic = ls_read_bytes(&in, LS_MAGIC_BYTES);
    const struct file_kind *kind = NULL;
    for (size_t i = 0; i < LS_COUNT(file_kinds); i++)
        if (ls_bytes_equal(magic, ls_bytes_of_text(file_kinds[i].magic)))
            kind = &file_kinds[i];
    *recording = (ls_recording){.format = ls_read_u32(&in), .max_frame_bytes = max_frame_bytes};
    if (!kind)
        return LS_FAIL(error, "it is not a Lockstep replay or journal, or is damaged at byte 0");
    if (recording->format > kind->newest_format)
        return LS_FAIL(error,
                       "the %s has format version %u, but this release reads up to version %u; "
                       "it is from a newer Lockstep, so upgrade",
                       kind->noun, recording->format, kind->newest_format);

    recording->is_journal = kind->read == ls_journal_read;
    ls_error_set(
        error, "the %s is damaged or cut short before its first frame, so none of it can be played",
        kind->noun);
    if (recording->format > 0 && kind->read(recording, file, in, error))
        return true;
    ls_recording_free(recording);
    return false;
}

void ls_recording_free(ls_recording *recording)
{
    ls_buffer_free(&recording->frames);
    ls_buffer_free(&recording->unpacked_content);
    ls_buffer_free(&recording->unpacked_progress);
    for (size_t i = 0; i < recording->bookmark_count; i++)
        free(recording->bookmarks[i].baseline);
    free(recording->bookmarks);
    free(recording->checksums);
    free(recording->snapshots);
    *recording = (ls_recording){0};
}

bool ls_recording_is_whole(const ls_recording *recording, ls_error *error)
{
    if (recording->last_frame > recording->frame_count)
        return LS_FAIL(error, "the match has %u frames, and only the first %u fit in %zu MiB",
                       recording->last_frame, recording->frame_count,
                       recording->max_frame_bytes >> 20);
    return !recording->damaged ||
           LS_FAIL(error, "the %s is damaged or cut short at byte %zu; it plays up to frame %u",
                   recording->is_journal ? "journal" : "replay", recording->valid_size,
                   recording->frame_count);
}

static void add_bookmark(ls_recording *recording, size_t offset, const ls_baseline *baseline)
{
    recording->bookmarks = ls_grow(recording->bookmarks, &recording->bookmark_capacity,
                                   recording->bookmark_count + 1, sizeof(ls_bookmark));
    recording->bookmarks[recording->bookmark_count++] =
        (ls_bookmark){offset, ls_baseline_clone(baseline)};
}

/* The bookmark that moves on with the next frame, leaving one behind at every interval. */
static ls_bookmark *last_bookmark(ls_recording *recording)
{
    size_t last = recording->frame_count / BOOKMARK_FRAMES + 1;
    if (recording->bookmark_count == 0) {
        ls_baseline start = ls_baseline_of(&recording->opening.header);
        add_bookmark(recording, 0, &start);
    }
    if (recording->bookmark_count == last)
        add_bookmark(recording, recording->bookmarks[last - 1].offset,
                     recording->bookmarks[last - 1].baseline);
    return &recording->bookmarks[last];
}

bool ls_recording_add_frames(ls_recording *recording, ls_bytes encoded, uint32_t count)
{
    if (count > LS_MAX_RECORDED_FRAMES - recording->frame_count ||
        encoded.size > recording->max_frame_bytes - recording->frames.size)
        return false;
    ls_reader in = ls_reader_of(encoded);
    ls_frame_events events;
    ls_frame frame;
    size_t size = 0;
    for (; count > 0; count--) {
        ls_bookmark *bookmark = last_bookmark(recording);
        /* Bytes left over spoil the last frame, lest a journal count one that it then cuts off. */
        if (!ls_frame_read(&in, bookmark->baseline, &events, &frame) || (count == 1 && in.left > 0))
            break;
        size = encoded.size - in.left;
        bookmark->offset = recording->frames.size + size;
        recording->last_frame = ++recording->frame_count;
    }
    ls_write(&recording->frames, encoded.data, size);
    return count == 0 && ls_reader_done(&in);
}

bool ls_recording_add_checksum(ls_recording *recording, ls_recorded_checksum checksum)
{
    if (checksum.frame > recording->frame_count)
        return false;
    size_t count = recording->checksum_count;
    if (count == 0 || recording->checksums[count - 1].frame < checksum.frame) {
        recording->checksum_count = ++count;
        recording->checksums =
            ls_grow(recording->checksums, &recording->checksum_capacity, count, sizeof checksum);
    } else if (recording->checksums[count - 1].frame > checksum.frame) {
        return true;
    }
    recording->checksums[count - 1] = checksum;
    recording->last_checksum = checksum.value;
    return true;
}

bool ls_recording_add_snapshot(ls_recording *recording, ls_recorded_snapshot snapshot)
{
    if (snapshot.frame > recording->frame_count)
        return false;
    size_t count = recording->snapshot_count;
    if (count == 0 || recording->snapshots[count - 1].frame < snapshot.frame) {
        recording->snapshot_count = ++count;
        recording->snapshots =
            ls_grow(recording->snapshots, &recording->snapshot_capacity, count, sizeof snapshot);
    } else if (recording->snapshots[count - 1].frame > snapshot.frame) {
        return true;
    } else {
        snapshot.lasting |= recording->snapshots[count - 1].lasting;
    }
    recording->snapshots[count - 1] = snapshot;
    return true;
}

const ls_recorded_snapshot *ls_recording_snapshot_before(const ls_recording *recording,
                                                         uint32_t frame)
{
    for (size_t i = recording->snapshot_count; i > 0; i--)
        if (recording->snapshots[i - 1].frame <= frame)
            return &recording->snapshots[i - 1];
    return NULL;
}

bool ls_recording_snapshot(const ls_recorded_snapshot *snapshot, ls_buffer *state)
{
    if (snapshot->storage == LS_SNAPSHOT_COMPRESSED)
        return ls_decompress(snapshot->stored, LS_MAX_SNAPSHOT_BYTES, state);
    if (snapshot->storage == LS_SNAPSHOT_PIECES) {
        ls_buffer joined = {0};
        ls_journal_join_pieces(&joined, snapshot);
        bool sound = ls_decompress(ls_buffer_bytes(&joined), LS_MAX_SNAPSHOT_BYTES, state);
        ls_buffer_free(&joined);
        return sound;
    }
    ls_buffer_clear(state);
    ls_write(state, snapshot->stored.data, snapshot->stored.size);
    return true;
}

void ls_cursor_open(ls_cursor *cursor, const ls_recording *recording, uint32_t after)
{
    cursor->rest = ls_reader_of(ls_buffer_bytes(&recording->frames));
    cursor->baseline = ls_baseline_of(&recording->opening.header);
    if (recording->frame_count > 0) {
        size_t nearest = LS_MIN(after, recording->frame_count) / BOOKMARK_FRAMES;
        ls_read_bytes(&cursor->rest, recording->bookmarks[nearest].offset);
        ls_baseline_copy(&cursor->baseline, recording->bookmarks[nearest].baseline);
    }
    ls_frame frame;
    while (cursor->baseline.number < after && ls_cursor_next(cursor, &frame))
        continue;
}

bool ls_cursor_next(ls_cursor *cursor, ls_frame *frame)
{
    return cursor->rest.left > 0 &&
           ls_frame_read(&cursor->rest, &cursor->baseline, &cursor->events, frame);
}
