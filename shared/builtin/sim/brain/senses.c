/* Sight, hearing and suspicion, and the conditions that ask about the surroundings. */
#include "builtin/sim/brain/agent.h"
#include "builtin/sim/creature/walls.h"
#include "builtin/sim/world/environment.h"

/* A few players among many monsters: listing by faction spares each monster a look at all the
 * others. It is done once a frame, when the first one looks. */
static void list_factions(const ls_sim *sim)
{
    ls_brain_scratch *lists = sim->brain_scratch;
    lists->is_listed = true;
    lists->factions = 0;
    for (int32_t slot = sim->slots[LS_STATE_creature].end; slot-- > 0;) {
        const ls_template_def *def = ls_template_of(sim, &sim->entity[slot]);
        int32_t faction = def->faction % 32;
        if (!faction || sim->creature[slot].health == 0 || sim->entity[slot].asleep)
            continue;
        lists->next[slot] = lists->factions >> faction & 1 ? lists->first_of[faction] : -1;
        lists->first_of[faction] = slot;
        lists->factions |= UINT32_C(1) << faction;
    }
}

static bool can_see(const ls_agent *agent, const ls_entity *other, ls_fixed range)
{
    const ls_entity *self = agent->entity;
    bool all_round = agent->creature->target || agent->brain->sight_angle == LS_FULL_TURN;
    return ls_within(self->at, other->at, range) &&
           (all_round || ls_in_arc(self->at, self->facing, agent->brain->sight_angle, other->at)) &&
           ls_line_is_clear(agent->sim, self->at, other->at);
}

/* Of two as near, the one of the earlier faction, then of the lower slot. */
static const ls_entity *nearest_enemy(const ls_agent *agent, ls_fixed range, bool in_sight)
{
    const ls_sim *sim = agent->sim;
    const ls_brain_scratch *lists = sim->brain_scratch;
    if (!lists->is_listed)
        list_factions(sim);
    const ls_entity *nearest = NULL;
    int64_t least = ls_squared(range + LS_ONE);
    uint32_t factions =
        agent->def->faction ? sim->pack->faction[agent->def->faction].hurts : UINT32_MAX;
    for (factions &= lists->factions; factions; factions &= factions - 1) {
        for (int32_t slot = lists->first_of[__builtin_ctz(factions)]; slot >= 0;
             slot = lists->next[slot]) {
            const ls_entity *other = &sim->entity[slot];
            int64_t distance = ls_distance_squared(agent->entity->at, other->at);
            if (distance < least && ls_is_enemy(sim, agent->entity, other) &&
                (in_sight ? can_see(agent, other, range)
                          : ls_within(agent->entity->at, other->at, range))) {
                nearest = other;
                least = distance;
            }
        }
    }
    return nearest;
}

ls_alert ls_alert_of(const ls_agent *agent)
{
    ls_alert level = LS_CALM;
    while (level < LS_COMBAT && agent->state->suspicion >= agent->brain->levels[level])
        level++;
    return level;
}

static void set_suspicion(ls_agent *agent, int32_t suspicion)
{
    suspicion = LS_CLAMP(suspicion, 0, LS_MAX_SUSPICION);
    if (suspicion == agent->state->suspicion)
        return;
    ls_alert before = ls_alert_of(agent);
    agent->state->suspicion = suspicion;
    int32_t level = (int32_t)ls_alert_of(agent);
    if (level == (int32_t)before)
        return;
    ls_raise(agent->sim, LS_NAME_alerted, agent->entity, NULL, level);
    ls_show(agent->sim, (ls_cue_note){LS_NAME_alerted, .number = level,
                                      .subject = agent->entity->guid, .ambient = true});
}

static void take_clue(ls_brain_state *state, ls_vec place)
{
    state->has_clue = true;
    state->clue = place;
}

static void enter_combat(ls_agent *agent, int32_t suspicion)
{
    agent->state->calm_from = ls_now(agent->sim) + agent->brain->calm_after;
    set_suspicion(agent, agent->state->suspicion + suspicion);
}

/* It keeps its eye on a target half as far again as it would notice one. */
static bool sees_target(const ls_agent *agent, const ls_entity *target)
{
    return can_see(agent, target, agent->brain->sight + agent->brain->sight / 2);
}

void ls_set_target(ls_agent *agent, const ls_entity *target)
{
    agent->target = (ls_entity *)target;
    agent->creature->target = agent->state->known_target = ls_id_of(target);
}

void ls_engage(ls_agent *agent, const ls_entity *target)
{
    ls_brain_state *state = agent->state;
    bool is_new = state->known_target != target->id && state->seen != target->id;
    ls_set_target(agent, target);
    if (is_new)
        state->seen = sees_target(agent, target) ? target->id : 0;
    take_clue(state, target->at);
    enter_combat(agent, LS_MAX_SUSPICION);
}

bool ls_knows_place_of(const ls_agent *agent, const ls_entity *other)
{
    return other->id != agent->creature->target || other->id == agent->state->seen;
}

