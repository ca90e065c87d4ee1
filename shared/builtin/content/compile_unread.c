/* Finds the files in the content folders that look like content and that nothing has read. */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "builtin/content/parts.h"

enum { MOST_DEPTH = 3, MOST_FILES = 20000, XML_SAMPLE_BYTES = 4096 };

#define TABLES "csv|tsv|xlsx|xlsm"
#define OTHER_TEXT "txt|yaml|yml|toml|json5|jsonc|xml"

typedef struct file_id {
    dev_t device;
    ino_t inode;
} file_id;

typedef struct search {
    file_id *known; /* sorted: what was read, or has a fault already */
    size_t known_count, visits;
    const char *subfolder;
    int depth;
} search;

static int by_id(const void *left, const void *right)
{
    const file_id *a = left, *b = right;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return (a->inode > b->inode) - (a->inode < b->inode);
}

static void add_known(search *in, const char *path)
{
    struct stat file;
    if (stat(path, &file) == 0)
        in->known[in->known_count++] = (file_id){file.st_dev, file.st_ino};
}

static bool is_one_of(const char *extensions, const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && ls_find_word(extensions, dot + 1, true) >= 0;
}

/* The table that a file's name speaks of, in English or in Chinese; or NULL. */
static const char *table_meant_by(const char *stem)
{
    static const char *const words[][2] = {
        {"交互", "interactables"}, {"掉落", "drops"},      {"物品", "items"},
        {"道具", "items"},         {"动作", "animations"}, {"动画", "animations"},
        {"文本", "strings"},       {"任务", "quests"},     {"等级", "levels"}};
    for (const ls_table_kind *kind = ls_table_kinds; kind->stem; kind++)
        if (ls_text_same(stem, kind->stem) || strstr(stem, kind->stem))
            return kind->stem;
    for (size_t i = 0; i < LS_COUNT(words); i++)
        if (strstr(stem, words[i][0]) && ls_table_kind_named(words[i][1]))
            return words[i][1];
    return NULL;
}

/* The kind of JSON, such as "templates", that the start of `path` nearly names; or NULL. */
static const char *kind_meant_by(const char *path)
{
    static const char *const kinds[] = {"details", "factions",  "groups", "keys",  "moves",
                                        "notes",   "templates", "trees",  "worlds"};
    char name[32];
    ls_text_copy(name, LS_MIN(strcspn(path, "/") + 1, sizeof name), path);
    ls_nearest nearest = {.wanted = name};
    for (size_t i = 0; i < LS_COUNT(kinds); i++)
        ls_nearest_offer(&nearest, kinds[i]);
    return nearest.best && nearest.distance <= 1 ? nearest.best : NULL;
}

static bool is_behavior_tree_cpp(const char *path)
{
    ls_buffer start = {0};
    ls_error too_long;
    ls_file_read(path, XML_SAMPLE_BYTES, &start, &too_long);
    bool found = strstr(ls_buffer_text(&start), "<BehaviorTree") != NULL;
    ls_buffer_free(&start);
    return found;
}

static void advise_on_table(const search *in, const char *path, const char *stem, ls_buffer *out)
{
    const char *table = table_meant_by(stem), *extension = strrchr(path, '.');
    const char *place = in->depth ? ", at the top of the content folder" : "";
    if (is_one_of("xls|et|ods", path)) {
        ls_print(out, "it is %s; save it as %s.xlsx%s",
                 is_one_of("xls", path)  ? "a workbook in Excel's format of before 2007"
                 : is_one_of("et", path) ? "a workbook in WPS's own format"
                                         : "an OpenDocument spreadsheet",
                 table ? table : "", place);
    } else if (is_one_of("xlsm", path) && !in->depth && ls_table_kind_named(stem)) {
        ls_print(out, "another file is the table '%s'; remove one of them", table);
    } else if (table) {
        ls_print(out, "to be read, it must be %s%s%s", table,
                 is_one_of("txt", path) ? ".tsv" : extension, place);
    } else {
        for (const ls_table_kind *kind = ls_table_kinds; kind->stem; kind++)
            ls_print(out, "%s%s", out->size ? ", " : "a table's name is one of ", kind->stem);
        ls_print(out, "%s", place);
    }
}

