#include "document/faults.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

static size_t *tally(ls_faults *faults, ls_severity severity)
{
    return severity == LS_ERROR ? &faults->errors : &faults->warnings;
}

void ls_faults_add(ls_faults *faults, ls_severity severity, const char *path, uint32_t line,
                   const char *format, ...)
{
    if (++*tally(faults, severity) > LS_MAX_FAULTS)
        return;

    ls_buffer text = {0};
    va_list args;
    va_start(args, format);
    ls_vprint(&text, format, args);
    va_end(args);
    char kept[1024]; /* a quoted value may be of any length */
    ls_text_copy(kept, sizeof kept, ls_buffer_text(&text));
    ls_buffer_free(&text);

    faults->at = ls_grow(faults->at, &faults->capacity, faults->count + 1, sizeof *faults->at);
    faults->at[faults->count++] = (ls_fault_line){ls_strdup(path), line, severity, ls_strdup(kept),
                                                  faults->errors + faults->warnings};
}

static int compare_places(const ls_fault_line *a, const ls_fault_line *b)
{
    int paths = strcmp(a->path, b->path);
    return paths ? paths : (a->line > b->line) - (a->line < b->line);
}

static int by_place_then_order(const void *left, const void *right)
{
    const ls_fault_line *a = left, *b = right;
    int places = compare_places(a, b);
    return places ? places : (a->order > b->order) - (a->order < b->order);
}

static int by_place_then_text(const void *left, const void *right)
{
    const ls_fault_line *a = left, *b = right;
    int texts = compare_places(a, b) ? 0 : strcmp(a->text, b->text);
    return texts ? texts : by_place_then_order(a, b);
}

void ls_faults_sort(ls_faults *faults)
{
    if (faults->count == 0)
        return;
    qsort(faults->at, faults->count, sizeof *faults->at, by_place_then_text);
    size_t kept = 1;
    for (size_t i = 1; i < faults->count; i++) {
        ls_fault_line *last = &faults->at[kept - 1], *fault = &faults->at[i];
        if (compare_places(last, fault) || strcmp(last->text, fault->text) != 0) {
            faults->at[kept++] = *fault;
            continue;
        }
        --*tally(faults, fault->severity);
        free(fault->path);
        free(fault->text);
    }
    faults->count = kept;
    qsort(faults->at, faults->count, sizeof *faults->at, by_place_then_order);
}

void ls_faults_print(ls_faults *faults, ls_buffer *out)
{
    ls_faults_sort(faults);
    for (size_t i = 0; i < faults->count; i++) {
        const ls_fault_line *fault = &faults->at[i];
        ls_print_plain(out, ls_bytes_of_text(fault->path), false);
        if (fault->line)
            ls_print(out, ":%" PRIu32, fault->line);
        ls_print(out, ": %s", fault->severity == LS_WARNING ? "warning: " : "");
        ls_print_plain(out, ls_bytes_of_text(fault->text), false);
        ls_print(out, "\n");
    }
    size_t dropped = faults->errors + faults->warnings - faults->count;
    if (dropped)
        ls_print(out, "and %zu more\n", dropped);
}

void ls_faults_complain(ls_faults *faults)
{
    ls_buffer lines = {0};
    ls_faults_print(faults, &lines);
    fputs(ls_buffer_text(&lines), stderr);
    ls_buffer_free(&lines);
}

void ls_faults_free(ls_faults *faults)
{
    for (size_t i = 0; i < faults->count; i++) {
        free(faults->at[i].path);
        free(faults->at[i].text);
    }
    free(faults->at);
    *faults = (ls_faults){0};
}
