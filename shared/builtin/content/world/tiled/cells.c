/* A tile layer's data, in each of Tiled's encodings. Nothing is unpacked beyond the cells that the
 * layer says it has. */
#define ZLIB_CONST
#include <sodium.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "builtin/content/world/tiled/tiled.h"

#define SPACE " \t\r\n"

static ls_cells_result result_of(size_t found, size_t wanted)
{
    return found > wanted ? LS_CELLS_TOO_MANY : found < wanted ? LS_CELLS_DAMAGED : LS_CELLS_READ;
}

/* Gives the text after the number, or NULL if there is none. */
static const char *read_gid(const char *text, uint32_t *gid)
{
    uint64_t value = 0;
    const char *at = text;
    for (; *at >= '0' && *at <= '9' && value <= UINT32_MAX; at++)
        value = value * 10 + (uint64_t)(*at - '0');
    *gid = (uint32_t)value;
    return at > text && value <= UINT32_MAX ? at : NULL;
}

static ls_cells_result read_list(const ls_node *list, uint32_t *cells, size_t count)
{
    for (size_t i = 0; i < list->count && i < count; i++)
        if (!read_gid(list->items[i].text, &cells[i]))
            return LS_CELLS_DAMAGED;
    return list->count == count ? LS_CELLS_READ : LS_CELLS_DAMAGED;
}

static ls_cells_result read_csv(const char *text, uint32_t *cells, size_t count)
{
    size_t found = 0;
    while (*(text += strspn(text, "," SPACE)))
        if (found == count || !(text = read_gid(text, &cells[found++])))
            return LS_CELLS_DAMAGED;
    return result_of(found, count);
}

static ls_cells_result unpack_zlib(ls_bytes packed, uint8_t *bytes, size_t size)
{
    enum { ZLIB_OR_GZIP = 32 };
    z_stream stream = {.next_in = packed.data, .avail_in = (uInt)packed.size};
    stream.next_out = bytes;
    stream.avail_out = (uInt)size;
    if (inflateInit2(&stream, MAX_WBITS + ZLIB_OR_GZIP) != Z_OK)
        abort();
    int status = inflate(&stream, Z_FINISH);
    inflateEnd(&stream);
    if (status == Z_STREAM_END)
        return result_of(stream.total_out, size);
    return status == Z_BUF_ERROR && stream.avail_in > 0 ? LS_CELLS_TOO_MANY : LS_CELLS_DAMAGED;
}

static ls_cells_result unpack(const char *compression, ls_bytes packed, uint8_t *bytes, size_t size)
{
    if (strcmp(compression, "zlib") == 0 || strcmp(compression, "gzip") == 0)
        return unpack_zlib(packed, bytes, size);
    if (strcmp(compression, "zstd") == 0) {
        size_t made = ZSTD_decompress(bytes, size, packed.data, packed.size);
        if (ZSTD_getErrorCode(made) == ZSTD_error_dstSize_tooSmall)
            return LS_CELLS_TOO_MANY;
        return ZSTD_isError(made) ? LS_CELLS_DAMAGED : result_of(made, size);
    }
    if (*compression || packed.size != size)
        return LS_CELLS_DAMAGED;
    memcpy(bytes, packed.data, size);
    return LS_CELLS_READ;
}

static ls_cells_result read_base64(const char *text, const char *compression, uint32_t *cells,
                                   size_t count)
{
    size_t length = strlen(text), size = 0;
    uint8_t *packed = ls_alloc(length, 1), *bytes = (uint8_t *)cells;
    ls_cells_result result = LS_CELLS_DAMAGED;
    if (sodium_base642bin(packed, length, text, length, SPACE, &size, NULL,
                          sodium_base64_VARIANT_ORIGINAL) == 0)
        result = unpack(compression, (ls_bytes){packed, size}, bytes, count * sizeof *cells);
    free(packed);
    for (size_t i = 0; i < count && result == LS_CELLS_READ; i++)
        cells[i] = ls_load_u32(bytes + i * sizeof *cells);
    return result;
}

ls_cells_result ls_tiled_cells(const ls_node *layer, const ls_node *chunk, uint32_t *cells,
                               size_t count)
{
    const ls_node *data = ls_member(chunk, "data");
    /* An infinite map's layer has no cells until some are painted. */
    if (!data || (data->count == 0 && !data->text[strspn(data->text, SPACE)]))
        return LS_CELLS_READ;
    if (data->kind == LS_NODE_ARRAY)
        return read_list(data, cells, count);
    if (strcmp(ls_as_text(ls_member(layer, "encoding"), ""), "base64") != 0)
        return read_csv(data->text, cells, count);
    return read_base64(data->text, ls_as_text(ls_member(layer, "compression"), ""), cells, count);
}
