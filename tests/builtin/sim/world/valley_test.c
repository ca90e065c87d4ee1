/* The shipped levels, played through the game's interface alone. */
#include <stdio.h>

#include "../fixture.h"
#include "builtin/content/world/notes.h"
#include "builtin/sim/world/goals.h"

enum { INPUT_DELAY = 4, MOST_FRAMES = 30 * 60 * LS_HZ };

static const uint32_t parties[] = {1, 2, 4, 10};

/* A bot's word takes effect a few frames after it is chosen, as it does over a network. */
static void step_bots(uint32_t seats, ls_bot_memory *memories)
{
    static uint32_t on_the_way[INPUT_DELAY][LS_MAX_SEATS];
    uint32_t *words = on_the_way[ls_now(sim) % INPUT_DELAY];
    for (uint32_t seat = 0; seat < seats; seat++) {
        held[seat] = words[seat];
        words[seat] = ls_builtin_game()->bot_input(sim, seat, &memories[seat]);
    }
    step(1);
}

static void expect_bots_to_win(const char *world, uint32_t seats, uint64_t seed)
{
    static ls_bot_memory memories[LS_MAX_SEATS];
    start(world, seats);
    for (uint32_t seat = 0; seat < seats; seat++)
        memories[seat].seed = seed;
    while (!ls_builtin_game()->over(sim) && ls_now(sim) < MOST_FRAMES)
        step_bots(seats, memories);
    ck_assert_str_eq(ls_text(sim->pack, sim->status->outcome), "victory");
    ck_assert_uint_eq(sim->status->refused, 0);
}

TEST_EACH(bots_play_the_valley_to_the_end, LS_COUNT(parties))
{
    expect_bots_to_win("valley", parties[_i], _i + 1);
    ck_assert_str_eq(text_at(run("show group sluice"), "status"), "finished");
}

TEST_EACH(bots_finish_the_hollows_quest_chain, 2 * LS_COUNT(parties))
{
    expect_bots_to_win("hollow", parties[_i / 2], _i + 1);
    ck_assert_str_eq(text_at(run("show group crypt"), "status"), "finished");
    int32_t seat = 0;
    while (seat < sim->seats - 1 && !json_at(run_as(seat, "show player"), "completed.2"))
        seat++;
    const cJSON *winner = run_as(seat, "show player");
    ck_assert_int_eq(cJSON_GetArraySize(json_at(winner, "completed")), 3);
    ck_assert_int_ge(number_at(winner, "level"), 3);
    ck_assert_ptr_null(json_at(winner, "bag.900003"));
}

static double goal_x(int32_t seat)
{
    ls_goal aim;
    return ls_goal_of(sim, seat, &(ls_random){0}, &aim) ? metres(aim.at.x) : -1;
}

TEST(a_bots_goal_is_the_first_that_is_still_open_to_it)
{
    write_file("worlds.json",
               "{'w': {'entities': [{'guid': 1, 'template': 'dummy', 'at': [9, 0]},"
               " {'guid': 2, 'interactable': 1002, 'at': [1, 0]}],"
               " 'goals': [{'go': [5, 5], 'if': {'item': 3}}, {'fight': 1}, {'use': 2}]}}");
    start("w", 2);
    ck_assert_double_eq(goal_x(0), 9);
    run("damage 1 200");
    press(0, LS_INPUT_INTERACT);
    step(30);
    ck_assert_double_eq(goal_x(0), -1);
    ck_assert_double_eq(goal_x(1), 1);
    run("give 3 1");
    ck_assert_double_eq(goal_x(0), 5);
}

TEST_EACH(a_match_loaded_from_any_frame_goes_on_the_same, 2)
{
    static ls_bot_memory memories[LS_MAX_SEATS];
    const ls_game *game = ls_builtin_game();
    const char *world = _i ? "hollow" : "valley";
    start(world, 4);
    ls_sim *twin = create_match(world, 4, 99);
    ls_buffer snapshot = {0};
    while (!game->over(sim) && ls_now(sim) < MOST_FRAMES) {
        if (ls_now(sim) % 7 == 1) {
            ls_buffer_clear(&snapshot);
            game->save(sim, ls_buffer_sink(&snapshot));
            ck_assert(game->load(twin, ls_buffer_bytes(&snapshot)));
        }
        step_bots(4, memories);
        game->step(twin, &(ls_frame){ls_now(sim), 4, held, filled});
        if (game->checksum(twin) != game->checksum(sim))
            ck_abort_msg("they differ at frame %d", ls_now(sim));
    }
    ck_assert(game->over(twin));
    ls_buffer_free(&snapshot);
    game->destroy(twin);
}

TEST(a_snapshot_whose_unloaded_state_was_altered_is_refused)
{
    start("valley", 1);
    ls_buffer snapshot = {0};
    sim->group_state[1].finished ^= 1;
    ls_builtin_game()->save(sim, ls_buffer_sink(&snapshot));
    ck_assert(!ls_builtin_game()->load(sim, ls_buffer_bytes(&snapshot)));
    ls_buffer_free(&snapshot);
}

TEST(the_map_has_the_whole_world_and_the_view_what_is_loaded)
{
    write_file(
        "worlds.json",
        "{'w': {'blocks': {'b': {'area': {'at': [99, 0], 'radius': 2}, 'active': 3, 'visible': "
        "98}},"
        " 'groups': {'g': {'sets': {'s': false}, 'regions': {'r': {'box': [[0, 0], [1, 2]]}},"
        "   'entities': [{'guid': 1, 'template': 'chest', 'at': [99, 1], 'set': 's'}]}}}}");
    start("w", 1);
    ls_buffer json = {0};
    ls_builtin_game()->map(sim, ls_buffer_sink(&json));
    const char *map = ls_buffer_text(&json);
    ck_assert_contains(map, "\"active\":{\"points\":[[99,0]],\"radius\":5}");
    ck_assert_contains(map, "\"groups\":[{\"name\":\"g\",\"active\":true}]");
    ck_assert_contains(
        map, "{\"points\":[[0,0],[1,0],[1,2],[0,2]],\"radius\":0,\"name\":\"r\",\"group\":\"g\"}");
    ck_assert_contains(
        map,
        "\"x\":99,\"y\":1,\"z\":0,\"facing\":0,\"group\":\"g\",\"block\":\"b\",\"set\":\"s\"}");
    ck_assert_str_eq(text_at(view_of(0), "blocks.b"), "visible");
    ck_assert_str_eq(text_at(view_of(0), "weather"), "clear");
    ck_assert_int_eq(number_at(view_of(0), "minute"), 720);
    ls_buffer_free(&json);
}

TEST(notes_are_read_by_world)
{
    const char *folder = ls_test_folder();
    char path[512];
    snprintf(path, sizeof path, "%s/notes.json", folder);
    FILE *file = fopen(path, "w");
    fputs("{\"a\": [{\"at\": [1, 2.5], \"text\": \"<b>\", \"layer\": \"x\"}], \"b\": [{\"at\": [0, "
          "0], \"text\": \"\"}]}",
          file);
    fclose(file);
    ls_buffer json = {0};
    ls_error error;
    ck_assert(ls_content_notes(&(ls_words){&folder, 1}, "a", &json, &error));
    ck_assert_str_eq(ls_buffer_text(&json),
                     "[{\"x\":1,\"y\":2.5,\"text\":\"<b>\",\"layer\":\"x\"}]");
    ls_buffer_free(&json);
}
