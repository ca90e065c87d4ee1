#include "base/random.h"
#include "support/test.h"

TEST(the_sequence_is_splitmix64)
{
    ls_random random = ls_random_seeded(0);
    ck_assert(ls_random_u64(&random) == 0xe220a8397b1dcdafU);
    ck_assert(ls_random_u64(&random) == 0x6e789e6aa1b965f4U);
}

TEST(a_bounded_draw_covers_its_range_evenly)
{
    ls_random random = ls_random_seeded(1);
    int counts[7] = {0};
    for (int i = 0; i < 6000; i++)
        counts[ls_random_below(&random, 6)]++;
    for (int face = 0; face < 6; face++)
        ck_assert(counts[face] > 900 && counts[face] < 1100);
    ck_assert_int_eq(counts[6], 0);
}
