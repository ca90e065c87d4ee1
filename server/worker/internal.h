/* What the files of the pool share: worker.c speaks to one worker, and pool.c keeps them all. */
#pragma once

#include "worker/output.h"
#include "worker/pool.h"
#include "worker/remote.h"

typedef enum ls_worker_state {
    LS_WORKER_SERVING,
    LS_WORKER_DYING,   /* its runners wait to learn how it ended */
    LS_WORKER_RETIRED, /* it has no runners, and is only waited for */
} ls_worker_state;

typedef struct ls_worker {
    ls_workers *pool;
    ls_worker_state state;
    ls_process process;
    uv_poll_t responses, requests, printed;
    int open_handles;
    ls_worker_output output;

    const ls_content *content; /* of all its matches, whose rooms keep it */
    bool alone, greeted;
    struct ls_worker_runner *runners;
    uint32_t runner_count, last_match;
    uint32_t owed; /* answers */
    bool unsent;
    struct ls_worker *next_unsent;

    bool answered;   /* since it was last checked */
    uint32_t checks; /* since it came to this state */
    ls_process_usage usage;
    uint32_t steps; /* since that was measured */
    bool loaded;    /* a match, since then */
} ls_worker;

struct ls_workers {
    uv_loop_t *loop;
    uint32_t rooms_per_worker;
    uv_timer_t timer;
    uv_signal_t child_ended;
    int open_handles;
    ls_worker **at;
    size_t count, capacity;
    ls_worker *unsent;
    uint64_t failing_since_ms; /* since when no worker could be started, or 0 */
    ls_workers_status status;
};

/* worker.c */
ls_worker *ls_worker_start(ls_workers *pool, const ls_room_info *room, ls_error *error);
/* With no worker, the runner has failed with that cause. */
ls_runner *ls_worker_add_runner(ls_worker *worker, ls_room *room, const char *cause);
/* Gives `runner_count` of them. */
void ls_worker_list_rooms(const ls_worker *worker, const ls_room **rooms);
void ls_worker_send(ls_worker *worker);
void ls_worker_read_on(ls_worker *worker);
/* Kills it, and fails its runners. If `in_hook`, the match whose hook it was in is blamed. */
void ls_worker_fail(ls_worker *worker, const char *cause, bool in_hook);
/* Frees a retired one, on the loop. */
void ls_worker_close(ls_worker *worker);
