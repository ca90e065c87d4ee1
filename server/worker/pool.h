/* The daemon's workers: starts them for the rooms' runners, watches them, and reaps them. Nothing
 * here waits for a worker, or believes what one says of a length. */
#pragma once

#include <uv.h>

#include "room/room.h"

typedef struct ls_workers ls_workers;

ls_workers *ls_workers_open(uv_loop_t *loop, uint32_t rooms_per_worker);
/* Once every runner is closed. Kills the workers that are left, and frees itself on the loop. */
void ls_workers_close(ls_workers *workers);

/* For a room whose content is a remote game's. Gives NULL while no worker can be started; if
 * that goes on for long, a runner that has failed. */
ls_runner *ls_workers_open_runner(ls_workers *workers, ls_room *room, bool alone);

/* Sends what has been asked, with one write for all the rooms of a worker. Call it before the loop
 * waits. */
void ls_workers_flush(ls_workers *workers);

/* The figures of usage are up to a second old. */
typedef struct ls_workers_status {
    uint32_t running;
    uint64_t bytes;
    /* Since the start. */
    uint64_t started, failed;
    uint64_t cpu_ns;
    uint64_t steps, step_cpu_ns; /* of those seconds in which a worker was not loading a match */
} ls_workers_status;

ls_workers_status ls_workers_status_of(const ls_workers *workers);

/* Good only during the visit. */
typedef struct ls_worker_info {
    int pid;
    bool serving; /* or else it is on its way out */
    uint64_t cpu_ns, bytes;
    const ls_room *const *rooms; /* one for each of its matches */
    size_t room_count;
} ls_worker_info;

typedef void ls_worker_visitor(void *context, const ls_worker_info *worker);

void ls_workers_each(const ls_workers *workers, ls_worker_visitor *visit, void *context);
