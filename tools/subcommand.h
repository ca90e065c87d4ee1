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

#define LS_SUBCOMMANDS(X)                                         \
    X(demo, "Watch a short match on a server of its own")         \
    X(bots, "Play on a server with headless players")             \
    X(console, "Run admin commands on a running server")          \
    X(sandbox, "Run console commands in an offline room")         \
    X(check, "Report every fault in the content")                 \
    X(replay, "Describe, verify, dump or export a replay")        \
    X(tree, "Trace or show a behaviour tree")                     \
    X(ticket, "Make a signing key, and sign or inspect a ticket") \
    X(import, "Copy a data folder into a fleet's database")       \
    X(bench, "Run the benchmarks")

#define X(name, help) int ls_##name##_main(int argc, char **argv);
LS_SUBCOMMANDS(X)
#undef X
