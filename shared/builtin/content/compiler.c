#include "builtin/content/compiler.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/memory.h"

/* Finding the nearest name reads them all, so a flood of faults goes without. */
enum { MOST_SUGGESTIONS = 200 };

void ls_compiler_open(ls_compiler *compiler, const ls_words *folders, ls_faults *faults)
{
    *compiler =
        (ls_compiler){.folders = folders, .faults = faults, .interactable_ids = {1, 999999}};
    ls_keep(compiler, ls_document_new("", faults)); /* for the compiler's own strings */
    for (ls_pack_table table = 0; table < LS_PACK_TABLE_COUNT; table++)
        ls_append(compiler, table, NULL);
    for (ls_name name = 0; name < LS_KNOWN_NAMES; name++)
        ls_intern(compiler, ls_known_names[name]);
}

void ls_compiler_close(ls_compiler *compiler)
{
    for (ls_pack_table table = 0; table < LS_PACK_TABLE_COUNT; table++)
        free(compiler->definitions[table].at);
    for (size_t i = 0; i < compiler->document_count; i++)
        ls_document_free(compiler->documents[i]);
    free(compiler->documents);
    free(compiler->name_index);
    ls_words_free(&compiler->folders_of_rules_1);
    ls_pack_free(&compiler->pack);
}

const ls_node *ls_keep(ls_compiler *compiler, ls_document *document)
{
    if (!document)
        return NULL;
    compiler->documents = ls_grow(compiler->documents, &compiler->document_capacity,
                                  compiler->document_count + 1, sizeof(ls_document *));
    compiler->documents[compiler->document_count++] = document;
    return &document->root;
}

static const char *join(ls_compiler *compiler, const char *folder, const char *name)
{
    ls_buffer path = {0};
    bool ready = !*name || !*folder || folder[strlen(folder) - 1] == '/';
    ls_print(&path, "%s%s%s", folder, ready ? "" : "/", name);
    const char *kept = ls_document_text(compiler->documents[0], ls_buffer_bytes(&path));
    ls_buffer_free(&path);
    return kept;
}

/* Excel leaves "~$name.xlsx" beside a workbook that is open, and editors leave "name~". */
static int is_content(const struct dirent *entry)
{
    const char *name = entry->d_name;
    return !strchr(".~#", name[0]) && name[strlen(name) - 1] != '~';
}

static int by_file_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

void ls_each_file(ls_compiler *compiler, const char *subfolder, ls_file_visitor *visit,
                  void *context)
{
    const char *folder = join(compiler, compiler->folders->at[compiler->folder], subfolder);
    struct dirent **entries = NULL;
    ls_sources_add(compiler->sources, folder);
    int count = scandir(folder, &entries, is_content, by_file_name);
    if (count < 0 && (!*subfolder || (errno != ENOENT && errno != ENOTDIR)))
        ls_faults_add(compiler->faults, LS_ERROR, folder, 0,
                      "cannot read this folder: %s; name a folder of content", strerror(errno));
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name, *dot = strrchr(name, '.');
        ls_bytes stem = {(const uint8_t *)name, dot ? (size_t)(dot - name) : strlen(name)};
        const char *path = join(compiler, folder, name);
        ls_sources_add(compiler->sources, path);
        visit(compiler, path, ls_document_text(compiler->documents[0], stem), context);
        free(entries[i]);
    }
    free(entries);
}

/* A workbook with macros is often the source of the table that lies beside it. */
static bool is_exported(const char *path)
{
    static const char *const extensions[] = {"xlsx", "csv", "tsv", "json"};
    bool found = false;
    for (size_t i = 0; i < LS_COUNT(extensions) && ls_has_extension(path, ".xlsm"); i++) {
        ls_buffer other = {0};
        ls_print(&other, "%.*s%s", (int)(strlen(path) - strlen("xlsm")), path, extensions[i]);
        found |= access(ls_buffer_text(&other), F_OK) == 0;
        ls_buffer_free(&other);
    }
    return found;
}

bool ls_file_is_called(ls_compiler *compiler, const char *path, const char *stem,
                       const char *wanted)
{
    if (ls_text_same(stem, wanted))
        return !is_exported(path);
    ls_nearest nearest = {.wanted = stem};
    ls_nearest_offer(&nearest, wanted);
    if ((nearest.best && nearest.distance <= LS_MAX(strlen(wanted) / 5, 1)) ||
        strncmp(stem, wanted, strlen(wanted)) == 0)
        ls_faults_add(compiler->faults, LS_WARNING, path, 0,
                      "this file is not read; did you mean to call it '%s'?", wanted);
    return false;
}

