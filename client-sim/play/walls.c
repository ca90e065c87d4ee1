/* Walls. Four in a row that close a small upright rectangle are drawn as a house. */
#include "base/memory.h"
#include "play/draw.h"

static const float LARGEST_HOUSE_M = 12;

static ls_point end_of(const ls_screen *screen, const cJSON *wall, int end)
{
    return ls_project(screen, ls_get_float_at(wall, 2 * end), ls_get_float_at(wall, 2 * end + 1));
}

/* False if `wall` starts none. */
static bool read_house(const ls_screen *screen, const cJSON *wall, SDL_FRect *plot)
{
    ls_point corners[4], at = end_of(screen, wall, 0);
    const cJSON *first = wall;
    for (int i = 0; i < 4; i++, wall = wall->next) {
        if (!wall)
            return false;
        ls_point from = end_of(screen, wall, 0), to = end_of(screen, wall, 1);
        if (from.x != at.x || from.y != at.y || (from.x == to.x) == (from.y == to.y))
            return false;
        corners[i] = at = to;
    }
    ls_point a = corners[3], b = corners[1];
    *plot = (SDL_FRect){fminf(a.x, b.x), fminf(a.y, b.y), fabsf(a.x - b.x), fabsf(a.y - b.y)};
    float m = screen->camera.metre;
    ls_point start = end_of(screen, first, 0);
    bool closed = at.x == start.x && at.y == start.y;
    bool fits = fminf(plot->w, plot->h) >= 3 * m && fmaxf(plot->w, plot->h) <= LARGEST_HOUSE_M * m;
    return closed && fits;
}

static void draw_roof(const ls_canvas *canvas, SDL_FRect roof, float m, SDL_Color tiles)
{
    float ridge = roof.y + roof.h * 0.42f;
    ls_paint_box(canvas, roof, 0.15f * m, ls_mixed(tiles, LS_DARK, 0.25f));
    ls_paint_box(canvas, (SDL_FRect){roof.x, roof.y, roof.w, ridge - roof.y}, 0.15f * m, tiles);
    for (int i = 1; (float)i * 0.6f * m < roof.w; i++)
        ls_paint_box(canvas, (SDL_FRect){roof.x + (float)i * 0.6f * m, roof.y, 0.06f * m, roof.h},
                     0, ls_faded(LS_DARK, 0.18f));
    ls_paint_line(canvas, (ls_point){roof.x, ridge}, (ls_point){roof.x + roof.w, ridge}, 0.3f * m,
                  ls_mixed(tiles, LS_INK, 0.2f));
}

static void draw_house(const ls_screen *screen, SDL_FRect plot, SDL_Color tiles)
{
    const ls_canvas *canvas = &screen->canvas;
    float m = screen->camera.metre, front = 1.7f * m, foot = plot.y + plot.h;
    ls_paint_box(canvas,
                 (SDL_FRect){plot.x + 0.3f * m, plot.y + 0.4f * m, plot.w + 0.4f * m, plot.h},
                 0.3f * m, ls_faded(LS_DARK, 0.22f));
    ls_paint_box(canvas, plot, 0.08f * m, LS_RGB(0xe6d9bc));
    ls_paint_box(canvas, (SDL_FRect){plot.x, foot - 0.25f * m, plot.w, 0.25f * m}, 0,
                 LS_RGB(0x8b8a84));
    for (int i = 1; i <= 3; i++) {
        bool door = i == 2;
        SDL_FRect opening = {plot.x + plot.w * (float)i / 4 - 0.4f * m, foot - 1.2f * m, 0.8f * m,
                             (door ? 1.2f : 0.6f) * m};
        ls_paint_box(canvas, opening, 0.08f * m, door ? LS_RGB(0x6b4728) : LS_RGB(0x4f6578));
    }
    ls_paint_box(canvas, (SDL_FRect){plot.x, foot - front, plot.w, 0.35f * m}, 0,
                 ls_faded(LS_DARK, 0.25f));
    draw_roof(canvas,
              (SDL_FRect){plot.x - 0.3f * m, plot.y - 0.3f * m, plot.w + 0.6f * m,
                          plot.h - front + 0.3f * m},
              m, tiles);
}

static bool is_of_house(const cJSON *wall, const cJSON *first)
{
    return first &&
           (wall == first->next || wall == first->next->next || wall == first->next->next->next);
}

static SDL_Color tiles_of(const cJSON *first)
{
    float noise = ls_noise((int)ls_get_float_at(first, 0), (int)ls_get_float_at(first, 1), 0);
    return noise < 0.5f ? LS_RGB(0x5d7f99) : LS_RGB(0xbb5f48);
}

/* Wide enough that a house in sight has all its walls in it. */
static ls_area area_in_sight(const ls_screen *screen)
{
    const ls_camera *camera = &screen->camera;
    float across = screen->canvas.width / 2 / camera->metre + LARGEST_HOUSE_M + 2,
          down = screen->canvas.height / 2 / camera->metre + LARGEST_HOUSE_M + 2;
    return (ls_area){camera->x - across, camera->y - down, camera->x + across, camera->y + down};
}

void ls_draw_walls(const ls_screen *screen)
{
    static const struct {
        float right, down, width;
        SDL_Color color;
    } coats[] = {
        {0.16f, 0.24f, 0.6f, {17, 23, 30, 56}},
        {0, 0, 0.56f, {84, 90, 97, 255}},
        {0, -0.2f, 0.56f, {84, 90, 97, 255}},
        {0, -0.32f, 0.46f, {178, 181, 178, 255}},
    };
    float m = screen->camera.metre;
    for (size_t i = 0; i < LS_COUNT(coats); i++) {
        float right = coats[i].right * m, down = coats[i].down * m;
        ls_wall_cursor near = {screen->scene, area_in_sight(screen)};
        for (const cJSON *wall, *house = NULL; (wall = ls_next_wall(&near));) {
            SDL_FRect plot;
            if (is_of_house(wall, house))
                continue;
            house = read_house(screen, wall, &plot) ? wall : NULL;
            if (!house)
                ls_paint_line(&screen->canvas, ls_shifted(end_of(screen, wall, 0), right, down),
                              ls_shifted(end_of(screen, wall, 1), right, down), coats[i].width * m,
                              coats[i].color);
            else if (i == 0)
                draw_house(screen, plot, tiles_of(house));
        }
    }
}
