/* Where the players are: in which regions, and how near to which blocks. The world's grid keeps
 * the cost to that of the regions around them. */
#pragma once

#include "builtin/sim/state/entity.h"

/* True of a point within `slack` of the region, whatever its height. Edges count as inside. */
bool ls_region_reaches(const ls_pack *pack, int32_t region, ls_vec at, ls_fixed slack);

int32_t ls_players_in(const ls_sim *sim, int32_t region);

/* Finds the players, gives each block its tier, and raises `entered` and `exited`. */
void ls_regions_update(ls_sim *sim);
