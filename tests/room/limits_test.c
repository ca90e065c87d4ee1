/* Rooms whose game has wide inputs, and what a backend says to them. */
#include "base/text.h"
#include "game/interface.h"
#include "session/internal.h"
#include "support/test.h"
#include "testbed/testbed.h"

static testbed *create_for(const ls_game *game, bool relay, uint32_t players)
{
    testbed *bed = bed_create(players, players);
    bed->server_game = relay ? ls_relay_game() : game;
    bed->client_game = game;
    return bed;
}

static void expect_one_ending(testbed *bed)
{
    bed_finish(bed);
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_DESYNC], 0);
    for (uint32_t i = 0; i < bed->client_count; i++)
        ck_assert_uint_eq(bed_status(&bed->clients[i]).checksum, bed->rooms[0].final.checksum);
    bed_check_replay(&bed->rooms[0]);
    bed_destroy(bed);
}

/* The bed fails any datagram of more than 1,200 bytes. */
TEST(a_room_of_128_plays_with_16_words_that_all_change)
{
    ls_game game = toy_game_with(16, 0, 0);
    testbed *bed = create_for(&game, false, 128);
    bed->room_settings.match_frames = 45;
    for (int i = 0; i < 128; i++) {
        bed_client *client = bed_add_client(bed);
        client->path = (bed_path){.delay_us = 50000, .jitter_us = 5000, .loss_ppm = 30000};
        client->buttons = TOY_LEGAL;
        client->restless = true;
    }
    bed_finish(bed);
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_JOINED], 128);
    ck_assert_uint_lt(ls_lobby_status_of(bed->lobby).totals.filled, 20);
    for (int i = 0; i < 128; i++)
        ck_assert_uint_lt(bed_median_latency_ms(&bed->clients[i]), 350);
    expect_one_ending(bed);
}

typedef struct cost {
    uint64_t up, down, replay;
} cost;

static cost cost_of(uint32_t words, uint32_t changing)
{
    ls_game game = toy_game_with(words, 0, 0);
    testbed *bed = create_for(&game, false, 10);
    for (int i = 0; i < 10; i++) {
        bed_client *client = bed_add_client(bed);
        client->path.delay_us = 50000;
        client->buttons = TOY_LEGAL;
        client->still = ~(1u << changing);
    }
    bed_play(bed);
    bed->clients[0].bytes_up = bed->clients[0].bytes_down = 0;
    bed_run(bed, 20000);
    ls_buffer replay = {0};
    bed_write_replay(&bed->rooms[0], &replay);
    cost found = {bed->clients[0].bytes_up, bed->clients[0].bytes_down, replay.size};
    ls_buffer_free(&replay);
    bed_destroy(bed);
    return found;
}

TEST_EACH(words_that_stay_the_same_cost_next_to_nothing, 2)
{
    cost one = cost_of(1, 0), four = cost_of(4, _i * 3);
    ck_assert_uint_le(four.up, one.up * 1.2);
    ck_assert_uint_le(four.down, one.down * 1.2);
    ck_assert_uint_le(four.replay, one.replay * 1.2);
}

static void expect_own_words(void *context, const ls_frame *frame)
{
    const bed_client *client = context;
    uint32_t seat = client->session->welcome.seat;
    const ls_input *input = ls_inputs_find(client->session, frame->number);
    if (input && !frame->filled[seat] && bed_player(client)->present)
        ck_assert_mem_eq(frame->inputs + seat * 3 + 1, input->words + 1, 8);
}

TEST(every_word_arrives_as_it_was_sampled_though_most_are_not_sent)
{
    ls_game game = toy_game_with(3, 0, 0);
    game.press_bits = 0;
    testbed *bed = create_for(&game, false, 2);
    bed->room_settings.late = LS_LATE_REPEAT;
    bed_client *client = bed_add_client(bed);
    client->config.on_frame = expect_own_words;
    client->buttons = 1;
    client->path = (bed_path){10000, .jitter_us = 40000, .loss_ppm = 200000};
    bed_play(bed);
    for (int round = 0; round < 40; round++) {
        client->path.cut_until_us = bed->now_us + round * 20000;
        bed_run(bed, 2000);
    }
    ck_assert_uint_gt(bed_status(client).filled, 100);
    ck_assert_uint_gt(bed_status(client).frame, 2300);
    bed_destroy(bed);
}

