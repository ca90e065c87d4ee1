/* Starting from a save. */
#include "base/memory.h"
#include "builtin/sim/creature/creature.h"
#include "builtin/sim/creature/walls.h"
#include "builtin/sim/quest/quests.h"
#include "builtin/sim/world/environment.h"
#include "builtin/sim/world/gadgets.h"
#include "builtin/sim/world/groups.h"
#include "builtin/sim/world/logic.h"
#include "builtin/sim/world/placements.h"
#include "builtin/sim/world/regions.h"
#include "builtin/sim/world/regrowth.h"
#include "builtin/sim/world/save.h"
#include "builtin/sim/world/save_format.h"

static void restore_entity(ls_sim *sim, int32_t placement, const ls_entry *entry)
{
    const ls_pack *pack = sim->pack;
    const ls_template_def *def = &pack->template[pack->placement[placement].template];
    ls_entity_record record = ls_fresh_record(pack, placement);
    record.wounds = entry->wounds;
    for (int32_t state_index = 0; state_index < LS_MIN(def->states.count, LS_MAX_GADGET_STATES);
         state_index++)
        if (ls_bytes_spell(entry->name,
                           ls_text(pack, ls_gadget_state_name(pack, def, state_index))))
            record.state_index = state_index;
    LS_EACH_IN(pack, plugin, def->plugins, plugin) {
        int32_t remembered = ls_named_value(entry->memory, ls_text(pack, plugin->name), 0);
        if (ls_plugin_has_memory(plugin))
            record.memory[plugin->memory_slot] = LS_CLAMP(remembered, 0, LS_TIMER_SPENT);
    }
    for (int32_t i = 0; i < LS_MIN(def->variables.count, LS_OWN_VARIABLES); i++) {
        const char *name = ls_text(pack, pack->variable[def->variables.first + i].name);
        record.values[i] = ls_named_value(entry->variables, name, record.values[i]);
    }
    if (def->push)
        record.at =
            ls_on_ground(sim, (ls_vec){ls_named_value(entry->variables, LS_X_NAME, record.at.x),
                                       ls_named_value(entry->variables, LS_Y_NAME, record.at.y)});
    if (entry->gone)
        record = (ls_entity_record){.gone = true, .returns = entry->returns_in};
    LS_WRITE_COLD(sim, entity_record, LS_SLOT_IN(sim, placements, placement), &record);
    LS_WRITE_COLD(sim, saved_record, LS_SLOT_IN(sim, placements, placement), &record);
    int32_t prepaid = ls_named_value(entry->variables, LS_PREPAID_NAME, 0);
    ls_payout_write(sim, placement, (ls_payout){.paid = LS_MAX(prepaid, 0)});
}

static void restore_group(ls_sim *sim, int32_t group, const ls_entry *entry)
{
    ls_group_state state = {entry->active ? LS_GROUP_WAITING : LS_GROUP_INACTIVE, entry->finished};
    LS_WRITE_COLD(sim, group_state, LS_SLOT_IN(sim, groups, group), &state);
    LS_EACH_ROW(sim->pack->group[group].variables, row) {
        const ls_variable_def *def = &sim->pack->variable[row];
        int32_t value =
            ls_named_value(entry->variables, ls_text(sim->pack, def->name), def->initial);
        LS_WRITE_COLD(sim, variable_state, LS_SLOT_IN(sim, variables, row),
                      &((ls_variable_state){value, value}));
    }
}

bool ls_save_restore(ls_sim *sim, ls_error *error)
{
    if (!ls_entries_check(sim->progress, error))
        return false;
    ls_reader in = ls_entries_of(sim->progress);
    for (ls_entry entry; ls_entry_read(&in, &entry);) {
        if (entry.kind == LS_SAVED_ENTITY && ls_placement_of(sim, entry.guid))
            restore_entity(sim, ls_placement_of(sim, entry.guid), &entry);
        else if (entry.kind == LS_SAVED_GROUP && ls_saved_group(sim, &entry))
            restore_group(sim, ls_saved_group(sim, &entry), &entry);
    }
    return true;
}

void ls_save_restore_environment(ls_sim *sim)
{
    const ls_pack *pack = sim->pack;
    ls_environment first = {sim->world->first_minute,
                            pack->weather[sim->world->first_weather].name};
    ls_reader in = ls_entries_of(sim->progress);
    for (ls_entry entry; sim->rules >= 2 && ls_entry_read(&in, &entry);) {
        if (entry.kind != LS_SAVED_ENVIRONMENT || !ls_entry_is_of_this_world(sim, &entry))
            continue;
        first.minute = entry.minute;
        LS_EACH_IN(pack, weather, sim->world->weathers, weather) {
            if (ls_bytes_spell(entry.name, ls_text(pack, weather->name)))
                first = (ls_environment){entry.minute, weather->name, entry.frames};
        }
    }
    ls_environment_start(sim, first);
}

static void deliver(ls_sim *sim, int32_t placement, const ls_entry *entry)
{
    ls_entity_message message = {.value = entry->value};
    while (message.kind < LS_ACTION_COUNT &&
           !ls_bytes_spell(entry->action, ls_action_words[message.kind]))
        message.kind++;
    while (message.name < sim->pack->name_count &&
           !ls_bytes_spell(entry->name, ls_text(sim->pack, message.name)))
        message.name++;
    if (message.kind < LS_ACTION_COUNT && message.name < sim->pack->name_count)
        ls_deliver_message(sim, &message, ls_placement_fetch(sim, placement), NULL);
}

