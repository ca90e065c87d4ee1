#include "sim/brain/tree.h"

#include <string.h>

typedef ls_tick tick_function(ls_tree_run *run, uint32_t at, bool entered);

static inline ls_tick tick(ls_tree_run *run, uint32_t at);

static inline uint32_t after(const ls_tree_run *run, uint32_t at)
{
    return at + (uint32_t)run->nodes[at].size;
}

static inline uint32_t *memory_of(const ls_tree_run *run, uint32_t at)
{
    return run->memory + run->nodes[at].memory;
}

static void halt(ls_tree_run *run, uint32_t at);

/* Halts the running ones among the siblings from `at` up to `end`. */
static void halt_siblings(ls_tree_run *run, uint32_t at, uint32_t end)
{
    for (; at < end; at = after(run, at))
        if (ls_tree_is_running(run->memory, at))
            halt(run, at);
}

static void leave(ls_tree_run *run, uint32_t at)
{
    const ls_tree_node_def *node = &run->nodes[at];
    if (node->kind == LS_TREE_ACTION && run->leaves[node->value].exit)
        run->leaves[node->value].exit(run->agent);
}

static void halt(ls_tree_run *run, uint32_t at)
{
    halt_siblings(run, at + 1, after(run, at));
    run->memory[at / 32] &= ~(1U << at % 32);
    leave(run, at);
    if (run->watch)
        run->watch(run, at, LS_TREE_HALTED);
}

static uint32_t running_child(const ls_tree_run *run, uint32_t at)
{
    for (uint32_t child = at + 1; child < after(run, at); child = after(run, child))
        if (ls_tree_is_running(run->memory, child))
            return child;
    return at + 1;
}

static inline ls_tick resume(ls_tree_run *run, uint32_t at, bool entered, ls_tick goes_on)
{
    ls_tick status = goes_on;
    for (uint32_t child = entered ? at + 1 : running_child(run, at), end = after(run, at);
         child < end && status == goes_on; child = after(run, child))
        status = tick(run, child);
    return status;
}

static inline ls_tick react(ls_tree_run *run, uint32_t at, bool entered, ls_tick goes_on)
{
    ls_tick status = goes_on;
    uint32_t child = at + 1, end = after(run, at);
    for (; child < end && status == goes_on; child = after(run, child))
        status = tick(run, child);
    if (!entered)
        halt_siblings(run, child, end);
    return status;
}

static ls_tick tick_sequence(ls_tree_run *run, uint32_t at, bool entered)
{
    return resume(run, at, entered, LS_TICK_SUCCESS);
}

static ls_tick tick_selector(ls_tree_run *run, uint32_t at, bool entered)
{
    return resume(run, at, entered, LS_TICK_FAILURE);
}

static ls_tick tick_reactive_sequence(ls_tree_run *run, uint32_t at, bool entered)
{
    return react(run, at, entered, LS_TICK_SUCCESS);
}

static ls_tick tick_reactive_selector(ls_tree_run *run, uint32_t at, bool entered)
{
    return react(run, at, entered, LS_TICK_FAILURE);
}

/* Every child is ticked on entry, so later the unfinished ones are just those that run. */
static ls_tick tick_parallel(ls_tree_run *run, uint32_t at, bool entered)
{
    const ls_tree_node_def *node = &run->nodes[at];
    uint32_t *counts = memory_of(run, at), end = after(run, at);
    if (entered)
        counts[LS_TICK_SUCCESS] = counts[LS_TICK_FAILURE] = 0;
    for (uint32_t child = at + 1; child < end; child = after(run, child)) {
        if (!entered && !ls_tree_is_running(run->memory, child))
            continue;
        ls_tick status = tick(run, child);
        if (status != LS_TICK_RUNNING &&
            ++counts[status] >=
                (uint32_t)(status == LS_TICK_SUCCESS ? node->value : node->operand)) {
            halt_siblings(run, at + 1, end);
            return status;
        }
    }
    return LS_TICK_RUNNING;
}

