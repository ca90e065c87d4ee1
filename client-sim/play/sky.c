/* The time of day and the weather. */
#include "base/memory.h"
#include "play/draw.h"

enum { MAX_LIGHTS = 32, RAINDROPS = 220 };

typedef struct lighting {
    const ls_canvas *canvas;
    SDL_Color tint;
    float night; /* 0 to 1 */
    struct {
        ls_point at;
        float reach;
    } lights[MAX_LIGHTS];
    size_t count;
} lighting;

/* It grows dark from 18:00 to 20:00, and light from 05:00 to 07:00. */
static float darkness_at(float minute)
{
    float from_midday = fabsf(minute / 60 - 12.5f);
    return LS_CLAMP((from_midday - 5.5f) / 2, 0.0f, 1.0f);
}

static SDL_Color shade(const void *context, ls_point at)
{
    const lighting *sky = context;
    float lit = 0;
    for (size_t i = 0; i < sky->count; i++) {
        float x = (at.x - sky->lights[i].at.x) / sky->lights[i].reach;
        float y = (at.y - sky->lights[i].at.y) / sky->lights[i].reach;
        float near = fmaxf(1 - x * x - y * y, 0);
        lit += (1 - lit) * near * near;
    }
    float x = at.x / sky->canvas->width - 0.5f, y = at.y / sky->canvas->height - 0.5f;
    float corner = 2 * (x * x + y * y);
    SDL_Color tint = ls_mixed(sky->tint, (SDL_Color){90, 60, 40, 20}, lit * sky->night);
    return ls_mixed(tint, (SDL_Color){10, 18, 28, 200}, corner * corner * 0.3f);
}

static void draw_rain(const ls_screen *screen, bool snow)
{
    const ls_canvas *canvas = &screen->canvas;
    for (int i = 0; i < RAINDROPS; i++) {
        double speed = (snow ? 0.12 : 1.1) * (1 + ls_noise(i, 0, 1));
        float fall = (float)fmod(ls_noise(i, 0, 2) + screen->scene->time_s * speed, 1);
        ls_point at = {ls_noise(i, 0, 3) * (canvas->width + 140) - fall * 140,
                       fall * canvas->height};
        if (snow)
            ls_paint_disc(canvas, at, 2, ls_faded(LS_INK, 0.8f));
        else
            ls_paint_line(canvas, at, ls_shifted(at, -3.5f, 18), 1.2f,
                          ls_faded(LS_RGB(0xd5e8f7), 0.35f));
    }
}

void ls_draw_sky(const ls_screen *screen)
{
    const ls_scene *scene = screen->scene;
    const char *weather = ls_get_string(scene->view, "weather");
    bool rain = ls_contains_any(weather, "rain storm"), snow = ls_contains_any(weather, "snow");
    lighting sky = {&screen->canvas,
                    .night = darkness_at(ls_get_float(scene->view, "minute", 720))};

    SDL_Color day = {10, 18, 28, 0}, dusk = {120, 52, 40, 70}, night = {12, 22, 72, 140};
    if (ls_contains_any(weather, "fog mist"))
        day = (SDL_Color){206, 214, 220, 120};
    else if (rain || snow || ls_contains_any(weather, "cloud"))
        day = (SDL_Color){26, 40, 60, 64};
    sky.tint = sky.night < 0.4f ? ls_mixed(day, dusk, sky.night / 0.4f)
                                : ls_mixed(dusk, night, (sky.night - 0.4f) / 0.6f);

    for (size_t i = 0; i < scene->sprite_count && sky.night > 0 && sky.count < MAX_LIGHTS; i++) {
        const ls_sprite *sprite = &scene->sprites[i];
        float reach = ls_light_of(sprite) * screen->camera.metre;
        ls_point at = ls_project(screen, sprite->shown.x, sprite->shown.y);
        SDL_FRect near = {-reach, -reach, sky.canvas->width + 2 * reach,
                          sky.canvas->height + 2 * reach};
        if (reach > 0 && ls_box_holds(near, at)) {
            sky.lights[sky.count].at = at;
            sky.lights[sky.count++].reach = reach;
        }
    }
    ls_paint_shade(&screen->canvas, shade, &sky);
    if (rain || snow)
        draw_rain(screen, snow);
}
