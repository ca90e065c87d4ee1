#include "builtin/sim/brain/path.h"

#include "brain_fixture.h"

#define GO ACTION("MoveTo", ", 'to': [20, 0]")
#define ROOM(gap) "[[15, " #gap "], [15, 5], [25, 5], [25, -5], [15, -5], [15, -" #gap "]]"

static const struct {
    const char *walls;
    double metres; /* of the shortest way from (10, 0), or 0 if there is none */
} courses[] = {
    {"", 10},
    {"[[15, -20], [15, 3]]", 11.7},
    {"[[8, 4], [13, 4], [13, -6], [8, -6]]", 17.6},
    {"[[25, 0.6], [25, 5], [15, 5], [15, -5], [25, -5], [25, -0.6]]", 26.5},
    {"[[12, -3], [12, 30]], [[14, 3], [14, -30]], [[16, -3], [16, 30]], [[18, 3], [18, -30]]",
     26.2},
    {"[[20.1, -5], [20.1, 5]]", 10},
    {"[[19.9, -5], [19.9, 5]]", 16.1},
    {"[[13, -4], [15, 0], [13, 4]], [[15, 0], [18, 3]], [[15, 0], [18, -1]]", 13},
    {"[[15, -20], [15, 0]], [[12, 0], [18, 0]], [[12, -1], [12, 3]]", 12.2},
    {ROOM(0.45), 10},
    {ROOM(0.35), 0},
    {ROOM(0), 0},
};

TEST_EACH(a_creature_takes_the_shortest_way_round_walls_or_fails, LS_COUNT(courses))
{
    start_with_tree(GO, "", courses[_i].walls);
    int start = ls_now(sim);
    ck_assert_str_eq(result_of(place("subject", 10, 0, 0)),
                     courses[_i].metres ? "success" : "failure");
    if (courses[_i].metres)
        ck_assert_double_eq_tol((ls_now(sim) - start) * 3.0 / LS_HZ, courses[_i].metres * 1.12,
                                courses[_i].metres * 0.17);
}

TEST_EACH(a_locked_door_bars_the_way_until_one_with_the_key_opens_it, 2)
{
    start_with_tree(NODE("sequence", "",
                         NODE("inverter", "", GO) "," ACTION("OpenDoor", ", 'range': 6") "," NODE(
                             "until_success", "", GO)),
                    _i ? ", 'bag': [{'item': 3}]" : "", ROOM(1));
    ls_entity *subject = place("subject", 10, 0, 0);
    place("locked_door", 15, 0, 0);
    ck_assert_str_eq(result_of(subject), _i ? "success" : "failure");
    ck_assert(distance_to(subject, _i ? 20 : 14, 0) <= 0.5);
}

TEST(searches_beyond_a_frames_budget_wait_for_later_frames)
{
    enum { WALKERS = 100 };
    start_with_tree(GO, "", ROOM(0));
    for (int i = 0; i < WALKERS; i++)
        place("subject", 10, i / 10.0, 0);
    step(1);
    ck_assert(LS_LIVE_ROWS(sim, key_value) > 0 && LS_LIVE_ROWS(sim, key_value) < WALKERS / 2);
    STEP_UNTIL(LS_LIVE_ROWS(sim, key_value) == WALKERS, 2);
}

/* A maze of 2 m cells, each open to the east or to the north, so all are connected unless the
 * first is `sealed`. The tree heads for that one. */
#define INTO_THE_MAZE ACTION("MoveTo", ", 'to': [11, 1]")
static void start_maze(int side, uint64_t seed, bool sealed)
{
    ls_random random = ls_random_seeded(seed);
    ls_buffer walls = {0};
    ls_print(&walls, "[[10, 0], [%d, 0], [%d, %d], [10, %d], [10, 0]]%s", 10 + 2 * side,
             10 + 2 * side, 2 * side, 2 * side, sealed ? ", [[12, 0], [12, 2], [10, 2]]" : "");
    for (int cell = 0; cell < side * side; cell++) {
        int x = 10 + cell % side * 2, y = cell / side * 2;
        bool shut_east = ls_random_below(&random, 2);
        if (cell % side < side - 1 && cell / side < side - 1)
            ls_print(&walls, ", [[%d, %d], [%d, %d]]", x + 2 * shut_east, y + 2 * !shut_east, x + 2,
                     y + 2);
    }
    start_with_tree(sealed ? NODE("until_success", "", INTO_THE_MAZE) : INTO_THE_MAZE,
                    ", 'locomotion': {'speed': 8}", ls_buffer_text(&walls));
    ls_buffer_free(&walls);
}

TEST_EACH(a_creature_finds_its_way_through_a_maze, 8)
{
    start_maze(10, _i, false);
    ck_assert_str_eq(result_of(place("subject", 29, 1, 0)), "success");
}

/* Each asks again as soon as it may, and together they ask for far more than there is. */
TEST(hopeless_searches_keep_to_the_budget_and_take_turns)
{
    enum { WALKERS = 30, FRAMES = 600 };
    start_maze(10, 1, true);
    ls_entity *walkers[WALKERS];
    for (int i = 0; i < WALKERS; i++)
        walkers[i] = place("subject", 29, 1, 0);
    int32_t budget = 0, searches = 0;
    ls_find_way(sim, walkers[0]->at, (ls_vec){LS_FIXED(11), LS_ONE},
                ls_template_of(sim, walkers[0])->radius, &(ls_vec){0}, &budget);
    for (int frame = 0; frame < FRAMES; frame++) {
        int32_t before = brain_state_of(walkers[searches % WALKERS])->lost_until;
        step(1);
        searches += brain_state_of(walkers[searches % WALKERS])->lost_until != before;
    }
    ck_assert_int_gt(-budget, 4 * LS_PATH_TESTS_PER_FRAME);
    ck_assert_int_gt(searches, WALKERS);
    ck_assert_int_le((searches - 1) * -budget, FRAMES * LS_PATH_TESTS_PER_FRAME);
}

TEST(a_search_that_is_too_hard_stops_at_its_limit)
{
    start_maze(20, 1, true);
    int32_t budget = 0;
    ck_assert(!ls_find_way(sim, (ls_vec){LS_FIXED(49), LS_FIXED(39)},
                           (ls_vec){LS_FIXED(11), LS_ONE}, LS_MILLI(400), &(ls_vec){0}, &budget));
    ck_assert_int_ge(-budget, LS_PATH_TESTS_PER_SEARCH);
    ck_assert_int_lt(-budget, LS_PATH_TESTS_PER_SEARCH + 100);
}
