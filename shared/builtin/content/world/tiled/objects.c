/* What each object of a layer becomes: an entity, a start, a wall, a route, a block or a region. */
#include <string.h>

#include "builtin/content/world/tiled/tiled.h"
#include "builtin/sim/state/entity.h"

enum { MOST_REMARKS = 64, MOST_SUGGESTIONS = 200 };

/* A warning that may hold for many objects of a layer, and is given once for them all. */
typedef struct remark {
    const ls_node *first;
    char *text;
    size_t count;
} remark;

typedef struct layer {
    ls_tiled_map *map;
    ls_node *world, *group;
    size_t entities;
    remark remarks[MOST_REMARKS];
    size_t remark_count;
} layer;

LS_PRINTF(3) static void warn(layer *in, const ls_tiled_object *it, const char *format, ...)
{
    ls_buffer text = {0};
    va_list args;
    va_start(args, format);
    ls_vprint(&text, format, args);
    va_end(args);
    remark *same = in->remarks, *end = in->remarks + in->remark_count;
    while (same < end && strcmp(same->text, ls_buffer_text(&text)) != 0)
        same++;
    if (same < end)
        same->count++;
    else if (in->remark_count < MOST_REMARKS)
        in->remarks[in->remark_count++] =
            (remark){it->parts[0], ls_strdup(ls_buffer_text(&text)), 1};
    else
        ls_warn(it->parts[0], "%s", ls_buffer_text(&text));
    ls_buffer_free(&text);
}

static void report_remarks(layer *in)
{
    for (remark *it = in->remarks; it < in->remarks + in->remark_count; it++) {
        if (it->count > 1)
            ls_warn(it->first, "%s (and %zu more like it in this layer)", it->text, it->count - 1);
        else
            ls_warn(it->first, "%s", it->text);
        free(it->text);
    }
}

static ls_node new_node(const ls_tiled_object *it, ls_node_kind kind)
{
    return ls_node_from(it->parts[0], kind, "");
}

static ls_node point_node(const ls_tiled_object *it, ls_vec at)
{
    ls_node point = new_node(it, LS_NODE_ARRAY);
    ls_node_add(&point, "x", ls_node_of_fixed(&point, at.x));
    ls_node_add(&point, "y", ls_node_of_fixed(&point, at.y));
    return point;
}

/* Frees the outline. */
static ls_node points_node(layer *in, const ls_tiled_object *it, ls_outline outline, bool round)
{
    ls_node points = new_node(it, LS_NODE_ARRAY);
    size_t count = outline.count + (round && outline.closed && outline.count > 0);
    for (size_t i = 0; i < count && ls_tiled_inherit(in->map, &points, 3); i++)
        ls_node_add(&points, NULL, point_node(it, outline.at[i < outline.count ? i : 0]));
    free(outline.at);
    return points;
}

static void add_to_list(ls_node *owner, const char *key, ls_node item)
{
    ls_node_add(ls_node_inside(owner, key, LS_NODE_ARRAY, &item), NULL, item);
}

static ls_node guid_node(const layer *in, const ls_tiled_object *it)
{
    const ls_node *id = ls_member(it->parts[0], "id");
    return ls_node_of_integer(id ? id : it->parts[0],
                              (int64_t)in->map->guid_base + ls_as_int(id, 1, LS_PLAYER_GUID, 0));
}

/* On an isometric map a tile's image stands upright, so its foot is its place. */
static ls_node stance_of(const layer *in, const ls_tiled_object *it)
{
    ls_node made = new_node(it, LS_NODE_OBJECT);
    bool upright = in->map->isometric && it->tile.gid;
    ls_node_add(&made, "at", point_node(it, upright ? it->origin : ls_tiled_centre(it)));
    ls_node_add(&made, "facing", ls_node_of_fixed(&made, it->turn));
    return made;
}

static void add_start(layer *in, const ls_tiled_object *it)
{
    ls_node start = stance_of(in, it);
    ls_tiled_object_properties(in->map, it, false, &start);
    add_to_list(in->world, "starts", start);
}

