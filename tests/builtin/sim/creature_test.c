/* Creatures in the open: factions, death, the shipped hero, and handlers. */
#include "builtin/sim/fixture.h"

TEST(a_creature_is_in_combat_while_a_monster_targets_it)
{
    start("empty", 1);
    ls_entity *monster = place("dummy", 50, 0, 0);
    creature_of(monster)->target = sim->entity[0].id;
    step(200);
    ck_assert_int_eq(number_at(run("show player"), "in_combat"), 1);
    run("damage %d 1000", monster->guid);
    step(1);
    ck_assert_int_eq(number_at(run("show player"), "in_combat"), 0);
}

TEST(factions_decide_who_may_hurt_whom)
{
    start("empty", 2);
    run_as(1, "tp 1 0");
    const ls_entity *monster = place("dummy", 1, 0, 0), *bystander = place("hermit", 1, 0, 0);
    press(0, LS_INPUT_ATTACK);
    step(10);
    ck_assert_int_eq(sim->creature[1].health, 100);
    ck_assert_int_eq(creature_of(monster)->health, 192);
    ck_assert_int_eq(creature_of(bystander)->action, LS_FREE);
}

TEST(death_rolls_the_drop_table_and_the_body_goes)
{
    start("empty", 2);
    int32_t guid = (int32_t)number_at(run("spawn dummy"), "guid");
    run("damage %d 199", guid);
    press(0, LS_INPUT_ATTACK);
    step(30);
    ck_assert_str_eq(text_at(run("show entity %d", guid), "action"), "dead");
    ck_assert_int_eq(number_at(run("show player"), "score"), 1);
    ck_assert_str_eq(column_of(run_as(1, "show list"), "rows", "name"), "coin");
    press(1, LS_INPUT_INTERACT);
    ck_assert_int_eq(number_at(run_as(1, "show player"), "bag.1"), 3);
    ck_assert_str_eq(column_of(run("show list"), "rows", "name"), "");
    step(60);
    ck_assert_contains(text_at(try_as(0, "show entity %d", guid), "error"), "no entity");
}

TEST(a_player_who_respawns_at_once_leaves_their_drop_where_they_died)
{
    write_file("templates.json", "{'hero': {'health': {'drop': 1, 'respawn_seconds': 0}}}");
    start("empty", 2);
    run("tp 50 0");
    run_as(1, "tp 50 0");
    run("damage %d 100", sim->entity[0].guid);
    ck_assert_int_eq(sim->entity[0].at.x, 0);
    ck_assert_str_eq(column_of(run_as(1, "show list"), "rows", "name"), "coin");
}

TEST(the_heros_attack_is_a_chain_of_three)
{
    start("empty", 1);
    const ls_entity *dummy = place("dummy", 1, 0, 180);
    for (int i = 0; i < 3; i++) {
        press(0, LS_INPUT_ATTACK);
        step(3);
    }
    step(40);
    press(0, LS_INPUT_ATTACK);
    ck_assert_str_eq(cues_of(0),
                     "animation:slash animation:backslash animation:thrust animation:slash");
    ck_assert_int_eq(creature_of(dummy)->health, 200 - 8 - 10 - 14);
}

TEST_EACH(each_of_the_heros_ten_skills_is_its_own_and_does_something, LS_SKILLS)
{
    start("empty", 1);
    const int32_t *moves = ls_template_of(sim, &sim->entity[0])->moves;
    ck_assert_int_eq(
        ls_slot_of_move(ls_template_of(sim, &sim->entity[0]), moves[LS_SLOT_SKILL + _i]),
        LS_SLOT_SKILL + _i);
    const ls_entity *dummy = place("dummy", 1.2, 0, 180);
    sim->creature[0].health = 50;
    press(0, SKILL(_i + 1));
    step(40);
    ck_assert(creature_of(dummy)->health < 200 ||
              sim->creature[0].health + sim->creature[0].shield > 50);
}

TEST(a_heal_reaches_allies_in_range_and_a_shield_is_lost_first)
{
    start("empty", 3);
    run_as(2, "tp 6 0");
    const ls_entity *dummy = place("dummy", 1, 0, 0);
    creature_of(dummy)->health = sim->creature[1].health = sim->creature[2].health = 50;
    sim->creature[0].health = 90;
    press(0, SKILL(2));
    step(30);
    ck_assert_str_eq(column_of(view_of(0), "entities", "health"), "100 80 50 50");
    press(0, SKILL(9));
    step(30);
    run("damage %d 30", sim->entity[0].guid);
    ck_assert_int_eq(sim->creature[0].health, 95);
}

