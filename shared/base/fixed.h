/* Q16.16 numbers, the same on every machine. This module is the only user of libfixmath, whose
 * trigonometry, exp and log go through global caches and so must never be called. */
#pragma once

#include <stdint.h>

typedef int32_t ls_fixed;

#define LS_ONE 65536
#define LS_FIXED(whole) ((whole)*LS_ONE)
#define LS_MILLI(thousandths) ((ls_fixed)(((int64_t)(thousandths)*LS_ONE + 500) / 1000))

/* Both round to the nearest, and saturate; so does a division by zero. */
ls_fixed ls_fixed_mul(ls_fixed a, ls_fixed b);
ls_fixed ls_fixed_div(ls_fixed a, ls_fixed b);

/* `value` * `times` / `over` towards zero, with no overflow on the way. The result must fit. */
static inline int32_t ls_scale(int32_t value, int32_t times, int32_t over)
{
    return over ? (int32_t)((int64_t)value * times / over) : 0;
}

static inline int64_t ls_squared(ls_fixed value)
{
    return (int64_t)value * value;
}

/* Rounded down. The root of a 64-bit square of Q16.16 numbers is Q16.16 again. */
uint32_t ls_root(uint64_t square);
