/* Saved progress: each test plays, saves, perhaps edits the content, and starts again. */
#include "../fixture.h"
#include "base/hash.h"
#include "builtin/sim/world/save.h"

#define WORLD                                                                          \
    "{'w': {'entities': [{'guid': 1, 'template': 'locked_door', 'at': [0, 2]},"        \
    "   {'guid': 2, 'template': 'dummy', 'at': [9, 0], 'respawn_seconds': 10},"        \
    "   {'guid': 3, 'template': 'dummy', 'at': [9, 3]},"                               \
    "   {'guid': 4, 'interactable': 1002, 'at': [-5, 0]}],"                            \
    " 'groups': {'g': {'variables': {'n': 0}, 'logic': [{'on': 'night', 'once': true," \
    "   'do': [{'add': 'n', 'by': 5}, {'quest': 1, 'for': 'all'}, {'finish': 'g'}]}]}}}}"

static ls_buffer saved;

static void save(void)
{
    ls_buffer fresh = {0};
    ls_builtin_game()->persist(sim, ls_buffer_sink(&fresh));
    ls_builtin_game()->destroy(sim);
    ls_buffer_free(&saved);
    saved = fresh;
}

static bool create_from_save(const char *world, ls_error *error)
{
    ck_assert_str_eq(compile(), "");
    ls_setup setup = {1, 2, LS_HZ, 2, world, compiled_pack(), NULL, ls_buffer_bytes(&saved)};
    sim = ls_builtin_game()->create(&setup, ls_error_sink(error));
    return sim != NULL;
}

static void join_as(uint32_t seat, const char *name)
{
    ls_event event = {LS_EVENT_JOIN, seat, ls_bytes_of_text(name)};
    ls_builtin_game()->step(sim, &(ls_frame){ls_now(sim) + 1, 2, held, filled, &event, 1});
}

/* Starts from the save, with that player in seat 0. */
static void resume(const char *world, const char *player)
{
    ls_error error;
    ck_assert_msg(create_from_save(world, &error), "%s", error.text);
    join_as(0, player);
}

static void play_and_save(void)
{
    write_file("worlds.json", WORLD);
    resume("w", "ann");
    run("give 3 2");
    run("level 7");
    run("quest 5 complete");
    press(0, LS_INPUT_INTERACT);
    run("tp -4 0");
    press(0, LS_INPUT_INTERACT);
    step(60);
    ck_assert_uint_eq(ls_builtin_game()->checkpoints(sim), 0);
    run("time 21:00");
    ck_assert_uint_eq(ls_builtin_game()->checkpoints(sim), 1);
    run("damage 3 200");
    run("damage 2 200");
    step(100);
    save();
}

static void expect_all_progress(void)
{
    ck_assert_str_eq(column_of(run("show group world"), "entities", "status"),
                     "active gone gone active");
    ck_assert_str_eq(text_at(run("show entity 1"), "state"), "open");
    const cJSON *player = run("show player");
    ck_assert_int_eq(number_at(player, "level"), 7);
    ck_assert_int_eq(number_at(player, "bag.3"), 1);
    ck_assert_int_eq(number_at(player, "bag.5"), 1);
    ck_assert_int_eq(number_at(player, "quests.0"), 1);
    ck_assert_str_eq(column_of(run("sia 50"), "rows", "id"), "");
    run("time 21:00");
    ck_assert_str_eq(text_at(run("show group g"), "status"), "finished");
    ck_assert_int_eq(number_at(run("show group g"), "variables.n"), 5);
}

TEST(a_save_outlives_a_restart)
{
    play_and_save();
    resume("w", "ann");
    expect_all_progress();
    step(197);
    ck_assert_str_eq(text_at(run("show group world"), "entities.1.status"), "gone");
    step(1);
    ck_assert_str_eq(column_of(run("show group world"), "entities", "status"),
                     "active active gone active");
}

