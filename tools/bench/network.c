/* What the real daemon costs, with the game, the referee, encryption and the journal all on, and
 * light bots in rooms of 10 on loopback. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "bench/bench.h"
#include "bench/reference.h"
#include "bots/trial.h"

#define LATENESS "lockstep_tick_lateness_seconds"

enum { MAX_TRIES = 3 };
static const double least_on_time_percent = 99;

/* A daemon, and the bots that have joined it so far. */
typedef struct load {
    ls_trial trial;
    ls_meter meter;
    ls_bot_group *newest;
    uint32_t newest_count;
    ls_buffer before, after; /* /metrics, around the last stretch of play */
} load;

static uint32_t whole_rooms(uint32_t players)
{
    return LS_MAX(players / LS_METER_ROOM_SIZE, 1) * LS_METER_ROOM_SIZE;
}

static double metric(ls_buffer *metrics, const char *name)
{
    char start[128];
    int length = snprintf(start, sizeof start, "\n%s ", name);
    const char *line = strstr(ls_buffer_text(metrics), start);
    return line ? strtod(line + length, NULL) : NAN;
}

static double growth(load *run, const char *name)
{
    return metric(&run->after, name) - metric(&run->before, name);
}

/* Between the bounds of its bucket, as Prometheus would give it. */
static double lateness_ms(load *run, double quantile)
{
    static const char start[] = "\n" LATENESS "_bucket{le=\"";
    double rank = quantile * growth(run, LATENESS "_count"), low_s = 0, below = 0;
    for (const char *at = ls_buffer_text(&run->after); (at = strstr(at, start)); at++) {
        char name[96];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(at + 1, " "), at + 1);
        double high_s = strtod(at + strlen(start), NULL), within = growth(run, name);
        if (within >= rank && isfinite(high_s))
            return 1000 * (low_s + (high_s - low_s) * (rank - below) / (within - below));
        low_s = high_s;
        below = within;
    }
    return NAN;
}

static bool open_load(load *run, const char *world, uint32_t players, ls_error *error)
{
    char capacity[16];
    snprintf(capacity, sizeof capacity, "%u", players);
    const char *flags[] = {
        "--world", world, "--max-players", capacity, "--room-size=10", "--queue-wait=0", NULL,
    };
    *run = (load){0};
    ls_meter_open(&run->meter, players);
    return ls_trial_open(&run->trial, "builtin", flags, error);
}

static void close_load(load *run)
{
    ls_trial_close(&run->trial);
    ls_meter_close(&run->meter);
    ls_buffer_free(&run->before);
    ls_buffer_free(&run->after);
}

static void on_frame(void *meter, const ls_bot *bot, const ls_frame *frame)
{
    ls_meter_frame(meter, bot->plan.number, frame->number);
}

static bool are_all_playing(void *context)
{
    const load *run = context;
    return ls_bot_group_count(run->newest, LS_CLIENT_PLAYING) == run->newest_count;
}

/* With no jitter buffer, a bot runs each frame as it comes, which is what the meter times. */
static bool add_players(load *run, uint32_t count, ls_error *error)
{
    ls_bot_group_config bots = {
        .plan = {.buffer_frames = LS_BUFFER_OFF, .seed = count},
        .count = count,
        .light = true,
        .frame = on_frame,
        .context = &run->meter,
    };
    run->newest = ls_trial_add_bots(&run->trial, &bots, error);
    run->newest_count = count;
    return run->newest &&
           ls_trial_until(&run->trial, are_all_playing, run, "every room to start", error);
}

static bool run_for(void *context, uint32_t time_ms, ls_error *error)
{
    load *run = context;
    ls_buffer oldest = run->before;
    run->before = run->after;
    run->after = oldest;
    ls_buffer_clear(&run->after);
    return ls_trial_pass(&run->trial, time_ms, error) &&
           ls_trial_call(&run->trial, "/metrics", NULL, &run->after, error);
}

typedef struct results {
    ls_measurement measurement;
    double lateness_p99_ms, down_bytes_per_s;
} results;

static bool measure_daemon(uint32_t players, uint32_t seconds, results *got, ls_error *error)
{
    load run;
    bool measured = open_load(&run, "arena", players, error) && add_players(&run, players, error) &&
                    ls_meter_read(&run.meter, run.trial.daemon, seconds, run_for, &run,
                                  &got->measurement, error);
    if (measured) {
        got->lateness_p99_ms = lateness_ms(&run, 0.99);
        got->down_bytes_per_s = LS_METER_HZ * growth(&run, "lockstep_sent_bytes_total") /
                                growth(&run, "lockstep_inputs_total");
    }
    close_load(&run);
    return measured;
}

/* `reference` is NULL for the daemon. One hiccup of the machine is enough to spoil a run, so one
 * that does not count is made again. */
static bool measure(const ls_reference_server *reference, uint32_t players, uint32_t seconds,
                    results *got, ls_error *error)
{
    for (int tries = 0; tries < MAX_TRIES; tries++) {
        if (!(reference
                  ? ls_reference_measure(reference, players, seconds, &got->measurement, error)
                  : measure_daemon(players, seconds, got, error)))
            return false;
        if (got->measurement.on_time_percent >= least_on_time_percent)
            break;
    }
    return true;
}

