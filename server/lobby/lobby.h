/* The whole server but its I/O: admits connections, queues them, and runs the rooms. A shell feeds
 * it the link's events and the time, and flushes the link after each batch of calls.
 *
 * `now_us` is a clock that never goes back. */
#pragma once

#include "lobby/queue.h"
#include "room/moving.h"
#include "wire/netchan.h"
#include "wire/ticket.h"

typedef struct ls_lobby ls_lobby;

enum { LS_MAX_BUILDS = 16 };

typedef struct ls_lobby_settings {
    const ls_game *game; /* the one build, until ls_lobby_set_builds */
    ls_identity identity;
    const ls_key_ring *trusted; /* read at each use, so it may change; NULL trusts no ticket */
    bool guests;
    uint32_t connections; /* the link's capacity */
    uint32_t max_players; /* those who wait, hold a seat or watch */
    const char *world;    /* for guests, and tickets that name none; not copied */
    ls_queue_settings queue;
} ls_lobby_settings;

typedef struct ls_lobby_host {
    ls_transport transport;
    ls_room_host rooms;
    /* The queue has matched some players of that build's rules. Fill in the zeroed `plan`, all but
     * its players, with at least a room's size of seats and a header that suits the game; the
     * content is not released for you. False turns them away with the error. */
    bool (*plan)(void *context, const char *world, uint32_t rules, ls_room_plan *plan,
                 ls_error *error);
    /* Whether a room that is not open may yet be resumed, so that its players should try again. May
     * be NULL. */
    bool (*expects)(void *context, const char *room);
    /* Seconds since 1970, for tickets. */
    uint64_t (*wall_s)(void *context);
    void *context;
    /* In a fleet, in place of `expects`: finds out where a room is that is not here, for a client
     * who waits until ls_lobby_direct is called. `player_key` is NULL for a spectator. False turns
     * the client away, to try again. */
    bool (*locate)(void *context, const char *room, const uint8_t *player_key);
} ls_lobby_host;

ls_lobby *ls_lobby_create(const ls_lobby_settings *settings, const ls_lobby_host *host);
/* Frees the rooms with no notice and tells no one, so that a later start can resume them. */
void ls_lobby_destroy(ls_lobby *lobby);

/* For the transport to call. */
ls_transport_events ls_lobby_events(ls_lobby *lobby);

/* Does what is due. Give it what has arrived first. */
void ls_lobby_tick(ls_lobby *lobby, uint64_t now_us);
/* Lets the rooms that were woken act on their news. So does a tick. False if there was none. */
bool ls_lobby_poll(ls_lobby *lobby);
/* When to tick next: at most 100 ms after the last. Opening or resuming a room may change it. */
uint64_t ls_lobby_due_us(const ls_lobby *lobby);

/* Whether a room for that many more players would be opened now. If not, `why` is
 * LS_REASON_DRAINING or LS_REASON_FULL. */
bool ls_lobby_has_space(const ls_lobby *lobby, uint32_t players, ls_reason *why);
/* NULL if there is no space, or the header does not suit the game. Whether the game takes the room
 * is told later, by a notice. */
ls_room *ls_lobby_open(ls_lobby *lobby, const ls_room_plan *plan, uint64_t now_us, ls_error *error);

/* Takes up the match in a journal that has no end, whatever the space. The file must first be cut
 * to the recording's valid size. `content` is the recording's, opened by the shell so that rooms
 * can share it. */
struct ls_recording;
ls_room *ls_lobby_resume(ls_lobby *lobby, const struct ls_recording *recording, ls_content *content,
                         void *user, uint64_t now_us, ls_error *error);

/* The same as ls_lobby_resume, for a room that another member of a fleet still holds. Its game is
 * loaded and its seats are counted, but it is not among the rooms, and no one can enter it. */
ls_room *ls_lobby_preload(ls_lobby *lobby, const struct ls_recording *recording,
                          ls_content *content, void *user, uint64_t now_us, ls_error *error);
/* Frees that room, and resumes it from its whole journal, with no need to load the game again. */
ls_room *ls_lobby_take_over(ls_lobby *lobby, ls_room *preloaded,
                            const struct ls_recording *recording, uint64_t now_us, ls_error *error);
/* Frees a room with no notice. Its clients are sent to that place or, for NULL, told that the match
 * is over. */
void ls_lobby_send_on(ls_lobby *lobby, ls_room *room, const ls_place *place);

typedef enum ls_where {
    LS_WHERE_HERE, /* or the lobby is to ask again */
    LS_WHERE_ELSEWHERE,
    LS_WHERE_NOWHERE,
    LS_WHERE_UNSURE,
} ls_where;

/* Answers all who wait to hear of that room. `place` is for LS_WHERE_ELSEWHERE. */
void ls_lobby_direct(ls_lobby *lobby, const char *room, ls_where where, const ls_place *place);
uint32_t ls_lobby_free_seats(const ls_lobby *lobby);

typedef struct ls_lobby_build {
    uint32_t rules;
    ls_limits limits;
} ls_lobby_build;

/* The builds of one game that the queue may use, the newest rules first. Both are
 * copied. Those who wait for a build that is gone are told to come again. */
void ls_lobby_set_builds(ls_lobby *lobby, const char *game, const ls_lobby_build *builds,
                         size_t count);
/* Has every room let go of its game, for a shell that is stopping. Only destroy it afterwards. */
void ls_lobby_halt(ls_lobby *lobby);

/* Opens no more rooms, and turns away those who wait. Matches go on, and their players return. */
void ls_lobby_drain(ls_lobby *lobby);
/* While this is set no room opens, but those who wait keep their places. */
void ls_lobby_set_overloaded(ls_lobby *lobby, bool overloaded);

typedef void ls_waiting_visitor(void *context, const ls_player *player, const ls_queue_entry *entry,
                                uint64_t waited_ms);

/* Shows those in the queue, the longest wait first. */
void ls_lobby_each_waiting(const ls_lobby *lobby, uint64_t now_us, ls_waiting_visitor *visit,
                           void *context);
/* Sends away those in the queue who have that name, and does not queue their tickets again. False
 * if there are none. */
bool ls_lobby_withdraw(ls_lobby *lobby, const char *name);

/* Oldest first. */
size_t ls_lobby_room_count(const ls_lobby *lobby);
ls_room *ls_lobby_room_at(const ls_lobby *lobby, size_t index);
ls_room *ls_lobby_find(const ls_lobby *lobby, const char *id);
/* The room whose tick is under way, or NULL: the one to blame for a crash. Safe in a handler. */
ls_room *ls_lobby_room_ticking(const ls_lobby *lobby);

typedef struct ls_lobby_status {
    uint32_t queued;
    uint32_t seats_held;
    uint32_t players; /* connected to a seat */
    uint32_t spectators;
    bool draining;
    ls_totals totals;
} ls_lobby_status;

ls_lobby_status ls_lobby_status_of(const ls_lobby *lobby);
