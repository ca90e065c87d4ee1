/* How inputs become frames, and frames reach everyone. */
#include "room/input_buffer.h"
#include "session/internal.h"
#include "support/test.h"
#include "testbed/testbed.h"

TEST(a_missing_word_is_zero_or_a_few_repeats)
{
    for (int repeat = 0; repeat < 2; repeat++) {
        ls_input_buffer intake = {0};
        ls_input_buffer_put(&intake, 1, 7, 0, 0);
        ls_taken taken = ls_input_buffer_take(&intake, 1, repeat);
        ck_assert(taken.word == 7 && !taken.filled);
        for (uint32_t frame = 2; frame < 10; frame++) {
            taken = ls_input_buffer_take(&intake, frame, repeat);
            ck_assert(taken.filled);
            ck_assert_uint_eq(taken.word, repeat && frame <= 6 ? 7 : 0);
        }
    }
}

TEST(a_late_press_is_carried_once_and_a_late_hold_is_not)
{
    ls_input_buffer intake = {0};
    ls_input_buffer_put(&intake, 1, 4, 0, 6);
    ck_assert_uint_eq(ls_input_buffer_take(&intake, 1, false).word, 4);
    ck_assert(ls_input_buffer_take(&intake, 2, false).filled);
    ls_input_buffer_put(&intake, 2, 4 | 2 | 1, 2, 6);
    ls_input_buffer_put(&intake, 3, 8, 2, 6);
    ls_input_buffer_put(&intake, 4, 8, 2, 6);
    ck_assert_uint_eq(ls_input_buffer_take(&intake, 3, false).word, 8 | 2);
    ck_assert_uint_eq(ls_input_buffer_take(&intake, 4, false).word, 8);
}

TEST(a_late_press_counts_even_if_the_next_word_is_late_too)
{
    ls_input_buffer intake = {0};
    ls_input_buffer_take(&intake, 1, false);
    ls_input_buffer_put(&intake, 1, 2, 1, 2);
    ls_taken taken = ls_input_buffer_take(&intake, 2, false);
    ck_assert(taken.word == 2 && taken.missing && !taken.filled);
    ck_assert(ls_input_buffer_take(&intake, 3, false).filled);
}

TEST(ten_minutes_are_18000_frames_and_one_datagram_each_way_for_each)
{
    testbed *bed = bed_create(1, 1);
    bed_play(bed);
    bed_client *client = bed->clients;
    uint32_t first = bed_frame(bed);
    client->datagrams_down = client->datagrams_up = 0;
    bed_run(bed, 300000);
    bed->stalled_until_us = bed->now_us + 400000;
    bed_run(bed, 300000);
    ck_assert_int_le(abs((int)(bed_frame(bed) - first) - 18000), 1);
    ck_assert_int_le(abs((int)client->datagrams_down - 18000), 15);
    ck_assert_int_le(abs((int)client->datagrams_up - 18000), 15);
    bed_destroy(bed);
}

TEST(after_a_long_stall_a_room_slips_and_never_bursts)
{
    testbed *bed = bed_create(2, 2);
    bed_play(bed);
    uint32_t first = bed_frame(bed), last = first;
    bed->stalled_until_us = bed->now_us + 1100000;
    for (int i = 0; i < 3000; i++) {
        bed_run(bed, 1);
        ck_assert_uint_le(bed_frame(bed) - last, 3);
        last = bed_frame(bed);
    }
    uint64_t slipped = ls_lobby_status_of(bed->lobby).totals.slipped_frames;
    ck_assert_uint_ge(slipped, 16);
    ck_assert_int_le(abs((int)(last - first + slipped) - 90), 2);
    ck_assert_uint_eq(bed_status(bed->clients).reconnects, 0);
    bed_destroy(bed);
}

