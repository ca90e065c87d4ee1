#include "room/history.h"

#include <string.h>

#include "base/memory.h"
#include "wire/messages.h"

void ls_history_add_snapshot(ls_history *history, uint32_t frame, ls_buffer *state)
{
    history->snapshots = ls_grow(history->snapshots, &history->snapshot_capacity,
                                 history->snapshot_count + 1, sizeof *history->snapshots);
    history->snapshots[history->snapshot_count++] = (ls_snapshot){frame, ls_blob_take(state)};
}

void ls_history_init(ls_history *history, const ls_baseline *base, uint64_t trail, ls_buffer *state)
{
    *history = (ls_history){ls_baseline_clone(base), ls_baseline_clone(base), trail};
    ls_history_add_snapshot(history, base->number, state);
}

void ls_history_free(ls_history *history)
{
    for (size_t i = 0; i < history->snapshot_count; i++)
        ls_blob_release(history->snapshots[i].state);
    free(history->snapshots);
    free(history->entries);
    free(history->base);
    free(history->head);
    ls_buffer_free(&history->bytes);
}

void ls_history_append(ls_history *history, const ls_frame *frame)
{
    ls_frame_write(&history->bytes, history->head, frame);

    size_t count = history->head->number - history->base->number;
    history->entries =
        ls_grow(history->entries, &history->entry_capacity, count, sizeof *history->entries);
    history->entries[count - 1] = (ls_history_entry){.end = (uint32_t)history->bytes.size};
}

ls_history_entry *ls_history_entry_of(const ls_history *history, uint32_t frame)
{
    if (frame <= history->base->number || frame > history->head->number)
        return NULL;
    return &history->entries[frame - history->base->number - 1];
}

bool ls_history_agrees(const ls_history *history, uint32_t frame, uint64_t checksum)
{
    const ls_history_entry *entry = ls_history_entry_of(history, frame);
    return !entry || entry->status != LS_CHECKSUM_SETTLED || entry->checksum == checksum;
}

static uint32_t end_of(const ls_history *history, uint32_t frame)
{
    const ls_history_entry *entry = ls_history_entry_of(history, frame);
    return entry ? entry->end : 0;
}

ls_bytes ls_history_span(const ls_history *history, uint32_t *first, uint32_t last, size_t limit)
{
    if (*first > last)
        return (ls_bytes){0};
    uint32_t start = end_of(history, *first - 1), end = start;
    while (*first <= last && end_of(history, *first) - start <= limit)
        end = end_of(history, (*first)++);
    return (ls_bytes){history->bytes.data + start, end - start};
}

uint64_t ls_history_offset(const ls_history *history, uint32_t frame)
{
    return history->offset + end_of(history, frame);
}

ls_bytes ls_history_bytes(const ls_history *history, uint64_t start, uint64_t end)
{
    if (start == end)
        return (ls_bytes){0};
    return (ls_bytes){history->bytes.data + (start - history->offset), (size_t)(end - start)};
}

size_t ls_history_bytes_after(const ls_history *history, uint32_t frame)
{
    return history->bytes.size - end_of(history, frame);
}

uint64_t ls_history_trail(const ls_history *history, uint32_t frame)
{
    uint64_t trail = history->trail;
    for (uint32_t next = history->base->number + 1; next <= frame;)
        trail = ls_trail_after(trail, ls_history_span(history, &next, next, SIZE_MAX));
    return trail;
}

static void forget_frames_up_to(ls_history *history, uint32_t frame)
{
    uint32_t bytes = end_of(history, frame), frames = frame - history->base->number;
    ls_baseline base;
    ls_history_seek(history, frame, &base);
    history->trail = ls_history_trail(history, frame);
    history->offset += bytes;
    ls_baseline_copy(history->base, &base);

    ls_buffer_consume(&history->bytes, bytes);
    for (uint32_t i = 0; i < history->head->number - frame; i++) {
        history->entries[i] = history->entries[i + frames];
        history->entries[i].end -= bytes;
    }
}

void ls_history_forget(ls_history *history, uint32_t oldest_state, uint32_t oldest_sent)
{
    while (history->snapshot_count > 1 && history->snapshots[1].frame <= oldest_state) {
        ls_blob_release(history->snapshots[0].state);
        memmove(history->snapshots, history->snapshots + 1,
                --history->snapshot_count * sizeof *history->snapshots);
    }
    uint32_t frame = LS_MIN(history->snapshots[0].frame, oldest_sent);
    if (frame > history->base->number)
        forget_frames_up_to(history, frame);
}

const ls_snapshot *ls_history_snapshot_after(const ls_history *history, uint32_t frame)
{
    for (size_t i = 0; i < history->snapshot_count; i++)
        if (history->snapshots[i].frame >= frame)
            return &history->snapshots[i];
    return NULL;
}

const ls_snapshot *ls_history_snapshot_before(const ls_history *history, uint32_t frame)
{
    for (size_t i = history->snapshot_count; i-- > 0;)
        if (history->snapshots[i].frame <= frame)
            return &history->snapshots[i];
    return NULL;
}

ls_reader ls_history_seek(const ls_history *history, uint32_t frame, ls_baseline *baseline)
{
    ls_reader in = ls_reader_of(ls_buffer_bytes(&history->bytes));
    ls_frame_events events;
    ls_frame skipped;
    ls_baseline_copy(baseline, history->base);
    while (baseline->number < frame && ls_frame_read(&in, baseline, &events, &skipped))
        continue;
    return in;
}
