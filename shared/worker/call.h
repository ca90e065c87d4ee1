/* A worker with one match, whose answers are waited for. That suits a tool, or a thread of the
 * daemon's pool. */
#pragma once

#include <stdatomic.h>

#include "worker/process.h"

/* Zero it, and perhaps set `cancelled`. */
typedef struct ls_worker_call {
    const atomic_bool *cancelled; /* another thread sets this to end the wait, and the worker */
    ls_process process;
    ls_response response;
    bool failed; /* for good: the worker is gone, and `fault` says how */
    bool hung;
    ls_game_fault fault;
    ls_buffer printed; /* the last of what a quiet worker printed */
} ls_worker_call;

/* Starts the worker, and gives its greeting, which is good until the next call. */
bool ls_worker_call_start(ls_worker_call *call, const ls_program *program, int content,
                          ls_bytes *greeting);
/* False if the worker has failed, and the response is then empty. */
bool ls_worker_call_ask(ls_worker_call *call, const ls_request *request);
/* Ends the worker for a fault that only the caller can see. Gives false. */
bool ls_worker_call_fail(ls_worker_call *call, ls_hook hook, const char *cause);
/* Appends the last line that the worker printed, if any, to what is said of its failure. */
void ls_worker_call_quote(const ls_worker_call *call, ls_error *error);
/* Gives the worker a moment to destroy its match, and reaps it. */
void ls_worker_call_end(ls_worker_call *call);
