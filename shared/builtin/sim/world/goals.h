/* What a world's content asks of its bots, so that they can finish a level that no code knows. */
#pragma once

#include "builtin/sim/state/entity.h"

typedef struct ls_goal {
    ls_goal_kind kind;
    ls_vec at;
    const ls_entity *entity; /* NULL for a place, and for what is not loaded */
} ls_goal;

/* The first goal whose conditions hold for a seated player, and whose entity is still there to be
 * used or fought. False if there is none. `random` is the bot's own. */
bool ls_goal_of(const ls_sim *sim, int32_t seat, ls_random *random, ls_goal *chosen);
