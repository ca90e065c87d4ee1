/* Many bots on one loop, each with its own socket, and their summed statistics. They arrive a few
 * at a time, as a server wants from one address. */
#pragma once

#include "base/options.h"
#include "bot/stats.h"

typedef struct ls_bot_group ls_bot_group;

/* All that it points to must outlive the group. */
typedef struct ls_bot_group_config {
    ls_bot_plan plan; /* every bot's, but for its number, seeds, ticket and honesty */
    uint32_t count;
    uint32_t cheats;  /* the first so many */
    uint32_t drops;   /* only the last so many keep the plan's `away_ms` */
    ls_words tickets; /* one for each bot, or none */
    bool light;       /* see light.h */
    bool again;       /* after each match a bot queues for another, until the group is stopped */

    /* All optional, and none may stop the group or call its bots. */
    void (*planning)(void *context, ls_bot_plan *plan); /* may alter a bot before it starts */
    void (*frame)(void *context, const ls_bot *bot, const ls_frame *frame);
    /* `failure` is ls_bot_stats_change's. */
    void (*changed)(void *context, const ls_bot *bot, const ls_client_status *before,
                    const char *failure);
    void (*done)(void *context); /* the last bot has gone */
    void *context;
} ls_bot_group_config;

/* Raises the process's limit on open files as far as the bots need. */
ls_bot_group *ls_bot_group_start(uv_loop_t *loop, const ls_bot_group_config *config,
                                 ls_error *error);
/* Every bot leaves, and `done` is called, unless it has been. */
void ls_bot_group_stop(ls_bot_group *group);
/* Once it is done and the loop has run dry. Takes NULL. */
void ls_bot_group_free(ls_bot_group *group);

const ls_bot_stats *ls_bot_group_stats(const ls_bot_group *group);
/* NULL between its matches. Good until the loop runs on. */
ls_bot *ls_bot_group_at(const ls_bot_group *group, uint32_t number);
/* How many are in that state. */
uint32_t ls_bot_group_count(const ls_bot_group *group, ls_client_state state);

/* False, with the way out, if the process may not have that many sockets. */
bool ls_allow_sockets(uint32_t count, ls_error *error);
