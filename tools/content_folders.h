/* Compiles the folders that --content names, for the built-in game.
 *
 * `builtin` is two shipped folders. configs/content is release 0.1.0's, and keeps to rules 1, the
 * only ones that its clients know. configs/rules2 is laid over that where those clients do not
 * matter, or could not play anyway. */
#pragma once

#include "base/options.h"
#include "document/faults.h"
#include "document/sources.h"

typedef struct ls_content_request {
    const ls_words *paths; /* none mean `builtin` */
    /* Nobody else will play it, so rules 2 are wanted even if the folders can do without them. */
    bool offline;
    const char *world;   /* one that it should have; or NULL */
    ls_sources *sources; /* these two as for ls_content_compile_noting */
    int32_t *free_guid;
} ls_content_request;

/* As ls_content_compile. `pack` and `faults` must be empty. Any thread may call it. */
bool ls_content_folders_compile(const ls_content_request *request, ls_buffer *pack,
                                ls_faults *faults);
