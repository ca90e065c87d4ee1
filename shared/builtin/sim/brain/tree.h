/* Runs behaviour trees. It knows nothing of the world: leaves come in a table.
 *
 * A tree's nodes are shared. All that one creature remembers of it is a few words: a bit for each
 * node that runs, then the nodes' timers and counts. Zeros are a tree at rest, and any other words
 * are harmless. A tick visits each node at most once, so none can hang a frame. */
#pragma once

#include "builtin/sim/state/tables.h"

typedef enum ls_tick { LS_TICK_SUCCESS, LS_TICK_FAILURE, LS_TICK_RUNNING } ls_tick;
#define LS_TICK_LETTERS "SFR"

static inline ls_tick ls_succeed_if(bool success)
{
    return success ? LS_TICK_SUCCESS : LS_TICK_FAILURE;
}

typedef struct ls_agent ls_agent;

typedef bool ls_leaf_condition(const ls_agent *agent, const ls_operand_def *args);
/* `memory` is 0 on entry, and the action's own while it runs. */
typedef ls_tick ls_leaf_action(ls_agent *agent, const ls_operand_def *args, uint32_t *memory);

typedef struct ls_leaf_code {
    ls_leaf_condition *test;
    ls_leaf_action *act;
    /* Once for each entry, finished or halted; or NULL. */
    void (*exit)(ls_agent *agent, uint32_t memory);
} ls_leaf_code;

typedef enum ls_tree_step {
    LS_TREE_ENTERED,
    LS_TREE_RESUMED,
    LS_TREE_FINISHED,
    LS_TREE_HALTED
} ls_tree_step;

typedef struct ls_tree_run ls_tree_run;
typedef ls_tick ls_tick_function(ls_tree_run *run, const ls_tree_node_def *node, bool entered);

struct ls_tree_run {
    const ls_tree_node_def *root;
    const ls_operand_def *operands;
    const ls_leaf_code *leaves;
    ls_agent *agent;
    uint32_t *memory;
    ls_random *random;
    uint32_t frame;
    /* Is told of every step, unless it is NULL. */
    void (*watch)(ls_tree_run *run, const ls_tree_node_def *node, ls_tree_step step);
    ls_tick_function *const *ticks; /* set by ls_tree_tick */
};

ls_tick ls_tree_tick(ls_tree_run *run);
/* Halts all that runs, left to right. Cooldowns and limits stand. */
void ls_tree_halt(ls_tree_run *run);

static inline bool ls_tree_is_running(const uint32_t *memory, const ls_tree_node_def *node)
{
    return memory[node->flag_word] & node->flag;
}

typedef struct ls_tree_shape {
    const char *name;
    enum { LS_TREE_NONE, LS_TREE_ONE, LS_TREE_MANY } children;
    int32_t words;
} ls_tree_shape;

extern const ls_tree_shape ls_tree_shapes[LS_TREE_KIND_COUNT];

/* -1 if there is none. */
int32_t ls_tree_kind_named(const char *name);

/* True if the nodes nest as their kinds demand, within the limit and within `words` of memory. */
bool ls_tree_is_sound(const ls_tree_node_def *root, int32_t count, int32_t words);
