/* The predicted match, and its cues. LOCKSTEP_SEEDS=N gives the property test more seeds. */
#include <stdlib.h>

#include "base/memory.h"
#include "session/internal.h"
#include "support/test.h"
#include "testbed/internal.h"

enum { PERIOD_US = 16667, MAX_CUES = 1 << 15 };

/* What the first client's game and callbacks have seen. */
static struct {
    uint32_t matches, most_matches, steps, loads, copies;
    uint64_t clock_us, step_us, save_us, load_us;
    uint8_t stages[MAX_CUES]; /* by id: a bit for each */
    uint32_t counts[3], plain_cues;
    uint32_t commands, misplaced; /* given; and run when another was next */
    uint32_t allocations;
    bool predicting;
} seen;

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

static void *create(const ls_setup *setup, ls_sink error)
{
    seen.matches++;
    seen.most_matches = LS_MAX(seen.most_matches, seen.matches);
    return toy_game.create(setup, error);
}

static void destroy(void *match)
{
    seen.matches--;
    toy_game.destroy(match);
}

/* A game may rely on this in a guess as in any frame: nothing comes from an empty seat. */
static void step(void *match, const ls_frame *frame)
{
    seen.steps++;
    seen.clock_us += seen.step_us;
    toy_player *players = ((toy *)match)->players, before[4];
    memcpy(before, players, frame->seats * sizeof *players);
    toy_game.step(match, frame);
    for (uint32_t seat = 0; seat < frame->seats; seat++)
        if (!players[seat].present && (frame->inputs[seat] != 0 || frame->filled[seat]))
            ck_abort_msg("frame %u has an input from an empty seat", frame->number);
    for (const ls_event *event = frame->events; event < frame->events + frame->event_count;
         event++) {
        if (event->kind != LS_EVENT_COMMAND)
            continue;
        ck_assert(players[event->seat].present || before[event->seat].present);
        seen.misplaced += ls_load_u32(event->data.data) != before[event->seat].messages++;
    }
}

static void save(const void *match, ls_sink snapshot)
{
    seen.clock_us += seen.save_us;
    toy_game.save(match, snapshot);
}

static bool load(void *match, ls_bytes snapshot)
{
    seen.loads++;
    seen.clock_us += seen.load_us;
    return toy_game.load(match, snapshot);
}

static void copy(void *to, const void *from)
{
    seen.copies++;
    memcpy(to, from, sizeof(toy) + ((const toy *)from)->seats * sizeof(toy_player));
}

/* Everyone hears every press. Whose it was is the subject. */
static bool cue(const void *match, uint32_t index, ls_cue *found)
{
    static const char *const seats[] = {"0", "1", "2", "3"};
    if (!toy_game.cue(match, index, found))
        return false;
    *found = (ls_cue){found->frame, LS_NO_SEAT, "sound", "press", seats[found->seat]};
    return true;
}

static uint64_t stopwatch_us(void)
{
    return seen.clock_us;
}

static void on_predicted_cue(void *context, const ls_cue *given, uint32_t id, uint32_t stage)
{
    (void)context;
    ck_assert(id < MAX_CUES && strcmp(given->value, "press") == 0);
    ck_assert_uint_eq(seen.stages[id], stage == LS_CUE_PREDICTED ? 0 : 1 << LS_CUE_PREDICTED);
    seen.stages[id] |= 1 << stage;
    seen.counts[stage]++;
}

static void on_cue(void *context, const ls_cue *given)
{
    (void)context, (void)given;
    seen.plain_cues++;
}

typedef enum kind { BY_SNAPSHOT, BY_COPY, WITH_GLOBALS, KINDS } kind;

static ls_game watched_game(kind how)
{
    ls_game game = toy_game;
    game.create = create;
    game.destroy = destroy;
    game.step = step;
    game.save = save;
    game.load = load;
    game.cue = cue;
    game.predict = NULL;
    game.copy = how == BY_COPY ? copy : NULL;
    game.uses_globals = how == WITH_GLOBALS;
    return game;
}

/* At 60 Hz. The first client rolls back, draws at 60 Hz, is 100 ms away, and holds what it is told.
 */
