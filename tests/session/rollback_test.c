/* The predicted match. LOCKSTEP_SEEDS=N gives the property test more seeds. */
#include <stdlib.h>

#include "base/memory.h"
#include "duel.h"
#include "session/internal.h"
#include "support/test.h"

/* The linker sends these calls here, to count what predicting allocates. */
// NOLINTBEGIN(bugprone-reserved-identifier)
void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size), *__wrap_realloc(void *memory, size_t size);
__typeof__(ls_prediction_confirm) __real_ls_prediction_confirm, __wrap_ls_prediction_confirm;
__typeof__(ls_prediction_update) __real_ls_prediction_update, __wrap_ls_prediction_update;

void *__wrap_calloc(size_t count, size_t size)
{
    seen.allocations += seen.predicting;
    return __real_calloc(count, size);
}

void *__wrap_realloc(void *memory, size_t size)
{
    seen.allocations += seen.predicting;
    return __real_realloc(memory, size);
}

void __wrap_ls_prediction_confirm(ls_client_session *session, const ls_frame *frame)
{
    seen.predicting = true;
    __real_ls_prediction_confirm(session, frame);
    seen.predicting = false;
}

void __wrap_ls_prediction_update(ls_client_session *session)
{
    seen.predicting = true;
    __real_ls_prediction_update(session);
    seen.predicting = false;
}
// NOLINTEND(bugprone-reserved-identifier)

TEST_EACH(a_press_shows_on_the_next_drawn_frame_or_after_the_input_delay, 2)
{
    ls_game game = watched_game(BY_COPY);
    testbed *bed = create_duel(1, &game, 2);
    bed_client *player = bed->clients;
    player->path.loss_ppm = 10000;
    player->config.input_delay_frames = 3 * _i;
    bed_play(bed);
    uint32_t frames = 0;
    for (int i = 0; i < 300; i++)
        frames += press(player);
    ck_assert_double_eq_tol(frames / 300.0, 1 + 3 * _i, 0.1);
    ck_assert_uint_gt(bed_status(player).rollbacks, 100);
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_DESYNC], 0);
    bed_destroy(bed);
}

TEST_EACH(drawing_is_even_and_rollbacks_are_short_whatever_the_clocks, 6)
{
    ls_game game = watched_game(BY_COPY);
    testbed *bed = create_duel(_i, &game, 2);
    bed_client *player = bed->clients;
    player->skew_ppm = (_i % 3 - 1) * 5000;
    player->every_us = PERIOD_US - PERIOD_US * player->skew_ppm / 1000000;
    player->path.jitter_us = _i / 3 * 2000;
    player->path.delay_us -= player->path.jitter_us;
    bed_play(bed);
    uint32_t uneven = 0, deepest = 0;
    for (int tick = 0; tick < 3000; tick++) {
        uint32_t before = predicted_frame(player);
        draw(player);
        uneven += predicted_frame(player) != before + 1;
        deepest = LS_MAX(deepest, bed_status(player).rollback_depth);
    }
    /* The drift alone is worth 15. */
    ck_assert_uint_le(uneven, 20);
    ck_assert(deepest >= 6 && deepest <= 8);
    ck_assert_uint_eq(bed_status(player).filled, 0);
    bed_destroy(bed);
}

