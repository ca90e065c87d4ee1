/* The whole system again, as a fleet: members die, freeze and drain, the database goes away, and
 * any two parties are cut off from each other. testbed/fleet.h says what holds throughout.
 *
 * LOCKSTEP_SEED and LOCKSTEP_SEEDS are as in support/test.h. */
#include <stdlib.h>

#include "game/interface.h"
#include "support/test.h"
#include "testbed/fleet.h"

enum { MEMBERS = 3, STORM_MS = 12000, CALM_MS = 15000, LONGEST_FAULT_US = 10000000 };

typedef struct story {
    testbed *bed;
    bed_fleet *fleet;
    bool ends_in_storm;
    uint32_t said[BED_MAX_CLIENTS]; /* how many commands each has had accepted */
} story;

static uint32_t below(story *s, uint32_t bound)
{
    return ls_random_below(&s->bed->random, bound);
}

static uint64_t some_time_on(story *s)
{
    return s->bed->now_us + below(s, below(s, 2) ? LONGEST_FAULT_US : LONGEST_FAULT_US / 10);
}

static story begin(uint64_t seed)
{
    story s = {bed_create(seed, 1 + seed % 3), .ends_in_storm = seed % 4 == 3};
    testbed *bed = s.bed;
    bed->may_lose_frames = true;
    bed->room_settings.late = below(&s, 3);
    bed->room_settings.checksum_every = (uint32_t[]){1, 15, 15}[below(&s, 3)];
    bed->room_settings.snapshot_every = (uint32_t[]){0, 90, 1800}[below(&s, 3)];
    bed->room_settings.match_frames = s.ends_in_storm ? 200 + below(&s, 250) : 0;
    if (below(&s, 5) == 0) {
        bed->server_game = ls_relay_game();
    } else {
        bed->workers.jitter_us = (uint32_t[]){0, 8000}[below(&s, 2)];
        bed->workers.hook_us[LS_HOOK_CREATE] = below(&s, 2) * 400000;
        ls_print(&bed->content, "a lawn");
    }
    s.fleet = bed_fleet_create(bed, MEMBERS);
    s.fleet->delay_us = (uint32_t[]){500, 5000, 80000}[below(&s, 3)];
    bed_fleet_order(&s.fleet->members[0], "farm");
    bed_fleet_order(&s.fleet->members[below(&s, MEMBERS)], "");
    for (bed_client *client = bed->clients; client < bed->clients + bed->client_count; client++)
        client->path.delay_us = 500 + below(&s, 80000);
    bed_run(bed, LS_LEASE_MS + 500);
    return s;
}

/* To any member that has the room open, whether or not it still holds it. */
static void operate(story *s, bed_member *member)
{
    const char *id = s->bed->rooms[below(s, 2)].id;
    ls_room *room = ls_lobby_find(member->lobby, id);
    ls_error error;
    if (room && below(s, 2))
        ls_member_move(member->core, id, "", &error);
    else if (room)
        ls_room_command(room, 0, ls_bytes_of_text("checkpoint"), &error);
}

static void harm_member(story *s, bed_member *member)
{
    switch (below(s, 7)) {
    case 0:
    case 1:
        bed_member_kill(member, below(s, 2));
        break;
    case 2:
    case 3:
        member->frozen_until_us = some_time_on(s);
        break;
    case 4:
    case 5:
        member->cut_off_until_us = some_time_on(s);
        member->loses_only_answers = below(s, 3) == 0;
        break;
    default:
        bed_member_drain(member);
    }
}

static void harm_client(story *s)
{
    bed_client *client = &s->bed->clients[below(s, s->bed->client_count)];
    uint32_t pick = below(s, 5);
    if (pick == 0)
        client->path.loss_ppm = below(s, 200000);
    else if (pick == 1)
        bed_sever(client);
    else
        client->cut_from_until_us[below(s, MEMBERS)] = some_time_on(s);
}

/* Chance alone seldom gives a room two holders. Here the first plays on without the database, while
 * one player has lost it too and has another member take the room. */
static void split_room(story *s)
{
    uint32_t size = s->bed->settings.queue.room_size;
    bed_member *holder = &s->fleet->members[0];
    uint64_t until_us = s->bed->now_us + LONGEST_FAULT_US - below(s, LONGEST_FAULT_US / 4);
    holder->cut_off_until_us = until_us;
    s->bed->clients[below(s, size)].cut_from_until_us[0] = until_us;
}

/* Each command is its own number. */
static void give_commands(story *s)
{
    for (uint32_t i = 0; i < s->bed->client_count; i++) {
        bed_client *client = &s->bed->clients[i];
        uint8_t number[4];
        ls_store_u32(number, s->said[i]);
        if (below(s, 2))
            s->said[i] += ls_client_session_command(
                client->session, (ls_bytes){number, sizeof number}, bed_client_now_us(client));
    }
}

