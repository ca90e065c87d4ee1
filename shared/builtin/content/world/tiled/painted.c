/* The walls that are painted on tile layers. Their edges are gathered in subpixels, with y down,
 * where the corners of neighbouring tiles are exactly equal; only the merged lines become metres.
 */
#include <math.h>

#include "builtin/content/world/tiled/edges.h"
#include "builtin/content/world/tiled/tiled.h"

enum { MOST_SUBPIXELS = 1 << 29, MOST_TILES_ACROSS = 1000000 };

/* What a tile does to the cell that it is painted in. */
typedef struct brush {
    bool fills_cell;
    ls_collision collision; /* if it does not */
    ls_vec size, offset;    /* at which it is drawn */
    const char *entity;     /* that its class names, until that has been warned of; or NULL */
} brush;

struct ls_painted_walls {
    ls_tiled_map *map;
    ls_vec cell;
    brush *brushes; /* one for each of the map's `tiles` */
    bool has_walls, failed;
    ls_edges edges;
    size_t cell_count, edge_count, wall_count;
    ls_outline scratch;
    const ls_node *layer; /* the last one, for faults */
};

/* The cells of a layer, or of one of its chunks. */
typedef struct patch {
    const uint32_t *cells;
    int32_t width, height;
    int64_t left, top; /* in subpixels */
} patch;

static ls_vec in_subpixels(const ls_node *node, const char *x, const char *y)
{
    ls_vec up = ls_tiled_vec(node, x, y, LS_SUBPIXEL_SCALE);
    return (ls_vec){up.x, -up.y};
}

static bool is_same(ls_vec a, ls_vec b)
{
    return a.x == b.x && a.y == b.y;
}

/* True of the usual collision shape, a square over the whole cell, which no flip changes. */
static bool is_whole_cell(const brush *it, ls_vec cell)
{
    const ls_vec corners[] = {{0, 0}, {cell.x, 0}, cell, {0, cell.y}};
    const ls_outline *outline = it->collision.outlines;
    bool whole = it->collision.count == 1 && outline->count == 4 && outline->closed &&
                 cell.x == cell.y && is_same(it->size, cell) && is_same(it->collision.size, cell) &&
                 is_same(it->offset, (ls_vec){0, 0});
    for (size_t i = 0; whole && i < LS_COUNT(corners); i++)
        whole = is_same(outline->at[i], corners[i]);
    return whole;
}

static brush brush_of(const ls_painted_walls *walls, ls_tile tile)
{
    brush it = {.collision = ls_tile_collision(walls->map, tile)};
    bool fitted = ls_text_same(ls_as_text(ls_member(tile.tileset, "tilerendersize"), ""), "grid");
    it.size = fitted ? walls->cell : it.collision.size;
    it.offset = in_subpixels(ls_member(tile.tileset, "tileoffset"), "x", "y");
    it.fills_cell = it.collision.count ? is_whole_cell(&it, walls->cell)
                                       : ls_text_same(ls_tiled_class(tile.node), "wall");
    if (!it.fills_cell && ls_tiled_key_for_class(walls->map->compiler, ls_tiled_class(tile.node)))
        it.entity = ls_tiled_class(tile.node);
    return it;
}

ls_painted_walls *ls_painted_walls_new(ls_tiled_map *map)
{
    const ls_gid_index *tiles = &map->file->tiles;
    ls_painted_walls *walls = ls_alloc(1, sizeof *walls);
    walls->map = map;
    walls->cell = in_subpixels(map->file->root, "tilewidth", "tileheight");
    walls->brushes = ls_alloc(tiles->count, sizeof(brush));
    for (size_t i = 0; i < tiles->count && map->orthogonal; i++) {
        walls->brushes[i] = brush_of(walls, ls_tile_of(map->file, tiles->at[i].gid));
        walls->has_walls |= walls->brushes[i].fills_cell || walls->brushes[i].collision.count;
    }
    return walls;
}

static void refuse(ls_painted_walls *walls, const char *what, int limit)
{
    if (!walls->failed)
        ls_fault(walls->layer,
                 "%s than the limit of %d; split the map, or list the layer in \"skip\"", what,
                 limit);
    walls->failed = true;
}

