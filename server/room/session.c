#include "base/memory.h"
#include "base/text.h"
#include "game/interface.h"
#include "room/internal.h"

static void leave_room(ls_member *member)
{
    ls_room *room = member->room;
    if (!room)
        return;
    member->room = NULL;
    if (member->seat != LS_NO_SEAT) {
        room->seats[member->seat].member = NULL;
        return;
    }
    uint32_t at = 0;
    while (room->spectators[at] != member)
        at++;
    room->spectators[at] = room->spectators[--room->info.spectators];
}

void ls_member_lose(ls_member *member)
{
    leave_room(member);
    ls_line_forget(&member->line);
}

void ls_member_dismiss(ls_member *member, ls_venue *venue, ls_reason reason, const char *text)
{
    ls_farewell farewell = {reason};
    ls_text_copy(farewell.text, sizeof farewell.text, text ? text : ls_reason_text(reason));
    uint8_t storage[LS_MAX_MESSAGE];
    ls_buffer out = ls_buffer_over(storage, sizeof storage);
    ls_farewell_write(&out, &farewell);
    ls_line_send(&member->line, LS_LINK_CONTROL, ls_buffer_bytes(&out));
    venue->totals.farewells[reason]++;
    leave_room(member);
    ls_line_close(&member->line);
}

void ls_member_count_flood(ls_member *member)
{
    if (!member->room)
        return;
    member->room->venue->totals.floods++;
    if (member->seat != LS_NO_SEAT)
        member->room->seats[member->seat].audit.floods++;
}

static bool take_inputs(ls_member *member, const ls_uplink *uplink)
{
    ls_room *room = member->room;
    ls_seat *seat = &room->seats[member->seat];
    uint32_t head = room->info.frame, legal_bits = ls_game_legal_bits(room->game);
    uint32_t end = uplink->first_input + uplink->input_count;
    if (end > head + 1 + LS_INPUT_WINDOW)
        return false;
    /* No one is judged while loading a snapshot, so no one may play on for long without it. */
    if (!member->synced)
        end = LS_MIN(end, seat->agreed + 1 + LS_INPUT_REACH);

    for (uint32_t frame = LS_MAX(uplink->first_input, seat->intake.newest + 1); frame < end;
         frame++) {
        uint32_t word = uplink->inputs[frame - uplink->first_input];
        if (word & ~legal_bits) {
            seat->audit.illegal_bits++;
            room->venue->totals.illegal_bits++;
        }
        ls_intake_put(&seat->intake, frame, word & legal_bits, head, room->game->press_bits);
    }
    return true;
}

static bool take_uplink(ls_member *member, ls_bytes message, uint64_t now_us)
{
    ls_uplink uplink;
    if (!ls_uplink_read(message, &uplink))
        return false;
    member->timed = true;
    member->transit_ms = (uint16_t)(now_us / 1000 - uplink.stamp_ms);
    if (uplink.generation == 0)
        return true;
    bool current = uplink.generation == member->generation;
    if (member->generation == 0 || uplink.received > ls_feed_head(member) ||
        (current && uplink.received < member->started))
        return false;

    /* This may go back, when a snapshot is older than what the client had. */
    member->acked = uplink.received;
    member->streaming = true;
    /* Its word alone is not taken, or it could have snapshots queued without end. */
    member->synced = member->synced || (current && ls_line_parcels(&member->line) == 0);
    member->settled = uplink.settled;
    if (member->seat == LS_NO_SEAT)
        return true;
    member->reported |= uplink.reports.count > 0;
    return take_inputs(member, &uplink) &&
           (!member->synced || ls_referee_hear(member->room, member->seat, &uplink));
}

static void post_part(ls_member *member, ls_message_kind kind, ls_bytes part)
{
    ls_buffer head = {0};
    ls_write_u8(&head, (uint8_t)kind);
    ls_line_post(&member->line, &head, part);
}

static bool take_need(ls_member *member, ls_reader *in)
{
    uint32_t parts = ls_read_upto(in, LS_NEED_CONTENT | LS_NEED_PROGRESS);
    if (!ls_reader_done(in) || member->loaded || (parts & member->parts_sent))
        return false;
    const ls_match *match = member->room->match;
    if (parts & LS_NEED_CONTENT)
        post_part(member, LS_MESSAGE_CONTENT, ls_match_content(match)->bytes);
    if (parts & LS_NEED_PROGRESS)
        post_part(member, LS_MESSAGE_PROGRESS, ls_match_progress(match));
    member->parts_sent |= (uint8_t)parts;
    member->loaded = parts == 0;
    return true;
}

static bool take_command(ls_member *member, ls_reader *in, uint64_t now_us)
{
    if (member->seat == LS_NO_SEAT || in->left == 0 || in->left > LS_MAX_EVENT_BYTES)
        return false;
    /* Twice the client's own burst, since a network can bunch together what was sent apart. */
    if (!ls_rate_take(&member->commands, now_us, LS_COMMANDS_PER_SECOND, 2 * LS_COMMAND_BURST) ||
        !ls_frames_queue_event(member->room, LS_EVENT_COMMAND, member->seat,
                               ls_read_bytes(in, in->left)))
        ls_member_count_flood(member);
    return true;
}

static bool take_state(ls_member *member, ls_reader *in)
{
    uint32_t frame = ls_read_upto(in, UINT32_MAX);
    bool kept = ls_read_upto(in, 1);
    ls_bytes state = ls_read_bytes(in, in->left);
    if (!ls_reader_done(in))
        return false;
    if (--member->fetches == 0)
        member->line.bulk_limit = 0;
    ls_referee_take_state(member->room, member->seat, frame, kept ? &state : NULL);
    return true;
}

static void take_goodbye(ls_member *member)
{
    if (member->seat != LS_NO_SEAT && member->room->end == 0)
        ls_seat_give_up(member->room, member->seat);
    else if (member->seat != LS_NO_SEAT)
        member->room->seats[member->seat].dropped = true;
    leave_room(member);
    ls_line_close(&member->line);
}

bool ls_member_receive(ls_member *member, uint32_t channel, ls_bytes message, uint64_t now_us)
{
    ls_room *room = member->room;
    member->heard_tick = room->tick;
    if (member->seat != LS_NO_SEAT)
        room->seats[member->seat].heard_tick = room->tick;
    if (channel == LS_LINK_FRAMES)
        return message.size == 0 || take_uplink(member, message, now_us);

    ls_reader in = ls_reader_of(message);
    uint8_t kind = ls_read_u8(&in);
    if (channel == LS_LINK_BULK)
        return kind == LS_MESSAGE_STATE && take_state(member, &in);
    switch (kind) {
    case LS_MESSAGE_NEED:
        return take_need(member, &in);
    case LS_MESSAGE_COMMAND:
        return take_command(member, &in, now_us);
    case LS_MESSAGE_GOODBYE:
        take_goodbye(member);
        return true;
    default:
        return false;
    }
}
