#include "builtin/sim/world/gadgets.h"

#include "base/memory.h"
#include "builtin/sim/creature/creature.h"
#include "builtin/sim/creature/walls.h"
#include "builtin/sim/interact/interact.h"
#include "builtin/sim/world/environment.h"
#include "builtin/sim/world/groups.h"
#include "builtin/sim/world/ledger.h"
#include "builtin/sim/world/placements.h"

/* One plugin of one gadget. */
typedef struct gadget_plugin {
    ls_sim *sim;
    ls_entity *entity;
    ls_gadget *gadget;
    const ls_plugin_def *def;
    int32_t *memory;
    bool on; /* it works in the gadget's state */
} gadget_plugin;

static bool works_in(const ls_plugin_def *def, int32_t state_index)
{
    return def->states >> state_index & 1;
}

static gadget_plugin plugin_of(ls_sim *sim, ls_entity *entity, const ls_plugin_def *def)
{
    ls_gadget *gadget = &sim->gadget[LS_SLOT_OF(sim, entity, entity)];
    return (gadget_plugin){sim,
                           entity,
                           gadget,
                           def,
                           &gadget->memory[def->memory_slot],
                           works_in(def, gadget->state_index)};
}

#define EACH_PLUGIN(sim, entity, def) \
    LS_EACH_IN((sim)->pack, plugin, ls_template_of(sim, entity)->plugins, def)

void ls_raise_about(ls_sim *sim, ls_name event, const ls_entity *subject, const ls_entity *actor,
                    ls_name which, int32_t value)
{
    ls_post(sim, (ls_sim_event){.name = event,
                                .source = ls_id_of(actor),
                                .target = subject->id,
                                .value = value,
                                .at = subject->at,
                                .group = ls_group_of(sim, subject),
                                .which = which});
}

ls_name ls_gadget_state_name(const ls_pack *pack, const ls_template_def *def, int32_t state_index)
{
    return state_index < def->states.count
               ? pack->gadget_state[def->states.first + state_index].name
               : 0;
}

int32_t ls_gadget_state_named(const ls_pack *pack, const ls_template_def *def, ls_name name)
{
    for (int32_t state_index = 0; state_index < LS_MIN(def->states.count, LS_MAX_GADGET_STATES);
         state_index++)
        if (ls_gadget_state_name(pack, def, state_index) == name)
            return state_index;
    return -1;
}

static int32_t percent_done(const ls_plugin_def *def, int32_t memory)
{
    return ls_scale(100, LS_MIN(memory, def->frames), def->frames);
}

int32_t ls_gadget_progress(const ls_pack *pack, const ls_template_def *def, const int32_t *memory)
{
    LS_EACH_IN(pack, plugin, def->plugins, plugin) {
        if (plugin->kind == LS_PLUGIN_progress)
            return percent_done(plugin, memory[plugin->memory_slot]);
    }
    return -1;
}

bool ls_is_at_work(const ls_sim *sim, const ls_entity *worker)
{
    LS_EACH(sim, gadget, gadget) {
        if (gadget->worker == worker->id)
            return true;
    }
    return false;
}

/* The option or the unfinished job that players are offered: the first that works now. */
static const ls_plugin_def *choice_of(ls_sim *sim, ls_entity *entity)
{
    EACH_PLUGIN(sim, entity, def) {
        gadget_plugin it = plugin_of(sim, entity, def);
        if (it.on && (def->kind == LS_PLUGIN_option ||
                      (def->kind == LS_PLUGIN_progress && *it.memory < def->frames)))
            return def;
    }
    return NULL;
}

ls_barrier ls_barrier_across(const ls_entity *entity, ls_fixed half_width)
{
    return (ls_barrier){ls_ahead(entity->at, entity->facing + LS_DEGREES(90), half_width),
                        ls_ahead(entity->at, entity->facing - LS_DEGREES(90), half_width)};
}

