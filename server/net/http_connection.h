/* What the HTTP server's two files share: http_server.c keeps the connections, and http_request.c
 * reads and answers the requests on them. */
#pragma once

#include <microhttpd.h>

#include "net/http_server.h"
#include "net/listener.h"

typedef enum ls_http_state {
    LS_HTTP_RECEIVING,
    LS_HTTP_HANDLING, /* the only state in which the client waits for the server */
    LS_HTTP_SENDING,
    LS_HTTP_IDLE,     /* between requests */
    LS_HTTP_DRAINING, /* see ls_http_connection_drain */
} ls_http_state;

typedef struct ls_http_connection {
    ls_http_server *server; /* NULL once it has been dropped */
    struct MHD_Connection *mhd;
    int socket;
    ls_certificate *certificate;
    ls_http_state state;
    uint64_t since_ms; /* when it entered that state, or last made progress */
    bool suspended;
} ls_http_connection;

struct ls_http_server {
    ls_http_config config;
    uv_loop_t *loop;
    ls_listener *listener; /* NULL once it is closing */
    struct MHD_Daemon *mhd;
    uv_poll_t poll; /* on libmicrohttpd's epoll descriptor */
    uv_idle_t idle; /* active while libmicrohttpd has work that no socket will announce */
    uv_timer_t sweeper;
    ls_http_connection *connections[LS_HTTP_MAX_CONNECTIONS]; /* the oldest first */
    size_t count;
    uint64_t refusals;
    size_t body_bytes; /* of all its requests */
};

/* http_server.c */
void ls_http_connection_enter(ls_http_connection *connection, ls_http_state state);
void ls_http_connection_suspend(ls_http_connection *connection);
void ls_http_connection_resume(ls_http_connection *connection);
/* The server no longer counts it, or holds it to a deadline. */
void ls_http_connection_forget(ls_http_connection *connection);
/* Discards what the client goes on sending, for a while. To close a socket with unread input
 * resets it, and a client that is refused halfway through its request would never learn why. */
void ls_http_connection_drain(ls_http_connection *connection);

/* http_request.c: libmicrohttpd's callbacks. */
enum MHD_Result ls_http_on_request(void *context, struct MHD_Connection *mhd, const char *path,
                                   const char *method, const char *version, const char *upload,
                                   size_t *upload_size, void **slot);
void ls_http_on_completed(void *server, struct MHD_Connection *mhd, void **slot,
                          enum MHD_RequestTerminationCode code);
