#include "store/room_id.h"

#include <sodium.h>
#include <string.h>

#include "base/hash.h"

enum { TIME_DIGITS = 7, MATCH_DIGITS = 9 };

static const char digits[] = "0123456789abcdefghjkmnpqrstvwxyz";

static void write_base32(char *text, uint64_t value, size_t count)
{
    text[count] = '\0';
    for (; count > 0; value >>= 5)
        text[--count] = digits[value & 31];
}

static bool is_ours(const char *id)
{
    return strspn(id, digits) == TIME_DIGITS + MATCH_DIGITS && !id[TIME_DIGITS + MATCH_DIGITS];
}

void ls_room_id_make(char id[32], const char *match, int64_t now_s)
{
    uint64_t bits = ls_hash(ls_bytes_of_text(match), 0);
    if (!match[0])
        randombytes_buf(&bits, sizeof bits);
    write_base32(id, (uint64_t)now_s, TIME_DIGITS);
    write_base32(id + TIME_DIGITS, bits, MATCH_DIGITS);
}

bool ls_room_id_is_for(const char *id, const char *match)
{
    char named[32];
    ls_room_id_make(named, match, 0);
    return is_ours(id) && strcmp(id + TIME_DIGITS, named + TIME_DIGITS) == 0;
}

int64_t ls_room_id_time_s(const char *id)
{
    int64_t time_s = 0;
    for (size_t i = 0; i < TIME_DIGITS && is_ours(id); i++)
        time_s = time_s * 32 + (strchr(digits, id[i]) - digits);
    return time_s;
}
