#include "play/window.h"

#include "base/memory.h"
#include "base/text.h"
#include "play/draw.h"

enum { WIDTH = 1280, HEIGHT = 720, SKIP_S = 5 };

/* Where presenting does not wait for the display, this does. */
static const double SHORTEST_FRAME_S = 1.0 / 240, SHORTEST_UNSYNCED_FRAME_S = 1.0 / 60;
static const double LONGEST_FRAME_S = 0.25;

typedef struct window {
    SDL_Window *handle;
    ls_feed *feed;
    ls_screen screen;
    ls_controls controls;
    bool synced, scrubbing, leaving;
    char title[128];
} window;

static void zoom(window *self, float factor)
{
    float *metre = &self->screen.camera.metre;
    *metre = LS_CLAMP(*metre * factor, 14.0f, 90.0f);
}

static void toggle_pause(ls_feed *feed)
{
    if (feed->paused && feed->status.frame == ls_feed_length(feed))
        ls_feed_seek(feed, 0);
    feed->paused = !feed->paused;
}

/* True if it was one of a replay's keys. */
static bool handle_replay_key(ls_feed *feed, SDL_Scancode key)
{
    int64_t now = feed->status.frame, skip = SKIP_S * (int64_t)feed->status.tick_hz;
    switch (key) {
    case SDL_SCANCODE_SPACE:
        toggle_pause(feed);
        return true;
    case SDL_SCANCODE_LEFT:
    case SDL_SCANCODE_RIGHT:
        ls_feed_seek(feed, key == SDL_SCANCODE_LEFT ? now - skip : now + skip);
        return true;
    case SDL_SCANCODE_COMMA:
    case SDL_SCANCODE_PERIOD:
        feed->paused = true;
        ls_feed_seek(feed, key == SDL_SCANCODE_COMMA ? now - 1 : now + 1);
        return true;
    case SDL_SCANCODE_HOME:
    case SDL_SCANCODE_END:
        ls_feed_seek(feed, key == SDL_SCANCODE_HOME ? 0 : INT64_MAX);
        return true;
    case SDL_SCANCODE_UP:
    case SDL_SCANCODE_DOWN:
        feed->speed = LS_CLAMP(feed->speed * (key == SDL_SCANCODE_UP ? 2 : 0.5), 0.25, 16.0);
        return true;
    default:
        return false;
    }
}

/* True if the key was the window's own, and so is not for the game. */
static bool handle_key(window *self, const SDL_Keysym *pressed)
{
    ls_feed *feed = self->feed;
    SDL_Keycode key = pressed->sym;
    if (key == SDLK_q && (pressed->mod & KMOD_CTRL)) {
        self->leaving = true;
    } else if (key == SDLK_ESCAPE && feed->status.state >= LS_CLIENT_ENDED) {
        self->leaving = !self->screen.help;
        self->screen.help = false;
    } else if (key == SDLK_F1 || key == SDLK_ESCAPE) {
        self->screen.help = !self->screen.help;
    } else if (key == SDLK_F11) {
        Uint32 full = SDL_GetWindowFlags(self->handle) & SDL_WINDOW_FULLSCREEN_DESKTOP;
        SDL_SetWindowFullscreen(self->handle, full ? 0 : SDL_WINDOW_FULLSCREEN_DESKTOP);
    } else if (pressed->scancode == SDL_SCANCODE_EQUALS || key == SDLK_KP_PLUS) {
        zoom(self, 1.2f);
    } else if (pressed->scancode == SDL_SCANCODE_MINUS || key == SDLK_KP_MINUS) {
        zoom(self, 1 / 1.2f);
    } else if (key == SDLK_TAB && !ls_feed_has_seat(feed)) {
        ls_feed_follow_next(feed);
    } else {
        return feed->playback && handle_replay_key(feed, pressed->scancode);
    }
    return true;
}

static void point_at(window *self, int x, int y)
{
    int width = 1;
    SDL_GetWindowSize(self->handle, &width, NULL);
    float points = self->screen.canvas.width / (float)width;
    self->screen.pointer = (ls_point){(float)x * points, (float)y * points};
}

