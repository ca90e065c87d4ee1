#include "base/json.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"

static void quote(ls_buffer *out, ls_bytes text)
{
    ls_write_u8(out, '"');
    for (ls_reader in = ls_reader_of(text); in.left > 0;) {
        uint32_t c = 0xfffd; /* stands in for a byte that is not UTF-8 */
        size_t length = ls_utf8_decode((ls_bytes){in.at, in.left}, &c);
        ls_bytes character = ls_read_bytes(&in, length ? length : 1);
        if (c == '"' || c == '\\')
            ls_print(out, "\\%c", (int)c);
        else if (c == '\n')
            ls_print(out, "\\n");
        else if (length == 0 || c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e))
            ls_print(out, "\\u%04" PRIx32, c);
        else
            ls_write(out, character.data, character.size);
    }
    ls_write_u8(out, '"');
}

static void begin_value(ls_buffer *out, const char *key)
{
    if (out->size > 0 && !strchr("{[\n", out->data[out->size - 1]))
        ls_write_u8(out, ',');
    if (key) {
        quote(out, ls_bytes_of_text(key));
        ls_write_u8(out, ':');
    }
}

void ls_json_raw(ls_buffer *out, const char *key, ls_bytes json)
{
    if (json.size == 0)
        json = ls_bytes_of_text("null");
    begin_value(out, key);
    ls_write(out, json.data, json.size);
}

void ls_json_object(ls_buffer *out, const char *key)
{
    ls_json_raw(out, key, ls_bytes_of_text("{"));
}

void ls_json_end_object(ls_buffer *out)
{
    ls_write_u8(out, '}');
}

void ls_json_array(ls_buffer *out, const char *key)
{
    ls_json_raw(out, key, ls_bytes_of_text("["));
}

void ls_json_end_array(ls_buffer *out)
{
    ls_write_u8(out, ']');
}

void ls_json_text(ls_buffer *out, const char *key, ls_bytes value)
{
    begin_value(out, key);
    quote(out, value);
}

void ls_json_string(ls_buffer *out, const char *key, const char *value)
{
    ls_json_text(out, key, ls_bytes_of_text(value));
}

void ls_json_hex(ls_buffer *out, const char *key, ls_bytes value)
{
    begin_value(out, key);
    ls_write_u8(out, '"');
    ls_print_hex(out, value);
    ls_write_u8(out, '"');
}

void ls_json_integer(ls_buffer *out, const char *key, int64_t value)
{
    begin_value(out, key);
    ls_print(out, "%" PRId64, value);
}

void ls_json_fixed(ls_buffer *out, const char *key, int32_t q16)
{
    ls_json_raw(out, key, ls_bytes_of_text(ls_decimal_of_fixed(q16).text));
}

void ls_json_bool(ls_buffer *out, const char *key, bool value)
{
    ls_json_raw(out, key, ls_bytes_of_text(value ? "true" : "false"));
}