TEST(a_players_progress_follows_their_name_and_waits_for_them)
{
    play_and_save();
    resume("w", "bob");
    ck_assert_int_eq(number_at(run("show player"), "level"), 1);
    ck_assert_str_eq(column_of(run("sia 50"), "rows", "id"), "1002");
    save();
    resume("w", "bob");
    join_as(1, "ann");
    ck_assert_int_eq(number_at(run_as(1, "show player"), "level"), 7);
    ck_assert_str_eq(column_of(run_as(1, "sia 50"), "rows", "id"), "");
    run_as(1, "level 8");
    leave(1);
    join_as(1, "ann");
    ck_assert_int_eq(number_at(run_as(1, "show player"), "level"), 8);
}

TEST(after_an_edit_new_guids_start_fresh_and_unknown_ones_are_kept)
{
    play_and_save();
    write_file("templates.json", "{'aaa': {'extends': 'gate', 'gadget': {'states': {'ajar': []}}},"
                                 " 'door': {'gadget': {'states': {'new': [], 'open': []}}}}");
    write_file("worlds.json",
               "{'w': {'entities': [{'guid': 8, 'template': 'dummy', 'at': [9, 0]},"
               " {'guid': 9, 'interactable': 1002, 'at': [-5, 0]},"
               " {'guid': 1, 'template': 'door', 'at': [30, 2]}], 'groups': {'a': {}}}}");
    resume("w", "ann");
    ck_assert_str_eq(column_of(run("show group world"), "entities", "status"),
                     "active active active");
    ck_assert_str_eq(text_at(run("show entity 1"), "state"), "open");
    ck_assert_int_eq(number_at(run("show entity 1"), "x"), 30);
    ck_assert_str_eq(column_of(run("sia 50"), "rows", "id"), "1002");
    save();
    write_file("worlds.json", WORLD);
    resume("w", "ann");
    expect_all_progress();
}

TEST(an_item_that_the_content_has_lost_is_kept)
{
    write_file("items.csv", "id,name\n77,relic\n");
    resume("empty", "ann");
    run("give 77 3");
    save();
    write_file("items.csv", "id,name\n78,other\n");
    resume("empty", "ann");
    ck_assert_int_eq(cJSON_GetArraySize(json_at(run("show player"), "bag")), 0);
    save();
    write_file("items.csv", "id,name\n77,relic\n");
    resume("empty", "ann");
    ck_assert_int_eq(number_at(run("show player"), "bag.77"), 3);
}

TEST(an_unfinished_group_is_saved_as_at_its_checkpoint)
{
    write_file(
        "worlds.json",
        "{'w': {'groups': {'job': {'area': 'a', 'regions': {'a': {'at': [0, 0], 'radius': 9}},"
        " 'entities': [{'guid': 1, 'template': 'winch', 'at': [1, 0]}],"
        " 'logic': [{'on': 'progress', 'percent': 30, 'do': {'checkpoint': 'job'}}]}}}}");
    resume("w", "ann");
    press(0, LS_INPUT_INTERACT);
    step(200);
    save();
    resume("w", "ann");
    ck_assert_int_eq(number_at(run("show entity 1"), "progress"), 30);
    run("tp 50 0");
    ck_assert_int_eq(number_at(run("show entity 1"), "progress"), 30);
}

TEST(a_chest_that_is_saved_as_closed_again_does_not_pay_twice)
{
    write_file(
        "worlds.json",
        "{'w': {'groups': {'job': {'area': 'a', 'regions': {'a': {'at': [0, 0], 'radius': 9}},"
        " 'entities': [{'guid': 1, 'template': 'chest', 'at': [1, 0],"
        "               'with': {'gadget': {'state': 'closed'}}}]}}}}");
    for (int visit = 0; visit < 3; visit++) {
        resume("w", "ann");
        ck_assert_str_eq(text_at(run("show entity 1"), "state"), "closed");
        press(0, LS_INPUT_INTERACT);
        ck_assert_int_eq(number_at(run("show player"), "bag.1"), 20);
        save();
    }
}

