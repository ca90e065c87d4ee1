/* The icons of the interaction list. Each is about 16 points across. */
#include "base/memory.h"
#include "play/draw.h"

static void speech(const ls_canvas *canvas, ls_point c, SDL_Color color)
{
    ls_paint_box(canvas, (SDL_FRect){c.x - 8, c.y - 7, 16, 11}, 4, color);
    ls_paint_polygon(canvas, (ls_point[]){{c.x - 4, c.y}, {c.x + 3, c.y + 2}, {c.x - 5, c.y + 8}},
                     3, color);
}

static void gem(const ls_canvas *canvas, ls_point c, SDL_Color color)
{
    ls_paint_polygon(canvas,
                     (ls_point[]){{c.x, c.y - 8}, {c.x + 6, c.y}, {c.x, c.y + 8}, {c.x - 6, c.y}},
                     4, color);
}

static void chest(const ls_canvas *canvas, ls_point c, SDL_Color color)
{
    ls_paint_box(canvas, (SDL_FRect){c.x - 8, c.y - 7, 16, 5}, 2, color);
    ls_paint_box(canvas, (SDL_FRect){c.x - 8, c.y, 16, 7}, 1, color);
    ls_paint_disc(canvas, ls_shifted(c, 0, -1), 2, color);
}

static void key(const ls_canvas *canvas, ls_point c, SDL_Color color)
{
    ls_paint_arc(canvas, ls_shifted(c, -4, 0), 3.5f, 2, 0, LS_TAU, color);
    ls_paint_line(canvas, c, ls_shifted(c, 8, 0), 2, color);
    ls_paint_line(canvas, ls_shifted(c, 6, 0), ls_shifted(c, 6, 4), 2, color);
}

static void leaf(const ls_canvas *canvas, ls_point c, SDL_Color color)
{
    ls_paint_line(canvas, ls_shifted(c, 0, 8), ls_shifted(c, 0, -1), 2, color);
    ls_paint_oval(canvas, ls_shifted(c, -4, -1), 4, 2.5f, color);
    ls_paint_oval(canvas, ls_shifted(c, 4, -4), 4, 2.5f, color);
}

static void hammer(const ls_canvas *canvas, ls_point c, SDL_Color color)
{
    ls_paint_line(canvas, ls_shifted(c, -6, 7), ls_shifted(c, 3, -3), 2, color);
    ls_paint_line(canvas, ls_shifted(c, 0, -6), ls_shifted(c, 6, 0), 5, color);
}

static void star(const ls_canvas *canvas, ls_point c, SDL_Color color)
{
    ls_point corners[10];
    for (int i = 0; i < 10; i++)
        corners[i] = ls_point_toward(c, ((float)i / 10 - 0.25f) * LS_TAU, i % 2 ? 3.6f : 8.5f);
    ls_paint_polygon(canvas, corners, LS_COUNT(corners), color);
}

static void ring(const ls_canvas *canvas, ls_point c, SDL_Color color)
{
    ls_paint_arc(canvas, c, 6.5f, 1.8f, 0, LS_TAU, color);
    ls_paint_disc(canvas, c, 3, color);
}

static const struct {
    const char *words;
    void (*draw)(const ls_canvas *canvas, ls_point centre, SDL_Color color);
} icons[] = {
    {"dialogue talk npc", speech},    {"item drop coin", gem},      {"chest box loot", chest},
    {"key lock door", key},           {"flower herb gather", leaf}, {"hammer mine repair", hammer},
    {"star quest shrine pray", star},
};

void ls_draw_icon(const ls_canvas *canvas, ls_point centre, const cJSON *row, SDL_Color color)
{
    const char *name = ls_get_string(row, *ls_get_string(row, "icon") ? "icon" : "kind");
    size_t i = 0;
    while (i < LS_COUNT(icons) && !ls_contains_any(name, icons[i].words))
        i++;
    (i < LS_COUNT(icons) ? icons[i].draw : ring)(canvas, centre, color);
}
