#include "builtin/sim/fixture.h"
#include "builtin/sim/interact/interact.h"

/* Two players at the origin, and these rows of interactables. */
static void start_with(const char *rows)
{
    char table[4000];
    snprintf(table, sizeof table, "[%s]", rows);
    write_file("interactables.json", table);
    write_file("animations.csv", "name,ms\nshort,100\nsecond,1000\n");
    write_file("drops.csv",
               "id,item,count,chance\n50,1,4,\n51,2,1,\n52,1,1,25\n52,2,1,75\n52,3,1,0\n");
    start("empty", 2);
}

static ls_entity *put(int32_t id, double x, double y, int facing)
{
    ls_entity model = {.at = {(ls_fixed)(x * LS_ONE), (ls_fixed)(y * LS_ONE)},
                       .facing = LS_DEGREES(facing)};
    return ls_spawn_interactable(sim, model, ls_interactable_with_id(sim->pack, id));
}

static const char *list(const char *key)
{
    return column_of(run("show list"), "rows", key);
}

static const char *around(uint32_t seat)
{
    return column_of(run_as(seat, "sia 100"), "rows", "id");
}

static int bag(uint32_t seat, const char *item)
{
    return LS_MAX(0, (int)number_at(json_at(run_as(seat, "show player"), "bag"), item));
}

static void tap(uint32_t buttons)
{
    held[0] = buttons;
    step(1);
    held[0] = 0;
}

static void use(int32_t id)
{
    run("ci %d", id);
    tap(LS_INPUT_INTERACT);
}

/* Counts the frames after this one until the reward of drop 50 is in the bag. */
static int frames_until_rewarded(void)
{
    int frames = 0;
    for (; bag(0, "1") == 0 && frames < 200; frames++)
        step(1);
    return frames;
}

static const struct {
    const char *columns, *at;
    bool listed;
} sectors[] = {
    {"", "2 0", true},
    {"", "2.001 0", false},
    {"", "0 2", true},
    {"", "-0.01 1", false},
    {"", "0 0", true},
    {", 'angle': 90", "1 -1", true},
    {", 'angle': 90", "1 -1.01", false},
    {", 'angle': 450", "1 1.01", false},
    {", 'angle': -270", "1 1", true},
    {", 'angle': -270", "1 1.01", false},
    {", 'angle': 0", "-1 0", true},
    {", 'angle': 720", "-1 0", true},
    {", 'radius': 9", "5 0", true},
    {", 'radius': 9", "5.001 0", false},
    {", 'radius': 0.5", "0.6 0", false},
};

TEST_EACH(a_thing_is_listed_within_its_sector_and_the_players_reach, LS_COUNT(sectors))
{
    char row[80];
    snprintf(row, sizeof row, "{'id': 1%s}", sectors[_i].columns);
    start_with(row);
    put(1, 0, 0, 0);
    run("tp %s", sectors[_i].at);
    ck_assert_str_eq(list("id"), sectors[_i].listed ? "1" : "");
}

TEST(reach_comes_from_the_players_template)
{
    write_file("templates.json", "{'hero': {'reach': 8, 'health': {}}}");
    start_with("{'id': 1, 'radius': 9}");
    put(1, 8, 0, 180);
    ck_assert_str_eq(list("id"), "1");
}

TEST(in_combat_only_things_that_allow_it_are_listed)
{
    start_with("{'id': 1}, {'id': 2, 'in_combat': true}");
    run("ci 1");
    run("ci 2");
    run("spawn hermit");
    run("damage %d 1", sim->entity[0].guid);
    ck_assert_str_eq(list("id"), "2");
    step(150);
    ck_assert_str_eq(list("id"), "1 2 1000002");
}

TEST(being_targeted_keeps_a_thing_from_being_used)
{
    start_with("{'id': 1, 'reward': 50}");
    creature_of(place("dummy", 30, 0, 0))->target = sim->entity[0].id;
    use(1);
    ck_assert_int_eq(bag(0, "1"), 0);
}

