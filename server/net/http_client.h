/* Calls one HTTP or HTTPS server from the caller's loop. Names are looked up on another thread.
 * Certificates are checked against the system's, $SSL_CERT_FILE and $SSL_CERT_DIR. It follows no
 * redirect and uses no proxy. */
#pragma once

#include <uv.h>

#include "base/bytes.h"

typedef struct ls_http_client ls_http_client;

typedef struct ls_http_reply {
    int status;        /* 0 if no whole answer came */
    const char *error; /* why not; it holds nothing secret from the URL */
    ls_bytes body;     /* followed by a NUL */
} ls_http_reply;

/* All is copied. */
typedef struct ls_http_call {
    const char *method;
    const char *path;  /* follows the URL's own; may be NULL */
    const char *token; /* sent as a bearer's; may be NULL */
    ls_bytes json;
    uint32_t timeout_ms; /* for all of it; for a stream, only until it begins */
    size_t max_reply;    /* of the body, or of a stream's line; 0 is content with the status */
    /* If set, the body of a 200 is a stream, and each line comes here, followed by a NUL. */
    void (*line)(void *context, ls_bytes line);
    /* Called once, and never before ls_http_client_call returns. */
    void (*done)(void *context, const ls_http_reply *reply);
    void *context;
} ls_http_call;

/* `url` is http[s]://[USER:PASSWORD@]HOST[:PORT][/PATH]. */
ls_http_client *ls_http_client_new(uv_loop_t *loop, const char *url, ls_error *error);
/* Abandons its calls, with no more callbacks. The memory goes as the loop runs on. Takes NULL. */
void ls_http_client_close(ls_http_client *client);
/* "HOST:PORT", for messages. */
const char *ls_http_client_name(const ls_http_client *client);

void ls_http_client_call(ls_http_client *client, const ls_http_call *call);
