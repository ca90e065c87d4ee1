/* Creatures, their blows, and the names and numbers above them. */
#include "base/memory.h"
#include "play/draw.h"

static const float SPARK_S = 0.9f, FLASH_S = 0.18f;
/* How far up the canvas a metre of height goes, in metres of ground. */
static const float RISE = 0.6f;

SDL_Color ls_color_of_seat(int seat)
{
    static const uint32_t colors[] = {0x4da3ff, 0xffa94d, 0xc58bff, 0x3fd6c6,
                                      0xff8fc0, 0xf2e15c, 0x9be060, 0xdfe6ee};
    return LS_RGB(colors[(unsigned)seat % LS_COUNT(colors)]);
}

bool ls_is_creature(const cJSON *entity)
{
    return ls_says(entity, "kind", "player") || ls_says(entity, "kind", "creature");
}

static bool is_friendly(const cJSON *entity)
{
    const char *faction = ls_string_of(entity, "faction");
    return !*faction || ls_mentions(faction, "village player friend all");
}

SDL_Color ls_color_of_creature(const cJSON *entity)
{
    if (ls_member_of(entity, "seat"))
        return ls_color_of_seat(ls_int_of(entity, "seat", 0));
    if (is_friendly(entity))
        return LS_RGB(0xe3cf9c);
    float kind = ls_scatter(ls_int_of(entity, "id", 0), 0, 5);
    return ls_mixed(LS_RGB(0xdb5142), LS_RGB(0x9c3d63), kind);
}

static float size_of(const ls_figure *figure)
{
    return LS_CLAMP(ls_float_of(figure->json, "radius", 0.4f), 0.3f, 5.0f) * 1.1f;
}

static float heading_of(const ls_figure *figure)
{
    return -figure->shown.facing * LS_TURN / 360;
}

static ls_point foot_of(const ls_picture *picture, const ls_figure *figure)
{
    return ls_project(picture, figure->shown.x, figure->shown.y);
}

static bool is_in_sight(const ls_picture *picture, const ls_figure *figure)
{
    float margin = 8 * picture->camera.metre;
    SDL_FRect near = {-margin, -margin, picture->canvas.width + 2 * margin,
                      picture->canvas.height + 2 * margin};
    return ls_box_holds(near, foot_of(picture, figure));
}

