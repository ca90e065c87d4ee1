#include "builtin/content/world/worlds.h"

#include <string.h>

#include "builtin/content/nodes.h"
#include "builtin/content/parts.h"
#include "builtin/content/story.h"
#include "builtin/content/world/level.h"

enum { MOST_WEATHERS = 64, MOST_GOALS = 1000, MINUTES_AN_HOUR = 60 };

void ls_define_worlds(ls_compiler *compiler)
{
    if (!compiler->levels)
        compiler->levels = ls_alloc(1, sizeof *compiler->levels);
    ls_define_members(compiler, LS_PACK_detail, "details");
    ls_define_members(compiler, LS_PACK_dialogue, "dialogues");
    ls_define_members(compiler, LS_PACK_world, "worlds");
    ls_list_members(compiler, "groups", &compiler->levels->group_files);
    ls_list_members(compiler, "notes", &compiler->levels->notes);
}

void ls_free_worlds(ls_compiler *compiler)
{
    if (!compiler->levels)
        return;
    free(compiler->levels->group_files.at);
    free(compiler->levels->notes.at);
    free(compiler->levels->references);
    free(compiler->levels->guids);
    free(compiler->levels->mentions);
    free(compiler->levels);
}

static int by_world_name_and_order(const void *left, const void *right)
{
    const ls_definition *a = left, *b = right;
    int order = a->row != b->row ? a->row - b->row : strcmp(a->name, b->name);
    return order ? order : (a->order > b->order) - (a->order < b->order);
}

/* Gives each group that has a file of its own the row of its world. */
static void place_group_files(ls_compiler *compiler)
{
    ls_definitions *all = &compiler->levels->group_files;
    for (size_t i = 0; i < all->count; i++) {
        ls_object from = ls_object_of(all->at[i].node);
        all->at[i].row = ls_as_ref(compiler, ls_require(&from, "world"), LS_PACK_world);
    }
    if (all->count > 0)
        qsort(all->at, all->count, sizeof *all->at, by_world_name_and_order);
}

/* A later folder replaces a group of the same name, and replaces a world with all its groups. */
static const ls_node *group_files_of(const ls_compiler *compiler, const ls_definition *world)
{
    const ls_definitions *all = &compiler->levels->group_files;
    ls_node part = ls_node_from(world->node, LS_NODE_OBJECT, "");
    for (size_t i = 0; i < all->count; i++) {
        const ls_definition *group = &all->at[i], *next = i + 1 < all->count ? group + 1 : NULL;
        if (group->row != world->row || group->folder < world->folder)
            continue;
        if (!next || next->row != group->row || strcmp(next->name, group->name) != 0)
            ls_node_add(ls_node_inside(&part, "groups", LS_NODE_OBJECT, group->node), group->name,
                        *group->node);
        else if (next->folder == group->folder)
            ls_fault(next->node, "the group '%.80s' is already defined at %s:%u; rename one",
                     group->name, group->node->document->path, (unsigned)group->node->line);
    }
    return part.count && world->node->kind == LS_NODE_OBJECT ? ls_node_kept(part) : NULL;
}

static void read_clock(const ls_node *node, ls_world_def *def)
{
    ls_object from = ls_object_of(node);
    const ls_node *length = ls_get(&from, "day_seconds");
    /* A minute takes a frame at least, so that each has its event. */
    def->day_frames = LS_SECONDS(ls_as_int(length, LS_DAY_MINUTES / LS_HZ, LS_MOST_SECONDS, 0));
    def->first_minute = ls_as_time(ls_get(&from, "start"), 12 * MINUTES_AN_HOUR);
    def->dawn = ls_as_time(ls_get(&from, "dawn"), 6 * MINUTES_AN_HOUR);
    def->dusk = ls_as_time(ls_get(&from, "dusk"), 20 * MINUTES_AN_HOUR);
    ls_object_done(&from);
}

static void read_weather_kind(ls_compiler *compiler, const ls_node *node)
{
    ls_object from = ls_object_of(node);
    ls_weather_def def = {ls_intern(compiler, node->key),
                          ls_as_int(ls_get(&from, "weight"), 0, 10000, 1)};
    const ls_node *seconds = ls_get(&from, "seconds");
    bool range = seconds && seconds->kind == LS_NODE_ARRAY && seconds->count == 2;
    def.shortest = ls_as_seconds(range ? &seconds->items[0] : seconds, 0);
    def.longest = ls_as_seconds(range ? &seconds->items[1] : NULL, def.shortest);
    if (def.longest < def.shortest || (range && !def.shortest))
        ls_fault(seconds, "seconds is no range; use [shortest, longest], above 0");
    ls_object_done(&from);
    LS_APPEND(compiler, weather, &def);
}

