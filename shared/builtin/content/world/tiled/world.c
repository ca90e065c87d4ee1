/* A world's maps, layer by layer. Object layers are groups, and tile layers give walls. */
#include <string.h>

#include "base/text.h"
#include "builtin/content/parts.h"
#include "builtin/content/world/level.h"
#include "builtin/content/world/tiled/tiled.h"
#include "builtin/sim/state/entity.h"

enum { MOST_MAPS = 1024, MOST_SKIPPED = 1024, RESERVED_IDS = 10000 };

/* A world, or what its layers' properties lay over it. */
typedef struct draft {
    ls_node world, groups;
} draft;

typedef struct reading {
    ls_tiled_map map;
    draft *objects, *properties;
    ls_painted_walls *painted;
    const ls_node *skip;
    bool skipped[MOST_SKIPPED];
} reading;

/* What a layer takes from the group layers above it. */
typedef struct setting {
    ls_vec metres, subpixels;
    bool hidden;
} setting;

static ls_node *group_in(draft *made, const ls_node *layer)
{
    const char *name = ls_as_text(ls_member(layer, "name"), "");
    return ls_text_same(name, LS_ROOT_GROUP_NAME)
               ? &made->world
               : ls_node_inside(&made->groups, name, LS_NODE_OBJECT, layer);
}

static void add_object_layer(reading *in, const ls_node *layer, setting at)
{
    size_t entities = ls_tiled_add_objects(&in->map, layer, at.metres, &in->objects->world,
                                           group_in(in->objects, layer));
    if (ls_member(layer, "properties"))
        ls_tiled_layer_properties(&in->map, layer, group_in(in->properties, layer));
    if (at.hidden && entities > 0)
        ls_warn(layer,
                "the layer '%.80s' is hidden, but what is on it still spawns; show it, or list it "
                "in \"skip\"",
                ls_as_text(ls_member(layer, "name"), ""));
}

static bool is_skipped(reading *in, const ls_node *layer)
{
    const char *name = ls_as_text(ls_member(layer, "name"), "");
    bool found = false;
    for (uint32_t i = 0; in->skip && i < in->skip->count; i++)
        if (strcmp(ls_as_name(&in->skip->items[i], ""), name) == 0)
            found = in->skipped[i] = true;
    return found;
}

static ls_vec shifted(ls_vec at, const ls_node *layer, double pixels_per_metre)
{
    return ls_ahead(ls_vec_add(at, ls_tiled_vec(layer, "offsetx", "offsety", pixels_per_metre)), 0,
                    0);
}

static void add_layers(reading *in, const ls_node *owner, setting above, bool skipping)
{
    const ls_node *layers = ls_member(owner, "layers");
    LS_EACH_ITEM(layer, layers) {
        const char *type = ls_as_text(ls_member(layer, "type"), "");
        bool skip = is_skipped(in, layer) || skipping;
        const ls_node *visible = ls_member(layer, "visible");
        setting at = {shifted(above.metres, layer, in->map.pixels_per_metre),
                      shifted(above.subpixels, layer, LS_SUBPIXEL_SCALE),
                      above.hidden ||
                          (visible && ls_find_word("false|0", visible->text, false) >= 0)};
        if (ls_text_same(type, "group"))
            add_layers(in, layer, at, skip);
        else if (!skip && ls_text_same(type, "objectgroup"))
            add_object_layer(in, layer, at);
        else if (!skip && ls_text_same(type, "tilelayer"))
            ls_painted_walls_add(in->painted, layer, at.subpixels);
    }
}

static void add_map(reading *in, const ls_node *root)
{
    const ls_node *properties = ls_member(root, "properties");
    if (!in->map.orthogonal)
        ls_warn(root,
                "this map is %.80s, so only its objects are read; to paint walls, make it "
                "orthogonal",
                ls_member(root, "orientation")->text);
    if (properties && properties->count)
        ls_warn(properties, "the map's own properties are ignored; put the world's on an object "
                            "layer named '" LS_ROOT_GROUP_NAME "'");
    const ls_table_kind *table = ls_table_kind_named("interactables");
    in->map.headers = ls_columns_of(table->columns, table->column_count);
    in->painted = ls_painted_walls_new(&in->map);
    add_layers(in, root, (setting){in->map.origin}, false);
    ls_painted_walls_finish(in->painted);
    ls_columns_free(&in->map.headers);
    for (uint32_t i = 0; in->skip && i < in->skip->count; i++)
        if (!in->skipped[i])
            ls_warn(&in->skip->items[i], "the map has no layer '%.80s' to skip; correct the name",
                    in->skip->items[i].text);
}

/* Tiled numbers new objects upwards from `nextobjectid`. This keeps the rest of that block of ids,
 * and the whole of the next. */
static void reserve_guids(const ls_tiled_map *map, const ls_node *root)
{
    const ls_node *given = ls_member(root, "nextobjectid");
    int64_t next = 0;
    if (given && !ls_parse_integer(given->text, 0, LS_PLAYER_GUID, &next))
        next = 0;
    ls_level_index *index = map->compiler->levels;
    index->reserved_guid =
        LS_MAX(index->reserved_guid, map->guid_base + (next / RESERVED_IDS + 2) * RESERVED_IDS);
}

static void read_map(ls_compiler *compiler, const ls_node *node, draft *objects, draft *properties)
{
    reading in = {{compiler}, objects, properties};
    ls_tiled_map *map = &in.map;
    ls_object from = ls_object_of(node);
    map->file = ls_tiled_open(map, ls_require(&from, "map"));
    const ls_node *root = map->file ? map->file->root : NULL, *skip = ls_get(&from, "skip");
    const char *orientation = ls_as_text(ls_member(root, "orientation"), "");
    map->orthogonal = ls_text_same(orientation, "orthogonal");
    map->isometric = ls_text_same(orientation, "isometric");
    /* An isometric map measures its objects, both ways, by a tile's height. */
    const ls_node *tile = ls_member(root, map->isometric ? "tileheight" : "tilewidth");
    map->pixels_per_metre = ls_as_number(ls_get(&from, "pixels_per_metre"), 0.01, 10000,
                                         ls_as_number(tile, 1, 10000, 1));
    map->guid_base = ls_as_int(ls_get(&from, "guid_base"), 0, LS_PLAYER_GUID - 1, 0);
    map->origin = ls_as_vec(ls_get(&from, "origin"));
    in.skip = ls_as_array(skip, MOST_SKIPPED) ? skip : NULL;
    ls_object_done(&from);
    reserve_guids(map, root);
    if (*orientation)
        add_map(&in, root);
    else if (root)
        ls_fault(root, "this is not a map of Tiled's; make one with File, New Map");
    ls_tiled_close_files(map);
}

static const ls_node *finished(draft *made)
{
    ls_node groups = ls_node_from(&made->groups, LS_NODE_OBJECT, "");
    ls_node_add(&groups, "groups", made->groups);
    return ls_merge(&groups, &made->world);
}

const ls_node *ls_read_tiled(ls_compiler *compiler, const ls_node *node)
{
    if (!node)
        return NULL;
    ls_node empty = ls_node_from(node, LS_NODE_OBJECT, "");
    draft objects = {empty, empty}, properties = {empty, empty};
    if (node->kind != LS_NODE_ARRAY)
        read_map(compiler, node, &objects, &properties);
    LS_EACH_OF(map, node, node->kind == LS_NODE_ARRAY && ls_as_array(node, MOST_MAPS)) {
        read_map(compiler, map, &objects, &properties);
    }
    return ls_merge(finished(&objects), finished(&properties));
}
