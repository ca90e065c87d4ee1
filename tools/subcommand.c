#include "subcommand.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"

static void explain(FILE *to, const char *program, const ls_subcommand *table, size_t count)
{
    fprintf(to, "Usage: %s COMMAND [OPTION]...\n\n", program);
    for (size_t i = 0; i < count; i++)
        fprintf(to, "  %-10s %s\n", table[i].name, table[i].help);
    fprintf(to, "\nEach command has its own --help.\n");
}

int ls_subcommand_run(const char *program, const ls_subcommand *table, size_t count, int argc,
                      char **argv)
{
    if (argc < 2) {
        explain(stderr, program, table, count);
        return LS_EXIT_USAGE;
    }
    if (strcmp(argv[1], "--help") == 0) {
        explain(stdout, program, table, count);
        return LS_EXIT_OK;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("lockstep " LS_VERSION);
        return LS_EXIT_OK;
    }
    ls_nearest nearest = {.wanted = argv[1]};
    for (size_t i = 0; i < count; i++) {
        if (strcmp(argv[1], table[i].name) == 0)
            return table[i].run(argc - 1, argv + 1);
        ls_nearest_offer(&nearest, table[i].name);
    }
    ls_complain("%s: no command '%s'; try '%s'", program, argv[1],
                nearest.best ? nearest.best : "--help");
    return LS_EXIT_USAGE;
}
