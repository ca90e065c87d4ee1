#include "builtin/sim/fixture.h"

/* The fighter's skills. All hit on their first frame, but for the last two. */
enum {
    HIGH = SKILL(1),
    MID = SKILL(2),
    LOW = SKILL(3),
    LAUNCH = SKILL(4),
    PURSUE = SKILL(5),
    THROW = SKILL(6),
    HIGH_PURSUE = SKILL(7),
    SHOOT = SKILL(8),
    ARMOURED = SKILL(9),
    SLOW = SKILL(10)
};

#define MOVES                                                                                      \
    "'high': {'hit': {'height': 'high', 'damage': 10}}, 'mid': {'hit': {'damage': 10}},"           \
    "'low': {'hit': {'height': 'low', 'damage': 10}}, 'launch': {'hit': {'damage': 10, 'launch': " \
    "6}},"                                                                                         \
    "'pursue': {'hit': {'damage': 10, 'pursuit': true}}, 'throw': {'hit': {'damage': 10, "         \
    "'throw': true}},"                                                                             \
    "'high_pursue': {'hit': {'height': 'high', 'damage': 10, 'pursuit': true}},"                   \
    "'shoot': {'range': 10, 'hit': {'shape': 'projectile', 'speed': 30, 'damage': 10}},"           \
    "'armoured': {'startup': 20, 'armour': [3, 5]},"                                               \
    "'slow': {'startup': 5, 'active': 6, 'recovery': 7, 'cooldown': 1, 'cancel': ['roll'], "       \
    "'hit': {'damage': 10}},"                                                                      \
    "'tumble': {'active': 20, 'roll': true, 'invulnerable': [1, 4]}"

/* Seat 0 at the origin and seat 1 a metre away, face to face. `attack` is their attack's members.
 */
static void start_with(const char *attack, uint32_t seats)
{
    char moves[2000];
    snprintf(moves, sizeof moves, "{" MOVES ", 'own': {%s}}", attack);
    write_file("moves.json", moves);
    write_file("templates.json",
               "{'fighter': {'health': {'score': 7, 'respawn_seconds': 2}, 'locomotion': {'jump': "
               "7}, 'combat': {"
               "'faction': 'duelists', 'attack': 'own', 'roll': 'tumble', 'skills': ['high', "
               "'mid', 'low', 'launch',"
               "'pursue', 'throw', 'high_pursue', 'shoot', 'armoured', 'slow']}}}");
    write_world("ring",
                "'player': 'fighter', 'seconds': 60, 'walls': [[[-5, 10], [5, 10]]], 'starts': ["
                "{'at': [0, 0]}, {'at': [1, 0], 'facing': 180}, {'at': [2, 0], 'facing': 180}]");
    start("ring", seats);
}

static void start_duel(void)
{
    start_with("", 2);
}

static int32_t health(int seat)
{
    return sim->creature[seat].health;
}

static const char *action(int seat)
{
    return text_at(run_as(seat, "show player"), "action");
}

/* One frame, in which the first two seats have these down. */
static void frame(uint32_t first, uint32_t second)
{
    held[0] = first, held[1] = second;
    step(1);
    held[0] = held[1] = 0;
}

static int frames_while(int seat, ls_creature_action doing)
{
    int frames = 0;
    for (; sim->creature[seat].action == (int32_t)doing && frames < 1000; frames++)
        step(1);
    return frames;
}

static void knock_down(void)
{
    frame(LAUNCH, 0);
    frames_while(1, LS_LAUNCHED);
}

TEST(a_move_has_startup_active_and_recovery_frames_and_hits_each_victim_once)
{
    start_with("", 3);
    run_as(2, "tp 1 0.5");
    frame(SLOW, 0);
    step(4);
    ck_assert_int_eq(health(1), 100);
    step(1);
    ck_assert(health(1) == 90 && health(2) == 90);
    ck_assert_int_eq(frames_while(0, LS_MOVING), 5 + 7);
    ck_assert(health(1) == 90 && health(2) == 90);
    ck_assert_contains(cues_of(0), "animation:slow");
    ck_assert_contains(cues_of(1), "hit:10");
}

