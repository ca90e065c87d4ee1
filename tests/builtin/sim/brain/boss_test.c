/* Phases, health triggers and the choice of skills. */
#include "brain_fixture.h"
#include "builtin/sim/brain/brain.h"

#define ADD(amount) "{'class': 'AddToKey', 'key': 'tally', 'value': " #amount "}"
#define SAY(text) "{'class': 'Talk', 'text': '" text "'}"
#define IDLE "{'type': 'leaf', 'script': 'R'}"

static ls_entity *lone_boss(void)
{
    start_field("");
    return place("boss", 100, 0, 0);
}

TEST(the_boss_calls_two_minions_strictly_below_three_quarters_and_once)
{
    ls_entity *boss = lone_boss();
    run("damage %d 250", boss->guid);
    ck_assert_int_eq(count_of("minion"), 0);
    run("damage %d 1", boss->guid);
    ck_assert_int_eq(count_of("minion"), 2);
    set_health(boss, 1000);
    set_health(boss, 700);
    ck_assert_int_eq(count_of("minion"), 2);
}

static int frames_of_a_cleave(ls_entity *boss)
{
    put(boss, 2, 0);
    memset(&creature_of(boss)->ready[LS_SLOT_SKILL], 1, LS_SKILLS * sizeof(int32_t));
    STEP_UNTIL(!*move_of(boss), 3);
    STEP_UNTIL(strcmp(move_of(boss), "cleave") == 0, 3);
    int start = ls_now(sim) - 1;
    STEP_UNTIL(!*move_of(boss), 3);
    return ls_now(sim) - start;
}

TEST(below_half_the_boss_attacks_one_and_a_half_times_as_fast)
{
    ls_entity *boss = lone_boss();
    set_health(boss, 500);
    int slow = frames_of_a_cleave(boss);
    set_health(boss, 499);
    ck_assert_int_eq(slow, 41);
    ck_assert_int_eq(frames_of_a_cleave(boss), 28);
}

TEST(below_a_quarter_the_boss_shields_itself_and_heals_a_tenth_over_ten_seconds)
{
    ls_entity *boss = lone_boss();
    set_health(boss, 250);
    ck_assert_int_eq(creature_of(boss)->shield, 0);
    set_health(boss, 200);
    ck_assert_int_eq(creature_of(boss)->shield, 100);
    step(LS_SECONDS(5));
    ck_assert_int_eq(creature_of(boss)->health, 250);
    step(LS_SECONDS(5) - 1);
    ck_assert_int_eq(creature_of(boss)->health, 299);
    step(60);
    ck_assert_int_eq(creature_of(boss)->health, 300);
}

TEST(the_boss_has_a_tree_for_each_phase_and_never_goes_back)
{
    static const struct {
        int health;
        const char *tree;
    } fight[] = {{600, "boss_duels"},
                 {599, "boss_presses"},
                 {300, "boss_presses"},
                 {299, "boss_rages"},
                 {900, "boss_rages"}};
    ls_entity *boss = lone_boss();
    for (size_t i = 0; i < LS_COUNT(fight); i++) {
        set_health(boss, fight[i].health);
        ck_assert_str_eq(text_at(tree_of(boss), "tree"), fight[i].tree);
    }
}

TEST(one_blow_fires_triggers_highest_first_and_passes_through_each_phase)
{
    start_with_tree(
        IDLE,
        ", 'brain': {'triggers': [{'below': 20, 'do': [" SAY("t20") "]}, {'below': 80, 'do': [" SAY(
            "t80") "]}],"
                   "'phases': [{'enter': [" SAY("in1") "], 'exit': [" SAY(
                       "out1") "]}, {'below': "
                               "60, 'enter': "
                               "[" SAY("in2") "]"
                                              ","
                                              " "
                                              "'"
                                              "e"
                                              "x"
                                              "i"
                                              "t"
                                              "'"
                                              ":"
                                              " "
                                              "[" SAY("out2") "]}, {'below': 30, 'enter': [" SAY(
                                                  "in3") "]}]}",
        "");
    run("damage %d 90", place("subject", 50, 0, 0)->guid);
    ck_assert_str_eq(cues_of(0),
                     "say:in1 say:t80 say:t20 say:out1 say:in2 phase:2 say:out2 say:in3 phase:3");
}

