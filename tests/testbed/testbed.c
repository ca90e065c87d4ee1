#include <stdio.h>

#include "base/memory.h"
#include "support/test.h"
#include "testbed/internal.h"

static ls_identity random_identity(testbed *bed)
{
    uint8_t secret[LS_KEY_BYTES];
    for (size_t i = 0; i < sizeof secret; i++)
        secret[i] = (uint8_t)ls_random_u32(&bed->random);
    return ls_identity_of_secret(secret);
}

testbed *bed_create(uint64_t seed, uint32_t room_size)
{
    testbed *made = ls_alloc(1, sizeof *made);
    made->random = ls_random_seeded(seed);
    bed_seed_entropy(seed);
    made->now_us = 1000000 + ls_random_below(&made->random, 100000000);
    made->room_settings = ls_room_settings_default();
    made->server_game = &toy_game;
    made->tick_hz = 30;
    made->save = "";
    made->signer = ls_signer_of_seed(random_identity(made).secret_key);
    ls_key_ring_add(&made->ring, made->signer.public_key);
    made->settings = (ls_lobby_settings){
        .identity = random_identity(made),
        .trusted = &made->ring,
        .guests = true,
        .connections = BED_CONNECTIONS,
        .max_players = BED_MAX_CLIENTS,
        .world = "lawn",
        .queue = {.room_size = room_size, .capacity = BED_MAX_CLIENTS, .window = 100},
    };
    return made;
}

void bed_destroy(testbed *bed)
{
    for (bed_client *client = bed->clients; client < bed->clients + bed->client_count; client++) {
        bed_restart_client(client);
        ls_buffer_free(&client->said);
    }
    if (bed->lobby)
        ls_lobby_destroy(bed->lobby);
    bed_forget_connections(bed);
    bed_free_network(bed);
    for (bed_room *room = bed->rooms; room < bed->rooms + bed->room_count; room++) {
        ls_buffer_free(&room->journal);
        ls_buffer_free(&room->content);
        ls_buffer_free(&room->log);
        ls_buffer_free(&room->report);
        ls_buffer_free(&room->seen);
    }
    ls_content_release(bed->opened);
    ls_buffer_free(&bed->content);
    ls_buffer_free(&bed->progress);
    free(bed);
}

static void sample(void *context, const ls_match *match, uint32_t seat, uint32_t *words)
{
    (void)match;
    (void)seat;
    bed_client *client = context;
    uint32_t count = ls_game_limits(client->config.game).input_words;
    if (client->restless || ls_random_below(&client->bed->random, 5) == 0)
        for (uint32_t i = 0; i < count; i++)
            if (!(client->still >> i & 1) || client->words[i] == 0)
                client->words[i] = ls_random_u32(&client->bed->random) & client->buttons;
    memcpy(words, client->words, count * sizeof *words);
}

static void on_frame(void *context, const ls_frame *frame)
{
    bed_client *client = context;
    ls_client_status status = bed_status(client);
    client->frames_run++;
    client->latencies_ms[LS_MIN(status.latency_ms, LS_COUNT(client->latencies_ms) - 1)]++;
    if (!client->bed->may_lose_frames)
        bed_witness(client->bed, status.room, client->life_reached, frame);
}

static void on_cue(void *context, const ls_cue *cue)
{
    (void)cue;
    ((bed_client *)context)->cues++;
}

bed_client *bed_add_client(testbed *bed)
{
    ck_assert_uint_lt(bed->client_count, BED_MAX_CLIENTS);
    bed_client *client = &bed->clients[bed->client_count++];
    *client = (bed_client){
        .bed = bed,
        .config = {bed->client_game ? bed->client_game : &toy_game,
                   .credentials = {random_identity(bed)}, .on_frame = on_frame, .on_cue = on_cue,
                   .sample = sample, .context = client},
        .path = {.delay_us = 500},
        .buttons = 0xff,
        .epoch_us = ls_random_below(&bed->random, 1000000000),
    };
    snprintf(client->config.name, sizeof client->config.name, "player-%u", bed->client_count - 1);
    return client;
}

uint64_t bed_client_now_us(const bed_client *client)
{
    int64_t now_us = (int64_t)client->bed->now_us;
    return client->epoch_us + now_us + now_us * client->skew_ppm / 1000000;
}

