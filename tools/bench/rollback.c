/* What it costs to take valley back by 8 frames and run them again. Bots play, and at each of their
 * frames the prediction is dropped. The library's share is the same work on a game that does none.
 */
#include "game/rollback.h"

#include "base/memory.h"
#include "base/text.h"
#include "bench/bench.h"
#include "builtin/sim/builtin.h"
#include "games.h"

enum { PLAYERS = 4, FRAMES = 3000, DEPTH = 8 };

static double time_rollback(ls_rollback *rollback, ls_frame guess)
{
    double before = ls_bench_cpu_seconds(), start = ls_bench_cpu_seconds();
    ls_rollback_rewind(rollback);
    for (guess.event_count = 0; guess.number < rollback->confirmed + DEPTH;) {
        guess.number++;
        ls_rollback_predict(rollback, &guess);
    }
    return (ls_bench_cpu_seconds() - start - (start - before)) *
           1e6; /* less the clock's own time */
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

typedef struct cost {
    double mean_us, p99_us;
} cost;

static bool play(ls_content *content, cost *found, ls_error *error)
{
    ls_header header = ls_match_header_for(content, (ls_bytes){0});
    header.seats = PLAYERS;
    ls_text_copy(header.world, sizeof header.world, "valley");
    ls_match *match = ls_match_create(content, &header, (ls_bytes){0}, error);
    if (!match)
        return false;
    ls_rollback rollback = {0};
    ls_rollback_start(&rollback, match);
    ls_event joins[PLAYERS];
    ls_bot_memory memories[PLAYERS] = {0};
    uint32_t inputs[PLAYERS] = {0};
    for (uint32_t seat = 0; seat < PLAYERS; seat++)
        joins[seat] = (ls_event){LS_EVENT_JOIN, seat, ls_bytes_of_text("bot")};

    double *times_us = ls_alloc(FRAMES, sizeof *times_us), sum_us = 0;
    for (uint32_t i = 0; i < FRAMES; i++) {
        ls_frame frame = {i + 1, PLAYERS, inputs, (bool[PLAYERS]){0}, joins, i == 0 ? PLAYERS : 0};
        ls_rollback_confirm(&rollback, &frame);
        sum_us += times_us[i] = time_rollback(&rollback, frame);
        for (uint32_t seat = 0; seat < PLAYERS; seat++)
            ls_match_bot_input(match, seat, &memories[seat], &inputs[seat]);
    }
    qsort(times_us, FRAMES, sizeof *times_us, by_value);
    *found = (cost){sum_us / FRAMES, times_us[FRAMES * 99 / 100]};
    free(times_us);
    ls_rollback_start(&rollback, NULL);
    ls_match_destroy(match);
    return true;
}

/* With the hooks of `game`, and the content that is shipped. */
static bool measure(const ls_game *game, cost *found, ls_error *error)
{
    ls_content *content = ls_game_content_aloud(ls_builtin_game(), &(ls_words){0});
    if (!content)
        return LS_FAIL(error, "the shipped content has faults; run `lockstep check`");
    ls_content *own = ls_content_open(game, content->bytes, error);
    bool measured = own && play(own, found, error);
    ls_content_release(own);
    ls_content_release(content);
    return measured;
}

static void step_nothing(void *match, const ls_frame *frame)
{
    (void)match, (void)frame;
}

static void copy_nothing(void *to, const void *from)
{
    (void)to, (void)from;
}

bool ls_bench_rollback(ls_bench *bench, ls_error *error)
{
    ls_game by_snapshot = *ls_builtin_game(), idle = *ls_builtin_game();
    by_snapshot.copy = NULL;
    idle.step = step_nothing;
    idle.copy = copy_nothing;
    idle.bot_input = NULL;
    cost whole, without_copy, library;
    if (!measure(ls_builtin_game(), &whole, error) ||
        !measure(&by_snapshot, &without_copy, error) || !measure(&idle, &library, error))
        return false;
    ls_bench_report(bench, "rollback_us", whole.mean_us, "one restore and 8 steps, with 4 players");
    ls_bench_report(bench, "rollback_p99_us", whole.p99_us, "at the 99th percentile");
    ls_bench_report(bench, "without_copy_us", without_copy.mean_us, "by `save` and `load` instead");
    ls_bench_report(bench, "library_percent", 100 * library.mean_us / whole.mean_us,
                    "of it that is not the game's hooks");
    return true;
}
