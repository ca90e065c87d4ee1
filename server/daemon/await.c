/* Calls back those who wait for a room's next frame. */
#include <string.h>

#include "base/memory.h"
#include "daemon/state.h"

/* A room under LS_LATE_WAIT may be held for much longer. */
enum { PATIENCE_MS = 1000 };

typedef struct ls_waiter {
    char room[LS_ROOM_ID_BYTES];
    uint32_t frame;
    uint64_t until_ms;
    void (*done)(void *context);
    void *context;
    struct ls_waiter *next;
} waiter;

static bool still_waits(const ls_daemon *daemon, const waiter *who)
{
    const ls_room *room = ls_lobby_find(daemon->parts.lobby, who->room);
    return room && ls_room_info_of(room)->frame == who->frame && !daemon->stopped &&
           uv_now(daemon->loop) < who->until_ms;
}

void ls_daemon_release_waiters(ls_daemon *daemon)
{
    for (waiter **link = &daemon->waiters; *link;) {
        waiter *who = *link;
        if (still_waits(daemon, who)) {
            link = &who->next;
            continue;
        }
        *link = who->next;
        who->done(who->context);
        free(who);
    }
    if (!daemon->waiters)
        uv_check_stop(&daemon->after_turn);
}

static void after_turn(uv_check_t *handle)
{
    ls_daemon_release_waiters(LS_OWNER(handle, ls_daemon, after_turn));
}

void ls_daemon_await_frame(ls_daemon *daemon, const ls_room *room, void (*done)(void *context),
                           void *context)
{
    const ls_room_info *info = ls_room_info_of(room);
    waiter *who = ls_alloc(1, sizeof *who);
    *who = (waiter){"",   info->frame, uv_now(daemon->loop) + PATIENCE_MS,
                    done, context,     daemon->waiters};
    memcpy(who->room, info->id, sizeof who->room);
    daemon->waiters = who;
    uv_check_start(&daemon->after_turn, after_turn);
}
