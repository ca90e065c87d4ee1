/* What outages, narrow links and slow machines cost a player. The clock is the testbed's. Where the
 * figure depends on how lost messages are resent, the second round has the real ENet. */
#include <stdio.h>

#include "base/memory.h"
#include "game/interface.h"
#include "room/internal.h"
#include "session/internal.h"
#include "support/test.h"
#include "testbed/testbed.h"

enum { ROUND_TRIP_MS = 150 };

/* The toy, with noise after its state, which no compression shrinks. The first `changing` bytes of
 * that differ in every frame. */
static struct {
    ls_game game;
    ls_buffer noise;
    size_t changing;
    uint32_t loads, live_matches;
} heavy;

static void write_noise(ls_buffer *out, size_t size, uint64_t seed)
{
    ls_random random = ls_random_seeded(seed);
    uint8_t *bytes = ls_buffer_extend(out, size);
    for (size_t at = 0; at < size; at += 4)
        ls_store_u32(bytes + at, ls_random_u32(&random));
}

static uint64_t checksum_of_toy(const void *match)
{
    ls_buffer state = {0};
    toy_game.save(match, ls_buffer_sink(&state));
    uint64_t checksum = ls_hash(ls_buffer_bytes(&state), 0);
    ls_buffer_free(&state);
    return checksum;
}

static void save_heavy(const void *match, ls_sink snapshot)
{
    toy_game.save(match, snapshot);
    ls_buffer changing = {0};
    write_noise(&changing, heavy.changing, checksum_of_toy(match));
    snapshot.write(snapshot.context, changing.data, changing.size);
    snapshot.write(snapshot.context, heavy.noise.data, heavy.noise.size);
    ls_buffer_free(&changing);
}

static bool load_heavy(void *match, ls_bytes snapshot)
{
    heavy.loads++;
    snapshot.size -= heavy.changing + heavy.noise.size;
    return toy_game.load(match, snapshot);
}

/* Two distant players, of whom the tests trouble the first. */
static testbed *start_heavy(uint64_t seed, size_t constant, size_t changing)
{
    heavy.game = toy_game;
    heavy.game.save = save_heavy;
    heavy.game.load = load_heavy;
    heavy.game.checksum = checksum_of_toy;
    heavy.changing = changing;
    write_noise(&heavy.noise, constant, 1);
    testbed *bed = bed_create(seed, 2);
    bed->server_game = &heavy.game;
    for (int i = 0; i < 2; i++) {
        bed_client *client = bed_add_client(bed);
        client->config.game = &heavy.game;
        client->path.delay_us = ROUND_TRIP_MS * 500;
    }
    return bed;
}

static void finish(testbed *bed)
{
    ls_room_close(bed_live_room(bed));
    bed_finish(bed);
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_DESYNC], 0);
    for (uint32_t i = 0; i < bed->client_count; i++)
        ck_assert_uint_eq(bed_status(&bed->clients[i]).checksum, bed->rooms[0].final.checksum);
    bed_destroy(bed);
    ls_buffer_free(&heavy.noise);
}

static bool is_playing(const bed_client *client)
{
    return bed_status(client).state == LS_CLIENT_PLAYING &&
           bed_frame(client->bed) - bed_status(client).frame < 10 &&
           bed_seat(client).state == LS_SEAT_PLAYING;
}

static uint32_t ms_until_playing(bed_client *client)
{
    uint32_t ms = 0;
    for (; !is_playing(client); ms += 50) {
        ck_assert_uint_lt(ms, 600000);
        bed_run(client->bed, 50);
    }
    return ms;
}

static uint32_t filled_ms(const bed_client *client)
{
    return bed_seat(client).audit.filled * 1000 / client->bed->tick_hz;
}

static void cut(bed_client *client, uint32_t ms)
{
    client->path.cut_until_us = client->bed->now_us + ms * 1000;
    bed_run(client->bed, ms);
}

TEST_EACH(an_outage_costs_its_length_and_under_a_second_at_any_size_of_state, 3)
{
    size_t size = (size_t[]){0, 3000000, LS_MAX_SNAPSHOT_BYTES - 1024}[_i];
    testbed *bed = start_heavy(_i, size, 0);
    bed_play(bed);
    cut(bed->clients, 2000);
    ck_assert_int_eq(bed_status(bed->clients).state, LS_CLIENT_RECONNECTING);
    uint32_t back_ms = ms_until_playing(bed->clients);
    bed_run(bed, 1000);
    printf("figure: 2 s outage, %zu bytes: %u ms filled, caught up %u ms after\n", size,
           filled_ms(bed->clients), back_ms);
    ck_assert_uint_le(filled_ms(bed->clients), 2400);
    ck_assert_uint_le(back_ms, 500);
    ck_assert_uint_eq(bed_status(bed->clients).reconnects + heavy.loads, 0);
    finish(bed);
}

