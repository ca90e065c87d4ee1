/* Turns the keyboard and the mouse into an input word, as docs/play.md lays it out. Keys go by
 * their place on the keyboard, so the layout does not matter. */
#pragma once

#include "play/paint.h"

enum { LS_LIST_ROWS = 5, LS_SKILL_KEYS = 10, LS_MAX_TAPS = 8 };

/* Start from zero. */
typedef struct ls_controls {
    bool keys[SDL_NUM_SCANCODES];
    bool attacking, steering; /* the left and right buttons */
    uint32_t pressed;         /* what went down since the last word, and may be up again */

    /* A game sees a press only after a frame without it, so these are sent one by one. */
    uint32_t taps[LS_MAX_TAPS];
    size_t tap_count;
    double rest_frames;
} ls_controls;

/* `row` is the shown row of the list that the pointer is on, from 1, or 0. */
void ls_controls_handle_event(ls_controls *controls, const SDL_Event *event, int row);

/* Which way the keys for walking point on the screen; each part is -1, 0 or 1. */
ls_point ls_controls_direction(const ls_controls *controls);

/* Call it once for each frame that is drawn. `pointer` is measured from the player's character. */
uint32_t ls_controls_word(ls_controls *controls, ls_point pointer, double elapsed_frames);
