/* Takes in an `ls_game` that was compiled elsewhere, perhaps against another release of game.h. */
#pragma once

#include "game/frame.h"

/* Copies as much of `offered` as both sides know, and zeroes the rest. Refuses a later interface
 * version, naming both, and a game that lacks a required part or whose schema is unsound. */
bool ls_game_adopt(const ls_game *offered, ls_game *game, ls_error *error);

/* The game of a server that has none. It has no state and accepts any content and any input; the
 * clients run the real game, and the room votes on their checksums. */
const ls_game *ls_relay_game(void);

/* `frame`, without what the game's interface did not promise. `storage` is for its events. */
ls_frame ls_game_view_of_frame(const ls_game *game, const ls_frame *frame,
                               ls_frame_events *storage);