TEST_EACH(a_frozen_player_holds_up_no_one_and_catches_up, 2)
{
    testbed *bed = bed_create(3, 3);
    bed->room_settings.late = _i ? LS_LATE_REPEAT : LS_LATE_EMPTY;
    bed->room_settings.match_frames = 400;
    bed_play(bed);
    bed_client *frozen = &bed->clients[0], *other = &bed->clients[1];
    uint32_t first = bed_status(other).frame;
    frozen->frozen_until_us = bed->now_us + 2000000;
    bed_run(bed, 2000);
    ck_assert_uint_ge(bed_status(other).frame - first, 59);
    bed_run(bed, 300);
    ck_assert_uint_le(bed_frame(bed) - bed_status(frozen).frame, 3);
    ck_assert_int_le(abs((int)bed_seat(frozen).audit.filled - 59), 3);
    ck_assert_uint_eq(bed_seat(other).audit.filled, 0);
    uint32_t filled = bed_seat(frozen).audit.filled;

    bed_finish(bed);
    ck_assert_uint_eq(frozen->frames_run, 400);
    ck_assert_uint_eq(bed_status(frozen).filled, filled);
    ck_assert_uint_eq(bed_status(frozen).checksum, bed->rooms[0].final.checksum);
    ck_assert_str_eq(bed->rooms[0].final.ending, "finished");
    bed_check_replay(&bed->rooms[0]);
    bed_destroy(bed);
}

TEST(wait_holds_the_room_up_to_a_limit_and_then_drops_the_player)
{
    testbed *bed = bed_create(4, 2);
    bed->room_settings.late = LS_LATE_WAIT;
    bed->room_settings.wait_ms = 3000;
    bed_play(bed);
    bed_client *slow = bed->clients;
    uint32_t first = bed_frame(bed);
    slow->frozen_until_us = bed->now_us + 2000000;
    bed_run(bed, 1990);
    ck_assert_uint_le(bed_frame(bed) - first, 3);
    bed_run(bed, 1000);
    ck_assert_uint_ge(bed_frame(bed) - first, 29);

    slow->frozen_until_us = bed->now_us + 4500000;
    bed_run(bed, 2900);
    first = bed_frame(bed);
    ck_assert_int_eq(bed_seat(slow).state, LS_SEAT_PLAYING);
    bed_run(bed, 1000);
    ck_assert_int_eq(bed_seat(slow).state, LS_SEAT_HELD);
    ck_assert_uint_ge(bed_frame(bed) - first, 20);
    bed_run(bed, 3000);
    ck_assert_int_eq(bed_seat(slow).state, LS_SEAT_PLAYING);
    ck_assert_uint_eq(ls_lobby_status_of(bed->lobby).totals.filled, 0);
    bed_destroy(bed);
}

TEST(a_room_starts_when_all_have_loaded_or_without_the_missing)
{
    testbed *bed = bed_create(5, 2);
    for (int i = 0; i < 50000; i++)
        ls_write_u32(&bed->content, i << 8);
    bed_add_client(bed);
    bed_client *missing = bed_add_client(bed);
    bed_open_room(bed, 2);
    missing->frozen_until_us = bed->now_us + 12000000;
    bed_run(bed, 9900);
    ck_assert_uint_eq(bed_frame(bed), 0);
    ck_assert_int_eq(bed_status(bed->clients).state, LS_CLIENT_WAITING);
    bed_run(bed, 1000);
    ck_assert_uint_gt(bed_frame(bed), 20);

    bed_run(bed, 4000);
    ck_assert(bed_player(missing)->present);
    ck_assert_uint_eq(bed_seat(missing).audit.filled, 0);
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_DESYNC], 0);
    bed_destroy(bed);
}

TEST(a_room_of_128_keeps_up_on_a_slow_lossy_link)
{
    testbed *bed = bed_create(6, 128);
    bed->room_settings.match_frames = 240;
    for (int i = 0; i < 128; i++) {
        bed_client *client = bed_add_client(bed);
        client->path = (bed_path){.delay_us = 125000, .jitter_us = 20000, .loss_ppm = 50000};
        client->buttons = TOY_LEGAL;
        client->restless = true;
    }
    bed_finish(bed);
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_JOINED], 128);
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_DESYNC], 0);
    for (int i = 0; i < 128; i++) {
        ck_assert_uint_eq(bed_status(&bed->clients[i]).checksum, bed->rooms[0].final.checksum);
        ck_assert_uint_lt(bed_median_latency_ms(&bed->clients[i]), 500);
    }
    bed_destroy(bed);
}

TEST(illegal_bits_are_cleared_and_counted)
{
    testbed *bed = bed_create(7, 2);
    bed_add_client(bed)->buttons = ~TOY_LEGAL | 0x10;
    bed_play(bed);
    ck_assert_uint_gt(bed_seat(&bed->clients[0]).audit.illegal_bits, 50);
    ck_assert_uint_eq(bed_player(&bed->clients[0])->last_word & ~TOY_LEGAL, 0);
    ck_assert_uint_eq(bed_seat(&bed->clients[1]).audit.illegal_bits, 0);
    bed_destroy(bed);
}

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

