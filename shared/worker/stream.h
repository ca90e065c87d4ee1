/* Messages both ways over two pipes, which may block or not. */
#pragma once

#include "worker/protocol.h"

/* Set the first two, and zero the rest. */
typedef struct ls_stream {
    int from, to;
    ls_buffer out; /* append messages here */
    size_t sent;
    ls_buffer in;
    size_t taken;
} ls_stream;

/* Sends as much as the pipe takes. False if the other end is gone. */
bool ls_stream_send(ls_stream *stream);

static inline bool ls_stream_is_sending(const ls_stream *stream)
{
    return stream->out.size > 0;
}

/* Reads once. False at the end of the stream. */
bool ls_stream_receive(ls_stream *stream);
/* Takes the next message that has arrived, good until the next read. */
ls_framing ls_stream_next(ls_stream *stream, ls_bytes *message);

/* Leaves the pipes open. */
void ls_stream_free(ls_stream *stream);
