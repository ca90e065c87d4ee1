/* Whose fault a mismatch is: the player's, or the game's. */
#include <stdlib.h>

#include "base/memory.h"
#include "support/test.h"
#include "testbed/testbed.h"

static const char *log_of(testbed *bed)
{
    return ls_buffer_text(&bed->rooms[0].log);
}

/* The toy with a timer that `save` forgets, which shows in the first player's score. */
typedef struct forgetful {
    void *toy;
    uint32_t timer;
} forgetful;

static uint32_t timer_period;

static void *create(const ls_setup *setup, ls_sink error)
{
    forgetful *match = ls_alloc(1, sizeof *match);
    match->toy = toy_game.create(setup, error);
    return match;
}

static void destroy(void *match)
{
    free(((forgetful *)match)->toy);
    free(match);
}

static void step(void *state, const ls_frame *frame)
{
    forgetful *match = state;
    toy_game.step(match->toy, frame);
    ((toy *)match->toy)->players[0].score += ++match->timer % timer_period == 0;
}

static void save(const void *match, ls_sink snapshot)
{
    toy_game.save(((const forgetful *)match)->toy, snapshot);
}

static bool load(void *match, ls_bytes snapshot)
{
    return toy_game.load(((forgetful *)match)->toy, snapshot);
}

static testbed *play(uint64_t seed, const ls_game *game, uint32_t players)
{
    testbed *bed = bed_create(seed, players);
    bed->server_game = game;
    bed->room_settings.strikes = 1;
    bed->workers.jitter_us = 5000;
    for (uint32_t i = 0; i < players; i++)
        bed_add_client(bed)->config.game = game;
    bed_play(bed);
    return bed;
}

static ls_game forgetful_game(uint32_t period)
{
    timer_period = period;
    return (ls_game){LS_GAME_INTERFACE,
                     sizeof(ls_game),
                     "toy",
                     2,
                     create,
                     destroy,
                     step,
                     save,
                     load,
                     .tables = toy_game.tables,
                     .table_count = toy_game.table_count};
}

static void expect_game_blamed(testbed *bed, const char *field)
{
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_SUSPECT], 1);
    ck_assert_contains(log_of(bed), "save omits something or the step is not deterministic");
    ck_assert_contains(log_of(bed), field);
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_REMOVED], 0);
    ls_room_close(bed_live_room(bed));
    bed_finish(bed);
    ck_assert_contains(ls_buffer_text(&bed->rooms[0].report), "\"suspect\":true");
}

static void expect_true_server_values(testbed *bed)
{
    static const char field[] = ": player[0].score server ";
    for (const char *at = log_of(bed); (at = strstr(at, " frame ")); at++) {
        char *rest;
        unsigned long frame = strtoul(at + strlen(" frame "), &rest, 10);
        if (strncmp(rest, field, strlen(field)) == 0)
            ck_assert_uint_eq(strtoul(rest + strlen(field), NULL, 10), frame / timer_period);
    }
}

/* The longest period shows only after the client's own snapshot has left the history. */
TEST_EACH(a_save_that_forgets_a_field_bars_no_one, 3)
{
    ls_game game = forgetful_game((uint32_t[]){7, 100, 1000}[_i]);
    testbed *bed = play(1, &game, 2);
    bed_run(bed, 100);
    bed_restart_client(bed->clients);
    bed_run(bed, 40000);
    expect_true_server_values(bed);
    if (_i == 1)
        ck_assert_contains(log_of(bed), "the server cannot rebuild its state of that frame");
    expect_game_blamed(bed, "player[0].score server ");
    bed_destroy(bed);
}

TEST(a_rebuilt_match_that_has_forgotten_a_field_bars_no_one)
{
    ls_game game = forgetful_game(1000);
    testbed *bed = play(2, &game, 1);
    bed_kill_workers(bed, LS_RUNNER_FAILED);
    bed_run(bed, 60000);
    ck_assert_uint_gt(bed->rooms[0].notices[LS_NOTICE_DESYNC], 0);
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_REMOVED], 0);
    bed_destroy(bed);
}

/* The timer is right in a fresh match, since it counts from the first frame that it sees. */
static void step_with_a_cache(void *state, const ls_frame *frame)
{
    forgetful *match = state;
    toy_game.step(match->toy, frame);
    ((toy *)match->toy)->players[0].score += match->timer != 0 && match->timer + 1 != frame->number;
    match->timer = frame->number;
}

TEST(a_load_that_leaves_a_cache_behind_bars_no_one)
{
    ls_game game = forgetful_game(1);
    game.step = step_with_a_cache;
    testbed *bed = bed_create(7, 2);
    bed->server_game = &game;
    bed->room_settings.strikes = 1;
    bed_add_client(bed)->config.game = &game;
    bed_add_client(bed)->config.game = &game;
    bed->clients[0].speaks_protocol1 = true; /* which comes back on a snapshot */
    bed_play(bed);
    bed_sever(bed->clients);
    bed_run(bed, 20000);
    ck_assert_contains(log_of(bed), "load leaves something of the match before it");
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_REMOVED], 0);
    bed_destroy(bed);
}

