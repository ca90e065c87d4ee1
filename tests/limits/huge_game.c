/* A game whose world names the hook that writes a byte more than it may. */
#include <lockstep/game.h>
#include <stdlib.h>
#include <string.h>

typedef struct state {
    const char *world;
} state;

static void *create(const ls_setup *setup, ls_sink error)
{
    (void)error;
    state *match = calloc(1, sizeof *match);
    if (match)
        match->world = setup->world;
    return match;
}

static void step(void *match, const ls_frame *frame)
{
    (void)match;
    (void)frame;
}

static void write_for(const state *match, const char *world, ls_sink sink)
{
    static uint8_t zeros[(16 << 20) + 1];
    if (strcmp(match->world, world) == 0)
        sink.write(sink.context, zeros, sizeof zeros);
}

static void save(const void *match, ls_sink snapshot)
{
    write_for(match, "save", snapshot);
}

static bool load(void *match, ls_bytes snapshot)
{
    (void)match;
    return snapshot.size == 0;
}

static void persist(const void *match, ls_sink progress)
{
    write_for(match, "persist", progress);
}

const ls_game *ls_game_entry(void)
{
    static const ls_game game = {
        LS_GAME_INTERFACE,  sizeof(ls_game), "huge", 1, create, free, step, save, load,
        .persist = persist,
    };
    return &game;
}
