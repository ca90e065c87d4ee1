/* The built-in game. Its content is a pack from ls_content_compile. */
#pragma once

#include <lockstep/game.h>

const ls_game *ls_builtin_game(void);

/* The version of the rules that new matches of some content play by. Content that asks for nothing
 * newer keeps to rules 1, and so to the clients that know only those. */
uint32_t ls_builtin_rules_of(const void *opened_content);

/* Its input word. */
enum {
    LS_INPUT_DIRECTION = 15, /* steps of 22.5 degrees */
    LS_INPUT_WALK = 1 << 4,
    LS_INPUT_ATTACK = 1 << 5,
    LS_INPUT_JUMP = 1 << 6,
    LS_INPUT_ROLL = 1 << 7,
    LS_INPUT_SKILL = 1 << 8, /* the first of ten */
    LS_INPUT_SKILLS = 1023 << 8,
    LS_INPUT_INTERACT = 1 << 18,
    LS_INPUT_ROW = 1 << 19, /* times a shown row's number, from 1; 0 for the selected one */
    LS_INPUT_ROWS = 7 << 19,
    LS_INPUT_NEXT = 1 << 22,
    LS_INPUT_PREVIOUS = 1 << 23,
    LS_INPUT_GUARD = 1 << 24,
    LS_INPUT_LEGAL = (1 << 25) - 1,
    LS_INPUT_PRESSES = LS_INPUT_LEGAL & ~(LS_INPUT_DIRECTION | LS_INPUT_WALK | LS_INPUT_GUARD),
};
