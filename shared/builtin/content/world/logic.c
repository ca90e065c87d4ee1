/* Blueprints: their events, filters and conditions. */
#include <string.h>

#include "builtin/content/story.h"
#include "builtin/content/world/level.h"
#include "builtin/sim/world/logic.h"

enum { MOST_TESTS = 64 };

#define WORD(word) #word,
static const char *const condition_words[] = {LS_CONDITIONS(WORD)};
#undef WORD

int32_t ls_leading_word(const ls_node *node, const char *const *words, int32_t count,
                        const char *what)
{
    if (!ls_object_of(node).node)
        return -1;
    ls_nearest nearest = {.wanted = node->count ? node->items[0].key : ""};
    for (uint32_t i = 0; i < node->count; i++)
        for (int32_t word = 0; word < count; word++)
            if (strcmp(node->items[i].key, words[word]) == 0 && node->items[i].kind != LS_NODE_NULL)
                return word;
    ls_buffer all = {0};
    for (int32_t word = 0; word < count; word++) {
        ls_nearest_offer(&nearest, words[word]);
        ls_print(&all, "%s%s", word ? ", " : "", words[word]);
    }
    if (nearest.best)
        ls_fault_unknown(node, what, &nearest);
    else
        ls_fault(node, "this is no %s; begin it with one of %s", what, ls_buffer_text(&all));
    ls_buffer_free(&all);
    return -1;
}

/* With no bounds given, it holds from 1 up. */
static void read_bounds(ls_object *from, ls_condition_def *def)
{
    const ls_node *is = ls_get(from, "is"), *min = ls_get(from, "min"), *max = ls_get(from, "max");
    if (is && (min || max))
        ls_fault(is, "'is' leaves no room for 'min' or 'max'; drop one");
    def->min = ls_as_int(is ? is : min, INT32_MIN, INT32_MAX, max ? INT32_MIN : 1);
    def->max = ls_as_int(is ? is : max, def->min, INT32_MAX, INT32_MAX);
}

/* "day", "night", or from one time up to another. */
static void read_hours(const ls_node *node, ls_condition_def *def)
{
    if (node->kind != LS_NODE_ARRAY || node->count != 2) {
        def->name = ls_as_choice(node, "day|night", 0) ? LS_NAME_night : LS_NAME_day;
        return;
    }
    def->number = ls_as_time(&node->items[0], 0);
    def->min = 0;
    def->max = (ls_as_time(&node->items[1], 0) - def->number - 1 + LS_DAY_MINUTES) % LS_DAY_MINUTES;
}

static void read_measure(const ls_scope *scope, ls_object *from, const ls_node *node,
                         ls_condition_def *def)
{
    ls_compiler *compiler = scope->compiler;
    switch ((ls_condition_kind)def->kind) {
    case LS_CONDITION_state:
        def->name = ls_as_interned(compiler, node, "");
        def->number = ls_as_guid(ls_get(from, "entity"));
        if (scope->entity && !def->number)
            ls_check_own_state(scope, node, false);
        else
            ls_check_later(scope, (ls_reference){LS_REFERS_TO_ENTITY, node, def->name,
                                                 .guid = def->number, .world = scope->world});
        return;
    case LS_CONDITION_active:
    case LS_CONDITION_finished:
        def->group = ls_as_group(scope, node);
        return;
    case LS_CONDITION_time:
        read_hours(node, def);
        return;
    case LS_CONDITION_weather:
        def->name = ls_as_interned(compiler, node, "");
        ls_check_later(
            scope, (ls_reference){LS_REFERS_TO_WEATHER, node, def->name, .world = scope->world});
        return;
    case LS_CONDITION_quest:
    case LS_CONDITION_completed:
        def->number = ls_as_quest(compiler, node, LS_NAMES_QUEST, false);
        return;
    case LS_CONDITION_inside:
        def->region = ls_as_region(scope, node);
        return;
    case LS_CONDITION_level:
        def->min = ls_as_int(node, 0, LS_MAX_LEVEL, 1);
        return;
    case LS_CONDITION_chance:
        def->min = 100 - ls_as_int(node, 0, 100, 100);
        return;
    case LS_CONDITION_variable:
        def->variable = ls_as_variable(scope, node);
        break;
    case LS_CONDITION_alive:
        def->variable = ls_as_set(scope, node);
        break;
    case LS_CONDITION_item:
        def->item = ls_as_ref(compiler, node, LS_PACK_item);
        break;
    case LS_CONDITION_players_in:
        def->region = ls_as_region(scope, node);
        break;
    case LS_CONDITION_COUNT:
        break;
    }
    read_bounds(from, def);
}

