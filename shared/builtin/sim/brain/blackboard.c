/* Keys and facts, and the leaves that test and change them. Every key of every owner has a slot of
 * its own in one table, and is set while that slot is live. */
#include <string.h>

#include "builtin/sim/brain/agent.h"

/* The world's come first, then each squad's, then each entity's. */
static int32_t first_slot(const ls_sim *sim, ls_key_scope scope, int32_t owner)
{
    const int32_t *keys = sim->pack->keys_in;
    int32_t first = owner * keys[scope];
    if (scope != LS_OF_WORLD)
        first += keys[LS_OF_WORLD];
    if (scope == LS_OF_CREATURE)
        first += LS_CAPACITY(sim, squad) * keys[LS_OF_SQUAD];
    return first;
}

int32_t ls_blackboard_capacity(const ls_sim *sim)
{
    return first_slot(sim, LS_OF_CREATURE, LS_CAPACITY(sim, entity));
}

/* -1 for a squad's key in a creature that has no squad. */
static int32_t slot_of(const ls_agent *agent, const ls_key_def *key)
{
    const ls_sim *sim = agent->sim;
    int32_t owner = key->scope == LS_OF_CREATURE ? agent->slot
                    : key->scope == LS_OF_SQUAD  ? agent->brain->squad
                                                 : 0;
    if (key == sim->pack->key || (key->scope == LS_OF_SQUAD && !owner))
        return -1;
    return first_slot(sim, (ls_key_scope)key->scope, owner) + key->index;
}

/* NULL if it is not set. */
static const ls_value *key_value(const ls_agent *agent, const ls_key_def *key)
{
    int32_t slot = slot_of(agent, key);
    return LS_ROW(agent->sim, key_value, slot);
}

static bool tree_sets(const ls_agent *agent, const ls_key_def *key)
{
    const ls_pack *pack = agent->sim->pack;
    LS_EACH_IN(pack, tree_node, ls_tree_of(agent)->nodes, node) {
        if (node->kind == LS_TREE_ACTION &&
            (node->value == LS_LEAF_SetKey || node->value == LS_LEAF_AddToKey) &&
            pack->operand[node->operand].key == key - pack->key)
            return true;
    }
    return false;
}

/* A shared key outlasts the trees of those who only read it. */
void ls_keys_clear_temporary(const ls_agent *agent)
{
    const ls_pack *pack = agent->sim->pack;
    if (!pack->has_temporary_keys)
        return;
    LS_EACH_DEF(pack, key, key) {
        if (key->temporary && key_value(agent, key) &&
            (key->scope == LS_OF_CREATURE || tree_sets(agent, key)))
            ls_row_drop(agent->sim, LS_STATE_key_value, slot_of(agent, key));
    }
}

void ls_keys_clear_all(ls_sim *sim, ls_key_scope scope, int32_t owner)
{
    for (int32_t index = 0; index < sim->pack->keys_in[scope]; index++)
        ls_row_drop(sim, LS_STATE_key_value, first_slot(sim, scope, owner) + index);
}

ls_id ls_arg_id(const ls_agent *agent, const ls_operand_def *arg)
{
    const ls_squad *squad = &agent->sim->squad[agent->brain->squad];
    switch (arg->source) {
    case LS_FROM_target:
        return agent->creature->target;
    case LS_FROM_seen:
        return agent->state->seen;
    case LS_FROM_visitor:
        return agent->state->visitor;
    case LS_FROM_leader:
        return squad->leader;
    case LS_FROM_contact:
        return squad->contact;
    case LS_FROM_mark:
        return squad->mark;
    case LS_FROM_patient:
        return squad->patient;
    case LS_FROM_task: {
        const ls_task *task = ls_task_of(agent);
        return task ? task->subject : 0;
    }
    case LS_FROM_KEY: {
        const ls_value *value = key_value(agent, &agent->sim->pack->key[arg->key]);
        return value ? value->entity : 0;
    }
    default:
        return 0;
    }
}

static ls_fixed percent(int64_t part, int64_t whole)
{
    return whole > 0 ? (ls_fixed)(LS_MIN(part, whole) * LS_FIXED(100) / whole) : 0;
}

bool ls_arg(const ls_agent *agent, const ls_operand_def *arg, ls_value *value)
{
    *value = (ls_value){0};
    switch (arg->source) {
    case LS_FROM_CONSTANT:
        *value = (ls_value){arg->number, arg->text, arg->point, .row = arg->row};
        return true;
    case LS_FROM_KEY: {
        const ls_value *kept = key_value(agent, &agent->sim->pack->key[arg->key]);
        *value = kept ? *kept : *value;
        return kept && (!kept->entity || ls_living_entity(agent->sim, kept->entity));
    }
    case LS_FROM_home:
        value->point = agent->state->home;
        return true;
    case LS_FROM_clue:
        value->point = agent->state->clue;
        return agent->state->has_clue;
    case LS_FROM_post:
        return ls_formation_post(agent, &value->point);
    case LS_FROM_task_place: {
        const ls_task *task = ls_task_of(agent);
        value->point = task ? ls_task_place(agent->sim, task) : value->point;
        return task;
    }
    case LS_FROM_health:
        value->number = percent(agent->creature->health, agent->def->max_health);
        return true;
    case LS_FROM_suspicion:
        value->number = LS_FIXED(agent->state->suspicion);
        return true;
    case LS_FROM_losses: {
        const ls_squad *squad = ls_squad_of(agent);
        value->number = squad ? percent(squad->fallen, (int64_t)squad->fallen + squad->members) : 0;
        return squad;
    }
    default:
        value->entity = ls_id_of(ls_arg_entity(agent, arg));
        return value->entity;
    }
}

