#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for nftw
#include "support/test.h"

#include <ftw.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { EXIT_SKIPPED = 77 }; /* which Meson shows as SKIP */

static TCase *tests;
static SRunner *runner;
static char root[256];
static int *skipped; /* in shared memory, since Check runs each test in a process of its own */

static TCase *all_tests(void)
{
    return tests ? tests : (tests = tcase_create("all"));
}

void ls_test_enlist(const TTest *test, int rounds)
{
    tcase_add_loop_test(all_tests(), test, 0, rounds);
}

static int number_from(const char *variable, int otherwise)
{
    const char *text = getenv(variable);
    return text ? (int)strtol(text, NULL, 10) : otherwise;
}

int ls_test_seeds(int usual)
{
    return number_from("LOCKSTEP_SEEDS", getenv("LOCKSTEP_SEED") ? 1 : usual);
}

int ls_test_seed(int round)
{
    return number_from("LOCKSTEP_SEED", 0) + round;
}

void ls_test_surround(SFun set_up, SFun tear_down)
{
    tcase_add_checked_fixture(all_tests(), set_up, tear_down);
}

void ls_test_contains(const char *text, const char *part, const char *file, int line)
{
    ck_assert_msg(strstr(text, part), "%s:%d: \"%.300s\" is not in \"%.1500s\"", file, line, part,
                  text);
}

const char *ls_test_folder(void)
{
    static char paths[64][300];
    static size_t used;
    char *path = paths[used++ % 64];
    snprintf(path, sizeof paths[0], "%s/XXXXXX", root);
    ck_assert_ptr_nonnull(mkdtemp(path));
    return path;
}

void ls_test_skip(const char *reason)
{
    const char *ci = getenv("CI");
    ck_assert_msg(!ci || strcmp(ci, "true") != 0, "CI may skip nothing, and %s", reason);
    ck_assert_msg(srunner_fork_status(runner) == CK_FORK, "cannot skip with CK_FORK=no: %s",
                  reason);
    printf("SKIPPED %s: %s\n", tcase_name(), reason);
    fflush(stdout);
    ++*skipped;
    _exit(EXIT_SUCCESS); /* past the leak check: the test had no chance to free anything */
}

const char *ls_test_data(const char *name)
{
    static char path[4096];
    const char *folder = getenv("LOCKSTEP_TEST_DATA");
    if (!folder || !*folder)
        ls_test_skip("LOCKSTEP_TEST_DATA is not set");
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    (void)info, (void)kind, (void)walk;
    return remove(path);
}

int main(int argc, char **argv)
{
    (void)argc;
    const char *temporary = getenv("TMPDIR");
    snprintf(root, sizeof root, "%s/lockstep-test-XXXXXX", temporary ? temporary : "/tmp");
    skipped =
        mmap(NULL, sizeof *skipped, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (!tests || skipped == MAP_FAILED || sodium_init() < 0 || !mkdtemp(root))
        return EXIT_FAILURE;

    tcase_set_timeout(tests, 300); /* only to end a hang: no test measures time */
    const char *slash = strrchr(argv[0], '/');
    Suite *suite = suite_create(slash ? slash + 1 : argv[0]);
    suite_add_tcase(suite, tests);
    runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    int passed = srunner_ntests_run(runner) - failed - *skipped;
    printf("%d passed, %d failed, %d skipped\n", passed, failed, *skipped);
    srunner_free(runner);
    nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    if (failed > 0 || passed + *skipped == 0)
        return EXIT_FAILURE;
    return *skipped > 0 ? EXIT_SKIPPED : EXIT_SUCCESS;
}
