#include "link/protocol1/cipher.h"

#include <sodium.h>
#include <string.h>

static const uint8_t greeting_start[] = {1, 1};

ls_protocol1_greeting ls_protocol1_greet(const ls_identity *own, ls_buffer *out)
{
    ls_protocol1_greeting greeting;
    memcpy(greeting.public_key, own->public_key, LS_KEY_BYTES);
    randombytes_buf(greeting.nonce, sizeof greeting.nonce);
    ls_write(out, greeting_start, sizeof greeting_start);
    ls_write(out, greeting.public_key, LS_KEY_BYTES);
    ls_write(out, greeting.nonce, sizeof greeting.nonce);
    return greeting;
}

bool ls_protocol1_read_greeting(ls_bytes message, ls_protocol1_greeting *greeting)
{
    ls_reader in = ls_reader_of(message);
    ls_bytes start = ls_read_bytes(&in, sizeof greeting_start);
    ls_read(&in, greeting->public_key, LS_KEY_BYTES);
    ls_read(&in, greeting->nonce, sizeof greeting->nonce);
    return ls_reader_done(&in) &&
           ls_bytes_equal(start, (ls_bytes){greeting_start, sizeof greeting_start});
}

bool ls_protocol1_start_cipher(ls_protocol1_cipher *cipher, ls_end end, const ls_identity *own,
                               const ls_protocol1_greeting *client,
                               const ls_protocol1_greeting *server)
{
    ls_keys lasting;
    int status = end == LS_END_CLIENT
                     ? crypto_kx_client_session_keys(lasting.receive, lasting.send, own->public_key,
                                                     own->secret_key, server->public_key)
                     : crypto_kx_server_session_keys(lasting.receive, lasting.send, own->public_key,
                                                     own->secret_key, client->public_key);
    if (status != 0)
        return false;

    uint8_t nonces[2 * sizeof client->nonce];
    memcpy(nonces, client->nonce, sizeof client->nonce);
    memcpy(nonces + sizeof client->nonce, server->nonce, sizeof server->nonce);
    *cipher = (ls_protocol1_cipher){0};
    crypto_generichash(cipher->keys.receive, LS_KEY_BYTES, nonces, sizeof nonces, lasting.receive,
                       LS_KEY_BYTES);
    crypto_generichash(cipher->keys.send, LS_KEY_BYTES, nonces, sizeof nonces, lasting.send,
                       LS_KEY_BYTES);
    sodium_memzero(&lasting, sizeof lasting);
    return true;
}

void ls_protocol1_seal(ls_protocol1_cipher *cipher, uint32_t channel, ls_bytes plain,
                       ls_buffer *out)
{
    uint64_t counter = cipher->channels[channel].sent++;
    ls_write_u16(out, (uint16_t)counter);
    ls_seal(cipher->keys.cipher, cipher->keys.send, (ls_nonce){channel, counter}, (ls_bytes){0},
            plain, out);
}

ls_opened ls_protocol1_open(ls_protocol1_cipher *cipher, ls_bytes sealed, ls_buffer *plain,
                            ls_message *message)
{
    /* The counter is the one with these low bits that is nearest to the expected one. */
    ls_replay_window *window = &cipher->channels[message->channel].window;
    ls_reader in = ls_reader_of(sealed);
    int16_t ahead = (int16_t)(uint16_t)(ls_read_u16(&in) - window->expected);
    uint64_t counter = window->expected + (uint64_t)(int64_t)ahead;
    if (!ls_replay_window_is_new(window, counter))
        return LS_OPENED_BEFORE;
    if (!ls_unseal(cipher->keys.cipher, cipher->keys.receive, (ls_nonce){message->channel, counter},
                   (ls_bytes){0}, ls_read_bytes(&in, in.left), plain))
        return LS_OPENED_FORGED;
    message->bytes = ls_buffer_bytes(plain);
    message->overtaken = !ls_replay_window_add(window, counter);
    message->missed = (uint8_t)ls_replay_window_missed(window);
    return LS_OPENED;
}
