#include "wire/ticket.h"

#include <sodium.h>
#include <string.h>

#include "base/text.h"

#define PREFIX "lst"
#define MAGIC "LST"
#define BASE64 sodium_base64_VARIANT_URLSAFE_NO_PADDING
#define WHITE_SPACE " \t\r\n"

enum {
    PREFIX_BYTES = sizeof PREFIX - 1,
    MAGIC_BYTES = sizeof MAGIC - 1,
    MAX_TICKET_BYTES = 384 + LS_TICKET_MAX_SIGNED_BYTES
};

ls_signer ls_signer_of_seed(const uint8_t seed[LS_TICKET_KEY_BYTES])
{
    ls_signer signer;
    crypto_sign_seed_keypair(signer.public_key, signer.secret_key, seed);
    return signer;
}

bool ls_key_ring_add(ls_key_ring *ring, const uint8_t key[LS_TICKET_KEY_BYTES])
{
    if (ring->count == LS_TICKET_MAX_TRUSTED_KEYS)
        return false;
    memcpy(ring->keys[ring->count++], key, LS_TICKET_KEY_BYTES);
    return true;
}

bool ls_name_check(const char *what, const char *name, size_t capacity, ls_error *error)
{
    size_t size = strlen(name);
    if (size == 0)
        return LS_FAIL(error, "%s is empty", what);
    for (size_t at = 0, length; at < size; at += length) {
        uint32_t character;
        length = ls_utf8_decode((ls_bytes){(const uint8_t *)name + at, size - at}, &character);
        if (length == 0)
            return LS_FAIL(error, "%s is not UTF-8, at byte %zu", what, at + 1);
        char alone[5] = "";
        if (!ls_text_is_plain(memcpy(alone, name + at, length)))
            return LS_FAIL(error, "%s has the control character U+%04X, at byte %zu", what,
                           (unsigned)character, at + 1);
    }
    return size < capacity ||
           LS_FAIL(error, "%s is too long: %zu bytes of UTF-8, and the limit is %zu", what, size,
                   capacity - 1);
}

static bool check_optional(const char *what, const char *name, ls_error *error)
{
    return !name[0] || ls_name_check(what, name, SIZE_MAX, error);
}

static bool check_claims(const ls_claims *claims, ls_error *error)
{
    if (!ls_name_check("the player's name", claims->player, sizeof claims->player, error) ||
        !check_optional("the room's id", claims->room, error) ||
        !check_optional("the world's name", claims->world, error) ||
        !check_optional("the party's name", claims->party, error))
        return false;
    if (claims->role == LS_TICKET_SPECTATOR && !claims->room[0])
        return LS_FAIL(error, "a spectator needs a room to watch");
    if (claims->role == LS_TICKET_SPECTATOR && claims->data[0])
        return LS_FAIL(error, "a spectator has no seat, and so can have no data");
    if (claims->party[0] && (claims->party_size < 1 || claims->party_size > LS_MAX_SEATS))
        return LS_FAIL(error, "a party needs its size, from 1 to %d", LS_MAX_SEATS);
    if (!claims->party[0] && claims->party_size)
        return LS_FAIL(error, "a party size needs the party's name");
    return true;
}

static uint8_t version_of(const ls_claims *claims)
{
    return claims->data[0] ? 2 : 1;
}

static void write_claims(ls_buffer *out, const ls_claims *claims)
{
    ls_write(out, MAGIC, MAGIC_BYTES);
    ls_write_u8(out, version_of(claims));
    ls_write(out, claims->key_id, sizeof claims->key_id);
    ls_write(out, claims->server_key, sizeof claims->server_key);
    ls_write(out, claims->client_key, sizeof claims->client_key);
    ls_write_u64(out, claims->expires_s);
    ls_write_u8(out, (uint8_t)claims->role);
    ls_write_string(out, claims->player);
    ls_write_string(out, claims->room);
    ls_write_string(out, claims->world);
    ls_write_string(out, claims->party);
    ls_write_u8(out, (uint8_t)claims->party_size);
    ls_write_u32(out, (uint32_t)claims->rating);
    if (version_of(claims) >= 2)
        ls_write_string(out, claims->data);
}

/* Reads what follows the version. */
static void read_claims(ls_reader *in, uint32_t version, ls_claims *claims)
{
    ls_read(in, claims->key_id, sizeof claims->key_id);
    ls_read(in, claims->server_key, sizeof claims->server_key);
    ls_read(in, claims->client_key, sizeof claims->client_key);
    claims->expires_s = ls_read_u64(in);
    claims->role = (ls_ticket_role)ls_read_upto(in, LS_TICKET_SPECTATOR);
    ls_read_string(in, claims->player, sizeof claims->player);
    ls_read_string(in, claims->room, sizeof claims->room);
    ls_read_string(in, claims->world, sizeof claims->world);
    ls_read_string(in, claims->party, sizeof claims->party);
    claims->party_size = ls_read_u8(in);
    claims->rating = (int32_t)ls_read_u32(in);
    if (version >= 2)
        ls_read_string(in, claims->data, sizeof claims->data);
}

