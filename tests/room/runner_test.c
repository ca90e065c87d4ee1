/* A room whose game is late, dies or is at fault. */
#include "support/test.h"
#include "testbed/testbed.h"

static const char *log_of(testbed *bed)
{
    return ls_buffer_text(&bed->rooms[0].log);
}

/* One player speaks each protocol. */
static testbed *begin(uint64_t seed)
{
    testbed *bed = bed_create(seed, 2);
    bed->workers.jitter_us = 3000;
    bed_add_client(bed)->path.delay_us = 30000;
    bed_add_client(bed)->speaks_protocol1 = true;
    return bed;
}

static void expect_undisturbed_end(testbed *bed, uint32_t reconnects)
{
    bed_room *room = &bed->rooms[0];
    if (ls_lobby_room_count(bed->lobby) > 0)
        ls_room_close(bed_live_room(bed));
    bed_finish(bed);
    ck_assert_uint_eq(room->notices[LS_NOTICE_DESYNC] + room->notices[LS_NOTICE_SUSPECT], 0);
    for (bed_client *client = bed->clients; client < bed->clients + 2; client++) {
        ck_assert_int_eq(bed_status(client).state, LS_CLIENT_ENDED);
        ck_assert_uint_eq(bed_status(client).frame, room->final.frame);
        ck_assert_uint_eq(bed_status(client).checksum, room->final.checksum);
        ck_assert_uint_eq(bed_status(client).reconnects, reconnects);
    }
}

TEST(a_late_game_costs_no_more_datagrams_and_no_inputs)
{
    testbed *bed = begin(1);
    bed->workers.hook_us[LS_HOOK_STEP] = 20000;
    bed_play(bed);
    uint32_t frame = bed_frame(bed), filled = bed_seat(bed->clients).audit.filled;
    uint64_t datagrams = bed->clients[0].datagrams_down;
    bed_run(bed, 10000);
    ck_assert_uint_eq(bed_frame(bed) - frame, 300);
    ck_assert_uint_le(bed->clients[0].datagrams_down - datagrams, 310);
    ck_assert_uint_eq(bed_seat(bed->clients).audit.filled, filled);
    expect_undisturbed_end(bed, 0);
    bed_check_replay(&bed->rooms[0]);
    bed_destroy(bed);
}

TEST_EACH(a_room_stands_still_for_its_game_and_then_catches_up, 2)
{
    uint32_t stall_ms = _i ? 9000 : 400;
    testbed *bed = begin(2);
    bed_play(bed);
    uint32_t frame = bed_frame(bed);
    bed->workers.stalled_until_us = bed->now_us + stall_ms * UINT64_C(1000);
    bed_run(bed, stall_ms);
    ck_assert_uint_eq(bed_frame(bed), frame);
    bed_run(bed, 2000);
    ck_assert_uint_ge(bed_frame(bed) - frame, _i ? 75 : 71);
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_LEFT], 0);
    if (_i == 0)
        ck_assert_uint_eq(bed_seat(bed->clients).audit.filled, 0);
    expect_undisturbed_end(bed, 0);
    bed_destroy(bed);
}

TEST_EACH(a_killed_worker_costs_no_frame_however_often, 2)
{
    testbed *bed = begin(3);
    bed_play(bed);
    uint32_t frame = bed_frame(bed);
    for (int i = 0; i < 20; i++) {
        bed_kill_workers(bed, _i ? LS_RUNNER_LOST : LS_RUNNER_FAILED);
        bed_run(bed, 500);
    }
    ck_assert_uint_ge(bed_frame(bed) - frame, 299);
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_FAULT], 20);
    expect_undisturbed_end(bed, 0);
    ck_assert_str_eq(bed->rooms[0].final.ending, "closed");
    bed_check_replay(&bed->rooms[0]);
    bed_destroy(bed);
}

TEST(a_paused_room_outlives_faults_that_are_far_apart)
{
    testbed *bed = begin(4);
    bed_play(bed);
    ck_assert(ls_room_pause(bed_live_room(bed), true, &(ls_error){0}));
    for (int i = 0; i < 3; i++) {
        bed_run(bed, 2000);
        bed_kill_workers(bed, LS_RUNNER_FAILED);
    }
    bed_run(bed, 2000);
    ck_assert_int_eq(ls_room_info_of(bed_live_room(bed))->phase, LS_ROOM_PAUSED);
    bed_destroy(bed);
}

