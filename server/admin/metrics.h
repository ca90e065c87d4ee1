/* The server's figures, in Prometheus's text format. */
#pragma once

#include "daemon/daemon.h"
#include "fleet/delivery.h"

/* What is counted outside the daemon. */
typedef struct ls_admin_totals {
    uint64_t token_refusals, http_refusals, rcon_refusals;
    ls_delivery_totals results;
} ls_admin_totals;

void ls_metrics_write(ls_buffer *text, const ls_daemon *daemon, const ls_admin_totals *admin);
