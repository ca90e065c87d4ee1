/* Draws a scene from above, in layers: ground, sprites, sky, labels, and then the panels. */
#pragma once

#include "play/controls.h"
#include "play/feed.h"
#include "play/text.h"

#define LS_INK LS_RGB(0xf2f5f7)
#define LS_DIM LS_RGB(0xa9b6c2)
#define LS_DARK LS_RGB(0x11171e)
#define LS_GOLD LS_RGB(0xffd166)
#define LS_GOOD LS_RGB(0x62d98b)
#define LS_BAD LS_RGB(0xff6b5e)
#define LS_COOL LS_RGB(0x7cc7ff)

/* How far up the canvas a metre of height goes, in metres of ground. */
#define LS_HEIGHT_SCALE 0.6f

typedef struct ls_camera {
    float x, y;  /* metres, at the middle of the canvas */
    float metre; /* in points */
} ls_camera;

/* What the pointer can act on, as it was last drawn. An empty box is not on show. */
typedef struct ls_click_areas {
    SDL_FRect rows[LS_LIST_ROWS];
    SDL_FRect pause, timeline;
} ls_click_areas;

/* All that drawing one picture needs. */
typedef struct ls_screen {
    ls_canvas canvas;
    ls_camera camera;
    const ls_feed *feed;
    const ls_scene *scene; /* the feed's */
    ls_point pointer;
    bool help;
    const char *hosting; /* a line about the room that this process runs, or NULL */
    ls_click_areas click_areas;
} ls_screen;

/* Everything. It sets `click_areas`. */
void ls_draw(ls_screen *screen);

static inline ls_point ls_project(const ls_screen *screen, float x, float y)
{
    const ls_camera *camera = &screen->camera;
    return (ls_point){screen->canvas.width / 2 + (x - camera->x) * camera->metre,
                      screen->canvas.height / 2 - (y - camera->y) * camera->metre};
}

/* How low a panel may reach: a replay's timeline lies below. */
static inline float ls_panel_bottom(const ls_screen *screen)
{
    return screen->canvas.height - (screen->feed->playback ? 72.0f : 16.0f);
}

static inline float ls_heading_of(const ls_sprite *sprite)
{
    return -sprite->shown.facing * LS_TAU / 360;
}

/* The same number from 0 to 1 for the same three. */
float ls_noise(int x, int y, int salt);

/* Where a map's walls and terrain go, so that the small map can share them. */
typedef struct ls_projection {
    ls_point origin; /* of the world, on the canvas */
    float metre;
} ls_projection;

void ls_draw_terrain(const ls_canvas *canvas, const cJSON *map, ls_projection to);
void ls_draw_ground(const ls_screen *screen);
void ls_draw_walls(const ls_screen *screen);

SDL_Color ls_color_of_seat(int seat);
SDL_Color ls_color_of_creature(const cJSON *entity);
bool ls_is_creature(const cJSON *entity);
bool ls_is_hostile(const cJSON *entity);
/* In metres. */
float ls_size_of_creature(const cJSON *entity);
void ls_draw_creature(const ls_screen *screen, const ls_sprite *sprite, ls_point foot);
void ls_draw_sprites(const ls_screen *screen);
/* Anything but a creature, with its foot at `at`. */
void ls_draw_prop(const ls_screen *screen, const ls_sprite *sprite, ls_point at);
/* A door or a gate along a line of the view, [x1, y1, x2, y2]. */
void ls_draw_door(const ls_screen *screen, const cJSON *line, bool is_gate, bool is_open);
/* How many metres around it a sprite lights at night. */
float ls_light_of(const ls_sprite *sprite);
void ls_draw_sky(const ls_screen *screen);
/* The point over its head. */
ls_point ls_overhead_point(const ls_screen *screen, const ls_sprite *sprite);
void ls_draw_labels(const ls_screen *screen);

void ls_draw_panel(const ls_canvas *canvas, SDL_FRect box);
/* A key's cap, from its left edge. Gives its width. */
float ls_draw_key(const ls_canvas *canvas, ls_point at, const char *name, SDL_Color color);
/* The icon of a row of the list, by what its name mentions, or else by the row's kind. */
void ls_draw_icon(const ls_canvas *canvas, ls_point centre, const cJSON *row, SDL_Color color);
/* The quests that the player holds. */
void ls_draw_quests(const ls_screen *screen, const cJSON *you);
/* The line that is being said, and its choices, which take the place of the list's rows. */
void ls_draw_conversation(ls_screen *screen, const cJSON *dialogue);
/* What the player has and may do. */
void ls_draw_player_panels(ls_screen *screen);
/* The clock, the small map, the scores and the link. */
void ls_draw_match_panels(const ls_screen *screen);
/* A replay's timeline, what is being waited for, and the help. */
void ls_draw_overlays(ls_screen *screen);
/* What the feed is waiting for, or how it ended; NULL while it plays. */
const char *ls_headline_of(const ls_feed *feed);
