#include "game/globals.h"

#include <stdatomic.h>

static atomic_flag taken = ATOMIC_FLAG_INIT;

bool ls_globals_take(const ls_game *game, ls_error *error)
{
    if (game->uses_globals && atomic_flag_test_and_set(&taken))
        return LS_FAIL(error,
                       "%s uses globals, so a process can have only one client or replay; close "
                       "the other first",
                       game->name);
    return true;
}

void ls_globals_release(const ls_game *game)
{
    if (game->uses_globals)
        atomic_flag_clear(&taken);
}
