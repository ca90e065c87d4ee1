/* Everything that is not a creature, drawn as what its model's name mentions. */
#include "base/memory.h"
#include "play/draw.h"

/* Lengths are in metres from the prop's foot, with up positive. */
typedef struct prop {
    const ls_canvas *canvas;
    const cJSON *json;
    ls_point foot;
    float metre, time_s;
    bool spent; /* used, open or switched on */
} prop;

static ls_point at(const prop *it, float right, float up)
{
    return ls_shifted(it->foot, right * it->metre, -up * it->metre);
}

static void block(const prop *it, float right, float up, float width, float height, uint32_t color)
{
    ls_point corner = at(it, right - width / 2, up + height);
    ls_paint_box(it->canvas, (SDL_FRect){corner.x, corner.y, width * it->metre, height * it->metre},
                 0.06f * it->metre, LS_RGB(color));
}

static void ball(const prop *it, float right, float up, float radius, uint32_t color)
{
    ls_paint_disc(it->canvas, at(it, right, up), radius * it->metre, LS_RGB(color));
}

static void stick(const prop *it, ls_point from, ls_point to, float width, uint32_t color)
{
    ls_paint_line(it->canvas, at(it, from.x, from.y), at(it, to.x, to.y), width * it->metre,
                  LS_RGB(color));
}

static void facet(const prop *it, const ls_point *corners, int count, uint32_t color)
{
    ls_point placed[8];
    for (int i = 0; i < count; i++)
        placed[i] = at(it, corners[i].x, corners[i].y);
    ls_paint_polygon(it->canvas, placed, count, LS_RGB(color));
}

static void chest(const prop *it)
{
    bool iron = ls_contains_any(ls_get_string(it->json, "model"), "iron") ||
                ls_string_is(it->json, "state", "locked");
    block(it, 0, -0.22f, 1.04f, 0.78f, 0x33241a);
    block(it, 0, -0.18f, 0.96f, 0.4f, iron ? 0x66717d : 0x8d5a2f);
    block(it, 0, it->spent ? 0.5f : 0.25f, 0.96f, 0.28f, iron ? 0x8793a0 : 0xb0753d);
    for (int side = -1; side <= 1; side += 2)
        block(it, (float)side * 0.3f, -0.18f, 0.09f, it->spent ? 0.4f : 0.71f, 0xe2b955);
    if (!it->spent)
        block(it, 0, 0.12f, 0.16f, 0.2f, 0xffe08a);
}

static void flower(const prop *it)
{
    float sway = 0.04f * sinf(it->time_s * 2), height = it->spent ? 0.15f : 0.45f;
    stick(it, (ls_point){0, 0}, (ls_point){sway, height}, 0.07f, 0x2f6b3a);
    stick(it, (ls_point){0, 0.05f}, (ls_point){0.18f, 0.18f}, 0.1f, 0x38794a);
    if (it->spent)
        return;
    for (int i = 0; i < 5; i++) {
        ls_point petal = ls_point_toward((ls_point){sway, height}, (float)i * LS_TAU / 5, 0.15f);
        ball(it, petal.x, petal.y, 0.12f, 0xf59ac0);
    }
    ball(it, sway, height, 0.09f, 0xffe27a);
}

static void rock(const prop *it)
{
    facet(
        it,
        (ls_point[]){{-.6f, -.1f}, {-.48f, .4f}, {-.1f, .7f}, {.4f, .55f}, {.62f, 0}, {.2f, -.25f}},
        6, 0x5d646c);
    facet(it, (ls_point[]){{-.48f, .4f}, {-.1f, .7f}, {.4f, .55f}, {.15f, .2f}, {-.3f, .12f}}, 5,
          0x969da4);
    if (it->spent || !ls_contains_any(ls_get_string(it->json, "model"), "ore"))
        return;
    facet(it, (ls_point[]){{-.25f, .3f}, {-.2f, .62f}, {0, .36f}}, 3, 0x8fe6f2);
    facet(it, (ls_point[]){{.15f, -.02f}, {.36f, .34f}, {.42f, .02f}}, 3, 0x5fcbe0);
}

