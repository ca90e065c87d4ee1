/* What it costs to run a room's game in a worker. */
#include <stdio.h>

#include "bench/bench.h"
#include "bench/meter.h"
#include "bench/rooms.h"

enum { SHARING_ROOMS = 16, SETTLE_FRAMES = 30 };

typedef struct cost {
    double frame_us, room_bytes;
} cost;

static bool read_cost(ls_trial *trial, ls_timed_rooms *rooms, uint32_t seconds, cost *got,
                      ls_error *error)
{
    double before_us = ls_server_usage_of(trial->daemon).cpu_us;
    ls_timed_rooms_reset(rooms);
    if (!ls_trial_pass(trial, seconds * 1000ULL, error))
        return false;
    ls_server_usage after = ls_server_usage_of(trial->daemon);
    *got = (cost){(after.cpu_us - before_us) / (double)rooms->frames,
                  after.worker_bytes / rooms->count};
    return rooms->frames > 0 || LS_FAIL(error, "the players got no frames");
}

static bool measure(uint32_t count, uint32_t per_worker, uint32_t seconds, cost *got,
                    ls_error *error)
{
    char sharing[32];
    snprintf(sharing, sizeof sharing, "--rooms-per-worker=%u", per_worker);
    ls_trial trial;
    ls_timed_rooms rooms = {0};
    bool measured = ls_bench_trial_open(&trial, (const char *[]){sharing, NULL}, error) &&
                    ls_timed_rooms_order(&rooms, &trial, count, "plain", error) &&
                    ls_timed_rooms_await(&rooms, &trial, SETTLE_FRAMES, error) &&
                    read_cost(&trial, &rooms, seconds, got, error);
    ls_trial_close(&trial);
    ls_timed_rooms_free(&rooms);
    return measured;
}

bool ls_bench_workers(ls_bench *bench, ls_error *error)
{
    ls_bench_load asked = ls_bench_load_of(bench);
    uint32_t rooms = asked.players / LS_METER_ROOM_SIZE;
    cost inside, alone, sharing;
    if (!measure(rooms, 0, asked.seconds, &inside, error) ||
        !measure(rooms, 1, asked.seconds, &alone, error) ||
        !measure(rooms, SHARING_ROOMS, asked.seconds, &sharing, error))
        return false;
    ls_bench_report(bench, "rooms", rooms, "of one player, and a game that does next to nothing");
    ls_bench_report(bench, "in_daemon_us", inside.frame_us,
                    "CPU for a room's frame, with no workers");
    ls_bench_report(bench, "alone_adds_us", alone.frame_us - inside.frame_us,
                    "more, with a worker for each room");
    ls_bench_report(bench, "sharing_adds_us", sharing.frame_us - inside.frame_us,
                    "more, with 16 rooms in a worker");
    ls_bench_report(bench, "alone_adds_kb", alone.room_bytes / 1024,
                    "memory for a room, in a worker of its own");
    ls_bench_report(bench, "sharing_adds_kb", sharing.room_bytes / 1024, "in a worker of 16");
    return true;
}
