#include "builtin/sim/creature/walls.h"
#include "builtin/sim/fixture.h"

/* A wall along x = 5 with a gap of 0.5 m at y = 20, and a sharp corner at (-10, 0). */
static void start_in_yard(const char *speed)
{
    char templates[200];
    snprintf(templates, sizeof templates,
             "{'runner': {'extends': 'hero', 'locomotion': {'speed': %s}}}", speed);
    write_file("templates.json", templates);
    write_world("yard",
                "'player': 'runner', 'bounds': [[-60, -60], [60, 60]], 'walls': ["
                "[[5, -60], [5, 19.75]], [[5, 20.25], [5, 60]], [[-4, 1], [-10, 0], [-4, -1]]]");
    start("yard", 1);
}

TEST_EACH(each_of_sixteen_directions_is_walked_at_the_same_speed, 16)
{
    start("empty", 1);
    held[0] = WALK(_i);
    step(30);
    ck_assert_double_eq(number_at(run("show player"), "facing"), 22.5 * _i);
    ck_assert(
        ls_within(sim->entity[0].at, ls_polar(_i * LS_MILLI(22500), LS_FIXED(6)), LS_MILLI(2)));
}

TEST(a_direction_without_the_walk_bit_moves_no_one)
{
    start("empty", 1);
    press(0, 5);
    ck_assert_int_eq(sim->entity[0].at.y | sim->entity[0].facing, 0);
}

TEST(a_jump_rises_and_falls_under_gravity_and_cannot_be_repeated_in_the_air)
{
    start("empty", 1);
    press(0, LS_INPUT_JUMP);
    press(0, LS_INPUT_JUMP);
    ck_assert_str_eq(text_at(run("show player"), "animation"), "jump");
    double top = 0;
    int frames = 4;
    for (; sim->entity[0].z > 0 && frames < 100; frames++, step(1))
        top = LS_MAX(top, metres(sim->entity[0].z));
    ck_assert_double_eq_tol(top, 7.0 * 7 / (2 * 20), 0.15);
    ck_assert_int_eq(frames, 23);
}

TEST(a_held_button_is_one_press_even_through_filled_frames)
{
    start("empty", 1);
    held[0] = LS_INPUT_JUMP;
    step(40);
    ck_assert_int_eq(sim->entity[0].z, 0);
    held[0] = 0, filled[0] = true;
    step(2);
    held[0] = LS_INPUT_JUMP, filled[0] = false;
    step(2);
    ck_assert_int_eq(sim->entity[0].z, 0);
    held[0] = 0;
    step(1);
    held[0] = LS_INPUT_JUMP, filled[0] = true; /* a late press, carried into a filled frame */
    step(1);
    ck_assert_int_gt(sim->entity[0].z, 0);
}

TEST(a_roll_goes_the_way_that_is_held)
{
    start("empty", 1);
    held[0] = WALK(4) | LS_INPUT_ROLL;
    step(1);
    held[0] = 0;
    step(30);
    ck_assert_double_eq_tol(metres(sim->entity[0].at.y), 12 * 9 / 30.0, 0.01);
}

static const char *const speeds[] = {"1", "6", "40", "300"};

TEST_EACH(a_wall_stops_a_creature_at_any_speed, LS_COUNT(speeds))
{
    start_in_yard(speeds[_i]);
    held[0] = WALK(0);
    step(200);
    ck_assert_double_eq_tol(metres(sim->entity[0].at.x), 4.6, 0.01);
    ck_assert_double_eq_tol(metres(sim->entity[0].at.y), 0, 0.01);
}

TEST(a_creature_slides_along_a_wall)
{
    start_in_yard("6");
    run("tp 4.6 0");
    held[0] = WALK(14);
    step(30);
    ck_assert_double_eq_tol(metres(sim->entity[0].at.x), 4.6, 0.01);
    ck_assert_double_eq_tol(metres(sim->entity[0].at.y), -4.243, 0.02);
}

TEST(a_gap_narrower_than_the_body_and_the_edge_of_the_world_stop_it)
{
    start_in_yard("6");
    run("tp 3 20");
    held[0] = WALK(0);
    step(60);
    ck_assert_double_lt(metres(sim->entity[0].at.x), 5);
    run("tp -58 30");
    held[0] = WALK(8);
    step(60);
    ck_assert_double_eq(metres(sim->entity[0].at.x), -60);
}

