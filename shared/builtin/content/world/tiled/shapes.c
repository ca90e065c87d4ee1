/* Where an object is and what shape it has, with what its templates and its tile add. */
#include <math.h>
#include <string.h>

#include "builtin/content/world/tiled/tiled.h"

enum { ELLIPSE_CORNERS = 24, MOST_PIXELS = 100000000 };

static ls_fixed metres(const ls_node *pixels, double pixels_per_metre)
{
    double length = ls_as_number(pixels, -MOST_PIXELS, MOST_PIXELS, 0) / pixels_per_metre;
    if (fabs(length) <= LS_EXTENT_METRES)
        return (ls_fixed)llround(length * LS_ONE);
    ls_fault(pixels, "%s is beyond %d m; move it, or raise the world's pixels_per_metre",
             pixels->key, LS_EXTENT_METRES);
    return 0;
}

ls_vec ls_tiled_vec(const ls_node *node, const char *x, const char *y, double pixels_per_metre)
{
    ls_fixed across = metres(ls_member(node, x), pixels_per_metre);
    return (ls_vec){across, -metres(ls_member(node, y), pixels_per_metre)};
}

/* In a collection of images each tile has a size of its own, which may be a part of its image. */
static ls_vec size_of_tile(ls_tile tile, double pixels_per_metre)
{
    if (ls_member(tile.node, "width"))
        return ls_tiled_vec(tile.node, "width", "height", pixels_per_metre);
    if (ls_member(tile.node, "imagewidth"))
        return ls_tiled_vec(tile.node, "imagewidth", "imageheight", pixels_per_metre);
    return ls_tiled_vec(tile.tileset, "tilewidth", "tileheight", pixels_per_metre);
}

static bool has_shape(const ls_node *part, const char *key)
{
    const ls_node *shape = ls_member(part, key);
    return shape && (shape->kind != LS_NODE_BOOL || ls_as_bool(shape, false));
}

bool ls_tiled_is(const ls_tiled_object *object, const char *shape)
{
    return has_shape(object->shape, shape);
}

/* Takes from one more part whatever the object still lacks. */
static void take_part(ls_tiled_object *it, const ls_tiled_file *file, const ls_node *part)
{
    static const char *const shapes[] = {"point",   "ellipse",  "capsule",
                                         "polygon", "polyline", "text"};
    it->parts[it->part_count++] = part;
    for (size_t i = 0; i < LS_COUNT(shapes) && !it->shape; i++)
        it->shape = has_shape(part, shapes[i]) ? part : NULL;
    if (!*it->name)
        it->name = ls_as_text(ls_member(part, "name"), "");
    if (!*it->class)
        it->class = ls_tiled_class(part);
    if (!it->size.x && !it->size.y)
        it->size = ls_tiled_vec(part, "width", "height", it->pixels_per_metre);
    uint32_t gid = (uint32_t)ls_as_number(ls_member(part, "gid"), 0, UINT32_MAX, 0);
    if (gid && !it->tile.gid)
        it->tile = ls_tile_of(file, gid);
}

bool ls_tiled_resolve(ls_tiled_map *map, const ls_tiled_file *file, const ls_node *node,
                      double pixels_per_metre, ls_tiled_object *object)
{
    *object = (ls_tiled_object){.name = "", .class = "", .pixels_per_metre = pixels_per_metre};
    const ls_node *rotation = NULL;
    for (const ls_node *part = ls_object_of(node).node;;) {
        if (!part)
            return false;
        take_part(object, file, part);
        rotation = rotation ? rotation : ls_member(part, "rotation");
        const ls_node *name = ls_member(part, "template");
        if (!name)
            break;
        if (object->part_count == LS_COUNT(object->parts)) {
            ls_fault(ls_member(node, "template"),
                     "this object's templates include each other, or more than the limit of %d; "
                     "remove the 'template' from %s",
                     LS_TILED_MOST_TEMPLATES, object->parts[1]->document->path);
            return false;
        }
        if (!(file = ls_tiled_open(map, name)))
            return false;
        if (!(part = ls_member(file->root, "object")))
            ls_fault(name, "%s is no template; name one that Tiled saved", file->path);
    }
    if (!*object->class)
        object->class = ls_tiled_class(object->tile.node);
    if (object->tile.gid && !object->size.x && !object->size.y)
        object->size = size_of_tile(object->tile, pixels_per_metre);
    object->origin = ls_tiled_vec(node, "x", "y", pixels_per_metre);
    object->turn = ls_angle_wrap(-ls_as_facing(rotation));
    return true;
}

