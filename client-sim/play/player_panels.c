/* What the player has and may do: health, skills, bag, the interaction list, hints and dialogue. */
#include "base/memory.h"
#include "play/draw.h"

static const float HINT_S = 4, DIALOGUE_S = 8;

/* A ring round the level, which closes at the next. */
static void draw_experience(const ls_canvas *canvas, const cJSON *you)
{
    float from = ls_get_float(you, "level_at", 0), to = ls_get_float(you, "next_level_at", 0);
    float share = to > from ? (ls_get_float(you, "experience", 0) - from) / (to - from) : 0;
    if (share > 0)
        ls_paint_arc(canvas, (ls_point){50, 50}, 27, 3, -LS_TAU / 4, LS_TAU * fminf(share, 1),
                     LS_GOLD);
}

static void draw_health(const ls_screen *screen, const ls_sprite *own)
{
    const ls_canvas *canvas = &screen->canvas;
    const cJSON *json = own->json;
    float health = ls_get_float(json, "health", 0),
          max_health = ls_get_float(json, "max_health", 0);
    float shield = ls_get_float(json, "shield", 0);
    ls_draw_panel(canvas, (SDL_FRect){16, 16, 272, 68});
    ls_paint_disc(canvas, (ls_point){50, 50}, 23, ls_color_of_creature(json));
    ls_paint_disc(canvas, (ls_point){50, 50}, 20, LS_DARK);
    ls_paint_text(canvas, (ls_point){50, 40}, (ls_style){9, LS_DIM, LS_CENTRE}, "LV");
    ls_paint_text(canvas, (ls_point){50, 54}, (ls_style){17, LS_INK, LS_CENTRE, true}, "%d",
                  ls_get_int(json, "level", 1));
    ls_paint_text(canvas, (ls_point){84, 37},
                  (ls_style){16, LS_INK, .bold = true, .max_width = 120}, "%s",
                  ls_get_string(json, "name"));
    if (max_health <= 0)
        return;
    ls_paint_text(canvas, (ls_point){274, 38}, (ls_style){12, LS_DIM, LS_RIGHT}, "%.0f / %.0f",
                  health, max_health);
    ls_paint_bar(canvas, (SDL_FRect){84, 55, 190, 10}, health / max_health,
                 health < max_health * 0.3f ? LS_BAD : LS_GOOD);
    if (shield > 0)
        ls_paint_bar(canvas, (SDL_FRect){84, 69, 190, 3}, shield / max_health, LS_COOL);
    if (health <= 0 || ls_get_bool(json, "in_combat"))
        ls_paint_text(canvas, (ls_point){22, 98},
                      (ls_style){12, LS_RGB(0xffb3ab), LS_LEFT, true, true},
                      health <= 0 ? "Defeated" : "In combat");
}

static void draw_skills(const ls_screen *screen, const cJSON *you)
{
    const ls_canvas *canvas = &screen->canvas;
    const float width = 62, gap = 4, height = 50;
    float left = (canvas->width - LS_SKILL_KEYS * (width + gap) + gap) / 2;
    float top = ls_panel_bottom(screen) - height;
    const cJSON *skill = ls_get_first(you, "skills");
    for (int i = 0; skill && i < LS_SKILL_KEYS; skill = skill->next, i++) {
        SDL_FRect box = {left + (float)i * (width + gap), top, width, height};
        float wait = ls_get_float(skill, "wait_frames", 0), middle = box.x + width / 2;
        float waited = 1 - wait / fmaxf(ls_get_float(skill, "cooldown_frames", 1), 1);
        ls_draw_panel(canvas, box);
        ls_style key = {15, wait > 0 ? LS_DIM : LS_GOLD, LS_CENTRE, true};
        if (wait > 0) {
            ls_paint_text(canvas, (ls_point){middle, top + 16}, key, "%.0fs",
                          ceilf(wait / (float)LS_MAX(screen->feed->status.tick_hz, 1)));
            ls_paint_bar(canvas, (SDL_FRect){box.x + 8, top + 44, width - 16, 2}, waited, LS_COOL);
        } else {
            ls_paint_text(canvas, (ls_point){middle, top + 16}, key, "%d", (i + 1) % 10);
        }
        ls_paint_text(canvas, (ls_point){middle, top + 35},
                      (ls_style){11, wait > 0 ? LS_DIM : LS_INK, LS_CENTRE, .max_width = width - 4},
                      "%s", ls_get_string(skill, "name"));
    }
}

