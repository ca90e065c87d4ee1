/* Reading a table costs in proportion to its rows. */
#include "builtin/content/table/table.h"

#include <malloc.h>
#include <stdio.h>

#include "bench/bench.h"
#include "bench/scratch.h"

enum { COLUMNS = 42, FEW_ROWS = 5000, MANY_ROWS = 50000, FIRST_ID = 100000, ROUNDS = 5 };

static bool time_reading(uint32_t rows, double *seconds, ls_error *error)
{
    char keys[COLUMNS][24];
    ls_column columns[COLUMNS];
    ls_buffer csv = {0};
    for (int i = 0; i < COLUMNS; i++) {
        snprintf(keys[i], sizeof keys[i], "column%d", i);
        columns[i] = (ls_column){keys[i]};
        ls_print(&csv, "%s%c", keys[i], i + 1 < COLUMNS ? ',' : '\n');
    }
    for (uint32_t row = 0; row < rows; row++)
        for (int i = 0; i < COLUMNS; i++)
            ls_print(&csv, "%u%c", (unsigned)row, i + 1 < COLUMNS ? ',' : '\n');

    ls_faults faults = {0};
    double start = ls_bench_cpu_seconds();
    ls_document *table =
        ls_table_parse("bench.csv", ls_buffer_bytes(&csv), NULL, columns, COLUMNS, &faults);
    *seconds = ls_bench_cpu_seconds() - start;
    bool whole = table && table->root.count == rows;
    ls_document_free(table);
    ls_faults_free(&faults);
    ls_buffer_free(&csv);
    return whole || LS_FAIL(error, "the table did not read back");
}

static void write_interactables(FILE *file, const void *rows)
{
    fputs("id,name,model,level,radius,item,reward,player_animation,summon,note\n", file);
    for (unsigned row = 0; row < *(const uint32_t *)rows; row++)
        fprintf(file, "%u,Chest %u,model%u,%u,2.5,3,2,open,%u,Behind door %u\n", FIRST_ID + row,
                row, row, row % 50, FIRST_ID + row / 2, row);
}

static bool time_compiling(uint32_t rows, double *seconds, ls_error *error)
{
    const ls_scratch_file files[] = {{"interactables.csv", write_interactables, &rows}, {0}};
    ls_buffer pack = {0};
    bool compiled = ls_scratch_compile(files, &pack, seconds, error);
    ls_buffer_free(&pack);
    return compiled;
}

/* Gives the best of a few rounds, which other processes disturbed least. */
static bool best_time(bool (*time)(uint32_t rows, double *seconds, ls_error *error), uint32_t rows,
                      double *best, ls_error *error)
{
    for (int round = 0; round < ROUNDS; round++) {
        double seconds;
        malloc_trim(0); /* or only the small table would find its pages mapped already */
        if (!time(rows, &seconds, error))
            return false;
        *best = round == 0 || seconds < *best ? seconds : *best;
    }
    return true;
}

bool ls_bench_table(ls_bench *bench, ls_error *error)
{
    double few, many, few_compiled, many_compiled;
    if (!best_time(time_reading, FEW_ROWS, &few, error) ||
        !best_time(time_reading, MANY_ROWS, &many, error) ||
        !best_time(time_compiling, FEW_ROWS, &few_compiled, error) ||
        !best_time(time_compiling, MANY_ROWS, &many_compiled, error))
        return false;
    ls_bench_report(bench, "read_ms", many * 1e3, "50,000 rows of 42 full cells, from CSV");
    ls_bench_report(bench, "ratio", many / few, "against 5,000 rows");
    ls_bench_report(bench, "compile_ms", many_compiled * 1e3,
                    "50,000 interactables, from CSV to a pack");
    ls_bench_report(bench, "compile_ratio", many_compiled / few_compiled, "against 5,000");
    return true;
}