bool ls_ticket_make(ls_claims *claims, const char *address, const ls_signer *signer,
                    ls_buffer *text, ls_error *error)
{
    ls_ticket ticket;
    if (!address[0] || strlen(address) >= sizeof ticket.address || !ls_text_is_plain(address))
        return LS_FAIL(error, "the server's address must be HOST:PORT");
    if (!check_claims(claims, error))
        return false;
    crypto_kx_keypair(claims->client_key, ticket.client_secret);
    memcpy(claims->key_id, signer->public_key, sizeof claims->key_id);

    uint8_t storage[MAX_TICKET_BYTES];
    ls_buffer out = ls_buffer_over(storage, sizeof storage);
    ls_write_string(&out, address);
    ls_write(&out, claims->server_key, sizeof claims->server_key);
    ls_write(&out, ticket.client_secret, sizeof ticket.client_secret);
    size_t signed_at = out.size;
    write_claims(&out, claims);
    uint8_t signature[crypto_sign_BYTES];
    crypto_sign_detached(signature, NULL, storage + signed_at, out.size - signed_at,
                         signer->secret_key);
    ls_write(&out, signature, sizeof signature);

    char encoded[sodium_base64_ENCODED_LEN(MAX_TICKET_BYTES, BASE64)];
    ls_print(text, PREFIX "%d.%s", version_of(claims),
             sodium_bin2base64(encoded, sizeof encoded, storage, out.size, BASE64));
    return true;
}

/* libsodium 1.0.18 takes any byte beyond ASCII for a digit of base64. */
static bool is_ascii(const char *text)
{
    while (*text && (uint8_t)*text < 0x80)
        text++;
    return !*text;
}

bool ls_ticket_open(const char *text, ls_ticket *ticket, ls_error *error)
{
    *ticket = (ls_ticket){0};
    text += strspn(text, WHITE_SPACE);
    size_t digits =
        strncmp(text, PREFIX, PREFIX_BYTES) == 0 ? strspn(text + PREFIX_BYTES, "0123456789") : 0;
    if (digits == 0 || digits >= 10 || text[PREFIX_BYTES + digits] != '.')
        return LS_FAIL(error, "that is not a ticket: one starts with \"lst1.\" or \"lst2.\"");
    text += PREFIX_BYTES;
    if (digits > 1 || text[0] == '0' || text[0] > '0' + LS_TICKET_VERSION)
        return LS_FAIL(error,
                       "the ticket has version %.*s, and this release reads up to version %d",
                       (int)digits, text, LS_TICKET_VERSION);
    text += digits + 1;

    uint8_t storage[MAX_TICKET_BYTES];
    size_t size = 0;
    bool decoded = is_ascii(text) && sodium_base642bin(storage, sizeof storage, text, strlen(text),
                                                       WHITE_SPACE, &size, NULL, BASE64) == 0;
    ls_reader in = ls_reader_of((ls_bytes){storage, decoded ? size : 0});
    ls_read_string(&in, ticket->address, sizeof ticket->address);
    ls_read(&in, ticket->server_key, sizeof ticket->server_key);
    ls_read(&in, ticket->client_secret, sizeof ticket->client_secret);
    if (in.failed || in.left <= crypto_sign_BYTES || in.left > sizeof ticket->signed_part ||
        !ls_text_is_plain(ticket->address) ||
        crypto_scalarmult_base(ticket->client_key, ticket->client_secret) != 0)
        return LS_FAIL(error, "the ticket is damaged or cut short; copy all of it");
    ticket->signed_size = in.left;
    ls_read(&in, ticket->signed_part, ticket->signed_size);
    return true;
}

static const uint8_t *find_key(const ls_key_ring *ring, const uint8_t *id)
{
    for (size_t i = 0; i < ring->count; i++)
        if (memcmp(ring->keys[i], id, LS_TICKET_KEY_ID_BYTES) == 0)
            return ring->keys[i];
    return NULL;
}

ls_ticket_verdict ls_ticket_verify(ls_bytes signed_part, const ls_key_ring *ring,
                                   const uint8_t server_key[LS_TICKET_KEY_BYTES], uint64_t now_s,
                                   ls_claims *claims)
{
    *claims = (ls_claims){0};
    ls_reader in = ls_reader_of(signed_part);
    ls_bytes magic = ls_read_bytes(&in, MAGIC_BYTES);
    uint8_t version = ls_read_u8(&in);
    if (in.failed || !ls_bytes_equal(magic, ls_bytes_of_text(MAGIC)))
        return LS_TICKET_MALFORMED;
    if (version < 1 || version > LS_TICKET_VERSION)
        return LS_TICKET_WRONG_VERSION;

    ls_claims read = {0};
    ls_error ignored;
    read_claims(&in, version, &read);
    ls_bytes signature = ls_read_bytes(&in, crypto_sign_BYTES);
    if (!ls_reader_done(&in) || !check_claims(&read, &ignored))
        return LS_TICKET_MALFORMED;
    *claims = read;

    const uint8_t *key = find_key(ring, claims->key_id);
    if (!key)
        return LS_TICKET_UNTRUSTED;
    if (crypto_sign_verify_detached(signature.data, signed_part.data,
                                    signed_part.size - signature.size, key) != 0)
        return LS_TICKET_FORGED;
    if (memcmp(claims->server_key, server_key, LS_TICKET_KEY_BYTES) != 0)
        return LS_TICKET_WRONG_SERVER;
    return now_s < claims->expires_s ? LS_TICKET_VALID : LS_TICKET_EXPIRED;
}

const char *ls_ticket_verdict_text(ls_ticket_verdict verdict)
{
    static const char *const texts[] = {
        [LS_TICKET_VALID] = "is valid",
        [LS_TICKET_EXPIRED] = "has expired",
        [LS_TICKET_WRONG_SERVER] = "is for another server",
        [LS_TICKET_UNTRUSTED] = "is signed by a key that the server does not trust",
        [LS_TICKET_FORGED] = "has a bad signature",
        [LS_TICKET_WRONG_VERSION] = "is of a version that the server does not read",
        [LS_TICKET_MALFORMED] = "is malformed",
    };
    return texts[verdict];
}
