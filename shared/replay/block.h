/* A run of frames as a replay stores it: word by word, not frame by frame. One player's presses
 * and releases then lie side by side, where zstd finds their patterns and saves a third.
 *
 *   block = for each word of each seat: varint size, change...;  then events...
 *   change  = varint(frames since its last << 1 | `filled` flips)  varint(word XOR its last value)
 *   events  = varint(frames since the last)  a frame of game/frame.h with only the events */
#pragma once

#include "replay/recording.h"

/* The most that a block takes for each of its frames. */
enum { LS_MAX_BLOCK_FRAME_BYTES = 2 * LS_MAX_FRAME_BYTES };

/* Appends the cursor's next `count` frames. */
void ls_block_write(ls_buffer *out, ls_cursor *cursor, uint32_t count);

/* Appends the `count` frames that follow `baseline` to `frames`, as game/frame.h encodes them. */
bool ls_block_read(ls_bytes block, uint32_t count, ls_baseline *baseline, ls_buffer *frames);
