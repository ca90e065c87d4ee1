/* The `lockstep` program: everything but the server and the window. */
#include <sodium.h>

#include "base/error.h"
#include "base/memory.h"
#include "streams.h"
#include "subcommand.h"

static const ls_subcommand commands[] = {
#define X(name, help) {#name, help, ls_##name##_main},
    LS_SUBCOMMANDS(X)
#undef X
};

int main(int argc, char **argv)
{
    ls_streams_open();
    if (sodium_init() < 0)
        return LS_EXIT_FAILED;
    return ls_streams_close(
        ls_subcommand_run("lockstep", commands, LS_COUNT(commands), argc, argv));
}