static void refuse_distance(ls_painted_walls *walls)
{
    if (!walls->failed)
        ls_fault(walls->layer,
                 "walls are painted beyond %d m or %d pixels; move them, or raise the world's "
                 "pixels_per_metre",
                 LS_EXTENT_METRES, MOST_SUBPIXELS / LS_SUBPIXELS);
    walls->failed = true;
}

static ls_vec checked_point(ls_painted_walls *walls, int64_t x, int64_t y)
{
    if (llabs(x) < MOST_SUBPIXELS && llabs(y) < MOST_SUBPIXELS)
        return (ls_vec){(int32_t)x, (int32_t)y};
    refuse_distance(walls);
    return (ls_vec){0, 0};
}

static bool has_room_for(ls_painted_walls *walls, size_t edges)
{
    if ((walls->edge_count += edges) > LS_TILED_MOST_EDGES)
        refuse(walls, "the painted walls have more edges", LS_TILED_MOST_EDGES);
    return !walls->failed;
}

/* NULL for an empty cell, for art, and beyond the patch. */
static brush *brush_at(const ls_painted_walls *walls, const patch *in, int32_t x, int32_t y)
{
    if (x < 0 || y < 0 || x >= in->width || y >= in->height)
        return NULL;
    uint32_t gid = in->cells[y * in->width + x] & ~LS_GID_FLAGS;
    const ls_gid_index *tiles = &walls->map->file->tiles;
    const ls_gid_entry *tile = gid ? ls_gid_find(tiles, gid) : NULL;
    return tile && tile->gid == gid ? &walls->brushes[tile - tiles->at] : NULL;
}

/* Leaves out the sides that face another filled cell, which merging would only drop again. */
static void fill_cell(ls_painted_walls *walls, const patch *in, int32_t x, int32_t y)
{
    static const ls_vec corners[] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}},
                        neighbours[] = {{0, -1}, {1, 0}, {0, 1}, {-1, 0}};
    for (size_t side = 0; side < LS_COUNT(neighbours); side++) {
        const brush *next = brush_at(walls, in, x + neighbours[side].x, y + neighbours[side].y);
        if ((next && next->fills_cell) || !has_room_for(walls, 1))
            continue;
        ls_vec ends[2];
        for (size_t i = 0; i < 2; i++)
            ends[i] =
                checked_point(walls, in->left + (int64_t)(x + corners[side + i].x) * walls->cell.x,
                              in->top + (int64_t)(y + corners[side + i].y) * walls->cell.y);
        ls_edges_add(&walls->edges, ends[0], ends[1], LS_SOLID_ON_LEFT);
    }
}

/* A tile that is larger than its cell stands on the cell's bottom left corner. */
static void stamp_shapes(ls_painted_walls *walls, const patch *in, int32_t x, int32_t y,
                         const brush *it)
{
    uint32_t gid = in->cells[y * in->width + x];
    int64_t left = in->left + (int64_t)x * walls->cell.x + it->offset.x,
            top = in->top + (int64_t)(y + 1) * walls->cell.y + it->offset.y -
                  (gid & LS_FLIPPED_DIAGONALLY ? it->size.x : it->size.y);
    ls_outline *placed = &walls->scratch;
    for (size_t n = 0; n < it->collision.count; n++) {
        const ls_outline *shape = &it->collision.outlines[n];
        if (!has_room_for(walls, LS_MAX(shape->count, 1)))
            return;
        placed->at = ls_grow(placed->at, &placed->capacity, shape->count + 1, sizeof(ls_vec));
        for (size_t i = 0; i < shape->count; i++) {
            ls_vec point = ls_collision_point(&it->collision, shape->at[i], it->size, gid);
            placed->at[i] = checked_point(walls, left + point.x, top + point.y);
        }
        ls_edges_add_outline(&walls->edges, placed->at, shape->count, shape->closed);
    }
}

