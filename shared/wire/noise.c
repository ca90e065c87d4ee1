/* The names are those of the specification's section 5. */
#include "wire/noise.h"

#include <assert.h>
#include <sodium.h>
#include <string.h>

#include "base/memory.h"

enum { HASH_BYTES = crypto_hash_sha256_BYTES };

typedef enum token { END, E, S, EE, ES, SE } token;

static const token pattern[][5] = {{E}, {E, EE, S, ES}, {S, SE}};

static ls_bytes key_bytes(const uint8_t key[LS_KEY_BYTES])
{
    return (ls_bytes){key, LS_KEY_BYTES};
}

static void hmac(const uint8_t key[HASH_BYTES], ls_bytes text, uint8_t out[HASH_BYTES])
{
    crypto_auth_hmacsha256(out, text.data, text.size, key);
}

static void hkdf(const uint8_t chaining_key[HASH_BYTES], ls_bytes material,
                 uint8_t first[HASH_BYTES], uint8_t second[HASH_BYTES])
{
    uint8_t key[HASH_BYTES], block[HASH_BYTES + 1];
    hmac(chaining_key, material, key);
    hmac(key, (ls_bytes){(const uint8_t[]){1}, 1}, block);
    block[HASH_BYTES] = 2;
    hmac(key, (ls_bytes){block, sizeof block}, second);
    memcpy(first, block, HASH_BYTES);
    sodium_memzero(key, sizeof key);
    sodium_memzero(block, sizeof block);
}

static void mix_hash(ls_noise *noise, ls_bytes data)
{
    crypto_hash_sha256_state state;
    crypto_hash_sha256_init(&state);
    crypto_hash_sha256_update(&state, noise->hash, HASH_BYTES);
    crypto_hash_sha256_update(&state, data.data, data.size);
    crypto_hash_sha256_final(&state, noise->hash);
}

/* In `ee`, `es` and `se` the first letter is the client's key, and the second the server's. */
static bool mix_key(ls_noise *noise, token which)
{
    token client_lasting = SE, server_lasting = ES;
    bool client = noise->end == LS_END_CLIENT;
    bool own_lasting = which == (client ? client_lasting : server_lasting);
    bool remote_lasting = which == (client ? server_lasting : client_lasting);
    uint8_t shared[LS_KEY_BYTES];
    if (crypto_scalarmult(shared, (own_lasting ? &noise->own : &noise->ephemeral)->secret_key,
                          remote_lasting ? noise->remote_key : noise->remote_ephemeral) != 0)
        return false;
    hkdf(noise->chaining_key, key_bytes(shared), noise->chaining_key, noise->key);
    sodium_memzero(shared, sizeof shared);
    noise->has_key = true;
    noise->counter = 0;
    return true;
}

static void encrypt_and_hash(ls_noise *noise, ls_bytes plain, ls_buffer *out)
{
    size_t start = out->size;
    if (noise->has_key)
        ls_seal(LS_CHACHA20_POLY1305, noise->key, (ls_nonce){0, noise->counter++},
                key_bytes(noise->hash), plain, out);
    else
        ls_write(out, plain.data, plain.size);
    mix_hash(noise, (ls_bytes){out->data + start, out->size - start});
}

static bool decrypt_and_hash(ls_noise *noise, ls_bytes text, ls_buffer *out)
{
    if (!noise->has_key)
        ls_write(out, text.data, text.size);
    else if (!ls_unseal(LS_CHACHA20_POLY1305, noise->key, (ls_nonce){0, noise->counter++},
                        key_bytes(noise->hash), text, out))
        return false;
    mix_hash(noise, text);
    return !out->overflowed;
}

void ls_noise_start(ls_noise *noise, ls_end end, const ls_identity *own, ls_bytes prologue)
{
    static const char name[] = "Noise_XX_25519_ChaChaPoly_SHA256";
    _Static_assert(sizeof name - 1 == HASH_BYTES, "a name as long as a hash is used as it is");
    *noise = (ls_noise){.end = end, .own = *own};
    memcpy(noise->hash, name, HASH_BYTES);
    memcpy(noise->chaining_key, name, HASH_BYTES);
    mix_hash(noise, prologue);
}

bool ls_noise_write(ls_noise *noise, ls_bytes payload, ls_buffer *out)
{
    assert(noise->messages < LS_COUNT(pattern) && noise->messages % 2 == noise->end);
    for (const token *next = pattern[noise->messages++]; *next != END; next++) {
        if (*next == E) {
            noise->ephemeral = ls_identity_random();
            ls_write(out, noise->ephemeral.public_key, LS_KEY_BYTES);
            mix_hash(noise, key_bytes(noise->ephemeral.public_key));
        } else if (*next == S) {
            encrypt_and_hash(noise, key_bytes(noise->own.public_key), out);
        } else if (!mix_key(noise, *next)) {
            return false;
        }
    }
    encrypt_and_hash(noise, payload, out);
    return true;
}

static bool read_token(ls_noise *noise, token which, ls_reader *in)
{
    if (which == E) {
        ls_read(in, noise->remote_ephemeral, LS_KEY_BYTES);
        mix_hash(noise, key_bytes(noise->remote_ephemeral));
        return !in->failed;
    }
    if (which != S)
        return mix_key(noise, which);
    ls_buffer key = ls_buffer_over(noise->remote_key, LS_KEY_BYTES);
    return decrypt_and_hash(noise, ls_read_bytes(in, LS_KEY_BYTES + LS_TAG_BYTES), &key);
}

bool ls_noise_read(ls_noise *noise, ls_bytes message, ls_buffer *payload)
{
    assert(noise->messages < LS_COUNT(pattern) && noise->messages % 2 != noise->end);
    ls_noise trial = *noise;
    ls_reader in = ls_reader_of(message);
    bool good = true;
    for (const token *next = pattern[trial.messages++]; good && *next != END; next++)
        good = read_token(&trial, *next, &in);
    good = good && decrypt_and_hash(&trial, ls_read_bytes(&in, in.left), payload);
    if (good)
        *noise = trial;
    sodium_memzero(&trial, sizeof trial);
    return good;
}

ls_keys ls_noise_split(const ls_noise *noise)
{
    assert(noise->messages == LS_COUNT(pattern));
    ls_keys keys = {.cipher = noise->session_cipher};
    bool client = noise->end == LS_END_CLIENT;
    hkdf(noise->chaining_key, ls_bytes_of_text(""), client ? keys.send : keys.receive,
         client ? keys.receive : keys.send);
    return keys;
}