TEST(a_player_can_drive_a_monsters_template)
{
    write_world("den", "'player': 'dummy'");
    start("den", 1);
    held[0] = WALK(0) | LS_INPUT_ATTACK | LS_INPUT_JUMP;
    step(30);
    ck_assert_double_eq_tol(metres(sim->entity[0].at.x), 4, 0.01);
    ck_assert_int_eq(sim->creature[0].health, 200);
}

TEST(a_golem_that_hears_a_miner_takes_them_as_its_target_unless_it_has_one)
{
    write_file("moves.json", "{'slash': {'event': 'miner_nearby'}}");
    write_file("templates.json", "{'stone': {'extends': 'dummy', 'on': [{'event': 'miner_nearby', "
                                 "'do': 'target', 'within': 10}]}}");
    start("empty", 2);
    const ls_entity *near = place("stone", 10, 0, 0), *far = place("stone", 11, 0, 0),
                    *deaf = place("dummy", 1, 0, 0);
    press(1, LS_INPUT_ATTACK);
    press(0, LS_INPUT_ATTACK);
    ck_assert_uint_eq(creature_of(near)->target, sim->entity[1].id);
    ck_assert_uint_eq(creature_of(far)->target | creature_of(deaf)->target, 0);
}

TEST(handlers_change_the_state_even_when_the_action_layer_is_busy)
{
    write_file(
        "templates.json",
        "{'troll': {'extends': 'dummy', 'combat': {'attack': 'slash'}, 'on': ["
        "{'event': 'hit', 'do': 'target'}, {'event': 'hit', 'do': 'heal', 'amount': 3},"
        "{'event': 'hit', 'do': 'move', 'move': 'slash'}, {'event': 'healed', 'do': 'cue', 'name': "
        "'roar'},"
        "{'event': 'calm', 'do': 'forget'}, {'event': 'calm', 'do': 'move', 'move': 'slash'}]}}");
    start("empty", 1);
    const ls_entity *troll = place("troll", 1, 0, 0);
    press(0, LS_INPUT_ATTACK);
    step(3);
    ck_assert_int_eq(creature_of(troll)->action, LS_STUNNED);
    ck_assert_int_eq(creature_of(troll)->health, 195);
    ck_assert_uint_eq(creature_of(troll)->target, sim->entity[0].id);
    ck_assert_contains(cues_of(0), "roar:3");
    step(30);
    raise_event("calm", NULL, troll);
    step(1);
    ck_assert_uint_eq(creature_of(troll)->target, 0);
    ck_assert_int_eq(creature_of(troll)->action, LS_MOVING);
}

TEST(handlers_that_answer_each_other_for_ever_stall_nothing)
{
    write_file("templates.json",
               "{'echo': {'on': [{'event': 'ping', 'do': 'send', 'name': 'ping'}]}}");
    start("empty", 1);
    for (int i = 0; i < 20; i++)
        place("echo", 0, 0, 0);
    raise_event("ping", NULL, NULL);
    held[0] = WALK(0);
    step(10);
    ck_assert_double_eq_tol(metres(sim->entity[0].at.x), 2, 0.01);
    ck_assert_int_gt(number_at(view_of(0), "refused"), 0);
}

TEST(a_tree_can_drive_a_players_template)
{
    write_file("templates.json",
               "{'shade': {'extends': 'hero', 'combat': {'faction': 'monsters'},"
               "'senses': {'sight': 20, 'angle': 360, 'gain': 100}, 'brain': {'tree': 'wolf'}}}");
    start("empty", 1);
    place("shade", 8, 0, 180);
    step(LS_SECONDS(5));
    ck_assert_contains(cues_of(0), "hit:8");
}

TEST(a_gadget_takes_damage_but_no_stun_and_starts_no_combat)
{
    start("empty", 1);
    ls_entity *rock = place("dummy", 1, 0, 0);
    rock->kind = LS_GADGET;
    press(0, LS_INPUT_ATTACK);
    step(4);
    ck_assert(creature_of(rock)->health == 192 && creature_of(rock)->action == LS_FREE);
    ck_assert(!ls_in_combat(sim, &sim->entity[0]));
}

TEST(a_creature_starts_with_its_templates_bag_which_goes_with_it)
{
    write_file("templates.json",
               "{'mule': {'extends': 'dummy', 'bag': [{'item': 6, 'count': 9}]}}");
    start("empty", 1);
    ls_entity *mule = place("mule", 1, 0, 0);
    ck_assert_int_eq(number_at(run("show entity %d", mule->guid), "bag.6"), 9);
    ls_remove(sim, mule);
    ck_assert_int_eq(LS_LIVE_ROWS(sim, stack), 0);
}
