/* Interactables, drops, and each player's list of what they can use. */
#pragma once

#include "builtin/sim/step.h"

/* The row that the table defines with that id, not a placed copy with overrides; else 0. */
int32_t ls_interactable_with_id(const ls_pack *pack, int32_t id);

/* Spawns an entity like `model` as that row of the pack's interactables. */
ls_entity *ls_spawn_interactable(ls_sim *sim, ls_entity model, int32_t interactable);

static inline bool ls_used_by(const ls_interactable *thing, int32_t seat)
{
    return thing->used[seat / 32] >> seat % 32 & 1;
}

/* True if it is an interactable that has not vanished for the seat, used or not. */
bool ls_interactable_exists_for(const ls_sim *sim, const ls_entity *entity, int32_t seat);
/* The animation with which the seat is using a thing, and how far into it; else 0. */
ls_name ls_use_animation(const ls_sim *sim, int32_t seat, int32_t *frame);

/* Rolls a drop into a bag. What finds no room there falls to the ground. */
void ls_drop_to_bag(ls_sim *sim, int32_t drop, const ls_entity *holder);
/* Rolls it onto the ground, for one more than a seat, or for all if `player` is 0. Its experience
 * goes to `earner`, which may be NULL. */
void ls_drop_to_ground(ls_sim *sim, int32_t drop, ls_vec at, int32_t player,
                       const ls_entity *earner);
/* Puts items in a bag, with the cue that says so, or on the ground if there is no room. */
void ls_hand_over(ls_sim *sim, const ls_entity *holder, int32_t item, int32_t count);
/* Moves an entity's loot into a bag, from any distance. */
bool ls_pick_up(ls_sim *sim, const ls_entity *holder, ls_entity *loot);

/* A player's list, nearest first; of two as near, the one with the lower GUID. */
typedef struct ls_list {
    const ls_entity *rows[LS_LIST_ROWS];
    int32_t count;
    int32_t first_shown;
    int32_t selected; /* -1 if it is empty */
} ls_list;

void ls_list_of(const ls_sim *sim, int32_t seat, ls_list *list);

static inline bool ls_row_is_shown(const ls_list *list, int32_t row)
{
    return row >= list->first_shown && row < list->first_shown + LS_SHOWN_ROWS;
}

/* Stops at either end. */
void ls_move_selection(ls_interaction *interaction, ls_list *list, int32_t rows);
