/* The last few seconds of a match: a snapshot, every frame since, and the snapshots among them.
 * Resends, rejoining, spectating and the referee's rebuilding all come from here. */
#pragma once

#include "game/frame.h"

typedef enum ls_standing {
    LS_STANDING_NONE,      /* not a checked frame, or not yet voted on */
    LS_STANDING_SETTLED,   /* `checksum` is the truth */
    LS_STANDING_UNDECIDED, /* `checksum` had the most votes, but not enough */
} ls_standing;

typedef struct ls_history_entry {
    uint64_t checksum;
    uint32_t end;        /* of this frame in `bytes` */
    uint32_t voted_tick; /* when a relay first heard a report of it, or 0 */
    ls_standing standing;
} ls_history_entry;

/* The state at frame 0 has no bytes: it is what a new match starts with. */
typedef struct ls_mark {
    uint32_t frame;
    ls_buffer state;
} ls_mark;

/* Holds the frames after `base.number`, which is the first mark's frame, up to `head.number`. */
typedef struct ls_history {
    ls_baseline base, head;
    ls_buffer bytes;
    ls_history_entry *entries;
    size_t entry_capacity;
    ls_mark *marks;
    size_t mark_count, mark_capacity;
} ls_history;

/* Takes over `state`, which is that at `base`. */
void ls_history_init(ls_history *history, const ls_baseline *base, ls_buffer *state);
void ls_history_free(ls_history *history);

/* Adds the next frame, and gives its encoding, good until the next change. */
ls_bytes ls_history_append(ls_history *history, const ls_frame *frame);

/* NULL for a frame that is not held. */
ls_history_entry *ls_history_entry_of(const ls_history *history, uint32_t frame);

/* As many whole frames from `first` to `last` as fit in `limit` bytes. Moves `first` past them. */
ls_bytes ls_history_span(const ls_history *history, uint32_t *first, uint32_t last, size_t limit);

/* Takes over `state`, which is that at a frame that is held and later than the last mark's. Then
 * forgets what is older than is needed to go back `keep_frames` from the head. */
void ls_history_mark(ls_history *history, uint32_t frame, ls_buffer *state, uint32_t keep_frames);

/* The last mark at or before `frame`, or NULL. */
const ls_mark *ls_history_mark_before(const ls_history *history, uint32_t frame);

static inline const ls_mark *ls_history_last_mark(const ls_history *history)
{
    return &history->marks[history->mark_count - 1];
}

/* Gives the baseline at `frame`, from the base to the head, and a reader of the frames after it. */
ls_reader ls_history_seek(const ls_history *history, uint32_t frame, ls_baseline *baseline);
