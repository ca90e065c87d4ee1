/* Runs blocking jobs on libuv's thread pool, one at a time and in order. So a queue needs no locks
 * for what only its jobs touch, and a stalled one holds no more than one of the pool's threads. */
#pragma once

#include <stdbool.h>
#include <uv.h>

/* The first member of the caller's own struct. */
typedef struct ls_job {
    void (*work)(struct ls_job *job); /* on the pool */
    void (*done)(struct ls_job *job); /* on the loop afterwards; may free the job, or add others */
    struct ls_job *next;
} ls_job;

/* Start from `{.loop = loop}`. While it has jobs it must not move, and keeps the loop alive. */
typedef struct ls_work_queue {
    uv_loop_t *loop;
    size_t count; /* jobs that are not done */
    ls_job *running, *first, *last;
    uv_work_t request;
} ls_work_queue;

void ls_work_queue_add(ls_work_queue *queue, ls_job *job);
