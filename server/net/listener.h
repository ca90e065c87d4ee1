/* A listening TCP socket on the caller's loop, for the HTTP and RCON servers. */
#pragma once

#include <uv.h>

#include "base/error.h"

typedef struct ls_listener ls_listener;

/* "127.0.0.1:50000" or "[::1]:50000". */
typedef struct ls_tcp_name {
    char text[56];
} ls_tcp_name;

ls_tcp_name ls_tcp_name_of(const struct sockaddr *address);

/* `descriptor` does not block, and is the callee's to close. */
typedef void ls_accepted(void *context, int descriptor, const struct sockaddr *from,
                         socklen_t size);

/* `host` is an IPv4 or IPv6 address, or "localhost". Port 0 takes any free port. Clients wait in
 * the kernel's queue for as long as `has_room`, which may be NULL, says no. */
ls_listener *ls_listener_start(uv_loop_t *loop, const char *host, uint16_t port,
                               ls_accepted *accepted, bool (*has_room)(void *context),
                               void *context, ls_error *error);
uint16_t ls_listener_port(const ls_listener *listener);
void ls_listener_close(ls_listener *listener);
