/* The ground. A map has no art, so a region is painted as the terrain that its name
 * mentions, and what grows there follows from the place alone. */
#include "base/memory.h"
#include "play/draw.h"

typedef void decoration(const ls_screen *screen, ls_point at, float chance);

typedef struct terrain {
    const char *words;
    uint32_t color, edge;
    decoration *decorate;
} terrain;

static void grass(const ls_screen *screen, ls_point at, float chance)
{
    const ls_canvas *canvas = &screen->canvas;
    float m = screen->camera.metre;
    if (chance < 0.06f) {
        SDL_Color petals = chance < 0.03f ? LS_RGB(0xe9efd9) : LS_RGB(0xe8d27c);
        ls_paint_disc(canvas, at, 0.05f * m, petals);
        ls_paint_disc(canvas, ls_shifted(at, 0.2f * m, 0.1f * m), 0.04f * m, petals);
    } else if (chance < 0.5f) {
        SDL_Color blade = chance < 0.3f ? LS_RGB(0x4f8a4a) : LS_RGB(0x5d9954);
        for (int i = -1; i <= 1; i++)
            ls_paint_line(canvas, ls_shifted(at, (float)i * 0.06f * m, 0),
                          ls_shifted(at, (float)i * 0.13f * m, (i ? -0.14f : -0.2f) * m), 0.04f * m,
                          blade);
    }
}

static void ripple(const ls_screen *screen, ls_point at, float chance)
{
    float m = screen->camera.metre, phase = sinf((float)screen->scene->time_s * 1.4f + chance * 40);
    if (chance < 0.6f)
        ls_paint_line(&screen->canvas, ls_shifted(at, (phase * 0.1f - 0.2f) * m, 0),
                      ls_shifted(at, (phase * 0.1f + 0.2f) * m, 0), 0.06f * m,
                      ls_faded(LS_RGB(0xcdeaf7), 0.3f + 0.2f * phase));
}

static void pebble(const ls_screen *screen, ls_point at, float chance)
{
    float size = (0.06f + chance * 0.2f) * screen->camera.metre;
    if (chance < 0.5f)
        ls_paint_oval(&screen->canvas, at, size, size * 0.65f, ls_faded(LS_DARK, 0.13f));
}

static void bush(const ls_screen *screen, ls_point at, float chance)
{
    const ls_canvas *canvas = &screen->canvas;
    float size = (0.45f + chance) * screen->camera.metre;
    if (chance > 0.42f)
        return;
    ls_paint_oval(canvas, ls_shifted(at, size * 0.2f, size * 0.45f), size * 1.1f, size * 0.8f,
                  ls_faded(LS_DARK, 0.2f));
    ls_paint_disc(canvas, at, size, ls_mixed(LS_RGB(0x2a5c3a), LS_RGB(0x3c7040), chance * 2));
    ls_paint_disc(canvas, ls_shifted(at, -size * 0.2f, -size * 0.25f), size * 0.62f,
                  ls_mixed(LS_RGB(0x377347), LS_RGB(0x4f8a4c), chance * 2));
}

static void crop(const ls_screen *screen, ls_point at, float chance)
{
    float m = screen->camera.metre;
    for (int i = -1; i <= 1; i++)
        ls_paint_line(&screen->canvas, ls_shifted(at, (float)i * 0.2f * m, 0),
                      ls_shifted(at, (float)i * 0.24f * m, (-0.25f - chance * 0.15f) * m),
                      0.06f * m, LS_RGB(0xdcc76e));
}

static void lawn(const ls_screen *screen, ls_point at, float chance)
{
    if (chance < 0.42f)
        grass(screen, at, chance < 0.14f ? chance * 0.4f : 0.4f);
    else
        pebble(screen, at, (chance - 0.42f) * 3);
}

static const terrain meadow = {"", 0x64a059, 0x64a059, grass};
static const terrain terrains[] = {
    {"road path trail bridge", 0xd1b98a, 0xa9ab72, pebble},
    {"water river lake pond stream", 0x4a9fcc, 0xcfc793, ripple},
    {"forest wood grove", 0x4b854c, 0x579352, bush},
    {"field farm", 0xb09a55, 0x8a9a55, crop},
    {"village town", 0x82b366, 0x73aa60, lawn},
    {"camp yard", 0xbfa87c, 0x98a66c, pebble},
    {"rock cave mine ruin quarry lair", 0x969b98, 0x7d9c78, pebble},
};

static const terrain *terrain_of(const cJSON *region)
{
    for (size_t i = 0; i < LS_COUNT(terrains); i++)
        if (ls_contains_any(ls_get_string(region, "name"), terrains[i].words))
            return &terrains[i];
    return NULL;
}

/* A polygon, or one corner, grown by a radius. */
typedef struct patch {
    const terrain *terrain;
    ls_point corners[LS_MAX_CORNERS];
    int count;
    float radius;
} patch;

static bool read_patch(const cJSON *region, ls_projection to, patch *out)
{
    out->terrain = terrain_of(region);
    out->radius = ls_get_float(region, "radius", 0) * to.metre;
    out->count = 0;
    for (const cJSON *point = ls_get_first(region, "points");
         out->terrain && point && out->count < LS_MAX_CORNERS; point = point->next)
        out->corners[out->count++] = ls_shifted(to.origin, ls_get_float_at(point, 0) * to.metre,
                                                -ls_get_float_at(point, 1) * to.metre);
    return out->count > 0;
}

