#include <stdlib.h>

#include "support/test.h"
#include "testbed/testbed.h"

static void add_distant_players(testbed *bed)
{
    while (bed->client_count < bed->settings.queue.room_size)
        bed_add_client(bed)->path.delay_us = 75000;
}

static void expect_a_good_end(testbed *bed)
{
    if (ls_lobby_room_count(bed->lobby) > 0)
        ls_room_close(bed_live_room(bed));
    bed_finish(bed);
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_DESYNC], 0);
    for (uint32_t i = 0; i < bed->client_count; i++) {
        ck_assert_int_eq(bed_status(&bed->clients[i]).state, LS_CLIENT_ENDED);
        ck_assert_uint_eq(bed_status(&bed->clients[i]).checksum, bed->rooms[0].final.checksum);
    }
    bed_check_replay(&bed->rooms[0]);
    bed_destroy(bed);
}

TEST(a_lost_session_costs_under_three_seconds_and_no_leave)
{
    testbed *bed = bed_create(1, 2);
    add_distant_players(bed);
    bed_play(bed);
    bed_sever(bed->clients);
    bed_run(bed, 10000);
    ck_assert_uint_lt(bed_seat(bed->clients).audit.filled, 90);
    ck_assert_uint_eq(bed_status(bed->clients).reconnects, 1);
    ck_assert_uint_eq(bed_farewells(bed, LS_REASON_REPLACED), 1);
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_LEFT], 0);
    expect_a_good_end(bed);
}

TEST(rejoining_two_hours_in_takes_under_three_seconds)
{
    testbed *bed = bed_create(2, 1);
    add_distant_players(bed);
    bed_play(bed);
    bed_run(bed, 7200000);
    ck_assert_uint_gt(bed_frame(bed), 216000);
    ck_assert_uint_eq(bed_seat(bed->clients).audit.filled, 0);
    bed_restart_client(bed->clients);
    bed_run(bed, 3000);
    ck_assert_uint_lt(bed_seat(bed->clients).audit.filled, 40);
    ck_assert_uint_lt(bed_frame(bed) - bed_status(bed->clients).frame, 6);
    expect_a_good_end(bed);
}

TEST(a_seat_is_kept_for_the_grace_time_and_an_empty_room_ends)
{
    testbed *bed = bed_create(3, 2);
    bed->room_settings.grace_ms = 10000;
    bed_play(bed);
    bed_client *away = &bed->clients[0];
    away->frozen_until_us = bed->now_us + 8000000;
    bed_run(bed, 7000);
    ck_assert_int_eq(bed_seat(away).state, LS_SEAT_HELD);
    bed_run(bed, 4000);
    ck_assert_int_eq(bed_seat(away).state, LS_SEAT_PLAYING);
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_LEFT], 1);

    away->frozen_until_us = bed->now_us + 11000000;
    bed_run(bed, 14000);
    ck_assert_int_eq(bed_seat(away).state, LS_SEAT_GONE);
    ck_assert_contains(bed_status(away).message, "no seat");

    ls_client_session_leave(bed->clients[1].session);
    bed_run(bed, 200);
    ck_assert_str_eq(bed->rooms[0].final.ending, "abandoned");
    bed_check_replay(&bed->rooms[0]);
    bed_destroy(bed);
}

TEST(a_room_to_which_no_one_comes_ends_unplayed)
{
    testbed *bed = bed_create(4, 1);
    bed_add_client(bed)->frozen_until_us = UINT64_MAX;
    bed_open_room(bed, 1);
    bed_run(bed, 29000);
    ck_assert_uint_eq(ls_lobby_room_count(bed->lobby), 1);
    bed_run(bed, 2000);
    ck_assert_uint_eq(ls_lobby_room_count(bed->lobby), 0);
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_STARTED], 0);
    ck_assert_uint_eq(bed->rooms[0].final.frame, 0);
    bed_destroy(bed);
}

