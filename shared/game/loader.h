/* Loads a studio's game from a shared library. Meson dependency `game_loader`. */
#pragma once

#include "base/error.h"

typedef struct ls_game_library {
    ls_game game;
    void *handle;
} ls_game_library;

/* `path` names a file: the system's library folders are never searched. */
bool ls_game_library_open(ls_game_library *library, const char *path, ls_error *error);

/* Only once the game's content and matches are gone. Does nothing to a zeroed library. */
void ls_game_library_close(ls_game_library *library);