TEST_EACH(only_the_active_frames_hit, 2)
{
    start_duel();
    run_as(1, "tp 9 0");
    frame(SLOW, 0);
    step(9 + _i);
    run_as(1, "tp 1 0");
    ck_assert_int_eq(health(1), _i ? 100 : 90);
}

TEST(the_same_move_again_hits_again)
{
    start_with("'active': 3, 'hit': {'damage': 10}", 2);
    frame(LS_INPUT_ATTACK, 0);
    step(2);
    frame(LS_INPUT_ATTACK, 0);
    ck_assert_int_eq(health(1), 80);
}

TEST(a_cooldown_runs_from_the_start_of_the_move)
{
    start_duel();
    frame(SLOW, 0);
    step(28);
    frame(SLOW, 0);
    ck_assert_str_eq(action(0), "free");
    step(1); /* the press was only a frame early, so it still counts */
    ck_assert_str_eq(action(0), "moving");
}

TEST(only_what_a_move_names_cancels_it_and_only_in_recovery)
{
    start_duel();
    frame(SLOW, 0);
    frame(LS_INPUT_ROLL, 0);
    step(9);
    frame(MID | LS_INPUT_JUMP | LS_INPUT_GUARD | WALK(4), 0);
    ck_assert_str_eq(text_at(run("show player"), "move"), "slow");
    ck_assert_int_eq(sim->entity[0].at.y | sim->entity[0].z, 0);
    frame(LS_INPUT_ROLL, 0);
    ck_assert_str_eq(text_at(run("show player"), "move"), "tumble");
}

static const struct {
    const char *by;
    uint32_t button;
    const char *then;
} cancels[] = {{"walk", WALK(4), "walk"},
               {"jump", LS_INPUT_JUMP, "jump"},
               {"guard", LS_INPUT_GUARD, "guard"},
               {"skill", SLOW, "slow"}};

TEST_EACH(each_kind_of_cancel_works, LS_COUNT(cancels))
{
    char move[80];
    snprintf(move, sizeof move, "'recovery': 50, 'cancel': ['%s']", cancels[_i].by);
    start_with(move, 2);
    frame(LS_INPUT_ATTACK, 0);
    frame(cancels[_i].button, 0);
    ck_assert_str_eq(text_at(run("show player"), "animation"), cancels[_i].then);
}

TEST(a_hit_stops_the_victims_move_for_its_stun)
{
    start_duel();
    frame(MID, SLOW);
    held[1] = WALK(0);
    ck_assert_int_eq(frames_while(1, LS_STUNNED), 10);
    ck_assert_int_eq(sim->entity[1].at.x, LS_ONE);
    ck_assert_int_eq(health(0), 100);
}

TEST(the_launched_can_be_hit_again_then_land_knocked_down_and_rise_invulnerable)
{
    start_duel();
    frame(LAUNCH, 0);
    step(4);
    ck_assert_int_gt(sim->entity[1].z, LS_ONE / 2);
    frame(MID, 0);
    ck_assert_int_eq(health(1), 80);
    ck_assert_int_gt(frames_while(1, LS_LAUNCHED), 10);
    ck_assert_int_eq(sim->entity[1].z, 0);
    ck_assert_int_eq(frames_while(1, LS_DOWN), 30);
    frame(PURSUE, 0);
    ck_assert_int_eq(health(1), 80);
    ck_assert_int_eq(frames_while(1, LS_RISING), 11);
    frame(MID, 0);
    ck_assert_int_eq(health(1), 70);
}

typedef enum stance {
    STANDING,
    JUMPING,
    DOWNED,
    ROLLING,
    EARLY_IN_ROLL,
    GUARDING,
    GUARDING_AWAY
} stance;

