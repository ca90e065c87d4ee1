/* Content that a benchmark makes up, compiled over the shipped content. */
#pragma once

#include <stdio.h>

#include "base/bytes.h"

typedef struct ls_scratch_file {
    const char *name;
    void (*write)(FILE *file, const void *context);
    const void *context;
} ls_scratch_file;

/* Writes the files to a temporary folder, compiles it and removes it. `files` ends with a zeroed
 * one. Gives the CPU time of the compiling in `seconds`, unless that is NULL. */
bool ls_scratch_compile(const ls_scratch_file *files, ls_buffer *pack, double *seconds,
                        ls_error *error);