/* After each outage there are more of them than a datagram holds. */
TEST_EACH(a_room_that_waits_fills_in_no_wide_input, 2)
{
    ls_game game = toy_game_with(LS_MAX_INPUT_WORDS, 0, 0);
    testbed *bed = create_for(&game, false, 2);
    bed->tick_hz = 60;
    bed->room_settings.late = LS_LATE_WAIT;
    bed_client *client = bed_add_client(bed);
    client->restless = true;
    client->path = (bed_path){100000, .jitter_us = _i * 20000, .loss_ppm = _i * 100000};
    bed_play(bed);
    uint32_t first = bed_frame(bed);
    for (int round = 0; round < 10; round++) {
        client->path.cut_until_us = bed->now_us + 300000;
        bed_run(bed, 2000);
    }
    ck_assert_uint_eq(bed_seat(client).audit.filled, 0);
    ck_assert_uint_gt(bed_frame(bed) - first, 14 * 60);
    bed_destroy(bed);
}

static void expect_refusal(const bed_client *client, const char *why)
{
    ck_assert_int_eq(bed_status(client).state, LS_CLIENT_FAILED);
    ck_assert_contains(bed_status(client).message, why);
}

/* By the queue, by a room of the server's game, and by a relay's room. */
TEST_EACH(a_client_with_other_input_words_is_refused_with_both_values, 3)
{
    ls_game game = toy_game_with(4, 0, 0), other = toy_game_with(2, 0, 0);
    testbed *bed = create_for(&game, _i == 2, 2);
    bed_add_client(bed);
    bed_client *odd = bed_add_client(bed);
    odd->config.game = &other;
    odd->frozen_until_us = 500000 + bed->now_us;
    if (_i > 0)
        bed_open_room(bed, 2);
    bed_run(bed, 2000);
    expect_refusal(odd, "the match has input_words 4, but the client's game has input_words 2");
    bed_destroy(bed);
}

TEST_EACH(a_relay_learns_the_limits_from_its_players_and_keeps_them_through_a_crash, 2)
{
    ls_game game = toy_game_with(5, 3000, 6000);
    testbed *bed = create_for(&game, true, 2);
    bed->room_settings.match_frames = 400;
    bed_add_client(bed);
    bed_add_client(bed);
    if (_i)
        bed_open_room(bed, 2);
    bed_play(bed);
    bed_crash_server(bed, false);
    bed_start_server(bed);
    bed_run(bed, 4000);
    ck_assert(ls_client_session_command(bed->clients[0].session,
                                        (ls_bytes){(uint8_t[3000]){0}, 3000},
                                        bed_client_now_us(bed->clients)));
    bed_run(bed, 500);
    ck_assert_uint_eq(bed_player(bed->clients)->messages, 1);
    expect_one_ending(bed);
}

/* What the server's game was told, as text. */
static ls_buffer told;

static void *create_and_tell(const ls_setup *setup, ls_sink error)
{
    if (told.size == 0)
        ls_print(&told, "options %zu;", strlen(setup->options));
    return toy_game.create(setup, error);
}

static void tell(void *context, const ls_frame *frame)
{
    (void)context;
    for (const ls_event *event = frame->events; event < frame->events + frame->event_count; event++)
        if (event->kind == LS_EVENT_JOIN && event->seat > 0)
            ls_print(&told, " join %u;", event->seat);
        else if (event->kind == LS_EVENT_PLAYER_DATA)
            ls_print(&told, " data %u %.4s %zu;", event->seat, event->data.data, event->data.size);
}

static const char *text_of(char *text, size_t size, const char *start)
{
    memset(text, '.', size);
    text[size] = '\0';
    return memcpy(text, start, strlen(start));
}

