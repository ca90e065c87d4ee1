/* Painted walls, against the cells that they were painted in. */
#include <math.h>

#include "builtin/sim/creature/walls.h"
#include "builtin/sim/fixture.h"

/* A tile is 48 pixels, which no power of two divides into metres, and has four quarters. */
enum { SIDE = 7, QUARTERS = 2 * SIDE, WALL = 1, CORNER, HALF };

#define TILESET                                                                               \
    "{'firstgid': 1, 'tilewidth': 48, 'tileheight': 48, 'tiles': [{'id': 0, 'type': 'wall'}," \
    "{'id': 1, 'objectgroup': {'objects': [{'x': 24, 'width': 24, 'height': 24}]}},"          \
    "{'id': 2, 'objectgroup': {'objects': [{'polygon': [{}, {'y': 48}, {'x': 24, 'y': 48}, "  \
    "{'x': 24}]}]}}, {'id': 3, 'objectgroup': {'objects': [{'polyline': [{}, {'x': 48, 'y': " \
    "48}]}]}}]}"

static void start_map(const char *layers)
{
    ls_buffer map = {0};
    ls_print(
        &map,
        "{'orientation': 'orthogonal', 'tilewidth': 48, 'tileheight': 48, 'tilesets': [" TILESET
        "], 'layers': [%s]}",
        layers);
    write_file("m.tmj", ls_buffer_text(&map));
    write_world("w", "'tiled': {'map': 'm.tmj'}");
    start("w", 1);
    ls_buffer_free(&map);
}

/* Undoes the flips, last first, to find the quarter of the tile's own image. */
static bool quarter_is_solid(uint32_t gid, uint32_t x, uint32_t y)
{
    x ^= gid >> 31;
    y ^= gid >> 30 & 1;
    uint32_t own_x = gid >> 29 & 1 ? y : x, own_y = gid >> 29 & 1 ? x : y, tile = gid & 0xff;
    return tile == WALL || (tile == CORNER && own_x == 1 && own_y == 0) ||
           (tile == HALF && own_x == 0);
}

static ls_vec middle_of(int x, int y)
{
    return (ls_vec){(2 * x + 1) * LS_ONE / 4, -(2 * y + 1) * LS_ONE / 4};
}

TEST_EACH(a_wall_stands_exactly_where_solid_meets_open, 12)
{
    bool solid[QUARTERS + 2][QUARTERS + 2] = {0}; /* with an open rim */
    uint32_t state = 2654435761U * (_i + 1), layer_count = 1 + _i % 2;
    ls_buffer layers = {0};
    for (uint32_t layer = 0; layer < layer_count; layer++) {
        ls_print(&layers, "%s{'type': 'tilelayer', 'width': %d, 'height': %d, 'data': [",
                 layer ? "," : "", SIDE, SIDE);
        for (int cell = 0; cell < SIDE * SIDE; cell++) {
            state = state * 1664525 + 1013904223;
            uint32_t gid = (state & 0xe0000000) | (state >> 20) % (HALF + 1);
            ls_print(&layers, "%s%u", cell ? "," : "", gid);
            for (int quarter = 0; quarter < 4; quarter++)
                solid[1 + cell / SIDE * 2 + quarter / 2][1 + cell % SIDE * 2 + quarter % 2] |=
                    quarter_is_solid(gid, quarter % 2, quarter / 2);
        }
        ls_print(&layers, "]}");
    }
    start_map(ls_buffer_text(&layers));
    for (int y = 0; y <= QUARTERS; y++) {
        for (int x = 0; x <= QUARTERS; x++) {
            for (int down = 0; down < 2; down++) {
                bool here = solid[y][x], there = solid[y + down][x + !down];
                bool clear = ls_line_is_clear(sim, middle_of(x - 1, y - 1),
                                              middle_of(x - 1 + !down, y - 1 + down));
                /* Where layers overlap, a line may remain inside the solid, out of all reach. */
                if (layer_count == 1 || !here || !there)
                    ck_assert_msg(clear == (here == there), "at quarter %d, %d", x - 1, y - 1);
            }
        }
    }
    ls_buffer_free(&layers);
}

TEST(a_block_of_tiles_is_four_lines_across_chunks_and_kinds_of_tile)
{
    start_map("{'type': 'tilelayer', 'chunks': ["
              "{'x': -2, 'y': 0, 'width': 2, 'height': 2, 'data': [1, 1, 1, 1]},"
              "{'x': 0, 'y': 0, 'width': 2, 'height': 2, 'data': [1, 3, 1, 3]}]}");
    ck_assert_int_eq(sim->world->walls.count, 4);
}

TEST(a_slope_of_tiles_is_one_line)
{
    start_map("{'type': 'tilelayer', 'width': 3, 'height': 3, 'data': [4,0,0, 0,4,0, 0,0,4]}");
    ck_assert_int_eq(sim->world->walls.count, 1);
    ls_wall_def wall = sim->pack->wall[sim->world->walls.first];
    ck_assert(wall.from.x == 0 && wall.to.x == LS_FIXED(3) && wall.to.y == LS_FIXED(-3));
}

TEST(a_player_slides_along_a_wall_that_is_a_kilometre_long)
{
    ls_buffer layer = {0};
    ls_print(&layer, "{'type': 'tilelayer', 'width': 1000, 'height': 1, 'data': [1");
    for (int x = 1; x < 1000; x++)
        ls_print(&layer, ",1");
    ls_print(&layer, "]}");
    start_map(ls_buffer_text(&layer));
    run("tp 700 -1.5");
    held[0] = WALK(2);
    step(60);
    ck_assert_double_eq_tol(metres(sim->entity[0].at.y), -1.4, 0.01);
    ck_assert_double_gt(fabs(metres(sim->entity[0].at.x) - 700), 3);
    ls_buffer_free(&layer);
}
