/* Valve's Source RCON protocol, on the caller's loop.
 *
 * Common clients read one packet for each command, so long output is cut at a line, and the command
 * `more` gives the next page. A client has 10 s to log in and one try; a wrong password is answered
 * after a second. One command runs in each turn of the loop for each client. */
#pragma once

#include <uv.h>

#include "base/bytes.h"

enum { LS_RCON_MAX_CLIENTS = 16, LS_RCON_MAX_PACKET = 4096 };

typedef struct ls_rcon ls_rcon;

/* Each connection has `session_size` zeroed bytes for `run` to keep its state in. They are freed
 * with it, so they must own nothing. */
typedef struct ls_rcon_config {
    const char *host;
    uint16_t port;
    const char *password; /* not empty */
    size_t session_size;
    void (*run)(void *context, void *session, const char *peer, const char *line,
                ls_buffer *answer);
    void *context;
} ls_rcon_config;

ls_rcon *ls_rcon_start(uv_loop_t *loop, const ls_rcon_config *config, ls_error *error);
/* Ends every connection; not from within `run`. The memory goes as the loop runs on. Takes NULL. */
void ls_rcon_close(ls_rcon *rcon);
uint16_t ls_rcon_port(const ls_rcon *rcon);
/* Clients turned away: a wrong password, a bad packet, too slow or too many. */
uint64_t ls_rcon_refusals(const ls_rcon *rcon);
