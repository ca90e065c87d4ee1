/* Packs and snapshots come from a network, and are only checked against their declarations. So the
 * world must be harmless with any values that those allow, and must write no others. */
#include "../fixture.h"
#include "builtin/sim/world/cold.h"

enum { ROUNDS = 150, CHANGES = 25 };

static ls_random dice;

static int32_t roll(int32_t bound)
{
    return (int32_t)ls_random_below(&dice, (uint32_t)bound);
}

/* Puts an allowed value, often an extreme one, into some field of the row. */
static void alter(const ls_layout *layout, int32_t *words)
{
    const ls_field_spec *spec = layout->specs;
    for (int32_t skipped = roll(layout->field_count); skipped > 0; skipped--)
        words += spec++->words;
    if (spec->check == LS_CHECK_SPAN) {
        words[0] = roll(sim->pack->count[spec->max]);
        words[1] = roll(sim->pack->count[spec->max] - words[0] + 1);
    } else if (spec->check == LS_CHECK_REF || spec->check == LS_CHECK_NAME) {
        words[0] =
            roll(spec->check == LS_CHECK_REF ? sim->pack->count[spec->max] : sim->pack->name_count);
    } else if (spec->check == LS_CHECK_RANGE) {
        int32_t small = roll(24),
                values[] = {spec->min, spec->max, 0, LS_CLAMP(small, spec->min, spec->max)};
        int32_t word = roll(spec->words);
        words[word] = values[roll(LS_COUNT(values))];
    }
}

static void alter_pack(void)
{
#define ROW_OF(name, FIELDS) LS_PACK_##name,
    static const ls_pack_table tables[] = {LS_WORLD_PACK_TABLES(ROW_OF)
                                               LS_QUEST_PACK_TABLES(ROW_OF)};
    ls_pack_table table = tables[roll(LS_COUNT(tables))];
    const ls_layout *layout = &ls_pack_layouts[table];
    if (sim->pack->count[table] > 1)
        alter(layout, (int32_t *)sim->pack->rows[table] +
                          (1 + roll(sim->pack->count[table] - 1)) * layout->words);
}

static void alter_state(void)
{
#define SLOTS_OF(name, FIELDS, storage, schema_name) LS_STATE_##name,
    static const ls_state_table tables[] = {LS_WORLD_STATE_TABLES(SLOTS_OF) LS_QUEST_STATE_TABLES(
        SLOTS_OF) LS_REPEAT_STATE_TABLES(SLOTS_OF)};
    ls_state_table table = tables[roll(LS_COUNT(tables))];
    const ls_layout *layout = &ls_state_layouts[table];
    int32_t slot = roll(LS_MIN(sim->slots[table].capacity, 48)), row[64];
    if (sim->slots[table].capacity == 0 ||
        (ls_state_storage[table] == LS_STORE_PART && !LS_ROW(sim, entity, slot)))
        return;
    size_t size = layout->words * sizeof *row;
    ls_world_state world_state = *sim->world_state;
    memcpy(row, (char *)sim->rows[table] + slot * size, size);
    alter(layout, row);
    if (ls_state_storage[table] == LS_STORE_COLD) {
        ls_cold_write(sim, table, slot, row);
    } else {
        memcpy(ls_row_put(sim, table, slot), row, size);
        memcpy(sim->world_state->digest, world_state.digest, sizeof world_state.digest);
    }
}

static void tour(bool hollow)
{
    static const char *const stops[][6] = {
        {"tp 100 60", "tp 0 0", "tp 85 28", "tp -9 48", "tp 90 -4", "tp 130 55"},
        {"tp 11 21", "tp 12 21", "tp 30 31", "tp 55.5 30", "tp 61 36", "tp 53 12"}};
    static const char *const orders[] = {
        "time 22:00",       "weather rain",     "group sluice reset",      "show group sluice",
        "damage 900315 99", "damage 900401 99", "group market deactivate", "quest 900001",
        "experience 500",   "group crypt reset"};
    ls_bot_memory memory = {0};
    for (size_t i = 0; i < LS_COUNT(stops[0]); i++) {
        try_as(0, "%s", stops[hollow][i]);
        press(0, LS_INPUT_INTERACT);
        try_as(0, "%s", orders[roll(LS_COUNT(orders))]);
        held[1] = ls_builtin_game()->bot_input(sim, 1, &memory);
        step(6);
    }
}

TEST(a_loop_that_works_on_many_entities_is_cut_off_after_a_few_turns)
{
    ls_buffer world = {0};
    ls_print(&world, "{'w': {'variables': {'turns': 0}, 'groups': {'g': {'entities': [");
    for (int guid = 1; guid <= 1000; guid++)
        ls_print(&world, "%s{'guid': %d, 'template': 'chest', 'at': [9, 0]}", guid > 1 ? "," : "",
                 guid);
    ls_print(&world, "], 'logic': [{'on': 'night', 'do': {'reset': 'g'}},"
                     " {'on': 'rolled_back', 'do': [{'add': 'turns'}, {'reset': 'g'}]}]}}}}");
    write_file("worlds.json", ls_buffer_text(&world));
    ls_buffer_free(&world);
    start("w", 1);
    run("time 21:00");
    step(2);
    ck_assert_int_eq(number_at(run("show group world"), "variables.turns"), 7);
    ck_assert_contains(column_of(run("show cues"), "cues", "value"),
                       "runaway loop cut off in group g");
}

TEST_EACH(any_allowed_values_are_harmless_and_stay_allowed, 2)
{
    const ls_game *game = ls_builtin_game();
    ck_assert_str_eq(compile(), "");
    for (int round = 0; round < ROUNDS; round++) {
        dice = ls_random_seeded(round);
        ls_error error;
        ls_setup setup = {round, 2, LS_HZ, game->rules, _i ? "hollow" : "valley", compiled_pack()};
        sim = game->create(&setup, ls_error_sink(&error));
        join(0);
        join(1);
        for (int change = 0; change < CHANGES; change++) {
            alter_pack();
            alter_state();
        }
        tour(_i);
        ls_buffer out = {0};
        game->save(sim, ls_buffer_sink(&out));
        ck_assert_msg(game->load(sim, ls_buffer_bytes(&out)),
                      "round %d wrote a state that is not allowed", round);
        game->persist(sim, ls_buffer_sink(&out));
        game->map(sim, ls_buffer_sink(&out));
        ck_assert_ptr_nonnull(view_of(0));
        ls_buffer_free(&out);
        game->destroy(sim);
    }
}
