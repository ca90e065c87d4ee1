/* The runner of a game that runs in this process. It has answered by the time that it is asked. */
#pragma once

#include "room/runner.h"

/* `content` must outlive it. */
ls_runner *ls_local_runner_open(ls_content *content);