TEST(a_pause_costs_no_input)
{
    testbed *bed = bed_create(9, 2);
    bed_add_client(bed)->path.delay_us = 100000;
    bed_play(bed);
    ls_error error;
    ck_assert(ls_room_pause(bed_live_room(bed), true, &error));
    uint32_t frame = bed_frame(bed);
    bed_run(bed, 40000);
    ck_assert_uint_eq(bed_frame(bed), frame);
    ck_assert_uint_eq(bed_status(bed->clients).frame, frame);
    ck_assert_int_eq(bed_status(bed->clients).state, LS_CLIENT_WAITING);
    ck_assert(ls_room_pause(bed_live_room(bed), false, &error));
    bed_run(bed, 1000);
    ck_assert_uint_ge(bed_frame(bed), frame + 29);
    ck_assert_uint_eq(ls_lobby_status_of(bed->lobby).totals.filled, 0);
    bed_destroy(bed);
}

TEST(the_warnings_of_a_game_reach_the_log_but_do_not_flood_it)
{
    testbed *bed = bed_create(10, 1);
    bed_play(bed);
    bed_run(bed, 20000);
    ck_assert_uint_gt(bed->clients[0].cues, 20);
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_WARNING], 3);
    bed_destroy(bed);
}

TEST_EACH(a_press_counts_though_the_release_before_it_came_late, 2)
{
    ls_input_buffer intake = {0};
    ls_input_buffer_put(&intake, 1, 2, 0, 2);
    ck_assert_uint_eq(ls_input_buffer_take(&intake, 1, false).word, 2);
    ls_input_buffer_take(&intake, 2, false);
    ls_input_buffer_take(&intake, 3, false);
    ls_input_buffer_put(&intake, 2, 0, 3, 2);
    ls_input_buffer_put(&intake, 3, _i ? 2 : 0, 3, 2);
    ls_input_buffer_put(&intake, 4, _i ? 1 : 3, 3, 2);
    ls_input_buffer_put(&intake, 5, 0, 3, 2);
    ls_input_buffer_put(&intake, 6, 0, 3, 2);
    ck_assert_uint_eq(ls_input_buffer_take(&intake, 4, false).word, 1);
    ck_assert_uint_eq(ls_input_buffer_take(&intake, 5, false).word, 2);
    ck_assert_uint_eq(ls_input_buffer_take(&intake, 6, false).word, 0);
}

TEST(wait_drops_no_one_for_the_lateness_of_another)
{
    testbed *bed = bed_create(11, 2);
    bed->room_settings.late = LS_LATE_WAIT;
    bed_play(bed);
    bed->clients[0].frozen_until_us = UINT64_MAX;
    bed_run(bed, 4900);
    bed_restart_client(&bed->clients[1]);
    bed_run(bed, 3000);
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_LEFT], 1);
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

    /* And these take more than one frame. */
    say(talker, 7);
    bed_inject(talker, LS_CHANNEL_CONTROL, (ls_bytes){&(const uint8_t){LS_MESSAGE_GOODBYE}, 1});
    talker->frozen_until_us = UINT64_MAX;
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

static void tap(bed_client *client, uint32_t ms)
{
    client->buttons = TOY_PRESS;
    bed_run(client->bed, ms);
    client->buttons = 0;
    bed_run(client->bed, 500);
}

TEST(a_press_in_a_room_that_stands_still_does_not_fire_when_it_goes_on)
{
    testbed *bed = bed_create(15, 2);
    bed_client *player = bed_add_client(bed);
    bed_client *slow = bed_add_client(bed);
    player->config.sample = NULL;
    player->every_us = 10000;
    slow->frozen_until_us = bed->now_us + 3000000;
    bed_run(bed, 0);
    bed_open_room(bed, 2);
    tap(player, 1000);
    ck_assert_int_eq(bed_status(player).state, LS_CLIENT_WAITING);
    tap(player, 100);
    bed_run(bed, 4000);
    ck_assert_uint_eq(bed_player(player)->presses, 0);

    ls_error error;
    ck_assert(ls_room_pause(bed_live_room(bed), true, &error));
    bed_run(bed, 500);
    tap(player, 100);
    ck_assert(ls_room_pause(bed_live_room(bed), false, &error));
    bed_run(bed, 500);
    ck_assert_uint_eq(bed_player(player)->presses, 0);

    tap(player, 15);
    ck_assert_uint_eq(bed_player(player)->presses, 1);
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
