/* What the files of this folder share: a creature while it thinks, and what it can ask and do. */
#pragma once

#include "base/memory.h"
#include "builtin/sim/brain/leaves.h"
#include "builtin/sim/creature/creature.h"

struct ls_agent {
    ls_sim *sim;
    ls_entity *entity;
    ls_creature *creature;
    ls_brain_state *state;
    const ls_template_def *def;
    const ls_brain_def *brain;
    int32_t slot;
    ls_entity *target; /* its creature's, which is alive; kept up from ls_sense on */
};

/* Finding a spot is costly, and what is summoned may summon in its turn. */
enum { LS_SUMMONS_PER_FRAME = 128 };

/* Room to work in, which carries nothing from one frame to the next. */
typedef struct ls_brain_scratch {
    int32_t summons_left;
    int32_t *by_squad;
    bool is_listed;                        /* the next three are filled in */
    uint32_t factions;                     /* a bit for each that has creatures */
    int32_t first_of[LS_MAX_FACTIONS + 1]; /* its first living creature's slot, if it has any */
    int32_t next[]; /* by slot, the next in its list or -1; then as much again, for heads */
} ls_brain_scratch;

static inline ls_agent ls_agent_of(const ls_sim *sim, const ls_brain_state *state)
{
    int32_t slot = LS_SLOT_OF(sim, brain_state, state);
    const ls_template_def *def = ls_template_of(sim, &sim->entity[slot]);
    return (ls_agent){
        .sim = (ls_sim *)sim,
        .entity = &sim->entity[slot],
        .creature = &sim->creature[slot],
        .state = (ls_brain_state *)state,
        .def = def,
        .brain = &sim->pack->brain[def->brain],
        .slot = slot,
    };
}

static inline ls_entity *ls_living_entity(const ls_sim *sim, ls_id id)
{
    ls_entity *entity = ls_entity_of(sim, id);
    return ls_living(sim, entity) ? entity : NULL;
}

static inline bool ls_share_is_below(int32_t part, int32_t whole, ls_fixed percent)
{
    return (int64_t)part * LS_FIXED(100) < (int64_t)whole * percent;
}

/* Its turn for an update. The slots spread them over the frames. */
static inline bool ls_update_is_due(const ls_agent *agent)
{
    return (uint32_t)(ls_now(agent->sim) + agent->slot) % LS_SENSE_FRAMES == 0;
}

/* brain.c */

/* Row 0 before its first thought. */
const ls_tree_def *ls_tree_of(const ls_agent *agent);
uint32_t *ls_tree_memory(const ls_agent *agent);
/* Heals evenly over the next `frames`, with what was still to come. */
void ls_heal_over_time(ls_agent *agent, int32_t health, int32_t frames);

/* blackboard.c. A number that is out of range for its use is clamped, and one that names a key
 * that is not set has its default. */

typedef ls_key_value ls_value;

int32_t ls_blackboard_capacity(const ls_sim *sim);
void ls_keys_clear_temporary(const ls_agent *agent);
void ls_keys_clear_all(ls_sim *sim, ls_key_scope scope, int32_t owner);

/* False if there is no value, or it is an entity that has died or gone. */
bool ls_arg(const ls_agent *agent, const ls_operand_def *arg, ls_value *value);
bool ls_arg_place(const ls_agent *agent, const ls_operand_def *arg, ls_vec *place);
/* For any source but the two commonest, which ls_arg_entity takes itself. */
ls_id ls_arg_id(const ls_agent *agent, const ls_operand_def *arg);
ls_name ls_arg_text(const ls_agent *agent, const ls_operand_def *arg);
int32_t ls_arg_row(const ls_agent *agent, const ls_operand_def *arg, ls_pack_table table);

static inline ls_entity *ls_arg_entity(const ls_agent *agent, const ls_operand_def *arg)
{
    if (arg->source == LS_FROM_self)
        return agent->entity;
    if (arg->source != LS_FROM_enemy)
        return ls_living_entity(agent->sim, ls_arg_id(agent, arg));
    return agent->target ? agent->target : ls_living_entity(agent->sim, agent->state->seen);
}

