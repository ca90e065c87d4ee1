/* Calls back those who wait for a room's next frame, its move or its result, or for the journals.
 */
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "daemon/state.h"

enum {
    FRAME_PATIENCE_MS = 1000, /* a room under LS_LATE_WAIT may be held for much longer */
    END_PATIENCE_MS = 20000,
};

typedef struct ls_waiter {
    char room[LS_ROOM_ID_BYTES];
    enum { FOR_FRAME, FOR_END, FOR_MOVE, FOR_JOURNALS } kind;
    uint32_t frame;
    uint64_t until_ms;
    void (*done)(void *context);
    void *context;
    struct ls_waiter *next;
} waiter;

/* A match that the disk has refused may take any time. */
static bool is_being_filed(const ls_daemon *daemon, const char *room)
{
    for (const ls_hosted_room *hosted = daemon->hosted_rooms; hosted; hosted = hosted->next)
        if (strcmp(hosted->outcome.room, room) == 0)
            return hosted->ended && !hosted->save_failed;
    return ls_archive_is_pending(daemon->archive, room);
}

static bool still_waits(const ls_daemon *daemon, const waiter *who)
{
    if (who->kind == FOR_JOURNALS)
        return ls_daemon_is_reading_journals(daemon);
    if (daemon->stopped || uv_now(daemon->loop) >= who->until_ms)
        return false;
    if (who->kind == FOR_MOVE)
        return ls_member_is_moving(daemon->fleet.member, who->room);
    const ls_room *room = ls_lobby_find(daemon->lobby, who->room);
    if (who->kind == FOR_END)
        return room || is_being_filed(daemon, who->room);
    return room && ls_room_info_of(room)->frame == who->frame;
}

bool ls_daemon_release_waiters(ls_daemon *daemon)
{
    bool any = false;
    for (waiter **link = &daemon->waiters; *link;) {
        waiter *who = *link;
        if (still_waits(daemon, who)) {
            link = &who->next;
            continue;
        }
        *link = who->next;
        who->done(who->context);
        free(who);
        any = true;
    }
    return any;
}

static void add(ls_daemon *daemon, const char *room, uint64_t patience_ms, waiter wish)
{
    waiter *who = ls_alloc(1, sizeof *who);
    *who = wish;
    ls_text_copy(who->room, sizeof who->room, room);
    who->until_ms = uv_now(daemon->loop) + patience_ms;
    who->next = daemon->waiters;
    daemon->waiters = who;
}

void ls_daemon_await_frame(ls_daemon *daemon, const ls_room *room, void (*done)(void *context),
                           void *context)
{
    const ls_room_info *info = ls_room_info_of(room);
    add(daemon, info->id, FRAME_PATIENCE_MS,
        (waiter){.frame = info->frame, .done = done, .context = context});
}

void ls_daemon_await_end(ls_daemon *daemon, const char *room, void (*done)(void *context),
                         void *context)
{
    add(daemon, room, END_PATIENCE_MS, (waiter){.kind = FOR_END, .done = done, .context = context});
}

void ls_daemon_await_move(ls_daemon *daemon, const char *room, void (*done)(void *context),
                          void *context)
{
    add(daemon, room, END_PATIENCE_MS,
        (waiter){.kind = FOR_MOVE, .done = done, .context = context});
}

void ls_daemon_await_journals(ls_daemon *daemon, void (*done)(void *context), void *context)
{
    add(daemon, "", 0, (waiter){.kind = FOR_JOURNALS, .done = done, .context = context});
}
