/* The running server: ties the link, the lobby and the store together on one libuv loop, and stops
 * on a signal. What operators and backends may ask of it is here; admin/ puts it in their words. */
#pragma once

#include <uv.h>

#include "daemon/builds.h"
#include "daemon/histogram.h"
#include "fleet/member.h"
#include "link/link.h"
#include "net/websocket_link.h"
#include "settings/settings.h"
#include "store/database.h"
#include "store/folder.h"
#include "worker/pool.h"

typedef struct ls_daemon ls_daemon;

/* What only a program's main knows. */
typedef struct ls_daemon_host {
    const ls_game *game;  /* one that is part of the program; or NULL, to load each --game */
    const char *launcher; /* the path of lockstep-worker */
    /* Gives that game's content or NULL, and appends its faults and warnings, one a line. Also
     * called on the thread pool. */
    ls_content *(*load_content)(void *context, const ls_game *game, ls_buffer *report);
    /* The last thing of a drain, unless `is_busy` asks for more time; or a signal's doing. Close
     * whatever else keeps the loop running. */
    void (*stopping)(void *context, bool drained);
    void (*draining)(void *context);
    bool (*is_busy)(void *context);
    void (*result_stored)(void *context);
    /* The program's own part in a reload; both may be NULL. The first runs on the thread pool, and
     * can fail it. The second runs on the loop, and learns whether all of it was sound. */
    bool (*prepare_reload)(void *context, ls_error *error);
    void (*finish_reload)(void *context, bool apply);
    void *context;
} ls_daemon_host;

/* Loads the builds and the content, takes the data folder and binds the game's port. `settings`
 * must outlive the daemon. On failure, appends the reasons to `faults`; stop and free the daemon
 * either way. */
bool ls_daemon_open(ls_daemon **daemon, uv_loop_t *loop, const ls_settings *settings,
                    const ls_daemon_host *host, ls_buffer *faults);
/* Starts to tick, and to resume the matches that an earlier daemon left. */
void ls_daemon_start(ls_daemon *daemon);
/* Takes no new rooms, and stops once the matches have moved, ended or, at the limit, been closed.
 */
void ls_daemon_drain(ls_daemon *daemon);
/* At once, leaving the matches to be resumed. Whoever waits for a callback still gets it. */
void ls_daemon_stop(ls_daemon *daemon);
/* Once the loop has ended. */
void ls_daemon_free(ls_daemon *daemon);

/* Reads the builds, the content and the trusted keys again, off the loop. If all are sound, new
 * rooms and tickets use them, and `faults` is NULL. False, with no callback, if it is already doing
 * so. */
typedef void ls_reloaded(void *context, const char *faults);
bool ls_daemon_reload(ls_daemon *daemon, ls_reloaded *done, void *context);

const ls_settings *ls_daemon_settings(const ls_daemon *daemon);
const ls_folder *ls_daemon_folder(const ls_daemon *daemon);
/* For new rooms. Good until the next reload, unless retained. */
const ls_builds *ls_daemon_builds(const ls_daemon *daemon);
/* To find the rooms in. Only the daemon opens, ticks and drains them. */
const ls_lobby *ls_daemon_lobby(const ls_daemon *daemon);
/* To queue calls on. */
ls_database *ls_daemon_database(ls_daemon *daemon);

/* A copy of what the daemon knows of itself. */
typedef struct ls_daemon_status {
    char address[262]; /* what tickets say */
    ls_address bound;
    ls_hex server_key, public_key; /* of its sessions; of its tickets and results */
    uint64_t started_s;
    uint32_t load_percent;
    bool overloaded;
    ls_histogram tick_lateness, tick_duration;
    uint64_t rooms_started, rooms_resumed, rooms_ended, rooms_failed;
    uint64_t journal_errors;
    ls_link_totals link;
    ls_websocket_link_status websockets;
    ls_workers_status workers;
    ls_member_status fleet; /* zeroed on a lone daemon */
} ls_daemon_status;

ls_daemon_status ls_daemon_status_of(const ls_daemon *daemon);
bool ls_daemon_is_healthy(const ls_daemon *daemon);
/* What has happened to the data folder, or NULL. It is no reason to end the matches. */
const char *ls_daemon_folder_fault(const ls_daemon *daemon);
/* False while the room's journal is behind. */
bool ls_daemon_is_recording(const ls_room *room);
/* Whether a room with that id, or one that was ordered under that name, is open. */
bool ls_daemon_is_playing(const ls_daemon *daemon, const char *match);
/* Whether this daemon has a match of that id whose result is still to be stored. */
bool ls_daemon_awaits_result(const ls_daemon *daemon, const char *room);
/* Calls back from the loop, with `found` if replays/ROOM.lsr is then in the data folder. A member
 * of a fleet first gets it from the database, and with it ROOM.desync.jsonl. */
