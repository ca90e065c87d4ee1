#include "builtin/sim/brain/tree.h"

#include <string.h>

typedef const ls_tree_node_def node_def;

/* Loops `child` over a node's children from `first` on. */
#define EACH_CHILD(child, parent, first)                                                \
    for (node_def * (child) = (first), *end = (parent) + (parent)->size; (child) < end; \
         (child) += (child)->size)

static inline ls_tick tick_condition(ls_tree_run *run, node_def *node, bool entered)
{
    (void)entered;
    return ls_succeed_if(run->leaves[node->value].test(run->agent, run->operands + node->operand));
}

/* The commonest node never runs, so it needs no flag. */
static inline bool is_plain_condition(const ls_tree_run *run, node_def *node)
{
    return node->kind == LS_TREE_CONDITION && !run->watch;
}

static inline ls_tick enter(ls_tree_run *run, node_def *node)
{
    ls_tick status = run->ticks[node->kind](run, node, true);
    if (status == LS_TICK_RUNNING)
        run->memory[node->flag_word] |= node->flag;
    return status;
}

static inline ls_tick go_on(ls_tree_run *run, node_def *node)
{
    ls_tick status = run->ticks[node->kind](run, node, false);
    if (status != LS_TICK_RUNNING)
        run->memory[node->flag_word] &= ~node->flag;
    return status;
}

static inline ls_tick tick(ls_tree_run *run, node_def *node)
{
    if (is_plain_condition(run, node))
        return tick_condition(run, node, true);
    return ls_tree_is_running(run->memory, node) ? go_on(run, node) : enter(run, node);
}

static void leave(ls_tree_run *run, node_def *node)
{
    if (node->kind == LS_TREE_ACTION && run->leaves[node->value].exit)
        run->leaves[node->value].exit(run->agent, run->memory[node->memory]);
}

static void halt(ls_tree_run *run, node_def *node);

static inline void halt_children(ls_tree_run *run, node_def *node, node_def *first)
{
    EACH_CHILD(child, node, first) {
        if (ls_tree_is_running(run->memory, child))
            halt(run, child);
    }
}

static void halt(ls_tree_run *run, node_def *node)
{
    halt_children(run, node, node + 1);
    run->memory[node->flag_word] &= ~node->flag;
    leave(run, node);
    if (run->watch)
        run->watch(run, node, LS_TREE_HALTED);
}

static inline node_def *running_child(const ls_tree_run *run, node_def *node)
{
    EACH_CHILD(child, node, node + 1) {
        if (ls_tree_is_running(run->memory, child))
            return child;
    }
    return node + 1;
}

static inline ls_tick resume(ls_tree_run *run, node_def *node, bool entered, ls_tick goes_on)
{
    EACH_CHILD(child, node, entered ? node + 1 : running_child(run, node)) {
        ls_tick status = tick(run, child);
        if (status != goes_on)
            return status;
    }
    return goes_on;
}

static inline ls_tick react(ls_tree_run *run, node_def *node, bool entered, ls_tick goes_on)
{
    EACH_CHILD(child, node, node + 1) {
        /* Only one child runs, so if it is this one there is none after it to halt. */
        bool runs = ls_tree_is_running(run->memory, child);
        ls_tick status = runs ? go_on(run, child) : tick(run, child);
        if (status == goes_on)
            continue;
        if (!entered && !runs)
            halt_children(run, node, child + child->size);
        return status;
    }
    return goes_on;
}

static ls_tick tick_sequence(ls_tree_run *run, node_def *node, bool entered)
{
    return resume(run, node, entered, LS_TICK_SUCCESS);
}

static ls_tick tick_selector(ls_tree_run *run, node_def *node, bool entered)
{
    return resume(run, node, entered, LS_TICK_FAILURE);
}

static ls_tick tick_reactive_sequence(ls_tree_run *run, node_def *node, bool entered)
{
    return react(run, node, entered, LS_TICK_SUCCESS);
}

static ls_tick tick_reactive_selector(ls_tree_run *run, node_def *node, bool entered)
{
    return react(run, node, entered, LS_TICK_FAILURE);
}

