#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "game/interface.h"
#include "lobby/internal.h"

/* Making a room starts its game or a worker, so only a few are made between frames. */
enum { ROOMS_AT_A_TIME = 4 };

/* Who is at the door, by their ticket or, for a guest, by their own word. */
typedef struct join_request {
    ls_connection *connection;
    const ls_join *join;
    ls_claims claims;
    bool expired;
} join_request;

/* Both give false, so that a refusal is one statement. */
static bool refuse(ls_lobby *lobby, const join_request *request, ls_reason reason)
{
    ls_connection_refuse(lobby, request->connection, reason, NULL);
    return false;
}

static bool refuse_with(ls_lobby *lobby, const join_request *request, ls_reason reason,
                        const ls_error *why)
{
    ls_connection_refuse(lobby, request->connection, reason, why->text);
    return false;
}

static bool can_play(const ls_join *join, uint32_t rules)
{
    return join->oldest_rules <= rules && rules <= join->rules;
}

static bool plays(ls_lobby *lobby, const join_request *request, const char *game, uint32_t rules)
{
    const ls_join *join = request->join;
    if (strcmp(game, ls_relay_game()->name) == 0 ||
        (strcmp(game, join->game) == 0 && can_play(join, rules)))
        return true;
    ls_error why;
    ls_error_set(&why,
                 "the server plays %s with rules version %u, and the client %s with rules "
                 "version %u",
                 game, rules, join->game, join->rules);
    return refuse_with(lobby, request, LS_REASON_VERSION, &why);
}

static bool check_ticket(ls_lobby *lobby, join_request *request)
{
    const ls_lobby_settings *settings = &lobby->settings;
    ls_ticket_verdict verdict = ls_ticket_verify(
        request->join->ticket, settings->trusted ? settings->trusted : &(ls_key_ring){0},
        settings->identity.public_key, lobby->host.wall_s(lobby->host.context), &request->claims);
    request->expired = verdict == LS_TICKET_EXPIRED;

    ls_error why;
    if (verdict != LS_TICKET_VALID && !request->expired) {
        ls_error_set(&why, "the ticket %s", ls_ticket_verdict_text(verdict));
        bool foreign = verdict == LS_TICKET_WRONG_SERVER;
        return refuse_with(lobby, request, foreign ? LS_REASON_WRONG_SERVER : LS_REASON_BAD_TICKET,
                           &why);
    }
    if (memcmp(request->claims.client_key, request->connection->remote.key, LS_KEY_BYTES) != 0) {
        ls_error_set(&why, "the ticket is for another client's key");
        return refuse_with(lobby, request, LS_REASON_BAD_TICKET, &why);
    }
    return true;
}

static bool believe_guest(ls_lobby *lobby, join_request *request)
{
    if (!lobby->settings.guests)
        return refuse(lobby, request, LS_REASON_NO_TICKET);
    ls_claims *claims = &request->claims;
    claims->role = request->join->spectator ? LS_TICKET_SPECTATOR : LS_TICKET_PLAYER;
    ls_text_copy(claims->player, sizeof claims->player, request->join->name);
    if (!claims->player[0])
        snprintf(claims->player, sizeof claims->player, "guest-%.6s",
                 ls_hex256(request->connection->remote.key).text);
    return true;
}

/* If it does not, it is refused. */
static bool suits(ls_lobby *lobby, ls_connection *connection, const ls_room *room)
{
    ls_error why;
    if (ls_room_accepts(room, &connection->session, connection->limits, connection->player.data,
                        &why))
        return true;
    ls_connection_refuse(lobby, connection, LS_REASON_VERSION, why.text);
    return false;
}

static bool plays_in(ls_lobby *lobby, const join_request *request, const ls_room *room)
{
    const ls_header *header = &ls_room_info_of(room)->header;
    return plays(lobby, request, header->game, header->rules) &&
           suits(lobby, request->connection, room);
}

static void seat_in(ls_lobby *lobby, ls_connection *connection, ls_room *room, uint32_t seat)
{
    ls_room_learn_limits(room, connection->limits);
    ls_room_admit(room, &connection->session, seat, &connection->player);
    ls_connection_set_state(lobby, connection, LS_CONNECTION_IN_ROOM);
}

/* A seat belongs to a key, so its owner needs nothing else: not even a ticket that is still good.
 * False if this key holds none. */
