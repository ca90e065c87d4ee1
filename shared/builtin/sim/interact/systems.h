/* The interaction module's parts of a step, for step.c. */
#pragma once

#include "builtin/sim/interact/interact.h"

void ls_interact_plan(ls_sim *sim);

/* Acts on the seat's list buttons, and steers a player who is walking up to a thing. */
void ls_choose(ls_sim *sim, int32_t seat, uint32_t word, uint32_t pressed);
/* Plays out each use, and lets used things vanish. */
void ls_uses_advance(ls_sim *sim);
/* Notes what has entered and left each list. */
void ls_lists_follow(ls_sim *sim);

void ls_interact_spawned(ls_sim *sim, const ls_entity *entity);
void ls_interact_on_event(ls_sim *sim, const ls_sim_event *event);
void ls_interact_on_command(ls_sim *sim, const ls_admin_command *command);
