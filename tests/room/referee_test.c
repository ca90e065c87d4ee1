#include "game/interface.h"
#include "room/internal.h"
#include "session/internal.h"
#include "support/test.h"
#include "testbed/testbed.h"

static const char *log_of(testbed *bed)
{
    return ls_buffer_text(&bed->rooms[0].log);
}

TEST_EACH(a_cheat_is_named_by_frame_and_field_and_repaired, 2)
{
    testbed *bed = bed_create(1, _i ? 4 : 1);
    bed_add_client(bed)->path.delay_us = 100000;
    bed_play(bed);
    bed_client *cheat = bed->clients;
    ls_client_status before = bed_status(cheat);
    bed_cheat(cheat);
    bed_run(bed, 5000);

    ls_buffer expected = {0};
    ls_print(&expected, "seat %u frame %u: player[%u].score server 0 client 9999\n", before.seat,
             before.frame / 15 * 15 + 15, before.seat);
    ck_assert_str_eq(log_of(bed), ls_buffer_text(&expected));
    ck_assert_uint_eq(bed_player(cheat)->score, 0);
    ck_assert_uint_eq(bed_status(cheat).desyncs, 1);
    ck_assert_int_eq(bed_seat(cheat).state, LS_SEAT_PLAYING);
    ck_assert_uint_eq(bed_seat(cheat).audit.filled, 0);
    ls_buffer_free(&expected);
    bed_destroy(bed);
}

TEST(the_third_mismatch_removes_a_player_for_good)
{
    testbed *bed = bed_create(2, 2);
    bed_add_client(bed);
    bed_add_client(bed);
    bed_open_room(bed, 2);
    bed_play(bed);
    bed_client *cheat = bed->clients;
    for (int strikes = 1; strikes <= 3; strikes++) {
        bed_cheat(cheat);
        bed_run(bed, 2000);
        ck_assert_int_eq(bed_seat(cheat).state, strikes < 3 ? LS_SEAT_PLAYING : LS_SEAT_BARRED);
    }
    ck_assert_contains(bed_status(cheat).message, "removed by the referee");
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_LEFT], 1);

    bed_restart_client(cheat);
    bed_run(bed, 1000);
    ck_assert_contains(bed_status(cheat).message, "no seat");
    ls_room_close(bed_live_room(bed));
    bed_finish(bed);
    ck_assert_contains(ls_buffer_text(&bed->rooms[0].report),
                       "\"name\":\"player-0\",\"state\":\"barred\",\"filled\":0,\"mismatches\":3");
    bed_destroy(bed);
}

TEST(a_cheat_in_the_last_frames_is_caught_too)
{
    testbed *bed = bed_create(3, 2);
    bed->room_settings.checksum_every = 600;
    bed->room_settings.match_frames = 200;
    bed_play(bed);
    bed_cheat(bed->clients);
    bed_finish(bed);
    ck_assert_contains(log_of(bed), "frame 200: player[");
    ck_assert_uint_eq(bed_status(bed->clients).checksum, bed->rooms[0].final.checksum);
    bed_destroy(bed);
}

TEST(playing_on_without_reporting_removes_a_player)
{
    testbed *bed = bed_create(4, 2);
    bed_play(bed);
    ls_client_session *rogue = bed->clients[0].session;
    for (int i = 0; i < 2000; i++) {
        rogue->checked.agreed = rogue->playout.received + 1; /* as if each were agreed already */
        bed_run(bed, 10);
    }
    ck_assert_contains(log_of(bed), "withheld");
    ck_assert_int_eq(bed_seat(bed->clients).state, LS_SEAT_BARRED);
    bed_destroy(bed);
}

TEST(skipping_one_report_is_withholding_it)
{
    testbed *bed = bed_create(5, 1);
    bed_play(bed);
    bed->clients[0].session->checked.agreed = bed_frame(bed) + 20;
    bed_run(bed, 3000);
    ck_assert_contains(log_of(bed), "withheld");
    ck_assert_uint_eq(bed_seat(bed->clients).audit.mismatches, 1);
    bed_destroy(bed);
}

TEST(a_machine_too_slow_to_keep_up_is_never_blamed)
{
    testbed *bed = bed_create(6, 2);
    bed->tick_hz = 60;
    bed->room_settings.checksum_every = 1;
    bed_play(bed);
    bed->clients[0].every_us = 1000000; /* and an update runs only 32 frames */
    bed_run(bed, 30000);
    ck_assert_uint_gt(bed_frame(bed) - bed_status(bed->clients).frame, 2 * LS_INPUT_REACH);
    bed->clients[0].every_us = 0;
    bed_run(bed, 3000);
    ck_assert_uint_le(bed_frame(bed) - bed_status(bed->clients).frame, 10);
    ck_assert_str_eq(log_of(bed), "");
    bed_destroy(bed);
}

