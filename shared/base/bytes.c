#include "base/bytes.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

void ls_buffer_free(ls_buffer *buffer)
{
    if (!buffer->fixed)
        free(buffer->data);
    *buffer = (ls_buffer){0};
}

bool ls_buffer_make_room(ls_buffer *buffer, size_t size)
{
    if (buffer->fixed)
        buffer->overflowed |= size > buffer->capacity - buffer->size;
    else
        buffer->data = ls_grow(buffer->data, &buffer->capacity, buffer->size + size, 1);
    return !buffer->overflowed;
}

void ls_buffer_consume(ls_buffer *buffer, size_t size)
{
    assert(size <= buffer->size);
    buffer->size -= size;
    if (size > 0)
        memmove(buffer->data, buffer->data + size, buffer->size);
}

const char *ls_buffer_text(ls_buffer *buffer)
{
    assert(!buffer->fixed);
    ls_write_u8(buffer, 0);
    buffer->size--;
    return (const char *)buffer->data;
}

static void write_to_buffer(void *buffer, const void *data, size_t size)
{
    ls_write(buffer, data, size);
}

ls_sink ls_buffer_sink(ls_buffer *buffer)
{
    return (ls_sink){write_to_buffer, buffer};
}

void ls_write(ls_buffer *out, const void *data, size_t size)
{
    uint8_t *at = size > 0 ? ls_buffer_extend(out, size) : NULL;
    if (at)
        memcpy(at, data, size);
}

void ls_write_varint(ls_buffer *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        ls_write_u8(out, (uint8_t)(value | 0x80));
    ls_write_u8(out, (uint8_t)value);
}

void ls_write_blob(ls_buffer *out, ls_bytes blob)
{
    ls_write_varint(out, blob.size);
    ls_write(out, blob.data, blob.size);
}

void ls_write_string(ls_buffer *out, const char *text)
{
    ls_write_blob(out, ls_bytes_of_text(text));
}

void ls_write_terminated(ls_buffer *out, const char *text)
{
    ls_write(out, text, text ? strlen(text) : 0);
    ls_write_u8(out, 0);
}

void ls_vprint(ls_buffer *out, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    int length = vsnprintf(NULL, 0, format, args);
    char *at = length > 0 ? (char *)ls_buffer_extend(out, (size_t)length + 1) : NULL;
    if (at) {
        vsnprintf(at, (size_t)length + 1, format, again);
        out->size--;
    }
    va_end(again);
}

void ls_print(ls_buffer *out, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    ls_vprint(out, format, args);
    va_end(args);
}

void ls_sink_print(ls_sink sink, const char *format, ...)
{
    ls_buffer text = {0};
    va_list args;
    va_start(args, format);
    ls_vprint(&text, format, args);
    va_end(args);
    sink.write(sink.context, text.data, text.size);
    ls_buffer_free(&text);
}

void ls_read(ls_reader *in, void *data, size_t size)
{
    ls_bytes bytes = ls_read_bytes(in, size);
    if (bytes.data)
        memcpy(data, bytes.data, size);
    else
        memset(data, 0, size);
}

uint64_t ls_read_varint(ls_reader *in)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = ls_read_u8(in);
        if (in->failed || (shift == 63 && byte > 1))
            break;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    ls_reader_fail(in);
    return 0;
}

uint32_t ls_read_upto(ls_reader *in, uint32_t max)
{
    uint64_t value = ls_read_varint(in);
    if (value <= max)
        return (uint32_t)value;
    ls_reader_fail(in);
    return 0;
}

ls_bytes ls_read_blob(ls_reader *in)
{
    return ls_read_bytes(in, ls_read_upto(in, UINT32_MAX));
}

void ls_read_string(ls_reader *in, char *text, size_t capacity)
{
    ls_bytes blob = ls_read_blob(in);
    text[0] = '\0';
    if (blob.size == 0)
        return;
    if (blob.size >= capacity || memchr(blob.data, 0, blob.size)) {
        ls_reader_fail(in);
        return;
    }
    memcpy(text, blob.data, blob.size);
    text[blob.size] = '\0';
}

const char *ls_read_terminated(ls_reader *in)
{
    const uint8_t *end = in->left > 0 ? memchr(in->at, 0, in->left) : NULL;
    if (end)
        return (const char *)ls_read_bytes(in, (size_t)(end - in->at) + 1).data;
    ls_reader_fail(in);
    return "";
}

ls_bytes ls_bytes_of_text(const char *text)
{
    return (ls_bytes){(const uint8_t *)text, strlen(text)};
}

bool ls_bytes_equal(ls_bytes a, ls_bytes b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}
