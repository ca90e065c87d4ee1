#include "base/memory.h"
#include "base/text.h"
#include "room/internal.h"

static void leave_room(ls_session *session)
{
    ls_room *room = session->room;
    if (!room)
        return;
    session->room = NULL;
    ls_reassembly_reset(&session->commands, 0);
    if (session->seat != LS_NO_SEAT) {
        ls_seat *seat = &room->seats[session->seat];
        seat->session = NULL;
        seat->acked = session->streaming ? session->acked : seat->acked;
        return;
    }
    uint32_t at = 0;
    while (room->spectators[at] != session)
        at++;
    room->spectators[at] = room->spectators[--room->info.spectators];
}

void ls_session_lose(ls_session *session)
{
    leave_room(session);
    ls_netchan_forget(&session->netchan);
}

void ls_session_dismiss(ls_session *session, ls_room_services *services, ls_reason reason,
                        const char *text)
{
    ls_farewell farewell = {reason};
    ls_text_copy(farewell.text, sizeof farewell.text, text ? text : ls_reason_text(reason));
    uint8_t storage[LS_MAX_MESSAGE];
    ls_buffer out = ls_buffer_over(storage, sizeof storage);
    ls_farewell_write(&out, &farewell);
    ls_netchan_send(&session->netchan, LS_CHANNEL_CONTROL, ls_buffer_bytes(&out));
    services->totals.farewells[reason]++;
    leave_room(session);
    ls_netchan_close(&session->netchan);
}

void ls_session_count_flood(ls_session *session)
{
    if (!session->room)
        return;
    session->room->services->totals.floods++;
    if (session->seat != LS_NO_SEAT)
        session->room->seats[session->seat].audit.floods++;
}

void ls_session_prefetch_seat(const ls_session *session)
{
    const ls_room *room = session->room;
    if (!room || session->seat == LS_NO_SEAT)
        return;
    ls_prefetch(&room->seats[session->seat], LS_HOT_SEAT_BYTES);
    __builtin_prefetch(&room->info.frame);
    __builtin_prefetch(&room->info.header.limits);
    __builtin_prefetch(&room->tick);
    __builtin_prefetch(&room->history);
}

void ls_session_prefetch_inputs(const ls_session *session)
{
    const ls_room *room = session->room;
    if (!room || session->seat == LS_NO_SEAT)
        return;
    const ls_input_buffer *inputs = &room->seats[session->seat].inputs;
    ls_input_buffer_prefetch(inputs, inputs->newest + 1);
    __builtin_prefetch(room->history.head);
}

static bool take_inputs(ls_session *session, const ls_uplink *uplink)
{
    ls_room *room = session->room;
    ls_seat *seat = &room->seats[session->seat];
    uint32_t head = room->history.head->number;
    uint32_t end = uplink->first_input + uplink->input_count;
    if (end > head + 1 + LS_INPUT_WINDOW)
        return false;
    /* Wide inputs may take several datagrams, and a room that waits must not skip a lost one. */
    if (room->info.settings.late == LS_LATE_WAIT && seat->inputs.track_count > 1 &&
        uplink->first_input > LS_MAX(seat->inputs.newest, head) + 1)
        return true;
    /* No one is judged while loading a snapshot, so no one may play on for long without it. */
    if (!session->synced)
        end = LS_MIN(end, seat->agreed + 1 + LS_INPUT_REACH);

    for (uint32_t frame = LS_MAX(uplink->first_input, seat->inputs.newest + 1); frame < end;
         frame++) {
        if (ls_input_buffer_put(&seat->inputs, uplink, frame, head))
            continue;
        seat->audit.illegal_bits++;
        room->services->totals.illegal_bits++;
    }
    return true;
}

/* Allows more than the client does itself: a network bunches what was sent apart, and clocks drift.
 */
static void take_command(ls_session *session, uint32_t frame, ls_bytes data, uint64_t now_us)
{
    ls_room *room = session->room;
    ls_limits limits = room->info.header.limits;
    uint64_t cost_us = ls_command_cost_us(limits, data.size) * 4 / 5;
    frame = LS_MIN(frame, room->info.frame + 1 + LS_INPUT_WINDOW);
    if (ls_rate_spend(&session->command_budget, now_us, cost_us,
                      2 * ls_command_window_us(limits) * 4 / 5) &&
        ls_events_can_queue_command(room, session->seat, data.size))
        ls_events_queue_command(room, session->seat, frame, data);
    else
        ls_session_count_flood(session);
}

static bool is_command_size(const ls_session *session, uint64_t size)
{
    return size > 0 && size <= session->room->info.header.limits.command_bytes;
}

/* Takes each command that the piece makes whole. One that the seat's queue has no room for stays
 * in the stream, until a later piece. */
static bool take_commands(ls_session *session, const ls_piece *piece, uint64_t now_us)
{
    if (session->seat == LS_NO_SEAT)
        return false;
    ls_reassembly_put(&session->commands, piece);
    ls_bytes ready = ls_reassembly_ready(&session->commands);
    size_t used = 0;
    for (ls_reader in = ls_reader_of(ready); in.left > 0; used = ready.size - in.left) {
        uint32_t frame = ls_read_upto(&in, UINT32_MAX);
        uint64_t size = ls_read_varint(&in);
        if (in.failed ? ready.size - used >= LS_COMMAND_OVERHEAD : !is_command_size(session, size))
            return false;
        if (in.failed || size > in.left ||
            !ls_events_can_queue_command(session->room, session->seat, (size_t)size))
            break;
        take_command(session, frame, ls_read_bytes(&in, (size_t)size), now_us);
    }
    ls_reassembly_consume(&session->commands, used);
    return true;
}

