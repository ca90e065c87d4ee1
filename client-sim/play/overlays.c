/* What lies over the game: a replay's timeline, what is being waited for, and the help. */
#include "base/memory.h"
#include "play/draw.h"

enum { PLAYER = 1, WATCHER = 2, REPLAY = 4, ALL = PLAYER | WATCHER };

static const struct {
    int who;
    const char *keys, *meaning;
} help[] = {
    {PLAYER, "W A S D", "Walk; the arrows do too"},
    {PLAYER, "Right button", "Walk towards the pointer"},
    {PLAYER, "Left button, J", "Attack"},
    {PLAYER, "Space", "Jump"},
    {PLAYER, "Shift, K", "Roll"},
    {PLAYER, "Q, L", "Guard"},
    {PLAYER, "1 to 0", "Skills"},
    {PLAYER, "F", "Use the selected row; or click any row"},
    {PLAYER, "Wheel, E, R", "Select another row"},
    {WATCHER, "Tab", "Follow the next player"},
    {WATCHER, "W A S D", "Move the camera, and see everything"},
    {REPLAY, "Space", "Pause or play"},
    {REPLAY, "Left, Right", "5 seconds back or on; or drag the timeline"},
    {REPLAY, ", and .", "One frame back or on"},
    {REPLAY, "Up, Down", "Faster or slower"},
    {REPLAY, "Home, End", "Go to the start or the end"},
    {ALL, "+ and -", "Zoom"},
    {ALL, "F11", "Full screen"},
    {ALL, "Ctrl+Q", "Leave"},
};

static void draw_help(const ls_screen *screen)
{
    const ls_canvas *canvas = &screen->canvas;
    const ls_feed *feed = screen->feed;
    int who = feed->playback ? WATCHER | REPLAY : ls_feed_has_seat(feed) ? PLAYER : WATCHER;
    float height = 76;
    for (size_t i = 0; i < LS_COUNT(help); i++)
        height += help[i].who & who ? 30 : 0;
    ls_point at = {canvas->width / 2 - 250, (canvas->height - height) / 2};
    ls_paint_box(canvas, (SDL_FRect){at.x, at.y, 500, height}, 12, ls_faded(LS_DARK, 0.95f));
    at = ls_shifted(at, 28, 34);
    ls_paint_text(canvas, at, (ls_style){18, LS_INK, .bold = true}, "Keys");
    at.y += 6;
    for (size_t i = 0; i < LS_COUNT(help); i++) {
        if (!(help[i].who & who))
            continue;
        at.y += 30;
        ls_draw_key(canvas, at, help[i].keys, LS_DIM);
        ls_paint_text(canvas, ls_shifted(at, 136, 0), (ls_style){14, LS_INK}, "%s",
                      help[i].meaning);
    }
}

static void draw_timeline(ls_screen *screen)
{
    const ls_canvas *canvas = &screen->canvas;
    const ls_feed *feed = screen->feed;
    ls_point c = {40, canvas->height - 38};
    ls_draw_panel(canvas, (SDL_FRect){16, c.y - 22, canvas->width - 32, 44});
    if (feed->paused) {
        ls_paint_polygon(canvas,
                         (ls_point[]){{c.x - 5, c.y - 8}, {c.x + 8, c.y}, {c.x - 5, c.y + 8}}, 3,
                         LS_INK);
    } else {
        ls_paint_box(canvas, (SDL_FRect){c.x - 6, c.y - 7, 4, 14}, 1, LS_INK);
        ls_paint_box(canvas, (SDL_FRect){c.x + 2, c.y - 7, 4, 14}, 1, LS_INK);
    }
    screen->click_areas.pause = (SDL_FRect){c.x - 20, c.y - 20, 40, 40};

    uint32_t frame = feed->status.frame, length = ls_feed_length(feed), hz = feed->status.tick_hz;
    ls_paint_text(canvas, ls_shifted(c, 24, 0), (ls_style){13, LS_INK}, "%u:%02u / %u:%02u",
                  frame / hz / 60, frame / hz % 60, length / hz / 60, length / hz % 60);
    ls_paint_text(canvas, (ls_point){canvas->width - 32, c.y}, (ls_style){13, LS_DIM, LS_RIGHT},
                  "frame %u  ·  %gx", frame, feed->speed);
    SDL_FRect track = {170, c.y - 3, canvas->width - 360, 6};
    float share = (float)frame / (float)LS_MAX(length, 1);
    ls_paint_box(canvas, track, 3, ls_faded(LS_DIM, 0.35f));
    ls_paint_box(canvas, (SDL_FRect){track.x, track.y, track.w * share, track.h}, 3, LS_GOLD);
    ls_paint_disc(canvas, (ls_point){track.x + track.w * share, c.y}, 8, LS_INK);
    screen->click_areas.timeline = (SDL_FRect){track.x, c.y - 20, track.w, 40};
}

