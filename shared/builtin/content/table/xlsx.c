/* A workbook is a zip of XML parts. xl/workbook.xml lists the sheets; its relationships say which
 * part holds each, and which hold the strings and the styles that their cells refer to. */
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "builtin/content/table/grid.h"
#include "builtin/content/table/zipped_xml.h"

#define USUAL_STRINGS "xl/sharedStrings.xml"

enum { MAX_STYLES = 1 << 16, MAX_FORMATS = 1024 };

/* What a number looks like on the screen, where that differs from what is stored. */
typedef enum look { PLAIN, PERCENT, DATE } look;

typedef struct sheet_entry {
    const char *name, *id, *part;
    bool hidden;
} sheet_entry;

typedef struct workbook {
    ls_grid *grid;
    zip_t *zip;
    sheet_entry sheets[LS_MAX_SHEETS];
    size_t sheet_count;
    const char *strings_part, *styles_part;
    const char **strings;
    size_t string_count, string_capacity;
    uint8_t format_looks[MAX_FORMATS], style_looks[MAX_STYLES];
    size_t style_count;
    bool in_cell_styles;
    ls_merged_cells *merged; /* of the sheet being read, which lists them last */
    size_t merged_count, merged_capacity;

    /* The string or the cell being read. */
    ls_buffer text;
    bool in_text, in_phonetics, has_formula, has_value;
    uint32_t row, column;
    char type[12];
    look look;
} workbook;

static bool is(const char *a, const char *b)
{
    return *a == *b && strcmp(a, b) == 0;
}

static const char *keep(workbook *book, const char *text)
{
    return ls_grid_text(book->grid, 0, ls_bytes_of_text(text));
}

/* `limit` if `text` is no number below it. */
static size_t index_below(const char *text, size_t limit)
{
    int64_t index;
    return ls_parse_integer(text, 0, (int64_t)limit - 1, &index) ? (size_t)index : limit;
}

static bool workbook_start(void *context, const char *name, const char **attributes)
{
    workbook *book = context;
    if (!is(name, "sheet"))
        return true;
    const char *state = ls_xml_attribute(attributes, "state");
    if (book->sheet_count == LS_MAX_SHEETS)
        ls_grid_fail(book->grid, 0, "more sheets than the limit of %d; split it", LS_MAX_SHEETS);
    else
        book->sheets[book->sheet_count++] = (sheet_entry){
            .name = keep(book, ls_xml_attribute(attributes, "name")),
            .id = keep(book, ls_xml_attribute(attributes, "id")),
            .hidden = *state && !is(state, "visible"),
        };
    return !book->grid->failed;
}

static const char *part_name(workbook *book, const char *target)
{
    char name[256];
    snprintf(name, sizeof name, "%s%s", *target == '/' ? "" : "xl/", target + (*target == '/'));
    return keep(book, name);
}

static bool relationships_start(void *context, const char *name, const char **attributes)
{
    workbook *book = context;
    const char *type = strrchr(ls_xml_attribute(attributes, "Type"), '/');
    const char *target = ls_xml_attribute(attributes, "Target");
    if (!is(name, "Relationship") || !type)
        return true;
    if (is(type, "/sharedStrings") && !book->strings_part)
        book->strings_part = part_name(book, target);
    if (is(type, "/styles") && !book->styles_part)
        book->styles_part = part_name(book, target);
    for (size_t i = 0; i < book->sheet_count && is(type, "/worksheet"); i++) {
        sheet_entry *sheet = &book->sheets[i];
        if (!sheet->part && is(sheet->id, ls_xml_attribute(attributes, "Id"))) {
            sheet->part = part_name(book, target);
            break;
        }
    }
    return true;
}

static look look_of_format(const char *code)
{
    for (; *code; code++) {
        const char *closing = *code == '"'   ? strchr(code + 1, '"')
                              : *code == '[' ? strchr(code, ']')
                                             : NULL;
        if (closing)
            code = closing;
        else if (strchr("\\_*", *code) && code[1])
            code++;
        else if (*code == '%')
            return PERCENT;
        else if (strchr("ydhYDH", *code))
            return DATE;
    }
    return PLAIN;
}

static look look_of_builtin_format(size_t id)
{
    if (id == 9 || id == 10)
        return PERCENT;
    bool date = (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 45 && id <= 47) ||
                (id >= 50 && id <= 58);
    return date ? DATE : PLAIN;
}

static bool styles_start(void *context, const char *name, const char **attributes)
{
    workbook *book = context;
    size_t format = index_below(ls_xml_attribute(attributes, "numFmtId"), MAX_FORMATS);
    if (is(name, "numFmt") && format < MAX_FORMATS && book->style_count == 0)
        book->format_looks[format] =
            (uint8_t)look_of_format(ls_xml_attribute(attributes, "formatCode"));
    if (is(name, "xf") && book->in_cell_styles && book->style_count < MAX_STYLES)
        book->style_looks[book->style_count++] =
            format < MAX_FORMATS ? book->format_looks[format] : PLAIN;
    if (is(name, "cellXfs") || is(name, "cellStyleXfs"))
        book->in_cell_styles = is(name, "cellXfs");
    return true;
}

