#include "builtin/sim/brain/leaves.h"

#include <string.h>

#include "builtin/sim/brain/agent.h"

// clang-format off
#define PARAMETER(name, TYPE, otherwise) {#name, LS_TAKES_##TYPE, otherwise},
#define CONDITION(Name, function, ...) {#Name, LS_TREE_CONDITION, {__VA_ARGS__ {0}}},
#define ACTION(Name, function, exit, ...) {#Name, LS_TREE_ACTION, {__VA_ARGS__ {0}}},
const ls_leaf ls_leaves[] = {LS_LEAVES(CONDITION, ACTION, PARAMETER)};

#define CONDITION_CODE(Name, function, parameters) {ls_leaf_##function},
#define ACTION_CODE(Name, function, exit, parameters) {NULL, ls_leaf_##function, exit},
const ls_leaf_code ls_leaf_codes[] = {LS_LEAVES(CONDITION_CODE, ACTION_CODE, LS_NOTHING)};
// clang-format on

const ls_leaf *ls_leaf_named(const char *name)
{
    for (const ls_leaf *leaf = ls_leaves; leaf < ls_leaves + LS_LEAF_COUNT; leaf++)
        if (strcmp(leaf->name, name) == 0)
            return leaf;
    return NULL;
}
