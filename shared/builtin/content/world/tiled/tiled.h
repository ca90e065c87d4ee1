/* What the files of the Tiled reader share. It turns maps into the JSON of a world:
 *
 *     .tmx .tsx .tx --tmx.c--+            +- object layers: objects.c, shapes.c, properties.c
 *                            +- files.c --+
 *     .tmj .tsj .tj ---------+            +- tile layers: cells.c, painted.c, edges.c
 *
 * Tiled counts pixels with y down and turns clockwise; a world counts metres with y up. Shapes are
 * worked out in whole numbers, so that a map compiles to the same pack on every machine. */
#pragma once

#include "base/memory.h"
#include "builtin/content/compiler.h"
#include "builtin/content/nodes.h"
#include "builtin/content/table/columns.h"

enum {
    LS_TILED_MOST_FILES = 4096,
    LS_TILED_MOST_TEMPLATES = 8, /* that one object inherits from, each through the last */
    LS_TILED_MOST_INHERITED = 8000000,
    LS_TILED_MOST_LAYER_CELLS = 4096 * 4096,
    LS_TILED_MOST_MAP_CELLS = 4 * LS_TILED_MOST_LAYER_CELLS,
    LS_TILED_MOST_EDGES = 5000000,
    LS_TILED_MOST_WALLS = 1000000,
    LS_SUBPIXELS = 256, /* to a pixel: the unit of collision shapes and painted walls */
};

/* The pixels to a metre at which a Q16.16 length counts subpixels. */
#define LS_SUBPIXEL_SCALE ((double)LS_ONE / LS_SUBPIXELS)

/* The high bits of a tile's global id. Tiled flips diagonally first. */
#define LS_FLIPPED_HORIZONTALLY 0x80000000U
#define LS_FLIPPED_VERTICALLY 0x40000000U
#define LS_FLIPPED_DIAGONALLY 0x20000000U
#define LS_GID_FLAGS 0xF0000000U

/* A tileset by its first global id, or a tile by its own. */
typedef struct ls_gid_entry {
    uint32_t gid;
    const ls_node *node;
} ls_gid_entry;

typedef struct ls_gid_index {
    ls_gid_entry *at; /* sorted */
    size_t count, capacity;
} ls_gid_index;

/* A map, a tileset or a template, in the shape of Tiled's JSON. */
typedef struct ls_tiled_file {
    char *path;
    const ls_node *root;          /* NULL if it could not be read */
    ls_gid_index tilesets, tiles; /* that its global ids refer to */
    struct ls_tiled_file *earlier;
} ls_tiled_file;

/* One map being read. */
typedef struct ls_tiled_map {
    ls_compiler *compiler;
    const ls_tiled_file *file;
    double pixels_per_metre;
    ls_vec origin;
    int32_t guid_base;
    bool orthogonal, isometric;
    ls_columns headers;   /* of the interactables table */
    ls_tiled_file *files; /* the last that was opened */
    size_t file_count;
    size_t inherited; /* values copied so far: a small file can ask for any number */
} ls_tiled_map;

typedef struct ls_tile {
    const ls_node *tileset; /* NULL if it is missing */
    const ls_node *node;    /* NULL if the tileset says nothing of this tile */
    uint32_t gid;           /* with its flags */
} ls_tile;

/* An object, with what it inherits. */
typedef struct ls_tiled_object {
    const ls_node *parts[1 + LS_TILED_MOST_TEMPLATES]; /* itself, then its templates */
    size_t part_count;
    const ls_node *shape; /* the part that gives its shape */
    ls_tile tile;         /* whose gid is 0 if it is no tile object */
    const char *name, *class;
    double pixels_per_metre;
    ls_vec origin, size; /* the size's y is negative, as down is */
    ls_angle turn;       /* counter-clockwise */
} ls_tiled_object;

typedef struct ls_outline {
    ls_vec *at; /* the caller frees it */
    size_t count, capacity;
    bool closed;
} ls_outline;

/* tmx.c. One of Tiled's XML files, as the document that its JSON twin would give; or NULL. */
ls_document *ls_tmx_parse(const char *path, ls_bytes bytes, ls_faults *faults);

