/* How much bulk may be on its way. Bulk shares a path with the frames, and what the path cannot
 * carry waits in a queue in front of them. So the window grows while acknowledgements come as
 * quickly as they ever have, and shrinks when they slow down. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Zeroed, it knows nothing of its path. */
typedef struct ls_pacer {
    uint64_t timed, timed_us; /* one piece at a time is timed: `sent` just after it, and when */
    uint32_t window;
    uint32_t unacknowledged;
    uint64_t sent;
    uint64_t quickest_us;
    bool limited; /* the window has held something back since then */
} ls_pacer;

/* Call it before each batch of pieces, with the transport's count. */
void ls_pacer_update(ls_pacer *pacer, uint32_t unacknowledged, uint64_t now_us);
/* For a sender that has another piece. */
bool ls_pacer_allows(ls_pacer *pacer);
void ls_pacer_count(ls_pacer *pacer, uint32_t bytes, uint64_t now_us);