const char *ls_headline_of(const ls_feed *feed)
{
    static const char *const headlines[] = {
        [LS_CLIENT_CONNECTING] = "Connecting",
        [LS_CLIENT_QUEUED] = "Waiting for more players",
        [LS_CLIENT_LOADING] = "Loading the match",
        [LS_CLIENT_WAITING] = "Waiting for the room",
        [LS_CLIENT_PLAYING] = NULL,
        [LS_CLIENT_RECONNECTING] = "Reconnecting",
        [LS_CLIENT_ENDED] = "The match is over",
        [LS_CLIENT_FAILED] = "Out of the match",
    };
    return headlines[feed->status.state];
}

static void draw_notice(const ls_screen *screen, const char *headline, const char *detail)
{
    const ls_canvas *canvas = &screen->canvas;
    bool over = screen->feed->status.state >= LS_CLIENT_ENDED;
    ls_style words = {14, LS_DIM, LS_CENTRE};
    if (ls_measure_text(canvas, words, detail).x > 480)
        words.wrap = 480;
    float detail_height = ls_measure_text(canvas, words, detail).y, height = 112 + detail_height;
    ls_point top = {canvas->width / 2, canvas->height * 0.3f};
    ls_paint_box(canvas, (SDL_FRect){top.x - 270, top.y, 540, height}, 12,
                 ls_faded(LS_DARK, 0.94f));
    ls_paint_text(canvas, ls_shifted(top, 0, 38), (ls_style){22, LS_INK, LS_CENTRE, true}, "%s",
                  headline);
    ls_paint_text(canvas, ls_shifted(top, 0, 64 + detail_height / 2), words, "%s", detail);
    ls_point foot = ls_shifted(top, 0, height - 27);
    if (over)
        ls_paint_text(canvas, foot, (ls_style){13, LS_GOLD, LS_CENTRE}, "Press Esc to leave");
    for (int i = -1; i <= 1 && !over; i++) {
        float pulse = 0.6f + 0.4f * sinf((float)screen->scene->time_s * 5 - (float)i);
        ls_paint_disc(canvas, ls_shifted(foot, 16 * (float)i, 0), 4, ls_faded(LS_GOLD, pulse));
    }
}

static void draw_state(const ls_screen *screen)
{
    const ls_feed *feed = screen->feed;
    const char *headline = ls_headline_of(feed), *detail = feed->status.message;
    const char *outcome = ls_get_string(screen->scene->view, "outcome");
    if (feed->status.state == LS_CLIENT_ENDED && *outcome)
        detail = strcmp(outcome, "time_up") == 0 ? "Time is up" : outcome;
    else if (feed->status.state == LS_CLIENT_QUEUED && screen->hosting)
        detail = screen->hosting;
    if (headline)
        draw_notice(screen, headline, detail);
    else if (!screen->scene->view)
        draw_notice(screen, "Nothing to draw", "This game has no view hook, or it gave no JSON.");
}

static void draw_footnotes(const ls_screen *screen)
{
    const ls_canvas *canvas = &screen->canvas;
    const ls_feed *feed = screen->feed;
    ls_style style = {12, LS_INK, LS_RIGHT, .shadow = true};
    ls_point at = {canvas->width - 20, ls_panel_bottom(screen) - 10};
    ls_paint_text(canvas, at, style, "F1 shows the keys");
    if (feed->client && screen->scene->view && !ls_feed_has_seat(feed))
        ls_paint_text(canvas, ls_shifted(at, 0, -20), style, "Spectating");
    if (feed->status.desyncs > 0) {
        style.color = LS_GOLD;
        ls_paint_text(canvas, ls_shifted(at, 0, -20), style, "Repaired by the referee: %u",
                      feed->status.desyncs);
    }
}

void ls_draw_overlays(ls_screen *screen)
{
    if (screen->feed->playback)
        draw_timeline(screen);
    draw_footnotes(screen);
    if (screen->help)
        draw_help(screen);
    else
        draw_state(screen);
}
