/* The built-in game as the server sees it, on every shipped world. */
#include "builtin/sim/fixture.h"
#include "game/schema.h"

enum { SEATS = 4 };

static const char *const worlds[] = {"empty", "arena", "valley"};

/* What bots and an operator might send, from a seed, and with `wild`, any bytes at all. */
typedef struct script {
    ls_random random;
    ls_bot_memory brains[SEATS];
    bool wild;
    uint32_t inputs[SEATS];
    uint8_t bytes[LS_MAX_EVENT_BYTES];
    ls_event event;
} script;

static uint32_t below(script *play, uint32_t bound)
{
    return ls_random_below(&play->random, bound);
}

static int32_t between(script *play, int32_t low, int32_t high)
{
    return low + (int32_t)below(play, high - low);
}

static ls_admin_command sensible_command(script *play, const ls_sim *match)
{
    const ls_world_def *world = match->world;
    const int32_t *count = match->pack->count;
    uint32_t kind = below(play, 8);
    if (kind < 3)
        return (ls_admin_command){LS_NAME_ci,
                                  .values = {between(play, 0, count[LS_PACK_interactable])}};
    if (kind < 5)
        return (ls_admin_command){LS_NAME_level, .values = {between(play, 0, 9)}};
    if (kind < 6)
        return (ls_admin_command){LS_NAME_spawn,
                                  .values = {between(play, 0, count[LS_PACK_template])}};
    ls_fixed x =
        between(play, LS_MAX(world->low.x, -LS_FIXED(30)), LS_MIN(world->high.x, LS_FIXED(150)));
    return (ls_admin_command){LS_NAME_tp,
                              .values = {x, between(play, -LS_FIXED(30), LS_FIXED(80))}};
}

static ls_bytes write_command(script *play, const ls_sim *match)
{
    ls_buffer out = ls_buffer_over(play->bytes, sizeof play->bytes);
    ls_admin_command command = sensible_command(play, match);
    ls_write_varint(&out, play->wild ? below(play, LS_KNOWN_NAMES) : (uint32_t)command.name);
    ls_write_varint(&out, below(play, SEATS));
    for (int i = 0; i < 3; i++)
        ls_write_varint(&out, play->wild && below(play, 2) ? ls_random_u32(&play->random)
                                                           : (uint32_t)command.values[i]);
    return ls_buffer_bytes(&out);
}

static ls_frame next_frame(script *play, const ls_sim *match)
{
    for (uint32_t seat = 0; seat < SEATS; seat++) {
        play->inputs[seat] = ls_builtin_game()->bot_input(match, seat, &play->brains[seat]);
        if (below(play, play->wild ? 4 : 200) == 0)
            play->inputs[seat] = ls_random_u32(&play->random);
    }
    uint32_t choice = below(play, play->wild ? 20 : 400);
    play->event = (ls_event){choice < 1   ? LS_EVENT_LEAVE
                             : choice < 8 ? LS_EVENT_JOIN
                                          : LS_EVENT_ADMIN};
    play->event.seat = below(play, SEATS + 1);
    play->event.data = write_command(play, match);
    return (ls_frame){ls_now(match) + 1, SEATS, play->inputs, filled, &play->event, choice < 20};
}

static void play_on(script *play, ls_sim *match, int frames)
{
    while (frames-- > 0) {
        ls_frame frame = next_frame(play, match);
        ls_builtin_game()->step(match, &frame);
    }
}

static ls_bytes snapshot(const ls_sim *match, ls_buffer *into)
{
    ls_buffer_clear(into);
    ls_builtin_game()->save(match, ls_buffer_sink(into));
    return ls_buffer_bytes(into);
}

static void ignore(void *context, const void *data, size_t size)
{
    (void)context, (void)data, (void)size;
}

