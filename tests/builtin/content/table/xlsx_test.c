#include <stdio.h>
#include <zip.h>

#include "base/file.h"
#include "base/memory.h"
#include "support/test.h"
#include "tables.h"

#define TEXT(text) "<c t='inlineStr'><is><t>" text "</t></is></c>"
#define HEADER "<row>" TEXT("id") TEXT("name") TEXT("radius") TEXT("vanishes") "</row>"
#define SHEET(rows) "<worksheet><sheetData>" rows "</sheetData></worksheet>"
#define ROW(cells) SHEET(HEADER "<row r='5'><c r='A5'><v>7</v></c>" cells "</row>")

typedef struct book {
    const char *sheet, *wanted;
    const char *second_sheet, *second_attributes;
    bool strings_unlisted;
} book;

static void add_part(zip_t *zip, const char *name, const char *text)
{
    zip_source_t *source = zip_source_buffer(zip, text, strlen(text), 0);
    ck_assert_int_ge(zip_file_add(zip, name, source, 0), 0);
}

static ls_buffer zipped(book parts)
{
    char path[512], sheets[512], relationships[512];
    snprintf(path, sizeof path, "%s/t.xlsx", ls_test_folder());
    snprintf(
        sheets, sizeof sheets,
        "<workbook><sheets><sheet name='One' r:id='a'/><sheet %s r:id='b'/></sheets></workbook>",
        parts.second_attributes ? parts.second_attributes : "name='Two'");
    zip_t *zip = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, NULL);
    add_part(zip, "xl/first.xml", parts.sheet);
    add_part(zip, "xl/second.xml", parts.second_sheet ? parts.second_sheet : SHEET(""));
    add_part(zip, "xl/workbook.xml", sheets);
    snprintf(relationships, sizeof relationships,
             "<Relationships><Relationship Id='b' Type='x/worksheet' Target='/xl/second.xml'/>"
             "<Relationship Id='a' Type='x/worksheet' Target='first.xml'/>%s"
             "<Relationship Id='d' Type='x/styles' Target='styles.xml'/></Relationships>",
             parts.strings_unlisted
                 ? ""
                 : "<Relationship Id='c' Type='x/sharedStrings' Target='strings.xml'/>");
    add_part(zip, "xl/_rels/workbook.xml.rels", relationships);
    add_part(zip, parts.strings_unlisted ? "xl/sharedStrings.xml" : "xl/strings.xml",
             "<sst><si><t>plain &amp; simple</t></si><si>\n<r><rPr><b/></rPr><t>宝</t></r>\n"
             "<r><t>箱</t></r><rPh><t>bao xiang</t></rPh></si></sst>");
    add_part(zip, "xl/styles.xml",
             "<styleSheet><numFmts><numFmt numFmtId='164' formatCode='[Red]0.0&quot; yd&quot;'/>"
             "<numFmt numFmtId='165' formatCode='yyyy/m/d'/></numFmts>"
             "<cellStyleXfs><xf numFmtId='9'/></cellStyleXfs><cellXfs><xf numFmtId='164'/>"
             "<xf numFmtId='9'/><xf numFmtId='165'/></cellXfs></styleSheet>");
    ck_assert_int_eq(zip_close(zip), 0);
    ls_buffer bytes = {0};
    ck_assert(ls_file_read(path, SIZE_MAX / 2, &bytes, &(ls_error){0}));
    return bytes;
}

static const char *table_in(ls_buffer bytes)
{
    const char *table = ls_test_table("t.xlsx", ls_buffer_bytes(&bytes));
    ls_buffer_free(&bytes);
    return table;
}

#define EIGHT SHEET(HEADER "<row><c><v>8</v></c></row>")

#define MERGED(range, cells)                                                                      \
    "<worksheet><sheetData>" HEADER "<row>" TEXT("7") TEXT("a") TEXT("5") "</row><row>" TEXT("8") \
        cells "</row><row>" TEXT("9") "</row></sheetData><mergeCells><mergeCell ref='" range      \
                                      "'/></mergeCells></worksheet>"

static const book clean[] = {
    {ROW("<c t='s'><v>0</v></c>"), "7|plain & simple|2|1\n"},
    {ROW("<c t='s'><v>1</v></c>"), "7|宝箱|2|1\n"},
    {ROW("<c t='s'><v>1</v></c>"), "7|宝箱|2|1\n", .strings_unlisted = true},
    {ROW("<c t='inlineStr'><is><r><t>a</t></r><r><t> b</t></r></is></c>"), "7|a b|2|1\n"},
    {ROW(TEXT("a_x000D_\nb_x005F_x000D_")), "7|a\nb_x000D_|2|1\n"},
    {ROW("<c t='str'><f>A1</f><v>id</v></c><c><f>1+2</f><v>3</v></c>"), "7|id|3|1\n"},
    {ROW("<c t='str'><f>\"\"</f><v></v></c><c r='D5' t='b'><v>0</v></c>"), "7|-|2|0\n"},
    {ROW("<c><v>1.1000000000000001</v></c><c s='0'><v>1.5E0</v></c>"), "7|1.1|1.5|1\n"},
    {ROW("<x:c r='C5'><x:v>4</x:v></x:c><c r='XFD5' s='1'/>"), "7|-|4|1\n"},
    {SHEET("<row>" TEXT("Read me") "</row>"), "8|-|2|1\n", EIGHT},
    {ROW(""), "7|-|2|1\n8|-|2|1\n", EIGHT},
    {ROW(""), "7|-|2|1\n8|-|5|1\n",
     SHEET("<row>" TEXT("交互半径") TEXT("id") "</row><row>" TEXT("int")
               TEXT("int") "</row>"
                           "<row><c><v>5</v></c><c><v>8</v></c></row>")},
    {MERGED("C2:C3", ""), "7|a|5|1\n8|-|5|1\n9|-|2|1\n"},
    {MERGED("B2:C9", ""), "7|a|5|1\n8|a|2|1\n9|a|2|1\n"},
    {MERGED("C2:C3", "<c r='C3'><v>1</v></c><c><v>0</v></c>"), "7|a|5|1\n8|-|5|0\n9|-|2|1\n"},
    {MERGED("D2:D4", ""), "7|a|5|1\n8|-|2|1\n9|-|2|1\n"},
    {"<worksheet><sheetData><row>" TEXT("id") TEXT("name") TEXT("note") "</row><row>" TEXT("7")
         TEXT("a") "</row><row><c r='C3'><v>1</v></c></row><row><c "
                   "r='B4'><v>2</v></c></row></sheetData>"
                   "<mergeCells><mergeCell ref='A2:A4'/><mergeCell "
                   "ref='B2:B3'/></mergeCells></worksheet>",
     "7|a|2|1\n7|2|2|1\n"},
};

