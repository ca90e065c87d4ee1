/* A limit on how often something may happen, in one word of memory. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Zeroed, it allows a whole burst. */
typedef struct ls_rate {
    uint64_t paid_until_us;
} ls_rate;

/* What could be spent now, of a budget that is earned with time and saved up to `burst_us`. */
static inline uint64_t ls_rate_left_us(const ls_rate *rate, uint64_t now_us, uint64_t burst_us)
{
    uint64_t owed_us = rate->paid_until_us > now_us ? rate->paid_until_us - now_us : 0;
    return owed_us < burst_us ? burst_us - owed_us : 0;
}

/* Spends `cost_us`, unless there is less left. */
static inline bool ls_rate_spend(ls_rate *rate, uint64_t now_us, uint64_t cost_us,
                                 uint64_t burst_us)
{
    if (cost_us > ls_rate_left_us(rate, now_us, burst_us))
        return false;
    rate->paid_until_us = (rate->paid_until_us > now_us ? rate->paid_until_us : now_us) + cost_us;
    return true;
}

/* Counts one use, unless that would be more than `burst` ahead of `per_second`. */
static inline bool ls_rate_take(ls_rate *rate, uint64_t now_us, uint32_t per_second, uint32_t burst)
{
    uint64_t cost_us = 1000000 / per_second;
    return ls_rate_spend(rate, now_us, cost_us, cost_us * burst);
}