/* Calls everything that reads a match. */
static void look_at(const ls_sim *match, uint32_t seat)
{
    const ls_game *game = ls_builtin_game();
    ls_sink nowhere = {ignore, NULL};
    game->view(match, seat, nowhere);
    game->view(match, LS_NO_SEAT, nowhere);
    game->result(match, nowhere);
    game->checksum(match);
    if (game->persist)
        game->persist(match, nowhere);
    ls_pose pose;
    game->predict(match, seat, (uint32_t[]){WALK(3), LS_INPUT_ATTACK, LS_INPUT_JUMP}, 3, &pose);
    ls_cue cue;
    for (uint32_t i = 0; game->cue(match, i, &cue); i++)
        ck_assert(cue.kind && cue.value && cue.subject);
    const char *const words[] = {"1000000000", "1", "1", "1"};
    for (const ls_game_command *command = game->commands;
         command < game->commands + game->command_count; command++)
        (command->run)(match, &(ls_game_call){seat, 2, words, nowhere, nowhere, nowhere});
}

static const char *start_world(int round)
{
    const char *world = worlds[round % LS_COUNT(worlds)];
    start(world, SEATS);
    return world;
}

TEST_EACH(a_snapshot_of_any_frame_resumes_the_same, 2 * LS_COUNT(worlds))
{
    const ls_game *game = ls_builtin_game();
    const char *world = start_world(_i);
    script play = {ls_random_seeded(_i), .wild = _i >= (int)LS_COUNT(worlds)};
    /* They take turns, so each is loaded over a state that is not the snapshot's. */
    ls_sim *copies[] = {create_match(world, SEATS, 5), create_match(world, SEATS, 6)};
    ls_buffer truth = {0}, resumed = {0};
    for (int i = 0; i < 1200; i++) {
        ls_sim *copy = copies[i % 2];
        if (!game->load(copy, snapshot(sim, &truth)))
            ck_abort_msg("frame %d was refused", ls_now(sim));
        ls_frame frame = next_frame(&play, sim);
        game->step(sim, &frame);
        game->step(copy, &frame);
        if (!ls_bytes_equal(snapshot(sim, &truth), snapshot(copy, &resumed)) ||
            game->checksum(sim) != game->checksum(copy))
            ck_abort_msg("frame %d differs", ls_now(sim));
    }
    ck_assert(cJSON_IsObject(view_of(0)) && cJSON_IsObject(view_of(LS_NO_SEAT)));
    game->destroy(copies[0]);
    game->destroy(copies[1]);
    ls_buffer_free(&truth);
    ls_buffer_free(&resumed);
}

static uint32_t odd_word(script *play, uint32_t was)
{
    static const uint32_t edges[] = {0,          1,         2,          UINT32_MAX,    INT32_MAX,
                                     0x80000000, LS_EXTENT, -LS_EXTENT, LS_LAST_FRAME, 100,
                                     400,        -90};
    uint32_t kind = below(play, 4);
    if (kind == 0)
        return edges[below(play, LS_COUNT(edges))];
    return kind == 1   ? below(play, 40)
           : kind == 2 ? was + below(play, 3) - 1
                       : was ^ 1u << below(play, 32);
}

TEST_EACH(a_damaged_snapshot_is_refused_or_harmless_and_changes_the_checksum, LS_COUNT(worlds))
{
    const ls_game *game = ls_builtin_game();
    ls_sim *victim = create_match(start_world(_i), SEATS, 1);
    script play = {ls_random_seeded(_i)};
    play_on(&play, sim, 600);
    ls_buffer good = {0}, bad = {0}, again = {0};
    int accepted = 0, rounds = 600;
    for (int round = 0; round < rounds; round++) {
        play_on(&play, sim, 1);
        snapshot(sim, &good);
        snapshot(sim, &bad);
        for (int i = 0; i <= round % 4; i++) {
            uint8_t *word = bad.data + 4 * below(&play, bad.size / 4);
            ls_store_u32(word, odd_word(&play, ls_load_u32(word)));
        }
        if (!game->load(victim, ls_buffer_bytes(&bad)))
            continue;
        accepted++;
        ck_assert(ls_bytes_equal(snapshot(victim, &again), ls_buffer_bytes(&bad)));
        ck_assert_int_eq(game->checksum(victim) == game->checksum(sim),
                         ls_bytes_equal(ls_buffer_bytes(&good), ls_buffer_bytes(&bad)));
        look_at(victim, round % SEATS);
        script fork = play;
        play_on(&fork, victim, 8);
    }
    ck_assert(accepted > rounds / 20 && accepted < rounds);
    for (size_t size = 0; size < good.size; size += 1 + size / 8)
        ck_assert(!game->load(victim, (ls_bytes){good.data, size}));
    ls_write_u32(&good, 0);
    ck_assert(!game->load(victim, ls_buffer_bytes(&good)));
    game->destroy(victim);
    ls_buffer_free(&good);
    ls_buffer_free(&bad);
    ls_buffer_free(&again);
}

