/* What the daemon's own files share. */
#pragma once

#include "daemon/daemon.h"
#include "daemon/ticker.h"
#include "store/archive.h"
#include "store/folder_watch.h"
#include "store/journals.h"
#include "store/work_queue.h"

/* A room as the daemon sees it: from before its save is loaded until its match is with the archive.
 * It is the room's `user`, and holds the room's save for all that time. */
typedef struct ls_hosted_room {
    ls_daemon *daemon;
    ls_outcome outcome; /* only `room` until it ends */
    char save[65];
    ls_journal_file *journal;
    struct ls_pending_order *claim; /* that waits for the fleet's database */
    struct ls_pending_order *order; /* that waits for the game to create the match */
    uint64_t resuming_since_ms;     /* when its turn came to have its game loaded, or 0 */
    bool loaded, started;
    uint32_t playing_seconds;

    uint32_t reports, unlogged_reports; /* of desyncs */
    uint64_t next_logged_report_ms;

    ls_buffer progress; /* the newest that the room has given */
    bool unsaved;       /* which is not yet on its way to the database */
    bool saving, save_failed;

    /* A journal's end waits for the room's last save, so that no crash can keep the one and lose
     * the other. */
    ls_buffer end, report;
    bool ended;

    bool fetched;       /* it has come from another member of the fleet */
    ls_buffer prepared; /* its journal so far, while that one still holds it */
    bool dropped;       /* it is no longer this member's */

    struct ls_hosted_room *next;
} ls_hosted_room;

typedef struct ls_load {
    uint64_t capacity_ns, capacity_bytes; /* the machine's, each second */
    ls_room_cost room_cost;
    uint64_t loop_ns, workers_ns; /* taken in the last second */
    size_t own_bytes;
    uint32_t percent;
    bool overloaded;

    /* At the last measurement. */
    uint64_t since_ns, idle_ns;
    ls_workers_status workers;
} ls_load;

/* A room has shown in the load once it has played for this long. */
enum { LS_SECONDS_TO_MEASURE = 3 };

typedef struct ls_worlds {
    char known[128][LS_WORLD_BYTES]; /* the latest that the newest build has started a match in */
    size_t known_count;
    struct world_check *checks;
    size_t check_count;
    ls_work_queue queues[4]; /* so that a world whose `create` hangs holds up no other */
} ls_worlds;

typedef struct ls_resuming {
    ls_words found, failed; /* rooms */
    size_t read;
    ls_work_queue queue;
} ls_resuming;

/* Zeroed on a lone daemon. A member has three connections, so that neither a replay nor a journal
 * on its way holds up a sync. The third is the daemon's `database`. */
typedef struct ls_fleet {
    char id[LS_MEMBER_ID_BYTES];
    ls_fleet_member *member;
    ls_database *syncs, *loads;
    ls_sync *sync;             /* that is under way */
    ls_content_cache contents; /* the loads' */
    uv_timer_t timer;
} ls_fleet;

enum { LS_DAEMON_SIGNALS = 3 };

struct ls_daemon {
    const ls_settings *settings;
    ls_daemon_host host;
    uv_loop_t *loop;
    ls_daemon_status status; /* all that no other part keeps */
    ls_builds builds;
    ls_identity identity;
    ls_signer signer;
    ls_key_ring trusted;

    ls_link *link;
    ls_websocket_link *websockets; /* NULL without --websocket */
    ls_lobby *lobby;
    ls_ticker ticker;
    ls_workers *workers;
    ls_hosted_room *hosted_rooms;

    ls_folder folder;
    ls_database *database;
    ls_content_store *contents;
    ls_folder_watch *folder_watch;
    ls_journals *journals;
    ls_archive *archive;

    ls_fleet fleet;

    ls_load load;
    ls_worlds worlds;
    ls_resuming resuming;
    ls_work_queue reloads;
    struct ls_waiter *waiters;

    uv_signal_t signals[LS_DAEMON_SIGNALS];
    uv_timer_t housekeeping;
    uv_prepare_t before_waiting;

    bool running, signalled, draining, located;
    atomic_bool stopped;     /* which also ends the waits of the thread pool for workers */
    uint64_t close_rooms_ms; /* when a drain runs out of patience */
    uint64_t give_up_ms;     /* and when it stops waiting for a fleet's database */
    uint64_t linger_ms;      /* until when a drained server stays */
};

/* daemon.c */
/* Whether the address in its tickets is of any use. */
bool ls_daemon_is_reachable(const ls_daemon *daemon);

/* fleet.c */
/* Connects, and replaces the seeds of the daemon's own keys by the fleet's. It blocks. */
bool ls_fleet_open(ls_daemon *daemon, uint8_t *session_seed, uint8_t *signing_seed,
                   ls_error *error);
