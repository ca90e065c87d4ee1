/* Seeded random numbers, the same on every machine: SplitMix64. Not for secrets. */
#pragma once

#include <stdint.h>

/* Two 32-bit words, so that it can be a field of a state table. Any value is a valid state. */
typedef struct ls_random {
    uint32_t low, high;
} ls_random;

ls_random ls_random_seeded(uint64_t seed);
uint64_t ls_random_u64(ls_random *random);
uint32_t ls_random_u32(ls_random *random);
/* From 0 to `bound` - 1, in exactly one draw; 0 if `bound` is 0. */
uint32_t ls_random_below(ls_random *random, uint32_t bound);
