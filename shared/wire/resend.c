#include "wire/resend.h"

#include <string.h>

#include "base/memory.h"

enum {
    /* This much of the newest goes in every round until it is acknowledged, as an input does. */
    ALWAYS_REPEATED_BYTES = 2048,
    /* A round takes twice what the stream has just grown by, and this much more of a backlog. */
    BACKLOG_BYTES = 8 << 10,
    MAX_GROWTH_BYTES = 32 << 10,
    BEHIND_BYTES = 4 << 10,
    MAX_HELD_RANGES = 256,
};

static const uint64_t max_offset = (UINT64_C(1) << 48) - 1;

uint64_t ls_read_offset(ls_reader *in)
{
    uint64_t offset = ls_read_varint(in);
    if (offset > max_offset)
        ls_reader_fail(in);
    return in->failed ? 0 : offset;
}

void ls_piece_write(ls_buffer *out, const ls_piece *piece)
{
    ls_write_varint(out, piece->round);
    ls_write_varint(out, piece->due);
    ls_write_varint(out, piece->offset);
    ls_write(out, piece->bytes.data, piece->bytes.size);
}

ls_piece ls_piece_read(ls_reader *in)
{
    ls_piece piece;
    piece.round = ls_read_upto(in, UINT32_MAX);
    piece.due = ls_read_offset(in);
    piece.offset = ls_read_offset(in);
    piece.bytes = ls_read_bytes(in, in->left);
    return piece;
}

void ls_ack_write(ls_buffer *out, const ls_ack *ack)
{
    ls_write_varint(out, ack->round);
    ls_write_varint(out, ack->received);
    uint64_t at = ack->received;
    for (const ls_range *gap = ack->gaps; gap < ack->gaps + ack->gap_count; at = gap++->end) {
        ls_write_varint(out, gap->start - at);
        ls_write_varint(out, gap->end - gap->start);
    }
}

ls_ack ls_ack_read(ls_reader *in)
{
    ls_ack ack = {.round = ls_read_upto(in, UINT32_MAX)};
    ack.received = ls_read_offset(in);
    for (uint64_t at = ack.received; in->left > 0 && ack.gap_count < LS_MAX_GAPS;) {
        ls_range *gap = &ack.gaps[ack.gap_count++];
        gap->start = at + ls_read_upto(in, LS_RESEND_WINDOW_BYTES);
        gap->end = at = gap->start + ls_read_upto(in, LS_RESEND_WINDOW_BYTES);
    }
    return ack;
}

/* Once a later round has been heard, a repair has either come or been lost. */
static void forget_old_repairs(ls_resender *resender)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < resender->repair_count; i++)
        if (resender->repairs[i].round >= resender->ack.round &&
            resender->repairs[i].range.end > resender->ack.received)
            resender->repairs[kept++] = resender->repairs[i];
    resender->repair_count = kept;
}

/* The first part of `gap` that no repair covers. */
static ls_range unrepaired_part(const ls_resender *resender, ls_range gap)
{
    for (uint32_t i = 0; i < resender->repair_count; i++) {
        ls_range covered = resender->repairs[i].range;
        if (covered.start > gap.start)
            gap.end = LS_MIN(gap.end, covered.start);
        else
            gap.start = LS_MAX(gap.start, covered.end);
    }
    return gap;
}

static void remember_repair(ls_resender *resender, ls_range range)
{
    uint32_t at = resender->repair_count++;
    for (; at > 0 && resender->repairs[at - 1].range.start > range.start; at--)
        resender->repairs[at] = resender->repairs[at - 1];
    resender->repairs[at] = (ls_repair){range, resender->round};
}

/* Adds up to `allowance` bytes of the gaps before `limit`, and gives what is left of that. */
static uint64_t add_gaps(ls_resender *resender, ls_round *round, uint64_t limit, uint64_t allowance)
{
    const ls_ack *ack = &resender->ack;
    forget_old_repairs(resender);
    for (const ls_range *gap = ack->gaps; gap < ack->gaps + ack->gap_count; gap++) {
        ls_range part = {LS_MAX(gap->start, ack->received), LS_MIN(gap->end, limit)};
        part = unrepaired_part(resender, part);
        part.end = LS_MIN(part.end, part.start + allowance);
        if (part.start >= part.end || resender->repair_count == LS_COUNT(resender->repairs))
            continue;
        remember_repair(resender, part);
        round->ranges[round->count++] = part;
        allowance -= part.end - part.start;
    }
    return allowance;
}

/* Whether more is missing than chance would account for, or has yet to be sent at all. */
static bool is_behind(const ls_resender *resender)
{
    const ls_ack *ack = &resender->ack;
    uint64_t missing = resender->end - LS_CLAMP(ack->received, resender->next, resender->end);
    for (const ls_range *gap = ack->gaps; gap < ack->gaps + ack->gap_count; gap++)
        missing += gap->end - gap->start;
    return missing > BEHIND_BYTES;
}

