/* A libwebsockets context on the caller's loop, for the HTTP server and the client. */
#pragma once

#include <libwebsockets.h>
#include <uv.h>

#include "base/error.h"

typedef struct ls_lws {
    struct lws_context *context;
    struct lws_vhost *vhost;
    struct lws_protocols protocols[2];
    uv_check_t closer;
    uv_timer_t waker; /* keeps the loop turning for it */
    int closing_turns;
} ls_lws;

/* `settings` holds what is particular to a server or a client. */
ls_lws *ls_lws_open(uv_loop_t *loop, struct lws_context_creation_info settings,
                    lws_callback_function *callback, ls_error *error);
/* Takes a few turns of the loop, the first of which leaves the connections to their owners. */
void ls_lws_close(ls_lws *lws);
/* Closes a connection at once, and parts it from its opaque data. Not from its own callback. */
void ls_lws_hang_up(struct lws *wsi);
