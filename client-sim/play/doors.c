/* Doors and gates. Both stand between two posts, which stay when the way is open. */
#include "play/draw.h"

static ls_point between(ls_point from, ls_point to, float share)
{
    return ls_shifted(from, (to.x - from.x) * share, (to.y - from.y) * share);
}

/* Iron bars, which sink into the ground. */
static void draw_bars(const ls_canvas *canvas, ls_point from, ls_point to, float m, bool is_open)
{
    ls_paint_line(canvas, from, to, 0.3f * m, ls_faded(LS_DARK, is_open ? 0.25f : 0.6f));
    for (int i = 1; i < 8; i++) {
        ls_point foot = between(from, to, (float)i / 8);
        ls_paint_line(canvas, foot, ls_shifted(foot, 0, (is_open ? -0.04f : -0.75f) * m), 0.16f * m,
                      i % 2 ? LS_RGB(0x8793a0) : LS_RGB(0x66717d));
    }
    if (!is_open)
        ls_paint_line(canvas, ls_shifted(from, 0, -0.5f * m), ls_shifted(to, 0, -0.5f * m),
                      0.12f * m, LS_RGB(0x454e58));
}

/* One of a door's two wooden leaves, which swings on its post. */
static void draw_leaf(const ls_canvas *canvas, ls_point hinge, ls_point edge, float swing, float m)
{
    float length = hypotf(edge.x - hinge.x, edge.y - hinge.y);
    edge = ls_point_toward(hinge, atan2f(edge.y - hinge.y, edge.x - hinge.x) + swing, length);
    for (int plank = 0; plank < 3; plank++) {
        float up = -0.22f * (float)plank * m;
        ls_paint_line(canvas, ls_shifted(hinge, 0, up), ls_shifted(edge, 0, up), 0.34f * m,
                      plank == 2 ? LS_RGB(0xb0753d) : LS_RGB(0x7a4c27));
    }
    ls_paint_disc(canvas, ls_shifted(between(hinge, edge, 0.85f), 0, -0.25f * m), 0.1f * m,
                  LS_RGB(0xe2b955));
}

void ls_draw_door(const ls_screen *screen, const cJSON *line, bool is_gate, bool is_open)
{
    const ls_canvas *canvas = &screen->canvas;
    float m = screen->camera.metre, swing = is_open ? LS_TAU * 0.22f : 0;
    const ls_point posts[] = {
        ls_project(screen, ls_get_float_at(line, 0), ls_get_float_at(line, 1)),
        ls_project(screen, ls_get_float_at(line, 2), ls_get_float_at(line, 3)),
    };
    if (is_gate) {
        draw_bars(canvas, posts[0], posts[1], m, is_open);
    } else {
        draw_leaf(canvas, posts[0], between(posts[0], posts[1], 0.5f), swing, m);
        draw_leaf(canvas, posts[1], between(posts[0], posts[1], 0.5f), -swing, m);
    }
    for (int i = 0; i < 2; i++)
        ls_paint_line(canvas, posts[i], ls_shifted(posts[i], 0, -0.8f * m), 0.44f * m,
                      LS_RGB(0x4a3524));
}
