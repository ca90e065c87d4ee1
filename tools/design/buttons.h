/* Buttons as scripts give them: the built-in game's by name, and any game's as numbers. */
#pragma once

#include "base/error.h"

/* Adds a button to an input word. A number, such as 5 or 0x10, stands for its bits. A direction or
 * a row replaces the one that the word had, and a row is a tap: it presses `interact` too. */
bool ls_button_press(const ls_game *game, const char *name, uint32_t *word, ls_error *error);