TEST(a_trigger_may_fire_on_each_fall_but_not_on_a_killing_blow)
{
    start_with_tree(
        IDLE, ", 'brain': {'triggers': [{'below': 50, 'once': false, 'do': [" ADD(1) "]}]}", "");
    ls_entity *subject = place("subject", 50, 0, 0);
    static const int healths[] = {49, 40, 50, 49, 80};
    for (size_t i = 0; i < LS_COUNT(healths); i++)
        set_health(subject, healths[i]);
    run("damage %d 80", subject->guid);
    ck_assert_int_eq(number_at(tree_of(subject), "keys.tally"), 2);
}

TEST(a_change_of_phase_halts_the_old_tree)
{
    start_with_tree(ACTION("HoldTurn", ""),
                    ", 'brain': {'phases': [{'below': 50, 'tree': " IDLE "}]}", "");
    ls_entity *subject = place("subject", 5, 0, 180);
    creature_of(subject)->target = player()->id;
    step(1);
    ck_assert_int_eq(sim->attack_turns[0].attackers, 1);
    set_health(subject, 49);
    ck_assert_int_eq(sim->attack_turns[0].attackers, 0);
}

TEST(a_boss_that_is_loaded_wounded_keeps_its_gains_and_calls_no_more_minions)
{
    ls_entity *boss = lone_boss();
    creature_of(boss)->health = 400;
    ls_brain_accept_health(sim, boss);
    step(1);
    ck_assert_int_eq(count_of("minion"), 0);
    ck_assert_int_eq(creature_of(boss)->haste, 50);
    ck_assert_str_eq(text_at(tree_of(boss), "tree"), "boss_presses");
}

/* The rush scores 75, and a fireball 10 a metre and up to 20 for the target's wounds. */
static const struct {
    double distance;
    int boss_health, player_health;
    const char *move;
} choices[] = {
    {4.99, 1000, 100000, ""},    {5, 1000, 100000, "fireball"},  {15, 1000, 100000, "fireball"},
    {15.01, 1000, 100000, ""},   {3, 500, 100000, "cleave"},     {3, 499, 100000, "quake"},
    {7.4, 499, 100000, "rush"},  {7.6, 499, 100000, "fireball"}, {6, 499, 26000, "rush"},
    {6, 499, 24000, "fireball"},
};

TEST_EACH(the_boss_takes_the_best_skill_that_is_in_range, LS_COUNT(choices))
{
    ls_entity *boss = lone_boss();
    set_health(boss, choices[_i].boss_health);
    put(boss, choices[_i].distance, 0);
    creature_of(player())->health = choices[_i].player_health;
    creature_of(boss)->target = player()->id;
    step(1);
    ck_assert_str_eq(move_of(boss), choices[_i].move);
}

TEST(a_fireball_is_ready_again_after_three_seconds)
{
    start_with_tree(NODE("repeat", "", NODE("force_success", "", ACTION("CastSpell", ""))),
                    ", 'brain': {'skills': [{'move': 'fireball'}]}", "");
    ls_entity *subject = place("subject", 10, 0, 180);
    STEP_UNTIL(*move_of(subject), 1);
    int first = ls_now(sim);
    STEP_UNTIL(!*move_of(subject), 2);
    STEP_UNTIL(*move_of(subject), 3);
    ck_assert_int_eq(ls_now(sim) - first, LS_SECONDS(3));
    ck_assert_int_eq(creature_of(player())->health, 100000 - 15);
}

TEST(creatures_that_summon_their_own_kind_cannot_hang_a_frame)
{
    write_file("templates.json", "{'rabbit': {'health': {}, 'brain': {'tree': " ACTION(
                                     "Summon", ", 'template': 'rabbit', 'count': 100") "}}}");
    start("empty", 1);
    place("rabbit", 50, 0, 0);
    step(2);
    ck_assert_int_eq(count_of("rabbit"), 1 + 2 * 128);
}
