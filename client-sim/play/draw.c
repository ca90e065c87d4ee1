#include "play/draw.h"

float ls_noise(int x, int y, int salt)
{
    uint32_t mix =
        (uint32_t)x * 0x9e3779b1u ^ (uint32_t)y * 0x85ebca77u ^ (uint32_t)salt * 0xc2b2ae3du;
    mix = (mix ^ mix >> 15) * 0x2c1b3c6du;
    mix = (mix ^ mix >> 12) * 0x297a2d39u;
    return (float)((mix ^ mix >> 15) >> 8) / (1 << 24);
}

void ls_draw_panel(const ls_canvas *canvas, SDL_FRect box)
{
    ls_paint_box(canvas, box, 10, ls_faded(LS_DARK, 0.82f));
}

float ls_draw_key(const ls_canvas *canvas, ls_point at, const char *name, SDL_Color color)
{
    ls_style style = {12, LS_DARK, LS_CENTRE, .bold = true};
    float width = fmaxf(ls_measure_text(canvas, style, name).x + 12, 22);
    ls_paint_box(canvas, (SDL_FRect){at.x, at.y - 11, width, 22}, 5, color);
    ls_paint_text(canvas, ls_shifted(at, width / 2, 0), style, "%s", name);
    return width;
}

void ls_draw(ls_screen *screen)
{
    screen->click_areas = (ls_click_areas){0};
    ls_canvas_begin(&screen->canvas, screen->scene->view ? LS_RGB(0x2c4a36) : LS_RGB(0x1a232d));
    if (screen->scene->view) {
        ls_draw_ground(screen);
        ls_draw_walls(screen);
        ls_draw_sprites(screen);
        ls_draw_sky(screen);
        ls_draw_labels(screen);
        ls_draw_player_panels(screen);
        ls_draw_match_panels(screen);
    }
    ls_draw_overlays(screen);
}
