#include <sodium.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "lobby/internal.h"

/* Rooms tick at different phases of the frame, so that none waits for all the others. Each phase in
 * use costs a wake-up and its system calls, so one is filled before the next is begun. */
enum { PHASE_BITS = 4, PHASES = 1 << PHASE_BITS, SEATS_TO_FILL_A_PHASE = 128 };

ls_lobby *ls_lobby_create(const ls_lobby_settings *settings, const ls_lobby_host *host)
{
    ls_lobby *lobby = ls_alloc(1, sizeof *lobby);
    lobby->settings = *settings;
    lobby->host = *host;
    lobby->services.host = host->rooms;
    lobby->queue = ls_queue_create(&settings->queue);
    lobby->connections = ls_alloc(settings->connections, sizeof *lobby->connections);
    lobby->verify_due_us = UINT64_MAX;
    ls_lobby_build build = {settings->game->rules, ls_game_limits(settings->game)};
    ls_lobby_set_builds(lobby, settings->game->name, &build, 1);
    return lobby;
}

void ls_lobby_set_builds(ls_lobby *lobby, const char *game, const ls_lobby_build *builds,
                         size_t count)
{
    ls_text_copy(lobby->game, sizeof lobby->game, game);
    lobby->build_count = count;
    memcpy(lobby->builds, builds, count * sizeof *builds);
    ls_waiting_check_builds(lobby);
}

void ls_lobby_halt(ls_lobby *lobby)
{
    for (size_t i = 0; i < lobby->room_count; i++)
        ls_room_halt(lobby->rooms[i].room);
    for (size_t i = 0; i < lobby->preloaded_count; i++)
        ls_room_halt(lobby->preloaded[i]);
}

void ls_lobby_destroy(ls_lobby *lobby)
{
    for (uint32_t i = 0; i < lobby->settings.connections; i++)
        ls_connection_lose(lobby, &lobby->connections[i]);
    for (size_t i = 0; i < lobby->room_count; i++)
        ls_room_destroy(lobby->rooms[i].room);
    for (size_t i = 0; i < lobby->preloaded_count; i++)
        ls_room_destroy(lobby->preloaded[i]);
    free(lobby->preloaded);
    ls_queue_destroy(lobby->queue);
    ls_buffer_free(&lobby->withdrawn);
    free(lobby->rooms);
    free(lobby->connections);
    sodium_memzero(&lobby->settings.identity, sizeof lobby->settings.identity);
    free(lobby);
}

static uint32_t choose_phase(const ls_lobby *lobby)
{
    uint32_t seats[PHASES] = {0}, emptiest = 0;
    for (size_t i = 0; i < lobby->room_count; i++)
        seats[lobby->rooms[i].phase] += ls_room_info_of(lobby->rooms[i].room)->header.seats;
    for (uint32_t phase = 0; phase < PHASES; phase++) {
        if (seats[phase] < SEATS_TO_FILL_A_PHASE)
            return phase;
        emptiest = seats[phase] < seats[emptiest] ? phase : emptiest;
    }
    return emptiest;
}

/* Reversing the bits puts the first few phases as far apart as they can be: 0, 1/2, 1/4, 3/4... */
static ls_schedule schedule_of(uint32_t phase, const ls_header *header, uint64_t now_us)
{
    uint32_t place = 0;
    for (int bit = 0; bit < PHASE_BITS; bit++)
        place = place << 1 | (phase >> bit & 1);
    return (ls_schedule){place * 1000000 / (PHASES * LS_MAX(header->tick_hz, 1u)), now_us};
}

static ls_room *keep(ls_lobby *lobby, ls_room *room, uint32_t phase)
{
    if (!room)
        return NULL;
    lobby->rooms =
        ls_grow(lobby->rooms, &lobby->room_capacity, lobby->room_count + 1, sizeof *lobby->rooms);
    lobby->rooms[lobby->room_count++] = (ls_lobby_room){room, ls_room_due_us(room), phase};
    return room;
}

