/* The store of saves, signed results and the answers to idempotent requests: a lone daemon's SQLite
 * file, or a fleet's PostgreSQL. Every call is queued, runs on the thread pool in the order of the
 * calls, and replies on the loop. A write has reached the disk when it replies. Arguments are
 * copied, unless it says otherwise. */
#pragma once

#include <uv.h>

#include "store/fenced.h"
#include "store/results.h"

typedef struct ls_database ls_database;

/* Good only during the reply. */
typedef struct ls_row {
    const char *error; /* or NULL */
    bool found;
    bool fenced;  /* a write was refused, since its lease is no longer the room's */
    bool awaited; /* there is no result yet, and a member of the fleet holds the room */
    int64_t seq;
    const char *key;
    ls_bytes value;
} ls_row;

/* May be NULL, where a failure does not matter. */
typedef void ls_reply(void *context, const ls_row *row);

/* Takes over `sql`. Gives NULL for NULL. */
ls_database *ls_database_open(uv_loop_t *loop, ls_sql *sql);
/* How many calls have not replied. Whoever acts for a peer refuses when they are many. */
size_t ls_database_backlog(const ls_database *database);
/* Only with no backlog. Accepts NULL. */
void ls_database_close(ls_database *database);

/* Work of the caller's own, which is finished for it. `work` runs on the pool. */
void ls_database_run(ls_database *database, void (*work)(void *context, ls_sql *sql),
                     ls_reply *reply, void *context);

void ls_database_get_save(ls_database *database, const char *name, ls_reply *reply, void *context);
void ls_database_put_save(ls_database *database, const ls_lease *lease, const char *name,
                          ls_bytes progress, ls_reply *reply, void *context);

/* The result's replay is not copied. */
void ls_database_put_result(ls_database *database, const ls_new_result *result, ls_reply *reply,
                            void *context);
void ls_database_get_result(ls_database *database, const char *room, ls_reply *reply,
                            void *context);
/* Its value is a JSON object: see ls_results_find. */
void ls_database_find_results(ls_database *database, const ls_result_query *query, ls_reply *reply,
                              void *context);

enum { LS_POSTING_MS = 20000 };

/* The oldest result in the outbox after `after_seq`, which may be 0: its `key` is the room. A
 * member of a fleet gives its id, and no other is then given that result for LS_POSTING_MS. */
void ls_database_next_undelivered(ls_database *database, const char *member, int64_t after_seq,
                                  ls_reply *reply, void *context);
void ls_database_mark_delivered(ls_database *database, int64_t seq);

/* An answer is kept for a day. */
void ls_database_put_answer(ls_database *database, const char *key, ls_bytes answer,
                            ls_reply *reply, void *context);
void ls_database_get_answer(ls_database *database, const char *key, ls_reply *reply, void *context);
