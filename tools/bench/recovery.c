/* What it costs to survive: a worker that is killed, a restart with slow rooms, and the disk that a
 * large state takes. */
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "bench/bench.h"
#include "bench/meter.h"
#include "bench/rooms.h"
#include "replay/file.h"

enum { SETTLE_FRAMES = 30, SLOW_ROOMS = 64, POLL_MS = 5 };

typedef struct scene {
    ls_bench *bench;
    ls_trial trial;
    ls_timed_rooms rooms;
} scene;

static bool start_rooms(scene *run, uint32_t count, const char *world, ls_error *error)
{
    bool started = ls_timed_rooms_order(&run->rooms, &run->trial, count, world, error) &&
                   ls_timed_rooms_await(&run->rooms, &run->trial, SETTLE_FRAMES, error);
    ls_timed_rooms_reset(&run->rooms);
    return started;
}

static bool kill_worker(scene *run, ls_error *error)
{
    if (!start_rooms(run, 1, "plain", error))
        return false;
    ls_server_usage usage = ls_server_usage_of(run->trial.daemon);
    if (usage.workers != 1)
        return LS_FAIL(error, "one room has %u workers", usage.workers);
    kill(usage.a_worker, SIGKILL);
    if (!ls_timed_rooms_await(&run->rooms, &run->trial, SETTLE_FRAMES, error))
        return false;
    ls_bench_report(run->bench, "kill_gap_ms", (double)run->rooms.gap_us / 1000,
                    "between a room's frames, when its worker is killed");
    ls_bench_report(run->bench, "kill_skips", (double)run->rooms.skips,
                    "times that its player missed a frame");
    return true;
}

static double ms_since(uint64_t start_us)
{
    return (double)(ls_client_now_us() - start_us) / 1000;
}

static bool await_health(ls_trial *trial, ls_error *error)
{
    ls_buffer answer = {0};
    bool healthy = false;
    for (int tries = 0; tries < 60000 / POLL_MS && !healthy && ls_trial_pass(trial, POLL_MS, error);
         tries++) {
        ls_buffer_clear(&answer);
        healthy = ls_trial_call(trial, "/healthz", NULL, &answer, error);
    }
    ls_buffer_free(&answer);
    return healthy;
}

/* The rooms are slow only for the second daemon, or they would take as long to set up. */
static bool restart(scene *run, ls_error *error)
{
    uint32_t count = LS_MIN(SLOW_ROOMS, ls_bench_load_of(run->bench).players / LS_METER_ROOM_SIZE);
    if (!start_rooms(run, count, "plain", error))
        return false;
    setenv("BENCH_LOAD_MS", "600", true);
    uint64_t start_us = ls_client_now_us();
    bool restarted = ls_trial_restart(&run->trial, error);
    unsetenv("BENCH_LOAD_MS");
    if (!restarted || !await_health(&run->trial, error))
        return false;
    ls_bench_report(run->bench, "restart_rooms", count, "that each take 0.6 s of CPU to create");
    ls_bench_report(run->bench, "restart_healthz_ms", ms_since(start_us),
                    "from kill -9 of the daemon to an answer");

    ls_timed_rooms_reset(&run->rooms);
    if (!ls_timed_rooms_await(&run->rooms, &run->trial, SETTLE_FRAMES, error))
        return false;
    ls_bench_report(run->bench, "restart_all_s", ms_since(start_us) / 1000,
                    "until every match has gone on for a second");
    return true;
}

static double folder_bytes; /* nftw has no context */

static int add_file(const char *path, const struct stat *facts, int kind)
{
    (void)path;
    folder_bytes += kind == FTW_F ? (double)facts->st_size : 0;
    return 0;
}

static double folder_mib(const ls_trial *trial)
{
    folder_bytes = 0;
    ftw(trial->folder.text, add_file, 4);
    return folder_bytes / (1 << 20);
}

static bool fill_disk(scene *run, ls_error *error)
{
    double peak_mib = 0;
    if (!ls_timed_rooms_order(&run->rooms, &run->trial, 1, "state=8192", error))
        return false;
    while (!cJSON_HasObjectItem(run->trial.events, "room_ended")) {
        if (!ls_trial_pass(&run->trial, 10 * POLL_MS, error))
            return false;
        double now_mib = folder_mib(&run->trial);
        peak_mib = LS_MAX(peak_mib, now_mib);
    }
    const cJSON *ended = ls_trial_event(&run->trial, "room_ended", error);
    ls_recording_file replay = {0};
    bool kept = ended && ls_recording_file_open(&replay, ls_get_string(ended, "replay"), error);
    if (kept) {
        ls_bench_report(run->bench, "disk_snapshots", (double)replay.recording.snapshot_count,
                        "of 8 MiB, in a room's replay");
        ls_bench_report(run->bench, "disk_peak_mib", peak_mib, "the data folder, at its largest");
        ls_bench_report(run->bench, "disk_left_mib", folder_mib(&run->trial),
                        "once the match is over");
    }
    ls_recording_file_close(&replay);
    return kept;
}

static bool measure(ls_bench *bench, const char *const *flags, bool (*play)(scene *, ls_error *),
                    ls_error *error)
{
    scene run = {bench};
    bool measured = ls_bench_trial_open(&run.trial, flags, error) && play(&run, error);
    ls_trial_close(&run.trial);
    ls_timed_rooms_free(&run.rooms);
    return measured;
}

bool ls_bench_recovery(ls_bench *bench, ls_error *error)
{
    static const char *const none[] = {NULL};
    return measure(bench, none, kill_worker, error) && measure(bench, none, restart, error);
}

bool ls_bench_disk(ls_bench *bench, ls_error *error)
{
    char frames[32];
    snprintf(frames, sizeof frames, "--match-frames=%u",
             ls_bench_load_of(bench).seconds * LS_METER_HZ);
    return measure(bench, (const char *[]){frames, "--snapshot-every=10", NULL}, fill_disk, error);
}
