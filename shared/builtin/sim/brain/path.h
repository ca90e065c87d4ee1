/* Finds the way round walls and closed doors. Nothing is prepared or kept, so a door that has just
 * opened counts at once, and a search costs by the walls in its way, not by distance. */
#pragma once

#include "builtin/sim/state/state.h"

/* Work is counted in tests of a straight line. A search may overdraw its frame's share; then none
 * starts until later frames have paid that off. */
enum { LS_PATH_TESTS_PER_SEARCH = 1536, LS_PATH_TESTS_PER_FRAME = 128 };

/* Gives the first corner of the shortest way for a body of that radius, or `goal` if the way is
 * straight. False if there is none, or if it takes too many tests to find. Takes those that it
 * made from `*budget`. */
bool ls_find_way(const ls_sim *sim, ls_vec from, ls_vec goal, ls_fixed radius, ls_vec *via,
                 int32_t *budget);

/* True if no search is needed. */
bool ls_can_walk_straight(const ls_sim *sim, ls_vec from, ls_vec goal, ls_fixed radius);
