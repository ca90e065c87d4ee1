#include "builtin/sim/creature/walls.h"

#include "base/memory.h"

enum {
    SMALLEST_CELL_BITS = 18, /* 4 m */
    MOST_STRIDES = 64,
    PUSH_ROUNDS = 3,
    SPOT_TRIES = 24,
};

/* How deep rounding may leave a body in a wall. */
#define SKIN LS_MILLI(5)

typedef struct box {
    ls_vec low, high;
} box;

/* Square cells over a world's walls, each with the walls whose boxes touch it. */
typedef struct ls_wall_grid {
    box area;
    int cell_bits;
    int32_t columns, rows;
    int32_t *first; /* of each cell's entries, and one past the last cell's */
    int32_t *entries;
} ls_wall_grid;

static box box_of(ls_vec a, ls_vec b, ls_fixed margin)
{
    return (box){{LS_MIN(a.x, b.x) - margin, LS_MIN(a.y, b.y) - margin},
                 {LS_MAX(a.x, b.x) + margin, LS_MAX(a.y, b.y) + margin}};
}

static bool box_touches(const box *area, ls_vec a, ls_vec b)
{
    return LS_MAX(a.x, b.x) >= area->low.x && LS_MIN(a.x, b.x) <= area->high.x &&
           LS_MAX(a.y, b.y) >= area->low.y && LS_MIN(a.y, b.y) <= area->high.y;
}

static ls_vec clamp_to(ls_vec point, ls_vec low, ls_vec high)
{
    return (ls_vec){LS_CLAMP(point.x, low.x, high.x), LS_CLAMP(point.y, low.y, high.y)};
}

static ls_vec cell_of(const ls_wall_grid *grid, ls_vec point)
{
    ls_vec offset = ls_vec_sub(clamp_to(point, grid->area.low, grid->area.high), grid->area.low);
    return (ls_vec){offset.x >> grid->cell_bits, offset.y >> grid->cell_bits};
}

static box cells_of(const ls_wall_grid *grid, box area)
{
    return (box){cell_of(grid, area.low), cell_of(grid, area.high)};
}

static int64_t size_of(box cells)
{
    return (int64_t)(cells.high.x - cells.low.x + 1) * (cells.high.y - cells.low.y + 1);
}

/* Takes the smallest cells with which the grid's size stays in proportion to the walls'. */
static void choose_cells(ls_wall_grid *grid, const ls_pack *pack, ls_span walls)
{
    for (grid->cell_bits = SMALLEST_CELL_BITS;; grid->cell_bits++) {
        int64_t size = size_of(cells_of(grid, grid->area));
        LS_EACH_IN(pack, wall, walls, wall) {
            size += size_of(cells_of(grid, box_of(wall->from, wall->to, 0)));
        }
        if (size <= 128 * (int64_t)LS_MIN(walls.count, 1024) + 8 * (int64_t)walls.count)
            break;
    }
    ls_vec last = cell_of(grid, grid->area.high);
    grid->columns = last.x + 1;
    grid->rows = last.y + 1;
}

/* Counts each cell's walls, or, once there is room for the entries, files them from the back. */
static void file_walls(ls_wall_grid *grid, const ls_pack *pack, ls_span walls)
{
    LS_EACH_IN(pack, wall, walls, wall) {
        box cells = cells_of(grid, box_of(wall->from, wall->to, 0));
        for (int32_t y = cells.low.y; y <= cells.high.y; y++)
            for (int32_t x = cells.low.x; x <= cells.high.x; x++) {
                int32_t *first = &grid->first[y * grid->columns + x];
                if (grid->entries)
                    grid->entries[--*first] = (int32_t)(wall - pack->wall);
                else
                    ++*first;
            }
    }
}

static void build_grid(ls_wall_grid *grid, const ls_pack *pack, ls_span walls)
{
    grid->area = box_of(pack->wall[walls.first].from, pack->wall[walls.first].to, 0);
    LS_EACH_IN(pack, wall, walls, wall) {
        box own = box_of(wall->from, wall->to, 0);
        grid->area = (box){box_of(grid->area.low, own.low, 0).low,
                           box_of(grid->area.high, own.high, 0).high};
    }
    choose_cells(grid, pack, walls);
    int32_t cells = grid->columns * grid->rows;
    grid->first = ls_alloc((size_t)cells + 1, sizeof *grid->first);
    file_walls(grid, pack, walls);
    for (int32_t cell = 1; cell <= cells; cell++)
        grid->first[cell] += grid->first[cell - 1];
    grid->entries = ls_alloc((size_t)grid->first[cells], sizeof *grid->entries);
    file_walls(grid, pack, walls);
}

