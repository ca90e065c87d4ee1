/* The leaves that fight. All go through the moves that a player's buttons start. */
#include "builtin/sim/brain/agent.h"
#include "builtin/sim/creature/walls.h"
#include "builtin/sim/world/groups.h"

static bool can_act(const ls_agent *agent)
{
    return agent->creature->action == LS_FREE || agent->creature->action == LS_GUARDING;
}

static bool reaches(const ls_agent *agent, const ls_entity *target, ls_fixed range)
{
    return target && ls_within(agent->entity->at, target->at, range) &&
           ls_line_is_clear(agent->sim, agent->entity->at, target->at);
}

static bool has_ammo_for(const ls_agent *agent, int32_t slot, int32_t count)
{
    int32_t ammo = ls_move_in(agent, slot)->ammo;
    return !ammo || ls_bag_count(agent->sim, agent->entity, ammo) >= count;
}

int32_t ls_slot_named(const ls_agent *agent, ls_name move)
{
    for (int32_t slot = 0; slot < LS_SLOTS && move; slot++)
        if (ls_move_in(agent, slot)->name == move)
            return slot;
    return -1;
}

static ls_tick playing(const ls_agent *agent)
{
    return agent->creature->action == LS_MOVING ? LS_TICK_RUNNING : ls_succeed_if(can_act(agent));
}

ls_tick ls_play(ls_agent *agent, int32_t slot, const ls_entity *aim, uint32_t *started)
{
    if (*started)
        return playing(agent);
    if (!can_act(agent))
        return LS_TICK_RUNNING;
    if (aim)
        ls_face_towards(agent, aim->at);
    ls_attack_turns *turns = ls_turns_joined(agent, aim);
    if (turns && ls_now(agent->sim) < turns->next_blow)
        return LS_TICK_RUNNING;
    *started = ls_start_move(agent->sim, agent->entity, slot);
    if (*started && turns)
        turns->next_blow = ls_now(agent->sim) + turns->gap;
    return LS_TICK_RUNNING;
}

bool ls_leaf_in_attack_range(const ls_agent *agent, const ls_operand_def *args)
{
    ls_fixed range =
        args[1].source ? ls_arg_metres(agent, &args[1]) : ls_move_in(agent, LS_SLOT_ATTACK)->range;
    return reaches(agent, ls_arg_entity(agent, &args[0]), range);
}

bool ls_leaf_is_health_low(const ls_agent *agent, const ls_operand_def *args)
{
    const ls_entity *of = ls_arg_entity(agent, &args[1]);
    return of && ls_share_is_below(agent->sim->creature[LS_SLOT_OF(agent->sim, entity, of)].health,
                                   ls_template_of(agent->sim, of)->max_health,
                                   ls_arg_number(agent, &args[0], 0, 100));
}

bool ls_leaf_has_ammo(const ls_agent *agent, const ls_operand_def *args)
{
    int32_t count = ls_arg_whole(agent, &args[1], 0, INT16_MAX);
    if (!args[0].source)
        return has_ammo_for(agent, LS_SLOT_ATTACK, count);
    return ls_bag_count(agent->sim, agent->entity, ls_arg_row(agent, &args[0], LS_PACK_item)) >=
           count;
}

bool ls_leaf_is_attacking(const ls_agent *agent, const ls_operand_def *args)
{
    const ls_creature *other = ls_living(agent->sim, ls_arg_entity(agent, &args[0]));
    if (!other || other->action != LS_MOVING)
        return false;
    const ls_move_def *move = &agent->sim->pack->move[other->move];
    return move->shape != LS_SHAPE_NONE && other->move_frame < move->startup + move->active;
}

ls_tick ls_leaf_attack(ls_agent *agent, const ls_operand_def *args, uint32_t *memory)
{
    if (*memory)
        return playing(agent);
    const ls_entity *target = ls_arg_entity(agent, &args[0]);
    if (!agent->def->moves[LS_SLOT_ATTACK] ||
        !reaches(agent, target, ls_move_in(agent, LS_SLOT_ATTACK)->range) ||
        !has_ammo_for(agent, LS_SLOT_ATTACK, 1))
        return LS_TICK_FAILURE;
    return ls_play(agent, LS_SLOT_ATTACK, target, memory);
}

static int64_t score_of(const ls_agent *agent, const ls_skill_def *skill, const ls_entity *target)
{
    int32_t most = ls_template_of(agent->sim, target)->max_health,
            health = ls_living(agent->sim, target)->health;
    return skill->score +
           (int64_t)skill->per_metre * ls_distance(agent->entity->at, target->at) / LS_ONE +
           ls_scale(skill->per_missing, LS_MAX(most - health, 0), most);
}

/* The highest score among those that are ready and in range; of two as high, the first listed. */
static int32_t best_skill(const ls_agent *agent, const ls_entity *target)
{
    ls_vec at = agent->entity->at;
    int32_t best = -1;
    int64_t best_score = INT64_MIN;
    LS_EACH_IN(agent->sim->pack, skill, agent->brain->skills, skill) {
        bool too_near =
            ls_distance_squared(at, target->at) < ls_squared(LS_MAX(skill->nearest - 6, 0));
        if ((skill->locked && !(agent->state->gained >> skill->slot & 1)) || too_near ||
            !ls_within(at, target->at, skill->farthest) ||
            !ls_slot_is_ready(agent->sim, agent->entity, skill->slot))
            continue;
        int64_t score = score_of(agent, skill, target);
        if (score > best_score) {
            best = skill->slot;
            best_score = score;
        }
    }
    return best >= 0 && ls_line_is_clear(agent->sim, at, target->at) ? best : -1;
}

