/* Getting somewhere, and the leaves that do little else. */
#include "builtin/sim/brain/agent.h"
#include "builtin/sim/brain/path.h"
#include "builtin/sim/creature/walls.h"
#include "builtin/sim/world/environment.h"

enum { STRAIGHT_PLAN_FRAMES = 12, DETOUR_PLAN_FRAMES = 30, LOST_FRAMES = 45, STUCK_FRAMES = 15 };

/* A goal that has moved no farther than this is the same goal. */
#define SAME_GOAL LS_ONE

static bool same_place(ls_vec a, ls_vec b)
{
    return a.x == b.x && a.y == b.y;
}

static ls_tick give_up(ls_agent *agent, ls_vec goal)
{
    ls_brain_state *state = agent->state;
    state->lost_goal = goal;
    state->lost_until = ls_now(agent->sim) + LOST_FRAMES;
    state->plan_until = state->stuck_frames = 0;
    return LS_TICK_FAILURE;
}

void ls_pay_for_searches(ls_sim *sim)
{
    ls_path_debt *debt = LS_ROW(sim, path_debt, 0);
    if (debt && debt->tests >= LS_PATH_SHARE_PER_FRAME) {
        debt->tests -= LS_PATH_SHARE_PER_FRAME;
    } else if (debt) { /* the last frame had room for all who were still to come */
        LS_DROP(sim, path_debt, debt);
        ls_drop_search(sim);
    }
}

/* Runs while it waits for its turn, and then keeps that until its search is over. */
static ls_tick search(ls_agent *agent, ls_vec goal, ls_vec *via)
{
    ls_sim *sim = agent->sim;
    ls_path_debt *debt = LS_PUT(sim, path_debt, 0);
    int32_t slot = agent->slot;
    if (debt->tests >= LS_PATH_SHARE_PER_FRAME || slot < debt->next_slot)
        return LS_TICK_RUNNING;
    ls_tick status = ls_find_way(sim, agent->entity, goal, via, &debt->tests);
    debt->next_slot = slot + (status != LS_TICK_RUNNING);
    return status == LS_TICK_FAILURE ? give_up(agent, goal) : status;
}

/* Runs while it waits for a search, unless it is `under_way` to a corner and can walk on meanwhile.
 */
static ls_tick plan(ls_agent *agent, ls_vec goal, bool under_way)
{
    ls_sim *sim = agent->sim;
    ls_brain_state *state = agent->state;
    ls_vec at = agent->entity->at, via = goal;
    if (ls_now(sim) < state->lost_until && ls_within(goal, state->lost_goal, SAME_GOAL))
        return LS_TICK_FAILURE;
    if (!ls_can_walk_straight(sim, at, goal, agent->def->radius)) {
        ls_tick found = search(agent, goal, &via);
        bool walks_on = found == LS_TICK_RUNNING && under_way &&
                        ls_can_walk_straight(sim, at, state->via, agent->def->radius);
        if (found != LS_TICK_SUCCESS)
            return walks_on ? LS_TICK_SUCCESS : found;
    }
    state->goal = goal;
    state->via = via;
    state->plan_until =
        ls_now(sim) + (same_place(via, goal) ? STRAIGHT_PLAN_FRAMES : DETOUR_PLAN_FRAMES);
    return LS_TICK_SUCCESS;
}

/* It has tried to walk for a while, and has not left its square of 1.6 cm. */
static bool is_stuck(ls_agent *agent)
{
    ls_brain_state *state = agent->state;
    uint32_t place =
        ((uint32_t)agent->entity->at.x >> 10 << 16) + ((uint32_t)agent->entity->at.y >> 10);
    bool still = place == state->last_place && agent->creature->action == LS_FREE;
    state->last_place = place;
    state->stuck_frames = still ? LS_MIN(state->stuck_frames + 1, STUCK_FRAMES) : 0;
    return state->stuck_frames == STUCK_FRAMES;
}

