#include "builtin/content/table/columns.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

/* A name in lower case, with no spaces, underscores or hyphens, and no full-width letters. One
 * that does not fit is "". */
typedef struct folded {
    char text[96];
} folded;

typedef struct ls_column_name {
    folded folded; /* first, so that a name can be compared as a string */
    char written[96];
    int column;
} column_name;

static folded fold(const char *name)
{
    folded out = {0};
    ls_bytes rest = {(const uint8_t *)name, strnlen(name, 4 * sizeof out.text)};
    for (size_t size = 0; (rest = ls_trimmed(rest)).size > 0;) {
        uint32_t character = rest.data[0];
        size_t length = character < 0x80 ? 1 : ls_utf8_decode(rest, &character);
        if (length == 0 || size + length >= sizeof out.text)
            return (folded){0};
        if (character > 0xff00 && character <= 0xff5e)
            character -= 0xff00 - ' ';
        if (character >= 0x80) {
            memcpy(out.text + size, rest.data, length);
            size += length;
        } else if (character != '_' && character != '-') {
            bool upper = character >= 'A' && character <= 'Z';
            out.text[size++] = (char)(upper ? character + 'a' - 'A' : character);
        }
        rest = (ls_bytes){rest.data + length, rest.size - length};
    }
    return out;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

static void add_names(ls_columns *columns, size_t *capacity, const char *names, size_t column)
{
    while (names && *names) {
        size_t length = strcspn(names, "|");
        columns->names =
            ls_grow(columns->names, capacity, columns->name_count + 1, sizeof(column_name));
        column_name *name = &columns->names[columns->name_count++];
        ls_text_copy(name->written, LS_MIN(length + 1, sizeof name->written), names);
        name->folded = fold(name->written);
        name->column = (int)column;
        names += length + (names[length] == '|');
    }
}

ls_columns ls_columns_of(const ls_column *columns, size_t count)
{
    ls_columns known = {columns, count};
    size_t capacity = 0;
    for (size_t i = 0; i < count; i++) {
        add_names(&known, &capacity, columns[i].key, i);
        add_names(&known, &capacity, columns[i].headers, i);
    }
    if (known.names)
        qsort(known.names, known.name_count, sizeof(column_name), compare_names);
    return known;
}

void ls_columns_free(ls_columns *columns)
{
    free(columns->names);
    *columns = (ls_columns){0};
}

int ls_columns_find(const ls_columns *columns, const char *header)
{
    folded wanted = fold(header);
    const column_name *name = bsearch(wanted.text, columns->names, columns->name_count,
                                      sizeof(column_name), compare_names);
    return name ? name->column : LS_NO_COLUMN;
}

const char *ls_columns_nearest(const ls_columns *columns, const char *header)
{
    folded wanted = fold(header);
    ls_nearest nearest = {.wanted = wanted.text};
    const char *written = NULL;
    for (const column_name *name = columns->names; name < columns->names + columns->name_count;
         name++) {
        ls_nearest_offer(&nearest, name->folded.text);
        if (nearest.best == name->folded.text)
            written = name->written;
    }
    return written;
}

static bool cut_ending(char *text, const char *ending)
{
    size_t length = strlen(text), cut = strlen(ending);
    if (length < cut || strcmp(text + length - cut, ending) != 0)
        return false;
    text[length - cut] = '\0';
    return true;
}

bool ls_is_type_name(const char *text)
{
    static const char *const types[] = {
        "int",  "uint",   "integer", "long", "short", "byte",    "float", "double", "number",
        "num",  "string", "str",     "text", "bool",  "boolean", "整",    "整数",   "数字",
        "数值", "浮点",   "浮点数",  "小数", "字符",  "字符串",  "文本",  "布尔",   "布尔值",
    };
    folded name = fold(text);
    name.text[strcspn(name.text, "0123456789?!#&([")] = '\0';
    if (!cut_ending(name.text, "类型"))
        cut_ending(name.text, "型");
    for (size_t i = 0; i < LS_COUNT(types); i++)
        if (strcmp(name.text, types[i]) == 0)
            return true;
    return false;
}

bool ls_is_id_caption(const char *text)
{
    static const char *const endings[] = {"id", "编号", "序号", "主键", "名", "名字", "名称"};
    folded name = fold(text);
    for (size_t i = 0; i < LS_COUNT(endings); i++)
        if (cut_ending(name.text, endings[i]))
            return true;
    return false;
}