static void storm(story *s)
{
    for (uint64_t end_us = s->bed->now_us + STORM_MS * 1000; s->bed->now_us < end_us;) {
        bed_member *member = &s->fleet->members[below(s, MEMBERS)];
        uint32_t pick = below(s, 40);
        if (!member->core && pick < 20)
            bed_member_start(member);
        else if (member->core && pick < 4)
            harm_member(s, member);
        else if (pick == 4 && below(s, 3) == 0)
            s->fleet->away_until_us = some_time_on(s);
        else if (pick < 10)
            harm_client(s);
        else if (member->core && s->bed->now_us >= member->frozen_until_us)
            operate(s, member);
        give_commands(s);
        bed_run(s->bed, below(s, 500));
    }
}

static void calm(story *s)
{
    testbed *bed = s->bed;
    s->fleet->away_until_us = 0;
    for (bed_client *client = bed->clients; client < bed->clients + bed->client_count; client++) {
        client->path.loss_ppm = 0;
        memset(client->cut_from_until_us, 0, sizeof client->cut_from_until_us);
    }
    for (int second = 0; second < CALM_MS / 1000; second++) {
        for (bed_member *member = s->fleet->members; member < s->fleet->members + MEMBERS;
             member++) {
            member->frozen_until_us = member->cut_off_until_us = 0;
            if (!member->core)
                bed_member_start(member);
        }
        bed_run(bed, 1000);
    }
}

static void expect_all_playing_at_the_holder(story *s, const bed_room *room)
{
    ls_room *live = bed_fleet_room(s->fleet, room);
    ck_assert_ptr_nonnull(live);
    for (uint32_t seat = 0; seat < ls_room_info_of(live)->header.seats; seat++)
        ck_assert_msg(ls_room_seat(live, seat).connected &&
                          ls_room_seat(live, seat).state == LS_SEAT_PLAYING,
                      "seat %u of %s is not playing", seat, room->id);
    for (bed_member *member = s->fleet->members; member < s->fleet->members + MEMBERS; member++) {
        const ls_room *copy = member->core ? ls_lobby_find(member->lobby, room->id) : NULL;
        ck_assert(!copy || copy == live);
    }
}

static void expect_commands_once(const story *s, const bed_room *room, uint32_t client)
{
    ls_recording recording;
    ls_cursor cursor;
    uint32_t seat = bed_status(&s->bed->clients[client]).seat, next = 0;
    ck_assert(ls_recording_read(&recording, ls_buffer_bytes(&room->journal), &(ls_error){0}));
    ls_cursor_open(&cursor, &recording, 0);
    for (ls_frame frame; ls_cursor_next(&cursor, &frame);)
        for (const ls_event *event = frame.events; event < frame.events + frame.event_count;
             event++)
            if (event->kind == LS_EVENT_COMMAND && event->seat == seat)
                ck_assert_uint_eq(ls_load_u32(event->data.data), next++);
    ck_assert_uint_eq(next, s->said[client]);
    ls_recording_free(&recording);
}

static void expect_agreement(story *s)
{
    for (uint32_t i = 0; i < s->bed->client_count; i++) {
        ls_client_status status = bed_status(&s->bed->clients[i]);
        const bed_room *room = &s->bed->rooms[i / s->bed->settings.queue.room_size];
        ck_assert_msg(status.state == LS_CLIENT_ENDED, "client %u: %s", i, status.message);
        ck_assert_uint_eq(status.frame, room->final.frame);
        ck_assert_uint_eq(status.checksum, room->final.checksum);
        expect_commands_once(s, room, i);
    }
}

/* Gives a hash of all the traffic. */
static uint64_t run(uint64_t seed)
{
    story s = begin(seed);
    testbed *bed = s.bed;
    if (seed % 2 == 1)
        split_room(&s);
    storm(&s);
    calm(&s);
    for (bed_room *room = bed->rooms; room < bed->rooms + 2 && !s.ends_in_storm; room++) {
        expect_all_playing_at_the_holder(&s, room);
        ls_room_close(bed_fleet_room(s.fleet, room));
    }
    bed_fleet_finish(s.fleet);
    for (bed_room *room = bed->rooms; room < bed->rooms + 2; room++) {
        ck_assert_msg(room->notices[LS_NOTICE_DESYNC] == 0, "an honest player was blamed");
        ck_assert_uint_eq(room->notices[LS_NOTICE_SUSPECT] + room->notices[LS_NOTICE_REFUSED], 0);
    }
    if (!s.ends_in_storm)
        expect_agreement(&s);
    uint64_t digest = bed->traffic;
    bed_fleet_destroy(s.fleet);
    return digest;
}

TEST_EACH(a_fleet_outlives_a_storm, ls_test_seeds(40))
{
    run(ls_test_seed(_i));
}

TEST(a_seed_repeats_its_run_exactly)
{
    uint64_t first = run(1);
    ck_assert_uint_eq(run(1), first);
}
