/* Writing and reading bytes. Integers are little-endian; a varint is unsigned LEB128.
 *
 * Both ends remember a failure, so code runs straight through and checks once at the end. */
#pragma once

#include <stdarg.h>

#include "base/error.h"

/* A zeroed buffer is empty and grows on the heap. One made by `ls_buffer_over` never grows: it
 * drops what does not fit, and says so. */
typedef struct ls_buffer {
    uint8_t *data;
    size_t size;
    size_t capacity;
    bool fixed;
    bool overflowed;
} ls_buffer;

static inline ls_buffer ls_buffer_over(void *storage, size_t capacity)
{
    return (ls_buffer){.data = storage, .capacity = capacity, .fixed = true};
}

static inline ls_bytes ls_buffer_bytes(const ls_buffer *buffer)
{
    return (ls_bytes){buffer->data, buffer->size};
}

static inline void ls_buffer_clear(ls_buffer *buffer)
{
    buffer->size = 0;
    buffer->overflowed = false;
}

void ls_buffer_free(ls_buffer *buffer);
/* For `size` more bytes. False if a fixed buffer has none. */
bool ls_buffer_make_room(ls_buffer *buffer, size_t size);

/* Adds `size` bytes for the caller to fill. NULL if a fixed buffer has no room. */
static inline uint8_t *ls_buffer_extend(ls_buffer *buffer, size_t size)
{
    bool has_room = size < buffer->capacity - buffer->size && !buffer->overflowed;
    if (!has_room && !ls_buffer_make_room(buffer, size))
        return NULL;
    buffer->size += size;
    return buffer->data + buffer->size - size;
}

/* Drops the first `size` bytes. */
void ls_buffer_consume(ls_buffer *buffer, size_t size);
/* The contents of a growing buffer as a C string, good until the next write. */
const char *ls_buffer_text(ls_buffer *buffer);
ls_sink ls_buffer_sink(ls_buffer *buffer);

static inline void ls_write_integer(ls_buffer *out, uint64_t value, size_t size)
{
    uint8_t *at = ls_buffer_extend(out, size);
    for (size_t i = 0; at && i < size; i++)
        at[i] = (uint8_t)(value >> (8 * i));
}

static inline void ls_write_u8(ls_buffer *out, uint8_t value)
{
    ls_write_integer(out, value, 1);
}

static inline void ls_write_u16(ls_buffer *out, uint16_t value)
{
    ls_write_integer(out, value, 2);
}

static inline void ls_write_u32(ls_buffer *out, uint32_t value)
{
    ls_write_integer(out, value, 4);
}

static inline void ls_write_u64(ls_buffer *out, uint64_t value)
{
    ls_write_integer(out, value, 8);
}

void ls_write(ls_buffer *out, const void *data, size_t size);
void ls_write_varint(ls_buffer *out, uint64_t value);
/* A varint length, then the bytes. */
void ls_write_blob(ls_buffer *out, ls_bytes blob);
void ls_write_string(ls_buffer *out, const char *text);
/* The text and a zero, for a reader to use in place. NULL is written as "". */
void ls_write_terminated(ls_buffer *out, const char *text);

LS_PRINTF(2) void ls_print(ls_buffer *out, const char *format, ...);
LS_PRINTF(2) void ls_sink_print(ls_sink sink, const char *format, ...);
__attribute__((format(LS_PRINTF_DIALECT, 2, 0))) void ls_vprint(ls_buffer *out, const char *format,
                                                                va_list args);

/* After a short or invalid read, every later read gives zeros. */
typedef struct ls_reader {
    const uint8_t *at;
    size_t left;
    bool failed;
} ls_reader;

static inline ls_reader ls_reader_of(ls_bytes bytes)
{
    return (ls_reader){bytes.data, bytes.size, false};
}

/* False after a failed read, or with bytes left over. */
static inline bool ls_reader_done(const ls_reader *in)
{
    return !in->failed && in->left == 0;
}

static inline void ls_reader_fail(ls_reader *in)
{
    in->failed = true;
    in->left = 0;
}

/* The next `size` bytes, in place. */
static inline ls_bytes ls_read_bytes(ls_reader *in, size_t size)
{
    if (size > in->left)
        ls_reader_fail(in);
    if (in->failed || size == 0)
        return (ls_bytes){0};
    in->at += size;
    in->left -= size;
    return (ls_bytes){in->at - size, size};
}

static inline uint64_t ls_read_integer(ls_reader *in, size_t size)
{
    ls_bytes bytes = ls_read_bytes(in, size);
    uint64_t value = 0;
    for (size_t i = 0; i < bytes.size; i++)
        value |= (uint64_t)bytes.data[i] << (8 * i);
    return value;
}

static inline uint8_t ls_read_u8(ls_reader *in)
{
    return (uint8_t)ls_read_integer(in, 1);
}

static inline uint16_t ls_read_u16(ls_reader *in)
{
    return (uint16_t)ls_read_integer(in, 2);
}

static inline uint32_t ls_read_u32(ls_reader *in)
{
    return (uint32_t)ls_read_integer(in, 4);
}

static inline uint64_t ls_read_u64(ls_reader *in)
{
    return ls_read_integer(in, 8);
}

void ls_read(ls_reader *in, void *data, size_t size);
uint64_t ls_read_varint(ls_reader *in);
/* A varint that must be at most `max`. */
uint32_t ls_read_upto(ls_reader *in, uint32_t max);
ls_bytes ls_read_blob(ls_reader *in);
/* A string that must fit in `capacity` with its terminator, and hold no NUL. */
void ls_read_string(ls_reader *in, char *text, size_t capacity);
/* Text up to a zero, in place. */
const char *ls_read_terminated(ls_reader *in);

static inline uint32_t ls_load_u32(const uint8_t *at)
{
    return (uint32_t)at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static inline void ls_store_u32(uint8_t *at, uint32_t value)
{
    at[0] = (uint8_t)value;
    at[1] = (uint8_t)(value >> 8);
    at[2] = (uint8_t)(value >> 16);
    at[3] = (uint8_t)(value >> 24);
}

ls_bytes ls_bytes_of_text(const char *text);
bool ls_bytes_equal(ls_bytes a, ls_bytes b);
