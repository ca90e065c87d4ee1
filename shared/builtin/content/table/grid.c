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

void ls_grid_add_cell(ls_grid *grid, uint32_t line, uint32_t column, ls_node_kind kind,
                      const char *text)
{
    if (*text == '\0')
        return;
    if (column > LS_MAX_TABLE_COLUMNS)
        ls_grid_fail(grid, line, "more columns than the limit of %d; remove some",
                     LS_MAX_TABLE_COLUMNS);
    if (++grid->cell_count > LS_MAX_FILE_VALUES)
        ls_grid_fail(grid, line, "more cells than the limit of %d; split the file",
                     LS_MAX_FILE_VALUES);
    if (grid->failed)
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
    sheet->rows[sheet->count++] = (ls_grid_row){cells, (uint32_t)count, width};
}

void ls_grid_free(ls_grid *grid)
{
    for (size_t i = 0; i < grid->count; i++)
        free(grid->sheets[i].rows);
    free(grid->sheets);
    free(grid->open_row);
    *grid = (ls_grid){0};
}
