/* What logic has put off: blueprints that wait, timers, and the rollback of an abandoned group. */
#include "base/memory.h"
#include "builtin/sim/world/groups.h"
#include "builtin/sim/world/logic.h"
#include "builtin/sim/world/placements.h"

/* More runs of one blueprint than this, and one a seat, waiting at once are a loop. */
enum { MOST_WAITING = 32 };

static bool has_same_owner(const ls_timer *timer, const ls_blueprint_run *run)
{
    if (timer->own != run->own || timer->group != run->group)
        return false;
    return !run->own ||
           (run->placement ? timer->placement == run->placement : timer->subject == run->subject);
}

static void add_timer(ls_sim *sim, const ls_blueprint_run *run, int32_t frames, ls_timer wanted)
{
    wanted.due = ls_now(sim) + LS_MAX(frames, 1);
    wanted.group = run->group;
    wanted.own = run->own;
    wanted.subject = run->subject;
    wanted.placement = run->placement;
    wanted.actor = run->actor;
    wanted.blueprint = run->blueprint;
    ls_timer *timer = LS_ADD(sim, timer);
    if (timer)
        *timer = wanted;
}

void ls_timer_stop(ls_sim *sim, const ls_blueprint_run *run, ls_name name)
{
    LS_EACH(sim, timer, timer) {
        if (timer->kind == LS_TIMER_NAMED && timer->name == name && has_same_owner(timer, run))
            LS_DROP(sim, timer, timer);
    }
}

void ls_timer_start(ls_sim *sim, const ls_blueprint_run *run, ls_name name, int32_t frames,
                    bool repeats)
{
    ls_timer_stop(sim, run, name);
    add_timer(sim, run, frames,
              (ls_timer){LS_TIMER_NAMED, .name = name, .period = repeats ? frames : 0});
}

/* A group's once-only blueprint cannot fire again, so a rollback or a save must not lose the rest
 * of one that waits. Both keep its flag, which is therefore 1 plus the action that it waits for. */
static void save_position(ls_sim *sim, const ls_blueprint_run *run, int32_t next)
{
    int32_t flag = sim->pack->blueprint[run->blueprint].fired;
    if (!run->own && ls_variable_value(sim, flag))
        ls_variable_write(sim, flag, 1 + next);
}

void ls_waits_resume(ls_sim *sim, ls_span groups)
{
    LS_EACH_ROW(sim->world->blueprints, row) {
        const ls_blueprint_def *def = &sim->pack->blueprint[row];
        int32_t flag = ls_span_has(groups, def->group) ? ls_variable_value(sim, def->fired) : 0;
        if (flag <= 1 || flag - 1 > LS_MIN(def->actions.count, LS_MAX_ACTIONS))
            continue;
        /* The blueprint may have been edited since the save. */
        const ls_action_def *wait = &sim->pack->action[def->actions.first + flag - 2];
        ls_blueprint_run run = {row, def->group, .placement = ls_placement_of(sim, def->guid)};
        if (wait->kind == LS_ACTION_wait)
            add_timer(sim, &run, wait->frames, (ls_timer){LS_TIMER_WAIT, .next = flag - 1});
    }
}

static bool is_same_wait(const ls_timer *timer, const ls_blueprint_run *run)
{
    return timer->kind == LS_TIMER_WAIT && timer->blueprint == run->blueprint &&
           has_same_owner(timer, run);
}

void ls_wait_begin(ls_sim *sim, const ls_blueprint_run *run, int32_t frames, int32_t next)
{
    add_timer(sim, run, frames, (ls_timer){LS_TIMER_WAIT, .next = next});
    save_position(sim, run, next);
    int32_t waiting = 0;
    LS_EACH(sim, timer, timer) {
        waiting += is_same_wait(timer, run);
    }
    if (waiting <= MOST_WAITING + sim->seats)
        return;
    LS_EACH(sim, timer, timer) {
        if (is_same_wait(timer, run))
            LS_DROP(sim, timer, timer);
    }
    /* What those runs have already sent would start the loop again. */
    LS_EACH(sim, sim_event, event) {
        if (event->sender == run->blueprint)
            event->depth = LS_MAX_CHAIN_DEPTH;
    }
    ls_logic_report_loop(sim, run->blueprint);
}

static void fire(ls_sim *sim, const ls_timer *timer)
{
    const ls_entity *subject = ls_entity_of(sim, timer->subject);
    if (!subject && timer->placement && (timer->own || timer->kind == LS_TIMER_WAIT))
        subject = ls_placement_fetch(sim, timer->placement);
    ls_blueprint_run run = {timer->blueprint,
                            timer->group,
                            timer->own,
                            ls_id_of(subject),
                            timer->actor,
                            timer->placement,
                            subject ? subject->at : sim->pack->placement[timer->placement].at};
    if (timer->kind == LS_TIMER_WAIT) {
        save_position(sim, &run, 0);
        ls_perform(sim, &run, timer->next);
    } else if (timer->kind == LS_TIMER_ABANDON) {
        if (ls_group_is_unsettled(sim, timer->group))
            ls_group_roll_back(sim, timer->group);
    } else if (subject || !timer->own) {
        ls_post(sim, (ls_sim_event){.name = LS_NAME_timer,
                                    .source = run.actor,
                                    .target = run.own ? run.subject : 0,
                                    .at = run.at,
                                    .group = run.group,
                                    .which = timer->name});
    }
}

static bool has_lost_its_entity(const ls_sim *sim, const ls_timer *timer)
{
    if (timer->placement)
        return timer->own && ls_placement_record(sim, timer->placement).gone;
    return timer->own && !ls_entity_of(sim, timer->subject);
}

void ls_timers_cancel(ls_sim *sim, int32_t placement)
{
    LS_EACH(sim, timer, timer) {
        if (timer->own && timer->placement == placement)
            LS_DROP(sim, timer, timer);
    }
}

static bool is_paused(const ls_sim *sim, const ls_timer *timer)
{
    return timer->own && timer->placement ? !ls_placement_belongs(sim, timer->placement)
                                          : !ls_group_runs(sim, timer->group);
}

void ls_timers_advance(ls_sim *sim)
{
    LS_EACH(sim, timer, timer) {
        if (is_paused(sim, timer)) {
            timer->due += timer->due < LS_LAST_FRAME;
            continue;
        }
        if (timer->due > ls_now(sim))
            continue;
        ls_timer due = *timer;
        if (due.period && !has_lost_its_entity(sim, &due))
            timer->due = ls_now(sim) + due.period;
        else
            LS_DROP(sim, timer, timer);
        fire(sim, &due);
    }
}