/* Things 1 to 7 in a row, 7 the nearest; they enter the list in the order of their ids. */
static void start_with_seven(void)
{
    ls_buffer rows = {0};
    for (int id = 1; id <= 7; id++)
        ls_print(&rows, "%s{'id': %d, 'angle': 0, 'radius': 5, 'vanish_seconds': 0}",
                 id > 1 ? "," : "", id);
    start_with(ls_buffer_text(&rows));
    ls_buffer_free(&rows);
    for (int id = 1; id <= 7; id++) {
        put(id, 4 - id * 0.5, 0, 0);
        step(1);
    }
}

TEST(the_list_is_nearest_first_and_selects_the_shown_row_that_entered_first)
{
    start_with_seven();
    ck_assert_str_eq(list("id"), "7 6 5 4 3 2 1");
    ck_assert_str_eq(list("shown"), "1 1 1 1 1 0 0");
    ck_assert_str_eq(list("selected"), "0 0 0 0 1 0 0");
    run("tp 5 0");
    ck_assert_str_eq(list("id"), "1 2 3 4 5 6 7");
    ck_assert_str_eq(list("selected"), "1 0 0 0 0 0 0");
    run("tp -2 0"); /* 1 leaves, and so comes back as the last to have entered */
    run("tp 5 0");
    ck_assert_str_eq(list("selected"), "0 1 0 0 0 0 0");
}

TEST(next_and_prev_move_the_selection_and_scroll)
{
    start_with_seven();
    press(0, LS_INPUT_NEXT);
    ck_assert_str_eq(list("selected"), "0 0 0 0 0 1 0");
    ck_assert_str_eq(list("shown"), "0 1 1 1 1 1 0");
    for (int i = 0; i < 3; i++)
        press(0, LS_INPUT_NEXT);
    ck_assert_str_eq(list("selected"), "0 0 0 0 0 0 1");
    for (int i = 0; i < 4; i++)
        press(0, LS_INPUT_PREVIOUS);
    ck_assert_str_eq(list("selected"), "0 0 1 0 0 0 0");
    ck_assert_str_eq(list("shown"), "0 0 1 1 1 1 1");
    press(0, LS_INPUT_PREVIOUS);
    ck_assert_str_eq(list("shown"), "0 1 1 1 1 1 0");
    run("tp 5 0"); /* the selection stays with its thing */
    ck_assert_str_eq(list("selected"), "0 0 0 0 0 1 0");
    ck_assert_str_eq(list("shown"), "0 1 1 1 1 1 0");
}

TEST(interact_uses_the_selected_row_or_a_shown_row_by_its_number)
{
    start_with_seven();
    press(0, LS_INPUT_NEXT);
    press(0, ROW(6));
    ck_assert_str_eq(list("id"), "7 6 5 4 3 2 1");
    press(0, ROW(1));
    ck_assert_str_eq(list("id"), "7 5 4 3 2 1");
    press(0, LS_INPUT_INTERACT);
    ck_assert_str_eq(list("id"), "7 5 4 3 1");
    ck_assert_str_eq(list("selected"), "0 0 0 0 1");
}

TEST(a_crowded_list_keeps_the_nearest)
{
    start_with("{'id': 1, 'angle': 0}, {'id': 2, 'angle': 0}");
    for (int i = 0; i < 100; i++)
        put(1, 1, 0, 0);
    put(2, 0.5, 0, 0);
    step(1);
    ck_assert_int_eq(cJSON_GetArraySize(json_at(run("show list"), "rows")), LS_LIST_ROWS);
    ck_assert_int_eq(number_at(run("show list"), "rows.0.id"), 2);
}

TEST(an_npc_on_the_list_talks_each_time)
{
    write_file("templates.json",
               "{'elder': {'name': 'Elder', 'npc': {'dialogue': 40, 'quest': 9}}}");
    start_with("");
    run("spawn elder");
    ck_assert_str_eq(list("kind"), "npc");
    ck_assert_str_eq(list("name"), "Elder");
    press(0, LS_INPUT_INTERACT);
    press(0, LS_INPUT_INTERACT);
    ck_assert_str_eq(cues_of(0), "dialogue:40 quest:9 dialogue:40");
}

