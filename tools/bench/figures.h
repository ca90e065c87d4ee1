/* What a benchmark has measured, over its rounds, and what another build did in the same rounds. */
#pragma once

#include "base/bytes.h"

enum { LS_MAX_ROUNDS = 25 };

typedef struct ls_samples {
    double at[LS_MAX_ROUNDS];
    uint32_t count;
} ls_samples;

typedef struct ls_figure {
    char key[48], meaning[128];
    ls_samples own, other;
} ls_figure;

/* Zeroed, there are none. They keep the order in which they were first added. */
typedef struct ls_figures {
    ls_figure *at;
    size_t count, capacity;
} ls_figures;

void ls_figures_add(ls_figures *figures, const char *key, double value, const char *meaning);
/* Takes what the other build printed with --json, but for the figures that this one lacks. */
void ls_figures_add_other(ls_figures *figures, const char *json);
void ls_figures_free(ls_figures *figures);

/* Each appends the medians: as lines, or as members of a JSON object. */
void ls_figures_print(const ls_figures *figures, ls_buffer *out);
void ls_figures_to_json(const ls_figures *figures, ls_buffer *out);
