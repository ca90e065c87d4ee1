/* Two hashes: a fast one that detects accidents, and a strong one that names things. */
#pragma once

#include <lockstep/game.h>

/* XXH3, 64 bits. */
uint64_t ls_hash(ls_bytes bytes, uint64_t seed);

/* BLAKE2b, 256 bits. */
typedef struct ls_digest {
    uint8_t bytes[32];
} ls_digest;

ls_digest ls_digest_of(ls_bytes bytes);
bool ls_digest_equal(const ls_digest *a, const ls_digest *b);

/* Lower-case hex, returned by value so that it can be used in place: `ls_hex64(sum).text`. */
typedef struct ls_hex {
    char text[65];
} ls_hex;

ls_hex ls_hex64(uint64_t value);
ls_hex ls_hex256(const uint8_t bytes[32]);
