/* Turns --game and --content into a game and its content. Meson dependency `games`. */
#pragma once

#include "base/options.h"
#include "content_folders.h"
#include "game/content.h"
#include "game/loader.h"
#include "worker/remote.h"

/* It must not move while it is open. */
typedef struct ls_chosen_game {
    const ls_game *game;
    ls_game_library library;
    ls_remote_game *remote;
    /* A worker has crashed or hung, so nothing that a match has said since can be believed. */
    bool failed;
    ls_game_fault fault;  /* the first */
    const char *fatal_in; /* the choice's */
} ls_chosen_game;

/* `builtin` or `relay`; NULL for any other name. */
const ls_game *ls_shipped_game(const char *name);

/* A library runs in the tool's own process where it can, so that a debugger sees it. */
typedef enum ls_game_place {
    LS_GAME_FOR_ONE_MATCH,
    LS_GAME_FOR_MANY_MATCHES, /* at once: in workers, if it uses globals */
    LS_GAME_IN_WORKERS,
} ls_game_place;

/* What a tool that plays a game asks of it. */
typedef struct ls_game_choice {
    /* `builtin`, which `relay` stands for too; or the path of a library or of a program. */
    const char *name;
    ls_game_place place;
    ls_worker_limits limits;
    /* If set, a worker's fault ends the process at once, with a message that begins so. For a tool
     * that would otherwise tell a server what a dead match had said. */
    const char *fatal_in;
} ls_game_choice;

/* The rows of --game and --step-limit, for an ls_game_choice at that offset. */
// clang-format off
#define LS_GAME_OPTIONS(at) \
    {"game", "NAME", LS_OPTION_TEXT, (at) + offsetof(ls_game_choice, name), "builtin", \
     "builtin, or the path of a .so or of a program"}, \
    {"step-limit", "TIME", LS_OPTION_DURATION, (at) + offsetof(ls_game_choice, limits.step_ms), \
     "10s", "How long a game in a worker may take over a hook; 0 for ever", 0, 86400000}
// clang-format on

/* Unless it is given, the limit for loading is LS_LOAD_LIMIT_STEPS times that for a step. */
enum { LS_LOAD_LIMIT_STEPS = 6 };

bool ls_chosen_game_open(ls_chosen_game *chosen, const ls_game_choice *choice, ls_error *error);
/* False, with the first fault in words, if a worker has failed. */
bool ls_chosen_game_is_sound(const ls_chosen_game *chosen, ls_error *error);

/* Only once its content and matches are gone. Does nothing to a zeroed one. */
void ls_chosen_game_close(ls_chosen_game *chosen);

/* Reads the content that the paths name, and gives a reference to it. It blocks, and may run on a
 * worker thread. No paths mean the same as `builtin` alone.
 *
 *   the built-in game   folders, compiled into a pack; `builtin` is the shipped one
 *   relay               no content, whatever the paths
 *   any other game      one file, as it is; `builtin` is no content
 *
 * Appends every error and warning to `report`, one a line, safe for a terminal. Gives NULL if
 * there was an error. */
ls_content *ls_game_content(const ls_game *game, const ls_content_request *request,
                            ls_buffer *report);
/* As ls_game_content for those paths alone, with the report written to stderr. */
ls_content *ls_game_content_aloud(const ls_game *game, const ls_words *paths);