bool ls_walls_open(ls_pack *pack, ls_error *error)
{
    pack->wall_grids = ls_alloc((size_t)pack->count[LS_PACK_world], sizeof(ls_wall_grid));
    int32_t unclaimed = pack->count[LS_PACK_wall];
    LS_EACH_DEF(pack, world, world) {
        if ((unclaimed -= world->walls.count) < 0)
            return LS_FAIL(error, "the content pack is damaged: its worlds share walls");
        if (world->walls.count)
            build_grid(&pack->wall_grids[world - pack->world], pack, world->walls);
    }
    return true;
}

void ls_walls_close(ls_pack *pack)
{
    for (int32_t world = 0; pack->wall_grids && world < pack->count[LS_PACK_world]; world++) {
        free(pack->wall_grids[world].first);
        free(pack->wall_grids[world].entries);
    }
    free(pack->wall_grids);
}

/* A body's way from one point to another. */
typedef struct way {
    ls_vec from, to;
    ls_fixed radius;
    ls_wall_def met; /* the wall that passed a test */
    int32_t seen, tested;
} way;

typedef bool wall_test(way *path, ls_vec a, ls_vec b);

static inline bool try_wall(way *path, const box *area, ls_wall_def wall, wall_test *test)
{
    path->seen++;
    if (!box_touches(area, wall.from, wall.to) || !test(path, wall.from, wall.to))
        return false;
    path->met = wall;
    return true;
}

/* Tries the walls and barriers near the way, some more than once, until one passes the test. */
__attribute__((always_inline)) static inline bool any_wall(const ls_sim *sim, way *path,
                                                           wall_test *test)
{
    if (sim->world->walls.count == 0 && LS_LIVE_ROWS(sim, barrier) == 0)
        return false;
    const box area = box_of(path->from, path->to, path->radius);
    LS_EACH(sim, barrier, barrier) {
        if (try_wall(path, &area, (ls_wall_def){barrier->from, barrier->to}, test))
            return true;
    }
    const ls_wall_grid *grid = &sim->pack->wall_grids[sim->world - sim->pack->world];
    if (!grid->first || !box_touches(&area, grid->area.low, grid->area.high))
        return false;
    box cells = cells_of(grid, area);
    for (int32_t y = cells.low.y; y <= cells.high.y; y++) {
        const int32_t *row = &grid->first[y * grid->columns];
        for (int32_t entry = row[cells.low.x]; entry < row[cells.high.x + 1]; entry++) {
            if (try_wall(path, &area, sim->pack->wall[grid->entries[entry]], test))
                return true;
        }
    }
    return false;
}

static bool is_near(way *path, ls_vec a, ls_vec b)
{
    (void)path, (void)a, (void)b;
    return true;
}

static bool meets(way *path, ls_vec a, ls_vec b)
{
    return ls_segments_meet(path->from, path->to, a, b);
}

/* One who was put exactly on a wall may step off it, to either side. */
static bool crosses(way *path, ls_vec a, ls_vec b)
{
    return meets(path, a, b) && !ls_segments_meet(path->from, path->from, a, b);
}

static bool is_closer(ls_vec point, ls_vec a, ls_vec b, ls_fixed radius)
{
    return ls_distance_squared(point, ls_nearest_on_segment(a, b, point)) <
           ls_squared(LS_MAX(radius - SKIN, 0));
}

/* True only if the whole wall lies to one side of the way, and out of the body's reach. */
static bool lies_aside(const way *path, ls_vec a, ls_vec b)
{
    ls_vec along = ls_vec_sub(path->to, path->from);
    int64_t margin = path->radius * (llabs(along.x) + llabs(along.y));
    int64_t first = ls_cross(along, ls_vec_sub(a, path->from)),
            second = ls_cross(along, ls_vec_sub(b, path->from));
    return LS_MIN(first, second) > margin || LS_MAX(first, second) < -margin;
}

static bool brushes(way *path, ls_vec a, ls_vec b)
{
    if (lies_aside(path, a, b))
        return false;
    path->tested++;
    return meets(path, a, b) || is_closer(path->from, a, b, path->radius) ||
           is_closer(path->to, a, b, path->radius) ||
           is_closer(a, path->from, path->to, path->radius) ||
           is_closer(b, path->from, path->to, path->radius);
}

