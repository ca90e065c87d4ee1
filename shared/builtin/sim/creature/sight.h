/* Whether a wall or a closed door stands between a point and an entity. */
#pragma once

#include "builtin/sim/state/state.h"

/* A door does not hide itself, and a wall does not hide what hangs on it. */
bool ls_is_in_sight(const ls_sim *sim, ls_vec from, const ls_entity *entity);