TEST_EACH(a_long_outage_needs_no_new_session_and_a_snapshot_only_where_that_is_quicker, 2)
{
    testbed *bed = start_heavy(1, _i ? 1000000 : 0, 0);
    bed->room_settings.grace_ms = 120000;
    bed_play(bed);
    cut(bed->clients, 20000);
    ck_assert(!bed_seat(bed->clients).connected);
    uint64_t sent = bed->clients[0].datagrams_down;
    cut(bed->clients, 70000);
    ck_assert_uint_eq(bed->clients[0].datagrams_down, sent);
    ck_assert_uint_le(ms_until_playing(bed->clients), 2000);
    ck_assert_uint_eq(bed_status(bed->clients).reconnects, 0);
    ck_assert_uint_eq(heavy.loads, _i ? 0 : 1);
    finish(bed);
}

TEST_EACH(a_changed_address_costs_no_session_and_under_a_third_of_a_second, 8)
{
    uint32_t round_trip_ms = (uint32_t[]){2, 50, 150, 250}[_i % 4];
    testbed *bed = start_heavy(_i, 0, 0);
    bed->clients[0].path.delay_us = round_trip_ms * 500;
    bed_play(bed);
    bed_run(bed, 7 * _i);
    bed_change_address(bed->clients);
    bed_run(bed, 3000);
    printf("figure: changed address at %u ms: %u ms filled\n", round_trip_ms,
           filled_ms(bed->clients));
    ck_assert_uint_le(filled_ms(bed->clients), 300);
    ck_assert_uint_eq(bed_status(bed->clients).reconnects, 0);
    finish(bed);
}

TEST_EACH(a_client_that_has_its_state_comes_back_on_frames, 4)
{
    testbed *bed = start_heavy(_i, 3000000, 0);
    bed_play(bed);
    bed_run(bed, 30000);
    uint64_t bytes = bed->clients[0].bytes_down;
    if (_i % 2) {
        bed_crash_server(bed, false);
        bed_start_server(bed);
    } else {
        bed_sever(bed->clients);
    }
    cut(bed->clients, _i / 2 * 20000 + 1500);
    heavy.loads = 0; /* the server's own */
    ck_assert_uint_le(ms_until_playing(bed->clients), 2000);
    ck_assert_uint_eq(bed_status(bed->clients).reconnects, 1);
    ck_assert_uint_eq(heavy.loads, 0);
    ck_assert_uint_lt(bed->clients[0].bytes_down - bytes, 200000);
    finish(bed);
}

TEST(a_client_that_ran_frames_which_a_power_cut_lost_takes_the_servers_state)
{
    testbed *bed = start_heavy(1, 0, 0);
    bed->room_settings.checksum_every = 600; /* so that only the frames can tell */
    bed_play(bed);
    size_t on_disk = bed->rooms[0].journal.size;
    bed_run(bed, 500);
    bed->rooms[0].journal.size = bed->rooms[0].synced = on_disk;
    bed_crash_server(bed, true);
    bed_start_server(bed);
    cut(bed->clients, 6000);
    heavy.loads = 0;
    ms_until_playing(bed->clients);
    ck_assert_uint_eq(heavy.loads, 1);
    finish(bed);
}

TEST(a_cheat_from_before_the_oldest_snapshot_is_caught_by_a_later_checksum)
{
    testbed *bed = bed_create(1, 2);
    bed_play(bed);
    bed_cheat(bed->clients);
    bed->clients[0].frozen_until_us = bed->now_us + 20000000;
    bed_run(bed, 28000);
    ck_assert_uint_eq(bed->rooms[0].notices[LS_NOTICE_DESYNC], 1);
    ck_assert_contains(ls_buffer_text(&bed->rooms[0].log), "].score server 0 client");
    bed_destroy(bed);
}

