#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for accept4 */
#include "net/listener.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"

/* A crowd is taken a few at a time, with frames in between. */
enum { ACCEPTS_PER_TURN = 8, BACKLOG = 1024, REST_MS = 10 };
enum { SOCKET_FLAGS = SOCK_NONBLOCK | SOCK_CLOEXEC };

typedef union endpoint {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} endpoint;

struct ls_listener {
    int descriptor;
    uint16_t port;
    ls_accepted *accepted;
    bool (*has_room)(void *context); /* or NULL */
    void *context;
    uv_poll_t poll;
    uv_timer_t rest;
};

static uint16_t port_of(const struct sockaddr *address)
{
    const void *any = address;
    return ntohs(address->sa_family == AF_INET6 ? ((const struct sockaddr_in6 *)any)->sin6_port
                                                : ((const struct sockaddr_in *)any)->sin_port);
}

ls_tcp_name ls_tcp_name_of(const struct sockaddr *address)
{
    char host[INET6_ADDRSTRLEN] = "";
    uv_ip_name(address, host, sizeof host);
    ls_tcp_name name;
    snprintf(name.text, sizeof name.text, address->sa_family == AF_INET6 ? "[%s]:%u" : "%s:%u",
             host, port_of(address));
    return name;
}

static void on_readable(uv_poll_t *poll, int status, int events);

static void on_rested(uv_timer_t *timer)
{
    uv_poll_start(&LS_OWNER(timer, ls_listener, rest)->poll, UV_READABLE, on_readable);
}

/* While someone waits to be accepted the socket stays readable, and the loop would spin. */
static void rest(ls_listener *listener)
{
    uv_poll_stop(&listener->poll);
    uv_timer_start(&listener->rest, on_rested, REST_MS, 0);
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    ls_listener *listener = LS_OWNER(poll, ls_listener, poll);
    for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
        if (listener->has_room && !listener->has_room(listener->context)) {
            rest(listener);
            return;
        }
        endpoint from = {0};
        socklen_t size = sizeof from;
        int descriptor = accept4(listener->descriptor, &from.any, &size, SOCKET_FLAGS);
        if (descriptor < 0 && errno != EAGAIN && errno != ECONNABORTED)
            rest(listener); /* out of descriptors, most likely */
        if (descriptor < 0)
            return;
        listener->accepted(listener->context, descriptor, &from.any, size);
    }
}

ls_listener *ls_listener_start(uv_loop_t *loop, const char *host, uint16_t port,
                               ls_accepted *accepted, bool (*has_room)(void *context),
                               void *context, ls_error *error)
{
    endpoint local = {0};
    if (uv_ip4_addr(strcmp(host, "localhost") == 0 ? "127.0.0.1" : host, port, &local.v4) != 0 &&
        uv_ip6_addr(host, port, &local.v6) != 0) {
        ls_error_set(error,
                     "cannot listen on '%s': give an address, such as 127.0.0.1 or ::", host);
        return NULL;
    }
    socklen_t size = local.any.sa_family == AF_INET6 ? sizeof local.v6 : sizeof local.v4;
    int descriptor = socket(local.any.sa_family, SOCK_STREAM | SOCKET_FLAGS, 0);
    if (descriptor < 0 ||
        setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(descriptor, &local.any, size) != 0 || listen(descriptor, BACKLOG) != 0 ||
        getsockname(descriptor, &local.any, &size) != 0) {
        const char *cause = strerror(errno);
        ls_error_set(error, "cannot listen on TCP %s: %s", ls_tcp_name_of(&local.any).text, cause);
        if (descriptor >= 0)
            close(descriptor);
        return NULL;
    }
    ls_listener *listener = ls_alloc(1, sizeof *listener);
    *listener = (ls_listener){descriptor, port_of(&local.any), accepted, has_room, context};
    uv_timer_init(loop, &listener->rest);
    uv_poll_init_socket(loop, &listener->poll, descriptor);
    uv_poll_start(&listener->poll, UV_READABLE, on_readable);
    return listener;
}

uint16_t ls_listener_port(const ls_listener *listener)
{
    return listener->port;
}

static void on_rest_closed(uv_handle_t *handle)
{
    free(LS_OWNER(handle, ls_listener, rest));
}

static void on_poll_closed(uv_handle_t *handle)
{
    uv_close((uv_handle_t *)&LS_OWNER(handle, ls_listener, poll)->rest, on_rest_closed);
}

void ls_listener_close(ls_listener *listener)
{
    uv_timer_stop(&listener->rest);
    uv_close((uv_handle_t *)&listener->poll, on_poll_closed);
    close(listener->descriptor);
}
