/* Reading a table costs in proportion to its rows. */
#include "builtin/content/table/table.h"

#include <stdio.h>

#include "bench/bench.h"

enum { COLUMNS = 42, FEW_ROWS = 5000, MANY_ROWS = 50000 };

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

bool ls_bench_table(ls_bench *bench, ls_error *error)
{
    double few, many;
    if (!time_reading(FEW_ROWS, &few, error) || !time_reading(MANY_ROWS, &many, error))
        return false;
    ls_bench_report(bench, "read_ms", many * 1e3, "50,000 rows of 42 full cells, from CSV");
    ls_bench_report(bench, "ratio", many / few, "against 5,000 rows");
    return true;
}
