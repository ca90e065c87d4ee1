#include <sodium.h>

#include "base/memory.h"
#include "base/text.h"
#include "support/test.h"
#include "wire/ticket.h"

enum { EXPIRY_S = 1800000000 };

static const uint8_t server_key[LS_TICKET_KEY_BYTES] = {7, 7, 7};

static ls_signer signer_number(uint8_t number)
{
    return ls_signer_of_seed((uint8_t[LS_TICKET_KEY_BYTES]){number});
}

static ls_key_ring ring_of(uint8_t first, uint8_t last)
{
    ls_key_ring ring = {0};
    for (uint8_t number = first; number <= last; number++) {
        ls_signer signer = signer_number(number);
        ck_assert(ls_key_ring_add(&ring, signer.public_key));
    }
    return ring;
}

static ls_claims usual_claims(void)
{
    ls_claims claims = {.expires_s = EXPIRY_S,
                        .player = "小明",
                        .world = "valley",
                        .party = "us",
                        .party_size = 2,
                        .rating = -1500};
    memcpy(claims.server_key, server_key, sizeof server_key);
    return claims;
}

static ls_buffer text_of(ls_claims claims, const char *address, uint8_t key)
{
    ls_signer signer = signer_number(key);
    ls_buffer text = {0};
    ls_error error;
    ck_assert_msg(ls_ticket_make(&claims, address, &signer, &text, &error), "%s", error.text);
    return text;
}

static ls_ticket ticket_of(ls_claims claims, uint8_t key)
{
    ls_buffer text = text_of(claims, "example.com:7777", key);
    ls_ticket ticket;
    ls_error error;
    ck_assert_msg(ls_ticket_open(ls_buffer_text(&text), &ticket, &error), "%s", error.text);
    ls_buffer_free(&text);
    return ticket;
}

static ls_ticket_verdict verify(const ls_ticket *ticket, uint64_t now_s, ls_claims *claims)
{
    ls_key_ring ring = ring_of(1, 3);
    return ls_ticket_verify(ls_ticket_signed_part(ticket), &ring, server_key, now_s, claims);
}

TEST(a_ticket_carries_its_claims_and_a_key_pair_for_them)
{
    ls_ticket ticket = ticket_of(usual_claims(), 2);
    ls_claims claims;
    ck_assert_int_eq(verify(&ticket, EXPIRY_S - 1, &claims), LS_TICKET_VALID);
    ck_assert_str_eq(ticket.address, "example.com:7777");
    ck_assert_mem_eq(ticket.server_key, server_key, sizeof server_key);
    ck_assert_mem_eq(ticket.client_key, claims.client_key, sizeof claims.client_key);
    ck_assert_str_eq(claims.player, "小明");
    ck_assert_str_eq(claims.room, "");
    ck_assert_str_eq(claims.world, "valley");
    ck_assert_str_eq(claims.party, "us");
    ck_assert_uint_eq(claims.party_size, 2);
    ck_assert_int_eq(claims.rating, -1500);
}

TEST(the_clients_secret_is_not_in_what_is_sent)
{
    ls_ticket ticket = ticket_of(usual_claims(), 1);
    for (size_t at = 0; at + 8 <= ticket.signed_size; at++)
        ck_assert_mem_ne(ticket.signed_part + at, ticket.client_secret, 8);
}

TEST(an_expired_ticket_still_gives_its_claims)
{
    ls_ticket ticket = ticket_of(usual_claims(), 1);
    ls_claims claims;
    ck_assert_int_eq(verify(&ticket, EXPIRY_S, &claims), LS_TICKET_EXPIRED);
    ck_assert_str_eq(claims.player, "小明");
}

TEST(expiry_hides_no_worse_fault)
{
    ls_claims claims = usual_claims();
    ls_ticket untrusted = ticket_of(claims, 9), forged = ticket_of(claims, 1);
    forged.signed_part[forged.signed_size - 1] ^= 1;
    claims.server_key[0]++;
    ls_ticket foreign = ticket_of(claims, 1);
    ck_assert_int_eq(verify(&untrusted, EXPIRY_S, &claims), LS_TICKET_UNTRUSTED);
    ck_assert_int_eq(verify(&forged, EXPIRY_S, &claims), LS_TICKET_FORGED);
    ck_assert_int_eq(verify(&foreign, EXPIRY_S, &claims), LS_TICKET_WRONG_SERVER);
}

TEST(no_changed_byte_and_no_other_length_passes)
{
    const ls_ticket sound = ticket_of(usual_claims(), 1);
    ls_claims claims;
    for (size_t at = 0; at < sound.signed_size; at++) {
        ls_ticket changed = sound, cut = sound;
        changed.signed_part[at] ^= 1 << at % 8;
        cut.signed_size = at;
        ck_assert_int_ge(verify(&changed, 0, &claims), LS_TICKET_UNTRUSTED);
        ck_assert_int_eq(verify(&cut, 0, &claims), LS_TICKET_MALFORMED);
    }
    ls_ticket longer = sound;
    longer.signed_size++;
    ck_assert_int_eq(verify(&longer, 0, &claims), LS_TICKET_MALFORMED);
}

