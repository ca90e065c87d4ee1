/* One thing at a time happens to a fleet of three. Unless a test allows it, no frame is lost. */
#include "support/test.h"
#include "testbed/fleet.h"

static testbed *bed;
static bed_fleet *fleet;
static bed_member *first, *second, *third;
static bed_room *room;

static void prepare(void)
{
    bed = bed_create(7, 3);
    ls_print(&bed->content, "a lawn");
}

static void open_room(void)
{
    fleet = bed_fleet_create(bed, 3);
    first = &fleet->members[0], second = first + 1, third = first + 2;
    room = bed_fleet_order(first, "farm");
    for (uint32_t i = 0; i < bed->client_count; i++)
        bed->clients[i].path.delay_us = 25000;
}

static void play(void)
{
    open_room();
    bed_run(bed, LS_LEASE_MS + 2000);
}

static void finish(void)
{
    if (bed_fleet_room(fleet, room))
        ls_room_close(bed_fleet_room(fleet, room));
    bed_fleet_finish(fleet);
    ck_assert_uint_eq(room->notices[LS_NOTICE_DESYNC], 0);
    bed_fleet_destroy(fleet);
}

AROUND_EACH_TEST(prepare, finish)

/* Runs for that long, and gives the longest time for which any client ran no frame. */
static uint32_t longest_stall_ms(uint32_t run_ms)
{
    uint32_t longest = 0, stalled[BED_MAX_CLIENTS] = {0}, frames[BED_MAX_CLIENTS] = {0};
    for (uint32_t ms = 0; ms < run_ms; ms += 10) {
        bed_run(bed, 10);
        for (uint32_t i = 0; i < bed->client_count; i++) {
            stalled[i] = bed->clients[i].frames_run == frames[i] ? stalled[i] + 10 : 0;
            frames[i] = bed->clients[i].frames_run;
            longest = stalled[i] > longest ? stalled[i] : longest;
        }
    }
    return longest;
}

static void restart(bed_member *member)
{
    bed_member_kill(member, true);
    bed_member_start(member);
}

TEST(a_drain_stops_play_for_under_a_second_however_slowly_the_game_loads)
{
    bed->workers.hook_us[LS_HOOK_CREATE] = 3000000;
    play();
    bed_member_drain(first);
    ck_assert_uint_lt(longest_stall_ms(8000), 1000);
    ck_assert_ptr_null(first->core);
    ck_assert_uint_eq(first->news[LS_NEWS_MOVED], 1);
    ck_assert_uint_eq(bed->workers.asked[LS_HOOK_CREATE], 2);
    ck_assert_int_eq(bed_fleet_count(fleet, "SELECT count(*) FROM members"), 2);
    ck_assert_uint_eq(bed->clients[0].frames_run, bed_status(bed->clients).frame);
}

TEST(a_paused_room_moves_and_stays_paused)
{
    ls_error error;
    play();
    ck_assert(ls_room_pause(bed_fleet_room(fleet, room), true, &error));
    ck_assert_msg(ls_member_move(first->core, room->id, third->id, &error), "%s", error.text);
    bed_run(bed, 3000);
    ck_assert_ptr_eq(bed_fleet_holder(fleet, room), third);
    ck_assert_int_eq(ls_room_info_of(bed_fleet_room(fleet, room))->phase, LS_ROOM_PAUSED);
}

TEST_EACH(a_room_that_no_one_can_take_plays_on_until_someone_can, 2)
{
    play();
    for (bed_member *other = second; other <= third; other++) {
        other->build = _i == 0;
        other->max_players = _i == 0 ? 3 : 2;
        restart(other);
    }
    bed_run(bed, 1500);
    bed_member_drain(first);
    ck_assert_uint_lt(longest_stall_ms(10000), 100);
    ck_assert_ptr_eq(bed_fleet_holder(fleet, room), first);
    ck_assert_uint_eq(first->news[LS_NEWS_STAYS], 1);
    third->build = 0;
    third->max_players = 3;
    restart(third);
    bed_run(bed, 4000);
    ck_assert_ptr_eq(bed_fleet_holder(fleet, room), third);
}

TEST(a_room_is_not_handed_over_while_a_write_is_under_way)
{
    play();
    first->holdings[0].busy = true;
    bed_member_drain(first);
    bed_run(bed, 4000);
    ck_assert_ptr_eq(bed_fleet_holder(fleet, room), first);
    first->holdings[0].busy = false;
    bed_run(bed, 12000);
    ck_assert_uint_eq(first->news[LS_NEWS_MOVED], 1);
}

TEST(a_room_with_a_client_of_protocol_1_is_not_moved)
{
    open_room();
    bed->clients[1].speaks_protocol1 = true;
    bed_run(bed, 4000);
    bed_member_drain(first);
    ck_assert_uint_lt(longest_stall_ms(10000), 100);
    ck_assert_ptr_eq(bed_fleet_holder(fleet, room), first);
}

