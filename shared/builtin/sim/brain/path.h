/* Finds the way round walls and closed doors. Nothing is prepared or kept, so a door that has just
 * opened counts at once, and a search costs by the walls in its way, not by distance. */
#pragma once

#include "builtin/sim/brain/tree.h"
#include "builtin/sim/state/state.h"

enum {
    LS_PATH_TESTS_PER_SEARCH = 1536, /* of a straight line */
    /* All searches together. The last may overdraw it; then none starts until later frames have
     * paid that off. */
    LS_PATH_SHARE_PER_FRAME = 128,
};

void ls_paths_plan(ls_sim *sim);

/* Gives the first corner of the walker's shortest way, or `goal` if the way is straight. Fails if
 * there is none, or if it takes too many tests to find. Adds its work to `*spent`.
 *
 * It runs when the frame's share is spent first: ask again in the next frame. It goes on from where
 * it was, unless another search has been asked for since. Under rules 1, and in a world with no
 * walls, it never stops early, and its work is the number of its tests. */
ls_tick ls_find_way(ls_sim *sim, const ls_entity *walker, ls_vec goal, ls_vec *via, int32_t *spent);
/* The same outside a step, as for a bot, where there is no share to keep to. */
bool ls_find_way_at_once(const ls_sim *sim, const ls_entity *walker, ls_vec goal, ls_vec *via);
/* Forgets a search that has not finished. */
void ls_drop_search(ls_sim *sim);

/* True if no search is needed. */
bool ls_can_walk_straight(const ls_sim *sim, ls_vec from, ls_vec goal, ls_fixed radius);
