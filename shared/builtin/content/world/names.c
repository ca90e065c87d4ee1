/* The names that logic uses: groups, and their variables, sets and regions. */
#include <string.h>

#include "base/hash.h"
#include "builtin/content/brain/operands.h"
#include "builtin/content/world/level.h"
#include "builtin/sim/state/entity.h"

typedef enum name_kind { VARIABLE, SET, REGION } name_kind;

bool ls_is_own_name(const ls_node *member)
{
    return member->kind != LS_NODE_NULL && strcmp(member->key, "$schema") != 0 &&
           (strcmp(member->key, "note") != 0 || member->kind != LS_NODE_STRING);
}

int32_t ls_as_guid(const ls_node *node)
{
    return ls_as_int(node, 1, LS_PLAYER_GUID - 1, 0);
}

int32_t ls_as_time(const ls_node *node, int32_t otherwise)
{
    return node ? ls_as_minute(node) % LS_DAY_MINUTES : otherwise;
}

static bool reaches_groups(const ls_scope *scope, const ls_node *node)
{
    if (scope->entity)
        ls_fault(node,
                 "an entity's logic cannot use '%s', which belongs to a group; send an event for "
                 "the group to act on",
                 node->key);
    else if (!scope->world)
        ls_fault(node,
                 "a dialogue cannot test '%s', which belongs to a group; test it in the group's "
                 "logic, and begin a dialogue from there",
                 node->key);
    return scope->world;
}

/* The root comes first, and the others in order of name. */
static int32_t find_group(const ls_scope *scope, const char *name)
{
    ls_span groups = ls_world_in(scope)->groups, others = {groups.first + 1, groups.count - 1};
    if (strcmp(name, LS_ROOT_GROUP_NAME) == 0)
        return groups.first;
    return ls_pack_sorted(&scope->compiler->pack, LS_PACK_group, others, name, strcmp);
}

int32_t ls_as_group(const ls_scope *scope, const ls_node *node)
{
    ls_nearest nearest = {.wanted = ls_as_name(node, NULL)};
    if (!nearest.wanted || !reaches_groups(scope, node))
        return 0;
    int32_t row = find_group(scope, nearest.wanted);
    if (row)
        return row;
    LS_EACH_IN(&scope->compiler->pack, group, ls_world_in(scope)->groups, group) {
        ls_nearest_offer(&nearest, ls_text(&scope->compiler->pack, group->name));
    }
    ls_fault_unknown(node, "group", &nearest);
    return 0;
}

/* NULL for a row of another kind. */
static const char *name_of(const ls_pack *pack, name_kind kind, int32_t row)
{
    if (kind == REGION)
        return ls_text(pack, pack->region[row].name);
    const char *name = ls_text(pack, pack->variable[row].name);
    return *name == LS_ONCE_MARK || (*name == LS_SET_MARK) != (kind == SET) ? NULL
                                                                            : name + (kind == SET);
}

static int32_t search(const ls_pack *pack, ls_span rows, name_kind kind, ls_nearest *nearest)
{
    LS_EACH_ROW(rows, row) {
        const char *name = name_of(pack, kind, row);
        if (name && strcmp(name, nearest->wanted) == 0)
            return row;
    }
    LS_EACH_ROW(rows, row) {
        if (name_of(pack, kind, row))
            ls_nearest_offer(nearest, name_of(pack, kind, row));
    }
    return 0;
}

static int32_t search_group(const ls_pack *pack, int32_t group, name_kind kind, ls_nearest *nearest)
{
    return search(pack, kind == REGION ? pack->group[group].regions : pack->group[group].variables,
                  kind, nearest);
}

static int32_t search_world(const ls_scope *scope, name_kind kind, ls_nearest *nearest)
{
    const ls_pack *pack = &scope->compiler->pack;
    int32_t row = search_group(pack, scope->group, kind, nearest);
    if (!row)
        row = search_group(pack, ls_world_in(scope)->groups.first, kind, nearest);
    const char *dot = strrchr(nearest->wanted, '.');
    if (row || !dot)
        return row;
    char prefix[LS_MAX_NAME_BYTES + 1];
    ls_text_copy(prefix, LS_MIN(sizeof prefix, (size_t)(dot - nearest->wanted) + 1),
                 nearest->wanted);
    int32_t group = find_group(scope, prefix);
    if (!group)
        return 0;
    *nearest = (ls_nearest){.wanted = dot + 1};
    return search_group(pack, group, kind, nearest);
}