static void draw_bag(const ls_screen *screen, const cJSON *you)
{
    enum { MOST = 8 };
    const ls_canvas *canvas = &screen->canvas;
    int count = LS_MIN(cJSON_GetArraySize(ls_get_item(you, "items")), MOST);
    if (count == 0)
        return;
    float height = 36 + 20 * (float)count;
    ls_point at = {30, ls_panel_bottom(screen) - height};
    ls_draw_panel(canvas, (SDL_FRect){16, at.y, 170, height});
    ls_paint_text(canvas, ls_shifted(at, 0, 17), (ls_style){11, LS_DIM, .bold = true}, "BAG");
    const cJSON *item = ls_get_first(you, "items");
    for (int i = 0; item && i < count; item = item->next, i++) {
        float down = 38 + 20 * (float)i;
        ls_paint_text(canvas, ls_shifted(at, 0, down), (ls_style){13, LS_INK, .max_width = 104},
                      "%s", ls_get_string(item, "name"));
        ls_paint_text(canvas, ls_shifted(at, 142, down), (ls_style){13, LS_GOLD, LS_RIGHT}, "%d",
                      ls_get_int(item, "count", 0));
    }
}

static void draw_row(const ls_screen *screen, SDL_FRect box, const cJSON *row)
{
    const ls_canvas *canvas = &screen->canvas;
    bool selected = ls_get_bool(row, "selected");
    float middle = box.y + box.h / 2;
    SDL_Color back = ls_box_holds(box, screen->pointer) ? LS_RGB(0x394755) : LS_DARK;
    ls_paint_box(canvas, box, box.h, selected ? LS_RGB(0xf7f1df) : ls_faded(back, 0.82f));
    ls_draw_icon(canvas, (ls_point){box.x + 20, middle}, row, selected ? LS_RGB(0xb07d16) : LS_DIM);
    ls_paint_text(canvas, (ls_point){box.x + 38, middle},
                  (ls_style){15, selected ? LS_DARK : LS_INK, .max_width = box.w - 50}, "%s",
                  ls_get_string(row, "name"));
    if (selected)
        ls_draw_key(canvas, (ls_point){box.x - 30, middle}, "F", LS_GOLD);
}

static void draw_list(ls_screen *screen, const cJSON *you)
{
    const ls_canvas *canvas = &screen->canvas;
    const float height = 32, pitch = 37;
    const cJSON *shown[LS_LIST_ROWS];
    int count = 0, above = 0, below = 0;
    float width = 170;
    for (const cJSON *row = ls_get_first(you, "list"); row; row = row->next) {
        if (!ls_get_bool(row, "shown") || count == LS_LIST_ROWS) {
            *(count == 0 ? &above : &below) += 1;
            continue;
        }
        shown[count++] = row;
        float needed = ls_measure_text(canvas, (ls_style){15}, ls_get_string(row, "name")).x + 56;
        width = LS_CLAMP(needed, width, 360.0f);
    }
    ls_point at = {canvas->width / 2 + 130, (canvas->height - pitch * (float)count) / 2};
    for (int i = 0; i < count; i++) {
        screen->click_areas.rows[i] = (SDL_FRect){at.x, at.y + pitch * (float)i, width, height};
        draw_row(screen, screen->click_areas.rows[i], shown[i]);
    }
    ls_style small = {12, LS_INK, .shadow = true};
    if (above > 0)
        ls_paint_text(canvas, ls_shifted(at, 14, -12), small, "%d more above", above);
    if (below > 0)
        ls_paint_text(canvas, ls_shifted(at, 14, pitch * (float)count + 7), small, "%d more below",
                      below);
}