TEST_EACH(a_right_guess_costs_no_restore_and_a_wrong_one_costs_one, KINDS)
{
    ls_game game = watched_game(_i);
    testbed *bed = create_duel(2, &game, 2);
    bed->room_settings.checksum_every = 600;
    bed_client *player = bed->clients, *other = bed_add_client(bed);
    other->buttons = 0;
    bed_play(bed);
    seen.loads = seen.copies = seen.steps = 0;
    uint32_t rollbacks = bed_status(player).rollbacks, first = predicted_frame(player);
    press(player);
    ck_assert(give_command(player));
    draw(player);
    ck_assert_uint_eq(predicted_player(player)->messages, 1);
    bed_run(bed, 500);
    ck_assert_uint_eq(seen.loads + seen.copies + bed_status(player).rollbacks, rollbacks);
    uint32_t steps_a_frame = _i == WITH_GLOBALS ? 1 : 2;
    ck_assert_int_le(abs((int)(seen.steps - steps_a_frame * (predicted_frame(player) - first))), 1);

    other->config.sample = other->session->config.sample = NULL;
    other->buttons = TOY_RIGHT;
    bed_run(bed, 500);
    ck_assert_uint_eq(bed_status(player).rollbacks, rollbacks + 1);
    ck_assert_uint_eq(_i == BY_COPY ? seen.copies : seen.loads, 1);
    ck_assert_uint_eq(seen.most_matches, _i == WITH_GLOBALS ? 1 : 2);
    ck_assert_uint_eq(ls_match_frame(ls_client_session_match(player->session)),
                      bed_status(player).frame);
    bed_destroy(bed);
    ck_assert_uint_eq(seen.matches, 0);
}

TEST_EACH(a_warm_rollback_allocates_nothing, KINDS)
{
    ls_game game = watched_game(_i);
    testbed *bed = create_duel(11, &game, 2);
    bed_client *player = bed->clients, *other = bed_add_client(bed);
    other->restless = true;
    other->buttons = ~TOY_PRESS & TOY_LEGAL;
    bed_play(bed);
    for (int warm = 0; warm < 2; warm++) {
        uint32_t rollbacks = bed_status(player).rollbacks;
        for (int i = 0; i < 50; i++) {
            give_command(player);
            press(player);
        }
        ck_assert_uint_gt(bed_status(player).rollbacks, rollbacks + 300);
        ck_assert_int_eq(seen.allocations == 0, warm);
        seen.allocations = 0;
    }
    bed_destroy(bed);
}

TEST(the_prediction_waits_at_its_limit)
{
    ls_game game = watched_game(BY_COPY);
    testbed *bed = create_duel(3, &game, 1);
    bed_play(bed);
    bed->clients->path.cut_until_us = bed->now_us + 1000000;
    bed_run(bed, 900);
    ck_assert_uint_eq(bed_status(bed->clients).predicted_frames, 16);
    bed_run(bed, 2000);
    ck_assert_uint_le(bed_status(bed->clients).predicted_frames, 10);
    bed_destroy(bed);
}

TEST_EACH(a_slow_game_predicts_less_until_it_is_quick_again, KINDS)
{
    ls_game game = watched_game(_i);
    testbed *bed = create_duel(4, &game, 2);
    bed_client *player = bed->clients;
    bed_add_client(bed)->restless = true;
    bed_play(bed);
    ck_assert_uint_eq(bed_status(player).prediction_limit, 16);
    const uint32_t costs_us[] = {2000, 12000, 100}, limits[] = {4, 0, 16};
    for (size_t i = 0; i < LS_COUNT(costs_us); i++) {
        seen.step_us = costs_us[i];
        bed_run(bed, 500);
        uint64_t before_us = seen.clock_us;
        bed_run(bed, 1000);
        ck_assert_uint_lt(seen.clock_us - before_us, 750000);
        ck_assert_int_le(abs((int)(bed_status(player).prediction_limit - limits[i])), i == 0);
        ck_assert_uint_le(bed_status(player).predicted_frames, limits[i]);
        ck_assert_uint_le(bed_frame(bed) - bed_status(player).frame, 5);
    }
    bed_destroy(bed);
}

TEST_EACH(a_slow_save_or_load_makes_a_game_predict_less, 4)
{
    ls_game game = watched_game(_i % 2 ? WITH_GLOBALS : BY_SNAPSHOT);
    testbed *bed = create_duel(4, &game, 2);
    bed_add_client(bed)->restless = true;
    bed_play(bed);
    *(_i / 2 ? &seen.save_us : &seen.load_us) = 20000;
    bed_run(bed, 500);
    seen.clock_us = 0;
    bed_run(bed, 10000);
    ck_assert_uint_lt(seen.clock_us / 10, 300000);
    ck_assert_uint_lt(bed_status(bed->clients).prediction_limit, 16);
    bed_destroy(bed);
}

