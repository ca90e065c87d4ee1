#include "command/words.h"

#include <string.h>

#include "base/text.h"

/* The length of the blank that `in` starts with, or 0. Editors put a byte order mark before a
 * script's first line, and input methods type their own spaces. */
static size_t blank_length(const ls_reader *in)
{
    uint32_t c = 0;
    size_t length = ls_utf8_decode((ls_bytes){in->at, in->left}, &c);
    bool blank = c == ' ' || (c >= '\t' && c <= '\r') || c == 0xa0 || c == 0x3000 || c == 0xfeff;
    return blank ? length : 0;
}

/* Copies one word and terminates it. */
static bool read_word(ls_reader *in, ls_buffer *out, ls_error *error)
{
    bool quoted = false;
    while (in->left > 0 && (quoted || (*in->at != '#' && blank_length(in) == 0))) {
        uint8_t byte = ls_read_u8(in);
        if (byte == '\0')
            return LS_FAIL(error, "the line holds a NUL byte; write it as UTF-8 text");
        if (byte == '"')
            quoted = !quoted;
        else
            ls_write_u8(out, byte);
    }
    ls_write_u8(out, '\0');
    return !quoted || LS_FAIL(error, "a quote is not closed; end the word with another \"");
}

bool ls_typed_split(ls_bytes text, ls_typed *line, ls_error *error)
{
    line->count = 0;
    if (text.size > LS_MAX_LINE_BYTES)
        return LS_FAIL(error, "the line is too long; use at most %d bytes", LS_MAX_LINE_BYTES);
    ls_buffer out = ls_buffer_over(line->storage, sizeof line->storage);
    for (ls_reader in = ls_reader_of(text); in.left > 0 && *in.at != '#';) {
        if (ls_read_bytes(&in, blank_length(&in)).size > 0)
            continue;
        if (line->count == LS_MAX_LINE_WORDS)
            return LS_FAIL(error, "the line has too many words; use at most %d", LS_MAX_LINE_WORDS);
        line->words[line->count++] = line->storage + out.size;
        if (!read_word(&in, &out, error))
            return false;
    }
    return true;
}

uint32_t ls_typed_spells(const ls_typed *line, const char *name)
{
    ls_typed wanted;
    ls_error unused;
    if (!name || !ls_typed_split(ls_bytes_of_text(name), &wanted, &unused) ||
        wanted.count > line->count)
        return 0;
    for (uint32_t i = 0; i < wanted.count; i++)
        if (!ls_text_same(line->words[i], wanted.words[i]))
            return 0;
    return wanted.count;
}

bool ls_usage_takes(const char *usage, uint32_t count)
{
    uint32_t least = 0, most = 0;
    int brackets = 0;
    for (const char *at = usage; *at; at++) {
        brackets += (*at == '[') - (*at == ']');
        if (*at != ' ' && (at == usage || at[-1] == ' ')) {
            most++;
            least += brackets == 0;
        }
    }
    return count >= least && (count <= most || strstr(usage, "..."));
}
