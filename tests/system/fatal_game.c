/* A game that counts its frames and warns of each, and crashes on the tenth if its seed is 13. */
#include <lockstep/game.h>
#include <stdlib.h>
#include <string.h>

typedef struct state {
    uint32_t doomed, frame;
} state;

static void *create(const ls_setup *setup, ls_sink error)
{
    (void)error;
    state *match = calloc(1, sizeof *match);
    if (match)
        match->doomed = setup->seed == 13;
    return match;
}

static void step(void *context, const ls_frame *frame)
{
    state *match = context;
    match->frame = frame->number;
    if (match->doomed && match->frame == 10)
        abort();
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

static bool cue(const void *context, uint32_t index, ls_cue *warning)
{
    const state *match = context;
    *warning = (ls_cue){match->frame, LS_NO_SEAT, "warning", "the end is near", ""};
    return index == 0 && match->frame > 0;
}

const ls_game *ls_game_entry(void)
{
    static const ls_game game = {
        LS_GAME_INTERFACE, sizeof(ls_game), "fatal", 1, create, free, step, save, load, .cue = cue,
    };
    return &game;
}
