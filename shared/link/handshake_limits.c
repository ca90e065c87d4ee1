#include "link/handshake_limits.h"

#include <sodium.h>

#include "base/bytes.h"

enum {
    /* A hello costs about 0.15 ms of key exchange and a proof 0.05 ms, so that a burst delays a
     * frame by 5 ms at most. */
    EXCHANGES_PER_SECOND = 3000,
    EXCHANGE_BURST = 32,
    HELLOS_PER_SECOND_PER_SOURCE = 40,
    HELLO_BURST_PER_SOURCE = 64,
    /* A TLS handshake takes a millisecond or two. There are so few that each address gets fewer. */
    TLS_PER_SECOND = 200,
    TLS_BURST = 16,
    TLS_PER_SECOND_PER_SOURCE = 5,
};

void ls_handshake_limits_init(ls_handshake_limits *limits)
{
    *limits = (ls_handshake_limits){0};
    crypto_shorthash_keygen(limits->key);
}

static bool allow_source(ls_handshake_limits *limits, uint64_t source, uint64_t now_us,
                         uint32_t per_second)
{
    uint8_t hash[crypto_shorthash_BYTES];
    crypto_shorthash(hash, (const uint8_t *)&source, sizeof source, limits->key);
    return source == 0 || ls_rate_take(&limits->sources[ls_load_u32(hash) % LS_SOURCE_BUCKETS],
                                       now_us, per_second, HELLO_BURST_PER_SOURCE);
}

bool ls_handshake_allow_source(ls_handshake_limits *limits, uint64_t source, uint64_t now_us)
{
    return allow_source(limits, source, now_us, HELLOS_PER_SECOND_PER_SOURCE);
}

bool ls_handshake_allow_tls(ls_handshake_limits *limits, uint64_t source, uint64_t now_us)
{
    return allow_source(limits, source, now_us, TLS_PER_SECOND_PER_SOURCE) &&
           ls_rate_take(&limits->tls, now_us, TLS_PER_SECOND, TLS_BURST);
}

bool ls_handshake_allow_answer(ls_handshake_limits *limits, uint64_t now_us)
{
    return ls_rate_take(&limits->answers, now_us, EXCHANGES_PER_SECOND, EXCHANGE_BURST);
}

/* Twice the burst of answers, so that those who were answered together get in together. */
bool ls_handshake_allow_proof(ls_handshake_limits *limits, uint64_t now_us)
{
    return ls_rate_take(&limits->proofs, now_us, 2 * EXCHANGES_PER_SECOND, 2 * EXCHANGE_BURST);
}
