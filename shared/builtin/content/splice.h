/* Edits JSON as text, so that the rest of a file stays as its author laid it out.
 *
 * `text` is valid JSON, with line feeds. A value is named by the offset of its first byte, which an
 * edit keeps good for the values that it is made in. */
#pragma once

#include "base/bytes.h"

size_t ls_splice_root(ls_buffer *text);
/* These give 0 if there is none. */
size_t ls_splice_member(ls_buffer *text, size_t object, const char *key);
size_t ls_splice_item(ls_buffer *text, size_t array, uint32_t index);

/* Replaces the member's value, or else adds it last. */
void ls_splice_set(ls_buffer *text, size_t object, const char *key, const char *json);
void ls_splice_append(ls_buffer *text, size_t array, const char *json);
/* Removes an array's item, or an object's member, by its value. */
void ls_splice_remove(ls_buffer *text, size_t container, size_t value);
