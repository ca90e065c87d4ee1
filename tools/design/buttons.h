/* The built-in game's buttons, by the names that scripts use. */
#pragma once

#include "base/error.h"

/* Adds a button to an input word. A direction or a row replaces the one that the word had, and a
 * row is a tap: it presses `interact` too. */
bool ls_button_press(const char *name, uint32_t *word, ls_error *error);