/* Kept out of line, or the five frames in six that skip it would pay for its registers. */
__attribute__((noinline)) static void update(ls_agent *agent)
{
    ls_brain_state *state = agent->state;
    const ls_entity *seen = agent->target;
    if (!seen || !sees_target(agent, seen))
        seen = nearest_enemy(agent, agent->brain->sight, true);
    state->seen = ls_id_of(seen);
    if (seen || state->heard)
        enter_combat(agent, agent->brain->gain);
    else if (state->suspicion > 0 && ls_now(agent->sim) >= state->calm_from)
        set_suspicion(agent, state->suspicion - agent->brain->loss);
    state->heard = false;

    ls_alert level = ls_alert_of(agent);
    if (seen && level >= LS_SUSPICIOUS)
        take_clue(state, seen->at);
    if (level < LS_COMBAT || seen)
        ls_set_target(agent, level == LS_COMBAT ? seen : NULL);
}

void ls_sense(ls_agent *agent)
{
    ls_brain_state *state = agent->state;
    if (agent->creature->target || state->known_target) {
        const ls_entity *target = agent->target =
            ls_living_entity(agent->sim, agent->creature->target);
        if (!target) {
            /* There is nothing to search for after one that has died or gone. */
            ls_set_target(agent, NULL);
            state->has_clue = false;
        } else if (target->id != state->known_target) {
            ls_engage(agent, target); /* a handler chose it */
        }
    }
    if (ls_update_is_due(agent))
        update(agent);
}

static void on_hit(ls_sim *sim, const ls_sim_event *event)
{
    const ls_entity *victim = ls_living_entity(sim, event->target),
                    *attacker = ls_living_entity(sim, event->source);
    const ls_brain_state *state = victim && attacker ? LS_PART(sim, brain_state, victim) : NULL;
    if (!state)
        return;
    ls_agent agent = ls_agent_of(sim, state);
    bool busy = agent.creature->target && agent.creature->target == state->seen;
    if (!busy && ls_is_enemy(sim, victim, attacker)) {
        ls_engage(&agent, attacker);
    } else if (!busy) {
        take_clue(agent.state, attacker->at);
        enter_combat(&agent, LS_MAX_SUSPICION);
    }
}

static void hear(ls_sim *sim, const ls_sim_event *event, bool fight)
{
    LS_EACH(sim, brain_state, state) {
        if (sim->creature[LS_SLOT_OF(sim, brain_state, state)].target)
            continue;
        ls_agent agent = ls_agent_of(sim, state);
        ls_fixed earshot = fight               ? agent.brain->hears_fights
                           : agent.brain->deaf ? 0
                                               : LS_MIN(event->value, LS_EXTENT);
        if (earshot > 0 && agent.entity->id != event->source &&
            ls_within(agent.entity->at, event->at, earshot) && ls_living(sim, agent.entity)) {
            state->heard = true;
            take_clue(state, event->at);
        }
    }
}

void ls_senses_on_event(ls_sim *sim, const ls_sim_event *event)
{
    const ls_entity *target = ls_entity_of(sim, event->target);
    if (event->name == LS_NAME_sound) {
        hear(sim, event, false);
    } else if (event->name == LS_NAME_hit || event->name == LS_NAME_guarded) {
        on_hit(sim, event);
        if (target && event->source && ls_template_of(sim, target)->faction)
            hear(sim, event, true);
    } else if (event->name == LS_NAME_talked && target && LS_PART(sim, brain_state, target)) {
        sim->brain_state[LS_SLOT_OF(sim, entity, target)].visitor = event->source;
    }
}

bool ls_leaf_has_target(const ls_agent *agent, const ls_operand_def *args)
{
    (void)args;
    return agent->target;
}

bool ls_leaf_player_in_sight(const ls_agent *agent, const ls_operand_def *args)
{
    ls_fixed range = args[0].source ? ls_arg_metres(agent, &args[0]) : agent->brain->sight;
    for (int32_t seat = 0; seat < agent->sim->seats; seat++) {
        const ls_entity *player = ls_seated(agent->sim, seat);
        if (ls_living(agent->sim, player) && can_see(agent, player, range))
            return true;
    }
    return false;
}

bool ls_leaf_is_enemy_in_range(const ls_agent *agent, const ls_operand_def *args)
{
    return nearest_enemy(agent, ls_arg_metres(agent, &args[0]), false);
}

bool ls_leaf_is_near(const ls_agent *agent, const ls_operand_def *args)
{
    ls_vec place;
    return ls_arg_place(agent, &args[0], &place) &&
           ls_within(agent->entity->at, place, ls_arg_metres(agent, &args[1]));
}

bool ls_leaf_alert_at_least(const ls_agent *agent, const ls_operand_def *args)
{
    return (int32_t)ls_alert_of(agent) >= ls_arg_whole(agent, &args[0], LS_CALM, LS_COMBAT);
}

bool ls_leaf_time_between(const ls_agent *agent, const ls_operand_def *args)
{
    int32_t from = ls_arg_whole(agent, &args[0], 0, LS_DAY_MINUTES),
            to = ls_arg_whole(agent, &args[1], 0, LS_DAY_MINUTES);
    return ls_minute_is_between(ls_minute_of_day(agent->sim), from, to);
}

bool ls_leaf_weather_is(const ls_agent *agent, const ls_operand_def *args)
{
    return ls_weather_now(agent->sim) == ls_arg_text(agent, &args[0]);
}