static void become_synced(ls_session *session)
{
    session->synced = true;
    session->synced_tick = session->room->tick;
    if (session->seat != LS_NO_SEAT)
        ls_seat_forget_download(&session->room->seats[session->seat]);
}

static bool take_uplink(ls_session *session, ls_bytes message, uint64_t now_us)
{
    ls_uplink uplink;
    if (!ls_uplink_read(message, session->room->info.header.limits.input_words, &uplink) ||
        (uplink.has_piece && !take_commands(session, &uplink.piece, now_us)))
        return false;
    session->awaits_commands = uplink.has_piece;
    session->timed = true;
    session->transit_ms = (uint16_t)(now_us / 1000 - uplink.stamp_ms);
    if (uplink.generation == 0)
        return true;
    bool current = uplink.generation == session->generation;
    if (session->generation == 0 || uplink.received > ls_feed_head(session) ||
        (current && uplink.received < session->started))
        return false;

    /* This may go back, when a snapshot is older than what the client had. */
    session->acked = uplink.received;
    if (session->in_pieces)
        session->resender.ack = uplink.has_ack ? uplink.ack : (ls_ack){0};
    session->streaming = true;
    /* Its word alone is not taken, or it could have snapshots queued without end. */
    if (!session->synced && current && !session->awaits_snapshot &&
        ls_netchan_transfers(&session->netchan) == 0)
        become_synced(session);
    session->settled = uplink.settled;
    if (session->seat == LS_NO_SEAT)
        return true;
    session->reported |= uplink.reports.count > 0;
    return take_inputs(session, &uplink) &&
           (!session->synced || ls_mismatches_hear(session->room, session->seat, &uplink));
}

static void post_part(ls_session *session, ls_message_kind kind, ls_bytes part)
{
    ls_buffer head = {0};
    ls_write_u8(&head, (uint8_t)kind);
    ls_netchan_post(&session->netchan, &head, part);
}

static bool take_need(ls_session *session, ls_reader *in)
{
    ls_need need;
    if (!ls_need_read(in, &need) || session->loaded || (need.parts & session->parts_sent))
        return false;
    /* The content goes last, since opening it may keep a client from acknowledging anything. */
    const ls_room_info *info = &session->room->info;
    if (need.parts & LS_NEED_OPTIONS)
        post_part(session, LS_MESSAGE_OPTIONS, info->header.options);
    if (need.parts & LS_NEED_PROGRESS)
        post_part(session, LS_MESSAGE_PROGRESS, info->progress);
    if (need.parts & LS_NEED_CONTENT)
        post_part(session, LS_MESSAGE_CONTENT, info->content->bytes);
    session->parts_sent |= (uint8_t)need.parts;
    session->loaded = need.parts == 0;
    if (session->loaded && need.can_resume && ls_catch_up_allows(session, &need.point))
        ls_feed_resume(session, need.point.frame);
    else if (session->loaded)
        ls_feed_restart(session, false);
    return true;
}

static bool take_state(ls_session *session, ls_reader *in)
{
    uint32_t frame = ls_read_upto(in, UINT32_MAX);
    bool kept = ls_read_upto(in, 1);
    ls_bytes state = ls_read_bytes(in, in->left);
    if (!ls_reader_done(in))
        return false;
    if (--session->fetches == 0)
        session->netchan.bulk_limit = 0;
    ls_mismatches_take_state(session->room, session->seat, frame, kept ? &state : NULL);
    return true;
}

static void take_goodbye(ls_session *session)
{
    if (session->seat != LS_NO_SEAT && session->room->end == 0)
        ls_seat_give_up(session->room, session->seat);
    else if (session->seat != LS_NO_SEAT)
        session->room->seats[session->seat].dropped = true;
    leave_room(session);
    ls_netchan_close(&session->netchan);
}

bool ls_session_receive(ls_session *session, uint32_t channel, ls_bytes message, uint64_t now_us)
{
    ls_room *room = session->room;
    session->heard_tick = room->tick;
    session->absent = false;
    if (session->seat != LS_NO_SEAT)
        room->seats[session->seat].heard_tick = room->tick;
    if (channel == LS_CHANNEL_FRAMES)
        return message.size == 0 || take_uplink(session, message, now_us);

    ls_reader in = ls_reader_of(message);
    uint8_t kind = ls_read_u8(&in);
    if (channel == LS_CHANNEL_BULK)
        return kind == LS_MESSAGE_STATE && take_state(session, &in);
    switch (kind) {
    case LS_MESSAGE_NEED:
        return take_need(session, &in);
    case LS_MESSAGE_COMMAND:
        if (session->seat == LS_NO_SEAT || !is_command_size(session, in.left))
            return false;
        take_command(session, 0, ls_read_bytes(&in, in.left), now_us);
        return true;
    case LS_MESSAGE_PIECE: {
        ls_piece piece = ls_piece_read(&in);
        return !in.failed && take_commands(session, &piece, now_us);
    }
    case LS_MESSAGE_GOODBYE:
        take_goodbye(session);
        return true;
    default:
        return false;
    }
}

/* It says nothing that the one which overtook it did not, but for its piece. */
bool ls_session_receive_overtaken(ls_session *session, ls_bytes datagram, uint64_t now_us)
{
    ls_uplink uplink;
    return datagram.size == 0 ||
           (ls_uplink_read(datagram, session->room->info.header.limits.input_words, &uplink) &&
            (!uplink.has_piece || take_commands(session, &uplink.piece, now_us)));
}
