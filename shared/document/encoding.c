#include "document/encoding.h"

#include <assert.h>
#include <iconv.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define WAY_OUT "save it as UTF-8, or give a CSV or TSV file's \"encoding\" in settings.json"

static const struct {
    const char *encoding, *bytes;
    size_t size;
} boms[] = {
    {"UTF-8", "\xef\xbb\xbf", 3},    {"UTF-32LE", "\xff\xfe\0\0", 4},
    {"UTF-32BE", "\0\0\xfe\xff", 4}, {"UTF-16LE", "\xff\xfe", 2},
    {"UTF-16BE", "\xfe\xff", 2},     {"GB18030", "\x84\x31\x95\x33", 4},
};

/* NULL if there is no BOM. */
static const char *encoding_of_bom(ls_bytes bytes)
{
    for (size_t i = 0; i < LS_COUNT(boms); i++)
        if (bytes.size >= boms[i].size && memcmp(bytes.data, boms[i].bytes, boms[i].size) == 0)
            return boms[i].encoding;
    return NULL;
}

/* How many bytes at the start are UTF-8 with no NUL. */
static size_t utf8_length(ls_bytes bytes)
{
    size_t at = 0;
    for (size_t length = 1; length > 0 && at < bytes.size && bytes.data[at] != 0; at += length) {
        uint32_t character;
        ls_bytes rest = {bytes.data + at, bytes.size - at};
        length = bytes.data[at] < 0x80 ? 1 : ls_utf8_decode(rest, &character);
    }
    return at;
}

static bool is_return_of_crlf(ls_bytes text, size_t at)
{
    return text.data[at] == '\r' && at + 1 < text.size && text.data[at + 1] == '\n';
}

static uint32_t line_at(ls_bytes text, size_t offset)
{
    uint32_t line = 1;
    for (size_t i = 0; i < offset; i++)
        line += text.data[i] == '\n' || (text.data[i] == '\r' && !is_return_of_crlf(text, i));
    return line;
}

/* Drops the BOM, which some tools write twice, and turns CRLF and CR into LF. */
static void append_lines(ls_buffer *text, ls_bytes utf8)
{
    while (encoding_of_bom(utf8))
        utf8 = (ls_bytes){utf8.data + boms[0].size, utf8.size - boms[0].size};
    uint8_t *to = ls_buffer_extend(text, utf8.size);
    assert(to);
    for (size_t i = 0; i < utf8.size; i++) {
        if (is_return_of_crlf(utf8, i))
            text->size--;
        else
            *to++ = utf8.data[i] == '\r' ? '\n' : utf8.data[i];
    }
}

/* Converts as much as is valid, and is true if that was all. */
static bool convert(const char *encoding, ls_bytes bytes, ls_buffer *utf8)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return false;
    size_t room = 4 * bytes.size + 4;
    char *from = (char *)bytes.data, *to = (char *)ls_buffer_extend(utf8, room);
    iconv(converter, &from, &bytes.size, &to, &room);
    iconv(converter, NULL, NULL, &to,
          &room); /* some hold a letter back, in case an accent follows */
    iconv_close(converter);
    utf8->size -= room;
    return bytes.size == 0;
}

bool ls_decode_utf8(const char *path, ls_bytes bytes, ls_buffer *text, ls_faults *faults)
{
    size_t valid = utf8_length(bytes);
    if (valid == bytes.size)
        append_lines(text, bytes);
    else
        ls_faults_add(faults, LS_ERROR, path, line_at(bytes, valid),
                      "byte %zu, 0x%02x, is not UTF-8 text; encode it as UTF-8", valid + 1,
                      bytes.data[valid]);
    return valid == bytes.size;
}

bool ls_decode_file(const char *path, ls_bytes bytes, const char *encoding, ls_buffer *text,
                    ls_faults *faults)
{
    const char *stated = encoding_of_bom(bytes) ? encoding_of_bom(bytes) : encoding;
    size_t valid = stated ? 0 : utf8_length(bytes);
    if (valid == bytes.size) {
        append_lines(text, bytes);
        return true;
    }

    ls_buffer converted = {0};
    bool whole = convert(stated ? stated : "GB18030", bytes, &converted);
    ls_bytes utf8 = ls_buffer_bytes(&converted);
    whole = whole && utf8_length(utf8) == utf8.size;
    if (whole)
        append_lines(text, utf8);
    if (!stated)
        ls_faults_add(faults, whole ? LS_WARNING : LS_ERROR, path, line_at(bytes, valid),
                      "this is not text in UTF-8%s GB18030; " WAY_OUT,
                      whole ? ", so the file is read as" : " or");
    else if (!whole)
        ls_faults_add(faults, LS_ERROR, path, line_at(utf8, utf8_length(utf8)),
                      "this is not text in %s, the file's stated encoding; " WAY_OUT, stated);
    ls_buffer_free(&converted);
    return whole;
}

bool ls_encoding_is_known(const char *encoding)
{
    /* To iconv, "" is the locale's encoding, and "//IGNORE" asks it to drop what it cannot read. */
    ls_buffer nothing = {0};
    bool known =
        *encoding && !strchr(encoding, '/') && convert(encoding, ls_bytes_of_text(""), &nothing);
    ls_buffer_free(&nothing);
    return known;
}
