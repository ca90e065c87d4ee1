/* How operators and backends reach the daemon: the console on stdin, HTTP and RCON. */
#pragma once

#include "admin/api.h"
#include "fleet/delivery.h"

typedef struct ls_admin ls_admin;

/* What it points to outlives the admin. */
typedef struct ls_admin_config {
    ls_daemon *daemon;
    const ls_deliverer *delivery; /* for its metrics; may be NULL */
    ls_route_table more_routes;   /* tried after the API's own; may be zero */
} ls_admin_config;

/* Reads or makes the secrets, listens where the settings say, and logs `listening`. Close and free
 * the admin even if it fails. */
bool ls_admin_open(ls_admin **admin, uv_loop_t *loop, const ls_admin_config *config,
                   ls_error *error);
/* The two halves of a reload. The first reads the TLS certificate, on the thread pool. The second
 * puts it in use, or forgets it. */
bool ls_admin_prepare_reload(ls_admin *admin, ls_error *error);
void ls_admin_finish_reload(ls_admin *admin, bool apply);
/* Both accept NULL. The second is for once the loop has ended. */
void ls_admin_close(ls_admin *admin);
void ls_admin_free(ls_admin *admin);
