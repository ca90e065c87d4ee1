/* Surrounding, squads and tasks. */
#include "brain_fixture.h"

enum { WOLVES = 6 };

static void place_wolves(ls_entity **wolves)
{
    for (int i = 0; i < WOLVES; i++)
        wolves[i] = place("wolf", 6 + i / 2.0, i / 3.0, 180);
}

TEST(at_most_two_attack_at_once_a_second_apart_and_all_get_a_turn)
{
    start_field_with(
        ", 'wolf': {'health': {}, 'locomotion': {}, 'senses': {'gain': 100},"
        "'combat': {'faction': 'monsters', 'attack': 'quake'}, 'brain': {'tree': 'wolf'}}",
        "");
    ls_entity *wolves[WOLVES];
    place_wolves(wolves);
    for (int i = 0; i < WOLVES; i++)
        creature_of(wolves[i])->haste = -30; /* so that three blows a second apart would overlap */
    int last_start = -LS_HZ, most = 0, starts[WOLVES] = {0};
    for (int frame = 0; frame < LS_SECONDS(20); frame++) {
        step(1);
        int attacking = 0;
        for (int i = 0; i < WOLVES; i++) {
            attacking += *move_of(wolves[i]) != '\0';
            if (!*move_of(wolves[i]) || creature_of(wolves[i])->clock > 100)
                continue;
            ck_assert_int_ge(frame - last_start, LS_SECONDS(1));
            last_start = frame;
            starts[i]++;
        }
        most = LS_MAX(most, attacking);
    }
    ck_assert_int_eq(most, 2);
    for (int i = 0; i < WOLVES; i++)
        ck_assert_int_ge(starts[i], 1);
}

TEST(those_who_wait_spread_evenly_on_a_ring_of_three_metres)
{
    start_field("");
    ls_entity *wolves[WOLVES];
    place_wolves(wolves);
    LS_ATTACH(sim, attack_turns, player())->next_turn = LS_SECONDS(1000);
    step(LS_SECONDS(5));
    for (int i = 0; i < WOLVES; i++) {
        double nearest = 99;
        for (int other = 0; other < WOLVES; other++)
            nearest = other == i ? nearest : fmin(nearest, between(wolves[i], wolves[other]));
        ck_assert_double_eq_tol(between(wolves[i], player()), 3, 0.21);
        ck_assert_double_eq_tol(nearest, 3, 0.41); /* the side of a hexagon */
        ck_assert(ls_in_arc(wolves[i]->at, wolves[i]->facing, LS_DEGREES(2), player()->at));
    }
}

TEST_EACH(a_turn_is_given_back_when_its_holder_dies_goes_sleeps_or_is_halted, 4)
{
    start_field("");
    ls_entity *wolf = place("wolf", 3.5, 0, 180);
    STEP_UNTIL(sim->attack_turns[0].attackers == 1, 1);
    if (_i == 0)
        ls_damage(sim, wolf, NULL, 1000);
    else if (_i == 1)
        ls_remove(sim, wolf);
    else if (_i == 2)
        wolf->asleep = true;
    else
        creature_of(wolf)->target = 0;
    step(1);
    ck_assert_int_eq(sim->attack_turns[0].attackers, 0);
}

static ls_entity *healer, *archer, *tank, *leader;

/* Only the leader faces the origin. */
static void muster(void)
{
    start_field("");
    healer = place("bandit_healer", 108, 5, 0);
    archer = place("bandit_archer", 110, 0, 0);
    tank = place("bandit_tank", 95, -5, 0);
    leader = place("bandit_leader", 100, 0, 180);
    step(LS_SECONDS(5));
}

static void assert_behind_leader(void)
{
    double x = metres(leader->at.x), y = metres(leader->at.y), pace = sqrt(2);
    double back = leader->facing == LS_HALF_TURN ? pace : -pace;
    ck_assert(distance_to(healer, x + back, y - back) <= 0.31);
    ck_assert(distance_to(archer, x + back, y + back) <= 0.31);
    ck_assert(distance_to(tank, x + 2 * back, y - 2 * back) <= 0.31);
}

TEST(out_of_combat_a_squad_keeps_formation_on_its_leader)
{
    muster();
    assert_behind_leader();
    put(leader, 110, 0);
    brain_state_of(leader)->home = leader->at;
    leader->facing = 0;
    step(LS_SECONDS(4));
    assert_behind_leader();
}

TEST(the_leader_marks_one_target_for_all)
{
    muster();
    put(player(), 88.1, 0);
    STEP_UNTIL(creature_of(leader)->target, 3);
    step(12);
    ck_assert_int_eq(number_at(tree_of(tank), "keys.mark"), player()->guid);
    ck_assert(creature_of(tank)->target == player()->id &&
              creature_of(healer)->target == player()->id);
    STEP_UNTIL(strcmp(move_of(archer), "shoot") == 0, 5);
    put(player(), -400, 0);
    step(LS_SECONDS(20));
    ck_assert(!ls_in_combat(sim, player()) && is_running(tank, "formation"));
}

