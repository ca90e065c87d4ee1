/* The whole system from one seed: a storm of faults, then a calm in which it must recover.
 *
 * A failure names its seed as the last number of the test's name. support/test.h says how to choose
 * others. */
#include <stdlib.h>

#include "base/memory.h"
#include "game/interface.h"
#include "room/internal.h"
#include "session/internal.h"
#include "support/test.h"
#include "testbed/testbed.h"

enum { STORM_MS = 15000, CALM_MS = 10000 };

typedef struct story {
    testbed *bed;
    uint32_t players; /* the first clients; the first of them may be a cheat */
    bool relay, has_cheat;
    ls_game *strategy; /* if it is played: wide inputs, large commands, options and data */
    uint32_t killed_frame;
    bool lost_frames; /* to a full disk */
    /* By client: how many commands were accepted, and how many of those before its last restart. */
    uint32_t said[BED_MAX_CLIENTS], said_earlier[BED_MAX_CLIENTS];
} story;

static uint32_t below(story *s, uint32_t bound)
{
    return ls_random_below(&s->bed->random, bound);
}

static bed_client *add_client(story *s)
{
    bed_client *client = bed_add_client(s->bed);
    client->path.delay_us = 500 + below(s, 125000);
    client->skew_ppm = (int32_t)below(s, 10001) - 5000;
    client->every_us = below(s, 3) == 0 ? 7000 + below(s, 40000) : 0;
    client->config.buffer_frames = (int32_t[]){LS_BUFFER_ADAPTIVE, LS_BUFFER_OFF, 5}[below(s, 3)];
    client->speaks_protocol1 = below(s, 3) == 0 && !s->strategy;
    client->data = s->strategy && below(s, 2) ? "an army" : NULL;
    client->config.rollback_frames = below(s, 3) == 0 ? 1 + below(s, LS_MAX_ROLLBACK_FRAMES) : 0;
    client->buttons = below(s, 2) ? 0xff : TOY_LEGAL;
    return client;
}

static story begin(uint64_t seed)
{
    story s = {.players = 1 + seed % 5};
    s.bed = bed_create(seed, s.players + 1);
    s.relay = below(&s, 4) == 0;
    s.has_cheat = below(&s, 2) == 0 && (!s.relay || s.players >= 3);

    ls_room_settings *settings = &s.bed->room_settings;
    settings->late = below(&s, 3);
    settings->checksum_every = (uint32_t[]){1, 4, 15, 15, 40}[below(&s, 5)];
    settings->snapshot_every = (uint32_t[]){0, 90, 1800}[below(&s, 3)];
    settings->spectator_delay_ms = below(&s, 2) * 2000;
    settings->strikes = below(&s, 2) * 3;
    s.bed->tick_hz = (uint32_t[]){10, 30, 30, 30, 60}[below(&s, 5)];
    s.bed->workers.jitter_us = s.relay ? 0 : (uint32_t[]){0, 300, 8000}[below(&s, 3)];
    if (below(&s, 3) == 0) {
        s.strategy = ls_alloc(1, sizeof *s.strategy);
        *s.strategy = toy_game_with(1 + below(&s, LS_MAX_INPUT_WORDS), 4096, 8192);
        s.bed->server_game = s.bed->client_game = s.strategy;
        s.bed->options = "teams";
    }
    if (s.relay) {
        s.bed->server_game = ls_relay_game();
    } else {
        for (uint32_t words = below(&s, 5000); words > 0; words--)
            ls_write_u32(&s.bed->content, words << 8);
        ls_print(&s.bed->progress, "%.*s", (int)below(&s, 8), "earlier");
    }

    for (uint32_t i = 0; i < s.players; i++)
        add_client(&s);
    if (below(&s, 2))
        bed_open_room(s.bed, s.players);
    else
        s.bed->settings.queue.wait_ms = 1500;
    bed_run(s.bed, 5000);
    ck_assert_uint_eq(s.bed->rooms[0].notices[LS_NOTICE_STARTED], 1);
    return s;
}

static void cheat(story *s)
{
    bed_client *client = &s->bed->clients[0];
    if (s->has_cheat && client->session && ls_client_session_match(client->session))
        bed_cheat(client);
}