/* By the bed's clock. */
static uint64_t client_due_us(const bed_client *client)
{
    uint64_t now_us = client->bed->now_us, due_us = now_us;
    if (client->session && client->every_us != 0) {
        due_us = client->called_us + client->every_us;
    } else if (client->session && !client->arrived.first) {
        uint64_t own_due_us = LS_MIN(ls_client_session_due_us(client->session),
                                     bed_client_link_due_us(client)),
                 own_now_us = bed_client_now_us(client);
        if (own_due_us == UINT64_MAX)
            return UINT64_MAX;
        if (own_due_us > own_now_us)
            due_us += (own_due_us - own_now_us) * 1000000 / (1000000 + client->skew_ppm) + 1;
    }
    return LS_MAX(due_us, client->frozen_until_us);
}

static uint64_t run_client(bed_client *client)
{
    if (client_due_us(client) > client->bed->now_us)
        return client_due_us(client);
    if (!client->session)
        bed_start_client(client);
    bed_update_client(client);
    client->called_us = client->bed->now_us;
    return client_due_us(client);
}

static uint64_t run_server(testbed *bed)
{
    if (!bed->lobby)
        return UINT64_MAX;
    if (bed->now_us < bed->stalled_until_us)
        return bed->stalled_until_us;
    bed_server_receive(bed);
    if (ls_lobby_due_us(bed->lobby) <= bed->now_us)
        ls_lobby_tick(bed->lobby, bed->now_us);
    bed_run_workers(bed);
    ls_lobby_poll(bed->lobby);
    uint64_t answer_us = bed_run_workers(bed), link_due_us = bed_server_flush(bed);
    if (!bed->dying)
        return LS_MIN(ls_lobby_due_us(bed->lobby), LS_MIN(answer_us, link_due_us));
    bed_crash_server(bed, false);
    return UINT64_MAX;
}

void bed_run(testbed *bed, uint32_t ms)
{
    if (bed->life == 0)
        bed_start_server(bed);
    uint64_t end_us = bed->now_us + ms * UINT64_C(1000);
    while (bed->now_us < end_us) {
        bed_deliver(bed);
        uint64_t next_us = bed->fleet ? bed->run_fleet(bed) : run_server(bed);
        for (uint32_t i = 0; i < bed->client_count; i++) {
            uint64_t due_us = run_client(&bed->clients[i]);
            next_us = LS_MIN(next_us, due_us);
        }
        /* Nothing is instant, which also lets many things happen in one pass. */
        uint64_t packet_due_us = bed_next_packet_us(bed);
        bed->now_us = LS_MAX(LS_MIN(LS_MIN(next_us, packet_due_us), end_us), bed->now_us + 250);
    }
}

void bed_play(testbed *bed)
{
    while (bed->client_count < bed->settings.queue.room_size)
        bed_add_client(bed);
    bed_run(bed, 6000);
    ck_assert_int_eq(ls_room_info_of(bed_live_room(bed))->phase, LS_ROOM_PLAYING);
}

void bed_finish(testbed *bed)
{
    for (int second = 0; second < 1000; second++) {
        bed_run(bed, 1000);
        bool busy = bed->lobby && ls_lobby_room_count(bed->lobby) > 0;
        for (uint32_t i = 0; i < bed->client_count; i++)
            busy |= bed_status(&bed->clients[i]).state < LS_CLIENT_ENDED;
        if (!busy)
            return;
    }
    ck_abort_msg("the match never ended");
}

ls_client_status bed_status(const bed_client *client)
{
    return client->session ? ls_client_session_status(client->session) : (ls_client_status){0};
}

const toy_player *bed_player(const bed_client *client)
{
    const toy *state = ls_match_state(ls_client_session_match(client->session));
    return &state->players[bed_status(client).seat];
}

ls_seat_info bed_seat(const bed_client *client)
{
    return ls_room_seat(bed_live_room(client->bed), bed_status(client).seat);
}

void bed_cheat(bed_client *client)
{
    ls_match_cheat(ls_client_session_match(client->session), bed_status(client).seat);
}

uint32_t bed_median_latency_ms(const bed_client *client)
{
    uint32_t ms = 0;
    for (uint32_t below = client->latencies_ms[0]; 2 * below < client->frames_run;)
        below += client->latencies_ms[++ms];
    return ms;
}
