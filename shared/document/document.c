#include "document/document.h"

#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/memory.h"

enum { BLOCK_BYTES = 32 << 10 };

struct ls_document_block {
    struct ls_document_block *earlier;
    size_t used, size;
    uint64_t words[];
};

ls_document *ls_document_new(const char *path, ls_faults *faults)
{
    ls_document *document = ls_alloc(1, sizeof *document);
    document->root = (ls_node){.document = document, .key = "the file", .text = "", .line = 1};
    document->path = ls_document_text(document, ls_bytes_of_text(path));
    document->faults = faults;
    return document;
}

ls_document *ls_document_sheet(ls_document *whole, const char *name)
{
    ls_document *sheet = ls_document_alloc(whole, 1, sizeof *sheet);
    *sheet = (ls_document){whole->root, whole->path, whole->faults, .sheet = name, .whole = whole};
    return sheet;
}

void ls_document_free(ls_document *document)
{
    while (document && document->memory) {
        struct ls_document_block *block = document->memory;
        document->memory = block->earlier;
        free(block);
    }
    free(document);
}

void *ls_document_alloc(ls_document *document, size_t count, size_t item_size)
{
    document = document->whole ? document->whole : document;
    size_t words = (count * item_size + 7) / 8;
    struct ls_document_block *block = document->memory;
    if (!block || block->size - block->used < words) {
        size_t size = LS_MAX(words, BLOCK_BYTES / 8);
        block = ls_alloc(1, sizeof *block + size * 8);
        block->earlier = document->memory;
        block->size = size;
        document->memory = block;
    }
    block->used += words;
    return block->words + block->used - words;
}

char *ls_document_text(ls_document *document, ls_bytes text)
{
    char *copy = ls_document_alloc(document, text.size + 1, 1);
    if (text.size > 0)
        memcpy(copy, text.data, text.size);
    return copy;
}

bool ls_document_bytes(const char *path, ls_buffer *bytes, ls_faults *faults)
{
    struct stat file;
    if (stat(path, &file) == 0 && file.st_size > LS_MAX_FILE_BYTES) {
        ls_faults_add(faults, LS_ERROR, path, 0, "larger than the limit of %d MiB; split it",
                      LS_MAX_FILE_BYTES >> 20);
        return false;
    }
    ls_error error;
    if (ls_file_read(path, LS_MAX_FILE_BYTES, bytes, &error))
        return true;
    size_t place = LS_MIN(strlen(path) + strlen(": "), strlen(error.text));
    ls_faults_add(faults, LS_ERROR, path, 0, "%s", error.text + place);
    return false;
}

static ls_node merged(const ls_node *base, const ls_node *over)
{
    ls_node node = *over;
    if (base->kind != LS_NODE_OBJECT || over->kind != LS_NODE_OBJECT || base->count == 0)
        return node;
    ls_node *items =
        ls_document_alloc((ls_document *)over->document, base->count + over->count, sizeof *items);
    memcpy(items, base->items, base->count * sizeof *items);
    node.items = items;
    node.count = base->count;
    for (uint32_t i = 0; i < over->count; i++) {
        const ls_node *item = &over->items[i];
        uint32_t at = 0;
        while (at < base->count && strcmp(items[at].key, item->key) != 0)
            at++;
        if (at == base->count) {
            items[node.count++] = *item;
        } else {
            items[at] = merged(&items[at], item);
        }
    }
    return node;
}

const ls_node *ls_merge(const ls_node *base, const ls_node *over)
{
    if (!base || !over)
        return over ? over : base;
    ls_node *node = ls_document_alloc((ls_document *)over->document, 1, sizeof *node);
    *node = merged(base, over);
    return node;
}

/* A, B ... Z, AA, AB ... */
static void print_column(ls_buffer *out, uint32_t column)
{
    if (column > 26)
        print_column(out, (column - 1) / 26);
    ls_write_u8(out, (uint8_t)('A' + (column - 1) % 26));
}

static void print_place_in_table(ls_buffer *out, const ls_node *node)
{
    const ls_document *document = node->document;
    if (document->json_table) {
        ls_print(out, "row %u", (unsigned)node->column);
    } else {
        ls_print(out, "column ");
        print_column(out, node->column);
    }
    for (size_t i = 0; i < document->caption_count; i++)
        if (strcmp(document->captions[i].key, node->key) == 0)
            ls_print(out, " (%.80s)", document->captions[i].written);
    ls_print(out, ": ");
}

void ls_blame(ls_faults *faults, const ls_node *overrides, unsigned layer)
{
    faults->overrides = overrides;
    faults->layer = layer;
}

/* By place, since merging copies nodes. */
static bool is_within(const ls_node *node, const ls_node *tree)
{
    bool found = node->document == tree->document && node->line == tree->line;
    for (uint32_t i = 0; i < tree->count && !found; i++)
        found = is_within(node, &tree->items[i]);
    return found;
}

static ls_fault_line place_of(const ls_node *node)
{
    return (ls_fault_line){(char *)node->document->path, node->line};
}

__attribute__((format(__printf__, 3, 0))) static void
report(const ls_node *node, ls_severity severity, const char *format, va_list args)
{
    ls_buffer text = {0};
    if (node->document->sheet)
        ls_print(&text, "sheet '%.80s'%s", node->document->sheet, node->column ? ", " : ": ");
    if (node->column)
        print_place_in_table(&text, node);
    ls_vprint(&text, format, args);
    ls_faults *faults = node->document->faults;
    if (faults->overrides && node->line && !is_within(node, faults->overrides)) {
        ls_fault_line blamed = place_of(faults->overrides), found = place_of(node);
        blamed.layer = faults->layer;
        found.text = (char *)ls_buffer_text(&text);
        ls_faults_add_blamed(faults, severity, &blamed, &found);
    } else {
        ls_faults_add(faults, severity, node->document->path, node->line, "%s",
                      ls_buffer_text(&text));
    }
    ls_buffer_free(&text);
}

void ls_fault(const ls_node *node, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    report(node, LS_ERROR, format, args);
    va_end(args);
}

void ls_warn(const ls_node *node, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    report(node, LS_WARNING, format, args);
    va_end(args);
}