/* Sets a word of some table to an odd value, or to an end of its range. */
static void damage_pack(script *play, ls_pack *pack)
{
    ls_pack_table table = below(play, LS_PACK_TABLE_COUNT);
    const ls_layout *layout = &ls_pack_layouts[table];
    int32_t *word = (int32_t *)pack->rows[table] + below(play, pack->count[table]) * layout->words;
    const ls_field_spec *spec = layout->specs;
    for (uint32_t skip = below(play, layout->field_count); skip > 0; skip--)
        word += spec++->words;
    word += below(play, spec->words);
    if (spec->check == LS_CHECK_RANGE && below(play, 4))
        *word = (int32_t[]){0, spec->min, spec->max}[below(play, 3)];
    else
        *word = (int32_t)odd_word(play, *word);
}

TEST_EACH(a_damaged_pack_is_refused_or_harmless, LS_COUNT(worlds))
{
    const ls_game *game = ls_builtin_game();
    const char *world = start_world(_i);
    script play = {ls_random_seeded(_i)};
    int accepted = 0, rounds = 150;
    for (int round = 0; round < rounds; round++) {
        ls_pack pack = {0};
        ls_buffer bytes = {0};
        ls_error error;
        ck_assert(ls_pack_read(&pack, compiled_pack(), &error));
        for (int i = 0; i <= round % 24; i++)
            damage_pack(&play, &pack);
        ls_pack_write(&pack, &bytes);
        ls_pack_free(&pack);
        if (round % 10 == 0)
            bytes.data[below(&play, bytes.size)] ^= 0x80;
        ls_sim *match =
            game->create(&(ls_setup){1, SEATS, LS_HZ, game->rules, world, ls_buffer_bytes(&bytes)},
                         ls_error_sink(&error));
        ck_assert(match || *error.text);
        if (match) {
            accepted++;
            game->map(match, (ls_sink){ignore, NULL});
            play.wild = true;
            play_on(&play, match, 40);
            play.wild = false;
            play_on(&play, match, 80);
            look_at(match, round % SEATS);
            game->destroy(match);
        }
        ls_buffer_free(&bytes);
    }
    ck_assert(accepted > rounds / 20 && accepted < rounds);
}

static const char *refusal(ls_setup setup)
{
    static ls_error error;
    ck_assert_ptr_null(ls_builtin_game()->create(&setup, ls_error_sink(&error)));
    return error.text;
}

TEST(a_match_that_cannot_start_says_why)
{
    compile();
    ls_bytes pack = compiled_pack(), cut = {pack.data, pack.size - 1};
    ck_assert_contains(refusal((ls_setup){.seats = 1, .world = "moon", .content = pack}),
                       "no world 'moon' in the content; use one of arena, empty");
    ck_assert_contains(refusal((ls_setup){.seats = 129, .world = "empty", .content = pack}),
                       "1 to 128 seats");
    ck_assert_contains(refusal((ls_setup){.seats = 1, .world = "empty", .content = cut}),
                       "cut short");
    ck_assert_contains(refusal((ls_setup){.seats = 1, .world = "empty"}), "not a content pack");
    ck_assert_contains(refusal((ls_setup){.seats = 1, .content = ls_bytes_of_text("LSPK\x03")}),
                       "has version 3");
}

