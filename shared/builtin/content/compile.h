/* Designers' files to one checked, immutable pack for the built-in game. */
#pragma once

#include "base/options.h"
#include "document/faults.h"
#include "document/sources.h"

/* Reads the folders in order, a later definition replacing an earlier one of the same name or id.
 * Reports every fault in `faults`, which must be empty, and appends the pack only if none is an
 * error. Equal content gives equal bytes, whatever files it came in. */
bool ls_content_compile(const ls_words *folders, ls_buffer *pack, ls_faults *faults);
/* The same, and adds to `sources` every file and folder that the result depends on. `free_guid`
 * gets a GUID for a new entity, or 0 if there is none to offer. Either may be NULL. */
bool ls_content_compile_noting(const ls_words *folders, ls_buffer *pack, ls_faults *faults,
                               ls_sources *sources, int32_t *free_guid);
