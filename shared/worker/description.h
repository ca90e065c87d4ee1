/* All of an `ls_game` but its code: what a worker greets its parent with. Numbers are varints, and
 * strings end with a zero.
 *
 *   game    = name | rules | oldest_rules | tick_hz | limits | (legal, press)... | uses_globals |
 *             a bit for each ls_hook that it has | count, table... | count, command...
 *   table   = name | rows | count, (name, type, length)...
 *   command = name | alias | usage | help
 *
 * A reader ignores what follows that, so a description can grow. */
#pragma once

#include "worker/request.h"

/* Appends the greeting of protocol.h, as a whole message. */
void ls_description_write(ls_buffer *out, const ls_game *game);

typedef struct ls_description {
    ls_game game;       /* with no hooks; its strings point into `greeting` */
    uint32_t hooks;     /* a bit for each ls_hook */
    ls_buffer greeting; /* as it came */
    ls_input_bits *input_bits;
    ls_table *tables;
    ls_game_command *commands;
} ls_description;

/* Takes any bytes. Free the description whether it fails or not. */
bool ls_description_read(ls_bytes greeting, ls_description *description, ls_error *error);
void ls_description_free(ls_description *description);
