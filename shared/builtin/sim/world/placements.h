/* Streaming. A placement is an entity that the content puts in the world. It is loaded while its
 * group runs, its set exists and a player is near its block; the rest of the time it is a record of
 * what differs from the content, or nothing at all. Placements are named by their pack rows. */
#pragma once

#include "builtin/sim/state/entity.h"
#include "builtin/sim/world/cold.h"
#include "builtin/sim/world/records.h"

/* The placement of this world with that GUID, or 0. */
int32_t ls_placement_of(const ls_sim *sim, int32_t guid);

/* NULL unless it is loaded. */
ls_entity *ls_placed_entity(const ls_sim *sim, int32_t placement);
/* Loads it if need be, until the frame's end, so that logic can act on it. NULL if it is gone. */
ls_entity *ls_placement_fetch(ls_sim *sim, int32_t placement);

/* Its state now, loaded or not, with no `entity`. */
ls_entity_record ls_placement_record(const ls_sim *sim, int32_t placement);
/* Its state at its group's last checkpoint, with as long left on each timer as there was then. */
ls_entity_record ls_checkpoint_record(const ls_sim *sim, int32_t placement);
/* Replaces its state, but for who has used it, and loads it afresh if it should be there. */
void ls_placement_restore(ls_sim *sim, int32_t placement, ls_entity_record record);
/* Under rules 2 this also holds for its group's last checkpoint, so no rollback undoes it. */
void ls_placement_set_used(ls_sim *sim, int32_t placement, int32_t seat, bool used);
/* True if the seat has used it, but had not at its group's last checkpoint. */
bool ls_placement_is_newly_used(const ls_sim *sim, int32_t placement, int32_t seat);

/* True if its group runs and its set exists. */
bool ls_placement_belongs(const ls_sim *sim, int32_t placement);
/* The same, if it is also not gone. */
bool ls_placement_exists(const ls_sim *sim, int32_t placement);
/* The same, if it also has health left. */
bool ls_placement_lives(const ls_sim *sim, int32_t placement);
/* Loads, wakes or unloads it, after a change in what it depends on. */
void ls_placement_sync(ls_sim *sim, int32_t placement);

/* Notes that a placed entity has died or been destroyed, and when it returns. */
void ls_placement_mark_dead(ls_sim *sim, const ls_entity *entity);
/* Forgets an entity that is being removed. Unless it is being unloaded, it is gone. */
void ls_placement_on_remove(ls_sim *sim, const ls_entity *entity);

static inline ls_payout ls_payout_of(const ls_sim *sim, int32_t placement)
{
    return LS_COLD(sim, payout, LS_SLOT_IN(sim, placements, placement));
}

static inline void ls_payout_write(ls_sim *sim, int32_t placement, ls_payout payout)
{
    LS_WRITE_COLD(sim, payout, LS_SLOT_IN(sim, placements, placement), &payout);
}

bool ls_has_tag(const ls_pack *pack, int32_t template, int32_t placement, ls_name tag);

/* Also drops the row of a block that has nothing left to do. */
void ls_block_set_tier(ls_sim *sim, ls_block_state *block_state, ls_tier tier);
/* Once the frame's events are handled: respawns, and unloads what was held back. */
void ls_blocks_settle(ls_sim *sim);
