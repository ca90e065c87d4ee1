#include "replay/block.h"

#include "base/memory.h"

typedef struct track_writer {
    ls_buffer bytes;
    uint32_t last; /* the frame of its last entry, from 1 within the block */
} track_writer;

static uint32_t frames_since_last(track_writer *track, uint32_t now)
{
    uint32_t gap = now - track->last;
    track->last = now;
    return gap;
}

void ls_block_write(ls_buffer *out, ls_cursor *cursor, uint32_t count)
{
    ls_baseline before = cursor->baseline;
    uint32_t words = before.limits.input_words, track_count = before.seats * words;
    track_writer *tracks = ls_alloc(track_count, sizeof *tracks), events = {0};
    ls_frame frame;
    for (uint32_t now = 1; now <= count && ls_cursor_next(cursor, &frame); now++) {
        for (uint32_t at = 0; at < track_count; at++) {
            uint32_t seat = at / words, flipped_bits = frame.inputs[at] ^ before.inputs[at];
            bool flips = frame.filled[seat] != before.filled[seat];
            if (flipped_bits == 0 && !flips)
                continue;
            ls_write_varint(&tracks[at].bytes, frames_since_last(&tracks[at], now) << 1 | flips);
            ls_write_varint(&tracks[at].bytes, flipped_bits);
            before.inputs[at] = frame.inputs[at];
            before.filled[seat] = frame.filled[seat];
        }
        if (frame.event_count > 0) {
            ls_write_varint(&events.bytes, frames_since_last(&events, now));
            before.number = frame.number - 1;
            ls_frame_write(&events.bytes, &before, &frame);
        }
    }
    for (uint32_t at = 0; at < track_count; at++) {
        ls_write_blob(out, ls_buffer_bytes(&tracks[at].bytes));
        ls_buffer_free(&tracks[at].bytes);
    }
    free(tracks);
    ls_write(out, events.bytes.data, events.bytes.size);
    ls_buffer_free(&events.bytes);
}

typedef struct track_reader {
    ls_reader in;
    uint32_t due; /* the frame of its next entry; 0 after its last */
    bool flips;
} track_reader;

/* Reads up to the body of the next entry. */
static void look_ahead(track_reader *track, unsigned flag_bits)
{
    if (track->in.left == 0) {
        track->due = 0;
        return;
    }
    uint32_t head = ls_read_upto(&track->in, LS_MAX_RECORDED_FRAMES);
    if (head >> flag_bits == 0)
        ls_reader_fail(&track->in);
    track->due += head >> flag_bits;
    track->flips = head & flag_bits;
}

static bool is_spent(const track_reader *track)
{
    return track->due == 0 && ls_reader_done(&track->in);
}

bool ls_block_read(ls_bytes block, uint32_t count, ls_baseline *baseline, ls_buffer *frames)
{
    ls_baseline next = *baseline, ignored = *baseline;
    uint32_t words = next.limits.input_words, track_count = next.seats * words;
    track_reader *tracks = ls_alloc(track_count, sizeof *tracks), events = {ls_reader_of(block)};
    for (uint32_t at = 0; at < track_count; at++) {
        tracks[at].in = ls_reader_of(ls_read_blob(&events.in));
        look_ahead(&tracks[at], 1);
    }
    look_ahead(&events, 0);

    ls_frame_events storage;
    for (uint32_t now = 1; now <= count; now++) {
        for (uint32_t at = 0; at < track_count; at++) {
            if (tracks[at].due != now)
                continue;
            next.inputs[at] ^= ls_read_upto(&tracks[at].in, UINT32_MAX);
            next.filled[at / words] ^= tracks[at].flips;
            look_ahead(&tracks[at], 1);
        }
        ls_frame carrier = {0};
        if (events.due == now && ls_frame_read(&events.in, &ignored, &storage, &carrier))
            look_ahead(&events, 0);
        ls_frame_write(frames, baseline,
                       &(ls_frame){baseline->number + 1, next.seats, next.inputs, next.filled,
                                   carrier.events, carrier.event_count});
    }

    bool whole = is_spent(&events);
    for (uint32_t at = 0; at < track_count; at++)
        whole = whole && is_spent(&tracks[at]);
    free(tracks);
    return whole;
}