TEST(a_spectator_is_held_behind_and_sees_the_end)
{
    testbed *bed = bed_create(5, 2);
    bed->room_settings.spectator_delay_ms = 20000;
    bed_play(bed);
    bed_run(bed, 60000);
    bed_client *spectator = bed_add_client(bed);
    spectator->config.spectator = true;
    bed_run(bed, 2000);
    ck_assert_uint_eq(bed_status(spectator).seat, LS_NO_SEAT);
    uint32_t behind = bed_frame(bed) - bed_status(spectator).frame;
    ck_assert_msg(behind >= 600 && behind <= 605, "it is %u frames behind", behind);
    ls_room_close(bed_live_room(bed));
    uint32_t seen = spectator->frames_run;
    bed_run(bed, 10000);
    ck_assert_uint_eq(ls_lobby_room_count(bed->lobby), 0);
    ck_assert_int_le(abs((int)(spectator->frames_run - seen) - 300), 3);
    expect_a_good_end(bed);
}

TEST_EACH(a_killed_server_takes_up_the_match_with_its_audit_and_seats, 2)
{
    testbed *bed = bed_create(6, 2);
    bed->save = "slot";
    add_distant_players(bed);
    bed_open_room(bed, 2);
    bed_play(bed);
    bed->clients[0].frozen_until_us = bed->now_us + 1000000;
    bed_run(bed, 20000);
    uint32_t frame = bed_frame(bed), filled = bed_seat(bed->clients).audit.filled;
    ck_assert_uint_gt(filled, 20);
    bed_crash_server(bed, _i == 1);
    bed_run(bed, 1000);
    bed->ring.count = 0; /* a seat needs no ticket */
    bed_start_server(bed);
    ck_assert(_i == 1 ? bed_frame(bed) < frame : bed_frame(bed) == frame);
    ck_assert_str_eq(ls_room_info_of(bed_live_room(bed))->save, "slot");

    bed_run(bed, 3000);
    ck_assert_uint_gt(bed_status(bed->clients).frame, frame);
    ck_assert_uint_eq(bed_status(bed->clients).epoch, 1);
    ck_assert_uint_eq(bed_seat(bed->clients).audit.filled, filled);
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_STARTED], 1);
    expect_a_good_end(bed);
}

TEST(a_crash_after_the_last_frame_still_ends_the_match)
{
    testbed *bed = bed_create(7, 2);
    bed->room_settings.match_frames = 200;
    add_distant_players(bed);
    bed_play(bed);
    bed->clients[0].path.cut_until_us = bed->now_us + 2500000;
    while (bed_frame(bed) < 200)
        bed_run(bed, 10);
    bed_crash_server(bed, false);
    bed_start_server(bed);
    bed_finish(bed);
    for (int i = 0; i < 2; i++)
        ck_assert_uint_eq(bed_status(&bed->clients[i]).checksum, bed->rooms[0].final.checksum);
    ck_assert_uint_eq(bed->rooms[0].final.frame, 200);
    bed_check_replay(&bed->rooms[0]);
    bed_destroy(bed);
}

TEST(with_a_full_disk_the_match_goes_on_unrecorded)
{
    testbed *bed = bed_create(8, 2);
    bed->room_settings.match_frames = 300;
    bed_play(bed);
    bed->rooms[0].full = true;
    bed_finish(bed);
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_UNRECORDED], 1);
    ck_assert_contains(ls_buffer_text(&bed->rooms[0].report), "\"unrecorded\":true");
    ck_assert_uint_eq(bed->clients[0].frames_run, 300);
    bed_destroy(bed);
}

TEST(a_spectator_returns_though_the_ticket_has_expired)
{
    testbed *bed = bed_create(9, 1);
    bed_play(bed);
    bed_client *spectator = bed_add_client(bed);
    ls_claims claims = bed_claims(spectator, "room-1");
    claims.role = LS_TICKET_SPECTATOR;
    claims.expires_s -= 3595;
    bed_give_ticket(spectator, claims, &bed->signer);
    bed_run(bed, 10000);
    bed_sever(spectator);
    bed_run(bed, 3000);
    expect_a_good_end(bed);
}
