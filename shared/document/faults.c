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

static char *described(const ls_fault_line *fault)
{
    ls_buffer text = {0};
    ls_print(&text, "%s:%" PRIu32 ": %s", fault->path, fault->line, fault->text);
    char *copy = ls_strdup(ls_buffer_text(&text));
    ls_buffer_free(&text);
    return copy;
}

void ls_faults_add_blamed(ls_faults *faults, ls_severity severity, const ls_fault_line *overrides,
                          const ls_fault_line *found)
{
    char *cause = described(found);
    size_t count = faults->count;
    ls_faults_add(faults, severity, overrides->path, overrides->line,
                  "what is overridden here no longer fits %s", cause);
    if (faults->count == count) {
        free(cause);
        return;
    }
    faults->at[count].cause = cause;
    faults->at[count].layer = overrides->layer;
}

static void drop(ls_faults *faults, ls_fault_line *fault)
{
    --*tally(faults, fault->severity);
    free(fault->path);
    free(fault->text);
    free(fault->cause);
}

static int by_cause_then_layer(const void *left, const void *right)
{
    const ls_fault_line *a = left, *b = right;
    int causes = strcmp(a->cause, b->cause);
    return causes ? causes : (a->layer > b->layer) - (a->layer < b->layer);
}

/* Overrides are not to blame for a fault that is there without them. */
static void acquit_overrides(ls_faults *faults)
{
    for (ls_fault_line *fault = faults->at; fault < faults->at + faults->count; fault++)
        fault->cause = fault->cause ? fault->cause : described(fault);
    qsort(faults->at, faults->count, sizeof *faults->at, by_cause_then_layer);
    size_t kept = 1;
    for (size_t i = 1; i < faults->count; i++) {
        ls_fault_line *last = &faults->at[kept - 1], *fault = &faults->at[i];
        if (fault->layer > last->layer && strcmp(last->cause, fault->cause) == 0)
            drop(faults, fault);
        else
            faults->at[kept++] = *fault;
    }
    faults->count = kept;
}

void ls_faults_sort(ls_faults *faults)
{
    if (faults->count == 0)
        return;
    acquit_overrides(faults);
    qsort(faults->at, faults->count, sizeof *faults->at, by_place_then_text);
    size_t kept = 1;
    for (size_t i = 1; i < faults->count; i++) {
        ls_fault_line *last = &faults->at[kept - 1], *fault = &faults->at[i];
        if (compare_places(last, fault) || strcmp(last->text, fault->text) != 0)
            faults->at[kept++] = *fault;
        else
            drop(faults, fault);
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
    for (size_t i = 0; i < faults->count; i++)
        drop(faults, &faults->at[i]);
    free(faults->at);
    *faults = (ls_faults){0};
}