TEST(a_cheat_is_named_by_its_field)
{
    start("arena", SEATS);
    run("damage %d 60", sim->entity[3].guid);
    ls_buffer server = {0}, client = {0};
    snapshot(sim, &server);
    uint64_t honest = ls_builtin_game()->checksum(sim);
    ls_builtin_game()->cheat(sim, 3);
    ck_assert_uint_ne(ls_builtin_game()->checksum(sim), honest);
    snapshot(sim, &client);
    ls_differences differences;
    ls_snapshot_compare(ls_builtin_game(), ls_buffer_bytes(&server), ls_buffer_bytes(&client),
                        &differences);
    ls_buffer_clear(&client);
    ls_differences_print(&client, &differences);
    ck_assert_str_eq(ls_buffer_text(&client), "creature[3].health server 40 client 9999");
    ls_buffer_free(&server);
    ls_buffer_free(&client);
}

TEST(cues_of_a_step_name_their_seat_and_subject)
{
    start("empty", 2);
    run_as(1, "ci 1005");
    held[0] = LS_INPUT_ATTACK, held[1] = LS_INPUT_INTERACT;
    step(1);
    ls_cue cue;
    ck_assert(ls_builtin_game()->cue(sim, 0, &cue));
    ck_assert(cue.frame == 3 && cue.seat == LS_NO_SEAT);
    ck_assert(!strcmp(cue.kind, "animation") && !strcmp(cue.value, "slash") &&
              !strcmp(cue.subject, "1000000000"));
    ck_assert(ls_builtin_game()->cue(sim, 1, &cue));
    ck_assert(cue.seat == 1 && !strcmp(cue.kind, "level_too_low") && !strcmp(cue.value, "3"));
    step(1);
    ck_assert(!ls_builtin_game()->cue(sim, 0, &cue));
    ls_show(sim, (ls_cue_note){.number = INT32_MIN});
    ck_assert(ls_builtin_game()->cue(sim, 0, &cue));
    ck_assert_str_eq(cue.value, "-2147483648");
}

/* Bots' words take effect four frames late, as they do over a network. */
static void let_bots_play(int frames)
{
    static ls_bot_memory brains[LS_MAX_SEATS];
    static uint32_t on_the_way[4][LS_MAX_SEATS];
    for (int frame = 0; frame < frames; frame++) {
        memcpy(held, on_the_way[frame % 4], sizeof held);
        for (int32_t seat = 0; seat < sim->seats; seat++)
            on_the_way[frame % 4][seat] = ls_builtin_game()->bot_input(sim, seat, &brains[seat]);
        step(1);
    }
}

TEST_EACH(bots_in_the_arena_fight_and_score, 2)
{
    start("arena", _i ? LS_MAX_SEATS : 10);
    let_bots_play(LS_SECONDS(_i ? 20 : 60));
    int scorers = 0;
    for (int seat = 0; seat < sim->seats; seat++)
        scorers += sim->player_state[seat].score > 0;
    ck_assert_int_gt(scorers, sim->seats / 3);
    ck_assert_uint_eq(sim->status->refused, 0);
}

TEST(a_bot_kills_picks_up_and_opens_things)
{
    start("empty", 1);
    run("tp 9 4 30");
    run("ci 1001");
    run("tp -3 0 200");
    run("ci 1004");
    run("ci 1003");
    run("tp 0 0");
    place("dummy", 0, 6, 0);
    let_bots_play(LS_SECONDS(40));
    const cJSON *player = run("show player");
    ck_assert(number_at(player, "score") == 1 && number_at(player, "bag.1") == 23 &&
              number_at(player, "bag.6") == 2);
}

TEST(the_cheat_of_a_dead_player_outlasts_their_respawn)
{
    uint64_t checksums[2];
    for (int cheats = 0; cheats < 2; cheats++) {
        start("arena", 1);
        run("damage %d 100", LS_PLAYER_GUID);
        if (cheats)
            ls_builtin_game()->cheat(sim, 0);
        step(LS_SECONDS(10));
        checksums[cheats] = ls_builtin_game()->checksum(sim);
    }
    ck_assert_uint_ne(checksums[0], checksums[1]);
}

TEST(a_snapshot_with_a_component_but_not_its_entity_is_refused)
{
    start("empty", 1);
    LS_DROP(sim, entity, place("dummy", 0, 0, 0));
    ls_buffer bytes = {0};
    ck_assert(!ls_builtin_game()->load(sim, snapshot(sim, &bytes)));
    ls_buffer_free(&bytes);
}