TEST(use_is_kept_for_each_player_and_only_a_placed_thing_exists_for_all)
{
    start_with("{'id': 1, 'reward': 50}, {'id': 2}");
    put(1, 0.5, 0, 180);
    run("ci 2");
    ck_assert_str_eq(around(0), "1 2");
    ck_assert_str_eq(around(1), "1");
    press(0, ROW(1));
    step(30);
    ck_assert_str_eq(around(0), "2");
    ck_assert_str_eq(column_of(run_as(1, "show list"), "rows", "id"), "1");
    press(1, LS_INPUT_INTERACT);
    press(1, LS_INPUT_INTERACT);
    ck_assert(bag(0, "1") == 4 && bag(1, "1") == 4);
}

TEST(the_last_of_128_seats_has_its_own_use)
{
    start("empty", 128);
    put(1002, 1, 0, 0);
    press(127, LS_INPUT_INTERACT);
    step(60);
    ck_assert_int_eq(bag(127, "5"), 1);
    ck_assert_str_eq(around(127), "");
    ck_assert_str_eq(around(31), "1002");
}

TEST(below_the_level_there_is_a_cue_in_both_languages_and_nothing_else)
{
    start_with("{'id': 1, 'level': 12, 'item': 3, 'reward': 50, 'approach_cm': 50, "
               "'player_animation': 'short'}");
    run("level 11");
    use(1);
    step(30);
    ck_assert_str_eq(cues_of(0), "level_too_low:12");
    ck_assert_str_eq(text_at(run("show cues"), "cues.0.text_zh"), "请12等级后,再来探索吧!");
    ck_assert_contains(text_at(run("show cues"), "cues.0.text"), "level 12");
    ck_assert_str_eq(cues_of(1), "");
    ck_assert_int_eq(sim->entity[0].at.x, 0);
    run("level 12");
    run("give 3 1");
    tap(LS_INPUT_INTERACT);
    ck_assert_int_lt(frames_until_rewarded(), 30);
}

TEST(items_are_needed_hinted_at_and_taken)
{
    start_with("{'id': 1, 'item': 3, 'item_count': 2, 'item_hint': '需要钥匙', 'reward': 50}, "
               "{'id': 2, 'item': 6}");
    run("give 3 1");
    use(1);
    ck_assert_str_eq(cues_of(0), "item_missing:需要钥匙");
    ck_assert(bag(0, "3") == 1 && bag(0, "1") == 0);
    run("give 3 2");
    tap(LS_INPUT_INTERACT);
    ck_assert(bag(0, "3") == 1 && bag(0, "1") == 4);
    use(2);
    ck_assert_contains(cues_of(0), "item_missing:You do not have the items");
}

TEST(items_are_checked_again_at_the_end)
{
    start_with("{'id': 1, 'item': 3, 'player_animation': 'second', 'reward': 50}");
    run("give 3 1");
    use(1);
    ck_assert(ls_bag_take(sim, &sim->entity[0], ls_pack_numbered(sim->pack, LS_PACK_item, 3), 1));
    step(40);
    ck_assert_int_eq(bag(0, "1"), 0);
    ck_assert_contains(cues_of(0), "item_missing");
    ck_assert_str_eq(list("id"), "1");
}

TEST(the_player_walks_to_the_spot_in_front_and_faces_the_thing)
{
    start_with("{'id': 1, 'approach_cm': 150, 'reward': 50}");
    put(1, 0, 0, 90);
    run("tp 2 0 0");
    tap(LS_INPUT_INTERACT);
    ck_assert_str_eq(text_at(run("show player"), "animation"), "walk");
    ck_assert_int_eq(frames_until_rewarded(), 12);
    const cJSON *player = run("show player");
    ck_assert(number_at(player, "x") == 0 && number_at(player, "y") == 1.5 &&
              number_at(player, "facing") == 270);
}

