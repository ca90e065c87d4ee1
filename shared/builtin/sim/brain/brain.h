/* The decision layer of every creature that no player drives. These are its hooks for step.c. */
#pragma once

#include "builtin/sim/step.h"

bool ls_brains_open(ls_pack *pack, ls_error *error);
void ls_brains_plan(ls_sim *sim);
void ls_brains_start(ls_sim *sim);
void ls_brains_finish(ls_sim *sim);
bool ls_brains_are_sound(const ls_sim *sim);

/* Squads and rings first; then each creature in slot order senses, and ticks its tree. */
void ls_brains_think(ls_sim *sim);
void ls_brains_on_event(ls_sim *sim, const ls_sim_event *event);

void ls_brain_spawned(ls_sim *sim, ls_entity *entity);
void ls_brain_removed(ls_sim *sim, ls_entity *entity);

/* Takes the health that it has now as long standing, so that no trigger fires for it. */
void ls_brain_accept_health(ls_sim *sim, ls_entity *entity);

/* The animation that its tree is playing, and how far into it; else 0. */
ls_name ls_brain_animation(const ls_sim *sim, const ls_entity *entity, int32_t *frame);

/* One who sees everything, with a `seat` of -1, also sees the running nodes. */
void ls_brain_view(const ls_sim *sim, int32_t seat, const ls_entity *entity, ls_buffer *json);
