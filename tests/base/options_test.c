#include "base/memory.h"
#include "base/options.h"
#include "support/test.h"

typedef struct values {
    uint32_t size, wait_ms, late;
    ls_words content;
} values;

static const ls_option options[] = {
    {"size", "N", LS_OPTION_NUMBER, offsetof(values, size), "4", "", 1, 128},
    {"wait", "TIME", LS_OPTION_DURATION, offsetof(values, wait_ms), "2s", "", 0, 600000},
    {"late", "empty|repeat", LS_OPTION_CHOICE, offsetof(values, late), "empty", ""},
    {"content", "DIR", LS_OPTION_LIST, offsetof(values, content), "builtin", ""},
    {0},
};
static const ls_usage usage = {"program", "", options};

TEST(flags_replace_defaults)
{
    char *argv[] = {"", "--wait=3m", "--late", "repeat", "--content", "a", "--content", "b", NULL};
    values got = {0};
    int status;
    ck_assert(ls_options_parse(&usage, 8, argv, &got, NULL, &status));
    ck_assert_uint_eq(got.size, 4);
    ck_assert_uint_eq(got.wait_ms, 180000);
    ck_assert_uint_eq(got.late, 1);
    ck_assert_uint_eq(got.content.count, 2);
    ck_assert_str_eq(got.content.at[0], "a");
    ls_options_free(options, &got);
}

static char *wrong[] = {"--size=0", "--size", "--wait=1h", "--wait=x", "--late=rep", "--x", "file"};

TEST_EACH(wrong_usage_exits_with_2, LS_COUNT(wrong))
{
    char *argv[] = {"", wrong[_i], NULL};
    values got = {0};
    int status;
    ck_assert(!ls_options_parse(&usage, 2, argv, &got, NULL, &status));
    ck_assert_int_eq(status, 2);
    ls_options_free(options, &got);
}

static const struct {
    const char *text;
    int64_t ms; /* or -1 if it is refused */
} durations[] = {
    {"90", 90000},   {"0.5", 500},     {".25s", 250},
    {"1.5m", 90000}, {"0.1h", 360000}, {"1.001", 1001},
    {"2.50ms", 3},   {"0.0", 0},       {"0.0000001", 1},
    {"600.001", -1}, {".", -1},        {".s", -1},
    {"1.2.3", -1},   {"1,5", -1},      {"-0.5", -1},
    {"1e3", -1},     {"", -1},         {"0.33333333333333333333333333", 334},
};

TEST_EACH(a_duration_may_have_a_fraction_and_rounds_up, LS_COUNT(durations))
{
    values got = {0};
    ls_error error;
    bool valid = ls_option_set(&options[1], durations[_i].text, &got, &error);
    ck_assert_int_eq(valid ? (int64_t)got.wait_ms : -1, durations[_i].ms);
}

TEST(an_unknown_name_suggests_the_nearest)
{
    ls_error error;
    ck_assert_ptr_null(ls_option_find(options, "contnet", &error));
    ck_assert_contains(error.text, "'content'");
}

static struct {
    char *argv[5];
    uint32_t every;
    const char *file; /* NULL if it is refused */
} switches[] = {
    {{"", "a"}, 0, "a"},
    {{"", "--every", "a"}, 1, "a"},
    {{"", "--every", "12"}, 1, "12"},
    {{"", "--every=5", "12"}, 5, "12"},
    {{"", "--every", "5", "12"}, 5, "12"},
    {{"", "a", "--every", "5"}, 5, "a"},
    {{"", "a", "--every"}, 1, "a"},
    {{"", "--every", "a", "5"}},
    {{"", "--every", "0", "a"}},
};

TEST_EACH(a_switch_takes_a_number_only_if_that_cannot_be_an_operand, LS_COUNT(switches))
{
    static const ls_option every[] = {{"every", "N", LS_OPTION_SWITCH_OR_NUMBER, 0, NULL, "", 1, 9},
                                      {0}};
    int argc = 0, status;
    while (switches[_i].argv[argc])
        argc++;
    uint32_t got = 0;
    ls_words files = {0};
    bool valid = ls_options_parse(&(ls_usage){"", "", every, 1, 1}, argc, switches[_i].argv, &got,
                                  &files, &status);
    ck_assert_pstr_eq(valid ? files.at[0] : NULL, switches[_i].file);
    ck_assert_uint_eq(valid ? got : 0, switches[_i].every);
    ls_words_free(&files);
}
