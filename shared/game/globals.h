/* A game that uses globals can hold one match in a process. In the client library, whoever will
 * create its matches holds this claim meanwhile. Any thread may call these. */
#pragma once

#include "base/error.h"

/* Fails if the game uses globals and they are taken. */
bool ls_globals_take(const ls_game *game, ls_error *error);
/* Once for each take that succeeded. */
void ls_globals_release(const ls_game *game);