TEST_EACH(no_random_walk_gets_through_a_wall_or_a_corner, LS_COUNT(speeds))
{
    start_in_yard(speeds[_i]);
    ls_random random = ls_random_seeded(_i);
    for (int leg = 0; leg < 400; leg++) {
        if (leg % 20 == 0)
            sim->entity[0].at =
                leg % 40 ? (ls_vec){LS_FIXED(4), LS_FIXED(20)} : (ls_vec){LS_FIXED(-6), 0};
        held[0] = WALK(ls_random_below(&random, 16)) | (leg % 7 ? 0 : LS_INPUT_ROLL);
        for (int frame = 0; frame < 8; frame++) {
            step(1);
            ls_vec now = sim->entity[0].at;
            if (now.x >= LS_FIXED(5) || !ls_way_is_clear(sim, now, now, LS_MILLI(390)))
                ck_abort_msg("in a wall at %f %f", metres(now.x), metres(now.y));
        }
    }
}

TEST(a_closed_door_blocks_movement_and_sight_until_it_opens)
{
    start("empty", 1);
    ls_entity *door = ls_spawn(sim, (ls_entity){.kind = LS_GADGET});
    *LS_ATTACH(sim, barrier, door) = (ls_barrier){{LS_ONE, -LS_FIXED(5)}, {LS_ONE, LS_FIXED(5)}};
    held[0] = WALK(0);
    step(30);
    ck_assert_double_eq_tol(metres(sim->entity[0].at.x), 0.6, 0.01);
    ck_assert(!ls_line_is_clear(sim, sim->entity[0].at, (ls_vec){LS_FIXED(3), 0}));
    ls_remove(sim, door);
    ck_assert(ls_line_is_clear(sim, sim->entity[0].at, (ls_vec){LS_FIXED(3), 0}));
    step(30);
    ck_assert_double_gt(metres(sim->entity[0].at.x), 6);
}

static ls_vec random_point(ls_random *random, int32_t spread)
{
    int32_t x = (int32_t)ls_random_below(random, 2 * spread) - spread;
    return (ls_vec){x, (int32_t)ls_random_below(random, 2 * spread) - spread};
}

TEST_EACH(the_grid_of_walls_answers_as_trying_every_wall_does, 3)
{
    ls_random random = ls_random_seeded(_i);
    int32_t spread = LS_FIXED(30) << 3 * _i;
    ls_buffer world = {0};
    ls_print(&world, "'walls': [");
    for (int i = 0; i < 200; i++) {
        ls_vec from = random_point(&random, spread),
               to = ls_vec_add(from, random_point(&random, spread / 8));
        ls_print(&world, "%s[[%f, %f], [%f, %f]]", i ? "," : "", metres(from.x), metres(from.y),
                 metres(to.x), metres(to.y));
    }
    ls_print(&world, "]");
    write_world("maze", ls_buffer_text(&world));
    ls_buffer_free(&world);
    start("maze", 1);
    int blocked = 0;
    for (int i = 0; i < 2000; i++) {
        ls_vec from = random_point(&random, spread * 5 / 4),
               to = ls_vec_add(from, random_point(&random, spread / 4));
        bool clear = true;
        LS_EACH_IN(sim->pack, wall, sim->world->walls, wall) {
            clear &= !ls_segments_meet(from, to, wall->from, wall->to);
        }
        if (ls_line_is_clear(sim, from, to) != clear)
            ck_abort_msg("line %d", i);
        blocked += !clear;
    }
    ck_assert(blocked > 200 && blocked < 1800);
}

TEST(prediction_is_exact_when_no_one_interferes_and_changes_nothing)
{
    start_in_yard("6");
    const ls_game *game = ls_builtin_game();
    ls_random random = ls_random_seeded(7);
    for (int round = 0; round < 300; round++) {
        uint32_t words[6];
        for (int i = 0; i < 6; i++) {
            uint32_t button = (uint32_t)1 << ls_random_below(&random, 25);
            words[i] = WALK(round / 4 % 16) | (button & ~(uint32_t)LS_INPUT_INTERACT);
        }
        ls_pose guess, truth;
        uint64_t before = game->checksum(sim);
        ck_assert(game->predict(sim, 0, words, 6, &guess));
        ck_assert_uint_eq(game->checksum(sim), before);
        for (int i = 0; i < 6; i++) {
            held[0] = words[i];
            step(1);
        }
        ck_assert(game->predict(sim, 0, NULL, 0, &truth));
        ck_assert_int_eq(truth.x, sim->entity[0].at.x);
        ck_assert(guess.x == truth.x && guess.y == truth.y && guess.z == truth.z &&
                  guess.facing == truth.facing);
        ck_assert_str_eq(guess.animation, truth.animation);
        ck_assert_uint_eq(guess.animation_frame, truth.animation_frame);
    }
    ls_pose pose;
    ck_assert(!game->predict(sim, 1, NULL, 0, &pose));
}

TEST(the_thinnest_body_at_the_greatest_step_stays_on_its_side)
{
    start_in_yard("6");
    for (int far = 6; far <= 50; far++)
        ck_assert_int_lt(
            ls_slide(sim, (ls_vec){0, 0}, (ls_vec){LS_FIXED(far), LS_ONE}, LS_MILLI(50)).x,
            LS_FIXED(5));
}