static int32_t resolve(const ls_scope *scope, const ls_node *node, name_kind kind)
{
    static const char *const kinds[] = {"variable", "set", "region"};
    ls_nearest nearest = {.wanted = ls_as_name(node, NULL)};
    if (!nearest.wanted || ((kind != VARIABLE || !scope->entity) && !reaches_groups(scope, node)))
        return 0;
    int32_t row = scope->entity
                      ? search(&scope->compiler->pack, scope->entity->variables, kind, &nearest)
                      : search_world(scope, kind, &nearest);
    if (!row)
        ls_fault_unknown(node, kinds[kind], &nearest);
    return row;
}

int32_t ls_as_variable(const ls_scope *scope, const ls_node *node)
{
    return resolve(scope, node, VARIABLE);
}

int32_t ls_as_set(const ls_scope *scope, const ls_node *node)
{
    return resolve(scope, node, SET);
}

int32_t ls_as_region(const ls_scope *scope, const ls_node *node)
{
    return resolve(scope, node, REGION);
}

static void declare(const ls_scope *scope, const ls_node *node, char mark, const char *name,
                    int32_t initial)
{
    ls_buffer marked = {0};
    ls_print(&marked, "%.*s%.200s", mark != 0, &mark, name);
    if (!mark && (*name == LS_SET_MARK || *name == LS_ONCE_MARK))
        ls_fault(node, "a variable's name cannot begin with %c; rename it", *name);
    ls_variable_def def = {ls_intern(scope->compiler, ls_buffer_text(&marked)), scope->group,
                           initial};
    LS_APPEND(scope->compiler, variable, &def);
    ls_buffer_free(&marked);
}

/* Of what the JSON says, whatever its notes and the order of its keys. */
static uint64_t hash_of(const ls_node *node)
{
    uint64_t hash = ls_hash(ls_bytes_of_text(node->text), 0);
    for (uint32_t i = 0; i < node->count; i++) {
        const ls_node *item = &node->items[i];
        if (node->kind == LS_NODE_ARRAY || ls_is_own_name(item))
            hash += ls_hash(ls_bytes_of_text(item->key),
                            hash_of(item) + (node->kind == LS_NODE_ARRAY ? i : 0));
    }
    return hash;
}

/* Saves know a once-only blueprint by its name, so two of one owner cannot share that. */
static void declare_flag(const ls_scope *scope, const ls_node *blueprint, int32_t first)
{
    const ls_pack *pack = &scope->compiler->pack;
    const ls_node *name = ls_member(blueprint, "name");
    int32_t flag = ls_rows_of(scope->compiler, LS_PACK_variable);
    declare(scope, blueprint, LS_ONCE_MARK, ls_as_name(name, ls_hex64(hash_of(blueprint)).text), 0);
    for (int32_t row = first; name && row < flag; row++) {
        if (pack->variable[row].name == pack->variable[flag].name) {
            ls_fault(name, "another blueprint here is named '%.80s'; rename one", name->text);
            return;
        }
    }
}

ls_span ls_declare_variables(const ls_scope *scope, const ls_node *owner)
{
    const ls_node *variables = ls_member(owner, "variables"), *logic = ls_member(owner, "logic");
    const ls_node *sets = scope->entity ? NULL : ls_member(owner, "sets");
    int32_t first = ls_rows_of(scope->compiler, LS_PACK_variable);
    LS_EACH_MEMBER(member, variables) {
        if (ls_is_own_name(member))
            declare(scope, member, 0, member->key, ls_as_int(member, INT32_MIN, INT32_MAX, 0));
    }
    LS_EACH_MEMBER(member, sets) {
        if (ls_is_own_name(member))
            declare(scope, member, LS_SET_MARK, member->key, ls_as_bool(member, false));
    }
    LS_EACH_ITEM(blueprint, logic) {
        if (ls_as_bool(ls_member(blueprint, "once"), false))
            declare_flag(scope, blueprint, first);
    }
    return ls_span_since(scope->compiler, LS_PACK_variable, first);
}
