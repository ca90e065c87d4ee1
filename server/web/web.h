/* The pages, and the routes that only they need. What costs more than one view of a live room runs
 * on the thread pool, one request at a time, on a match of its own. */
#pragma once

#include "admin/api.h"

typedef struct ls_web ls_web;

/* What it points to outlives the web. */
typedef struct ls_web_config {
    const char *pages; /* the folder of index.html; copied */
    /* Appends the designers' notes on a world, as a JSON array. Called on the thread pool. May be
     * NULL. */
    bool (*notes)(void *context, const char *world, ls_buffer *json, ls_error *error);
    void *context;
} ls_web_config;

ls_web *ls_web_open(uv_loop_t *loop, const ls_web_config *config);
ls_route_table ls_web_routes(ls_web *web);

/* Both accept NULL. The second is for once the loop has ended. */
void ls_web_close(ls_web *web);
void ls_web_free(ls_web *web);
