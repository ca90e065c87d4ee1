/* Counts short times by size, finely around a millisecond. */
#pragma once

#include <stdint.h>

enum { LS_HISTOGRAM_BOUNDS = 18 };

static inline uint32_t ls_histogram_bound_us(uint32_t bucket)
{
    static const uint32_t bounds_us[LS_HISTOGRAM_BOUNDS] = {
        25,   50,   100,  200,  350,   500,   750,   1000,   1500,
        2000, 3000, 5000, 7500, 10000, 20000, 33000, 100000, 1000000,
    };
    return bounds_us[bucket];
}

typedef struct ls_histogram {
    uint64_t counts[LS_HISTOGRAM_BOUNDS + 1]; /* up to each bound; the last is beyond them all */
    uint64_t sum_us;
} ls_histogram;

static inline void ls_histogram_add(ls_histogram *histogram, uint64_t time_us)
{
    uint32_t bucket = 0;
    while (bucket < LS_HISTOGRAM_BOUNDS && time_us > ls_histogram_bound_us(bucket))
        bucket++;
    histogram->counts[bucket]++;
    histogram->sum_us += time_us;
}
