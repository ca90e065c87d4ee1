/* A map in Tiled's JSON format, turned into the JSON of a world. Object layers are groups, points
 * are entities, and shapes are regions, walls and blocks. Tile and image layers are only art.
 *
 * Tiled counts pixels with y down and turns clockwise; a world counts metres with y up. Shapes are
 * worked out in fixed point, so that a map compiles to the same pack on every machine. */
#include <math.h>
#include <string.h>

#include "builtin/content/nodes.h"
#include "builtin/content/world/level.h"
#include "builtin/sim/state/entity.h"

enum { ELLIPSE_CORNERS = 24, MOST_PIXELS = 100000000 };

typedef struct map {
    ls_compiler *compiler;
    double pixels_per_metre;
    int32_t guid_base;
    ls_node world;
    ls_node world_layers; /* whose properties wait until the world has all its objects */
} map;

/* An object, with its origin in the world. */
typedef struct object {
    map *map;
    const ls_node *node;
    const char *name, *type;
    ls_vec origin;
    ls_angle turn; /* counter-clockwise */
} object;

static ls_fixed metres(const map *self, const ls_node *pixels)
{
    double length = ls_as_number(pixels, -MOST_PIXELS, MOST_PIXELS, 0) / self->pixels_per_metre;
    if (fabs(length) <= LS_EXTENT_METRES)
        return (ls_fixed)llround(length * LS_ONE);
    ls_fault(pixels, "%s is beyond %d m; move it, or raise the world's pixels_per_metre",
             pixels->key, LS_EXTENT_METRES);
    return 0;
}

static ls_vec offset_of(const map *self, const ls_node *node, const char *x, const char *y)
{
    return (ls_vec){metres(self, ls_member(node, x)), -metres(self, ls_member(node, y))};
}

static ls_vec shifted(ls_vec at, ls_vec by)
{
    return ls_ahead(ls_vec_add(at, by), 0, 0);
}

/* A point of the object, given from its origin and before it is turned. */
static ls_node point_of(const object *it, ls_vec local)
{
    ls_vec turned =
        ls_vec_add(ls_polar(it->turn, local.x), ls_polar(it->turn + LS_DEGREES(90), local.y));
    ls_vec at = ls_vec_add(it->origin, turned);
    ls_node point = ls_node_from(it->node, LS_NODE_ARRAY, "");
    ls_node_add(&point, "x", ls_node_of_fixed(it->node, at.x));
    ls_node_add(&point, "y", ls_node_of_fixed(it->node, at.y));
    return point;
}

static ls_vec size_of(const object *it)
{
    return offset_of(it->map, it->node, "width", "height");
}

static bool has_flag(const object *it, const char *key)
{
    return ls_as_bool(ls_member(it->node, key), false);
}

static ls_node outline_of(const object *it, bool closed)
{
    const ls_node *line = ls_member(it->node, "polyline"),
                  *points = line ? line : ls_member(it->node, "polygon");
    ls_node outline = ls_node_from(it->node, LS_NODE_ARRAY, "");
    ls_vec size = size_of(it), half = ls_vec_scale(size, 1, 2);
    LS_EACH_ITEM(point, points) {
        ls_node_add(&outline, NULL, point_of(it, offset_of(it->map, point, "x", "y")));
    }
    for (int32_t i = 0; !points && has_flag(it, "ellipse") && i < ELLIPSE_CORNERS; i++) {
        ls_sines unit = ls_sin_cos(LS_FULL_TURN / ELLIPSE_CORNERS * i);
        ls_vec rim = {ls_fixed_mul(half.x, unit.cos), ls_fixed_mul(half.y, unit.sin)};
        ls_node_add(&outline, NULL, point_of(it, ls_vec_add(half, rim)));
    }
    const ls_vec corners[] = {{0, 0}, {size.x, 0}, size, {0, size.y}};
    for (size_t i = 0; !points && !has_flag(it, "ellipse") && i < LS_COUNT(corners); i++)
        ls_node_add(&outline, NULL, point_of(it, corners[i]));
    if (closed && !line && outline.count > 0)
        ls_node_add(&outline, NULL, outline.items[0]);
    return outline;
}

static ls_node region_of(const object *it)
{
    ls_node region = ls_node_from(it->node, LS_NODE_OBJECT, "");
    ls_vec half = ls_vec_scale(size_of(it), 1, 2);
    if (has_flag(it, "ellipse") && half.x == -half.y) {
        ls_node_add(&region, "at", point_of(it, half));
        ls_node_add(&region, "radius", ls_node_of_fixed(it->node, half.x));
    } else {
        ls_node_add(&region, "polygon", outline_of(it, false));
    }
    return region;
}

