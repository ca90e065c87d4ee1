#include "builtin/sim/world/world.h"

#include "base/memory.h"
#include "builtin/sim/creature/creature.h"
#include "builtin/sim/world/environment.h"
#include "builtin/sim/world/gadgets.h"
#include "builtin/sim/world/groups.h"
#include "builtin/sim/world/logic.h"
#include "builtin/sim/world/placements.h"
#include "builtin/sim/world/regions.h"
#include "builtin/sim/world/regrowth.h"
#include "builtin/sim/world/save.h"

/* Of the placed entities. More wait until others are unloaded. */
enum { MOST_LOADED = 16384 };

void ls_world_plan(ls_sim *sim)
{
    const ls_world_def *world = sim->world;
    LS_CAPACITY(sim, entity) += LS_MIN(world->placements.count, MOST_LOADED);
    LS_CAPACITY(sim, block_state) = world->blocks.count;
    LS_CAPACITY(sim, occupancy) = world->regions.count;
    LS_CAPACITY(sim, timer) =
        64 + 2 * sim->seats +
        LS_MIN(world->placements.count + 2 * world->blueprints.count, MOST_LOADED);
    LS_CAPACITY(sim, entity_record) = LS_CAPACITY(sim, saved_record) = LS_CAPACITY(sim, payout) =
        world->placements.count;
    LS_CAPACITY(sim, group_state) = world->groups.count;
    LS_CAPACITY(sim, variable_state) = world->variables.count;
    LS_CAPACITY(sim, entity_message) = LS_MAX_MESSAGES;
    ls_regrowth_plan(sim);
    ls_ledgers_plan(sim);
}

bool ls_world_start(ls_sim *sim, ls_error *error)
{
    ls_groups_prepare(sim);
    if (!ls_save_restore(sim, error))
        return false;
    ls_save_restore_environment(sim);
    ls_groups_begin(sim);
    ls_waits_resume(sim, sim->world->groups);
    if (sim->world->blocks.count)
        ls_block_set_tier(sim, LS_PUT(sim, block_state, 0), LS_ACTIVE);
    ls_save_deliver(sim);
    return true;
}

void ls_world_advance(ls_sim *sim)
{
    ls_clock_advance(sim);
    ls_weather_advance(sim);
    ls_regions_update(sim);
    ls_gadgets_advance(sim);
    ls_timers_advance(sim);
    ls_regrowth_advance(sim);
    sim->world_state->effort = 0;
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
    ls_raise_about(sim, known ? LS_NAME_loaded : LS_NAME_spawned, entity, NULL, 0, 0);
}

void ls_world_on_event(ls_sim *sim, const ls_sim_event *event, int32_t first_result)
{
    const ls_entity *dead = event->name == LS_NAME_died ? ls_entity_of(sim, event->source) : NULL;
    if (dead && dead->kind != LS_GADGET && !ls_living(sim, dead))
        ls_placement_mark_dead(sim, dead);
    ls_sound_on_event(sim, event);
    ls_gadgets_on_event(sim, event);
    uint32_t effort = sim->world_state->effort;
    ls_logic_on_event(sim, event);
    if (!event->sender) /* only what logic has set off can be a loop */
        sim->world_state->effort = effort;
    ls_logic_trace(sim, event, first_result);
}
