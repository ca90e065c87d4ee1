#include "base/fixed.h"

#include <libfixmath/fix16.h>

ls_fixed ls_fixed_mul(ls_fixed a, ls_fixed b)
{
    return fix16_smul(a, b);
}

ls_fixed ls_fixed_div(ls_fixed a, ls_fixed b)
{
    return fix16_sdiv(a, b);
}

uint32_t ls_root(uint64_t square)
{
    if (square == 0)
        return 0;
    /* Newton's method falls steadily from any guess that is too high. */
    int half = (65 - __builtin_clzll(square)) / 2;
    uint64_t root = UINT64_C(1) << half, next = (root + (square >> half)) / 2;
    while (next < root) {
        root = next;
        next = (root + square / root) / 2;
    }
    return (uint32_t)root;
}
