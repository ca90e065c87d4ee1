/* Regions, blocks, and the grid that finds them. */
#include "builtin/sim/world/regions.h"

#include "builtin/content/world/level.h"

enum { MOST_CORNERS = 1000, SMALLEST_CELL_METRES = 16, MOST_LINKS = 2000000 };

static void add_corner(ls_compiler *compiler, ls_region_def *def, ls_vec at)
{
    int32_t row = LS_APPEND(compiler, corner, &(ls_corner_def){at});
    if (def->corners.count++ == 0) {
        def->corners.first = row;
        def->low = def->high = at;
    }
    def->low = (ls_vec){LS_MIN(def->low.x, at.x), LS_MIN(def->low.y, at.y)};
    def->high = (ls_vec){LS_MAX(def->high.x, at.x), LS_MAX(def->high.y, at.y)};
}

static ls_vec corner_of(const ls_pack *pack, const ls_region_def *def, int32_t index)
{
    return pack->corner[def->corners.first + index % def->corners.count].at;
}

static void check_polygon(const ls_pack *pack, const ls_region_def *def, const ls_node *node)
{
    int32_t count = def->corners.count;
    bool flat = true;
    for (int32_t i = 0; i < count; i++) {
        ls_vec a = corner_of(pack, def, i), b = corner_of(pack, def, i + 1);
        flat &= ls_cross(ls_vec_sub(b, a), ls_vec_sub(corner_of(pack, def, i + 2), a)) == 0;
        for (int32_t j = i + 2; j < count - (i == 0); j++) {
            if (ls_segments_meet(a, b, corner_of(pack, def, j), corner_of(pack, def, j + 1))) {
                ls_fault(node,
                         "this polygon crosses itself, at the edges from its corners %d and %d; "
                         "list the corners in order round it",
                         (int)i + 1, (int)j + 1);
                return;
            }
        }
    }
    if (flat)
        ls_fault(node,
                 "this polygon encloses nothing; give it three corners or more, not in a line");
}

static void read_polygon(ls_compiler *compiler, const ls_node *node, ls_region_def *def)
{
    size_t errors = compiler->faults->errors;
    for (uint32_t i = 0, count = ls_as_array(node, MOST_CORNERS); i < count; i++) {
        ls_vec at = ls_as_vec(&node->items[i]);
        /* People close a polygon by repeating its first corner, and double-click in editors. */
        bool repeated =
            i > 0 &&
            (ls_distance_squared(at, corner_of(&compiler->pack, def, def->corners.count - 1)) ==
                 0 ||
             (i == count - 1 && ls_distance_squared(at, corner_of(&compiler->pack, def, 0)) == 0));
        if (!repeated)
            add_corner(compiler, def, at);
    }
    if (compiler->faults->errors == errors)
        check_polygon(&compiler->pack, def, node);
}

static void read_box(ls_compiler *compiler, const ls_node *node, ls_region_def *def)
{
    bool pair = node->kind == LS_NODE_ARRAY && node->count == 2;
    ls_vec a = ls_as_vec(pair ? &node->items[0] : NULL),
           b = ls_as_vec(pair ? &node->items[1] : NULL);
    if (a.x == b.x || a.y == b.y)
        ls_fault(node, "this box encloses nothing; use two opposite corners, [[x, y], [x, y]]");
    const ls_vec corners[] = {a, {b.x, a.y}, b, {a.x, b.y}};
    for (size_t i = 0; i < LS_COUNT(corners); i++)
        add_corner(compiler, def, corners[i]);
}

ls_region_def ls_read_region(ls_compiler *compiler, const ls_node *node)
{
    ls_object from = ls_object_of(node);
    ls_region_def def = {0};
    const ls_node *at = ls_get(&from, "at"), *box = ls_get(&from, "box"),
                  *polygon = ls_get(&from, "polygon");
    if (from.node && !!at + !!box + !!polygon != 1)
        ls_fault(node, "a region has one shape; give it 'polygon', 'box', or 'at' with 'radius'");
    else if (at)
        add_corner(compiler, &def, ls_as_vec(at));
    else if (box)
        read_box(compiler, box, &def);
    else if (polygon)
        read_polygon(compiler, polygon, &def);
    def.radius = ls_as_fixed(at ? ls_require(&from, "radius") : ls_get(&from, "radius"),
                             at ? 0.01 : 0, 4000, 0);
    const ls_node *floor = ls_get(&from, "floor"), *height = ls_get(&from, "height");
    def.floor = ls_as_fixed(floor, -1000, 1000, height ? 0 : LS_FIXED(-1000));
    def.ceiling = height ? def.floor + ls_as_fixed(height, 0, 1000, 0) : LS_FIXED(2000);
    ls_object_done(&from);
    return def;
}

