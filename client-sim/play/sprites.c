/* Figures from the back to the front, their blows, and the names and numbers above them. */
#include "base/memory.h"
#include "play/draw.h"

static const float POPUP_S = 0.9f;

static ls_point foot_of(const ls_screen *screen, const ls_sprite *sprite)
{
    return ls_project(screen, sprite->shown.x, sprite->shown.y);
}

static bool is_in_sight(const ls_screen *screen, const ls_sprite *sprite)
{
    float margin = 8 * screen->camera.metre;
    SDL_FRect near = {-margin, -margin, screen->canvas.width + 2 * margin,
                      screen->canvas.height + 2 * margin};
    return !ls_get_bool(sprite->json, "hidden") && ls_box_holds(near, foot_of(screen, sprite));
}

static void draw_strike(const ls_screen *screen, const ls_sprite *sprite)
{
    const cJSON *strike = ls_get_item(sprite->json, "strike");
    const ls_canvas *canvas = &screen->canvas;
    float m = screen->camera.metre, range = ls_get_float(strike, "range", 0) * m;
    float heading = ls_heading_of(sprite), arc = ls_get_float(strike, "arc", 0) * LS_TAU / 360;
    ls_point foot = foot_of(screen, sprite);
    SDL_Color color = ls_get_item(sprite->json, "seat") ? LS_INK : LS_RGB(0xff4a3a);
    color = ls_faded(color, ls_get_bool(strike, "active") ? 0.55f : 0.2f);
    if (arc > 0) {
        ls_paint_sector(canvas, foot, range, heading - arc / 2, arc, color);
        ls_paint_arc(canvas, foot, range, 0.08f * m, heading - arc / 2, fminf(arc, LS_TAU), color);
    } else if (strike) {
        float half = ls_get_float(strike, "width", 1) * m / 2, side = heading + LS_TAU / 4;
        ls_point left = ls_point_toward(foot, side, half),
                 right = ls_point_toward(foot, side, -half);
        const ls_point lane[] = {left, ls_point_toward(left, heading, range),
                                 ls_point_toward(right, heading, range), right};
        ls_paint_polygon(canvas, lane, LS_COUNT(lane), color);
    }
}

static void mark_selection(const ls_screen *screen)
{
    const cJSON *you = ls_get_item(screen->scene->view, "you");
    for (const cJSON *row = ls_get_first(you, "list"); row; row = row->next) {
        const ls_sprite *sprite = ls_scene_find(screen->scene, ls_get_int(row, "guid", 0));
        if (!sprite || !ls_get_bool(row, "selected"))
            continue;
        float m = screen->camera.metre, spin = (float)screen->scene->time_s;
        for (int i = 0; i < 4; i++)
            ls_paint_arc(&screen->canvas, ls_shifted(foot_of(screen, sprite), 0, -0.15f * m),
                         0.9f * m, 0.07f * m, spin + (float)i * LS_TAU / 4, 1.1f, LS_GOLD);
    }
}

static int farthest_first(const void *left, const void *right)
{
    const ls_sprite *a = *(const ls_sprite *const *)left, *b = *(const ls_sprite *const *)right;
    if (a->shown.y != b->shown.y)
        return a->shown.y > b->shown.y ? -1 : 1;
    return (a->guid > b->guid) - (a->guid < b->guid);
}

void ls_draw_sprites(const ls_screen *screen)
{
    const ls_scene *scene = screen->scene;
    const ls_sprite **order = ls_alloc(scene->sprite_count, sizeof(const ls_sprite *));
    size_t count = 0;
    for (size_t i = 0; i < scene->sprite_count; i++)
        if (is_in_sight(screen, &scene->sprites[i]))
            order[count++] = &scene->sprites[i];
    qsort(order, count, sizeof(const ls_sprite *), farthest_first);

    mark_selection(screen);
    for (size_t i = 0; i < count; i++)
        draw_strike(screen, order[i]);
    for (size_t i = 0; i < count; i++) {
        if (ls_is_creature(order[i]->json))
            ls_draw_creature(screen, order[i], foot_of(screen, order[i]));
        else
            ls_draw_prop(screen, order[i], foot_of(screen, order[i]));
    }
    free(order);
}

