/* The clock and the weather, the small map, the link and the scores. */
#include "base/bytes.h"
#include "base/memory.h"
#include "play/draw.h"

static const float COLUMN = 184, MARGIN = 16;

static void draw_sun_or_moon(const ls_canvas *canvas, ls_point at, bool night)
{
    ls_paint_disc(canvas, at, night ? 8 : 5, night ? LS_RGB(0xd9e4ff) : LS_GOLD);
    if (night)
        ls_paint_disc(canvas, ls_shifted(at, 4, -3), 6.5f, LS_RGB(0x11171e));
    for (int i = 0; i < 8 && !night; i++)
        ls_paint_line(canvas, ls_point_toward(at, (float)i * LS_TAU / 8, 7.5f),
                      ls_point_toward(at, (float)i * LS_TAU / 8, 9.5f), 1.5f, LS_GOLD);
}

static void draw_clock(const ls_screen *screen)
{
    const ls_canvas *canvas = &screen->canvas;
    const cJSON *view = screen->scene->view;
    int minute = ls_get_int(view, "minute", -1), frames_left = ls_get_int(view, "frames_left", -1);
    int seconds = frames_left / (int)LS_MAX(screen->feed->status.tick_hz, 1);
    const char *weather = ls_get_string(view, "weather");
    ls_buffer line = {0};
    if (minute >= 0)
        ls_print(&line, "%02d:%02d", minute / 60, minute % 60);
    if (*weather)
        ls_print(&line, "%s%s", line.size ? "  ·  " : "", weather);
    if (frames_left >= 0)
        ls_print(&line, "%s%d:%02d left", line.size ? "  ·  " : "", seconds / 60, seconds % 60);

    ls_style style = {15, LS_INK, .bold = true};
    float icon = minute >= 0 ? 28 : 0;
    /* In steps, so that the panel does not shiver as the digits change. */
    float width =
        ceilf((ls_measure_text(canvas, style, ls_buffer_text(&line)).x + icon + 30) / 12) * 12;
    ls_point at = {(canvas->width - width) / 2, MARGIN + 18};
    if (line.size > 0)
        ls_paint_box(canvas, (SDL_FRect){at.x, MARGIN, width, 36}, 18, ls_faded(LS_DARK, 0.9f));
    if (minute >= 0)
        draw_sun_or_moon(canvas, ls_shifted(at, 24, 0), ls_get_bool(view, "night"));
    ls_paint_text(canvas, ls_shifted(at, 16 + icon, 0), style, "%s", ls_buffer_text(&line));
    ls_buffer_free(&line);
}

static ls_point on_small_map(ls_projection to, float x, float y)
{
    return ls_shifted(to.origin, x * to.metre, -y * to.metre);
}

static void draw_dot(const ls_canvas *canvas, ls_projection to, const ls_sprite *sprite, bool own)
{
    ls_point at = on_small_map(to, sprite->shown.x, sprite->shown.y);
    if (own) {
        float heading = ls_heading_of(sprite);
        const ls_point arrow[] = {
            ls_point_toward(at, heading, 7), ls_point_toward(at, heading + 2.5f, 6),
            ls_point_toward(at, heading, -2), ls_point_toward(at, heading - 2.5f, 6)};
        ls_paint_polygon(canvas, arrow, LS_COUNT(arrow), LS_INK);
    } else if (ls_is_creature(sprite->json)) {
        ls_paint_disc(canvas, at, 3.6f, LS_DARK);
        ls_paint_disc(canvas, at, 2.6f,
                      ls_is_hostile(sprite->json) ? LS_BAD : ls_color_of_creature(sprite->json));
    } else if (!ls_get_bool(sprite->json, "used") && ls_get_item(sprite->json, "model")) {
        ls_paint_disc(canvas, at, 1.5f, LS_GOLD);
    }
}

static void draw_small_map(const ls_screen *screen, SDL_FRect box)
{
    const ls_canvas *canvas = &screen->canvas;
    const ls_scene *scene = screen->scene;
    const float metre = 2, s = canvas->scale;
    ls_projection to = {{box.x + box.w / 2 - screen->camera.x * metre,
                         box.y + box.h / 2 + screen->camera.y * metre},
                        metre};
    SDL_RenderSetClipRect(canvas->renderer, &(SDL_Rect){(int)(box.x * s), (int)(box.y * s),
                                                        (int)(box.w * s), (int)(box.h * s)});
    ls_paint_box(canvas, box, 0, LS_RGB(0x64a059));
    ls_draw_terrain(canvas, scene->map, to);
    ls_paint_box(canvas, box, 0, ls_faded(LS_DARK, 0.5f));
    float x = screen->camera.x, y = screen->camera.y, reach = fmaxf(box.w, box.h) / 2 / metre + 1;
    ls_wall_cursor near = {scene, {x - reach, y - reach, x + reach, y + reach}};
    for (const cJSON *wall; (wall = ls_next_wall(&near));)
        ls_paint_line(canvas, on_small_map(to, ls_get_float_at(wall, 0), ls_get_float_at(wall, 1)),
                      on_small_map(to, ls_get_float_at(wall, 2), ls_get_float_at(wall, 3)), 1.5f,
                      LS_DIM);
    const ls_sprite *own = ls_scene_own(scene);
    for (size_t i = 0; i < scene->sprite_count; i++)
        if (&scene->sprites[i] != own)
            draw_dot(canvas, to, &scene->sprites[i], false);
    if (own)
        draw_dot(canvas, to, own, true);
    SDL_RenderSetClipRect(canvas->renderer, NULL);
}

