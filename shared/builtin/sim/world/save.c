/* Writing a save. */
#include "builtin/sim/world/save.h"

#include "base/memory.h"
#include "builtin/sim/brain/path.h"
#include "builtin/sim/creature/creature.h"
#include "builtin/sim/creature/walls.h"
#include "builtin/sim/world/environment.h"
#include "builtin/sim/world/gadgets.h"
#include "builtin/sim/world/groups.h"
#include "builtin/sim/world/ledger.h"
#include "builtin/sim/world/placements.h"
#include "builtin/sim/world/save_format.h"

static ls_bytes bytes_of_name(const ls_sim *sim, ls_name name)
{
    return ls_bytes_of_text(ls_text(sim->pack, name));
}

/* What a plugin's memory is worth in a match whose clock starts again; 0 if nothing. */
static int32_t memory_to_save(const ls_sim *sim, const ls_plugin_def *plugin, int32_t remembered)
{
    if (!ls_plugin_has_memory(plugin) || plugin->kind == LS_PLUGIN_sensor)
        return 0;
    bool counting = plugin->kind == LS_PLUGIN_timer && remembered && remembered != LS_TIMER_SPENT;
    return counting ? LS_MAX(remembered - ls_now(sim), 1) : remembered;
}

/* A creature's place and wounds are not saved. */
static void write_entity(const ls_sim *sim, int32_t placement, bool rolled_back, ls_buffer *save)
{
    ls_entity_record record =
        rolled_back ? ls_checkpoint_record(sim, placement) : ls_placement_record(sim, placement);
    ls_payout payout = ls_payout_of(sim, placement);
    int32_t prepaid = payout.paid - (rolled_back ? payout.saved : payout.due);
    const ls_pack *pack = sim->pack;
    const ls_template_def *def = &pack->template[pack->placement[placement].template];
    ls_entry entry = {.kind = LS_SAVED_ENTITY, .guid = pack->placement[placement].guid};
    entry.gone = record.gone && (!record.returns || record.returns > ls_now(sim));
    entry.returns_in =
        entry.gone && record.returns ? LS_MIN(record.returns - ls_now(sim), LS_MAX_FRAMES) : 0;
    ls_buffer memory = {0}, variables = {0};
    if (record.kept) {
        /* What has not changed is left to follow the content. */
        if (record.state_index != def->first_state)
            entry.name = bytes_of_name(sim, ls_gadget_state_name(pack, def, record.state_index));
        entry.wounds = def->kind == LS_GADGET ? record.wounds : 0;
        LS_EACH_IN(pack, plugin, def->plugins, plugin) {
            int32_t remembered = memory_to_save(sim, plugin, record.memory[plugin->memory_slot]);
            if (remembered)
                ls_named_value_write(&memory, ls_text(pack, plugin->name), remembered);
        }
        for (int32_t i = 0; i < LS_MIN(def->variables.count, LS_OWN_VARIABLES); i++) {
            const ls_variable_def *variable = &pack->variable[def->variables.first + i];
            if (record.values[i] != variable->initial)
                ls_named_value_write(&variables, ls_text(pack, variable->name), record.values[i]);
        }
    }
    if (record.kept && def->push && !ls_within(record.at, pack->placement[placement].at, 0)) {
        ls_named_value_write(&variables, LS_X_NAME, record.at.x);
        ls_named_value_write(&variables, LS_Y_NAME, record.at.y);
    }
    if (prepaid > 0)
        ls_named_value_write(&variables, LS_PREPAID_NAME, prepaid);
    entry.memory = ls_buffer_bytes(&memory);
    entry.variables = ls_buffer_bytes(&variables);
    if (entry.gone || entry.name.size || entry.wounds || memory.size || variables.size)
        ls_entry_write(save, &entry);
    ls_buffer_free(&memory);
    ls_buffer_free(&variables);
}

/* The end of a match abandons every group, so one that would roll back is saved as it would be. */
static void write_group(const ls_sim *sim, int32_t group, ls_buffer *save)
{
    const ls_group_def *def = &sim->pack->group[group];
    bool rolled_back = ls_group_is_unsettled(sim, group);
    ls_buffer variables = {0};
    LS_EACH_ROW(def->variables, row) {
        ls_variable_state state = LS_COLD(sim, variable_state, LS_SLOT_IN(sim, variables, row));
        int32_t value = rolled_back ? state.saved : state.value;
        if (value != sim->pack->variable[row].initial)
            ls_named_value_write(&variables, ls_text(sim->pack, sim->pack->variable[row].name),
                                 value);
    }
    ls_group_state state = ls_group_state_of(sim, group);
    ls_entry entry = {.kind = LS_SAVED_GROUP,
                      .world = bytes_of_name(sim, sim->world->name),
                      .name = bytes_of_name(sim, def->name),
                      .active = state.status != LS_GROUP_INACTIVE,
                      .finished = state.finished,
                      .variables = ls_buffer_bytes(&variables)};
    if (entry.active != def->active || entry.finished || variables.size)
        ls_entry_write(save, &entry);
    ls_buffer_free(&variables);
    LS_EACH_ROW(def->placements, placement) {
        write_entity(sim, placement, rolled_back, save);
    }
}

