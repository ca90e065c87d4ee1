/* Plays a match between bots with no server or network, and journals it as a room would. */
#pragma once

#include "game/match.h"

typedef struct ls_rehearsal {
    const char *world;
    uint32_t seats, frames; /* it stops sooner if the game is over */
    uint64_t seed;
    uint32_t checksum_every, snapshot_every; /* 0 for never; the last frame always has a checksum */
    bool idle;                               /* no one presses anything */
    bool relayed;
    uint32_t cheat_frame; /* the state is edited after this frame's step, unless it is 0 */
} ls_rehearsal;

/* Besides the bots' inputs, the last seat leaves for a while and now and then an input is late. */
bool ls_rehearse(const ls_rehearsal *rehearsal, ls_content *content, ls_buffer *journal,
                 ls_error *error);
