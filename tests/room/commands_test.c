/* How a player's commands reach the frames. */
#include "session/internal.h"
#include "support/test.h"
#include "testbed/internal.h"

TEST(commands_reach_everyone_within_their_limits)
{
    testbed *bed = bed_create(8, 2);
    bed->save = "slot";
    bed_play(bed);
    bed_client *talker = bed->clients;
    uint8_t bytes[LS_MAX_EVENT_BYTES + 1] = {0};
    uint64_t now_us = bed_client_now_us(talker);
    ck_assert(!ls_client_session_command(talker->session, (ls_bytes){bytes, sizeof bytes}, now_us));
    for (int i = 0; i < 12; i++)
        ck_assert_int_eq(ls_client_session_command(talker->session, (ls_bytes){bytes, 128}, now_us),
                         i < 8);
    ls_error error;
    ck_assert(ls_room_command(bed_live_room(bed), 1, ls_bytes_of_text("ci"), &error));
    ck_assert(!ls_room_command(bed_live_room(bed), 2, ls_bytes_of_text("ci"), &error));
    bed_run(bed, 1000);
    ck_assert_uint_eq(bed_player(talker)->messages, 8);
    ck_assert_str_eq(ls_buffer_text(&bed->rooms[0].log), "checkpoint 1\n");

    /* A client that has lifted its own limit meets the server's. */
    for (int i = 0; i < 30; i++)
        ls_netchan_send(&talker->session->netchan, LS_CHANNEL_CONTROL,
                        (ls_bytes){(uint8_t[]){LS_MESSAGE_COMMAND, 1}, 2});
    bed_run(bed, 1000);
    ck_assert_uint_eq(bed_player(talker)->messages + bed_seat(talker).audit.floods, 38);
    ck_assert_uint_ge(bed_seat(talker).audit.floods, 14);

    ls_room_close(bed_live_room(bed));
    bed_finish(bed);
    ck_assert_str_eq(ls_buffer_text(&bed->rooms[0].log), "checkpoint 1\ncheckpoint 1\n");
    bed_check_replay(&bed->rooms[0]);
    bed_destroy(bed);
}

TEST(a_command_that_was_accepted_is_never_dropped)
{
    testbed *bed = bed_create(12, 32);
    bed_play(bed);
    uint32_t accepted[32] = {0};
    ls_error error;
    for (int round = 0; round < 60; round++) {
        ck_assert(ls_room_pause(bed_live_room(bed), round < 30, &error));
        for (int i = 0; i < 32; i++)
            accepted[i] += ls_client_session_command(bed->clients[i].session,
                                                     (ls_bytes){(uint8_t[128]){0}, 128},
                                                     bed_client_now_us(&bed->clients[i]));
        bed_run(bed, 250);
    }
    bed_run(bed, 4000);
    for (int i = 0; i < 32; i++) {
        ck_assert_uint_gt(accepted[i], 20);
        ck_assert_uint_eq(bed_player(&bed->clients[i])->messages, accepted[i]);
    }
    ck_assert_uint_eq(ls_lobby_status_of(bed->lobby).totals.floods, 0);
    bed_destroy(bed);
}

static void say(bed_client *client, int times)
{
    for (int i = 0; i < times; i++)
        ck_assert(ls_client_session_command(client->session, (ls_bytes){(uint8_t[128]){0}, 128},
                                            bed_client_now_us(client)));
}

/* Notes where a player's commands stand among their joins and leaves. */
static char heard[64];

static void step_and_listen(void *match, const ls_frame *frame)
{
    for (uint32_t i = 0; i < frame->event_count; i++)
        if (frame->events[i].seat == 0)
            heard[strlen(heard)] = " JLc"[frame->events[i].kind];
    toy_game.step(match, frame);
}

