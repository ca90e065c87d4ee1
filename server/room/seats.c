#include <string.h>

#include "base/memory.h"
#include "room/internal.h"
#include "wire/recent_keys.h"

/* How long a client may be silent while it loads: its game's `create` or `load` has the thread. */
enum { LOAD_LIMIT_MS = 60000 };

/* A spectator has no seat to keep, and takes a place that another could have. */
enum { SPECTATOR_GRACE_MS = 30000 };

const char *ls_seat_state_name(ls_seat_state state)
{
    static const char *const names[] = {"free", "held", "playing", "gone", "barred"};
    return names[state];
}

ls_seat_info ls_room_seat(const ls_room *room, uint32_t number)
{
    const ls_seat *seat = &room->seats[number];
    const ls_session *session = seat->session;
    return (ls_seat_info){
        .player = seat->player,
        .state = seat->state == LS_SEAT_HELD && seat->present ? LS_SEAT_PLAYING : seat->state,
        .audit = seat->audit,
        .connected = session && !session->absent,
        .lag_frames = session && session->streaming ? room->info.frame - session->acked : 0,
    };
}

uint32_t ls_room_seat_of_key(const ls_room *room, const uint8_t key[LS_KEY_BYTES])
{
    for (uint32_t i = 0; i < room->seat_count; i++) {
        const ls_seat *seat = &room->seats[i];
        if (seat->state != LS_SEAT_FREE && memcmp(seat->player.key, key, LS_KEY_BYTES) == 0)
            return i;
    }
    return LS_NO_SEAT;
}

static uint32_t find_seat(const ls_room *room, const ls_player *player)
{
    uint32_t found = ls_room_seat_of_key(room, player->key);
    for (uint32_t i = 0; i < room->seat_count && found == LS_NO_SEAT; i++)
        if (room->seats[i].state == LS_SEAT_FREE ||
            strcmp(room->seats[i].player.name, player->name) == 0)
            found = i; /* seats are taken in order, so every name comes before the first free one */
    return found;
}

uint32_t ls_room_seat_for(const ls_room *room, const ls_player *player, ls_reason *why)
{
    uint32_t seat = find_seat(room, player);
    ls_seat_state state = seat == LS_NO_SEAT ? LS_SEAT_BARRED : room->seats[seat].state;
    *why = state == LS_SEAT_BARRED ? LS_REASON_NO_SEAT : LS_REASON_OVER;
    bool open = state == LS_SEAT_HELD || (state != LS_SEAT_BARRED && !room->info.ending);
    return open ? seat : LS_NO_SEAT;
}

uint32_t ls_room_seats_held(const ls_room *room)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < room->seat_count; i++)
        count += room->seats[i].state == LS_SEAT_HELD;
    return count;
}

static void welcome(ls_room *room, ls_session *session, uint32_t seat)
{
    *session = (ls_session){room, seat, .heard_tick = room->tick, .netchan = session->netchan};
    const ls_room_settings *settings = &room->info.settings;
    ls_welcome message = {
        .epoch = room->info.epoch,
        .seat = seat,
        .checksum_every = settings->checksum_every,
        .header = room->info.header,
        .has_options = room->info.header.options.size > 0,
        .grace_ms = LS_MAX(LS_MAX(settings->grace_ms, settings->silence_ms), 1),
    };
    message.header.options = (ls_bytes){0};
    if (seat != LS_NO_SEAT)
        message.commands = room->seats[seat].commands.placed + room->seats[seat].commands.count;
    memcpy(message.room, room->info.id, sizeof message.room);

    uint8_t storage[LS_MAX_MESSAGE];
    ls_buffer out = ls_buffer_over(storage, sizeof storage);
    ls_welcome_write(&out, &message);
    ls_netchan_send(&session->netchan, LS_CHANNEL_CONTROL, ls_buffer_bytes(&out));
    ls_moving_greet(session);
}

void ls_seat_assign(ls_room *room, uint32_t number, const ls_player *player)
{
    ls_seat *seat = &room->seats[number];
    seat->state = LS_SEAT_HELD;
    memmove(seat->player.name, player->name, sizeof player->name);
    memmove(seat->player.key, player->key, sizeof player->key);
}