/* files.c. */

/* Reads the file that `name` gives, from the folder of the file that `name` is in, and the tilesets
 * that it uses. Each is read once. NULL after a fault. */
const ls_tiled_file *ls_tiled_open(ls_tiled_map *map, const ls_node *name);
void ls_tiled_close_files(ls_tiled_map *map);
/* Counts values that are copied at `place`. False, after one fault, when they are too many. */
bool ls_tiled_inherit(ls_tiled_map *map, const ls_node *place, size_t values);
/* The last entry at or below `gid`, or NULL. */
const ls_gid_entry *ls_gid_find(const ls_gid_index *index, uint32_t gid);
ls_tile ls_tile_of(const ls_tiled_file *file, uint32_t gid);
/* Of an object or a tile; "" if it has none. */
const char *ls_tiled_class(const ls_node *node);

/* shapes.c. Lengths are Q16.16 metres with y up, at any number of pixels to the metre. */

ls_vec ls_tiled_vec(const ls_node *node, const char *x, const char *y, double pixels_per_metre);
/* Follows the object's templates and its tile. False after a fault. */
bool ls_tiled_resolve(ls_tiled_map *map, const ls_tiled_file *file, const ls_node *node,
                      double pixels_per_metre, ls_tiled_object *object);
/* True if its shape has that key: "point", "polyline" ... */
bool ls_tiled_is(const ls_tiled_object *object, const char *shape);
ls_vec ls_tiled_centre(const ls_tiled_object *object);
ls_outline ls_tiled_outline(const ls_tiled_object *object);

/* A tile's collision shapes, in subpixels from its top left corner, with y down. */
typedef struct ls_collision {
    ls_outline *outlines;
    size_t count;
    ls_vec size; /* of the tile's image */
} ls_collision;

ls_collision ls_tile_collision(ls_tiled_map *map, ls_tile tile);
void ls_collision_free(ls_collision *collision);
/* Where a point of the shapes is once the tile is drawn at `size`, and flipped as `gid` says. */
ls_vec ls_collision_point(const ls_collision *collision, ls_vec point, ls_vec size, uint32_t gid);
/* One of the shapes of a tile object, in the world. */
ls_outline ls_tiled_collision_outline(const ls_tiled_object *object, const ls_collision *collision,
                                      size_t index);

/* properties.c. Each lays custom properties over `made`, an object that ls_node_from gave. */

void ls_tiled_layer_properties(ls_tiled_map *map, const ls_node *layer, ls_node *made);
/* An entity's are overrides, but for a few. */
void ls_tiled_object_properties(ls_tiled_map *map, const ls_tiled_object *object, bool entity,
                                ls_node *made);
/* True if a property names the template or the interactable that the object is. */
bool ls_tiled_properties_name_entity(const ls_tiled_map *map, const ls_tiled_object *object);

/* objects.c. Adds what a layer's objects become to a world and to a group, which may be the world.
 * Gives how many of them are entities. */
size_t ls_tiled_add_objects(ls_tiled_map *map, const ls_node *node, ls_vec offset, ls_node *world,
                            ls_node *group);
/* "template" or "interactable" if the class names one; else NULL. */
const char *ls_tiled_key_for_class(const ls_compiler *compiler, const char *class);

/* cells.c. Fills in the `count` global ids of a tile layer, or of one of its chunks. */
typedef enum ls_cells_result { LS_CELLS_READ, LS_CELLS_DAMAGED, LS_CELLS_TOO_MANY } ls_cells_result;
ls_cells_result ls_tiled_cells(const ls_node *layer, const ls_node *chunk, uint32_t *cells,
                               size_t count);

/* painted.c. Gathers the walls of a map's tile layers. */
typedef struct ls_painted_walls ls_painted_walls;
ls_painted_walls *ls_painted_walls_new(ls_tiled_map *map);
/* `offset` is in subpixels, with y up. */
void ls_painted_walls_add(ls_painted_walls *walls, const ls_node *layer, ls_vec offset);
/* Appends them to the pack, and frees `walls`. */
void ls_painted_walls_finish(ls_painted_walls *walls);