TEST(commands_come_between_their_players_join_and_leave)
{
    ls_game listener = toy_game;
    listener.step = step_and_listen;
    testbed *bed = bed_create(13, 2);
    bed->server_game = &listener;
    bed_play(bed);
    bed_client *talker = bed->clients;
    heard[0] = '\0';
    say(talker, 1);
    bed_run(bed, 500);

    /* These are sent as the player comes back from a silence, a moment before they are in. */
    talker->frozen_until_us = bed->now_us + 8000000;
    bed_run(bed, 7990);
    say(talker, 2);
    bed_run(bed, 4000);

    /* And these take more than one frame, and are said on the way out. */
    say(talker, 7);
    ls_client_session_leave(talker->session);
    bed_update_client(talker);
    bed_run(bed, 1000);
    ck_assert_str_eq(heard, "cLJcccccccccL");
    bed_destroy(bed);
}

TEST(a_crowd_of_commands_does_not_hold_up_another_players)
{
    testbed *bed = bed_create(14, 6);
    bed_play(bed);
    ls_error error;
    ck_assert(ls_room_pause(bed_live_room(bed), true, &error));
    for (int i = 0; i < 6; i++) {
        say(&bed->clients[i], i < 5 ? 8 : 1);
        bed_run(bed, 200);
    }
    ck_assert(ls_room_pause(bed_live_room(bed), false, &error));
    while (bed_player(&bed->clients[5])->messages == 0)
        bed_run(bed, 5);
    const toy *match = ls_match_state(bed->clients[5].session->match);
    for (int seat = 0; seat < 6; seat++)
        ck_assert_uint_le(match->players[seat].messages, 2);
    bed_destroy(bed);
}

TEST(a_leavers_commands_hold_up_no_one)
{
    ls_game game = toy_game_with(1, 2048, LS_MAX_COMMAND_BYTES_PER_SECOND);
    testbed *bed = bed_create(15, 2);
    bed->server_game = bed->client_game = &game;
    bed_play(bed);
    bed_client *leaver = bed->clients, *other = leaver + 1;
    uint32_t accepted = 0;
    while (ls_client_session_command(leaver->session, ls_bytes_of_text("x"),
                                     bed_client_now_us(leaver)))
        accepted++;
    ck_assert_uint_gt(accepted, 30 * LS_MAX_FRAME_EVENTS);
    bed_run(bed, 70);
    ls_client_session_leave(leaver->session);
    bed_update_client(leaver);
    say(other, 1);
    bed_run(bed, 200);
    ck_assert_uint_eq(bed_player(other)->messages, 1);

    bed_run(bed, 2000);
    const toy *match = ls_match_state(other->session->match);
    const toy_player *left = &match->players[bed_status(leaver).seat];
    ck_assert(left->messages == accepted && !left->present);
    bed_destroy(bed);
}

TEST(commands_given_while_the_server_is_down_run_when_it_is_back)
{
    testbed *bed = bed_create(21, 2);
    bed_play(bed);
    bed_client *talker = bed->clients;
    bed_crash_server(bed, false);
    bed_start_server(bed);
    ls_client_stage stage = LS_CLIENT_STAGE_RUNNING;
    uint32_t stages = 0;
    for (; stages == 0 || stage != LS_CLIENT_STAGE_RUNNING; bed_run(bed, 1)) {
        if (talker->session->stage == stage)
            continue;
        stage = talker->session->stage;
        stages++;
        ck_assert_uint_eq(bed_status(talker).command_bytes, LS_MAX_EVENT_BYTES);
        say(talker, 1);
    }
    bed_run(bed, 4000);
    ck_assert_uint_ge(stages, 3);
    ck_assert_uint_eq(bed_player(talker)->messages, stages);
    bed_destroy(bed);
}

/* Each process knows nothing of what those before it have left in the seat's queue. */
TEST(a_player_who_restarts_in_a_pause_loses_no_command)
{
    testbed *bed = bed_create(22, 2);
    bed_play(bed);
    ls_error error;
    ck_assert(ls_room_pause(bed_live_room(bed), true, &error));
    for (int life = 0; life < 3; life++) {
        if (life > 0)
            bed_restart_client(bed->clients);
        bed_run(bed, 3000);
        say(bed->clients, 8);
        bed_run(bed, 500);
    }
    ck_assert(ls_room_pause(bed_live_room(bed), false, &error));
    bed_run(bed, 3000);
    ck_assert_uint_eq(bed_player(bed->clients)->messages, 3 * 8);
    ck_assert_uint_eq(bed_seat(bed->clients).audit.floods, 0);
    bed_destroy(bed);
}

