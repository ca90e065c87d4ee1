/* A brain's life: which tree it runs, and what its health sets off. */
#include "builtin/sim/brain/brain.h"
#include "builtin/sim/brain/agent.h"
#include "builtin/sim/brain/path.h"

static int32_t pages_for(const ls_tree_def *tree)
{
    return (tree->words + LS_PAGE_WORDS - 1) / LS_PAGE_WORDS;
}

static bool operands_exist(const ls_pack *pack, const ls_tree_node_def *node)
{
    int32_t count = 0;
    if (node->kind == LS_TREE_LEAF) {
        count = node->value;
        if (count == 0)
            return false;
    } else if (node->kind == LS_TREE_CONDITION || node->kind == LS_TREE_ACTION) {
        if (node->value >= LS_LEAF_COUNT || (int32_t)ls_leaves[node->value].kind != node->kind)
            return false;
        while (ls_leaves[node->value].parameters[count].name)
            count++;
    }
    return count == 0 || node->operand + count <= pack->count[LS_PACK_operand];
}

static bool brain_is_sound(const ls_brain_def *brain)
{
    return brain->phases.count <= LS_MAX_PHASES && brain->triggers.count <= LS_MAX_TRIGGERS &&
           brain->skills.count <= LS_SLOTS && brain->patrol.count <= LS_MAX_STOPS &&
           brain->routine.count <= LS_MAX_STOPS;
}

bool ls_brains_open(ls_pack *pack, ls_error *error)
{
    bool sound = pack->count[LS_PACK_squad] <= LS_MAX_SQUADS + 1 &&
                 pack->count[LS_PACK_key] <= LS_KEY_SCOPE_COUNT * LS_MAX_KEYS + 1;
    LS_EACH_DEF(pack, tree_node, node) {
        sound &= operands_exist(pack, node);
    }
    int32_t claimed = 0; /* trees share no nodes, which keeps this check linear */
    LS_EACH_DEF(pack, tree, tree) {
        claimed += tree->nodes.count;
        sound =
            sound && claimed < pack->count[LS_PACK_tree_node] &&
            ls_tree_is_sound(pack->tree_node + tree->nodes.first, tree->nodes.count, tree->words);
        if (!sound)
            break;
    }
    LS_EACH_DEF(pack, phase, phase) {
        pack->tree_pages = LS_MAX(pack->tree_pages, pages_for(&pack->tree[phase->tree]));
        sound &= phase->enter.count <= LS_MAX_TREE_NODES && phase->exit.count <= LS_MAX_TREE_NODES;
    }
    LS_EACH_DEF(pack, health_trigger, trigger) {
        sound &= trigger->actions.count <= LS_MAX_TREE_NODES;
    }
    LS_EACH_DEF(pack, brain, brain) {
        sound &= brain_is_sound(brain);
    }
    LS_EACH_DEF(pack, key, key) {
        pack->keys_in[key->scope] = LS_MAX(pack->keys_in[key->scope], key->index + 1);
        pack->has_temporary_keys |= key->temporary;
    }
    return sound || LS_FAIL(error, "the content's behaviour trees are damaged");
}

void ls_brains_plan(ls_sim *sim)
{
    enum { TASKS_PER_SQUAD = 16 };
    int32_t squads = sim->pack->count[LS_PACK_squad];
    LS_CAPACITY(sim, tree_page) = (LS_CAPACITY(sim, entity) - sim->seats) * sim->pack->tree_pages;
    LS_CAPACITY(sim, squad) = squads;
    LS_CAPACITY(sim, task) = LS_MIN(TASKS_PER_SQUAD * (squads - 1), LS_MAX_TASKS);
    LS_CAPACITY(sim, key_value) = ls_blackboard_capacity(sim);
    ls_paths_plan(sim);
}

void ls_brains_start(ls_sim *sim)
{
    sim->brain_scratch = ls_alloc(1, sizeof(ls_brain_scratch) +
                                         2 * (size_t)LS_CAPACITY(sim, entity) * sizeof(int32_t));
    sim->brain_scratch->by_squad = ls_alloc((size_t)LS_CAPACITY(sim, squad), sizeof(int32_t));
}

void ls_brains_finish(ls_sim *sim)
{
    if (sim->brain_scratch)
        free(sim->brain_scratch->by_squad);
    free(sim->brain_scratch);
}

static const ls_phase_def *phase_of(const ls_agent *agent, int32_t number)
{
    return &agent->sim->pack->phase[number ? agent->brain->phases.first + number - 1 : 0];
}

const ls_tree_def *ls_tree_of(const ls_agent *agent)
{
    return &agent->sim->pack->tree[phase_of(agent, agent->state->phase)->tree];
}

static int32_t first_page(const ls_agent *agent)
{
    const ls_sim *sim = agent->sim;
    return (agent->slot - sim->seats) * sim->pack->tree_pages;
}