ls_room *ls_lobby_add_room(ls_lobby *lobby, const ls_room_plan *plan, uint64_t now_us,
                           ls_error *error)
{
    uint32_t phase = choose_phase(lobby);
    return keep(lobby,
                ls_room_create(&lobby->services, plan, lobby->host.wall_s(lobby->host.context),
                               schedule_of(phase, &plan->header, now_us), error),
                phase);
}

ls_room *ls_lobby_open(ls_lobby *lobby, const ls_room_plan *plan, uint64_t now_us, ls_error *error)
{
    ls_reason why;
    if (ls_lobby_has_space(lobby, plan->player_count, &why))
        return ls_lobby_add_room(lobby, plan, now_us, error);
    ls_error_set(error, "%s", ls_reason_text(why));
    return NULL;
}

ls_room *ls_lobby_resume(ls_lobby *lobby, const struct ls_recording *recording, ls_content *content,
                         void *user, uint64_t now_us, ls_error *error)
{
    uint32_t phase = choose_phase(lobby);
    return keep(lobby,
                ls_room_resume(&lobby->services, recording, content, user,
                               schedule_of(phase, &recording->opening.header, now_us), error),
                phase);
}

ls_room *ls_lobby_take_over(ls_lobby *lobby, ls_room *preloaded,
                            const struct ls_recording *recording, uint64_t now_us, ls_error *error)
{
    uint32_t phase = choose_phase(lobby);
    ls_room *room = ls_room_take_over(
        preloaded, recording, schedule_of(phase, &recording->opening.header, now_us), error);
    ls_lobby_remove_room(lobby, preloaded);
    return keep(lobby, room, phase);
}

static bool has_ended(const ls_room *room)
{
    return ls_room_info_of(room)->phase == LS_ROOM_ENDED;
}

void ls_lobby_remove_room(ls_lobby *lobby, ls_room *room)
{
    for (size_t at = 0; at < lobby->room_count; at++)
        if (lobby->rooms[at].room == room)
            memmove(lobby->rooms + at, lobby->rooms + at + 1,
                    (--lobby->room_count - at) * sizeof *lobby->rooms);
    for (size_t at = 0; at < lobby->preloaded_count; at++)
        if (lobby->preloaded[at] == room)
            lobby->preloaded[at] = lobby->preloaded[--lobby->preloaded_count];
    ls_room_destroy(room);
}

static void publish_rooms(ls_lobby *lobby)
{
    ls_rooms_commit(&lobby->services);
    for (ls_room *room; (room = ls_rooms_take(&lobby->services, LS_ROOMS_TO_PUBLISH));) {
        ls_room_publish(room);
        if (has_ended(room))
            ls_lobby_remove_room(lobby, room);
    }
}

static void tick_rooms(ls_lobby *lobby, uint64_t now_us)
{
    for (size_t i = 0; i < lobby->room_count;) {
        ls_room *room = lobby->rooms[i].room;
        if (lobby->rooms[i].due_us <= now_us) {
            lobby->ticking = room;
            ls_room_tick(room, now_us);
            lobby->ticking = NULL;
            lobby->rooms[i].due_us = ls_room_due_us(room);
            if (has_ended(room)) {
                ls_lobby_remove_room(lobby, room);
                continue;
            }
        }
        i++;
    }
    publish_rooms(lobby);
}

bool ls_lobby_poll(ls_lobby *lobby)
{
    bool any = false;
    /* Publishing may wake a room again. */
    for (; lobby->services.lists[LS_ROOMS_TO_POLL]; any = true) {
        for (ls_room *room; (room = ls_rooms_take(&lobby->services, LS_ROOMS_TO_POLL));) {
            lobby->ticking = room;
            ls_room_poll(room);
            lobby->ticking = NULL;
            if (has_ended(room))
                ls_lobby_remove_room(lobby, room);
        }
        publish_rooms(lobby);
    }
    return any;
}

