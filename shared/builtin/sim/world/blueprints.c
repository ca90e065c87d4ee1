/* Who hears an event. One about an entity is heard by its own logic, then by its group's, then by
 * the world's; one in a group, by that group's entities, the group and the world; any other, by
 * everything that is loaded and running. */
#include "builtin/sim/world/environment.h"
#include "builtin/sim/world/groups.h"
#include "builtin/sim/world/logic.h"
#include "builtin/sim/world/placements.h"
#include "builtin/sim/world/regions.h"

/* In one frame, chains of events may act on every placement so many times, and on so many more. */
enum { PASSES = 4, SPARE_EFFORT = 4096 };

/* An event, with whom it is about and who caused it. */
typedef struct delivery {
    const ls_sim_event *event;
    ls_id subject, actor;
    int32_t guid, template, placement; /* the subject's, which a blueprint may unload */
    int32_t group;                     /* 0 if it is for all */
    bool addressed;                    /* to the subject */
    bool confined; /* to the group's own logic: others who watch it do not hear */
} delivery;

static delivery delivery_of(const ls_sim *sim, const ls_sim_event *event)
{
    bool died = event->name == LS_NAME_died;
    delivery about = {.event = event, .group = event->group, .addressed = died || event->target};
    about.subject = died || !event->target ? event->source : event->target;
    about.actor = died ? event->target : event->source;
    const ls_entity *subject = ls_entity_of(sim, about.subject);
    if (subject) {
        about.guid = subject->guid;
        about.template = subject->template;
        about.placement = subject->placement;
    }
    if (about.addressed && !about.group)
        about.group = subject ? ls_group_of(sim, subject) : ls_root_group(sim);
    return about;
}

static bool passes_filters(const ls_pack *pack, const ls_blueprint_def *def, const delivery *about)
{
    const ls_sim_event *event = about->event;
    return (!def->which || def->which == event->which) &&
           (!def->has_value || def->value == event->value) &&
           (!def->guid || def->guid == about->guid) &&
           (!def->tag || ls_has_tag(pack, about->template, about->placement, def->tag)) &&
           (!def->inside || ls_region_reaches(pack, def->inside, event->at, 0));
}

static bool is_waiting(const ls_sim *sim, ls_name name, int32_t group)
{
    LS_EACH(sim, sim_event, event) {
        if (event->name == name && event->group == group && !event->target)
            return true;
    }
    return false;
}

/* A group that is about to catch up would hear a change in the sky twice. */
static bool will_catch_up(const ls_sim *sim, const delivery *about, int32_t group)
{
    ls_name name = about->event->name;
    return (name == LS_NAME_day || name == LS_NAME_night || name == LS_NAME_weather) &&
           !about->group && sim->rules >= 2 && is_waiting(sim, LS_ADDED_NAME(sim, present), group);
}

static void consider(ls_sim *sim, const delivery *about, const ls_blueprint_run *run)
{
    const ls_blueprint_def *def = &sim->pack->blueprint[run->blueprint];
    if (about->event->depth == LS_MAX_CHAIN_DEPTH || !passes_filters(sim->pack, def, about) ||
        (def->fired && ls_run_read(sim, run, def->fired)) ||
        will_catch_up(sim, about, run->group) ||
        !ls_conditions_hold(sim, def->conditions, run, &sim->status->random))
        return;
    if (def->fired)
        ls_run_write(sim, run, def->fired, true);
    ls_perform(sim, run, 0);
}

static void deliver_to_entity(ls_sim *sim, const delivery *about, const ls_entity *entity)
{
    ls_blueprint_run run = {.group = ls_group_of(sim, entity),
                            .own = true,
                            .subject = entity->id,
                            .actor = about->actor,
                            .placement = entity->placement,
                            .at = entity->at};
    ls_span blueprints = ls_template_of(sim, entity)->blueprints;
    LS_EACH_ROW(blueprints, row) {
        run.blueprint = row;
        if (sim->pack->blueprint[row].event == about->event->name)
            consider(sim, about, &run);
    }
}

static bool overhears(const ls_sim *sim, const delivery *about, const ls_entity *entity)
{
    const ls_sim_event *event = about->event;
    if (event->name == LS_NAME_sound)
        return !entity->asleep && event->value >= 0 && event->value <= LS_FIXED(10000) &&
               ls_within(event->at, entity->at, event->value);
    return !about->group || about->group == ls_group_of(sim, entity);
}