/* Every child is ticked on entry, so later the unfinished ones are just those that run. */
static ls_tick tick_parallel(ls_tree_run *run, node_def *node, bool entered)
{
    uint32_t *counts = &run->memory[node->memory];
    if (entered)
        counts[LS_TICK_SUCCESS] = counts[LS_TICK_FAILURE] = 0;
    EACH_CHILD(child, node, node + 1) {
        if (!entered && !ls_tree_is_running(run->memory, child))
            continue;
        ls_tick status = tick(run, child);
        int32_t enough = status == LS_TICK_SUCCESS ? node->value : node->operand;
        if (status != LS_TICK_RUNNING && ++counts[status] >= (uint32_t)enough) {
            halt_children(run, node, node + 1);
            return status;
        }
    }
    return LS_TICK_RUNNING;
}

static ls_tick tick_random_selector(ls_tree_run *run, node_def *node, bool entered)
{
    if (!entered)
        return tick(run, running_child(run, node));
    uint32_t draw = ls_random_below(run->random, (uint32_t)node->value);
    EACH_CHILD(child, node, node + 1) {
        if (draw < (uint32_t)child->weight)
            return tick(run, child);
        draw -= (uint32_t)child->weight;
    }
    return LS_TICK_FAILURE;
}

static ls_tick tick_subtree(ls_tree_run *run, node_def *node, bool entered)
{
    (void)entered;
    return tick(run, node + 1);
}

static ls_tick tick_inverter(ls_tree_run *run, node_def *node, bool entered)
{
    ls_tick status = tick_subtree(run, node, entered);
    return status == LS_TICK_RUNNING ? status : ls_succeed_if(status == LS_TICK_FAILURE);
}

static ls_tick tick_force_success(ls_tree_run *run, node_def *node, bool entered)
{
    return tick_subtree(run, node, entered) == LS_TICK_RUNNING ? LS_TICK_RUNNING : LS_TICK_SUCCESS;
}

static ls_tick tick_force_failure(ls_tree_run *run, node_def *node, bool entered)
{
    return tick_subtree(run, node, entered) == LS_TICK_RUNNING ? LS_TICK_RUNNING : LS_TICK_FAILURE;
}

/* Runs the child until it gives `stop`, and then gives `stopped`; or, if the node has a number of
 * rounds and they are used up first, the opposite. */
static ls_tick loop(ls_tree_run *run, node_def *node, bool entered, ls_tick stop, ls_tick stopped)
{
    uint32_t *rounds = &run->memory[node->memory];
    if (entered)
        *rounds = 0;
    ls_tick status = tick(run, node + 1);
    if (status == stop)
        return stopped;
    if (status != LS_TICK_RUNNING && node->value > 0 && ++*rounds >= (uint32_t)node->value)
        return ls_succeed_if(stopped == LS_TICK_FAILURE);
    return LS_TICK_RUNNING;
}

static ls_tick tick_repeat(ls_tree_run *run, node_def *node, bool entered)
{
    return loop(run, node, entered, LS_TICK_FAILURE, LS_TICK_FAILURE);
}

static ls_tick tick_until_failure(ls_tree_run *run, node_def *node, bool entered)
{
    return loop(run, node, entered, LS_TICK_FAILURE, LS_TICK_SUCCESS);
}

static ls_tick tick_until_success(ls_tree_run *run, node_def *node, bool entered)
{
    return loop(run, node, entered, LS_TICK_SUCCESS, LS_TICK_SUCCESS);
}

static ls_tick tick_limit(ls_tree_run *run, node_def *node, bool entered)
{
    uint32_t *finishes = &run->memory[node->memory];
    if (entered && *finishes >= (uint32_t)node->value)
        return LS_TICK_FAILURE;
    ls_tick status = tick(run, node + 1);
    *finishes += status != LS_TICK_RUNNING;
    return status;
}

static bool time_is_up(const ls_tree_run *run, node_def *node, bool entered)
{
    uint32_t *entry_frame = &run->memory[node->memory];
    if (entered)
        *entry_frame = run->frame;
    return run->frame - *entry_frame >= (uint32_t)node->value;
}

