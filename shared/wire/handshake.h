/* What the two ends say within the Noise handshake, whatever carries it.
 *
 *   greeting = varint oldest protocol | varint newest | varint features | member...
 *   terms    = varint protocol | varint features | u64 session id | reset token (16) | member...
 *   proof    = member...
 *
 * All of it is bound into the keys, so no one between can talk the two down. */
#pragma once

#include "wire/noise.h"
#include "wire/transport.h"

enum { LS_PROTOCOL = 2, LS_RESET_TOKEN_BYTES = 16 };

typedef struct ls_terms {
    uint32_t protocol; /* the server's own, and no session, if the client does not offer it */
    uint32_t features;
    uint64_t session_id;
    /* A server that has lost the session, and with it the keys, says so with this. */
    uint8_t reset_token[LS_RESET_TOKEN_BYTES];
} ls_terms;

/* The steps, in order. Each appends its message to `out`, and a false one leaves the handshake to
 * go on with a better message. */

/* The client's. The message starts with its ephemeral key. */
void ls_handshake_greet(ls_noise *noise, const ls_identity *own, ls_buffer *out);
/* The server's. It sets the session's id and token in `terms`, and is given the rest: a protocol of
 * 0 if there is none in common, and then the answer only says so. */
bool ls_handshake_answer(ls_noise *noise, const ls_identity *own, ls_bytes greeting,
                         ls_terms *terms, ls_buffer *out);
/* The client's, which learns the server's key. */
bool ls_handshake_hear_answer(ls_noise *noise, ls_bytes answer, ls_terms *terms);
/* The client's. False, with the reason, for a server that must not be told who it is. */
bool ls_handshake_prove(ls_noise *noise, const ls_credentials *credentials, const ls_terms *terms,
                        ls_buffer *out, ls_error *refusal);
/* The server's, which learns the client's key. */
bool ls_handshake_hear_proof(ls_noise *noise, ls_bytes proof);
