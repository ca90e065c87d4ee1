/* The worst frame of creatures that keep looking for a way where there is none, among too many
 * walls to search to the end: in a maze, which takes many tests, and in rubble, which has many
 * corners. */
#include "base/memory.h"
#include "bench/bench.h"
#include "bench/scratch.h"
#include "builtin/sim/builtin.h"
#include "builtin/sim/state/entity.h"

enum { SIDE = 20, WALKERS = 20, FRAMES = 200, ROUNDS = 3 };

/* Both are cells of 2 m, of which the first is sealed. The maze's are open to the east or north. */
static void write_worlds(FILE *file, const void *context)
{
    (void)context;
    static const char sealed[] = "[[0, 0], [2, 0], [2, 2], [0, 2], [0, 0]]";
    ls_random random = ls_random_seeded(1);
    fprintf(file, "{\"maze\": {\"walls\": [%s, [[0, 0], [%d, 0], [%d, %d], [0, %d], [0, 0]]",
            sealed, 2 * SIDE, 2 * SIDE, 2 * SIDE, 2 * SIDE);
    for (int y = 0; y < 2 * SIDE - 2; y += 2)
        for (int x = 0; x < 2 * SIDE - 2; x += 2) {
            int east = (int)ls_random_below(&random, 2) * 2;
            fprintf(file, ", [[%d, %d], [%d, %d]]", x + east, y + 2 - east, x + 2, y + 2);
        }
    fprintf(file, "]},\n\"rubble\": {\"walls\": [%s", sealed);
    for (int y = 2; y < 4 * SIDE; y += 2)
        for (int x = 2; x < 4 * SIDE; x += 2)
            if (ls_random_below(&random, 2))
                fprintf(file, ", [[%d.2, %d.1], [%d.7, %d.6]]", x, y, x, y);
    fputs("]}}\n", file);
}

static void write_text(FILE *file, const void *text)
{
    fputs(text, file);
}

/* Keeps each frame's least time, which is the one that other processes disturbed least. */
static bool play(const ls_setup *setup, double *frame_us, ls_error *error)
{
    const ls_game *game = ls_builtin_game();
    ls_sim *sim = game->create(setup, ls_error_sink(error));
    if (!sim)
        return false;
    for (int i = 0; i < WALKERS; i++)
        ls_spawn(sim, (ls_entity){.template = ls_pack_named(sim->pack, LS_PACK_template, "seeker"),
                                  .at = {LS_FIXED(2 * SIDE - 1), LS_FIXED(2 * i + 1)}});
    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        double start = ls_bench_cpu_seconds();
        game->step(sim, &(ls_frame){frame + 1});
        double us = (ls_bench_cpu_seconds() - start) * 1e6;
        frame_us[frame] = frame_us[frame] > 0 ? LS_MIN(frame_us[frame], us) : us;
    }
    game->destroy(sim);
    return true;
}

static bool measure(ls_bench *bench, ls_bytes pack, const char *world, const char *key,
                    ls_error *error)
{
    ls_setup setup = {1, 1, LS_HZ, ls_builtin_game()->rules, world, pack};
    double frame_us[FRAMES] = {0}, worst_us = 0;
    for (int round = 0; round < ROUNDS; round++)
        if (!play(&setup, frame_us, error))
            return false;
    for (int frame = 0; frame < FRAMES; frame++)
        worst_us = LS_MAX(worst_us, frame_us[frame]);
    ls_bench_report(bench, key, worst_us, "the worst frame of 20 creatures");
    return true;
}

bool ls_bench_path(ls_bench *bench, ls_error *error)
{
    static const ls_scratch_file files[] = {
        {"worlds.json", write_worlds},
        {"trees.json", write_text,
         "{\"seek\": {\"type\": \"action\", \"class\": \"MoveTo\", \"to\": [1, 1]}}"},
        {"templates.json", write_text,
         "{\"seeker\": {\"health\": {}, \"locomotion\": {}, \"brain\": {\"tree\": \"seek\"}}}"},
        {0},
    };
    ls_buffer pack = {0};
    bool measured = ls_scratch_compile(files, &pack, NULL, error) &&
                    measure(bench, ls_buffer_bytes(&pack), "maze", "maze_us", error) &&
                    measure(bench, ls_buffer_bytes(&pack), "rubble", "rubble_us", error);
    ls_buffer_free(&pack);
    return measured;
}
