/* Carries out requests on one match, in this process. A worker does that for its daemon, and the
 * daemon for the games that it runs itself. */
#pragma once

#include "worker/request.h"

/* What a process is doing. A worker keeps it where its parent can read it, even after a crash. */
typedef struct ls_activity {
    uint32_t serial; /* changes with each call of a hook */
    uint32_t hook;   /* an ls_hook; LS_HOOK_NONE between requests */
    uint32_t match;
    uint32_t frame;
} ls_activity;

static inline void ls_activity_enter(volatile ls_activity *activity, ls_hook hook, uint32_t frame)
{
    activity->hook = hook;
    activity->frame = frame;
    activity->serial++;
}

/* Set the first two, and zero the rest. */
typedef struct ls_executor {
    ls_content *content;
    volatile ls_activity *activity;
    ls_match *match;
    bool hashed;           /* the state has not changed since a checksum saved it */
    ls_baseline *baseline; /* for as long as the match */
} ls_executor;

/* The first request is CREATE. After that is refused, or after DESTROY, none follows. */
void ls_execute(ls_executor *executor, const ls_request *request, ls_response *response);

/* The frame that it is running, or is at. */
static inline uint32_t ls_executor_frame(const ls_executor *executor)
{
    return executor->baseline ? executor->baseline->number : 0;
}
