/* Check, with tests that enlist themselves so that none can be forgotten. A file is one suite. */
#pragma once

#include <check.h>
#include <string.h>

void ls_test_enlist(const TTest *test, int rounds);
void ls_test_surround(SFun set_up, SFun tear_down);

/* Runs the body once for each `_i` from 0 to `rounds` - 1: a row of a table, or a seed. */
#define TEST_EACH(name, rounds)                                  \
    static const TTest *name;                                    \
    __attribute__((constructor)) static void enlist_##name(void) \
    {                                                            \
        ls_test_enlist(name, (int)(rounds));                     \
    }                                                            \
    START_TEST(name)

#define TEST(name) TEST_EACH(name, 1)

/* For a seeded TEST_EACH: its rounds, and the seed of one. LOCKSTEP_SEEDS=N runs N in place of the
 * usual number. LOCKSTEP_SEED=N starts from that seed, and by itself runs only that one. */
int ls_test_seeds(int usual);
int ls_test_seed(int round);

/* Runs one function before every test of the program, and the other after. Either may be NULL. */
#define AROUND_EACH_TEST(set_up, tear_down)                       \
    __attribute__((constructor)) static void surround_tests(void) \
    {                                                             \
        ls_test_surround(set_up, tear_down);                      \
    }

#define ck_assert_contains(text, part) ls_test_contains(text, part, __FILE__, __LINE__)

void ls_test_contains(const char *text, const char *part, const char *file, int line);

/* A new, empty folder, removed when the test ends. */
const char *ls_test_folder(void);

/* Ends the test, which counts as skipped. CI must run everything, so there it fails. */
_Noreturn void ls_test_skip(const char *reason);

/* The path of a file in the outside test data, good until the next call. Without that data, the
 * test is skipped. */
const char *ls_test_data(const char *name);