uint32_t *ls_tree_memory(const ls_agent *agent)
{
    return (uint32_t *)agent->sim->rows[LS_STATE_tree_page] +
           (ptrdiff_t)first_page(agent) * LS_PAGE_WORDS;
}

bool ls_brains_are_sound(const ls_sim *sim)
{
    int32_t pages = 0;
    LS_EACH(sim, brain_state, state) {
        ls_agent agent = ls_agent_of(sim, state);
        if (ls_seat_of(sim, agent.entity) >= 0 || !LS_PART(sim, creature, agent.entity) ||
            state->phase > agent.brain->phases.count)
            return false;
        for (int32_t page = 0; page < pages_for(ls_tree_of(&agent)); page++, pages++)
            if (!LS_ROW(sim, tree_page, first_page(&agent) + page))
                return false;
    }
    return pages == LS_LIVE_ROWS(sim, tree_page) && !LS_ROW(sim, squad, 0);
}

/* One serves all who think in a frame, each of whom `take_up`s their own tree. */
static ls_tree_run run_in(const ls_sim *sim)
{
    return (ls_tree_run){
        .operands = sim->pack->operand,
        .leaves = ls_leaf_codes,
        .random = &sim->status->random,
        .frame = (uint32_t)ls_now(sim),
    };
}

/* False if it has none. */
static inline bool take_up(ls_tree_run *run, ls_agent *agent)
{
    const ls_tree_def *tree = ls_tree_of(agent);
    run->root = agent->sim->pack->tree_node + tree->nodes.first;
    run->agent = agent;
    run->memory = ls_tree_memory(agent);
    return tree->nodes.count > 0;
}

static void halt(ls_agent *agent)
{
    ls_tree_run run = run_in(agent->sim);
    if (!take_up(&run, agent) || !ls_tree_is_running(run.memory, run.root))
        return;
    ls_tree_halt(&run);
    ls_keys_clear_temporary(agent);
}

static void drop_tree(ls_agent *agent)
{
    halt(agent);
    for (int32_t page = pages_for(ls_tree_of(agent)); page-- > 0;)
        ls_row_drop(agent->sim, LS_STATE_tree_page, first_page(agent) + page);
}

static void take_tree(ls_agent *agent, int32_t phase)
{
    agent->state->phase = phase;
    for (int32_t page = 0; page < pages_for(ls_tree_of(agent)); page++)
        ls_row_put(agent->sim, LS_STATE_tree_page, first_page(agent) + page);
}

/* Each is ticked once, whatever the others give. */
static void run_actions(ls_agent *agent, ls_span actions)
{
    const ls_pack *pack = agent->sim->pack;
    LS_EACH_IN(pack, tree_node, actions, node) {
        if (node->kind != LS_TREE_ACTION)
            continue;
        const ls_leaf_code *leaf = &ls_leaf_codes[node->value];
        uint32_t memory = 0;
        leaf->act(agent, pack->operand + node->operand, &memory);
        if (leaf->exit)
            leaf->exit(agent, memory);
    }
}

static bool next_phase_is_due(const ls_agent *agent)
{
    int32_t phase = agent->state->phase;
    return phase < agent->brain->phases.count &&
           (phase == 0 || ls_share_is_below(agent->creature->health, agent->def->max_health,
                                            phase_of(agent, phase + 1)->below));
}

static void enter_next_phase(ls_agent *agent)
{
    int32_t phase = agent->state->phase + 1;
    drop_tree(agent);
    run_actions(agent, phase_of(agent, phase - 1)->exit);
    take_tree(agent, phase);
    run_actions(agent, phase_of(agent, phase)->enter);
    if (phase == 1)
        return;
    ls_raise(agent->sim, LS_NAME_phase, agent->entity, NULL, phase);
    ls_show(agent->sim,
            (ls_cue_note){LS_NAME_phase, .number = phase, .subject = agent->entity->guid});
}

/* Gives the triggers that are due since it last looked, as bits. */
static uint32_t take_triggers(ls_agent *agent)
{
    ls_brain_state *state = agent->state;
    int32_t health = agent->creature->health, most = agent->def->max_health;
    uint32_t due = 0, bit = 1;
    LS_EACH_IN(agent->sim->pack, health_trigger, agent->brain->triggers, trigger) {
        if (ls_share_is_below(health, most, trigger->below) &&
            !ls_share_is_below(state->last_health, most, trigger->below) &&
            !(trigger->once && state->fired & bit))
            due |= bit;
        bit <<= 1;
    }
    state->last_health = health;
    state->fired |= due;
    return due;
}

static void follow_health(ls_agent *agent)
{
    if (agent->state->phase == 0 && next_phase_is_due(agent))
        enter_next_phase(agent);
    const ls_health_trigger_def *triggers =
        agent->sim->pack->health_trigger + agent->brain->triggers.first;
    for (uint32_t due = take_triggers(agent); due; due &= due - 1)
        run_actions(agent, triggers[__builtin_ctz(due)].actions);
    while (next_phase_is_due(agent))
        enter_next_phase(agent);
}

