/* Tells systemd that the daemon is ready, feeds its watchdog, and says when it stops. Without
 * $NOTIFY_SOCKET it does nothing. */
#pragma once

#include <stdbool.h>
#include <uv.h>

/* It must not move, and lasts until the loop has ended. */
typedef struct ls_systemd {
    bool (*healthy)(void *context); /* the watchdog is fed only while this holds */
    void *context;
    uv_timer_t timer;
} ls_systemd;

/* Set `healthy` and `context` first, and zero the rest. */
void ls_systemd_start(ls_systemd *systemd, uv_loop_t *loop);
/* Does nothing if it has not been started. */
void ls_systemd_stop(ls_systemd *systemd);