ls_round ls_resender_round(ls_resender *resender, uint64_t end)
{
    uint64_t acked = resender->ack.received, growth = end - LS_MIN(resender->end, end);
    uint64_t allowance = BACKLOG_BYTES + 2 * LS_MIN(growth, MAX_GROWTH_BYTES);
    uint64_t next = LS_CLAMP(resender->next, acked, end);
    uint64_t recent = next - LS_MIN(next, ALWAYS_REPEATED_BYTES);
    uint64_t repeat = is_behind(resender) ? next : LS_MAX(LS_MIN(resender->repeat, recent), acked);

    ls_round round = {next, ++resender->round};
    allowance = add_gaps(resender, &round, repeat, allowance);
    uint64_t last = LS_MIN(LS_MIN(end, next + allowance), acked + LS_RESEND_WINDOW_BYTES);
    if (repeat < last)
        round.ranges[round.count++] = (ls_range){repeat, last};
    resender->repeat = next;
    resender->next = LS_MAX(next, last);
    resender->end = end;
    return round;
}

ls_range ls_round_next(ls_round *round, size_t limit)
{
    if (ls_round_is_over(round))
        return (ls_range){round->due, round->due};
    ls_range *range = &round->ranges[round->done];
    ls_range piece = {range->start, LS_MIN(range->end, range->start + limit)};
    range->start = piece.end;
    round->done += range->start == range->end;
    return piece;
}

void ls_reassembly_reset(ls_reassembly *reassembly, uint64_t base)
{
    ls_buffer_free(&reassembly->bytes);
    free(reassembly->held);
    *reassembly = (ls_reassembly){base};
}

/* Puts `count` places, which is 0 or 1, where held ranges `first` up to `last` were. */
static void replace_held(ls_reassembly *reassembly, size_t first, size_t last, size_t count)
{
    size_t after = reassembly->held_count - last;
    reassembly->held_count = first + count + after;
    reassembly->held = ls_grow(reassembly->held, &reassembly->held_capacity, reassembly->held_count,
                               sizeof(ls_range));
    memmove(reassembly->held + first + count, reassembly->held + last, after * sizeof(ls_range));
}

/* False if that would leave it in too many parts. The part at the base is always taken. */
static bool hold(ls_reassembly *reassembly, ls_range range)
{
    const ls_range *held = reassembly->held;
    size_t first = 0;
    while (first < reassembly->held_count && held[first].end < range.start)
        first++;
    size_t last = first;
    for (; last < reassembly->held_count && held[last].start <= range.end; last++)
        range =
            (ls_range){LS_MIN(range.start, held[last].start), LS_MAX(range.end, held[last].end)};
    if (first == last && reassembly->held_count >= MAX_HELD_RANGES &&
        range.start > reassembly->base)
        return false;
    replace_held(reassembly, first, last, 1);
    reassembly->held[first] = range;
    return true;
}

void ls_reassembly_put(ls_reassembly *reassembly, const ls_piece *piece)
{
    uint64_t base = reassembly->base;
    ls_range range = {LS_MAX(piece->offset, base),
                      LS_MIN(piece->offset + piece->bytes.size, base + LS_RESEND_WINDOW_BYTES)};
    reassembly->round = LS_MAX(reassembly->round, piece->round);
    reassembly->due = LS_MAX(reassembly->due, piece->due);
    if (range.start >= range.end || !hold(reassembly, range))
        return;
    ls_buffer *bytes = &reassembly->bytes;
    if (range.end - base > bytes->size)
        ls_buffer_extend(bytes, (size_t)(range.end - base) - bytes->size);
    memcpy(bytes->data + (range.start - base), piece->bytes.data + (range.start - piece->offset),
           (size_t)(range.end - range.start));
}

ls_bytes ls_reassembly_ready(const ls_reassembly *reassembly)
{
    if (reassembly->held_count == 0 || reassembly->held[0].start > reassembly->base)
        return (ls_bytes){0};
    return (ls_bytes){reassembly->bytes.data, (size_t)(reassembly->held[0].end - reassembly->base)};
}

void ls_reassembly_consume(ls_reassembly *reassembly, size_t size)
{
    reassembly->base += size;
    if (size == 0 || reassembly->held_count == 0)
        return;
    size_t gone = 0;
    while (gone < reassembly->held_count && reassembly->held[gone].end <= reassembly->base)
        gone++;
    replace_held(reassembly, 0, gone, 0);
    if (reassembly->held_count > 0)
        reassembly->held[0].start = LS_MAX(reassembly->held[0].start, reassembly->base);
    ls_buffer_consume(&reassembly->bytes, LS_MIN(size, reassembly->bytes.size));
}

ls_ack ls_reassembly_ack(const ls_reassembly *reassembly)
{
    size_t ready = ls_reassembly_ready(reassembly).size;
    uint64_t due = LS_MIN(reassembly->due, reassembly->base + LS_RESEND_WINDOW_BYTES);
    ls_ack ack = {reassembly->base + ready, .round = reassembly->round};
    uint64_t at = ack.received;
    for (size_t i = ready > 0; at < due && ack.gap_count < LS_MAX_GAPS; i++) {
        ls_range held = i < reassembly->held_count ? reassembly->held[i] : (ls_range){due, due};
        ack.gaps[ack.gap_count++] = (ls_range){at, LS_MIN(held.start, due)};
        at = held.end;
    }
    return ack;
}
