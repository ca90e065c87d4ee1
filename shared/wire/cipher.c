#include "wire/cipher.h"

#include <sodium.h>
#include <string.h>

#include "base/bytes.h"

enum { COUNTER_BYTES = 2, WINDOW = 64 };

typedef struct nonce {
    uint8_t bytes[crypto_aead_chacha20poly1305_ietf_NPUBBYTES];
} nonce;

static nonce nonce_of(uint32_t channel, uint64_t counter)
{
    nonce made;
    ls_store_u32(made.bytes, channel);
    ls_store_u32(made.bytes + 4, (uint32_t)counter);
    ls_store_u32(made.bytes + 8, (uint32_t)(counter >> 32));
    return made;
}

ls_identity ls_identity_of_secret(const uint8_t secret_key[LS_KEY_BYTES])
{
    ls_identity identity;
    memcpy(identity.secret_key, secret_key, LS_KEY_BYTES);
    crypto_scalarmult_base(identity.public_key, secret_key);
    return identity;
}

bool ls_cipher_start(ls_cipher *cipher, ls_end end, const ls_identity *own,
                     const ls_greeting *client, const ls_greeting *server)
{
    uint8_t receive[LS_KEY_BYTES], send[LS_KEY_BYTES];
    int status = end == LS_END_CLIENT
                     ? crypto_kx_client_session_keys(receive, send, own->public_key,
                                                     own->secret_key, server->public_key)
                     : crypto_kx_server_session_keys(receive, send, own->public_key,
                                                     own->secret_key, client->public_key);
    if (status != 0)
        return false;

    uint8_t nonces[2 * LS_NONCE_BYTES];
    memcpy(nonces, client->nonce, LS_NONCE_BYTES);
    memcpy(nonces + LS_NONCE_BYTES, server->nonce, LS_NONCE_BYTES);
    *cipher = (ls_cipher){0};
    crypto_generichash(cipher->receive_key, LS_KEY_BYTES, nonces, sizeof nonces, receive,
                       LS_KEY_BYTES);
    crypto_generichash(cipher->send_key, LS_KEY_BYTES, nonces, sizeof nonces, send, LS_KEY_BYTES);
    sodium_memzero(receive, sizeof receive);
    sodium_memzero(send, sizeof send);
    return true;
}

void ls_cipher_seal(ls_cipher *cipher, uint32_t channel, ls_bytes plain, uint8_t *sealed)
{
    uint64_t counter = cipher->channels[channel].sent++;
    nonce once = nonce_of(channel, counter);
    sealed[0] = (uint8_t)counter;
    sealed[1] = (uint8_t)(counter >> 8);
    crypto_aead_chacha20poly1305_ietf_encrypt(sealed + COUNTER_BYTES, NULL, plain.data, plain.size,
                                              NULL, 0, NULL, once.bytes, cipher->send_key);
}

ls_opened ls_cipher_open(ls_cipher *cipher, uint32_t channel, ls_bytes sealed, uint8_t *plain)
{
    if (sealed.size < LS_SEAL_BYTES)
        return LS_OPENED_FORGED;

    /* The counter is the one with these low bits that is nearest to the expected one. */
    ls_cipher_channel *state = &cipher->channels[channel];
    uint16_t low = (uint16_t)(sealed.data[0] | sealed.data[1] << 8);
    int64_t ahead = (int16_t)(uint16_t)(low - state->expected);
    if (ahead < 0 && (uint64_t)-ahead > state->expected)
        return LS_OPENED_FORGED;
    if (ahead < -WINDOW || (ahead < 0 && state->window >> (-ahead - 1) & 1))
        return LS_OPENED_REPEAT;

    nonce once = nonce_of(channel, state->expected + (uint64_t)ahead);
    if (crypto_aead_chacha20poly1305_ietf_decrypt(plain, NULL, NULL, sealed.data + COUNTER_BYTES,
                                                  sealed.size - COUNTER_BYTES, NULL, 0, once.bytes,
                                                  cipher->receive_key) != 0)
        return LS_OPENED_FORGED;

    state->opened++;
    if (ahead < 0) {
        state->window |= UINT64_C(1) << (-ahead - 1);
        return LS_OPENED_OVERTAKEN;
    }
    state->window = (ahead + 1 < WINDOW ? state->window << (ahead + 1) : 0) | 1;
    state->expected += (uint64_t)ahead + 1;
    return LS_OPENED_NEWEST;
}

uint64_t ls_cipher_missed(const ls_cipher *cipher, uint32_t channel)
{
    return cipher->channels[channel].expected - cipher->channels[channel].opened;
}
