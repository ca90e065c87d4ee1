/* What a room asks of a client besides its game and rules: that it agrees on the limits, and can
 * follow whatever the room has that protocol 1 has not. */
#include <string.h>

#include "base/memory.h"
#include "replay/journal.h"
#include "room/internal.h"

static bool is_old(const ls_session *session)
{
    return !(session->netchan.features & LS_FEATURE_PIECES);
}

static bool has_old_session(const ls_room *room)
{
    bool found = false;
    for (uint32_t i = 0; i < room->seat_count; i++)
        found |= room->seats[i].session && is_old(room->seats[i].session);
    for (uint32_t i = 0; i < room->info.spectators; i++)
        found |= is_old(room->spectators[i]);
    return found;
}

/* A relay has no game to ask, so it takes the word of the first player to come. */
static bool awaits_limits(const ls_room *room)
{
    bool visited = false;
    for (uint32_t i = 0; i < room->seat_count; i++)
        visited |= room->seats[i].visited;
    return ls_header_is_relay(&room->info.header) && !visited && room->history.head->number == 0;
}

bool ls_room_accepts(const ls_room *room, const ls_session *session, ls_limits limits,
                     const char *data, ls_error *why)
{
    if (is_old(session) && !ls_room_is_basic(room))
        return LS_FAIL(why, "the room has wide inputs, large commands, options or player data; "
                            "the client needs a newer Lockstep for those");
    if (data && has_old_session(room))
        return LS_FAIL(why, "the ticket has data, and a client in the room is too old for that");
    return awaits_limits(room) ||
           ls_limits_suit(room->info.header.limits, limits, "the client's game", why);
}

static void send_away(ls_session *session)
{
    ls_session_dismiss(session, session->room->services, LS_REASON_VERSION,
                       "the players' game has other input_words or limits on commands");
}

void ls_room_learn_limits(ls_room *room, ls_limits limits)
{
    if (!awaits_limits(room) || ls_limits_equal(room->info.header.limits, limits))
        return;
    ls_room_each_session(room, send_away);
    room->info.header.limits = limits;
    ls_journal_limits(&room->records, limits);
    for (ls_seat *seat = room->seats; seat < room->seats + room->seat_count; seat++) {
        ls_input_buffer_free(&seat->inputs);
        ls_input_buffer_init(&seat->inputs, room->game, limits.input_words);
    }
    ls_history_free(&room->history);
    ls_room_begin_history(room);
    ls_simulation_close(&room->live);
    room->info.loading = true;
    ls_room_wake(room);
}

void ls_seat_keep_data(ls_room *room, uint32_t number, ls_bytes data)
{
    ls_seat *seat = &room->seats[number];
    free((void *)seat->player.data);
    seat->player.data = memcpy(ls_alloc(data.size + 1, 1), data.data, data.size);
    room->has_player_data = true;
}

void ls_seat_offer_data(ls_room *room, uint32_t number, const char *data)
{
    const ls_seat *seat = &room->seats[number];
    if (!data || seat->has_joined || (seat->player.data && strcmp(seat->player.data, data) == 0))
        return;
    ls_seat_keep_data(room, number, ls_bytes_of_text(data));
    ls_journal_player_data(&room->records, number, ls_bytes_of_text(data));
}
