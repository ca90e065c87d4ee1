/* What the daemon's own files share. */
#pragma once

#include "daemon/daemon.h"
#include "daemon/ticker.h"
#include "store/archive.h"
#include "store/folder_watch.h"
#include "store/journals.h"
#include "store/work_queue.h"

/* A room as the store sees it: from before its save is loaded until its match is with the archive.
 * It is the room's `user`, and holds the room's save for all that time. */
typedef struct ls_hosted_room {
    ls_daemon *daemon;
    ls_outcome outcome; /* only `room` until it ends */
    char save[65];
    ls_journal_file *journal;
    uint32_t reports;

    ls_buffer progress; /* the newest that the room has given */
    bool unsaved;       /* which is not yet on its way to the database */
    bool saving, save_failed;

    /* A journal's end waits for the room's last save, so that no crash can keep the one and lose
     * the other. */
    ls_buffer end, report;
    bool ended;

    struct ls_hosted_room *next;
} ls_hosted_room;

enum { LS_DAEMON_SIGNALS = 3 };

struct ls_daemon {
    ls_daemon_parts parts;
    ls_daemon_host host;
    uv_loop_t *loop;
    ls_key_ring trusted;
    ls_ticker ticker;
    ls_content_store *contents;
    ls_folder_watch *folder_watch;
    ls_journals *journals;
    ls_archive *archive;
    ls_hosted_room *hosted_rooms;
    ls_work_queue reloads;
    struct ls_waiter *waiters;
    uv_check_t after_turn; /* active while there are waiters */

    uv_signal_t signals[LS_DAEMON_SIGNALS];
    uv_timer_t housekeeping;
    uint64_t load_since_ns, idle_before_ns;

    bool signalled, draining, stopped;
    uint64_t close_rooms_ms; /* when a drain runs out of patience */
    uint64_t linger_ms;      /* until when a drained server stays */
};

/* reload.c. These two block. */
bool ls_daemon_read_keys(const ls_daemon *daemon, ls_key_ring *ring, ls_error *error);
ls_content *ls_daemon_read_content(const ls_daemon *daemon, ls_buffer *faults);

/* rooms.c */
bool ls_daemon_plan_for_queue(void *daemon, const char *world, ls_room_plan *plan, ls_error *error);
void ls_daemon_resume_rooms(ls_daemon *daemon);
ls_header ls_daemon_header(const ls_settings *settings, const ls_content *content,
                           const char *world, ls_bytes progress);

/* hosted_room.c */
ls_hosted_room *ls_hosted_room_add(ls_daemon *daemon, const char *room, const char *save);
void ls_hosted_room_remove(ls_hosted_room *hosted);
/* Tries again to store a save that the database refused. */
void ls_hosted_room_retry(ls_hosted_room *hosted);
ls_room_host ls_daemon_room_host(ls_daemon *daemon);

/* await.c */
void ls_daemon_release_waiters(ls_daemon *daemon);

/* crash.c */
void ls_daemon_watch_crashes(const ls_daemon *daemon);
void ls_daemon_unwatch_crashes(void);

/* notices.c */
void ls_daemon_log_notice(ls_daemon *daemon, const ls_notice *notice);
