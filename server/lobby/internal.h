/* What the files of the lobby share: lobby.c keeps the rooms and the time, handshake.c takes a
 * connection through its handshake, admit.c decides where it goes, waiting.c takes it out of
 * the queue early, and elsewhere.c sends it to another member of a fleet. */
#pragma once

#include "lobby/lobby.h"
#include "room/session.h"

typedef enum ls_connection_state {
    LS_CONNECTION_JOINING,   /* waiting for their JOIN */
    LS_CONNECTION_VERIFYING, /* it has come, and waits its turn to be checked */
    LS_CONNECTION_LOCATING,  /* it names a room that is not here */
    LS_CONNECTION_QUEUED,
    LS_CONNECTION_IN_ROOM,
} ls_connection_state;

/* One for each connection that the link can hold. It is unused while its netchan is closed. */
typedef struct ls_connection {
    ls_connection_state state;
    ls_rate messages;
    ls_session session;
    ls_remote remote;
    uint32_t quiet_sweeps;  /* since it connected; or, in the queue, since it was heard */
    ls_buffer ticket, join; /* as they came */
    ls_player player;       /* its data is the connection's own, until it is in a room */
    ls_limits limits;
    bool is_guest;
    uint32_t rules; /* of the build that it waits for, in the queue */
    char sought[LS_ROOM_ID_BYTES];
    ls_reason if_nowhere;
} ls_connection;

typedef struct ls_lobby_room {
    ls_room *room;
    uint64_t due_us;
    uint32_t phase;
} ls_lobby_room;

struct ls_lobby {
    ls_lobby_settings settings;
    ls_lobby_host host;
    ls_room_services services;
    ls_queue *queue;
    ls_buffer withdrawn; /* the client keys of the latest such tickets */
    bool draining, overloaded;
    char game[32];
    ls_lobby_build builds[LS_MAX_BUILDS];
    size_t build_count;

    ls_connection *connections;
    uint32_t handshakes;     /* connections that are not yet queued or in a room */
    uint32_t next_to_verify; /* whose turn it is */
    uint64_t verify_due_us;
    uint64_t sweep_due_us;

    ls_lobby_room *rooms;
    size_t room_count, room_capacity;
    ls_room **preloaded;
    size_t preloaded_count, preloaded_capacity;
    ls_room *volatile ticking;
};

enum { LS_SWEEP_MS = 100 };

static inline bool ls_connection_is(const ls_connection *connection, ls_connection_state state)
{
    return ls_netchan_is_open(&connection->session.netchan) && connection->state == state;
}

/* handshake.c */
/* For one that is gone. */
void ls_connection_lose(ls_lobby *lobby, ls_connection *connection);
void ls_connection_set_state(ls_lobby *lobby, ls_connection *connection, ls_connection_state state);
/* `text` may be NULL for the reason's own. */
void ls_connection_refuse(ls_lobby *lobby, ls_connection *connection, ls_reason reason,
                          const char *text);
void ls_handshakes_verify(ls_lobby *lobby, uint64_t now_us);
void ls_handshakes_sweep(ls_lobby *lobby);

/* admit.c */
void ls_admit(ls_lobby *lobby, ls_connection *connection, const ls_join *join, uint64_t now_us);
void ls_admit_from_queue(ls_lobby *lobby, uint64_t now_us);

/* waiting.c */
/* Sends away whoever waits with the newcomer's key or name. Or, giving false, the newcomer, if
 * their ticket was withdrawn. */
bool ls_waiting_make_way(ls_lobby *lobby, ls_connection *newcomer);
/* Sends away those who wait for a build that the lobby no longer has. */
void ls_waiting_check_builds(ls_lobby *lobby);

/* elsewhere.c */
/* Has a connection that is being verified wait until that room is found. */
void ls_connection_locate(ls_lobby *lobby, ls_connection *connection, const char *room, bool plays,
                          ls_reason if_nowhere);

/* lobby.c */
/* Frees it, whether it is open or preloaded. */
void ls_lobby_remove_room(ls_lobby *lobby, ls_room *room);
uint32_t ls_lobby_occupancy(const ls_lobby *lobby);
/* ls_lobby_open, for players whose space is already counted. */
ls_room *ls_lobby_add_room(ls_lobby *lobby, const ls_room_plan *plan, uint64_t now_us,
                           ls_error *error);
