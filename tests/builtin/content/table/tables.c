#include "tables.h"

#include "base/memory.h"
#include "builtin/content/table/table.h"

const char *ls_test_table(const char *path, ls_bytes bytes)
{
    static const ls_column columns[] = {
        {"id", "交互物ID"},     {"name", "交互物名字|名字"},
        {"radius", "交互半径"}, {"vanishes", "交互后是否消失"},
        {"note", "备注"},
    };
    static ls_buffer out;
    ls_buffer_clear(&out);
    ls_faults faults = {0};
    ls_document *table = ls_table_parse(path, bytes, NULL, columns, LS_COUNT(columns), &faults);
    for (uint32_t i = 0; table && i < table->root.count; i++) {
        const ls_node *row = &table->root.items[i];
        ls_print(&out, "%d|", ls_as_int(ls_member(row, "id"), 1, 999999, 0));
        ls_print(&out, "%s|", ls_as_text(ls_member(row, "name"), "-"));
        ls_print(&out, "%g|", ls_as_number(ls_member(row, "radius"), 0, 5000, 2));
        ls_print(&out, "%d\n", ls_as_bool(ls_member(row, "vanishes"), true));
    }
    ls_faults_print(&faults, &out);
    ls_faults_free(&faults);
    ls_document_free(table);
    return ls_buffer_text(&out);
}