static void add_definition(const ls_compiler *compiler, ls_definitions *all, const char *name,
                           const ls_node *node)
{
    all->at = ls_grow(all->at, &all->capacity, all->count + 1, sizeof *all->at);
    all->at[all->count] = (ls_definition){name, node, 0, compiler->folder, all->count};
    all->count++;
}

void ls_define(ls_compiler *compiler, ls_pack_table table, const char *name, const ls_node *node)
{
    add_definition(compiler, &compiler->definitions[table], name, node);
}

typedef struct member_search {
    const char *stem; /* NULL for any */
    ls_definitions *found;
} member_search;

static void visit_members(ls_compiler *compiler, const char *path, const char *stem, void *context)
{
    const member_search *search = context;
    if (!ls_has_extension(path, ".json") ||
        (search->stem && !ls_file_is_called(compiler, path, stem, search->stem)))
        return;
    const ls_node *root = ls_keep(compiler, ls_document_read(path, compiler->faults));
    LS_EACH_MEMBER(member, root) {
        if (strcmp(member->key, "$schema") != 0 && strcmp(member->key, "note") != 0)
            add_definition(compiler, search->found, member->key, member);
    }
}

void ls_list_members(ls_compiler *compiler, const char *kind, ls_definitions *list)
{
    ls_each_file(compiler, "", visit_members, &(member_search){kind, list});
    ls_each_file(compiler, kind, visit_members, &(member_search){NULL, list});
}

void ls_define_members(ls_compiler *compiler, ls_pack_table table, const char *kind)
{
    ls_list_members(compiler, kind, &compiler->definitions[table]);
}

static int by_name(const void *left, const void *right)
{
    const ls_definition *a = left, *b = right;
    return ls_name_order(a->name, b->name);
}

static int by_name_and_order(const void *left, const void *right)
{
    const ls_definition *a = left, *b = right;
    int order = by_name(a, b);
    if (!order && a->folder == b->folder)
        order = b->node->document->lesser - a->node->document->lesser;
    return order ? order : (a->order > b->order) - (a->order < b->order);
}

static void number_table(ls_compiler *compiler, ls_pack_table table)
{
    ls_definitions *all = &compiler->definitions[table];
    if (!all->at)
        return;
    qsort(all->at, all->count, sizeof *all->at, by_name_and_order);
    size_t kept = 0;
    for (size_t i = 0; i < all->count; i++) {
        ls_definition *now = &all->at[i], *next = now + 1;
        bool repeated = i + 1 < all->count && by_name(now, next) == 0;
        if (repeated && next->folder != now->folder)
            continue;
        /* Such a sheet is often a summary, or a translation, and release 0.1.0 did not read it. */
        if (repeated && now->node->document->lesser) {
            ls_warn(now->node,
                    "this row is ignored, since %s id %.80s is also at %s:%u; give it its own, or "
                    "hide this sheet",
                    ls_pack_layouts[table].name, now->name, next->node->document->path,
                    (unsigned)next->node->line);
            continue;
        }
        const char *sheet = now->node->document->sheet;
        /* Both of a clashing pair are kept, so that their other faults are found too. */
        if (repeated)
            ls_fault(next->node, "%s id %.80s is already used at %s:%u%s%.80s; give each its own",
                     ls_pack_layouts[table].name, now->name, now->node->document->path,
                     (unsigned)now->node->line, sheet ? " of the sheet " : "", sheet ? sheet : "");
        now->row = ls_append(compiler, table, NULL);
        all->at[kept++] = *now;
    }
    all->count = kept;
}

void ls_number_definitions(ls_compiler *compiler)
{
    for (ls_pack_table table = 0; table < LS_PACK_TABLE_COUNT; table++)
        number_table(compiler, table);
}

const ls_definition *ls_defined(const ls_compiler *compiler, ls_pack_table table, const char *name)
{
    const ls_definitions *all = &compiler->definitions[table];
    return all->count ? bsearch(&(ls_definition){.name = name}, all->at, all->count,
                                sizeof *all->at, by_name)
                      : NULL;
}