static ls_vec held(int64_t x, int64_t y)
{
    return (ls_vec){(ls_fixed)LS_CLAMP(x, -LS_EXTENT, LS_EXTENT),
                    (ls_fixed)LS_CLAMP(y, -LS_EXTENT, LS_EXTENT)};
}

/* `point` of something that is `from` large, once that is `to` large. */
static ls_vec stretched(ls_vec point, ls_vec from, ls_vec to)
{
    return held(from.x ? (int64_t)point.x * to.x / from.x : 0,
                from.y ? (int64_t)point.y * to.y / from.y : 0);
}

/* From the object's origin to its top left corner. Only a tile object's is elsewhere. */
static ls_vec corner_of(const ls_tiled_object *it)
{
    enum { BOTTOM_LEFT = 6 };
    if (!it->tile.gid)
        return (ls_vec){0, 0};
    int32_t place =
        ls_find_word("topleft|top|topright|left|center|right|bottomleft|bottom|bottomright",
                     ls_as_text(ls_member(it->tile.tileset, "objectalignment"), ""), false);
    place = place < 0 ? BOTTOM_LEFT : place;
    ls_vec shift = stretched(
        ls_tiled_vec(ls_member(it->tile.tileset, "tileoffset"), "x", "y", it->pixels_per_metre),
        size_of_tile(it->tile, it->pixels_per_metre), it->size);
    return ls_vec_sub(
        shift, (ls_vec){ls_scale(it->size.x, place % 3, 2), ls_scale(it->size.y, place / 3, 2)});
}

/* A point that is given from the object's top left corner, before the object is turned. */
static ls_vec placed(const ls_tiled_object *it, ls_vec local)
{
    ls_vec corner = corner_of(it);
    local = held((int64_t)local.x + corner.x, (int64_t)local.y + corner.y);
    return ls_vec_add(it->origin, ls_vec_add(ls_polar(it->turn, local.x),
                                             ls_polar(it->turn + LS_DEGREES(90), local.y)));
}

ls_vec ls_tiled_centre(const ls_tiled_object *object)
{
    return placed(object, ls_vec_scale(object->size, 1, 2));
}

static void add_point(ls_outline *outline, ls_vec at)
{
    outline->at = ls_grow(outline->at, &outline->capacity, outline->count + 1, sizeof at);
    outline->at[outline->count++] = at;
}

static ls_vec on_rim(ls_vec radii, int32_t corner)
{
    ls_sines unit = ls_sin_cos(LS_FULL_TURN / ELLIPSE_CORNERS * corner);
    return (ls_vec){ls_fixed_mul(radii.x, unit.cos), ls_fixed_mul(radii.y, unit.sin)};
}

/* A circle's four quarters, pulled apart along the longer side. */
static void add_capsule(const ls_tiled_object *it, ls_outline *outline)
{
    enum { QUARTER = ELLIPSE_CORNERS / 4 };
    ls_vec half = ls_vec_scale(it->size, 1, 2);
    ls_fixed radius = LS_MIN(abs(half.x), abs(half.y));
    ls_vec pull = {abs(half.x) - radius, abs(half.y) - radius};
    for (int32_t quarter = 0; quarter < 4; quarter++) {
        ls_vec centre = ls_vec_add(
            half, (ls_vec){quarter % 3 == 0 ? pull.x : -pull.x, quarter < 2 ? pull.y : -pull.y});
        bool joins_next = (quarter % 2 ? pull.y : pull.x) == 0;
        for (int32_t i = 0; i <= QUARTER - joins_next; i++)
            add_point(outline, placed(it, ls_vec_add(centre, on_rim((ls_vec){radius, radius},
                                                                    quarter * QUARTER + i))));
    }
}