static const struct {
    stance stance;
    uint32_t hit_by, missed_by;
} states[] = {
    {STANDING, HIGH | MID | LOW | PURSUE | THROW, 0},
    {JUMPING, HIGH | MID, LOW},
    {DOWNED, PURSUE, HIGH | MID | LOW | THROW | HIGH_PURSUE},
    {ROLLING, MID | LOW, HIGH},
    {EARLY_IN_ROLL, 0, HIGH | MID | LOW | THROW},
    {GUARDING, LOW | THROW, HIGH | MID},
    {GUARDING_AWAY, HIGH | MID | LOW, 0},
};

static void take_state(stance wanted)
{
    if (wanted == DOWNED)
        knock_down();
    if (wanted == GUARDING_AWAY)
        run_as(1, "tp 1 0 80");
    held[1] = wanted == JUMPING    ? LS_INPUT_JUMP
              : wanted >= GUARDING ? LS_INPUT_GUARD
              : wanted >= ROLLING  ? LS_INPUT_ROLL
                                   : 0;
    step(wanted == ROLLING ? 4 : 3);
}

TEST_EACH(heights_guard_pursuit_and_throws_decide_what_hits, LS_COUNT(states))
{
    for (uint32_t skill = HIGH; skill <= HIGH_PURSUE; skill <<= 1) {
        if (!((states[_i].hit_by | states[_i].missed_by) & skill))
            continue;
        start_duel();
        take_state(states[_i].stance);
        int32_t before = health(1), doing = sim->creature[1].action;
        frame(skill, held[1]);
        bool hits = states[_i].hit_by & skill;
        ck_assert_msg(before - health(1) == (hits ? 10 : 0), "skill %d", __builtin_ctz(skill) - 7);
        ck_assert_int_eq(sim->creature[1].action, hits && doing != LS_DOWN ? LS_STUNNED : doing);
    }
}

TEST_EACH(super_armour_takes_damage_but_no_stun_launch_or_throw_on_its_very_frames, 3 * 5)
{
    uint32_t blow = (uint32_t[]){MID, LAUNCH, THROW}[_i / 5];
    int move_frame = 2 + _i % 5;
    bool armoured = move_frame >= 3 && move_frame <= 5;
    start_duel();
    frame(0, ARMOURED);
    step(move_frame - 2);
    frame(blow, 0);
    ck_assert_int_eq(health(1), armoured && blow == THROW ? 100 : 90);
    ck_assert_str_eq(action(1), armoured ? "moving" : blow == LAUNCH ? "launched" : "stunned");
}

TEST(a_trade_hits_both_and_can_kill_both)
{
    start_duel();
    frame(MID, LAUNCH);
    ck_assert(health(0) == 90 && health(1) == 90);
    ck_assert_str_eq(action(0), "launched");
    ck_assert_str_eq(action(1), "stunned");
    step(100);
    sim->creature[0].health = sim->creature[1].health = 10;
    frame(MID, MID);
    ck_assert_str_eq(column_of(view_of(0), "entities", "action"), "dead dead");
    ck_assert_str_eq(column_of(view_of(0), "players", "score"), "7 7");
}

TEST_EACH(a_blow_on_the_frame_of_a_low_launch_adds_no_lift_in_either_order, 2)
{
    start_with("'hit': {'launch': 2}", 3);
    held[2] = _i ? MID : LS_INPUT_ATTACK;
    frame(_i ? LS_INPUT_ATTACK : MID, 0);
    ck_assert_int_eq(sim->creature[1].climb, LS_FIXED(2));
}

TEST_EACH(two_blows_at_once_have_the_same_outcome_in_either_order, 2)
{
    start_with("", 3);
    held[2] = _i ? MID : LAUNCH;
    frame(_i ? LAUNCH : MID, 0);
    ck_assert_str_eq(action(1), "launched");
    ck_assert_int_eq(sim->creature[1].climb, LS_FIXED(6));
    held[2] = 0;
    step(100);
    sim->creature[1].health = 5;
    held[2] = MID;
    frame(MID, 0);
    ck_assert_str_eq(column_of(view_of(0), "players", "kills"), "1 0 1");
}

