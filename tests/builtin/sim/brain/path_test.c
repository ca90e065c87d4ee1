#include "builtin/sim/brain/path.h"

#include "base/memory.h"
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

/* A whole search for the maze's first cell, in frames that have nothing else to do. */
typedef struct bill {
    ls_tick status;
    int32_t frames, spent, most_in_a_frame;
} bill;

static bill search_alone(const ls_entity *walker)
{
    bill all = {LS_TICK_RUNNING};
    for (; all.status == LS_TICK_RUNNING; all.frames++) {
        int32_t spent = 0;
        all.status = ls_find_way(sim, walker, (ls_vec){LS_FIXED(11), LS_ONE}, &(ls_vec){0}, &spent);
        all.spent += spent;
        all.most_in_a_frame = LS_MAX(all.most_in_a_frame, spent);
    }
    return all;
}

/* Each asks again as soon as it may, and together they ask for far more than there is. */
TEST(hopeless_searches_keep_to_the_budget_and_take_turns)
{
    enum { WALKERS = 30, FRAMES = 600 };
    start_maze(10, 1, true);
    ls_entity *walkers[WALKERS];
    for (int i = 0; i < WALKERS; i++)
        walkers[i] = place("subject", 29, 1, 0);
    int32_t cost = search_alone(walkers[0]).spent, searches = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        int32_t before = brain_state_of(walkers[searches % WALKERS])->lost_until;
        step(1);
        searches += brain_state_of(walkers[searches % WALKERS])->lost_until != before;
    }
    ck_assert_int_gt(cost, 3 * LS_PATH_SHARE_PER_FRAME);
    ck_assert_int_gt(searches, WALKERS);
    ck_assert_int_le((searches - 1) * cost, FRAMES * LS_PATH_SHARE_PER_FRAME);
}

TEST(a_search_that_is_too_hard_is_spread_over_frames_and_stops_at_its_limit)
{
    start_maze(20, 1, true);
    bill all = search_alone(place("subject", 49, 39, 0));
    ck_assert_int_eq(all.status, LS_TICK_FAILURE);
    ck_assert_int_le(all.most_in_a_frame, LS_PATH_SHARE_PER_FRAME * 5 / 4);
    ck_assert(all.frames > 5 && all.frames < 20);
    ck_assert_int_eq(LS_LIVE_ROWS(sim, path_corner), 0);
}

TEST(a_snapshot_in_the_middle_of_a_search_goes_on_alike)
{
    const ls_game *game = ls_builtin_game();
    start_maze(10, 3, false);
    const ls_entity *subject = place("subject", 29, 1, 0);
    ls_sim *twin = create_match("field", 1, 1);
    ls_buffer snapshot = {0};
    int searching = 0;
    for (int frame = 0; frame < 100; frame++) {
        searching += LS_LIVE_ROWS(sim, path_search);
        ls_buffer_clear(&snapshot);
        game->save(sim, ls_buffer_sink(&snapshot));
        ck_assert(game->load(twin, ls_buffer_bytes(&snapshot)));
        game->step(twin, &(ls_frame){ls_now(sim) + 1, 1, held, filled});
        step(1);
        ck_assert_uint_eq(game->checksum(twin), game->checksum(sim));
    }
    ck_assert_int_gt(searching, 2);
    ck_assert_str_eq(result_of(subject), "success");
    game->destroy(twin);
    ls_buffer_free(&snapshot);
}

TEST(a_search_whose_walker_has_gone_is_forgotten)
{
    start_maze(20, 1, true);
    ls_entity *walker = place("subject", 49, 39, 0);
    STEP_UNTIL(LS_LIVE_ROWS(sim, path_search), 1);
    ls_remove(sim, walker);
    step(3);
    ck_assert_int_eq(LS_LIVE_ROWS(sim, path_search) + LS_LIVE_ROWS(sim, path_wall), 0);
}

/* The sanitizers are the judge of "harmless", and so is the next snapshot, which must load. */
TEST(whatever_a_snapshot_may_say_of_a_search_is_harmless)
{
    const ls_game *game = ls_builtin_game();
    start_maze(20, 1, true);
    for (int i = 0; i < 20; i++)
        place("subject", 49, 39, 0);
    ls_random dice = ls_random_seeded(5);
    ls_buffer snapshot = {0};
    for (int frame = 0; frame < 300; frame++) {
        for (uint32_t edits = ls_random_below(&dice, 8); edits > 0; edits--)
            forge_a_field(LS_STATE_path_search + ls_random_below(&dice, 3), &dice);
        step(1);
        ls_buffer_clear(&snapshot);
        game->save(sim, ls_buffer_sink(&snapshot));
        ck_assert_msg(game->load(sim, ls_buffer_bytes(&snapshot)), "frame %d does not load", frame);
    }
    ls_buffer_free(&snapshot);
}