static void add_latecomer(story *s)
{
    if (s->bed->client_count >= s->players + 2)
        return;
    bool spectator = s->bed->client_count > s->players || below(s, 2);
    bed_client *client = add_client(s);
    ls_claims claims = bed_claims(client, s->bed->rooms[0].id);
    claims.role = spectator ? LS_TICKET_SPECTATOR : LS_TICKET_PLAYER;
    bed_give_ticket(client, claims, &s->bed->signer);
}

static bool was_removed(const story *s, const bed_client *client)
{
    return s->has_cheat && client == s->bed->clients && s->bed->rooms[0].notices[LS_NOTICE_REMOVED];
}

static void restart(story *s, bed_client *client)
{
    s->said_earlier[client - s->bed->clients] = s->said[client - s->bed->clients];
    bed_restart_client(client);
}

/* Each command starts with its own number. A client of protocol 1 just sends it. */
static bool give_command(story *s, bed_client *client, size_t size)
{
    static uint8_t message[1 + 4096] = {LS_MESSAGE_COMMAND};
    ls_store_u32(message + 1, s->said[client - s->bed->clients]);
    if (!client->speaks_protocol1)
        return ls_client_session_command(client->session, (ls_bytes){message + 1, size},
                                         bed_client_now_us(client));
    if (client->session->stage != LS_CLIENT_STAGE_RUNNING || bed_status(client).command_bytes == 0)
        return false;
    bed_inject(client, LS_CHANNEL_CONTROL, (ls_bytes){message, 1 + size});
    return true;
}

/* In the strategy game, each player gives ten orders a second of 600 bytes, or now and then more.
 */
static void run_with_commands(story *s, uint32_t ms)
{
    for (uint32_t step_ms; ms > 0; ms -= step_ms) {
        for (uint32_t i = 0; i < s->bed->client_count; i++) {
            size_t size = !s->strategy ? 4 : below(s, 30) ? 600 : 4096;
            if (s->bed->clients[i].session && (s->strategy || below(s, 2)))
                s->said[i] += give_command(s, &s->bed->clients[i], size);
        }
        step_ms = s->strategy ? LS_MIN(ms, 100) : ms;
        bed_run(s->bed, step_ms);
    }
}

static void harm_client(story *s)
{
    testbed *bed = s->bed;
    bed_client *client = &bed->clients[below(s, bed->client_count)];
    switch (below(s, 9)) {
    case 0:
        client->path.loss_ppm = below(s, 300000);
        client->path.repeat_ppm = below(s, 200000);
        break;
    case 1:
        client->path.delay_us = 500 + below(s, 125000);
        client->path.jitter_us = below(s, 60000);
        break;
    case 2:
        client->path.cut_until_us = bed->now_us + below(s, 7000000);
        break;
    case 3:
        client->frozen_until_us = bed->now_us + below(s, 7000000);
        break;
    case 4:
        bed_sever(client);
        break;
    case 5:
        client->tampers = true;
        break;
    case 6:
        if (!was_removed(s, client)) /* or it would queue for another match */
            restart(s, client);
        break;
    case 7:
        bed_change_address(client);
        break;
    default:
        client->path.mtu = 576;
    }
}

static void harm_server(story *s)
{
    testbed *bed = s->bed;
    ls_error error;
    switch (below(s, 7)) {
    case 0:
        bed->stalled_until_us = bed->now_us + below(s, 3000000);
        break;
    case 1:
        bed_crash_server(bed, false);
        break;
    case 2:
        bed_crash_server(bed, true);
        break;
    case 3:
        bed->dies_in_write = true;
        break;
    case 4:
        bed->rooms[0].full |= below(s, 3) == 0;
        s->lost_frames |= bed->rooms[0].full;
        break;
    case 5:
        ls_room_pause(bed_live_room(bed), below(s, 3) == 0, &error);
        break;
    default:
        ck_assert(ls_room_command(bed_live_room(bed), 0, ls_bytes_of_text("rain"), &error));
    }
}

