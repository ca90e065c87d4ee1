/* A limit on how often something may happen, in one word of memory. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Zeroed, it allows a whole burst. */
typedef struct ls_rate {
    uint64_t paid_until_us;
} ls_rate;

/* Counts one use, unless that would be more than `burst` ahead of `per_second`. */
static inline bool ls_rate_take(ls_rate *rate, uint64_t now_us, uint32_t per_second, uint32_t burst)
{
    uint64_t cost_us = 1000000 / per_second;
    uint64_t until_us = (rate->paid_until_us > now_us ? rate->paid_until_us : now_us) + cost_us;
    if (until_us > now_us + cost_us * burst)
        return false;
    rate->paid_until_us = until_us;
    return true;
}
