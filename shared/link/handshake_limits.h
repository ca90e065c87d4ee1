/* How many handshakes a port takes on. One that is over a limit is turned away, and comes again. */
#pragma once

#include "base/rate.h"

enum { LS_SOURCE_BUCKETS = 1024 };

typedef struct ls_handshake_limits {
    ls_rate answers, proofs, tls;
    uint8_t key[16];
    ls_rate sources[LS_SOURCE_BUCKETS]; /* by a hash that no one can aim at */
} ls_handshake_limits;

void ls_handshake_limits_init(ls_handshake_limits *limits);

/* Each counts one, unless it is false. `source` is from ls_address_source. */
bool ls_handshake_allow_source(ls_handshake_limits *limits, uint64_t source, uint64_t now_us);
/* In place of that, for a connection that starts with TLS. */
bool ls_handshake_allow_tls(ls_handshake_limits *limits, uint64_t source, uint64_t now_us);
bool ls_handshake_allow_answer(ls_handshake_limits *limits, uint64_t now_us);
bool ls_handshake_allow_proof(ls_handshake_limits *limits, uint64_t now_us);
