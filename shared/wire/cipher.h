/* What sealing a session takes: keys, a cipher, and a window against replays. */
#pragma once

#include "base/bytes.h"

enum { LS_KEY_BYTES = 32, LS_TAG_BYTES = 16 };

/* An X25519 key pair. */
typedef struct ls_identity {
    uint8_t public_key[LS_KEY_BYTES];
    uint8_t secret_key[LS_KEY_BYTES];
} ls_identity;

ls_identity ls_identity_of_secret(const uint8_t secret_key[LS_KEY_BYTES]);
ls_identity ls_identity_random(void);

typedef enum ls_end { LS_END_CLIENT, LS_END_SERVER } ls_end;

/* AES-256-GCM takes a third of the time on a small packet, but only on a CPU that has it built in.
 */
typedef enum ls_cipher { LS_CHACHA20_POLY1305, LS_AES256_GCM } ls_cipher;

bool ls_has_aes(void);

/* One session's, at one end. */
typedef struct ls_keys {
    uint8_t send[LS_KEY_BYTES], receive[LS_KEY_BYTES];
    ls_cipher cipher;
} ls_keys;

/* Its twelve bytes are these two numbers: little-endian, but for the counter under AES, as Noise
 * has it. Noise leaves the prefix zero. */
typedef struct ls_nonce {
    uint32_t prefix;
    uint64_t counter;
} ls_nonce;

/* Appends the ciphertext and its tag. `bound` is authenticated and not sent. */
void ls_seal(ls_cipher cipher, const uint8_t key[LS_KEY_BYTES], ls_nonce nonce, ls_bytes bound,
             ls_bytes plain, ls_buffer *out);
/* Appends the plain text. False if it is forged, or does not fit. */
bool ls_unseal(ls_cipher cipher, const uint8_t key[LS_KEY_BYTES], ls_nonce nonce, ls_bytes bound,
               ls_bytes sealed, ls_buffer *out);

enum { LS_REPLAY_WINDOW = 256 };

/* Which of the latest counters have been seen. Zeroed, none has. */
typedef struct ls_replay_window {
    uint64_t expected;                  /* one past the highest */
    uint8_t seen[LS_REPLAY_WINDOW / 8]; /* a ring of bits */
    uint64_t count;
} ls_replay_window;

/* False for a repeat, or one too old to tell. */
bool ls_replay_window_is_new(const ls_replay_window *window, uint64_t counter);
/* Takes a new counter, once its packet has proved genuine. Gives whether it is the highest yet. */
bool ls_replay_window_add(ls_replay_window *window, uint64_t counter);

/* How many of the counters up to the highest have not come. */
static inline uint64_t ls_replay_window_missed(const ls_replay_window *window)
{
    return window->expected - window->count;
}
