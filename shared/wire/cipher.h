/* The encryption of one session: ChaCha20-Poly1305 under keys that no other session shares.
 *
 *   sealed = u16 low bits of the counter | ciphertext | tag (16)
 *   nonce  = u32 channel | u64 counter
 *
 * Each direction has its key, and each channel its counter and its window against replays. */
#pragma once

#include "link/link.h"

enum { LS_KEY_BYTES = 32, LS_NONCE_BYTES = 16, LS_SEAL_BYTES = 2 + 16 };

/* A crypto_kx key pair. */
typedef struct ls_identity {
    uint8_t public_key[LS_KEY_BYTES];
    uint8_t secret_key[LS_KEY_BYTES];
} ls_identity;

ls_identity ls_identity_of_secret(const uint8_t secret_key[LS_KEY_BYTES]);

/* What each end says first, in the clear. The nonce must be fresh. */
typedef struct ls_greeting {
    uint8_t public_key[LS_KEY_BYTES];
    uint8_t nonce[LS_NONCE_BYTES];
} ls_greeting;

typedef enum ls_end { LS_END_CLIENT, LS_END_SERVER } ls_end;

typedef struct ls_cipher_channel {
    uint64_t sent;
    uint64_t expected; /* one past the highest counter opened */
    uint64_t window;   /* bit N: counter `expected` - 1 - N was opened */
    uint64_t opened;
} ls_cipher_channel;

typedef struct ls_cipher {
    uint8_t send_key[LS_KEY_BYTES], receive_key[LS_KEY_BYTES];
    ls_cipher_channel channels[LS_LINK_CHANNELS];
} ls_cipher;

/* Derives the keys, at the cost of one X25519. False if the other end's key is not a usable one. */
bool ls_cipher_start(ls_cipher *cipher, ls_end end, const ls_identity *own,
                     const ls_greeting *client, const ls_greeting *server);

/* Writes `plain.size + LS_SEAL_BYTES` bytes. */
void ls_cipher_seal(ls_cipher *cipher, uint32_t channel, ls_bytes plain, uint8_t *sealed);

typedef enum ls_opened {
    LS_OPENED_NEWEST,
    LS_OPENED_OVERTAKEN, /* genuine, but a later one came first */
    LS_OPENED_REPEAT,    /* seen before, or too old to tell; nothing was written */
    LS_OPENED_FORGED,
} ls_opened;

/* Writes `sealed.size - LS_SEAL_BYTES` bytes. */
ls_opened ls_cipher_open(ls_cipher *cipher, uint32_t channel, ls_bytes sealed, uint8_t *plain);

/* How many of the messages up to the newest have not come. */
uint64_t ls_cipher_missed(const ls_cipher *cipher, uint32_t channel);
