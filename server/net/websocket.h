/* One WebSocket of a server's, for binary messages. wslay speaks the protocol.
 *
 * Whatever the other end sends, it gets a close frame, and then an orderly end of the
 * stream. Deadlines are the owner's. */
#pragma once

#include "net/http_server.h"

typedef struct ls_websocket ls_websocket;

/* RFC 6455's codes. */
typedef enum ls_close_code {
    LS_CLOSE_NORMAL = 1000,
    LS_CLOSE_GOING_AWAY = 1001,
    LS_CLOSE_NOT_BINARY = 1003,
    LS_CLOSE_VIOLATION = 1008,
    LS_CLOSE_TRY_AGAIN = 1013,
} ls_close_code;

/* They come from the loop, and never from a call below. */
typedef struct ls_websocket_events {
    void (*message)(void *context, ls_bytes message);
    /* After each batch of reading or writing. It alone may destroy the WebSocket. */
    void (*changed)(void *context);
    void *context;
} ls_websocket_events;

typedef struct ls_websocket_status {
    bool closing;  /* it neither gives nor takes any more messages */
    bool violated; /* because the other end broke the protocol or a limit */
    bool ended;    /* there is nothing left but to destroy it */
    size_t queued_bytes;
    uint64_t waiting_since_ms; /* while there are any: when the socket last took some */
} ls_websocket_status;

/* Answers a request: with an upgrade if it asks for a WebSocket, and otherwise with why not. */
void ls_websocket_answer(ls_http_request *request, ls_http_upgraded *upgraded, void *context);

/* Takes over the stream. */
ls_websocket *ls_websocket_open(uv_loop_t *loop, const ls_http_stream *stream, size_t max_message,
                                const ls_websocket_events *events);
/* These two only queue. */
void ls_websocket_send(ls_websocket *self, ls_bytes message);
void ls_websocket_close(ls_websocket *self, ls_close_code code);
/* Writes what the socket takes now, and the rest as it can. */
void ls_websocket_flush(ls_websocket *self);
ls_websocket_status ls_websocket_status_of(const ls_websocket *self);
void ls_websocket_destroy(ls_websocket *self);
