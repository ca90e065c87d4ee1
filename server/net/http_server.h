/* An HTTP/1.1 server on the caller's loop, with or without TLS. Its handler sees only whole
 * requests within the limits, and those of one connection in turn.
 *
 * A client has 10 s to send each request, and 30 s to take each part of an answer. With every
 * connection in use, a new one at once displaces the one that has kept the server waiting longest.
 * So slow clients delay no one. */
#pragma once

#include <uv.h>

#include "base/bytes.h"
#include "net/certificate.h"

enum { LS_HTTP_MAX_CONNECTIONS = 512, LS_HTTP_MAX_HEAD = 8192 };
/* Room for the options and 128 players' data, even with every character escaped. */
enum { LS_HTTP_MAX_BODY = 1024 * 1024 };

typedef struct ls_http_server ls_http_server;

/* Lives until it is answered, which must happen exactly once: in the handler or later, and even if
 * the client has gone or the server has been closed. */
typedef struct ls_http_request {
    const char *method; /* "GET"; a HEAD is given as one, and answered without the body */
    const char *path;   /* decoded, with no query; any bytes but NUL */
    const char *source; /* "127.0.0.1:50000" */
    ls_bytes body;      /* followed by a NUL */
    const struct sockaddr *address; /* the source; good for as long as the headers */
} ls_http_request;

typedef struct ls_http_config {
    const char *host;
    uint16_t port;
    ls_certificate *certificate; /* retained; NULL for plain HTTP */
    void (*handle)(void *context, ls_http_request *request);
    void *context;
    /* Whether to take a connection at all; NULL takes every one. */
    bool (*admit)(void *context, const struct sockaddr *from);
    /* How many upgraded connections the owner may keep. A server with any takes no bodies. */
    uint32_t max_streams;
} ls_http_config;

ls_http_server *ls_http_server_start(uv_loop_t *loop, const ls_http_config *config,
                                     ls_error *error);
/* For the new connections of a server that began with a certificate. Retains it. */
void ls_http_server_set_certificate(ls_http_server *server, ls_certificate *certificate);
/* Ends every connection. The memory goes as the loop runs on. Takes NULL. */
void ls_http_server_close(ls_http_server *server);
uint16_t ls_http_server_port(const ls_http_server *server);
/* Clients turned away as too slow, too large or malformed. */
uint64_t ls_http_server_refusals(const ls_http_server *server);

/* These three, and what they give, are good only until the handler returns. NULL if absent. */
const char *ls_http_header(ls_http_request *request, const char *name);
const char *ls_http_last_header(ls_http_request *request, const char *name);
const char *ls_http_query(ls_http_request *request, const char *name);

/* Adds to the answer to come, unless `value` has a line break. */
void ls_http_add_header(ls_http_request *request, const char *name, const char *value);
/* Copies `body`. `type` may be NULL if that is empty. */
void ls_http_answer(ls_http_request *request, int status, const char *type, ls_bytes body);
/* Answers {"ok":false,"error":"..."}, as the server's own refusals do. */
LS_PRINTF(3) void ls_http_fail(ls_http_request *request, int status, const char *format, ...);
/* Answers with a file, read piece by piece off the loop; or with 404. */
void ls_http_answer_file(ls_http_request *request, const char *type, const char *path);

/* A connection that has left HTTP, and the server's limits and deadlines with it. */
typedef struct ls_http_stream {
    int descriptor;   /* plain bytes, with or without TLS */
    bool spoke_early; /* it sent more before the answer, which is lost */
    ls_http_server *server;
    struct MHD_UpgradeResponseHandle *handle;
} ls_http_stream;

/* The request's headers can be read once more. */
typedef void ls_http_upgraded(void *context, ls_http_request *request,
                              const ls_http_stream *stream);

/* Answers 101, and calls back once that is sent, unless the client has gone. */
void ls_http_upgrade(ls_http_request *request, ls_http_upgraded *upgraded, void *context);
/* Close every stream before its server. */
void ls_http_stream_close(const ls_http_stream *stream);