static void shrine(const prop *it)
{
    block(it, 0, -0.25f, 1.2f, 0.35f, 0x6b7178);
    block(it, 0, 0, 0.72f, 0.95f, 0xb3b7b6);
    block(it, 0, 0.3f, 0.3f, 0.4f, it->spent ? 0xffc857 : 0x39414a);
    facet(it, (ls_point[]){{-.72f, .9f}, {0, 1.42f}, {.72f, .9f}}, 3, 0xa8473d);
}

static void fire(const prop *it)
{
    float flicker = 0.06f * sinf(it->time_s * 11);
    stick(it, (ls_point){-0.35f, -0.08f}, (ls_point){0.35f, 0.1f}, 0.15f, 0x5a3b24);
    stick(it, (ls_point){0.35f, -0.08f}, (ls_point){-0.35f, 0.1f}, 0.15f, 0x70492b);
    ball(it, 0, 0.24f, 0.25f, 0xf2793a);
    facet(it, (ls_point[]){{-.23f, .33f}, {flicker, .8f + flicker}, {.23f, .33f}}, 3, 0xf2793a);
    ball(it, 0, 0.22f, 0.14f + flicker / 3, 0xffd45e);
}

static void lamp(const prop *it)
{
    stick(it, (ls_point){0, 0}, (ls_point){0, 1.1f}, 0.1f, 0x43342a);
    block(it, 0, 1, 0.38f, 0.42f, 0x43342a);
    block(it, 0, 1.06f, 0.26f, 0.3f,
          ls_contains_any(ls_get_string(it->json, "state"), "off unlit dark") ? 0x6b7178
                                                                              : 0xffd873);
}

static void tree(const prop *it)
{
    stick(it, (ls_point){0, 0}, (ls_point){0, 0.9f}, 0.3f, 0x5f4129);
    ball(it, 0, 1.4f, 0.9f, 0x2c643c);
    ball(it, -0.2f, 1.62f, 0.56f, 0x41824c);
}

static void lever(const prop *it)
{
    float lean = it->spent ? 0.32f : -0.32f;
    stick(it, (ls_point){0, 0.1f}, (ls_point){lean, 0.7f}, 0.1f, 0xc9ced2);
    ball(it, lean, 0.7f, 0.13f, it->spent ? 0x62d98b : 0xe0564a);
    block(it, 0, -0.15f, 0.7f, 0.32f, 0x555c64);
}

static void machine(const prop *it)
{
    float angle = it->spent ? it->time_s : ls_get_float(it->json, "progress", 0) / 8;
    block(it, 0, -0.25f, 1.2f, 0.6f, 0x555c64);
    ls_paint_arc(it->canvas, at(it, 0, 0.55f), 0.52f * it->metre, 0.14f * it->metre, 0, LS_TAU,
                 LS_RGB(0xb0753d));
    for (int i = 0; i < 6; i++)
        stick(it, (ls_point){0, 0.55f},
              ls_point_toward((ls_point){0, 0.55f}, angle + (float)i * LS_TAU / 6, 0.68f), 0.09f,
              0x8d5a2f);
    ball(it, 0, 0.55f, 0.14f, 0xe2b955);
}

static void sign(const prop *it)
{
    stick(it, (ls_point){0, 0}, (ls_point){0, 0.6f}, 0.12f, 0x5f4129);
    block(it, 0, 0.45f, 0.85f, 0.5f, 0xc79a5e);
    stick(it, (ls_point){-0.25f, 0.78f}, (ls_point){0.25f, 0.78f}, 0.05f, 0x5f4129);
    stick(it, (ls_point){-0.25f, 0.62f}, (ls_point){0.1f, 0.62f}, 0.05f, 0x5f4129);
}

static void stall(const prop *it)
{
    stick(it, (ls_point){-0.85f, 0}, (ls_point){-0.85f, 1.3f}, 0.1f, 0x5f4129);
    stick(it, (ls_point){0.85f, 0}, (ls_point){0.85f, 1.3f}, 0.1f, 0x5f4129);
    block(it, 0, -0.2f, 1.9f, 0.55f, 0x8d5a2f);
    for (int i = -2; i <= 2; i++) {
        ball(it, (float)i * 0.3f, 0.4f, 0.13f, i % 2 ? 0xf2b13c : 0xf59ac0);
        block(it, (float)i * 0.42f, 1, 0.44f, 0.6f, i % 2 ? 0xf7f1df : 0xd9594c);
    }
}

