/* Loads the code of a studio's game for the daemon, from a copy that no deploy can overwrite. */
#pragma once

#include "worker/remote.h"

/* Gives the first reference. The game is a remote one, unless `in_daemon` is set and it can run
 * here: one that uses globals never does. It blocks. */
ls_game_code *ls_game_code_open(const char *path, const ls_remote_config *config, bool in_daemon,
                                ls_error *error);

/* Whether it runs from the file itself, since the copy would not start. */
bool ls_game_code_is_in_place(const ls_game_code *code);
