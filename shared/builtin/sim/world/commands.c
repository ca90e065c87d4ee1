/* The console's commands for the clock, the weather, groups and variables. */
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "builtin/sim/world/environment.h"
#include "builtin/sim/world/gadgets.h"
#include "builtin/sim/world/groups.h"
#include "builtin/sim/world/placements.h"
#include "builtin/sim/world/world.h"

static const struct {
    ls_action_kind kind;
    void (*run)(ls_sim *sim, int32_t group);
} group_commands[] = {
    {LS_ACTION_activate, ls_group_activate},
    {LS_ACTION_deactivate, ls_group_deactivate},
    {LS_ACTION_reset, ls_group_reset},
};

/* The row in `rows` that the first argument names, in any case; 0 after failing the query. */
static int32_t find_in_world(ls_console_query *query, ls_pack_table table, ls_span rows)
{
    return ls_query_named(query, table, rows, "this world has no", "");
}

bool ls_set_time(ls_console_query *query)
{
    int32_t minute;
    if (!ls_parse_minute(query->argv[0], &minute))
        return ls_query_fail(query, "'%s' is no time of day; use HH:MM, such as 06:30",
                             query->argv[0]);
    query->command = (ls_admin_command){.name = LS_NAME_time, .values = {minute % LS_DAY_MINUTES}};
    return true;
}

bool ls_set_weather(ls_console_query *query)
{
    int32_t row = find_in_world(query, LS_PACK_weather, query->sim->world->weathers);
    query->command = (ls_admin_command){.name = LS_NAME_weather,
                                        .values = {query->sim->pack->weather[row].name}};
    return row != 0;
}

bool ls_control_group(ls_console_query *query)
{
    int32_t group = find_in_world(query, LS_PACK_group, query->sim->world->groups);
    if (!group)
        return false;
    if (group == ls_root_group(query->sim))
        return ls_query_fail(query, "the world itself always runs; name one of its groups");
    for (int32_t i = 0; i < (int32_t)LS_COUNT(group_commands); i++) {
        query->command = (ls_admin_command){.name = LS_NAME_group, .values = {group, i}};
        if (ls_text_same(query->argv[1], ls_action_words[group_commands[i].kind]))
            return true;
    }
    return ls_query_fail(query, "a group cannot '%s'; use activate, deactivate or reset",
                         query->argv[1]);
}

static bool is_designers_variable(const ls_pack *pack, int32_t row)
{
    char mark = *ls_text(pack, pack->variable[row].name);
    return mark != LS_SET_MARK && mark != LS_ONCE_MARK;
}

/* What follows "GROUP." in the text, or NULL. */
static const char *after_group(const ls_pack *pack, int32_t group, const char *text)
{
    const char *name = ls_row_name(pack, LS_PACK_group, group);
    size_t length = strlen(name);
    return strlen(text) > length && memcmp(text, name, length) == 0 && text[length] == '.'
               ? text + length + 1
               : NULL;
}

/* The world's goes by its name, and a group's by GROUP.NAME. So does a group's by its name alone,
 * if no other has that. */
static int32_t find_variable(ls_console_query *query)
{
    const ls_pack *pack = query->sim->pack;
    const char *wanted = query->argv[0];
    ls_nearest nearest = {.wanted = wanted};
    int32_t found = 0, count = 0;
    LS_EACH_ROW(query->sim->world->variables, row) {
        int32_t group = pack->variable[row].group;
        const char *name = ls_variable_name(pack, row), *rest = after_group(pack, group, wanted);
        if (!is_designers_variable(pack, row))
            continue;
        bool is_named = strcmp(name, wanted) == 0;
        if ((is_named && group == ls_root_group(query->sim)) || (rest && strcmp(name, rest) == 0))
            return row;
        found = is_named ? row : found;
        count += is_named;
        ls_nearest_offer(&nearest, name);
    }
    if (count > 1)
        ls_query_fail(query, "%d groups have a variable '%s'; write GROUP.%s", (int)count, wanted,
                      wanted);
    else if (count == 0 && nearest.best)
        ls_query_fail(query, "this world has no variable '%s'; did you mean '%s'?", wanted,
                      nearest.best);
    else if (count == 0)
        ls_query_fail(query, "this world has no variable '%s'; `show group` lists a group's",
                      wanted);
    return count == 1 ? found : 0;
}

bool ls_set_variable(ls_console_query *query)
{
    int32_t *values = query->command.values;
    query->command.name = LS_NAME_variable_changed;
    return ls_query_needs_rules(query, 2) && (values[0] = find_variable(query)) &&
           ls_query_integer(query, 1, INT32_MIN, INT32_MAX, &values[1]);
}

