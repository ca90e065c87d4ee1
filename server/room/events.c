/* Which events go into a frame, which has room for only so many. Joins and leaves come first, then
 * the operator's commands, and then the players' commands in turns. */
#include "room/internal.h"

enum { MAX_ADMIN_BYTES = 8 * 1024 };

bool ls_events_queue(ls_room *room, ls_event_kind kind, uint32_t seat, ls_bytes data)
{
    bool admin = kind == LS_EVENT_ADMIN;
    ls_event_queue *queue = admin ? &room->admin_commands : &room->seats[seat].commands;
    /* Twice what a client would send, since an earlier process's may still be waiting. */
    if (admin ? queue->bytes.size >= MAX_ADMIN_BYTES : queue->count >= 2 * LS_COMMAND_BURST)
        return false;
    ls_write_u8(&queue->bytes, (uint8_t)(seat + 1));
    ls_write_blob(&queue->bytes, data);
    queue->count++;
    return true;
}

/* False if the frame is full. */
static bool add(ls_event_draft *draft, ls_event event)
{
    size_t bytes = draft->bytes + ls_event_size(&event);
    if (bytes > LS_MAX_FRAME_EVENT_BYTES || draft->count == LS_MAX_FRAME_EVENTS)
        return false;
    draft->bytes = bytes;
    draft->events.at[draft->count++] = event;
    return true;
}

static bool add_next(ls_event_draft *draft, ls_event_kind kind, ls_event_queue *queue)
{
    ls_reader in =
        ls_reader_of((ls_bytes){queue->bytes.data + queue->used, queue->bytes.size - queue->used});
    ls_event event = {kind, ls_read_u8(&in) - 1u};
    event.data = ls_read_blob(&in);
    if (!add(draft, event))
        return false;
    queue->used = queue->bytes.size - in.left;
    queue->count--;
    queue->placed++;
    return true;
}

static bool add_all(ls_event_draft *draft, ls_event_kind kind, ls_event_queue *queue)
{
    while (queue->count > 0)
        if (!add_next(draft, kind, queue))
            return false;
    return true;
}

/* A player's last words go ahead of their leave. */
static bool add_leave(ls_event_draft *draft, ls_seat *seat, uint32_t number)
{
    return add_all(draft, LS_EVENT_COMMAND, &seat->commands) &&
           add(draft, (ls_event){LS_EVENT_LEAVE, number});
}

/* Joins and leaves are never queued. A seat changes when there is room in a frame to say so, and
 * so `present` is always what the frames say. False if some must wait. */
static bool add_joins_and_leaves(ls_room *room, ls_event_draft *draft)
{
    for (uint32_t i = 0; i < room->seat_count; i++) {
        ls_seat *seat = &room->seats[i];
        bool joins = !seat->present && ls_seat_is_ready(room, seat);
        if (!joins && !ls_seat_is_leaving(room, seat))
            continue;
        if (!(joins ? add(draft, (ls_event){LS_EVENT_JOIN, i, ls_bytes_of_text(seat->player.name)})
                    : add_leave(draft, seat, i)))
            return false;
        seat->turning = true;
        seat->dropped = false;
    }
    return true;
}

/* Whoever finds the frame full goes first in the next. Those who are not in the match wait. */
static void add_commands(ls_room *room, ls_event_draft *draft)
{
    for (uint32_t passed = 0; passed < room->seat_count;) {
        ls_seat *seat = &room->seats[room->command_turn];
        bool speaks = seat->commands.count > 0 && seat->present != seat->turning;
        if (speaks && !add_next(draft, LS_EVENT_COMMAND, &seat->commands))
            return;
        passed = speaks ? 0 : passed + 1;
        if (++room->command_turn == room->seat_count)
            room->command_turn = 0;
    }
}

void ls_events_choose(ls_room *room, ls_event_draft *draft)
{
    draft->bytes = draft->count = 0;
    if (!add_joins_and_leaves(room, draft))
        return;
    add_all(draft, LS_EVENT_ADMIN, &room->admin_commands);
    add_commands(room, draft);
}

static void release(ls_event_queue *queue)
{
    ls_buffer_consume(&queue->bytes, queue->used);
    queue->used = 0;
}

void ls_events_release(ls_room *room, const ls_event_draft *draft)
{
    for (const ls_event *event = draft->events.at; event < draft->events.at + draft->count; event++)
        if (event->kind == LS_EVENT_COMMAND)
            release(&room->seats[event->seat].commands);
        else if (event->kind == LS_EVENT_ADMIN)
            release(&room->admin_commands);
}

void ls_events_discard(ls_event_queue *queue)
{
    ls_buffer_free(&queue->bytes);
    *queue = (ls_event_queue){.placed = queue->placed};
}