/* Tries the rim of the inner one round each corner and the middle of each edge. */
static bool encloses(const ls_pack *pack, int32_t outer, int32_t inner)
{
    const ls_region_def *def = &pack->region[inner];
    for (int32_t i = 0; i < 2 * def->corners.count; i++) {
        ls_vec at = ls_vec_scale(
            ls_vec_add(corner_of(pack, def, i / 2), corner_of(pack, def, (i + 1) / 2)), 1, 2);
        for (int32_t degrees = 0; degrees < (def->radius ? 360 : 1); degrees += 30)
            if (!ls_region_reaches(pack, outer, ls_ahead(at, LS_DEGREES(degrees), def->radius),
                                   LS_ONE / 8))
                return false;
    }
    return true;
}

/* A region of its own, or the block's area grown by some metres. */
static int32_t read_ring(ls_compiler *compiler, const ls_node *node, int32_t area, int32_t inner,
                         ls_fixed beyond_inner)
{
    ls_region_def def = compiler->pack.region[inner];
    if (!node) {
        def.radius = LS_MIN(def.radius + beyond_inner, LS_FIXED(8000));
    } else if (node->kind == LS_NODE_OBJECT) {
        def = ls_read_region(compiler, node);
    } else {
        def = compiler->pack.region[area];
        def.radius += ls_as_fixed(node, 0, 4000, 0);
    }
    int32_t row = LS_APPEND(compiler, region, &def);
    if (node && def.corners.count && !encloses(&compiler->pack, row, inner))
        ls_fault(node, "a block's regions nest, but '%s' does not enclose '%s'; enlarge it",
                 node->key, inner == area ? "area" : "active");
    return row;
}

static int32_t add_block(ls_compiler *compiler, ls_block_def def)
{
    return compiler->pack.region[def.visible].block = LS_APPEND(compiler, block, &def);
}

#define DEFAULT_MARGIN LS_FIXED(4)

static void read_block(ls_compiler *compiler, const ls_node *node)
{
    ls_object from = ls_object_of(node);
    ls_region_def area = ls_read_region(compiler, ls_require(&from, "area"));
    ls_block_def def = {.name = ls_intern(compiler, node->key),
                        .area = LS_APPEND(compiler, region, &area)};
    def.active = read_ring(compiler, ls_get(&from, "active"), def.area, def.area, LS_FIXED(20));
    def.visible = read_ring(compiler, ls_get(&from, "visible"), def.area, def.active, LS_FIXED(40));
    def.margin = ls_as_fixed(ls_get(&from, "margin"), 0, 1000, DEFAULT_MARGIN);
    ls_object_done(&from);
    add_block(compiler, def);
}

/* An entity whose template has ranges of its own is a block by itself. */
static int32_t add_own_block(ls_compiler *compiler, ls_vec at, const ls_template_def *template)
{
    ls_region_def circle = {.radius = template->active_range};
    add_corner(compiler, &circle, at);
    ls_block_def def = {.active = LS_APPEND(compiler, region, &circle), .margin = DEFAULT_MARGIN};
    circle.radius = template->visible_range;
    def.visible = LS_APPEND(compiler, region, &circle);
    return add_block(compiler, def);
}

static int32_t block_for(ls_compiler *compiler, ls_span blocks, const ls_placement_def *placement)
{
    const ls_pack *pack = &compiler->pack;
    if (pack->template[placement->template].active_range)
        return add_own_block(compiler, placement->at, &pack->template[placement->template]);
    LS_EACH_ROW(blocks, row) {
        if (pack->block[row].area &&
            ls_region_reaches(pack, pack->block[row].area, placement->at, 0))
            return row;
    }
    return blocks.first;
}

/* Turns a count into a span of that many new links, with its count back at 0 for filling. */
static void reserve_links(ls_compiler *compiler, ls_span *span)
{
    span->first = span->count ? ls_rows_of(compiler, LS_PACK_link) : 0;
    for (; span->count > 0; span->count--)
        ls_append(compiler, LS_PACK_link, NULL);
}

static void list_members(ls_compiler *compiler, const ls_world_def *world)
{
    ls_pack *pack = &compiler->pack;
    LS_EACH_ROW(world->placements, row) {
        pack->block[pack->placement[row].block].members.count++;
    }
    LS_EACH_ROW(world->blocks, row) {
        reserve_links(compiler, &pack->block[row].members);
    }
    LS_EACH_ROW(world->placements, row) {
        ls_span *members = &pack->block[pack->placement[row].block].members;
        pack->link[members->first + members->count++].placement = row;
    }
}

