/* Who hears an event. One about an entity is heard by its own logic, then by its group's, then by
 * the world's; one in a group, by that group's entities, the group and the world; any other, by
 * everything that is loaded and running. */
#include "builtin/sim/world/groups.h"
#include "builtin/sim/world/logic.h"
#include "builtin/sim/world/placements.h"
#include "builtin/sim/world/regions.h"

/* In one frame, chains of events may act on every placement so many times, and on so many more. */
enum { PASSES = 4, SPARE_EFFORT = 4096 };

/* A notice, with its parties sorted out. */
typedef struct hearing {
    const ls_notice *notice;
    ls_id subject, actor;
    int32_t guid, template, placement; /* the subject's, which a blueprint may unload */
    int32_t group;                     /* 0 if it is for all */
    bool addressed;                    /* to the subject */
} hearing;

static hearing hearing_of(const ls_sim *sim, const ls_notice *notice)
{
    bool died = notice->name == LS_NAME_died;
    hearing heard = {.notice = notice, .group = notice->group, .addressed = died || notice->target};
    heard.subject = died || !notice->target ? notice->source : notice->target;
    heard.actor = died ? notice->target : notice->source;
    const ls_entity *subject = ls_entity_of(sim, heard.subject);
    if (subject) {
        heard.guid = subject->guid;
        heard.template = subject->template;
        heard.placement = subject->placement;
    }
    if (heard.addressed && !heard.group)
        heard.group = subject ? ls_group_of(sim, subject) : ls_root_group(sim);
    return heard;
}

static bool passes_filters(const ls_pack *pack, const ls_blueprint_def *def, const hearing *heard)
{
    const ls_notice *notice = heard->notice;
    return (!def->which || def->which == notice->which) &&
           (!def->has_value || def->value == notice->value) &&
           (!def->guid || def->guid == heard->guid) &&
           (!def->tag || ls_has_tag(pack, heard->template, heard->placement, def->tag)) &&
           (!def->inside || ls_region_reaches(pack, def->inside, notice->at, 0));
}

static void consider(ls_sim *sim, const hearing *heard, const ls_run *run)
{
    const ls_blueprint_def *def = &sim->pack->blueprint[run->blueprint];
    if (heard->notice->depth == LS_MAX_CAUSES || !passes_filters(sim->pack, def, heard) ||
        (def->fired && ls_run_read(sim, run, def->fired)) ||
        !ls_tests_hold(sim, def->tests, run, &sim->status->random))
        return;
    if (def->fired)
        ls_run_write(sim, run, def->fired, true);
    ls_perform(sim, run, 0);
}

static void tell_entity(ls_sim *sim, const hearing *heard, const ls_entity *entity)
{
    ls_run run = {.group = ls_group_of(sim, entity),
                  .own = true,
                  .subject = entity->id,
                  .actor = heard->actor,
                  .placement = entity->placement,
                  .at = entity->at};
    ls_span blueprints = ls_template_of(sim, entity)->blueprints;
    LS_EACH_ROW(blueprints, row) {
        run.blueprint = row;
        if (sim->pack->blueprint[row].event == heard->notice->name)
            consider(sim, heard, &run);
    }
}

static bool overhears(const ls_sim *sim, const hearing *heard, const ls_entity *entity)
{
    const ls_notice *notice = heard->notice;
    if (notice->name == LS_NAME_sound)
        return !entity->asleep && notice->value >= 0 && notice->value <= LS_FIXED(10000) &&
               ls_within(notice->at, entity->at, notice->value);
    return !heard->group || heard->group == ls_group_of(sim, entity);
}