const char *ls_tiled_key_for_class(const ls_compiler *compiler, const char *class)
{
    int64_t id = 0;
    if (ls_defined(compiler, LS_PACK_interactable, class))
        return "interactable";
    if (ls_defined(compiler, LS_PACK_template, class))
        return "template";
    if (ls_parse_integer(class, 1, INT32_MAX, &id)) {
        LS_EACH_DEFINITION(compiler, template, template) {
            if (compiler->pack.template[template->row].id == id)
                return "template";
        }
    }
    return NULL;
}

static void add_entity(layer *in, const ls_tiled_object *it, const char *key)
{
    ls_node entity = stance_of(in, it);
    ls_node_add(&entity, "guid", guid_node(in, it));
    if (key)
        ls_node_add(&entity, key, ls_node_from(&entity, LS_NODE_STRING, it->class));
    if (*it->name)
        ls_node_add(&entity, "tag", ls_node_from(&entity, LS_NODE_STRING, it->name));
    ls_tiled_object_properties(in->map, it, true, &entity);
    add_to_list(in->group, "entities", entity);
    in->entities++;
}

static void add_wall(layer *in, const ls_tiled_object *it, ls_outline outline)
{
    ls_node wall = points_node(in, it, outline, true);
    if (wall.count > 1)
        add_to_list(in->world, "walls", wall);
    else if (in->map->inherited <= LS_TILED_MOST_INHERITED)
        warn(in, it, "this wall has fewer than two points, so it becomes nothing; delete it");
}

/* A tile object blocks by its collision shapes, or else wholly if it is a wall. False if neither.
 */
static bool add_as_obstacle(layer *in, const ls_tiled_object *it)
{
    if (!it->tile.gid || !in->map->orthogonal)
        return false;
    ls_collision collision = ls_tile_collision(in->map, it->tile);
    bool shaped = collision.count > 0, is_wall = ls_text_same(it->class, "wall");
    for (size_t i = 0; i < collision.count; i++)
        add_wall(in, it, ls_tiled_collision_outline(it, &collision, i));
    if (!shaped && is_wall)
        add_wall(in, it, ls_tiled_outline(it));
    ls_collision_free(&collision);
    return shaped || is_wall;
}

static void add_named(layer *in, const ls_tiled_object *it, ls_node *owner, const char *kind,
                      ls_node made)
{
    ls_node *all = ls_node_inside(owner, kind, LS_NODE_OBJECT, &made);
    if (ls_member(all, it->name))
        warn(in, it, "another of the %s is named '%.80s', so this becomes nothing; rename it", kind,
             it->name);
    else
        ls_node_add(all, it->name, made);
}

/* A patrol goes round its stops, so an open line lists them there and back. A property of the type
 * object names the route by its GUID. */
static void add_route(layer *in, const ls_tiled_object *it)
{
    ls_outline line = ls_tiled_outline(it);
    ls_node route = new_node(it, LS_NODE_ARRAY), each = new_node(it, LS_NODE_OBJECT);
    ls_tiled_object_properties(in->map, it, false, &each);
    size_t count = line.closed || line.count < 2 ? line.count : 2 * (line.count - 1);
    for (size_t i = 0; i < count && ls_tiled_inherit(in->map, &route, 4 + each.count); i++) {
        ls_node stop = new_node(it, LS_NODE_OBJECT);
        ls_node_add(&stop, "at", point_node(it, line.at[i < line.count ? i : count - i]));
        ls_node_add(&route, NULL, *ls_merge(&each, &stop));
    }
    free(line.at);
    ls_node_add(ls_node_inside(in->world, "routes", LS_NODE_OBJECT, &route), guid_node(in, it).text,
                route);
    if (*it->name)
        add_named(in, it, in->world, "routes", route);
}

static ls_node region_of(layer *in, const ls_tiled_object *it)
{
    ls_node region = new_node(it, LS_NODE_OBJECT);
    ls_vec half = ls_vec_scale(it->size, 1, 2);
    if (ls_tiled_is(it, "ellipse") && half.x == -half.y) {
        ls_node_add(&region, "at", point_node(it, ls_tiled_centre(it)));
        ls_node_add(&region, "radius", ls_node_of_fixed(&region, half.x));
    } else {
        ls_node_add(&region, "polygon", points_node(in, it, ls_tiled_outline(it), false));
    }
    return region;
}

