/* One headless player in one match: a client on a libuv loop, which plays by the game's
 * `bot_input` and wakes only when its socket is readable or it has work due. */
#pragma once

#include <uv.h>

#include "session/driver.h"

typedef struct ls_bot ls_bot;

typedef enum ls_bot_outcome {
    LS_BOT_BUSY,
    LS_BOT_FINISHED,     /* it ran the match's last frame */
    LS_BOT_LEFT,         /* early, as it was told to; or it was frozen until the match was over */
    LS_BOT_LOST,         /* it had a room, and was removed or could not get back */
    LS_BOT_NOT_ADMITTED, /* it never had one */
    LS_BOT_OUTCOMES,
} ls_bot_outcome;

/* The strings must outlive the bot. */
typedef struct ls_bot_plan {
    uint32_t number; /* its index in its group, from 0, which also names it */
    const char *server, *ticket;
    ls_content *content;
    ls_impairment impairment; /* all zero for a clean link */
    int32_t buffer_frames;
    uint32_t rollback_frames;
    uint64_t seed;
    bool cheats;      /* soon after it starts to play, until it is caught */
    uint32_t away_ms; /* if set, it soon drops out for this long */
    /* If set, it leaves after playing this long, and waits no longer than this for a room. */
    uint32_t stay_ms;
} ls_bot_plan;

typedef struct ls_bot_events {
    /* After each step; `status` is up to date. */
    void (*frame)(void *context, ls_bot *bot, const ls_frame *frame);
    /* After each update, and on leaving. The last has an outcome, and the bot is then freed. */
    void (*changed)(void *context, ls_bot *bot, const ls_client_status *before);
    void *context;
} ls_bot_events;

/* Read-only. */
struct ls_bot {
    ls_bot_plan plan;
    char name[24];
    ls_client *client;
    ls_client_status status;
    ls_bot_outcome outcome;
    uint32_t frames_run;
    uint64_t began_us;      /* when it ran the first of those */
    uint64_t stepped_us;    /* and the last */
    uint32_t checked_frame; /* the one that `status.checksum` is of */

    ls_bot_events events;
    ls_bot_memory memory;
    ls_buffer command; /* that the client has yet to accept */
    uint64_t leave_us, thawed_us;
    uint32_t cheated_connections;
    bool has_dropped_out;
    uv_timer_t timer;
    uv_poll_t *poll; /* NULL while frozen */
};

/* No event comes before it returns. */
ls_bot *ls_bot_start(uv_loop_t *loop, const ls_bot_plan *plan, const ls_bot_events *events,
                     ls_error *error);

static inline bool ls_impairs(const ls_impairment *link)
{
    return link->loss_ppm || link->delay_ms || link->jitter_ms;
}

static inline bool ls_bot_has_room(const ls_bot *bot)
{
    return bot->status.room[0] != '\0';
}

/* None of these may be called from the bot's own events. */

/* It leaves the match now. */
void ls_bot_leave(ls_bot *bot);
/* It neither reads nor sends for that long, like a process that is stopped. */
void ls_bot_freeze(ls_bot *bot, uint32_t time_ms);
/* The same, and it then comes back with no state, like a process that has crashed. */
void ls_bot_drop_out(ls_bot *bot, uint32_t time_ms);
/* Its datagrams come from another port from now on, and the client is not told: what a NAT does. */
void ls_bot_change_address(ls_bot *bot);
