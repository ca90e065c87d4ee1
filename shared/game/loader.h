/* Loads a studio's game from a shared library. Meson dependency `game_loader`. */
#pragma once

#include "base/error.h"

typedef struct ls_game_library {
    ls_game game;
    void *handle;
} ls_game_library;

/* Whether the file is named as a shared library is: game.so, or game.so.2. */
bool ls_is_library_name(const char *path);

/* A path by which this process can load or run an open file. */
typedef struct ls_code_path {
    char text[32];
} ls_code_path;

ls_code_path ls_code_path_of(int descriptor);

/* `path` names a file: the system's library folders are never searched. */
bool ls_game_library_open(ls_game_library *library, const char *path, ls_error *error);

/* Only once the game's content and matches are gone. Does nothing to a zeroed library. */
void ls_game_library_close(ls_game_library *library);
