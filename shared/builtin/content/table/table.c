/* From a grid of cells, or from JSON, to rows under their columns' keys. The header is the first
 * row that names the first column; what stands above it is a title. */
#include "builtin/content/table/table.h"

#include <string.h>

#include "base/memory.h"
#include "builtin/content/table/columns.h"
#include "builtin/content/table/grid.h"
#include "document/encoding.h"
#include "document/values.h"

enum { MAX_TITLE_ROWS = 100, SAMPLE_BYTES = 64 << 10 };

typedef struct table {
    ls_document *document;
    ls_columns columns;
    ls_node *rows;
    uint32_t row_count, rows_before_sheet;

    /* By a cell's column in the sheet, or in JSON by the order in which keys first appear. */
    struct place {
        const char *header; /* NULL if nothing stands above it */
        int column;
        bool warned;
    } places[LS_MAX_TABLE_COLUMNS + 1];
    uint32_t id_place, width;
} table;

typedef struct header {
    const ls_grid_row *row; /* NULL if there is none */
    uint32_t known;         /* how many of its cells name a column */
    bool names_more;        /* than the first column */
} header;

bool ls_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && ls_text_same(dot, extension);
}

static bool is_workbook(const char *path)
{
    return ls_has_extension(path, ".xlsx") || ls_has_extension(path, ".xlsm");
}

bool ls_is_table_file(const char *path)
{
    return ls_has_extension(path, ".json") || ls_has_extension(path, ".csv") ||
           ls_has_extension(path, ".tsv") || is_workbook(path);
}

/* Luban marks its rows of names, types and comments with ## in the first cell. */
static bool is_marked(const ls_grid_row *row)
{
    const char *first = row->cells[0].text;
    return first[0] == '#' && (first[1] == '#' || (first[1] == ' ' && row->count == 1));
}

static header find_header(const ls_columns *columns, const ls_sheet *sheet)
{
    header found = {0};
    for (size_t at = 0; at < LS_MIN(sheet->count, MAX_TITLE_ROWS); at++) {
        header here = {&sheet->rows[at]};
        if (found.row && !is_marked(here.row))
            break;
        bool names_id = false;
        for (uint32_t i = 0; i < here.row->count; i++) {
            int column = ls_columns_find(columns, here.row->cells[i].text);
            here.known += column != LS_NO_COLUMN;
            here.names_more |= column > 0;
            names_id |= column == 0;
        }
        if (names_id && ls_text_same(here.row->cells[0].text, "##var"))
            return here;
        if (names_id && !found.row)
            found = here;
    }
    return found;
}

static void warn_of_unknown(table *in, const ls_node *place, const char *name)
{
    if (*name == '#' || strcmp(name, "$schema") == 0 || strcmp(name, "note") == 0)
        return;
    const char *nearest = ls_columns_nearest(&in->columns, name);
    if (nearest)
        ls_warn(place, "unknown column '%.80s' is ignored; did you mean '%s'?", name, nearest);
    else
        ls_warn(place, "unknown column '%.80s' is ignored; start its name with # if it is a note",
                name);
}

/* Lets faults name a column as the designer did. */
static void note_caption(table *in, int column, const char *written)
{
    ls_document *document = in->document;
    if (column == LS_NO_COLUMN || ls_text_same(written, in->columns.at[column].key))
        return;
    if (!document->captions)
        document->captions =
            ls_document_alloc(document, in->columns.count, sizeof(ls_column_caption));
    const char *key = in->columns.at[column].key;
    for (size_t i = 0; i < document->caption_count; i++)
        if (document->captions[i].key == key)
            return;
    document->captions[document->caption_count++] = (ls_column_caption){key, written};
}