static int32_t find_weather(const ls_pack *pack, const ls_world_def *def, const ls_node *node,
                            const char *name)
{
    ls_nearest nearest = {.wanted = name};
    LS_EACH_ROW(def->weathers, row) {
        if (strcmp(ls_text(pack, pack->weather[row].name), name) == 0)
            return row;
        ls_nearest_offer(&nearest, ls_text(pack, pack->weather[row].name));
    }
    ls_fault_unknown(node, "weather", &nearest);
    return 0;
}

static void read_weather(ls_compiler *compiler, const ls_node *node, ls_world_def *def)
{
    ls_object from = ls_object_of(node);
    const ls_node *kinds = ls_get(&from, "kinds"), *start = ls_get(&from, "start");
    int32_t first = ls_rows_of(compiler, LS_PACK_weather);
    LS_EACH_OF(kind, kinds, ls_as_map(kinds, MOST_WEATHERS)) {
        if (ls_is_own_name(kind))
            read_weather_kind(compiler, kind);
    }
    if (ls_rows_of(compiler, LS_PACK_weather) == first) {
        LS_APPEND(compiler, weather, &(ls_weather_def){ls_intern(compiler, "clear")});
        LS_APPEND(compiler, weather, &(ls_weather_def){ls_intern(compiler, "rain")});
    }
    def->weathers = ls_span_since(compiler, LS_PACK_weather, first);
    def->first_weather =
        start ? find_weather(&compiler->pack, def, start, ls_as_name(start, "")) : first;
    ls_object_done(&from);
}

static void read_sound(ls_compiler *compiler, const ls_node *node, const ls_world_def *def)
{
    ls_object from = ls_object_of(node);
    int32_t carry = ls_as_int(ls_get(&from, "carry"), 0, 1000, 100);
    const ls_node *exceptions = ls_get(&from, "in_weather");
    LS_EACH_ROW(def->weathers, row) {
        compiler->pack.weather[row].carry = carry;
    }
    LS_EACH_MEMBER(exception, exceptions) {
        if (ls_is_own_name(exception))
            compiler->pack.weather[find_weather(&compiler->pack, def, exception, exception->key)]
                .carry = ls_as_int(exception, 0, 1000, 0);
    }
    ls_object_done(&from);
}

static void read_goal(const ls_scope *scope, const ls_node *node)
{
    static const char *const kinds[] = {"go", "use", "fight"};
    ls_goal_def def = {.kind = ls_leading_word(node, kinds, LS_COUNT(kinds), "goal")};
    if (def.kind < 0)
        return;
    ls_object from = ls_object_of(node);
    const ls_node *what = ls_get(&from, kinds[def.kind]);
    if (def.kind == LS_GOAL_GO)
        def.at = ls_as_vec(what);
    else if ((def.guid = ls_as_guid(what)))
        ls_check_later(scope, (ls_reference){LS_REFERS_TO_ENTITY, what, .guid = def.guid,
                                             .world = scope->world});
    def.conditions = ls_read_conditions(scope, ls_get(&from, "if"));
    ls_object_done(&from);
    LS_APPEND(scope->compiler, goal, &def);
}

static void read_goals(const ls_scope *scope, const ls_node *goals)
{
    int32_t first = ls_rows_of(scope->compiler, LS_PACK_goal);
    LS_EACH_OF(goal, goals, ls_as_array(goals, MOST_GOALS)) {
        read_goal(scope, goal);
    }
    ls_world_in(scope)->goals = ls_span_since(scope->compiler, LS_PACK_goal, first);
}

static void compile_world(ls_compiler *compiler, const ls_definition *definition)
{
    const ls_node *node = ls_join_worlds(
        ls_read_tiled(compiler, ls_member(definition->node, "tiled")), definition->node);
    ls_object from = ls_object_of(ls_join_worlds(node, group_files_of(compiler, definition)));
    ls_scope scope = {compiler, definition->row};
    ls_world_def *def = ls_world_in(&scope);
    def->name = ls_intern(compiler, definition->name);
    ls_get(&from, "tiled");
    ls_read_ground(compiler, &from, def);
    read_clock(ls_get(&from, "clock"), def);
    read_weather(compiler, ls_get(&from, "weather"), def);
    read_sound(compiler, ls_get(&from, "sound"), def);
    ls_read_groups(&scope, &from);
    scope.group = def->groups.first;
    ls_read_blocks(&scope, ls_get(&from, "blocks"));
    read_goals(&scope, ls_get(&from, "goals"));
    ls_object_done(&from);
}

void ls_compile_worlds(ls_compiler *compiler)
{
    if (!compiler->levels)
        return;
    place_group_files(compiler);
    ls_check_notes(compiler);
    ls_compile_dialogues(compiler);
    LS_EACH_DEFINITION(compiler, world, definition) {
        compile_world(compiler, definition);
    }
    ls_check_references(compiler);
}
