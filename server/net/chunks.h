/* Reads a body sent with "Transfer-Encoding: chunked", however it is cut. libwebsockets does that
 * for a client, but hands a server the chunks as they came. */
#pragma once

#include "base/bytes.h"

typedef enum ls_chunks_stage {
    LS_CHUNKS_SIZE,
    LS_CHUNKS_DATA,
    LS_CHUNKS_DATA_END,
    LS_CHUNKS_TRAILERS,
    /* These three are final. */
    LS_CHUNKS_WHOLE,
    LS_CHUNKS_MALFORMED,
    LS_CHUNKS_TOO_LARGE,
} ls_chunks_stage;

/* Starts zeroed. */
typedef struct ls_chunks {
    ls_chunks_stage stage;
    size_t data_left;
    size_t framing; /* the bytes so far that were not data */
    size_t line_size;
    char line[24]; /* its start: extensions and trailers mean nothing here */
} ls_chunks;

/* Appends the data in `piece` to `body`, which may grow to `max_body`. */
ls_chunks_stage ls_chunks_take(ls_chunks *chunks, ls_bytes piece, ls_buffer *body, size_t max_body);
