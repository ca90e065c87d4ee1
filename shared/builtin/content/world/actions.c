/* The actions of blueprints. Each is an object that begins with its kind: {"wait": 2}. */
#include "builtin/content/parts.h"
#include "builtin/content/story.h"
#include "builtin/content/world/level.h"

typedef struct reading {
    const ls_scope *scope;
    ls_compiler *compiler;
    ls_object from;
    const ls_node *what; /* the value of its first key */
    ls_action_def def;
} reading;

static void read_list(const ls_scope *scope, const ls_node *list);

static void read_name(reading *it)
{
    it->def.name = ls_as_interned(it->compiler, it->what, "");
    if (it->what->kind == LS_NODE_STRING && !*it->what->text)
        ls_fault(it->what, "%s is empty; give it a name", it->what->key);
}

static int32_t rows_after(const ls_compiler *compiler, int32_t row)
{
    return ls_rows_of(compiler, LS_PACK_action) - row - 1;
}

/* The condition skips "then", whose last action is a jump over "else". */
static void read_if(reading *it)
{
    int32_t condition = ls_rows_of(it->compiler, LS_PACK_action) - 1, jump = 0;
    const ls_node *otherwise = ls_get(&it->from, "else");
    it->def.conditions = ls_read_conditions(it->scope, it->what);
    read_list(it->scope, ls_require(&it->from, "then"));
    if (otherwise)
        jump =
            LS_APPEND(it->compiler, action, (&(ls_action_def){.kind = LS_ACTION_if, .all = true}));
    it->def.skip = rows_after(it->compiler, condition);
    read_list(it->scope, otherwise);
    if (otherwise)
        it->compiler->pack.action[jump].skip = rows_after(it->compiler, jump);
}

static void read_wait(reading *it)
{
    it->def.frames = ls_as_seconds(it->what, 0);
}

static void read_set(reading *it)
{
    it->def.variable = ls_as_variable(it->scope, it->what);
    it->def.value = ls_as_int(ls_require(&it->from, "to"), INT32_MIN, INT32_MAX, 0);
}

static void read_add(reading *it)
{
    it->def.variable = ls_as_variable(it->scope, it->what);
    it->def.value = ls_as_int(ls_get(&it->from, "by"), INT32_MIN, INT32_MAX, 1);
}

/* Which entities it is for, which must be of that kind, with any `state` among theirs. */
static void read_target(reading *it, ls_reference_kind kind, ls_name state)
{
    const ls_scope *scope = it->scope;
    const ls_node *guid = ls_get(&it->from, "entity"), *tag = ls_get(&it->from, "tag");
    it->def.guid = ls_as_guid(guid);
    it->def.tag = ls_as_interned(it->compiler, tag, "");
    it->def.group = ls_as_group(scope, ls_get(&it->from, "group"));
    if (guid && tag)
        ls_fault(tag, "an action has one target; drop 'entity' or 'tag'");
    if (!tag && (guid || it->def.kind != LS_ACTION_send))
        ls_warn_of_idle_keys(it->from.node, "group", "without a tag");
    int32_t group = it->def.group ? it->def.group : scope->group;
    bool local = tag && group != ls_world_in(scope)->groups.first;
    if (guid || tag || (state && !scope->entity))
        ls_check_later(scope, (ls_reference){kind, it->what, state, it->def.tag, it->def.guid,
                                             local ? group : 0,
                                             kind == LS_REFERS_TO_REACHABLE ? 0 : scope->world});
    else if (state)
        ls_check_own_state(scope, it->what, true);
}

static void read_state(reading *it)
{
    read_name(it);
    read_target(it, LS_REFERS_TO_REACHABLE, it->def.name);
}

static void read_destroy(reading *it)
{
    if (!ls_as_bool(it->what, true))
        ls_fault(it->what, "destroy is false; use true, or drop this action");
    read_target(it, LS_REFERS_TO_REACHABLE, 0);
}

