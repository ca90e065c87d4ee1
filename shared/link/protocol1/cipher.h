/* Protocol 1's keys. Each end first sends a greeting in the clear, and seals every later message.
 *
 *   greeting = u8 1 | varint 1 | X25519 public key (32) | fresh nonce (16)
 *   key      = BLAKE2b of the two nonces, keyed by crypto_kx's key for that direction
 *   sealed   = u16 low bits of the counter | ciphertext | tag (16)
 *   nonce    = u32 channel | u64 counter */
#pragma once

#include "wire/transport.h"

typedef struct ls_protocol1_greeting {
    uint8_t public_key[LS_KEY_BYTES];
    uint8_t nonce[16];
} ls_protocol1_greeting;

/* Makes a greeting, and appends it. */
ls_protocol1_greeting ls_protocol1_greet(const ls_identity *own, ls_buffer *out);
bool ls_protocol1_read_greeting(ls_bytes message, ls_protocol1_greeting *greeting);

typedef struct ls_protocol1_cipher {
    ls_keys keys;
    struct {
        uint64_t sent;
        ls_replay_window window;
    } channels[LS_CHANNELS];
} ls_protocol1_cipher;

/* Costs one X25519. False if the other end's key is not a usable one. */
bool ls_protocol1_start_cipher(ls_protocol1_cipher *cipher, ls_end end, const ls_identity *own,
                               const ls_protocol1_greeting *client,
                               const ls_protocol1_greeting *server);

void ls_protocol1_seal(ls_protocol1_cipher *cipher, uint32_t channel, ls_bytes plain,
                       ls_buffer *out);

typedef enum ls_opened { LS_OPENED, LS_OPENED_BEFORE, LS_OPENED_FORGED } ls_opened;

/* Fills in the rest of `message` from its channel. Its bytes are put in `plain`. */
ls_opened ls_protocol1_open(ls_protocol1_cipher *cipher, ls_bytes sealed, ls_buffer *plain,
                            ls_message *message);