static void tell_entities(ls_sim *sim, const hearing *heard)
{
    ls_name event = heard->notice->name;
    const ls_entity *subject = ls_entity_of(sim, heard->subject);
    if (heard->addressed && subject && LS_PART(sim, script, subject))
        tell_entity(sim, heard, subject);
    /* An entity has timers and variables of its own, and must not take its group's for them. */
    if (heard->addressed || event == LS_NAME_timer || event == LS_NAME_variable_changed)
        return;
    LS_EACH(sim, script, script) {
        if (overhears(sim, heard, LS_ENTITY_OF(sim, script, script)))
            tell_entity(sim, heard, LS_ENTITY_OF(sim, script, script));
    }
}

/* The first of the world's blueprints that does not come before that event and group. */
static int32_t first_listener(const ls_sim *sim, ls_name event, int32_t watch)
{
    int32_t low = sim->world->blueprints.first, high = low + sim->world->blueprints.count;
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        const ls_blueprint_def *def = &sim->pack->blueprint[middle];
        if (def->event < event || (def->event == event && def->watch < watch))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Tells the blueprints that watch the groups from `first` to `last`. */
static void tell_groups(ls_sim *sim, const hearing *heard, int32_t first, int32_t last)
{
    const ls_notice *notice = heard->notice;
    for (int32_t row = first_listener(sim, notice->name, first);
         ls_span_has(sim->world->blueprints, row); row++) {
        const ls_blueprint_def *def = &sim->pack->blueprint[row];
        if (def->event != notice->name || def->watch > last)
            return;
        bool last_word = notice->name == LS_NAME_deactivated && def->group == heard->group;
        if (last_word || ls_group_runs(sim, def->group))
            consider(sim, heard,
                     &(ls_run){row, def->group, false, heard->subject, heard->actor,
                               heard->placement, notice->at});
    }
}

void ls_logic_hear(ls_sim *sim, const ls_notice *notice)
{
    if (!LS_LIVE_ROWS(sim, script) && !sim->world->blueprints.count)
        return;
    hearing heard = hearing_of(sim, notice);
    tell_entities(sim, &heard);
    if (heard.addressed && notice->name == LS_NAME_variable_changed)
        return;
    tell_groups(sim, &heard, heard.group ? heard.group : 1, heard.group ? heard.group : INT32_MAX);
    tell_groups(sim, &heard, 0, 0);
}

void ls_logic_report_loop(ls_sim *sim, int32_t blueprint)
{
    ls_show(sim,
            (ls_cue_note){.kind = LS_NAME_warning, .text = sim->pack->blueprint[blueprint].place});
}

/* A loop is cut when it is long, before it can crowd other events out of the queue, and before it
 * can stall a frame by working on many entities at each turn. */
static bool runs_away(const ls_sim *sim, const ls_notice *cause, bool has_results)
{
    const ls_slots *queue = &sim->slots[LS_STATE_notice];
    uint32_t most_effort = SPARE_EFFORT + PASSES * (uint32_t)sim->world->placements.count;
    bool too_long = cause->depth == LS_MAX_CAUSES - 1;
    bool too_wide = cause->depth >= 2 && queue->count > queue->capacity / 2;
    return cause->depth < LS_MAX_CAUSES &&
           (sim->realm->effort > most_effort || (has_results && (too_long || too_wide)));
}

void ls_logic_trace(ls_sim *sim, const ls_notice *cause, int32_t first)
{
    int32_t end = sim->slots[LS_STATE_notice].end, sender = cause->sender;
    uint32_t chain = cause->chain || first == end ? cause->chain : ++sim->realm->chains;
    for (ls_notice *result = sim->notice + first; result < sim->notice + end; result++) {
        result->chain = chain;
        result->depth = cause->depth + (cause->depth < LS_MAX_CAUSES);
        sender = result->sender = result->sender ? result->sender : cause->sender;
    }
    if (!sender || !runs_away(sim, cause, first < end))
        return;
    LS_EACH(sim, notice, waiting) {
        if (chain && waiting->chain == chain)
            waiting->depth = LS_MAX_CAUSES;
    }
    sim->realm->effort = 0;
    ls_logic_report_loop(sim, sender);
}
