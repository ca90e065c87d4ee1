/* What one room's game can do to another room: a bystander plays beside rooms in trouble. */
#include <stdio.h>

#include "base/memory.h"
#include "bench/bench.h"
#include "bench/meter.h"
#include "bench/rooms.h"

enum { SETTLE_FRAMES = 15 };

typedef struct trouble {
    const char *key, *world, *meaning;
    uint32_t rooms;
    uint32_t frames; /* after which it has surely happened; 0 if it ends its room */
} trouble;

static const trouble troubles[] = {
    {"spike", "spike=400", "beside a step of 400 ms", 1, 61},
    {"load", "load=2000", "beside a room that loads for 2 s", 1, 1},
    {"crash", "crash=15", "beside a room that crashes, twice", 1},
    {"hang", "hang=15", "beside a room that hangs, twice", 1},
    {"heavy", "cost=2000", "beside rooms with steps of 2 ms", 18, 30},
};

typedef struct scene {
    ls_trial trial;
    ls_timed_rooms bystander, troubled;
} scene;

static bool await_failure(scene *run, ls_error *error)
{
    run->trial.tolerant = true;
    return ls_trial_event(&run->trial, "game_fault", error) &&
           ls_trial_event(&run->trial, "room_ended", error);
}

/* Counts the cores that the server uses meanwhile, and whether the rooms keep their rate. */
static bool measure_load(ls_bench *bench, scene *run, uint32_t seconds, ls_error *error)
{
    ls_timed_rooms_reset(&run->troubled);
    double before_us = ls_server_usage_of(run->trial.daemon).cpu_us;
    uint64_t start_us = ls_client_now_us();
    if (!ls_trial_pass(&run->trial, seconds * 1000ULL, error))
        return false;
    double passed_us = (double)(ls_client_now_us() - start_us);
    double used_us = ls_server_usage_of(run->trial.daemon).cpu_us - before_us;
    ls_bench_report(bench, "heavy_rooms", run->troubled.count, "with steps of 2 ms");
    ls_bench_report(bench, "heavy_cores", used_us / passed_us, "that the server uses for them");
    ls_bench_report(bench, "heavy_hz",
                    (double)run->troubled.frames / run->troubled.count * 1e6 / passed_us,
                    "their frames a second, of 30");
    return true;
}

static bool play(ls_bench *bench, scene *run, const trouble *kind, ls_error *error)
{
    ls_bench_load asked = ls_bench_load_of(bench);
    uint32_t rooms = LS_MIN(kind->rooms, asked.players / LS_METER_ROOM_SIZE);
    if (!ls_timed_rooms_order(&run->bystander, &run->trial, 1, "plain", error) ||
        !ls_timed_rooms_await(&run->bystander, &run->trial, SETTLE_FRAMES, error))
        return false;
    ls_timed_rooms_reset(&run->bystander);
    if (!ls_timed_rooms_order(&run->troubled, &run->trial, rooms, kind->world, error) ||
        !(kind->frames ? ls_timed_rooms_await(&run->troubled, &run->trial, kind->frames, error)
                       : await_failure(run, error)) ||
        (kind->rooms > 1 && !measure_load(bench, run, asked.seconds, error)))
        return false;

    /* A gap is known only once the frame after it has come. */
    uint32_t more = (uint32_t)run->bystander.frames + SETTLE_FRAMES;
    return ls_timed_rooms_await(&run->bystander, &run->trial, more, error);
}

static bool measure(ls_bench *bench, const trouble *kind, uint64_t *reconnects, ls_error *error)
{
    /* Only a room that is to fail gets the short limit: on a busy machine a spike can reach it. */
    const char *const flags[] = {kind->frames ? NULL : "--step-limit=1s", NULL};
    scene run = {0};
    bool measured = ls_bench_trial_open(&run.trial, flags, error) && play(bench, &run, kind, error);
    if (measured) {
        char key[32];
        snprintf(key, sizeof key, "%s_gap_ms", kind->key);
        ls_bench_report(bench, key, (double)run.bystander.gap_us / 1000, kind->meaning);
        *reconnects += ls_bot_group_stats(run.bystander.bots)->reconnects;
    }
    ls_trial_close(&run.trial);
    ls_timed_rooms_free(&run.bystander);
    ls_timed_rooms_free(&run.troubled);
    return measured || LS_FAIL(error, "%s: %s", kind->key, error->text);
}

bool ls_bench_isolation(ls_bench *bench, ls_error *error)
{
    uint64_t reconnects = 0;
    for (size_t i = 0; i < LS_COUNT(troubles); i++)
        if (!measure(bench, &troubles[i], &reconnects, error))
            return false;
    ls_bench_report(bench, "reconnects", (double)reconnects, "of the bystander, in all of these");
    return true;
}