static void paint(ls_painted_walls *walls, const patch *in)
{
    for (int32_t y = 0; y < in->height && !walls->failed; y++) {
        for (int32_t x = 0; x < in->width; x++) {
            brush *it = brush_at(walls, in, x, y);
            if (it && it->entity) {
                ls_warn(walls->layer,
                        "a tile of the class '%.80s' is painted here, which makes no entity; "
                        "insert it on an object layer",
                        it->entity);
                it->entity = NULL;
            }
            if (it && it->fills_cell)
                fill_cell(walls, in, x, y);
            else if (it)
                stamp_shapes(walls, in, x, y, it);
        }
    }
}

static int32_t tiles_in(const ls_node *chunk, const char *key, int32_t least)
{
    return ls_as_int(ls_member(chunk, key), least, MOST_TILES_ACROSS, 0);
}

static void add_chunk(ls_painted_walls *walls, const ls_node *chunk, ls_vec offset)
{
    patch in = {.width = tiles_in(chunk, "width", 0), .height = tiles_in(chunk, "height", 0)};
    in.left = (int64_t)tiles_in(chunk, "x", -MOST_TILES_ACROSS) * walls->cell.x + offset.x;
    in.top = (int64_t)tiles_in(chunk, "y", -MOST_TILES_ACROSS) * walls->cell.y - offset.y;
    int64_t count = (int64_t)in.width * in.height;
    if (count > LS_TILED_MOST_LAYER_CELLS)
        refuse(walls, "this layer has more cells", LS_TILED_MOST_LAYER_CELLS);
    else if ((walls->cell_count += (size_t)count) > LS_TILED_MOST_MAP_CELLS)
        refuse(walls, "the map's layers have more cells", LS_TILED_MOST_MAP_CELLS);
    if (walls->failed)
        return;
    uint32_t *cells = ls_alloc((size_t)count, sizeof *cells);
    ls_cells_result result = ls_tiled_cells(walls->layer, chunk, cells, (size_t)count);
    in.cells = cells;
    if (result == LS_CELLS_TOO_MANY)
        ls_fault(chunk,
                 "this layer unpacks to more than its limit, the %d by %d cells that it claims; "
                 "save the map again from Tiled",
                 (int)in.width, (int)in.height);
    else if (result == LS_CELLS_DAMAGED) /* where no tile is a wall, only art is lost */
        (walls->has_walls ? ls_fault : ls_warn)(
            chunk,
            "this layer's data is not %d by %d tiles in CSV or Base64, plain or with zlib, gzip or "
            "zstd; save the map again from Tiled",
            (int)in.width, (int)in.height);
    else if (count > 0)
        paint(walls, &in);
    free(cells);
}

void ls_painted_walls_add(ls_painted_walls *walls, const ls_node *layer, ls_vec offset)
{
    const ls_node *chunks = ls_member(layer, "chunks");
    walls->layer = layer;
    if (!chunks)
        add_chunk(walls, layer, offset);
    LS_EACH_ITEM(chunk, chunks) {
        add_chunk(walls, chunk, offset);
    }
}

static ls_fixed in_metres(ls_painted_walls *walls, int32_t subpixels, ls_fixed origin)
{
    int64_t at = origin + llround(subpixels * LS_SUBPIXEL_SCALE / walls->map->pixels_per_metre);
    if (llabs(at) <= LS_EXTENT)
        return (ls_fixed)at;
    refuse_distance(walls);
    return 0;
}

static void take_wall(void *context, ls_vec from, ls_vec to)
{
    ls_painted_walls *walls = context;
    ls_vec origin = walls->map->origin;
    ls_wall_def wall = {{in_metres(walls, from.x, origin.x), in_metres(walls, -from.y, origin.y)},
                        {in_metres(walls, to.x, origin.x), in_metres(walls, -to.y, origin.y)}};
    if (++walls->wall_count > LS_TILED_MOST_WALLS)
        refuse(walls, "merged, the painted walls are more lines", LS_TILED_MOST_WALLS);
    if (!walls->failed)
        LS_APPEND(walls->map->compiler, wall, &wall);
}

void ls_painted_walls_finish(ls_painted_walls *walls)
{
    if (!walls->failed)
        ls_edges_merge(&walls->edges, take_wall, walls);
    for (size_t i = 0; i < walls->map->file->tiles.count; i++)
        ls_collision_free(&walls->brushes[i].collision);
    free(walls->brushes);
    free(walls->edges.at);
    free(walls->scratch.at);
    free(walls);
}
