/* What a room does so that it can go on at another member of a fleet. */
#include <string.h>

#include "base/memory.h"
#include "replay/journal.h"
#include "room/internal.h"

static bool follows(const ls_session *session)
{
    return (session->netchan.features & LS_FEATURE_FOLLOW) != 0;
}

bool ls_room_can_move(const ls_room *room, ls_error *why_not)
{
    if (room->info.ending || room->closing || room->planned_ending)
        return LS_FAIL(why_not, "it is ending");
    if (room->info.unrecorded)
        return LS_FAIL(why_not, "its journal was given up");
    for (const ls_seat *seat = room->seats; seat < room->seats + room->seat_count; seat++)
        if (seat->state == LS_SEAT_HELD && seat->cannot_follow)
            return LS_FAIL(why_not, "%s has an old client, which cannot follow", seat->player.name);
    for (uint32_t i = 0; i < room->info.spectators; i++)
        if (!follows(room->spectators[i]))
            return LS_FAIL(why_not, "a spectator has an old client, which cannot follow");
    return true;
}

bool ls_room_awaits_newcomer(const ls_room *room)
{
    for (const ls_seat *seat = room->seats; seat < room->seats + room->seat_count; seat++)
        if (seat->state == LS_SEAT_HELD && !seat->visited)
            return true;
    return false;
}

void ls_room_freeze(ls_room *room, bool frozen)
{
    room->info.frozen = frozen;
    room->note_due |= frozen;
    ls_room_wake(room);
}

/* The operator's commands are in no one's keeping until they are in a frame. */
bool ls_room_is_held_for_move(const ls_room *room)
{
    return room->info.frozen && room->admin_commands.count == 0;
}

bool ls_room_is_still(const ls_room *room)
{
    return ls_room_is_held_for_move(room) && !room->info.loading && !ls_room_is_stepping(room) &&
           !room->progress_due && !room->note_due && !room->queries &&
           ls_room_can_move(room, &(ls_error){0});
}

static void tell_of_others(ls_session *session)
{
    const ls_buffer *message = &session->room->others;
    if (follows(session) && message->size > 0)
        ls_netchan_send(&session->netchan, LS_CHANNEL_CONTROL, ls_buffer_bytes(message));
}

void ls_moving_greet(ls_session *session)
{
    if (session->seat != LS_NO_SEAT)
        session->room->seats[session->seat].cannot_follow = !follows(session);
    tell_of_others(session);
}

void ls_room_tell_of_others(ls_room *room, const ls_places *others)
{
    ls_buffer_clear(&room->others);
    ls_others_write(&room->others, others);
    ls_room_each_session(room, tell_of_others);
}

void ls_session_send_on(ls_session *session, ls_room_services *services, const ls_place *place)
{
    if (!place) {
        ls_session_dismiss(session, services, LS_REASON_OVER, NULL);
    } else if (!follows(session)) {
        ls_session_dismiss(session, services, LS_REASON_NO_ROOM,
                           "the match is on another server, and this client is too old to follow");
    } else {
        uint8_t storage[LS_MAX_MESSAGE];
        ls_buffer out = ls_buffer_over(storage, sizeof storage);
        ls_redirect_write(&out, place);
        ls_netchan_send(&session->netchan, LS_CHANNEL_CONTROL, ls_buffer_bytes(&out));
        ls_netchan_close(&session->netchan);
        ls_session_lose(session);
    }
}

void ls_room_send_on(ls_room *room, const ls_place *place)
{
    for (uint32_t i = 0; i < room->seat_count; i++)
        if (room->seats[i].session)
            ls_session_send_on(room->seats[i].session, room->services, place);
    while (room->info.spectators > 0)
        ls_session_send_on(room->spectators[0], room->services, place);
}

void ls_room_abandon(ls_room *room)
{
    for (uint32_t i = 0; i < room->seat_count && !room->info.ending; i++)
        if (room->seats[i].state == LS_SEAT_HELD)
            ls_seat_give_up(room, i);
}

void ls_room_write_seat_keys(const ls_room *room, ls_buffer *keys)
{
    for (const ls_seat *seat = room->seats; seat < room->seats + room->seat_count; seat++)
        if (seat->state == LS_SEAT_HELD)
            ls_write(keys, seat->player.key, LS_KEY_BYTES);
}

/* Only what the note holds; free() it. */
static ls_room *read_without_game(const ls_recording *recording, ls_error *error)
{
    const ls_header *header = &recording->opening.header;
    ls_room *room = ls_alloc(1, sizeof *room + header->seats * sizeof room->seats[0]);
    room->judge = ls_header_is_relay(header) ? &ls_vote_judge : &ls_referee_judge;
    room->seat_count = header->seats;
    room->info.header = *header;
    room->info.frame = recording->frame_count;
    if (ls_record_read_note(room, recording->note, &room->info.frame, error))
        return room;
    free(room);
    return NULL;
}

bool ls_room_summarize(const ls_recording *recording, ls_room_summary *summary, ls_error *error)
{
    ls_room *room = read_without_game(recording, error);
    if (!room)
        return false;
    *summary = (ls_room_summary){.grace_ms = room->info.settings.grace_ms, room->first_build};
    memcpy(summary->save, room->info.save, sizeof summary->save);
    ls_room_write_seat_keys(room, &summary->seat_keys);
    free(room);
    return true;
}

bool ls_room_end_unplayed(const ls_recording *recording, ls_buffer *records, ls_error *error)
{
    ls_room *room = read_without_game(recording, error);
    if (!room)
        return false;
    ls_room_abandon(room);
    room->info.ending = room->info.ending ? room->info.ending : "abandoned";
    room->info.checksum = recording->last_checksum;
    if (recording->checksum_count > 0)
        room->settled = recording->checksums[recording->checksum_count - 1].frame;
    ls_buffer report = {0};
    ls_room_report(room, &report);
    ls_journal_end(records, ls_buffer_bytes(&report));
    ls_buffer_free(&report);
    free(room);
    return true;
}
