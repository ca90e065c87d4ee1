/* What a player feels with rollback: two clients draw at 60 Hz, and tap a button, through a real
 * relay that is 100 ms away. One's link loses 1% each way, and the other's nothing. */
#include <time.h>

#include "base/memory.h"
#include "base/random.h"
#include "bench/bench.h"
#include "bots/trial.h"

enum {
    PLAYERS = 2,
    DISPLAY_HZ = 60,
    DELAY_MS = 42, /* which is 50, since only an update can end it */

    SETTLE_TICKS = 3 * DISPLAY_HZ,
    MAX_WAIT_TICKS = 30 * DISPLAY_HZ
};

/* The game only counts each player's presses. */
typedef struct taps {
    uint32_t held[PLAYERS], presses[PLAYERS];
} taps;

static void *create(const ls_setup *setup, ls_sink error)
{
    (void)setup, (void)error;
    return ls_alloc(1, sizeof(taps));
}

static void step(void *match, const ls_frame *frame)
{
    taps *game = match;
    for (uint32_t seat = 0; seat < PLAYERS; seat++) {
        if (frame->filled[seat])
            continue;
        game->presses[seat] += frame->inputs[seat] > game->held[seat];
        game->held[seat] = frame->inputs[seat];
    }
}

static void save(const void *match, ls_sink snapshot)
{
    snapshot.write(snapshot.context, match, sizeof(taps));
}

static bool load(void *match, ls_bytes snapshot)
{
    ls_reader in = ls_reader_of(snapshot);
    ls_read(&in, match, sizeof(taps));
    return ls_reader_done(&in);
}

static const ls_game game = {
    LS_GAME_INTERFACE, sizeof(ls_game), "taps", 1, create, free, step, save, load, .press_bits = 1,
};

typedef struct player {
    ls_client *client;
    ls_client_status status;
    uint32_t buttons, awaited; /* the count of presses that it waits to see, or 0 */
    uint32_t presses, waits;   /* drawn frames, up to and with the one that shows a press */
    uint32_t even_ticks, deepest;
} player;

static void draw(player *p, bool counts)
{
    uint32_t before = p->status.frame + p->status.predicted_frames;
    ls_client_update(p->client, p->buttons);
    ls_client_get_status(p->client, &p->status);
    if (!counts)
        return;
    p->even_ticks += p->status.frame + p->status.predicted_frames == before + 1;
    p->deepest = LS_MAX(p->deepest, p->status.rollback_depth);
    const taps *shown = ls_client_predicted_match(p->client);
    p->waits += p->awaited != 0;
    if (shown && shown->presses[p->status.seat] >= p->awaited)
        p->awaited = 0;
}

static void tap_now_and_then(player *p, ls_random *random)
{
    const taps *shown = ls_client_predicted_match(p->client);
    if (!shown || p->awaited != 0 || ls_random_below(random, 8) != 0 ||
        shown->held[p->status.seat] != p->buttons)
        return;
    p->buttons = !p->buttons;
    p->presses += p->buttons;
    p->awaited = p->buttons ? shown->presses[p->status.seat] + 1 : 0;
}

static void await_display(struct timespec *due)
{
    due->tv_nsec += 1000000000 / DISPLAY_HZ;
    due->tv_sec += due->tv_nsec / 1000000000;
    due->tv_nsec %= 1000000000;
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, due, NULL);
}

static bool play(player *players, uint32_t ticks, ls_error *error)
{
    ls_random random = ls_random_seeded(1);
    struct timespec due;
    clock_gettime(CLOCK_MONOTONIC, &due);
    for (uint32_t waited = 0; ticks > 0; await_display(&due)) {
        bool counts = players[0].status.frame >= SETTLE_TICKS;
        for (player *p = players; p < players + PLAYERS; p++) {
            if (counts)
                tap_now_and_then(p, &random);
            draw(p, counts);
            if (p->status.state == LS_CLIENT_FAILED)
                return LS_FAIL(error, "a player failed: %s", p->status.message);
        }
        ticks -= counts;
        if (!counts && ++waited > MAX_WAIT_TICKS)
            return LS_FAIL(error, "the match did not start");
    }
    return true;
}

static bool join(player *p, const char *server, uint32_t loss_ppm, ls_error *error)
{
    ls_client_config config = {.game = &game, .server = server, .rollback_frames = 16};
    ls_impairment link = {.loss_ppm = loss_ppm, .delay_ms = DELAY_MS};
    p->status.size = sizeof p->status;
    p->client = ls_client_open_with(&config, &(ls_client_extras){.impairment = &link}, error);
    return p->client != NULL;
}

bool ls_bench_press(ls_bench *bench, ls_error *error)
{
    const char *flags[] = {"--tick-rate", "60", "--room-size", "2", NULL};
    uint32_t ticks = ls_bench_load_of(bench).seconds * DISPLAY_HZ;
    ls_trial trial;
    player players[PLAYERS] = {0}, *lossy = &players[0], *clean = &players[1];
    bool ok = ls_trial_open(&trial, "relay", flags, error) &&
              join(lossy, trial.udp, 10000, error) && join(clean, trial.udp, 0, error) &&
              play(players, ticks, error);
    if (ok) {
        ls_bench_report(bench, "press_frames", (double)lossy->waits / lossy->presses,
                        "drawn frames until a press shows, at 1% loss; 1 is the very next");
        ls_bench_report(bench, "confirmed_ms", lossy->status.latency_ms, "until it is confirmed");
        ls_bench_report(bench, "even_percent", 100.0 * lossy->even_ticks / ticks,
                        "of drawn frames are one game frame on from the last");
        ls_bench_report(bench, "deepest_frames", clean->deepest, "of a rollback, with no loss");
        ls_bench_report(bench, "round_trip_ms", clean->status.round_trip_ms,
                        "as that client sees it");
        ls_bench_report(bench, "desyncs", lossy->status.desyncs + clean->status.desyncs,
                        "that either was blamed for");
    }
    ls_client_close(lossy->client);
    ls_client_close(clean->client);
    ls_trial_close(&trial);
    return ok;
}
