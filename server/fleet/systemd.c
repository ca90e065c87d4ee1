#include "fleet/systemd.h"

#include <systemd/sd-daemon.h>

#include "base/memory.h"

/* Several, so that one unhealthy moment does not end the daemon. */
enum { FEEDS_PER_PERIOD = 4 };

static void feed_watchdog(uv_timer_t *timer)
{
    const ls_systemd *systemd = LS_OWNER(timer, ls_systemd, timer);
    if (systemd->healthy(systemd->context))
        sd_notify(false, "WATCHDOG=1");
}

void ls_systemd_start(ls_systemd *systemd, uv_loop_t *loop)
{
    uint64_t period_us;
    sd_notify(false, "READY=1");
    uv_timer_init(loop, &systemd->timer);
    if (sd_watchdog_enabled(false, &period_us) > 0)
        uv_timer_start(&systemd->timer, feed_watchdog, 0,
                       LS_MAX(period_us / 1000 / FEEDS_PER_PERIOD, 1));
}

void ls_systemd_stop(ls_systemd *systemd)
{
    if (!systemd->timer.loop)
        return;
    sd_notify(false, "STOPPING=1");
    uv_close((uv_handle_t *)&systemd->timer, NULL);
}
