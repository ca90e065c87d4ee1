#include "base/hash.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

/* Gives the same hashes with the widest vectors that the CPU has: twice as fast on a state. */
#ifdef LS_HAS_XXH_DISPATCH
#include <xxh_x86dispatch.h>
#endif

uint64_t ls_hash(ls_bytes bytes, uint64_t seed)
{
    return XXH3_64bits_withSeed(bytes.data, bytes.size, seed);
}

ls_digest ls_digest_of(ls_bytes bytes)
{
    ls_digest digest;
    crypto_generichash(digest.bytes, sizeof digest.bytes, bytes.data, bytes.size, NULL, 0);
    return digest;
}

bool ls_digest_equal(const ls_digest *a, const ls_digest *b)
{
    return memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}

ls_hex ls_hex64(uint64_t value)
{
    ls_hex hex;
    snprintf(hex.text, sizeof hex.text, "%016" PRIx64, value);
    return hex;
}

ls_hex ls_hex256(const uint8_t bytes[32])
{
    ls_hex hex;
    sodium_bin2hex(hex.text, sizeof hex.text, bytes, 32);
    return hex;
}
