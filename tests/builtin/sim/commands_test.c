#include "builtin/sim/fixture.h"

TEST(a_player_in_the_empty_world_starts_at_the_origin_with_nothing)
{
    start("empty", 1);
    const cJSON *player = run("show player");
    ck_assert_int_eq(number_at(player, "guid"), LS_PLAYER_GUID);
    ck_assert(number_at(player, "x") == 0 && number_at(player, "y") == 0 &&
              number_at(player, "facing") == 0);
    ck_assert(number_at(player, "level") == 1 && number_at(player, "health") == 100);
    ck_assert(cJSON_IsFalse(json_at(player, "in_combat")));
    ck_assert(cJSON_IsObject(json_at(player, "bag")) && !json_at(player, "bag")->child);
    ck_assert(cJSON_IsArray(json_at(player, "quests")) && !json_at(player, "quests")->child);
    ck_assert_int_eq(ls_now(sim), 1);
}

TEST(ci_places_a_thing_one_metre_ahead_facing_the_player)
{
    start("empty", 1);
    run("tp -1999.5 3.25 -90");
    int32_t guid = (int32_t)number_at(run("Create  INTERACT 1001"), "guid");
    const cJSON *thing = run("show entity %d", guid);
    ck_assert(number_at(thing, "x") == -1999.5 && number_at(thing, "y") == 2.25 &&
              number_at(thing, "facing") == 90);
    run("tp 0 0");
    ck_assert_int_eq(number_at(run("show player"), "facing"), 270);
}

TEST(sia_gives_a_line_for_each_thing_within_the_distance_nearest_first)
{
    write_file("interactables.csv", "id,name,model,level\n1,,,99\n2,\"two\nlines\",12.0,\n");
    start("empty", 1);
    run("tp 2000 0 180");
    run("ci 1");
    run("tp 0 0 33");
    run("ci 2");
    ck_assert_str_eq(text_at(run("sia 0.99"), "text"), "");
    ck_assert_str_eq(column_of(run("sia 1"), "rows", "id"), "2");
    ck_assert_str_eq(text_at(run("show interact all 99999999999"), "text"),
                     "2 two\\x0alines 12\n1 可交互的物品 -");
}

TEST(a_line_break_in_the_content_makes_no_second_line_of_an_answer)
{
    write_file("interactables.csv", "id,name,item,item_hint\n1,\"a\nb\",1,\"c\nd\"\n");
    start("empty", 1);
    ck_assert_str_eq(text_at(run("ci 1"), "text"), "placing 1 a\\x0ab");
    ck_assert_str_eq(text_at(run("show list"), "text"), ">1 interactable 1 a\\x0ab");
    ck_assert_contains(text_at(run("show entity %d", sim->entity[1].guid), "text"), "a\\x0ab");
    press(0, LS_INPUT_INTERACT);
    ck_assert_str_eq(text_at(run("show cues"), "text"), "3 item_missing c\\x0ad");
}

TEST(give_level_spawn_and_damage_change_the_game)
{
    start("empty", 2);
    run_as(1, "give 2 1000000000");
    run_as(1, "give POTION 1000000000");
    run_as(1, "level 7");
    ck_assert_int_eq(number_at(run_as(1, "show player"), "bag.2"), LS_MAX_STACK);
    ck_assert_int_eq(number_at(run_as(1, "show player"), "level"), 7);
    ck_assert_int_eq(number_at(run("show player"), "level"), 1);
    run("spawn DUMMY");
    int32_t guid = (int32_t)number_at(run("spawn 1000001"), "guid");
    run("damage %d 30", guid);
    ck_assert_str_eq(column_of(view_of(0), "entities", "health"), "100 100 200 170");
}

TEST(show_cues_gives_the_last_64_oldest_first)
{
    start("empty", 2);
    for (int i = 0; i < 200; i++)
        ls_show(sim, (ls_cue_note){.kind = LS_NAME_dialogue, .number = i, .player = i % 3});
    const cJSON *cues = json_at(run("show cues"), "cues");
    ck_assert_int_eq(cJSON_GetArraySize(cues), 64);
    ck_assert(number_at(cues, "0.value") == 105 && number_at(cues, "1.value") == 106 &&
              number_at(cues, "63.value") == 199);
}

static const char *const refusals[][2] = {
    {"ci 4242", "no interactable 4242"},
    {"ci chest", "'chest' is not a whole number"},
    {"sia -1", "not a distance"},
    {"sia 1e9", "not a distance"},
    {"tp 2001 0", "use x from -2000 to 2000"},
    {"tp 0 99999999999999999999999", "not a number"},
    {"tp 0 . 5", "not a number"},
    {"give 999 1", "no item '999'"},
    {"give 1 0", "from 1 to"},
    {"level -1", "from 0 to"},
    {"spawn dumy", "did you mean 'dummy'"},
    {"damage 5 5", "no entity 5"},
    {"show entity x", "not a whole number"},
};

TEST_EACH(a_bad_command_says_why_and_changes_nothing, LS_COUNT(refusals))
{
    start("empty", 1);
    ck_assert_contains(text_at(try_as(0, "%s", refusals[_i][0]), "error"), refusals[_i][1]);
    ck_assert_int_eq(ls_now(sim), 1);
}

TEST(show_entity_answers_for_what_is_unloaded)
{
    start("valley", 1);
    ck_assert_ptr_null(ls_entity_by_guid(sim, 900503));
    ck_assert_contains(text_at(run("show entity 900503"), "text"), "900503");
}

TEST(commands_for_an_empty_seat_fail)
{
    start("empty", 1);
    leave(0);
    ck_assert_contains(text_at(try_as(0, "ci 1001"), "error"), "no player is in seat 0");
    ck_assert_contains(text_at(try_as(0, "show list"), "error"), "no player is in seat 0");
}

TEST(sia_also_lists_what_is_unloaded_unless_it_has_vanished)
{
    write_file("interactables.csv", "id,vanishes\n1,yes\n2,no\n3,yes\n");
    write_world(
        "field",
        "'blocks': {'far': {'area': {'box': [[490, -9], [510, 9]]}, 'active': 5, 'visible': 9}},"
        "'entities': [{'guid': 1, 'interactable': 1, 'at': [500, 0]}, {'guid': 2, 'interactable': "
        "2, 'at': [501, 0]},"
        "{'guid': 3, 'interactable': 3, 'at': [505, 0], 'with': {'name': 'Far'}}]");
    start("field", 2);
    ck_assert_str_eq(column_of(run("sia 501"), "rows", "id"), "1 2");
    run("tp 502 0");
    step(30);
    ck_assert_str_eq(column_of(run("sia 9"), "rows", "id"), "2 1 3");
    press(0, LS_INPUT_INTERACT);
    press(0, LS_INPUT_INTERACT);
    run("tp 0 0");
    step(90);
    ck_assert_int_eq(LS_LIVE_ROWS(sim, interactable), 0);
    ck_assert_str_eq(text_at(run("sia 600"), "text"), "2 可交互的物品 -\n3 Far -");
    ck_assert_str_eq(column_of(run_as(1, "sia 600"), "rows", "id"), "1 2 3");
}