static void add_area(layer *in, const ls_tiled_object *it, bool is_block)
{
    if (!*it->name) {
        warn(in, it,
             "this shape has no name, so it becomes nothing; name it, or give it the class 'wall'");
        return;
    }
    ls_node region = region_of(in, it), block = new_node(it, LS_NODE_OBJECT);
    if (is_block)
        ls_node_add(&block, "area", region);
    ls_tiled_object_properties(in->map, it, false, is_block ? &block : &region);
    if (is_block)
        add_named(in, it, in->world, "blocks", block);
    else
        add_named(in, it, in->group, "regions", region);
}

static void warn_of_nothing(layer *in, const ls_tiled_object *it, bool has_area)
{
    static const char *const classes[] = {"start", "wall", "route", "block", "region"};
    const ls_compiler *compiler = in->map->compiler;
    ls_nearest nearest = {.wanted = it->class};
    for (size_t i = 0; i < LS_COUNT(classes); i++)
        ls_nearest_offer(&nearest, classes[i]);
    LS_EACH_DEFINITION(compiler, template, template) {
        if (*it->class && compiler->faults->warnings < MOST_SUGGESTIONS)
            ls_nearest_offer(&nearest, template->name);
    }
    if (!*it->class)
        warn(in, it,
             "this object has no class, so it becomes nothing; give it one, or list its layer in "
             "\"skip\"");
    else if (nearest.best && nearest.distance == 0)
        warn(in, it, "this object becomes nothing; draw the class '%s' as %s", it->class,
             has_area ? "a point" : "a shape");
    else if (nearest.best)
        warn(in, it, "unknown class '%.80s', so this object becomes nothing; did you mean '%s'?",
             it->class, nearest.best);
    else
        warn(in, it,
             "unknown class '%.80s', so this object becomes nothing; define a template of that "
             "name, or list its layer in \"skip\"",
             it->class);
}

static void add_line(layer *in, const ls_tiled_object *it)
{
    add_wall(in, it, ls_tiled_outline(it));
    if (*it->class && !ls_text_same(it->class, "wall"))
        warn(in, it,
             "this line of the class '%.80s' becomes a wall; give it the class 'wall' or 'route'",
             it->class);
}

static void add_object(layer *in, const ls_tiled_object *it)
{
    const char *class = it->class, *key = ls_tiled_key_for_class(in->map->compiler, class);
    bool polygon = ls_tiled_is(it, "polygon"), line = ls_tiled_is(it, "polyline");
    bool is_wall = ls_text_same(class, "wall"), is_block = ls_text_same(class, "block");
    bool shape =
        !it->tile.gid && !ls_tiled_is(it, "point") && (polygon || line || it->size.x || it->size.y);
    bool has_area = shape && (polygon || (it->size.x && it->size.y));
    if (ls_tiled_is(it, "text"))
        warn(in, it, "text becomes nothing; put it on a layer that is listed in \"skip\"");
    else if (shape && ls_text_same(class, "route"))
        add_route(in, it);
    else if (line || (shape && is_wall))
        add_line(in, it);
    else if (has_area && (!*class || is_block || ls_text_same(class, "region")))
        add_area(in, it, is_block);
    else if (!polygon && ls_text_same(class, "start"))
        add_start(in, it);
    else if (!polygon && (key || ls_tiled_properties_name_entity(in->map, it)))
        add_entity(in, it, key);
    else if (!add_as_obstacle(in, it))
        warn_of_nothing(in, it, has_area);
}

size_t ls_tiled_add_objects(ls_tiled_map *map, const ls_node *node, ls_vec offset, ls_node *world,
                            ls_node *group)
{
    layer in = {map, world, group};
    const ls_node *objects = ls_member(node, "objects");
    LS_EACH_ITEM(object, objects) {
        ls_tiled_object it;
        if (!ls_tiled_inherit(map, object, 1))
            break;
        if (!ls_tiled_resolve(map, map->file, object, map->pixels_per_metre, &it))
            continue;
        it.origin = ls_ahead(ls_vec_add(it.origin, offset), 0, 0);
        add_object(&in, &it);
    }
    report_remarks(&in);
    return in.entities;
}
