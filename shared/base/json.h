/* Writes JSON on one line, straight into a buffer. Unlike cJSON's printer it uses no float, keeps
 * 64-bit numbers exact, and gives valid JSON that is safe in a terminal whatever bytes it is fed.
 *
 * `key` names a member of an object, and is NULL in an array or at the top. Commas follow from the
 * buffer's last byte, so a value is written into an empty buffer, after a line feed, or in JSON. */
#pragma once

#include "base/bytes.h"

void ls_json_object(ls_buffer *out, const char *key);
void ls_json_end_object(ls_buffer *out);
void ls_json_array(ls_buffer *out, const char *key);
void ls_json_end_array(ls_buffer *out);

void ls_json_string(ls_buffer *out, const char *key, const char *value);
void ls_json_text(ls_buffer *out, const char *key, ls_bytes value);
/* Any bytes, as a string of lower-case hex. */
void ls_json_hex(ls_buffer *out, const char *key, ls_bytes value);
void ls_json_integer(ls_buffer *out, const char *key, int64_t value);
void ls_json_fixed(ls_buffer *out, const char *key, int32_t q16);
void ls_json_bool(ls_buffer *out, const char *key, bool value);
/* `json` is already JSON. Nothing is written as null. */
void ls_json_raw(ls_buffer *out, const char *key, ls_bytes json);
