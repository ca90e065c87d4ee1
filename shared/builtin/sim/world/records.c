#include "builtin/sim/world/records.h"

#include <string.h>

#include "base/memory.h"
#include "builtin/sim/brain/brain.h"
#include "builtin/sim/creature/creature.h"
#include "builtin/sim/world/gadgets.h"

ls_entity_record ls_fresh_record(const ls_pack *pack, int32_t placement)
{
    const ls_placement_def *place = &pack->placement[placement];
    const ls_template_def *def = &pack->template[place->template];
    ls_entity_record record = {
        .kept = true, .at = place->at, .facing = place->facing, .state_index = def->first_state};
    for (int32_t i = 0; i < LS_MIN(def->variables.count, LS_OWN_VARIABLES); i++)
        record.values[i] = pack->variable[def->variables.first + i].initial;
    return record;
}

static int64_t starting_count(const ls_pack *pack, const ls_template_def *def, int32_t item)
{
    int64_t count = 0;
    LS_EACH_IN(pack, starting_item, def->starting_items, starting_item) {
        count += starting_item->item == item ? starting_item->count : 0;
    }
    return count;
}

static void keep_kind(const ls_sim *sim, const ls_entity *entity, int32_t item,
                      ls_entity_record *record)
{
    int32_t count = ls_bag_count(sim, entity, item), at = 0;
    while (at < LS_KEPT_KINDS && record->items[at] && record->items[at] != item)
        at++;
    if (at < LS_KEPT_KINDS &&
        count != starting_count(sim->pack, ls_template_of(sim, entity), item)) {
        record->items[at] = item;
        record->counts[at] = count;
    }
}

static void capture_creature(const ls_sim *sim, const ls_entity *entity, ls_entity_record *record)
{
    const ls_creature *creature = LS_PART(sim, creature, entity);
    const ls_template_def *def = ls_template_of(sim, entity);
    record->wounds = LS_MAX(def->max_health - creature->health, 0);
    record->shield = creature->shield;
    for (int32_t slot = 0; slot < LS_SLOTS; slot++)
        record->ready[slot] = creature->ready[slot] > ls_now(sim) ? creature->ready[slot] : 0;
    LS_EACH_IN(sim->pack, starting_item, def->starting_items, starting_item) {
        keep_kind(sim, entity, starting_item->item, record);
    }
    LS_EACH(sim, stack, stack) {
        if (stack->holder == entity->id)
            keep_kind(sim, entity, stack->item, record);
    }
}

ls_entity_record ls_record_capture(const ls_sim *sim, const ls_entity *entity)
{
    const ls_brain_state *state = LS_PART(sim, brain_state, entity);
    const ls_gadget *gadget = LS_PART(sim, gadget, entity);
    const ls_script *script = LS_PART(sim, script, entity);
    const ls_interactable *thing = LS_PART(sim, interactable, entity);
    ls_entity_record fresh = ls_fresh_record(sim->pack, entity->placement), record = fresh;
    record.at = entity->at;
    record.facing = entity->facing;
    if (LS_PART(sim, creature, entity))
        capture_creature(sim, entity, &record);
    if (state)
        record.triggers = state->fired;
    if (gadget) {
        record.state_index = gadget->state_index;
        memcpy(record.memory, gadget->memory, sizeof record.memory);
    }
    /* Logic can tell being spawned from being loaded, so an entity with any is always kept. */
    if (script)
        memcpy(record.values, script->values, sizeof record.values);
    else if (memcmp(&record, &fresh, sizeof record) == 0)
        record = (ls_entity_record){0};
    if (thing)
        memcpy(record.used, thing->used, sizeof record.used);
    return record;
}

static void apply_to_creature(ls_sim *sim, ls_entity *entity, const ls_entity_record *record)
{
    ls_creature *creature = LS_PART(sim, creature, entity);
    if (record->wounds) {
        /* A broken gadget stays in the world, but a creature that has a record is alive. */
        creature->health = LS_MAX(creature->health - record->wounds, entity->kind != LS_GADGET);
        if (!creature->health)
            creature->action = LS_DEAD;
        ls_brain_accept_health(sim, entity);
    }
    creature->shield = record->shield;
    memcpy(creature->ready, record->ready, sizeof creature->ready);
    for (int32_t at = 0; at < LS_KEPT_KINDS && record->items[at]; at++) {
        int32_t surplus = ls_bag_count(sim, entity, record->items[at]) - record->counts[at];
        if (surplus > 0)
            ls_bag_take(sim, entity, record->items[at], surplus);
        else
            ls_bag_add(sim, entity, record->items[at], -surplus);
    }
}

void ls_record_apply(ls_sim *sim, ls_entity *entity, const ls_entity_record *record)
{
    ls_brain_state *state = LS_PART(sim, brain_state, entity);
    ls_gadget *gadget = LS_PART(sim, gadget, entity);
    ls_script *script = LS_PART(sim, script, entity);
    entity->at = record->at;
    entity->facing = record->facing;
    if (LS_PART(sim, creature, entity))
        apply_to_creature(sim, entity, record);
    if (state)
        state->fired |= record->triggers;
    if (script)
        memcpy(script->values, record->values, sizeof script->values);
    if (gadget) {
        if (ls_template_of(sim, entity)->push)
            gadget->home = record->at;
        gadget->state_index = record->state_index;
        memcpy(gadget->memory, record->memory, sizeof gadget->memory);
        ls_gadget_refresh(sim, entity);
    }
}

static void postpone(int32_t *due, int32_t frames)
{
    if (*due && *due != LS_TIMER_SPENT)
        *due += LS_MIN(frames, LS_TIMER_SPENT - 1 - *due);
}

void ls_record_postpone(const ls_pack *pack, int32_t placement, ls_entity_record *record,
                        int32_t frames)
{
    postpone(&record->returns, frames);
    for (int32_t slot = 0; slot < LS_SLOTS; slot++)
        postpone(&record->ready[slot], frames);
    LS_EACH_IN(pack, plugin, pack->template[pack->placement[placement].template].plugins, plugin) {
        if (plugin->kind == LS_PLUGIN_timer)
            postpone(&record->memory[plugin->memory_slot], frames);
    }
}