int32_t ls_as_ref(ls_compiler *compiler, const ls_node *node, ls_pack_table table)
{
    const char *name = ls_as_name(node, "0");
    if (strcmp(name, "0") == 0)
        return 0;
    const ls_definition *found = ls_defined(compiler, table, name);
    if (!found) {
        name = ls_as_id(node, "0");
        found = ls_defined(compiler, table, name);
    }
    if (found || strcmp(name, "0") == 0)
        return found ? found->row : 0;
    const ls_definitions *all = &compiler->definitions[table];
    ls_nearest nearest = {.wanted = name};
    bool suggest = name[strspn(name, "0123456789")] && compiler->faults->errors < MOST_SUGGESTIONS;
    for (size_t i = 0; suggest && i < all->count; i++)
        ls_nearest_offer(&nearest, all->at[i].name);
    const char *what = ls_pack_layouts[table].name;
    if (nearest.best)
        ls_fault(node, "%s: unknown %s '%.80s'; did you mean '%s'?", node->key, what, name,
                 nearest.best);
    else
        ls_fault(node, "%s: unknown %s '%.80s'; define it, or correct the name", node->key, what,
                 name);
    return 0;
}

/* The place in the index that holds one more than the text's name, or 0 if it has none yet. */
static ls_name *index_entry(const ls_compiler *compiler, const char *text)
{
    for (size_t at = (size_t)ls_hash(ls_bytes_of_text(text), 0);; at++) {
        ls_name *entry = &compiler->name_index[at & (compiler->name_index_size - 1)];
        if (!*entry || strcmp(ls_text(&compiler->pack, *entry - 1), text) == 0)
            return entry;
    }
}

static void grow_index(ls_compiler *compiler)
{
    free(compiler->name_index);
    compiler->name_index_size = LS_MAX(1024, 4 * compiler->name_index_size);
    compiler->name_index = ls_alloc(compiler->name_index_size, sizeof(ls_name));
    for (ls_name name = 0; name < compiler->pack.name_count; name++)
        *index_entry(compiler, ls_text(&compiler->pack, name)) = name + 1;
}

ls_name ls_intern(ls_compiler *compiler, const char *text)
{
    ls_pack *pack = &compiler->pack;
    size_t count = (size_t)pack->name_count;
    if (2 * count >= compiler->name_index_size)
        grow_index(compiler);
    ls_name *entry = index_entry(compiler, text);
    if (!*entry) {
        pack->string_at =
            ls_grow(pack->string_at, &compiler->name_capacity, count + 1, sizeof *pack->string_at);
        pack->string_at[count] = (uint32_t)pack->strings.size;
        ls_write(&pack->strings, text, strlen(text) + 1);
        *entry = ++pack->name_count;
    }
    return *entry - 1;
}

ls_name ls_as_interned(ls_compiler *compiler, const ls_node *node, const char *otherwise)
{
    const char *text = ls_as_name(node, otherwise);
    if (strlen(text) <= LS_MAX_NAME_BYTES)
        return ls_intern(compiler, text);
    ls_fault(node, "%s is %zu bytes long; use at most %d", node->key, strlen(text),
             LS_MAX_NAME_BYTES);
    return 0;
}

ls_vec ls_as_vec(const ls_node *node)
{
    if (!node)
        return (ls_vec){0, 0};
    if (node->kind != LS_NODE_ARRAY || node->count != 2) {
        ls_fault(node, "%s is not a point; use [x, y]", node->key);
        return (ls_vec){0, 0};
    }
    ls_fixed x = ls_as_fixed(&node->items[0], -LS_EXTENT_METRES, LS_EXTENT_METRES, 0);
    return (ls_vec){x, ls_as_fixed(&node->items[1], -LS_EXTENT_METRES, LS_EXTENT_METRES, 0)};
}

ls_angle ls_as_facing(const ls_node *node)
{
    return ls_angle_wrap(ls_as_fixed(node, -3600, 3600, 0));
}

int32_t ls_as_seconds(const ls_node *node, int32_t otherwise)
{
    return ls_as_frames(node, LS_HZ, LS_MOST_SECONDS, otherwise);
}

int32_t ls_append(ls_compiler *compiler, ls_pack_table table, const void *row)
{
    ls_pack *pack = &compiler->pack;
    size_t size = (size_t)ls_pack_layouts[table].words * sizeof(int32_t),
           count = (size_t)pack->count[table];
    pack->rows[table] = ls_grow(pack->rows[table], &compiler->capacity[table], count + 1, size);
    char *added = (char *)pack->rows[table] + count * size;
    if (row)
        memcpy(added, row, size);
    else
        memset(added, 0, size);
    return pack->count[table]++;
}