/* Once there is a lobby. */
void ls_fleet_join(ls_daemon *daemon);
void ls_fleet_start(ls_daemon *daemon);
void ls_fleet_update(ls_daemon *daemon);
/* These three take a lone daemon too. */
void ls_fleet_stop(ls_daemon *daemon);
void ls_fleet_free(ls_fleet *fleet);
ls_lease ls_fleet_lease_of(void *context, const char *room);
bool ls_fleet_locate(void *context, const char *room, const uint8_t *player_key);
/* Removes a dropped room, and its files. */
void ls_fleet_clear_away(ls_hosted_room *hosted);

/* fleet_load.c */
void ls_fleet_load(void *context, const char *room, ls_load_purpose purpose);

/* reload.c. The first four block, and may run on the thread pool. Release the builds either way. */
bool ls_daemon_read_keys(const ls_daemon *daemon, ls_key_ring *ring, ls_error *error);
bool ls_daemon_read_builds(const ls_daemon *daemon, ls_builds *builds, ls_buffer *report);
bool ls_daemon_try_builds(const ls_settings *settings, const ls_builds *builds, ls_room_cost *cost,
                          ls_buffer *report);
bool ls_daemon_store_content(const ls_daemon *daemon, const ls_builds *builds, ls_error *error);
/* Logs and empties a report that holds no fault. */
void ls_daemon_log_load_warnings(ls_buffer *report);
void ls_daemon_offer_builds(ls_daemon *daemon);

/* websockets.c */
/* It blocks, and leaves `*certificate` alone if there is to be no TLS. */
bool ls_daemon_read_certificate(const ls_settings *settings, ls_certificate **certificate,
                                ls_error *error);
/* With --websocket, adds that listener's connections to the link's. */
bool ls_daemon_open_websockets(ls_daemon *daemon, ls_transport *transport, uint32_t *connections,
                               ls_error *error);

/* worlds.c */
/* It blocks. For a game in workers it sets `cost` too, unless that is NULL. */
bool ls_try_world(const ls_settings *settings, ls_content *build, const char *world,
                  ls_room_cost *cost, ls_error *error);
void ls_daemon_forget_worlds(ls_daemon *daemon);

/* load.c */
void ls_load_start(ls_daemon *daemon);
/* Call the first each second, and the second whenever a room is added. */
void ls_load_measure(ls_daemon *daemon);
void ls_load_judge(ls_daemon *daemon);

/* resume.c */
void ls_resume_find(ls_daemon *daemon);
void ls_resume_start(ls_daemon *daemon);
/* Whether it is the turn of one more resumed room to have its game loaded. */
bool ls_resume_may_load(const ls_daemon *daemon, const ls_content *content);
void ls_resume_give_up(ls_daemon *daemon, const char *room, const char *why);
bool ls_resume_has_failed(const ls_daemon *daemon, const char *room);
bool ls_resume_expects(void *context, const char *room);
void ls_resume_free(ls_resuming *resuming);

/* rooms.c */
bool ls_daemon_plan_for_queue(void *context, const char *world, uint32_t rules, ls_room_plan *plan,
                              ls_error *error);
/* Answers the order that the room was opened for, if one waits. `why` is for a failure. */
void ls_daemon_answer_order(ls_hosted_room *hosted, ls_order_verdict verdict, const char *why);
/* The fleet has answered the claim of an order. */
void ls_daemon_go_on_ordering(ls_hosted_room *hosted, ls_claim_verdict verdict, const char *why);
ls_header ls_daemon_header(const ls_settings *settings, const ls_content *content,
                           const char *world, ls_bytes progress);

/* hosted_room.c */
ls_hosted_room *ls_hosted_room_add(ls_daemon *daemon, const char *room, const char *save);
/* Adds it if there is none. */
ls_hosted_room *ls_hosted_room_named(ls_daemon *daemon, const char *room);
void ls_hosted_room_remove(ls_hosted_room *hosted);
/* For one that is out of the lobby and will have no result here, in a fleet. */
void ls_hosted_room_drop(ls_hosted_room *hosted);
/* Tries again to store a save that the database refused. */
void ls_hosted_room_retry(ls_hosted_room *hosted);
ls_room_host ls_daemon_room_host(ls_daemon *daemon);

/* await.c */
/* False if none was due. */
bool ls_daemon_release_waiters(ls_daemon *daemon);

/* crash.c */
void ls_daemon_watch_crashes(const ls_daemon *daemon);
void ls_daemon_unwatch_crashes(void);

/* notices.c */
void ls_daemon_log_notice(ls_daemon *daemon, const ls_notice *notice);
