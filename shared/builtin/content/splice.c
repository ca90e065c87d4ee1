#include "builtin/content/splice.h"

#include <cJSON.h>
#include <string.h>

#include "base/json.h"

/* An item, or a member with its key. */
typedef struct entry {
    size_t gap; /* where the one before it ends, or the bracket */
    size_t start, value, end;
} entry;

static size_t skip(const ls_buffer *text, size_t at, const char *also)
{
    while (at < text->size && (text->data[at] <= ' ' || strchr(also, text->data[at])))
        at++;
    return at;
}

/* Gives the value at `at`, to be deleted, and where it ends. */
static cJSON *parse(const ls_buffer *text, size_t at, size_t *end)
{
    const char *start = (const char *)text->data + at, *stop = start;
    cJSON *value = cJSON_ParseWithLengthOpts(start, text->size - at, &stop, false);
    *end = at + (size_t)(stop - start);
    return value;
}

static size_t end_of(const ls_buffer *text, size_t at)
{
    size_t end;
    cJSON_Delete(parse(text, at, &end));
    return end;
}

static entry before_first(size_t container)
{
    return (entry){.end = container + 1};
}

/* Moves on to the next entry; or gives false, and stays. */
static bool next(const ls_buffer *text, size_t container, entry *it)
{
    size_t start = skip(text, it->end, ",");
    if (strchr("]}", text->data[start]))
        return false;
    size_t value = text->data[container] == '{' ? skip(text, end_of(text, start), ":") : start;
    *it = (entry){it->end, start, value, end_of(text, value)};
    return true;
}

static void replace(ls_buffer *text, size_t start, size_t end, const char *with)
{
    ls_buffer edited = {0};
    ls_write(&edited, text->data, start);
    ls_write(&edited, with, strlen(with));
    ls_write(&edited, text->data + end, text->size - end);
    ls_buffer_free(text);
    *text = edited;
}

size_t ls_splice_root(ls_buffer *text)
{
    return skip(text, 0, "");
}

size_t ls_splice_member(ls_buffer *text, size_t object, const char *key)
{
    for (entry it = before_first(object); next(text, object, &it);) {
        cJSON *name = parse(text, it.start, &(size_t){0});
        bool same = strcmp(cJSON_GetStringValue(name), key) == 0;
        cJSON_Delete(name);
        if (same)
            return it.value;
    }
    return 0;
}

size_t ls_splice_item(ls_buffer *text, size_t array, uint32_t index)
{
    for (entry it = before_first(array); next(text, array, &it);)
        if (index-- == 0)
            return it.value;
    return 0;
}

static size_t line_start(const ls_buffer *text, size_t at)
{
    while (at > 0 && text->data[at - 1] != '\n')
        at--;
    return at;
}

/* A line feed, and the indent of the line that holds `at`. */
static void print_line_like(ls_buffer *out, ls_buffer *text, size_t at)
{
    const char *line = ls_buffer_text(text) + line_start(text, at);
    ls_print(out, "\n%.*s", (int)strspn(line, " \t"), line);
}

/* The first entry gets a line of its own, and any other is laid out as the one before it. */
void ls_splice_append(ls_buffer *text, size_t array, const char *json)
{
    entry last = before_first(array);
    while (next(text, array, &last))
        continue;
    ls_buffer added = {0};
    if (!last.start) {
        print_line_like(&added, text, array);
        ls_print(&added, "  %s", json);
        print_line_like(&added, text, array);
    } else if (line_start(text, last.start) > last.gap) {
        ls_print(&added, ",");
        print_line_like(&added, text, last.start);
        ls_print(&added, "%s", json);
    } else {
        ls_print(&added, ", %s", json);
    }
    replace(text, last.end, last.start ? last.end : skip(text, last.end, ""),
            ls_buffer_text(&added));
    ls_buffer_free(&added);
}

void ls_splice_set(ls_buffer *text, size_t object, const char *key, const char *json)
{
    size_t value = ls_splice_member(text, object, key);
    if (value) {
        replace(text, value, end_of(text, value), json);
        return;
    }
    ls_buffer member = {0};
    ls_json_string(&member, NULL, key);
    ls_print(&member, ": %s", json);
    ls_splice_append(text, object, ls_buffer_text(&member));
    ls_buffer_free(&member);
}

void ls_splice_remove(ls_buffer *text, size_t container, size_t value)
{
    entry it = before_first(container);
    while (it.value != value)
        if (!next(text, container, &it))
            return;
    entry after = it;
    if (it.gap != container + 1)
        replace(text, it.gap, it.end, "");
    else if (next(text, container, &after))
        replace(text, it.start, after.start, "");
    else
        replace(text, it.gap, skip(text, it.end, ""), "");
}