TEST(the_predicted_match_is_created_before_the_first_frame)
{
    ls_game game = watched_game(BY_COPY);
    testbed *bed = create_duel(8, &game, 1);
    do
        bed_run(bed, 1);
    while (!ls_client_session_match(bed->clients->session));
    ck_assert_uint_eq(seen.matches, 2);
    bed_destroy(bed);
}

TEST_EACH(a_player_who_comes_back_is_predicted_only_from_their_join, 2)
{
    ls_game game = watched_game(BY_COPY);
    testbed *bed = create_duel(9, &game, 2);
    bed_client *player = bed->clients;
    bed_play(bed);
    if (_i)
        ls_client_session_drop_out(player->session);
    player->frozen_until_us = bed->now_us + 8000000;
    bed_run(bed, 7990);
    player->buttons = TOY_RIGHT;
    ck_assert(give_command(player));
    bed_run(bed, 3000);
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_LEFT], 1);
    ck_assert_uint_eq(bed_player(player)->messages, 1);
    ck_assert_uint_eq(press(player), 1);
    bed_destroy(bed);
}

TEST(every_guess_has_the_players_commands_once_and_in_order)
{
    ls_game game = watched_game(BY_COPY);
    game.command_bytes_per_second = 4096;
    testbed *bed = create_duel(12, &game, 2);
    bed->server_game = bed->client_game = &game;
    bed_client *player = bed->clients;
    player->path = (bed_path){50000, .jitter_us = 60000, .loss_ppm = 300000};
    bed_play(bed);
    for (int i = 0; i < 2000; i++) {
        for (uint32_t count = ls_random_below(&bed->random, 3); count > 0; count--)
            ck_assert(give_command(player));
        draw(player);
    }
    bed_run(bed, 2000);
    ck_assert_uint_eq(bed_player(player)->messages, seen.commands);
    ck_assert_uint_eq(seen.misplaced, 0);
    bed_destroy(bed);
}

static bool refuse(void *match, ls_bytes snapshot)
{
    (void)match, (void)snapshot;
    return false;
}

TEST_EACH(a_game_that_refuses_its_own_snapshot_fails_the_client, 2)
{
    ls_game game = watched_game(_i ? WITH_GLOBALS : BY_SNAPSHOT);
    game.load = refuse;
    testbed *bed = create_duel(6, &game, 2);
    bed_add_client(bed);
    bed_run(bed, 3000);
    ck_assert_int_eq(bed_status(bed->clients).state, LS_CLIENT_FAILED);
    ck_assert_contains(bed_status(bed->clients).message, "refuses its own snapshot");
    bed_destroy(bed);
}

static void harm(testbed *bed, bed_client *player, uint32_t *cheats)
{
    ls_error error;
    switch (ls_random_below(&bed->random, 8)) {
    case 0:
        player->path.loss_ppm = ls_random_below(&bed->random, 400000);
        player->path.jitter_us = ls_random_below(&bed->random, 80000);
        break;
    case 1:
        bed->clients[ls_random_below(&bed->random, 3)].path.cut_until_us =
            bed->now_us + ls_random_below(&bed->random, 1500000);
        break;
    case 2:
        bed_sever(player);
        break;
    case 3:
        ls_room_pause(bed_live_room(bed), ls_random_below(&bed->random, 2), &error);
        break;
    case 4:
        bed_crash_server(bed, ls_random_below(&bed->random, 2));
        bed_start_server(bed);
        break;
    case 5:
        player->frozen_until_us = bed->now_us + ls_random_below(&bed->random, 700000);
        break;
    case 6:
        ls_client_session_drop_out(player->session);
        break;
    default:
        if (cheats && ls_client_session_match(player->session) && (*cheats)++ == 0)
            bed_cheat(player);
    }
}

static uint64_t checksum_at(bed_client *player, uint32_t frame)
{
    while (bed_status(player).frame < frame)
        draw(player);
    ck_assert_uint_eq(bed_status(player).frame, frame);
    return ls_match_checksum(ls_client_session_match(player->session));
}

