/* The hooks of a remote game; for remote.c alone. */
#pragma once

#include "worker/remote.h"

/* Gives the description's game and commands the hooks that stand in for the worker's. */
void ls_remote_hooks_install(ls_description *description);
