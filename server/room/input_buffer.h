/* One player's inputs on their way into frames: keeps the early, salvages the late, and makes up
 * the missing. */
#pragma once

#include "wire/datagrams.h"

/* How many frames running LS_LATE_REPEAT repeats a word, before it gives zero. */
enum { LS_REPEAT_FRAMES = 5 };

/* Zeroed, it is empty. */
typedef struct ls_input_buffer {
    uint32_t newest; /* the latest frame for which a word has come */
    uint32_t newest_word;
    uint32_t carried;   /* presses that came too late for their own frames */
    uint32_t released;  /* and releases */
    uint32_t last_word; /* the player's latest, up to the last frame made */
    uint32_t given;     /* the last that the game was given as theirs */
    uint32_t missed;    /* frames running */
    uint64_t waiting;   /* a bit for each of `words` */
    uint32_t words[LS_INPUT_WINDOW];
} ls_input_buffer;

/* Takes the word for `frame`, which is later than `newest`, and within the window past `head`, the
 * last frame made. */
void ls_input_buffer_put(ls_input_buffer *inputs, uint32_t frame, uint32_t word, uint32_t head,
                         uint32_t press_bits);

typedef struct ls_taken {
    uint32_t word;
    bool missing; /* the word for this frame had not come */
    bool filled;  /* and nor had a late press, so this one is made up */
} ls_taken;

/* Gives the word for `frame`. Call it for every frame, in order. */
ls_taken ls_input_buffer_take(ls_input_buffer *inputs, uint32_t frame, bool repeat);
