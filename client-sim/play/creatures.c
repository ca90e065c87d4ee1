/* Creatures, drawn as what their model's name mentions. */
#include "base/memory.h"
#include "play/draw.h"

static const float FLASH_S = 0.18f;

typedef enum tool { BARE, SWORD, STAFF, BOW } tool;

typedef struct body {
    const ls_canvas *canvas;
    ls_point chest;
    float size, heading, stride; /* points; radians; -1 to 1 */
    bool striking;
    tool tool;
    SDL_Color color, outline;
} body;

static void draw_limb(const body *it, ls_point at, float radius, SDL_Color color)
{
    ls_paint_disc(it->canvas, at, radius + it->size * 0.09f, it->outline);
    ls_paint_disc(it->canvas, at, radius, color);
}

static void draw_rod(const body *it, ls_point from, ls_point to, float width, SDL_Color color)
{
    ls_paint_line(it->canvas, from, to, width + it->size * 0.18f, it->outline);
    ls_paint_line(it->canvas, from, to, width, color);
}

/* Around the body, which is seen a little from the side. */
static ls_point beside(const body *it, ls_point centre, float angle, float distance)
{
    angle += it->heading;
    return ls_shifted(centre, cosf(angle) * distance, sinf(angle) * distance * 0.7f);
}

static void draw_tool(const body *it, ls_point hand)
{
    float size = it->size;
    if (it->tool == SWORD) {
        draw_rod(it, hand, beside(it, hand, it->striking ? -0.35f : 0.15f, size * 1.55f),
                 size * 0.2f, LS_RGB(0xe4ebf0));
    } else if (it->tool == STAFF) {
        ls_point top = ls_shifted(hand, 0, -size * 1.5f);
        draw_rod(it, ls_shifted(hand, 0, size * 0.6f), top, size * 0.14f, LS_RGB(0xa9783f));
        draw_limb(it, top, size * 0.24f, LS_GOOD);
    } else if (it->tool == BOW) {
        ls_paint_arc(it->canvas, ls_point_toward(hand, it->heading, -size * 0.7f), size * 0.95f,
                     size * 0.2f, it->heading - 1.1f, 2.2f, LS_RGB(0x5f4129));
    }
}

static void draw_arm(const body *it, int side, float fist)
{
    float angle = side == 1 && it->striking ? 0.3f : (float)side * 1.25f + it->stride * 0.45f;
    ls_point hand = beside(it, it->chest, angle, it->size * 1.05f);
    if (side == 1)
        draw_tool(it, hand);
    draw_limb(it, hand, it->size * fist, it->color);
}

static void draw_trunk(const body *it, float fist)
{
    int far = cosf(it->heading) > 0 ? -1 : 1;
    bool away = sinf(it->heading) < -0.5f;
    draw_arm(it, far, fist);
    if (away)
        draw_arm(it, -far, fist);
    draw_limb(it, it->chest, it->size * 0.86f, it->color);
    if (!away)
        draw_arm(it, -far, fist);
}

/* False if it faces away. */
static bool draw_eyes(const body *it, ls_point head, float size, SDL_Color color)
{
    if (sinf(it->heading) < -0.5f)
        return false;
    for (int side = -1; side <= 1; side += 2) {
        float right = cosf(it->heading) * 0.38f + (float)side * 0.32f;
        ls_paint_disc(it->canvas, ls_shifted(head, right * size, size * 0.24f), size * 0.15f,
                      color);
    }
    return true;
}

static void draw_person(const body *it)
{
    ls_point head = ls_shifted(it->chest, 0, -it->size * 0.85f);
    float size = it->size * 0.62f;
    draw_trunk(it, 0.24f);
    draw_limb(it, head, size, LS_RGB(0xf6d3ae));
    bool face = draw_eyes(it, head, size, LS_DARK);
    ls_paint_sector(it->canvas, ls_shifted(head, 0, face ? -size * 0.12f : 0), size * 1.02f,
                    LS_TAU / 2, face ? LS_TAU / 2 : LS_TAU, ls_mixed(it->color, LS_DARK, 0.45f));
}

