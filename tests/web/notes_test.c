/* The notes files, as the world map reads and edits them. JSON is written here with ' for ". */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "builtin/content/world/notes.h"
#include "support/test.h"

#define A "{'at': [1, 2], 'text': 'a'}"
#define B "{'at': [3, 4.1], 'text': 'b'}"
#define C "{'at': [5, 6], 'text': 'c', 'layer': 'x'}"

static const char *paths[] = {"shipped", "mine/"};
static const ls_words folders = {paths, 2};
static ls_error error;

static void enter_folders(void)
{
    ck_assert_int_eq(chdir(ls_test_folder()), 0);
    ck_assert(!mkdir("shipped", 0700) && !mkdir("mine", 0700));
}

/* Swaps the two kinds of quote. Good until the next call. */
static const char *requoted(const char *text)
{
    static char swapped[4096];
    snprintf(swapped, sizeof swapped, "%s", text);
    for (char *at = swapped; (at = strpbrk(at, "'\"")); at++)
        *at = *at == '"' ? '\'' : '"';
    return swapped;
}

static void put(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    ck_assert(file && fputs(requoted(text), file) >= 0 && fclose(file) == 0);
}

static void expect_file(const char *path, const char *text)
{
    ls_buffer bytes = {0};
    ck_assert_msg(ls_file_read(path, 4000, &bytes, &error), "%s", error.text);
    ck_assert_str_eq(requoted(ls_buffer_text(&bytes)), text);
    ls_buffer_free(&bytes);
}

static void expect_notes(const char *world, const char *text)
{
    ls_buffer json = {0};
    ck_assert_msg(ls_content_notes(&folders, world, &json, &error), "%s", error.text);
    ck_assert_str_eq(requoted(ls_buffer_text(&json)), text);
    ls_buffer_free(&json);
}

static bool edit(const char *json)
{
    return ls_content_edit_note(&folders, ls_bytes_of_text(requoted(json)), &error);
}

static const struct {
    const char *before, *edit, *after;
} edits[] = {
    {NULL, "'to': " A, "{\n  'w': [\n    " A "\n  ]\n}\n"},
    {"{'w': [" A "]}", "'to': " C, "{'w': [" A ", " C "]}"},
    {"{'w': [\n\t" A "\n]}", "'to': " B, "{'w': [\n\t" A ",\n\t" B "\n]}"},
    {"{\n  'v': [" A "]\n}", "'to': " B, "{\n  'v': [" A "],\n  'w': [\n    " B "\n  ]\n}"},
    {"{'w': [" A ", " B ", " C "]}", "'from': " A, "{'w': [" B ", " C "]}"},
    {"{'w': [" A ", " B ", " C "]}", "'from': " B, "{'w': [" A ", " C "]}"},
    {"{'w': [" A ", " B ", " C "]}", "'from': " C, "{'w': [" A ", " B "]}"},
    {"{'w': [\n  " A "\n]}", "'from': " A, "{'w': []}"},
    {"{'w': [" A ", " A "]}", "'from': " A ", 'to': " C, "{'w': [" C ", " A "]}"},
    {"{'w': [" C "]}", "'from': " C ", 'to': " B, "{'w': [" B "]}"},
    {"{'note': '],', '\\u0077' : [ {'note': {'at': 0}, 'text':'\\u0061', 'at':[1.0,2e0]} ] }",
     "'from': " A ", 'to': {'at': [-0.5, 7], 'text': 'a'}",
     "{'note': '],', '\\u0077' : [ {'note': {'at': 0}, 'text':'\\u0061', 'at':[-0.5, 7]} ] }"},
    {"{'w': [" A "]}", "'from': " A ", 'to': {'at': [1, 2], 'text': '\\'宝箱\\'\\\\'}",
     "{'w': [{'at': [1, 2], 'text': '\\'宝箱\\'\\\\'}]}"},
    {"\xef\xbb\xbf{'w': [\r\n " A "\r\n]}\r\n", "'to': " B,
     "\xef\xbb\xbf{'w': [\r\n " A ",\r\n " B "\r\n]}\r\n"},
    {"{'w': [{'at': [0, 0], 'text': '\xb1\xa6\xcf\xe4'}]}", "'to': " A,
     "{'w': [{'at': [0, 0], 'text': '宝箱'}, " A "]}"},
};

TEST_EACH(an_edit_changes_only_its_own_text, LS_COUNT(edits))
{
    enter_folders();
    if (edits[_i].before)
        put("mine/notes.json", edits[_i].before);
    char json[512];
    snprintf(json, sizeof json, "{'world': 'w', %s}", edits[_i].edit);
    ck_assert_msg(edit(json), "%s", error.text);
    expect_file("mine/notes.json", edits[_i].after);
}

