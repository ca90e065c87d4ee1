#include "base/text.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"

size_t ls_utf8_decode(ls_bytes text, uint32_t *character)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (text.size == 0)
        return 0;
    uint32_t value = text.data[0];
    size_t length = value < 0x80 ? 1 : value < 0xc0 ? 0 : value < 0xe0 ? 2 : value < 0xf0 ? 3 : 4;
    if (length == 0 || length > text.size || value > 0xf4)
        return 0;
    if (length > 1)
        value &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((text.data[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (text.data[i] & 0x3fU);
    }
    if (value < least[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
        return 0;
    *character = value;
    return length;
}

/* The length of the first character, or 0 if it could move a cursor, end a line or reorder one. */
static size_t plain_length(ls_bytes text)
{
    uint32_t c = 0;
    size_t length = ls_utf8_decode(text, &c);
    bool control = c < 0x20 || (c >= 0x7f && c < 0xa0);
    bool layout = (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
    return control || layout ? 0 : length;
}

bool ls_text_is_plain(const char *text)
{
    for (ls_reader in = ls_reader_of(ls_bytes_of_text(text)); in.left > 0;) {
        size_t length = plain_length((ls_bytes){in.at, in.left});
        if (length == 0)
            return false;
        ls_read_bytes(&in, length);
    }
    return true;
}

void ls_print_plain(ls_buffer *out, ls_bytes text, bool lines)
{
    for (ls_reader in = ls_reader_of(text); in.left > 0;) {
        size_t length = lines && *in.at == '\n' ? 1 : plain_length((ls_bytes){in.at, in.left});
        if (length == 0)
            ls_print(out, "\\x%02x", ls_read_u8(&in));
        else
            ls_write(out, ls_read_bytes(&in, length).data, length);
    }
}

void ls_print_hex(ls_buffer *out, ls_bytes bytes)
{
    static const uint8_t digits[] = "0123456789abcdef";
    for (size_t i = 0; i < bytes.size; i++) {
        ls_write_u8(out, digits[bytes.data[i] >> 4]);
        ls_write_u8(out, digits[bytes.data[i] & 15]);
    }
}

void ls_complain(const char *format, ...)
{
    ls_buffer raw = {0}, line = {0};
    va_list args;
    va_start(args, format);
    ls_vprint(&raw, format, args);
    va_end(args);
    ls_print_plain(&line, ls_buffer_bytes(&raw), false);
    fprintf(stderr, "%s\n", ls_buffer_text(&line));
    ls_buffer_free(&raw);
    ls_buffer_free(&line);
}

void ls_text_copy(char *to, size_t capacity, const char *from)
{
    size_t size = LS_MIN(strlen(from), capacity - 1);
    while (size > 0 && ((uint8_t)from[size] & 0xc0) == 0x80)
        size--;
    memmove(to, from, size);
    to[size] = '\0';
}

static int lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : (uint8_t)c;
}

bool ls_text_same(const char *a, const char *b)
{
    for (; *a && lower(*a) == lower(*b); a++)
        b++;
    return *a == *b;
}

bool ls_parse_u64(const char *text, uint64_t *value)
{
    uint64_t sum = 0;
    do {
        if (*text < '0' || *text > '9' || __builtin_mul_overflow(sum, 10U, &sum) ||
            __builtin_add_overflow(sum, (unsigned)(*text - '0'), &sum))
            return false;
    } while (*++text);
    *value = sum;
    return true;
}

bool ls_parse_integer(const char *text, int64_t min, int64_t max, int64_t *value)
{
    bool negative = *text == '-';
    uint64_t size;
    if (!ls_parse_u64(text + (negative || *text == '+'), &size) || size > INT64_MAX)
        return false;
    int64_t number = negative ? -(int64_t)size : (int64_t)size;
    if (number < min || number > max)
        return false;
    *value = number;
    return true;
}

ls_decimal ls_decimal_of_fixed(int32_t fixed)
{
    uint64_t size = fixed < 0 ? (uint64_t)(-(int64_t)fixed) : (uint64_t)fixed;
    uint64_t scale = 1, scaled = (size + 0x8000) >> 16;
    int places = 0;
    while (((scaled << 16) + scale / 2) / scale != size) { /* five places always suffice */
        places++;
        scale *= 10;
        scaled = (size * scale + 0x8000) >> 16;
    }
    ls_decimal decimal;
    ls_buffer out = ls_buffer_over(decimal.text, sizeof decimal.text);
    ls_print(&out, "%s%u", fixed < 0 ? "-" : "", (unsigned)(scaled / scale));
    if (places > 0)
        ls_print(&out, ".%0*u", places, (unsigned)(scaled % scale));
    return decimal;
}

enum { LONGEST_NAME = 96 };

/* Levenshtein's distance, by bytes and without regard to case. */
static size_t edit_distance(const char *a, const char *b, size_t b_length)
{
    size_t row[LONGEST_NAME + 1];
    for (size_t j = 0; j <= b_length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= b_length; j++) {
            size_t replaced = diagonal + (lower(*a) != lower(b[j - 1]));
            diagonal = row[j];
            row[j] = LS_MIN(replaced, LS_MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[b_length];
}

void ls_nearest_offer(ls_nearest *nearest, const char *name)
{
    size_t wanted = strlen(nearest->wanted), length = strlen(name);
    if (wanted > LONGEST_NAME || length > LONGEST_NAME)
        return;
    size_t distance = edit_distance(nearest->wanted, name, length);
    bool close = distance <= LS_MAX(LS_MAX(wanted, length) / 2, 1);
    if (close && (!nearest->best || distance < nearest->distance)) {
        nearest->best = name;
        nearest->distance = distance;
    }
}

/* The length of the white space that the `size` bytes at `at` start with, or end with. */
static size_t space_at(const uint8_t *at, size_t size, bool end)
{
    static const char *const wide[] = {"\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x8b", "\xe3\x80\x80",
                                       "\xef\xbb\xbf"};
    if (size == 0)
        return 0;
    uint8_t byte = at[end ? size - 1 : 0];
    if (byte < 0x80)
        return byte == ' ' || (byte >= '\t' && byte <= '\r');
    for (size_t i = 0; i < LS_COUNT(wide); i++) {
        size_t length = strlen(wide[i]);
        if (length <= size && memcmp(end ? at + size - length : at, wide[i], length) == 0)
            return length;
    }
    return 0;
}

ls_bytes ls_trimmed(ls_bytes text)
{
    for (size_t length; (length = space_at(text.data, text.size, false)) > 0;)
        text = (ls_bytes){text.data + length, text.size - length};
    for (size_t length; (length = space_at(text.data, text.size, true)) > 0;)
        text.size -= length;
    return text;
}

int32_t ls_find_word(const char *words, const char *text, bool any_case)
{
    for (int32_t index = 0;; index++) {
        char word[64];
        size_t length = strcspn(words, "|");
        ls_text_copy(word, LS_MIN(length + 1, sizeof word), words);
        if (any_case ? ls_text_same(word, text) : strcmp(word, text) == 0)
            return index;
        if (words[length] == '\0')
            return -1;
        words += length + 1;
    }
}
