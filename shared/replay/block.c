#include "replay/block.h"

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
    track_writer seats[LS_MAX_SEATS] = {0}, events = {0};
    ls_baseline before = cursor->baseline;
    ls_frame frame;
    for (uint32_t now = 1; now <= count && ls_cursor_next(cursor, &frame); now++) {
        for (uint32_t seat = 0; seat < frame.seats; seat++) {
            uint32_t flipped_bits = frame.inputs[seat] ^ before.inputs[seat];
            bool flips = frame.filled[seat] != before.filled[seat];
            if (flipped_bits == 0 && !flips)
                continue;
            ls_write_varint(&seats[seat].bytes, frames_since_last(&seats[seat], now) << 1 | flips);
            ls_write_varint(&seats[seat].bytes, flipped_bits);
            before.inputs[seat] = frame.inputs[seat];
            before.filled[seat] = frame.filled[seat];
        }
        if (frame.event_count > 0) {
            ls_write_varint(&events.bytes, frames_since_last(&events, now));
            before.number = frame.number - 1;
            ls_frame_write(&events.bytes, &before, &frame);
        }
    }
    for (uint32_t seat = 0; seat < before.seats; seat++) {
        ls_write_blob(out, ls_buffer_bytes(&seats[seat].bytes));
        ls_buffer_free(&seats[seat].bytes);
    }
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
    track_reader seats[LS_MAX_SEATS] = {0}, events = {ls_reader_of(block)};
    ls_baseline next = *baseline, ignored = *baseline;
    for (uint32_t seat = 0; seat < next.seats; seat++) {
        seats[seat].in = ls_reader_of(ls_read_blob(&events.in));
        look_ahead(&seats[seat], 1);
    }
    look_ahead(&events, 0);

    ls_frame_events storage;
    for (uint32_t now = 1; now <= count; now++) {
        for (uint32_t seat = 0; seat < next.seats; seat++) {
            if (seats[seat].due != now)
                continue;
            next.inputs[seat] ^= ls_read_upto(&seats[seat].in, UINT32_MAX);
            next.filled[seat] ^= seats[seat].flips;
            look_ahead(&seats[seat], 1);
        }
        ls_frame carrier = {0};
        if (events.due == now && ls_frame_read(&events.in, &ignored, &storage, &carrier))
            look_ahead(&events, 0);
        ls_frame_write(frames, baseline,
                       &(ls_frame){baseline->number + 1, next.seats, next.inputs, next.filled,
                                   carrier.events, carrier.event_count});
    }

    bool whole = is_spent(&events);
    for (uint32_t seat = 0; seat < next.seats; seat++)
        whole = whole && is_spent(&seats[seat]);
    return whole;
}
