/* Creatures: what a decision layer may ask of one, and what anything may do to one. An entity is a
 * creature if its template has health, locomotion or combat. Every function here takes any live
 * entity, and does nothing, or says no, if it is not a creature. */
#pragma once

#include "builtin/sim/step.h"

/* NULL unless it is a creature, alive and awake. `entity` may be NULL. */
static inline ls_creature *ls_living(const ls_sim *sim, const ls_entity *entity)
{
    ls_creature *creature = entity && !entity->asleep ? LS_PART(sim, creature, entity) : NULL;
    return creature && creature->action != LS_DEAD ? creature : NULL;
}

static inline bool ls_in_combat(const ls_sim *sim, const ls_entity *entity)
{
    return sim->creature[LS_SLOT_OF(sim, entity, entity)].combat_until > ls_now(sim);
}

/* Having no faction, as a rock has none, means that anyone may hurt it and it may hurt anyone. */
static inline bool ls_faction_hurts(const ls_pack *pack, int32_t attacker, int32_t victim)
{
    return !attacker || !victim || (pack->faction[attacker].hurts >> victim % 32 & 1);
}

/* True if `other` is living, can be hit, and is of a faction that `entity` may hurt. */
static inline bool ls_is_enemy(const ls_sim *sim, const ls_entity *entity, const ls_entity *other)
{
    if (other == entity || !ls_living(sim, other))
        return false;
    const ls_template_def *theirs = ls_template_of(sim, other);
    return theirs->faction && theirs->max_health &&
           ls_faction_hurts(sim->pack, ls_template_of(sim, entity)->faction, theirs->faction);
}

/* For the decision layer, which also writes `heading`, `pace`, `guard`, `haste` and `target` in
 * the creature. Those stand until they are changed; a walking creature faces its heading. */

/* Turns it at once, if it is free or guarding. */
bool ls_face(ls_sim *sim, ls_entity *entity, ls_angle facing);

/* The slot of the template's attack, roll or skill that is this move; else -1. */
int32_t ls_slot_of_move(const ls_template_def *def, int32_t move);
/* The slot has a move, its cooldown is over and its ammunition is in the bag. */
bool ls_slot_is_ready(const ls_sim *sim, const ls_entity *entity, int32_t slot);
/* Starts the slot's move, or the next of the attack chain, if that is ready and what the creature
 * is doing allows it. It then plays for as long as `action` is LS_MOVING. */
bool ls_start_move(ls_sim *sim, ls_entity *entity, int32_t slot);

/* For everything else. `by` may be NULL. */

/* Takes from its shield and then its health, with no stun, and may kill it. */
void ls_damage(ls_sim *sim, ls_entity *entity, const ls_entity *by, int32_t amount);
void ls_heal(ls_sim *sim, ls_entity *entity, const ls_entity *by, int32_t amount);

/* Any entity has a bag. Items are rows of the pack's table. */
int32_t ls_bag_count(const ls_sim *sim, const ls_entity *holder, int32_t item);
/* False if there is no room for another kind of item. */
bool ls_bag_add(ls_sim *sim, const ls_entity *holder, int32_t item, int32_t count);
/* All of them or none. */
bool ls_bag_take(ls_sim *sim, const ls_entity *holder, int32_t item, int32_t count);

/* The name that the seat's player joined with. */
typedef struct ls_player_name {
    char text[4 * LS_NAME_WORDS + 1];
} ls_player_name;

ls_player_name ls_name_of_player(const ls_sim *sim, int32_t seat);
