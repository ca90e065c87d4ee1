/* The `lockstep` program: everything but the server and the window. */
#include <sodium.h>

#include "base/error.h"
#include "base/memory.h"
#include "bench/commands.h"
#include "bots/commands.h"
#include "console/commands.h"
#include "design/commands.h"
#include "replay/commands.h"
#include "subcommand.h"
#include "ticket/commands.h"
#include "tree/commands.h"

int main(int argc, char **argv)
{
    static const ls_subcommand commands[] = {
        LS_BOTS_COMMANDS LS_CONSOLE_COMMANDS LS_DESIGN_COMMANDS LS_REPLAY_COMMANDS LS_TREE_COMMANDS
            LS_TICKET_COMMANDS LS_BENCH_COMMANDS{0},
    };
    if (sodium_init() < 0)
        return LS_EXIT_FAILED;
    return ls_subcommand_run("lockstep", commands, LS_COUNT(commands) - 1, argc, argv);
}