TEST(a_once_only_blueprint_that_was_waiting_comes_to_its_end)
{
    write_file("worlds.json",
               "{'w': {'variables': {'n': 0}, 'logic': [{'on': 'night', 'once': true,"
               " 'do': [{'add': 'n'}, {'wait': 1}, {'add': 'n', 'by': 10}]}]}}");
    resume("w", "ann");
    run("time 21:00");
    for (int visit = 0; visit < 2; visit++) {
        save();
        resume("w", "ann");
        step(30);
        ck_assert_int_eq(number_at(run("show group world"), "variables.n"), 11);
    }
}

TEST(a_gadgets_timer_and_an_entitys_variables_are_saved)
{
    write_file("templates.json",
               "{'bomb': {'gadget': {'plugins': {'timer': {'seconds': 10}}}, 'variables': {'n': 0},"
               " 'logic': [{'on': 'night', 'do': {'add': 'n'}},"
               "           {'on': 'timer', 'if': {'variable': 'n'}, 'do': {'destroy': true}}]}}");
    write_file("worlds.json",
               "{'w': {'entities': [{'guid': 1, 'template': 'bomb', 'at': [5, 0]}]}}");
    resume("w", "ann");
    run("time 21:00");
    step(198);
    save();
    resume("w", "ann");
    step(98);
    run("show entity 1");
    step(1);
    ck_assert_str_eq(text_at(run("show group world"), "entities.0.status"), "gone");
}

TEST(an_event_for_another_world_waits_in_the_save_and_arrives_once)
{
    write_file(
        "worlds.json",
        "{'here': {'logic': [{'on': 'night', 'do': [{'send': 'knock', 'entity': 1, 'value': -2},"
        "                                           {'state': 'open', 'entity': 1}]}]},"
        " 'there': {'variables': {'knocks': 0}, 'entities': [{'guid': 1, 'template': 'gate', 'at': "
        "[500, 0]}],"
        "   'blocks': {'far': {'area': {'at': [500, 0], 'radius': 5}}},"
        "   'logic': [{'on': 'knock', 'entity': 1, 'value': -2, 'do': {'add': 'knocks'}}]}}");
    resume("here", "ann");
    run("time 21:00");
    save();
    resume("empty", "ann");
    save();
    for (int visit = 0; visit < 2; visit++) {
        resume("there", "ann");
        ck_assert_int_eq(number_at(run("show group world"), "variables.knocks"), 1);
        ck_assert_str_eq(text_at(run("show group world"), "entities.0.state"), "open");
        save();
    }
}

TEST(the_clock_the_weather_and_each_players_place_are_saved_for_each_world)
{
    write_file("worlds.json",
               "{'w': {'weather': {'kinds': {'sun': {'seconds': 99}, 'fog': {'seconds': 2}}}}}");
    resume("w", "ann");
    run("time 21:30");
    run("tp 7 -3 90");
    run("weather fog");
    step(20);
    save();
    resume("empty", "ann");
    ck_assert_int_eq(number_at(view_of(0), "minute"), 720);
    ck_assert_int_eq(number_at(run("show player"), "x"), 0);
    save();
    resume("w", "bob");
    join_as(1, "ann");
    ck_assert_int_eq(number_at(run_as(0, "show player"), "x"), 0);
    ck_assert_contains(text_at(run_as(1, "show player"), "text"), "at 7 -3 facing 90");
    ck_assert_int_eq(number_at(view_of(0), "minute"), 21 * 60 + 30);
    step(37);
    ck_assert_str_eq(text_at(view_of(0), "weather"), "fog");
    step(1);
    ck_assert_str_eq(text_at(view_of(0), "weather"), "sun");
}