TEST(a_newer_version_is_named)
{
    ls_ticket ticket = ticket_of(usual_claims(), 1);
    ls_claims claims;
    ls_error error;
    ticket.signed_part[3] = LS_TICKET_VERSION + 1;
    ck_assert_int_eq(verify(&ticket, 0, &claims), LS_TICKET_WRONG_VERSION);
    ck_assert(!ls_ticket_open("lst3.AAAA", &ticket, &error));
    ck_assert_contains(error.text, "version 3");
}

TEST_EACH(only_a_ticket_with_data_is_of_version_2, 2)
{
    ls_claims claims = usual_claims(), read;
    ls_text_copy(claims.data, sizeof claims.data, _i ? "{\"deck\":\n[1]}" : "");
    ls_ticket ticket = ticket_of(claims, 1);
    ck_assert_uint_eq(ticket.signed_part[3], 1 + _i);
    ck_assert_int_eq(verify(&ticket, 0, &read), LS_TICKET_VALID);
    ck_assert_str_eq(read.data, claims.data);
    ticket.signed_part[ticket.signed_size - 65] ^= 1;
    ck_assert_int_eq(verify(&ticket, 0, &read), LS_TICKET_FORGED);
}

TEST(the_longest_of_everything_fits)
{
    ls_claims claims = usual_claims();
    memset(claims.data, 'd', LS_MAX_PLAYER_DATA_BYTES);
    ls_ticket ticket;
    char address[sizeof ticket.address] = "";
    memset(address, 'a', sizeof address - 1);
    memset(claims.player, 'p', sizeof claims.player - 1);
    memset(claims.room, 'r', sizeof claims.room - 1);
    memset(claims.world, 'w', sizeof claims.world - 1);
    memset(claims.party, 'y', sizeof claims.party - 1);
    ls_buffer text = text_of(claims, address, 1);
    ls_error error;
    ck_assert(ls_ticket_open(ls_buffer_text(&text), &ticket, &error));
    ck_assert_int_eq(verify(&ticket, 0, &claims), LS_TICKET_VALID);
    ls_buffer_free(&text);
}

TEST(a_pasted_ticket_opens_and_other_text_does_not)
{
    ls_buffer text = text_of(usual_claims(), "a:1", 1), pasted = {0};
    ls_print(&pasted, "  %.60s\r\n%s\n", ls_buffer_text(&text), ls_buffer_text(&text) + 60);
    ls_ticket ticket;
    ls_claims claims;
    ls_error error;
    ck_assert(ls_ticket_open(ls_buffer_text(&pasted), &ticket, &error));
    ck_assert_int_eq(verify(&ticket, 0, &claims), LS_TICKET_VALID);

    pasted.data[pasted.size - 10] = 0xa0; /* in the signature, which only the server checks */
    ck_assert(!ls_ticket_open(ls_buffer_text(&pasted), &ticket, &error));

    text.size = 100;
    const char *others[] = {"", "lst", "lst1.", "lst1.%%%%", "hello", ls_buffer_text(&text)};
    for (size_t i = 0; i < LS_COUNT(others); i++)
        ck_assert(!ls_ticket_open(others[i], &ticket, &error));
    ls_buffer_free(&text);
    ls_buffer_free(&pasted);
}

static const struct {
    ls_claims claims;
    const char *fault;
} unsound[] = {
    {{.player = ""}, "empty"},
    {{.player = "a\033[2J"}, "control"},
    {{.player = "a", .role = LS_TICKET_SPECTATOR}, "needs a room"},
    {{.player = "a", .party = "us"}, "needs its size"},
    {{.player = "a", .party_size = 2}, "party's name"},
};

TEST_EACH(unsound_claims_are_not_signed, LS_COUNT(unsound))
{
    ls_claims claims = unsound[_i].claims;
    ls_signer signer = signer_number(1);
    ls_buffer text = {0};
    ls_error error;
    ck_assert(!ls_ticket_make(&claims, "a:1", &signer, &text, &error));
    ck_assert_contains(error.text, unsound[_i].fault);
}

/* Backends sign tickets with code of their own, so this layout can never change. */
TEST(a_ticket_laid_out_by_hand_is_valid)
{
    ls_signer signer = signer_number(3);
    ls_ticket ticket = {0};
    ls_buffer out = ls_buffer_over(ticket.signed_part, sizeof ticket.signed_part);
    static const char rest[] = "\x10\0\0\0\0\0\0\0"
                               "\1"
                               "\3ann"
                               "\2r1"
                               "\0"
                               "\0"
                               "\0"
                               "\xfe\xff\xff\xff";
    ls_write(&out, "LST\1", 4);
    ls_write(&out, signer.public_key, 8);
    ls_write(&out, server_key, 32);
    ls_write(&out, ticket.client_key, 32);
    ls_write(&out, rest, sizeof rest - 1);
    crypto_sign_detached(out.data + out.size, NULL, out.data, out.size, signer.secret_key);
    ticket.signed_size = out.size + crypto_sign_BYTES;

    ls_claims claims;
    ck_assert_int_eq(verify(&ticket, 15, &claims), LS_TICKET_VALID);
    ck_assert_uint_eq(claims.expires_s, 16);
    ck_assert_int_eq(claims.role, LS_TICKET_SPECTATOR);
    ck_assert_str_eq(claims.player, "ann");
    ck_assert_str_eq(claims.room, "r1");
    ck_assert_int_eq(claims.rating, -2);
}
