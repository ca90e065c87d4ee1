#include "bench/meter.h"

#include <time.h>

#include "base/memory.h"
#include "session/driver.h"

enum { SETTLE_MS = 1000, SECOND_US = 1000000 };

void ls_meter_open(ls_meter *meter, uint32_t players)
{
    *meter = (ls_meter){players, ls_alloc(players, sizeof *meter->origins_us)};
}

void ls_meter_close(ls_meter *meter)
{
    free(meter->origins_us);
}

static int64_t time_of_us(uint32_t frame)
{
    return (int64_t)frame * SECOND_US / LS_METER_HZ;
}

void ls_meter_frame(ls_meter *meter, uint32_t player, uint32_t frame)
{
    int64_t now_us = (int64_t)ls_client_now_us(), *origin_us = &meter->origins_us[player];
    *origin_us = LS_MIN(*origin_us, now_us - time_of_us(frame));
    int64_t limit_us = *origin_us + time_of_us(frame + 1);
    meter->frames++;
    meter->on_time +=
        now_us <= limit_us && limit_us >= meter->from_us && limit_us < meter->until_us;
}

static bool read_cpu_us(pid_t process, double *cpu_us, ls_error *error)
{
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return LS_FAIL(error, "cannot read the server's CPU time");
    *cpu_us = (double)used.tv_sec * SECOND_US + (double)used.tv_nsec / 1000;
    return true;
}

bool ls_meter_read(ls_meter *meter, pid_t server, uint32_t seconds, ls_meter_run_for *run_for,
                   void *context, ls_measurement *measurement, ls_error *error)
{
    for (uint32_t i = 0; i < meter->players; i++)
        meter->origins_us[i] = INT64_MAX;
    meter->from_us = (int64_t)ls_client_now_us() + SETTLE_MS * 1000LL;
    meter->until_us = meter->from_us + (int64_t)seconds * SECOND_US;
    meter->on_time = 0;

    double before_us, after_us;
    if (!run_for(context, SETTLE_MS, error) || !read_cpu_us(server, &before_us, error))
        return false;
    meter->frames = 0;
    if (!run_for(context, seconds * 1000, error) || !read_cpu_us(server, &after_us, error))
        return false;
    if (meter->frames == 0)
        return LS_FAIL(error, "the players got no frames");
    double due = (double)meter->players * seconds * LS_METER_HZ;
    measurement->cpu_us = (after_us - before_us) / (double)meter->frames;
    measurement->on_time_percent = LS_MIN(100 * (double)meter->on_time / due, 100);
    return true;
}
