/* What is kept of a match, all written off the loop: its replay, its signed result and the reports
 * of its desyncs.
 *
 * A journal is removed only once its replay and its result are on the disk. Until then the archive
 * keeps trying, and if the process ends first, the next start finds the journal and tries again.
 *
 * No journal costs a match its result. One that gives no replay is set aside, and the result says
 * that there is none. */
#pragma once

#include "store/content_store.h"
#include "store/database.h"
#include "store/result.h"

enum { LS_DESYNC_REPORT_FORMAT = 1 };

typedef struct ls_archive ls_archive;

/* What it points to outlives the archive. */
typedef struct ls_archive_settings {
    const ls_folder *folder;
    ls_database *database;
    const ls_signer *signer;
    bool deliver;               /* results go into the outbox */
    ls_content_store *contents; /* whose unused files the archive removes */
    uint64_t retry_ms;
    uint64_t replay_patience_ms;   /* how long a result waits for a disk that refuses its replay */
    uint64_t max_age_s, max_bytes; /* of the replays; 0 for no limit */
    /* Only in a fleet, whose database then keeps replays and reports too: gives the room's lease,
     * whose number is 0 while the database does not know of the room. */
    ls_lease (*lease_of)(void *context, const char *room);
    /* After each match. It is not `stored` if its lease had passed to another. */
    void (*done)(void *context, const char *room, bool stored);
    void *context;
} ls_archive_settings;

ls_archive *ls_archive_open(uv_loop_t *loop, const ls_archive_settings *settings);
/* Stops trying again. Work that has begun goes on for as long as the loop runs. */
void ls_archive_stop(ls_archive *archive);
/* Once the loop has ended. Accepts NULL. */
void ls_archive_free(ls_archive *archive);

/* Stores an ended match, and then logs `room_ended`. Its journal is closed, and `unwritten`, which
 * this takes over, is the rest of it. */
void ls_archive_add(ls_archive *archive, const ls_outcome *outcome, ls_buffer unwritten);
/* Whether any match is being stored, apart from those that have failed and wait to try again. */
bool ls_archive_is_busy(const ls_archive *archive);
/* The same, of one room. */
bool ls_archive_is_pending(const ls_archive *archive, const char *room);
/* Whether it has that match, even if it has failed so far. */
bool ls_archive_has(const ls_archive *archive, const char *room);

/* Appends a line to the room's desync reports. */
void ls_archive_report(ls_archive *archive, const char *room, ls_bytes line);
/* Whether some of that room's have yet to reach a fleet's database. */
bool ls_archive_has_reports(const ls_archive *archive, const char *room);