ls_tick ls_walk(ls_agent *agent, ls_vec goal, ls_fixed within, int32_t pace)
{
    ls_brain_state *state = agent->state;
    ls_vec at = agent->entity->at;
    if (ls_within(at, goal, LS_MAX(within, LS_MILLI(20))) && ls_line_is_clear(agent->sim, at, goal))
        return LS_TICK_SUCCESS;
    ls_fixed stride = ls_scale(agent->def->speed, pace, 100 * LS_HZ);
    if (stride == 0)
        return LS_TICK_FAILURE;

    bool detour = !same_place(state->via, state->goal),
         at_corner = detour && ls_within(at, state->via, LS_MILLI(50)),
         same_goal = ls_within(goal, state->goal, SAME_GOAL);
    if (ls_now(agent->sim) >= state->plan_until || at_corner || !same_goal) {
        ls_tick planned = plan(agent, goal, detour && !at_corner && same_goal);
        if (planned != LS_TICK_SUCCESS)
            return planned;
    }
    if (is_stuck(agent))
        return give_up(agent, goal);
    ls_vec aim = same_place(state->via, state->goal) ? goal : state->via;
    agent->creature->heading = ls_bearing(at, aim);
    agent->creature->pace = ls_within(at, aim, stride)
                                ? LS_CLAMP(ls_scale(pace, ls_distance(at, aim), stride), 1, pace)
                                : pace;
    return LS_TICK_RUNNING;
}

bool ls_face_towards(ls_agent *agent, ls_vec place)
{
    return same_place(agent->entity->at, place) ||
           ls_face(agent->sim, agent->entity, ls_bearing(agent->entity->at, place));
}

static int32_t pace_of(const ls_agent *agent, const ls_operand_def *arg)
{
    return ls_arg_whole(agent, arg, 0, 100);
}

ls_tick ls_leaf_move_to(ls_agent *agent, const ls_operand_def *args, uint32_t *memory)
{
    (void)memory;
    ls_vec goal;
    if (!ls_arg_place(agent, &args[0], &goal))
        return LS_TICK_FAILURE;
    return ls_walk(agent, goal, ls_arg_metres(agent, &args[1]), pace_of(agent, &args[2]));
}

ls_tick ls_leaf_follow(ls_agent *agent, const ls_operand_def *args, uint32_t *memory)
{
    return ls_leaf_move_to(agent, args, memory) == LS_TICK_FAILURE ? LS_TICK_FAILURE
                                                                   : LS_TICK_RUNNING;
}

ls_tick ls_leaf_chase_player(ls_agent *agent, const ls_operand_def *args, uint32_t *memory)
{
    (void)memory;
    const ls_entity *target = ls_arg_entity(agent, &args[0]);
    if (!target)
        return LS_TICK_FAILURE;
    if (target->id != agent->creature->target && ls_is_enemy(agent->sim, agent->entity, target))
        ls_engage(agent, target);
    int32_t pace = pace_of(agent, &args[2]);
    if (!ls_knows_place_of(agent, target)) {
        bool on_the_trail = agent->state->has_clue &&
                            ls_walk(agent, agent->state->clue, LS_ONE, pace) == LS_TICK_RUNNING;
        return on_the_trail ? LS_TICK_RUNNING : LS_TICK_FAILURE;
    }
    ls_fixed within = args[1].source ? ls_arg_metres(agent, &args[1])
                                     : LS_MAX(ls_move_in(agent, LS_SLOT_ATTACK)->range, LS_ONE);
    return ls_walk(agent, target->at, within, pace);
}

/* The open direction that is nearest to straight away, or -1. */
static ls_angle way_out(const ls_agent *agent, ls_vec threat)
{
    static const int32_t turns[] = {0, 45, -45, 90, -90, 135, -135};
    ls_vec at = agent->entity->at;
    ls_angle away = same_place(at, threat) ? agent->entity->facing : ls_bearing(threat, at);
    for (size_t i = 0; i < LS_COUNT(turns); i++) {
        ls_angle heading = ls_angle_wrap(away + LS_DEGREES(turns[i]));
        ls_fixed radius = agent->def->radius;
        if (ls_way_is_clear(agent->sim, at, ls_ahead(at, heading, radius + LS_ONE), radius / 2))
            return heading;
    }
    return -1;
}

