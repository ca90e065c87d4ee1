#include "base/random.h"

ls_random ls_random_seeded(uint64_t seed)
{
    return (ls_random){(uint32_t)seed, (uint32_t)(seed >> 32)};
}

uint64_t ls_random_u64(ls_random *random)
{
    uint64_t value = ((uint64_t)random->high << 32 | random->low) + 0x9e3779b97f4a7c15U;
    *random = ls_random_seeded(value);
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9U;
    value = (value ^ value >> 27) * 0x94d049bb133111ebU;
    return value ^ value >> 31;
}

uint32_t ls_random_u32(ls_random *random)
{
    return (uint32_t)(ls_random_u64(random) >> 32);
}

uint32_t ls_random_below(ls_random *random, uint32_t bound)
{
    return (uint32_t)((uint64_t)ls_random_u32(random) * bound >> 32);
}