static void place(ls_sim *sim, ls_entity *entity, const ls_gadget *gadget)
{
    ls_vec at = gadget->home;
    ls_fixed half_width = 0;
    EACH_PLUGIN(sim, entity, def) {
        gadget_plugin it = plugin_of(sim, entity, def);
        if (def->kind == LS_PLUGIN_blocker && it.on)
            half_width = LS_MAX(half_width, def->radius);
        if (def->kind != LS_PLUGIN_mover || !def->frames)
            continue;
        /* One that goes to and fro counts on through the way back. */
        int32_t along = def->frames - abs(*it.memory % (2 * def->frames) - def->frames);
        at = ls_ahead(ls_vec_add(at, ls_vec_scale(def->offset, along, def->frames)), 0, 0);
    }
    entity->at = at;
    if (half_width)
        *LS_ATTACH(sim, barrier, entity) = ls_barrier_across(entity, half_width);
    else
        ls_row_drop(sim, LS_STATE_barrier, LS_SLOT_OF(sim, entity, entity));
}

void ls_gadget_refresh(ls_sim *sim, ls_entity *entity)
{
    ls_gadget *gadget = LS_PART(sim, gadget, entity);
    EACH_PLUGIN(sim, entity, def) {
        gadget_plugin it = plugin_of(sim, entity, def);
        if (!it.on && (def->kind == LS_PLUGIN_timer || def->kind == LS_PLUGIN_sensor))
            *it.memory = 0;
        else if (def->kind == LS_PLUGIN_timer && !*it.memory)
            *it.memory = ls_now(sim) + LS_MAX(def->frames, 1);
    }
    const ls_plugin_def *choice = choice_of(sim, entity);
    if (!choice || choice->kind != LS_PLUGIN_progress)
        gadget->worker = 0;
    if (choice && !gadget->worker)
        *LS_ATTACH(sim, offer, entity) = (ls_offer){.name = choice->text,
                                                    .icon = choice->icon,
                                                    .radius = choice->radius,
                                                    .angle = choice->angle,
                                                    .in_combat = choice->in_combat};
    else
        ls_row_drop(sim, LS_STATE_offer, LS_SLOT_OF(sim, entity, entity));
    place(sim, entity, gadget);
}

void ls_gadget_spawned(ls_sim *sim, ls_entity *entity)
{
    *LS_ATTACH(sim, gadget, entity) =
        (ls_gadget){.state_index = ls_template_of(sim, entity)->first_state, .home = entity->at};
    ls_gadget_refresh(sim, entity);
}

/* Counts a drop as due. False if it was paid before a rollback. */
static bool owes(ls_sim *sim, const ls_entity *entity)
{
    ls_payout payout = ls_payout_of(sim, entity->placement);
    bool unpaid = payout.due >= payout.paid;
    payout.due += payout.due < INT32_MAX;
    payout.paid = LS_MAX(payout.paid, payout.due);
    ls_payout_write(sim, entity->placement, payout);
    return unpaid;
}

/* What a plugin does when the gadget enters a state in which it works, from one in which not. */
static void switch_on(const gadget_plugin *it, const ls_entity *actor)
{
    const ls_plugin_def *def = it->def;
    if (def->kind == LS_PLUGIN_progress && *it->memory >= def->frames)
        *it->memory = 0;
    if (def->kind != LS_PLUGIN_drop || !owes(it->sim, it->entity))
        return;
    if (def->to_ground || ls_seat_of(it->sim, actor) < 0)
        ls_drop_to_ground(it->sim, def->drop, it->entity->at, 0, actor);
    else
        ls_drop_to_bag(it->sim, def->drop, actor);
}

void ls_gadget_change(ls_sim *sim, ls_entity *entity, ls_name state, const ls_entity *actor)
{
    const ls_template_def *template = ls_template_of(sim, entity);
    ls_gadget *gadget = LS_PART(sim, gadget, entity);
    int32_t to = ls_gadget_state_named(sim->pack, template, state);
    if (!gadget || to < 0 || gadget->state_index >= template->states.count ||
        !(sim->pack->gadget_state[template->states.first + gadget->state_index].next >> to & 1))
        return;
    int32_t from = gadget->state_index;
    gadget->state_index = to;
    EACH_PLUGIN(sim, entity, def) {
        gadget_plugin it = plugin_of(sim, entity, def);
        if (it.on && !works_in(def, from))
            switch_on(&it, actor);
    }
    ls_gadget_refresh(sim, entity);
    ls_show(sim, (ls_cue_note){.kind = LS_NAME_state, .text = state, .subject = entity->guid});
    ls_raise_about(sim, LS_NAME_state_changed, entity, actor, state, 0);
}

