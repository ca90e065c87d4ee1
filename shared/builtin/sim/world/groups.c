#include "builtin/sim/world/groups.h"

#include "builtin/sim/world/logic.h"
#include "builtin/sim/world/placements.h"

static void tell(ls_sim *sim, ls_name event, int32_t group)
{
    ls_post(sim, (ls_notice){.name = event, .group = group});
}

static void write_scene(ls_sim *sim, int32_t group, ls_scene scene)
{
    LS_WRITE_COLD(sim, scene, LS_SLOT_IN(sim, groups, group), &scene);
}

static ls_counter counter_of(const ls_sim *sim, int32_t variable)
{
    return LS_COLD(sim, counter, LS_SLOT_IN(sim, variables, variable));
}

static void write_counter(ls_sim *sim, int32_t variable, int32_t value, int32_t saved)
{
    LS_WRITE_COLD(sim, counter, LS_SLOT_IN(sim, variables, variable),
                  &((ls_counter){value, saved}));
}

void ls_variable_write(ls_sim *sim, int32_t variable, int32_t value)
{
    write_counter(sim, variable, value, counter_of(sim, variable).saved);
}

const char *ls_group_status(const ls_sim *sim, int32_t group)
{
    static const char *const standings[] = {"inactive", "waiting", "active"};
    ls_scene scene = ls_scene_of(sim, group);
    return scene.finished ? "finished" : standings[scene.standing];
}

static void dismiss_summoned(ls_sim *sim, int32_t group)
{
    LS_EACH(sim, entity, entity) {
        if (entity->summoned_by == group)
            ls_remove(sim, entity);
    }
}

static void stand(ls_sim *sim, int32_t group, ls_standing standing)
{
    ls_scene scene = ls_scene_of(sim, group);
    bool ran = scene.standing == LS_RUNNING;
    scene.standing = (int32_t)standing;
    write_scene(sim, group, scene);
    if (ran == (standing == LS_RUNNING))
        return;
    if (ran)
        dismiss_summoned(sim, group);
    tell(sim, standing == LS_RUNNING ? LS_NAME_activated : LS_NAME_deactivated, group);
    LS_EACH_ROW(sim->pack->group[group].placements, placement) {
        ls_placement_sync(sim, placement);
    }
}

static bool competes(const ls_sim *sim, int32_t group, ls_name resource)
{
    ls_scene scene = ls_scene_of(sim, group);
    return resource && sim->pack->group[group].resource == resource &&
           scene.standing != LS_INACTIVE && !scene.finished;
}

/* The highest priority wins; of equals the holder, or else the first by name. */
static int32_t rank(const ls_sim *sim, int32_t group)
{
    return 2 * sim->pack->group[group].priority + ls_group_runs(sim, group);
}

static void award(ls_sim *sim, ls_name resource)
{
    int32_t winner = 0;
    LS_EACH_ROW(sim->world->groups, group) {
        if (competes(sim, group, resource) && (!winner || rank(sim, group) > rank(sim, winner)))
            winner = group;
    }
    LS_EACH_ROW(sim->world->groups, group) {
        if (group != winner && competes(sim, group, resource))
            stand(sim, group, LS_WAITING);
    }
    if (winner)
        stand(sim, winner, LS_RUNNING);
}

/* Settles who runs, after a change in this group. */
static void arbitrate(ls_sim *sim, int32_t group)
{
    ls_name resource = sim->pack->group[group].resource;
    if (ls_scene_of(sim, group).standing == LS_WAITING && !competes(sim, group, resource))
        stand(sim, group, LS_RUNNING);
    if (resource)
        award(sim, resource);
}

void ls_groups_prepare(ls_sim *sim)
{
    LS_EACH_ROW(sim->world->variables, variable) {
        int32_t initial = sim->pack->variable[variable].initial;
        write_counter(sim, variable, initial, initial);
    }
    LS_EACH_ROW(sim->world->groups, group) {
        write_scene(sim, group,
                    (ls_scene){sim->pack->group[group].active ? LS_WAITING : LS_INACTIVE});
    }
}

void ls_groups_begin(ls_sim *sim)
{
    LS_EACH_ROW(sim->world->groups, group) {
        if (ls_scene_of(sim, group).standing == LS_WAITING)
            arbitrate(sim, group);
    }
}

void ls_group_activate(ls_sim *sim, int32_t group)
{
    if (ls_scene_of(sim, group).standing != LS_INACTIVE)
        return;
    stand(sim, group, LS_WAITING);
    arbitrate(sim, group);
}

