/* The daemon's console commands, for stdin, RCON and HTTP alike. */
#pragma once

#include "command/console.h"
#include "daemon/daemon.h"

/* What `use` has chosen. Zeroed, it is the only room and its first player. */
typedef struct ls_selection {
    char room[LS_ROOM_ID_BYTES];
    bool has_seat;
    uint32_t seat;
    bool strict; /* a command that needs what was not chosen fails, and takes no default */
} ls_selection;

typedef struct ls_command_source {
    const char *channel; /* "stdin", "rcon" or "http" */
    const char *address; /* the client's, or NULL */
    ls_selection *selection;
    /* Called once: before ls_admin_run returns or, after `reload` or a change to a game, later. */
    void (*answered)(void *context, const ls_answer *answer);
    void *context;
} ls_command_source;

/* Logs the line with where it came from, and runs it. Keeps only `answered` and its context. */
void ls_admin_run(ls_daemon *daemon, const ls_command_source *source, ls_bytes line);
