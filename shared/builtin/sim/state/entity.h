/* Entities: everything that has a place in the world. What one can do is in its components.
 * The first slots are the seats' creatures; each is made when its player first joins, and stays. */
#pragma once

#include "builtin/sim/state/state.h"

/* Placed entities have GUIDs below the players'. Spawned ones count up from the last of these. */
enum { LS_PLAYER_GUID = 1000000000, LS_SPAWNED_GUID = 1000001000 };
enum { LS_MAX_ENTITIES = 65536 };

/* Makes an entity like `model`, with the components of its template, by way of ls_on_spawn. A
 * `guid` of 0 takes the next spawned one, and a template decides the `kind`. NULL if the table is
 * full. */
ls_entity *ls_spawn(ls_sim *sim, ls_entity model);
ls_entity *ls_spawn_for_seat(ls_sim *sim, int32_t seat, ls_entity model);
int32_t ls_next_guid(const ls_sim *sim);

/* Removes it at once, by way of ls_on_remove. To let this frame's events still find it, set
 * `expires` to now instead. A seat's creature is never removed. */
void ls_remove(ls_sim *sim, ls_entity *entity);
void ls_remove_expired(ls_sim *sim);

/* NULL if it has gone. */
static inline ls_entity *ls_entity_of(const ls_sim *sim, ls_id id)
{
    int32_t slot = (int32_t)(id % LS_MAX_ENTITIES);
    return id && slot < LS_CAPACITY(sim, entity) && sim->entity[slot].id == id ? &sim->entity[slot]
                                                                               : NULL;
}

static inline ls_id ls_id_of(const ls_entity *entity)
{
    return entity ? entity->id : 0;
}

/* Reads every live entity. */
ls_entity *ls_entity_by_guid(const ls_sim *sim, int32_t guid);

static inline const ls_template_def *ls_template_of(const ls_sim *sim, const ls_entity *entity)
{
    return &sim->pack->template[entity->template];
}

/* The seat that drives it, or -1. */
static inline int32_t ls_seat_of(const ls_sim *sim, const ls_entity *entity)
{
    return entity && LS_SLOT_OF(sim, entity, entity) < sim->seats ? LS_SLOT_OF(sim, entity, entity)
                                                                  : -1;
}

/* The creature of any seat number, dead or alive; NULL unless its player is present. */
static inline ls_entity *ls_seated(const ls_sim *sim, int32_t seat)
{
    return seat >= 0 && seat < sim->seats && sim->player_state[seat].present ? &sim->entity[seat]
                                                                             : NULL;
}

static inline bool ls_exists_for(const ls_entity *entity, int32_t seat)
{
    return !entity->only_for || entity->only_for == seat + 1;
}

/* What a loaded state must hold besides its fields' ranges. */
bool ls_entities_are_sound(const ls_sim *sim);
