/* Takes a runner's match through a room's history: creates it, loads a snapshot, and steps. That is
 * how the live match starts, resumes and outlives its worker, and how the referee makes a copy. */
#pragma once

#include "room/room.h"

/* Zeroed, it has no runner. */
typedef struct ls_simulation {
    ls_runner *runner;
    ls_hook asked;  /* last */
    uint32_t start; /* the frame of the snapshot that it runs from */
    uint32_t frame; /* where it is, once it has answered */
} ls_simulation;

/* False if the host has no runner just now. `alone` keeps it out of other matches' processes. */
bool ls_simulation_open(ls_simulation *simulation, ls_room *room, uint32_t start, bool alone);
/* Does nothing to one with no runner. */
void ls_simulation_close(ls_simulation *simulation);

void ls_simulation_ask(ls_simulation *simulation, ls_request request);
/* Asks for the next thing on the way to `target`: a step stops at each checked frame, and tells its
 * checksum. The one that gets there, which may be of no frames, also tells `tell`. */
void ls_simulation_advance(ls_simulation *simulation, const ls_room *room, uint32_t target,
                           uint32_t tell);

/* The runner's state, which an answer leaves idle. A refusal of what a sound game never refuses is
 * given as LS_RUNNER_FAILED, and `refused` is then set. */
ls_runner_state ls_simulation_take(ls_simulation *simulation, bool *refused);