/* The text gathered so far, as a CSV file would give it. Control characters are written _x000D_,
 * and an underscore that would look like one of them _x005F_. */
static const char *take_text(workbook *book)
{
    const char *from = ls_buffer_text(&book->text);
    size_t size = 0;
    while (*from) {
        char byte = *from++;
        if (byte == '_' && strncmp(from, "x00", 3) == 0 && from[3] >= '0' && from[3] <= '7' &&
            strspn(from + 4, "0123456789ABCDEFabcdef") == 1 && from[5] == '_') {
            byte = (char)strtol(from + 3, NULL, 16);
            from += 6;
        }
        if (byte != '\0' && !(byte == '\r' && *from == '\n'))
            book->text.data[size++] = (uint8_t)(byte == '\r' ? '\n' : byte);
    }
    return ls_grid_text(book->grid, book->row, (ls_bytes){book->text.data, size});
}

/* Rich text is a <t> for each run. Those inside <rPh> only say how it is pronounced. */
static void follow_text(workbook *book, const char *name, bool start)
{
    if (is(name, "rPh"))
        book->in_phonetics = start;
    book->in_text = start && !book->in_phonetics && (is(name, "t") || is(name, "v"));
}

static bool gather_text(void *context, ls_bytes text)
{
    workbook *book = context;
    if (book->in_text && book->text.size <= LS_MAX_CELL_BYTES)
        ls_write(&book->text, text.data, text.size);
    return true;
}

static bool strings_start(void *context, const char *name, const char **attributes)
{
    (void)attributes;
    follow_text(context, name, true);
    return true;
}

static bool strings_end(void *context, const char *name)
{
    workbook *book = context;
    follow_text(book, name, false);
    if (!is(name, "si"))
        return true;
    if (book->string_count == LS_MAX_FILE_VALUES)
        ls_grid_fail(book->grid, 0, "more strings than the limit of %d; split the file",
                     LS_MAX_FILE_VALUES);
    book->strings =
        ls_grow(book->strings, &book->string_capacity, book->string_count + 1, sizeof(char *));
    book->strings[book->string_count++] = take_text(book);
    ls_buffer_clear(&book->text);
    return !book->grid->failed;
}

/* Reads a cell's name, such as AB12, and gives what follows it. What it lacks is 0. */
static const char *read_reference(const char *at, uint32_t *column, uint32_t *row)
{
    for (*column = 0; *at >= 'A' && *at <= 'Z'; at++)
        *column = LS_MIN(*column * 26 + (uint32_t)(*at - 'A' + 1), UINT16_MAX);
    for (*row = 0; *at >= '0' && *at <= '9'; at++)
        *row = LS_MIN(*row * 10 + (uint32_t)(*at - '0'), INT32_MAX / 10);
    return at;
}

/* "C2:D5". Its value belongs to its first column. */
static void add_merged(workbook *book, const char *range)
{
    ls_merged_cells cells = {0};
    const char *rest = read_reference(range, &cells.column, &cells.first_line);
    read_reference(rest + (*rest == ':'), &(uint32_t){0}, &cells.last_line);
    if (cells.last_line <= cells.first_line)
        return;
    if (book->merged_count == LS_MAX_FILE_VALUES)
        ls_grid_fail(book->grid, 0, "more merged cells than the limit of %d; split the file",
                     LS_MAX_FILE_VALUES);
    book->merged =
        ls_grow(book->merged, &book->merged_capacity, book->merged_count + 1, sizeof cells);
    book->merged[book->merged_count++] = cells;
}

static void start_cell(workbook *book, const char **attributes)
{
    uint32_t column;
    read_reference(ls_xml_attribute(attributes, "r"), &column, &(uint32_t){0});
    if (column && column <= book->column)
        ls_grid_fail(book->grid, book->row, "this row is damaged; save the workbook again");
    book->column = column ? column : book->column + 1;
    ls_text_copy(book->type, sizeof book->type, ls_xml_attribute(attributes, "t"));
    size_t style = index_below(ls_xml_attribute(attributes, "s"), book->style_count);
    book->look = style < book->style_count ? (look)book->style_looks[style] : PLAIN;
    book->has_formula = book->has_value = false;
    ls_buffer_clear(&book->text);
}