ls_point ls_overhead_point(const ls_screen *screen, const ls_sprite *sprite)
{
    float height = ls_is_creature(sprite->json) ? ls_size_of_creature(sprite->json) * 2.3f : 1.4f;
    height += sprite->shown.z * LS_HEIGHT_SCALE;
    return ls_shifted(foot_of(screen, sprite), 0, -height * screen->camera.metre - 6);
}

static void draw_label(const ls_screen *screen, const ls_sprite *sprite)
{
    const ls_canvas *canvas = &screen->canvas;
    const cJSON *json = sprite->json;
    bool creature = ls_is_creature(json), player = ls_get_item(json, "seat") != NULL;
    ls_point at = ls_overhead_point(screen, sprite);

    float health = ls_get_float(json, "health", 0),
          max_health = ls_get_float(json, "max_health", 0);
    float progress = ls_get_float(json, "progress", 0);
    bool hostile = creature && ls_is_hostile(json);
    SDL_FRect bar = {at.x - 20, at.y - 2, 40, 4};
    if (progress > 0 && progress < 100)
        ls_paint_bar(canvas, (SDL_FRect){at.x - 32, at.y - 14, 64, 6}, progress / 100, LS_GOLD);
    if (health > 0 && health < max_health) {
        ls_paint_bar(canvas, bar, health / max_health, hostile ? LS_BAD : LS_GOOD);
        at.y -= 8;
    }
    if (!creature || (max_health > 0 && health <= 0))
        return;
    ls_style style = {11, hostile ? LS_RGB(0xffc2b8) : LS_INK, LS_CENTRE, player, .max_width = 160};
    ls_point size = ls_measure_text(canvas, style, ls_get_string(json, "name"));
    if (size.x > 0)
        ls_paint_box(canvas, (SDL_FRect){at.x - size.x / 2 - 6, at.y - 13, size.x + 12, 16}, 8,
                     ls_faded(LS_DARK, 0.6f));
    ls_paint_text(canvas, ls_shifted(at, 0, -5), style, "%s", ls_get_string(json, "name"));
    bool unsure = ls_string_is(json, "alert", "suspicious");
    if (unsure || ls_string_is(json, "alert", "alert"))
        ls_paint_text(canvas, ls_shifted(at, 0, -size.y - 10),
                      (ls_style){20, unsure ? LS_GOLD : LS_BAD, LS_CENTRE, true, true},
                      unsure ? "?" : "!");
}

static void draw_popup(const ls_screen *screen, const ls_popup *popup)
{
    float age = (float)(screen->scene->time_s - popup->born_s) / POPUP_S;
    if (!popup->kind[0] || age >= 1)
        return;
    bool healed = strcmp(popup->kind, "healed") == 0, guarded = strcmp(popup->kind, "guarded") == 0;
    SDL_Color color = healed ? LS_GOOD : guarded ? LS_COOL : LS_GOLD;
    float drift = ls_noise((int)(popup - screen->scene->popups), 0, 9) - 0.5f;
    ls_point at = ls_shifted(ls_project(screen, popup->at.x, popup->at.y), drift * 50 * (1 + age),
                             -1.3f * screen->camera.metre - 30 - 26 * sqrtf(age));
    ls_style style = {guarded ? 14 : 19, ls_faded(color, 3 * (1 - age)), LS_CENTRE, true, true};
    ls_paint_text(&screen->canvas, at, style, "%s%s", healed ? "+" : "",
                  guarded ? "Guarded" : popup->value);
}

void ls_draw_labels(const ls_screen *screen)
{
    const ls_scene *scene = screen->scene;
    for (size_t i = 0; i < scene->sprite_count; i++)
        if (is_in_sight(screen, &scene->sprites[i]))
            draw_label(screen, &scene->sprites[i]);
    for (size_t i = 0; i < LS_MAX_POPUPS; i++)
        draw_popup(screen, &scene->popups[i]);
}
