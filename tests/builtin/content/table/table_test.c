#include "builtin/content/table/table.h"

#include <stdio.h>

#include "base/memory.h"
#include "base/random.h"
#include "builtin/content/table/grid.h"
#include "document/encoding.h"
#include "support/test.h"
#include "tables.h"

#define HEADER "id,name,radius,vanishes\n"
#define DATA "1001,宝箱,1.5,no\n1002,,,\n"
#define VALUES "1001|宝箱|1.5|0\n1002|-|2|1\n"

static const char *table_of(const char *text)
{
    return ls_test_table(*text == '[' || *text == '{' ? "t.json" : "t.csv", ls_bytes_of_text(text));
}

static const char *const same_table[] = {
    HEADER DATA,
    "id,name,radius,vanishes\r\n1001,宝箱,1.5,no\r\n1002",
    "id,name,radius,vanishes\r1001,宝箱,1.5,no\r1002\r",
    "id;name;radius;vanishes\n1001;宝箱;1,5;no\n1002;;;\n",
    "sep=;\nid;name;radius;vanishes\n1001,0;宝箱;1,5;N\n1002;;;y\n",
    "name\tid\tradius\tvanishes\n宝箱\t1001\t1.5\tFALSE\n\t1002\t\t\n",
    "交互半径,交互物ID,交互后是否消失,交互物名字\n1.5,1001,否,宝箱\n,1002,是,\n",
    "Chests, doors; and more\nname\n\n" HEADER DATA,
    HEADER "INT型,字符串,FLOAT型,布尔型\n" DATA,
    HEADER "int,-,float,-\n" DATA,
    HEADER "int32,string,float?,bool\n" DATA,
    HEADER "交互物ID,名字,交互半径,交互后是否消失\nint,string,float,bool\n" DATA,
    HEADER "编号,叫什么,多远,消失吗\n" DATA,
    "编号,叫什么,多远,消失吗\n" HEADER DATA,
    "交互物ID,叫什么,多远,消失吗\n" HEADER DATA,
    HEADER "1001,宝箱,1.5,no\n" HEADER "# the rest\n1002\n",
    "##,id,备注\n##var,id,name,radius,vanishes,#why\n##type,int,string,float,bool\n##,1,2,3\n"
    ",1001,宝箱,1.5,0,because\n##,7,old\n,1002\n",
    "\n,,,,,,\n,id,,name,radius,vanishes,\n\n,1001,,宝箱,1.5,no,\n,,,,,,\n,1002,,,,,\n\n",
    " ID ,\"Na me\",\xe3\x80\x80RADIUS,ｖａｎｉｓｈｅｓ\n 1001 ,\xc2\xa0宝箱 , \"1.5\",No\n1002, , "
    ",\n",
    HEADER "１００１,宝箱,１．５,０\n＋１００２．０,,,１\n",
    HEADER "1001.0,宝箱,15e-1,0\n1.002E3,,,1\n",
    "id,note,name,radius,vanishes\n1001,\"two\nlines, \"\"quoted\"\"\",宝箱,1.5,no\n,a remark\n"
    "1002,5\" nail\n",
    "[{\"id\":1001,\"name\":\"宝箱\",\"radius\":1.5,\"vanishes\":0},{\"id\":1.002E+03,\"note\":[1]}"
    "]",
    "[{\"id\":1001,\"name\":\"宝箱\",\"radius\":1.5,\"vanishes\":false},{\"id\":1002,\"name\":null}"
    "]",
    "{\"$schema\":\"x\",\"rows\":[{\"交互物ID\":\"1001\",\" Name\":\" 宝箱 \",\"radius\":\"1.5\","
    "\"vanishes\":\"否\"},{},{\"radius\":\"\",\"id\":1.002E3}]}",
};

TEST_EACH(every_way_of_saving_reads_the_same, LS_COUNT(same_table))
{
    ck_assert_str_eq(table_of(same_table[_i]), VALUES);
}

TEST(full_width_digits_stay_as_they_are_in_text)
{
    ck_assert_str_eq(table_of(HEADER "７,１２３,０。５\n"), "7|１２３|0.5|1\n");
}

