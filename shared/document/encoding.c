#include "document/encoding.h"

#include <iconv.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

static bool skip_mark(ls_bytes *bytes, const char *mark)
{
    size_t size = strlen(mark);
    if (bytes->size < size || memcmp(bytes->data, mark, size) != 0)
        return false;
    *bytes = (ls_bytes){bytes->data + size, bytes->size - size};
    return true;
}

/* Also true of UTF-8 with a few damaged bytes, which GB18030 would read as nonsense. Chinese in
 * GB18030 seldom happens to be a valid sequence of three bytes. */
static bool is_mostly_utf8(ls_bytes bytes)
{
    size_t good = 0, bad = 0;
    for (size_t at = 0; at < bytes.size;) {
        uint32_t character;
        size_t length =
            bytes.data[at] < 0x80
                ? 1
                : ls_utf8_decode((ls_bytes){bytes.data + at, bytes.size - at}, &character);
        good += length >= 3;
        bad += length == 0;
        at += LS_MAX(length, 1);
    }
    return bad == 0 || good > 2 * bad;
}

/* A few words of GB18030 can be valid UTF-8: 药水 reads as a Cyrillic letter and a phonetic sign.
 * True if every character is also a common hanzi, and two neighbours are of different scripts. */
static bool is_utf8_by_chance(ls_bytes bytes)
{
    bool mixed = false;
    int last_script = 0;
    for (size_t at = 0; at < bytes.size; at++) {
        uint8_t lead = bytes.data[at];
        if (lead >= 0x80 && (lead > 0xdf || ++at == bytes.size || bytes.data[at] < 0xa1))
            return false;
        /* Roughly one to each 256 code points, but two for Latin, and none for signs such as °. */
        int script = lead <= 0xc2 ? 0 : LS_MAX((lead - 0xc0) / 4, 1);
        mixed |= script && last_script && script != last_script;
        last_script = script;
    }
    return mixed;
}

static const char *encoding_of(ls_bytes *bytes)
{
    if (skip_mark(bytes, "\xef\xbb\xbf"))
        return "UTF-8";
    if (skip_mark(bytes, "\xff\xfe"))
        return "UTF-16LE";
    if (skip_mark(bytes, "\xfe\xff"))
        return "UTF-16BE";
    if (skip_mark(bytes, "\x84\x31\x95\x33"))
        return "GB18030";

    /* Commas, digits and line ends have a zero for their high byte. */
    size_t zeros[2] = {0}, sample = LS_MIN(bytes->size, 4096);
    for (size_t i = 0; i < sample; i++)
        zeros[i % 2] += bytes->data[i] == 0;
    if (LS_MAX(zeros[0], zeros[1]) > sample / 32 + 1)
        return zeros[1] > zeros[0] ? "UTF-16LE" : "UTF-16BE";
    return is_mostly_utf8(*bytes) && !is_utf8_by_chance(*bytes) ? "UTF-8" : "GB18030";
}

/* Converts as much as is valid. */
static bool convert(const char *encoding, ls_bytes bytes, ls_buffer *text)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return false;
    size_t room = 3 * bytes.size + 4;
    char *from = (char *)bytes.data, *to = (char *)ls_buffer_extend(text, room);
    while (bytes.size > 0 && iconv(converter, &from, &bytes.size, &to, &room) == (size_t)-1) {
        /* Windows writes the euro sign as this one byte, which GB18030 itself leaves out. */
        if (*from != '\x80' || strcmp(encoding, "GB18030") != 0)
            break;
        to = (char *)memcpy(to, "€", sizeof "€") + strlen("€");
        room -= strlen("€");
        from++;
        bytes.size--;
    }
    text->size -= room;
    iconv_close(converter);
    return bytes.size == 0;
}

bool ls_decode_text(const char *path, ls_bytes bytes, ls_buffer *text, ls_faults *faults)
{
    const char *encoding = encoding_of(&bytes);
    size_t start = text->size, kept = start;
    bool whole = convert(encoding, bytes, text);

    uint32_t line = 1;
    for (size_t i = start; i < text->size; i++) {
        uint8_t byte = text->data[i];
        /* iconv lets through what would be UTF-8 for numbers beyond Unicode. */
        uint32_t character;
        if (byte == 0 ||
            (byte >= 0xf4 &&
             !ls_utf8_decode((ls_bytes){text->data + i, text->size - i}, &character))) {
            whole = false;
            break;
        }
        if (byte == '\r' && i + 1 < text->size && text->data[i + 1] == '\n')
            continue;
        text->data[kept] = byte == '\r' ? '\n' : byte;
        line += text->data[kept++] == '\n';
    }
    text->size = kept;
    if (!whole)
        ls_faults_add(faults, LS_ERROR, path, line,
                      "this is not text in UTF-8, UTF-16 or GB18030; save the file as UTF-8");
    return whole;
}