/* The first seat that was taken under that name, or -1. */
static int32_t seat_named(const ls_sim *sim, ls_bytes name)
{
    for (int32_t seat = 0; seat < sim->seats && name.size > 0; seat++)
        if (ls_seat_is_in(sim->world_state->restored, seat) &&
            ls_bytes_spell(name, ls_name_of_player(sim, seat).text))
            return seat;
    return -1;
}

/* Keeps the items that the content no longer has, and the uses of things in other worlds. */
static void carry_over(const ls_sim *sim, ls_bytes name, ls_buffer *bag, ls_buffer *used)
{
    ls_entry old;
    if (!ls_find_player(sim->progress, name, &old))
        return;
    ls_reader in = ls_reader_of(old.bag);
    for (int32_t id; (id = ls_next_number(&in));) {
        int32_t count = ls_next_number(&in);
        if (!ls_pack_numbered(sim->pack, LS_PACK_item, id)) {
            ls_write_varint(bag, (uint32_t)id);
            ls_write_varint(bag, (uint32_t)count);
        }
    }
    in = ls_reader_of(old.used);
    for (int32_t guid; (guid = ls_next_number(&in));)
        if (!ls_placement_of(sim, guid))
            ls_write_varint(used, (uint32_t)guid);
}

static bool is_saved_as_used(const ls_sim *sim, int32_t placement, int32_t seat)
{
    const ls_placement_def *def = &sim->pack->placement[placement];
    if (!def->interactable || !ls_seat_is_in(ls_placement_record(sim, placement).used, seat))
        return false;
    return sim->rules < 2 || !ls_group_is_unsettled(sim, def->group) ||
           !ls_placement_is_newly_used(sim, placement, seat);
}

static void write_player(const ls_sim *sim, int32_t seat, ls_bytes name, ls_buffer *save)
{
    ls_buffer bag = {0}, quests = {0}, used = {0};
    carry_over(sim, name, &bag, &used);
    LS_EACH(sim, stack, stack) {
        if (stack->holder == sim->entity[seat].id) {
            ls_write_varint(&bag, (uint32_t)sim->pack->item[stack->item].id);
            ls_write_varint(&bag, (uint32_t)stack->count);
        }
    }
    LS_EACH(sim, quest, quest) {
        if (quest->holder == sim->entity[seat].id)
            ls_write_varint(&quests, (uint32_t)quest->quest);
    }
    LS_EACH_ROW(sim->world->placements, placement) {
        if (is_saved_as_used(sim, placement, seat))
            ls_write_varint(&used, (uint32_t)sim->pack->placement[placement].guid);
    }
    ls_entry_write(save, &(ls_entry){.kind = LS_SAVED_PLAYER,
                                     .name = name,
                                     .level = sim->creature[seat].level,
                                     .bag = ls_buffer_bytes(&bag),
                                     .quests = ls_buffer_bytes(&quests),
                                     .used = ls_buffer_bytes(&used)});
    ls_buffer_free(&bag);
    ls_buffer_free(&quests);
    ls_buffer_free(&used);
}

static void write_career(const ls_sim *sim, int32_t seat, ls_bytes name, ls_buffer *save)
{
    const ls_experience *gained = LS_ROW(sim, experience, seat);
    ls_buffer quests = {0};
    LS_EACH(sim, completed_quest, done) {
        if (done->holder == sim->entity[seat].id)
            ls_write_varint(&quests, (uint32_t)done->quest);
    }
    if (gained || quests.size)
        ls_entry_write(save, &(ls_entry){.kind = LS_SAVED_CAREER,
                                         .player = name,
                                         .experience = gained ? gained->points : 0,
                                         .quests = ls_buffer_bytes(&quests)});
    ls_buffer_free(&quests);
}

bool ls_has_way_back(const ls_sim *sim, int32_t seat, ls_vec at)
{
    ls_vec start = ls_on_ground(sim, sim->pack->start[sim->world->starts.first].at), via;
    ls_entity walker = sim->entity[seat];
    walker.at = at;
    return ls_find_way_at_once(sim, &walker, start, &via);
}