TEST(a_spot_behind_a_wall_is_approached_as_far_as_the_wall)
{
    start_with("{'id': 1, 'approach_cm': 20, 'reward': 50}");
    *LS_ATTACH(sim, barrier, put(1, 1.5, 0, 180)) =
        (ls_barrier){{LS_ONE, -LS_ONE}, {LS_ONE, LS_ONE}};
    tap(LS_INPUT_INTERACT);
    ck_assert_int_lt(frames_until_rewarded(), 10);
    ck_assert_double_eq_tol(metres(sim->entity[0].at.x), 0.6, 0.01);
}

static const struct {
    const char *columns;
    int frames;
} lengths[] = {
    {"'note': 'none'", 0},
    {"'player_animation': 'short'", 3},
    {"'player_animation': 'second', 'animation': 'short', 'animation_delay_ms': 500", 30},
    {"'player_animation': 'short', 'animation': 'second', 'animation_delay_ms': 510", 46},
    {"'animation': 'unheard_of'", 30},
    {"'animation_delay_ms': 500", 15},
};

TEST_EACH(a_use_takes_until_both_animations_have_ended, LS_COUNT(lengths))
{
    char row[200];
    snprintf(row, sizeof row, "{'id': 1, 'reward': 50, %s}", lengths[_i].columns);
    start_with(row);
    use(1);
    ck_assert_int_eq(frames_until_rewarded(), lengths[_i].frames);
}

static const char *look(uint32_t seat)
{
    static char text[100];
    const cJSON *thing = json_at(view_of(seat), "entities.2");
    snprintf(text, sizeof text, "%s %s %s", text_at(thing, "model"), text_at(thing, "animation"),
             text_at(thing, "effect"));
    return thing ? text : "gone";
}

#define LOOKS                                                                                   \
    "'model': 77, 'idle_animation': 'shut', 'hint_effect': 'glint', 'used_animation': 'ajar', " \
    "'used_effect': 'dust', 'vanish_effect': 'puff', 'vanish_seconds': 2"

TEST(a_thing_changes_its_look_for_its_user_and_vanishes_after_its_time)
{
    start_with("{'id': 1, 'icon': 'hand', 'player_animation': 'second', 'animation': 'short', "
               "'animation_delay_ms': 500, " LOOKS "}");
    put(1, 1, 0, 180);
    ck_assert_str_eq(list("icon"), "hand");
    tap(LS_INPUT_INTERACT);
    step(14);
    ck_assert_str_eq(look(0), "77 shut glint");
    ck_assert_str_eq(text_at(run("show player"), "animation"), "second");
    step(1);
    ck_assert_str_eq(look(0), "77 short glint");
    step(15 + 59);
    ck_assert_str_eq(look(0), "77 ajar dust");
    ck_assert_str_eq(list("id"), "");
    ck_assert_str_eq(around(0), "1");
    step(1);
    ck_assert_str_eq(look(0), "gone");
    ck_assert_str_eq(look(1), "77 shut glint");
    ck_assert_str_eq(cues_of(0),
                     "animation:second animation:short animation:ajar effect:dust vanished:puff");
    ck_assert_str_eq(column_of(run("show cues"), "cues", "frame"), "2 17 32 32 92");
}

TEST(a_thing_that_does_not_vanish_keeps_its_used_look_for_good)
{
    start_with("{'id': 1, 'vanishes': false, " LOOKS "}");
    use(1);
    step(300);
    ck_assert_str_eq(look(0), "77 ajar dust");
    ck_assert_str_eq(list("id"), "");
    ck_assert_str_eq(cues_of(0), "animation:ajar effect:dust");
}

TEST(a_private_thing_that_vanishes_frees_its_row)
{
    start_with("{'id': 1}");
    use(1);
    step(29);
    ck_assert_str_eq(around(0), "1");
    step(1);
    ck_assert_int_eq(LS_LIVE_ROWS(sim, entity), 2);
}

TEST(beyond_its_visible_range_a_thing_is_not_shown_but_sia_lists_it)
{
    start_with("{'id': 1}, {'id': 2, 'visible_range': 40}");
    put(1, 30, 0, 0);
    put(1, 31, 0, 0);
    put(2, 40, 0, 0);
    put(2, 41, 0, 0);
    ck_assert_str_eq(column_of(view_of(0), "entities", "x"), "0 0 30 40");
    ck_assert_str_eq(around(0), "1 1 2 2");
}

