/* Trees in our own form, to the flat arrays that sim/brain/tree.h runs. */
#pragma once

#include "builtin/content/compiler.h"

typedef enum ls_tree_purpose {
    LS_TO_PLAY,
    LS_TO_TRACE, /* the game's leaves become stand-ins, and what they name is not looked up */
    LS_TO_SHOW,  /* the same, and unknown leaves and empty branches are only warnings */
} ls_tree_purpose;

/* Defines the trees of a file, and gives them as ls_trees_in does, or NULL. */
const ls_node *ls_define_trees_in(ls_compiler *compiler, const char *path);

/* Appends its nodes, with those of its subtrees. After an error they are not fit to run. */
ls_tree_def ls_compile_tree(ls_compiler *compiler, const char *name, const ls_node *root,
                            ls_tree_purpose purpose);

/* Appends a list of actions, {"class": ..., parameters}, as nodes. */
ls_span ls_compile_actions(ls_compiler *compiler, const ls_node *list);