/* `memory` is one more than its heading. */
ls_tick ls_leaf_flee(ls_agent *agent, const ls_operand_def *args, uint32_t *memory)
{
    ls_vec threat;
    if (!ls_arg_place(agent, &args[0], &threat) || agent->def->speed == 0)
        return LS_TICK_FAILURE;
    if (ls_distance_squared(agent->entity->at, threat) >=
        ls_squared(ls_arg_metres(agent, &args[1])))
        return LS_TICK_SUCCESS;
    if (*memory == 0 || ls_update_is_due(agent))
        *memory = (uint32_t)(way_out(agent, threat) + 1);
    if (*memory == 0)
        return LS_TICK_FAILURE;
    agent->creature->heading = (ls_angle)((*memory - 1) % LS_FULL_TURN);
    agent->creature->pace = pace_of(agent, &args[2]);
    return LS_TICK_RUNNING;
}

static ls_tick walk_to_stop(ls_agent *agent, const ls_stop_def *stop, const ls_operand_def *args)
{
    ls_vec place = stop->relative ? ls_vec_add(agent->state->home, stop->at) : stop->at;
    place = ls_on_ground(agent->sim, place);
    ls_tick status =
        ls_walk(agent, place, ls_arg_metres(agent, &args[0]), pace_of(agent, &args[1]));
    if (status == LS_TICK_SUCCESS && stop->looks && agent->entity->facing != stop->look)
        ls_face(agent->sim, agent->entity, stop->look);
    return status;
}

/* `memory` is the frame of its arrival. A point that cannot be reached is passed over. */
ls_tick ls_leaf_patrol(ls_agent *agent, const ls_operand_def *args, uint32_t *memory)
{
    ls_span route = agent->brain->patrol;
    if (route.count == 0)
        return LS_TICK_FAILURE;
    const ls_stop_def *stop =
        &agent->sim->pack->stop[route.first + agent->state->stop % route.count];
    uint32_t now = (uint32_t)ls_now(agent->sim);
    ls_tick status = *memory ? LS_TICK_SUCCESS : walk_to_stop(agent, stop, args);
    if (status == LS_TICK_SUCCESS && *memory == 0)
        *memory = now;
    if (status == LS_TICK_RUNNING ||
        (status == LS_TICK_SUCCESS && now - *memory < (uint32_t)stop->wait))
        return LS_TICK_RUNNING;
    if (status == LS_TICK_SUCCESS || ls_update_is_due(agent))
        agent->state->stop = (agent->state->stop + 1) % route.count;
    return status;
}

ls_tick ls_leaf_routine(ls_agent *agent, const ls_operand_def *args, uint32_t *memory)
{
    (void)memory;
    ls_span day = agent->brain->routine;
    if (day.count == 0)
        return LS_TICK_FAILURE;
    /* Before the day's first stop, the last of yesterday's holds. */
    const ls_stop_def *current = &agent->sim->pack->stop[day.first + day.count - 1];
    int32_t minute = ls_minute_of_day(agent->sim);
    LS_EACH_IN(agent->sim->pack, stop, day, stop) {
        current = stop->from_minute <= minute ? stop : current;
    }
    return walk_to_stop(agent, current, args) == LS_TICK_FAILURE ? LS_TICK_FAILURE
                                                                 : LS_TICK_RUNNING;
}

ls_tick ls_leaf_face(ls_agent *agent, const ls_operand_def *args, uint32_t *memory)
{
    (void)memory;
    ls_vec place;
    if (!ls_arg_place(agent, &args[0], &place))
        return LS_TICK_FAILURE;
    return ls_face_towards(agent, place) ? LS_TICK_SUCCESS : LS_TICK_RUNNING;
}

ls_tick ls_leaf_turn(ls_agent *agent, const ls_operand_def *args, uint32_t *memory)
{
    (void)memory;
    ls_angle facing =
        ls_angle_wrap(agent->entity->facing + ls_arg_number(agent, &args[0], -360, 360));
    return ls_face(agent->sim, agent->entity, facing) ? LS_TICK_SUCCESS : LS_TICK_RUNNING;
}