ls_outline ls_tiled_outline(const ls_tiled_object *object)
{
    ls_outline outline = {.closed = !ls_tiled_is(object, "polyline")};
    const ls_node *points = ls_member(object->shape, outline.closed ? "polygon" : "polyline");
    ls_vec size = object->size, half = ls_vec_scale(size, 1, 2);
    const ls_vec corners[] = {{0, 0}, {size.x, 0}, size, {0, size.y}};
    if (points) {
        LS_EACH_ITEM(point, points) {
            add_point(&outline,
                      placed(object, ls_tiled_vec(point, "x", "y", object->pixels_per_metre)));
        }
    } else if (ls_tiled_is(object, "capsule")) {
        add_capsule(object, &outline);
    } else if (ls_tiled_is(object, "ellipse")) {
        for (int32_t i = 0; i < ELLIPSE_CORNERS; i++)
            add_point(&outline, placed(object, ls_vec_add(half, on_rim(half, i))));
    } else {
        for (size_t i = 0; i < LS_COUNT(corners); i++)
            add_point(&outline, placed(object, corners[i]));
    }
    return outline;
}

ls_collision ls_tile_collision(ls_tiled_map *map, ls_tile tile)
{
    const ls_node *shapes = ls_member(ls_member(tile.node, "objectgroup"), "objects");
    ls_vec size = size_of_tile(tile, LS_SUBPIXEL_SCALE);
    ls_collision collision = {ls_alloc(ls_as_array(shapes, UINT32_MAX), sizeof(ls_outline)),
                              .size = {size.x, -size.y}};
    LS_EACH_ITEM(node, shapes) {
        ls_tiled_object shape;
        if (!ls_tiled_inherit(map, node, 1))
            break;
        if (!ls_tiled_resolve(map, map->file, node, LS_SUBPIXEL_SCALE, &shape) || shape.tile.gid ||
            ls_tiled_is(&shape, "point") || ls_tiled_is(&shape, "text"))
            continue;
        ls_outline *outline = &collision.outlines[collision.count++];
        *outline = ls_tiled_outline(&shape);
        ls_tiled_inherit(map, node, outline->count);
        for (ls_vec *point = outline->at; outline->at && point < outline->at + outline->count;
             point++)
            *point = held(point->x, -(int64_t)point->y);
    }
    return collision;
}

void ls_collision_free(ls_collision *collision)
{
    for (size_t i = 0; i < collision->count; i++)
        free(collision->outlines[i].at);
    free(collision->outlines);
}

ls_vec ls_collision_point(const ls_collision *collision, ls_vec point, ls_vec size, uint32_t gid)
{
    point = stretched(point, collision->size, size);
    if (gid & LS_FLIPPED_DIAGONALLY) {
        point = (ls_vec){point.y, point.x};
        size = (ls_vec){size.y, size.x};
    }
    return (ls_vec){gid & LS_FLIPPED_HORIZONTALLY ? size.x - point.x : point.x,
                    gid & LS_FLIPPED_VERTICALLY ? size.y - point.y : point.y};
}

ls_outline ls_tiled_collision_outline(const ls_tiled_object *object, const ls_collision *collision,
                                      size_t index)
{
    const ls_outline *shape = &collision->outlines[index];
    ls_outline outline = {.closed = shape->closed};
    uint32_t flips = object->tile.gid & ~LS_FLIPPED_DIAGONALLY;
    for (size_t i = 0; i < shape->count; i++)
        add_point(&outline,
                  placed(object, ls_collision_point(collision, shape->at[i], object->size, flips)));
    return outline;
}
