/* How inputs become frames, and frames reach everyone. */
#include "session/internal.h"
#include "support/test.h"
#include "testbed/testbed.h"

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