static bool is_valid(const char *who, const ls_measurement *measurement, ls_error *error)
{
    return measurement->on_time_percent >= least_on_time_percent ||
           LS_FAIL(error,
                   "this run does not count: %s delivered %.2f%% of the frames on time, and needs "
                   "%.0f%%; use a quieter machine or fewer --players",
                   who, measurement->on_time_percent, least_on_time_percent);
}

bool ls_bench_network(ls_bench *bench, ls_error *error)
{
    ls_bench_load asked = ls_bench_load_of(bench);
    uint32_t players = whole_rooms(asked.players);
    results floor, relay, daemon;
    if (!measure(&ls_reference_floor, players, asked.seconds, &floor, error) ||
        !measure(&ls_reference_reliable, players, asked.seconds, &relay, error) ||
        !measure(NULL, players, asked.seconds, &daemon, error))
        return false;

    double cpu_us = daemon.measurement.cpu_us;
    double on_time = LS_MIN(floor.measurement.on_time_percent, relay.measurement.on_time_percent);
    ls_bench_report(bench, "players", players, "in rooms of 10");
    ls_bench_report(bench, "floor_us", floor.measurement.cpu_us,
                    "CPU for a player's frame: bare UDP");
    ls_bench_report(bench, "relay_us", relay.measurement.cpu_us, "a reliable ENet relay");
    ls_bench_report(bench, "daemon_us", cpu_us, "lockstepd, playing arena");
    ls_bench_report(bench, "against_floor", cpu_us / floor.measurement.cpu_us, "times");
    ls_bench_report(bench, "against_relay", cpu_us / relay.measurement.cpu_us, "times");
    ls_bench_report(bench, "players_per_core", 1e6 / LS_METER_HZ / cpu_us, "if it were never idle");
    ls_bench_report(bench, "lateness_p99_ms", daemon.lateness_p99_ms, "of the daemon's ticks");
    ls_bench_report(bench, "down_bytes_per_s", daemon.down_bytes_per_s, "UDP payload to a player");
    ls_bench_report(bench, "on_time_percent", LS_MIN(on_time, daemon.measurement.on_time_percent),
                    "of frames, from the worst of the three");
    return is_valid("lockstepd", &daemon.measurement, error) &&
           is_valid("bare UDP", &floor.measurement, error) &&
           is_valid("the relay", &relay.measurement, error);
}

bool ls_bench_scale(ls_bench *bench, ls_error *error)
{
    ls_bench_load asked = ls_bench_load_of(bench);
    uint32_t few = whole_rooms(asked.players / 5), many = whole_rooms(asked.players * 2);
    results small, large;
    if (!measure(NULL, few, asked.seconds, &small, error) ||
        !measure(NULL, many, asked.seconds, &large, error))
        return false;
    ls_bench_report(bench, "few_players", few, "in rooms of 10");
    ls_bench_report(bench, "few_us", small.measurement.cpu_us, "CPU for a player's frame");
    ls_bench_report(bench, "many_players", many, "in rooms of 10");
    ls_bench_report(bench, "many_us", large.measurement.cpu_us, "CPU for a player's frame");
    ls_bench_report(bench, "ratio", large.measurement.cpu_us / small.measurement.cpu_us,
                    "many against few");
    ls_bench_report(bench, "on_time_percent",
                    LS_MIN(small.measurement.on_time_percent, large.measurement.on_time_percent),
                    "of frames, in the worse run");
    return is_valid("lockstepd", &small.measurement, error) &&
           is_valid("lockstepd", &large.measurement, error);
}

/* The first rooms also pay for what the process needs only once, so only the later ones count. */
static bool measure_room_kb(ls_bench_load asked, const char *world, double *kb, ls_error *error)
{
    uint32_t first = whole_rooms(asked.players / 20), more = whole_rooms(asked.players / 2);
    load run;
    bool measured = open_load(&run, world, first + more, error) &&
                    add_players(&run, first, error) && run_for(&run, asked.seconds * 1000, error) &&
                    add_players(&run, more, error) && run_for(&run, asked.seconds * 1000, error);
    if (measured && metric(&run.after, "lockstep_players") != first + more)
        measured = LS_FAIL(error, "a match in %s ended too soon; use fewer --seconds", world);
    *kb = growth(&run, "process_resident_memory_bytes") / 1024 * LS_METER_ROOM_SIZE / more;
    close_load(&run);
    return measured;
}

bool ls_bench_memory(ls_bench *bench, ls_error *error)
{
    double kb;
    if (!measure_room_kb(ls_bench_load_of(bench), "arena", &kb, error))
        return false;
    ls_bench_report(bench, "arena_room_kb", kb, "resident, with its 10 players' sessions");
    if (!measure_room_kb(ls_bench_load_of(bench), "valley", &kb, error))
        return false;
    ls_bench_report(bench, "valley_room_kb", kb, "the same");
    return true;
}