void ls_save_deliver(ls_sim *sim)
{
    ls_reader in = ls_entries_of(sim->progress);
    for (ls_entry entry; ls_entry_read(&in, &entry);)
        if (entry.kind == LS_SAVED_MESSAGE && ls_placement_of(sim, entry.guid))
            deliver(sim, ls_placement_of(sim, entry.guid), &entry);
}

static void restore_player(ls_sim *sim, int32_t seat, const ls_entry *entry)
{
    const ls_entity *player = &sim->entity[seat];
    sim->creature[seat].level = entry->level;
    LS_EACH(sim, stack, stack) {
        if (stack->holder == player->id)
            ls_bag_take(sim, player, stack->item, stack->count);
    }
    ls_reader in = ls_reader_of(entry->bag);
    for (int32_t id; (id = ls_next_number(&in));) {
        int32_t item = ls_pack_numbered(sim->pack, LS_PACK_item, id), count = ls_next_number(&in);
        if (item && count)
            ls_bag_add(sim, player, item, LS_MIN(count, LS_MAX_STACK));
    }
    in = ls_reader_of(entry->quests);
    for (int32_t quest; (quest = ls_next_number(&in));)
        ls_restore_quest(sim, player, quest, false);
    in = ls_reader_of(entry->used);
    for (int32_t guid; (guid = ls_next_number(&in));) {
        ls_placement_set_used(sim, ls_placement_of(sim, guid), seat, true);
        ls_regrowth_begin(sim, ls_placement_of(sim, guid), seat, LS_MAX_FRAMES);
    }
}

static void restore_career(ls_sim *sim, int32_t seat, const ls_entry *entry)
{
    if (entry->experience)
        LS_PUT(sim, experience, seat)->points = entry->experience;
    ls_reader in = ls_reader_of(entry->quests);
    for (int32_t quest; (quest = ls_next_number(&in));)
        ls_restore_quest(sim, &sim->entity[seat], quest, true);
}

static bool is_door(const ls_pack *pack, int32_t placement)
{
    LS_EACH_IN(pack, plugin, pack->template[pack->placement[placement].template].plugins, plugin) {
        if (plugin->kind == LS_PLUGIN_blocker)
            return true;
    }
    return false;
}

/* The groups round a place were saved as at their checkpoints, so their doors may have shut. */
static void load_doors_round(ls_sim *sim, ls_vec at)
{
    LS_EACH_ROW(sim->world->groups, group) {
        const ls_group_def *def = &sim->pack->group[group];
        if (!ls_group_is_unsettled(sim, group) || !ls_region_reaches(sim->pack, def->area, at, 0))
            continue;
        LS_EACH_ROW(def->placements, placement) {
            if (is_door(sim->pack, placement) && ls_placement_exists(sim, placement))
                ls_placement_fetch(sim, placement);
        }
    }
}

/* One whose way back has been shut, by such a door or by a new wall, stays at their start. One who
 * had none came by a teleport, or through a door that closed in play, and so belongs there. */
static void restore_place(ls_sim *sim, int32_t seat, const ls_entry *entry)
{
    ls_vec at = ls_on_ground(sim, entry->at);
    if (entry->had_way_back) {
        load_doors_round(sim, at);
        if (!ls_has_way_back(sim, seat, at))
            return;
    }
    sim->entity[seat].at = at;
    sim->entity[seat].facing = sim->creature[seat].heading = ls_angle_wrap(entry->facing);
}

/* One of the entries that version 2 adds to a player's. */
static void restore_addition(ls_sim *sim, int32_t seat, const ls_entry *entry)
{
    ls_entity *player = &sim->entity[seat];
    if (entry->kind == LS_SAVED_CAREER) {
        restore_career(sim, seat, entry);
    } else if (entry->kind == LS_SAVED_PLACE && ls_entry_is_of_this_world(sim, entry)) {
        restore_place(sim, seat, entry);
    } else if (entry->kind == LS_SAVED_REGROWTH) {
        ls_regrowth_begin(sim, ls_placement_of(sim, entry->guid), seat, entry->frames);
    } else if (entry->kind == LS_SAVED_CREDIT) {
        ls_ledger_set_credit(sim, (ls_ledger){ls_saved_group(sim, entry), player},
                             (ls_account_kind)entry->account, entry->id, entry->value);
    }
}

void ls_save_restore_player(ls_sim *sim, int32_t seat)
{
    if (!ls_seated(sim, seat) || ls_seat_is_in(sim->world_state->restored, seat))
        return;
    ls_add_seat(sim->world_state->restored, seat);
    ls_player_name name = ls_name_of_player(sim, seat);
    ls_entry entry;
    if (ls_find_player(sim->progress, ls_bytes_of_text(name.text), &entry))
        restore_player(sim, seat, &entry);
    for (ls_reader in = ls_entries_of(sim->progress);
         sim->rules >= 2 && ls_entry_read(&in, &entry);)
        if (ls_bytes_spell(entry.player, name.text))
            restore_addition(sim, seat, &entry);
}
