/* Each leaf, on a creature 5 m from the player, and the blackboard. */
#include "brain_fixture.h"
#include "builtin/sim/interact/interact.h"

#define SEQUENCE(children) NODE("sequence", "", children)
/* Long enough for its senses to be updated. */
#define AFTER_A_LOOK(child) NODE("delay", ", 'seconds': 0.2", child)
#define SET(key, value) ACTION("SetKey", ", 'key': '" key "', 'value': " value)
#define IS(key, value) CONDITION("KeyIs", ", 'key': '" key "', 'value': " value)
#define ARROWS ", 'bag': [{'item': 4, 'count': 2}]"
#define WALL "[[2, -9], [2, 9]]"

static const struct {
    const char *tree;
    bool succeeds;
    const char *template, *walls;
} trials[] = {
    {CONDITION("PlayerInSight", ""), true},
    {CONDITION("PlayerInSight", ", 'range': 4.99"), false},
    {CONDITION("PlayerInSight", ""), false, .walls = WALL},
    {SEQUENCE(ACTION("Turn", ", 'degrees': 90") "," CONDITION("PlayerInSight", "")), false},
    {CONDITION("IsEnemyInRange", ""), true},
    {CONDITION("IsEnemyInRange", ", 'range': 4.99"), false},
    {CONDITION("IsEnemyInRange", ""), false, ", 'combat': {'faction': 'villagers'}"},
    {AFTER_A_LOOK(CONDITION("InAttackRange", "")), false},
    {AFTER_A_LOOK(CONDITION("InAttackRange", ", 'range': 5")), true},
    {AFTER_A_LOOK(SEQUENCE(ACTION("ChasePlayer", "") "," CONDITION(
         "InAttackRange", "") "," CONDITION("HasTarget", ""))),
     true},
    {AFTER_A_LOOK(CONDITION("HasTarget", "")), false},
    {AFTER_A_LOOK(ACTION("Attack", "")), false},
    {ACTION("ChasePlayer", ""), false, .walls = WALL},
    {CONDITION("HasAmmo", ", 'item': 4, 'count': 2"), true, ARROWS},
    {CONDITION("HasAmmo", ", 'item': 4, 'count': 3"), false, ARROWS},
    {CONDITION("HasAmmo", ""), false, ", 'combat': {'attack': 'shoot'}"},
    {AFTER_A_LOOK(SEQUENCE(ACTION("Attack", "") "," ACTION("Attack", "") "," NODE(
         "inverter", "", CONDITION("HasAmmo", "")))),
     true, ARROWS ", 'combat': {'attack': 'shoot'}"},
    {CONDITION("AlertAtLeast", ", 'level': 'suspicious'"), false},
    {AFTER_A_LOOK(CONDITION("AlertAtLeast", ", 'level': 'alert'")), true,
     ", 'senses': {'gain': 60}"},
    {CONDITION("TimeBetween", ", 'from': '00:00', 'to': '24:00'"), true},
    {CONDITION("TimeBetween", ", 'from': '01:00', 'to': '01:01'"), false},
    {CONDITION("WeatherIs", ", 'weather': 'rain'"), false},
    {SEQUENCE(ACTION("MoveTo", ", 'to': [9, 3]") "," CONDITION("IsNear",
                                                               ", 'to': [9, 3], 'range': 0.5")),
     true},
    {ACTION("MoveTo", ", 'to': [600, 0]"), false, ", 'locomotion': {'speed': 100}"},
    {ACTION("MoveTo", ", 'to': '$spot'"), false},
    {AFTER_A_LOOK(SEQUENCE(SET("spot", "'$seen'") "," ACTION(
         "Flee", ", 'from': '$spot'") "," CONDITION("IsNear", ", 'to': [10, 0], 'range': 0.11"))),
     true},
    {ACTION("Flee", ", 'from': [4, 0]"), true, .walls = "[[6, -3], [6, 3]]"},
    {ACTION("Patrol", ""), false},
    {CONDITION("HasSkill", ", 'move': 'fireball'"), true},
    {CONDITION("HasSkill", ", 'move': 'fireball'"), false,
     ", 'brain': {'skills': [{'move': 'fireball', 'locked': true}]}"},
    {ACTION("UseItem", ", 'item': 2"), false},
    {ACTION("PickupItem", ""), false},
    {ACTION("OpenDoor", ""), false},
    {AFTER_A_LOOK(ACTION("CastSpell", ", 'move': 'quake'")), false},
    {CONDITION("HasKey", ", 'key': 'tally'"), false},
    {SEQUENCE(SET("tally", "0") "," CONDITION("HasKey", ", 'key': 'tally'")), true},
    {SEQUENCE(SET("tally", "2") "," ACTION("RemoveKey", ", 'key': 'tally'") "," CONDITION(
         "HasKey", ", 'key': 'tally'")),
     false},
    {SEQUENCE(
         SET("tally", "1.5") "," ACTION("AddToKey", ", 'key': 'tally'") "," IS("tally", "2.5")),
     true},
    {SEQUENCE(SET("tally", "1.5") "," IS("tally", "2")), false},
    {SEQUENCE(SET("tally", "4") "," CONDITION("IsEnemyInRange", ", 'range': '$tally'")), false},
    {CONDITION("IsEnemyInRange", ", 'range': '$tally'"), true},
    {SEQUENCE(SET("friend", "'$self'") "," IS("friend", "'$self'")), true},
    {CONDITION("KeyAtLeast", ", 'key': 'health', 'value': 100"), true},
    {CONDITION("KeyAtLeast", ", 'key': 'health', 'value': 100.1"), false},
    {SET("ours", "1"), false},
};