void ls_brain_accept_health(ls_sim *sim, ls_entity *entity)
{
    ls_brain_state *state = LS_PART(sim, brain_state, entity);
    if (!state)
        return;
    ls_agent agent = ls_agent_of(sim, state);
    const ls_pack *pack = sim->pack;
    /* What it had gained by then is gained again; what it did to the world is not done twice. */
    for (uint32_t due = take_triggers(&agent); due; due &= due - 1) {
        ls_span actions =
            pack->health_trigger[agent.brain->triggers.first + __builtin_ctz(due)].actions;
        for (int32_t at = actions.first; at < actions.first + actions.count; at++)
            if (pack->tree_node[at].value == LS_LEAF_SetAttackSpeed ||
                pack->tree_node[at].value == LS_LEAF_GainSkill)
                run_actions(&agent, (ls_span){at, 1});
    }
    if (agent.creature->health == agent.def->max_health)
        return;
    while (next_phase_is_due(&agent)) {
        drop_tree(&agent);
        take_tree(&agent, state->phase + 1);
    }
}

/* What is still to come after that frame. */
static int32_t healing_left(const ls_brain_state *state, int32_t frame)
{
    int32_t frames_left = LS_CLAMP(state->healed_by - frame, 0, state->healing_frames);
    return state->healing -
           ls_scale(state->healing, state->healing_frames - frames_left, state->healing_frames);
}

void ls_heal_over_time(ls_agent *agent, int32_t health, int32_t frames)
{
    ls_brain_state *state = agent->state;
    state->healing = LS_MIN(healing_left(state, ls_now(agent->sim)) + health, LS_MAX_HEALTH);
    state->healing_frames = frames;
    state->healed_by = ls_now(agent->sim) + frames;
}

static void heal_over_time(ls_agent *agent)
{
    ls_brain_state *state = agent->state;
    int32_t now = ls_now(agent->sim);
    ls_heal(agent->sim, agent->entity, agent->entity,
            healing_left(state, now - 1) - healing_left(state, now));
    if (now >= state->healed_by)
        state->healing = state->healing_frames = state->healed_by = 0;
}

static void think(ls_agent *agent, ls_tree_run *run)
{
    ls_brain_state *state = agent->state;
    /* A leaf gives its orders afresh on each tick, so one that is halted leaves none behind. */
    agent->creature->pace = 0;
    agent->creature->guard = false;
    if (agent->entity->asleep || agent->creature->action == LS_DEAD) {
        halt(agent);
        return;
    }
    ls_sense(agent);
    if (state->phase == 0 || agent->creature->health != state->last_health)
        follow_health(agent);
    if (state->healing > 0)
        heal_over_time(agent);
    if (take_up(run, agent) && ls_tree_tick(run) != LS_TICK_RUNNING)
        ls_keys_clear_temporary(agent);
}

void ls_brains_think(ls_sim *sim)
{
    ls_pay_for_searches(sim);
    if (LS_LIVE_ROWS(sim, brain_state) + LS_LIVE_ROWS(sim, squad) +
            LS_LIVE_ROWS(sim, attack_turns) ==
        0)
        return;
    /* They take a frame each, to spread the cost. */
    if (ls_now(sim) % LS_SENSE_FRAMES == 1) {
        ls_squads_update(sim);
        ls_tasks_update(sim);
    } else if (ls_now(sim) % LS_SENSE_FRAMES == 4) {
        ls_rings_update(sim);
    }
    sim->brain_scratch->summons_left = LS_SUMMONS_PER_FRAME;
    sim->brain_scratch->is_listed = false;
    ls_tree_run run = run_in(sim);
    LS_EACH(sim, brain_state, state) {
        ls_agent agent = ls_agent_of(sim, state);
        think(&agent, &run);
    }
}

void ls_brains_on_event(ls_sim *sim, const ls_sim_event *event)
{
    if (LS_LIVE_ROWS(sim, brain_state) == 0)
        return;
    ls_senses_on_event(sim, event);
    ls_squads_on_event(sim, event);
}

void ls_brain_spawned(ls_sim *sim, ls_entity *entity)
{
    const ls_creature *creature = LS_PART(sim, creature, entity);
    if (!creature || !ls_template_of(sim, entity)->brain || ls_seat_of(sim, entity) >= 0)
        return;
    *LS_ATTACH(sim, brain_state, entity) =
        (ls_brain_state){.last_health = creature->health, .home = entity->at};
}

void ls_brain_removed(ls_sim *sim, ls_entity *entity)
{
    const ls_brain_state *state = LS_PART(sim, brain_state, entity);
    if (!state)
        return;
    ls_agent agent = ls_agent_of(sim, state);
    drop_tree(&agent);
    ls_keys_clear_all(sim, LS_OF_CREATURE, LS_SLOT_OF(sim, brain_state, state));
}