TEST(a_place_or_a_weather_that_is_no_more_gives_way_and_the_dead_begin_at_a_start)
{
    write_file("worlds.json", "{'w': {'weather': {'kinds': {'fog': {}}}}}");
    resume("w", "ann");
    run("tp 70 0");
    save();
    write_file("worlds.json", "{'w': {'bounds': [[-9, -9], [9, 9]]}}");
    resume("w", "ann");
    ck_assert_int_eq(number_at(run("show player"), "x"), 9);
    ck_assert_str_eq(text_at(view_of(0), "weather"), "clear");
    run("damage 1000000000 100");
    save();
    resume("w", "ann");
    ck_assert_int_eq(number_at(run("show player"), "x"), 0);
}

#define ROOM "[[200, -2], [200, -5], [210, -5], [210, 5], [200, 5], [200, 2]]"
#define SEALED "[[200, -5], [210, -5], [210, 5], [200, 5], [200, -5]]"
/* A gate that opens at night, in a block that is not loaded while the player is at the start. */
#define GATED(AREA)                                                                   \
    "'walls': [" ROOM "], 'blocks': {'b': {'area': {'box': [[190, -9], [219, 9]]}}}," \
    "'groups': {'g': {" AREA "'regions': {'r': {'box': [[190, -9], [219, 9]]}},"      \
    "  'entities': [{'guid': 1, 'template': 'gate', 'at': [200, 0]}],"                \
    "  'logic': [{'on': 'time', 'at': '21:00', 'do': {'state': 'open', 'entity': 1}}]}}"

static const struct {
    const char *before, *after;
    int32_t saved_x, restored_x;
} returns[] = {
    {"", "'walls': [" SEALED "]", 205, 0},
    {"", "'walls': [" ROOM "]", 205, 205},
    {"'walls': [" SEALED "]", "'walls': [" SEALED "]", 205, 205},
    {GATED("'area': 'r',"), GATED("'area': 'r',"), 205, 0},
    {GATED("'area': 'r',"), GATED("'area': 'r',"), 195, 195},
    {GATED(""), GATED(""), 205, 205},
};

TEST_EACH(a_player_whom_a_new_wall_or_a_rollback_would_shut_in_begins_at_a_start, LS_COUNT(returns))
{
    write_world("w", returns[_i].before);
    resume("w", "ann");
    run("tp %d 0", (int)returns[_i].saved_x);
    run("time 21:00");
    step(2);
    save();
    write_world("w", returns[_i].after);
    resume("w", "ann");
    ck_assert_int_eq(number_at(run("show player"), "x"), returns[_i].restored_x);
}

TEST(experience_and_completed_quests_are_saved_even_if_the_content_forgets_them)
{
    for (int visit = 0; visit < 8; visit++) {
        resume("empty", "ann");
        run("experience 20");
        for (int quest = 1; quest <= 8; quest++)
            run("quest %d complete", 8 * visit + quest);
        save();
    }
    resume("empty", "ann");
    ck_assert_int_eq(cJSON_GetArraySize(json_at(run("show player"), "completed")), 64);
    ck_assert_int_eq(number_at(run("show player"), "experience"), 160);
    ck_assert_int_eq(number_at(run("show player"), "level"), 2);
    ck_assert_str_eq(cues_of(0), "");
}

TEST(a_flower_grows_back_in_the_time_that_it_had_left)
{
    write_file("worlds.json", "{'w': {'entities': [{'guid': 1, 'interactable': 1002, 'at': [1, 0], "
                              "'respawn_seconds': 5}]}}");
    resume("w", "ann");
    press(0, LS_INPUT_INTERACT);
    step(111); /* 12 frames to pick it */
    save();
    resume("w", "ann");
    step(49);
    ck_assert_str_eq(column_of(run("show list"), "rows", "id"), "");
    step(1);
    ck_assert_str_eq(column_of(run("show list"), "rows", "id"), "1002");
}