static bool sheet_start(void *context, const char *name, const char **attributes)
{
    workbook *book = context;
    follow_text(book, name, true);
    book->has_value |= book->in_text;
    book->has_formula |= is(name, "f");
    if (is(name, "c")) {
        start_cell(book, attributes);
    } else if (is(name, "row")) {
        size_t row = index_below(ls_xml_attribute(attributes, "r"), INT32_MAX);
        book->row = row < INT32_MAX ? (uint32_t)row : book->row + 1;
        book->column = 0;
    } else if (is(name, "mergeCell")) {
        add_merged(book, ls_xml_attribute(attributes, "ref"));
    }
    return !book->grid->failed;
}

/* As a spreadsheet shows it: 1.1 is stored as 1.1000000000000001, and 50% as 0.5. */
static const char *take_number(workbook *book)
{
    if (book->look == PERCENT || book->text.size > 16) {
        double value = strtod(ls_buffer_text(&book->text), NULL);
        ls_buffer_clear(&book->text);
        ls_print(&book->text, book->look == PERCENT ? "%.15g%%" : "%.15g",
                 book->look == PERCENT ? value * 100 : value);
    }
    return take_text(book);
}

static void end_cell(workbook *book)
{
    const char *type = book->type, *value = ls_buffer_text(&book->text), *text = NULL;
    const char *fault = NULL;
    bool number = !*type || is(type, "n");
    if (book->has_formula && (number ? !*value : !book->has_value)) {
        fault = "a formula with no stored result; open the workbook in a spreadsheet and save it";
    } else if (!*value) {
        return;
    } else if (is(type, "e")) {
        fault = "a formula that failed; correct it";
    } else if (is(type, "d") || (number && book->look == DATE)) {
        fault = "a date or a time; format the cell as a number or as text, and type it again";
    } else if (is(type, "s")) {
        size_t index = index_below(value, book->string_count);
        text = index < book->string_count ? book->strings[index] : NULL;
        fault = "a string that the workbook lacks; save it again";
    } else if (is(type, "b")) {
        text = is(value, "0") || is(value, "false") ? "FALSE" : "TRUE";
    } else {
        text = number ? take_number(book) : take_text(book);
    }
    ls_grid_add_cell(book->grid, book->row, book->column, text ? LS_NODE_CELL : LS_NODE_NULL,
                     text ? text : fault);
}

static bool sheet_end(void *context, const char *name)
{
    workbook *book = context;
    follow_text(book, name, false);
    if (is(name, "c"))
        end_cell(book);
    else if (is(name, "row"))
        ls_grid_end_row(book->grid, 0);
    return !book->grid->failed;
}

static void read_part(workbook *book, const char *part, ls_xml_handlers handlers)
{
    ls_error error;
    if (part && !book->grid->failed && !ls_zip_read_xml(book->zip, part, &handlers, book, &error))
        ls_grid_fail(book->grid, 0, "%s", error.text);
}

/* Sheets that share a part would get round the limit on what is unpacked. */
static bool part_is_read_already(const workbook *book, const sheet_entry *sheet)
{
    for (const sheet_entry *earlier = book->sheets; earlier < sheet; earlier++)
        if (earlier->part && ls_text_same(earlier->part, sheet->part))
            return true;
    return false;
}

static void read_workbook(workbook *book)
{
    for (size_t id = 0; id < MAX_FORMATS; id++)
        book->format_looks[id] = (uint8_t)look_of_builtin_format(id);
    read_part(book, "xl/workbook.xml", (ls_xml_handlers){workbook_start});
    read_part(book, "xl/_rels/workbook.xml.rels", (ls_xml_handlers){relationships_start});
    /* Some scripts write the strings in their usual place, and no relationship to them. */
    if (!book->strings_part && zip_name_locate(book->zip, USUAL_STRINGS, 0) >= 0)
        book->strings_part = USUAL_STRINGS;
    read_part(book, book->styles_part, (ls_xml_handlers){styles_start});
    read_part(book, book->strings_part, (ls_xml_handlers){strings_start, strings_end, gather_text});
    for (const sheet_entry *sheet = book->sheets; sheet < book->sheets + book->sheet_count;
         sheet++) {
        if (!sheet->part || part_is_read_already(book, sheet))
            continue;
        book->row = 0;
        ls_grid_add_sheet(book->grid, sheet->name, sheet->hidden);
        read_part(book, sheet->part, (ls_xml_handlers){sheet_start, sheet_end, gather_text});
        ls_grid_fill_merged(book->grid, book->merged, book->merged_count);
        book->merged_count = 0;
    }
}

bool ls_grid_read_xlsx(ls_grid *grid, ls_bytes bytes)
{
    ls_error error;
    workbook *book = ls_alloc(1, sizeof *book);
    book->grid = grid;
    book->zip = ls_zip_open(bytes, &error);
    if (book->zip) {
        read_workbook(book);
        zip_discard(book->zip);
    } else {
        ls_grid_fail(grid, 0, "%s", error.text);
    }
    ls_buffer_free(&book->text);
    free(book->strings);
    free(book->merged);
    free(book);
    return !grid->failed;
}
