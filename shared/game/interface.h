/* Takes in an `ls_game` that was compiled elsewhere, perhaps against another release of game.h. */
#pragma once

#include "base/error.h"

/* Copies as much of `offered` as both sides know, and zeroes the rest. Refuses a later interface
 * version, naming both, and a game that lacks a required part or whose schema is unsound. */
bool ls_game_adopt(const ls_game *offered, ls_game *game, ls_error *error);

/* The game of a server that has none. It has no state and accepts any content and any input; the
 * clients run the real game, and the room votes on their checksums. */
const ls_game *ls_relay_game(void);

static inline uint32_t ls_game_legal_bits(const ls_game *game)
{
    return game->legal_bits ? game->legal_bits : UINT32_MAX;
}