TEST(support_heals_the_hurt_while_the_tank_covers_them)
{
    muster();
    put(player(), 94, 0);
    STEP_UNTIL(creature_of(archer)->target, 3);
    creature_of(healer)->ready[LS_SLOT_SKILL] = ls_now(sim) + LS_SECONDS(4);
    set_health(archer, 10);
    STEP_UNTIL(is_running(tank, "cover") && creature_of(tank)->action == LS_GUARDING, 4);
    ck_assert(between(tank, archer) <= 2.2);
    STEP_UNTIL(creature_of(archer)->health == 30, 6);
    STEP_UNTIL(!is_running(tank, "cover"), 1.5);
}

TEST(a_dead_leader_is_replaced_and_heavy_losses_bring_a_retreat)
{
    muster();
    put(player(), 94, 0);
    STEP_UNTIL(creature_of(archer)->target, 3);
    run("damage %d 999", leader->guid);
    step(12);
    ck_assert_int_eq(number_at(tree_of(archer), "keys.leader"), tank->guid);
    ck_assert(!is_running(archer, "Flee"));
    run("damage %d 999", healer->guid);
    STEP_UNTIL(is_running(archer, "Flee") && is_running(tank, "Flee"), 0.5);
    ck_assert_contains(cues_of(0), "say:Fall back!");
    STEP_UNTIL(between(tank, player()) > 18, 6);
    STEP_UNTIL(!json_at(tree_of(tank), "keys.retreat"), 6);
}

TEST(a_squad_sends_one_member_to_look_into_a_sound)
{
    muster();
    make_noise(100, 15, 30);
    STEP_UNTIL(distance_to(archer, 100, 15) <= 1, 6);
    ck_assert(between(tank, leader) < 5);
    STEP_UNTIL(LS_LIVE_ROWS(sim, task) == 0, 4);
    STEP_UNTIL(is_running(archer, "formation"), 0.1);
}

#define POST(kind, x, rest) ACTION("PostTask", ", 'kind': '" kind "', 'target': [" #x ", 0]" rest)
#define WORKERS                                                                                   \
    ", 'brain': {'squad': 's', 'suits': []}}, 'idler': {'extends': 'subject', 'brain': {'tree': " \
    "{'type': 'leaf', 'script': 'R'}}},"                                                          \
    "'expert': {'extends': 'idler', 'brain': {'suits': ['guard']}"

/* The subject posts from 200, and suits nothing; the idler is at 100; the expert, at 150, guards.
 */
static const struct {
    const char *posts, *holders;
} postings[] = {
    {POST("guard", 100, ""), "e"},
    {POST("attack", 105, ""), "i"},
    {POST("attack", 195, ""), "s"},
    {POST("attack", 100, ", 'priority': 1") "," POST("patrol", 111, ""), "is"},
    {POST("attack", 100, ", 'priority': 1") "," POST("patrol", 109, ""), "ii"},
    {POST("attack", 112, "") "," POST("patrol", 115, ", 'priority': 1"), "si"},
    {POST("attack", 0, "") "," POST("attack", 10, "") "," POST("attack", 20, "") "," POST("attack",
                                                                                          30, ""),
     "sie-"},
    {POST("attack", 0, "") "," POST("attack", 10, "") "," POST("attack", 20, "") "," POST(
         "attack", 89, ", 'priority': -1"),
     "sie-"},
    {POST("attack", 0, "") "," POST("attack", 10, "") "," POST("attack", 20, "") "," POST(
         "attack", 89.1, ", 'priority': -1"),
     "siei"},
    {POST("guard", 100, "") "," POST("guard", 101, ""), "e"},
    {POST("guard", 100, ", 'seconds': 0.1"), ""},
};

static const char *holders(void)
{
    static char letters[8];
    memset(letters, 0, sizeof letters);
    LS_EACH(sim, task, task) {
        const ls_entity *holder = ls_entity_of(sim, task->holder);
        letters[strlen(letters)] =
            *(holder ? ls_text(sim->pack, ls_template_of(sim, holder)->name) : "-");
    }
    return letters;
}

static ls_entity *post_tasks(const char *posts)
{
    ls_buffer tree = {0};
    ls_print(&tree, NODE("sequence", "", "%s"), posts);
    start_with_tree(ls_buffer_text(&tree), WORKERS, "");
    ls_buffer_free(&tree);
    place("subject", 200, 0, 0);
    place("idler", 100, 0, 0);
    ls_entity *expert = place("expert", 150, 0, 0);
    step(12);
    return expert;
}

TEST_EACH(tasks_go_highest_first_to_the_best_score, LS_COUNT(postings))
{
    post_tasks(postings[_i].posts);
    ck_assert_str_eq(holders(), postings[_i].holders);
}

TEST(a_dead_holders_task_goes_to_another)
{
    run("damage %d 999", post_tasks(POST("guard", 100, ""))->guid);
    step(6);
    ck_assert_str_eq(holders(), "i");
}
