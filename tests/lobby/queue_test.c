#include <stdio.h>

#include "base/random.h"
#include "lobby/queue.h"
#include "support/test.h"

static ls_queue *queue_for(uint32_t room_size)
{
    return ls_queue_create(&(ls_queue_settings){room_size, .capacity = 2000, .window = 100,
                                                .widening_per_s = 10, .wait_ms = 60000});
}

static void add(ls_queue *queue, uint64_t now_ms, ls_queue_entry entry)
{
    entry.world = entry.world ? entry.world : "valley";
    ck_assert_int_eq(ls_queue_add(queue, &entry, now_ms), LS_QUEUE_ADDED);
}

/* The next group's ids, such as "1 2", or "". */
static const char *next(ls_queue *queue, uint64_t now_ms)
{
    static char text[256];
    ls_queue_group group;
    size_t size = 0;
    text[0] = '\0';
    if (ls_queue_match(queue, now_ms, &group))
        for (uint32_t i = 0; i < group.count; i++)
            size +=
                snprintf(text + size, sizeof text - size, "%s%d", i ? " " : "", (int)group.ids[i]);
    return text;
}

TEST(equal_guests_match_at_once_in_the_order_they_came)
{
    ls_queue *queue = queue_for(2);
    add(queue, 0, (ls_queue_entry){1});
    ck_assert_str_eq(next(queue, 0), "");
    for (uint64_t id = 2; id <= 5; id++)
        add(queue, 0, (ls_queue_entry){id});
    ck_assert_str_eq(next(queue, 0), "1 2");
    ck_assert_str_eq(next(queue, 0), "3 4");
    ck_assert_str_eq(next(queue, 0), "");
    ck_assert_uint_eq(ls_queue_count(queue), 1);
    ls_queue_destroy(queue);
}

TEST(the_window_widens_with_waiting_and_the_nearest_is_taken)
{
    ls_queue *queue = queue_for(2);
    add(queue, 0, (ls_queue_entry){1, .rating = 1000});
    add(queue, 0, (ls_queue_entry){2, .rating = 1260});
    add(queue, 0, (ls_queue_entry){3, .rating = 750});
    ck_assert_str_eq(next(queue, 14000), "");
    ck_assert_str_eq(next(queue, 17000), "1 3");
    ls_queue_destroy(queue);
}

TEST(worlds_never_mix_and_each_starts_short_handed_in_the_end)
{
    ls_queue *queue = queue_for(3);
    add(queue, 0, (ls_queue_entry){1, "arena"});
    add(queue, 5000, (ls_queue_entry){2, "valley"});
    add(queue, 5000, (ls_queue_entry){3, "arena"});
    ck_assert_str_eq(next(queue, 59000), "");
    ck_assert_str_eq(next(queue, 60000), "1 3");
    ck_assert_str_eq(next(queue, 64000), "");
    ck_assert_str_eq(next(queue, 65000), "2");
    ls_queue_destroy(queue);
}

TEST(a_party_waits_for_its_members_and_has_their_mean_rating)
{
    ls_queue *queue = queue_for(3);
    add(queue, 0, (ls_queue_entry){1, .rating = 0, .party = "us", .party_size = 2});
    add(queue, 0, (ls_queue_entry){2, .rating = 0});
    add(queue, 0, (ls_queue_entry){3, .rating = 0});
    add(queue, 0, (ls_queue_entry){4, .rating = 1000});
    ck_assert_str_eq(next(queue, 0), "");
    add(queue, 0, (ls_queue_entry){5, .rating = 2000, .party = "us", .party_size = 2});
    ck_assert_str_eq(next(queue, 0), "1 5 4");
    ls_queue_destroy(queue);
}

TEST(what_cannot_fit_is_refused)
{
    ls_queue *queue = ls_queue_create(&(ls_queue_settings){.room_size = 4, .capacity = 1});
    ls_queue_entry large = {1, "valley", .party = "us", .party_size = 5}, late = {3, "valley"};
    ck_assert_int_eq(ls_queue_add(queue, &large, 0), LS_QUEUE_PARTY_TOO_LARGE);
    add(queue, 0, (ls_queue_entry){2});
    ck_assert_int_eq(ls_queue_add(queue, &late, 0), LS_QUEUE_FULL);
    ck_assert_str_eq(next(queue, UINT32_MAX), "");
    ck_assert(ls_queue_remove(queue, 2));
    ck_assert(!ls_queue_remove(queue, 2));
    add(queue, 0, late);
    ls_queue_destroy(queue);
}

enum { PLAYERS = 2000 };

typedef struct player {
    bool waiting;
    const char *world;
    uint32_t party; /* its first member's id */
} player;

static void check_group(const ls_queue_group *group, uint32_t room_size, player *players)
{
    ck_assert(group->count >= 1 && group->count <= room_size);
    for (uint32_t i = 0; i < group->count; i++) {
        player *matched = &players[group->ids[i]];
        ck_assert(matched->waiting && strcmp(matched->world, group->world) == 0);
        matched->waiting = false;
    }
    for (uint32_t i = 0; i < group->count; i++) {
        uint32_t party = players[group->ids[i]].party;
        for (uint32_t id = party; id < PLAYERS && players[id].party == party; id++)
            ck_assert_msg(!players[id].waiting, "party %u was split", party);
    }
}

TEST_EACH(everyone_who_stays_is_matched_once_with_their_whole_party, 8)
{
    static player players[PLAYERS + 8];
    ls_random random = ls_random_seeded(_i);
    uint32_t room_size = 1 + _i;
    ls_queue *queue = queue_for(room_size);
    ls_queue_group group;
    uint64_t now_ms = 0;
    for (uint32_t id = 0; id + room_size <= PLAYERS; now_ms += ls_random_below(&random, 400)) {
        uint32_t size = 1 + ls_random_below(&random, room_size), party = id;
        const char *world = ls_random_below(&random, 2) ? "arena" : "valley";
        char name[16];
        snprintf(name, sizeof name, "p%u", party);
        for (; id < party + size; id++) {
            players[id] = (player){true, world, party};
            int32_t rating = (int32_t)ls_random_u32(&random) / (_i % 2 ? 1 : 1 << 20);
            add(queue, now_ms, (ls_queue_entry){id, world, rating, name, size});
        }
        uint32_t leaver = ls_random_below(&random, id);
        ck_assert(ls_queue_remove(queue, leaver) == players[leaver].waiting);
        players[leaver].waiting = false;
        while (ls_queue_match(queue, now_ms, &group))
            check_group(&group, room_size, players);
    }
    while (ls_queue_match(queue, now_ms + 60000, &group))
        check_group(&group, room_size, players);
    for (uint32_t id = 0; id < PLAYERS; id++)
        ck_assert(!players[id].waiting);
    ck_assert_uint_eq(ls_queue_count(queue), 0);
    ls_queue_destroy(queue);
}
