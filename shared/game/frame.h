/* A frame as a change from the frame before: the one encoding of the wire, journals and replays.
 *
 *   frame  = varint(changes << 1 | has events)  change...  [varint(events)  event...]
 *   change = tag  [u8 more gap]  the bytes of (input XOR the last input) that are not zero
 *   tag    = bits 0-3: which of those bytes follow; bit 4: `filled` flips;
 *            bits 5-7: seats skipped since the last change, where 7 means 7 + more gap
 *   event  = u8 kind  u8 (seat + 1, or 0 for none)  varint size  bytes
 *
 * A join, a leave and a command always have a seat. A frame in which nothing changes is one byte,
 * and a change is usually two more. */
#pragma once

#include "base/bytes.h"

enum {
    LS_MAX_FRAME_EVENT_BYTES = 448, /* the sum of `ls_event_size` over a frame */
    LS_MAX_FRAME_EVENTS = 127,
    LS_MAX_FRAME_BYTES = 2 + 5 * LS_MAX_SEATS + 1 + LS_MAX_FRAME_EVENT_BYTES,
};

/* What the next frame is a change from. A match starts from `{.seats = N}`. */
typedef struct ls_baseline {
    uint32_t number;
    uint32_t seats;
    uint32_t inputs[LS_MAX_SEATS];
    bool filled[LS_MAX_SEATS];
} ls_baseline;

/* Room for the events of one frame that was read. */
typedef struct ls_frame_events {
    ls_event at[LS_MAX_FRAME_EVENTS];
} ls_frame_events;

static inline size_t ls_event_size(const ls_event *event)
{
    return (event->data.size < 128 ? 3 : 4) + event->data.size;
}

/* Appends `frame`, which must be the next and within the limits, and moves `baseline` on to it. */
void ls_frame_write(ls_buffer *out, ls_baseline *baseline, const ls_frame *frame);

/* Reads the next frame and moves `baseline` on to it. `frame` points into `baseline`, `events` and
 * the reader's bytes. A bad frame fails `in` and leaves `baseline` as it was. */
bool ls_frame_read(ls_reader *in, ls_baseline *baseline, ls_frame_events *events, ls_frame *frame);

/* Checks the next frame as strictly, which needs no baseline, and gives its bytes; or fails `in`
 * and gives none. For frames that are repeats, or are kept for later. */
ls_bytes ls_frame_skip(ls_reader *in, uint32_t seats);

/* A baseline whole, with its number, for whoever starts from a snapshot. */
void ls_baseline_write(ls_buffer *out, const ls_baseline *baseline);
bool ls_baseline_read(ls_reader *in, uint32_t seats, ls_baseline *baseline);
