#include "base/random.h"
#include "support/test.h"
#include "wire/handshake.h"
#include "wire/members.h"
#include "wire/messages.h"

TEST_EACH(the_replay_window_agrees_with_remembering_everything, 20)
{
    ls_random random = ls_random_seeded(_i);
    ls_replay_window window = {0};
    static bool seen[160000];
    memset(seen, 0, sizeof seen);
    uint32_t highest = 0, count = 0;
    for (int i = 0; i < 400; i++) {
        uint32_t counter = highest + ls_random_below(&random, _i % 2 ? 400 : 8);
        counter -= ls_random_below(&random, 1 + (counter < 300 ? counter : 300));
        bool is_new = !seen[counter] && counter + LS_REPLAY_WINDOW > highest;
        ck_assert_int_eq(ls_replay_window_is_new(&window, counter), is_new);
        if (!is_new)
            continue;
        ck_assert_int_eq(ls_replay_window_add(&window, counter), count == 0 || counter > highest);
        seen[counter] = true;
        highest = counter > highest ? counter : highest;
        ck_assert_uint_eq(ls_replay_window_missed(&window), highest + 1 - ++count);
    }
}

static ls_keys shake_hands(ls_keys *at_the_server)
{
    ls_credentials client = {ls_identity_of_secret((uint8_t[32]){8, 1})};
    ls_identity server = ls_identity_of_secret((uint8_t[32]){8, 2});
    ls_noise ours, theirs;
    ls_terms offered = {.session_id = 77}, heard;
    ls_buffer greeting = {0}, answer = {0}, proof = {0};
    ls_error error;
    ls_handshake_greet(&ours, &client.identity, &greeting);
    ck_assert(ls_handshake_answer(&theirs, &server, ls_buffer_bytes(&greeting), &offered, &answer));
    for (size_t i = 0; i < answer.size; i++) {
        answer.data[i] ^= 1;
        ck_assert(!ls_handshake_hear_answer(&ours, ls_buffer_bytes(&answer), &heard));
        answer.data[i] ^= 1;
    }
    ck_assert(ls_handshake_hear_answer(&ours, ls_buffer_bytes(&answer), &heard));
    ck_assert_uint_eq(heard.session_id, 77);
    ck_assert(ls_handshake_prove(&ours, &client, &heard, &proof, &error));
    ck_assert(!ls_handshake_hear_proof(&theirs, (ls_bytes){proof.data, proof.size - 1}));
    ck_assert(ls_handshake_hear_proof(&theirs, ls_buffer_bytes(&proof)));
    ls_buffer_free(&greeting);
    ls_buffer_free(&answer);
    ls_buffer_free(&proof);
    *at_the_server = ls_noise_split(&theirs);
    return ls_noise_split(&ours);
}

TEST(a_handshake_outlives_forgeries_and_shares_no_key_with_another)
{
    ls_keys server, client = shake_hands(&server);
    ck_assert_mem_eq(client.send, server.receive, LS_KEY_BYTES);
    ck_assert_mem_eq(client.receive, server.send, LS_KEY_BYTES);
    ck_assert_mem_ne(client.send, client.receive, LS_KEY_BYTES);
    ck_assert_int_eq(client.cipher, ls_has_aes() ? LS_AES256_GCM : LS_CHACHA20_POLY1305);
    ck_assert_int_eq(server.cipher, client.cipher);
    ls_keys again = shake_hands(&server);
    ck_assert_mem_ne(client.send, again.send, LS_KEY_BYTES);
}

static const struct {
    uint8_t greeting[8];
    size_t size;
    uint32_t protocol, features;
} offers[] = {
    {{2, 2, 0}, 3, 2, 0},
    {{2, 9, 0x7f, 40, 2, 1, 1}, 7, 2, LS_ALL_FEATURES}, /* a later client, with a member */
    {{3, 9, 1}, 3, 0, 0},
};

TEST_EACH(a_server_takes_what_it_knows_of_an_offer, 3)
{
    ls_identity own = ls_identity_random();
    ls_noise client, server;
    ls_buffer greeting = {0}, answer = {0};
    ls_terms terms = {0};
    ls_noise_start(&client, LS_END_CLIENT, &own, ls_bytes_of_text("lockstep"));
    ls_noise_write(&client, (ls_bytes){offers[_i].greeting, offers[_i].size}, &greeting);
    ck_assert(ls_handshake_answer(&server, &own, ls_buffer_bytes(&greeting), &terms, &answer));
    ck_assert(terms.protocol == offers[_i].protocol && terms.features == offers[_i].features);
    ck_assert(ls_handshake_hear_answer(&client, ls_buffer_bytes(&answer), &terms));
    ck_assert_uint_eq(terms.protocol, LS_PROTOCOL);
    bool offers_aes = offers[_i].greeting[2] & 8;
    ck_assert_int_eq(server.session_cipher == LS_AES256_GCM, offers_aes && ls_has_aes());
    ck_assert_int_eq(client.session_cipher, server.session_cipher);
    ls_buffer_free(&greeting);
    ls_buffer_free(&answer);
}

TEST(a_client_names_both_protocols_when_the_server_has_another)
{
    ls_error why;
    ck_assert(!ls_handshake_prove(&(ls_noise){0}, &(ls_credentials){0}, &(ls_terms){7},
                                  &(ls_buffer){0}, &why));
    ck_assert_str_eq(why.text, "the server speaks protocol 7, and the client protocol 2");
}

TEST(a_message_may_gain_members_but_not_stray_bytes)
{
    ls_welcome sent = {"room",
                       .checksum_every = 15,
                       {"toy", 1, 2, 30, .limits = LS_DEFAULT_LIMITS},
                       .grace_ms = 4500},
               read;
    ls_buffer out = {0};
    ls_welcome_write(&out, &sent);
    ls_member_write(&out, 300, ls_bytes_of_text("from a later release"));
    ls_reader in = ls_reader_of((ls_bytes){out.data + 1, out.size - 1});
    ck_assert(ls_welcome_read(&in, &read) && read.grace_ms == 4500);
    in = ls_reader_of((ls_bytes){out.data + 1, out.size - 2});
    ck_assert(!ls_welcome_read(&in, &read));
    ls_buffer_free(&out);
}