static uint32_t recorded_frames(const bed_room *room)
{
    ls_recording recording;
    ck_assert(ls_recording_read(&recording, ls_buffer_bytes(&room->journal), &(ls_error){0}));
    uint32_t frames = recording.ended ? recording.frame_count : 0;
    ls_recording_free(&recording);
    return frames;
}

/* The second time, the server is restarted just after the room has failed. */
TEST_EACH(a_fatal_frame_reaches_no_player_but_is_in_the_replay, 2)
{
    testbed *bed = begin(5);
    bed->save = "farm";
    bed->workers.fatal_hook = LS_HOOK_STEP;
    bed->workers.fatal_frame = 200;
    bed->workers.hook_us[LS_HOOK_CREATE] = 200000;
    bed_play(bed);
    while (!ls_room_info_of(bed_live_room(bed))->failed)
        bed_run(bed, 1);
    if (_i) {
        bed_crash_server(bed, false);
        bed_start_server(bed);
    }
    bed_finish(bed);
    if (_i == 0)
        expect_undisturbed_end(bed, 0);

    bed_room *room = &bed->rooms[0];
    ck_assert_uint_eq(room->final.frame, 199);
    ck_assert_uint_eq(recorded_frames(room), 200);
    ck_assert_str_eq(log_of(bed), "step died of SIGSEGV at frame 200\n"
                                  "step died of SIGSEGV at frame 200\ncheckpoint 0\n");
    ck_assert_contains(ls_buffer_text(&room->report), "\"ending\":\"failed\",\"frames\":199,");
    ck_assert_contains(ls_buffer_text(&room->report),
                       "\"fault\":{\"hook\":\"step\",\"frame\":200,\"cause\":\"died of SIGSEGV\"}");
    bed_destroy(bed);
}

static const struct {
    ls_hook hook;
    uint32_t last_frame;
} fatal_hooks[] = {
    {LS_HOOK_CREATE, 0}, {LS_HOOK_SAVE, 120}, {LS_HOOK_RESULT, 300}, {LS_HOOK_PERSIST, 300}};

TEST_EACH(any_fatal_hook_ends_the_room_with_a_report, 4)
{
    testbed *bed = begin(6);
    bed->save = "farm";
    bed->room_settings.match_frames = 300;
    bed->workers.fatal_hook = fatal_hooks[_i].hook;
    bed_finish(bed);
    bed_room *room = &bed->rooms[0];
    ck_assert_str_eq(room->final.ending, "failed");
    ck_assert_uint_eq(room->final.frame, fatal_hooks[_i].last_frame);
    ck_assert_contains(ls_buffer_text(&room->report), ls_hook_name(fatal_hooks[_i].hook));
    ck_assert_uint_le(room->notices[LS_NOTICE_FAULT], 3);
    bed_destroy(bed);
}

TEST(a_room_that_cannot_be_rebuilt_says_that_its_checksum_is_an_earlier_frames)
{
    testbed *bed = begin(12);
    bed_play(bed);
    while (bed_frame(bed) % 15 != 3)
        bed_run(bed, 10);
    bed->workers.fatal_hook = LS_HOOK_LOAD;
    bed_kill_workers(bed, LS_RUNNER_FAILED);
    bed_finish(bed);
    ck_assert_contains(ls_buffer_text(&bed->rooms[0].report), "\"settled\":false");
    bed_destroy(bed);
}

static void *refuse_to_create(const ls_setup *setup, ls_sink error)
{
    ls_sink_print(error, "there is no %s", setup->world);
    return NULL;
}

TEST(a_room_that_the_game_refuses_sends_its_players_away_and_has_no_result)
{
    ls_game picky = toy_game;
    picky.create = refuse_to_create;
    testbed *bed = begin(7);
    bed->server_game = &picky;
    bed->workers.hook_us[LS_HOOK_CREATE] = 2000000;
    bed_finish(bed);
    ck_assert_contains(bed_status(bed->clients).message, "there is no lawn");
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_ENDED], 0);
    bed_destroy(bed);
}

TEST(players_wait_for_a_slow_resume_longer_than_they_would_keep_trying)
{
    testbed *bed = begin(8);
    bed_play(bed);
    uint32_t frame = bed_frame(bed);
    bed_crash_server(bed, false);
    bed->workers.hook_us[LS_HOOK_CREATE] = 50000000;
    bed_start_server(bed);
    size_t recorded = bed->rooms[0].journal.size;
    bed_run(bed, 45000);
    ck_assert_int_eq(bed_status(bed->clients).state, LS_CLIENT_WAITING);
    ck_assert_uint_eq(bed->rooms[0].journal.size, recorded);
    bed_run(bed, 8000);
    ck_assert_uint_gt(bed_status(bed->clients).frame, frame);
    expect_undisturbed_end(bed, 1);
    bed_check_replay(&bed->rooms[0]);
    bed_destroy(bed);
}