static void draw_dialogue(const ls_screen *screen, const ls_caption *caption, float opacity)
{
    const ls_canvas *canvas = &screen->canvas;
    ls_style words = {16, ls_faded(LS_INK, opacity), .wrap = 608};
    float text_height = ls_measure_text(canvas, words, caption->text).y;
    float heading = caption->speaker[0] ? 24 : 0, height = text_height + heading + 30;
    float bottom = ls_panel_bottom(screen) - 62;
    SDL_FRect box = {canvas->width / 2 - 328, bottom - height, 656, height};
    ls_paint_box(canvas, box, 10, ls_faded(LS_DARK, 0.88f * opacity));
    ls_paint_text(canvas, (ls_point){box.x + 24, box.y + 23},
                  (ls_style){14, ls_faded(LS_GOLD, opacity), .bold = true}, "%s", caption->speaker);
    ls_paint_text(canvas, (ls_point){box.x + 24, box.y + 15 + heading + text_height / 2}, words,
                  "%s", caption->text);
}

static void draw_hint(const ls_screen *screen, const ls_caption *caption, float opacity, float y)
{
    const ls_canvas *canvas = &screen->canvas;
    bool refusal = ls_contains_any(caption->kind, "too_low missing warning");
    ls_style style = {14, ls_faded(refusal ? LS_RGB(0xffb3ab) : LS_INK, opacity), LS_CENTRE,
                      .max_width = canvas->width - 620};
    float width = ls_measure_text(canvas, style, caption->text).x + 32;
    ls_paint_box(canvas, (SDL_FRect){(canvas->width - width) / 2, y - 14, width, 28}, 14,
                 ls_faded(LS_DARK, 0.82f * opacity));
    ls_paint_text(canvas, (ls_point){canvas->width / 2, y}, style, "%s", caption->text);
}

static void draw_bubble(const ls_screen *screen, const ls_caption *caption, float opacity)
{
    const ls_canvas *canvas = &screen->canvas;
    const ls_sprite *speaker = ls_scene_find(screen->scene, caption->subject);
    if (!speaker)
        return;
    ls_style style = {12, ls_faded(LS_DARK, opacity), LS_CENTRE, .max_width = 320};
    float width = ls_measure_text(canvas, style, caption->text).x + 20;
    ls_point at = ls_shifted(ls_overhead_point(screen, speaker), 0, -32);
    ls_paint_box(canvas, (SDL_FRect){at.x - width / 2, at.y - 11, width, 22}, 8,
                 ls_faded(LS_INK, opacity));
    ls_paint_text(canvas, at, style, "%s", caption->text);
}

/* There is room for one dialogue, and `spoken` says that it is taken. */
static void draw_captions(const ls_screen *screen, bool spoken)
{
    float y = 84;
    for (size_t i = 0; i < LS_MAX_CAPTIONS && screen->scene->captions[i].text[0]; i++) {
        const ls_caption *caption = &screen->scene->captions[i];
        bool dialogue = ls_contains_any(caption->kind, "dialogue avg cg");
        float age_s = (float)(screen->scene->time_s - caption->born_s);
        float opacity = fminf(((dialogue ? DIALOGUE_S : HINT_S) - age_s) * 3, 1);
        if (opacity <= 0 || (dialogue && spoken))
            continue;
        if (dialogue) {
            draw_dialogue(screen, caption, opacity);
            spoken = true;
        } else if (strcmp(caption->kind, "say") == 0) {
            draw_bubble(screen, caption, opacity);
        } else {
            draw_hint(screen, caption, opacity, y);
            y += 33;
        }
    }
}

void ls_draw_player_panels(ls_screen *screen)
{
    const cJSON *you = ls_get_item(screen->scene->view, "you");
    const ls_sprite *own = ls_scene_own(screen->scene);
    if (own)
        draw_health(screen, own);
    draw_experience(&screen->canvas, you);
    ls_draw_quests(screen, you);
    draw_skills(screen, you);
    draw_bag(screen, you);
    draw_list(screen, you);
    const cJSON *dialogue = ls_get_item(you, "dialogue");
    draw_captions(screen, dialogue != NULL);
    if (dialogue)
        ls_draw_conversation(screen, dialogue);
}
