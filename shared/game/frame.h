/* A frame as a change from the frame before: the one encoding of the wire, journals and replays.
 *
 *   frame  = varint(changes << 1 | has events)  change...  [varint(events)  event...]
 *   change = tag  [varint more gap]  the bytes of (word XOR its last value) that are not zero
 *   tag    = bits 0-3: which of those bytes follow; bit 4: `filled` flips, in a first word only;
 *            bits 5-7: words skipped since the last change, where 7 means 7 + more gap
 *   event  = u8 kind  u8 (seat + 1, or 0 for none)  varint size  bytes
 *
 * Words are counted through every seat's first, then every seat's second, and so on; so those that
 * no one changes are one gap. Only an admin event may have no seat. A frame in which nothing
 * changes is one byte, and a change is usually two more. */
#pragma once

#include "game/header.h"

enum {
    LS_MAX_FRAME_WORDS = LS_MAX_SEATS * LS_MAX_INPUT_WORDS,
    LS_MAX_FRAME_EVENTS = 127,
    LS_MAX_FRAME_EVENT_BYTES = 32 << 10, /* the sum of `ls_event_size` over a frame */
    LS_MAX_FRAME_BYTES = 2 + 5 * LS_MAX_FRAME_WORDS + 1 + LS_MAX_FRAME_EVENT_BYTES,

    /* A client of protocol 1 takes one word a seat and this much, so that any frame is a datagram.
     */
    LS_BASIC_FRAME_EVENT_BYTES = 448,
    LS_BASIC_FRAME_BYTES = 2 + 5 * LS_MAX_SEATS + 1 + LS_BASIC_FRAME_EVENT_BYTES,
};

/* What the next frame is a change from. */
typedef struct ls_baseline {
    uint32_t number;
    uint32_t seats;
    ls_limits limits;
    bool filled[LS_MAX_SEATS];
    uint32_t inputs[LS_MAX_FRAME_WORDS];
} ls_baseline;

/* That of frame 0. */
ls_baseline ls_baseline_of(const ls_header *header);

/* Most of `inputs` is usually unused, so a baseline that is kept for long is cut short. This gives
 * such a copy, to free(). It must never be assigned. */
ls_baseline *ls_baseline_clone(const ls_baseline *baseline);
/* Either may be cut short, if both are of one match. */
void ls_baseline_copy(ls_baseline *to, const ls_baseline *from);

/* Room for the events of one frame that was read. */
typedef struct ls_frame_events {
    ls_event at[LS_MAX_FRAME_EVENTS];
} ls_frame_events;

static inline size_t ls_event_size(const ls_event *event)
{
    return (event->data.size < 1 << 7 ? 3 : event->data.size < 1 << 14 ? 4 : 5) + event->data.size;
}

/* Appends `frame`, which must be the next and within the limits, and moves `baseline` on to it. */
void ls_frame_write(ls_buffer *out, ls_baseline *baseline, const ls_frame *frame);

/* Reads the next frame and moves `baseline` on to it. `frame` points into `baseline`, `events` and
 * the reader's bytes. A bad frame fails `in` and leaves `baseline` as it was. */
bool ls_frame_read(ls_reader *in, ls_baseline *baseline, ls_frame_events *events, ls_frame *frame);

/* Checks the next frame as strictly, and gives its bytes; or fails `in` and gives none. Any
 * baseline of the match will do. For frames that are repeats, or are kept for later. */
ls_bytes ls_frame_skip(ls_reader *in, const ls_baseline *baseline);

/* A baseline whole, with its number, for whoever starts from a snapshot. */
void ls_baseline_write(ls_buffer *out, const ls_baseline *baseline);
/* Replaces a baseline of the same match. */
bool ls_baseline_read(ls_reader *in, ls_baseline *baseline);
