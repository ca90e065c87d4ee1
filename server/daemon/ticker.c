#include "daemon/ticker.h"

#include <errno.h>
#include <string.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/memory.h"

/* Arrival times steer the clients' clocks, so nothing may lie in the socket for long. But a wake-up
 * costs more than ten players, so a read is left to a tick that is near: as the next always is,
 * once eight phases are in use at 30 Hz. */
enum { READ_EVERY_US = 2000, READ_LATEST_US = 4500 };

uint64_t ls_now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

/* Setting a timerfd also clears it, so it is never read. */
static void arm(ls_ticker *ticker, uint64_t at_us)
{
    struct itimerspec when = {
        .it_value = {(time_t)(at_us / 1000000), (long)(at_us % 1000000) * 1000},
    };
    timerfd_settime(ticker->timer_descriptor, TFD_TIMER_ABSTIME, &when, NULL);
    ticker->armed_us = at_us;
}

static void on_ready(uv_poll_t *handle, int status, int events);

/* Gives whether the socket is busy: read twice within the interval, and not quiet for one since. */
static bool receive(ls_ticker *ticker)
{
    const ls_transport_events events = ls_lobby_events(ticker->lobby);
    ls_link_receive(ticker->link, ticker->now_us, &events);
    uint64_t datagrams = ls_link_totals_of(ticker->link).datagrams_in;
    bool arrived = datagrams != ticker->datagrams;
    bool recent = ticker->now_us - ticker->read_us < READ_EVERY_US;
    if (arrived)
        ticker->read_us = ticker->now_us;
    ticker->datagrams = datagrams;

    bool was_busy = !uv_is_active((uv_handle_t *)&ticker->socket);
    bool busy = was_busy ? arrived || recent : arrived && recent;
    if (busy && !was_busy)
        uv_poll_stop(&ticker->socket);
    else if (!busy && was_busy)
        uv_poll_start(&ticker->socket, UV_READABLE, on_ready);
    return busy;
}

static void take_turn(ls_ticker *ticker)
{
    ticker->now_us = ls_now_us();
    bool busy = receive(ticker);
    uint64_t due_us = ls_lobby_due_us(ticker->lobby);
    if (ticker->now_us >= due_us) {
        uint64_t began_us = ls_now_us();
        ls_lobby_tick(ticker->lobby, began_us);
        ls_link_flush(ticker->link, began_us);
        /* What arrives can make a tick due at once, which is not late. */
        if (ticker->ticked_us)
            ls_histogram_add(ticker->lateness,
                             began_us - LS_MAX(due_us, LS_MIN(ticker->armed_us, ticker->now_us)));
        ticker->ticked_us = ls_now_us();
        ls_histogram_add(ticker->duration, ticker->ticked_us - began_us);
    } else {
        ls_link_flush(ticker->link, ticker->now_us);
    }

    uint64_t next_us = ls_lobby_due_us(ticker->lobby);
    next_us = LS_MIN(next_us, LS_MAX(ls_link_due_us(ticker->link), ticker->now_us + 1000));
    if (busy && next_us > ticker->now_us + READ_LATEST_US)
        next_us = ticker->now_us + READ_EVERY_US;
    if (next_us != ticker->armed_us || next_us <= ticker->now_us)
        arm(ticker, LS_MAX(next_us, 1));
}

static void on_ready(uv_poll_t *handle, int status, int events)
{
    (void)status;
    (void)events;
    take_turn(handle->data);
}

bool ls_ticker_open(ls_ticker *ticker, uv_loop_t *loop, ls_error *error)
{
    ticker->timer_descriptor = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
    if (ticker->timer_descriptor < 0)
        return LS_FAIL(error, "cannot make a timer: %s", strerror(errno));
    uv_poll_init(loop, &ticker->timer, ticker->timer_descriptor);
    uv_poll_init_socket(loop, &ticker->socket, (uv_os_sock_t)ls_link_descriptor(ticker->link));
    ticker->timer.data = ticker->socket.data = ticker;
    uv_poll_start(&ticker->timer, UV_READABLE, on_ready);
    ticker->open = true;
    return true;
}

void ls_ticker_wake(ls_ticker *ticker)
{
    uint64_t now_us = ls_now_us();
    if (ticker->open && (!ticker->armed_us || ticker->armed_us > now_us))
        arm(ticker, now_us);
}

void ls_ticker_flush(ls_ticker *ticker)
{
    ls_link_flush(ticker->link, ls_now_us());
}

void ls_ticker_close(ls_ticker *ticker)
{
    if (!ticker->open)
        return;
    uv_close((uv_handle_t *)&ticker->timer, NULL);
    uv_close((uv_handle_t *)&ticker->socket, NULL);
    close(ticker->timer_descriptor);
    ticker->open = false;
}
