#include "builtin/content/table/grid.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "builtin/content/table/table.h"

void ls_grid_fail(ls_grid *grid, uint32_t line, const char *format, ...)
{
    if (grid->failed)
        return;
    grid->failed = true;
    ls_buffer text = {0};
    va_list args;
    va_start(args, format);
    ls_vprint(&text, format, args);
    va_end(args);
    ls_fault(&(ls_node){.document = grid->document, .line = line}, "%s", ls_buffer_text(&text));
    ls_buffer_free(&text);
}

void ls_grid_add_sheet(ls_grid *grid, const char *name, bool hidden)
{
    grid->sheets = ls_grow(grid->sheets, &grid->capacity, grid->count + 1, sizeof *grid->sheets);
    grid->sheets[grid->count++] = (ls_sheet){name, hidden};
}

const char *ls_grid_text(ls_grid *grid, uint32_t line, ls_bytes text)
{
    if (text.size > LS_MAX_CELL_BYTES)
        ls_grid_fail(grid, line, "a cell is longer than the limit of %d KiB; shorten it",
                     LS_MAX_CELL_BYTES >> 10);
    text = ls_trimmed(text);
    return text.size == 0 || grid->failed ? "" : ls_document_text(grid->document, text);
}

static bool has_room_for_cell(ls_grid *grid, uint32_t line)
{
    if (++grid->cell_count > LS_MAX_FILE_VALUES)
        ls_grid_fail(grid, line, "more cells than the limit of %d; split the file",
                     LS_MAX_FILE_VALUES);
    return !grid->failed;
}

void ls_grid_add_cell(ls_grid *grid, uint32_t line, uint32_t column, ls_node_kind kind,
                      const char *text)
{
    if (*text == '\0')
        return;
    if (column > LS_MAX_TABLE_COLUMNS)
        ls_grid_fail(grid, line, "more columns than the limit of %d; remove some",
                     LS_MAX_TABLE_COLUMNS);
    if (!has_room_for_cell(grid, line))
        return;
    grid->open_row =
        ls_grow(grid->open_row, &grid->open_capacity, grid->open_count + 1, sizeof(ls_node));
    grid->open_row[grid->open_count++] =
        (ls_node){grid->document, "the cell", text, .line = line, .column = column, .kind = kind};
}

void ls_grid_end_row(ls_grid *grid, uint32_t width)
{
    size_t count = grid->open_count;
    grid->open_count = 0;
    ls_sheet *sheet = &grid->sheets[grid->count - 1];
    if (count > 0 && sheet->count == LS_MAX_TABLE_ROWS)
        ls_grid_fail(grid, grid->open_row->line, "more rows than the limit of %d; split the file",
                     LS_MAX_TABLE_ROWS);
    if (count == 0 || grid->failed)
        return;
    ls_node *cells = ls_document_alloc(grid->document, count, sizeof *cells);
    memcpy(cells, grid->open_row, count * sizeof *cells);
    sheet->rows = ls_grow(sheet->rows, &sheet->capacity, sheet->count + 1, sizeof *sheet->rows);
    sheet->rows[sheet->count++] = (ls_grid_row){cells, (uint32_t)count, cells->line, width};
}

/* A value that a row gets from a merged cell above it. */
typedef struct filling {
    ls_grid_row *row;
    const ls_node *cell;
} filling;

static int compare_numbers(uint32_t a, uint32_t b)
{
    return (a > b) - (a < b);
}

static int by_line(const void *left, const void *right)
{
    return compare_numbers(((const ls_grid_row *)left)->line, ((const ls_grid_row *)right)->line);
}

static int by_column(const void *left, const void *right)
{
    return compare_numbers(((const ls_node *)left)->column, ((const ls_node *)right)->column);
}

static int by_row_and_column(const void *left, const void *right)
{
    const filling *a = left, *b = right;
    return a->row != b->row ? (a->row > b->row) - (a->row < b->row) : by_column(a->cell, b->cell);
}

/* A spreadsheet may keep a value under a merged cell, where nobody sees it. It is replaced. */
static void fill_row(ls_grid *grid, const filling *first, const filling *end)
{
    ls_grid_row *row = first->row;
    const ls_node *own = row->cells, *own_end = own + row->count;
    row->cells = ls_document_alloc(grid->document, row->count + (size_t)(end - first), sizeof *own);
    for (row->count = 0; own < own_end || first < end;) {
        bool takes_own = first == end || (own < own_end && own->column < first->cell->column);
        const ls_node *next = takes_own ? own++ : (first++)->cell;
        if (row->count == 0 || row->cells[row->count - 1].column != next->column)
            row->cells[row->count++] = *next;
    }
}

void ls_grid_fill_merged(ls_grid *grid, const ls_merged_cells *merged, size_t count)
{
    const ls_sheet *sheet = &grid->sheets[grid->count - 1];
    filling *fillings = NULL;
    size_t filled = 0, capacity = 0;
    for (size_t i = 0; i < count && sheet->count > 0; i++) {
        ls_grid_row *row = bsearch(&(ls_grid_row){.line = merged[i].first_line}, sheet->rows,
                                   sheet->count, sizeof *row, by_line);
        const ls_node *cell = row ? bsearch(&(ls_node){.column = merged[i].column}, row->cells,
                                            row->count, sizeof *cell, by_column)
                                  : NULL;
        while (cell && ++row < sheet->rows + sheet->count && row->line <= merged[i].last_line &&
               has_room_for_cell(grid, row->line)) {
            fillings = ls_grow(fillings, &capacity, filled + 1, sizeof *fillings);
            fillings[filled++] = (filling){row, cell};
        }
    }
    if (fillings && !grid->failed) {
        qsort(fillings, filled, sizeof *fillings, by_row_and_column);
        for (size_t first = 0, end = 1; first < filled; end++) {
            if (end == filled || fillings[end].row != fillings[first].row) {
                fill_row(grid, &fillings[first], &fillings[end]);
                first = end;
            }
        }
    }
    free(fillings);
}

void ls_grid_free(ls_grid *grid)
{
    for (size_t i = 0; i < grid->count; i++)
        free(grid->sheets[i].rows);
    free(grid->sheets);
    free(grid->open_row);
    *grid = (ls_grid){0};
}