TEST_EACH(options_and_data_reach_the_game_once_whatever_crashes, 2)
{
    static char options[LS_MAX_OPTIONS_BYTES + 1], deck[LS_MAX_PLAYER_DATA_BYTES + 1];
    ls_game game = toy_game;
    game.create = create_and_tell;
    testbed *bed = create_for(&game, _i, 3);
    bed->options = text_of(options, LS_MAX_OPTIONS_BYTES, "mode");
    bed_add_client(bed)->config.on_frame = tell;
    bed_client *ordered = bed_add_client(bed);
    ordered->data = "army";
    ordered->frozen_until_us = UINT64_MAX;
    bed_open_room(bed, 2);
    bed_run(bed, 12000);

    /* The order's data is only in the journal now. */
    bed_crash_server(bed, false);
    bed_start_server(bed);
    bed_run(bed, 4000);
    ordered->frozen_until_us = 0;
    bed_run(bed, 2000);
    bed_client *late = bed_add_client(bed);
    ls_claims claims = bed_claims(late, bed->rooms[0].id);
    text_of(deck, LS_MAX_PLAYER_DATA_BYTES, "deck");
    memcpy(claims.data, deck, sizeof deck);
    bed_give_ticket(late, claims, &bed->signer);
    bed_run(bed, 3000);

    bed_crash_server(bed, false);
    bed_start_server(bed);
    late->frozen_until_us = bed->now_us + 9000000;
    bed_run(bed, 14000);
    ck_assert_str_eq(ls_buffer_text(&told),
                     "options 16384; join 1; data 1 army 4; join 2; data 2 deck 1024; join 2;");
    ls_buffer_free(&told);
    ls_room_close(bed_live_room(bed));
    expect_one_ending(bed);
}

static bed_client *add_with_data(testbed *bed, const char *room)
{
    bed_client *client = bed_add_client(bed);
    ls_claims claims = bed_claims(client, room);
    ls_text_copy(claims.data, sizeof claims.data, "deck");
    bed_give_ticket(client, claims, &bed->signer);
    return client;
}

static void step_as_interface_1(void *match, const ls_frame *frame)
{
    for (uint32_t i = 0; i < frame->event_count; i++)
        ck_assert_uint_le(frame->events[i].kind, LS_EVENT_ADMIN);
    toy_game.step(match, frame);
}

TEST_EACH(a_queued_tickets_data_is_shown_only_to_a_game_that_knows_of_it, 2)
{
    ls_game game = toy_game;
    game.interface_version = 1 + _i;
    game.step = _i ? game.step : step_as_interface_1;
    testbed *bed = create_for(&game, false, 1);
    bed->room_settings.match_frames = 30;
    bed_start_server(bed);
    add_with_data(bed, "")->config.on_frame = tell;
    bed_finish(bed);
    ck_assert_str_eq(ls_buffer_text(&told), _i ? " data 0 deck 4;" : "");
    ls_buffer_free(&told);
    bed_destroy(bed);
}

TEST(a_client_of_protocol_1_is_told_that_it_cannot_follow_options)
{
    testbed *bed = bed_create(1, 1);
    bed->options = "teams";
    bed_add_client(bed)->speaks_protocol1 = true;
    bed_open_room(bed, 1);
    bed_run(bed, 1000);
    expect_refusal(bed->clients, "needs a newer Lockstep");
    bed_destroy(bed);
}

TEST(a_client_of_protocol_1_does_not_lose_its_match_to_a_latecomers_data)
{
    testbed *bed = bed_create(1, 2);
    bed_add_client(bed)->speaks_protocol1 = true;
    bed_open_room(bed, 1);
    bed_run(bed, 2000);
    bed_client *late = add_with_data(bed, bed->rooms[0].id);
    bed_run(bed, 2000);
    expect_refusal(late, "a client in the room is too old");
    ck_assert_int_eq(bed_status(bed->clients).state, LS_CLIENT_PLAYING);
    bed_destroy(bed);
}