static void expect_prediction_to_come_true(bed_client *player)
{
    /* Off the beat of the frames, so that each is confirmed at an update of its own. */
    player->every_us = PERIOD_US / 3;
    draw(player);
    ck_assert_uint_gt(bed_status(player).predicted_frames, 0);
    uint64_t predicted = ls_match_checksum(ls_client_session_predicted_match(player->session));
    ck_assert_uint_eq(checksum_at(player, predicted_frame(player)), predicted);
}

TEST_EACH(whatever_happens_the_prediction_comes_true_and_each_cue_is_settled_once,
          ls_test_seeds(60))
{
    int seed = ls_test_seed(_i);
    ls_game game = watched_game(seed % KINDS);
    testbed *bed = create_duel(seed, &game, 3);
    bed->room_settings.late = seed / KINDS % 3;
    bed->room_settings.strikes = 0;
    bed_client *player = bed->clients;
    player->config.rollback_frames = 1 + ls_random_below(&bed->random, LS_MAX_ROLLBACK_FRAMES);
    player->config.input_delay_frames = ls_random_below(&bed->random, 3);
    bed_play(bed);
    bed_client *spectator = bed_add_client(bed);
    spectator->config.spectator = true;
    spectator->config.rollback_frames = 8;

    uint32_t cheats = 0;
    for (int round = 0; round < 120; round++) {
        player->buttons = ls_random_below(&bed->random, 4);
        if (round % 5 == 0)
            harm(bed, player, seed % 2 ? &cheats : NULL);
        if (ls_random_below(&bed->random, 4) == 0)
            give_command(player);
        bed_run(bed, ls_random_below(&bed->random, 150));
        ck_assert_uint_le(bed_status(player).predicted_frames, player->config.rollback_frames);
        ck_assert(!spectator->session || bed_status(spectator).predicted_frames == 0);
    }
    for (bed_client *client = bed->clients; client <= spectator; client++) {
        client->path = (bed_path){client->path.delay_us};
        client->buttons = 0;
    }
    bed_run(bed, 4000);
    ls_error error;
    ls_room_pause(bed_live_room(bed), false, &error);
    bed_run(bed, 4000);
    expect_prediction_to_come_true(player);
    ck_assert_uint_eq(bed_player(player)->messages, seen.commands);
    ck_assert_uint_eq(seen.counts[0], seen.counts[1] + seen.counts[2]);

    /* The match ends under a press that was predicted, and never happens. */
    player->buttons = TOY_PRESS;
    ls_room_close(bed_live_room(bed));
    bed_finish(bed);
    ck_assert_uint_eq(bed_status(player).predicted_frames, 0);
    ck_assert_uint_eq(ls_match_checksum(ls_client_session_predicted_match(player->session)),
                      bed->rooms[0].final.checksum);
    ck_assert_uint_eq(seen.counts[0], seen.counts[1] + seen.counts[2]);
    ck_assert(seen.counts[LS_CUE_CONFIRMED] == seen.plain_cues && seen.plain_cues > 0);
    ck_assert_uint_le(bed->rooms[0].notices[LS_NOTICE_DESYNC], cheats > 0 ? 2 : 0);
    ck_assert_uint_le(seen.most_matches, seed % KINDS == WITH_GLOBALS ? 1 : 2);
    bed_destroy(bed);
}

static const struct {
    uint32_t rollback_frames, input_delay_frames;
    const char *reason;
} bad_settings[] = {
    {33, 0, "rollback_frames is 33; use 1 to 32"},
    {8, 17, "input_delay_frames is 17; use 0 to 16"},
    {0, 2, "set rollback_frames too"},
};

TEST_EACH(a_setting_out_of_range_is_refused_with_the_reason, LS_COUNT(bad_settings))
{
    ls_client_config config = {sizeof config, .game = &toy_game, .server = "127.0.0.1:1",
                               .rollback_frames = bad_settings[_i].rollback_frames,
                               .input_delay_frames = bad_settings[_i].input_delay_frames};
    ls_error error = {0};
    ck_assert_ptr_null(ls_client_open(&config, ls_error_sink(&error)));
    ck_assert_contains(error.text, bad_settings[_i].reason);
}
