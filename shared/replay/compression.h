/* How recordings use zstd; for this folder alone. */
#pragma once

#include <zstd.h>

#include "base/bytes.h"

/* Appends `bytes` as one zstd frame, which states their size. */
void ls_compress(ls_buffer *out, ls_bytes bytes);
/* Replaces `bytes` by what one zstd frame of at most `limit` bytes holds. */
bool ls_decompress(ls_bytes compressed, size_t limit, ls_buffer *bytes);

/* A replay's frames are one stream. Free these with zstd's own calls. */
ZSTD_CCtx *ls_stream_compressor(void);
ZSTD_DCtx *ls_stream_decompressor(void);
/* Appends the next part of the stream, flushed, so that it can be read with nothing after it. */
void ls_stream_compress(ZSTD_CCtx *stream, ls_buffer *out, ls_bytes bytes);