/* Workers stall, as in a hang, and die. Twice with no frame between would rightly fail the room. */
static void harm_workers(story *s)
{
    testbed *bed = s->bed;
    const ls_room_info *info = ls_room_info_of(bed_live_room(bed));
    uint32_t pick = below(s, 3);
    if (pick == 0) {
        bed->workers.stalled_until_us = bed->now_us + below(s, 4000000);
    } else if (pick == 1 || info->frame <= s->killed_frame) {
        bed_kill_workers(bed, LS_RUNNER_LOST);
    } else {
        s->killed_frame = info->frame;
        bed_kill_workers(bed, LS_RUNNER_FAILED);
    }
}

static void storm(story *s)
{
    for (uint64_t end_us = s->bed->now_us + STORM_MS * 1000; s->bed->now_us < end_us;) {
        uint32_t pick = below(s, 16);
        if (!s->bed->lobby && pick < 8)
            bed_start_server(s->bed);
        else if (s->bed->lobby && pick < 3)
            harm_server(s);
        else if (s->bed->lobby && pick < 5 && !s->relay)
            harm_workers(s);
        else if (pick == 8)
            add_latecomer(s);
        else if (pick == 9 && !s->relay)
            cheat(s);
        else
            harm_client(s);
        run_with_commands(s, below(s, 900));
    }
}

static bool is_anyone_behind(testbed *bed)
{
    for (bed_client *client = bed->clients; client < bed->clients + bed->client_count; client++) {
        ls_client_status status = bed_status(client);
        if (status.state == LS_CLIENT_PLAYING && status.seat != LS_NO_SEAT &&
            ls_room_seat(bed_live_room(bed), status.seat).state != LS_SEAT_PLAYING)
            return true;
    }
    return false;
}

static void calm(story *s)
{
    testbed *bed = s->bed;
    bed->dies_in_write = false;
    bed->stalled_until_us = bed->workers.stalled_until_us = 0;
    if (!bed->lobby)
        bed_start_server(bed);
    for (bed_client *client = bed->clients; client < bed->clients + bed->client_count; client++) {
        client->path = (bed_path){client->path.delay_us,
                                  .mtu = client->speaks_protocol1 ? 0 : client->path.mtu};
        client->frozen_until_us = 0;
        client->tampers = false;
    }
    bed_run(bed, CALM_MS / 2);
    /* A new process that could not get in has given up, as it should. Its player tries again. */
    for (bed_client *client = bed->clients; client < bed->clients + bed->client_count; client++)
        if (strstr(bed_status(client).message, "could not get in"))
            restart(s, client);
    ls_error error;
    if (ls_lobby_room_count(bed->lobby) > 0)
        ls_room_pause(bed_live_room(bed), false, &error);
    bed_run(bed, CALM_MS / 2);
    /* A relay whose players all lost their state has only an old snapshot. If it checks every frame
     * too, they catch up by only LS_MAX_REPORTS a round trip. */
    for (int more = 0; more < 4 && s->relay && is_anyone_behind(bed); more++)
        bed_run(bed, CALM_MS);
}

static void expect_all_playing(story *s)
{
    for (bed_client *client = s->bed->clients; client < s->bed->clients + s->bed->client_count;
         client++) {
        ls_client_status status = bed_status(client);
        if (was_removed(s, client))
            continue;
        ck_assert_msg(status.state == LS_CLIENT_PLAYING, "%s is in state %u: %s",
                      client->config.name, status.state, status.message);
        ls_room *room = bed_live_room(s->bed);
        if (status.seat != LS_NO_SEAT) {
            ck_assert_int_eq(ls_room_seat(room, status.seat).state, LS_SEAT_PLAYING);
            ck_assert_uint_lt(ls_room_info_of(room)->frame - status.frame, 5 + s->bed->tick_hz);
        }
    }
}

static void expect_fair_blame(story *s, uint32_t cheat_seat)
{
    bed_room *room = &s->bed->rooms[0];
    for (uint32_t seat = 0; seat <= s->players; seat++)
        ck_assert_msg(room->desyncs[seat] == 0 || (s->has_cheat && seat == cheat_seat),
                      "an honest player was blamed: %s", ls_buffer_text(&room->log));
    ck_assert_uint_eq(room->notices[LS_NOTICE_SUSPECT], 0);
}

