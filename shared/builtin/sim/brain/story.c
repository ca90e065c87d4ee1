/* The leaves that tie a creature to the story: variables, quests and animations. */
#include "builtin/sim/brain/agent.h"
#include "builtin/sim/brain/brain.h"
#include "builtin/sim/quest/quests.h"
#include "builtin/sim/world/groups.h"

static int32_t variable_in(const ls_pack *pack, int32_t group, ls_name name)
{
    LS_EACH_ROW(pack->group[group].variables, row) {
        if (pack->variable[row].name == name)
            return row;
    }
    return 0;
}

/* A tree serves in any world, so it knows a variable by name: the named group's, or else that of
 * the creature's group, or else the world's. 0 if there is none. */
static int32_t find_variable(const ls_agent *agent, const ls_operand_def *args)
{
    const ls_sim *sim = agent->sim;
    ls_name name = ls_arg_text(agent, &args[0]), owner = ls_arg_text(agent, &args[1]);
    if (!owner) {
        int32_t row = variable_in(sim->pack, ls_group_of(sim, agent->entity), name);
        return row ? row : variable_in(sim->pack, ls_root_group(sim), name);
    }
    LS_EACH_ROW(sim->world->groups, group) {
        if (sim->pack->group[group].name == owner)
            return variable_in(sim->pack, group, name);
    }
    return 0;
}

/* The variable less the leaf's value, in Q16.16. One that this world lacks is 0. */
static int64_t excess_of(const ls_agent *agent, const ls_operand_def *args)
{
    return (int64_t)ls_variable_value(agent->sim, find_variable(agent, args)) * LS_ONE -
           ls_arg_number(agent, &args[2], -INT16_MAX, INT16_MAX);
}

bool ls_leaf_variable_is(const ls_agent *agent, const ls_operand_def *args)
{
    return excess_of(agent, args) == 0;
}

bool ls_leaf_variable_at_least(const ls_agent *agent, const ls_operand_def *args)
{
    return excess_of(agent, args) >= 0;
}

static int32_t arg_quest(const ls_agent *agent, const ls_operand_def *arg)
{
    return arg->source == LS_FROM_CONSTANT ? arg->row : ls_arg_whole(agent, arg, 0, INT16_MAX);
}

bool ls_leaf_has_quest(const ls_agent *agent, const ls_operand_def *args)
{
    return ls_has_quest(agent->sim, ls_arg_entity(agent, &args[1]), arg_quest(agent, &args[0]));
}

bool ls_leaf_has_completed(const ls_agent *agent, const ls_operand_def *args)
{
    return ls_has_completed(agent->sim, ls_arg_entity(agent, &args[1]), arg_quest(agent, &args[0]));
}

/* As the animations table has it, or else a second. */
static int32_t frames_of(const ls_pack *pack, ls_name animation)
{
    LS_EACH_DEF(pack, animation, def) {
        if (def->name == animation)
            return (def->ms * LS_HZ + 999) / 1000;
    }
    return LS_HZ;
}

/* `memory` counts its frames. */
ls_tick ls_leaf_play_animation(ls_agent *agent, const ls_operand_def *args, uint32_t *memory)
{
    ls_name animation = ls_arg_text(agent, &args[0]);
    if (!animation)
        return LS_TICK_FAILURE;
    if (*memory == 0)
        ls_show_about(agent->sim, agent->entity, (ls_cue_note){LS_NAME_animation, animation});
    int32_t frames =
        args[1].source ? ls_arg_frames(agent, &args[1]) : frames_of(agent->sim->pack, animation);
    return (*memory)++ < (uint32_t)frames ? LS_TICK_RUNNING : LS_TICK_SUCCESS;
}

/* It is read off the running nodes, so that it takes no room in the state. */
ls_name ls_brain_animation(const ls_sim *sim, const ls_entity *entity, int32_t *frame)
{
    const ls_brain_state *state = LS_PART(sim, brain_state, entity);
    const ls_creature *creature = ls_living(sim, entity);
    if (!state || !creature || creature->action != LS_FREE)
        return 0;
    ls_agent agent = ls_agent_of(sim, state);
    LS_EACH_IN(sim->pack, tree_node, ls_tree_of(&agent)->nodes, node) {
        if (node->kind != LS_TREE_ACTION || node->value != LS_LEAF_PlayAnimation ||
            !ls_tree_is_running(ls_tree_memory(&agent), node))
            continue;
        *frame = (int32_t)LS_MIN(ls_tree_memory(&agent)[node->memory] - 1, LS_MAX_FRAMES);
        return ls_arg_text(&agent, &sim->pack->operand[node->operand]);
    }
    return 0;
}