TEST_EACH(a_workbook_reads_as_its_cells_are_shown, LS_COUNT(clean))
{
    ck_assert_str_eq(table_in(zipped(clean[_i])), clean[_i].wanted);
}

static const book faulty[] = {
    {ROW("<c t='e'><f>1/0</f><v>#DIV/0!</v></c>"),
     "t.xlsx:5: column B: name is a formula that failed"},
    {ROW("<c r='C5'><f>1+2</f><v/></c>"), "t.xlsx:5: column C: radius is a formula with no stored"},
    {ROW("<c r='C5' s='1'><v>0.5</v></c>"), "t.xlsx:5: column C: radius is \"50%\""},
    {ROW("<c r='C5' s='2'><v>45000</v></c>"), "t.xlsx:5: column C: radius is a date"},
    {ROW("<c t='s'><v>2</v></c>"), "name is a string that the workbook lacks"},
    {ROW("<c r='A5'><v>2</v></c>"), "t.xlsx:5: this row is damaged"},
    {ROW("<c r='XFD5'><v>2</v></c>"), "more columns than the limit"},
    {ROW(""), "7|-|2|1\nt.xlsx: warning: the sheet 'Old' is ignored, since it is hidden", EIGHT,
     "name='Old' state='hidden'"},
    {ROW(""), "8|-|2|1\nt.xlsx: warning: the sheet 'One' is ignored, since another is named as",
     EIGHT, "name='T'"},
    {ROW(""), "t.xlsx:2: sheet 'Two', column B (交互半径): radius is \"far\"",
     SHEET("<row>" TEXT("id") TEXT("交互半径") "</row><row>" TEXT("8") TEXT("far") "</row>")},
    {ROW(""), "warning: the sheet 'Two' is ignored", SHEET("<row>" TEXT("id") "</row>")},
    {"<worksheet><row>", "xl/first.xml is damaged"},
    {"<!DOCTYPE a [<!ENTITY b 'c'>]>" ROW(""), "it has a DOCTYPE"},
};

TEST_EACH(a_fault_in_a_workbook_is_named_with_its_place, LS_COUNT(faulty))
{
    ck_assert_contains(table_in(zipped(faulty[_i])), faulty[_i].wanted);
}

static const struct {
    uint32_t bytes;
    const char *fault;
} claims[] = {
    {1U << 31, "unpacks to more than the limit of 512 MiB"},
    {100 << 20, "unpacks to more than the limit of 500 times its size"},
    {100, "it unpacks to more than it claims"},
};

TEST_EACH(a_workbook_that_unpacks_to_too_much_is_refused, LS_COUNT(claims))
{
    enum { UNPACKED_SIZE_AT = 24 };
    ls_buffer bytes = zipped((book){ROW("")});
    uint8_t *directory = bytes.data;
    while (memcmp(directory, "PK\1\2", 4) != 0)
        directory++;
    ls_store_u32(directory + UNPACKED_SIZE_AT, claims[_i].bytes);
    ck_assert_contains(table_in(bytes), claims[_i].fault);
}

TEST_EACH(endless_nesting_or_an_endless_tag_is_refused, 2)
{
    ls_buffer sheet = {0};
    ls_print(&sheet, "<worksheet><row r='");
    for (int i = 0; i < 500000; i++)
        ls_print(&sheet, _i ? "1'><row r='" : "111");
    ck_assert_contains(table_in(zipped((book){ls_buffer_text(&sheet)})),
                       _i ? "nested too deeply" : "longer than the limit of 1 MiB");
    ls_buffer_free(&sheet);
}

TEST(merged_cells_that_overlap_without_end_are_refused)
{
    ls_buffer sheet = {0};
    ls_print(&sheet, "<worksheet><sheetData>" HEADER);
    for (int i = 0; i < 3000; i++)
        ls_print(&sheet, "<row><c><v>1</v></c></row>");
    for (int i = 0; i < 3000; i++)
        ls_print(&sheet, "<mergeCell ref='A2:A9999'/>");
    ls_print(&sheet, "</sheetData></worksheet>");
    ck_assert_contains(table_in(zipped((book){ls_buffer_text(&sheet)})),
                       "more cells than the limit");
    ls_buffer_free(&sheet);
}

TEST(a_workbook_cut_short_is_named_as_damaged)
{
    ls_buffer bytes = zipped((book){ROW("")});
    for (size_t size = 0; size < bytes.size; size += 97)
        ck_assert_contains(ls_test_table("t.xlsx", (ls_bytes){bytes.data, size}),
                           "t.xlsx: damaged");
    ls_buffer_free(&bytes);
}