/* A second header may name what the first did not, but must not contradict it. */
static void take_header(table *in, const ls_grid_row *row)
{
    in->width = LS_MAX(in->width, row->width);
    for (const ls_node *cell = row->cells; cell < row->cells + row->count; cell++) {
        struct place *place = &in->places[cell->column];
        int column = ls_columns_find(&in->columns, cell->text);
        if (!place->header)
            *place = (struct place){cell->text, LS_NO_COLUMN};
        if (column == LS_NO_COLUMN || column == place->column)
            continue;
        const struct place *twin = in->places;
        while (twin < in->places + LS_COUNT(in->places) &&
               !(twin->header && twin->column == column))
            twin++;
        if (place->column != LS_NO_COLUMN)
            ls_fault(cell, "'%s' stands under '%s', which is another column; make them agree",
                     cell->text, place->header);
        else if (twin < in->places + LS_COUNT(in->places))
            ls_fault(cell, "'%s' repeats the column '%s'; keep one", cell->text, twin->header);
        else
            *place = (struct place){cell->text, column};
        note_caption(in, place->column, place->header);
        place->warned = true;
        if (place->column == 0)
            in->id_place = cell->column;
    }
}

static const char *id_text(const table *in, const ls_grid_row *row)
{
    for (uint32_t i = 0; i < row->count; i++)
        if (row->cells[i].column == in->id_place)
            return row->cells[i].text;
    return "";
}

static bool has_number(const ls_grid_row *row)
{
    for (const ls_node *cell = row->cells; cell < row->cells + row->count; cell++) {
        const char *text = ls_plain_digits(cell);
        if (text[strspn(text, "0123456789+-.,")] == '\0' && strpbrk(text, "0123456789"))
            return true;
    }
    return false;
}

/* Takes in a row that is no data: a comment, a further header or, before the data, its types. */
static bool describes_columns(table *in, const ls_grid_row *row)
{
    if (is_marked(row))
        return true;
    if (has_number(row))
        return false;
    const char *id = id_text(in, row);
    bool first = in->row_count == in->rows_before_sheet;
    if (ls_columns_find(&in->columns, id) == 0 ||
        (first && row->count > 1 && ls_is_id_caption(id))) {
        take_header(in, row);
        return true;
    }
    return first && ls_is_type_name(*id ? id : row->cells[0].text);
}

/* `number` is a JSON row's, and else 0. */
static void add_row(table *in, uint32_t line, uint32_t number, const ls_node *cells, uint32_t count)
{
    const char *id = in->columns.at[0].key;
    ls_node row = {in->document, "the row", "", cells, count, line, number, LS_NODE_OBJECT};
    if (ls_member(&row, id))
        in->rows[in->row_count++] = row;
    else if (count > 1 || (count == 1 && strcmp(cells->key, "note") != 0))
        ls_fault(&row, "this row has no %s; give it one, or delete the row", id);
}

static void add_grid_row(table *in, const ls_grid_row *row)
{
    uint32_t kept = 0;
    bool has_own_value = false;
    for (uint32_t i = 0; i < row->count; i++) {
        ls_node cell = row->cells[i];
        struct place *place = &in->places[cell.column];
        if (row->width && cell.column > in->width) {
            ls_fault(&cell,
                     "'%.80s' is beyond the last column; put quotes round a cell that "
                     "holds the separator, or give this column a header",
                     cell.text);
            return;
        }
        if (!place->header && !place->warned)
            ls_warn(&cell, "this column has no header, so '%.80s' and what is below it are ignored",
                    cell.text);
        place->warned |= !place->header;
        if (!place->header || place->column == LS_NO_COLUMN)
            continue;
        cell.key = in->columns.at[place->column].key;
        has_own_value |= cell.line == row->line && strcmp(cell.key, "note") != 0;
        if (cell.kind == LS_NODE_CELL)
            row->cells[kept++] = cell;
        else if (strcmp(cell.key, "note") != 0)
            ls_fault(&cell, "%s is %s", cell.key, cell.text);
    }
    /* With only what merged cells give it, a row is the lower part of the one above. */
    if (has_own_value)
        add_row(in, row->line, 0, row->cells, kept);
}

