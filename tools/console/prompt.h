/* The console at a terminal, with line editing, history and completion. */
#pragma once

#include "console/remote.h"

/* Until the end of input, `quit` or `exit`. False if the server cannot be reached at the start. */
bool ls_prompt_run(ls_remote_console *remote);