static void raft(const prop *it)
{
    for (int i = -2; i <= 2; i++)
        stick(it, (ls_point){(float)i * 0.36f, -0.9f}, (ls_point){(float)i * 0.36f, 0.9f}, 0.36f,
              i % 2 ? 0x8d5a2f : 0xb0753d);
    for (int i = -1; i <= 1; i += 2)
        block(it, 0, (float)i * 0.55f, 1.9f, 0.1f, 0x4a3524);
}

/* A door that bars no way, such as an interactable is. */
static void doorway(const prop *it)
{
    block(it, 0, -0.1f, 1.2f, 1.6f, 0x4a3524);
    block(it, 0, -0.1f, 0.9f, 1.45f, it->spent ? 0x1c232b : 0xb0753d);
    if (!it->spent)
        ball(it, 0.28f, 0.6f, 0.08f, 0xe2b955);
}

static void spring(const prop *it)
{
    ls_paint_oval(it->canvas, it->foot, 1.1f * it->metre, 0.75f * it->metre, LS_RGB(0x969da4));
    ls_paint_oval(it->canvas, it->foot, 0.88f * it->metre, 0.55f * it->metre, LS_RGB(0x5fb4e0));
    ball(it, 0, 0.15f + 0.08f * sinf(it->time_s * 5), 0.14f, 0xcdeaf7);
}

static void stairs(const prop *it)
{
    static const uint32_t steps[] = {0xb3b7b6, 0x8b9094, 0x62686e, 0x39414a};
    for (size_t i = 0; i < LS_COUNT(steps); i++)
        block(it, 0, -0.7f + 0.35f * (float)i, 1.5f, 0.37f, steps[i]);
}

static void spikes(const prop *it)
{
    for (int i = 0; i < 9; i++) {
        int column = i % 3 - 1, row = 1 - i / 3;
        float x = (float)column * 0.5f, y = (float)row * 0.45f;
        facet(it, (ls_point[]){{x - .12f, y - .1f}, {x, y + .28f}, {x + .12f, y - .1f}}, 3,
              0xc9ced2);
    }
}

static void crate(const prop *it)
{
    block(it, 0, -0.22f, 0.8f, 0.8f, 0x4a3524);
    block(it, 0, -0.16f, 0.68f, 0.68f, it->spent ? 0x86735c : 0xb98d55);
    stick(it, (ls_point){-0.28f, -0.1f}, (ls_point){0.28f, 0.46f}, 0.08f, 0x7a5733);
}

static void gem(const prop *it)
{
    float up = 0.28f + 0.06f * sinf(it->time_s * 3);
    ls_paint_glow(it->canvas, at(it, 0, up), 0.6f * it->metre, ls_faded(LS_GOLD, 0.55f));
    facet(it, (ls_point[]){{0, up + .24f}, {.18f, up}, {0, up - .24f}, {-.18f, up}}, 4, 0xf0b232);
    facet(it, (ls_point[]){{0, up + .24f}, {0, up - .24f}, {-.18f, up}}, 3, 0xffe7a1);
}

static void bolt(const prop *it)
{
    float angle = ls_get_float(it->json, "facing", 0) * LS_TAU / 360;
    ls_paint_glow(it->canvas, it->foot, 0.9f * it->metre, ls_faded(LS_RGB(0xff9b42), 0.8f));
    stick(it, (ls_point){0, 0}, ls_point_toward((ls_point){0, 0}, angle, -0.6f), 0.16f, 0xff9b42);
    ball(it, 0, 0, 0.17f, 0xfff1c2);
}

