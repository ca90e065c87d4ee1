/* Smooth-edged shapes on any SDL renderer. Lengths are in points: the window is about 720 of them
 * high, whatever its pixels. Angles are radians, clockwise on the screen. A shape may lie any
 * distance off the screen. */
#pragma once

#include <SDL.h>
#include <stdbool.h>

#define LS_TAU 6.2831853f
#define LS_RGB(hex) ((SDL_Color){((hex) >> 16) & 255, ((hex) >> 8) & 255, (hex)&255, 255})

enum { LS_MAX_CORNERS = 256 };

typedef SDL_FPoint ls_point;

typedef struct ls_canvas {
    SDL_Renderer *renderer;
    struct ls_fonts *fonts;
    float scale; /* pixels a point */
    float width, height;
} ls_canvas;

/* Takes the renderer's size, which may have changed, and clears it. */
void ls_canvas_begin(ls_canvas *canvas, SDL_Color color);

/* `share` runs from 0 to 1. */
SDL_Color ls_faded(SDL_Color color, float share);
SDL_Color ls_mixed(SDL_Color from, SDL_Color to, float share);

ls_point ls_shifted(ls_point at, float right, float down);
ls_point ls_point_toward(ls_point at, float angle, float distance);
bool ls_box_holds(SDL_FRect box, ls_point at);

/* Concave too. Corners beyond LS_MAX_CORNERS are left out. */
void ls_paint_polygon(const ls_canvas *canvas, const ls_point *corners, int count, SDL_Color color);
void ls_paint_box(const ls_canvas *canvas, SDL_FRect box, float rounding, SDL_Color color);
void ls_paint_oval(const ls_canvas *canvas, ls_point centre, float across, float down,
                   SDL_Color color);
void ls_paint_disc(const ls_canvas *canvas, ls_point centre, float radius, SDL_Color color);
void ls_paint_sector(const ls_canvas *canvas, ls_point centre, float radius, float from,
                     float sweep, SDL_Color color);
void ls_paint_arc(const ls_canvas *canvas, ls_point centre, float radius, float width, float from,
                  float sweep, SDL_Color color);
/* With round ends. */
void ls_paint_line(const ls_canvas *canvas, ls_point from, ls_point to, float width,
                   SDL_Color color);
/* Fades to nothing at `radius`. */
void ls_paint_glow(const ls_canvas *canvas, ls_point centre, float radius, SDL_Color color);
/* A rounded track, filled from the left. */
void ls_paint_bar(const ls_canvas *canvas, SDL_FRect box, float share, SDL_Color color);
/* Covers the canvas, blending between the colours that `shade` gives on a coarse grid. */
void ls_paint_shade(const ls_canvas *canvas, SDL_Color (*shade)(const void *context, ls_point at),
                    const void *context);
