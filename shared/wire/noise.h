/* The handshake Noise_XX_25519_ChaChaPoly_SHA256, as noiseprotocol.org specifies it:
 *
 *   client -> e
 *   server -> e, ee, s, es
 *   client -> s, se
 *
 * Each end proves its lasting key, and the session's keys come from two that are thrown away. Every
 * payload is bound into those keys; the first is in the clear, and the others are sealed. */
#pragma once

#include "wire/cipher.h"

/* It holds secrets: wipe it when done. */
typedef struct ls_noise {
    ls_end end;
    uint32_t messages; /* written or read so far */
    uint8_t chaining_key[32], hash[32];
    bool has_key;
    uint8_t key[LS_KEY_BYTES];
    uint64_t counter;
    ls_identity own, ephemeral;
    uint8_t remote_ephemeral[LS_KEY_BYTES];
    uint8_t remote_key[LS_KEY_BYTES]; /* proved, once the message that holds it has been read */
    ls_cipher session_cipher;         /* for the keys that it ends in; the caller may change it */
} ls_noise;

void ls_noise_start(ls_noise *noise, ls_end end, const ls_identity *own, ls_bytes prologue);

/* Appends this end's next message. False if the other end's key is not a usable one. */
bool ls_noise_write(ls_noise *noise, ls_bytes payload, ls_buffer *out);
/* Takes the other end's next message, and appends its payload. A bad one changes nothing in
 * `noise`, so that a forgery cannot spoil a handshake. */
bool ls_noise_read(ls_noise *noise, ls_bytes message, ls_buffer *payload);

/* After all three messages. */
ls_keys ls_noise_split(const ls_noise *noise);