static const struct model {
    const char *words;
    void (*draw)(const prop *it);
    float shadow_m, light_m;
} models[] = {
    {"projectile", bolt, 0, 3.5f},
    {"drop coin", gem, 0.22f, 1.5f},
    {"door gate", doorway, 0, 0},
    {"chest", chest, 0.66f, 0},
    {"flower herb plant", flower, 0.22f, 0},
    {"shrine altar statue waypoint", shrine, 0.8f, 4},
    {"fire brazier", fire, 0.45f, 7},
    {"lamp lantern torch beacon", lamp, 0.25f, 6},
    {"ore rock stone boulder", rock, 0.72f, 0},
    {"tree", tree, 0.8f, 0},
    {"lever switch plate", lever, 0.45f, 0},
    {"wheel winch pump sluice valve machine", machine, 0.8f, 0},
    {"stall shop", stall, 1.2f, 3.5f},
    {"raft boat platform", raft, 0, 0},
    {"sign board", sign, 0.3f, 0},
    {"spring fountain well", spring, 0, 3},
    {"stairs", stairs, 0, 0},
    {"spikes trap", spikes, 0, 0},
    {"crate barrel", crate, 0.55f, 0},
    {"", crate, 0.55f, 0},
};

static const struct model *model_of(const cJSON *entity)
{
    static const char *const clues[] = {"kind", "model", "template"};
    for (size_t clue = 0; clue < LS_COUNT(clues); clue++)
        for (size_t i = 0; i < LS_COUNT(models); i++)
            if (ls_contains_any(ls_get_string(entity, clues[clue]), models[i].words))
                return &models[i];
    return &models[LS_COUNT(models) - 1];
}

/* A thing with no model is only logic, or a spot to use. */
static bool is_unseen(const cJSON *entity)
{
    return (ls_string_is(entity, "kind", "gadget") ||
            ls_string_is(entity, "kind", "interactable")) &&
           !ls_get_item(entity, "model");
}

/* Whatever can bar the way is a gate, unless its model says what else it is. */
static bool is_door_or_gate(const cJSON *entity)
{
    return (ls_get_item(entity, "barrier") || ls_get_item(entity, "opening")) &&
           (ls_contains_any(ls_get_string(entity, "model"), "gate door") ||
            !*model_of(entity)->words);
}

float ls_light_of(const ls_sprite *sprite)
{
    if (ls_is_creature(sprite->json))
        return ls_get_item(sprite->json, "seat") ? 12 : 0;
    return is_unseen(sprite->json) ||
                   ls_contains_any(ls_get_string(sprite->json, "state"), "off unlit dark")
               ? 0
               : model_of(sprite->json)->light_m;
}

static void twinkle(const prop *it)
{
    float size = (0.1f + 0.06f * sinf(it->time_s * 4)) * it->metre, waist = size / 4;
    ls_point c = at(it, 0.42f, 0.8f);
    const ls_point star[] = {
        {c.x, c.y - size},          {c.x + waist, c.y - waist}, {c.x + size, c.y},
        {c.x + waist, c.y + waist}, {c.x, c.y + size},          {c.x - waist, c.y + waist},
        {c.x - size, c.y},          {c.x - waist, c.y - waist},
    };
    ls_paint_polygon(it->canvas, star, LS_COUNT(star), LS_RGB(0xfff6cf));
}

void ls_draw_prop(const ls_screen *screen, const ls_sprite *sprite, ls_point at)
{
    const cJSON *json = sprite->json;
    const cJSON *barrier = ls_get_item(json, "barrier");
    bool seen = !is_unseen(json);
    if (seen && is_door_or_gate(json)) {
        ls_draw_door(screen, barrier ? barrier : ls_get_item(json, "opening"),
                     !ls_contains_any(ls_get_string(json, "model"), "door"), !barrier);
        return;
    }
    float m = screen->camera.metre;
    const struct model *model = model_of(json);
    prop it = {&screen->canvas, json, ls_shifted(at, 0, -sprite->shown.z * LS_HEIGHT_SCALE * m),
               m * 1.15f, (float)screen->scene->time_s + ls_noise(sprite->guid, 0, 0) * 7};
    it.spent = ls_get_bool(json, "used") || ls_string_is(json, "state", "on") ||
               ls_contains_any(ls_get_string(json, "state"), "open done mended running pulled");
    if (seen && model->shadow_m > 0)
        ls_paint_oval(it.canvas, ls_shifted(at, 0.06f * m, 0.14f * m), model->shadow_m * m,
                      model->shadow_m * 0.45f * m, ls_faded(LS_DARK, 0.25f));
    if (seen)
        model->draw(&it);
    if (ls_get_item(json, "effect") && !it.spent)
        twinkle(&it);
}
