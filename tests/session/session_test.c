/* A client's timing, prediction and toughness. The clock is the testbed's, so figures are exact. */
#include <stdio.h>

#include "room/internal.h"
#include "session/internal.h"
#include "support/test.h"
#include "testbed/testbed.h"

static bed_client *one_player(uint64_t seed, bed_path path)
{
    bed_client *client = bed_add_client(bed_create(seed, 1));
    client->path = path;
    return client;
}

static bed_client *one_engine(uint64_t seed, uint32_t every_us)
{
    bed_client *client = one_player(seed, (bed_path){.delay_us = 75000});
    client->config.sample = NULL;
    client->buttons = 0;
    client->every_us = every_us;
    bed_play(client->bed);
    return client;
}

TEST_EACH(a_clean_link_costs_its_round_trip_and_under_two_frames, 12)
{
    uint32_t round_trip_ms = (uint32_t[]){0, 30, 150, 250}[_i % 4];
    bed_client *client = one_player(_i, (bed_path){.delay_us = round_trip_ms * 500});
    client->skew_ppm = (_i / 4 - 1) * 5000;
    bed_run(client->bed, 120000);
    printf("round trip %u ms, clock %+d ppm: median latency %u ms\n", round_trip_ms,
           client->skew_ppm, bed_median_latency_ms(client));
    ck_assert_uint_eq(bed_seat(client).audit.filled, 0);
    ck_assert_uint_le(bed_median_latency_ms(client), round_trip_ms + 40);
    ck_assert_int_le(abs((int)bed_status(client).round_trip_ms - (int)round_trip_ms), 3);
    bed_destroy(client->bed);
}

TEST_EACH(a_bad_link_loses_under_one_input_in_a_thousand, 3)
{
    bed_client *client = one_player(_i, (bed_path){75000, 20000, 50000});
    client->skew_ppm = (_i - 1) * 5000;
    bed_run(client->bed, 600000);
    printf("bad link: %u of %u filled, median latency %u ms\n", bed_seat(client).audit.filled,
           client->frames_run, bed_median_latency_ms(client));
    ck_assert_uint_gt(client->frames_run, 17800);
    ck_assert_uint_lt(bed_seat(client).audit.filled, 18);
    ck_assert_uint_le(bed_median_latency_ms(client), 350);
    bed_destroy(client->bed);
}

TEST(the_lead_follows_a_route_that_changes)
{
    bed_client *client = one_player(1, (bed_path){.delay_us = 10000});
    bed_play(client->bed);
    client->path.delay_us = 125000;
    bed_run(client->bed, 2000);
    uint32_t filled = bed_seat(client).audit.filled;
    ck_assert_uint_lt(filled, 20);
    bed_run(client->bed, 10000);
    ck_assert_uint_eq(bed_seat(client).audit.filled, filled);
    client->path.delay_us = 10000;
    bed_run(client->bed, 60000);
    ck_assert_uint_lt(bed_status(client).latency_ms, 40);
    bed_destroy(client->bed);
}

/* How many of an engine's updates in a minute ran no frame, though it calls once for each. */
static uint32_t count_stutters(int32_t buffer_frames, uint32_t *latency_ms)
{
    bed_client *client = one_player(1, (bed_path){75000, 30000});
    client->config.buffer_frames = buffer_frames;
    bed_play(client->bed);
    uint32_t stutters = 0, idle_ms = 0;
    for (int ms = 0; ms < 60000; ms += 5) {
        uint32_t before = client->frames_run;
        bed_run(client->bed, 5);
        idle_ms = client->frames_run == before ? idle_ms + 5 : 0;
        stutters += idle_ms == 50;
    }
    *latency_ms = bed_median_latency_ms(client);
    bed_destroy(client->bed);
    return stutters;
}

TEST(the_jitter_buffer_trades_latency_for_an_even_pace)
{
    uint32_t off_ms, adaptive_ms, fixed_ms;
    ck_assert_uint_gt(count_stutters(LS_BUFFER_OFF, &off_ms), 200);
    ck_assert_uint_lt(count_stutters(LS_BUFFER_ADAPTIVE, &adaptive_ms), 10);
    ck_assert_uint_lt(count_stutters(5, &fixed_ms), 5);
    ck_assert_uint_gt(adaptive_ms, off_ms);
    ck_assert_int_le(abs((int)(fixed_ms - adaptive_ms) - 167), 35);
}

TEST_EACH(an_engine_at_any_rate_is_in_time_and_loses_no_tap, 3)
{
    uint32_t every_ms = (uint32_t[]){4, 17, 50}[_i];
    bed_client *client = one_engine(_i, every_ms * 1000);
    for (int tap = 0; tap < 50; tap++) {
        client->buttons = TOY_PRESS;
        bed_run(client->bed, every_ms + 1);
        client->buttons = 0;
        bed_run(client->bed, 150 + tap);
    }
    bed_run(client->bed, 1000);
    ck_assert_uint_eq(bed_player(client)->presses, 50);
    ck_assert_uint_eq(client->cues, 50);
    /* One that is slower than the match may be late once, while its pace is learnt. */
    ck_assert_uint_le(bed_seat(client).audit.filled, every_ms > 33);
    bed_destroy(client->bed);
}

static int32_t draw(bed_client *client)
{
    for (uint64_t called_us = client->called_us; client->called_us == called_us;)
        bed_run(client->bed, 1);
    ls_pose pose;
    ck_assert(ls_client_session_pose(client->session, &pose));
    return pose.x;
}

