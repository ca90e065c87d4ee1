/* Posts each stored result to the studio's URL, at least once: a result leaves the outbox only
 * after a 2xx answer, so a restart sends the rest. One is in flight at a time. After a failure it
 * waits, twice as long each time, and goes on to the next, so that a result which the receiver
 * always refuses holds up no other.
 *
 * The members of a fleet share one outbox, and look now and then for what another has left. */
#pragma once

#include <uv.h>

#include "base/error.h"

typedef struct ls_database ls_database;
typedef struct ls_deliverer ls_deliverer;

typedef struct ls_delivery_config {
    const char *url;
    ls_database *database;
    uint32_t first_wait_ms; /* 0 for 1 s; the longest wait is 256 times this */
    const char *member;     /* its id, in a fleet; or NULL. Not copied */
} ls_delivery_config;

typedef struct ls_delivery_totals {
    uint64_t delivered, failures;
} ls_delivery_totals;

/* Begins with what the outbox holds already. */
ls_deliverer *ls_delivery_start(uv_loop_t *loop, const ls_delivery_config *config, ls_error *error);

/* The rest take NULL. This one says that a result has been stored. */
void ls_delivery_wake(ls_deliverer *delivery);
/* For a server that is about to stop: tries now, and again with each new result, however long the
 * wait has grown. */
void ls_delivery_hurry(ls_deliverer *delivery);
/* False once the outbox is empty or the receiver is failing: a drained server need wait no more. */
bool ls_delivery_is_busy(const ls_deliverer *delivery);
ls_delivery_totals ls_delivery_totals_of(const ls_deliverer *delivery);
/* Before the database is closed. The memory goes as the loop runs on. */
void ls_delivery_close(ls_deliverer *delivery);
