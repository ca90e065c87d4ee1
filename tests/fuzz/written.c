/* What designers write: tables, workbooks, maps and notes. */
#include <sys/stat.h>
#include <unistd.h>
#include <zip.h>

#include "base/file.h"
#include "base/memory.h"
#include "builtin/content/compile.h"
#include "builtin/content/table/table.h"
#include "builtin/content/world/notes.h"
#include "builtin/sim/builtin.h"
#include "fuzz/fuzz.h"
#include "support/test.h"

static void finish_faults(ls_faults *faults)
{
    ls_buffer text = {0};
    ls_faults_print(faults, &text);
    ls_buffer_free(&text);
    ls_faults_free(faults);
}

bool fuzz_compile_and_play(const char *folder)
{
    ls_buffer pack = {0};
    ls_faults faults = {0};
    bool compiled = ls_content_compile(&(ls_words){&folder, 1}, &pack, &faults);
    if (compiled) {
        ls_error error;
        ls_content *content = ls_content_open(ls_builtin_game(), ls_buffer_bytes(&pack), &error);
        ck_assert_msg(content, "%s", error.text);
        ls_match *match = fuzz_match(content, 1);
        if (match)
            fuzz_play(match, 20);
        ls_match_destroy(match);
        ls_content_release(content);
    }
    finish_faults(&faults);
    ls_buffer_free(&pack);
    return compiled;
}

/* Reading is much quicker than writing, and most files are as the last run left them. */
void fuzz_write(const char *folder, const char *name, ls_bytes bytes)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    ls_buffer old = {0};
    ls_error error;
    if (!ls_file_read(path, SIZE_MAX, &old, &error) ||
        !ls_bytes_equal(ls_buffer_bytes(&old), bytes)) {
        unlink(path); /* or the file system may flush it */
        FILE *file = fopen(path, "wb");
        ck_assert(file && (bytes.size == 0 || fwrite(bytes.data, bytes.size, 1, file) == 1) &&
                  fclose(file) == 0);
    }
    ls_buffer_free(&old);
}

/* A world of two maps, in which one of the maps, the tileset or the template is edited. It stands
 * without the shipped content, which would take most of the time. */
void fuzz_map(ls_reader in)
{
    static const char *const files[] = {"crypt.tmx", "parts/props.tsx", "parts/statue.tx",
                                        "parts/caves.tmj"};
    static const char *const others[][2] = {
        {"worlds.json", "{\"valley\": {\"tiled\": [{\"map\": \"crypt.tmx\"},"
                        "{\"map\": \"parts/caves.tmj\", \"guid_base\": 100}]}}"},
        {"templates.json",
         "{\"hero\": {\"health\": {}, \"locomotion\": {}},"
         "\"dummy\": {\"health\": {}}, \"guard\": {\"locomotion\": {},"
         "\"brain\": {\"tree\": {\"type\": \"action\", \"class\": \"Patrol\"}}}}"},
        {"interactables.csv", "id\n1001"},
    };
    static const char *folder;
    char path[4096];
    folder = folder ? folder : ls_test_folder();
    for (size_t i = 0; i < LS_COUNT(others); i++)
        fuzz_write(folder, others[i][0], ls_bytes_of_text(others[i][1]));
    snprintf(path, sizeof path, "%s/parts", folder);
    mkdir(path, 0700);
    size_t chosen = ls_read_u8(&in) % LS_COUNT(files);
    bool is_edited = in.left > 0;
    for (size_t i = 0; i < LS_COUNT(files); i++) {
        ls_buffer sound = {0}, edited = {0};
        ls_error error;
        snprintf(path, sizeof path, LS_TEST_CONTENT "/tiled/crypt/%s", files[i]);
        ck_assert(ls_file_read(path, SIZE_MAX, &sound, &error));
        fuzz_edit(ls_buffer_bytes(&sound), i == chosen ? &in : &(ls_reader){0}, &edited);
        fuzz_write(folder, files[i], ls_buffer_bytes(&edited));
        ls_buffer_free(&sound);
        ls_buffer_free(&edited);
    }
    ck_assert(fuzz_compile_and_play(folder) || is_edited);
}

