/* The player's quests, and the dialogue that they are in. */
#include <stdio.h>

#include "play/draw.h"

/* The member `key`, or in a Chinese locale the member `key`_zh if there is one. */
static const char *words_of(const ls_screen *screen, const cJSON *object, const char *key)
{
    char chinese[16];
    snprintf(chinese, sizeof chinese, "%s_zh", key);
    bool translated = screen->scene->chinese && *ls_get_string(object, chinese);
    return ls_get_string(object, translated ? chinese : key);
}

/* Gives the height that it took. */
static float draw_quest(const ls_screen *screen, const cJSON *quest, float top)
{
    const ls_canvas *canvas = &screen->canvas;
    const char *name = words_of(screen, quest, "name"), *goal = words_of(screen, quest, "goal");
    ls_style heading = {14, LS_GOLD, .bold = true, .max_width = 244},
             body = {12, LS_INK, .wrap = 244};
    float goal_height = *goal ? ls_measure_text(canvas, body, goal).y : 0;
    ls_draw_panel(canvas, (SDL_FRect){16, top, 272, 34 + goal_height});
    if (*name)
        ls_paint_text(canvas, (ls_point){30, top + 16}, heading, "%s", name);
    else
        ls_paint_text(canvas, (ls_point){30, top + 16}, heading, "Quest %d",
                      ls_get_int(quest, "id", 0));
    ls_paint_text(canvas, (ls_point){30, top + 27 + goal_height / 2}, body, "%s", goal);
    return 34 + goal_height;
}

void ls_draw_quests(const ls_screen *screen, const cJSON *you)
{
    const cJSON *quest = ls_get_first(you, "quest_log");
    float top = 114;
    for (; quest && top < screen->canvas.height / 2; quest = quest->next)
        top += draw_quest(screen, quest, top) + 6;
    int left_out = 0;
    for (; quest; quest = quest->next)
        left_out++;
    if (left_out > 0)
        ls_paint_text(&screen->canvas, (ls_point){30, top + 8},
                      (ls_style){12, LS_INK, .shadow = true}, "%d more", left_out);
}

static void draw_choice(const ls_screen *screen, SDL_FRect box, const cJSON *choice)
{
    const ls_canvas *canvas = &screen->canvas;
    bool selected = ls_get_bool(choice, "selected");
    SDL_Color back = ls_box_holds(box, screen->pointer) ? LS_RGB(0x394755) : LS_RGB(0x232e3a);
    ls_point at = {box.x, box.y + box.h / 2};
    ls_paint_box(canvas, box, 8, selected ? LS_RGB(0xf7f1df) : back);
    ls_paint_text(canvas, ls_shifted(at, 14, 0),
                  (ls_style){15, selected ? LS_DARK : LS_INK, .max_width = box.w - 56}, "%s",
                  words_of(screen, choice, "text"));
    if (selected)
        ls_draw_key(canvas, ls_shifted(at, box.w - 30, 0), "F", LS_GOLD);
}

void ls_draw_conversation(ls_screen *screen, const cJSON *dialogue)
{
    const ls_canvas *canvas = &screen->canvas;
    const float pitch = 35;
    const char *speaker = words_of(screen, dialogue, "speaker"),
               *text = words_of(screen, dialogue, "text");
    int count = 0;
    for (const cJSON *choice = ls_get_first(dialogue, "choices"); choice && count < LS_LIST_ROWS;
         choice = choice->next)
        count++;
    ls_style words = {16, LS_INK, .wrap = 576};
    float heading = *speaker ? 24 : 0, text_height = ls_measure_text(canvas, words, text).y;
    float said = 28 + heading + text_height,
          height = said + (count ? pitch * (float)count + 10 : 0);
    SDL_FRect box = {canvas->width / 2 - 328, ls_panel_bottom(screen) - 62 - height, 656, height};
    ls_paint_box(canvas, box, 10, ls_faded(LS_DARK, 0.92f));
    ls_paint_text(canvas, (ls_point){box.x + 24, box.y + 23},
                  (ls_style){14, LS_GOLD, .bold = true, .max_width = 576}, "%s", speaker);
    ls_paint_text(canvas, (ls_point){box.x + 24, box.y + 15 + heading + text_height / 2}, words,
                  "%s", text);

    SDL_FRect *rows = screen->click_areas.rows;
    const cJSON *choice = ls_get_first(dialogue, "choices");
    for (int i = 0; choice && i < count; choice = choice->next, i++) {
        rows[i] = (SDL_FRect){box.x + 16, box.y + said + pitch * (float)i, box.w - 32, pitch - 5};
        draw_choice(screen, rows[i], choice);
    }
    if (count > 0)
        return;
    rows[0] = box; /* a click on it goes on */
    ls_draw_key(canvas, (ls_point){box.x + box.w - 38, box.y + box.h - 24}, "F", LS_GOLD);
}