static void draw_link(const ls_screen *screen, ls_point at)
{
    const ls_canvas *canvas = &screen->canvas;
    const ls_client_status *status = &screen->feed->status;
    ls_style style = {12, LS_INK};
    if (screen->feed->playback) {
        ls_paint_text(canvas, at, style, "Replay");
        return;
    }
    bool fair = status->round_trip_ms < 250 && status->loss_per_mille < 100;
    bool good = status->round_trip_ms < 120 && status->loss_per_mille < 20;
    int bars = status->state == LS_CLIENT_RECONNECTING ? 0 : 1 + fair + good;
    SDL_Color color = good ? LS_GOOD : fair ? LS_GOLD : LS_BAD;
    for (int i = 0; i < 3; i++) {
        float height = 4 + 3.5f * (float)i;
        ls_paint_box(canvas, (SDL_FRect){at.x + 5 * (float)i, at.y + 5 - height, 3.5f, height}, 1,
                     i < bars ? color : ls_faded(LS_DIM, 0.35f));
    }
    ls_paint_text(canvas, ls_shifted(at, 21, 0), style, "%u ms", status->round_trip_ms);
    ls_paint_text(canvas, ls_shifted(at, COLUMN - 24, 0), (ls_style){11, LS_DIM, LS_RIGHT},
                  "%.1f%% lost · buf %u", (float)status->loss_per_mille / 10, status->buffered);
}

static int best_first(const void *left, const void *right)
{
    const cJSON *a = *(const cJSON *const *)left, *b = *(const cJSON *const *)right;
    int first = ls_get_int(a, "score", 0), second = ls_get_int(b, "score", 0);
    if (first != second)
        return first > second ? -1 : 1;
    return ls_get_int(a, "seat", 0) < ls_get_int(b, "seat", 0) ? -1 : 1;
}

static void draw_scores(const ls_screen *screen, ls_point at)
{
    enum { MOST = 6 };
    const ls_canvas *canvas = &screen->canvas;
    const cJSON *players[LS_MAX_SEATS];
    size_t count = 0;
    for (const cJSON *player = ls_get_first(screen->scene->view, "players");
         player && count < LS_MAX_SEATS; player = player->next)
        players[count++] = player;
    qsort(players, count, sizeof(const cJSON *), best_first);
    count = LS_MIN(count, MOST);
    if (count > 0)
        ls_draw_panel(canvas, (SDL_FRect){at.x, at.y, COLUMN, 14 + 20 * (float)count});
    for (size_t i = 0; i < count; i++) {
        int seat = ls_get_int(players[i], "seat", 0);
        ls_point row = ls_shifted(at, 16, 17 + 20 * (float)i);
        ls_style style = {12, ls_faded(LS_INK, ls_get_bool(players[i], "present") ? 1 : 0.45f),
                          .bold = (uint32_t)seat == screen->feed->view_seat, .max_width = 112};
        ls_paint_disc(canvas, row, 4, ls_color_of_seat(seat));
        ls_paint_text(canvas, ls_shifted(row, 12, 0), style, "%s",
                      ls_get_string(players[i], "name"));
        style.align = LS_RIGHT;
        ls_paint_text(canvas, ls_shifted(row, COLUMN - 28, 0), style, "%d",
                      ls_get_int(players[i], "score", 0));
    }
}

void ls_draw_match_panels(const ls_screen *screen)
{
    ls_point at = {screen->canvas.width - COLUMN - MARGIN, MARGIN};
    draw_clock(screen);
    ls_draw_panel(&screen->canvas, (SDL_FRect){at.x, at.y, COLUMN, 176});
    draw_small_map(screen, (SDL_FRect){at.x + 7, at.y + 7, COLUMN - 14, 140});
    draw_link(screen, ls_shifted(at, 12, 161));
    draw_scores(screen, ls_shifted(at, 0, 184));
}
