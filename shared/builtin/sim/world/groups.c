#include "builtin/sim/world/groups.h"

#include "builtin/sim/world/ledger.h"
#include "builtin/sim/world/logic.h"
#include "builtin/sim/world/placements.h"
#include "builtin/sim/world/regrowth.h"

static void raise_in_group(ls_sim *sim, ls_name event, int32_t group)
{
    ls_post(sim, (ls_sim_event){.name = event, .group = group});
}

static void write_group_state(ls_sim *sim, int32_t group, ls_group_state state)
{
    LS_WRITE_COLD(sim, group_state, LS_SLOT_IN(sim, groups, group), &state);
}

static ls_variable_state variable_state_of(const ls_sim *sim, int32_t variable)
{
    return LS_COLD(sim, variable_state, LS_SLOT_IN(sim, variables, variable));
}

static void write_variable_state(ls_sim *sim, int32_t variable, int32_t value, int32_t saved)
{
    LS_WRITE_COLD(sim, variable_state, LS_SLOT_IN(sim, variables, variable),
                  &((ls_variable_state){value, saved}));
}

void ls_variable_write(ls_sim *sim, int32_t variable, int32_t value)
{
    write_variable_state(sim, variable, value, variable_state_of(sim, variable).saved);
}

void ls_variable_set(ls_sim *sim, int32_t variable, int32_t value, const ls_entity *actor)
{
    const ls_variable_def *def = &sim->pack->variable[variable];
    if (value == ls_variable_value(sim, variable))
        return;
    ls_variable_write(sim, variable, value);
    ls_post(sim, (ls_sim_event){.name = LS_NAME_variable_changed,
                                .source = ls_id_of(actor),
                                .value = value,
                                .at = actor ? actor->at : (ls_vec){0, 0},
                                .group = def->group,
                                .which = def->name});
}

const char *ls_group_status_name(const ls_sim *sim, int32_t group)
{
    static const char *const names[] = {"inactive", "waiting", "active"};
    ls_group_state state = ls_group_state_of(sim, group);
    return state.finished ? "finished" : names[state.status];
}

static void remove_summoned(ls_sim *sim, int32_t group)
{
    LS_EACH(sim, entity, entity) {
        if (entity->summoned_by == group)
            ls_remove(sim, entity);
    }
}

static void set_status(ls_sim *sim, int32_t group, ls_group_status status)
{
    ls_group_state state = ls_group_state_of(sim, group);
    bool ran = state.status == LS_GROUP_RUNNING;
    state.status = (int32_t)status;
    write_group_state(sim, group, state);
    if (ran == (status == LS_GROUP_RUNNING))
        return;
    if (ran)
        remove_summoned(sim, group);
    raise_in_group(sim, status == LS_GROUP_RUNNING ? LS_NAME_activated : LS_NAME_deactivated,
                   group);
    LS_EACH_ROW(sim->pack->group[group].placements, placement) {
        ls_placement_sync(sim, placement);
    }
    if (!ran)
        ls_logic_catch_up(sim, group);
}

static bool competes(const ls_sim *sim, int32_t group, ls_name resource)
{
    ls_group_state state = ls_group_state_of(sim, group);
    return resource && sim->pack->group[group].resource == resource &&
           state.status != LS_GROUP_INACTIVE && !state.finished;
}

/* The highest priority wins; of equals the holder, or else the first by name. */
static int32_t rank(const ls_sim *sim, int32_t group)
{
    return 2 * sim->pack->group[group].priority + ls_group_runs(sim, group);
}

static void give_resource(ls_sim *sim, ls_name resource)
{
    int32_t winner = 0;
    LS_EACH_ROW(sim->world->groups, group) {
        if (competes(sim, group, resource) && (!winner || rank(sim, group) > rank(sim, winner)))
            winner = group;
    }
    LS_EACH_ROW(sim->world->groups, group) {
        if (group != winner && competes(sim, group, resource))
            set_status(sim, group, LS_GROUP_WAITING);
    }
    if (winner)
        set_status(sim, winner, LS_GROUP_RUNNING);
}