static ls_tick tick_random_selector(ls_tree_run *run, uint32_t at, bool entered)
{
    if (!entered)
        return tick(run, running_child(run, at));
    uint32_t child = at + 1, draw = ls_random_below(run->random, (uint32_t)run->nodes[at].value);
    for (; after(run, child) < after(run, at); child = after(run, child)) {
        if (draw < (uint32_t)run->nodes[child].weight)
            break;
        draw -= (uint32_t)run->nodes[child].weight;
    }
    return tick(run, child);
}

static ls_tick tick_subtree(ls_tree_run *run, uint32_t at, bool entered)
{
    (void)entered;
    return tick(run, at + 1);
}

static ls_tick tick_inverter(ls_tree_run *run, uint32_t at, bool entered)
{
    ls_tick status = tick_subtree(run, at, entered);
    return status == LS_TICK_RUNNING ? status : ls_succeed_if(status == LS_TICK_FAILURE);
}

static ls_tick tick_force_success(ls_tree_run *run, uint32_t at, bool entered)
{
    return tick_subtree(run, at, entered) == LS_TICK_RUNNING ? LS_TICK_RUNNING : LS_TICK_SUCCESS;
}

static ls_tick tick_force_failure(ls_tree_run *run, uint32_t at, bool entered)
{
    return tick_subtree(run, at, entered) == LS_TICK_RUNNING ? LS_TICK_RUNNING : LS_TICK_FAILURE;
}

/* Runs the child until it gives `stop`, and then gives `stopped`; or, if the node has a number of
 * rounds and they are used up first, the opposite. */
static ls_tick loop(ls_tree_run *run, uint32_t at, bool entered, ls_tick stop, ls_tick stopped)
{
    uint32_t *rounds = memory_of(run, at), most = (uint32_t)run->nodes[at].value;
    if (entered)
        *rounds = 0;
    ls_tick status = tick(run, at + 1);
    if (status == stop)
        return stopped;
    if (status != LS_TICK_RUNNING && most > 0 && ++*rounds >= most)
        return ls_succeed_if(stopped == LS_TICK_FAILURE);
    return LS_TICK_RUNNING;
}

static ls_tick tick_repeat(ls_tree_run *run, uint32_t at, bool entered)
{
    return loop(run, at, entered, LS_TICK_FAILURE, LS_TICK_FAILURE);
}

static ls_tick tick_until_failure(ls_tree_run *run, uint32_t at, bool entered)
{
    return loop(run, at, entered, LS_TICK_FAILURE, LS_TICK_SUCCESS);
}

static ls_tick tick_until_success(ls_tree_run *run, uint32_t at, bool entered)
{
    return loop(run, at, entered, LS_TICK_SUCCESS, LS_TICK_SUCCESS);
}

static ls_tick tick_limit(ls_tree_run *run, uint32_t at, bool entered)
{
    uint32_t *finishes = memory_of(run, at);
    if (entered && *finishes >= (uint32_t)run->nodes[at].value)
        return LS_TICK_FAILURE;
    ls_tick status = tick(run, at + 1);
    *finishes += status != LS_TICK_RUNNING;
    return status;
}

static bool time_is_up(const ls_tree_run *run, uint32_t at, bool entered)
{
    uint32_t *entry_frame = memory_of(run, at);
    if (entered)
        *entry_frame = run->frame;
    return run->frame - *entry_frame >= (uint32_t)run->nodes[at].value;
}

static ls_tick tick_timeout(ls_tree_run *run, uint32_t at, bool entered)
{
    if (!time_is_up(run, at, entered))
        return tick(run, at + 1);
    halt_siblings(run, at + 1, after(run, at));
    return LS_TICK_FAILURE;
}

static ls_tick tick_delay(ls_tree_run *run, uint32_t at, bool entered)
{
    return time_is_up(run, at, entered) ? tick(run, at + 1) : LS_TICK_RUNNING;
}

static ls_tick tick_wait(ls_tree_run *run, uint32_t at, bool entered)
{
    return time_is_up(run, at, entered) ? LS_TICK_SUCCESS : LS_TICK_RUNNING;
}

