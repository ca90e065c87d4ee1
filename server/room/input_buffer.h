/* One player's inputs on their way into frames: keeps the early, salvages the late, and makes up
 * the missing. An input's words come together, and are made up together. */
#pragma once

#include "wire/datagrams.h"

/* How many frames running LS_LATE_REPEAT repeats an input, before it gives zero. */
enum { LS_REPEAT_FRAMES = 5 };

/* One word of the input, through time. */
typedef struct ls_input_track {
    ls_input_bits bits;
    uint32_t newest;   /* in the buffer's newest input */
    uint32_t carried;  /* presses that came too late for their own frames */
    uint32_t released; /* and releases */
    uint32_t last;     /* the player's latest, up to the last frame made */
    uint32_t given;    /* the last that the game was given as theirs */
    uint32_t words[LS_INPUT_WINDOW];
} ls_input_track;

typedef struct ls_input_buffer {
    uint32_t newest;  /* the latest frame for which an input has come */
    uint32_t missed;  /* frames running */
    uint64_t waiting; /* a bit for each of a track's `words` */
    uint32_t track_count;
    ls_input_track *tracks;
} ls_input_buffer;

void ls_input_buffer_init(ls_input_buffer *inputs, const ls_game *game, uint32_t words);
void ls_input_buffer_free(ls_input_buffer *inputs);

/* Warms the cache for putting or taking that frame's input. */
static inline void ls_input_buffer_prefetch(const ls_input_buffer *inputs, uint32_t frame)
{
    __builtin_prefetch(inputs->tracks);
    __builtin_prefetch(&inputs->tracks->words[frame % LS_INPUT_WINDOW]);
}

/* Takes the uplink's input for `frame`, which is later than `newest`, and within the window past
 * `head`, the last frame made. False if it had illegal bits, which are cleared. */
bool ls_input_buffer_put(ls_input_buffer *inputs, const ls_uplink *uplink, uint32_t frame,
                         uint32_t head);

typedef struct ls_taken {
    bool missing; /* the input for this frame had not come */
    bool filled;  /* and nor had a late press, so this one is made up */
} ls_taken;

/* Sets the words for `frame`. Call it for every frame, in order. */
ls_taken ls_input_buffer_take(ls_input_buffer *inputs, uint32_t frame, bool repeat,
                              uint32_t *words);
