/* Runs one room in this process, for guests, under the `wait` policy. It has a thread of its own,
 * so that a window which stalls or is dragged holds up no frame of its own accord. It keeps nothing
 * on disk. */
#pragma once

#include "game/match.h"
#include "link/address.h"

typedef struct ls_host ls_host;

typedef struct ls_host_config {
    const ls_match *trial; /* at frame 0; the room's match is made of the same things */
    const char *listen;    /* ADDR:PORT */
} ls_host_config;

/* The match starts when each of the trial's seats has a player. */
ls_host *ls_host_start(const ls_host_config *config, ls_error *error);
ls_address ls_host_address(const ls_host *host);
/* Ends the match, and gives the guests a moment to hear of it. Accepts NULL. */
void ls_host_stop(ls_host *host);
