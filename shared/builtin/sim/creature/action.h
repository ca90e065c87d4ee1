/* The action layer. It does what it is told, one frame at a time, and has no priorities of its own.
 * It works on an actor, so that prediction can run the very same code on a copy. */
#pragma once

#include "builtin/sim/creature/creature.h"

typedef struct ls_actor {
    const ls_sim *sim;
    ls_sim *live; /* the same, or NULL in a prediction, which changes only the two rows below */
    ls_entity *entity;
    ls_creature *creature;
    const ls_template_def *def;
    int32_t now;
} ls_actor;

static inline ls_actor ls_actor_of(ls_sim *sim, ls_entity *entity)
{
    ls_creature *creature = &sim->creature[LS_SLOT_OF(sim, entity, entity)];
    return (ls_actor){sim, sim, entity, creature, ls_template_of(sim, entity), ls_now(sim)};
}

static inline bool ls_is_airborne(const ls_entity *entity, const ls_creature *creature,
                                  const ls_template_def *def)
{
    return def->speed && (entity->z > 0 || creature->climb > 0);
}

/* True on the active frames of a move. */
static inline bool ls_is_striking(const ls_pack *pack, const ls_creature *creature)
{
    const ls_move_def *move = &pack->move[creature->move];
    return creature->action == LS_MOVING && creature->move_frame >= move->startup &&
           creature->move_frame < move->startup + move->active;
}

/* Drops what it was doing for any action but a move. One that ends by time lasts `frames` more. */
void ls_actor_become(const ls_actor *actor, ls_creature_action action, int32_t frames);

bool ls_actor_start(const ls_actor *actor, int32_t slot);
bool ls_actor_jump(const ls_actor *actor);

/* Plays this frame. */
void ls_actor_play(const ls_actor *actor);
/* After the frame's hits: ends an action that has run its time. */
void ls_actor_settle(const ls_actor *actor);

ls_name ls_animation_of(const ls_sim *sim, const ls_entity *entity, const ls_creature *creature);

/* What a move does on its first active frame, but for hitting: combat.c. */
void ls_release_move(ls_sim *sim, ls_entity *entity, int32_t row);
