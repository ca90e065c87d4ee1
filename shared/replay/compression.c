#include "replay/compression.h"

#include "base/memory.h"

enum {
    LEVEL = 7,
    /* Megabytes must be done with before the next ones come. */
    FAST_LEVEL = 1,
    FAST_FROM_BYTES = 1 << 20,
    STREAM_WINDOW_LOG = 17,
    /* The level's own tables take megabytes, which every pool thread's heap would then keep. */
    TABLE_LOG = 14,
};

/* With room enough for its output, zstd fails only for want of memory. */
static size_t or_abort(size_t result)
{
    if (ZSTD_isError(result))
        abort();
    return result;
}

static ZSTD_CCtx *new_compressor(int level, int window_log)
{
    ZSTD_CCtx *context = ZSTD_createCCtx();
    if (!context)
        abort();
    or_abort(ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level));
    or_abort(ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, window_log));
    or_abort(ZSTD_CCtx_setParameter(context, ZSTD_c_hashLog, TABLE_LOG));
    or_abort(ZSTD_CCtx_setParameter(context, ZSTD_c_chainLog, TABLE_LOG));
    return context;
}

static void compress(ZSTD_CCtx *context, ls_buffer *to, ls_bytes bytes, ZSTD_EndDirective ending)
{
    ZSTD_inBuffer in = {bytes.data, bytes.size, 0};
    size_t space = ZSTD_compressBound(bytes.size), unflushed;
    do {
        ZSTD_outBuffer out = {ls_buffer_extend(to, space), space, 0};
        unflushed = or_abort(ZSTD_compressStream2(context, &out, &in, ending));
        to->size -= space - out.pos;
    } while (unflushed > 0);
}

void ls_compress(ls_buffer *out, ls_bytes bytes)
{
    ZSTD_CCtx *context = new_compressor(bytes.size < FAST_FROM_BYTES ? LEVEL : FAST_LEVEL, 0);
    compress(context, out, bytes, ZSTD_e_end);
    ZSTD_freeCCtx(context);
}

bool ls_decompress(ls_bytes compressed, size_t limit, ls_buffer *bytes)
{
    ls_buffer_clear(bytes);
    /* Both of zstd's codes for "no size" are beyond any limit. */
    unsigned long long stated = ZSTD_getFrameContentSize(compressed.data, compressed.size);
    if (stated > limit)
        return false;
    size_t size = (size_t)stated;
    uint8_t *out = ls_buffer_extend(bytes, size);
    return ZSTD_decompress(out, size, compressed.data, compressed.size) == size;
}

ZSTD_CCtx *ls_stream_compressor(void)
{
    return new_compressor(LEVEL, STREAM_WINDOW_LOG);
}

ZSTD_DCtx *ls_stream_decompressor(void)
{
    ZSTD_DCtx *context = ZSTD_createDCtx();
    if (!context)
        abort();
    or_abort(ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax, STREAM_WINDOW_LOG));
    return context;
}

void ls_stream_compress(ZSTD_CCtx *stream, ls_buffer *out, ls_bytes bytes)
{
    compress(stream, out, bytes, ZSTD_e_flush);
}
