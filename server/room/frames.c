#include "room/internal.h"

enum {
    MAX_ADMIN_BYTES = 8 * 1024,
    /* A relay whose players give it no snapshot for this long can no longer admit anyone. */
    MAX_HISTORY_MS = 10 * 60 * 1000,
};

typedef struct draft {
    ls_frame frame;
    size_t event_bytes;
    uint32_t inputs[LS_MAX_SEATS];
    bool filled[LS_MAX_SEATS];
    ls_frame_events events;
} draft;

bool ls_frames_queue_event(ls_room *room, ls_event_kind kind, uint32_t seat, ls_bytes data)
{
    bool admin = kind == LS_EVENT_ADMIN;
    /* A client loses count at a snapshot, so it is allowed twice what it would send. */
    if (admin ? room->admin_commands.size >= MAX_ADMIN_BYTES
              : room->seats[seat].commands >= 2 * LS_COMMAND_BURST)
        return false;
    if (!admin)
        room->seats[seat].commands++;
    ls_buffer *queue = admin ? &room->admin_commands : &room->player_commands;
    ls_write_u8(queue, (uint8_t)(seat + 1));
    ls_write_blob(queue, data);
    return true;
}

/* False if the frame is full. */
static bool add_event(draft *next, ls_event event)
{
    size_t bytes = next->event_bytes + ls_event_size(&event);
    if (bytes > LS_MAX_FRAME_EVENT_BYTES || next->frame.event_count == LS_MAX_FRAME_EVENTS)
        return false;
    next->event_bytes = bytes;
    next->events.at[next->frame.event_count++] = event;
    return true;
}

/* Joins and leaves are never queued. A seat changes when there is room in a frame to say so, and
 * so `present` is always what the frames say. False if some must wait. */
static bool add_joins_and_leaves(ls_room *room, draft *next)
{
    for (uint32_t i = 0; i < room->seat_count; i++) {
        ls_seat *seat = &room->seats[i];
        bool joins = !seat->present && ls_seat_is_ready(room, seat);
        if (!joins && !ls_seat_is_leaving(room, seat))
            continue;
        ls_event join = {LS_EVENT_JOIN, i, ls_bytes_of_text(seat->player.name)};
        if (!add_event(next, joins ? join : (ls_event){LS_EVENT_LEAVE, i}))
            return false;
        seat->turning = true;
        seat->dropped = false;
    }
    return true;
}

/* Gives how many bytes of the queue it used. */
static size_t add_queued_events(ls_room *room, ls_event_kind kind, const ls_buffer *queue,
                                draft *next)
{
    ls_reader in = ls_reader_of(ls_buffer_bytes(queue));
    size_t used = 0;
    while (in.left > 0) {
        ls_event event = {kind, ls_read_u8(&in) - 1u};
        event.data = ls_read_blob(&in);
        if (!add_event(next, event))
            break;
        if (kind == LS_EVENT_COMMAND)
            room->seats[event.seat].commands--;
        used = queue->size - in.left;
    }
    return used;
}

static void add_inputs(ls_room *room, draft *next)
{
    ls_totals *totals = &room->services->totals;
    bool repeat = room->info.settings.late == LS_LATE_REPEAT;
    for (uint32_t i = 0; i < room->seat_count; i++) {
        ls_seat *seat = &room->seats[i];
        ls_taken taken = ls_input_buffer_take(&seat->inputs, next->frame.number, repeat);
        bool present = seat->present != seat->turning;
        if (!present)
            taken = (ls_taken){0};
        next->inputs[i] = taken.word;
        next->filled[i] = taken.filled;
        seat->audit.filled += taken.missing;
        totals->filled += taken.missing;
        totals->inputs += present;
    }
}

/* Under LS_LATE_WAIT: true to hold the room for another tick. At the limit it drops the late. */
static bool is_held(ls_room *room)
{
    bool held = false;
    for (ls_seat *seat = room->seats; seat < room->seats + room->seat_count; seat++) {
        bool late = seat->present && seat->inputs.newest <= room->info.frame &&
                    !ls_seat_is_leaving(room, seat);
        seat->waited_ticks = late ? seat->waited_ticks + 1 : 0;
        if (seat->waited_ticks <= ls_room_ticks(room, room->info.settings.wait_ms)) {
            held |= late;
            continue;
        }
        seat->dropped = true;
    }
    return held;
}

bool ls_frames_are_over(const ls_room *room)
{
    uint32_t max_history = ls_room_ticks(room, MAX_HISTORY_MS);
    return room->closing || ls_room_seats_held(room) == 0 ||
           room->info.frame - ls_history_last_snapshot(&room->history)->frame > max_history;
}

bool ls_frames_end_at(const ls_room *room, uint32_t frame)
{
    return frame > 0 &&
           (frame == room->info.settings.match_frames || frame == LS_MAX_RECORDED_FRAMES);
}

static const char *ending_at(const ls_room *room, uint32_t frame)
{
    if (ls_frames_end_at(room, frame))
        return "finished";
    if (ls_frames_are_over(room))
        return room->closing ? "closed" : "abandoned";
    return NULL;
}

bool ls_frames_make(ls_room *room)
{
    if (room->owed == 0 || room->burst == 0)
        return false;
    if (room->info.settings.late == LS_LATE_WAIT && !ls_frames_are_over(room) && is_held(room)) {
        room->owed = 0;
        return false;
    }
    room->owed--;
    room->burst--;
    room->made_tick = room->tick;

    draft next;
    next.event_bytes = 0;
    next.frame = (ls_frame){room->info.frame + 1, room->seat_count, next.inputs, next.filled,
                            next.events.at};
    size_t admin_used = 0, players_used = 0;
    if (add_joins_and_leaves(room, &next)) {
        admin_used = add_queued_events(room, LS_EVENT_ADMIN, &room->admin_commands, &next);
        players_used = add_queued_events(room, LS_EVENT_COMMAND, &room->player_commands, &next);
    }
    add_inputs(room, &next);
    ls_history_append(&room->history, &next.frame);
    ls_buffer_consume(&room->admin_commands, admin_used);
    ls_buffer_consume(&room->player_commands, players_used);
    room->planned_ending = ending_at(room, next.frame.number);
    return true;
}

void ls_frames_commit(ls_room *room)
{
    uint32_t frame = ++room->info.frame;
    room->services->totals.frames++;
    ls_record_frame(room, frame);
    for (uint32_t i = 0; i < room->seat_count; i++) {
        ls_seat *seat = &room->seats[i];
        if (!seat->turning)
            continue;
        seat->turning = false;
        seat->present = !seat->present;
        room->note_due = true;
        ls_room_notify(room, (ls_notice){seat->present ? LS_NOTICE_JOINED : LS_NOTICE_LEFT,
                                         .seat = i, .frame = frame});
    }
}
