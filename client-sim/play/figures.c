/* Figures from the back to the front, their blows, and the names and numbers above them. */
#include "base/memory.h"
#include "play/draw.h"

static const float SPARK_S = 0.9f;

static ls_point foot_of(const ls_picture *picture, const ls_figure *figure)
{
    return ls_project(picture, figure->shown.x, figure->shown.y);
}

static bool is_in_sight(const ls_picture *picture, const ls_figure *figure)
{
    float margin = 8 * picture->camera.metre;
    SDL_FRect near = {-margin, -margin, picture->canvas.width + 2 * margin,
                      picture->canvas.height + 2 * margin};
    return !ls_flag_of(figure->json, "hidden") && ls_box_holds(near, foot_of(picture, figure));
}

static void draw_strike(const ls_picture *picture, const ls_figure *figure)
{
    const cJSON *strike = ls_member_of(figure->json, "strike");
    const ls_canvas *canvas = &picture->canvas;
    float m = picture->camera.metre, range = ls_float_of(strike, "range", 0) * m;
    float heading = ls_heading_of(figure), arc = ls_float_of(strike, "arc", 0) * LS_TURN / 360;
    ls_point foot = foot_of(picture, figure);
    SDL_Color color = ls_member_of(figure->json, "seat") ? LS_INK : LS_RGB(0xff4a3a);
    color = ls_faded(color, ls_flag_of(strike, "active") ? 0.55f : 0.2f);
    if (arc > 0) {
        ls_paint_sector(canvas, foot, range, heading - arc / 2, arc, color);
        ls_paint_arc(canvas, foot, range, 0.08f * m, heading - arc / 2, fminf(arc, LS_TURN), color);
    } else if (strike) {
        float half = ls_float_of(strike, "width", 1) * m / 2, side = heading + LS_TURN / 4;
        ls_point left = ls_onward(foot, side, half), right = ls_onward(foot, side, -half);
        const ls_point lane[] = {left, ls_onward(left, heading, range),
                                 ls_onward(right, heading, range), right};
        ls_paint_polygon(canvas, lane, LS_COUNT(lane), color);
    }
}

static void mark_selection(const ls_picture *picture)
{
    const cJSON *you = ls_member_of(picture->scene->view, "you");
    for (const cJSON *row = ls_first_of(you, "list"); row; row = row->next) {
        const ls_figure *figure = ls_scene_find(picture->scene, ls_int_of(row, "guid", 0));
        if (!figure || !ls_flag_of(row, "selected"))
            continue;
        float m = picture->camera.metre, spin = (float)picture->scene->time_s;
        for (int i = 0; i < 4; i++)
            ls_paint_arc(&picture->canvas, ls_shifted(foot_of(picture, figure), 0, -0.15f * m),
                         0.9f * m, 0.07f * m, spin + (float)i * LS_TURN / 4, 1.1f, LS_GOLD);
    }
}

static int farthest_first(const void *left, const void *right)
{
    const ls_figure *a = *(const ls_figure *const *)left, *b = *(const ls_figure *const *)right;
    if (a->shown.y != b->shown.y)
        return a->shown.y > b->shown.y ? -1 : 1;
    return (a->guid > b->guid) - (a->guid < b->guid);
}

void ls_draw_figures(const ls_picture *picture)
{
    const ls_scene *scene = picture->scene;
    const ls_figure **order = ls_alloc(scene->figure_count, sizeof(const ls_figure *));
    size_t count = 0;
    for (size_t i = 0; i < scene->figure_count; i++)
        if (is_in_sight(picture, &scene->figures[i]))
            order[count++] = &scene->figures[i];
    qsort(order, count, sizeof(const ls_figure *), farthest_first);

    mark_selection(picture);
    for (size_t i = 0; i < count; i++)
        draw_strike(picture, order[i]);
    for (size_t i = 0; i < count; i++) {
        if (ls_is_creature(order[i]->json))
            ls_draw_creature(picture, order[i], foot_of(picture, order[i]));
        else
            ls_draw_prop(picture, order[i], foot_of(picture, order[i]));
    }
    free(order);
}

