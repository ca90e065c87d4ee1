/* A leaf's parameters: constants, or "$key". */
#pragma once

#include "builtin/content/compiler.h"
#include "builtin/sim/brain/leaves.h"

/* Appends an operand for each, and gives the first's row. */
int32_t ls_read_operands(ls_compiler *compiler, ls_object *from, const ls_leaf *leaf);

/* "HH:MM", from 00:00 to 24:00, as minutes. */
int32_t ls_as_minute(const ls_node *node);