static void read_send(reading *it)
{
    read_name(it);
    read_target(it, LS_REFERS_TO_REACHABLE, 0);
    it->def.value = ls_as_int(ls_get(&it->from, "value"), INT32_MIN, INT32_MAX, 0);
    it->def.all = ls_as_bool(ls_get(&it->from, "world"), false);
    if (it->def.all && (it->def.guid || it->def.tag || it->def.group))
        ls_fault(it->what,
                 "an event sent to the world has no other target; drop 'world', or the target");
    if (!it->def.all && !it->def.group)
        it->def.group = it->scope->group;
}

static void read_spawn(reading *it)
{
    it->def.variable = ls_as_set(it->scope, it->what);
}

static void read_checkpoint(reading *it)
{
    it->def.group = ls_as_group(it->scope, it->what);
}

static void read_activate(reading *it)
{
    read_checkpoint(it);
    if (it->def.group && it->def.group == ls_world_in(it->scope)->groups.first)
        ls_fault(it->what, "the world itself always runs; name one of its groups");
}

static void read_timer(reading *it)
{
    read_name(it);
    it->def.frames = ls_as_seconds(ls_require(&it->from, "seconds"), 1);
    it->def.frames = LS_MAX(it->def.frames, 1);
    it->def.all = ls_as_bool(ls_get(&it->from, "repeat"), false);
}

static void read_stop_timer(reading *it)
{
    read_name(it);
    ls_check_later(it->scope, (ls_reference){LS_REFERS_TO_TIMER, it->what, it->def.name});
}

static void read_receivers(reading *it, bool all)
{
    it->def.all = ls_as_choice(ls_get(&it->from, "for"), "player|all", all);
}

static void read_reward(reading *it)
{
    it->def.drop = ls_as_ref(it->compiler, it->what, LS_PACK_drop);
    read_receivers(it, false);
}

static void read_quest(reading *it)
{
    it->def.value = ls_as_quest(it->compiler, it->what, LS_GIVES_QUEST, false);
    it->def.again = ls_as_bool(ls_get(&it->from, "again"), false);
    read_receivers(it, false);
}

static void read_complete(reading *it)
{
    it->def.value = ls_as_quest(it->compiler, it->what, LS_COMPLETES_QUEST, false);
    read_receivers(it, false);
}

static void read_give(reading *it)
{
    it->def.item = ls_as_ref(it->compiler, it->what, LS_PACK_item);
    it->def.value = ls_as_int(ls_get(&it->from, "count"), 1, LS_MAX_STACK, 1);
    read_receivers(it, false);
}

static void read_experience(reading *it)
{
    it->def.value = ls_as_int(it->what, 1, LS_MAX_EXPERIENCE, 1);
    read_receivers(it, false);
}

static void read_level(reading *it)
{
    it->def.value = ls_as_int(it->what, 1, LS_MAX_LEVEL, 1);
    read_receivers(it, false);
}

static void read_dialogue(reading *it)
{
    it->def.dialogue = ls_as_ref(it->compiler, it->what, LS_PACK_dialogue);
    read_receivers(it, false);
}

static void read_receivers_or_target(reading *it, ls_reference_kind kind)
{
    enum { PLAYER, ALL, SUBJECT };
    const ls_node *whom = ls_get(&it->from, "for");
    int32_t choice = ls_as_choice(whom, "player|all|subject", PLAYER);
    it->def.all = choice == ALL;
    it->def.for_subject = choice == SUBJECT;
    read_target(it, kind, 0);
    if (whom && (it->def.guid || it->def.tag))
        ls_fault(whom, "this action has a target already; drop 'for', or the target");
}

/* A point, or the middle of a region's bounds. */
static void read_teleport(reading *it)
{
    const ls_node *facing = ls_get(&it->from, "facing");
    if (it->what->kind == LS_NODE_ARRAY) {
        it->def.at = ls_as_vec(it->what);
    } else {
        const ls_region_def *region = &it->compiler->pack.region[ls_as_region(it->scope, it->what)];
        it->def.at = ls_vec_scale(ls_vec_add(region->low, region->high), 1, 2);
    }
    if (it->scope->world && it->what->kind == LS_NODE_ARRAY &&
        !ls_is_within_bounds(ls_world_in(it->scope), it->def.at))
        ls_fault(it->what, "this place is outside the world's bounds; move it inside");
    it->def.value = facing ? ls_as_facing(facing) : -1;
    read_receivers_or_target(it, LS_REFERS_TO_CREATURE);
}