/* Settles who runs, after a change in this group. */
static void arbitrate(ls_sim *sim, int32_t group)
{
    ls_name resource = sim->pack->group[group].resource;
    if (ls_group_state_of(sim, group).status == LS_GROUP_WAITING && !competes(sim, group, resource))
        set_status(sim, group, LS_GROUP_RUNNING);
    if (resource)
        give_resource(sim, resource);
}

void ls_groups_prepare(ls_sim *sim)
{
    LS_EACH_ROW(sim->world->variables, variable) {
        int32_t initial = sim->pack->variable[variable].initial;
        write_variable_state(sim, variable, initial, initial);
    }
    LS_EACH_ROW(sim->world->groups, group) {
        write_group_state(sim, group,
                          (ls_group_state){sim->pack->group[group].active ? LS_GROUP_WAITING
                                                                          : LS_GROUP_INACTIVE});
    }
}

void ls_groups_begin(ls_sim *sim)
{
    LS_EACH_ROW(sim->world->groups, group) {
        if (ls_group_state_of(sim, group).status == LS_GROUP_WAITING)
            arbitrate(sim, group);
    }
}

void ls_group_activate(ls_sim *sim, int32_t group)
{
    if (ls_group_state_of(sim, group).status != LS_GROUP_INACTIVE)
        return;
    set_status(sim, group, LS_GROUP_WAITING);
    arbitrate(sim, group);
}

void ls_group_deactivate(ls_sim *sim, int32_t group)
{
    set_status(sim, group, LS_GROUP_INACTIVE);
    arbitrate(sim, group);
}

void ls_group_checkpoint(ls_sim *sim, int32_t group)
{
    const ls_group_def *def = &sim->pack->group[group];
    LS_EACH_ROW(def->variables, variable) {
        write_variable_state(sim, variable, ls_variable_value(sim, variable),
                             ls_variable_value(sim, variable));
    }
    LS_EACH_ROW(def->placements, placement) {
        ls_entity_record record = ls_placement_record(sim, placement);
        LS_WRITE_COLD(sim, saved_record, LS_SLOT_IN(sim, placements, placement), &record);
        ls_payout payout = ls_payout_of(sim, placement);
        ls_payout_write(sim, placement, (ls_payout){payout.due, payout.due, payout.paid});
    }
    ls_group_state state = ls_group_state_of(sim, group);
    state.checkpoint_at = ls_now(sim);
    write_group_state(sim, group, state);
    ls_ledgers_checkpoint(sim, group);
    sim->world_state->checkpoints++;
}

void ls_group_finish(ls_sim *sim, int32_t group)
{
    ls_group_state state = ls_group_state_of(sim, group);
    if (state.finished)
        return;
    state.finished = true;
    write_group_state(sim, group, state);
    ls_ledgers_checkpoint(sim, group);
    sim->world_state->checkpoints++;
    raise_in_group(sim, LS_NAME_finished, group);
    arbitrate(sim, group);
}

bool ls_group_is_unsettled(const ls_sim *sim, int32_t group)
{
    return sim->pack->group[group].area && !ls_group_state_of(sim, group).finished;
}

void ls_group_set_occupied(ls_sim *sim, int32_t group, bool occupied)
{
    LS_EACH(sim, timer, timer) {
        if (timer->kind == LS_TIMER_ABANDON && timer->group == group)
            LS_DROP(sim, timer, timer);
    }
    if (occupied || !ls_group_is_unsettled(sim, group))
        return;
    ls_timer *timer = LS_ADD(sim, timer);
    if (timer)
        *timer = (ls_timer){LS_TIMER_ABANDON, ls_now(sim) + sim->pack->group[group].abandon_frames,
                            group};
    else
        ls_group_roll_back(sim, group);
}

static void undo_uses(ls_sim *sim, int32_t placement)
{
    if (sim->rules < 2 || !sim->pack->placement[placement].interactable)
        return;
    for (int32_t seat = 0; seat < sim->seats; seat++)
        if (ls_placement_is_newly_used(sim, placement, seat))
            ls_placement_set_used(sim, placement, seat, false);
}

