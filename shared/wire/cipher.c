#include "wire/cipher.h"

#include <sodium.h>
#include <string.h>

_Static_assert(crypto_aead_aes256gcm_NPUBBYTES == crypto_aead_chacha20poly1305_ietf_NPUBBYTES &&
                   crypto_aead_aes256gcm_ABYTES == LS_TAG_BYTES,
               "the two ciphers give packets of one shape");

static const struct {
    __typeof__(crypto_aead_aes256gcm_encrypt) *encrypt;
    __typeof__(crypto_aead_aes256gcm_decrypt) *decrypt;
} ciphers[] = {
    [LS_CHACHA20_POLY1305] = {crypto_aead_chacha20poly1305_ietf_encrypt,
                              crypto_aead_chacha20poly1305_ietf_decrypt},
    [LS_AES256_GCM] = {crypto_aead_aes256gcm_encrypt, crypto_aead_aes256gcm_decrypt},
};

typedef struct nonce_bytes {
    uint8_t at[crypto_aead_chacha20poly1305_ietf_NPUBBYTES];
} nonce_bytes;

static nonce_bytes bytes_of(ls_nonce nonce, ls_cipher cipher)
{
    uint64_t counter = cipher == LS_AES256_GCM ? __builtin_bswap64(nonce.counter) : nonce.counter;
    nonce_bytes bytes;
    ls_store_u32(bytes.at, nonce.prefix);
    ls_store_u32(bytes.at + 4, (uint32_t)counter);
    ls_store_u32(bytes.at + 8, (uint32_t)(counter >> 32));
    return bytes;
}

ls_identity ls_identity_of_secret(const uint8_t secret_key[LS_KEY_BYTES])
{
    ls_identity identity;
    memcpy(identity.secret_key, secret_key, LS_KEY_BYTES);
    crypto_scalarmult_base(identity.public_key, secret_key);
    return identity;
}

ls_identity ls_identity_random(void)
{
    ls_identity identity;
    crypto_kx_keypair(identity.public_key, identity.secret_key);
    return identity;
}

bool ls_has_aes(void)
{
    return crypto_aead_aes256gcm_is_available();
}

void ls_seal(ls_cipher cipher, const uint8_t key[LS_KEY_BYTES], ls_nonce nonce, ls_bytes bound,
             ls_bytes plain, ls_buffer *out)
{
    uint8_t *sealed = ls_buffer_extend(out, plain.size + LS_TAG_BYTES);
    if (sealed)
        ciphers[cipher].encrypt(sealed, NULL, plain.data, plain.size, bound.data, bound.size, NULL,
                                bytes_of(nonce, cipher).at, key);
}

bool ls_unseal(ls_cipher cipher, const uint8_t key[LS_KEY_BYTES], ls_nonce nonce, ls_bytes bound,
               ls_bytes sealed, ls_buffer *out)
{
    if (sealed.size < LS_TAG_BYTES)
        return false;
    uint8_t *plain = ls_buffer_extend(out, sealed.size - LS_TAG_BYTES);
    return !out->overflowed &&
           ciphers[cipher].decrypt(plain, NULL, NULL, sealed.data, sealed.size, bound.data,
                                   bound.size, bytes_of(nonce, cipher).at, key) == 0;
}

static size_t byte_of(uint64_t counter)
{
    return counter % LS_REPLAY_WINDOW / 8;
}

static uint8_t bit_of(uint64_t counter)
{
    return (uint8_t)(1 << counter % 8);
}

bool ls_replay_window_is_new(const ls_replay_window *window, uint64_t counter)
{
    return counter >= window->expected || (window->expected - counter <= LS_REPLAY_WINDOW &&
                                           !(window->seen[byte_of(counter)] & bit_of(counter)));
}

bool ls_replay_window_add(ls_replay_window *window, uint64_t counter)
{
    bool highest = counter >= window->expected;
    for (uint64_t skipped = window->expected;
         skipped < counter && skipped - window->expected < LS_REPLAY_WINDOW; skipped++)
        window->seen[byte_of(skipped)] &= (uint8_t)~bit_of(skipped);
    window->seen[byte_of(counter)] |= bit_of(counter);
    window->count++;
    if (highest)
        window->expected = counter + 1;
    return highest;
}