void ls_daemon_fetch_replay(ls_daemon *daemon, const char *room, ls_reply *reply, void *context);
/* Shows each of the workers. */
void ls_daemon_each_worker(const ls_daemon *daemon, ls_worker_visitor *visit, void *context);

/* NULL on a lone daemon. */
const char *ls_daemon_member_id(const ls_daemon *daemon);
/* Whether it is in a fleet whose database does not answer. */
bool ls_daemon_is_cut_off(const ls_daemon *daemon);
/* See ls_member_move. */
bool ls_daemon_move(ls_daemon *daemon, const char *room, const char *to, ls_error *error);
/* Calls back from the loop once that has succeeded or failed. */
void ls_daemon_await_move(ls_daemon *daemon, const char *room, void (*done)(void *context),
                          void *context);
/* Shows the rooms that have come from other members, or are coming. */
void ls_daemon_each_moved_room(const ls_daemon *daemon,
                               void (*visit)(void *context, const char *room), void *context);

/* Call it after changing a room, so that what the room has to say leaves now. */
void ls_daemon_wake(ls_daemon *daemon);

/* See ls_lobby_withdraw. */
bool ls_daemon_withdraw(ls_daemon *daemon, const char *name);
/* Calls back from the loop once the room has run another frame, or has stood still for a second. */
void ls_daemon_await_frame(ls_daemon *daemon, const ls_room *room, void (*done)(void *context),
                           void *context);
/* Calls back from the loop once a room that is ending has gone, and has its replay and its result;
 * or once the disk has failed to take them. */
void ls_daemon_await_end(ls_daemon *daemon, const char *room, void (*done)(void *context),
                         void *context);
/* Just after a start, the rooms of the last daemon are not all listed yet. */
bool ls_daemon_is_reading_journals(const ls_daemon *daemon);
/* Calls back from the loop once they are. */
void ls_daemon_await_journals(ls_daemon *daemon, void (*done)(void *context), void *context);
void ls_daemon_advertise(ls_daemon *daemon, const char *host, uint16_t port);

/* Fills in the server and the expiry, signs, and appends the ticket. */
bool ls_daemon_make_ticket(const ls_daemon *daemon, ls_claims *claims, ls_buffer *ticket,
                           ls_error *error);

/* Finds out whether the newest build would start a match in that world, and calls back once,
 * perhaps before this returns: with NULL, or why not. False, with no callback, if too many checks
 * wait. */
typedef void ls_world_checked(void *context, const char *refusal);
bool ls_daemon_check_world(ls_daemon *daemon, const char *world, ls_world_checked *done,
                           void *context);

/* A room for named players. Zero and empty mean the settings' own. */
typedef struct ls_order {
    char match[129]; /* the backend's name for it */
    char world[LS_WORLD_BYTES];
    char save[65];
    uint32_t seats, frames;
    bool seeded, has_rules;
    uint32_t rules;
    uint64_t seed;
    uint32_t player_count;
    char players[LS_MAX_SEATS][LS_NAME_BYTES];
    char player_data[LS_MAX_SEATS][LS_MAX_PLAYER_DATA_BYTES + 1];
    char options[LS_MAX_OPTIONS_BYTES + 1];
} ls_order;

typedef enum ls_order_verdict {
    LS_ORDER_FILLED,
    LS_ORDER_INVALID,     /* the game refuses it */
    LS_ORDER_CONFLICT,    /* another room has its save, or its name */
    LS_ORDER_UNAVAILABLE, /* the server is full, busy, draining or in trouble */
} ls_order_verdict;

/* Good only during the callback. */
typedef struct ls_receipt {
    ls_order_verdict verdict;
    ls_error error;
    const char *room;
    ls_buffer tickets[LS_MAX_SEATS]; /* in the order of the players */
} ls_receipt;

typedef void ls_ordered(void *context, const ls_receipt *receipt);

/* `order` must last until `done`, which is called once: when the game has created the match,
 * or perhaps before this returns. */
void ls_daemon_order(ls_daemon *daemon, const ls_order *order, ls_ordered *done, void *context);
