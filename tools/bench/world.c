/* A frame costs what is active, whatever the size of the world. Two worlds of like blocks are
 * played with the players in the same ones, after they have been through all the rest, so that
 * every block has state to keep. */
#include "base/memory.h"
#include "bench/bench.h"
#include "bench/scratch.h"
#include "builtin/sim/builtin.h"
#include "builtin/sim/state/entity.h"

enum {
    PLAYERS = 10,
    FRAMES = 3000,
    ROUNDS = 7,
    BLOCK_METRES = 50,
    BLOCK_SIDE = 5 /* entities each way */
};

typedef struct size {
    const char *name;
    int columns, rows, first_guid;
} size;

static const size sizes[] = {{"small", 8, 5, 1}, {"large", 20, 20, 10001}};

/* Worlds grow away from the players, who so are in the last of the rows, where a scan costs most.
 */
static ls_vec corner_of(const size *world, int block)
{
    return (ls_vec){LS_FIXED(BLOCK_METRES * (block % world->columns - world->columns)),
                    LS_FIXED(BLOCK_METRES * (block / world->columns - world->rows))};
}

static void write_group(FILE *file, const size *world, int block)
{
    static const char *const kinds[] = {
        "\"template\": \"guard\", \"with\": {\"combat\": {\"faction\": \"villagers\"}}",
        "\"template\": \"signpost\"", "\"template\": \"chest\"", "\"interactable\": 1002"};
    int x = corner_of(world, block).x / LS_ONE, y = corner_of(world, block).y / LS_ONE;
    fprintf(file,
            "%s\"g%03d\": {\"variables\": {\"visits\": 0}, \"regions\": {\"r\": {\"at\": [%d, %d], "
            "\"radius\": 20}},"
            "\"logic\": [{\"on\": \"entered\", \"do\": [{\"add\": \"visits\"}, {\"state\": "
            "\"closed\", \"tag\": \"chest\"}]}],"
            "\"entities\": [",
            block ? ",\n" : "", block, x + BLOCK_METRES / 2, y + BLOCK_METRES / 2);
    for (int i = 0; i < BLOCK_SIDE * BLOCK_SIDE; i++)
        fprintf(file, "%s{\"guid\": %d, \"at\": [%d, %d], %s}", i ? ", " : "",
                world->first_guid + block * BLOCK_SIDE * BLOCK_SIDE + i, x + 5 + i % BLOCK_SIDE * 9,
                y + 5 + i / BLOCK_SIDE * 9, kinds[i % (int)LS_COUNT(kinds)]);
    fputs("]}", file);
}

static void write_world(FILE *file, const size *world)
{
    fprintf(file, "%s\"%s\": {\"clock\": {\"day_seconds\": 600}, \"blocks\": {",
            world == sizes ? "{" : ",\n", world->name);
    for (int block = 0; block < world->columns * world->rows; block++) {
        int x = corner_of(world, block).x / LS_ONE, y = corner_of(world, block).y / LS_ONE;
        fprintf(file,
                "%s\"b%d\": {\"area\": {\"box\": [[%d, %d], [%d, %d]]}, \"active\": 10, "
                "\"visible\": 40}",
                block ? ",\n" : "", block, x, y, x + BLOCK_METRES, y + BLOCK_METRES);
    }
    fputs("}, \"groups\": {", file);
    for (int block = 0; block < world->columns * world->rows; block++)
        write_group(file, world, block);
    fputs("}}", file);
}

static void write_worlds(FILE *file, const void *context)
{
    (void)context;
    for (size_t i = 0; i < LS_COUNT(sizes); i++)
        write_world(file, &sizes[i]);
    fputs("}\n", file);
}

static void step(ls_sim *sim, uint32_t word, const ls_event *events, uint32_t count)
{
    static const bool filled[PLAYERS];
    uint32_t inputs[PLAYERS];
    for (int seat = 0; seat < PLAYERS; seat++)
        inputs[seat] = word;
    ls_builtin_game()->step(
        sim, &(ls_frame){(uint32_t)ls_now(sim) + 1, PLAYERS, inputs, filled, events, count});
}