/* Only a client's own restart, protocol 1 or a full disk may lose a command. */
static void expect_commands_once(const story *s, const ls_recording *recording, uint32_t client)
{
    uint32_t seat = bed_status(&s->bed->clients[client]).seat, next = 0;
    bool may_lose = s->lost_frames || s->bed->clients[client].speaks_protocol1, present = false;
    ls_cursor cursor;
    ls_cursor_open(&cursor, recording, 0);
    for (ls_frame frame; ls_cursor_next(&cursor, &frame);) {
        for (const ls_event *event = frame.events; event < frame.events + frame.event_count;
             event++) {
            if (event->seat != seat || event->kind >= LS_EVENT_ADMIN)
                continue;
            if (event->kind != LS_EVENT_COMMAND) {
                present = event->kind == LS_EVENT_JOIN;
                continue;
            }
            uint32_t number = ls_load_u32(event->data.data);
            ck_assert(present && number >= next);
            ck_assert(number == next || may_lose || number <= s->said_earlier[client]);
            next = number + 1;
        }
    }
    ck_assert(next == s->said[client] || may_lose || s->said[client] == s->said_earlier[client]);
}

static void expect_commands(const story *s)
{
    ls_recording recording;
    ls_error error;
    ck_assert(ls_recording_read(&recording, ls_buffer_bytes(&s->bed->rooms[0].journal), &error));
    for (uint32_t i = 0; i < s->bed->client_count; i++)
        if (!was_removed(s, &s->bed->clients[i]))
            expect_commands_once(s, &recording, i);
    ls_recording_free(&recording);
}

/* Gives a hash of all the traffic and the journal. */
static uint64_t run(uint64_t seed)
{
    story s = begin(seed);
    testbed *bed = s.bed;
    bed_room *room = &bed->rooms[0];
    uint32_t cheat_seat = bed_status(&bed->clients[0]).seat;
    /* Alone, a cheat who was removed would take the room with them. */
    if (s.players == 1 && bed->room_settings.strikes != 0)
        s.has_cheat = false;
    storm(&s);
    calm(&s);
    expect_all_playing(&s);

    /* A cheat in a room that stood still for most of the calm may be awaiting its verdict. */
    if (bed_live_room(bed)->open_mismatches > 0)
        bed_run(bed, CALM_MS / 2);
    uint32_t blamed = room->desyncs[cheat_seat];
    bool cheats_again = s.has_cheat && !was_removed(&s, bed->clients);
    cheat(&s);
    bed_run(bed, 1500 + 1000 * bed->room_settings.checksum_every / bed->tick_hz);
    /* A cheat who was removed just as they restarted has queued, and has a room of their own. */
    for (size_t i = 0; i < ls_lobby_room_count(bed->lobby); i++)
        ls_room_close(ls_lobby_room_at(bed->lobby, i));
    bed_finish(bed);

    expect_fair_blame(&s, cheat_seat);
    if (cheats_again) {
        ck_assert_uint_eq(room->desyncs[cheat_seat], blamed + 1);
        ck_assert_contains(ls_buffer_text(&room->log),
                           s.relay ? "byte[" : "].score server 0 client");
    }
    for (bed_client *client = bed->clients; client < bed->clients + bed->client_count; client++) {
        ls_client_status status = bed_status(client);
        if (was_removed(&s, client))
            continue;
        ck_assert_msg(status.state == LS_CLIENT_ENDED, "%s: %s", client->config.name,
                      status.message);
        ck_assert_uint_eq(status.frame, room->final.frame);
        ck_assert_uint_eq(status.checksum, room->final.checksum);
    }
    ck_assert_int_eq(room->final.unrecorded, room->full);
    if (!room->full) {
        bed_check_replay(room);
        expect_commands(&s);
    }
    uint64_t digest = ls_hash(ls_buffer_bytes(&room->journal), bed->traffic);
    bed_destroy(bed);
    free(s.strategy);
    return digest;
}

TEST_EACH(a_match_outlives_a_storm, ls_test_seeds(300))
{
    run(ls_test_seed(_i));
}

TEST_EACH(a_seed_repeats_its_run_exactly, getenv("LOCKSTEP_SEED") ? 1 : 10)
{
    uint64_t first = run(_i);
    ck_assert_uint_ne(run(_i + 1), first);
    ck_assert_uint_eq(run(_i), first);
}
