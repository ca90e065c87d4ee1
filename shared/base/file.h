/* Whole files. These calls block, so they are for start-up, tools and worker threads. */
#pragma once

#include "base/bytes.h"

/* Appends the file to `contents`. Fails, naming the path, if it is longer than `limit`. */
bool ls_file_read(const char *path, size_t limit, ls_buffer *contents, ls_error *error);