static uint32_t changed_frame;

static void step_changed_once(void *match, const ls_frame *frame)
{
    toy_game.step(match, frame);
    ((toy *)match)->digest += frame->number == changed_frame;
}

/* The change is long before the restart, or only after it. */
TEST_EACH(another_build_is_refused_or_at_least_bars_no_one, 2)
{
    ls_game game = toy_game;
    ls_game_code code = {&game, .references = 2, .digest = {{1}}};
    testbed *bed = bed_create(8, 1);
    bed->server_game = &game;
    bed->room_settings.strikes = 1;
    bed_start_server(bed);
    bed->opened->code = &code;
    bed_play(bed);
    bed_run(bed, 60000);
    changed_frame = _i ? bed_frame(bed) + 300 : 45;
    bed_crash_server(bed, false);
    game.step = step_changed_once;
    code.digest.bytes[0]++;
    bed_start_server(bed);
    bed_run(bed, 20000);
    ck_assert_contains(log_of(bed), _i ? "resumed by another build" : "this is another build");
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_REMOVED], 0);
    bed_destroy(bed);
}

static void step_by_a_global(void *match, const ls_frame *frame)
{
    static uint32_t calls;
    toy_game.step(match, frame);
    ((toy *)match)->digest += ++calls;
}

TEST(a_step_that_is_not_deterministic_is_named_at_its_first_checked_frame)
{
    ls_game game = toy_game;
    game.step = step_by_a_global;
    testbed *bed = play(3, &game, 1);
    ck_assert_contains(log_of(bed), "suspect at frame 15: ");
    expect_game_blamed(bed, "match.digest server ");
    bed_destroy(bed);
}

TEST_EACH(a_cheat_is_barred_though_the_test_is_slow_or_loses_its_worker, 2)
{
    testbed *bed = play(4, &toy_game, 2);
    bed->workers.hook_us[LS_HOOK_CREATE] = _i ? 1000000 : 20000000;
    bed_cheat(bed->clients);
    bed_run(bed, 900);
    if (_i)
        bed_kill_workers(bed, LS_RUNNER_FAILED);
    bed_run(bed, 25000);
    ck_assert_contains(log_of(bed), "].score server 0 client 9999\n");
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_SUSPECT], 0);
    if (_i == 0)
        ck_assert_int_eq(bed_seat(bed->clients).state, LS_SEAT_BARRED);
    bed_destroy(bed);
}

TEST_EACH(a_copy_that_dies_twice_bars_no_one_and_is_suspect_only_if_a_hook_did_it, 2)
{
    testbed *bed = play(6, &toy_game, 2);
    bed_restart_client(bed->clients);
    bed_run(bed, 2000);
    bed->workers.hook_us[LS_HOOK_CREATE] = 500000;
    bed->workers.fatal_hook = _i ? LS_HOOK_LOAD : LS_HOOK_NONE;
    bed_cheat(bed->clients);
    bed_run(bed, 600);
    for (int i = 0; i < 4 && _i == 0; i++) {
        bed_kill_workers(bed, LS_RUNNER_LOST);
        bed_run(bed, 200);
    }
    bed_run(bed, 5000);
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_SUSPECT], _i);
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_DESYNC], 1);
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_REMOVED], 0);
    bed_destroy(bed);
}

enum { BALLAST_BYTES = LS_MAX_SNAPSHOT_BYTES - 12 - 4 - 2 * 28 };

/* Noise, so that it is as large on the wire. */
static void save_with_ballast(const void *match, ls_sink snapshot)
{
    static uint32_t ballast[BALLAST_BYTES / 4];
    ls_random random = ls_random_seeded(1);
    for (size_t i = 0; i < LS_COUNT(ballast) && ballast[LS_COUNT(ballast) - 1] == 0; i++)
        ballast[i] = ls_random_u32(&random);
    toy_game.save(match, snapshot);
    snapshot.write(snapshot.context, ballast, sizeof ballast);
}

static bool load_with_ballast(void *match, ls_bytes snapshot)
{
    return toy_game.load(match, (ls_bytes){snapshot.data, snapshot.size - BALLAST_BYTES});
}

static uint64_t checksum_without_ballast(const void *state)
{
    const toy *match = state;
    return ls_hash((ls_bytes){state, sizeof *match + match->seats * sizeof(toy_player)}, 0);
}

TEST(a_field_is_named_in_the_largest_state)
{
    ls_game heavy = toy_game;
    heavy.save = save_with_ballast;
    heavy.load = load_with_ballast;
    heavy.checksum = checksum_without_ballast;
    testbed *bed = bed_create(5, 2);
    bed->server_game = &heavy;
    bed->room_settings.checksum_every = 150;
    bed_add_client(bed)->config.game = &heavy;
    bed_add_client(bed)->config.game = &heavy;
    bed_play(bed);
    bed_cheat(bed->clients);
    for (int second = 0; second < 100 && !log_of(bed)[0]; second++)
        bed_run(bed, 1000);
    ck_assert_contains(log_of(bed), "].score server 0 client 9999");
    bed_destroy(bed);
}