/* True where a gap is too narrow. One who starts in a wall, as when a door shuts, may still move.
 */
static bool wedges(way *path, ls_vec a, ls_vec b)
{
    return crosses(path, a, b) ||
           (is_closer(path->to, a, b, path->radius) && !is_closer(path->from, a, b, path->radius));
}

static bool pushes_back(way *path, ls_vec a, ls_vec b)
{
    if (!is_closer(path->to, a, b, path->radius))
        return false;
    ls_vec nearest = ls_nearest_on_segment(a, b, path->to), out = ls_vec_sub(path->to, nearest);
    ls_fixed depth = ls_distance(path->to, nearest);
    if (depth == 0)
        return false;
    ls_vec normal = {ls_fixed_div(out.x, depth), ls_fixed_div(out.y, depth)};
    path->to = ls_vec_add(nearest, (ls_vec){ls_fixed_mul(normal.x, path->radius),
                                            ls_fixed_mul(normal.y, path->radius)});
    return true;
}

bool ls_line_is_clear(const ls_sim *sim, ls_vec from, ls_vec to)
{
    return !any_wall(sim, &(way){from, to, 0}, meets);
}

bool ls_way_is_clear(const ls_sim *sim, ls_vec from, ls_vec to, ls_fixed radius)
{
    return !any_wall(sim, &(way){from, to, radius}, brushes);
}

ls_way_test ls_test_way(const ls_sim *sim, ls_vec from, ls_vec to, ls_fixed radius)
{
    way path = {from, to, radius};
    bool blocked = any_wall(sim, &path, brushes);
    return (ls_way_test){blocked, path.met, path.seen, path.tested};
}

ls_vec ls_on_ground(const ls_sim *sim, ls_vec point)
{
    return clamp_to(point, sim->world->low, sim->world->high);
}

static ls_vec stride(const ls_sim *sim, ls_vec from, ls_vec step, ls_fixed radius)
{
    way path = {from, ls_vec_add(from, step), radius};
    for (int round = 0; round < PUSH_ROUNDS && any_wall(sim, &path, pushes_back); round++)
        continue;
    path.to = ls_on_ground(sim, path.to);
    return any_wall(sim, &path, wedges) ? from : path.to;
}

ls_vec ls_slide(const ls_sim *sim, ls_vec from, ls_vec step, ls_fixed radius)
{
    way whole = {from, ls_on_ground(sim, ls_vec_add(from, step)), radius};
    if (!any_wall(sim, &whole, is_near))
        return whole.to;
    /* A stride shorter than the radius ends on the near side of any wall that it runs into. */
    int32_t strides = LS_MIN(1 + (abs(step.x) + abs(step.y)) / (radius * 3 / 4 + 1), MOST_STRIDES);
    for (; strides > 0; strides--) {
        ls_vec part = ls_vec_scale(step, 1, strides);
        from = stride(sim, from, part, radius);
        step = ls_vec_sub(step, part);
    }
    return from;
}

static bool is_taken(const ls_sim *sim, ls_vec spot, ls_fixed radius)
{
    LS_EACH(sim, entity, entity) {
        ls_fixed theirs = entity->template ? sim->pack->template[entity->template].radius : radius;
        if (entity->kind <= LS_INTERACTABLE && ls_within(entity->at, spot, radius + theirs))
            return true;
    }
    return false;
}

ls_vec ls_free_spot(ls_sim *sim, ls_vec centre, ls_fixed range, ls_fixed radius)
{
    ls_vec crowded = centre;
    for (int tries = 0; tries < SPOT_TRIES; tries++) {
        ls_angle direction = ls_draw(sim, LS_FULL_TURN);
        /* The root spreads the spots evenly over the disc, and keeps them just inside it. */
        uint64_t share = (uint64_t)ls_draw(sim, LS_ONE - 16);
        ls_fixed distance = ls_scale(range, (int32_t)ls_root(share * LS_ONE), LS_ONE);
        ls_vec spot = ls_on_ground(sim, ls_ahead(centre, direction, distance));
        if (!ls_way_is_clear(sim, spot, spot, radius) ||
            any_wall(sim, &(way){centre, spot, 0}, crosses))
            continue;
        if (!is_taken(sim, spot, radius))
            return spot;
        crowded = spot;
    }
    return crowded;
}
