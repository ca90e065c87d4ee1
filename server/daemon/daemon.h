/* The running server: ties the link, the lobby and the store together on one libuv loop, and stops
 * on a signal. What operators and backends may ask of it is here; admin/ puts it in their words. */
#pragma once

#include <uv.h>

#include "daemon/histogram.h"
#include "link/link.h"
#include "lobby/lobby.h"
#include "settings/settings.h"
#include "store/database.h"
#include "store/folder.h"

typedef struct ls_daemon ls_daemon;

/* What only a program's main knows. */
typedef struct ls_daemon_host {
    const ls_game *game;
    /* Gives the content, or NULL and its faults, one a line. Also called on the thread pool. */
    ls_content *(*load_content)(void *context, ls_buffer *faults);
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

/* Checks the content, takes the data folder and binds the game's port. `settings` must outlive the
 * daemon. On failure, appends the reasons to `faults`; stop and free the daemon either way. */
bool ls_daemon_open(ls_daemon **daemon, uv_loop_t *loop, const ls_settings *settings,
                    const ls_daemon_host *host, ls_buffer *faults);
/* Resumes the matches that an earlier daemon left, and starts to tick. */
void ls_daemon_start(ls_daemon *daemon);
/* Takes no new rooms, and stops once the matches have ended or, at the limit, been closed. */
void ls_daemon_drain(ls_daemon *daemon);
/* At once, leaving the matches to be resumed. Whoever waits for a callback still gets it. */
void ls_daemon_stop(ls_daemon *daemon);
/* Once the loop has ended. */
void ls_daemon_free(ls_daemon *daemon);

/* Reads the content and the trusted keys again, off the loop. If both are sound, new rooms and
 * tickets use them, and `faults` is NULL. False, with no callback, if it is already doing so. */
typedef void ls_reloaded(void *context, const char *faults);
bool ls_daemon_reload(ls_daemon *daemon, ls_reloaded *done, void *context);

/* Read-only. */
typedef struct ls_daemon_parts {
    const ls_settings *settings;
    const ls_game *game;
    ls_content *content; /* for new rooms */
    ls_folder folder;
    ls_database *database;
    ls_link *link;
    ls_lobby *lobby;
    ls_identity identity;
    ls_signer signer;
    char address[262]; /* what tickets say */
    uint64_t started_s;
    bool overloaded;
    ls_histogram tick_lateness, tick_duration;
    uint64_t rooms_started, rooms_resumed, rooms_ended;
} ls_daemon_parts;

const ls_daemon_parts *ls_daemon_parts_of(const ls_daemon *daemon);
bool ls_daemon_is_healthy(const ls_daemon *daemon);
/* What has happened to the data folder, or NULL. It is no reason to end the matches. */
const char *ls_daemon_folder_fault(const ls_daemon *daemon);
uint64_t ls_daemon_journal_errors(const ls_daemon *daemon);
/* False while the room's journal is behind. */
bool ls_daemon_is_recording(const ls_room *room);
/* Whether a room with that id, or one that was ordered under that name, is open. */
bool ls_daemon_is_playing(const ls_daemon *daemon, const char *match);

/* Call it after changing a room, so that what the room has to say leaves now. */
void ls_daemon_wake(ls_daemon *daemon);
/* Calls back from the loop once the room has run another frame, or has stood still for a second. */
void ls_daemon_await_frame(ls_daemon *daemon, const ls_room *room, void (*done)(void *context),
                           void *context);
/* Calls back from the loop once a room that is ending has gone, and has its replay and its result;
 * or once the disk has failed to take them. */
void ls_daemon_await_end(ls_daemon *daemon, const char *room, void (*done)(void *context),
                         void *context);
void ls_daemon_advertise(ls_daemon *daemon, const char *host, uint16_t port);

/* Fills in the server and the expiry, signs, and appends the ticket. */
bool ls_daemon_make_ticket(const ls_daemon *daemon, ls_claims *claims, ls_buffer *ticket,
                           ls_error *error);
/* Whether the game would start a match in that world. */
bool ls_daemon_check_world(const ls_daemon *daemon, const char *world, ls_error *error);

/* A room for named players. Zero and empty mean the settings' own. */
typedef struct ls_order {
    char match[129]; /* the backend's name for it */
    char world[64];
    char save[65];
    uint32_t seats, frames;
    bool seeded;
    uint64_t seed;
    uint32_t player_count;
    char players[LS_MAX_SEATS][LS_NAME_BYTES];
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

/* `order` must last until `done`, which is called once, perhaps before this returns. */
void ls_daemon_order(ls_daemon *daemon, const ls_order *order, ls_ordered *done, void *context);
