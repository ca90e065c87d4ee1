#include "bench/bench.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/options.h"
#include "base/text.h"
#include "subcommand.h"

struct ls_bench {
    bool json;
    ls_bench_load load;
    ls_buffer out;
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
    char number[32] = "";
    if (isfinite(value))
        snprintf(number, sizeof number, "%.*f", fabs(value) < 1000 && value != trunc(value) ? 2 : 0,
                 value);
    if (bench->json)
        ls_json_raw(&bench->out, key, ls_bytes_of_text(number));
    else
        ls_print(&bench->out, "  %-26s %10s  %s\n", key, number, meaning);
}

static bool run(const benchmark *row, ls_bench bench)
{
    bool json = bench.json;
    if (json) {
        ls_json_object(&bench.out, NULL);
        ls_json_string(&bench.out, "benchmark", row->name);
    } else {
        ls_print(&bench.out, "%s: %s\n", row->name, row->help);
    }
    ls_error error = {0};
    bool measured = row->run(&bench, &error);
    if (json) {
        ls_json_bool(&bench.out, "ok", measured);
        ls_json_end_object(&bench.out);
        ls_print(&bench.out, "\n");
    }
    fputs(ls_buffer_text(&bench.out), stdout);
    fflush(stdout);
    if (!measured)
        ls_complain("lockstep bench: %s: %s", row->name, error.text);
    ls_buffer_free(&bench.out);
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