/* Its clock is fast, and its session ends with all eight on their way. */
TEST(a_client_that_says_all_that_it_may_loses_nothing)
{
    testbed *bed = bed_create(16, 1);
    bed_client *talker = bed_add_client(bed);
    talker->skew_ppm = 10000;
    talker->path = (bed_path){50000, .jitter_us = 30000, .loss_ppm = 30000};
    bed_play(bed);
    uint32_t accepted = 0;
    for (int round = 0; round < 6000; round++) {
        if (round == 100)
            bed_crash_server(bed, false);
        if (round == 200)
            bed_start_server(bed);
        accepted += ls_client_session_command(talker->session, ls_bytes_of_text("go"),
                                              bed_client_now_us(talker));
        bed_run(bed, 50);
    }
    bed_run(bed, 3000);
    ck_assert_uint_gt(accepted, 1100);
    ck_assert_uint_eq(bed_player(talker)->messages, accepted);
    bed_destroy(bed);
}

/* An order is its number, the input that it was given with, and then filler. */
typedef struct orders {
    uint32_t given[8], run[8];
    uint32_t
        delays[3]; /* how many ran in their input's frame, in the next, and at any other time */
} orders;

static orders seen;

static void watch_orders(void *context, const ls_frame *frame)
{
    (void)context;
    for (const ls_event *event = frame->events; event < frame->events + frame->event_count;
         event++) {
        if (event->kind != LS_EVENT_COMMAND)
            continue;
        ck_assert_uint_eq(ls_load_u32(event->data.data), seen.run[event->seat]++);
        ck_assert_uint_eq(event->data.data[event->data.size - 1], 0xee);
        seen.delays[LS_MIN(frame->number - ls_load_u32(event->data.data + 4), 2)]++;
    }
}

static bool give_order(bed_client *client, size_t size)
{
    static uint8_t order[LS_MAX_COMMAND_BYTES + 1];
    uint32_t *given = &seen.given[bed_status(client).seat];
    memset(order, 0xee, sizeof order);
    ls_store_u32(order, *given);
    ls_store_u32(order + 4, client->session->inputs.next);
    bool accepted = ls_client_session_command(client->session, (ls_bytes){order, size},
                                              bed_client_now_us(client));
    *given += accepted;
    return accepted;
}

/* At 3% loss and a round trip of 100 ms. The first player watches the orders. */
static testbed *play_strategy(uint64_t seed, const ls_game *game, uint32_t players)
{
    testbed *bed = bed_create(seed, players);
    bed->server_game = bed->client_game = game;
    for (uint32_t i = 0; i < players; i++)
        bed_add_client(bed)->path = (bed_path){47000, .jitter_us = 6000, .loss_ppm = 30000};
    bed->clients[0].config.on_frame = watch_orders;
    seen = (orders){0};
    bed_play(bed);
    return bed;
}

static void give_ten_a_second(testbed *bed, uint32_t seconds, bool all_accepted)
{
    for (uint32_t round = 0; round < 10 * seconds; round++) {
        for (uint32_t i = 0; i < bed->client_count; i++)
            ck_assert(give_order(&bed->clients[i], 600) || !all_accepted);
        bed_run(bed, 100);
    }
}

static void expect_all_run(testbed *bed)
{
    bed_run(bed, 3000);
    ck_assert_mem_eq(seen.run, seen.given, sizeof seen.run);
    ck_assert_uint_eq(ls_lobby_status_of(bed->lobby).totals.floods, 0);
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_DESYNC], 0);
    bed_destroy(bed);
}

