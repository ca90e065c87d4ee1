/* Keeps new rooms out while the server is too busy. The load is the highest of three shares:
 *
 *   the loop's time
 *   the cores' time, taken by the loop and the workers
 *   the memory, taken by the daemon and the workers
 *
 * The last two count each room that is not yet playing at what a room has lately cost, so that a
 * burst of orders is seen before it is felt. */
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for sched_getaffinity
#include <sched.h>
#include <stdio.h>

#include "base/memory.h"
#include "daemon/state.h"
#include "log/log.h"

enum { NS_PER_SECOND = 1000000000 };

/* The time that all cores give in a second, or what a container's quota leaves of it. */
static uint64_t cpu_ns_per_second(void)
{
    cpu_set_t set;
    uint64_t cores = sched_getaffinity(0, sizeof set, &set) == 0 ? (uint64_t)CPU_COUNT(&set) : 1;
    char text[64] = "", *rest = text;
    FILE *file = fopen("/sys/fs/cgroup/cpu.max", "re");
    uint64_t quota = file && fgets(text, sizeof text, file) ? strtoull(text, &rest, 10) : 0;
    uint64_t period = strtoull(rest, NULL, 10);
    if (file)
        fclose(file);
    uint64_t all_ns = cores * NS_PER_SECOND;
    return quota > 0 && period > 0 ? LS_MIN(all_ns, quota * NS_PER_SECOND / period) : all_ns;
}

void ls_load_start(ls_daemon *daemon)
{
    ls_load *load = &daemon->load;
    uint64_t total = uv_get_total_memory(), allowed = uv_get_constrained_memory();
    load->capacity_ns = cpu_ns_per_second();
    load->capacity_bytes = allowed > 0 ? LS_MIN(total, allowed) : total;
    load->since_ns = uv_hrtime();
}

static uint32_t percent_now(const ls_daemon *daemon)
{
    const ls_load *load = &daemon->load;
    uint64_t unmeasured = 0, unloaded = 0;
    for (const ls_hosted_room *hosted = daemon->hosted_rooms; hosted; hosted = hosted->next) {
        unmeasured += hosted->playing_seconds < LS_SECONDS_TO_MEASURE && !hosted->ended;
        unloaded += !hosted->loaded;
    }
    const ls_room_cost *cost = &load->room_cost;
    uint64_t cpu_ns = load->loop_ns + load->workers_ns + unmeasured * cost->step_ns * cost->tick_hz;
    uint64_t bytes =
        load->own_bytes + ls_workers_status_of(daemon->workers).bytes + unloaded * cost->bytes;
    uint64_t percent = LS_MAX(cpu_ns * 100 / load->capacity_ns, bytes * 100 / load->capacity_bytes);
    return (uint32_t)LS_MIN(LS_MAX(percent, load->loop_ns * 100 / NS_PER_SECOND), 100);
}

void ls_load_judge(ls_daemon *daemon)
{
    ls_load *load = &daemon->load;
    load->percent = percent_now(daemon);
    bool overloaded = load->percent > daemon->settings->max_load_percent;
    if (overloaded == load->overloaded)
        return;
    load->overloaded = overloaded;
    ls_lobby_set_overloaded(daemon->lobby, overloaded);
    ls_json_integer(ls_log_fields(), "percent", load->percent);
    if (overloaded)
        ls_log(LS_LOG_WARNING, "overloaded", "the load is %u%%, so no room opens", load->percent);
    else
        ls_log(LS_LOG_INFO, "relieved", "the load is %u%%, and rooms open again", load->percent);
}

static uint64_t per_second(uint64_t used_ns, uint64_t span_ns)
{
    return (uint64_t)((double)used_ns * NS_PER_SECOND / (double)span_ns);
}

void ls_load_measure(ls_daemon *daemon)
{
    ls_load *load = &daemon->load;
    uint64_t now_ns = uv_hrtime(), idle_ns = uv_metrics_idle_time(daemon->loop);
    uint64_t span_ns = now_ns - load->since_ns;
    ls_workers_status workers = ls_workers_status_of(daemon->workers);
    load->loop_ns = per_second(span_ns - LS_MIN(idle_ns - load->idle_ns, span_ns), span_ns);
    load->workers_ns = per_second(workers.cpu_ns - load->workers.cpu_ns, span_ns);

    uint64_t steps = workers.steps - load->workers.steps;
    uint64_t step_cpu_ns = workers.step_cpu_ns - load->workers.step_cpu_ns;
    if (steps > 0)
        load->room_cost.step_ns = (load->room_cost.step_ns + step_cpu_ns / steps) / 2;
    uv_resident_set_memory(&load->own_bytes);
    load->since_ns = now_ns;
    load->idle_ns = idle_ns;
    load->workers = workers;

    for (ls_hosted_room *hosted = daemon->hosted_rooms; hosted; hosted = hosted->next)
        hosted->playing_seconds += hosted->started && hosted->loaded;
    ls_load_judge(daemon);
}