TEST(what_an_unfinished_group_took_and_paid_is_not_taken_or_paid_in_the_next_match)
{
    write_file(
        "worlds.json",
        "{'w': {'groups': {'job': {'area': 'a', 'regions': {'a': {'at': [0, 0], 'radius': 9}},"
        " 'entities': [{'guid': 1, 'interactable': 1002, 'at': [1, 0], 'with': {'item': 3}}],"
        " 'logic': [{'on': 'interacted', 'do': {'reward': 1}}]}}}}");
    for (int visit = 0; visit < 3; visit++) {
        resume("w", "ann");
        if (visit == 0)
            run("give key 1");
        ck_assert_str_eq(column_of(run("show list"), "rows", "id"), "1002");
        press(0, LS_INPUT_INTERACT);
        step(20);
        ck_assert_str_eq(column_of(run("show list"), "rows", "id"), "");
        ck_assert_str_eq(column_of(view_of(0), "you.items", "count"), "1 3");
        save();
    }
}

TEST(what_was_used_before_a_checkpoint_stays_used_through_a_save_and_a_rollback)
{
    write_file(
        "worlds.json",
        "{'w': {'groups': {'job': {'area': 'a', 'regions': {'a': {'at': [0, 0], 'radius': 9}},"
        " 'entities': [{'guid': 1, 'interactable': 1002, 'at': [1, 0]}],"
        " 'logic': [{'on': 'interacted', 'do': {'checkpoint': 'job'}}]}}}}");
    resume("w", "ann");
    press(0, LS_INPUT_INTERACT);
    step(20);
    save();
    resume("w", "ann");
    run("tp 50 0");
    run("tp 0 0");
    ck_assert_str_eq(column_of(run("show list"), "rows", "id"), "");
}

TEST(a_pushed_gadget_is_saved_where_it_stands)
{
    write_file("templates.json", "{'crate': {'gadget': {'push': 2}}}");
    write_file("worlds.json",
               "{'w': {'entities': [{'guid': 1, 'template': 'crate', 'at': [1, 0]}]}}");
    resume("w", "ann");
    press(0, LS_INPUT_ATTACK);
    step(20);
    save();
    resume("w", "ann");
    ck_assert_int_eq(number_at(run("show entity 1"), "x"), 3);
}

TEST(a_newer_save_is_refused_by_its_version)
{
    play_and_save();
    ls_store_u32(saved.data + 4, LS_SAVE_VERSION + 1);
    ls_error error;
    ck_assert(!create_from_save("w", &error));
    ck_assert_contains(error.text,
                       "the save has version 3, and this release reads up to version 2");
}

static bool opens(ls_bytes progress, const void *opened)
{
    ls_error error;
    ls_setup setup = {1, 2, LS_HZ, 2, "w", compiled_pack(), opened, progress};
    sim = ls_builtin_game()->create(&setup, ls_error_sink(&error));
    if (!sim)
        return false;
    join_as(0, "ann");
    step(3);
    ls_buffer state = {0};
    ls_builtin_game()->save(sim, ls_buffer_sink(&state));
    ck_assert(ls_builtin_game()->load(sim, ls_buffer_bytes(&state)));
    ls_builtin_game()->persist(sim, ls_buffer_sink(&state));
    ls_buffer_free(&state);
    ls_builtin_game()->destroy(sim);
    return true;
}

TEST(a_cut_or_altered_save_is_refused_and_a_forged_one_is_harmless)
{
    play_and_save();
    ls_error error;
    void *opened = ls_builtin_game()->open_content(compiled_pack(), ls_error_sink(&error));
    size_t body = saved.size - 8, accepted = 0;
    for (size_t at = 1; at < body; at++) {
        ck_assert(!opens((ls_bytes){saved.data, at}, opened));
        saved.data[at] ^= 0x41;
        ck_assert(!opens(ls_buffer_bytes(&saved), opened));
        ls_buffer forged = {0};
        ls_write(&forged, saved.data, body);
        ls_write_u64(&forged, ls_hash(ls_buffer_bytes(&forged), 0));
        accepted += opens(ls_buffer_bytes(&forged), opened);
        ls_buffer_free(&forged);
        saved.data[at] ^= 0x41;
    }
    ck_assert_uint_gt(accepted, 0);
    ls_builtin_game()->close_content(opened);
}