static void scrub(window *self)
{
    SDL_FRect track = self->screen.click_areas.timeline;
    double share = (self->screen.pointer.x - track.x) / track.w;
    ls_feed_seek(self->feed, llround(share * ls_feed_length(self->feed)));
}

static void handle_click(window *self, const SDL_MouseButtonEvent *click)
{
    const ls_click_areas *click_areas = &self->screen.click_areas;
    point_at(self, click->x, click->y);
    if (click->button != SDL_BUTTON_LEFT)
        return;
    bool down = click->type == SDL_MOUSEBUTTONDOWN;
    if (down && ls_box_holds(click_areas->pause, self->screen.pointer))
        toggle_pause(self->feed);
    if (self->scrubbing)
        scrub(self);
    self->scrubbing = down && ls_box_holds(click_areas->timeline, self->screen.pointer);
}

static int row_at_pointer(const ls_screen *screen)
{
    for (int i = 0; i < LS_LIST_ROWS; i++)
        if (ls_box_holds(screen->click_areas.rows[i], screen->pointer))
            return i + 1;
    return 0;
}

static void handle_event(window *self, const SDL_Event *event)
{
    bool zooms = !ls_feed_has_seat(self->feed) || (SDL_GetModState() & KMOD_CTRL);
    if (event->type == SDL_KEYDOWN && handle_key(self, &event->key.keysym))
        return;
    if (event->type == SDL_MOUSEWHEEL && zooms) {
        zoom(self, powf(1.1f, (float)event->wheel.y));
        return;
    }
    if (event->type == SDL_QUIT)
        self->leaving = true;
    else if (event->type == SDL_MOUSEMOTION)
        point_at(self, event->motion.x, event->motion.y);
    else if (event->type == SDL_MOUSEBUTTONDOWN || event->type == SDL_MOUSEBUTTONUP)
        handle_click(self, &event->button);
    ls_controls_handle_event(&self->controls, event, row_at_pointer(&self->screen));
}

static void move_camera(window *self, double elapsed_s)
{
    ls_camera *camera = &self->screen.camera;
    ls_point direction = ls_controls_direction(&self->controls);
    if (!ls_feed_has_seat(self->feed) && (direction.x != 0 || direction.y != 0)) {
        float metres = (float)elapsed_s * 700 / camera->metre;
        ls_feed_follow_none(self->feed);
        camera->x += direction.x * metres;
        camera->y -= direction.y * metres;
        return;
    }
    const ls_sprite *own = ls_scene_own(&self->feed->scene);
    if (!own)
        return;
    float x = own->shown.x - camera->x, y = own->shown.y - camera->y;
    float share = hypotf(x, y) > 8 ? 1 : 1 - expf((float)elapsed_s * -10);
    camera->x += x * share;
    camera->y += y * share;
}

static ls_point pointer_from_own(const window *self)
{
    const ls_sprite *own = ls_scene_own(&self->feed->scene);
    if (!own)
        return (ls_point){0, 0};
    ls_point at = ls_project(&self->screen, own->shown.x, own->shown.y);
    return ls_shifted(self->screen.pointer, -at.x, -at.y);
}

static void retitle(window *self)
{
    const ls_feed *feed = self->feed;
    const char *headline = ls_headline_of(feed), *room = feed->status.room;
    char title[sizeof self->title];
    if (headline)
        SDL_snprintf(title, sizeof title, "Lockstep: %s", headline);
    else if (feed->playback && feed->paused)
        SDL_snprintf(title, sizeof title, "Lockstep: Paused at frame %u", feed->status.frame);
    else
        SDL_snprintf(title, sizeof title, "Lockstep: %s room %s",
                     feed->playback           ? "Replaying"
                     : ls_feed_has_seat(feed) ? "Playing in"
                                              : "Watching",
                     room);
    if (strcmp(title, self->title) != 0) {
        SDL_strlcpy(self->title, title, sizeof self->title);
        SDL_SetWindowTitle(self->handle, title);
    }
}

