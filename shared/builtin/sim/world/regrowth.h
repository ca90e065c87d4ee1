/* A placed interactable with a respawn time becomes usable again, for each player that long after
 * they used it, loaded or not. Under rules 1 none does. */
#pragma once

#include "builtin/sim/state/entity.h"

void ls_regrowth_plan(ls_sim *sim);

/* Has it grow back after its respawn time, if it has one, or within `frames`, or when it was going
 * to: whichever comes first. */
void ls_regrowth_begin(ls_sim *sim, int32_t placement, int32_t seat, int32_t frames);
void ls_regrowth_cancel(ls_sim *sim, int32_t group);
void ls_regrowth_advance(ls_sim *sim);