static void draw_strike(const ls_picture *picture, const ls_figure *figure)
{
    const cJSON *strike = ls_member_of(figure->json, "strike");
    const ls_canvas *canvas = &picture->canvas;
    float m = picture->camera.metre, range = ls_float_of(strike, "range", 0) * m;
    float heading = heading_of(figure), arc = ls_float_of(strike, "arc", 0) * LS_TURN / 360;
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

typedef struct body {
    const ls_canvas *canvas;
    ls_point chest;
    float size, heading, stride; /* points; radians; -1 to 1 */
    SDL_Color color, outline;
} body;

static void draw_limb(const body *it, ls_point at, float radius, SDL_Color color)
{
    ls_paint_disc(it->canvas, at, radius + it->size * 0.09f, it->outline);
    ls_paint_disc(it->canvas, at, radius, color);
}

/* Around the body, which is seen a little from the side. */
static ls_point beside(const body *it, ls_point centre, float angle, float distance)
{
    angle += it->heading;
    return ls_shifted(centre, cosf(angle) * distance, sinf(angle) * distance * 0.7f);
}

static void draw_arms(const body *it, bool armed, bool swinging)
{
    for (int side = -1; side <= 1; side += 2) {
        float angle = (float)side * 1.25f + it->stride * 0.45f;
        bool sword = armed && side == 1;
        ls_point hand = beside(it, it->chest, sword && swinging ? 0.3f : angle, it->size * 1.05f);
        if (sword) {
            ls_point tip = beside(it, hand, swinging ? -0.35f : 0.15f, it->size * 1.55f);
            ls_paint_line(it->canvas, hand, tip, it->size * 0.36f, it->outline);
            ls_paint_line(it->canvas, hand, tip, it->size * 0.2f, LS_RGB(0xe4ebf0));
        }
        draw_limb(it, hand, it->size * 0.24f, it->color);
    }
}

static void draw_head(const body *it, bool human)
{
    ls_point head = ls_shifted(it->chest, 0, -it->size * 0.85f);
    float size = it->size * 0.62f;
    for (int side = -1; side <= 1 && !human; side += 2) {
        ls_point root = ls_shifted(head, (float)side * size * 0.7f, -size * 0.6f);
        ls_paint_line(it->canvas, root, ls_shifted(root, (float)side * size * 0.3f, -size * 0.5f),
                      size * 0.34f, LS_RGB(0xf0e3c8));
    }
    draw_limb(it, head, size, human ? LS_RGB(0xf6d3ae) : ls_mixed(it->color, LS_INK, 0.18f));
    bool away = sinf(it->heading) < -0.5f;
    if (human)
        ls_paint_sector(it->canvas, ls_shifted(head, 0, away ? 0 : -size * 0.12f), size * 1.02f,
                        LS_TURN / 2, away ? LS_TURN : LS_TURN / 2,
                        ls_mixed(it->color, LS_DARK, 0.45f));
    for (int side = -1; side <= 1 && !away; side += 2) {
        ls_point eye = ls_shifted(head, (cosf(it->heading) * 0.38f + (float)side * 0.32f) * size,
                                  size * 0.24f);
        ls_paint_disc(it->canvas, eye, size * 0.15f, human ? LS_DARK : LS_RGB(0xffe66b));
    }
}

static void draw_standing(const body *it, const ls_figure *figure)
{
    const cJSON *json = figure->json;
    bool player = ls_member_of(json, "seat") != NULL, friendly = !player && is_friendly(json);
    bool resting = !figure->animation[0] ||
                   ls_mentions(figure->animation, "idle walk jump guard stunned launched rise");
    bool behind = sinf(it->heading + 1.25f) < 0;
    if (behind)
        draw_arms(it, !friendly, !resting);
    draw_limb(it, it->chest, it->size * 0.86f, it->color);
    if (!behind)
        draw_arms(it, !friendly, !resting);
    draw_head(it, player || friendly);
    if (strcmp(figure->animation, "guard") == 0)
        ls_paint_arc(it->canvas, it->chest, it->size * 1.7f, it->size * 0.24f, it->heading - 1, 2,
                     ls_faded(LS_COOL, 0.9f));
    if (ls_float_of(json, "shield", 0) > 0)
        ls_paint_disc(it->canvas, ls_shifted(it->chest, 0, -it->size * 0.3f), it->size * 1.9f,
                      ls_faded(LS_COOL, 0.3f));
}

static void draw_creature(const ls_picture *picture, const ls_figure *figure, ls_point foot)
{
    const ls_canvas *canvas = &picture->canvas;
    float m = picture->camera.metre, time_s = (float)picture->scene->time_s;
    body it = {canvas, .size = size_of(figure) * m, .heading = heading_of(figure)};
    it.stride = strcmp(figure->animation, "walk") == 0 ? sinf(time_s * 13) : 0;
    it.chest = ls_shifted(
        foot, 0, -figure->shown.z * RISE * m - it.size * (0.55f + fabsf(it.stride) * 0.12f));
    it.color = ls_color_of_creature(figure->json);
    it.outline = ls_mixed(it.color, LS_DARK, 0.78f);
    if (figure->hurt_s >= 0)
        it.color = ls_mixed(LS_INK, it.color, (time_s - (float)figure->hurt_s) / FLASH_S);

    ls_paint_oval(canvas, ls_shifted(foot, 0, it.size * 0.2f), it.size * 1.1f, it.size * 0.55f,
                  ls_faded(LS_DARK, 0.3f));
    bool dead = ls_says(figure->json, "action", "dead");
    if (dead || ls_says(figure->json, "action", "down")) {
        it.color = dead ? ls_mixed(it.color, LS_RGB(0x6b7178), 0.75f) : it.color;
        draw_limb(&it, beside(&it, foot, LS_TURN / 2, it.size), it.size * 0.55f, it.color);
        draw_limb(&it, foot, it.size * 0.75f, it.color);
    } else if (strcmp(figure->animation, "roll") == 0) {
        ls_paint_line(canvas, it.chest, ls_onward(it.chest, it.heading, -it.size * 2),
                      it.size * 1.4f, ls_faded(it.color, 0.35f));
        draw_limb(&it, it.chest, it.size * 0.86f, it.color);
        draw_limb(&it, ls_onward(it.chest, time_s * 22, it.size * 0.4f), it.size * 0.35f, LS_INK);
    } else {
        draw_standing(&it, figure);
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
            draw_creature(picture, order[i], foot_of(picture, order[i]));
        else
            ls_draw_prop(picture, order[i], foot_of(picture, order[i]));
    }
    free(order);
}

static void draw_label(const ls_picture *picture, const ls_figure *figure)
{
    const ls_canvas *canvas = &picture->canvas;
    const cJSON *json = figure->json;
    bool creature = ls_is_creature(json), player = ls_member_of(json, "seat") != NULL;
    float height = (creature ? size_of(figure) * 2.3f : 1.4f) + figure->shown.z * RISE;
    ls_point at = ls_shifted(foot_of(picture, figure), 0, -height * picture->camera.metre - 6);

    float health = ls_float_of(json, "health", 0), most = ls_float_of(json, "max_health", 0);
    float progress = ls_float_of(json, "progress", 0);
    bool hostile = creature && !player && !is_friendly(json);
    SDL_FRect bar = {at.x - 20, at.y - 2, 40, 4};
    if (progress > 0 && progress < 100)
        ls_paint_bar(canvas, (SDL_FRect){at.x - 32, at.y - 14, 64, 6}, progress / 100, LS_GOLD);
    if (health > 0 && health < most) {
        ls_paint_bar(canvas, bar, health / most, hostile ? LS_BAD : LS_GOOD);
        at.y -= 8;
    }
    if (!creature || (most > 0 && health <= 0))
        return;
    ls_style style = {12, hostile ? LS_RGB(0xffd3cc) : LS_INK, LS_CENTRE, player, .shadow = true};
    ls_point size =
        ls_letter(canvas, ls_shifted(at, 0, -4), style, "%s", ls_string_of(json, "name"));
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
                             -1.3f * picture->camera.metre - 34 * sqrtf(age));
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
