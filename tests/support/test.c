#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier): for nftw
#include "support/test.h"

#include <ftw.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

static TCase *tests;
static char root[256];

void ls_test_enlist(const TTest *test, int rounds)
{
    if (!tests)
        tests = tcase_create("all");
    tcase_add_loop_test(tests, test, 0, rounds);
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

const char *ls_test_data(const char *name)
{
    static char path[4096];
    const char *folder = getenv("LOCKSTEP_TEST_DATA");
    if (!folder || !*folder) {
        printf("skipped a test of %s: LOCKSTEP_TEST_DATA is not set\n", name);
        return NULL;
    }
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
    if (!tests || sodium_init() < 0 || !mkdtemp(root))
        return EXIT_FAILURE;

    tcase_set_timeout(tests, 300); /* only to end a hang: no test measures time */
    const char *slash = strrchr(argv[0], '/');
    Suite *suite = suite_create(slash ? slash + 1 : argv[0]);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