static ls_entity *subject_with(const char *tree, const char *template, const char *walls)
{
    start_with_tree(tree, template ? template : "", walls ? walls : "");
    return place("subject", 5, 0, 180);
}

TEST_EACH(a_leaf_gives_its_result, LS_COUNT(trials))
{
    ls_entity *subject = subject_with(trials[_i].tree, trials[_i].template, trials[_i].walls);
    ck_assert_str_eq(result_of(subject), trials[_i].succeeds ? "success" : "failure");
}

TEST_EACH(health_is_low_strictly_below_thirty_percent, 2)
{
    ls_entity *subject = subject_with(CONDITION("IsHealthLow", ""), NULL, NULL);
    set_health(subject, 30 - _i);
    ck_assert_str_eq(result_of(subject), _i ? "success" : "failure");
}

TEST(a_block_stops_a_blow_from_the_front_for_as_long_as_it_lasts)
{
    ls_entity *subject = subject_with(ACTION("Block", ", 'target': [0, 0]"), NULL, NULL);
    put(subject, 1.5, 0);
    subject->facing = 0;
    press(0, LS_INPUT_ATTACK);
    ck_assert_str_eq(result_of(subject), "success");
    ck_assert_int_eq(creature_of(subject)->health, 100);
    ck_assert_int_eq(creature_of(subject)->action, LS_FREE);
}

TEST(a_dodge_rolls_away_from_a_coming_blow)
{
    ls_entity *subject = subject_with(
        NODE("until_success", "", SEQUENCE(CONDITION("IsAttacking", "") "," ACTION("Dodge", ""))),
        NULL, NULL);
    put(subject, 1.5, 0);
    step(30);
    ck_assert(distance_to(subject, 1.5, 0) == 0);
    press(0, LS_INPUT_ATTACK);
    ck_assert_str_eq(result_of(subject), "success");
    ck_assert(creature_of(subject)->health == 100 && distance_to(subject, 4.5, 0) < 0.01);
}

TEST(a_follower_keeps_up)
{
    ls_entity *subject =
        subject_with(AFTER_A_LOOK(ACTION("Follow", ", 'target': '$seen'")), NULL, NULL);
    step(60);
    put(player(), -4, 1);
    step(60);
    ck_assert_double_eq_tol(between(subject, player()), 1.95, 0.051);
    ck_assert(is_running(subject, "Follow"));
}

TEST(an_item_is_fetched_and_then_used_up)
{
    ls_entity *subject = subject_with(SEQUENCE(ACTION("PickupItem", ", 'item': 5") "," ACTION(
                                          "UseItem", ", 'item': 5, 'heal': 20, 'move': 'drink'")),
                                      NULL, NULL);
    ls_drop_to_ground(sim, ls_pack_numbered(sim->pack, LS_PACK_drop, 3), (ls_vec){LS_FIXED(12), 0},
                      0, NULL);
    set_health(subject, 50);
    ck_assert_str_eq(result_of(subject), "success");
    ck_assert(distance_to(subject, 12, 0) < 2.1 && LS_LIVE_ROWS(sim, loot) == 0);
    ck_assert_int_eq(creature_of(subject)->health, 70);
}

TEST(a_raised_sound_carries_as_far_as_its_value)
{
    subject_with(ACTION("RaiseEvent", ", 'event': 'sound', 'value': 20"), NULL, NULL);
    ls_entity *near = place("guard", 24, 0, 0), *far = place("guard", 26, 0, 0);
    step(1);
    ck_assert(brain_state_of(near)->has_clue && !brain_state_of(far)->has_clue);
}

TEST(a_raised_event_reaches_handlers)
{
    subject_with(ACTION("RaiseEvent", ", 'event': 'miner_nearby'"), NULL, NULL);
    ls_entity *golem = place("golem", 10, 0, 0);
    step(1);
    ck_assert_uint_eq(creature_of(golem)->target, sim->entity[1].id);
}

#define COUNT(key) ACTION("AddToKey", ", 'key': '" key "'")

TEST(keys_belong_to_a_creature_a_squad_or_the_world_and_temporary_ones_to_one_run)
{
    ls_entity *first = subject_with(
        SEQUENCE(COUNT("tally") "," COUNT("ours") "," COUNT("everyones") "," COUNT(
            "scrap") ", {'type': 'wait', 'seconds': 1}"),
        ", 'brain': {'squad': 'a'}}, 'other': {'extends': 'subject', 'brain': {'squad': 'b'}",
        NULL);
    place("subject", 50, 0, 0);
    place("other", 50, 0, 0);
    step(1);
    ck_assert_int_eq(number_at(tree_of(first), "keys.scrap"), 1);
    step(30);
    ck_assert_int_eq(number_at(tree_of(first), "keys.tally"), 1);
    ck_assert_int_eq(number_at(tree_of(first), "keys.ours"), 2);
    ck_assert_int_eq(number_at(tree_of(first), "keys.everyones"), 3);
    ck_assert_ptr_null(json_at(tree_of(first), "keys.scrap"));
    ls_remove(sim, first);
    ck_assert_ptr_null(json_at(tree_of(place("subject", 50, 0, 0)), "keys.tally"));
}

TEST(a_shared_temporary_key_lasts_until_the_tree_that_set_it_finishes)
{
    ls_entity *subject = subject_with(
        SEQUENCE(COUNT("flare") ", {'type': 'wait', 'seconds': 1}"),
        "}, 'other': {'extends': 'plain', 'brain': {'tree': {'type': 'leaf', 'script': 'S'}}",
        NULL);
    place("other", 50, 0, 0);
    step(30);
    ck_assert_int_eq(number_at(tree_of(subject), "keys.flare"), 1);
    step(1);
    ck_assert_ptr_null(json_at(tree_of(subject), "keys.flare"));
}
