/* What a frame of the built-in game costs. Bots play each scene once, and their inputs are then
 * played again against the clock, so that their thinking is not counted. */
#include "base/memory.h"
#include "bench/bench.h"
#include "builtin/content/compile.h"
#include "builtin/sim/builtin.h"
#include "builtin/sim/creature/creature.h"
#include "shipped.h"

enum { PLAYERS = 10, CREATURES = 100, FRAMES = 3000, ROUNDS = 5 };

typedef struct scene {
    ls_setup setup;
    bool crowded;
    uint32_t inputs[FRAMES][PLAYERS];
    uint64_t checksum;
} scene;

static void step(ls_sim *sim, const uint32_t *inputs, const ls_event *events, uint32_t count)
{
    static const bool filled[PLAYERS];
    ls_builtin_game()->step(
        sim, &(ls_frame){(uint32_t)ls_now(sim) + 1, PLAYERS, inputs, filled, events, count});
}

/* Ten of the shipped monsters around each player. Shields keep everyone alive and fighting. */
static void add_crowd(ls_sim *sim)
{
    static const char *const kinds[] = {"wolf", "guard"};
    for (int32_t seat = 0; seat < PLAYERS; seat++)
        sim->entity[seat].at = (ls_vec){LS_FIXED(40 * (seat % 5)), LS_FIXED(40 * (seat / 5))};
    for (int32_t i = 0; i < CREATURES; i++) {
        ls_angle direction = LS_DEGREES(36 * (i / PLAYERS));
        ls_spawn(sim,
                 (ls_entity){.template =
                                 ls_pack_named(sim->pack, LS_PACK_template, kinds[i / PLAYERS % 2]),
                             .at = ls_ahead(sim->entity[i % PLAYERS].at, direction, LS_FIXED(8)),
                             .facing = direction + LS_HALF_TURN});
    }
    LS_EACH(sim, creature, creature) {
        creature->shield = LS_MAX_HEALTH;
    }
}

/* Gives the CPU seconds that it took, or a negative number. */
static double play(scene *it, bool with_bots, bool with_checksums, ls_error *error)
{
    const ls_game *game = ls_builtin_game();
    ls_sim *sim = game->create(&it->setup, ls_error_sink(error));
    if (!sim)
        return -1;
    ls_event joins[PLAYERS];
    for (uint32_t seat = 0; seat < PLAYERS; seat++)
        joins[seat] = (ls_event){LS_EVENT_JOIN, seat, ls_bytes_of_text("bot")};
    step(sim, (uint32_t[PLAYERS]){0}, joins, PLAYERS);
    if (it->crowded)
        add_crowd(sim);
    ls_bot_memory brains[PLAYERS] = {0};
    double start = ls_bench_cpu_seconds();
    for (int frame = 0; frame < FRAMES; frame++) {
        for (uint32_t seat = 0; with_bots && seat < PLAYERS; seat++)
            it->inputs[frame][seat] = game->bot_input(sim, seat, &brains[seat]);
        step(sim, it->inputs[frame], NULL, 0);
        if (with_checksums)
            it->checksum = game->checksum(sim);
    }
    double seconds = ls_bench_cpu_seconds() - start;
    game->destroy(sim);
    return seconds;
}

/* The best of a few rounds, which is the one that other processes disturbed least. */
static double frame_us(scene *it, bool with_checksums, ls_error *error)
{
    double best = play(it, false, with_checksums, error);
    for (int round = 1; round < ROUNDS; round++) {
        double seconds = play(it, false, with_checksums, error);
        best = LS_MIN(best, seconds);
    }
    return best * 1e6 / FRAMES;
}

static bool measure(ls_bench *bench, scene *it, ls_error *error)
{
    it->setup.world = "empty";
    it->crowded = true;
    if (play(it, true, false, error) < 0)
        return false;
    ls_bench_report(bench, "step_us", frame_us(it, true, error),
                    "10 players fighting 100 AI creatures, with a checksum every frame");
    ls_bench_report(bench, "bare_step_us", frame_us(it, false, error), "the same with no checksum");
    it->setup.world = "arena";
    it->crowded = false;
    if (play(it, true, false, error) < 0)
        return false;
    ls_bench_report(bench, "arena_step_us", frame_us(it, false, error),
                    "10 players fighting in arena, with no checksum");
    return true;
}

bool ls_bench_step(ls_bench *bench, ls_error *error)
{
    const ls_game *game = ls_builtin_game();
    ls_path folder = ls_shipped_path("configs/content");
    ls_buffer pack = {0};
    ls_faults faults = {0};
    void *opened = NULL;
    if (ls_content_compile(&(ls_words){(const char *[]){folder.text}, 1}, &pack, &faults))
        opened = game->open_content(ls_buffer_bytes(&pack), ls_error_sink(error));
    else
        ls_error_set(error, "the shipped content has faults; run `lockstep check`");
    scene *it = ls_alloc(1, sizeof *it);
    it->setup = (ls_setup){
        1, PLAYERS, LS_HZ, game->rules, .content = ls_buffer_bytes(&pack), .opened = opened};
    bool measured = opened && measure(bench, it, error);
    if (opened)
        game->close_content(opened);
    free(it);
    ls_faults_free(&faults);
    ls_buffer_free(&pack);
    return measured;
}