void ls_gadget_push(ls_sim *sim, ls_entity *entity, ls_angle direction, const ls_entity *actor)
{
    const ls_template_def *def = ls_template_of(sim, entity);
    ls_gadget *gadget = LS_PART(sim, gadget, entity);
    if (!gadget)
        return;
    ls_row_drop(sim, LS_STATE_barrier, LS_SLOT_OF(sim, entity, entity)); /* not in its own way */
    gadget->home = ls_slide(sim, entity->at, ls_polar(direction, def->push), def->radius);
    place(sim, entity, gadget);
    ls_raise_about(sim, LS_NAME_arrived, entity, actor, 0, 0);
}

void ls_destroy(ls_sim *sim, ls_entity *entity, const ls_entity *actor)
{
    if (ls_seat_of(sim, entity) >= 0 || entity->expires == LS_MAX(ls_now(sim), 1))
        return;
    entity->expires = LS_MAX(ls_now(sim), 1);
    ls_raise_about(sim, LS_NAME_destroyed, entity, actor, 0, 0);
    ls_placement_mark_dead(sim, entity);
}

/* A plugin has done its job. `event` is 0 if that is known already. */
static void fire(const gadget_plugin *it, ls_name event, const ls_entity *actor)
{
    if (event)
        ls_raise_about(it->sim, event, it->entity, actor, it->def->name, 0);
    if (it->def->to)
        ls_gadget_change(it->sim, it->entity, it->def->to, actor);
    if (it->def->destroys)
        ls_destroy(it->sim, it->entity, actor);
}

static void tick_sensor(const gadget_plugin *it)
{
    const ls_entity *self = it->entity, *found = NULL;
    if (!it->on || self->asleep)
        return;
    for (int32_t seat = 0; seat < it->sim->seats && !found; seat++) {
        const ls_entity *player = ls_seated(it->sim, seat);
        if (ls_living(it->sim, player) && ls_within(self->at, player->at, it->def->radius) &&
            ls_in_arc(self->at, self->facing, it->def->angle, player->at))
            found = player;
    }
    bool had = *it->memory;
    *it->memory = found != NULL;
    if (found && !had)
        fire(it, LS_NAME_sensed, found);
    else if (had && !found)
        ls_raise_about(it->sim, LS_NAME_unsensed, self, NULL, it->def->name, 0);
}

static void tick_timer(const gadget_plugin *it)
{
    if (!*it->memory || *it->memory > ls_now(it->sim))
        return;
    *it->memory = it->def->repeats ? ls_now(it->sim) + it->def->frames : LS_TIMER_SPENT;
    fire(it, LS_NAME_timer, NULL);
}

static void stop_work(ls_sim *sim, ls_entity *entity, ls_gadget *gadget)
{
    ls_raise_about(sim, LS_NAME_interrupted, entity, ls_entity_of(sim, gadget->worker), 0, 0);
    gadget->worker = 0;
    ls_gadget_refresh(sim, entity);
}

static bool can_work(const gadget_plugin *it, const ls_entity *worker)
{
    const ls_creature *creature = ls_living(it->sim, worker);
    int32_t seat = ls_seat_of(it->sim, worker);
    return creature && creature->action == LS_FREE && (seat < 0 || ls_seated(it->sim, seat)) &&
           !it->entity->asleep && ls_within(it->entity->at, worker->at, it->def->radius);
}

static void tick_progress(const gadget_plugin *it)
{
    const ls_plugin_def *worked = it->gadget->worker ? choice_of(it->sim, it->entity) : NULL;
    if (!worked || worked != it->def)
        return;
    const ls_entity *worker = ls_entity_of(it->sim, it->gadget->worker);
    if (!can_work(it, worker)) {
        stop_work(it->sim, it->entity, it->gadget);
        return;
    }
    int32_t before = percent_done(it->def, *it->memory);
    for (int32_t now = percent_done(it->def, ++*it->memory); before < now;)
        ls_raise_about(it->sim, LS_NAME_progress, it->entity, worker, it->def->name, ++before);
    if (*it->memory < it->def->frames)
        return;
    it->gadget->worker = 0;
    ls_gadget_refresh(it->sim, it->entity);
    fire(it, 0, worker);
}