static ls_tick tick_cooldown(ls_tree_run *run, uint32_t at, bool entered)
{
    uint32_t *ready_frame = memory_of(run, at);
    if (entered && run->frame < *ready_frame)
        return LS_TICK_FAILURE;
    ls_tick status = tick(run, at + 1);
    if (status != LS_TICK_RUNNING)
        *ready_frame = run->frame + (uint32_t)run->nodes[at].value;
    return status;
}

static ls_tick tick_condition(ls_tree_run *run, uint32_t at, bool entered)
{
    (void)entered;
    const ls_tree_node_def *node = &run->nodes[at];
    return ls_succeed_if(run->leaves[node->value].test(run->agent, run->operands + node->operand));
}

static ls_tick tick_action(ls_tree_run *run, uint32_t at, bool entered)
{
    const ls_tree_node_def *node = &run->nodes[at];
    uint32_t *memory = memory_of(run, at);
    if (entered)
        *memory = 0;
    ls_tick status =
        run->leaves[node->value].act(run->agent, run->operands + node->operand, memory);
    if (status != LS_TICK_RUNNING)
        leave(run, at);
    return status;
}

static ls_tick tick_leaf(ls_tree_run *run, uint32_t at, bool entered)
{
    (void)entered;
    const ls_tree_node_def *node = &run->nodes[at];
    int32_t letter =
        run->operands[node->operand + (int32_t)(run->frame % (uint32_t)node->value)].row;
    return letter == LS_TICK_RUNNING ? LS_TICK_RUNNING : ls_succeed_if(letter == LS_TICK_SUCCESS);
}

#define TICK(KIND, name, children, words) tick_##name,
static tick_function *const ticks[] = {LS_TREE_KINDS(TICK)};

#define SHAPE(KIND, name, children, words) {#name, LS_TREE_##children, words},
const ls_tree_shape ls_tree_shapes[] = {LS_TREE_KINDS(SHAPE)};

static ls_tick tick_watched(ls_tree_run *run, uint32_t at, bool entered)
{
    run->watch(run, at, entered ? LS_TREE_ENTERED : LS_TREE_RESUMED);
    ls_tick status = ticks[run->nodes[at].kind](run, at, entered);
    if (status != LS_TICK_RUNNING)
        run->watch(run, at, LS_TREE_FINISHED);
    return status;
}

static inline ls_tick tick(ls_tree_run *run, uint32_t at)
{
    uint32_t *word = &run->memory[at / 32], bit = 1U << at % 32;
    bool entered = !(*word & bit);
    ls_tick status = (run->watch ? tick_watched : ticks[run->nodes[at].kind])(run, at, entered);
    if (entered == (status == LS_TICK_RUNNING))
        *word ^= bit;
    return status;
}

ls_tick ls_tree_tick(ls_tree_run *run)
{
    return tick(run, 0);
}

void ls_tree_halt(ls_tree_run *run)
{
    halt_siblings(run, 0, 1);
}

static bool node_is_sound(const ls_tree_node_def *node, uint32_t room, uint32_t words, int depth)
{
    const ls_tree_shape *shape = &ls_tree_shapes[node->kind];
    if (depth > LS_MAX_TREE_DEPTH || node->size < 1 || (uint32_t)node->size > room ||
        (uint32_t)node->memory + shape->words > words)
        return false;
    uint32_t children = 0;
    for (int32_t at = 1; at < node->size; at += node[at].size, children++)
        if (!node_is_sound(&node[at], (uint32_t)(node->size - at), words, depth + 1))
            return false;
    return shape->children == LS_TREE_MANY ? children > 0 : children == shape->children;
}

bool ls_tree_is_sound(const ls_tree_node_def *nodes, uint32_t count, uint32_t words)
{
    return count > 0 && words >= ls_tree_flag_words(count) && node_is_sound(nodes, count, words, 1);
}

int32_t ls_tree_kind_named(const char *name)
{
    for (int32_t kind = 0; kind < LS_TREE_KIND_COUNT; kind++)
        if (strcmp(ls_tree_shapes[kind].name, name) == 0)
            return kind;
    return -1;
}
