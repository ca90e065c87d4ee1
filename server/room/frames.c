#include <string.h>

#include "base/memory.h"
#include "replay/journal.h"
#include "room/internal.h"

enum {
    MAX_ORDER_BYTES = 8 * 1024,
    /* A client that is further behind starts again from a snapshot. No report that the referee
     * must judge is this old. */
    HISTORY_FRAMES = LS_INPUT_REACH + LS_INPUT_WINDOW,
    MAX_DOWNLOAD_MS = 120000,
    WARNING_INTERVAL_MS = 10000,
    /* A restart runs up to this much of each room again. */
    RESUME_FROM_MS = 12000,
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
    bool order = kind == LS_EVENT_ADMIN;
    /* A client loses count at a snapshot, so it is allowed twice what it would send. */
    if (order ? room->orders.size >= MAX_ORDER_BYTES
              : room->seats[seat].commands >= 2 * LS_COMMAND_BURST)
        return false;
    if (!order)
        room->seats[seat].commands++;
    ls_buffer *queue = order ? &room->orders : &room->commands;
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
        seat->present = joins;
        seat->dropped = false;
        room->note_due = true;
        ls_room_notify(room, (ls_notice){joins ? LS_NOTICE_JOINED : LS_NOTICE_LEFT, .seat = i,
                                         .frame = next->frame.number});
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
        if (!seat->present)
            taken = (ls_taken){0};
        next->inputs[i] = taken.word;
        next->filled[i] = taken.filled;
        seat->audit.filled += taken.missing;
        totals->filled += taken.missing;
        totals->inputs += seat->present;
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
        if (seat->session)
            ls_session_dismiss(seat->session, room->services, LS_REASON_TIMEOUT,
                               "the room waited too long for this player's input");
    }
    return held;
}

bool ls_frames_are_over(const ls_room *room)
{
    uint32_t max_history = ls_room_ticks(room, MAX_HISTORY_MS);
    return room->closing || ls_room_seats_held(room) == 0 ||
           room->info.frame - ls_history_last_mark(&room->history)->frame > max_history;
}

/* Why the frame just made is the last, or NULL. */
static const char *ending_of(const ls_room *room)
{
    uint32_t frame = room->info.frame;
    if (frame == room->info.settings.match_frames || frame == LS_MAX_RECORDED_FRAMES ||
        ls_match_over(room->match))
        return "finished";
    if (ls_frames_are_over(room))
        return room->closing ? "closed" : "abandoned";
    return NULL;
}

/* Whether a multiple of the replay's interval has passed since the last recorded snapshot. */
static bool is_lasting(const ls_room *room, uint32_t frame)
{
    uint32_t every = room->info.settings.snapshot_every;
    return every != 0 && frame / every > room->recorded_snapshot / every;
}

static void record_snapshot(ls_room *room, uint32_t frame, const ls_buffer *state)
{
    bool lasting = is_lasting(room, frame);
    if (!lasting && frame - room->recorded_snapshot < ls_room_ticks(room, RESUME_FROM_MS))
        return;
    ls_record_flush(room);
    const ls_room_host *host = &room->services->host;
    if (!room->info.unrecorded)
        host->snapshot(host->context, room, frame, ls_buffer_bytes(state), lasting);
    room->recorded_snapshot = frame;
}

/* How far back a session needs the frames, if it is loading a snapshot or catching up from one. */
static uint32_t frames_needed(const ls_room *room, const ls_session *session)
{
    if (!session || session->generation == 0 ||
        room->info.frame - session->started > ls_room_ticks(room, MAX_DOWNLOAD_MS))
        return 0;
    return room->info.frame - (session->synced ? session->acked : session->started);
}

void ls_frames_mark(ls_room *room, uint32_t frame, ls_buffer *state)
{
    record_snapshot(room, frame, state);
    room->note_due = true; /* for the audit, which changes too often to be noted each time */
    uint32_t keep = ls_room_ticks(room, room->info.settings.spectator_delay_ms) + HISTORY_FRAMES;
    for (uint32_t i = 0; i < room->seat_count + room->info.spectators; i++) {
        bool seated = i < room->seat_count;
        uint32_t needed = frames_needed(room, seated ? room->seats[i].session
                                                     : room->spectators[i - room->seat_count]);
        keep = LS_MAX(keep, needed);
    }
    ls_history_mark(&room->history, frame, state, keep);
}

static void take_snapshot(ls_room *room)
{
    uint32_t frame = room->info.frame;
    bool mark_due = frame - ls_history_last_mark(&room->history)->frame >=
                    ls_room_ticks(room, LS_MARK_EVERY_MS);
    if (!mark_due && !is_lasting(room, frame))
        return;
    ls_buffer state = {0};
    ls_match_save(room->match, &state);
    if (mark_due)
        ls_frames_mark(room, frame, &state);
    else
        record_snapshot(room, frame, &state);
    ls_buffer_free(&state);
}

static void offer_progress(ls_room *room)
{
    uint32_t checkpoints = ls_match_checkpoints(room->match);
    if (checkpoints == room->checkpoints && room->end == 0)
        return;
    room->checkpoints = checkpoints;
    ls_buffer progress = {0};
    if (ls_match_persist(room->match, &progress))
        ls_room_notify(room, (ls_notice){LS_NOTICE_CHECKPOINT, .frame = room->info.frame,
                                         .progress = ls_buffer_bytes(&progress)});
    ls_buffer_free(&progress);
}

static void pass_on_warning(ls_room *room)
{
    uint32_t frame = room->info.frame;
    ls_cue cue = {0};
    for (uint32_t i = 0; room->game->cue && frame >= room->next_warning_frame &&
                         room->game->cue(ls_match_state(room->match), i, &cue);
         i++) {
        if (strcmp(cue.kind, "warning") == 0) {
            room->next_warning_frame = frame + ls_room_ticks(room, WARNING_INTERVAL_MS);
            ls_room_notify(room, (ls_notice){LS_NOTICE_WARNING, .frame = frame, .text = cue.value});
        }
    }
}

void ls_frames_conclude(ls_room *room)
{
    uint32_t frame = room->info.frame;
    const char *ending = room->info.ending ? room->info.ending : ending_of(room);
    if (ending)
        ls_room_begin_ending(room, ending);
    if (room->info.voted)
        return;
    if (frame % room->info.settings.checksum_every == 0 || ending)
        ls_referee_settle(room, frame, ls_match_checksum(room->match));
    take_snapshot(room);
    if (room->info.save[0])
        offer_progress(room);
}

bool ls_frames_advance(ls_room *room)
{
    if (room->info.settings.late == LS_LATE_WAIT && !ls_frames_are_over(room) && is_held(room))
        return false;

    draft next;
    next.event_bytes = 0;
    next.frame = (ls_frame){room->info.frame + 1, room->seat_count, next.inputs, next.filled,
                            next.events.at};
    size_t orders_used = 0, commands_used = 0;
    if (add_joins_and_leaves(room, &next)) {
        orders_used = add_queued_events(room, LS_EVENT_ADMIN, &room->orders, &next);
        commands_used = add_queued_events(room, LS_EVENT_COMMAND, &room->commands, &next);
    }
    add_inputs(room, &next);

    ls_match_step(room->match, &next.frame);
    ls_journal_frame(&room->records, next.frame.number,
                     ls_history_append(&room->history, &next.frame));
    ls_buffer_consume(&room->orders, orders_used);
    ls_buffer_consume(&room->commands, commands_used);
    room->info.frame++;
    room->services->totals.frames++;
    pass_on_warning(room);
    ls_frames_conclude(room);
    return true;
}
