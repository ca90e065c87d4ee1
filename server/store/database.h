/* Saves, signed results and the answers to idempotent requests, in SQLite. Only opening blocks:
 * every other call is queued, runs on the thread pool in the order of the calls, and replies on the
 * loop. A write has reached the disk when it replies. Arguments are copied. */
#pragma once

#include <uv.h>

#include "base/bytes.h"

enum { LS_DATABASE_FORMAT = 1 };

typedef struct ls_database ls_database;

/* Good only during the reply. */
typedef struct ls_row {
    const char *error; /* or NULL */
    bool found;
    int64_t seq;
    const char *key;
    ls_bytes value;
} ls_row;

/* May be NULL, where a failure does not matter. */
typedef void ls_reply(void *context, const ls_row *row);

/* A file from a newer release is refused untouched. */
ls_database *ls_database_open(uv_loop_t *loop, const char *path, ls_error *error);
/* How many calls have not replied. Whoever acts for a peer refuses when they are many. */
size_t ls_database_backlog(const ls_database *database);
/* Only with no backlog. Accepts NULL. */
void ls_database_close(ls_database *database);

void ls_database_get_save(ls_database *database, const char *name, ls_reply *reply, void *context);
void ls_database_put_save(ls_database *database, const char *name, ls_bytes progress,
                          ls_reply *reply, void *context);

/* A room's first result stands. A new one waits in the outbox if it is `to_deliver`. */
void ls_database_put_result(ls_database *database, const char *room, ls_bytes document,
                            bool to_deliver, ls_reply *reply, void *context);
void ls_database_get_result(ls_database *database, const char *room, ls_reply *reply,
                            void *context);

/* The oldest result in the outbox after `after_seq`, which may be 0: its `key` is the room. */
void ls_database_next_undelivered(ls_database *database, int64_t after_seq, ls_reply *reply,
                                  void *context);
void ls_database_mark_delivered(ls_database *database, int64_t seq);

/* An answer is kept for a day. */
void ls_database_put_answer(ls_database *database, const char *key, ls_bytes answer,
                            ls_reply *reply, void *context);
void ls_database_get_answer(ls_database *database, const char *key, ls_reply *reply, void *context);
