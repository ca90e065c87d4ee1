#include "base/memory.h"
#include "base/text.h"
#include "game/interface.h"
#include "room/internal.h"

static void leave_room(ls_session *session)
{
    ls_room *room = session->room;
    if (!room)
        return;
    session->room = NULL;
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

static bool take_inputs(ls_session *session, const ls_uplink *uplink)
{
    ls_room *room = session->room;
    ls_seat *seat = &room->seats[session->seat];
    uint32_t head = room->history.head.number, legal_bits = ls_game_legal_bits(room->game);
    uint32_t end = uplink->first_input + uplink->input_count;
    if (end > head + 1 + LS_INPUT_WINDOW)
        return false;
    /* No one is judged while loading a snapshot, so no one may play on for long without it. */
    if (!session->synced)
        end = LS_MIN(end, seat->agreed + 1 + LS_INPUT_REACH);

    for (uint32_t frame = LS_MAX(uplink->first_input, seat->inputs.newest + 1); frame < end;
         frame++) {
        uint32_t word = uplink->inputs[frame - uplink->first_input];
        if (word & ~legal_bits) {
            seat->audit.illegal_bits++;
            room->services->totals.illegal_bits++;
        }
        ls_input_buffer_put(&seat->inputs, frame, word & legal_bits, head, room->game->press_bits);
    }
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
    if (!ls_uplink_read(message, &uplink))
        return false;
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

static bool take_command(ls_session *session, ls_reader *in, uint64_t now_us)
{
    if (session->seat == LS_NO_SEAT || in->left == 0 || in->left > LS_MAX_EVENT_BYTES)
        return false;
    /* More than the client allows itself: a network bunches what was sent apart, and clocks drift.
     */
    if (!ls_rate_take(&session->commands, now_us, LS_COMMANDS_PER_SECOND + 1,
                      2 * LS_COMMAND_BURST) ||
        !ls_events_queue(session->room, LS_EVENT_COMMAND, session->seat,
                         ls_read_bytes(in, in->left)))
        ls_session_count_flood(session);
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
        return take_command(session, &in, now_us);
    case LS_MESSAGE_GOODBYE:
        take_goodbye(session);
        return true;
    default:
        return false;
    }
}