static void deliver_to_entities(ls_sim *sim, const delivery *about)
{
    ls_name event = about->event->name;
    const ls_entity *subject = ls_entity_of(sim, about->subject);
    if (about->addressed && subject && LS_PART(sim, script, subject))
        deliver_to_entity(sim, about, subject);
    /* An entity has timers and variables of its own, and must not take its group's for them. */
    if (about->addressed || event == LS_NAME_timer || event == LS_NAME_variable_changed)
        return;
    LS_EACH(sim, script, script) {
        if (overhears(sim, about, LS_ENTITY_OF(sim, script, script)))
            deliver_to_entity(sim, about, LS_ENTITY_OF(sim, script, script));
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
static void deliver_to_groups(ls_sim *sim, const delivery *about, int32_t first, int32_t last)
{
    const ls_sim_event *event = about->event;
    for (int32_t row = first_listener(sim, event->name, first);
         ls_span_has(sim->world->blueprints, row); row++) {
        const ls_blueprint_def *def = &sim->pack->blueprint[row];
        if (def->event != event->name || def->watch > last)
            return;
        bool is_own_deactivation = event->name == LS_NAME_deactivated && def->group == about->group;
        if ((is_own_deactivation || ls_group_runs(sim, def->group)) &&
            (!about->confined || def->group == about->group))
            consider(sim, about,
                     &(ls_blueprint_run){row, def->group, false, about->subject, about->actor,
                                         about->placement, event->at});
    }
}

/* A match begins with the sky's own events. And an event is in the queue while it is handled, so a
 * group that resets itself at night does not go round for ever. */
void ls_logic_catch_up(ls_sim *sim, int32_t group)
{
    ls_name present = LS_ADDED_NAME(sim, present);
    if (sim->rules >= 2 && ls_now(sim) > 0 && !is_waiting(sim, present, group))
        ls_post(sim, (ls_sim_event){.name = present, .group = group});
}

/* Unless the same is on its way to everyone. */
static void remind(ls_sim *sim, ls_sim_event event)
{
    delivery about = {.event = &event, .group = event.group, .confined = true};
    if (is_waiting(sim, event.name, 0))
        return;
    deliver_to_entities(sim, &about);
    deliver_to_groups(sim, &about, event.group, event.group);
}

static void deliver_the_present(ls_sim *sim, const ls_sim_event *event)
{
    const ls_weather_def *weather = &sim->pack->weather[sim->world_state->weather];
    remind(sim, (ls_sim_event){.name = LS_NAME_weather,
                               .value = weather->carry,
                               .group = event->group,
                               .which = weather->name,
                               .depth = event->depth});
    remind(sim, (ls_sim_event){.name = ls_is_night(sim) ? LS_NAME_night : LS_NAME_day,
                               .group = event->group,
                               .depth = event->depth});
}

void ls_logic_on_event(ls_sim *sim, const ls_sim_event *event)
{
    if (!LS_LIVE_ROWS(sim, script) && !sim->world->blueprints.count)
        return;
    if (event->name == LS_ADDED_NAME(sim, present) && sim->rules >= 2) {
        deliver_the_present(sim, event);
        return;
    }
    delivery about = delivery_of(sim, event);
    deliver_to_entities(sim, &about);
    if (about.addressed && event->name == LS_NAME_variable_changed)
        return;
    deliver_to_groups(sim, &about, about.group ? about.group : 1,
                      about.group ? about.group : INT32_MAX);
    deliver_to_groups(sim, &about, 0, 0);
}

void ls_logic_report_loop(ls_sim *sim, int32_t blueprint)
{
    ls_show(sim,
            (ls_cue_note){.kind = LS_NAME_warning, .text = sim->pack->blueprint[blueprint].place});
}

/* A loop is cut when it is long, before it can crowd other events out of the queue, and before it
 * can stall a frame by working on many entities at each turn. */
static bool runs_away(const ls_sim *sim, const ls_sim_event *cause, bool has_results)
{
    const ls_slots *queue = &sim->slots[LS_STATE_sim_event];
    uint32_t most_effort = SPARE_EFFORT + PASSES * (uint32_t)sim->world->placements.count;
    bool too_long = cause->depth == LS_MAX_CHAIN_DEPTH - 1;
    bool too_wide = cause->depth >= 2 && queue->count > queue->capacity / 2;
    return cause->depth < LS_MAX_CHAIN_DEPTH &&
           (sim->world_state->effort > most_effort || (has_results && (too_long || too_wide)));
}

void ls_logic_trace(ls_sim *sim, const ls_sim_event *cause, int32_t first)
{
    int32_t end = sim->slots[LS_STATE_sim_event].end, sender = cause->sender;
    uint32_t chain = cause->chain || first == end ? cause->chain : ++sim->world_state->chains;
    for (ls_sim_event *result = sim->sim_event + first; result < sim->sim_event + end; result++) {
        result->chain = chain;
        result->depth = cause->depth + (cause->depth < LS_MAX_CHAIN_DEPTH);
        sender = result->sender = result->sender ? result->sender : cause->sender;
    }
    if (!sender || !runs_away(sim, cause, first < end))
        return;
    LS_EACH(sim, sim_event, waiting) {
        if (chain && waiting->chain == chain)
            waiting->depth = LS_MAX_CHAIN_DEPTH;
    }
    sim->world_state->effort = 0;
    ls_logic_report_loop(sim, sender);
}
