/* Text files as people save them: UTF-8 or UTF-16, with or without a byte order mark, or GB18030.
 */
#pragma once

#include "document/faults.h"

/* Appends `bytes` to `text` as UTF-8 with no mark and no NUL, its lines ended by line feeds, or
 * reports the line on which they stop being text. */
bool ls_decode_text(const char *path, ls_bytes bytes, ls_buffer *text, ls_faults *faults);