/* The box in which a player matters to a region. False if players never do. */
static bool reach_of(const ls_pack *pack, int32_t region, ls_vec *low, ls_vec *high)
{
    const ls_region_def *def = &pack->region[region];
    ls_fixed reach = def->radius + pack->block[def->block].margin + LS_ONE;
    *low = (ls_vec){LS_MAX(def->low.x - reach, -LS_EXTENT), LS_MAX(def->low.y - reach, -LS_EXTENT)};
    *high =
        (ls_vec){LS_MIN(def->high.x + reach, LS_EXTENT), LS_MIN(def->high.y + reach, LS_EXTENT)};
    return def->group || def->block;
}

/* Counts each region in the cells that it reaches, and if `fill` lists it there too. */
static int64_t spread(ls_pack *pack, const ls_world_def *world, ls_span regions, bool fill)
{
    ls_fixed size = LS_FIXED(world->cell_metres);
    int64_t links = 0;
    LS_EACH_ROW(regions, region) {
        ls_vec low, high;
        if (!reach_of(pack, region, &low, &high))
            continue;
        low = ls_vec_sub(low, world->grid_origin);
        high = ls_vec_sub(high, world->grid_origin);
        for (int32_t y = low.y / size; y <= high.y / size; y++) {
            for (int32_t x = low.x / size; x <= high.x / size; x++, links++) {
                ls_span *list =
                    &pack->cell[world->cells.first + y * world->grid_columns + x].regions;
                if (fill)
                    pack->link[list->first + list->count].region = region;
                list->count++;
            }
        }
    }
    return links;
}

static bool make_grid(ls_compiler *compiler, ls_world_def *world, ls_span regions)
{
    ls_vec least = {LS_EXTENT, LS_EXTENT}, most = {-LS_EXTENT, -LS_EXTENT}, low, high;
    LS_EACH_ROW(regions, region) {
        if (!reach_of(&compiler->pack, region, &low, &high))
            continue;
        least = (ls_vec){LS_MIN(least.x, low.x), LS_MIN(least.y, low.y)};
        most = (ls_vec){LS_MAX(most.x, high.x), LS_MAX(most.y, high.y)};
    }
    if (least.x > most.x)
        return true;
    int32_t width = (most.x - least.x) / LS_ONE, depth = (most.y - least.y) / LS_ONE;
    world->grid_origin = least;
    world->cell_metres = LS_MAX(LS_MAX(width, depth) / LS_GRID_SIDE + 1, SMALLEST_CELL_METRES);
    world->grid_columns = width / world->cell_metres + 1;
    world->cells = (ls_span){ls_rows_of(compiler, LS_PACK_cell),
                             world->grid_columns * (depth / world->cell_metres + 1)};
    for (int32_t i = 0; i < world->cells.count; i++)
        ls_append(compiler, LS_PACK_cell, NULL);
    if (spread(&compiler->pack, world, regions, false) > MOST_LINKS)
        return false;
    LS_EACH_ROW(world->cells, cell) {
        reserve_links(compiler, &compiler->pack.cell[cell].regions);
    }
    spread(&compiler->pack, world, regions, true);
    return true;
}

void ls_read_blocks(const ls_scope *scope, const ls_node *blocks)
{
    ls_compiler *compiler = scope->compiler;
    ls_world_def *world = ls_world_in(scope);
    int32_t first_region = ls_rows_of(compiler, LS_PACK_region) - world->regions.count;
    int32_t first = ls_append(compiler, LS_PACK_block, NULL);
    LS_EACH_MEMBER(block, blocks) {
        if (ls_is_own_name(block))
            read_block(compiler, block);
    }
    ls_span drawn = ls_span_since(compiler, LS_PACK_block, first);
    LS_EACH_ROW(world->placements, row) {
        compiler->pack.placement[row].block =
            block_for(compiler, drawn, &compiler->pack.placement[row]);
    }
    world->blocks = ls_span_since(compiler, LS_PACK_block, first);
    list_members(compiler, world);
    if (!make_grid(compiler, world, ls_span_since(compiler, LS_PACK_region, first_region)))
        ls_fault(compiler->definitions[LS_PACK_world].at[scope->world - 1].node,
                 "too many of this world's regions and blocks overlap; use fewer, or smaller ones");
}
