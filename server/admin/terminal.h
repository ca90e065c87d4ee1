/* The console on stdin, with its answers on stdout. The end of the input ends only the console.
 *
 * It looks at stdin on a timer. That suits a terminal, a pipe, a file and /dev/null alike, of which
 * libuv can watch only some, and it changes no flag on a descriptor that others share. */
#pragma once

#include "admin/commands.h"
#include "log/outlet.h"

typedef struct ls_terminal {
    ls_daemon *daemon;
    uv_timer_t timer;
    ls_outlet *answers;
    ls_selection selection;
    ls_buffer typed;
    bool skipping; /* the rest of a line that is too long */
    bool waiting;  /* for an answer */
    bool ended;
} ls_terminal;

/* It must not move. */
void ls_terminal_open(ls_terminal *terminal, uv_loop_t *loop, ls_daemon *daemon);
/* Both do nothing to a zeroed one. The second is for once the loop has ended. */
void ls_terminal_close(ls_terminal *terminal);
void ls_terminal_free(ls_terminal *terminal);
