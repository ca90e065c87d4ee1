/* Turns --game and --content into a game and its content. Meson dependency `games`. */
#pragma once

#include "base/options.h"
#include "game/content.h"
#include "game/loader.h"

/* It must not move while it is open. */
typedef struct ls_chosen_game {
    const ls_game *game;
    ls_game_library library;
} ls_chosen_game;

/* `name` is `builtin`, `relay`, or the path of a shared library. */
bool ls_chosen_game_open(ls_chosen_game *chosen, const char *name, ls_error *error);
/* Only once its content and matches are gone. Does nothing to a zeroed one. */
void ls_chosen_game_close(ls_chosen_game *chosen);

/* Reads the content that `paths` name, and gives a reference to it. It blocks, and may run on a
 * worker thread. No paths mean the same as `builtin` alone.
 *
 *   the built-in game   folders, compiled into a pack; `builtin` is the shipped one
 *   relay               no content, whatever the paths
 *   any other game      one file, as it is; `builtin` is no content
 *
 * Appends every error and warning to `report`, one a line, safe for a terminal. Gives NULL if
 * there was an error. */
ls_content *ls_game_content(const ls_game *game, const ls_words *paths, ls_buffer *report);
/* The same for a chosen game. */
ls_content *ls_chosen_game_content(const ls_chosen_game *chosen, const ls_words *paths,
                                   ls_buffer *report);