static void read_sheet(table *in, const ls_sheet *sheet, const ls_grid_row *head)
{
    memset(in->places, 0, sizeof in->places);
    in->rows_before_sheet = in->row_count;
    take_header(in, head);
    for (const ls_grid_row *row = head + 1; row < sheet->rows + sheet->count; row++)
        if (!describes_columns(in, row))
            add_grid_row(in, row);
    for (const ls_node *cell = head->cells; cell < head->cells + head->count; cell++)
        if (!in->places[cell->column].warned)
            warn_of_unknown(in, cell, cell->text);
}

static bool is_named_as_file(const ls_sheet *sheet, const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    char stem[128];
    ls_text_copy(stem, LS_MIN(strcspn(name, ".") + 1, sizeof stem), name);
    return ls_text_same(stem, sheet->name);
}

/* Only the sheets of the highest rank are read. */
enum { NAMES_MORE = 1 << 1, VISIBLE = 1 << 2, NAMED_AS_FILE = 1 << 3 };

/* 0 for a sheet with no header. */
static uint32_t rank_of(const table *in, const ls_sheet *sheet)
{
    header head = find_header(&in->columns, sheet);
    if (!head.row)
        return 0;
    return 1U | (head.names_more ? NAMES_MORE : 0U) | (sheet->hidden ? 0U : VISIBLE) |
           (is_named_as_file(sheet, in->document->path) ? NAMED_AS_FILE : 0U);
}

static void warn_of_left_out(const table *in, const ls_sheet *sheet, uint32_t lacks)
{
    ls_warn(&(ls_node){.document = in->document}, "the sheet '%.80s' is ignored, since %s",
            sheet->name,
            lacks & NAMED_AS_FILE ? "another is named as the file; rename that one to read both"
            : lacks & VISIBLE     ? "it is hidden; show it to have it read"
                                  : "its header names only the first column; add the others");
}

/* Its faults then name it. */
static ls_document *set_apart(ls_document *whole, const ls_sheet *sheet)
{
    ls_document *part = ls_document_sheet(whole, sheet->name);
    for (size_t row = 0; row < sheet->count; row++)
        for (uint32_t i = 0; i < sheet->rows[row].count; i++)
            sheet->rows[row].cells[i].document = part;
    return part;
}

/* The one sheet of that rank which has more of the columns than any other, or NULL. */
static const ls_sheet *fullest_sheet(const table *in, const ls_grid *grid, uint32_t rank)
{
    const ls_sheet *fullest = NULL;
    uint32_t most = 0;
    for (const ls_sheet *sheet = grid->sheets; sheet < grid->sheets + grid->count; sheet++) {
        uint32_t known = rank_of(in, sheet) == rank ? find_header(&in->columns, sheet).known : 0;
        if (known >= most)
            fullest = known > most ? sheet : NULL;
        most = LS_MAX(known, most);
    }
    return fullest;
}

static void report_no_header(const table *in, const ls_grid *grid)
{
    const ls_column *id = &in->columns.at[0];
    ls_node place = {.document = in->document, .line = 1};
    if (grid->cell_count == 0)
        ls_fault(&place, "the table is empty; give it a header, or delete the file");
    else if (id->headers)
        ls_fault(&place, "no header names the column '%s' or '%.*s'; add it", id->key,
                 (int)strcspn(id->headers, "|"), id->headers);
    else
        ls_fault(&place, "no header names the column '%s'; add it", id->key);
}