bool ls_arg_place(const ls_agent *agent, const ls_operand_def *arg, ls_vec *place)
{
    ls_value value;
    bool known = ls_arg(agent, arg, &value);
    const ls_entity *entity = ls_entity_of(agent->sim, value.entity);
    *place = entity ? entity->at : value.point;
    return known;
}

ls_name ls_arg_text(const ls_agent *agent, const ls_operand_def *arg)
{
    ls_value value;
    return ls_arg(agent, arg, &value) ? value.text : 0;
}

int32_t ls_arg_row(const ls_agent *agent, const ls_operand_def *arg, ls_pack_table table)
{
    ls_value value;
    return ls_arg(agent, arg, &value) && value.row < agent->sim->pack->count[table] ? value.row : 0;
}

bool ls_leaf_has_key(const ls_agent *agent, const ls_operand_def *args)
{
    if (args[0].source == LS_FROM_clue) /* what every idle creature asks on every tick */
        return agent->state->has_clue;
    return ls_arg(agent, &args[0], &(ls_value){0});
}

static bool holds_a_point(const ls_agent *agent, const ls_operand_def *key)
{
    return key->source == LS_FROM_KEY ? agent->sim->pack->key[key->key].type == LS_KEY_POINT
                                      : key->source == LS_FROM_home || key->source == LS_FROM_clue;
}

/* An entity stands for its place where a point is wanted. */
static bool value_for_key(const ls_agent *agent, const ls_operand_def *args, ls_value *value)
{
    *value = (ls_value){0};
    return holds_a_point(agent, &args[0]) ? ls_arg_place(agent, &args[1], &value->point)
                                          : ls_arg(agent, &args[1], value);
}

bool ls_leaf_key_is(const ls_agent *agent, const ls_operand_def *args)
{
    ls_value kept, wanted;
    return ls_arg(agent, &args[0], &kept) && value_for_key(agent, args, &wanted) &&
           memcmp(&kept, &wanted, sizeof kept) == 0;
}

bool ls_leaf_key_at_least(const ls_agent *agent, const ls_operand_def *args)
{
    ls_value kept, least;
    return ls_arg(agent, &args[0], &kept) && ls_arg(agent, &args[1], &least) &&
           kept.number >= least.number;
}

/* NULL removes it. */
static ls_tick set(ls_agent *agent, const ls_operand_def *key, const ls_value *value)
{
    ls_sim *sim = agent->sim;
    ls_brain_state *state = agent->state;
    int32_t slot = slot_of(agent, &sim->pack->key[key->key]);
    if (key->source == LS_FROM_target && value) {
        const ls_entity *target = ls_living_entity(sim, value->entity);
        if (target)
            ls_engage(agent, target);
    } else if (key->source == LS_FROM_target) {
        ls_set_target(agent, NULL);
    } else if (key->source == LS_FROM_visitor) {
        state->visitor = value ? value->entity : 0;
    } else if (key->source == LS_FROM_home) {
        state->home = value ? value->point : agent->entity->at;
    } else if (key->source == LS_FROM_clue) {
        state->has_clue = value != NULL;
        state->clue = value ? value->point : (ls_vec){0, 0};
    } else if (slot < 0) {
        return LS_TICK_FAILURE;
    } else if (value) {
        *LS_PUT(sim, key_value, slot) = *value;
    } else {
        ls_row_drop(sim, LS_STATE_key_value, slot);
    }
    return LS_TICK_SUCCESS;
}

ls_tick ls_leaf_set_key(ls_agent *agent, const ls_operand_def *args, uint32_t *memory)
{
    (void)memory;
    ls_value value;
    return value_for_key(agent, args, &value) ? set(agent, &args[0], &value) : LS_TICK_FAILURE;
}

ls_tick ls_leaf_add_to_key(ls_agent *agent, const ls_operand_def *args, uint32_t *memory)
{
    (void)memory;
    int64_t sum = (int64_t)ls_arg_number(agent, &args[0], -INT16_MAX, INT16_MAX) +
                  ls_arg_number(agent, &args[1], -INT16_MAX, INT16_MAX);
    return set(
        agent, &args[0],
        &(ls_value){.number = (ls_fixed)LS_CLAMP(sum, -LS_FIXED(INT16_MAX), LS_FIXED(INT16_MAX))});
}

ls_tick ls_leaf_remove_key(ls_agent *agent, const ls_operand_def *args, uint32_t *memory)
{
    (void)memory;
    return set(agent, &args[0], NULL);
}
