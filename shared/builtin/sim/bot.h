/* A player who needs no person: it fights, opens things, picks up and otherwise roams. It reads the
 * state and gives an input word, which takes effect a few frames later. */
#pragma once

#include "builtin/sim/state/entity.h"

uint32_t ls_bot_input(const ls_sim *sim, int32_t seat, ls_bot_memory *memory);
