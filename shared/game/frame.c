#include "game/frame.h"

#include <assert.h>

#include "base/memory.h"
#include "game/header.h"

enum { TAG_BYTES = 0x0f, TAG_FLIPS = 0x10, TAG_GAP_SHIFT = 5, LONG_GAP = 7 };

static uint8_t *write_change(uint8_t *at, uint32_t gap, uint32_t flipped_bits, bool flips)
{
    uint8_t *tag = at++;
    *tag = (uint8_t)(LS_MIN(gap, LONG_GAP) << TAG_GAP_SHIFT | (flips ? TAG_FLIPS : 0));
    if (gap >= LONG_GAP)
        *at++ = (uint8_t)(gap - LONG_GAP);
    for (unsigned byte = 0; flipped_bits != 0; byte++, flipped_bits >>= 8) {
        if ((uint8_t)flipped_bits != 0) {
            *tag |= (uint8_t)(1 << byte);
            *at++ = (uint8_t)flipped_bits;
        }
    }
    return at;
}

static void write_events(ls_buffer *out, const ls_frame *frame)
{
    assert(frame->event_count <= LS_MAX_FRAME_EVENTS);
    size_t size = 0;
    ls_write_varint(out, frame->event_count);
    for (uint32_t i = 0; i < frame->event_count; i++) {
        const ls_event *event = &frame->events[i];
        size += ls_event_size(event);
        assert(event->kind <= UINT8_MAX && event->data.size <= LS_MAX_EVENT_BYTES);
        assert(event->seat < frame->seats || event->seat == LS_NO_SEAT);
        ls_write_u8(out, (uint8_t)event->kind);
        ls_write_u8(out, (uint8_t)(event->seat + 1));
        ls_write_blob(out, event->data);
    }
    assert(size <= LS_MAX_FRAME_EVENT_BYTES);
    (void)size;
}

void ls_frame_write(ls_buffer *out, ls_baseline *baseline, const ls_frame *frame)
{
    assert(frame->number == baseline->number + 1 && frame->seats == baseline->seats);
    uint8_t changes[(1 + LS_INPUT_BYTES) * LS_MAX_SEATS], *end = changes;
    uint32_t count = 0, next_seat = 0;
    for (uint32_t seat = 0; seat < frame->seats; seat++) {
        uint32_t flipped_bits = frame->inputs[seat] ^ baseline->inputs[seat];
        bool flips = frame->filled[seat] != baseline->filled[seat];
        if (flipped_bits == 0 && !flips)
            continue;
        end = write_change(end, seat - next_seat, flipped_bits, flips);
        baseline->inputs[seat] = frame->inputs[seat];
        baseline->filled[seat] = frame->filled[seat];
        next_seat = seat + 1;
        count++;
    }
    baseline->number = frame->number;
    ls_write_varint(out, count << 1 | (frame->event_count > 0));
    ls_write(out, changes, (size_t)(end - changes));
    if (frame->event_count > 0)
        write_events(out, frame);
}

/* `ls_read_u8`, inlined: every client reads every frame several times, as datagrams repeat it. */
static inline uint8_t next_byte(ls_reader *in)
{
    if (in->left == 0) {
        in->failed = true;
        return 0;
    }
    in->left--;
    return *in->at++;
}

static uint32_t read_flipped_bits(ls_reader *in, uint8_t tag)
{
    uint32_t bits = 0;
    for (unsigned mask = tag & TAG_BYTES, shift = 0; mask != 0; mask >>= 1, shift += 8) {
        if (mask & 1) {
            uint32_t byte = next_byte(in);
            if (byte == 0)
                ls_reader_fail(in);
            bits |= byte << shift;
        }
    }
    return bits;
}

