/* A WebSocket client with nothing hidden, for the listener's tests and its fuzz target. */
#pragma once

#include "base/bytes.h"

enum { FIN = 0x80, TEXT = 1, BINARY = 2, CLOSE = 8, PING = 9, PONG = 10 };

/* RFC 6455's own example, without the blank line that ends it. */
#define UPGRADE_REQUEST                                                              \
    "GET /chat HTTP/1.1\r\nHost: h\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n" \
    "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nSec-WebSocket-Version: 13\r\n"

/* Its mask is zero. */
static inline void write_frame(ls_buffer *out, uint8_t head, ls_bytes payload)
{
    ls_write_u8(out, head);
    ls_write_u8(out, 0x80 | (payload.size < 126 ? payload.size : 126));
    if (payload.size >= 126)
        ls_write(out, (uint8_t[]){payload.size >> 8, payload.size}, 2);
    ls_write_u32(out, 0);
    ls_write(out, payload.data, payload.size);
}

/* Gives its opcode, and fails `in` if it is not all there. */
static inline uint8_t read_frame(ls_reader *in, ls_bytes *payload)
{
    uint8_t opcode = ls_read_u8(in) & 15;
    size_t size = ls_read_u8(in);
    if (size == 126) {
        size = ls_read_u8(in) << 8;
        size |= ls_read_u8(in);
    }
    *payload = ls_read_bytes(in, size);
    return opcode;
}

/* A sink for link/records.h, whose context is a buffer. */
static inline void write_binary_frame(void *out, const void *data, size_t size)
{
    write_frame(out, FIN | BINARY, (ls_bytes){data, size});
}