ls_point ls_above(const ls_picture *picture, const ls_figure *figure)
{
    float height = ls_is_creature(figure->json) ? ls_size_of_creature(figure->json) * 2.3f : 1.4f;
    height += figure->shown.z * LS_RISE;
    return ls_shifted(foot_of(picture, figure), 0, -height * picture->camera.metre - 6);
}

static void draw_label(const ls_picture *picture, const ls_figure *figure)
{
    const ls_canvas *canvas = &picture->canvas;
    const cJSON *json = figure->json;
    bool creature = ls_is_creature(json), player = ls_member_of(json, "seat") != NULL;
    ls_point at = ls_above(picture, figure);

    float health = ls_float_of(json, "health", 0), most = ls_float_of(json, "max_health", 0);
    float progress = ls_float_of(json, "progress", 0);
    bool hostile = creature && ls_is_hostile(json);
    SDL_FRect bar = {at.x - 20, at.y - 2, 40, 4};
    if (progress > 0 && progress < 100)
        ls_paint_bar(canvas, (SDL_FRect){at.x - 32, at.y - 14, 64, 6}, progress / 100, LS_GOLD);
    if (health > 0 && health < most) {
        ls_paint_bar(canvas, bar, health / most, hostile ? LS_BAD : LS_GOOD);
        at.y -= 8;
    }
    if (!creature || (most > 0 && health <= 0))
        return;
    ls_style style = {11, hostile ? LS_RGB(0xffc2b8) : LS_INK, LS_CENTRE, player, .most = 160};
    ls_point size = ls_measure(canvas, style, ls_string_of(json, "name"));
    if (size.x > 0)
        ls_paint_box(canvas, (SDL_FRect){at.x - size.x / 2 - 6, at.y - 13, size.x + 12, 16}, 8,
                     ls_faded(LS_DARK, 0.6f));
    ls_letter(canvas, ls_shifted(at, 0, -5), style, "%s", ls_string_of(json, "name"));
    bool unsure = ls_says(json, "alert", "suspicious");
    if (unsure || ls_says(json, "alert", "alert"))
        ls_letter(canvas, ls_shifted(at, 0, -size.y - 10),
                  (ls_style){20, unsure ? LS_GOLD : LS_BAD, LS_CENTRE, true, true},
                  unsure ? "?" : "!");
}

static void draw_spark(const ls_picture *picture, const ls_spark *spark)
{
    float age = (float)(picture->scene->time_s - spark->born_s) / SPARK_S;
    if (!spark->kind[0] || age >= 1)
        return;
    bool healed = strcmp(spark->kind, "healed") == 0, guarded = strcmp(spark->kind, "guarded") == 0;
    SDL_Color color = healed ? LS_GOOD : guarded ? LS_COOL : LS_GOLD;
    float drift = ls_scatter((int)(spark - picture->scene->sparks), 0, 9) - 0.5f;
    ls_point at = ls_shifted(ls_project(picture, spark->at.x, spark->at.y), drift * 50 * (1 + age),
                             -1.3f * picture->camera.metre - 30 - 26 * sqrtf(age));
    ls_style style = {guarded ? 14 : 19, ls_faded(color, 3 * (1 - age)), LS_CENTRE, true, true};
    ls_letter(&picture->canvas, at, style, "%s%s", healed ? "+" : "",
              guarded ? "Guarded" : spark->value);
}

void ls_draw_labels(const ls_picture *picture)
{
    const ls_scene *scene = picture->scene;
    for (size_t i = 0; i < scene->figure_count; i++)
        if (is_in_sight(picture, &scene->figures[i]))
            draw_label(picture, &scene->figures[i]);
    for (size_t i = 0; i < LS_MAX_SPARKS; i++)
        draw_spark(picture, &scene->sparks[i]);
}
