#include "wire/cipher.h"

#include "base/bytes.h"
#include "support/test.h"

typedef struct sealed {
    uint8_t bytes[5 + LS_SEAL_BYTES];
} sealed;

static ls_cipher client, server;

/* The same two key pairs every time, so that only the nonces differ. */
static void start(uint8_t client_nonce, uint8_t server_nonce)
{
    ls_identity ours = ls_identity_of_secret((uint8_t[32]){8, 1});
    ls_identity theirs = ls_identity_of_secret((uint8_t[32]){8, 2});
    ls_greeting hello = {.nonce = {client_nonce}}, reply = {.nonce = {server_nonce}};
    memcpy(hello.public_key, ours.public_key, LS_KEY_BYTES);
    memcpy(reply.public_key, theirs.public_key, LS_KEY_BYTES);
    ck_assert(ls_cipher_start(&client, LS_END_CLIENT, &ours, &hello, &reply));
    ck_assert(ls_cipher_start(&server, LS_END_SERVER, &theirs, &hello, &reply));
}

static sealed seal(uint32_t channel)
{
    sealed out;
    ls_cipher_seal(&client, channel, ls_bytes_of_text("hello"), out.bytes);
    return out;
}

static ls_opened open_at(ls_cipher *end, uint32_t channel, sealed message)
{
    uint8_t plain[5];
    ls_opened opened =
        ls_cipher_open(end, channel, (ls_bytes){message.bytes, sizeof message}, plain);
    if (opened <= LS_OPENED_OVERTAKEN && memcmp(plain, "hello", 5) != 0)
        ck_abort_msg("it opened to other bytes");
    return opened;
}

TEST(a_message_opens_once_and_only_where_it_was_sent)
{
    start(1, 1);
    sealed message = seal(0);
    ck_assert_mem_ne(message.bytes + 2, "hello", 5);
    ck_assert_int_eq(open_at(&client, 0, message), LS_OPENED_FORGED);
    ck_assert_int_eq(open_at(&server, 1, message), LS_OPENED_FORGED);
    ck_assert_int_eq(open_at(&server, 0, message), LS_OPENED_NEWEST);
    ck_assert_int_eq(open_at(&server, 0, message), LS_OPENED_REPEAT);
}
END_TEST

TEST_EACH(a_fresh_nonce_from_either_end_makes_a_recording_useless, 2)
{
    start(1, 1);
    sealed recorded = seal(1);
    start(1 + _i, 2 - _i);
    ck_assert_int_eq(open_at(&server, 1, recorded), LS_OPENED_FORGED);
}
END_TEST

TEST(no_bit_can_be_changed_and_trying_spoils_nothing)
{
    start(1, 1);
    sealed message = seal(0);
    for (size_t bit = 0; bit < 8 * sizeof message; bit++) {
        sealed changed = message;
        changed.bytes[bit / 8] ^= 1 << bit % 8;
        ck_assert_int_eq(open_at(&server, 0, changed), LS_OPENED_FORGED);
    }
    ck_assert_int_eq(open_at(&server, 0, message), LS_OPENED_NEWEST);
}
END_TEST

TEST(the_window_takes_each_late_message_once)
{
    start(1, 1);
    sealed messages[70];
    for (int i = 0; i < 70; i++)
        messages[i] = seal(0);
    ck_assert_int_eq(open_at(&server, 0, messages[69]), LS_OPENED_NEWEST);
    ck_assert_uint_eq(ls_cipher_missed(&server, 0), 69);
    ck_assert_int_eq(open_at(&server, 0, messages[6]), LS_OPENED_OVERTAKEN);
    ck_assert_int_eq(open_at(&server, 0, messages[6]), LS_OPENED_REPEAT);
    ck_assert_int_eq(open_at(&server, 0, messages[5]), LS_OPENED_REPEAT);
    ck_assert_uint_eq(ls_cipher_missed(&server, 0), 68);
}
END_TEST

TEST(the_counter_goes_on_past_its_low_bits)
{
    start(1, 1);
    sealed first = seal(0);
    for (int i = 1; i < 65536; i++) {
        sealed message = seal(0);
        if (i % 1000 == 535)
            ck_assert_int_eq(open_at(&server, 0, message), LS_OPENED_NEWEST);
    }
    ck_assert_int_eq(open_at(&server, 0, first), LS_OPENED_FORGED);
    ck_assert_int_eq(open_at(&server, 0, seal(0)), LS_OPENED_NEWEST);
}
END_TEST

TEST(a_key_of_low_order_is_refused)
{
    ls_identity ours = ls_identity_of_secret((uint8_t[32]){8, 1});
    ls_greeting zero = {0};
    ck_assert(!ls_cipher_start(&server, LS_END_SERVER, &ours, &zero, &zero));
}
END_TEST
