#include "bot/soak.h"

#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"
#include "bot/recorder.h"

enum {
    TICK_MS = 100,
    FAULT_EVERY_MS = 20000, /* for each bot, on average */
    MAX_SHORT_FREEZE_MS = 2000,
    LONG_FREEZE_MS = 6000, /* long enough that a server takes the player for gone */
    MAX_LOSS_PPM = 50000,
    MAX_DELAY_MS = 100,
    MAX_JITTER_MS = 20,
    MIN_PROGRESS_MS = 1000,
    MAX_PROGRESS_MS = 10000,
};

typedef struct soaked_bot {
    ls_bot_recorder *recorder; /* shared with the others in its room */
    char room[32];
    uint64_t no_fault_until_ms;
} soaked_bot;

struct ls_soak {
    ls_bot_group *group;
    uv_timer_t timer;
    ls_random random;
    uint64_t start_ms, progress_ms;
    uint32_t time_ms;
    uint64_t faults;
    uint32_t count;
    soaked_bot *bots;
};

void ls_soak_plan(ls_soak *soak, ls_bot_plan *plan)
{
    ls_impairment *link = &plan->impairment;
    soak->bots[plan->number].no_fault_until_ms = 0;
    ls_random random = ls_random_seeded(link->seed);
    if (ls_impairs(link) || ls_random_below(&random, 4) == 0)
        return;
    link->loss_ppm = ls_random_below(&random, MAX_LOSS_PPM + 1);
    link->delay_ms = ls_random_below(&random, MAX_DELAY_MS + 1);
    link->jitter_ms = ls_random_below(&random, MAX_JITTER_MS + 1);
}

static const soaked_bot *find_in_room(const ls_soak *soak, const char *room)
{
    for (uint32_t i = 0; i < soak->count; i++)
        if (soak->bots[i].recorder && strcmp(soak->bots[i].room, room) == 0)
            return &soak->bots[i];
    return NULL;
}

void ls_soak_frame(ls_soak *soak, const ls_bot *bot, const ls_frame *frame)
{
    soaked_bot *own = &soak->bots[bot->plan.number];
    if (!own->recorder) {
        const soaked_bot *other = find_in_room(soak, bot->status.room);
        own->recorder = other ? other->recorder : ls_bot_recorder_new(bot);
        memcpy(own->room, bot->status.room, sizeof own->room);
    }
    ls_bot_recorder_frame(own->recorder, bot, frame);
}

static void write_recording(const ls_bot_recorder *recorder, const char *room)
{
    ls_error error;
    if (ls_bot_recorder_write(recorder, &error))
        ls_complain("soak: room %s had a desync; kept %s.lsr and %s.jsonl", room,
                    ls_bot_recorder_name(recorder), ls_bot_recorder_name(recorder));
    else
        ls_complain("soak: room %s had a desync, but cannot keep %s", room, error.text);
}

void ls_soak_change(ls_soak *soak, const ls_bot *bot, const ls_client_status *before)
{
    soaked_bot *own = &soak->bots[bot->plan.number];
    ls_bot_recorder *recorder = own->recorder;
    if (recorder && bot->status.desyncs > before->desyncs)
        ls_bot_recorder_desync(recorder, bot, before->frame);
    if (!recorder || bot->outcome == LS_BOT_BUSY)
        return;
    own->recorder = NULL;
    if (find_in_room(soak, own->room))
        return;
    if (ls_bot_recorder_has_desync(recorder))
        write_recording(recorder, own->room);
    ls_bot_recorder_free(recorder);
}

/* One at a time, with a calm between them in which the bot must recover. */
static void inject_fault(ls_soak *soak, ls_bot *bot, uint64_t now_ms)
{
    soaked_bot *own = &soak->bots[bot->plan.number];
    if (bot->status.state != LS_CLIENT_PLAYING || now_ms < own->no_fault_until_ms ||
        ls_random_below(&soak->random, FAULT_EVERY_MS / TICK_MS) != 0)
        return;
    soak->faults++;
    own->no_fault_until_ms = now_ms + 2ULL * LONG_FREEZE_MS;
    uint32_t kind = ls_random_below(&soak->random, 9);
    if (kind == 0)
        ls_bot_freeze(bot, LONG_FREEZE_MS);
    else if (kind == 1)
        ls_bot_drop_out(bot, LONG_FREEZE_MS);
    else if (kind <= 4)
        ls_bot_change_address(bot);
    else
        ls_bot_freeze(bot, ls_random_below(&soak->random, MAX_SHORT_FREEZE_MS));
}

static void show_progress(const ls_soak *soak, uint64_t passed_ms)
{
    const ls_bot_stats *stats = ls_bot_group_stats(soak->group);
    ls_complain("soak: %" PRIu64 " of %u s: %u playing, %zu matches, %" PRIu64 " frames, %" PRIu64
                " faults, %" PRIu64 " reconnects, %" PRIu64 " desyncs, %" PRIu64 " failed",
                passed_ms / 1000, soak->time_ms / 1000,
                ls_bot_group_count(soak->group, LS_CLIENT_PLAYING), stats->room_count,
                stats->frames, soak->faults, stats->reconnects, stats->desyncs, stats->failures);
}

static void on_tick(uv_timer_t *timer)
{
    ls_soak *soak = timer->data;
    uint64_t now_ms = uv_now(timer->loop), passed_ms = now_ms - soak->start_ms;
    if (passed_ms >= soak->progress_ms) {
        uint32_t every_ms = LS_CLAMP(soak->time_ms / 10, MIN_PROGRESS_MS, MAX_PROGRESS_MS);
        soak->progress_ms = (passed_ms / every_ms + 1) * every_ms;
        show_progress(soak, passed_ms);
    }
    if (passed_ms >= soak->time_ms) {
        ls_bot_group_stop(soak->group);
        return;
    }
    for (uint32_t i = 0; i < soak->count; i++)
        if (ls_bot_group_at(soak->group, i))
            inject_fault(soak, ls_bot_group_at(soak->group, i), now_ms);
}

ls_soak *ls_soak_start(uv_loop_t *loop, ls_bot_group *group, const ls_bot_group_config *config,
                       uint32_t time_ms)
{
    ls_soak *soak = ls_alloc(1, sizeof *soak);
    *soak = (ls_soak){
        .group = group,
        .random = ls_random_seeded(~config->plan.seed),
        .start_ms = uv_now(loop),
        .progress_ms = MIN_PROGRESS_MS,
        .time_ms = time_ms,
        .count = config->count,
        .bots = ls_alloc(config->count, sizeof(soaked_bot)),
    };
    uv_timer_init(loop, &soak->timer);
    soak->timer.data = soak;
    uv_timer_start(&soak->timer, on_tick, TICK_MS, TICK_MS);
    return soak;
}

void ls_soak_stop(ls_soak *soak)
{
    uv_close((uv_handle_t *)&soak->timer, NULL);
}

void ls_soak_free(ls_soak *soak)
{
    if (soak)
        free(soak->bots);
    free(soak);
}
