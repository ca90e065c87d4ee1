#include "worker/stream.h"

#include <errno.h>
#include <unistd.h>

#include "base/memory.h"

enum {
    /* A read is as long as what waits, within these: memory follows the bytes that really come. */
    SHORTEST_READ_BYTES = 2048,
    LONGEST_READ_BYTES = 1 << 20,
    /* A snapshot leaves a buffer large, which a frame does not need. */
    MAX_IDLE_BYTES = 16 << 10,
};

static void empty(ls_buffer *buffer)
{
    if (buffer->capacity > MAX_IDLE_BYTES)
        ls_buffer_free(buffer);
    ls_buffer_clear(buffer);
}

bool ls_stream_send(ls_stream *stream)
{
    while (stream->sent < stream->out.size) {
        ssize_t size =
            write(stream->to, stream->out.data + stream->sent, stream->out.size - stream->sent);
        if (size >= 0)
            stream->sent += (size_t)size;
        else if (errno != EINTR)
            return errno == EAGAIN;
    }
    stream->sent = 0;
    empty(&stream->out);
    return true;
}

bool ls_stream_receive(ls_stream *stream)
{
    ls_buffer *in = &stream->in;
    ls_buffer_consume(in, stream->taken);
    stream->taken = 0;
    size_t room = LS_CLAMP(in->size, (size_t)SHORTEST_READ_BYTES, (size_t)LONGEST_READ_BYTES);
    ssize_t size = read(stream->from, ls_buffer_extend(in, room), room);
    in->size -= room - (size_t)LS_MAX(size, 0);
    return size > 0 || (size < 0 && (errno == EAGAIN || errno == EINTR));
}

ls_framing ls_stream_next(ls_stream *stream, ls_bytes *message)
{
    if (stream->taken == stream->in.size) {
        stream->taken = 0;
        empty(&stream->in);
        return LS_FRAMING_PARTIAL;
    }
    ls_reader rest = {stream->in.data + stream->taken, stream->in.size - stream->taken};
    ls_framing framing = ls_message_take(&rest, message);
    stream->taken = stream->in.size - rest.left;
    return framing;
}

void ls_stream_free(ls_stream *stream)
{
    ls_buffer_free(&stream->out);
    ls_buffer_free(&stream->in);
}