static void run_frame(window *self, double elapsed_s)
{
    for (SDL_Event event; SDL_PollEvent(&event);)
        handle_event(self, &event);
    if (self->scrubbing)
        scrub(self);
    uint32_t word = ls_controls_word(&self->controls, pointer_from_own(self),
                                     elapsed_s * LS_MAX(self->feed->status.tick_hz, 10));
    ls_feed_update(self->feed, word, elapsed_s);
    move_camera(self, elapsed_s);
    if (!(SDL_GetWindowFlags(self->handle) & SDL_WINDOW_MINIMIZED)) {
        ls_draw(&self->screen);
        SDL_RenderPresent(self->screen.canvas.renderer);
    }
    retitle(self);
}

static double now_s(void)
{
    return (double)ls_client_now_us() / 1e6;
}

static void run(window *self)
{
    double shortest_s = self->synced ? SHORTEST_FRAME_S : SHORTEST_UNSYNCED_FRAME_S;
    for (double last_s = now_s(); !self->leaving;) {
        double began_s = now_s();
        run_frame(self, fmin(began_s - last_s, LONGEST_FRAME_S));
        last_s = began_s;
        SDL_Delay((Uint32)(fmax(began_s + shortest_s - now_s(), 0) * 1000));
    }
}

static bool prefers_chinese(void)
{
    SDL_Locale *locales = SDL_GetPreferredLocales();
    bool chinese = locales && locales->language && strcmp(locales->language, "zh") == 0;
    SDL_free(locales);
    return chinese;
}

/* With no display SDL falls back to drawing nowhere, which only someone who asked for it wants. */
static bool has_display(void)
{
    const char *driver = SDL_GetCurrentVideoDriver();
    return SDL_getenv("SDL_VIDEODRIVER") || !ls_contains_any(driver, "offscreen dummy");
}

static bool open_window(window *self, ls_error *error)
{
    ls_canvas *canvas = &self->screen.canvas;
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    SDL_SetHint(SDL_HINT_RENDER_BATCHING, "1");
    if (SDL_Init(SDL_INIT_VIDEO) != 0)
        return LS_FAIL(error, "cannot open a window: %s", SDL_GetError());
    if (!has_display())
        return LS_FAIL(error, "cannot open a window: there is no display");
    SDL_StopTextInput(); /* or an input method would swallow the keys */
    self->handle = SDL_CreateWindow("Lockstep", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                                    WIDTH, HEIGHT, SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    if (self->handle)
        canvas->renderer = SDL_CreateRenderer(self->handle, -1, SDL_RENDERER_PRESENTVSYNC);
    SDL_RendererInfo info;
    if (!canvas->renderer || SDL_GetRendererInfo(canvas->renderer, &info) != 0)
        return LS_FAIL(error, "cannot open a window: %s", SDL_GetError());
    self->synced = info.flags & SDL_RENDERER_PRESENTVSYNC;
    SDL_SetWindowMinimumSize(self->handle, WIDTH / 4, HEIGHT / 4);

    canvas->fonts = ls_fonts_open(canvas->renderer, error);
    if (!canvas->fonts)
        return false;
    bool covered = ls_fonts_cover(canvas->fonts, "交互物");
    if (!covered)
        ls_complain("no font here has Chinese; install one, such as Debian's fonts-wqy-microhei");
    self->feed->scene.chinese = covered && prefers_chinese();
    return true;
}

bool ls_window_run(ls_feed *feed, const char *hosting, ls_error *error)
{
    window self = {
        .feed = feed,
        .screen = {.camera.metre = 30, .feed = feed, .scene = &feed->scene, .hosting = hosting},
    };
    bool opened = open_window(&self, error);
    if (opened)
        run(&self);
    ls_fonts_close(self.screen.canvas.fonts);
    if (self.screen.canvas.renderer)
        SDL_DestroyRenderer(self.screen.canvas.renderer);
    if (self.handle)
        SDL_DestroyWindow(self.handle);
    SDL_Quit();
    return opened &&
           (feed->status.state != LS_CLIENT_FAILED || LS_FAIL(error, "%s", feed->status.message));
}