void ls_world_on_command(ls_sim *sim, const ls_admin_command *command)
{
    int32_t first = command->values[0];
    uint32_t second = (uint32_t)command->values[1];
    if (command->name == LS_NAME_time && first >= 0 && first < LS_DAY_MINUTES)
        ls_clock_set(sim, first);
    else if (command->name == LS_NAME_weather)
        ls_weather_set(sim, first);
    else if (command->name == LS_NAME_group && ls_span_has(sim->world->groups, first) &&
             second < LS_COUNT(group_commands))
        group_commands[second].run(sim, first);
    else if (command->name == LS_NAME_variable_changed && sim->rules >= 2 &&
             ls_span_has(sim->world->variables, first))
        ls_variable_set(sim, first, command->values[1], ls_seated(sim, command->seat));
}

static void show_variables(ls_console_query *query, ls_span variables, bool sets)
{
    const ls_pack *pack = query->sim->pack;
    ls_json_object(&query->json, sets ? "sets" : "variables");
    LS_EACH_ROW(variables, row) {
        char mark = *ls_text(pack, pack->variable[row].name);
        const char *name = ls_variable_name(pack, row);
        int32_t value = ls_variable_value(query->sim, row);
        if (sets && mark == LS_SET_MARK) {
            ls_print(&query->text, "  set %s: %s\n", name, value ? "spawned" : "absent");
            ls_json_bool(&query->json, name, value);
        } else if (!sets && is_designers_variable(pack, row)) {
            ls_print(&query->text, "  %s = %d\n", name, (int)value);
            ls_json_integer(&query->json, name, value);
        }
    }
    ls_json_end_object(&query->json);
}

static const char *placement_status(const ls_sim *sim, int32_t placement,
                                    const ls_entity_record *record)
{
    const ls_entity *entity = ls_placed_entity(sim, placement);
    if (!ls_placement_exists(sim, placement))
        return record->gone ? "gone" : "absent";
    return !entity ? "unloaded" : entity->asleep ? "visible" : "active";
}

/* Writes one line, and members of the object that is open. */
static void show_placement(ls_console_query *query, int32_t placement)
{
    const ls_pack *pack = query->sim->pack;
    const ls_placement_def *def = &pack->placement[placement];
    const ls_template_def *template = &pack->template[def->template];
    ls_entity_record record = ls_placement_record(query->sim, placement);
    const char *status = placement_status(query->sim, placement, &record);
    const char *name =
        ls_text(pack, def->template ? template->title : pack->interactable[def->interactable].name);
    if (!record.kept && (!record.gone || ls_placement_exists(query->sim, placement)))
        record = ls_fresh_record(pack, placement);
    ls_name state = record.gone ? 0 : ls_gadget_state_name(pack, template, record.state_index);
    int32_t progress = ls_gadget_progress(pack, template, record.memory);

    ls_print(&query->text, "%d %s: %s", (int)def->guid, name, status);
    ls_json_integer(&query->json, "guid", def->guid);
    ls_json_string(&query->json, "name", name);
    ls_json_string(&query->json, "status", status);
    if (state) {
        ls_print(&query->text, ", %s", ls_text(pack, state));
        ls_json_string(&query->json, "state", ls_text(pack, state));
    }
    if (progress >= 0) {
        ls_print(&query->text, ", %d%%", (int)progress);
        ls_json_integer(&query->json, "progress", progress);
    }
    ls_print(&query->text, "\n");
    if (record.gone)
        return;
    ls_json_fixed(&query->json, "x", record.at.x);
    ls_json_fixed(&query->json, "y", record.at.y);
    if (template->max_health) {
        ls_json_integer(&query->json, "health", LS_MAX(template->max_health - record.wounds, 0));
        ls_json_integer(&query->json, "max_health", template->max_health);
    }
}

bool ls_show_unloaded(ls_console_query *query, int32_t guid)
{
    int32_t placement = ls_placement_of(query->sim, guid);
    if (!placement || ls_placed_entity(query->sim, placement) ||
        !ls_placement_exists(query->sim, placement))
        return false;
    show_placement(query, placement);
    return true;
}

bool ls_show_group(ls_console_query *query)
{
    const ls_sim *sim = query->sim;
    int32_t group = find_in_world(query, LS_PACK_group, sim->world->groups);
    if (!group)
        return false;
    const ls_group_def *def = &sim->pack->group[group];
    ls_print(&query->text, "%s: %s\n", ls_text(sim->pack, def->name),
             ls_group_status_name(sim, group));
    ls_json_string(&query->json, "name", ls_text(sim->pack, def->name));
    ls_json_string(&query->json, "status", ls_group_status_name(sim, group));
    ls_json_bool(&query->json, "active", ls_group_runs(sim, group));
    ls_json_bool(&query->json, "finished", ls_group_state_of(sim, group).finished);
    show_variables(query, def->variables, false);
    show_variables(query, def->variables, true);
    ls_json_array(&query->json, "entities");
    LS_EACH_ROW(def->placements, placement) {
        ls_print(&query->text, "  ");
        ls_json_object(&query->json, NULL);
        show_placement(query, placement);
        ls_json_end_object(&query->json);
    }
    ls_json_end_array(&query->json);
    return true;
}