TEST_EACH(the_own_character_answers_on_the_next_drawn_frame_and_never_snaps, 4)
{
    bed_client *client = one_engine(_i, 16667);
    bed_run(client->bed, 17 * _i);
    int32_t x = draw(client);
    client->buttons = TOY_RIGHT;
    ck_assert_int_gt(draw(client), x + TOY_STRIDE / 4);
    ck_assert_uint_eq(bed_player(client)->x, 0);

    /* Lost inputs make the guess wrong by many strides. A drawn frame is half a stride. */
    x = draw(client);
    for (int drawn = 0; drawn < 240; drawn++) {
        if (drawn == 60)
            client->path.cut_until_us = client->bed->now_us + 300000;
        client->buttons = drawn < 150 ? TOY_RIGHT : 0;
        int32_t moved = draw(client) - x;
        x += moved;
        if (drawn < 60)
            ck_assert_int_le(abs(moved - TOY_STRIDE / 2), TOY_STRIDE / 4);
        ck_assert_int_le(abs(moved), 3 * TOY_STRIDE / 2);
    }
    ck_assert_uint_ge(bed_seat(client).audit.filled, 5);
    ck_assert_int_le(abs(x - (int32_t)bed_player(client)->x), 10);
    ck_assert_uint_eq(bed_seat(client).audit.mismatches, 0);
    bed_destroy(client->bed);
}

TEST(content_comes_only_to_those_who_lack_it_and_delays_no_frame)
{
    testbed *bed = bed_create(1, 2);
    for (int i = 0; i < 250000; i++)
        ls_write_u32(&bed->content, i << 8);
    ls_print(&bed->progress, "an earlier match");
    ls_error error;
    bed_client *has = bed_add_client(bed), *lacks = bed_add_client(bed);
    has->config.content = ls_content_open(&toy_game, ls_buffer_bytes(&bed->content), &error);
    lacks->config.content = ls_content_open(&toy_game, ls_bytes_of_text("older"), &error);
    bed_play(bed);
    ck_assert_uint_lt(has->bytes_down, 20000);
    ck_assert_uint_gt(lacks->bytes_down, 500000);
    ck_assert_uint_gt(lacks->frames_run, 30);
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_DESYNC], 0);
    ls_content_release(has->config.content);
    ls_content_release(lacks->config.content);
    bed_destroy(bed);
}

TEST(a_client_gives_up_on_a_server_that_is_gone)
{
    bed_client *player = one_player(1, (bed_path){.delay_us = 500});
    testbed *bed = player->bed;
    bed_play(bed);
    bed_crash_server(bed, false);
    bed_client *newcomer = bed_add_client(bed);
    bed_run(bed, 25000);
    ck_assert_str_eq(bed_status(newcomer).message, "could not get in: the server does not answer");
    ck_assert_int_eq(bed_status(player).state, LS_CLIENT_RECONNECTING);
    bed_run(bed, 10000);
    ck_assert_str_eq(bed_status(player).message, "lost the match: the server does not answer");
    bed_destroy(bed);
}

static void ignore_frame(void *context, const ls_frame *frame)
{
    (void)context, (void)frame;
}

TEST_EACH(a_client_survives_any_message_from_a_server, 30)
{
    bed_client *client = one_player(_i, (bed_path){.delay_us = 500});
    testbed *bed = client->bed;
    bed->room_settings.strikes = 0;
    bed->room_settings.grace_ms = 600000;
    client->config.on_frame = ignore_frame; /* the frames that it is fed are no one else's */
    client->config.sample = NULL;
    bed_play(bed);
    for (int round = 0; round < 400; round++) {
        ls_session *session = bed_live_room(bed)->seats[0].session;
        if (session)
            bed_send_nonsense(bed, &session->netchan, false);
        bed_run(bed, 20);
        if (bed_status(client).state >= LS_CLIENT_ENDED)
            bed_restart_client(client);
    }
    ck_assert_uint_gt(ls_room_seat(bed_live_room(bed), 0).audit.reconnects, 3);
    bed_restart_client(client);
    bed_run(bed, 2000);
    ck_assert_int_eq(bed_status(client).state, LS_CLIENT_PLAYING);
    bed_destroy(bed);
}

TEST_EACH(a_press_while_paused_or_loading_does_not_fire_afterwards, 2)
{
    testbed *bed = bed_create(6, 2);
    bed_client *player = bed_add_client(bed);
    player->config.sample = NULL;
    player->buttons = 0;
    player->every_us = 10000;
    player->path.delay_us = 100000;
    bed_play(bed);
    ls_error error;
    if (_i) {
        ls_client_session_drop_out(player->session);
        while (bed_status(player).state != LS_CLIENT_LOADING || player->session->playout.held)
            bed_run(bed, 1);
    } else {
        ck_assert(ls_room_pause(bed_live_room(bed), true, &error));
        bed_run(bed, 200);
    }
    player->buttons = TOY_PRESS;
    bed_run(bed, 20);
    player->buttons = 0;
    bed_run(bed, 20);
    ck_assert_int_eq(bed_status(player).state, _i ? LS_CLIENT_LOADING : LS_CLIENT_WAITING);
    ls_room_pause(bed_live_room(bed), false, &error);
    bed_run(bed, 3000);
    ck_assert(bed_player(player)->present && bed_player(player)->presses == 0);
    bed_destroy(bed);
}