static void read_condition(const ls_scope *scope, const ls_node *node)
{
    ls_condition_def def = {
        .kind = ls_leading_word(node, condition_words, LS_CONDITION_COUNT, "condition"),
        .min = 1,
        .max = INT32_MAX};
    if (def.kind < 0)
        return;
    ls_object from = ls_object_of(node);
    read_measure(scope, &from, ls_get(&from, condition_words[def.kind]), &def);
    def.negated = ls_as_bool(ls_get(&from, "not"), false);
    ls_object_done(&from);
    LS_APPEND(scope->compiler, condition, &def);
}

ls_span ls_read_conditions(const ls_scope *scope, const ls_node *node)
{
    int32_t first = ls_rows_of(scope->compiler, LS_PACK_condition);
    if (node && node->kind == LS_NODE_OBJECT)
        read_condition(scope, node);
    else
        for (uint32_t i = 0, count = ls_as_array(node, MOST_TESTS); i < count; i++)
            read_condition(scope, &node->items[i]);
    return ls_span_since(scope->compiler, LS_PACK_condition, first);
}

static void filter_by_name(const ls_scope *scope, const ls_node *node, ls_reference_kind kind,
                           ls_blueprint_def *def)
{
    def->which = ls_as_interned(scope->compiler, node, "");
    ls_check_later(scope, (ls_reference){kind, node, def->which, .world = scope->world});
}

/* A region's or a variable's events happen in the group that has it. */
static void filter_by_member(ls_name name, int32_t group, ls_blueprint_def *def)
{
    def->which = name;
    def->watch = group ? group : def->watch;
}

/* The filters that only some events have. Gives the node of a state, if one is named. */
static const ls_node *read_own_filters(const ls_scope *scope, ls_object *from,
                                       ls_blueprint_def *def)
{
    const ls_pack *pack = &scope->compiler->pack;
    int32_t row;
    switch (def->event) {
    case LS_NAME_state_changed:
        return ls_get(from, "state");
    case LS_NAME_entered:
    case LS_NAME_exited:
        row = ls_as_region(scope, ls_get(from, "region"));
        filter_by_member(pack->region[row].name, pack->region[row].group, def);
        break;
    case LS_NAME_variable_changed:
    case LS_NAME_all_died:
        row = def->event == LS_NAME_all_died ? ls_as_set(scope, ls_get(from, "set"))
                                             : ls_as_variable(scope, ls_get(from, "variable"));
        filter_by_member(pack->variable[row].name, pack->variable[row].group, def);
        break;
    case LS_NAME_timer:
        filter_by_name(scope, ls_get(from, "timer"), LS_REFERS_TO_TIMER, def);
        break;
    case LS_NAME_weather:
        filter_by_name(scope, ls_get(from, "weather"), LS_REFERS_TO_WEATHER, def);
        break;
    case LS_NAME_sound:
        filter_by_name(scope, ls_get(from, "sound"), LS_REFERS_TO_SOUND, def);
        break;
    case LS_NAME_interacted:
    case LS_NAME_sensed:
    case LS_NAME_unsensed:
    case LS_NAME_progress:
    case LS_NAME_arrived:
        filter_by_name(scope, ls_get(from, "plugin"), LS_REFERS_TO_PLUGIN, def);
        break;
    default:
        break;
    }
    return NULL;
}

static void read_filters(const ls_scope *scope, ls_object *from, ls_blueprint_def *def)
{
    ls_compiler *compiler = scope->compiler;
    const ls_node *group = ls_get(from, "group"), *guid = ls_get(from, "entity"),
                  *tag = ls_get(from, "tag");
    bool is_root = scope->group == ls_world_in(scope)->groups.first;
    def->watch = group ? ls_as_group(scope, group) : is_root ? 0 : scope->group;
    def->guid = ls_as_guid(guid);
    def->tag = ls_as_interned(compiler, tag, "");
    def->inside = ls_as_region(scope, ls_get(from, "in"));
    const ls_node *state = read_own_filters(scope, from, def);
    if (state)
        def->which = ls_as_interned(compiler, state, "");
    /* A group that names an entity means that one, whichever group it is in. */
    if (def->guid && !group)
        def->watch = 0;
    if (state && scope->entity)
        ls_check_own_state(scope, state, true);
    else if (state || guid || tag)
        ls_check_later(scope, (ls_reference){LS_REFERS_TO_REACHABLE,
                                             state  ? state
                                             : guid ? guid
                                                    : tag,
                                             state ? def->which : 0, def->tag, def->guid,
                                             .world = scope->world});

    bool timed = def->event == LS_NAME_time, job = def->event == LS_NAME_progress;
    const ls_node *value = ls_get(from, timed ? "at" : job ? "percent" : "value");
    def->has_value = value != NULL;
    def->value = timed ? ls_as_time(value, 0)
                       : ls_as_int(value, job ? 1 : INT32_MIN, job ? 100 : INT32_MAX, 0);
}

