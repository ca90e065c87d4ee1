/* One connection of the HTTP server: http_server.c reads its request, and http_answer.c answers.
 *
 * libwebsockets reads the request from a duplicate of the socket, and is then told to stop. The
 * answer goes out through libuv, because libwebsockets 4.1 spins on a client that says more, or
 * closes its half, while an answer is owed. */
#pragma once

#include "base/options.h"
#include "net/chunks.h"
#include "net/http_server.h"
#include "net/listener.h"

typedef enum ls_http_stage {
    LS_HTTP_READING,
    LS_HTTP_ANSWERING,
    LS_HTTP_LINGERING, /* answered; closing on unread input could cost the client the answer */
} ls_http_stage;

typedef struct ls_http_exchange {
    ls_http_request request;
    ls_http_server *server; /* NULL once the connection is ending */
    struct lws *wsi;        /* NULL once libwebsockets has let go */
    uv_tcp_t socket;
    ls_peer_name peer;
    ls_http_stage stage;
    uint64_t accepted_ms, deadline_ms;
    uint32_t holders; /* the socket, and the answer from when it is owed until it is written */

    bool head_only, chunked;
    size_t body_size; /* as announced */
    ls_chunks chunks;
    ls_buffer body;
    ls_words strings; /* all that the handler was given, to be freed */

    ls_buffer headers;
    ls_buffer out;
    uv_write_t write;
    uv_shutdown_t shutdown;
    uv_fs_t disk;
    uv_file file; /* or -1 */
    uint64_t file_left;
} ls_http_exchange;

enum { LS_HTTP_REQUEST_MS = 10000, LS_HTTP_ANSWER_MS = 30000, LS_HTTP_LINGER_MS = 2000 };

/* Closes the connection, if that has not begun. */
void ls_http_exchange_end(ls_http_exchange *exchange);
void ls_http_exchange_release(ls_http_exchange *exchange);
