/* Valve's Source RCON protocol, on the caller's loop.
 *
 * Common clients read one packet for each command, so long output is cut at a line, and the command
 * `more` gives the next page. A client has 10 s and one try to log in. Its next command is not read
 * until it has taken the last answer. With every connection in use, a newcomer displaces the oldest
 * that has not logged in. */
#pragma once

#include <uv.h>

#include "base/bytes.h"

enum { LS_RCON_MAX_CLIENTS = 16, LS_RCON_MAX_PACKET = 4096 };

typedef struct ls_rcon ls_rcon;

/* Lives until it is answered, which must happen exactly once: in `run` or later, and even if the
 * client has gone or the server has been closed. */
typedef struct ls_rcon_request {
    const char *source; /* "127.0.0.1:50000" */
    const char *line;
} ls_rcon_request;

/* Each connection has `session_size` zeroed bytes for `run` to keep its state in. They are freed
 * with it, so they must own nothing. */
typedef struct ls_rcon_config {
    const char *host;
    uint16_t port;
    bool (*admit)(void *context, ls_bytes password);
    size_t session_size;
    void (*run)(void *context, void *session, ls_rcon_request *request);
    void *context;
} ls_rcon_config;

ls_rcon *ls_rcon_start(uv_loop_t *loop, const ls_rcon_config *config, ls_error *error);
void ls_rcon_answer(ls_rcon_request *request, ls_bytes text);
/* Ends every connection. The memory goes as the loop runs on. Takes NULL. */
void ls_rcon_close(ls_rcon *rcon);
uint16_t ls_rcon_port(const ls_rcon *rcon);
/* Clients turned away: a wrong password, a bad packet, too slow or too many. */
uint64_t ls_rcon_refusals(const ls_rcon *rcon);
