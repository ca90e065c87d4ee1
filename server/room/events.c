/* Which events go into a frame, which has room for only so many. Joins and leaves come first, then
 * the operator's commands, and then the players' commands in turns. A leaver's last commands take
 * their turns too, and the leave waits for them. */
#include "room/internal.h"

enum { MAX_ADMIN_BYTES = 8 * 1024 };

static void push(ls_event_queue *queue, uint32_t frame, uint32_t seat, ls_bytes data)
{
    ls_write_u32(&queue->bytes, frame);
    ls_write_u8(&queue->bytes, (uint8_t)(seat + 1));
    ls_write_blob(&queue->bytes, data);
    queue->count++;
}

bool ls_events_queue_admin(ls_room *room, uint32_t seat, ls_bytes data)
{
    if (room->admin_commands.bytes.size >= MAX_ADMIN_BYTES)
        return false;
    push(&room->admin_commands, 0, seat, data);
    return true;
}

/* Twice what a client would send, since an earlier process's may still be waiting. */
bool ls_events_can_queue_command(const ls_room *room, uint32_t seat, size_t size)
{
    ls_limits limits = room->info.header.limits;
    return room->seats[seat].commands.cost_us + ls_command_cost_us(limits, size) <=
           2 * ls_command_window_us(limits);
}

void ls_events_queue_command(ls_room *room, uint32_t seat, uint32_t frame, ls_bytes data)
{
    ls_event_queue *queue = &room->seats[seat].commands;
    queue->cost_us += ls_command_cost_us(room->info.header.limits, data.size);
    push(queue, frame, seat, data);
}

static bool has_space(const ls_event_draft *draft, uint32_t count, size_t bytes)
{
    return draft->count + count <= LS_MAX_FRAME_EVENTS && draft->bytes + bytes <= draft->max_bytes;
}

/* False if the frame is full. */
static bool add(ls_event_draft *draft, ls_event event)
{
    if (!has_space(draft, 1, ls_event_size(&event)))
        return false;
    draft->bytes += ls_event_size(&event);
    draft->events.at[draft->count++] = event;
    return true;
}

static bool add_next(ls_event_draft *draft, ls_event_kind kind, ls_event_queue *queue)
{
    ls_reader in =
        ls_reader_of((ls_bytes){queue->bytes.data + queue->used, queue->bytes.size - queue->used});
    ls_read_u32(&in);
    ls_event event = {kind, ls_read_u8(&in) - 1u};
    event.data = ls_read_blob(&in);
    if (!add(draft, event))
        return false;
    queue->used = queue->bytes.size - in.left;
    queue->count--;
    queue->placed++;
    return true;
}

static bool add_join(ls_event_draft *draft, const ls_seat *seat, uint32_t number)
{
    ls_event join = {LS_EVENT_JOIN, number, ls_bytes_of_text(seat->player.name)};
    if (seat->has_joined || !seat->player.data)
        return add(draft, join);
    ls_event data = {LS_EVENT_PLAYER_DATA, number, ls_bytes_of_text(seat->player.data)};
    return has_space(draft, 2, ls_event_size(&join) + ls_event_size(&data)) && add(draft, join) &&
           add(draft, data);
}

/* Joins and leaves are never queued. A seat changes when there is room in a frame to say so, and
 * so `present` is always what the frames say. False if some must wait. */
static bool add_joins_and_leaves(ls_room *room, ls_event_draft *draft)
{
    for (uint32_t i = 0; i < room->seat_count; i++) {
        ls_seat *seat = &room->seats[i];
        bool joins = !seat->present && ls_seat_is_ready(room, seat);
        bool leaves = seat->commands.count == 0 && ls_seat_is_leaving(room, seat);
        if (seat->turning || !(joins || leaves))
            continue;
        if (!(joins ? add_join(draft, seat, i) : add(draft, (ls_event){LS_EVENT_LEAVE, i})))
            return false;
        seat->turning = seat->has_joined = true;
        seat->dropped = false;
    }
    return true;
}

/* Those who are not in the match wait. So does a command, for the input that it was sent with,
 * unless its player is leaving. */
static bool has_command(const ls_room *room, const ls_seat *seat)
{
    const ls_event_queue *queue = &seat->commands;
    return queue->count > 0 && seat->present != seat->turning &&
           (ls_load_u32(queue->bytes.data + queue->used) <= room->info.frame + 1 ||
            ls_seat_is_leaving(room, seat));
}

/* Whoever finds the frame full goes first in the next. */
static void add_commands(ls_room *room, ls_event_draft *draft)
{
    for (uint32_t passed = 0; passed < room->seat_count;) {
        ls_seat *seat = &room->seats[room->command_turn];
        bool speaks = has_command(room, seat);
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
    draft->max_bytes =
        ls_room_is_basic(room) ? LS_BASIC_FRAME_EVENT_BYTES : LS_MAX_FRAME_EVENT_BYTES;
    if (!add_joins_and_leaves(room, draft))
        return;
    while (room->admin_commands.count > 0 && add_next(draft, LS_EVENT_ADMIN, &room->admin_commands))
        continue;
    uint32_t before = draft->count;
    add_commands(room, draft);
    if (draft->count > before)
        add_joins_and_leaves(room, draft); /* for those who have now said their last */
}

static void release(ls_event_queue *queue)
{
    ls_buffer_consume(&queue->bytes, queue->used);
    queue->used = 0;
}

void ls_events_release(ls_room *room, const ls_event_draft *draft)
{
    for (const ls_event *event = draft->events.at; event < draft->events.at + draft->count;
         event++) {
        if (event->kind == LS_EVENT_ADMIN)
            release(&room->admin_commands);
        if (event->kind != LS_EVENT_COMMAND)
            continue;
        ls_event_queue *queue = &room->seats[event->seat].commands;
        queue->cost_us -= ls_command_cost_us(room->info.header.limits, event->data.size);
        release(queue);
    }
}

void ls_events_discard(ls_event_queue *queue)
{
    ls_buffer_free(&queue->bytes);
    *queue = (ls_event_queue){.placed = queue->placed};
}