/* One who is dead has no place, and begins at a start. */
static void write_player_in_world(const ls_sim *sim, int32_t seat, ls_bytes name, ls_buffer *save)
{
    const ls_pack *pack = sim->pack;
    const ls_entity *player = &sim->entity[seat];
    ls_bytes world = bytes_of_name(sim, sim->world->name);
    if (sim->creature[seat].action != LS_DEAD)
        ls_entry_write(save, &(ls_entry){.kind = LS_SAVED_PLACE,
                                         .player = name,
                                         .world = world,
                                         .at = player->at,
                                         .facing = player->facing,
                                         .had_way_back = ls_has_way_back(sim, seat, player->at)});
    LS_EACH(sim, regrowth, regrowth) {
        if (regrowth->player == seat + 1)
            ls_entry_write(save, &(ls_entry){.kind = LS_SAVED_REGROWTH,
                                             .player = name,
                                             .guid = pack->placement[regrowth->placement].guid,
                                             .frames = LS_CLAMP(regrowth->due - ls_now(sim), 0,
                                                                LS_MAX_FRAMES)});
    }
    LS_EACH(sim, account, account) {
        if (account->player == seat + 1)
            ls_entry_write(save,
                           &(ls_entry){.kind = LS_SAVED_CREDIT,
                                       .player = name,
                                       .world = world,
                                       .name = bytes_of_name(sim, pack->group[account->group].name),
                                       .account = account->kind,
                                       .id = account->id,
                                       .value = ls_credit_after_rollback(account)});
    }
}

static void write_environment(const ls_sim *sim, ls_buffer *save)
{
    int32_t until = sim->world_state->weather_until;
    ls_entry_write(
        save, &(ls_entry){.kind = LS_SAVED_ENVIRONMENT,
                          .world = bytes_of_name(sim, sim->world->name),
                          .minute = ls_minute_of_day(sim),
                          .name = bytes_of_name(sim, ls_weather_now(sim)),
                          .frames = until ? LS_CLAMP(until - ls_now(sim), 1, LS_MAX_FRAMES) : 0});
}

static bool is_superseded(const ls_sim *sim, const ls_entry *entry)
{
    if (sim->rules < 2 && entry->kind >= LS_SAVED_ENVIRONMENT)
        return false;
    bool is_seated = seat_named(sim, entry->player) >= 0;
    switch (entry->kind) {
    case LS_SAVED_GROUP:
        return ls_saved_group(sim, entry);
    case LS_SAVED_PLAYER:
        return seat_named(sim, entry->name) >= 0;
    case LS_SAVED_ENVIRONMENT:
        return ls_entry_is_of_this_world(sim, entry);
    case LS_SAVED_CAREER:
        return is_seated;
    case LS_SAVED_PLACE:
        return is_seated && ls_entry_is_of_this_world(sim, entry);
    case LS_SAVED_REGROWTH:
        return is_seated && ls_placement_of(sim, entry->guid);
    case LS_SAVED_CREDIT:
        return is_seated && ls_saved_group(sim, entry);
    default:
        return entry->guid && ls_placement_of(sim, entry->guid);
    }
}

static void write_players(const ls_sim *sim, ls_buffer *save)
{
    for (int32_t seat = 0; seat < sim->seats; seat++) {
        ls_player_name text = ls_name_of_player(sim, seat);
        ls_bytes name = ls_bytes_of_text(text.text);
        if (seat_named(sim, name) != seat)
            continue;
        write_player(sim, seat, name, save);
        if (sim->rules < 2)
            continue;
        write_career(sim, seat, name, save);
        write_player_in_world(sim, seat, name, save);
    }
}

void ls_save_write(const ls_sim *sim, ls_sink out)
{
    ls_buffer save = {0};
    ls_entries_begin(&save, sim->rules < 2 ? 1 : LS_SAVE_VERSION);
    ls_reader old = ls_entries_of(sim->progress);
    for (ls_entry entry; ls_entry_read(&old, &entry);)
        if (!is_superseded(sim, &entry))
            ls_write(&save, entry.whole.data, entry.whole.size);

    LS_EACH_ROW(sim->world->groups, group) {
        write_group(sim, group, &save);
    }
    write_players(sim, &save);
    if (sim->rules >= 2)
        write_environment(sim, &save);
    LS_EACH(sim, entity_message, message) {
        ls_entry_write(&save,
                       &(ls_entry){.kind = LS_SAVED_MESSAGE,
                                   .guid = message->guid,
                                   .action = ls_bytes_of_text(ls_action_words[message->kind]),
                                   .name = bytes_of_name(sim, message->name),
                                   .value = message->value});
    }
    ls_entries_end(&save);
    out.write(out.context, save.data, save.size);
    ls_buffer_free(&save);
}