static const struct {
    const char *hit, *at;
    bool hits;
} shapes[] = {
    {"'arc': 90", "3.4 0", true},
    {"'arc': 90", "3.41 0", false},
    {"'arc': 90", "1 1", true},
    {"'arc': 90", "1 1.1", false},
    {"'arc': 360", "-2 0", true},
    {"'shape': 'box', 'width': 1", "3 0.85", true},
    {"'shape': 'box', 'width': 1", "3 0.95", false},
    {"'shape': 'box', 'width': 1", "3.5 0", false},
    {"'shape': 'box', 'width': 1", "-0.5 0", false},
};

TEST_EACH(a_hit_reaches_the_bodies_in_its_shape, LS_COUNT(shapes))
{
    char move[120];
    snprintf(move, sizeof move, "'range': 3, 'hit': {'damage': 10, %s}", shapes[_i].hit);
    start_with(move, 2);
    run_as(1, "tp %s", shapes[_i].at);
    frame(LS_INPUT_ATTACK, 0);
    ck_assert_int_eq(health(1), shapes[_i].hits ? 90 : 100);
}

TEST(a_hit_does_not_reach_one_who_is_too_high)
{
    start_with("'hit': {'damage': 10, 'reach_up': 0.5}", 2);
    frame(0, LS_INPUT_JUMP);
    step(6);
    frame(LS_INPUT_ATTACK, 0);
    ck_assert_int_eq(health(1), 100);
}

TEST(a_wall_stops_blows_projectiles_and_pushes)
{
    start_with("'hit': {'push': 20}", 2);
    run("tp 0 9.5 90");
    run_as(1, "tp 0 10.5");
    frame(MID, 0);
    frame(SHOOT, 0);
    step(1);
    ck_assert_int_eq(health(1), 100);
    ck_assert_int_eq(LS_LIVE_ROWS(sim, projectile), 0);
    run("tp 0 0 90");
    run_as(1, "tp 0 1");
    frame(LS_INPUT_ATTACK, 0);
    ck_assert_double_eq_tol(metres(sim->entity[1].at.y), 9.6, 0.01);
}

TEST(a_projectile_flies_hits_the_nearest_and_ends_at_its_range)
{
    start_with("", 3);
    run_as(1, "tp 8.2 0");
    run_as(2, "tp 8 0");
    frame(SHOOT, 0);
    step(6);
    ck_assert_int_eq(health(2), 100);
    ck_assert_str_eq(text_at(view_of(0), "entities.3.kind"), "projectile");
    step(10);
    ck_assert(health(0) == 100 && health(1) == 100 && health(2) == 90);
    run("tp -3 0");
    frame(SHOOT, 0);
    step(20);
    ck_assert_int_eq(health(2), 90);
    ck_assert_int_eq(LS_LIVE_ROWS(sim, projectile), 0);
}

TEST(a_piercing_projectile_hits_each_once_and_spends_its_ammunition)
{
    start_with("'range': 9, 'ammo': 4, 'hit': {'shape': 'projectile', 'speed': 3, 'pierces': true, "
               "'damage': 10}",
               3);
    frame(LS_INPUT_ATTACK, 0);
    step(60);
    ck_assert_int_eq(health(1), 100);
    run("give arrow 2");
    frame(LS_INPUT_ATTACK, 0);
    step(60);
    ck_assert(health(1) == 90 && health(2) == 90);
    ck_assert_int_eq(number_at(run("show player"), "bag.4"), 1);
}

TEST(haste_shortens_a_move_and_never_skips_its_hit)
{
    start_with("'startup': 3, 'recovery': 16, 'hit': {'damage': 10}", 2);
    sim->creature[0].haste = 300;
    frame(LS_INPUT_ATTACK, 0);
    ck_assert_int_eq(frames_while(0, LS_MOVING), 4);
    ck_assert_int_eq(health(1), 90);
}