static bool read_grid(table *in, const ls_grid *grid)
{
    uint32_t ranks[LS_MAX_SHEETS], best = 0;
    size_t rows = 0, chosen = 0;
    for (size_t i = 0; i < grid->count; i++) {
        ranks[i] = rank_of(in, &grid->sheets[i]);
        chosen = ranks[i] > best ? 1 : chosen + (ranks[i] == best);
        best = LS_MAX(ranks[i], best);
        rows += grid->sheets[i].count;
    }
    if (best == 0) {
        report_no_header(in, grid);
        return false;
    }
    ls_document *whole = in->document;
    const ls_sheet *fullest = fullest_sheet(in, grid, best);
    in->rows = ls_document_alloc(whole, rows, sizeof *in->rows);
    for (size_t i = 0; i < grid->count; i++) {
        const ls_sheet *sheet = &grid->sheets[i];
        const ls_grid_row *head = find_header(&in->columns, sheet).row;
        if (head && ranks[i] == best) {
            in->document = chosen > 1 ? set_apart(whole, sheet) : whole;
            in->document->lesser = fullest && sheet != fullest;
            read_sheet(in, sheet, head);
            in->document = whole;
        } else if (head) {
            warn_of_left_out(in, sheet, best & ~ranks[i]);
        }
    }
    return true;
}

/* The one under which the start of the file has the best header. */
static char find_delimiter(const ls_columns *columns, ls_bytes text)
{
    char best = ',';
    uint32_t most = 0;
    text.size = LS_MIN(text.size, SAMPLE_BYTES);
    for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
        ls_faults ignored = {0};
        ls_grid trial = {ls_document_new("", &ignored)};
        ls_grid_read_csv(&trial, text, *delimiter);
        uint32_t known = find_header(columns, &trial.sheets[0]).known;
        if (known > most) {
            best = *delimiter;
            most = known;
        }
        ls_document_free(trial.document);
        ls_grid_free(&trial);
        ls_faults_free(&ignored);
    }
    return best;
}

static bool read_csv(table *in, ls_grid *grid, ls_bytes bytes, const char *encoding)
{
    ls_buffer text = {0};
    bool read = ls_decode_file(in->document->path, bytes, encoding, &text, in->document->faults);
    if (read) {
        char delimiter = find_delimiter(&in->columns, ls_buffer_bytes(&text));
        in->document->decimal_commas = delimiter == ';';
        read = ls_grid_read_csv(grid, ls_buffer_bytes(&text), delimiter);
    }
    ls_buffer_free(&text);
    return read;
}

static bool read_cells(table *in, ls_bytes bytes, const char *encoding)
{
    ls_grid grid = {in->document};
    bool workbook = is_workbook(in->document->path) ||
                    (bytes.size >= 4 && memcmp(bytes.data, "PK\3\4", 4) == 0);
    bool read = workbook ? ls_grid_read_xlsx(&grid, bytes) : read_csv(in, &grid, bytes, encoding);
    read = read && read_grid(in, &grid);
    ls_grid_free(&grid);
    return read;
}

/* Rows mostly give their keys in the same order, so the search starts after the last hit. */
static int column_of_member(table *in, const ls_node *member, uint32_t *next)
{
    for (uint32_t i = 0; i < in->width; i++, ++*next) {
        *next = *next < in->width ? *next : 0;
        if (strcmp(in->places[*next].header, member->key) == 0)
            return in->places[(*next)++].column;
    }
    if (in->width == LS_MAX_TABLE_COLUMNS) {
        ls_fault(member, "more columns than the limit of %d; remove some", LS_MAX_TABLE_COLUMNS);
        in->width++;
        return LS_NO_COLUMN;
    }
    int column = ls_columns_find(&in->columns, member->key);
    in->places[in->width++] = (struct place){member->key, column};
    note_caption(in, column, member->key);
    if (column == LS_NO_COLUMN)
        warn_of_unknown(in, member, member->key);
    return column;
}

