/* The last few seconds of a match: some snapshots, and every frame since the first of them; or
 * since earlier, for a client that lacks those. Resends, rejoining, spectating and rebuilding a
 * match all come from here. */
#pragma once

#include "base/blob.h"
#include "game/frame.h"

typedef enum ls_checksum_status {
    LS_CHECKSUM_UNKNOWN,   /* not a checked frame, or not yet voted on */
    LS_CHECKSUM_SETTLED,   /* `checksum` is the truth */
    LS_CHECKSUM_UNDECIDED, /* `checksum` had the most votes, but not enough */
} ls_checksum_status;

typedef struct ls_history_entry {
    uint64_t checksum;
    uint32_t end;        /* of this frame in `bytes` */
    uint32_t voted_tick; /* when a relay first heard a report of it, or 0 */
    ls_checksum_status status;
} ls_history_entry;

/* The state at frame 0 has no bytes: it is what a new match starts with. */
typedef struct ls_snapshot {
    uint32_t frame;
    ls_blob *state;
} ls_snapshot;

/* Holds the frames after that of `base`, up to that of `head`. */
typedef struct ls_history {
    ls_baseline *base, *head;
    uint64_t trail;  /* at the base; see wire/messages.h */
    uint64_t offset; /* of `bytes`, among all that it ever held */
    ls_buffer bytes;
    ls_history_entry *entries;
    size_t entry_capacity;
    ls_snapshot *snapshots;
    size_t snapshot_count, snapshot_capacity;
} ls_history;

/* Takes over `state`, which is that at `base`. */
void ls_history_init(ls_history *history, const ls_baseline *base, uint64_t trail,
                     ls_buffer *state);
void ls_history_free(ls_history *history);

/* Adds the next frame. */
void ls_history_append(ls_history *history, const ls_frame *frame);

/* NULL for a frame that is not held. */
ls_history_entry *ls_history_entry_of(const ls_history *history, uint32_t frame);

/* As many whole frames from `first` to `last` as fit in `limit` bytes. Moves `first` past them. */
ls_bytes ls_history_span(const ls_history *history, uint32_t *first, uint32_t last, size_t limit);

/* False if another checksum is settled for that frame. */
bool ls_history_agrees(const ls_history *history, uint32_t frame, uint64_t checksum);

/* Takes over `state`, which is that at a frame that is held and later than the last snapshot's. */
void ls_history_add_snapshot(ls_history *history, uint32_t frame, ls_buffer *state);
/* Keeps only what it takes to rebuild the state of `oldest_state`, and to send the frames after
 * `oldest_sent`. */
void ls_history_forget(ls_history *history, uint32_t oldest_state, uint32_t oldest_sent);

/* Of a frame from the base to the head. */
uint64_t ls_history_trail(const ls_history *history, uint32_t frame);
/* Where that frame ends, among all the bytes that the history ever held. */
uint64_t ls_history_offset(const ls_history *history, uint32_t frame);
/* The bytes between two such offsets. */
ls_bytes ls_history_bytes(const ls_history *history, uint64_t start, uint64_t end);
/* What the frames after that one take, as they are sent. */
size_t ls_history_bytes_after(const ls_history *history, uint32_t frame);

/* The first snapshot at or after `frame`, or NULL. */
const ls_snapshot *ls_history_snapshot_after(const ls_history *history, uint32_t frame);
/* The last snapshot at or before `frame`, or NULL. */
const ls_snapshot *ls_history_snapshot_before(const ls_history *history, uint32_t frame);

static inline const ls_snapshot *ls_history_last_snapshot(const ls_history *history)
{
    return &history->snapshots[history->snapshot_count - 1];
}

/* Gives the baseline at `frame`, from the base to the head, and a reader of the frames after it. */
ls_reader ls_history_seek(const ls_history *history, uint32_t frame, ls_baseline *baseline);
