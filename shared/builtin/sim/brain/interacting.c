/* The leaves that deal with things and people. */
#include "builtin/sim/brain/agent.h"
#include "builtin/sim/interact/interact.h"
#include "builtin/sim/world/environment.h"

#define ARMS_LENGTH LS_ONE

static void keep_nearer(const ls_agent *agent, ls_entity *candidate, ls_fixed range,
                        ls_entity **nearest)
{
    ls_vec at = agent->entity->at;
    if (!candidate->only_for && !candidate->asleep && ls_within(at, candidate->at, range) &&
        (!*nearest ||
         ls_distance_squared(at, candidate->at) < ls_distance_squared(at, (*nearest)->at)))
        *nearest = candidate;
}

ls_tick ls_leaf_pickup_item(ls_agent *agent, const ls_operand_def *args, uint32_t *memory)
{
    (void)memory;
    ls_sim *sim = agent->sim;
    ls_entity *nearest = NULL;
    ls_fixed range = ls_arg_metres(agent, &args[0]);
    int32_t item = ls_arg_row(agent, &args[1], LS_PACK_item);
    LS_EACH(sim, loot, loot) {
        if (!args[1].source || loot->item == item)
            keep_nearer(agent, LS_ENTITY_OF(sim, loot, loot), range, &nearest);
    }
    if (!nearest)
        return LS_TICK_FAILURE;
    ls_tick status = ls_walk(agent, nearest->at, ARMS_LENGTH, 100);
    return status == LS_TICK_SUCCESS ? ls_succeed_if(ls_pick_up(sim, agent->entity, nearest))
                                     : status;
}

/* A door is whatever bars the way and offers something. It is chosen as from a player's list, and
 * its own logic decides. `memory` is the door, once it has been tried. */
ls_tick ls_leaf_open_door(ls_agent *agent, const ls_operand_def *args, uint32_t *memory)
{
    ls_sim *sim = agent->sim;
    ls_entity *door = ls_entity_of(sim, *memory);
    if (*memory)
        return ls_succeed_if(!door || !LS_PART(sim, barrier, door));
    LS_EACH(sim, barrier, barrier) {
        if (LS_PART(sim, offer, LS_ENTITY_OF(sim, barrier, barrier)))
            keep_nearer(agent, LS_ENTITY_OF(sim, barrier, barrier), ls_arg_metres(agent, &args[0]),
                        &door);
    }
    if (!door)
        return LS_TICK_FAILURE;
    const ls_barrier *barrier = &sim->barrier[LS_SLOT_OF(sim, entity, door)];
    ls_vec at = agent->entity->at;
    ls_angle across = ls_bearing(barrier->from, barrier->to) + LS_DEGREES(90);
    bool on_the_left =
        ls_cross(ls_vec_sub(barrier->to, barrier->from), ls_vec_sub(at, barrier->from)) > 0;
    ls_vec doorstep =
        ls_ahead(ls_nearest_on_segment(barrier->from, barrier->to, door->at),
                 across + (on_the_left ? 0 : LS_HALF_TURN), agent->def->radius + ARMS_LENGTH / 4);
    ls_tick status = ls_walk(agent, doorstep, ARMS_LENGTH / 2, 100);
    if (status != LS_TICK_SUCCESS)
        return status;
    ls_face_towards(agent, door->at);
    ls_raise(sim, LS_NAME_chosen, agent->entity, door, 0);
    *memory = door->id;
    return LS_TICK_RUNNING;
}

/* `memory` counts its frames. With no one to talk to, it speaks to all. */
ls_tick ls_leaf_talk(ls_agent *agent, const ls_operand_def *args, uint32_t *memory)
{
    ls_cue_note say = {LS_NAME_say, ls_arg_text(agent, &args[0]), .subject = agent->entity->guid};
    const ls_entity *listener = ls_arg_entity(agent, &args[1]);
    say.player = ls_seat_of(agent->sim, listener) + 1;
    if (listener)
        ls_face_towards(agent, listener->at);
    if (*memory == 0 && say.text)
        ls_show(agent->sim, say);
    return (*memory)++ < (uint32_t)ls_arg_frames(agent, &args[2]) ? LS_TICK_RUNNING
                                                                  : LS_TICK_SUCCESS;
}

/* With a move, the item takes effect once that has played, and a blow spoils it at no cost. */
ls_tick ls_leaf_use_item(ls_agent *agent, const ls_operand_def *args, uint32_t *memory)
{
    ls_sim *sim = agent->sim;
    int32_t item = ls_arg_row(agent, &args[0], LS_PACK_item);
    if (!item || ls_bag_count(sim, agent->entity, item) == 0)
        return LS_TICK_FAILURE;
    if (args[2].source) {
        int32_t slot = ls_slot_named(agent, ls_arg_text(agent, &args[2]));
        ls_tick status = slot < 0 ? LS_TICK_FAILURE : ls_play(agent, slot, NULL, memory);
        if (status != LS_TICK_SUCCESS)
            return status;
    }
    ls_bag_take(sim, agent->entity, item, 1);
    ls_heal(sim, agent->entity, agent->entity, ls_arg_health(agent, &args[1]));
    ls_raise(sim, LS_NAME_item_used, agent->entity, NULL, sim->pack->item[item].id);
    return LS_TICK_SUCCESS;
}

ls_tick ls_leaf_raise_event(ls_agent *agent, const ls_operand_def *args, uint32_t *memory)
{
    (void)memory;
    ls_name name = ls_arg_text(agent, &args[0]);
    const ls_entity *target = ls_arg_entity(agent, &args[1]);
    if (!name || (args[1].source && !target))
        return LS_TICK_FAILURE;
    ls_fixed value = ls_arg_number(agent, &args[2], -INT16_MAX, INT16_MAX);
    if (name == LS_NAME_sound)
        ls_make_sound(agent->sim, name, agent->entity, agent->entity->at, value);
    else
        ls_raise(agent->sim, name, agent->entity, target, value / LS_ONE);
    return LS_TICK_SUCCESS;
}