void ls_group_roll_back(ls_sim *sim, int32_t group)
{
    const ls_group_def *def = &sim->pack->group[group];
    LS_EACH(sim, timer, timer) {
        if (timer->group == group)
            LS_DROP(sim, timer, timer);
    }
    remove_summoned(sim, group);
    LS_EACH_ROW(def->variables, variable) {
        ls_variable_write(sim, variable, variable_state_of(sim, variable).saved);
    }
    LS_EACH_ROW(def->placements, placement) {
        ls_placement_restore(sim, placement, ls_checkpoint_record(sim, placement));
        undo_uses(sim, placement);
        ls_payout payout = ls_payout_of(sim, placement);
        ls_payout_write(sim, placement, (ls_payout){payout.saved, payout.saved, payout.paid});
    }
    ls_ledgers_roll_back(sim, group);
    ls_waits_resume(sim, (ls_span){group, 1});
    raise_in_group(sim, LS_NAME_rolled_back, group);
    ls_logic_catch_up(sim, group);
}

void ls_group_reset(ls_sim *sim, int32_t group)
{
    const ls_group_def *def = &sim->pack->group[group];
    LS_EACH_ROW(def->variables, variable) {
        write_variable_state(sim, variable, 0, sim->pack->variable[variable].initial);
    }
    LS_EACH_ROW(def->placements, placement) {
        LS_WRITE_COLD(sim, saved_record, LS_SLOT_IN(sim, placements, placement),
                      &(ls_entity_record){0});
        ls_payout_write(sim, placement, (ls_payout){0});
    }
    ls_ledgers_clear(sim, group);
    ls_regrowth_cancel(sim, group);
    ls_group_state state = ls_group_state_of(sim, group);
    /* A finished group that runs does not hold its resource, and must compete again. */
    if (state.finished && state.status == LS_GROUP_RUNNING && def->resource)
        set_status(sim, group, LS_GROUP_WAITING);
    write_group_state(sim, group, (ls_group_state){ls_group_state_of(sim, group).status, false});
    ls_group_roll_back(sim, group);
    arbitrate(sim, group);
}

static ls_span placements_beside(const ls_pack *pack, int32_t set)
{
    return pack->group[pack->variable[set].group].placements;
}

void ls_set_switch(ls_sim *sim, int32_t set, bool on)
{
    ls_variable_write(sim, set, on);
    LS_EACH_ROW(placements_beside(sim->pack, set), placement) {
        if (sim->pack->placement[placement].set != set)
            continue;
        if (!on || ls_placement_record(sim, placement).gone)
            ls_placement_restore(sim, placement, (ls_entity_record){0});
        else
            ls_placement_sync(sim, placement);
    }
}

int32_t ls_set_alive(const ls_sim *sim, int32_t set)
{
    int32_t count = 0;
    LS_EACH_ROW(placements_beside(sim->pack, set), placement) {
        count += sim->pack->placement[placement].set == set && ls_placement_lives(sim, placement);
    }
    return count;
}

/* Logic destroys a set in order, so a search from the far end finds a survivor at once. */
static bool has_survivor(const ls_sim *sim, int32_t set)
{
    ls_span rows = placements_beside(sim->pack, set);
    for (int32_t placement = rows.first + rows.count - 1; placement >= rows.first; placement--)
        if (sim->pack->placement[placement].set == set && ls_placement_lives(sim, placement))
            return true;
    return false;
}

void ls_set_count_loss(ls_sim *sim, int32_t placement)
{
    const ls_placement_def *def = &sim->pack->placement[placement];
    if (!def->set || !sim->pack->template[def->template].max_health || has_survivor(sim, def->set))
        return;
    ls_sim_event last = {.name = LS_NAME_all_died,
                         .at = def->at,
                         .group = def->group,
                         .which = sim->pack->variable[def->set].name};
    /* When one blow kills several, each of them is the last. */
    LS_EACH(sim, sim_event, waiting) {
        if (waiting->name == last.name && waiting->group == last.group &&
            waiting->which == last.which)
            return;
    }
    ls_post(sim, last);
}
