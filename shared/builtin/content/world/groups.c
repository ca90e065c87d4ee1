/* A world's groups. Each kind of row is made for all of them in turn, so that the world's rows of
 * that kind follow one another, and so that logic, which comes last, can name anything. */
#include <string.h>

#include "builtin/content/parts.h"
#include "builtin/content/world/level.h"
#include "builtin/sim/brain/leaves.h"

typedef struct source {
    const char *name;
    const ls_node *node;
} source;

static int by_name(const void *left, const void *right)
{
    return strcmp(((const source *)left)->name, ((const source *)right)->name);
}

static ls_group_def *group_in(const ls_scope *scope)
{
    return &scope->compiler->pack.group[scope->group];
}

static void declare_variables(const ls_scope *scope, const ls_node *node)
{
    group_in(scope)->variables = ls_declare_variables(scope, node);
}

static void read_regions(const ls_scope *scope, const ls_node *node)
{
    const ls_node *regions = ls_member(node, "regions");
    int32_t first = ls_rows_of(scope->compiler, LS_PACK_region);
    LS_EACH_MEMBER(region, regions) {
        if (!ls_is_own_name(region))
            continue;
        ls_region_def def = ls_read_region(scope->compiler, region);
        def.name = ls_intern(scope->compiler, region->key);
        def.group = scope->group;
        LS_APPEND(scope->compiler, region, &def);
    }
    group_in(scope)->regions = ls_span_since(scope->compiler, LS_PACK_region, first);
}

static bool patrols(const ls_pack *pack, const ls_brain_def *brain)
{
    LS_EACH_IN(pack, phase, brain->phases, phase) {
        LS_EACH_IN(pack, tree_node, pack->tree[phase->tree].nodes, node) {
            if (node->kind == LS_TREE_ACTION && node->value == LS_LEAF_Patrol)
                return true;
        }
    }
    return false;
}

/* A template may hold these for whatever extends it, but an entity's are for it alone. */
static void check_effect(const ls_pack *pack, const ls_node *overrides, const ls_template_def *def)
{
    const ls_node *senses = ls_member(overrides, "senses"), *brain = ls_member(overrides, "brain");
    const ls_node *patrol = ls_member(brain, "patrol"),
                  *respawn = ls_member(ls_member(overrides, "health"), "respawn_seconds");
    if (respawn)
        ls_warn(respawn,
                "respawn_seconds in 'health' has no effect but on a player; put it beside 'guid'");
    if (senses && !def->brain)
        ls_warn(senses, "senses has no effect without a brain; add one, or drop it");
    if (patrol && def->brain && !patrols(pack, &pack->brain[def->brain]))
        ls_warn(patrol,
                "patrol has no effect unless the tree has the action Patrol; add that, or drop it");
    if (!pack->brain[def->brain].squad)
        ls_warn_of_idle_keys(brain, "role|spacing|hurt_below", "without a squad");
}

static void read_what_it_is(ls_compiler *compiler, ls_object *from, ls_placement_def *def)
{
    const ls_node *template = ls_get(from, "template"),
                  *interactable = ls_get(from, "interactable");
    const ls_node *overrides = ls_get(from, "with");
    if (!template == !interactable)
        ls_fault(from->node, "an entity is one thing; give it either 'template' or 'interactable'");
    def->template = ls_as_template(compiler, template);
    def->interactable = ls_as_ref(compiler, interactable, LS_PACK_interactable);
    if (!ls_as_map(overrides, LS_MOST_OF_A_KIND))
        return;
    ls_blame(compiler->faults, overrides, LS_LAYER_WITH);
    def->template = ls_override_template(compiler, def->template, overrides);
    def->interactable = ls_override_interactable(compiler, def->interactable, overrides);
    ls_blame(compiler->faults, NULL, 0);
    if (def->template)
        check_effect(&compiler->pack, overrides, &compiler->pack.template[def->template]);
}

static void read_placement(const ls_scope *scope, const ls_node *node)
{
    ls_compiler *compiler = scope->compiler;
    const ls_world_def *world = ls_world_in(scope);
    ls_object from = ls_object_of(node);
    if (!from.node)
        return;
    const ls_node *guid = ls_require(&from, "guid"), *at = ls_require(&from, "at"),
                  *set = ls_get(&from, "set");
    ls_placement_def def = {.guid = ls_as_guid(guid), .group = scope->group};
    read_what_it_is(compiler, &from, &def);
    def.at = ls_as_vec(at);
    def.z = ls_as_fixed(ls_get(&from, "z"), 0, 1000, 0);
    def.facing = ls_as_facing(ls_get(&from, "facing"));
    def.tag = ls_as_interned(compiler, ls_get(&from, "tag"), "");
    def.set = ls_as_set(scope, set);
    def.respawn = ls_as_seconds(ls_get(&from, "respawn_seconds"), 0);
    ls_object_done(&from);
    if (def.set && compiler->pack.variable[def.set].group != scope->group)
        ls_fault(set, "the set '%.80s' is another group's; declare it in this group's 'sets'",
                 set->text);
    if (def.interactable && def.respawn)
        ls_check_later(scope,
                       (ls_reference){LS_REFERS_TO_REGROWTH, ls_member(node, "respawn_seconds")});
    if (at && !ls_is_within_bounds(world, def.at))
        ls_fault(at, "this entity is outside the world's bounds; move it inside");

    ls_level_index *index = compiler->levels;
    int32_t row = LS_APPEND(compiler, placement, &def);
    index->guids =
        ls_grow(index->guids, &index->guid_capacity, index->guid_count + 1, sizeof *index->guids);
    if (def.guid)
        index->guids[index->guid_count++] = (ls_placed_guid){def.guid, row, guid};
}

