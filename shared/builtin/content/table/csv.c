/* libcsv counts no lines, so it is fed one at a time. */
#include <csv.h>
#include <string.h>

#include "base/memory.h"
#include "builtin/content/table/grid.h"

typedef struct reading {
    ls_grid *grid;
    uint32_t row_line; /* where the open row began; 0 between rows */
    uint32_t column;
} reading;

static void on_cell(void *text, size_t size, void *context)
{
    reading *in = context;
    ls_grid_add_cell(in->grid, in->row_line, ++in->column, LS_NODE_CELL,
                     ls_grid_text(in->grid, in->row_line, (ls_bytes){text, size}));
}

static void on_row(int terminator, void *context)
{
    (void)terminator;
    reading *in = context;
    ls_grid_end_row(in->grid, in->column);
    in->row_line = in->column = 0;
}

bool ls_grid_read_csv(ls_grid *grid, ls_bytes text, char delimiter)
{
    enum { STRICT = CSV_REPALL_NL | CSV_STRICT | CSV_STRICT_FINI };
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, (unsigned char)delimiter);
    csv_set_blk_size(&parser, LS_MAX_CELL_BYTES);
    ls_grid_add_sheet(grid, "", false);

    reading in = {grid};
    bool parsed = true;
    for (uint32_t line = 1; text.size > 0 && parsed && !grid->failed; line++) {
        const uint8_t *end = memchr(text.data, '\n', LS_MIN(text.size, LS_MAX_CELL_BYTES));
        size_t size = end ? (size_t)(end + 1 - text.data) : LS_MIN(text.size, LS_MAX_CELL_BYTES);
        /* A stray quote, as in 5" nail, is harmless until a cell runs on to further lines: then
         * it would swallow their rows. */
        csv_set_opts(&parser, in.row_line ? STRICT : CSV_REPALL_NL);
        in.row_line = in.row_line ? in.row_line : line;
        parsed = csv_parse(&parser, text.data, size, on_cell, on_row, &in) == size;
        if (csv_get_buffer_size(&parser) > LS_MAX_CELL_BYTES)
            ls_grid_fail(
                grid, in.row_line,
                "a cell is longer than the limit of %d KiB; shorten it, or close its quote",
                LS_MAX_CELL_BYTES >> 10);
        text = (ls_bytes){text.data + size, text.size - size};
        line -= !end;
    }
    csv_set_opts(&parser, STRICT);
    if (!parsed || csv_fini(&parser, on_cell, on_row, &in) != 0)
        ls_grid_fail(grid, in.row_line,
                     "a quote in this row is not closed; close it, and write a quote inside a "
                     "quoted cell as \"\"");
    csv_free(&parser);
    return !grid->failed;
}
