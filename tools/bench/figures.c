#include "bench/figures.h"

#include <stdio.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "document/lenient.h"

typedef struct number {
    char text[32];
} number;

/* Keeps them sorted. What could not be measured is no sample. */
static void add_sample(ls_samples *samples, double value)
{
    if (!isfinite(value) || samples->count == LS_MAX_ROUNDS)
        return;
    uint32_t at = samples->count++;
    for (; at > 0 && samples->at[at - 1] > value; at--)
        samples->at[at] = samples->at[at - 1];
    samples->at[at] = value;
}

static double median(const ls_samples *samples)
{
    uint32_t count = samples->count;
    return count ? (samples->at[(count - 1) / 2] + samples->at[count / 2]) / 2 : NAN;
}

static number number_of(double value)
{
    number shown = {""};
    if (isfinite(value))
        snprintf(shown.text, sizeof shown.text, "%.*f",
                 fabs(value) < 1000 && value != trunc(value) ? 2 : 0, value);
    return shown;
}

void ls_figures_add(ls_figures *figures, const char *key, double value, const char *meaning)
{
    size_t at = 0;
    while (at < figures->count && strcmp(figures->at[at].key, key) != 0)
        at++;
    if (at == figures->count) {
        figures->at =
            ls_grow(figures->at, &figures->capacity, ++figures->count, sizeof *figures->at);
        ls_figure *added = &figures->at[at];
        *added = (ls_figure){0};
        ls_text_copy(added->key, sizeof added->key, key);
        ls_text_copy(added->meaning, sizeof added->meaning, meaning);
    }
    add_sample(&figures->at[at].own, value);
}

void ls_figures_add_other(ls_figures *figures, const char *json)
{
    cJSON *printed = cJSON_Parse(json);
    for (ls_figure *figure = figures->at; figure < figures->at + figures->count; figure++)
        add_sample(&figure->other, cJSON_GetNumberValue(ls_get_item(printed, figure->key)));
    cJSON_Delete(printed);
}

void ls_figures_free(ls_figures *figures)
{
    free(figures->at);
}

static bool has_other(const ls_figures *figures)
{
    for (size_t i = 0; i < figures->count; i++)
        if (figures->at[i].other.count > 0)
            return true;
    return false;
}

void ls_figures_print(const ls_figures *figures, ls_buffer *out)
{
    bool compared = has_other(figures);
    if (compared)
        ls_print(out, "  %-26s %10s %10s %6s\n", "", "this", "other", "ratio");
    for (size_t i = 0; i < figures->count; i++) {
        const ls_figure *figure = &figures->at[i];
        double own = median(&figure->own), other = median(&figure->other);
        ls_print(out, "  %-26s %10s", figure->key, number_of(own).text);
        if (compared)
            ls_print(out, " %10s %6s", number_of(other).text,
                     other != 0 ? number_of(own / other).text : "");
        ls_print(out, "  %s\n", figure->meaning);
    }
}

static void add_member(ls_buffer *out, const char *key, const ls_samples *samples)
{
    ls_json_raw(out, key, ls_bytes_of_text(number_of(median(samples)).text));
}

void ls_figures_to_json(const ls_figures *figures, ls_buffer *out)
{
    for (size_t i = 0; i < figures->count; i++)
        add_member(out, figures->at[i].key, &figures->at[i].own);
    if (!has_other(figures))
        return;
    ls_json_object(out, "other");
    for (size_t i = 0; i < figures->count; i++)
        add_member(out, figures->at[i].key, &figures->at[i].other);
    ls_json_end_object(out);
}
