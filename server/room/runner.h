/* One match of a room's game, wherever it runs: in the daemon, in a worker, or in a test.
 *
 * The room asks one thing at a time, and reads the answer here. A runner that has none by the time
 * `ask` returns calls ls_room_wake when it has, or when its match is gone. */
#pragma once

#include "worker/request.h"

typedef enum ls_runner_state {
    LS_RUNNER_IDLE,
    LS_RUNNER_BUSY,     /* the room sets this, and then asks */
    LS_RUNNER_ANSWERED, /* the room reads `response`, and sets LS_RUNNER_IDLE */
    /* The match is gone, as `fault` says, whether anything was asked or not. Only close it. */
    LS_RUNNER_FAILED,
    LS_RUNNER_LOST, /* through another match's fault */
} ls_runner_state;

typedef struct ls_runner {
    /* What `request` points to is good only during the call. */
    void (*ask)(struct ls_runner *runner, const ls_request *request);
    /* In any state. Frees the runner. */
    void (*close)(struct ls_runner *runner);
    struct ls_room *room; /* to wake; one that takes over the match puts itself here */

    ls_runner_state state;
    ls_response response; /* the room may take over its data */
    uint64_t save_us;     /* how long the last save took */
    ls_game_fault fault;
} ls_runner;
