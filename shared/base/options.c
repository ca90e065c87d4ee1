#include "base/options.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define DIGITS "0123456789"

enum { MAX_OPTIONS = 128 };

void ls_words_add(ls_words *words, const char *word)
{
    words->at = ls_grow(words->at, &words->capacity, words->count + 1, sizeof *words->at);
    words->at[words->count++] = word;
}

void ls_words_free_copies(ls_words *words)
{
    for (size_t i = 0; i < words->count; i++)
        free((char *)words->at[i]);
    ls_words_free(words);
}

void ls_words_free(ls_words *words)
{
    free(words->at);
    *words = (ls_words){0};
}

static void *value_of(const ls_option *option, void *values)
{
    return (char *)values + option->offset;
}

static bool set_number(const ls_option *option, const char *text, uint32_t *value, ls_error *error)
{
    int64_t number;
    if (!ls_parse_integer(text, option->min, option->max, &number))
        return LS_FAIL(error, "'%s' is not a whole number from %u to %u", text, option->min,
                       option->max);
    *value = (uint32_t)number;
    return true;
}

/* Rounds up, so that a time too short to count does not turn into 0, which often means never. */
static uint64_t times_fraction(uint64_t unit, const char *decimals, size_t count)
{
    uint64_t product = 0;
    while (count-- > 0)
        product = (product + unit * (uint64_t)(decimals[count] - '0') + 9) / 10;
    return product;
}

static bool set_duration(const ls_option *option, const char *text, uint32_t *ms, ls_error *error)
{
    static const struct {
        const char *suffix;
        uint64_t ms;
    } units[] = {{"ms", 1}, {"", 1000}, {"s", 1000}, {"m", 60000}, {"h", 3600000}};

    size_t digits = strspn(text, DIGITS);
    const char *fraction = text + digits + (text[digits] == '.');
    size_t decimals = strspn(fraction, DIGITS);
    for (size_t i = 0; i < LS_COUNT(units) && digits + decimals > 0 && digits < 11; i++) {
        if (strcmp(fraction + decimals, units[i].suffix) != 0)
            continue;
        uint64_t total = strtoull(text, NULL, 10) * units[i].ms +
                         times_fraction(units[i].ms, fraction, decimals);
        if (total < option->min || total > option->max)
            return LS_FAIL(error, "'%s' is not from %ums to %us", text, option->min,
                           option->max / 1000);
        *ms = (uint32_t)total;
        return true;
    }
    return LS_FAIL(error, "'%s' is not a duration such as 250ms, 1.5s, 10m or 2h", text);
}

static bool set_choice(const ls_option *option, const char *text, uint32_t *index, ls_error *error)
{
    int32_t found = ls_find_word(option->argument, text, false);
    if (found < 0)
        return LS_FAIL(error, "'%s' is not one of %s", text, option->argument);
    *index = (uint32_t)found;
    return true;
}

bool ls_option_set(const ls_option *option, const char *text, void *values, ls_error *error)
{
    void *value = value_of(option, values);
    switch (option->type) {
    case LS_OPTION_SWITCH:
        *(bool *)value = true;
        return !text || LS_FAIL(error, "takes no value");
    case LS_OPTION_NUMBER:
        return set_number(option, text, value, error);
    case LS_OPTION_SWITCH_OR_NUMBER:
        return set_number(option, text ? text : "1", value, error);
    case LS_OPTION_U64:
        return ls_parse_u64(text, value) ||
               LS_FAIL(error, "'%s' is not a whole number of at most 64 bits", text);
    case LS_OPTION_DURATION:
        return set_duration(option, text, value, error);
    case LS_OPTION_CHOICE:
        return set_choice(option, text, value, error);
    case LS_OPTION_TEXT:
        *(const char **)value = text;
        return true;
    case LS_OPTION_LIST:
        ls_words_add(value, text);
        return true;
    }
    return false;
}

const ls_option *ls_option_find(const ls_option *options, const char *name, ls_error *error)
{
    ls_nearest nearest = {.wanted = name};
    for (const ls_option *option = options; option->name; option++) {
        if (strcmp(option->name, name) == 0)
            return option;
        ls_nearest_offer(&nearest, option->name);
    }
    if (nearest.best)
        ls_error_set(error, "unknown; did you mean '%s'?", nearest.best);
    else
        ls_error_set(error, "unknown; see --help");
    return NULL;
}

void ls_options_default(const ls_option *options, void *values)
{
    for (const ls_option *option = options; option->name; option++) {
        ls_error error;
        bool valid = !option->initial || ls_option_set(option, option->initial, values, &error);
        assert(valid);
        (void)valid;
    }
}

void ls_options_free(const ls_option *options, void *values)
{
    for (const ls_option *option = options; option->name; option++)
        if (option->type == LS_OPTION_LIST)
            ls_words_free(value_of(option, values));
}

