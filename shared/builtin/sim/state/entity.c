#include "builtin/sim/state/entity.h"

#include "builtin/sim/step.h"

enum { SERIALS = 65535, SPAWNED_GUIDS = 1000000000 };

int32_t ls_next_guid(const ls_sim *sim)
{
    return LS_SPAWNED_GUID + (int32_t)(sim->status->spawned % SPAWNED_GUIDS);
}

static ls_entity *fill(ls_sim *sim, ls_entity *entity, ls_entity model)
{
    if (!entity)
        return NULL;
    *entity = model;
    sim->status->serial = sim->status->serial % SERIALS + 1;
    entity->id = sim->status->serial * LS_MAX_ENTITIES + (uint32_t)LS_SLOT_OF(sim, entity, entity);
    entity->facing = ls_angle_wrap(model.facing);
    if (model.template)
        entity->kind = ls_template_of(sim, entity)->kind;
    if (!model.guid) {
        entity->guid = ls_next_guid(sim);
        sim->status->spawned++;
    }
    ls_on_spawn(sim, entity);
    return entity;
}

ls_entity *ls_spawn(ls_sim *sim, ls_entity model)
{
    return fill(sim, ls_row_add(sim, LS_STATE_entity, sim->seats), model);
}

ls_entity *ls_spawn_for_seat(ls_sim *sim, int32_t seat, ls_entity model)
{
    model.guid = LS_PLAYER_GUID + seat;
    return fill(sim, LS_PUT(sim, entity, seat), model);
}

void ls_remove(ls_sim *sim, ls_entity *entity)
{
    if (!entity->id || ls_seat_of(sim, entity) >= 0)
        return;
    ls_on_remove(sim, entity);
    for (ls_state_table table = 0; table < LS_STATE_TABLE_COUNT; table++)
        if (ls_state_storage[table] == LS_STORE_PART)
            ls_row_drop(sim, table, LS_SLOT_OF(sim, entity, entity));
    LS_DROP(sim, entity, entity);
}

void ls_remove_expired(ls_sim *sim)
{
    LS_EACH(sim, entity, entity) {
        if (entity->expires && entity->expires <= ls_now(sim))
            ls_remove(sim, entity);
    }
}

ls_entity *ls_entity_by_guid(const ls_sim *sim, int32_t guid)
{
    LS_EACH(sim, entity, entity) {
        if (entity->guid == guid)
            return entity;
    }
    return NULL;
}

bool ls_entities_are_sound(const ls_sim *sim)
{
    LS_EACH(sim, entity, entity) {
        if (ls_entity_of(sim, entity->id) != entity)
            return false;
    }
    for (int32_t seat = 0; seat < sim->seats; seat++)
        if ((sim->player_state[seat].present || LS_ROW(sim, entity, seat)) &&
            !LS_ROW(sim, creature, seat))
            return false;
    return true;
}