TEST(a_drain_waits_for_a_player_whose_ticket_names_this_member)
{
    open_room();
    bed->clients[1].frozen_until_us = bed->now_us + 6000000;
    bed_member_drain(first);
    bed_run(bed, 5000);
    ck_assert_ptr_eq(bed_fleet_holder(fleet, room), first);
    bed_run(bed, 8000);
    ck_assert_ptr_null(first->core);
    ck_assert_int_eq(bed_status(&bed->clients[1]).state, LS_CLIENT_PLAYING);
}

TEST(a_client_at_the_wrong_member_is_sent_to_the_holder)
{
    open_room();
    bed->clients[2].first_machine = 1;
    bed_run(bed, 3000);
    ck_assert_int_eq(bed_status(&bed->clients[2]).state, LS_CLIENT_PLAYING);
}

/* At each tenth of the time between two syncs; and with the address soon in use again. */
TEST_EACH(play_goes_on_within_ten_seconds_of_a_machines_death, 20)
{
    bed->may_lose_frames = true;
    play();
    bed_run(bed, _i % 10 * 100);
    uint32_t frame = ls_room_info_of(bed_fleet_room(fleet, room))->frame;
    bed_member_kill(first, false);
    ck_assert_int_ge(bed_fleet_count(fleet, "SELECT count(*) FROM journals"), 7);
    if (_i >= 10)
        bed_member_start(first);
    ck_assert_uint_lt(longest_stall_ms(12000), 9000);
    ck_assert_uint_gt(bed_status(bed->clients).frame, frame);
    ck_assert_int_eq(bed_fleet_count(fleet, "SELECT lease FROM rooms"), 2);
}

TEST(a_holder_that_wakes_stores_nothing_and_sends_its_players_on)
{
    bed->may_lose_frames = true;
    play();
    first->frozen_until_us = bed->now_us + 9000000;
    first->cut_off_until_us = bed->now_us + 12000000;
    bed->clients[0].frozen_until_us = first->frozen_until_us;
    bed_run(bed, 11000);
    ls_room *stale = ls_lobby_find(first->lobby, room->id);
    ck_assert(stale != bed_fleet_room(fleet, room) && ls_room_seat(stale, 0).connected);

    /* Its save gets through before its next sync does. */
    bed_run(bed, 1000);
    ck_assert(ls_room_command(stale, 0, ls_bytes_of_text("checkpoint"), &(ls_error){0}));
    bed_run(bed, 5000);
    ck_assert_uint_eq(fleet->fenced, 1);
    ck_assert_int_eq(bed_fleet_count(fleet, "SELECT count(*) FROM saves"), 0);
    ck_assert_uint_eq(first->news[LS_NEWS_REPLACED], 1);
    ck_assert(ls_room_seat(bed_fleet_room(fleet, room), 0).connected);
}

TEST(after_an_outage_a_holder_has_a_whole_lease_to_renew)
{
    play();
    fleet->away_until_us = bed->now_us + 60000000;
    first->cut_off_until_us = fleet->away_until_us + 1400000; /* and a try may take 3.5 s */
    ck_assert_uint_lt(longest_stall_ms(55000), 100);
    bed->clients[0].cut_from_until_us[0] = fleet->away_until_us + 8000000;
    bed_run(bed, 20000);
    ck_assert_int_eq(bed_fleet_count(fleet, "SELECT lease FROM rooms"), 1);
    ck_assert_int_eq(bed_status(bed->clients).state, LS_CLIENT_PLAYING);
}

TEST_EACH(only_a_seated_player_has_a_room_taken_and_an_orphan_is_abandoned, 2)
{
    bed->may_lose_frames = true;
    play();
    second->build = third->build = _i;
    bed_member_kill(first, false);
    for (uint32_t i = 0; i < 3; i++)
        bed->clients[i].frozen_until_us = UINT64_MAX;
    bed_run(bed, LS_LEASE_MS + 1000);
    bed_client *stranger = bed_add_client(bed);
    stranger->first_machine = 1;
    bed_give_ticket(stranger, bed_claims(stranger, room->id), &bed->signer);
    bed_run(bed, bed->room_settings.grace_ms - 3000);
    ck_assert_int_eq(bed_fleet_count(fleet, "SELECT lease FROM rooms"), 1);

    bed_fleet_finish(fleet);
    ck_assert_contains(ls_buffer_text(&room->report), "\"ending\":\"abandoned\"");
    /* A member with another build ends it without its game. */
    ck_assert_int_eq(bed_fleet_count(fleet, "SELECT count(*) FROM saves"), 1 - _i);
    room = bed_fleet_order(second, "farm");
    bed_run(bed, 3000);
}