static void print_help(const ls_usage *usage)
{
    printf("Usage: %s\n%s\n\n", usage->synopsis, usage->summary);
    for (const ls_option *option = usage->options; option->name; option++) {
        int width =
            option->type == LS_OPTION_SWITCH_OR_NUMBER
                ? printf("  --%s[=%s]", option->name, option->argument)
                : printf("  --%s %s", option->name, option->argument ? option->argument : "");
        printf("%*s%s", LS_MAX(30 - width, 2), "", option->help);
        if (option->initial && option->initial[0])
            printf(" (default %s)", option->initial);
        putchar('\n');
    }
    printf("  %-28s%s\n", "--help, --version", "Print this text, or the version");
}

/* One reading of a command line. */
typedef struct parser {
    const ls_usage *usage;
    void *values;
    ls_words operands;
    bool seen[MAX_OPTIONS];
    /* A switch that may take a number, and the operand after it, which is one. */
    const ls_option *undecided;
    size_t number_at;
    ls_error error;
} parser;

static bool set_flag(parser *self, const ls_option *option, const char *text)
{
    return ls_option_set(option, text, self->values, &self->error) ||
           LS_FAIL(&self->error, "--%s: %s", option->name, self->error.text);
}

static bool is_digits(const char *word)
{
    return word && *word && word[strspn(word, DIGITS)] == '\0';
}

/* Takes "--name", "--name value" or "--name=value" from `argv[*at]` on. */
static bool take_flag(parser *self, char **argv, int *at)
{
    const char *flag = argv[*at] + 2, *equals = strchr(flag, '=');
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(flag, "="), flag);
    const ls_option *options = self->usage->options;
    const ls_option *option = ls_option_find(options, name, &self->error);
    if (!option)
        return LS_FAIL(&self->error, "--%s: %s", name, self->error.text);

    const char *text = equals ? equals + 1 : NULL;
    if (!text && option->type == LS_OPTION_SWITCH_OR_NUMBER) {
        if (is_digits(argv[*at + 1])) {
            self->undecided = option;
            self->number_at = self->operands.count;
        }
    } else if (!text && option->type != LS_OPTION_SWITCH) {
        text = argv[++*at];
        if (!text)
            return LS_FAIL(&self->error, "--%s: needs a value, %s", name, option->argument);
    }
    assert(option - options < MAX_OPTIONS);
    if (option->type == LS_OPTION_LIST && !self->seen[option - options])
        ls_words_free(value_of(option, self->values));
    self->seen[option - options] = true;
    return set_flag(self, option, text);
}

static bool take_operand(parser *self, const char *word)
{
    ls_words *operands = &self->operands;
    ls_words_add(operands, word);
    if (operands->count <= self->usage->max_operands)
        return true;
    const ls_option *option = self->undecided;
    if (!option)
        return LS_FAIL(&self->error, "%s: unexpected", word);
    const char **number = &operands->at[self->number_at], *text = *number;
    memmove(number, number + 1, (--operands->count - self->number_at) * sizeof *number);
    self->undecided = NULL;
    return set_flag(self, option, text);
}

/* Gives the status to exit with, or -1 to go on. */
static int parse(parser *self, int argc, char **argv)
{
    bool flags = true, valid = true;
    for (int i = 1; i < argc && valid; i++) {
        if (!flags || strncmp(argv[i], "--", 2) != 0) {
            valid = take_operand(self, argv[i]);
        } else if (strcmp(argv[i], "--") == 0) {
            flags = false;
        } else if (strcmp(argv[i], "--help") == 0) {
            print_help(self->usage);
            return LS_EXIT_OK;
        } else if (strcmp(argv[i], "--version") == 0) {
            puts("lockstep " LS_VERSION);
            return LS_EXIT_OK;
        } else {
            valid = take_flag(self, argv, &i);
        }
    }
    if (valid && self->operands.count >= self->usage->min_operands)
        return -1;
    ls_complain("%s", valid ? "too few arguments" : self->error.text);
    ls_complain("Usage: %s", self->usage->synopsis);
    return LS_EXIT_USAGE;
}

bool ls_options_override(const ls_usage *usage, int argc, char **argv, void *values,
                         ls_words *operands, int *status)
{
    parser self = {usage, values};
    int early = parse(&self, argc, argv);
    *status = LS_MAX(early, LS_EXIT_OK);
    for (size_t i = 0; early < 0 && i < self.operands.count; i++)
        ls_words_add(operands, self.operands.at[i]);
    ls_words_free(&self.operands);
    return early < 0;
}

bool ls_options_parse(const ls_usage *usage, int argc, char **argv, void *values,
                      ls_words *operands, int *status)
{
    ls_options_default(usage->options, values);
    return ls_options_override(usage, argc, argv, values, operands, status);
}
