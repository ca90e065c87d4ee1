/* cJSON parses, but keeps no places and lets some faults through. So the text is scanned first, for
 * its limits, and again beside cJSON's tree, whose values come in the order of the text. */
#include <cJSON.h>
#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "document/document.h"
#include "document/encoding.h"

typedef struct scanner {
    ls_document *document;
    const char *at;
    uint32_t line;
} scanner;

/* The next string, bracket or bare word; empty at the end. */
static ls_bytes next_token(scanner *in)
{
    for (; *in->at && ((uint8_t)*in->at <= ' ' || *in->at == ',' || *in->at == ':'); in->at++)
        in->line += *in->at == '\n';

    const char *start = in->at;
    if (*start == '"') {
        for (in->at++; *in->at && *in->at != '"' && *in->at != '\n'; in->at++)
            in->at += in->at[0] == '\\' && in->at[1] && in->at[1] != '\n';
        in->at += *in->at == '"';
    } else if (*start && strchr("[]{}", *start)) {
        in->at++;
    } else {
        while ((uint8_t)*in->at > ' ' && !strchr(",:\"[]{}", *in->at))
            in->at++;
    }
    return (ls_bytes){(const uint8_t *)start, (size_t)(in->at - start)};
}

static const char *string_fault(ls_bytes token)
{
    for (size_t i = 1; i < token.size; i += token.data[i] == '\\' ? 2 : 1) {
        if (token.data[i] == '"')
            return NULL;
        if (token.size - i >= 6 && memcmp(token.data + i, "\\u0000", 6) == 0)
            return "a string holds \\u0000; remove it";
    }
    return "a string is not closed on its line; add the \", or write a line break as \\n";
}

static bool within_limits(scanner in)
{
    int depth = 0, values = 0;
    for (ls_bytes token; (token = next_token(&in)).size > 0;) {
        const ls_node place = {.document = in.document, .line = in.line};
        uint8_t first = token.data[0];
        depth += (first == '[' || first == '{') - (first == ']' || first == '}');
        values += first != ']' && first != '}' && *in.at != ':';
        const char *fault = first == '"' ? string_fault(token) : NULL;
        if (first == '/')
            fault = "JSON has no comments; use a \"note\" key";
        if (fault)
            ls_fault(&place, "%s", fault);
        else if (depth > LS_MAX_NESTING)
            ls_fault(&place, "nested deeper than the limit of %d; flatten it", LS_MAX_NESTING);
        else if (values > LS_MAX_FILE_VALUES)
            ls_fault(&place, "more values than the limit of %d; split the file",
                     LS_MAX_FILE_VALUES);
        else
            continue;
        return false;
    }
    return true;
}

static const char *skip_back_over_space(const char *text, const char *at)
{
    while (at > text && (uint8_t)at[-1] <= ' ')
        at--;
    return at;
}

static void report_syntax(ls_document *document, const char *text, const char *stop)
{
    /* Where a key should be, cJSON stops one byte late. */
    const char *at = stop > text && strchr("}'", stop[-1]) ? stop - 1 : stop;
    const char *before = skip_back_over_space(text, at);
    bool spare_comma = before > text && before[-1] == ',' && *at && strchr("]}", *at);
    if (!spare_comma && *stop != '\0' && stop > text && stop[-1] == '}')
        at = stop;

    ls_node place = {.document = document, .line = 1};
    for (const char *c = text; c < (spare_comma || !*stop ? before : at); c++)
        place.line += *c == '\n';
    if (spare_comma)
        ls_fault(&place, "a comma before the closing %c; remove it", *at);
    else if (*stop == '\0')
        ls_fault(&place, "the JSON ends too soon; close each { and [");
    else
        ls_fault(&place, "not JSON at '%.*s'; check the commas, quotes and brackets just before",
                 (int)LS_MIN(strcspn(at, "\n"), 24), at);
}

static int by_key_then_place(const void *left, const void *right)
{
    const ls_node *a = *(const ls_node *const *)left, *b = *(const ls_node *const *)right;
    int keys = strcmp(a->key, b->key);
    return keys ? keys : (a > b) - (a < b);
}