static void add_json_row(table *in, const ls_node *row, const ls_node **latest_rows)
{
    ls_node *cells = (ls_node *)row->items;
    uint32_t kept = 0, next = 0, count = ls_as_map(row, UINT32_MAX);
    for (uint32_t i = 0; i < count && in->width <= LS_MAX_TABLE_COLUMNS; i++) {
        ls_node cell = cells[i];
        cell.column = row->column;
        int column = column_of_member(in, &cell, &next);
        if (column == LS_NO_COLUMN)
            continue;
        const char *key = in->columns.at[column].key;
        ls_bytes text = ls_trimmed(ls_bytes_of_text(cell.text));
        if ((cell.kind == LS_NODE_ARRAY || cell.kind == LS_NODE_OBJECT) && strcmp(key, "note") != 0)
            ls_fault(&cell, "%s holds several values; give it one", cell.key);
        else if (latest_rows[column] == row && text.size > 0)
            ls_fault(&cell, "'%s' repeats the column '%s'; keep one", cell.key, key);
        else if (text.size > 0) {
            latest_rows[column] = row;
            bool trimmed = text.size < strlen(cell.text);
            cells[kept++] = (ls_node){in->document,
                                      key,
                                      trimmed ? ls_document_text(in->document, text) : cell.text,
                                      .line = cell.line,
                                      .column = cell.column,
                                      .kind = LS_NODE_CELL};
        }
    }
    add_row(in, row->line, row->column, cells, kept);
}

/* A list of rows, or an object round one, which leaves room for a "$schema". */
static const ls_node *list_of_rows(const ls_node *root)
{
    const ls_node *list = root;
    uint32_t lists = 0;
    for (uint32_t i = 0; root->kind == LS_NODE_OBJECT && i < root->count; i++) {
        lists += root->items[i].kind == LS_NODE_ARRAY;
        list = root->items[i].kind == LS_NODE_ARRAY ? &root->items[i] : list;
    }
    if (list->kind == LS_NODE_ARRAY && lists <= 1)
        return list;
    ls_fault(root, "a table is a list of rows; write [{ ... }, { ... }]");
    return NULL;
}

static bool read_json(table *in)
{
    const ls_node *list = list_of_rows(&in->document->root);
    if (!list || ls_as_array(list, LS_MAX_TABLE_ROWS) != list->count)
        return false;
    in->document->json_table = true;
    in->rows = ls_document_alloc(in->document, list->count, sizeof *in->rows);
    const ls_node **latest_rows = ls_alloc(in->columns.count, sizeof(const ls_node *));
    for (uint32_t i = 0; i < list->count && in->width <= LS_MAX_TABLE_COLUMNS; i++) {
        ls_node *row = (ls_node *)&list->items[i];
        row->key = "the row";
        row->column = i + 1;
        add_json_row(in, row, latest_rows);
    }
    free(latest_rows);
    return in->width <= LS_MAX_TABLE_COLUMNS;
}

ls_document *ls_table_parse(const char *path, ls_bytes bytes, const char *encoding,
                            const ls_column *columns, size_t column_count, ls_faults *faults)
{
    bool json = ls_has_extension(path, ".json");
    ls_document *document =
        json ? ls_document_parse_file(path, bytes, faults) : ls_document_new(path, faults);
    if (!document)
        return NULL;
    table in = {document, ls_columns_of(columns, column_count)};
    bool read = json ? read_json(&in) : read_cells(&in, bytes, encoding);
    ls_columns_free(&in.columns);
    if (!read) {
        ls_document_free(document);
        return NULL;
    }
    document->root.kind = LS_NODE_ARRAY;
    document->root.items = in.rows;
    document->root.count = in.row_count;
    return document;
}

ls_document *ls_table_read(const char *path, const char *encoding, const ls_column *columns,
                           size_t column_count, ls_faults *faults)
{
    ls_buffer bytes = {0};
    ls_document *document = NULL;
    if (ls_document_bytes(path, &bytes, faults))
        document =
            ls_table_parse(path, ls_buffer_bytes(&bytes), encoding, columns, column_count, faults);
    ls_buffer_free(&bytes);
    return document;
}
