/* A large Tiled map loads quickly, and its frames cost no more than a small one's. Both are rooms
 * with doors and pillars, on a layer of art, in JSON lists, which is the slowest format. */
#include "base/hash.h"
#include "base/memory.h"
#include "bench/bench.h"
#include "bench/scratch.h"
#include "builtin/sim/builtin.h"
#include "builtin/sim/state/entity.h"

enum { PLAYERS = 10, FRAMES = 3000, ROUNDS = 7, ROOM = 10, PILLARS_IN = 20, FLOOR = 1, WALL };

typedef struct map {
    int side;
    ls_buffer pack;
    void *opened;
    ls_sim *sim;
    double load_s, frame_us;
} map;

static bool is_wall(int x, int y)
{
    if (x % ROOM == 0 || y % ROOM == 0)
        return x % ROOM != ROOM / 2 && y % ROOM != ROOM / 2;
    return x % ROOM != ROOM / 2 &&
           ls_hash(ls_bytes_of_text(""), (uint64_t)(x << 16 | y)) % PILLARS_IN == 0;
}

static void write_map(FILE *file, const void *context)
{
    int side = ((const map *)context)->side;
    fputs("{\"orientation\": \"orthogonal\", \"tilewidth\": 32, \"tileheight\": 32, \"tilesets\": "
          "[{\"firstgid\": 1, \"tiles\": [{\"id\": 1, \"type\": \"wall\"}]}], \"layers\": [",
          file);
    for (int layer = FLOOR; layer <= WALL; layer++) {
        fprintf(file, "{\"type\": \"tilelayer\", \"width\": %d, \"height\": %d, \"data\": [", side,
                side);
        for (int cell = 0; cell < side * side; cell++)
            fprintf(file, "%s%d", cell ? ", " : "",
                    layer == FLOOR || is_wall(cell % side, cell / side) ? layer : 0);
        fputs("]},\n", file);
    }
    /* Each player has a room, and a guard who patrols through the next. */
    fputs("{\"type\": \"objectgroup\", \"name\": \"world\", \"objects\": [", file);
    for (int seat = 0; seat < PLAYERS; seat++)
        fprintf(file,
                "%s{\"type\": \"start\", \"x\": %d, \"y\": 1136},\n"
                "{\"id\": %d, \"type\": \"route\", \"x\": %d, \"y\": 1424, "
                "\"polyline\": [{}, {\"y\": 320}]},\n"
                "{\"id\": %d, \"type\": \"guard\", \"x\": %d, \"y\": 1424, \"properties\": ["
                "{\"name\": \"patrol\", \"value\": %d},"
                "{\"name\": \"combat.faction\", \"value\": \"villagers\"}]}",
                seat ? ",\n" : "", 176 + seat * 320, 100 + seat, 176 + seat * 320, 200 + seat,
                176 + seat * 320, 100 + seat);
    fputs("]}]}\n", file);
}

static void write_world(FILE *file, const void *context)
{
    (void)context;
    fputs("{\"map\": {\"tiled\": {\"map\": \"map.tmj\"}}}\n", file);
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

static bool load(map *it, ls_error *error)
{
    const ls_game *game = ls_builtin_game();
    const ls_scratch_file files[] = {{"map.tmj", write_map, it}, {"worlds.json", write_world}, {0}};
    if (!ls_scratch_compile(files, &it->pack, &it->load_s, error))
        return false;
    double start = ls_bench_cpu_seconds();
    ls_setup setup = {1, PLAYERS, LS_HZ, game->rules, .content = ls_buffer_bytes(&it->pack)};
    setup.world = "map";
    setup.opened = it->opened = game->open_content(setup.content, ls_error_sink(error));
    it->sim = it->opened ? game->create(&setup, ls_error_sink(error)) : NULL;
    it->load_s += ls_bench_cpu_seconds() - start;
    ls_event joins[PLAYERS];
    for (uint32_t seat = 0; seat < PLAYERS; seat++)
        joins[seat] = (ls_event){LS_EVENT_JOIN, seat, ls_bytes_of_text("walker")};
    if (it->sim)
        step(it->sim, 0, joins, PLAYERS);
    return it->sim != NULL;
}

/* The players walk in circles that are wider than their rooms, and so along the walls. */
static void play_round(map *it)
{
    double start = ls_bench_cpu_seconds();
    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        step(it->sim, LS_INPUT_WALK | (frame / 15 & LS_INPUT_DIRECTION), NULL, 0);
        ls_builtin_game()->checksum(it->sim);
    }
    double frame_us = (ls_bench_cpu_seconds() - start) * 1e6 / FRAMES;
    it->frame_us = it->frame_us > 0 ? LS_MIN(it->frame_us, frame_us) : frame_us;
}

static void unload(map *it)
{
    if (it->sim)
        ls_builtin_game()->destroy(it->sim);
    if (it->opened)
        ls_builtin_game()->close_content(it->opened);
    ls_buffer_free(&it->pack);
}

bool ls_bench_map(ls_bench *bench, ls_error *error)
{
    map small = {100}, large = {1000};
    bool loaded = load(&small, error) && load(&large, error);
    for (int round = 0; loaded && round < ROUNDS; round++) {
        play_round(&small);
        play_round(&large);
    }
    if (loaded) {
        ls_bench_report(bench, "load_ms", large.load_s * 1e3,
                        "from two layers of 1,000 by 1,000 tiles to a match");
        ls_bench_report(bench, "walls", large.sim->world->walls.count, "lines, once merged");
        ls_bench_report(bench, "frame_us", large.frame_us, "with 10 players and 10 patrols");
        ls_bench_report(bench, "ratio", large.frame_us / small.frame_us, "against 100 by 100");
    }
    unload(&small);
    unload(&large);
    return loaded;
}
