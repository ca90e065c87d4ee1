#include "bench/bench.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/options.h"
#include "base/text.h"
#include "bench/figures.h"
#include "bots/trial.h"
#include "subcommand.h"

struct ls_bench {
    bool json;
    ls_bench_load load;
    uint32_t rounds;
    const char *against;
    ls_figures figures;
};

typedef struct benchmark {
    const char *name, *help;
    bool (*run)(ls_bench *bench, ls_error *error);
} benchmark;

#define ROW(name, help) {#name, help, ls_bench_##name},
static const benchmark benchmarks[] = {LS_BENCHMARKS(ROW)};

ls_bench_load ls_bench_load_of(const ls_bench *bench)
{
    return bench->load;
}

double ls_bench_cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void ls_bench_report(ls_bench *bench, const char *key, double value, const char *meaning)
{
    ls_figures_add(&bench->figures, key, value, meaning);
}

static void become_other(const ls_bench *bench, const char *name, int output)
{
    char players[16], seconds[16];
    snprintf(players, sizeof players, "%u", bench->load.players);
    snprintf(seconds, sizeof seconds, "%u", bench->load.seconds);
    dup2(output, STDOUT_FILENO);
    execlp(bench->against, bench->against, "bench", name, "--json", "--players", players,
           "--seconds", seconds, (char *)NULL);
    ls_complain("lockstep bench: --against %s: %s", bench->against, strerror(errno));
    _exit(LS_EXIT_FAILED);
}

/* The other build brings its own daemon and bots, since today's bots cannot play a past server. */
static bool run_other(ls_bench *bench, const char *name, ls_error *error)
{
    int ends[2], status = -1;
    if (pipe(ends) != 0)
        return LS_FAIL(error, "cannot make a pipe: %s", strerror(errno));
    pid_t child = ls_fork_dependant();
    if (child == 0)
        become_other(bench, name, ends[1]);
    close(ends[1]);
    char printed[8192];
    size_t size = 0;
    for (ssize_t more; (more = read(ends[0], printed + size, sizeof printed - 1 - size)) > 0;)
        size += (size_t)more;
    printed[size] = '\0';
    close(ends[0]);
    if (child > 0)
        waitpid(child, &status, 0);
    ls_figures_add_other(&bench->figures, printed);
    return status == 0 || LS_FAIL(error, "%s could not measure it", bench->against);
}

static void print(const benchmark *row, const ls_bench *bench, bool measured)
{
    ls_buffer out = {0};
    if (bench->json) {
        ls_json_object(&out, NULL);
        ls_json_string(&out, "benchmark", row->name);
        ls_figures_to_json(&bench->figures, &out);
        ls_json_bool(&out, "ok", measured);
        ls_json_end_object(&out);
        ls_print(&out, "\n");
    } else {
        ls_print(&out, "%s: %s\n", row->name, row->help);
        ls_figures_print(&bench->figures, &out);
    }
    fputs(ls_buffer_text(&out), stdout);
    fflush(stdout);
    ls_buffer_free(&out);
}

/* The two builds take turns, so that a machine whose speed drifts is fair to both. */
static bool run(const benchmark *row, ls_bench bench)
{
    ls_error error = {0};
    bool measured = true;
    for (uint32_t round = 0; round < bench.rounds && measured; round++)
        measured =
            row->run(&bench, &error) && (!bench.against || run_other(&bench, row->name, &error));
    print(row, &bench, measured);
    if (!measured)
        ls_complain("lockstep bench: %s: %s", row->name, error.text);
    ls_figures_free(&bench.figures);
    return measured;
}

static bool choose(const char *name, bool *chosen)
{
    ls_nearest nearest = {.wanted = name};
    for (size_t i = 0; i < LS_COUNT(benchmarks); i++) {
        if (strcmp(name, benchmarks[i].name) == 0) {
            chosen[i] = true;
            return true;
        }
        ls_nearest_offer(&nearest, benchmarks[i].name);
    }
    if (nearest.best)
        ls_complain("lockstep bench: unknown benchmark '%s'; did you mean '%s'?", name,
                    nearest.best);
    else
        ls_complain("lockstep bench: unknown benchmark '%s'; --help lists them", name);
    return false;
}

int ls_bench_main(int argc, char **argv)
{
#define HELP(name, help) "\n  " #name ": " help
    static const ls_option options[] = {
        {"json", NULL, LS_OPTION_SWITCH, offsetof(ls_bench, json), NULL,
         "Print one JSON object for each benchmark"},
        {"players", "N", LS_OPTION_NUMBER, offsetof(ls_bench, load.players), "1000",
         "How many to load a server with", 10, 2000},
        {"seconds", "N", LS_OPTION_NUMBER, offsetof(ls_bench, load.seconds), "10",
         "How long to measure each server", 1, 60},
        {"rounds", "N", LS_OPTION_NUMBER, offsetof(ls_bench, rounds), "1",
         "Run each benchmark this often, and give the medians", 1, LS_MAX_ROUNDS},
        {"against", "PROGRAM", LS_OPTION_TEXT, offsetof(ls_bench, against), NULL,
         "Another build's lockstep, which runs each benchmark in turn with this one"},
        {0},
    };
    static const ls_usage usage = {"lockstep bench [OPTION]... [NAME]...",
                                   "Runs the named benchmarks, or all:\n" LS_BENCHMARKS(HELP),
                                   options, 0, SIZE_MAX};
    ls_bench given = {0};
    bool chosen[LS_COUNT(benchmarks)] = {0};
    ls_words names = {0};
    int status = LS_EXIT_OK;
    if (ls_options_parse(&usage, argc, argv, &given, &names, &status)) {
        for (size_t i = 0; i < names.count; i++)
            if (!choose(names.at[i], chosen))
                status = LS_EXIT_USAGE;
        for (size_t i = 0; i < LS_COUNT(benchmarks) && status != LS_EXIT_USAGE; i++)
            if ((chosen[i] || names.count == 0) && !run(&benchmarks[i], given))
                status = LS_EXIT_FAILED;
    }
    ls_words_free(&names);
    return status;
}
