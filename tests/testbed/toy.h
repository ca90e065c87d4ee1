/* A game that is nothing but a witness: its state depends on every bit of every frame. */
#pragma once

#include <lockstep/game.h>

enum { TOY_RIGHT = 1, TOY_PRESS = 2, TOY_LEGAL = 0xffffff, TOY_STRIDE = 10000 };

typedef struct toy_player {
    uint32_t present, x, presses, last_word, score, messages;
} toy_player;

typedef struct toy {
    uint32_t seats;
    uint32_t digest, checkpoints;
    toy_player players[];
} toy;

/* An admin event is a checkpoint. Each press gives a warning cue. Content that starts with '!' is
 * refused.
 */
extern const ls_game toy_game;

/* The same, with other limits. */
ls_game toy_game_with(uint32_t input_words, uint32_t max_command_bytes, uint32_t bytes_per_second);

/* The same, but for a fault in frame 100, as if it had been built by another compiler. */
void toy_step_astray(void *match, const ls_frame *frame);