void ls_lobby_tick(ls_lobby *lobby, uint64_t now_us)
{
    tick_rooms(lobby, now_us);
    if (lobby->verify_due_us <= now_us)
        ls_handshakes_verify(lobby, now_us);
    if (lobby->sweep_due_us <= now_us) {
        ls_handshakes_sweep(lobby);
        lobby->sweep_due_us = now_us + LS_SWEEP_MS * 1000;
    }
    ls_admit_from_queue(lobby, now_us);
    ls_lobby_poll(lobby);
}

uint64_t ls_lobby_due_us(const ls_lobby *lobby)
{
    uint64_t due_us = lobby->room_count > 0 ? UINT64_MAX : lobby->sweep_due_us;
    for (size_t i = 0; i < lobby->room_count; i++)
        due_us = LS_MIN(due_us, lobby->rooms[i].due_us);
    return LS_MIN(due_us, lobby->verify_due_us);
}

uint32_t ls_lobby_occupancy(const ls_lobby *lobby)
{
    uint32_t count = ls_queue_count(lobby->queue);
    for (size_t i = 0; i < lobby->room_count; i++) {
        const ls_room *room = lobby->rooms[i].room;
        count += ls_room_seats_held(room) + ls_room_info_of(room)->spectators;
    }
    for (size_t i = 0; i < lobby->preloaded_count; i++)
        count += ls_room_seats_held(lobby->preloaded[i]);
    return count;
}

uint32_t ls_lobby_free_seats(const ls_lobby *lobby)
{
    uint32_t taken = ls_lobby_occupancy(lobby);
    return lobby->settings.max_players - LS_MIN(taken, lobby->settings.max_players);
}

bool ls_lobby_has_space(const ls_lobby *lobby, uint32_t players, ls_reason *why)
{
    *why = lobby->draining ? LS_REASON_DRAINING : LS_REASON_FULL;
    return !lobby->draining && !lobby->overloaded &&
           ls_lobby_occupancy(lobby) + players <= lobby->settings.max_players;
}

void ls_lobby_drain(ls_lobby *lobby)
{
    lobby->draining = true;
    for (uint32_t i = 0; i < lobby->settings.connections; i++)
        if (ls_connection_is(&lobby->connections[i], LS_CONNECTION_QUEUED))
            ls_connection_refuse(lobby, &lobby->connections[i], LS_REASON_DRAINING, NULL);
}

void ls_lobby_set_overloaded(ls_lobby *lobby, bool overloaded)
{
    lobby->overloaded = overloaded;
}

size_t ls_lobby_room_count(const ls_lobby *lobby)
{
    return lobby->room_count;
}

ls_room *ls_lobby_room_at(const ls_lobby *lobby, size_t index)
{
    return lobby->rooms[index].room;
}

ls_room *ls_lobby_find(const ls_lobby *lobby, const char *id)
{
    for (size_t i = 0; i < lobby->room_count; i++)
        if (strcmp(ls_room_info_of(lobby->rooms[i].room)->id, id) == 0)
            return lobby->rooms[i].room;
    return NULL;
}

ls_room *ls_lobby_room_ticking(const ls_lobby *lobby)
{
    return lobby->ticking;
}

ls_lobby_status ls_lobby_status_of(const ls_lobby *lobby)
{
    ls_lobby_status status = {
        .queued = ls_queue_count(lobby->queue),
        .draining = lobby->draining,
        .totals = lobby->services.totals,
    };
    for (size_t i = 0; i < lobby->room_count; i++) {
        const ls_room *room = lobby->rooms[i].room;
        status.seats_held += ls_room_seats_held(room);
        status.spectators += ls_room_info_of(room)->spectators;
        for (uint32_t seat = 0; seat < ls_room_info_of(room)->header.seats; seat++)
            status.players += ls_room_seat(room, seat).connected;
    }
    return status;
}