/* Tiled has no lists, so text that begins like JSON is read as JSON. */
static const ls_node *value_of(const map *self, const ls_node *property)
{
    const ls_node *value = ls_member(property, "value");
    if (value && ls_text_same(ls_as_text(ls_member(property, "type"), ""), "object"))
        return ls_node_kept(ls_node_of_integer(value, (int64_t)self->guid_base +
                                                          ls_as_int(value, 1, LS_PLAYER_GUID, 1)));
    if (!value || value->kind != LS_NODE_STRING || (*value->text != '[' && *value->text != '{'))
        return value;
    ls_buffer place = {0};
    ls_print(&place, "%s:%u: in this property", value->document->path, (unsigned)value->line);
    ls_document *json = ls_document_parse(ls_buffer_text(&place), ls_bytes_of_text(value->text),
                                          self->compiler->faults);
    ls_buffer_free(&place);
    return ls_keep(self->compiler, json);
}

/* {"a": {"b": value}} for the path "a.b". */
static ls_node nested(const char *path, const ls_node *value, int depth)
{
    size_t length = depth < LS_MAX_NESTING ? strcspn(path, ".") : strlen(path);
    ls_node wrapper = ls_node_from(value, LS_NODE_OBJECT, "");
    const char *key =
        ls_document_text((ls_document *)value->document, (ls_bytes){(const uint8_t *)path, length});
    ls_node_add(&wrapper, key, path[length] ? nested(path + length + 1, value, depth + 1) : *value);
    return wrapper;
}

static bool is_instance_key(const char *name)
{
    static const char *const keys[] = {"template", "interactable",    "facing", "z",
                                       "set",      "respawn_seconds", "note"};
    for (size_t i = 0; i < LS_COUNT(keys); i++)
        if (strcmp(name, keys[i]) == 0)
            return true;
    return false;
}

/* Lays the custom properties of `owner` over `made`. An entity's are overrides, but for a few. */
static ls_node with_properties(const map *self, ls_node made, const ls_node *owner, bool entity)
{
    const ls_node *properties = ls_member(owner, "properties"), *merged = &made;
    LS_EACH_OF(property, properties, ls_as_array(properties, 256)) {
        const char *name = ls_as_text(ls_member(property, "name"), "");
        const ls_node *value = value_of(self, property);
        if (!value)
            continue;
        ls_node layer = nested(name, value, 0);
        if (entity && !is_instance_key(name))
            layer = nested("with", ls_node_kept(layer), 0);
        merged = ls_merge(merged, ls_node_kept(layer));
    }
    ls_node result = *merged;
    result.document = made.document;
    result.line = made.line;
    return result;
}

static void add_point(const object *it, ls_node *group)
{
    map *self = it->map;
    ls_node made = ls_node_from(it->node, LS_NODE_OBJECT, "");
    /* A tile's origin is its bottom left corner. */
    ls_vec half = ls_vec_scale(size_of(it), 1, 2);
    ls_node_add(&made, "at", point_of(it, (ls_vec){half.x, -half.y}));
    ls_node_add(&made, "facing", ls_node_of_fixed(it->node, it->turn));
    if (ls_text_same(it->type, "start")) {
        ls_node_add(ls_node_inside(&self->world, "starts", LS_NODE_ARRAY, it->node), NULL,
                    with_properties(self, made, it->node, false));
        return;
    }
    const ls_node *id = ls_member(it->node, "id");
    ls_node_add(&made, "guid",
                ls_node_of_integer(id ? id : it->node,
                                   (int64_t)self->guid_base + ls_as_int(id, 1, LS_PLAYER_GUID, 0)));
    if (*it->type)
        ls_node_add(&made,
                    ls_defined(self->compiler, LS_PACK_interactable, it->type) ? "interactable"
                                                                               : "template",
                    ls_node_from(it->node, LS_NODE_STRING, it->type));
    if (*it->name)
        ls_node_add(&made, "tag", ls_node_from(it->node, LS_NODE_STRING, it->name));
    ls_node_add(ls_node_inside(group, "entities", LS_NODE_ARRAY, it->node), NULL,
                with_properties(self, made, it->node, true));
}

static void add_named(const object *it, ls_node *owner, const char *kind, ls_node made)
{
    ls_node *all = ls_node_inside(owner, kind, LS_NODE_OBJECT, it->node);
    if (!*it->name || ls_member(all, it->name))
        ls_fault(
            it->node,
            "each of the %s needs a name of its own; name this shape, or give it the class 'wall'",
            kind);
    else
        ls_node_add(all, it->name, with_properties(it->map, made, it->node, false));
}

static void add_shape(const object *it, ls_node *group)
{
    ls_node *world = &it->map->world;
    if (ls_text_same(it->type, "wall") || ls_member(it->node, "polyline")) {
        ls_node_add(ls_node_inside(world, "walls", LS_NODE_ARRAY, it->node), NULL,
                    outline_of(it, true));
    } else if (ls_text_same(it->type, "block")) {
        ls_node block = ls_node_from(it->node, LS_NODE_OBJECT, "");
        ls_node_add(&block, "area", region_of(it));
        add_named(it, world, "blocks", block);
    } else if (!*it->type || ls_text_same(it->type, "region")) {
        add_named(it, group, "regions", region_of(it));
    } else {
        ls_fault(it->node,
                 "a shape's class is 'region', 'wall' or 'block', not '%.80s'; place an entity "
                 "with a point",
                 it->type);
    }
}

