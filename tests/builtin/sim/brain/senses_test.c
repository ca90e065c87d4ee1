/* The wolf, the guard, the villager and the golem. */
#include "brain_fixture.h"

#define STILL(senses)                                     \
    ", 'sentry': {'extends': 'guard', 'senses': {" senses \
    "}, 'brain': {'tree': {'type': 'leaf', 'script': 'R'}}}"

static const char *alert_of(const ls_entity *entity)
{
    return text_at(tree_of(entity), "alert");
}

TEST(a_wolf_chases_and_bites)
{
    start_field("");
    ls_entity *wolf = place("wolf", 9, 0, 0);
    STEP_UNTIL(creature_of(player())->health == 100000 - 5, 4);
    ck_assert(between(wolf, player()) <= 1.4 && ls_in_combat(sim, player()));
    const cJSON *seen = json_at(view_of(LS_NO_SEAT), "entities.1");
    ck_assert_str_eq(text_at(seen, "alert"), "combat");
    ck_assert_contains(column_of(seen, "tree.running", "class"), "Attack");
}

TEST(a_patrol_arrives_within_half_a_metre_looks_waits_and_succeeds)
{
    start_with_tree(
        NODE("repeat", ", 'times': 3", ACTION("Patrol", "")),
        ", 'brain': {'patrol': [{'at': [55, 0], 'wait': 2, 'look': 90}, {'offset': [0, 4]}]}", "");
    ls_entity *subject = place("subject", 50, 0, 0);
    STEP_UNTIL(subject->facing == LS_DEGREES(90), 5);
    int arrival = ls_now(sim);
    ck_assert_double_eq_tol(distance_to(subject, 55, 0), 0.47, 0.031);
    STEP_UNTIL(brain_state_of(subject)->stop == 1, 5);
    ck_assert_int_eq(ls_now(sim) - arrival, LS_SECONDS(2));
    STEP_UNTIL(distance_to(subject, 50, 4) <= 0.5, 5);
    ck_assert_str_eq(result_of(subject), "success");
    ck_assert(distance_to(subject, 55, 0) <= 0.5);
}

TEST(suspicion_rises_by_ten_and_after_five_seconds_falls_by_five)
{
    start_field_with(STILL(""), "");
    ls_entity *sentry = place("sentry", 10, 0, 180);
    STEP_UNTIL(brain_state_of(sentry)->suspicion > 0, 0.2);
    for (int wanted = 10; wanted <= 120; wanted += 10) {
        ck_assert_int_eq(brain_state_of(sentry)->suspicion, LS_MIN(wanted, 100));
        ck_assert_str_eq(alert_of(sentry), wanted >= 100  ? "combat"
                                           : wanted >= 60 ? "alert"
                                           : wanted >= 20 ? "suspicious"
                                                          : "calm");
        ck_assert_uint_eq(creature_of(sentry)->target, wanted >= 100 ? player()->id : 0);
        step(6);
    }
    put(player(), -100, 0);
    step(LS_SECONDS(5) - 1);
    for (int wanted = 100; wanted >= -10; wanted -= 5) {
        ck_assert_int_eq(brain_state_of(sentry)->suspicion, LS_MAX(wanted, 0));
        step(wanted == 100 ? 1 : 6);
    }
    ck_assert_uint_eq(creature_of(sentry)->target, 0);
}

static const struct {
    double x, y;
    const char *walls;
    bool seen;
} sights[] = {
    {62, 0, "", true},    {62.01, 0, "", false}, {51, 2.7, "", true},
    {51, 2.8, "", false}, {49, 0, "", false},    {55, 0, "[[52, -1], [52, 1]]", false},
};

TEST_EACH(sight_has_a_range_and_an_angle_and_stops_at_walls, LS_COUNT(sights))
{
    start_field_with(STILL(""), sights[_i].walls);
    ls_entity *sentry = place("sentry", 50, 0, 0);
    put(player(), sights[_i].x, sights[_i].y);
    step(6);
    ck_assert_int_eq(brain_state_of(sentry)->suspicion, sights[_i].seen ? 10 : 0);
}

TEST(a_guard_looks_into_a_sound_in_earshot_and_goes_back)
{
    start_field("");
    ls_entity *guard = place("guard", 100, 0, 0), *far_guard = place("guard", 140, 0, 0);
    make_noise(110, 0, 10);
    step(7);
    ck_assert_int_eq(brain_state_of(guard)->suspicion, 10);
    ck_assert_int_eq(brain_state_of(far_guard)->suspicion, 0);
    STEP_UNTIL(distance_to(guard, 110, 0) <= 1, 5);
    STEP_UNTIL(is_running(guard, "look_around"), 0.1);
    STEP_UNTIL(is_running(guard, "Patrol"), 4);
    STEP_UNTIL(distance_to(guard, 100, 0) <= 0.5, 10);
}

