/* Text from people: UTF-8, numbers, and names that are nearly right. Uses no locale. */
#pragma once

#include "base/bytes.h"

/* Decodes the character at the start of `text` and gives its length: 0 if it is not UTF-8. */
size_t ls_utf8_decode(ls_bytes text, uint32_t *character);

/* True for UTF-8 with no control characters: safe as it is in a log line or a terminal. */
bool ls_text_is_plain(const char *text);

/* Appends `text` with each byte that is not plain written as \xNN. `lines` keeps line feeds. */
void ls_print_plain(ls_buffer *out, ls_bytes text, bool lines);

/* Appends two lower-case hex digits for each byte. */
void ls_print_hex(ls_buffer *out, ls_bytes bytes);

/* Writes one line to stderr, made plain. */
LS_PRINTF(1) void ls_complain(const char *format, ...);

/* Copies what fits, never half a character, and terminates it. */
void ls_text_copy(char *to, size_t capacity, const char *from);

/* `text` without the white space at its ends, be that no-break, ideographic or of no width. */
ls_bytes ls_trimmed(ls_bytes text);

/* Compares without regard to ASCII case. */
bool ls_text_same(const char *a, const char *b);
/* The index of `text` among "one|two|three", or -1. */
int32_t ls_find_word(const char *words, const char *text, bool any_case);

/* Reads all of `text` as a decimal whole number in the range. */
bool ls_parse_integer(const char *text, int64_t min, int64_t max, int64_t *value);
bool ls_parse_u64(const char *text, uint64_t *value);

/* A Q16.16 number in the fewest decimals that read back as the same value. */
typedef struct ls_decimal {
    char text[16];
} ls_decimal;

ls_decimal ls_decimal_of_fixed(int32_t fixed);

/* Finds the name that was most likely meant. Set `wanted`, zero the rest, and offer each name;
 * `best` stays NULL if none is close. */
typedef struct ls_nearest {
    const char *wanted;
    const char *best;
    size_t distance;
} ls_nearest;

void ls_nearest_offer(ls_nearest *nearest, const char *name);