static const char *const faulty[][2] = {
    {HEADER "1,a,－５\n", "t.csv:2: column C: radius is \"-5\"; use a number from 0"},
    {HEADER "1,a,１，５００\n", "t.csv:2: column C: radius is 1,500, which could be thousands"},
    {"", "t.csv:1: the table is empty"},
    {"\xef\xbb\xbfid,name\n1,\xf4\x90\x80\x80\n", "t.csv:2: this is not text"},
    {"name,radius\nchest,1\n", "t.csv:1: no header names the column 'id' or '交互物ID'"},
    {"id,Raduis\n1,2\n",
     "t.csv:1: warning: column B: unknown column 'Raduis' is ignored; did you mean 'radius'?"},
    {"id,radius,交互半径\n1,2,3\n", "t.csv:1: column C: '交互半径' repeats the column 'radius'"},
    {"id,radius\n交互物ID,名字\n1,2\n", "t.csv:2: column B: '名字' stands under 'radius'"},
    {HEADER ",chest,1\n", "t.csv:2: this row has no id"},
    {HEADER "chest,chest\n", "t.csv:2: column A: id is \"chest\"; use a whole number"},
    {HEADER "1\nint,string\n", "t.csv:3: column A: id is \"int\""},
    {HEADER "1.5\n", "t.csv:2: column A: id is \"1.5\"; use a whole number"},
    {HEADER "1,\"a\nb\"\n2,c,far\n", "t.csv:4: column C: radius is \"far\""},
    {HEADER "1,a,\"1,500\"\n", "t.csv:2: column C: radius is 1,500, which could be thousands"},
    {"id;radius\n1;1.500\n", "t.csv:2: column B: radius is 1.500, which could be thousands"},
    {HEADER "1,a,1,5,no\n", "t.csv:2: column E: 'no' is beyond the last column"},
    {"id,,name\n1,stray,a\n", "t.csv:2: warning: column B: this column has no header"},
    {HEADER "1,a,1,maybe\n", "t.csv:2: column D: vanishes is \"maybe\"; use yes or no"},
    {HEADER "1,\"open\n2,b\n", "t.csv:2: a quote in this row is not closed"},
    {HEADER "1,\"open\n2,\"b\"\n3\n", "t.csv:2: a quote in this row is not closed"},
    {HEADER "1,a\n2,\xff\xff\n", "t.csv:3: this is not text"},
    {"{\"id\":1}", "t.json:1: a table is a list of rows"},
    {"交互物ID,交互半径\n1,far\n", "t.csv:2: column B (交互半径): radius is \"far\""},
    {"[{\"id\":1,\"交互半径\":\"far\"},{\"id\":2,\"交互半径\":\"far\"}]",
     "t.json:1: row 2 (交互半径): radius is \"far\""},
    {"[\n7]", "t.json:2: row 1: the row is 7; use an object"},
    {"[{\"id\":1,\n\"name\":[]}]", "t.json:2: row 1: name holds several values"},
    {"[{\"id\":1,\"ID\":2}]", "t.json:1: row 1: 'ID' repeats the column 'id'"},
    {"[{\"id\":1},\n{\"name\":\"a\"}]", "t.json:2: row 2: this row has no id"},
    {"[{\"id\":1,\"raduis\":2}]",
     "t.json:1: warning: row 1: unknown column 'raduis' is ignored; did you"},
};

TEST_EACH(a_fault_is_named_with_its_place, LS_COUNT(faulty))
{
    ck_assert_contains(table_of(faulty[_i][0]), faulty[_i][1]);
}

TEST(a_quoted_cell_keeps_its_line_breaks_and_quotes)
{
    ck_assert_str_eq(table_of("id,name\r\n1,\"a\r\n\r\n\"\"b\"\",c\"\r\n"), "1|a\n\n\"b\",c|2|1\n");
}

static const struct {
    const char *start, *repeated;
    size_t times;
    const char *fault;
} too_much[] = {
    {"id\n", "1\n", LS_MAX_TABLE_ROWS, "more rows than the limit"},
    {"id\n1", ",1", LS_MAX_TABLE_COLUMNS, "more columns than the limit"},
    {"id,name\n1,", "x", LS_MAX_CELL_BYTES + 1, "a cell is longer than the limit"},
    {"id,name\n1,\"", "x\n", 4 * LS_MAX_CELL_BYTES, "t.csv:2: a cell is longer than the limit"},
    {"[", "[", LS_MAX_NESTING, "nested deeper than the limit"},
};

