#include "wire/handshake.h"

#include <string.h>

#include "wire/members.h"

enum {
    MAX_PAYLOAD = 400,
    FEATURE_AES = 8, /* the session's cipher, which is no concern of the cores' */
};

static const char prologue[] = "lockstep";

static uint32_t own_features(void)
{
    return LS_ALL_FEATURES | (ls_has_aes() ? FEATURE_AES : 0);
}

/* Gives those that both ends have. */
static uint32_t agree(ls_noise *noise, uint64_t their_features, ls_terms *terms)
{
    uint32_t common = (uint32_t)their_features & own_features();
    noise->session_cipher = common & FEATURE_AES ? LS_AES256_GCM : LS_CHACHA20_POLY1305;
    terms->features = common & LS_ALL_FEATURES;
    return common;
}

void ls_handshake_greet(ls_noise *noise, const ls_identity *own, ls_buffer *out)
{
    uint8_t storage[MAX_PAYLOAD];
    ls_buffer greeting = ls_buffer_over(storage, sizeof storage);
    ls_write_varint(&greeting, LS_PROTOCOL);
    ls_write_varint(&greeting, LS_PROTOCOL);
    ls_write_varint(&greeting, own_features());
    ls_noise_start(noise, LS_END_CLIENT, own, ls_bytes_of_text(prologue));
    ls_noise_write(noise, ls_buffer_bytes(&greeting), out);
}

bool ls_handshake_answer(ls_noise *noise, const ls_identity *own, ls_bytes greeting,
                         ls_terms *terms, ls_buffer *out)
{
    uint8_t storage[MAX_PAYLOAD];
    ls_buffer payload = ls_buffer_over(storage, sizeof storage);
    ls_noise_start(noise, LS_END_SERVER, own, ls_bytes_of_text(prologue));
    if (!ls_noise_read(noise, greeting, &payload))
        return false;
    ls_reader in = ls_reader_of(ls_buffer_bytes(&payload));
    uint64_t oldest = ls_read_varint(&in);
    uint64_t newest = ls_read_varint(&in);
    uint32_t features = agree(noise, ls_read_varint(&in), terms);
    if (!ls_members_skip(&in))
        return false;
    terms->protocol = LS_PROTOCOL;
    if (oldest > LS_PROTOCOL || newest < LS_PROTOCOL) {
        *terms = (ls_terms){0};
        features = 0;
    }

    ls_buffer_clear(&payload);
    ls_write_varint(&payload, LS_PROTOCOL);
    ls_write_varint(&payload, features);
    ls_write_u64(&payload, terms->session_id);
    ls_write(&payload, terms->reset_token, LS_RESET_TOKEN_BYTES);
    return ls_noise_write(noise, ls_buffer_bytes(&payload), out);
}

bool ls_handshake_hear_answer(ls_noise *noise, ls_bytes answer, ls_terms *terms)
{
    uint8_t storage[MAX_PAYLOAD];
    ls_buffer payload = ls_buffer_over(storage, sizeof storage);
    if (!ls_noise_read(noise, answer, &payload))
        return false;
    ls_reader in = ls_reader_of(ls_buffer_bytes(&payload));
    terms->protocol = ls_read_upto(&in, UINT32_MAX);
    agree(noise, ls_read_varint(&in), terms);
    terms->session_id = ls_read_u64(&in);
    ls_read(&in, terms->reset_token, LS_RESET_TOKEN_BYTES);
    if (!ls_members_skip(&in) && terms->protocol == LS_PROTOCOL)
        terms->protocol = 0;
    return true;
}

bool ls_handshake_prove(ls_noise *noise, const ls_credentials *credentials, const ls_terms *terms,
                        ls_buffer *out, ls_error *refusal)
{
    if (credentials->knows_server &&
        memcmp(credentials->server_key, noise->remote_key, LS_KEY_BYTES) != 0)
        return LS_FAIL(refusal, "wrong server: its key is not the one expected");
    if (terms->protocol != 0 && terms->protocol != LS_PROTOCOL)
        return LS_FAIL(refusal, "the server speaks protocol %u, and the client protocol %d",
                       terms->protocol, LS_PROTOCOL);
    return (terms->protocol != 0 && ls_noise_write(noise, ls_bytes_of_text(""), out)) ||
           LS_FAIL(refusal, "the server sent a malformed message");
}

bool ls_handshake_hear_proof(ls_noise *noise, ls_bytes proof)
{
    uint8_t storage[MAX_PAYLOAD];
    ls_buffer members = ls_buffer_over(storage, sizeof storage);
    return ls_noise_read(noise, proof, &members);
}