static void read_damage(reading *it)
{
    it->def.value = ls_as_int(it->what, 1, LS_MAX_HEALTH, 1);
    read_receivers_or_target(it, LS_REFERS_TO_MORTAL);
}

static void read_cue(reading *it)
{
    read_name(it);
    const ls_node *value = ls_get(&it->from, "value");
    it->def.text = ls_as_interned(it->compiler, value, "");
    if (it->def.text)
        ls_check_later(it->scope, (ls_reference){LS_REFERS_TO_STRING, value, it->def.name});
    read_receivers(it, true);
}

static void read_sound(reading *it)
{
    read_name(it);
    it->def.value = ls_as_fixed(ls_get(&it->from, "radius"), 0.1, 1000, LS_FIXED(15));
}

static void read_weather(reading *it)
{
    read_name(it);
    ls_check_later(it->scope, (ls_reference){LS_REFERS_TO_WEATHER, it->what, it->def.name,
                                             .world = it->scope->world});
}

static void (*const readers[LS_ACTION_COUNT])(reading *) = {
    [LS_ACTION_if] = read_if,
    [LS_ACTION_wait] = read_wait,
    [LS_ACTION_set] = read_set,
    [LS_ACTION_add] = read_add,
    [LS_ACTION_state] = read_state,
    [LS_ACTION_destroy] = read_destroy,
    [LS_ACTION_spawn] = read_spawn,
    [LS_ACTION_remove] = read_spawn,
    [LS_ACTION_activate] = read_activate,
    [LS_ACTION_deactivate] = read_activate,
    [LS_ACTION_finish] = read_activate,
    [LS_ACTION_checkpoint] = read_checkpoint,
    [LS_ACTION_reset] = read_activate,
    [LS_ACTION_timer] = read_timer,
    [LS_ACTION_stop_timer] = read_stop_timer,
    [LS_ACTION_reward] = read_reward,
    [LS_ACTION_quest] = read_quest,
    [LS_ACTION_cue] = read_cue,
    [LS_ACTION_send] = read_send,
    [LS_ACTION_sound] = read_sound,
    [LS_ACTION_weather] = read_weather,
    [LS_ACTION_end] = read_name,
    [LS_ACTION_give] = read_give,
    [LS_ACTION_take] = read_give,
    [LS_ACTION_complete] = read_complete,
    [LS_ACTION_experience] = read_experience,
    [LS_ACTION_level] = read_level,
    [LS_ACTION_teleport] = read_teleport,
    [LS_ACTION_damage] = read_damage,
    [LS_ACTION_heal] = read_damage,
    [LS_ACTION_dialogue] = read_dialogue,
};

static void read_action(const ls_scope *scope, const ls_node *node)
{
    int32_t kind = ls_leading_word(node, ls_action_words, LS_ACTION_COUNT, "action");
    if (kind < 0)
        return;
    reading it = {scope, scope->compiler, ls_object_of(node), .def = {.kind = kind}};
    int32_t row = ls_append(it.compiler, LS_PACK_action, NULL);
    it.what = ls_get(&it.from, ls_action_words[kind]);
    readers[kind](&it);
    ls_object_done(&it.from);
    it.compiler->pack.action[row] = it.def;
}

static void read_list(const ls_scope *scope, const ls_node *list)
{
    if (list && list->kind == LS_NODE_OBJECT)
        read_action(scope, list);
    else
        for (uint32_t i = 0, count = ls_as_array(list, LS_MAX_ACTIONS); i < count; i++)
            read_action(scope, &list->items[i]);
}

ls_span ls_read_actions(const ls_scope *scope, const ls_node *list)
{
    int32_t first = ls_rows_of(scope->compiler, LS_PACK_action);
    read_list(scope, list);
    ls_span actions = ls_span_since(scope->compiler, LS_PACK_action, first);
    if (actions.count > LS_MAX_ACTIONS)
        ls_fault(list, "this blueprint has %d actions; use at most %d, and send an event to go on",
                 (int)actions.count, LS_MAX_ACTIONS);
    return actions;
}
