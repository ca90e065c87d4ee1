/* Many against one: a few take turns to attack, and the rest wait on a ring. */
#include "builtin/sim/brain/agent.h"
#include "builtin/sim/creature/walls.h"

/* Any more keep to the bearing that they came from. */
enum { MOST_ON_A_RING = 32 };

#define AT_ITS_PLACE LS_MILLI(200)

static ls_attack_turns *turns_against(const ls_sim *sim, ls_id target)
{
    const ls_entity *entity = ls_entity_of(sim, target);
    return entity ? LS_PART(sim, attack_turns, entity) : NULL;
}

ls_attack_turns *ls_turns_joined(const ls_agent *agent, const ls_entity *target)
{
    return target && agent->state->turn == target->id ? turns_against(agent->sim, target->id)
                                                      : NULL;
}

void ls_give_turn_back(ls_agent *agent, uint32_t memory)
{
    if (!memory)
        return;
    ls_attack_turns *turns = turns_against(agent->sim, agent->state->turn);
    if (turns && turns->attackers > 0)
        turns->attackers--;
    agent->state->turn = 0;
}

static inline bool has_a_turn_for(const ls_agent *agent, const ls_entity *target,
                                  const ls_operand_def *attackers)
{
    const ls_attack_turns *turns =
        &agent->sim->attack_turns[LS_SLOT_OF(agent->sim, entity, target)];
    return ls_now(agent->sim) >= turns->next_turn &&
           (!turns->next || turns->next == agent->entity->id) &&
           turns->attackers < ls_arg_whole(agent, attackers, 1, 1000);
}

bool ls_leaf_turn_is_free(const ls_agent *agent, const ls_operand_def *args)
{
    const ls_entity *target = ls_arg_entity(agent, &args[0]);
    return target && has_a_turn_for(agent, target, &args[1]) &&
           ls_within(agent->entity->at, target->at, ls_arg_metres(agent, &args[2]));
}

/* `memory` is 1 once the turn is this node's. */
ls_tick ls_leaf_hold_turn(ls_agent *agent, const ls_operand_def *args, uint32_t *memory)
{
    ls_sim *sim = agent->sim;
    ls_brain_state *state = agent->state;
    const ls_entity *target = ls_arg_entity(agent, &args[0]);
    if (!target || *memory || state->turn)
        return target && *memory && state->turn == target->id ? LS_TICK_RUNNING : LS_TICK_FAILURE;
    if (!has_a_turn_for(agent, target, &args[1]))
        return LS_TICK_FAILURE;
    ls_attack_turns *turns = LS_ATTACH(sim, attack_turns, target);
    turns->attackers++;
    turns->next = 0;
    turns->gap = ls_arg_frames(agent, &args[2]);
    turns->next_turn = ls_now(sim) + turns->gap;
    state->turn = target->id;
    state->last_turn = ls_now(sim);
    *memory = 1;
    return LS_TICK_RUNNING;
}

/* `memory` is 1 while it stands at its place. The brain's `ring` is set only near the ring. */
ls_tick ls_leaf_surround(ls_agent *agent, const ls_operand_def *args, uint32_t *memory)
{
    ls_brain_state *state = agent->state;
    const ls_entity *target = ls_arg_entity(agent, &args[0]);
    if (!target || !ls_knows_place_of(agent, target))
        return LS_TICK_FAILURE;
    ls_vec at = agent->entity->at;
    ls_fixed radius = ls_arg_metres(agent, &args[1]);
    int32_t pace = ls_arg_whole(agent, &args[2], 0, 100);
    if (!ls_within(at, target->at, radius + LS_ONE)) {
        state->ring = 0;
        return ls_walk(agent, target->at, radius, pace) == LS_TICK_FAILURE ? LS_TICK_FAILURE
                                                                           : LS_TICK_RUNNING;
    }
    if (state->ring != target->id) {
        state->ring = target->id;
        state->ring_angle = ls_bearing(target->at, at);
        ls_row_put(agent->sim, LS_STATE_attack_turns, LS_SLOT_OF(agent->sim, entity, target));
    }
    if (*memory && !ls_update_is_due(agent))
        return LS_TICK_RUNNING;
    ls_vec place = ls_ahead(target->at, state->ring_angle, radius);
    bool walks = !ls_within(at, place, AT_ITS_PLACE) &&
                 ls_line_is_clear(agent->sim, target->at, place) &&
                 ls_walk(agent, place, AT_ITS_PLACE, pace) == LS_TICK_RUNNING;
    if (!walks)
        ls_face_towards(agent, target->at);
    *memory = !walks;
    return LS_TICK_RUNNING;
}