TEST(when_most_agree_against_the_server_no_one_is_removed)
{
    ls_game astray = toy_game;
    astray.step = toy_step_astray;
    testbed *bed = bed_create(7, 3);
    bed->server_game = &astray;
    bed_play(bed);
    bed_run(bed, 15000);
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_SUSPECT], 1);
    ck_assert_contains(log_of(bed), "match.digest");
    ck_assert_uint_gt(bed_seat(bed->clients).audit.mismatches, 3);
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_REMOVED], 0);
    bed_destroy(bed);
}

TEST(a_relay_repairs_the_minority_from_the_majority)
{
    testbed *bed = bed_create(8, 3);
    bed->server_game = ls_relay_game();
    bed->room_settings.match_frames = 600;
    bed_play(bed);
    bed_cheat(bed->clients);
    bed_finish(bed);
    bed_room *room = &bed->rooms[0];
    ck_assert_uint_eq(room->desyncs[bed_status(bed->clients).seat], 1);
    ck_assert_uint_eq(room->notices[LS_NOTICE_DESYNC], 1);
    ck_assert_contains(log_of(bed), "byte[");
    ck_assert_uint_eq(bed_status(bed->clients).checksum, room->final.checksum);
    ck_assert_contains(ls_buffer_text(&room->report),
                       "\"voted\":true,\"undecided\":0,\"settled\":true");
    bed_check_replay(room);
    bed_destroy(bed);
}

TEST(a_relay_names_the_bytes_though_it_has_since_kept_a_later_state)
{
    testbed *bed = bed_create(8, 3);
    bed->server_game = ls_relay_game();
    bed->room_settings.checksum_every = 4;
    bed_play(bed);
    bed_cheat(bed->clients);
    bed->clients[0].frozen_until_us = bed->now_us + 4500000;
    bed_run(bed, 9000);
    ck_assert_contains(log_of(bed), "byte[");
    bed_destroy(bed);
}

TEST(a_tied_vote_blames_no_one)
{
    testbed *bed = bed_create(9, 2);
    bed->server_game = ls_relay_game();
    bed->room_settings.match_frames = 600;
    bed_play(bed);
    bed_cheat(bed->clients);
    bed_finish(bed);
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_UNDECIDED], 1);
    ck_assert_uint_gt(bed->rooms[0].final.undecided, 20);
    ck_assert_contains(ls_buffer_text(&bed->rooms[0].report), "\"settled\":false");
    ck_assert_str_eq(log_of(bed), "");
    bed_destroy(bed);
}

TEST(a_relay_takes_no_snapshot_that_is_not_the_one_voted_for)
{
    testbed *bed = bed_create(10, 3);
    bed->server_game = ls_relay_game();
    bed_play(bed);
    for (int i = 0; i < 1500; i++) {
        ls_checked_states *kept = &bed->clients[0].session->checked;
        for (size_t at = 0; at < kept->count; at++)
            ((uint8_t *)kept->at[at].state->bytes.data)[4] = 0x55;
        bed_run(bed, 10);
        if (i % 300 == 0)
            bed_sever(&bed->clients[1]);
    }
    ck_assert_uint_ge(bed_status(&bed->clients[1]).reconnects, 5);
    ck_assert_str_eq(log_of(bed), "");
    bed_destroy(bed);
}

TEST_EACH(a_relay_with_half_its_players_away_plays_on_to_the_right_checksum, 2)
{
    testbed *bed = bed_create(11, 2);
    bed->server_game = ls_relay_game();
    bed->room_settings.checksum_every = _i ? 1 : 15;
    bed->room_settings.match_frames = 900;
    bed_play(bed);
    bed->clients[1].frozen_until_us = bed->now_us + 40000000;
    bed_finish(bed);
    ck_assert_uint_eq(bed_status(bed->clients).filled, 0);
    ck_assert_uint_eq(bed_status(bed->clients).checksum, bed->rooms[0].final.checksum);
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_UNDECIDED], 0);
    ck_assert_str_eq(bed_status(&bed->clients[1]).message, "the match is over");
    bed_destroy(bed);
}

TEST(claiming_snapshots_that_never_came_piles_none_up)
{
    testbed *bed = bed_create(12, 1);
    bed->room_settings.strikes = 0;
    bed_play(bed);
    const ls_session *session = bed_live_room(bed)->seats[0].session;
    bed->clients[0].frozen_until_us = UINT64_MAX;
    bed->bulk_is_stuck = true;
    for (int i = 0; i < 300; i++) {
        ls_uplink uplink = {session->generation, .received = bed_frame(bed),
                            .reports = {bed_frame(bed) / 15 * 15, 1}};
        ls_buffer out = {0};
        ls_uplink_write(&out, &uplink, 1);
        ls_netchan_send(&bed->clients[0].session->netchan, LS_CHANNEL_FRAMES,
                        ls_buffer_bytes(&out));
        ls_buffer_free(&out);
        bed_run(bed, 100);
    }
    ck_assert_uint_eq(ls_netchan_transfers(&session->netchan), 2);
    bed_destroy(bed);
}