static bool return_to_seat(ls_lobby *lobby, const join_request *request)
{
    for (size_t i = 0; i < lobby->room_count; i++) {
        ls_room *room = lobby->rooms[i].room;
        uint32_t seat = ls_room_seat_of_key(room, request->connection->remote.key);
        if (seat == LS_NO_SEAT)
            continue;
        ls_seat_info held = ls_room_seat(room, seat);
        if (held.state != LS_SEAT_HELD && held.state != LS_SEAT_PLAYING)
            continue;
        request->connection->player = held.player;
        request->connection->player.data = NULL;
        if (plays_in(lobby, request, room))
            seat_in(lobby, request->connection, room, seat);
        return true;
    }
    return false;
}

static bool is_full(const ls_lobby *lobby)
{
    return ls_lobby_occupancy(lobby) >= lobby->settings.max_players;
}

static bool enter_room(ls_lobby *lobby, const join_request *request, ls_room *room)
{
    /* A player names a room only to return to it. */
    bool returns = request->join->room[0] && !request->join->spectator;
    const char *id = request->claims.room[0] ? request->claims.room : request->join->room;
    if (!room && lobby->host.expects && lobby->host.expects(lobby->host.context, id))
        return refuse_with(lobby, request, LS_REASON_BUSY,
                           &(ls_error){"the server has not resumed the match"});
    if (!room)
        return refuse(lobby, request, returns ? LS_REASON_OVER : LS_REASON_NO_ROOM);
    if (!plays_in(lobby, request, room))
        return false;

    ls_connection *connection = request->connection;
    if (request->claims.role == LS_TICKET_SPECTATOR) {
        ls_room_learn_limits(room, connection->limits);
        if (is_full(lobby) ||
            !ls_room_admit_spectator(room, &connection->session, connection->player.key))
            return refuse(lobby, request, LS_REASON_FULL);
        ls_connection_set_state(lobby, connection, LS_CONNECTION_IN_ROOM);
        return true;
    }

    /* Only a ticket for this very room gives a seat that is not held for the key. */
    ls_reason why = LS_REASON_NO_SEAT;
    uint32_t seat =
        request->claims.room[0] ? ls_room_seat_for(room, &connection->player, &why) : LS_NO_SEAT;
    if (seat == LS_NO_SEAT)
        return refuse(lobby, request, why);
    ls_seat_state state = ls_room_seat(room, seat).state;
    if ((state == LS_SEAT_FREE || state == LS_SEAT_GONE) && is_full(lobby))
        return refuse(lobby, request, LS_REASON_FULL);
    seat_in(lobby, connection, room, seat);
    return true;
}

static bool is_relay(const ls_lobby *lobby)
{
    return strcmp(lobby->game, ls_relay_game()->name) == 0;
}

/* A relay takes clients of any game and rules. In one room, the fewer would be taken for cheats. */
static uint64_t version_of(const ls_lobby *lobby, uint32_t rules, const ls_join *join)
{
    if (!is_relay(lobby))
        return rules;
    uint64_t game = ls_hash(ls_bytes_of_text(join->game), join->rules);
    return ls_hash((ls_bytes){(const uint8_t *)&join->limits, sizeof join->limits}, game);
}

/* The newest build that the client can play; or just the newest, to name in a refusal. */
static ls_lobby_build build_for(const ls_lobby *lobby, const ls_join *join)
{
    for (size_t i = 0; i < lobby->build_count; i++)
        if (can_play(join, lobby->builds[i].rules))
            return lobby->builds[i];
    return lobby->builds[0];
}

