/* The transport over WebSocket, for players in browsers: link/records.h, on the caller's loop. Any
 * path and any origin will do, since a session proves who it is by a key and never by a cookie.
 *
 * It has the UDP link's limits on handshakes and sizes. A player who reads slowly is sent no more
 * frames until their queue drains, and is dropped once it has stood still for 10 s. */
#pragma once

#include "link/link.h"
#include "net/http_server.h"

typedef struct ls_websocket_link ls_websocket_link;

enum {
    LS_WEBSOCKET_DESCRIPTORS = 3, /* that a connection holds with TLS; one without */
    /* Beyond the capacity: those that are still HTTP, and those whose TLS lingers. */
    LS_WEBSOCKET_PASSING_CONNECTIONS = 2 * LS_HTTP_MAX_CONNECTIONS,
};

typedef struct ls_websocket_link_config {
    ls_address address;
    ls_certificate *certificate; /* retained; NULL for no TLS */
    /* Everyone comes through a proxy, which puts their address last in X-Forwarded-For. */
    bool proxied;
    const ls_identity *identity;
    uint32_t capacity;

    /* Another transport, whose connections keep the numbers below `first`. */
    ls_transport beside;
    uint32_t first;

    uint64_t (*now_us)(void);
    /* After a batch of events. */
    void (*heard)(void *context);
    void *context;
} ls_websocket_link_config;

ls_websocket_link *ls_websocket_link_listen(uv_loop_t *loop, const ls_websocket_link_config *config,
                                            ls_error *error);
/* For both its own connections and those beside it. What is sent leaves before the loop waits. */
ls_transport ls_websocket_link_transport(ls_websocket_link *link);
/* Whom to tell. Until then, players are told to try again. */
void ls_websocket_link_start(ls_websocket_link *link, const ls_transport_events *events);

/* For the new connections of a link that began with a certificate. */
void ls_websocket_link_set_certificate(ls_websocket_link *link, ls_certificate *certificate);

typedef struct ls_websocket_link_status {
    ls_address address;
    uint32_t connections;
    uint64_t handshakes_refused, handshakes_expired;
    uint64_t malformed, slow_readers; /* connections that were ended for it */
} ls_websocket_link_status;

ls_websocket_link_status ls_websocket_link_status_of(const ls_websocket_link *link);

/* Ends every connection, and gives no event. The transport can still be called. Free it once the
 * loop has run on. Both take NULL. */
void ls_websocket_link_close(ls_websocket_link *link);
void ls_websocket_link_free(ls_websocket_link *link);