static testbed *create_duel(uint64_t seed, const ls_game *game, uint32_t players)
{
    memset(&seen, 0, sizeof seen);
    testbed *bed = bed_create(seed, players);
    bed->tick_hz = 60;
    bed_client *player = bed_add_client(bed);
    player->config.game = game;
    player->config.rollback_frames = 16;
    player->config.stopwatch_us = stopwatch_us;
    player->config.on_predicted_cue = on_predicted_cue;
    player->config.on_cue = on_cue;
    player->config.sample = NULL;
    player->buttons = 0;
    player->every_us = PERIOD_US;
    player->path.delay_us = 50000;
    return bed;
}

/* Runs until just after the client's next update. */
static void draw(bed_client *client)
{
    uint64_t called_us = client->called_us, due_us = called_us + client->every_us;
    if (due_us > client->bed->now_us)
        bed_run(client->bed, (due_us - client->bed->now_us) / 1000);
    while (client->called_us == called_us)
        bed_run(client->bed, 1);
}

static const toy_player *predicted_player(const bed_client *client)
{
    const toy *match = ls_match_state(ls_client_session_predicted_match(client->session));
    return &match->players[bed_status(client).seat];
}

static uint32_t predicted_frame(const bed_client *client)
{
    return bed_status(client).frame + bed_status(client).predicted_frames;
}

/* Each is its own number. */
static bool give_command(bed_client *player)
{
    uint8_t number[4];
    ls_store_u32(number, seen.commands);
    bool accepted = ls_client_session_command(player->session, (ls_bytes){number, sizeof number},
                                              bed_client_now_us(player));
    seen.commands += accepted;
    return accepted;
}

/* How many drawn frames it takes for a press to show, counting the one that does. */
static uint32_t press(bed_client *player)
{
    uint32_t presses = predicted_player(player)->presses, frames = 0;
    player->buttons = TOY_PRESS;
    for (; predicted_player(player)->presses == presses; frames++)
        draw(player);
    player->buttons = 0;
    for (uint32_t rest = 3 + ls_random_below(&player->bed->random, 9); rest > 0; rest--)
        draw(player);
    return frames;
}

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

static bool cue_twice(const void *match, uint32_t index, ls_cue *found)
{
    return cue(match, index / 2, found);
}

static void on_cue_read_the_match(void *context, const ls_cue *given, uint32_t id, uint32_t stage)
{
    on_predicted_cue(context, given, id, stage);
    ls_client_session_match(((bed_client *)context)->session);
}

static void expect_confirmed_cues(uint32_t count)
{
    ck_assert_uint_eq(seen.counts[LS_CUE_PREDICTED], count);
    ck_assert_uint_eq(seen.counts[LS_CUE_CONFIRMED], count);
    ck_assert_uint_eq(seen.counts[LS_CUE_CANCELLED], 0);
}

TEST_EACH(a_cues_callback_may_read_the_confirmed_match, KINDS)
{
    ls_game game = watched_game(_i);
    game.cue = cue_twice;
    testbed *bed = create_duel(10, &game, 1);
    bed->clients->config.on_predicted_cue = on_cue_read_the_match;
    bed_play(bed);
    for (int i = 0; i < 20; i++)
        press(bed->clients);
    bed_run(bed, 1000);
    expect_confirmed_cues(40);
    bed_destroy(bed);
}

TEST(a_press_that_the_server_takes_late_is_heard_once)
{
    ls_game game = watched_game(BY_COPY);
    testbed *bed = create_duel(5, &game, 1);
    bed_client *player = bed->clients;
    bed_play(bed);
    player->path.delay_us += 45000;
    press(player);
    bed_run(bed, 1000);
    ck_assert(bed_status(player).filled > 0 && bed_player(player)->presses == 1);
    expect_confirmed_cues(1);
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

TEST_EACH(the_confirmed_cues_are_those_of_the_confirmed_frames, KINDS)
{
    ls_game game = watched_game(_i);
    testbed *bed = create_duel(7, &game, 3);
    bed->room_settings.match_frames = 1200;
    bed_client *player = bed->clients;
    player->path = (bed_path){50000, .jitter_us = 90000, .loss_ppm = 400000};
    bed_play(bed);
    while (bed_status(player).state < LS_CLIENT_ENDED) {
        player->buttons ^= TOY_PRESS;
        bed_run(bed, 70);
    }
    const toy *match = ls_match_state(ls_client_session_match(player->session));
    ck_assert_uint_eq(seen.counts[LS_CUE_CONFIRMED], match->players[0].presses +
                                                         match->players[1].presses +
                                                         match->players[2].presses);
    ck_assert_uint_gt(seen.counts[LS_CUE_CANCELLED], 0);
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