TEST(dealing_or_taking_damage_means_five_seconds_in_combat)
{
    start_with("", 3);
    frame(MID, 0);
    step(149);
    ck_assert_str_eq(column_of(view_of(0), "entities", "in_combat"), "1 1 0");
    step(1);
    ck_assert_str_eq(column_of(view_of(0), "entities", "in_combat"), "0 0 0");
}

TEST(a_dead_player_does_nothing_and_respawns_at_their_start)
{
    start_duel();
    run_as(1, "tp 7 7");
    run("damage %d 500", sim->entity[1].guid);
    held[1] = WALK(0) | LS_INPUT_JUMP | MID;
    step(59);
    ck_assert_int_eq(sim->entity[1].at.x, LS_FIXED(7));
    ck_assert_str_eq(action(1), "dead");
    step(1);
    ck_assert_int_eq(health(1), 100);
    ck_assert_int_eq(sim->entity[1].at.x, LS_ONE);
    ck_assert_str_eq(action(1), "rising");
}

TEST(a_match_ends_by_time_with_a_score_for_each_player)
{
    start_duel();
    sim->creature[1].health = 1;
    frame(MID, 0);
    step(LS_SECONDS(60) - 3);
    ck_assert(!ls_builtin_game()->over(sim));
    step(1);
    ck_assert(ls_builtin_game()->over(sim));
    frame(MID, 0);
    ck_assert_int_eq(health(1), 100);
    ls_buffer result = {0};
    ls_builtin_game()->result(sim, ls_buffer_sink(&result));
    ck_assert_contains(
        ls_buffer_text(&result),
        "\"outcome\":\"time_up\",\"players\":[{\"seat\":0,\"name\":\"Ann\",\"present\":true,"
        "\"score\":7,\"kills\":1,\"deaths\":0},"
        "{\"seat\":1,\"name\":\"Bo\",\"present\":true,\"score\":0,\"kills\":0,\"deaths\":1}]");
    ls_buffer_free(&result);
}

TEST(a_player_who_has_left_is_gone_and_returns_as_they_were)
{
    start_duel();
    frame(MID, 0);
    leave(1);
    frame(MID, WALK(0));
    step(20);
    ck_assert_str_eq(column_of(view_of(LS_NO_SEAT), "entities", "seat"), "0");
    join(1);
    ck_assert_str_eq(column_of(view_of(LS_NO_SEAT), "entities", "health"), "100 90");
    ck_assert_int_eq(sim->entity[1].at.x, LS_ONE);
}

TEST(a_short_stun_does_not_cut_a_long_one_short)
{
    start_with("'hit': {'stun': 40}", 2);
    frame(LS_INPUT_ATTACK, 0);
    frame(MID, 0);
    ck_assert_int_eq(frames_while(1, LS_STUNNED), 39);
}

TEST(a_hit_on_one_who_is_falling_from_a_launch_lifts_them)
{
    start_duel();
    frame(LAUNCH, 0);
    step(12);
    ck_assert_int_lt(sim->creature[1].climb, 0);
    frame(MID, 0);
    ck_assert_int_gt(sim->creature[1].climb, 0);
}

TEST_EACH(only_a_move_marked_for_it_starts_in_the_air, 2)
{
    start_with(_i ? "'recovery': 9, 'in_air': true" : "'recovery': 9", 2);
    frame(LS_INPUT_JUMP, 0);
    frame(LS_INPUT_ATTACK, 0);
    ck_assert_str_eq(action(0), _i ? "moving" : "free");
}

TEST(haste_shortens_a_cooldown)
{
    start_duel();
    sim->creature[0].haste = 50;
    frame(SLOW, 0);
    ck_assert_int_eq(number_at(view_of(0), "you.skills.9.wait_frames"), 20);
}