static void read_placements(const ls_scope *scope, const ls_node *node)
{
    const ls_node *entities = ls_member(node, "entities");
    int32_t first = ls_rows_of(scope->compiler, LS_PACK_placement);
    for (uint32_t i = 0, count = ls_as_array(entities, LS_MOST_OF_A_KIND); i < count; i++)
        read_placement(scope, &entities->items[i]);
    group_in(scope)->placements = ls_span_since(scope->compiler, LS_PACK_placement, first);
}

static void read_blueprints(const ls_scope *scope, const ls_node *node)
{
    ls_read_logic(scope, ls_member(node, "logic"));
}

/* The keys that the passes above read. */
static void accept_contents(ls_object *from)
{
    static const char *const keys[] = {"variables", "sets", "regions", "entities", "logic"};
    for (size_t i = 0; i < LS_COUNT(keys); i++)
        ls_get(from, keys[i]);
}

static void check_needs(const ls_node *group, const char *key, const char *needed)
{
    if (ls_member(group, key) && !ls_member(group, needed))
        ls_fault(ls_member(group, key), "%s does nothing without '%s'; add that, or drop this", key,
                 needed);
}

static void read_settings(const ls_scope *scope, const ls_node *node)
{
    ls_group_def *def = group_in(scope);
    def->active = true;
    if (scope->group == ls_world_in(scope)->groups.first)
        return;
    ls_object from = ls_object_of(node);
    const ls_node *area = ls_get(&from, "area");
    ls_get(&from, "world");
    def->active = ls_as_bool(ls_get(&from, "active"), true);
    def->resource = ls_as_interned(scope->compiler, ls_get(&from, "resource"), "");
    def->priority = ls_as_int(ls_get(&from, "priority"), -1000000, 1000000, 0);
    def->area = ls_as_region(scope, area);
    def->abandon_frames = ls_as_seconds(ls_get(&from, "abandon_seconds"), 0);
    accept_contents(&from);
    ls_object_done(&from);
    check_needs(node, "abandon_seconds", "area");
    check_needs(node, "priority", "resource");
    if (def->area && !ls_span_has(def->regions, def->area))
        ls_fault(area, "the region '%.80s' is another group's; add one to this group's 'regions'",
                 area->text);
}

/* Gives the rows that the pass adds to `table`. */
static ls_span each_group(ls_scope scope, const source *sources,
                          void (*pass)(const ls_scope *, const ls_node *), ls_pack_table table)
{
    ls_span groups = ls_world_in(&scope)->groups;
    int32_t first = ls_rows_of(scope.compiler, table);
    for (int32_t i = 0; i < groups.count; i++) {
        scope.group = groups.first + i;
        pass(&scope, sources[i].node);
    }
    return ls_span_since(scope.compiler, table, first);
}

/* A blueprint's actions are appended in the order written, so they keep that order among equals. */
static int by_event(const void *left, const void *right)
{
    const ls_blueprint_def *a = left, *b = right;
    if (a->event != b->event)
        return a->event - b->event;
    return a->watch != b->watch ? a->watch - b->watch : a->actions.first - b->actions.first;
}

void ls_read_groups(const ls_scope *scope, ls_object *root)
{
    ls_compiler *compiler = scope->compiler;
    ls_world_def *world = ls_world_in(scope);
    const ls_node *groups = ls_get(root, "groups");
    uint32_t listed = ls_as_map(groups, LS_MOST_OF_A_KIND);
    source *sources = ls_alloc(listed + 1, sizeof *sources);
    int32_t count = 0;
    accept_contents(root);
    sources[count++] = (source){LS_ROOT_GROUP_NAME, root->node};
    LS_EACH_OF(group, groups, listed) {
        if (strcmp(group->key, LS_ROOT_GROUP_NAME) == 0)
            ls_fault(group,
                     "'" LS_ROOT_GROUP_NAME "' stands for the world itself; rename this group");
        else if (ls_is_own_name(group))
            sources[count++] = (source){group->key, group};
    }
    qsort(sources + 1, (size_t)count - 1, sizeof *sources, by_name);
    world->groups = (ls_span){ls_rows_of(compiler, LS_PACK_group), count};
    for (int32_t i = 0; i < count; i++)
        LS_APPEND(compiler, group, &(ls_group_def){ls_intern(compiler, sources[i].name)});

    world->variables = each_group(*scope, sources, declare_variables, LS_PACK_variable);
    world->regions = each_group(*scope, sources, read_regions, LS_PACK_region);
    each_group(*scope, sources, read_settings, LS_PACK_group);
    world->placements = each_group(*scope, sources, read_placements, LS_PACK_placement);
    world->blueprints = each_group(*scope, sources, read_blueprints, LS_PACK_blueprint);
    qsort(compiler->pack.blueprint + world->blueprints.first, (size_t)world->blueprints.count,
          sizeof(ls_blueprint_def), by_event);
    free(sources);
}