/* What a report of a loop says. It cannot name the file, since equal content has one hash. */
static ls_name describe(const ls_scope *scope, const ls_blueprint_def *def, uint32_t index)
{
    const ls_pack *pack = &scope->compiler->pack;
    bool is_root = scope->group == ls_world_in(scope)->groups.first;
    ls_name owner = scope->entity ? scope->entity->name
                    : is_root     ? ls_world_in(scope)->name
                                  : pack->group[scope->group].name;
    ls_buffer text = {0};
    ls_print(&text, "runaway loop cut off in %s %.80s, blueprint %u (on %.80s)",
             scope->entity ? "template"
             : is_root     ? "world"
                           : "group",
             ls_text(pack, owner), (unsigned)index + 1, ls_text(pack, def->event));
    ls_name name = ls_intern(scope->compiler, ls_buffer_text(&text));
    ls_buffer_free(&text);
    return name;
}

/* The owner's first flag of a once-only blueprint; the others follow it, in order. */
static int32_t first_flag(const ls_scope *scope)
{
    const ls_pack *pack = &scope->compiler->pack;
    LS_EACH_ROW(scope->entity ? scope->entity->variables : pack->group[scope->group].variables,
                row) {
        if (*ls_text(pack, pack->variable[row].name) == LS_ONCE_MARK)
            return row;
    }
    return 0;
}

static bool is_among(const char *words, const char *word)
{
    return ls_find_word(words, word, false) >= 0;
}

static void check_conditions_need_no_player(const ls_pack *pack, const ls_node *event,
                                            ls_span conditions)
{
    LS_EACH_IN(pack, condition, conditions, condition) {
        const char *word = condition_words[condition->kind];
        if (is_among("item|quest|completed|level|inside", word))
            ls_warn(event,
                    "no player causes '%s', so the condition '%s' has nobody to test; test it on "
                    "another event",
                    event->text, word);
    }
}

/* Warns of what is meant for the player who caused the event, where there never is one. */
static void check_player_is_there(const ls_pack *pack, const ls_node *event,
                                  const ls_blueprint_def *def)
{
    if (!is_among("day|night|weather|time|activated|deactivated|finished|rolled_back|all_died",
                  ls_text(pack, def->event)))
        return;
    check_conditions_need_no_player(pack, event, def->conditions);
    LS_EACH_IN(pack, action, def->actions, action) {
        const char *word = ls_action_words[action->kind];
        check_conditions_need_no_player(pack, event, action->conditions);
        if (!action->all && !action->guid && !action->tag && !action->for_subject &&
            is_among("reward|give|take|quest|complete|experience|level|dialogue|teleport|damage|"
                     "heal|cue",
                     word))
            ls_warn(
                event,
                "no player causes '%s', so the action '%s' has no effect; give it \"for\": \"all\"",
                event->text, word);
    }
}

void ls_read_logic(const ls_scope *scope, const ls_node *logic)
{
    int32_t flag = first_flag(scope);
    for (uint32_t i = 0, count = ls_as_array(logic, LS_MOST_OF_A_KIND); i < count; i++) {
        ls_object from = ls_object_of(&logic->items[i]);
        const ls_node *event = ls_require(&from, "on");
        ls_blueprint_def def = {.event = ls_as_interned(scope->compiler, event, ""),
                                .group = scope->group};
        ls_check_later(scope, (ls_reference){LS_REFERS_TO_EVENT, event, def.event});
        def.place = describe(scope, &def, i);
        def.fired = ls_as_bool(ls_get(&from, "once"), false) ? flag++ : 0;
        ls_get(&from, "name");
        read_filters(scope, &from, &def);
        def.conditions = ls_read_conditions(scope, ls_get(&from, "if"));
        def.actions = ls_read_actions(scope, ls_require(&from, "do"));
        ls_object_done(&from);
        check_player_is_there(&scope->compiler->pack, event, &def);
        if (def.actions.count)
            LS_APPEND(scope->compiler, blueprint, &def);
    }
}
