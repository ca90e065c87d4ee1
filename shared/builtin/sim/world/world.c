#include "builtin/sim/world/world.h"

#include "base/memory.h"
#include "builtin/sim/creature/creature.h"
#include "builtin/sim/world/gadgets.h"
#include "builtin/sim/world/groups.h"
#include "builtin/sim/world/logic.h"
#include "builtin/sim/world/placements.h"
#include "builtin/sim/world/regions.h"
#include "builtin/sim/world/save.h"
#include "builtin/sim/world/sky.h"

/* Of the placed entities. More wait until others are unloaded. */
enum { MOST_LOADED = 16384 };

void ls_world_plan(ls_sim *sim)
{
    const ls_world_def *world = sim->world;
    LS_CAPACITY(sim, entity) += LS_MIN(world->placements.count, MOST_LOADED);
    LS_CAPACITY(sim, zone) = world->blocks.count;
    LS_CAPACITY(sim, crowd) = world->regions.count;
    LS_CAPACITY(sim, alarm) =
        64 + 2 * sim->seats +
        LS_MIN(world->placements.count + 2 * world->blueprints.count, MOST_LOADED);
    LS_CAPACITY(sim, record) = LS_CAPACITY(sim, saved_record) = LS_CAPACITY(sim, till) =
        world->placements.count;
    LS_CAPACITY(sim, scene) = world->groups.count;
    LS_CAPACITY(sim, counter) = world->variables.count;
    LS_CAPACITY(sim, letter) = LS_MAX_LETTERS;
}

bool ls_world_start(ls_sim *sim, ls_error *error)
{
    ls_groups_prepare(sim);
    if (!ls_save_restore(sim, error))
        return false;
    ls_weather_set(sim, sim->pack->climate[sim->world->first_climate].name);
    ls_clock_start(sim);
    ls_groups_begin(sim);
    ls_waits_resume(sim, sim->world->groups);
    if (sim->world->blocks.count)
        ls_zone_set_tier(sim, LS_PUT(sim, zone, 0), LS_ACTIVE);
    ls_save_deliver(sim);
    return true;
}

bool ls_world_is_sound(const ls_sim *sim)
{
    return ls_cold_is_sound(sim);
}

void ls_world_advance(ls_sim *sim)
{
    ls_clock_advance(sim);
    ls_weather_advance(sim);
    ls_survey(sim);
    ls_gadgets_advance(sim);
    ls_alarms_ring(sim);
    sim->realm->effort = 0;
}

void ls_world_settle(ls_sim *sim)
{
    ls_zones_settle(sim);
}

void ls_world_spawned(ls_sim *sim, ls_entity *entity)
{
    const ls_template_def *def = ls_template_of(sim, entity);
    if (def->kind == LS_GADGET)
        ls_gadget_spawned(sim, entity);
    if (!def->blueprints.count)
        return;
    ls_script *script = LS_ATTACH(sim, script, entity);
    for (int32_t i = 0; i < LS_MIN(def->variables.count, LS_OWN_VARIABLES); i++)
        script->values[i] = sim->pack->variable[def->variables.first + i].initial;
    bool known = ls_placement_record(sim, entity->placement).kept;
    ls_tell(sim, known ? LS_NAME_loaded : LS_NAME_spawned, entity, NULL, 0, 0);
}

void ls_world_removed(ls_sim *sim, const ls_entity *entity)
{
    ls_placement_vacate(sim, entity);
}

void ls_world_hear(ls_sim *sim, const ls_notice *notice, int32_t first_result)
{
    const ls_entity *dead = notice->name == LS_NAME_died ? ls_entity_of(sim, notice->source) : NULL;
    if (dead && dead->kind != LS_GADGET && !ls_living(sim, dead))
        ls_placement_bury(sim, dead);
    ls_sound_hear(sim, notice);
    ls_gadgets_hear(sim, notice);
    uint32_t effort = sim->realm->effort;
    ls_logic_hear(sim, notice);
    if (!notice->sender) /* only what logic has set off can be a loop */
        sim->realm->effort = effort;
    ls_logic_trace(sim, notice, first_result);
}