static bool enter_queue(ls_lobby *lobby, const join_request *request, uint64_t now_us)
{
    const ls_lobby_settings *settings = &lobby->settings;
    ls_lobby_build build = build_for(lobby, request->join);
    uint32_t rules = build.rules;
    if (!plays(lobby, request, lobby->game, rules))
        return false;
    ls_error why;
    if (!is_relay(lobby) &&
        !ls_limits_suit(build.limits, request->join->limits, "the client's game", &why))
        return refuse_with(lobby, request, LS_REASON_VERSION, &why);
    if (lobby->draining)
        return refuse(lobby, request, LS_REASON_DRAINING);
    ls_connection *connection = request->connection;
    connection->is_guest = request->join->ticket.size == 0;
    if (!ls_waiting_make_way(lobby, connection))
        return false;
    if (is_full(lobby))
        return refuse(lobby, request, LS_REASON_FULL);

    const ls_claims *claims = &request->claims;
    ls_queue_entry entry = {
        .id = connection->session.netchan.connection,
        .world = claims->world[0] ? claims->world : settings->world,
        .rating = claims->rating,
        .party = claims->party,
        .party_size = claims->party_size,
        .version = version_of(lobby, rules, request->join),
    };
    ls_queue_verdict verdict = ls_queue_add(lobby->queue, &entry, now_us / 1000);
    if (verdict == LS_QUEUE_FULL)
        return refuse(lobby, request, LS_REASON_FULL);
    if (verdict == LS_QUEUE_PARTY_TOO_LARGE) {
        ls_error_set(&why, "a party of %u does not fit in a room of %u", claims->party_size,
                     settings->queue.room_size);
        return refuse_with(lobby, request, LS_REASON_NO_SEAT, &why);
    }
    ls_connection_set_state(lobby, connection, LS_CONNECTION_QUEUED);
    connection->quiet_sweeps = 0;
    connection->rules = rules;
    ls_netchan_send(&connection->session.netchan, LS_CHANNEL_CONTROL,
                    (ls_bytes){&(const uint8_t){LS_MESSAGE_QUEUED}, 1});
    return true;
}

void ls_admit(ls_lobby *lobby, ls_connection *connection, const ls_join *join, uint64_t now_us)
{
    join_request request = {connection, join};
    connection->limits = join->limits;
    if (!join->spectator && return_to_seat(lobby, &request))
        return;
    if (!(join->ticket.size == 0 ? believe_guest(lobby, &request) : check_ticket(lobby, &request)))
        return;
    memcpy(connection->player.name, request.claims.player, sizeof connection->player.name);
    memcpy(connection->player.key, connection->remote.key, LS_KEY_BYTES);
    connection->player.data = request.claims.data[0] ? ls_strdup(request.claims.data) : NULL;

    const char *id = request.claims.room[0] ? request.claims.room : join->room;
    bool watches = request.claims.role == LS_TICKET_SPECTATOR;
    ls_room *room = !id[0] && watches && lobby->room_count > 0 ? lobby->rooms[0].room
                                                               : ls_lobby_find(lobby, id);
    ls_reason if_nowhere = join->room[0] && !join->spectator ? LS_REASON_OVER : LS_REASON_NO_ROOM;
    if (!room && id[0] && lobby->host.locate)
        ls_connection_locate(lobby, connection, id, !watches,
                             request.expired ? LS_REASON_EXPIRED : if_nowhere);
    else if (request.expired &&
             !(watches && room && ls_room_knows_spectator(room, connection->player.key)))
        refuse(lobby, &request, LS_REASON_EXPIRED);
    else if (id[0] || watches)
        enter_room(lobby, &request, room);
    else
        enter_queue(lobby, &request, now_us);
}

static void start_group(ls_lobby *lobby, const ls_queue_group *group, uint64_t now_us)
{
    ls_player players[LS_MAX_SEATS];
    for (uint32_t i = 0; i < group->count; i++)
        players[i] = lobby->connections[group->ids[i]].player;

    ls_room_plan plan = {0};
    ls_error why;
    ls_room *room = NULL;
    uint32_t rules = lobby->connections[group->ids[0]].rules;
    if (lobby->host.plan(lobby->host.context, group->world, rules, &plan, &why)) {
        plan.players = players;
        plan.player_count = group->count;
        room = ls_lobby_add_room(lobby, &plan, now_us, &why);
    }
    for (uint32_t i = 0; i < group->count; i++) {
        ls_connection *connection = &lobby->connections[group->ids[i]];
        if (!room)
            ls_connection_refuse(lobby, connection, LS_REASON_NO_ROOM, why.text);
        else if (suits(lobby, connection, room))
            seat_in(lobby, connection, room, i);
    }
}

void ls_admit_from_queue(ls_lobby *lobby, uint64_t now_us)
{
    ls_queue_group group;
    for (int made = 0; made < ROOMS_AT_A_TIME && !lobby->overloaded &&
                       ls_queue_match(lobby->queue, now_us / 1000, &group);
         made++)
        start_group(lobby, &group, now_us);
}
