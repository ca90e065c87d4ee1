/* libFuzzer's entry, for the target that LOCKSTEP_FUZZ names. There is no test runner around it, so
 * it supplies the little that the targets use of one. */
#include <sodium.h>
#include <stdio.h>

#include "base/memory.h"
#include "fuzz/fuzz.h"
#include "support/test.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* NOLINTBEGIN(bugprone-reserved-identifier): the two calls behind Check's assertions */
void _mark_point(const char *file, int line)
{
    (void)file, (void)line;
}

void _ck_assert_failed(const char *file, int line, const char *expr, const char *msg, ...)
{
    va_list args;
    va_start(args, msg);
    fprintf(stderr, "%s:%d: %s\n", file, line, expr);
    if (msg)
        vfprintf(stderr, msg, args);
    va_end(args);
    abort();
}
/* NOLINTEND(bugprone-reserved-identifier) */

const char *ls_test_folder(void)
{
    return getenv("LOCKSTEP_FUZZ_FOLDER");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const fuzz_target targets[] = {FUZZ_TARGETS(FUZZ_TARGET_ROW)};
    const char *name = getenv("LOCKSTEP_FUZZ");
    ck_assert(name && sodium_init() >= 0);
    for (size_t i = 0; i < LS_COUNT(targets); i++) {
        if (strcmp(name, targets[i].name) == 0) {
            targets[i].run(ls_reader_of((ls_bytes){data, size}));
            return 0;
        }
    }
    ck_abort_msg("there is no target called %s\n", name);
    return 0;
}