void ls_group_deactivate(ls_sim *sim, int32_t group)
{
    stand(sim, group, LS_INACTIVE);
    arbitrate(sim, group);
}

void ls_group_checkpoint(ls_sim *sim, int32_t group)
{
    const ls_group_def *def = &sim->pack->group[group];
    LS_EACH_ROW(def->variables, variable) {
        write_counter(sim, variable, ls_variable_value(sim, variable),
                      ls_variable_value(sim, variable));
    }
    LS_EACH_ROW(def->placements, placement) {
        ls_record record = ls_placement_record(sim, placement);
        LS_WRITE_COLD(sim, saved_record, LS_SLOT_IN(sim, placements, placement), &record);
        ls_till till = ls_till_of(sim, placement);
        ls_till_write(sim, placement, (ls_till){till.due, till.due, till.paid});
    }
    ls_scene scene = ls_scene_of(sim, group);
    scene.checkpoint_at = ls_now(sim);
    write_scene(sim, group, scene);
    sim->realm->checkpoints++;
}

void ls_group_finish(ls_sim *sim, int32_t group)
{
    ls_scene scene = ls_scene_of(sim, group);
    if (scene.finished)
        return;
    scene.finished = true;
    write_scene(sim, group, scene);
    sim->realm->checkpoints++;
    tell(sim, LS_NAME_finished, group);
    arbitrate(sim, group);
}

bool ls_group_is_unsettled(const ls_sim *sim, int32_t group)
{
    return sim->pack->group[group].area && !ls_scene_of(sim, group).finished;
}

void ls_group_attend(ls_sim *sim, int32_t group, bool attended)
{
    LS_EACH(sim, alarm, alarm) {
        if (alarm->kind == LS_ALARM_ABANDON && alarm->group == group)
            LS_DROP(sim, alarm, alarm);
    }
    if (attended || !ls_group_is_unsettled(sim, group))
        return;
    ls_alarm *alarm = LS_ADD(sim, alarm);
    if (alarm)
        *alarm =
            (ls_alarm){LS_ALARM_ABANDON, ls_now(sim) + sim->pack->group[group].patience, group};
    else
        ls_group_roll_back(sim, group);
}

void ls_group_roll_back(ls_sim *sim, int32_t group)
{
    const ls_group_def *def = &sim->pack->group[group];
    LS_EACH(sim, alarm, alarm) {
        if (alarm->group == group)
            LS_DROP(sim, alarm, alarm);
    }
    dismiss_summoned(sim, group);
    LS_EACH_ROW(def->variables, variable) {
        ls_variable_write(sim, variable, counter_of(sim, variable).saved);
    }
    LS_EACH_ROW(def->placements, placement) {
        ls_placement_restore(sim, placement, ls_checkpoint_record(sim, placement));
        ls_till till = ls_till_of(sim, placement);
        ls_till_write(sim, placement, (ls_till){till.saved, till.saved, till.paid});
    }
    ls_waits_resume(sim, (ls_span){group, 1});
    tell(sim, LS_NAME_rolled_back, group);
}

void ls_group_reset(ls_sim *sim, int32_t group)
{
    const ls_group_def *def = &sim->pack->group[group];
    LS_EACH_ROW(def->variables, variable) {
        write_counter(sim, variable, 0, sim->pack->variable[variable].initial);
    }
    LS_EACH_ROW(def->placements, placement) {
        LS_WRITE_COLD(sim, saved_record, LS_SLOT_IN(sim, placements, placement), &(ls_record){0});
        ls_till_write(sim, placement, (ls_till){0});
    }
    ls_scene scene = ls_scene_of(sim, group);
    /* A finished group that runs does not hold its resource, and must compete again. */
    if (scene.finished && scene.standing == LS_RUNNING && def->resource)
        stand(sim, group, LS_WAITING);
    write_scene(sim, group, (ls_scene){ls_scene_of(sim, group).standing, false});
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
            ls_placement_restore(sim, placement, (ls_record){0});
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
    ls_notice last = {.name = LS_NAME_all_died,
                      .at = def->at,
                      .group = def->group,
                      .which = sim->pack->variable[def->set].name};
    /* When one blow kills several, each of them is the last. */
    LS_EACH(sim, notice, waiting) {
        if (waiting->name == last.name && waiting->group == last.group &&
            waiting->which == last.which)
            return;
    }
    ls_post(sim, last);
}