/* Writes nothing for a file that does not look like content. */
static void advise(const ls_compiler *compiler, const search *in, const char *path,
                   const char *stem, ls_buffer *out)
{
    const char *folder = kind_meant_by(in->subfolder), *kind = kind_meant_by(stem);
    bool json = is_one_of("json", path), text = json || is_one_of(OTHER_TEXT, path);
    if (is_one_of(TABLES "|xls|et|ods", path) ||
        (is_one_of("txt|json", path) && !folder && table_meant_by(stem)))
        advise_on_table(in, path, stem, out);
    else if (is_one_of("xml", path) && is_behavior_tree_cpp(path))
        ls_print(out, "it is a tree in BehaviorTree.CPP's XML; write it as trees/%s.json", stem);
    else if (is_one_of("tmx|tmj", path) && compiler->faults->errors == 0)
        ls_print(out, "no world names this map; add it to a world's \"tiled\"");
    else if (text && folder && !is_one_of("txt", path))
        ls_print(out, "to be read, it must be %s/%s.json", folder, stem);
    else if (text && (kind || ls_text_same(stem, "settings")) && !is_one_of("txt", path))
        ls_print(out, "to be read, it must be %s.json, at the top of the content folder",
                 kind ? kind : "settings");
    else if (json && !in->depth)
        ls_print(out, "move it into the folder of its kind, such as templates/ or worlds/");
}

static void visit(ls_compiler *compiler, const char *path, const char *stem, void *context)
{
    search *in = context;
    struct stat file;
    if (++in->visits > MOST_FILES || stat(path, &file) != 0 ||
        bsearch(&(file_id){file.st_dev, file.st_ino}, in->known, in->known_count, sizeof(file_id),
                by_id))
        return;
    ls_buffer text = {0};
    if (S_ISDIR(file.st_mode) && in->depth < MOST_DEPTH && access(path, R_OK) == 0) {
        ls_print(&text, "%s%s/", in->subfolder, strrchr(path, '/') + 1);
        search inner = *in;
        inner.subfolder = ls_buffer_text(&text);
        inner.depth++;
        ls_each_file(compiler, inner.subfolder, visit, &inner);
        in->visits = inner.visits;
    } else if (S_ISREG(file.st_mode)) {
        advise(compiler, in, path, stem, &text);
        bool meant = !in->depth && ls_table_kind_named(stem) && is_one_of("xls|ods", path);
        if (text.size)
            ls_faults_add(compiler->faults, meant ? LS_ERROR : LS_WARNING, path, 0,
                          "this file is not read: %s", ls_buffer_text(&text));
    }
    ls_buffer_free(&text);
}

void ls_report_unread_files(ls_compiler *compiler)
{
    const ls_faults *faults = compiler->faults;
    const ls_words *folders = compiler->folders;
    search in = {
        ls_alloc(compiler->document_count + faults->count + folders->count, sizeof(file_id)),
        .subfolder = ""};
    for (size_t i = 0; i < compiler->document_count; i++)
        add_known(&in, compiler->documents[i]->path);
    for (size_t i = 0; i < faults->count; i++)
        if (i == 0 || strcmp(faults->at[i].path, faults->at[i - 1].path) != 0)
            add_known(&in, faults->at[i].path);
    for (size_t i = 0; i < folders->count; i++) /* one may lie inside another */
        add_known(&in, folders->at[i]);
    qsort(in.known, in.known_count, sizeof(file_id), by_id);
    for (compiler->folder = 0; (size_t)compiler->folder < folders->count; compiler->folder++)
        if (access(folders->at[compiler->folder], R_OK) == 0)
            ls_each_file(compiler, "", visit, &in);
    free(in.known);
}
