/* Groups, with their variables and sets, named by their pack rows. A group runs while it is active
 * and, if it competes for a resource and is not finished, holds that. */
#pragma once

#include "builtin/sim/state/events.h"
#include "builtin/sim/world/cold.h"

static inline int32_t ls_root_group(const ls_sim *sim)
{
    return sim->world->groups.first;
}

static inline int32_t ls_group_of(const ls_sim *sim, const ls_entity *entity)
{
    if (entity->placement)
        return sim->pack->placement[entity->placement].group;
    return entity->summoned_by ? entity->summoned_by : ls_root_group(sim);
}

static inline ls_group_state ls_group_state_of(const ls_sim *sim, int32_t group)
{
    return LS_COLD(sim, group_state, LS_SLOT_IN(sim, groups, group));
}

static inline bool ls_group_runs(const ls_sim *sim, int32_t group)
{
    return ls_group_state_of(sim, group).status == LS_GROUP_RUNNING;
}

static inline int32_t ls_variable_value(const ls_sim *sim, int32_t variable)
{
    return LS_COLD(sim, variable_state, LS_SLOT_IN(sim, variables, variable)).value;
}

/* As content spells it, with no mark. */
static inline const char *ls_variable_name(const ls_pack *pack, int32_t variable)
{
    const char *name = ls_text(pack, pack->variable[variable].name);
    return name + (*name == LS_SET_MARK);
}

/* "inactive", "waiting", "active" or "finished". */
const char *ls_group_status_name(const ls_sim *sim, int32_t group);

/* Gives every variable its first value, and has the groups that start active wait to begin. */
void ls_groups_prepare(ls_sim *sim);
/* Runs those that wait, once any save has had its say. */
void ls_groups_begin(ls_sim *sim);

void ls_group_activate(ls_sim *sim, int32_t group);
void ls_group_deactivate(ls_sim *sim, int32_t group);
void ls_group_finish(ls_sim *sim, int32_t group);
void ls_group_checkpoint(ls_sim *sim, int32_t group);
/* Back to how the content has it, finished or not. It stays as active as it was. */
void ls_group_reset(ls_sim *sim, int32_t group);

/* Its area has players in it, or has just lost the last. */
void ls_group_set_occupied(ls_sim *sim, int32_t group, bool occupied);
/* True if leaving it would roll it back. */
bool ls_group_is_unsettled(const ls_sim *sim, int32_t group);
void ls_group_roll_back(ls_sim *sim, int32_t group);

/* Raises nothing. */
void ls_variable_write(ls_sim *sim, int32_t variable, int32_t value);

/* Raises `variable_changed` if it does. `actor` may be NULL. */
void ls_variable_set(ls_sim *sim, int32_t variable, int32_t value, const ls_entity *actor);

/* Spawning a set brings back those of it that are gone; removing it forgets their state. */
void ls_set_switch(ls_sim *sim, int32_t set, bool on);
int32_t ls_set_alive(const ls_sim *sim, int32_t set);
/* Raises `all_died` if this placement was the last of its set with health. */
void ls_set_count_loss(ls_sim *sim, int32_t placement);
