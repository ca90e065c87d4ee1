#include "net/chunks.h"

#include <string.h>

#include "base/memory.h"

/* A chunk of one byte has five of framing. */
enum { MAX_FRAMING_PER_BYTE = 6 };

static ls_chunks_stage read_size(ls_chunks *chunks, size_t room)
{
    size_t digits = strspn(chunks->line, "0123456789abcdefABCDEF");
    if (digits == 0 || (digits < chunks->line_size && !strchr("; \t", chunks->line[digits])))
        return LS_CHUNKS_MALFORMED;
    unsigned long long size = strtoull(chunks->line, NULL, 16);
    if (size > room || digits == sizeof chunks->line - 1)
        return LS_CHUNKS_TOO_LARGE;
    chunks->data_left = (size_t)size;
    return size > 0 ? LS_CHUNKS_DATA : LS_CHUNKS_TRAILERS;
}

static ls_chunks_stage read_line(ls_chunks *chunks, size_t room)
{
    bool empty = chunks->line_size == 0;
    if (chunks->stage == LS_CHUNKS_SIZE)
        return read_size(chunks, room);
    if (chunks->stage == LS_CHUNKS_DATA_END)
        return empty ? LS_CHUNKS_SIZE : LS_CHUNKS_MALFORMED;
    return empty ? LS_CHUNKS_WHOLE : LS_CHUNKS_TRAILERS;
}

static void take_framing(ls_chunks *chunks, char byte, size_t body_size, size_t max_body)
{
    if (++chunks->framing > MAX_FRAMING_PER_BYTE * max_body) {
        chunks->stage = LS_CHUNKS_TOO_LARGE;
    } else if (byte == '\0') {
        chunks->stage = LS_CHUNKS_MALFORMED;
    } else if (byte == '\n') {
        chunks->line[chunks->line_size] = '\0';
        chunks->stage = read_line(chunks, max_body - body_size);
        chunks->line_size = 0;
    } else if (byte != '\r' && chunks->line_size < sizeof chunks->line - 1) {
        chunks->line[chunks->line_size++] = byte;
    }
}

ls_chunks_stage ls_chunks_take(ls_chunks *chunks, ls_bytes piece, ls_buffer *body, size_t max_body)
{
    for (size_t at = 0; at < piece.size && chunks->stage < LS_CHUNKS_WHOLE;) {
        if (chunks->stage != LS_CHUNKS_DATA) {
            take_framing(chunks, (char)piece.data[at++], body->size, max_body);
            continue;
        }
        size_t size = LS_MIN(chunks->data_left, piece.size - at);
        ls_write(body, piece.data + at, size);
        at += size;
        chunks->data_left -= size;
        if (chunks->data_left == 0)
            chunks->stage = LS_CHUNKS_DATA_END;
    }
    return chunks->stage;
}