static void report_repeated_keys(const ls_node *object)
{
    const ls_node **sorted = ls_alloc(object->count, sizeof(const ls_node *));
    for (uint32_t i = 0; i < object->count; i++)
        sorted[i] = &object->items[i];
    qsort(sorted, object->count, sizeof(const ls_node *), by_key_then_place);
    for (uint32_t i = 1; i < object->count; i++)
        if (strcmp(sorted[i - 1]->key, sorted[i]->key) == 0)
            ls_fault(sorted[i], "'%s' is given on line %" PRIu32 " already; keep one",
                     sorted[i]->key, sorted[i - 1]->line);
    free(sorted);
}

static void build(scanner *in, const cJSON *json, ls_node *node);

static void build_items(scanner *in, const cJSON *json, ls_node *node)
{
    node->count = (uint32_t)cJSON_GetArraySize(json);
    ls_node *item = ls_document_alloc(in->document, node->count, sizeof *item);
    node->items = item;
    for (const cJSON *child = json->child; child; child = child->next, item++) {
        item->key = node->key;
        if (node->kind == LS_NODE_OBJECT) {
            item->key = ls_document_text(in->document, ls_bytes_of_text(child->string));
            next_token(in);
        }
        build(in, child, item);
    }
    next_token(in);
    if (node->kind == LS_NODE_OBJECT)
        report_repeated_keys(node);
}

static void build(scanner *in, const cJSON *json, ls_node *node)
{
    ls_bytes token = next_token(in);
    node->document = in->document;
    node->line = in->line;
    node->text = "";
    if (cJSON_IsArray(json) || cJSON_IsObject(json)) {
        node->kind = cJSON_IsArray(json) ? LS_NODE_ARRAY : LS_NODE_OBJECT;
        build_items(in, json, node);
    } else if (cJSON_IsString(json)) {
        node->kind = LS_NODE_STRING;
        node->text = ls_document_text(in->document, ls_bytes_of_text(json->valuestring));
    } else if (!cJSON_IsNull(json)) {
        node->kind = cJSON_IsBool(json) ? LS_NODE_BOOL : LS_NODE_NUMBER;
        node->text = ls_document_text(in->document, token);
    }
}

static bool parse(ls_document *document, const char *text)
{
    scanner in = {document, text, 1};
    if (text[strspn(text, " \t\n")] == '\0') {
        ls_fault(&document->root, "the file is empty; write JSON in it, or delete it");
        return false;
    }
    if (!within_limits(in))
        return false;
    const char *stop = text;
    cJSON *json = cJSON_ParseWithOpts(text, &stop, true);
    if (!json) {
        report_syntax(document, text, stop);
        return false;
    }
    build(&in, json, &document->root);
    cJSON_Delete(json);
    return true;
}

/* Frees `text`. */
static ls_document *document_of(const char *path, bool decoded, ls_buffer *text, ls_faults *faults)
{
    ls_document *document = ls_document_new(path, faults);
    if (!decoded || !parse(document, ls_buffer_text(text))) {
        ls_document_free(document);
        document = NULL;
    }
    ls_buffer_free(text);
    return document;
}

ls_document *ls_document_parse(const char *path, ls_bytes bytes, ls_faults *faults)
{
    ls_buffer text = {0};
    return document_of(path, ls_decode_utf8(path, bytes, &text, faults), &text, faults);
}

ls_document *ls_document_parse_file(const char *path, ls_bytes bytes, ls_faults *faults)
{
    ls_buffer text = {0};
    return document_of(path, ls_decode_file(path, bytes, NULL, &text, faults), &text, faults);
}

ls_document *ls_document_read(const char *path, ls_faults *faults)
{
    ls_buffer bytes = {0};
    ls_document *document = NULL;
    if (ls_document_bytes(path, &bytes, faults))
        document = ls_document_parse_file(path, ls_buffer_bytes(&bytes), faults);
    ls_buffer_free(&bytes);
    return document;
}