static void add_object(map *self, const ls_node *node, ls_vec offset, ls_node *group)
{
    /* Tiled 1.9 alone writes "class" for "type". */
    const ls_node *type =
        ls_member(node, "class") ? ls_member(node, "class") : ls_member(node, "type");
    object it = {self, node, ls_as_text(ls_member(node, "name"), ""), ls_as_text(type, "")};
    it.origin = shifted(offset, offset_of(self, node, "x", "y"));
    it.turn = ls_angle_wrap(-ls_as_facing(ls_member(node, "rotation")));
    if (ls_member(node, "template"))
        ls_fault(node, "this object needs one of Tiled's template files; detach it, or export with "
                       "'Detach templates'");
    else if (has_flag(&it, "point") || (ls_member(node, "gid") && *it.type))
        add_point(&it, group);
    else if (!ls_member(node, "text") && !ls_member(node, "gid"))
        add_shape(&it, group);
}

static void add_object_layer(map *self, const ls_node *layer, ls_vec offset, ls_node *groups)
{
    const char *name = ls_as_text(ls_member(layer, "name"), "");
    const ls_node *objects = ls_member(layer, "objects");
    ls_node group = ls_node_from(layer, LS_NODE_OBJECT, "");
    bool is_root = ls_text_same(name, LS_ROOT_GROUP_NAME);
    LS_EACH_ITEM(node, objects) {
        if (ls_object_of(node).node)
            add_object(self, node, offset, is_root ? &self->world : &group);
    }
    if (is_root)
        ls_node_add(&self->world_layers, NULL, *layer);
    else if (ls_member(groups, name))
        ls_fault(layer, "there are two object layers named '%.80s'; each is a group, so rename one",
                 name);
    else
        ls_node_add(groups, name, with_properties(self, group, layer, false));
}

static void add_layers(map *self, const ls_node *layers, ls_vec offset, ls_node *groups)
{
    LS_EACH_ITEM(layer, layers) {
        const char *type = ls_as_text(ls_member(layer, "type"), "");
        ls_vec moved = shifted(offset, offset_of(self, layer, "offsetx", "offsety"));
        if (ls_text_same(type, "group"))
            add_layers(self, ls_member(layer, "layers"), moved, groups);
        else if (ls_text_same(type, "objectgroup"))
            add_object_layer(self, layer, moved, groups);
    }
}

/* The path is from the folder of the file that names it. */
static const ls_node *open_map(ls_compiler *compiler, const ls_node *file)
{
    const char *name = ls_as_text(file, NULL);
    if (!name)
        return NULL;
    const char *beside = file->document->path, *slash = strrchr(beside, '/');
    if (ls_has_extension(name, ".tmx")) {
        ls_fault(file, "'%.200s' is in Tiled's XML format; save it as a JSON map, .tmj", name);
        return NULL;
    }
    ls_buffer path = {0};
    ls_print(&path, "%.*s%s", slash && *name != '/' ? (int)(slash + 1 - beside) : 0, beside, name);
    const ls_node *root =
        ls_keep(compiler, ls_document_read(ls_buffer_text(&path), compiler->faults));
    ls_buffer_free(&path);
    if (root && (!ls_member(root, "layers") ||
                 !ls_text_same(ls_as_text(ls_member(root, "orientation"), ""), "orthogonal"))) {
        ls_fault(root, "this is not an orthogonal map of Tiled's; make one with File, New Map");
        return NULL;
    }
    return root;
}

const ls_node *ls_read_tiled(ls_compiler *compiler, const ls_node *node)
{
    ls_object from = ls_object_of(node);
    const ls_node *root = open_map(compiler, ls_require(&from, "map"));
    map self = {compiler,
                .guid_base = ls_as_int(ls_get(&from, "guid_base"), 0, LS_PLAYER_GUID - 1, 0)};
    self.pixels_per_metre = ls_as_number(ls_get(&from, "pixels_per_metre"), 0.01, 10000,
                                         ls_as_number(ls_member(root, "tilewidth"), 1, 10000, 1));
    ls_vec origin = ls_as_vec(ls_get(&from, "origin"));
    ls_object_done(&from);
    if (!root)
        return NULL;
    self.world = ls_node_from(root, LS_NODE_OBJECT, "");
    self.world_layers = ls_node_from(root, LS_NODE_ARRAY, "");
    ls_node groups = self.world;
    add_layers(&self, ls_member(root, "layers"), origin, &groups);
    ls_node_add(&self.world, "groups", groups);
    for (uint32_t i = 0; i < self.world_layers.count; i++)
        self.world = with_properties(&self, self.world, &self.world_layers.items[i], false);
    return ls_node_kept(self.world);
}
