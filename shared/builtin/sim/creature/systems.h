/* The creature module's parts of a step, for step.c. */
#pragma once

#include "builtin/sim/creature/creature.h"

void ls_creatures_plan(ls_sim *sim);
void ls_combat_start(ls_sim *sim);
void ls_combat_finish(ls_sim *sim);

void ls_player_join(ls_sim *sim, int32_t seat, ls_bytes name);
void ls_player_leave(ls_sim *sim, int32_t seat);

/* Gives the bits of the seat's word that are newly down. */
uint32_t ls_take_presses(ls_player_state *player, uint32_t word, bool filled);
/* The decision layer of a player: turns buttons into orders. */
void ls_control(ls_sim *sim, int32_t seat, uint32_t word, uint32_t pressed);

/* Runs copies of a seated player ahead by these words, with no hits, and changes nothing. */
void ls_predict_player(const ls_sim *sim, int32_t seat, const uint32_t *words, uint32_t count,
                       ls_entity *entity, ls_creature *creature);

/* The action layer: plays moves, walks, falls and gets up. */
void ls_creatures_act(ls_sim *sim);
/* Flies projectiles, finds all of the frame's hits, and only then applies them. */
void ls_resolve_hits(ls_sim *sim);
/* Ends the actions that have run their time. */
void ls_creatures_settle(ls_sim *sim);
void ls_players_respawn(ls_sim *sim);

void ls_creature_spawned(ls_sim *sim, ls_entity *entity);
void ls_creature_removed(ls_sim *sim, const ls_entity *entity);
/* Runs the templates' handlers. */
void ls_creatures_on_event(ls_sim *sim, const ls_sim_event *event);
void ls_creatures_on_command(ls_sim *sim, const ls_admin_command *command);
