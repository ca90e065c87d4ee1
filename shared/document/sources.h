/* The files and folders that something was made from, to tell when it must be made again. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Zeroed, it is empty. */
typedef struct ls_sources {
    struct ls_source_file *at;
    size_t count, capacity;
} ls_sources;

/* Call it before reading the file or listing the folder, so that no edit falls between the two.
 * One that is not there counts too. Does nothing if `sources` is NULL. */
void ls_sources_add(ls_sources *sources, const char *path);
/* True if any has been written, replaced, made or removed since it was first added. */
bool ls_sources_changed(const ls_sources *sources);
void ls_sources_free(ls_sources *sources);