TEST_EACH(moving_or_being_hit_cancels_and_costs_nothing, 7)
{
    start_with("{'id': 1, 'item': 3, 'player_animation': 'second', 'reward': 50, 'in_combat': "
               "true, 'radius': 5, 'angle': 0}");
    run("give 3 1");
    use(1);
    step(29);
    if (_i < 4)
        tap((uint32_t[]){WALK(0), LS_INPUT_JUMP, LS_INPUT_ROLL, LS_INPUT_ATTACK}[_i]);
    else if (_i == 4)
        run("damage %d 1", sim->entity[0].guid);
    else if (_i == 5)
        run("tp 0.1 0");
    else
        leave(0), join(0);
    step(60);
    ck_assert(bag(0, "3") == 1 && bag(0, "1") == 0);
    ck_assert_contains(cues_of(0), "cancelled:1");
    tap(LS_INPUT_INTERACT);
    ck_assert_int_eq(frames_until_rewarded(), 30);
}

TEST(pressing_again_neither_restarts_nor_repeats_a_use)
{
    start_with("{'id': 1, 'player_animation': 'second', 'reward': 50}");
    use(1);
    for (int i = 0; i < 15; i++)
        step(1), tap(LS_INPUT_INTERACT);
    ck_assert_int_eq(bag(0, "1"), 4);
    for (int i = 0; i < 30; i++)
        press(0, LS_INPUT_INTERACT);
    ck_assert_int_eq(bag(0, "1"), 4);
}

TEST(a_scene_drop_falls_for_that_player_alone_and_is_picked_up_from_the_list)
{
    start_with("{'id': 1, 'reward': 50, 'scene_drop': 51}");
    use(1);
    ck_assert(bag(0, "1") == 4 && bag(0, "2") == 0);
    ck_assert_str_eq(list("kind"), "drop");
    ck_assert_str_eq(column_of(run_as(1, "show list"), "rows", "id"), "");
    step(1);
    tap(LS_INPUT_INTERACT);
    ck_assert_int_eq(bag(0, "2"), 1);
    ck_assert_str_eq(list("id"), "");
}

TEST(the_rows_of_a_drop_roll_separately)
{
    start_with("");
    int both = 0;
    for (int i = 0; i < 2000; i++) {
        int32_t before = ls_bag_count(sim, sim->entity, 1) + ls_bag_count(sim, sim->entity, 2);
        ls_drop_to_bag(sim, ls_pack_numbered(sim->pack, LS_PACK_drop, 52), sim->entity);
        both += ls_bag_count(sim, sim->entity, 1) + ls_bag_count(sim, sim->entity, 2) == before + 2;
    }
    ck_assert(abs(bag(0, "1") - 500) < 70 && abs(bag(0, "2") - 1500) < 70 && abs(both - 375) < 70);
    ck_assert_int_eq(bag(0, "3"), 0);
}

TEST(one_dialogue_cue_plays_and_a_quest_is_given_once)
{
    start_with("{'id': 1, 'dialogue': 5, 'avg': 6, 'cg': 7, 'quest': 8}, {'id': 2, 'dialogue': 5, "
               "'avg': 6, 'quest': 8}, {'id': 3, 'dialogue': 5}");
    for (int id = 1; id <= 3; id++)
        use(id);
    ck_assert_str_eq(cues_of(0), "cg:7 quest:8 avg:6 dialogue:5");
    ck_assert_int_eq(number_at(run("show player"), "quests.0"), 8);
    ck_assert_ptr_null(json_at(run("show player"), "quests.1"));
}