TEST(a_rejoin_gets_only_what_differs_from_a_new_match)
{
    testbed *bed = start_heavy(1, LS_MAX_SNAPSHOT_BYTES - 65536, 32768);
    bed_play(bed);
    bed_restart_client(bed->clients);
    uint64_t before = bed->clients[0].bytes_down;
    uint32_t ms = ms_until_playing(bed->clients);
    printf("figure: a new process rejoins at 16 MiB in %u ms\n", ms);
    ck_assert_uint_le(ms, 3000);
    ck_assert_uint_lt(bed->clients[0].bytes_down - before, 200000);
    finish(bed);
}

TEST(content_is_compressed)
{
    testbed *bed = bed_create(1, 1);
    for (int line = 0; line < 50000; line++)
        ls_print(&bed->content, "chest %d, in the valley\n", line);
    bed_play(bed);
    ck_assert_uint_lt(bed->clients[0].bytes_down, bed->content.size / 10);
    bed_destroy(bed);
}

static bed_client *rejoin_on_a_narrow_link(testbed *bed)
{
    bed_play(bed);
    bed_client *client = bed->clients;
    bed_restart_client(client);
    client->path.bytes_per_second = 40000;
    client->bytes_down = 0;
    return client;
}

TEST_EACH(a_transfer_fills_a_narrow_link_and_shows_its_progress_and_leaves_room_for_frames, 4)
{
    testbed *bed = start_heavy(_i, 0, 400000);
    bed->real_enet = _i % 2;
    bed->clients[0].path.delay_us = _i / 2 ? 75000 : 10000;
    bed_client *client = rejoin_on_a_narrow_link(bed);
    uint32_t ms = 0, shown = 0, steps = 0;
    uint64_t queued_us = 0;
    for (; ms == 0 || (!is_playing(client) && ms < 60000); ms += 50) {
        bed_run(bed, 50);
        ls_client_status status = bed_status(client);
        if (status.download_total_bytes == 0)
            continue;
        ck_assert_uint_ge(status.download_bytes + 1000, shown);
        ck_assert_uint_le(status.download_bytes, status.download_total_bytes);
        steps += status.download_bytes != shown;
        shown = status.download_bytes;
        queued_us += LS_MAX(client->bottleneck_free_us[1], bed->now_us) - bed->now_us;
    }
    printf("figure: 400 KB at 40 KB/s: %u ms, %u bytes, a mean queue of %u ms\n", ms,
           (uint32_t)client->bytes_down, (uint32_t)(queued_us / 1000 / (ms / 50)));
    ck_assert_uint_le(ms, 15000);
    ck_assert_uint_gt(steps, 100);
    ck_assert_uint_lt(queued_us / (ms / 50), 150000);
    ck_assert_uint_eq(bed_seat(&bed->clients[1]).audit.filled, 0);
    finish(bed);
}

TEST_EACH(a_transfer_goes_on_where_it_stopped, 6)
{
    testbed *bed = start_heavy(_i, 0, 800000);
    bed->real_enet = _i % 2;
    bed_client *client = rejoin_on_a_narrow_link(bed);
    bed_run(bed, 15000);
    ck_assert_uint_gt(bed_status(client).download_bytes, 400000);
    if (_i / 2 == 0)
        bed_sever(client);
    else
        cut(client, _i / 2 == 1 ? 2000 : 15000);
    uint32_t ms = ms_until_playing(client);
    ck_assert_uint_le(ms, 18000); /* all of it takes 25 s */
    finish(bed);
}

TEST(a_transfer_that_takes_minutes_is_never_cut_off)
{
    testbed *bed = start_heavy(1, 0, 2000000);
    bed->room_settings.checksum_every = 600;
    bed_client *client = rejoin_on_a_narrow_link(bed);
    client->path.bytes_per_second = 12000;
    ck_assert_uint_gt(ms_until_playing(client), 180000);
    ck_assert_uint_eq(heavy.loads, 1);
    ck_assert_uint_le(bed_live_room(bed)->history.snapshot_count, 4);
    finish(bed);
}

TEST_EACH(a_transfer_keeps_its_pace_on_a_lossy_link, 2)
{
    testbed *bed = start_heavy(1, 0, 1000000);
    bed->real_enet = _i;
    bed_play(bed);
    bed_restart_client(bed->clients);
    bed->clients[0].path = (bed_path){75000, 20000, 50000};
    uint32_t ms = ms_until_playing(bed->clients);
    printf("figure: 1 MB at 5%% loss: %u ms\n", ms);
    ck_assert_uint_le(ms, 15000);
    finish(bed);
}

static bed_client *slow_client;

