/* Rooms of bench_game.c on a trial's daemon, each with one bot that times its frames. */
#pragma once

#include "bots/trial.h"

/* Zeroed, it has none. It must not move, and must outlive the trial. */
typedef struct ls_timed_rooms {
    uint32_t count;
    ls_bot_group *bots;
    ls_words tickets;
    struct ls_last_frame *last; /* of each room */

    /* Over all the rooms, since they were ordered or last reset. */
    uint64_t frames;
    uint64_t skips;  /* times that a frame was passed over */
    uint64_t gap_us; /* the longest between two frames of a room */
} ls_timed_rooms;

/* Opens a trial whose daemon runs that game. `flags` end with NULL. */
bool ls_bench_trial_open(ls_trial *trial, const char *const *flags, ls_error *error);

/* Orders them, and sends their bots in. It does not wait for them to start. */
bool ls_timed_rooms_order(ls_timed_rooms *rooms, ls_trial *trial, uint32_t count, const char *world,
                          ls_error *error);
/* Waits until each has run that many new frames since the last reset. */
bool ls_timed_rooms_await(ls_timed_rooms *rooms, ls_trial *trial, uint32_t frames, ls_error *error);
void ls_timed_rooms_reset(ls_timed_rooms *rooms);
void ls_timed_rooms_free(ls_timed_rooms *rooms);

/* What a daemon and its workers are using. */
typedef struct ls_server_usage {
    double cpu_us; /* of the daemon, and of the workers that are alive */
    uint32_t workers;
    pid_t a_worker;
    double worker_bytes; /* summed; a page that several processes share counts in part for each */
} ls_server_usage;

ls_server_usage ls_server_usage_of(pid_t daemon);