static void visit(ls_sim *sim, ls_vec corner)
{
    for (int seat = 0; seat < PLAYERS; seat++)
        sim->entity[seat].at = ls_vec_add(
            corner, (ls_vec){LS_FIXED(BLOCK_METRES / 2 + seat), LS_FIXED(BLOCK_METRES / 2)});
    step(sim, 0, NULL, 0);
}

static ls_sim *explore(const size *world, ls_setup setup, ls_error *error)
{
    setup.world = world->name;
    ls_sim *sim = ls_builtin_game()->create(&setup, ls_error_sink(error));
    if (!sim)
        return NULL;
    ls_event joins[PLAYERS];
    for (uint32_t seat = 0; seat < PLAYERS; seat++)
        joins[seat] = (ls_event){LS_EVENT_JOIN, seat, ls_bytes_of_text("walker")};
    step(sim, 0, joins, PLAYERS);
    for (int block = 0; block < world->columns * world->rows; block++)
        visit(sim, corner_of(world, block));
    /* On the corner of four blocks. */
    visit(sim,
          (ls_vec){LS_FIXED(-5 * BLOCK_METRES / 2 - PLAYERS / 2), LS_FIXED(-5 * BLOCK_METRES / 2)});
    return sim;
}

/* The players walk in small circles. */
static double frame_us(ls_sim *sim)
{
    double start = ls_bench_cpu_seconds();
    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        step(sim, LS_INPUT_WALK | (frame / 3 & LS_INPUT_DIRECTION), NULL, 0);
        ls_builtin_game()->checksum(sim);
    }
    return (ls_bench_cpu_seconds() - start) * 1e6 / FRAMES;
}

static bool compare(ls_bench *bench, ls_sim *small, ls_sim *large, ls_error *error)
{
    if (LS_LIVE_ROWS(small, entity) != LS_LIVE_ROWS(large, entity))
        return LS_FAIL(error, "the two worlds have not loaded the same");
    /* The best of a few rounds, taken in turn, is the one that other processes disturbed least. */
    double small_us = 1e9, large_us = 1e9;
    for (int round = 0; round < ROUNDS; round++) {
        double small_now = frame_us(small), large_now = frame_us(large);
        small_us = LS_MIN(small_us, small_now);
        large_us = LS_MIN(large_us, large_now);
    }
    ls_bench_report(bench, "loaded", LS_LIVE_ROWS(large, entity),
                    "entities active or visible, in each world");
    ls_bench_report(bench, "small_us", small_us, "a frame and its checksum, with 1,000 placed");
    ls_bench_report(bench, "large_us", large_us, "the same with 10,000 placed");
    ls_bench_report(bench, "ratio", large_us / small_us, "of the two");
    return true;
}

bool ls_bench_world(ls_bench *bench, ls_error *error)
{
    const ls_game *game = ls_builtin_game();
    ls_buffer pack = {0};
    const ls_scratch_file files[] = {{"worlds.json", write_worlds}, {0}};
    void *opened = ls_scratch_compile(files, &pack, NULL, error)
                       ? game->open_content(ls_buffer_bytes(&pack), ls_error_sink(error))
                       : NULL;
    ls_setup setup = {
        1, PLAYERS, LS_HZ, game->rules, .content = ls_buffer_bytes(&pack), .opened = opened};
    ls_sim *small = opened ? explore(&sizes[0], setup, error) : NULL;
    ls_sim *large = small ? explore(&sizes[1], setup, error) : NULL;
    bool measured = large && compare(bench, small, large, error);
    if (large)
        game->destroy(large);
    if (small)
        game->destroy(small);
    if (opened)
        game->close_content(opened);
    ls_buffer_free(&pack);
    return measured;
}