void ls_leave_ring(ls_agent *agent, uint32_t memory)
{
    (void)memory;
    agent->state->ring = 0;
}

/* They keep their order round the target, and the ring turns to where they have least to walk. */
static void spread(ls_brain_state **ring, int32_t count)
{
    for (int32_t i = 1; i < count; i++) {
        ls_brain_state *state = ring[i];
        int32_t at = i;
        for (; at > 0 && ring[at - 1]->ring_angle > state->ring_angle; at--)
            ring[at] = ring[at - 1];
        ring[at] = state;
    }
    int64_t sum = 0;
    for (int32_t i = 0; i < count; i++)
        sum += ring[i]->ring_angle - ls_scale(LS_FULL_TURN, i, count);
    for (int32_t i = 0; i < count; i++)
        ring[i]->ring_angle =
            ls_angle_wrap((ls_angle)(sum / count) + ls_scale(LS_FULL_TURN, i, count));
}

/* `first` is the slot of the first creature on it, and the rest follow in the scratch list. */
static void update_ring(ls_sim *sim, ls_attack_turns *turns, int32_t first)
{
    const ls_entity *target = LS_ENTITY_OF(sim, attack_turns, turns);
    ls_brain_state *ring[MOST_ON_A_RING];
    const ls_brain_state *longest = NULL;
    int32_t count = 0;
    for (int32_t slot = first; slot >= 0; slot = sim->brain_scratch->next[slot]) {
        ls_brain_state *state = &sim->brain_state[slot];
        if (sim->creature[slot].action == LS_FREE &&
            (!longest || state->last_turn <= longest->last_turn))
            longest = state;
        if (count < MOST_ON_A_RING) {
            state->ring_angle = ls_bearing(target->at, sim->entity[slot].at);
            ring[count++] = state;
        }
    }
    spread(ring, count);
    /* One that lets its turn go by, having a tree that never takes any, goes to the back. */
    const ls_entity *offered = ls_entity_of(sim, turns->next);
    bool passed = offered && longest && offered == LS_ENTITY_OF(sim, brain_state, longest) &&
                  ls_now(sim) >= turns->next_turn + LS_SECONDS(2);
    if (passed)
        sim->brain_state[LS_SLOT_OF(sim, entity, offered)].last_turn = ls_now(sim);
    turns->next = longest && !passed ? LS_ENTITY_OF(sim, brain_state, longest)->id : 0;
    if (count == 0 && turns->attackers == 0 &&
        ls_now(sim) >= LS_MAX(turns->next_turn, turns->next_blow))
        LS_DROP(sim, attack_turns, turns);
}

void ls_rings_update(ls_sim *sim)
{
    if (LS_LIVE_ROWS(sim, attack_turns) == 0)
        return;
    int32_t *next = sim->brain_scratch->next, *first = next + LS_CAPACITY(sim, entity);
    LS_EACH(sim, attack_turns, turns) {
        first[LS_SLOT_OF(sim, attack_turns, turns)] = -1;
    }
    LS_EACH(sim, brain_state, state) {
        const ls_attack_turns *turns = turns_against(sim, state->ring);
        if (!turns)
            continue;
        next[LS_SLOT_OF(sim, brain_state, state)] = first[LS_SLOT_OF(sim, attack_turns, turns)];
        first[LS_SLOT_OF(sim, attack_turns, turns)] = LS_SLOT_OF(sim, brain_state, state);
    }
    LS_EACH(sim, attack_turns, turns) {
        update_ring(sim, turns, first[LS_SLOT_OF(sim, attack_turns, turns)]);
    }
}
