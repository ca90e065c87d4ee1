/* Saved progress: what outlasts a match. It names everything by GUID, id or name, never by a pack
 * row, so that it opens after the content has changed. A match writes what it knows, and copies
 * every other entry of the save that it started from.
 *
 *     "LSSV", version, entries, XXH3 of all before it        an entry: its kind, and a blob
 *
 *     entity   GUID, gone, frames until it returns, state, wounds, plugins' memory, variables
 *     group    world, name, active, finished, variables
 *     player   name, level, then lists of the bag's ids and counts, quests, and used GUIDs
 *     message  GUID, action, name, value
 *
 * Rules 2 write version 2, which adds these kinds. Rules 1 only copy them.
 *
 *     environment  world, minute, weather, frames that are left of it
 *     career       player, experience, list of completed quests
 *     place        player, world, x, y, facing, whether they had a way back to the start
 *     regrowth     player, GUID, frames until it is usable again
 *     credit       player, world, group, kind of account, id, amount
 *
 * Numbers are varints, but for a value, x and y. Memory, variables and a player's lists are blobs:
 * of names with 32-bit values, and of numbers. */
#pragma once

#include "builtin/sim/state/entity.h"

enum { LS_SAVE_VERSION = 2 };

void ls_save_write(const ls_sim *sim, ls_sink out);

/* Applies `sim->progress` to the groups and placements, before anything is loaded. */
bool ls_save_restore(ls_sim *sim, ls_error *error);
/* Starts this world's clock and weather where they were saved, or else as the content has them. */
void ls_save_restore_environment(ls_sim *sim);
/* Acts on the messages that waited for this world. */
void ls_save_deliver(ls_sim *sim);
/* Gives a player who has just joined what was saved under their name, once. */
void ls_save_restore_player(ls_sim *sim, int32_t seat);

/* True if the seat's player could walk from `at` to the world's first start, as far as a search for
 * a path and the doors that are loaded can tell. */
bool ls_has_way_back(const ls_sim *sim, int32_t seat, ls_vec at);

/* The most quests that a player has completed in a save, which may be damaged. */
int32_t ls_save_most_completed(ls_bytes save);
