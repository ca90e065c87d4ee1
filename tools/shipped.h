/* Finds the files that ship with the programs, whether these are installed or freshly built. */
#pragma once

#include "base/options.h"

typedef struct ls_path {
    char text[4096];
} ls_path;

/* Where `source`, a path in the repository such as "configs/content", is now. Installed, it is
 * its last component in share/lockstep/. */
ls_path ls_shipped_path(const char *source);

/* The same for a library, such as "tools/bench/bench-game.so" in the build folder. Installed, it is
 * in lib/lockstep/. */
ls_path ls_shipped_library(const char *built);

/* Where another of the programs is. */
ls_path ls_shipped_program(const char *name);

/* Replaces each "builtin" among the folders of --content by the shipped content's path. */
void ls_shipped_resolve_content(ls_words *folders);
