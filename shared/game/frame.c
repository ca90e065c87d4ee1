#include "game/frame.h"

#include <assert.h>
#include <string.h>

#include "base/memory.h"

enum { TAG_BYTES = 0x0f, TAG_FLIPS = 0x10, TAG_GAP_SHIFT = 5, LONG_GAP = 7 };

ls_baseline ls_baseline_of(const ls_header *header)
{
    return (ls_baseline){.seats = header->seats, .limits = header->limits};
}

static size_t size_in_use(const ls_baseline *baseline)
{
    return offsetof(ls_baseline, inputs) +
           sizeof(uint32_t) * baseline->seats * baseline->limits.input_words;
}

void ls_baseline_copy(ls_baseline *to, const ls_baseline *from)
{
    memcpy(to, from, size_in_use(from));
}

ls_baseline *ls_baseline_clone(const ls_baseline *baseline)
{
    return memcpy(ls_alloc(1, size_in_use(baseline)), baseline, size_in_use(baseline));
}

static uint8_t *write_change(uint8_t *at, uint32_t gap, uint32_t flipped_bits, bool flips)
{
    uint8_t *tag = at++;
    *tag = (uint8_t)(LS_MIN(gap, LONG_GAP) << TAG_GAP_SHIFT | (flips ? TAG_FLIPS : 0));
    if (gap >= LONG_GAP) {
        for (gap -= LONG_GAP; gap >= 0x80; gap >>= 7)
            *at++ = (uint8_t)(gap | 0x80);
        *at++ = (uint8_t)gap;
    }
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
        assert(event->kind <= UINT8_MAX && event->data.size <= LS_MAX_COMMAND_BYTES);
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
    uint8_t changes[5 * LS_MAX_FRAME_WORDS], *end = changes;
    uint32_t words = baseline->limits.input_words, count = 0, gap = 0;
    assert(words > 0);
    for (uint32_t word = 0; word < words; word++) {
        for (uint32_t seat = 0, at = word; seat < frame->seats; seat++, at += words) {
            uint32_t flipped_bits = frame->inputs[at] ^ baseline->inputs[at];
            bool flips = frame->filled[seat] != baseline->filled[seat];
            if (flipped_bits == 0 && !flips) {
                gap++;
                continue;
            }
            end = write_change(end, gap, flipped_bits, flips);
            baseline->inputs[at] = frame->inputs[at];
            baseline->filled[seat] = frame->filled[seat];
            gap = 0;
            count++;
        }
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

/* A varint of one or two bytes. */
static inline uint32_t next_number(ls_reader *in)
{
    uint32_t low = next_byte(in);
    return low < 0x80 ? low : (low & 0x7f) | (uint32_t)next_byte(in) << 7;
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

/* `match` gives the shape. With no `baseline` it only checks. */
static void read_changes(ls_reader *in, uint32_t count, const ls_baseline *match,
                         ls_baseline *baseline)
{
    uint32_t words = match->limits.input_words;
    for (uint32_t seat = 0, word = 0; count > 0; count--, seat++) {
        uint8_t tag = next_byte(in);
        uint32_t gap = (uint32_t)tag >> TAG_GAP_SHIFT;
        seat += gap < LONG_GAP ? gap : gap + next_number(in);
        for (; seat >= match->seats && word < words; word++)
            seat -= match->seats;
        uint32_t flipped_bits = read_flipped_bits(in, tag);
        bool flips = tag & TAG_FLIPS;
        if (in->failed || word == words || (flips ? word > 0 : flipped_bits == 0)) {
            ls_reader_fail(in);
            return;
        }
        if (baseline) {
            baseline->inputs[seat * words + word] ^= flipped_bits;
            baseline->filled[seat] ^= flips;
        }
    }
}

/* Games trust an event's size to be within this, and index by its seat. */
static uint32_t size_limit(uint32_t kind, const ls_limits *limits)
{
    return kind == LS_EVENT_COMMAND       ? limits->command_bytes
           : kind == LS_EVENT_PLAYER_DATA ? LS_MAX_PLAYER_DATA_BYTES
                                          : LS_MAX_EVENT_BYTES;
}

static bool needs_seat(uint32_t kind)
{
    return kind >= LS_EVENT_JOIN && kind <= LS_EVENT_PLAYER_DATA && kind != LS_EVENT_ADMIN;
}

static uint32_t read_events(ls_reader *in, const ls_baseline *match, ls_frame_events *events)
{
    uint32_t count = ls_read_upto(in, LS_MAX_FRAME_EVENTS);
    size_t size = 0;
    for (uint32_t i = 0; i < count; i++) {
        ls_event event;
        event.kind = next_byte(in);
        event.seat = (uint32_t)next_byte(in) - 1;
        event.data = ls_read_bytes(in, ls_read_upto(in, size_limit(event.kind, &match->limits)));
        size += ls_event_size(&event);
        if (event.seat >= match->seats && (needs_seat(event.kind) || event.seat != LS_NO_SEAT))
            ls_reader_fail(in);
        if (events)
            events->at[i] = event;
    }
    if (count == 0 || size > LS_MAX_FRAME_EVENT_BYTES)
        ls_reader_fail(in);
    return count;
}

/* Gives the count of events. */
static uint32_t read_frame(ls_reader *in, const ls_baseline *match, ls_baseline *baseline,
                           ls_frame_events *events)
{
    size_t size = in->left;
    uint32_t head = next_number(in);
    read_changes(in, head >> 1, match, baseline);
    uint32_t count = head & 1 ? read_events(in, match, events) : 0;
    if (size - in->left > LS_MAX_FRAME_BYTES)
        ls_reader_fail(in);
    return count;
}

ls_bytes ls_frame_skip(ls_reader *in, const ls_baseline *baseline)
{
    ls_reader before = *in;
    read_frame(in, baseline, NULL, NULL);
    return in->failed ? (ls_bytes){0} : (ls_bytes){before.at, before.left - in->left};
}

bool ls_frame_read(ls_reader *in, ls_baseline *baseline, ls_frame_events *events, ls_frame *frame)
{
    ls_reader again = *in;
    uint32_t event_count = read_frame(in, baseline, baseline, events);
    if (in->failed) {
        /* Changes are XORs, so making the same ones again undoes them. */
        read_frame(&again, baseline, baseline, NULL);
        return false;
    }
    *frame = (ls_frame){
        .number = ++baseline->number,
        .seats = baseline->seats,
        .inputs = baseline->inputs,
        .filled = baseline->filled,
        .events = events->at,
        .event_count = event_count,
        .input_words = baseline->limits.input_words,
    };
    return true;
}

/* A baseline is its number, then its frame as a change from nothing. */
void ls_baseline_write(ls_buffer *out, const ls_baseline *baseline)
{
    ls_write_varint(out, baseline->number);
    ls_frame_write(out, &(ls_baseline){0, baseline->seats, baseline->limits},
                   &(ls_frame){1, baseline->seats, baseline->inputs, baseline->filled});
}

bool ls_baseline_read(ls_reader *in, ls_baseline *baseline)
{
    ls_baseline read = {ls_read_upto(in, UINT32_MAX), baseline->seats, baseline->limits};
    if (read_frame(in, &read, &read, NULL) > 0)
        ls_reader_fail(in);
    if (!in->failed)
        ls_baseline_copy(baseline, &read);
    return !in->failed;
}