void ls_room_admit(ls_room *room, ls_session *session, uint32_t number, const ls_player *player)
{
    ls_seat *seat = &room->seats[number];
    if (seat->session)
        ls_session_dismiss(seat->session, room->services, LS_REASON_REPLACED, NULL);
    seat->audit.reconnects += seat->visited;
    seat->visited = true;
    ls_seat_assign(room, number, player);
    ls_seat_offer_data(room, number, player->data);
    seat->session = session;
    seat->heard_tick = room->tick;

    if (room->deadline_tick == 0)
        room->deadline_tick = room->tick + ls_room_ticks(room, room->info.settings.start_ms);

    /* The journal knows whose seat this is before its owner does. */
    room->note_due = true;
    ls_record_flush(room);
    welcome(room, session, number);
}

bool ls_room_knows_spectator(const ls_room *room, const uint8_t key[LS_KEY_BYTES])
{
    return ls_recent_keys_has(&room->spectator_keys, key);
}

bool ls_room_admit_spectator(ls_room *room, ls_session *session, const uint8_t key[LS_KEY_BYTES])
{
    if (room->info.spectators == LS_MAX_SPECTATORS)
        return false;
    ls_recent_keys_add(&room->spectator_keys, key, 2 * LS_MAX_SPECTATORS);
    room->spectators = ls_grow(room->spectators, &room->spectator_capacity,
                               room->info.spectators + 1, sizeof(ls_session *));
    room->spectators[room->info.spectators++] = session;
    welcome(room, session, LS_NO_SEAT);
    return true;
}

void ls_room_each_session(ls_room *room, void (*visit)(ls_session *session))
{
    for (uint32_t i = 0; i < room->seat_count; i++)
        if (room->seats[i].session)
            visit(room->seats[i].session);
    for (uint32_t i = room->info.spectators; i-- > 0;)
        visit(room->spectators[i]);
}

bool ls_seat_is_ready(const ls_room *room, const ls_seat *seat)
{
    return ls_seat_is_synced(seat) && seat->session->settled &&
           seat->inputs.newest > room->info.frame;
}

bool ls_seat_is_leaving(const ls_room *room, const ls_seat *seat)
{
    const ls_room_settings *settings = &room->info.settings;
    /* Where the room waits for a player, that limit decides instead of the silence. */
    bool silent = settings->late != LS_LATE_WAIT &&
                  ls_room_has_passed(room, seat->heard_tick, settings->silence_ms);
    return seat->present && (seat->state != LS_SEAT_HELD || seat->dropped || silent);
}

void ls_seat_forget_download(ls_seat *seat)
{
    ls_blob_release(seat->download.state);
    seat->download.state = NULL;
}

void ls_seat_give_up(ls_room *room, uint32_t number)
{
    ls_seat *seat = &room->seats[number];
    ls_seat_forget_download(seat);
    if (!seat->present && !seat->turning)
        ls_events_discard(&seat->commands);
    seat->state = LS_SEAT_GONE;
    room->note_due = true;
}

void ls_seat_bar(ls_room *room, uint32_t number, ls_reason reason)
{
    ls_seat *seat = &room->seats[number];
    ls_seat_forget_download(seat);
    ls_events_discard(&seat->commands);
    seat->state = LS_SEAT_BARRED;
    room->note_due = true;
    if (seat->session)
        ls_session_dismiss(seat->session, room->services, reason, NULL);
    ls_room_notify(room, (ls_notice){LS_NOTICE_REMOVED, .seat = number, .frame = room->info.frame,
                                     .text = ls_reason_text(reason)});
}

/* A silent session lasts as long as a seat would, so that its player needs no new one. But resends
 * slow down with every one that is lost, so a transfer goes on sooner in a new session. */
static void watch_session(ls_session *session)
{
    ls_room *room = session->room;
    const ls_room_settings *settings = &room->info.settings;
    session->absent = ls_room_has_passed(room, session->heard_tick, settings->silence_ms);
    if (!session->absent)
        return;
    uint32_t grace_ms = session->seat == LS_NO_SEAT ? SPECTATOR_GRACE_MS : settings->grace_ms;
    uint32_t limit_ms = LS_MAX(grace_ms, session->synced ? 0u : LOAD_LIMIT_MS);
    if (ls_netchan_is_sending(&session->netchan) ||
        ls_room_has_passed(room, session->heard_tick, limit_ms))
        ls_session_dismiss(session, room->services, LS_REASON_TIMEOUT, NULL);
}

void ls_seats_watch(ls_room *room)
{
    ls_room_each_session(room, watch_session);

    uint32_t grace_ticks = ls_room_ticks(room, room->info.settings.grace_ms);
    for (uint32_t i = 0; i < room->seat_count; i++) {
        const ls_seat *seat = &room->seats[i];
        if (seat->state == LS_SEAT_HELD && !seat->session &&
            room->tick - seat->heard_tick >= grace_ticks)
            ls_seat_give_up(room, i);
    }
}