static void draw_brute(const body *it)
{
    ls_point head = ls_shifted(it->chest, 0, -it->size * 0.8f);
    float size = it->size * 0.52f;
    draw_trunk(it, 0.36f);
    for (int side = -1; side <= 1 && it->tool != BARE; side += 2) {
        ls_point root = ls_shifted(head, (float)side * size * 0.7f, -size * 0.6f);
        draw_rod(it, root, ls_shifted(root, (float)side * size * 0.4f, -size * 0.6f), size * 0.3f,
                 LS_RGB(0xf0e3c8));
    }
    draw_limb(it, head, size, ls_mixed(it->color, LS_INK, 0.18f));
    draw_eyes(it, head, size, LS_RGB(0xffe66b));
}

static void draw_muzzle(const body *it)
{
    float size = it->size * 0.5f;
    ls_point head =
        beside(it, ls_shifted(it->chest, 0, -size * 0.6f), 0, it->size * (it->striking ? 1.4f : 1));
    for (int side = -1; side <= 1; side += 2) {
        ls_point root = ls_shifted(head, (float)side * size * 0.55f, -size * 0.6f);
        draw_rod(it, root, ls_shifted(root, 0, -size * 0.6f), size * 0.36f, it->color);
    }
    draw_limb(it, head, size, it->color);
    ls_point nose = beside(it, ls_shifted(head, 0, size * 0.4f), 0, size * 1.3f);
    ls_paint_line(it->canvas, beside(it, nose, 0, -size * 0.8f), nose, size * 0.8f,
                  ls_mixed(it->color, LS_INK, 0.45f));
    ls_paint_disc(it->canvas, nose, size * 0.22f, LS_DARK);
    draw_eyes(it, ls_shifted(head, 0, -size * 0.35f), size, LS_RGB(0xffe66b));
}

static void draw_beast(const body *it)
{
    float size = it->size;
    ls_point front = beside(it, it->chest, 0, size * 0.45f);
    ls_point back = beside(it, it->chest, 0, -size * 0.65f);
    bool away = sinf(it->heading) < 0;
    if (away)
        draw_muzzle(it);
    draw_rod(it, back, beside(it, ls_shifted(back, 0, -size * 0.4f), it->stride * 0.3f, -size),
             size * 0.3f, it->color);
    for (int leg = 0; leg < 4; leg++) {
        ls_point hip =
            beside(it, leg < 2 ? front : back, LS_TAU / 4, size * (leg % 2 ? .25f : -.25f));
        float swing = it->stride * size * (leg % 3 ? 0.3f : -0.3f);
        draw_rod(it, hip, beside(it, ls_shifted(hip, 0, size * 0.75f), 0, swing), size * 0.22f,
                 it->color);
    }
    draw_rod(it, back, front, size * 0.95f, it->color);
    if (!away)
        draw_muzzle(it);
}

typedef struct species {
    const char *words;
    void (*draw)(const body *it);
    tool tool;
    uint32_t color; /* if it is hostile */
} species;

static const species *species_of(const cJSON *entity)
{
    static const species unarmed = {"", draw_person, BARE},
                         other = {"", draw_person, SWORD, 0xd0503f};
    static const species known[] = {
        {"wolf dog boar beast", draw_beast, BARE, 0x7b8594},
        {"golem dummy", draw_brute, BARE, 0x94897c},
        {"boss minion demon", draw_brute, SWORD, 0xa63a52},
        {"archer", draw_person, BOW, 0xd9713c},
        {"healer mage hermit", draw_person, STAFF, 0xc2578f},
        {"guard tank", draw_person, SWORD, 0x9e4038},
    };
    for (size_t i = 0; i < LS_COUNT(known); i++)
        if (ls_contains_any(ls_get_string(entity, "model"), known[i].words))
            return &known[i];
    return ls_get_item(entity, "seat") || ls_is_hostile(entity) ? &other : &unarmed;
}

bool ls_is_creature(const cJSON *entity)
{
    return ls_string_is(entity, "kind", "player") || ls_string_is(entity, "kind", "creature");
}

