/* Command-line options, from a table that also gives their defaults, ranges and help. */
#pragma once

#include "base/bytes.h"

typedef enum ls_option_type {
    LS_OPTION_SWITCH,           /* bool; a flag with no value */
    LS_OPTION_NUMBER,           /* uint32_t, from `min` to `max` */
    LS_OPTION_SWITCH_OR_NUMBER, /* the same, and 1 with no value; see below */
    LS_OPTION_U64,              /* uint64_t */
    LS_OPTION_DURATION, /* uint32_t milliseconds, from `min` to `max`: 250ms, 1.5s, 90, 10m, 2h */
    LS_OPTION_CHOICE,   /* uint32_t; the index of a word in `argument`, which is "one|two|three" */
    LS_OPTION_TEXT,     /* const char *, not copied */
    LS_OPTION_LIST,     /* ls_words, not copied; each use adds one, in place of the default */
} ls_option_type;

typedef struct ls_words {
    const char **at;
    size_t count;
    size_t capacity;
} ls_words;

void ls_words_add(ls_words *words, const char *word);
void ls_words_free(ls_words *words);
/* Frees each word too. */
void ls_words_free_copies(ls_words *words);

/* A table of these ends with a zeroed row. */
typedef struct ls_option {
    const char *name; /* without the dashes */
    const char *argument;
    ls_option_type type;
    size_t offset;       /* of its value in the caller's struct */
    const char *initial; /* the default, as a user would type it, or NULL for zero */
    const char *help;
    uint32_t min, max;
} ls_option;

typedef struct ls_usage {
    const char *synopsis; /* "lockstep replay verify [OPTION]... FILE" */
    const char *summary;
    const ls_option *options;
    size_t min_operands, max_operands;
} ls_usage;

/* Sets the zeroed `values` from the defaults, then from `argv`, whose first word is skipped.
 * Other words go to `operands`, which may be NULL if none are allowed. Gives false when the
 * program should exit with `*status`: after --help or --version, or after reporting wrong usage.
 *
 * The word after a LS_OPTION_SWITCH_OR_NUMBER is its value only if that is all digits, and would
 * otherwise be one operand too many. */
bool ls_options_parse(const ls_usage *usage, int argc, char **argv, void *values,
                      ls_words *operands, int *status);

/* Frees the lists in `values`. */
void ls_options_free(const ls_option *options, void *values);

/* The parts of the above, for values that come from elsewhere too. Errors name no place. */
const ls_option *ls_option_find(const ls_option *options, const char *name, ls_error *error);
bool ls_option_set(const ls_option *option, const char *text, void *values, ls_error *error);
void ls_options_default(const ls_option *options, void *values);
/* Reads `argv` over what `values` holds already. */
bool ls_options_override(const ls_usage *usage, int argc, char **argv, void *values,
                         ls_words *operands, int *status);