static void tick_mover(const gadget_plugin *it)
{
    int32_t frames = LS_MAX(it->def->frames, 1), was = *it->memory;
    if (it->def->repeats)
        *it->memory = (was + it->on) % (2 * frames);
    else
        *it->memory = LS_CLAMP(was + (it->on ? 1 : -1), 0, frames);
    if (*it->memory == was)
        return;
    place(it->sim, it->entity, it->gadget);
    if (*it->memory == frames)
        fire(it, LS_NAME_arrived, NULL);
}

void ls_gadgets_advance(ls_sim *sim)
{
    static void (*const ticks[LS_PLUGIN_COUNT])(const gadget_plugin *) = {
        [LS_PLUGIN_sensor] = tick_sensor,
        [LS_PLUGIN_timer] = tick_timer,
        [LS_PLUGIN_progress] = tick_progress,
        [LS_PLUGIN_mover] = tick_mover,
    };
    LS_EACH(sim, gadget, gadget) {
        ls_entity *entity = LS_ENTITY_OF(sim, gadget, gadget);
        if (!ls_template_of(sim, entity)->ticks)
            continue;
        EACH_PLUGIN(sim, entity, def) {
            gadget_plugin it = plugin_of(sim, entity, def);
            if (ticks[def->kind])
                ticks[def->kind](&it);
        }
    }
}

static void choose(ls_sim *sim, ls_entity *entity, const ls_entity *actor)
{
    const ls_plugin_def *def = choice_of(sim, entity);
    if (!def || !actor || LS_PART(sim, gadget, entity)->worker || entity->expires == ls_now(sim))
        return;
    gadget_plugin it = plugin_of(sim, entity, def);
    /* A job takes its items when it is begun, and not again after an interruption. */
    bool paid = def->kind == LS_PLUGIN_progress && *it.memory > 0;
    if (def->item && !paid &&
        !ls_spend(sim, (ls_ledger){ls_group_of(sim, entity), actor}, def->item, def->count)) {
        ls_show_to(sim, actor,
                   (ls_cue_note){LS_NAME_item_missing, def->hint, .subject = entity->guid});
    } else if (def->kind == LS_PLUGIN_option) {
        fire(&it, LS_NAME_interacted, actor);
    } else {
        ls_raise_about(sim, LS_NAME_interacted, entity, actor, def->name, 0);
        it.gadget->worker = actor->id;
        ls_gadget_refresh(sim, entity);
    }
}

static void interrupt_work(ls_sim *sim, ls_id victim)
{
    LS_EACH(sim, gadget, gadget) {
        ls_entity *entity = LS_ENTITY_OF(sim, gadget, gadget);
        if (gadget->worker && (gadget->worker == victim || entity->id == victim))
            stop_work(sim, entity, gadget);
    }
}

void ls_gadgets_on_event(ls_sim *sim, const ls_sim_event *event)
{
    bool died = event->name == LS_NAME_died;
    ls_entity *entity = ls_entity_of(sim, died ? event->source : event->target);
    const ls_entity *actor = ls_entity_of(sim, died ? event->target : event->source);
    if (event->name == LS_NAME_hit)
        interrupt_work(sim, event->target);
    if (!entity || !LS_PART(sim, gadget, entity))
        return;
    if (event->name == LS_NAME_chosen)
        choose(sim, entity, actor);
    if (died)
        ls_set_count_loss(sim, entity->placement);
    EACH_PLUGIN(sim, entity, def) {
        gadget_plugin it = plugin_of(sim, entity, def);
        if (def->kind == LS_PLUGIN_health && died)
            fire(&it, 0, actor);
        else if (def->kind == LS_PLUGIN_sound && it.on && def->text == event->name)
            ls_make_sound(sim, def->name, entity, entity->at, def->radius);
    }
}