TEST_EACH(a_table_past_a_limit_is_refused, LS_COUNT(too_much))
{
    ls_buffer text = {0};
    ls_print(&text, "%s", too_much[_i].start);
    for (size_t i = 0; i < too_much[_i].times; i++)
        ls_write(&text, too_much[_i].repeated, strlen(too_much[_i].repeated));
    ck_assert_contains(table_of(ls_buffer_text(&text)), too_much[_i].fault);
    ls_buffer_free(&text);
}

TEST(a_damaged_table_gives_rows_or_a_fault)
{
    ls_random random = ls_random_seeded(1);
    for (int round = 0; round < 3000; round++) {
        char text[256];
        snprintf(text, sizeof text, "%s", same_table[round % LS_COUNT(same_table)]);
        for (int edit = 0; edit < 3; edit++) {
            uint32_t at = ls_random_below(&random, strlen(text));
            text[at] = ",;\"\n\t1x\xe5{]"[ls_random_below(&random, 10)];
        }
        ck_assert_msg(*table_of(text) || !strstr(text, "\n1002"), "nothing came of %s", text);
    }
}

static const struct {
    const char *file;
    size_t sheet;
    const char *cells;
} real_files[] = {
    {"tables/csv_ansi.csv", 0, "tables/csv_ansi.expected.json"},
    {"tables/csv_gb2312.csv", 0, "tables/csv_gb2312.expected.json"},
    {"tables/csv_utf8.csv", 0, "tables/csv_utf8.expected.json"},
    {"tables/csv_utf16be.csv", 0, "tables/csv_utf16be.expected.json"},
    {"tables/demo_item.xlsx", 0, "tables/demo_item.expected.json"},
    {"tables/item_system.xlsx", 0, "tables/item_system.expected.json"},
    {"tables/item_system.xlsx", 1, "tables/item_system.sheet2.expected.json"},
};

static void assert_same_cells(const ls_sheet *sheet, const ls_node *rows)
{
    ls_buffer found = {0}, wanted = {0};
    for (const ls_grid_row *row = sheet->rows; row < sheet->rows + sheet->count; row++)
        for (const ls_node *cell = row->cells; cell < row->cells + row->count; cell++)
            ls_print(&found, "%u,%u %s\n", cell->line, cell->column, cell->text);
    for (uint32_t y = 0; y < rows->count; y++) {
        for (uint32_t x = 0; x < rows->items[y].count; x++) {
            ls_bytes text = ls_trimmed(ls_bytes_of_text(rows->items[y].items[x].text));
            if (text.size > 0)
                ls_print(&wanted, "%u,%u %.*s\n", y + 1, x + 1, (int)text.size, text.data);
        }
    }
    ck_assert(ls_bytes_equal(ls_buffer_bytes(&found), ls_buffer_bytes(&wanted)));
    ls_buffer_free(&found);
    ls_buffer_free(&wanted);
}

TEST_EACH(real_designers_files_give_their_cells, LS_COUNT(real_files))
{
    const char *path = ls_test_data(real_files[_i].file);
    ls_faults faults = {0};
    ls_buffer bytes = {0}, text = {0};
    ls_grid grid = {ls_document_new(path, &faults)};
    ck_assert(ls_document_bytes(path, &bytes, &faults));
    if (strstr(path, ".xlsx"))
        ck_assert(ls_grid_read_xlsx(&grid, ls_buffer_bytes(&bytes)));
    else
        ck_assert(ls_decode_file(path, ls_buffer_bytes(&bytes), NULL, &text, &faults) &&
                  ls_grid_read_csv(&grid, ls_buffer_bytes(&text), ','));
    ck_assert_contains(ls_test_table(path, ls_buffer_bytes(&bytes)), "|2|1\n");

    ls_document *cells = ls_document_read(ls_test_data(real_files[_i].cells), &faults);
    assert_same_cells(&grid.sheets[real_files[_i].sheet], &cells->root);
    ck_assert_uint_eq(faults.errors, 0);
    ls_faults_free(&faults);
    ls_document_free(cells);
    ls_document_free(grid.document);
    ls_grid_free(&grid);
    ls_buffer_free(&bytes);
    ls_buffer_free(&text);
}
