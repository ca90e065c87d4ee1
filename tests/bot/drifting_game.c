/* A game that is not deterministic: its state depends on the process that runs it. */
#include <lockstep/game.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *create(const ls_setup *setup, ls_sink error)
{
    (void)setup, (void)error;
    return calloc(1, sizeof(uint32_t));
}

static void step(void *match, const ls_frame *frame)
{
    (void)frame;
    *(uint32_t *)match += (uint32_t)getpid();
}

static void save(const void *match, ls_sink snapshot)
{
    snapshot.write(snapshot.context, match, sizeof(uint32_t));
}

static bool load(void *match, ls_bytes snapshot)
{
    if (snapshot.size != sizeof(uint32_t))
        return false;
    memcpy(match, snapshot.data, snapshot.size);
    return true;
}

const ls_game *ls_game_entry(void)
{
    static const ls_game game = {
        LS_GAME_INTERFACE, sizeof game, "drifting", 1, create, free, step, save, load,
    };
    return &game;
}