static const struct {
    const char *file, *edit, *error;
} refusals[] = {
    {"{'w': [" B "]}", "{'world': 'w', 'from': " A ", 'to': " C "}", "changed or removed"},
    {"{'v': [" A "]}", "{'world': 'w', 'from': " A "}", "changed or removed"},
    {"{'w': [\n" A ",]}", "{'world': 'w', 'to': " B "}", "notes.json:2: a comma"},
    {"[]", "{'world': 'w', 'to': " B "}", "notes.json:1:"},
    {"{'w': 1}", "{'world': 'w', 'to': " B "}", "notes.json:1:"},
    {"", "{'world': 'w', 'to': " B "}", "is empty"},
    {"{}", "{'world': 'w'}", "nothing is changed"},
    {"{}", "{'world': 'note', 'to': " A "}", "no world can be called"},
    {"{}", "{'to': " A "}", "'world' is missing"},
    {"{}", "{'world': 'w', 'to': {'at': [1e9, 0], 'text': ''}}", "the edit:1: at"},
    {"{}", "{'world': 'w', 'to': " A ", 'file': '../x'}", "'file'"},
    {"{}", "nonsense", "not JSON"},
};

TEST_EACH(a_refused_edit_leaves_the_file_alone, LS_COUNT(refusals))
{
    enter_folders();
    put("mine/notes.json", refusals[_i].file);
    ck_assert(!edit(refusals[_i].edit));
    ck_assert_contains(error.text, refusals[_i].error);
    expect_file("mine/notes.json", refusals[_i].file);
}

TEST(the_notes_of_all_folders_add_up_and_a_copy_counts_once)
{
    enter_folders();
    put("shipped/notes.json", "{'v': [" A "], 'w': [" A "]}");
    put("mine/notes.json", "{'v': [" A "], 'w': [" C "]}");
    expect_notes("w", "[{'x':1,'y':2,'text':'a'},{'x':5,'y':6,'text':'c','layer':'x'}]");
    expect_notes("v", "[{'x':1,'y':2,'text':'a'}]");
    ck_assert(edit("{'world': 'v', 'from': " A "}"));
    expect_notes("v", "[]");
}

TEST(an_earlier_folders_note_is_hidden_and_not_written)
{
    enter_folders();
    put("shipped/notes.json", "{'w': [" A "]}");
    ck_assert(edit("{'world': 'w', 'from': " A ", 'to': " C "}"));
    expect_file("shipped/notes.json", "{'w': [" A "]}");
    expect_file("mine/notes.json",
                "{\n  'w': [\n    {'at': [1, 2], 'text': 'a', 'hides': true},\n    " C
                "\n  ]\n}\n");
    expect_notes("w", "[{'x':5,'y':6,'text':'c','layer':'x'}]");
    ck_assert(!edit("{'world': 'w', 'from': " A "}"));
    ck_assert(edit("{'world': 'w', 'from': " C ", 'to': " A "}"));
    expect_notes("w", "[{'x':1,'y':2,'text':'a'}]");
    ck_assert(edit("{'world': 'w', 'from': " A "}"));
    expect_notes("w", "[]");
}

TEST(a_note_is_edited_in_the_file_that_has_it)
{
    enter_folders();
    ck_assert(!mkdir("mine/notes", 0700));
    put("mine/Notes.json", "{'w': [" A "]}");
    put("mine/notes/more.json", "{'w': [" B "]}");
    ck_assert(!chmod("mine/Notes.json", 0640));
    ck_assert(edit("{'world': 'w', 'from': " B ", 'to': " C "}"));
    ck_assert(edit("{'world': 'w', 'from': " A ", 'to': " B "}"));
    ck_assert(edit("{'world': '../v', 'to': " A "}"));
    expect_file("mine/notes/more.json", "{'w': [" C "]}");
    expect_file("mine/Notes.json", "{'w': [" B "], '../v': [\n  " A "\n]}");
    struct stat status;
    ck_assert(!stat("mine/Notes.json", &status) && (status.st_mode & 0777) == 0640);
}

TEST_EACH(nothing_is_written_through_a_link, 2)
{
    enter_folders();
    put("shipped/notes.json", "{'w': [" A "]}");
    ck_assert(!(_i ? symlink("../shipped", "mine/notes")
                   : symlink("../shipped/notes.json", "mine/notes.json")));
    ck_assert(!edit("{'world': 'w', 'to': " B "}"));
    ck_assert_contains(error.text, "symbolic link");
    expect_file("shipped/notes.json", "{'w': [" A "]}");
}