/* The map page's edits, of a file that is itself edited. None may leave the file unreadable. */
void fuzz_notes(ls_reader in)
{
#define GATE "{\"at\": [1, 2.5], \"text\": \"a \\\"gate\\\"\", \"layer\": \"way\"}"
#define WELL "{\"at\":[3,4],\"text\":\"]}\\u4e95\"}"
    static const char sound[] =
        "{\"note\": [{}, null],\r\n \"isle\": [\r\n\t" GATE ",\r\n\t" WELL "\r\n ], \"bare\": []}";
    static const char *const edits[] = {
        "{\"world\": \"isle\", \"from\": " GATE "}",
        "{\"world\": \"isle\", \"from\": " WELL "}",
        "{\"world\": \"isle\", \"from\": " GATE ", \"to\": " WELL "}",
        "{\"world\": \"isle\", \"from\": " WELL ", \"to\": " GATE "}",
        "{\"world\": \"isle\", \"to\": " GATE "}",
        "{\"world\": \"bare\", \"to\": " GATE "}",
        "{\"world\": \"new\", \"to\": " GATE "}",
    };
    static const char *folder;
    folder = folder ? folder : ls_test_folder();
    const ls_words folders = {&folder, 1};
    const char *edit = edits[ls_read_u8(&in) % LS_COUNT(edits)];
    bool is_edited = in.left > 0;
    ls_buffer file = {0}, notes = {0};
    fuzz_edit(ls_bytes_of_text(sound), &in, &file);
    fuzz_write(folder, "notes.json", ls_buffer_bytes(&file));

    ls_error error;
    bool was_readable = ls_content_notes(&folders, "isle", &notes, &error);
    bool done = ls_content_edit_note(&folders, ls_bytes_of_text(edit), &error);
    ck_assert_msg(done || is_edited, "%s", error.text);
    ck_assert_msg(!was_readable || ls_content_notes(&folders, "isle", &notes, &error), "%s",
                  error.text);
    ls_buffer_free(&file);
    ls_buffer_free(&notes);
}

static void read_table(const char *name, ls_bytes bytes)
{
    static const ls_column columns[] = {{"id", "交互物ID"}, {"name"}, {"radius", "r|交互半径"}};
    ls_faults faults = {0};
    ls_document *table = ls_table_parse(name, bytes, NULL, columns, LS_COUNT(columns), &faults);
    ck_assert(table || faults.errors > 0);
    ls_document_free(table);
    finish_faults(&faults);
}

void fuzz_table(ls_reader in)
{
    static const char *const names[] = {"t.csv", "t.tsv", "t.json"};
    const char *name = names[ls_read_u8(&in) % LS_COUNT(names)];
    read_table(name, ls_read_bytes(&in, in.left));
}

static const char *const parts[][2] = {
    {"xl/worksheets/sheet1.xml",
     "<worksheet><sheetData><row r='1'><c r='A1' t='s'><v>0</v></c><c r='B1' t='inlineStr'><is><t>"
     "name</t></is></c></row><row r='3'><c r='A3' s='1'><f>1+1</f><v>1.001E3</v></c><c t='b'><v>1"
     "</v></c><c r='C3' t='e'><v>#REF!</v></c></row></sheetData><mergeCells><mergeCell ref='A1:B2'"
     "/></mergeCells></worksheet>"},
    {"xl/sharedStrings.xml", "<sst><si><r><t>i</t></r><r><t>d</t></r><rPh><t>x</t></rPh></"
                             "si><si><t>_x000D_</t></si></sst>"},
    {"xl/workbook.xml",
     "<workbook xmlns:r='http://schemas.openxmlformats.org/officeDocument/2006/"
     "relationships'><sheets><sheet name='a' state='visible' r:id='r1'/></sheets>"
     "</workbook>"},
    {"xl/_rels/workbook.xml.rels",
     "<Relationships><Relationship Id='r1' Type='x/worksheet' Target='worksheets/sheet1.xml'/>"
     "<Relationship Id='r2' Type='x/sharedStrings' Target='sharedStrings.xml'/></Relationships>"},
    {"_rels/.rels", "<Relationships><Relationship Id='r' Type='x/officeDocument' "
                    "Target='xl/workbook.xml'/></Relationships>"},
};

/* A sound archive, in which one part is edited. The archive itself is libzip's to parse. */
void fuzz_workbook(ls_reader in)
{
    size_t chosen = ls_read_u8(&in) % LS_COUNT(parts);
    ls_buffer edited = {0}, file = {0};
    fuzz_edit(ls_bytes_of_text(parts[chosen][1]), &in, &edited);

    zip_source_t *memory = zip_source_buffer_create(NULL, 0, 0, NULL);
    zip_t *archive = zip_open_from_source(memory, ZIP_TRUNCATE, NULL);
    zip_source_keep(memory);
    for (size_t i = 0; i < LS_COUNT(parts); i++) {
        ls_bytes part = i == chosen ? ls_buffer_bytes(&edited) : ls_bytes_of_text(parts[i][1]);
        zip_file_add(archive, parts[i][0], zip_source_buffer(archive, part.data, part.size, 0), 0);
        zip_set_file_compression(archive, i, ZIP_CM_STORE, 0);
    }
    zip_stat_t written;
    ck_assert(zip_close(archive) == 0 && zip_source_stat(memory, &written) == 0);
    zip_source_open(memory);
    zip_source_read(memory, ls_buffer_extend(&file, written.size), written.size);
    zip_source_free(memory);

    read_table("t.xlsx", ls_buffer_bytes(&file));
    ls_buffer_free(&edited);
    ls_buffer_free(&file);
}
