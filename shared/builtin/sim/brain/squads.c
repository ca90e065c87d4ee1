/* Squads: who leads, who stands where, and what the members know together. What the leader does
 * with that is up to its tree. */
#include "builtin/sim/brain/agent.h"
#include "builtin/sim/creature/walls.h"

static bool is_hurt(const ls_agent *member)
{
    return ls_share_is_below(member->creature->health, member->def->max_health,
                             member->brain->hurt_below);
}

static bool is_worse_off(const ls_agent *member, const ls_entity *other)
{
    const ls_sim *sim = member->sim;
    return (int64_t)member->creature->health * ls_template_of(sim, other)->max_health <
           (int64_t)sim->creature[LS_SLOT_OF(sim, entity, other)].health * member->def->max_health;
}

static int32_t role_of(const ls_sim *sim, const ls_entity *entity)
{
    return sim->pack->brain[ls_template_of(sim, entity)->brain].role;
}

/* The member whose role comes first leads; of two alike, the one in the lower slot. */
static void count_in(ls_squad *squad, const ls_agent *member, int32_t *best_slot)
{
    const ls_sim *sim = member->sim;
    const ls_entity *patient = ls_entity_of(sim, squad->patient);
    ls_id id = member->entity->id, target = member->creature->target;
    if (squad->members++ == 0 || member->brain->role < role_of(sim, &sim->entity[*best_slot]))
        *best_slot = LS_SLOT_OF(sim, brain_state, member->state);
    if (is_hurt(member) && (!patient || is_worse_off(member, patient)))
        squad->patient = id;
    if (target && target == member->state->seen && (!squad->contact || id == squad->leader))
        squad->contact = target;
}

static void appoint(ls_sim *sim, ls_squad *squad, const ls_entity *best)
{
    const ls_entity *leader = ls_living_entity(sim, squad->leader);
    if (leader && role_of(sim, leader) <= role_of(sim, best))
        return;
    if (squad->leader)
        ls_raise(sim, LS_NAME_promoted, best, NULL, 0);
    squad->leader = best->id;
}

void ls_squads_update(ls_sim *sim)
{
    int32_t *best = sim->brain_scratch->by_squad;
    LS_EACH(sim, squad, squad) {
        squad->members = 0;
        squad->contact = squad->patient = 0;
    }
    LS_EACH(sim, brain_state, state) {
        ls_agent member = ls_agent_of(sim, state);
        int32_t row = member.brain->squad;
        if (row && ls_living(sim, member.entity))
            count_in(LS_PUT(sim, squad, row), &member, &best[row]);
    }
    if (LS_LIVE_ROWS(sim, squad) == 0)
        return;
    LS_EACH(sim, squad, squad) {
        int32_t row = LS_SLOT_OF(sim, squad, squad);
        if (squad->members == 0) {
            ls_keys_clear_all(sim, LS_OF_SQUAD, row);
            LS_DROP(sim, squad, squad);
            continue;
        }
        appoint(sim, squad, &sim->entity[best[row]]);
        squad->mark = squad->contact && ls_living_entity(sim, squad->mark) ? squad->mark : 0;
        best[row] = 0; /* from here on, the ranks given out */
    }
    LS_EACH(sim, brain_state, state) {
        ls_agent member = ls_agent_of(sim, state);
        const ls_squad *squad = ls_squad_of(&member);
        if (squad && ls_living(sim, member.entity))
            state->rank = member.entity->id == squad->leader ? 0 : ++best[member.brain->squad];
    }
}

void ls_squads_on_event(ls_sim *sim, const ls_sim_event *event)
{
    const ls_entity *fallen = event->name == LS_NAME_died ? ls_entity_of(sim, event->source) : NULL;
    if (!fallen || !LS_PART(sim, brain_state, fallen) || ls_living(sim, fallen))
        return;
    int32_t row = sim->pack->brain[ls_template_of(sim, fallen)->brain].squad;
    ls_squad *squad = LS_ROW(sim, squad, row);
    if (squad) {
        squad->fallen = LS_MIN(squad->fallen + 1, LS_MAX_FALLEN);
        squad->members = LS_MAX(squad->members - 1, 0);
    }
}

/* A wedge behind the leader, the odd ranks on its left. Where a wall is in the way, close behind.
 */
bool ls_formation_post(const ls_agent *agent, ls_vec *post)
{
    enum { MOST_ROWS = 32 };
    const ls_squad *squad = ls_squad_of(agent);
    const ls_entity *leader = squad ? ls_living_entity(agent->sim, squad->leader) : NULL;
    if (!leader || leader == agent->entity)
        return false;
    int32_t rank = agent->state->rank, row = LS_MIN(rank / 2 + rank % 2, MOST_ROWS);
    *post = ls_ahead(leader->at, leader->facing + LS_DEGREES(rank % 2 ? 135 : 225),
                     row * agent->brain->spacing);
    if (!ls_line_is_clear(agent->sim, leader->at, *post))
        *post = leader->at;
    return true;
}

ls_tick ls_leaf_mark_target(ls_agent *agent, const ls_operand_def *args, uint32_t *memory)
{
    (void)memory;
    ls_sim *sim = agent->sim;
    ls_squad *squad = ls_squad_of(agent);
    const ls_entity *target = ls_arg_entity(agent, &args[0]);
    if (!squad || !target)
        return LS_TICK_FAILURE;
    squad->mark = target->id;
    LS_EACH(sim, brain_state, state) {
        ls_agent member = ls_agent_of(sim, state);
        if (member.brain->squad == agent->brain->squad && member.entity != target &&
            ls_living(sim, member.entity))
            ls_engage(state == agent->state ? agent : &member, target);
    }
    return LS_TICK_SUCCESS;
}

ls_tick ls_leaf_regroup(ls_agent *agent, const ls_operand_def *args, uint32_t *memory)
{
    (void)args, (void)memory;
    ls_squad *squad = ls_squad_of(agent);
    if (squad)
        squad->fallen = 0;
    return ls_succeed_if(squad);
}
