/* The steps of ls_damage, for combat, which wounds everyone before anyone dies. */
#pragma once

#include "builtin/sim/creature/creature.h"

/* `entity` is a creature. `by` may be NULL. */
void ls_wound(ls_sim *sim, const ls_entity *entity, const ls_entity *by, int32_t amount);
void ls_credit_kill(ls_sim *sim, const ls_entity *entity, const ls_entity *by);
void ls_kill(ls_sim *sim, ls_entity *entity, const ls_entity *by);