/* Counts what the seat sees with that id, and checks that it is all within `radius` of (1, 0). */
static int summoned(uint32_t seat, int id, double radius)
{
    int count = 0;
    double farthest = 0;
    for (const cJSON *it = json_at(view_of(seat), "entities")->child; it; it = it->next) {
        double x = number_at(it, "x") - 1, y = number_at(it, "y");
        count += number_at(it, "id") == id;
        farthest = number_at(it, "id") == id ? LS_MAX(farthest, x * x + y * y) : farthest;
    }
    ck_assert(count == 0 || (farthest <= radius * radius && farthest > radius * radius / 4));
    return count;
}

TEST(summons_appear_within_their_radii_and_expire_after_their_lives)
{
    start_with("{'id': 2}, {'id': 1, 'monster': 1000001, 'monster_count': 9, 'monster_radius': 20, "
               "'monster_seconds': 1,"
               "'npc': 'hermit', 'npc_count': 8, 'npc_radius': 10, 'npc_seconds': 2,"
               "'summon': 2, 'summon_count': 7, 'summon_radius': 3, 'summon_seconds': 3}");
    use(1);
    step(29);
    ck_assert(summoned(1, 1000001, 20) == 9 && summoned(1, 1000002, 10) == 8);
    ck_assert(summoned(0, 2, 3) == 7 && summoned(1, 2, 3) == 0);
    step(1);
    ck_assert(summoned(0, 1000001, 20) == 0 && summoned(0, 1000002, 10) == 8);
    step(30);
    ck_assert(summoned(0, 1000002, 10) == 0 && summoned(0, 2, 3) == 7);
    step(30);
    ck_assert_int_eq(summoned(0, 2, 3), 0);
}

TEST(summons_keep_clear_of_walls_and_of_each_other)
{
    start_with("{'id': 1, 'monster': 'dummy', 'monster_count': 12}");
    ls_entity *door = ls_spawn(sim, (ls_entity){.kind = LS_GADGET});
    *LS_ATTACH(sim, barrier, door) =
        (ls_barrier){{LS_FIXED(2), -LS_FIXED(9)}, {LS_FIXED(2), LS_FIXED(9)}};
    use(1);
    ck_assert_int_eq(summoned(0, 1000001, 4), 12);
    LS_EACH(sim, creature, one) {
        const ls_entity *entity = LS_ENTITY_OF(sim, creature, one);
        ck_assert_double_lt(metres(entity->at.x), 1.61);
        for (const ls_entity *other = sim->entity; other < entity && entity->expires; other++)
            ck_assert(!other->template || !ls_within(entity->at, other->at, LS_MILLI(790)));
    }
}

TEST(a_full_world_refuses_further_summons_and_counts_them)
{
    write_world("small", "'spawn_room': 2");
    write_file("interactables.json", "[{'id': 1, 'summon': 1, 'summon_count': 1000}]");
    start("small", 1);
    use(1);
    ck_assert_int_eq(LS_LIVE_ROWS(sim, entity), LS_CAPACITY(sim, entity));
    ck_assert_int_gt(number_at(view_of(0), "refused"), 0);
    ck_assert_contains(text_at(try_as(0, "ci 1"), "error"), "full");
}

TEST(a_use_raises_interacted_with_the_player_and_the_id)
{
    write_file("templates.json",
               "{'watcher': {'on': [{'event': 'interacted', 'do': 'cue', 'name': 'seen'}]}}");
    start_with("{'id': 31}");
    ls_entity model = {.template = ls_pack_named(sim->pack, LS_PACK_template, "watcher")};
    ls_spawn_interactable(sim, model, ls_interactable_with_id(sim->pack, 31));
    press(0, LS_INPUT_INTERACT);
    ck_assert_str_eq(cues_of(1), "seen:31");
}

TEST(neither_the_dead_nor_what_is_only_visible_is_listed)
{
    write_file("templates.json", "{'mortal': {'extends': 'hermit', 'health': {}}}");
    start_with("{'id': 1, 'angle': 0}");
    ls_entity *thing = put(1, 1, 0, 0), *npc = place("mortal", 2, 0, 0);
    ck_assert_str_eq(list("kind"), "interactable npc");
    thing->asleep = true;
    ls_damage(sim, npc, NULL, 100);
    ck_assert_str_eq(list("kind"), "");
}
