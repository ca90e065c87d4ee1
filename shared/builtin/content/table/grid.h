/* The cells of a CSV file or a workbook, before anything is known of what they mean. Empty cells
 * and empty rows take no room, so cost follows what is written, not how far it is spread. */
#pragma once

#include "document/document.h"

enum { LS_MAX_CELL_BYTES = 128 << 10, LS_MAX_SHEETS = 256 };

typedef struct ls_grid_row {
    /* Left to right, trimmed, never empty. One that has no value, such as a formula that failed,
     * is LS_NODE_NULL, and its text says what it is and the way out. */
    ls_node *cells;
    uint32_t count;
    uint32_t line;  /* a cell that is merged with one above has that one's */
    uint32_t width; /* how many cells a CSV line has, empty ones too; 0 in a workbook */
} ls_grid_row;

typedef struct ls_sheet {
    const char *name;
    bool hidden;
    ls_grid_row *rows;
    size_t count, capacity;
} ls_sheet;

/* Set `document`, which gets the cells and the faults, and zero the rest. */
typedef struct ls_grid {
    ls_document *document;
    ls_sheet *sheets;
    size_t count, capacity;
    ls_node *open_row;
    size_t open_count, open_capacity;
    size_t cell_count;
    bool failed; /* reported already; all that is added from then on is dropped */
} ls_grid;

/* `text` is what ls_decode_file gives. */
bool ls_grid_read_csv(ls_grid *grid, ls_bytes text, char delimiter);
bool ls_grid_read_xlsx(ls_grid *grid, ls_bytes bytes);
void ls_grid_free(ls_grid *grid);

/* For those two readers. */

/* Reports the fault that ends the reading, unless one has already. */
LS_PRINTF(3) void ls_grid_fail(ls_grid *grid, uint32_t line, const char *format, ...);
void ls_grid_add_sheet(ls_grid *grid, const char *name, bool hidden);
/* A trimmed copy, which lasts as long as the document. */
const char *ls_grid_text(ls_grid *grid, uint32_t line, ls_bytes text);
/* Adds a cell to the right of the open row's others, unless its text is empty. */
void ls_grid_add_cell(ls_grid *grid, uint32_t line, uint32_t column, ls_node_kind kind,
                      const char *text);
void ls_grid_end_row(ls_grid *grid, uint32_t width);

/* Cells that are merged down one column. */
typedef struct ls_merged_cells {
    uint32_t column, first_line, last_line;
} ls_merged_cells;

/* Gives each one's value to the other rows of the last sheet that it covers, unless they are empty.
 */
void ls_grid_fill_merged(ls_grid *grid, const ls_merged_cells *merged, size_t count);