/* What it sends meanwhile is lost, since in truth that would leave only afterwards. */
static void take_seven_seconds(void)
{
    slow_client->frozen_until_us = slow_client->bed->now_us + 7000000;
    slow_client->path.cut_until_us = slow_client->bed->now_us + ROUND_TRIP_MS * 1000;
}

static void *create_slowly(const ls_setup *setup, ls_sink error)
{
    take_seven_seconds();
    return toy_game.create(setup, error);
}

static bool load_slowly(void *match, ls_bytes snapshot)
{
    take_seven_seconds();
    return load_heavy(match, snapshot);
}

TEST_EACH(a_client_that_is_slow_to_create_and_load_gets_in_at_its_first_try, 4)
{
    testbed *bed = start_heavy(_i, 0, _i / 2 * 100000);
    bed->real_enet = _i % 2;
    bed->room_settings.grace_ms = 6000;
    bed_play(bed);
    ls_game slow = heavy.game;
    slow.create = create_slowly;
    slow.load = load_slowly;
    slow_client = bed->clients;
    bed_restart_client(slow_client);
    slow_client->config.game = &slow;
    bed_run(bed, 17000);
    ck_assert(is_playing(slow_client));
    ck_assert_uint_eq(bed_status(slow_client).reconnects, 0);
    ck_assert_uint_eq(heavy.loads, 1);
    finish(bed);
}

TEST(a_client_that_dies_while_it_loads_keeps_its_seat_for_a_minute)
{
    testbed *bed = start_heavy(1, 0, 0);
    bed_client *client = bed->clients;
    while (bed_status(client).state != LS_CLIENT_LOADING)
        bed_run(bed, 10);
    client->frozen_until_us = UINT64_MAX;
    bed_run(bed, 59000);
    ck_assert_int_eq(bed_seat(client).state, LS_SEAT_HELD);
    bed_run(bed, 2000);
    ck_assert_int_eq(bed_seat(client).state, LS_SEAT_GONE);
    bed_destroy(bed);
    ls_buffer_free(&heavy.noise);
}

TEST(a_silent_spectator_gives_up_their_place_whatever_the_grace)
{
    testbed *bed = bed_create(1, 1);
    bed->room_settings.grace_ms = 3600000;
    bed_play(bed);
    bed_client *spectator = bed_add_client(bed);
    spectator->config.spectator = true;
    bed_run(bed, 2000);
    cut(spectator, 31000);
    ck_assert_uint_eq(ls_room_info_of(bed_live_room(bed))->spectators, 0);
    bed_run(bed, 2000);
    ck_assert_uint_lt(bed_frame(bed) - bed_status(spectator).frame, 10);
    bed_destroy(bed);
}

TEST(a_stall_of_the_server_costs_its_own_length_and_no_reconnect)
{
    testbed *bed = bed_create(1, 32);
    bed->workers.hook_us[LS_HOOK_SAVE] = 60000;
    bed_play(bed);
    uint32_t first = bed_frame(bed);
    bed->stalled_until_us = bed->now_us + 1500000;
    bed_run(bed, 22000);
    printf("figure: %u frames in 22 s with a stall of 1.5 s\n", bed_frame(bed) - first);
    ck_assert_uint_ge(bed_frame(bed) - first, 660 - 45);
    for (int i = 0; i < 32; i++) {
        ck_assert(is_playing(&bed->clients[i]));
        ck_assert_uint_eq(bed_seat(&bed->clients[i]).audit.reconnects, 0);
        ck_assert_uint_le(bed_seat(&bed->clients[i]).audit.filled, 10);
    }
    bed_destroy(bed);
}

TEST_EACH(an_mtu_of_576_is_enough_to_come_back_from_an_outage_and_to_download, 2)
{
    testbed *bed = start_heavy(1, 0, 100000);
    bed->real_enet = _i;
    for (int i = 0; i < 2; i++) {
        bed->clients[i].restless = true;
        bed->clients[i].buttons = TOY_LEGAL;
        bed->clients[i].path.mtu = 576;
    }
    bed_play(bed);
    cut(bed->clients, 10000);
    ck_assert_uint_le(ms_until_playing(bed->clients), 1000);
    bed_restart_client(bed->clients);
    ck_assert_uint_le(ms_until_playing(bed->clients), 4000);
    finish(bed);
}

