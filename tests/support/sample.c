/* A suite for outcomes_test.sh to count: one test passes, and one needs the outside data. */
#include "support/test.h"

TEST(passes)
{
    ck_assert_contains(ls_test_folder(), "lockstep-test-");
}

TEST(needs_data)
{
    ck_assert_str_eq(ls_test_data("file"), "right/file");
}
