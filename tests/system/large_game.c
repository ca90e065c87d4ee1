/* A game with 8 MiB of state. Half a mebibyte of it is noise, new at each frame; the rest is zeros.
 * It takes any content. */
#include <lockstep/game.h>
#include <stdlib.h>
#include <string.h>

enum { WORDS = 1 << 20, NOISE_WORDS = 1 << 16 };

typedef struct state {
    uint64_t words[WORDS];
} state;

static void *create(const ls_setup *setup, ls_sink error)
{
    (void)error;
    state *match = calloc(1, sizeof *match);
    if (match)
        match->words[0] = setup->content.size + 1;
    return match;
}

static void step(void *context, const ls_frame *frame)
{
    state *match = context;
    uint64_t noise = match->words[0] + frame->inputs[0];
    for (size_t i = NOISE_WORDS; i-- > 0;) {
        noise = noise * 6364136223846793005u + 1442695040888963407u;
        match->words[i] = noise ^ noise >> 32;
    }
}

static void save(const void *match, ls_sink snapshot)
{
    snapshot.write(snapshot.context, match, sizeof(state));
}

static bool load(void *match, ls_bytes snapshot)
{
    if (snapshot.size == sizeof(state))
        memcpy(match, snapshot.data, sizeof(state));
    return snapshot.size == sizeof(state);
}

const ls_game *ls_game_entry(void)
{
    static const ls_game game = {
        LS_GAME_INTERFACE, sizeof(ls_game), "large", 1, create, free, step, save, load,
    };
    return &game;
}
