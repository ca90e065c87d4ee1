#include "daemon/pump.h"

#include <errno.h>
#include <string.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/memory.h"

/* Arrival times steer the clients' clocks, so nothing may lie in the socket for longer. */
enum { READ_EVERY_US = 2000 };

uint64_t ls_now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

static void send_message(void *link, uint32_t peer, uint32_t channel, ls_bytes message)
{
    ls_link_send(link, peer, channel, message);
}

static uint32_t unacknowledged(void *link, uint32_t peer)
{
    return ls_link_unacknowledged(link, peer);
}

static void disconnect(void *link, uint32_t peer)
{
    ls_link_disconnect(link, peer);
}

ls_transport ls_transport_over(ls_link *link)
{
    return (ls_transport){send_message, unacknowledged, disconnect, link};
}

static void on_connected(void *context, uint32_t peer)
{
    ls_pump *pump = context;
    ls_address from = ls_link_address(pump->link, peer);
    ls_lobby_connected(pump->lobby, peer, ls_address_is_loopback(from) ? 0 : from.host);
}

static void on_message(void *context, uint32_t peer, uint32_t channel, ls_bytes message)
{
    ls_pump *pump = context;
    ls_lobby_receive(pump->lobby, peer, channel, message, pump->now_us);
}

static void on_disconnected(void *context, uint32_t peer)
{
    ls_pump *pump = context;
    ls_lobby_disconnected(pump->lobby, peer);
}

/* Setting a timerfd also clears it, so it is never read. */
static void arm(ls_pump *pump, uint64_t at_us)
{
    struct itimerspec when = {
        .it_value = {(time_t)(at_us / 1000000), (long)(at_us % 1000000) * 1000},
    };
    timerfd_settime(pump->timer_descriptor, TFD_TIMER_ABSTIME, &when, NULL);
    pump->armed_us = at_us;
}

static void on_ready(uv_poll_t *handle, int status, int events);

/* Gives whether the socket is busy: read twice within the interval, and not quiet for one since. */
static bool receive(ls_pump *pump)
{
    const ls_link_events events = {on_connected, on_message, on_disconnected, pump};
    ls_link_receive(pump->link, pump->now_us / 1000, &events);
    uint64_t datagrams = ls_link_totals_of(pump->link).datagrams_in;
    bool arrived = datagrams != pump->datagrams;
    bool recent = pump->now_us - pump->read_us < READ_EVERY_US;
    if (arrived)
        pump->read_us = pump->now_us;
    pump->datagrams = datagrams;

    bool was_busy = !uv_is_active((uv_handle_t *)&pump->socket);
    bool busy = was_busy ? arrived || recent : arrived && recent;
    if (busy && !was_busy)
        uv_poll_stop(&pump->socket);
    else if (!busy && was_busy)
        uv_poll_start(&pump->socket, UV_READABLE, on_ready);
    return busy;
}

static void take_turn(ls_pump *pump)
{
    pump->now_us = ls_now_us();
    bool busy = receive(pump);
    uint64_t due_us = ls_lobby_due_us(pump->lobby);
    if (pump->now_us >= due_us) {
        uint64_t began_us = ls_now_us();
        ls_lobby_tick(pump->lobby, began_us);
        ls_link_flush(pump->link, began_us / 1000);
        /* What arrives can make a tick due at once, which is not late. */
        if (pump->ticked_us)
            ls_histogram_add(pump->lateness,
                             began_us - LS_MAX(due_us, LS_MIN(pump->armed_us, pump->now_us)));
        pump->ticked_us = ls_now_us();
        ls_histogram_add(pump->duration, pump->ticked_us - began_us);
    } else {
        ls_link_flush(pump->link, pump->now_us / 1000);
    }

    uint64_t next_us = ls_lobby_due_us(pump->lobby);
    uint64_t link_ms = ls_link_due_ms(pump->link);
    if (link_ms < next_us / 1000)
        next_us = LS_MAX(link_ms * 1000, pump->now_us + 1000);
    if (busy)
        next_us = LS_MIN(next_us, pump->now_us + READ_EVERY_US);
    if (next_us != pump->armed_us || next_us <= pump->now_us)
        arm(pump, LS_MAX(next_us, 1));
}

static void on_ready(uv_poll_t *handle, int status, int events)
{
    (void)status;
    (void)events;
    take_turn(handle->data);
}

bool ls_pump_open(ls_pump *pump, uv_loop_t *loop, ls_error *error)
{
    pump->timer_descriptor = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
    if (pump->timer_descriptor < 0)
        return LS_FAIL(error, "cannot make a timer: %s", strerror(errno));
    uv_poll_init(loop, &pump->timer, pump->timer_descriptor);
    uv_poll_init_socket(loop, &pump->socket, (uv_os_sock_t)ls_link_descriptor(pump->link));
    pump->timer.data = pump->socket.data = pump;
    uv_poll_start(&pump->timer, UV_READABLE, on_ready);
    pump->open = true;
    return true;
}

void ls_pump_wake(ls_pump *pump)
{
    uint64_t now_us = ls_now_us();
    if (pump->open && (!pump->armed_us || pump->armed_us > now_us))
        arm(pump, now_us);
}

void ls_pump_close(ls_pump *pump)
{
    if (!pump->open)
        return;
    uv_close((uv_handle_t *)&pump->timer, NULL);
    uv_close((uv_handle_t *)&pump->socket, NULL);
    close(pump->timer_descriptor);
    pump->open = false;
}
