/* The subcommands of `lockstep`. Each is a main() whose first word is its own name. */
#pragma once

#include <stddef.h>

typedef struct ls_subcommand {
    const char *name;
    const char *help;
    int (*run)(int argc, char **argv);
} ls_subcommand;

/* Runs the row that `argv[1]` names, or explains them all. `program` is the words so far. */
int ls_subcommand_run(const char *program, const ls_subcommand *table, size_t count, int argc,
                      char **argv);
