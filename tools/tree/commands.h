#pragma once

int ls_tree_main(int argc, char **argv);

#define LS_TREE_COMMANDS {"tree", "Trace or show a behaviour tree", ls_tree_main},
