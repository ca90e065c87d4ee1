#include "wire/pacer.h"

#include "base/memory.h"
#include "wire/transport.h"

enum {
    LEAST_WINDOW = 3 * LS_MAX_MESSAGE,
    FIRST_WINDOW = 8 * LS_MAX_MESSAGE,
    /* Short of the transport's own window, behind which control messages would wait. */
    MAX_WINDOW = 52 * LS_MAX_MESSAGE,
    /* How much slower than its quickest a piece may be. They allow for jitter, and for a sender
     * that looks only once a frame. */
    GROW_BELOW_US = 50000,
    SHRINK_ABOVE_US = 90000,
    /* After a rest this long, the path may be another. */
    MEMORY_US = 2000000,
};

static void take_sample(ls_pacer *pacer, uint64_t took_us)
{
    /* The least window makes little queue. If it is still far too slow, the path itself is. */
    bool is_slower_path =
        pacer->window == LEAST_WINDOW && took_us > pacer->quickest_us + 2 * SHRINK_ABOVE_US;
    if (pacer->quickest_us == 0 || took_us < pacer->quickest_us || is_slower_path)
        pacer->quickest_us = LS_MAX(took_us, 1);
    if (took_us > pacer->quickest_us + SHRINK_ABOVE_US)
        pacer->window = LS_MAX(pacer->window / 4 * 3, (uint32_t)LEAST_WINDOW);
    else if (took_us < pacer->quickest_us + GROW_BELOW_US && pacer->limited)
        pacer->window = LS_MIN(pacer->window / 2 * 3, (uint32_t)MAX_WINDOW);
}

void ls_pacer_update(ls_pacer *pacer, uint32_t unacknowledged, uint64_t now_us)
{
    bool is_stale =
        pacer->timed == 0 && unacknowledged == 0 && now_us > pacer->timed_us + MEMORY_US;
    if (pacer->window == 0 || is_stale)
        *pacer = (ls_pacer){.window = FIRST_WINDOW, .timed_us = now_us};
    pacer->unacknowledged = unacknowledged;
    if (pacer->timed != 0 && pacer->sent >= pacer->timed + unacknowledged) {
        take_sample(pacer, now_us - pacer->timed_us);
        pacer->timed = 0;
    }
}

bool ls_pacer_allows(ls_pacer *pacer)
{
    bool full = pacer->unacknowledged >= pacer->window;
    pacer->limited |= full;
    return !full;
}

void ls_pacer_count(ls_pacer *pacer, uint32_t bytes, uint64_t now_us)
{
    pacer->sent += bytes;
    pacer->unacknowledged += bytes;
    if (pacer->timed == 0) {
        pacer->timed = pacer->sent;
        pacer->timed_us = now_us;
        pacer->limited = false;
    }
}