/* The gap looks wide enough from afar, so it tries again and again. */
TEST(a_guard_gives_up_on_a_sound_that_it_cannot_get_to)
{
    start_field("[[55, 0.35], [55, 5], [65, 5], [65, -5], [55, -5], [55, -0.35]]");
    ls_entity *guard = place("guard", 50, 0, 0);
    make_noise(60, 0, 20);
    STEP_UNTIL(is_running(guard, "search"), 1);
    STEP_UNTIL(is_running(guard, "Patrol"), 31);
    ck_assert(!brain_state_of(guard)->has_clue);
}

TEST(a_guard_searches_where_it_last_saw_its_target_and_goes_back)
{
    start_field("");
    ls_entity *guard = place("guard", 10, 0, 180);
    STEP_UNTIL(creature_of(guard)->target, 2.1);
    put(player(), -200, 0);
    STEP_UNTIL(is_running(guard, "look_around"), 5);
    ck_assert(distance_to(guard, 0, 0) <= 1);
    STEP_UNTIL(distance_to(guard, 10, 0) <= 0.5, 15);
    STEP_UNTIL(strcmp(alert_of(guard), "calm") == 0, 5);
}

TEST(a_guard_struck_from_behind_fights_at_once_and_drinks_when_low)
{
    start_field("");
    ls_entity *guard = place("guard", 1.5, 0, 0);
    press(0, LS_INPUT_ATTACK);
    step(4);
    ck_assert_uint_eq(creature_of(guard)->target, player()->id);
    set_health(guard, 17);
    STEP_UNTIL(creature_of(guard)->health == 17 + 24, 3);
}

TEST(a_villager_keeps_its_routine_and_shelters_from_rain)
{
    start("empty", 1);
    ls_entity *villager = place("villager", 20, 0, 0);
    run("time 13:00");
    STEP_UNTIL(distance_to(villager, 20, 5) <= 0.5, 4);
    run("weather rain");
    STEP_UNTIL(distance_to(villager, 20, 0) <= 0.5, 4);
    run("weather clear");
    STEP_UNTIL(distance_to(villager, 20, 5) <= 0.5, 4);
    run("time 02:00");
    STEP_UNTIL(distance_to(villager, 20, 0) <= 0.5, 4);
}

TEST_EACH(a_villager_turns_and_talks_by_the_hour, 2)
{
    start("empty", 1);
    ls_entity *villager = place("villager", 2, 0, 0);
    run("time %s", _i ? "23:00" : "09:00");
    press(0, LS_INPUT_INTERACT);
    ck_assert_int_eq(villager->facing, LS_HALF_TURN);
    ck_assert_contains(cues_of(0), _i ? "say:It is late" : "say:Good day");
    STEP_UNTIL(is_running(villager, "Routine"), 3.2);
}

TEST(a_villager_flees_from_a_fight_and_returns)
{
    start_field("");
    ls_entity *villager = place("villager", -6, 0, 0);
    place("dummy", 1.5, 0, 0);
    step(30);
    ck_assert(distance_to(villager, -6, 0) < 2);
    press(0, LS_INPUT_ATTACK);
    STEP_UNTIL(distance_to(villager, 0, 0) >= 15, 4);
    STEP_UNTIL(fabs(metres(villager->at.x) + 6) <= 0.5, 12);
}

TEST(a_golem_sleeps_until_a_handler_gives_it_a_target)
{
    start_field("");
    ls_entity *golem = place("golem", 5, 0, 180);
    step(90);
    ck_assert(distance_to(golem, 5, 0) == 0);
    raise_event("miner_nearby", player(), NULL);
    STEP_UNTIL(creature_of(player())->health < 100000, 4);
}

TEST(a_tree_drives_a_players_template_but_never_a_player)
{
    write_file("templates.json", "{'hero': {'extends': 'wolf'}, 'twin': {'extends': 'duelist', "
                                 "'combat': {'attack': 'slash'}}}");
    start("empty", 1);
    ck_assert_contains(text_at(try_as(0, "show tree %d", player()->guid), "error"), "runs no tree");
    place("twin", 5, 0, 0);
    STEP_UNTIL(creature_of(player())->health == 40 - 8, 4);
    ck_assert(distance_to(player(), 0, 0) < 0.3);
}
