/* Lets the bots of a room share one simulation, so that a few cores can load a large server.
 *
 * The light game stands in for a real one. Of the matches that share a state, the first to run a
 * frame steps it, and the others are answered from what it saved at each checked frame. Each bot
 * still has its own session and reports true checksums, but they no longer check one another. */
#pragma once

#include "game/match.h"

/* game.h's hooks carry no context, so a process has one light game: the last that was asked for. */
const ls_game *ls_light_game(const ls_game *real);

/* Gives `match` the state of `other_match`, which must be of the same room. False, with nothing
 * changed, unless both are light and at frame 0. One that loads a snapshot goes its own way again.
 */
bool ls_light_share(ls_match *match, const ls_match *other_match);