bool ls_is_hostile(const cJSON *entity)
{
    const char *faction = ls_get_string(entity, "faction");
    return !ls_get_item(entity, "seat") && *faction &&
           !ls_contains_any(faction, "village player friend");
}

SDL_Color ls_color_of_seat(int seat)
{
    static const uint32_t colors[] = {0x4da3ff, 0xffa94d, 0xc58bff, 0x3fd6c6,
                                      0xff8fc0, 0xf2e15c, 0x9be060, 0xdfe6ee};
    return LS_RGB(colors[(unsigned)seat % LS_COUNT(colors)]);
}

SDL_Color ls_color_of_creature(const cJSON *entity)
{
    if (ls_get_item(entity, "seat"))
        return ls_color_of_seat(ls_get_int(entity, "seat", 0));
    uint32_t color = ls_is_hostile(entity) ? species_of(entity)->color : 0xead9ae;
    return LS_RGB(color);
}

float ls_size_of_creature(const cJSON *entity)
{
    float radius = ls_get_float(entity, "radius", 0.4f);
    return LS_CLAMP(radius, 0.3f, 5.0f) * 1.25f;
}

static void draw_defences(const body *it, const ls_sprite *sprite)
{
    if (strcmp(sprite->animation, "guard") == 0)
        ls_paint_arc(it->canvas, it->chest, it->size * 1.7f, it->size * 0.24f, it->heading - 1, 2,
                     ls_faded(LS_COOL, 0.9f));
    if (ls_get_float(sprite->json, "shield", 0) > 0)
        ls_paint_disc(it->canvas, ls_shifted(it->chest, 0, -it->size * 0.3f), it->size * 1.9f,
                      ls_faded(LS_COOL, 0.3f));
}

void ls_draw_creature(const ls_screen *screen, const ls_sprite *sprite, ls_point foot)
{
    const cJSON *json = sprite->json;
    const species *kind = species_of(json);
    float m = screen->camera.metre, time_s = (float)screen->scene->time_s;
    body it = {
        .canvas = &screen->canvas,
        .size = ls_size_of_creature(json) * m,
        .heading = ls_heading_of(sprite),
        .stride = strcmp(sprite->animation, "walk") == 0 ? sinf(time_s * 13) : 0,
        .striking =
            sprite->animation[0] &&
            !ls_contains_any(sprite->animation, "idle walk jump guard stunned launched rise"),
        .tool = kind->tool,
        .color = ls_color_of_creature(json),
    };
    float lift =
        sprite->shown.z * LS_HEIGHT_SCALE * m + it.size * (0.55f + fabsf(it.stride) * 0.12f);
    it.chest = ls_shifted(foot, 0, -lift);
    it.outline = ls_mixed(it.color, LS_DARK, 0.78f);
    if (sprite->hurt_s >= 0)
        it.color = ls_mixed(LS_INK, it.color, (time_s - (float)sprite->hurt_s) / FLASH_S);

    ls_paint_oval(it.canvas, ls_shifted(foot, 0, it.size * 0.2f), it.size * 1.1f, it.size * 0.55f,
                  ls_faded(LS_DARK, 0.25f));
    bool dead = ls_string_is(json, "action", "dead");
    if (dead || ls_string_is(json, "action", "down")) {
        it.color = dead ? ls_mixed(it.color, LS_RGB(0x6b7178), 0.75f) : it.color;
        draw_limb(&it, beside(&it, foot, LS_TAU / 2, it.size), it.size * 0.55f, it.color);
        draw_limb(&it, foot, it.size * 0.75f, it.color);
    } else if (strcmp(sprite->animation, "roll") == 0) {
        ls_paint_line(it.canvas, it.chest, ls_point_toward(it.chest, it.heading, -it.size * 2),
                      it.size * 1.4f, ls_faded(it.color, 0.35f));
        draw_limb(&it, it.chest, it.size * 0.86f, it.color);
        draw_limb(&it, ls_point_toward(it.chest, time_s * 22, it.size * 0.4f), it.size * 0.35f,
                  LS_INK);
    } else {
        kind->draw(&it);
        draw_defences(&it, sprite);
    }
}
