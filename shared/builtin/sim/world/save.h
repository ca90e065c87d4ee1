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
 * Numbers are varints. Memory, variables and a player's lists are blobs: of names with 32-bit
 * values, and of numbers. */
#pragma once

#include "builtin/sim/state/entity.h"

enum { LS_SAVE_VERSION = 1 };

void ls_save_write(const ls_sim *sim, ls_sink out);

/* Applies `sim->progress` to the groups and placements, before anything is loaded. */
bool ls_save_restore(ls_sim *sim, ls_error *error);
/* Acts on the messages that waited for this world. */
void ls_save_deliver(ls_sim *sim);
/* Gives a player who has just joined what was saved under their name, once. */
void ls_save_restore_player(ls_sim *sim, int32_t seat);
