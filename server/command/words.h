/* A console line as words. Blanks separate them, the wide and the no-break space among those;
 * `#` starts a comment; and "double quotes" keep both of these inside a word. */
#pragma once

#include "base/error.h"

enum { LS_MAX_LINE_BYTES = 1024, LS_MAX_LINE_WORDS = 48 };

typedef struct ls_typed {
    uint32_t count;
    const char *words[LS_MAX_LINE_WORDS]; /* point into `storage` */
    char storage[LS_MAX_LINE_BYTES + 1];
} ls_typed;

/* Fails for a line that is too long, or that has an open quote or a NUL before its comment. */
bool ls_typed_split(ls_bytes text, ls_typed *line, ls_error *error);

/* How many of the line's first words spell `name`, in any case: all of the name's, or 0. */
uint32_t ls_typed_spells(const ls_typed *line, const char *name);

/* Whether a usage such as "X Y [FACING]" or "BUTTON..." takes that many arguments. */
bool ls_usage_takes(const char *usage, uint32_t count);