TEST_EACH(a_client_tries_for_as_long_as_the_rooms_grace, 2)
{
    uint32_t grace_ms = _i ? 300000 : 10000;
    testbed *bed = bed_create(1, 1);
    bed->room_settings.grace_ms = grace_ms;
    bed_play(bed);
    bed_crash_server(bed, false);
    bed_run(bed, grace_ms);
    ck_assert_int_eq(bed_status(bed->clients).state, LS_CLIENT_RECONNECTING);
    bed_run(bed, 1200);
    ck_assert_str_eq(bed_status(bed->clients).message,
                     "lost the match: the server does not answer");
    bed_destroy(bed);
}

TEST(a_stall_of_the_server_uses_up_no_ones_short_grace)
{
    testbed *bed = bed_create(1, 1);
    bed->room_settings.grace_ms = 500;
    bed_play(bed);
    bed->stalled_until_us = bed->now_us + 8000000;
    bed_run(bed, 10000);
    ck_assert(is_playing(bed->clients));
    bed_destroy(bed);
}

/* The move comes before the transfer, or during it. */
TEST_EACH(a_transfer_keeps_its_pace_after_a_move_to_a_slower_path, 2)
{
    testbed *bed = start_heavy(1, 0, 1000000);
    bed_client *client = bed->clients;
    client->path.delay_us = 5000;
    bed_play(bed);
    bed_cheat(client);
    while (_i && bed_status(client).download_bytes == 0)
        bed_run(bed, 10);
    client->path.delay_us = _i ? 120000 : ROUND_TRIP_MS * 500;
    bed_change_address(client);
    bed_run(bed, 15000);
    ck_assert_uint_eq(bed_status(client).desyncs, 1);
    bed_destroy(bed);
    ls_buffer_free(&heavy.noise);
}

TEST(a_match_that_runs_out_with_no_one_in_it_is_abandoned)
{
    testbed *bed = bed_create(1, 2);
    bed->room_settings.match_frames = 600;
    bed_play(bed);
    bed->clients[0].frozen_until_us = bed->clients[1].frozen_until_us = UINT64_MAX;
    bed_run(bed, 16000);
    ck_assert_str_eq(bed->rooms[0].final.ending, "abandoned");
    bed_destroy(bed);
}

static void *create_alone(const ls_setup *setup, ls_sink error)
{
    ck_assert_uint_eq(heavy.live_matches++, 0);
    return toy_game.create(setup, error);
}

static void destroy_alone(void *match)
{
    heavy.live_matches--;
    toy_game.destroy(match);
}

TEST(a_client_never_holds_two_matches_of_a_game_with_globals)
{
    testbed *bed = start_heavy(1, 100000, 0);
    ls_game lonely = heavy.game;
    lonely.uses_globals = true;
    lonely.create = create_alone;
    lonely.destroy = destroy_alone;
    bed_client *client = bed->clients;
    client->config.game = &lonely;
    bed_open_room(bed, 2);
    while (bed_status(client).state != LS_CLIENT_WAITING)
        bed_run(bed, 10);
    client->session->playout.trail++; /* so it is sent frame 0 again, which is a new match */
    bed_sever(client);
    bed_play(bed);
    bed_cheat(client);
    bed_run(bed, 5000);
    ck_assert_uint_eq(bed_status(client).desyncs, 1);
    bed_destroy(bed);
    ls_buffer_free(&heavy.noise);
}

TEST(a_process_has_one_client_at_a_time_of_a_game_with_globals)
{
    ls_game lonely = toy_game;
    lonely.uses_globals = true;
    ls_client_config config = {sizeof config, .game = &lonely, .server = "127.0.0.1:1"};
    ls_error error;
    for (int round = 0; round < 2; round++) {
        ls_client *first = ls_client_open(&config, ls_error_sink(&error));
        ck_assert_ptr_nonnull(first);
        ck_assert_ptr_null(ls_client_open(&config, ls_error_sink(&error)));
        ck_assert_contains(error.text, "toy uses globals");
        ls_client_close(first);
    }
}

TEST(a_player_costs_fewer_bytes_than_under_protocol_1)
{
    testbed *bed = bed_create(1, 2);
    bed_client *new = bed_add_client(bed), *old = bed_add_client(bed);
    old->speaks_protocol1 = true;
    new->buttons = old->buttons = 0;
    bed_play(bed);
    new->bytes_down = new->bytes_up = old->bytes_down = old->bytes_up = 0;
    bed_run(bed, 60000);
    ck_assert_uint_lt(new->bytes_down, old->bytes_down);
    ck_assert_uint_lt(new->bytes_up, old->bytes_up);
    bed_destroy(bed);
}