static void step_twice(void *match, const ls_frame *frame)
{
    toy_game.step(match, frame);
    toy_game.step(match, frame);
}

/* At frames around a snapshot's, which must not hide the difference. */
TEST_EACH(a_changed_build_leaves_the_journal_for_the_right_one, 3)
{
    ls_game game = toy_game;
    testbed *bed = begin(9);
    bed->server_game = &game;
    bed_play(bed);
    while (bed_frame(bed) < 359 + 2 * (uint32_t)_i)
        bed_run(bed, 10);
    bed_crash_server(bed, false);
    uint64_t journal = ls_hash(ls_buffer_bytes(&bed->rooms[0].journal), 0);

    game.step = step_twice;
    bed_start_server(bed);
    bed_run(bed, 5000);
    ck_assert_uint_eq(ls_lobby_room_count(bed->lobby), 0);
    ck_assert_contains(log_of(bed), "this is another build");
    ck_assert_uint_eq(ls_hash(ls_buffer_bytes(&bed->rooms[0].journal), 0), journal);

    bed_crash_server(bed, false);
    game.step = toy_game.step;
    bed_start_server(bed);
    bed_run(bed, 8000);
    ck_assert_int_eq(bed_status(bed->clients).state, LS_CLIENT_PLAYING);
    ls_room_close(bed_live_room(bed));
    bed_finish(bed);
    bed_check_replay(&bed->rooms[0]);
    bed_destroy(bed);
}

TEST(one_save_serves_all_who_come_at_once_and_slow_ones_are_spaced)
{
    testbed *bed = bed_create(10, 32);
    bed->workers.hook_us[LS_HOOK_SAVE] = 60000;
    bed_play(bed);
    uint32_t saves = bed->workers.asked[LS_HOOK_SAVE], frame = bed_frame(bed);
    for (uint32_t i = 0; i < 320; i++) {
        bed_restart_client(&bed->clients[i % 32]);
        bed_run(bed, 25);
    }
    ck_assert_uint_le(bed->workers.asked[LS_HOOK_SAVE] - saves, 8000 / 600 + 1);
    ck_assert_uint_ge(bed_frame(bed) - frame, 237);
    bed_run(bed, 3000);
    for (uint32_t i = 0; i < 32; i++)
        ck_assert_uint_lt(bed_frame(bed) - bed_status(&bed->clients[i]).frame, 10);
    ck_assert_str_eq(log_of(bed), "");
    bed_destroy(bed);
}

typedef struct view_query {
    ls_query query;
    int answers;
    ls_error failure;
} view_query;

static void take_view(ls_query *query, ls_room *room, const ls_response *response,
                      const char *failure)
{
    (void)room;
    view_query *view = (view_query *)query;
    view->answers += response != NULL;
    ls_error_set(&view->failure, "%s", failure ? failure : "");
}

TEST(an_operators_question_cannot_end_a_match_or_starve_it)
{
    testbed *bed = begin(11);
    bed->workers.hook_us[LS_HOOK_VIEW] = 10000;
    bed_play(bed);
    view_query views[65] = {0};
    ls_error error;
    uint32_t frame = bed_frame(bed);
    for (int i = 0; i < 65; i++) {
        views[i].query = (ls_query){{LS_HOOK_VIEW}, take_view};
        ck_assert_int_eq(ls_room_query(bed_live_room(bed), &views[i].query, &error), i < 64);
    }
    bed_run(bed, 500);
    ck_assert_uint_ge(bed_frame(bed) - frame, 14);
    bed_run(bed, 1500);
    ck_assert_int_eq(views[63].answers, 1);

    bed->workers.fatal_hook = LS_HOOK_VIEW;
    ck_assert(ls_room_pause(bed_live_room(bed), true, &error));
    for (int i = 0; i < 3; i++)
        ck_assert(ls_room_query(bed_live_room(bed), &views[i].query, &error));
    bed_run(bed, 1000);
    ck_assert_contains(views[2].failure.text, "view died of SIGSEGV");
    expect_undisturbed_end(bed, 0);
    ck_assert_str_eq(bed->rooms[0].final.ending, "closed");
    bed_destroy(bed);
}
