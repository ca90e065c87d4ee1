#include "builtin/content/parts.h"

static void read_bounds(const ls_node *node, ls_world_def *def)
{
    def->low = (ls_vec){-LS_EXTENT, -LS_EXTENT};
    def->high = (ls_vec){LS_EXTENT, LS_EXTENT};
    if (!node)
        return;
    if (ls_as_array(node, 2) == 2) {
        def->low = ls_as_vec(&node->items[0]);
        def->high = ls_as_vec(&node->items[1]);
        if (def->low.x < def->high.x && def->low.y < def->high.y)
            return;
    }
    ls_fault(node, "bounds enclose nothing; use [[lowest x, lowest y], [highest x, highest y]]");
}

static void read_start(ls_compiler *compiler, const ls_node *node, const ls_world_def *world)
{
    ls_object from = ls_object_of(node);
    ls_start_def start = {.at = ls_as_vec(ls_require(&from, "at"))};
    start.facing = ls_as_facing(ls_get(&from, "facing"));
    ls_object_done(&from);
    if (start.at.x < world->low.x || start.at.x > world->high.x || start.at.y < world->low.y ||
        start.at.y > world->high.y)
        ls_fault(node, "this start is outside the world's bounds; move it inside");
    LS_APPEND(compiler, start, &start);
}

static void read_wall(ls_compiler *compiler, const ls_node *node)
{
    uint32_t corners = ls_as_array(node, 100000);
    if (corners < 2 && node->kind == LS_NODE_ARRAY)
        ls_fault(node, "a wall needs two points or more; use [[x, y], [x, y], ...]");
    for (uint32_t i = 1; i < corners; i++) {
        ls_wall_def wall = {ls_as_vec(&node->items[i - 1]), ls_as_vec(&node->items[i])};
        LS_APPEND(compiler, wall, &wall);
    }
}

const ls_node *ls_as_route(ls_compiler *compiler, const ls_node *node)
{
    if (!node || (node->kind != LS_NODE_STRING && node->kind != LS_NODE_NUMBER))
        return node;
    ls_nearest nearest = {.wanted = ls_as_name(node, "")};
    const ls_node *route = ls_member(compiler->routes, nearest.wanted);
    if (route)
        return route;
    LS_EACH_MEMBER(other, compiler->routes) {
        ls_nearest_offer(&nearest, other->key);
    }
    if (compiler->routes)
        ls_fault_unknown(node, "route", &nearest);
    else
        ls_fault(node,
                 "there is no route '%.80s' here; draw it in a world, and name it in the overrides "
                 "of an entity there",
                 nearest.wanted);
    return NULL;
}

void ls_read_ground(ls_compiler *compiler, ls_object *from, ls_world_def *def)
{
    const ls_node *player = ls_get(from, "player");
    const ls_definition *hero = ls_defined(compiler, LS_PACK_template, "hero");
    def->player = player ? ls_as_template(compiler, player) : hero ? hero->row : 0;
    if (!player && !hero && from->node)
        ls_fault(from->node, "there is no template 'hero' for this world's players; name another "
                             "as 'player', or add --content builtin");
    def->time_limit = ls_as_seconds(ls_get(from, "seconds"), 0);
    def->spawn_room = ls_as_int(ls_get(from, "spawn_room"), 0, 30000, 128);
    read_bounds(ls_get(from, "bounds"), def);

    const ls_node *starts = ls_get(from, "starts"), *walls = ls_get(from, "walls");
    int32_t first = compiler->pack.count[LS_PACK_start];
    LS_EACH_ITEM(start, starts) {
        read_start(compiler, start, def);
    }
    def->starts = ls_span_since(compiler, LS_PACK_start, first);
    LS_EACH_ITEM(wall, walls) {
        read_wall(compiler, wall);
    }
    first = 1 + compiler->walls_in_worlds;
    def->walls = (ls_span){first, compiler->pack.count[LS_PACK_wall] - first};
    compiler->walls_in_worlds += def->walls.count;

    const ls_node *routes = ls_get(from, "routes");
    compiler->routes = ls_as_map(routes, UINT32_MAX) ? routes : NULL;
}
