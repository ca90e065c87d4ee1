/* An HTTP/1.1 server on the caller's loop. Each connection carries one request.
 *
 * Its handler sees only whole requests within the limits. A client has 10 s to send its request,
 * and 30 s to take each part of the answer. With every connection in use, a newcomer waits its
 * turn, or displaces one that has sent no whole request in half a second. */
#pragma once

#include <uv.h>

#include "base/bytes.h"

enum { LS_HTTP_MAX_CLIENTS = 128, LS_HTTP_MAX_HEAD = 8192, LS_HTTP_MAX_BODY = 64 * 1024 };

typedef struct ls_http_server ls_http_server;

/* Lives until it is answered, which must happen exactly once: in the handler or later, and even if
 * the client has gone or the server has been closed. */
typedef struct ls_http_request {
    const char *method; /* "GET"; a HEAD is given as one, and answered without the body */
    const char *path;   /* decoded, with no query; any bytes but NUL */
    const char *peer;   /* "127.0.0.1:50000" */
    ls_bytes body;      /* followed by a NUL */
} ls_http_request;

typedef void ls_http_handler(void *context, ls_http_request *request);

ls_http_server *ls_http_server_start(uv_loop_t *loop, const char *host, uint16_t port,
                                     ls_http_handler *handler, void *context, ls_error *error);
/* Ends every connection. The memory goes as the loop runs on. Takes NULL. */
void ls_http_server_close(ls_http_server *server);
uint16_t ls_http_server_port(const ls_http_server *server);
/* Clients turned away as too slow, too large or malformed. */
uint64_t ls_http_server_refusals(const ls_http_server *server);

/* For the handler alone, though what they give lives as long as the request. NULL if absent. */
const char *ls_http_header(ls_http_request *request, const char *lower_case_name);
const char *ls_http_query(ls_http_request *request, const char *name);

/* Adds to the answer to come. Control characters in `value` are left out. */
void ls_http_add_header(ls_http_request *request, const char *name, const char *value);
/* Copies `body`. `type` may be NULL if that is empty. */
void ls_http_answer(ls_http_request *request, int status, const char *type, ls_bytes body);
/* Answers {"ok":false,"error":"..."}, as the server's own refusals do. */
LS_PRINTF(3) void ls_http_fail(ls_http_request *request, int status, const char *format, ...);
/* Answers with a file, read piece by piece off the loop; or with 404. */
void ls_http_answer_file(ls_http_request *request, const char *type, const char *path);