/* With no baseline it only checks. */
static void read_changes(ls_reader *in, uint32_t count, uint32_t seats, ls_baseline *baseline)
{
    for (uint32_t seat = 0; count > 0; count--, seat++) {
        uint8_t tag = next_byte(in);
        uint32_t gap = (uint32_t)tag >> TAG_GAP_SHIFT;
        seat += gap < LONG_GAP ? gap : gap + next_byte(in);
        uint32_t flipped_bits = read_flipped_bits(in, tag);
        if (in->failed || seat >= seats || (tag & (TAG_BYTES | TAG_FLIPS)) == 0) {
            ls_reader_fail(in);
            return;
        }
        if (baseline) {
            baseline->inputs[seat] ^= flipped_bits;
            baseline->filled[seat] ^= (tag & TAG_FLIPS) != 0;
        }
    }
}

static uint32_t read_events(ls_reader *in, uint32_t seats, ls_frame_events *events)
{
    uint32_t count = ls_read_upto(in, LS_MAX_FRAME_EVENTS);
    size_t size = 0;
    for (uint32_t i = 0; i < count; i++) {
        ls_event event;
        event.kind = next_byte(in);
        event.seat = (uint32_t)next_byte(in) - 1;
        event.data = ls_read_bytes(in, ls_read_upto(in, LS_MAX_EVENT_BYTES));
        size += ls_event_size(&event);
        /* Games index by the seat of these kinds, and trust it. */
        bool needs_seat = event.kind >= LS_EVENT_JOIN && event.kind <= LS_EVENT_COMMAND;
        if (event.seat >= seats && (needs_seat || event.seat != LS_NO_SEAT))
            ls_reader_fail(in);
        if (events)
            events->at[i] = event;
    }
    if (count == 0 || size > LS_MAX_FRAME_EVENT_BYTES)
        ls_reader_fail(in);
    return count;
}

/* Gives the count of events. */
static uint32_t read_frame(ls_reader *in, uint32_t seats, ls_baseline *baseline,
                           ls_frame_events *events)
{
    size_t size = in->left;
    uint32_t head = next_byte(in);
    if (head >= 0x80)
        head = (head & 0x7f) | (uint32_t)next_byte(in) << 7;
    read_changes(in, head >> 1, seats, baseline);
    uint32_t count = head & 1 ? read_events(in, seats, events) : 0;
    if (size - in->left > LS_MAX_FRAME_BYTES)
        ls_reader_fail(in);
    return count;
}

ls_bytes ls_frame_skip(ls_reader *in, uint32_t seats)
{
    ls_reader before = *in;
    read_frame(in, seats, NULL, NULL);
    return in->failed ? (ls_bytes){0} : (ls_bytes){before.at, before.left - in->left};
}

bool ls_frame_read(ls_reader *in, ls_baseline *baseline, ls_frame_events *events, ls_frame *frame)
{
    ls_reader again = *in;
    uint32_t event_count = read_frame(in, baseline->seats, baseline, events);
    if (in->failed) {
        /* Changes are XORs, so making the same ones again undoes them. */
        read_frame(&again, baseline->seats, baseline, NULL);
        return false;
    }
    *frame = (ls_frame){
        .number = ++baseline->number,
        .seats = baseline->seats,
        .inputs = baseline->inputs,
        .filled = baseline->filled,
        .events = events->at,
        .event_count = event_count,
    };
    return true;
}

/* A baseline is its number, then its frame as a change from nothing. */
void ls_baseline_write(ls_buffer *out, const ls_baseline *baseline)
{
    ls_write_varint(out, baseline->number);
    ls_frame_write(out, &(ls_baseline){.seats = baseline->seats},
                   &(ls_frame){1, baseline->seats, baseline->inputs, baseline->filled});
}

bool ls_baseline_read(ls_reader *in, uint32_t seats, ls_baseline *baseline)
{
    ls_baseline read = {.number = ls_read_upto(in, UINT32_MAX), .seats = seats};
    if (read_frame(in, seats, &read, NULL) > 0)
        ls_reader_fail(in);
    if (!in->failed)
        *baseline = read;
    return !in->failed;
}