TEST(ten_orders_a_second_run_with_their_inputs_and_once_across_a_crash)
{
    ls_game game = toy_game_with(1, 2048, 8192);
    testbed *bed = play_strategy(17, &game, 8);
    give_ten_a_second(bed, 30, true);
    ck_assert_uint_gt(seen.delays[0], 2350);
    ck_assert_uint_eq(seen.delays[2], 0);
    ck_assert_uint_lt(bed_status(bed->clients).latency_ms, 280);

    bed_crash_server(bed, false);
    give_ten_a_second(bed, 1, false);
    bed_start_server(bed);
    give_ten_a_second(bed, 5, false);
    give_ten_a_second(bed, 2, true);
    expect_all_run(bed);
}

/* The orders come to 48 kB a second, which is 120 with their repeats. */
TEST_EACH(a_narrow_link_catches_up_after_an_outage, 2)
{
    ls_game game = toy_game_with(1, 2048, 8192);
    testbed *bed = play_strategy(23, &game, 8);
    bed_client *player = bed->clients;
    player->path = (bed_path){50000, .bytes_per_second = _i ? 80000 : 160000};
    player->path.cut_until_us = bed->now_us + 700000;
    give_ten_a_second(bed, 20, false);
    ck_assert_uint_lt(bed_frame(bed) - bed_status(player).frame, _i ? 60 : 5);
    expect_all_run(bed);
}

TEST(a_command_of_the_largest_size_takes_longer_to_earn_than_a_second)
{
    ls_game game = toy_game_with(1, LS_MAX_COMMAND_BYTES, 4096);
    testbed *bed = play_strategy(18, &game, 3);
    bed_client *client = bed->clients;
    ck_assert_uint_eq(bed_status(client).command_bytes, LS_MAX_COMMAND_BYTES);
    ck_assert(!give_order(client, LS_MAX_COMMAND_BYTES + 1));
    for (int i = 0; i < 3; i++)
        ck_assert(give_order(&bed->clients[i], LS_MAX_COMMAND_BYTES));
    ck_assert_uint_eq(bed_status(client).command_bytes, 0);
    ck_assert(!give_order(client, 16));

    bed_run(bed, 1000);
    ck_assert_uint_eq(seen.run[0] + seen.run[1] + seen.run[2], 3);
    uint32_t allowed = bed_status(client).command_bytes;
    ck_assert(allowed > 3900 && allowed <= 4200);
    ck_assert(!give_order(client, 4300) && give_order(client, allowed));
    expect_all_run(bed);
}

TEST(the_whole_of_the_largest_budget_gets_through)
{
    ls_game game = toy_game_with(1, 4096, LS_MAX_COMMAND_BYTES_PER_SECOND);
    testbed *bed = play_strategy(19, &game, 2);
    for (int round = 0; round < 1000; round++) {
        while (give_order(&bed->clients[1], 1024))
            continue;
        bed_run(bed, 20);
    }
    ck_assert_uint_gt(seen.given[bed_status(&bed->clients[1]).seat], 20 * 64);
    ck_assert_uint_eq(bed_status(&bed->clients[1]).reconnects, 0);
    expect_all_run(bed);
}

TEST(a_client_that_ignores_its_budget_is_a_flood_and_delays_no_one)
{
    ls_game game = toy_game_with(1, 2048, 8192);
    testbed *bed = play_strategy(20, &game, 3);
    bed_client *greedy = &bed->clients[2];
    bed->clients[0].config.on_frame = bed->clients[0].session->config.on_frame = NULL;
    uint8_t message[1001] = {LS_MESSAGE_COMMAND};
    for (int round = 0; round < 100; round++) {
        for (int i = 0; i < 5; i++)
            bed_inject(greedy, LS_CHANNEL_CONTROL, (ls_bytes){message, sizeof message});
        ck_assert(give_order(bed->clients, 600));
        bed_run(bed, 100);
        ck_assert_uint_ge(bed_player(bed->clients)->messages + 4, round);
    }
    ck_assert_uint_gt(bed_seat(greedy).audit.floods, 100);
    ck_assert_uint_lt(bed_player(greedy)->messages, 150);
    ck_assert_uint_eq(bed_seat(bed->clients).audit.floods, 0);
    bed_destroy(bed);
}
