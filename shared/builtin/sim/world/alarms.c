/* What logic has put off: blueprints that wait, timers, and the rollback of an abandoned group. */
#include "base/memory.h"
#include "builtin/sim/world/groups.h"
#include "builtin/sim/world/logic.h"
#include "builtin/sim/world/placements.h"

/* More runs of one blueprint than this, and one a seat, waiting at once are a loop. */
enum { MOST_WAITING = 32 };

static bool has_same_owner(const ls_alarm *alarm, const ls_run *run)
{
    if (alarm->own != run->own || alarm->group != run->group)
        return false;
    return !run->own ||
           (run->placement ? alarm->placement == run->placement : alarm->subject == run->subject);
}

static void set_alarm(ls_sim *sim, const ls_run *run, int32_t frames, ls_alarm wanted)
{
    wanted.due = ls_now(sim) + LS_MAX(frames, 1);
    wanted.group = run->group;
    wanted.own = run->own;
    wanted.subject = run->subject;
    wanted.placement = run->placement;
    wanted.actor = run->actor;
    wanted.blueprint = run->blueprint;
    ls_alarm *alarm = LS_ADD(sim, alarm);
    if (alarm)
        *alarm = wanted;
}

void ls_timer_stop(ls_sim *sim, const ls_run *run, ls_name name)
{
    LS_EACH(sim, alarm, alarm) {
        if (alarm->kind == LS_ALARM_TIMER && alarm->name == name && has_same_owner(alarm, run))
            LS_DROP(sim, alarm, alarm);
    }
}

void ls_timer_start(ls_sim *sim, const ls_run *run, ls_name name, int32_t frames, bool repeats)
{
    ls_timer_stop(sim, run, name);
    set_alarm(sim, run, frames,
              (ls_alarm){LS_ALARM_TIMER, .name = name, .period = repeats ? frames : 0});
}

/* A group's once-only blueprint cannot fire again, so a rollback or a save must not lose the rest
 * of one that waits. Both keep its flag, which is therefore 1 plus the action that it waits for. */
static void bookmark(ls_sim *sim, const ls_run *run, int32_t next)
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
        if (flag <= 1 || flag - 1 > LS_MIN(def->deeds.count, LS_MAX_DEEDS))
            continue;
        /* The blueprint may have been edited since the save. */
        const ls_deed_def *wait = &sim->pack->deed[def->deeds.first + flag - 2];
        ls_run run = {row, def->group, .placement = ls_placement_of(sim, def->guid)};
        if (wait->verb == LS_VERB_wait)
            set_alarm(sim, &run, wait->frames, (ls_alarm){LS_ALARM_WAIT, .next = flag - 1});
    }
}

static bool is_waiting_twin(const ls_alarm *alarm, const ls_run *run)
{
    return alarm->kind == LS_ALARM_WAIT && alarm->blueprint == run->blueprint &&
           has_same_owner(alarm, run);
}

void ls_wait_begin(ls_sim *sim, const ls_run *run, int32_t frames, int32_t next)
{
    set_alarm(sim, run, frames, (ls_alarm){LS_ALARM_WAIT, .next = next});
    bookmark(sim, run, next);
    int32_t waiting = 0;
    LS_EACH(sim, alarm, alarm) {
        waiting += is_waiting_twin(alarm, run);
    }
    if (waiting <= MOST_WAITING + sim->seats)
        return;
    LS_EACH(sim, alarm, alarm) {
        if (is_waiting_twin(alarm, run))
            LS_DROP(sim, alarm, alarm);
    }
    /* What those runs have already sent would start the loop again. */
    LS_EACH(sim, notice, notice) {
        if (notice->sender == run->blueprint)
            notice->depth = LS_MAX_CAUSES;
    }
    ls_logic_report_loop(sim, run->blueprint);
}

static void ring(ls_sim *sim, const ls_alarm *alarm)
{
    const ls_entity *subject = ls_entity_of(sim, alarm->subject);
    if (!subject && alarm->placement && (alarm->own || alarm->kind == LS_ALARM_WAIT))
        subject = ls_placement_fetch(sim, alarm->placement);
    ls_run run = {alarm->blueprint,
                  alarm->group,
                  alarm->own,
                  ls_id_of(subject),
                  alarm->actor,
                  alarm->placement,
                  subject ? subject->at : sim->pack->placement[alarm->placement].at};
    if (alarm->kind == LS_ALARM_WAIT) {
        bookmark(sim, &run, 0);
        ls_perform(sim, &run, alarm->next);
    } else if (alarm->kind == LS_ALARM_ABANDON) {
        if (ls_group_is_unsettled(sim, alarm->group))
            ls_group_roll_back(sim, alarm->group);
    } else if (subject || !alarm->own) {
        ls_post(sim, (ls_notice){.name = LS_NAME_timer,
                                 .source = run.actor,
                                 .target = run.own ? run.subject : 0,
                                 .at = run.at,
                                 .group = run.group,
                                 .which = alarm->name});
    }
}

static bool has_lost_its_entity(const ls_sim *sim, const ls_alarm *alarm)
{
    if (alarm->placement)
        return alarm->own && ls_placement_record(sim, alarm->placement).gone;
    return alarm->own && !ls_entity_of(sim, alarm->subject);
}

void ls_alarms_forget(ls_sim *sim, int32_t placement)
{
    LS_EACH(sim, alarm, alarm) {
        if (alarm->own && alarm->placement == placement)
            LS_DROP(sim, alarm, alarm);
    }
}

static bool stands_still(const ls_sim *sim, const ls_alarm *alarm)
{
    return alarm->own && alarm->placement ? !ls_placement_belongs(sim, alarm->placement)
                                          : !ls_group_runs(sim, alarm->group);
}

void ls_alarms_ring(ls_sim *sim)
{
    LS_EACH(sim, alarm, alarm) {
        if (stands_still(sim, alarm)) {
            alarm->due += alarm->due < LS_LAST_FRAME;
            continue;
        }
        if (alarm->due > ls_now(sim))
            continue;
        ls_alarm due = *alarm;
        if (due.period && !has_lost_its_entity(sim, &due))
            alarm->due = ls_now(sim) + due.period;
        else
            LS_DROP(sim, alarm, alarm);
        ring(sim, &due);
    }
}