static ls_tick tick_timeout(ls_tree_run *run, node_def *node, bool entered)
{
    if (!time_is_up(run, node, entered))
        return tick(run, node + 1);
    halt_children(run, node, node + 1);
    return LS_TICK_FAILURE;
}

static ls_tick tick_delay(ls_tree_run *run, node_def *node, bool entered)
{
    return time_is_up(run, node, entered) ? tick(run, node + 1) : LS_TICK_RUNNING;
}

static ls_tick tick_wait(ls_tree_run *run, node_def *node, bool entered)
{
    return time_is_up(run, node, entered) ? LS_TICK_SUCCESS : LS_TICK_RUNNING;
}

static ls_tick tick_cooldown(ls_tree_run *run, node_def *node, bool entered)
{
    uint32_t *ready_frame = &run->memory[node->memory];
    if (entered && run->frame < *ready_frame)
        return LS_TICK_FAILURE;
    ls_tick status = tick(run, node + 1);
    if (status != LS_TICK_RUNNING)
        *ready_frame = run->frame + (uint32_t)node->value;
    return status;
}

static ls_tick tick_action(ls_tree_run *run, node_def *node, bool entered)
{
    uint32_t *memory = &run->memory[node->memory];
    if (entered)
        *memory = 0;
    ls_tick status =
        run->leaves[node->value].act(run->agent, run->operands + node->operand, memory);
    if (status != LS_TICK_RUNNING)
        leave(run, node);
    return status;
}

static ls_tick tick_leaf(ls_tree_run *run, node_def *node, bool entered)
{
    (void)entered;
    int32_t letter =
        run->operands[(uint32_t)node->operand + run->frame % (uint32_t)node->value].row;
    return letter == LS_TICK_RUNNING ? LS_TICK_RUNNING : ls_succeed_if(letter == LS_TICK_SUCCESS);
}

#define SHAPE(KIND, name, children, words) {#name, LS_TREE_##children, words},
const ls_tree_shape ls_tree_shapes[] = {LS_TREE_KINDS(SHAPE)};

#define TICK(KIND, name, children, words) tick_##name,
static ls_tick_function *const ticks[] = {LS_TREE_KINDS(TICK)};

static ls_tick tick_watched(ls_tree_run *run, node_def *node, bool entered)
{
    run->watch(run, node, entered ? LS_TREE_ENTERED : LS_TREE_RESUMED);
    ls_tick status = ticks[node->kind](run, node, entered);
    if (status != LS_TICK_RUNNING)
        run->watch(run, node, LS_TREE_FINISHED);
    return status;
}

/* A second table, so that a tree that no one watches pays nothing for the chance. */
#define WATCHED(KIND, name, children, words) tick_watched,
static ls_tick_function *const watched_ticks[] = {LS_TREE_KINDS(WATCHED)};

ls_tick ls_tree_tick(ls_tree_run *run)
{
    run->ticks = run->watch ? watched_ticks : ticks;
    return tick(run, run->root);
}

void ls_tree_halt(ls_tree_run *run)
{
    if (ls_tree_is_running(run->memory, run->root))
        halt(run, run->root);
}

static bool node_is_sound(node_def *node, int32_t room, int32_t words, int depth)
{
    const ls_tree_shape *shape = &ls_tree_shapes[node->kind];
    if (depth > LS_MAX_TREE_DEPTH || node->size < 1 || node->size > room ||
        node->flag_word >= words || node->memory + shape->words > words)
        return false;
    uint32_t children = 0;
    EACH_CHILD(child, node, node + 1) {
        if (!node_is_sound(child, (int32_t)(end - child), words, depth + 1))
            return false;
        children++;
    }
    return shape->children == LS_TREE_MANY ? children > 0 : children == shape->children;
}

bool ls_tree_is_sound(const ls_tree_node_def *root, int32_t count, int32_t words)
{
    return count > 0 && node_is_sound(root, count, words, 1);
}

int32_t ls_tree_kind_named(const char *name)
{
    for (int32_t kind = 0; kind < LS_TREE_KIND_COUNT; kind++)
        if (strcmp(ls_tree_shapes[kind].name, name) == 0)
            return kind;
    return -1;
}