static bool is_locked(const ls_agent *agent, int32_t slot)
{
    LS_EACH_IN(agent->sim->pack, skill, agent->brain->skills, skill) {
        if (skill->slot == slot)
            return skill->locked && !(agent->state->gained >> slot & 1);
    }
    return false;
}

bool ls_leaf_has_skill(const ls_agent *agent, const ls_operand_def *args)
{
    int32_t slot = ls_slot_named(agent, ls_arg_text(agent, &args[0]));
    return slot >= 0 && !is_locked(agent, slot);
}

/* A move that hits nothing, such as a heal, needs no target. */
static int32_t named_skill(const ls_agent *agent, ls_name name, const ls_entity *target)
{
    int32_t slot = ls_slot_named(agent, name);
    if (slot < 0 || is_locked(agent, slot) || !ls_slot_is_ready(agent->sim, agent->entity, slot))
        return -1;
    const ls_move_def *move = ls_move_in(agent, slot);
    return move->shape == LS_SHAPE_NONE || reaches(agent, target, move->range) ? slot : -1;
}

ls_tick ls_leaf_cast_spell(ls_agent *agent, const ls_operand_def *args, uint32_t *memory)
{
    if (*memory)
        return playing(agent);
    const ls_entity *target = ls_arg_entity(agent, &args[0]);
    int32_t slot = args[1].source ? named_skill(agent, ls_arg_text(agent, &args[1]), target)
                   : target       ? best_skill(agent, target)
                                  : -1;
    return slot < 0 ? LS_TICK_FAILURE : ls_play(agent, slot, target, memory);
}

/* `memory` counts its frames. */
ls_tick ls_leaf_block(ls_agent *agent, const ls_operand_def *args, uint32_t *memory)
{
    if ((*memory)++ >= (uint32_t)ls_arg_frames(agent, &args[1]))
        return LS_TICK_SUCCESS;
    ls_vec threat;
    if (ls_arg_place(agent, &args[0], &threat))
        ls_face_towards(agent, threat);
    agent->creature->guard = true;
    return LS_TICK_RUNNING;
}

ls_tick ls_leaf_dodge(ls_agent *agent, const ls_operand_def *args, uint32_t *memory)
{
    if (*memory)
        return playing(agent);
    if (!can_act(agent) || !ls_slot_is_ready(agent->sim, agent->entity, LS_SLOT_ROLL))
        return LS_TICK_FAILURE;
    ls_vec threat;
    if (ls_arg_place(agent, &args[0], &threat))
        ls_face(agent->sim, agent->entity, ls_bearing(threat, agent->entity->at));
    return ls_play(agent, LS_SLOT_ROLL, NULL, memory);
}

ls_tick ls_leaf_summon(ls_agent *agent, const ls_operand_def *args, uint32_t *memory)
{
    (void)memory;
    ls_sim *sim = agent->sim;
    ls_entity model = {.template = ls_arg_row(agent, &args[0], LS_PACK_template),
                       .z = agent->entity->z,
                       .facing = agent->entity->facing,
                       .summoned_by = ls_group_of(sim, agent->entity)};
    for (int32_t left = ls_arg_whole(agent, &args[1], 0, 100); left > 0 && model.template; left--) {
        if (sim->brain_scratch->summons_left == 0 ||
            LS_LIVE_ROWS(sim, entity) == LS_CAPACITY(sim, entity))
            return LS_TICK_FAILURE;
        sim->brain_scratch->summons_left--;
        model.at = ls_free_spot(sim, agent->entity->at, ls_arg_metres(agent, &args[2]),
                                sim->pack->template[model.template].radius);
        const ls_entity *helper = ls_spawn(sim, model);
        if (!helper)
            return LS_TICK_FAILURE;
        if (LS_PART(sim, brain_state, helper))
            sim->creature[LS_SLOT_OF(sim, entity, helper)].target = agent->creature->target;
    }
    return ls_succeed_if(model.template);
}

ls_tick ls_leaf_set_attack_speed(ls_agent *agent, const ls_operand_def *args, uint32_t *memory)
{
    (void)memory;
    int32_t percent = (ls_arg_number(agent, &args[0], 0, 5) * 100 + LS_ONE / 2) / LS_ONE;
    agent->creature->haste = LS_MAX(percent, 10) - 100;
    return LS_TICK_SUCCESS;
}

ls_tick ls_leaf_gain_skill(ls_agent *agent, const ls_operand_def *args, uint32_t *memory)
{
    (void)memory;
    int32_t slot = ls_slot_named(agent, ls_arg_text(agent, &args[0]));
    if (slot >= 0)
        agent->state->gained |= UINT32_C(1) << slot;
    return ls_succeed_if(slot >= 0);
}

ls_tick ls_leaf_shield(ls_agent *agent, const ls_operand_def *args, uint32_t *memory)
{
    (void)memory;
    agent->creature->shield = LS_MAX(agent->creature->shield, ls_arg_health(agent, &args[0]));
    return LS_TICK_SUCCESS;
}

ls_tick ls_leaf_heal(ls_agent *agent, const ls_operand_def *args, uint32_t *memory)
{
    (void)memory;
    int32_t amount = ls_arg_health(agent, &args[0]), frames = ls_arg_frames(agent, &args[1]);
    if (frames == 0)
        ls_heal(agent->sim, agent->entity, agent->entity, amount);
    else
        ls_heal_over_time(agent, amount, frames);
    return LS_TICK_SUCCESS;
}