static inline ls_fixed ls_arg_number(const ls_agent *agent, const ls_operand_def *arg, int32_t min,
                                     int32_t max)
{
    ls_value value;
    ls_fixed number =
        arg->source > LS_FROM_CONSTANT && ls_arg(agent, arg, &value) ? value.number : arg->number;
    return LS_CLAMP(number, LS_FIXED(min), LS_FIXED(max));
}

static inline int32_t ls_arg_whole(const ls_agent *agent, const ls_operand_def *arg, int32_t min,
                                   int32_t max)
{
    return ls_arg_number(agent, arg, min, max) / LS_ONE;
}

static inline ls_fixed ls_arg_metres(const ls_agent *agent, const ls_operand_def *arg)
{
    return ls_arg_number(agent, arg, 0, 1000);
}

/* A percentage of its full health. */
static inline int32_t ls_arg_health(const ls_agent *agent, const ls_operand_def *arg)
{
    return ls_scale(agent->def->max_health, ls_arg_number(agent, arg, 0, 100), LS_FIXED(100));
}

/* Rounded up, but not for the half step by which a fixed number may be too large. */
static inline int32_t ls_arg_frames(const ls_agent *agent, const ls_operand_def *arg)
{
    return (int32_t)(((int64_t)ls_arg_number(agent, arg, 0, INT16_MAX) * LS_HZ + LS_ONE - LS_HZ) /
                     LS_ONE);
}

/* senses.c */

void ls_sense(ls_agent *agent);
void ls_senses_on_event(ls_sim *sim, const ls_sim_event *event);
ls_alert ls_alert_of(const ls_agent *agent);
void ls_set_target(ls_agent *agent, const ls_entity *target);
/* Makes it the target, and knows where it is now. */
void ls_engage(ls_agent *agent, const ls_entity *target);
/* False for its target when that was out of sight at the last update. */
bool ls_knows_place_of(const ls_agent *agent, const ls_entity *other);

/* walking.c */

/* Gives the frame its share of searching. */
void ls_pay_for_searches(ls_sim *sim);
/* Heads for `goal` in this frame, round what is in the way. Succeeds `within` reach of it. */
ls_tick ls_walk(ls_agent *agent, ls_vec goal, ls_fixed within, int32_t pace);
bool ls_face_towards(ls_agent *agent, ls_vec place);

/* fighting.c */

static inline const ls_move_def *ls_move_in(const ls_agent *agent, int32_t slot)
{
    return &agent->sim->pack->move[agent->def->moves[slot]];
}

/* -1 if it has no such move. */
int32_t ls_slot_named(const ls_agent *agent, ls_name move);
/* Starts the slot's move as soon as it can, facing `aim` unless that is NULL, and runs until it has
 * played. `started` is 0 until then. */
ls_tick ls_play(ls_agent *agent, int32_t slot, const ls_entity *aim, uint32_t *started);

/* turns.c */

void ls_rings_update(ls_sim *sim);
void ls_give_turn_back(ls_agent *agent, uint32_t memory);
void ls_leave_ring(ls_agent *agent, uint32_t memory);
/* The turns against `target`, if it holds one of them; else NULL. */
ls_attack_turns *ls_turns_joined(const ls_agent *agent, const ls_entity *target);

/* squads.c and tasks.c */

static inline ls_squad *ls_squad_of(const ls_agent *agent)
{
    return LS_ROW(agent->sim, squad, agent->brain->squad);
}

void ls_squads_update(ls_sim *sim);
void ls_squads_on_event(ls_sim *sim, const ls_sim_event *event);
bool ls_formation_post(const ls_agent *agent, ls_vec *post);

void ls_tasks_update(ls_sim *sim);
/* The most urgent that it holds, or NULL. */
ls_task *ls_task_of(const ls_agent *agent);
ls_vec ls_task_place(const ls_sim *sim, const ls_task *task);