static void paint_border(const ls_canvas *canvas, const patch *area, float reach, SDL_Color color)
{
    for (int i = 0; i < area->count; i++)
        ls_paint_line(canvas, area->corners[i], area->corners[(i + 1) % area->count], 2 * reach,
                      color);
}

void ls_draw_terrain(const ls_canvas *canvas, const cJSON *map, ls_projection to)
{
    patch area;
    for (const cJSON *region = ls_get_first(map, "regions"); region; region = region->next) {
        if (!read_patch(region, to, &area))
            continue;
        paint_border(canvas, &area, area.radius + 0.55f * to.metre, LS_RGB(area.terrain->edge));
        paint_border(canvas, &area, area.radius + 0.3f * to.metre, LS_RGB(area.terrain->color));
        ls_paint_polygon(canvas, area.corners, area.count, LS_RGB(area.terrain->color));
    }
}

static bool patch_holds(const patch *area, ls_point at)
{
    bool inside = false;
    for (int i = 0; i < area->count; i++) {
        ls_point a = area->corners[i], b = area->corners[(i + 1) % area->count];
        if (area->radius > 0 && hypotf(at.x - a.x, at.y - a.y) < area->radius)
            return true;
        if ((a.y > at.y) != (b.y > at.y) && at.x < a.x + (at.y - a.y) / (b.y - a.y) * (b.x - a.x))
            inside = !inside;
    }
    return inside;
}

/* The squares of the world, `side` metres each, that are on the canvas or next to it. */
typedef struct squares {
    int left, top, columns, rows;
    float side;
} squares;

static squares squares_in_sight(const ls_screen *screen, float side)
{
    const ls_camera *camera = &screen->camera;
    int columns = (int)(screen->canvas.width / camera->metre / side) + 4;
    int rows = (int)(screen->canvas.height / camera->metre / side) + 4;
    return (squares){(int)floorf(camera->x / side) - columns / 2,
                     (int)floorf(camera->y / side) + rows / 2, columns, rows, side};
}

/* A spot in the square, always the same one, and a number to go with it. */
static ls_point spot_in(const ls_screen *screen, const squares *grid, int index, float *chance)
{
    int x = grid->left + index % grid->columns, y = grid->top - index / grid->columns;
    *chance = ls_noise(x, y, 1);
    return ls_project(screen, ((float)x + ls_noise(x, y, 2)) * grid->side,
                      ((float)y + ls_noise(x, y, 3)) * grid->side);
}

static void mottle(const ls_screen *screen)
{
    squares grid = squares_in_sight(screen, 5);
    for (int i = 0; i < grid.columns * grid.rows; i++) {
        float chance;
        ls_point at = spot_in(screen, &grid, i, &chance);
        float size = (1.2f + 1.6f * chance) * screen->camera.metre;
        SDL_Color tint = chance < 0.5f ? LS_RGB(0xf2f7b8) : LS_RGB(0x17402e);
        ls_paint_oval(&screen->canvas, at, size, size * 0.55f, ls_faded(tint, 0.055f));
    }
}

static void decorate(const ls_screen *screen, ls_projection to, SDL_FRect land)
{
    squares grid = squares_in_sight(screen, 1.7f);
    int count = grid.columns * grid.rows;
    const terrain **found = ls_alloc((size_t)count, sizeof(const terrain *));
    patch area;
    float chance;
    for (const cJSON *region = ls_get_first(screen->scene->map, "regions"); region;
         region = region->next) {
        if (!read_patch(region, to, &area))
            continue;
        for (int i = 0; i < count; i++)
            if (patch_holds(&area, spot_in(screen, &grid, i, &chance)))
                found[i] = area.terrain;
    }
    for (int i = 0; i < count; i++) {
        ls_point at = spot_in(screen, &grid, i, &chance);
        if (ls_box_holds(land, at))
            (found[i] ? found[i] : &meadow)->decorate(screen, at, chance);
        else
            bush(screen, at, chance * 0.6f);
    }
    free(found);
}

void ls_draw_ground(const ls_screen *screen)
{
    const ls_canvas *canvas = &screen->canvas;
    const cJSON *bounds = ls_get_item(screen->scene->map, "bounds");
    SDL_FRect land = {-100, -100, canvas->width + 200, canvas->height + 200};
    if (bounds) {
        ls_point low = ls_project(screen, ls_get_float_at(bounds, 0), ls_get_float_at(bounds, 3));
        ls_point high = ls_project(screen, ls_get_float_at(bounds, 2), ls_get_float_at(bounds, 1));
        land = (SDL_FRect){low.x, low.y, high.x - low.x, high.y - low.y};
    }
    ls_projection to = {ls_project(screen, 0, 0), screen->camera.metre};
    ls_paint_box(canvas, land, 0, LS_RGB(meadow.color));
    ls_draw_terrain(canvas, screen->scene->map, to);
    mottle(screen);
    decorate(screen, to, land);
}
