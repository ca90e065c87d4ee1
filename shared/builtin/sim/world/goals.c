#include "builtin/sim/world/goals.h"

#include "builtin/sim/world/logic.h"
#include "builtin/sim/world/placements.h"

static bool is_open(const ls_sim *sim, const ls_goal_def *goal, int32_t placement, int32_t seat)
{
    if (goal->kind == LS_GOAL_FIGHT)
        return ls_placement_lives(sim, placement);
    return goal->kind == LS_GOAL_GO ||
           (ls_placement_exists(sim, placement) &&
            !ls_seat_is_in(ls_placement_record(sim, placement).used, seat));
}

bool ls_goal_of(const ls_sim *sim, int32_t seat, ls_random *random, ls_goal *chosen)
{
    LS_EACH_IN(sim->pack, goal, sim->world->goals, goal) {
        int32_t placement = ls_placement_of(sim, goal->guid);
        const ls_entity *entity = ls_placed_entity(sim, placement);
        ls_blueprint_run run = {
            .subject = ls_id_of(entity), .actor = sim->entity[seat].id, .placement = placement};
        if (!is_open(sim, goal, placement, seat) ||
            !ls_conditions_hold(sim, goal->conditions, &run, random))
            continue;
        ls_vec home = placement ? sim->pack->placement[placement].at : goal->at;
        *chosen = (ls_goal){(ls_goal_kind)goal->kind, entity ? entity->at : home, entity};
        return true;
    }
    return false;
}
