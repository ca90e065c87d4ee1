/* Tickets: what a studio's backend gives a player to get in. Does no I/O and reads no clock.
 *
 * A string is a varint length and UTF-8; integers are little-endian.
 *
 *   ticket   "lst1." and, in URL-safe base64 without padding:
 *            address (string) | server key (32) | client's secret key (32) | signed part
 *   signed   "LST" | version (1) | key id (8) | server key (32) | client key (32) | expiry (8) |
 *            role (1) | player, room, world, party (strings) | party size (1) | rating (4) |
 *            data (a string, in version 2) | Ed25519 signature of all that comes before it (64)
 *
 * Only the signed part crosses the game's socket. A key id is the first 8 bytes of the Ed25519
 * public key. The server's and the client's keys are those of crypto_kx.
 *
 * A ticket with no data is made in version 1, so that the first release's clients can use it. One
 * of version 2 starts with "lst2.". */
#pragma once

#include "base/bytes.h"

enum {
    LS_TICKET_VERSION = 2,
    LS_TICKET_KEY_BYTES = 32,
    LS_TICKET_KEY_ID_BYTES = 8,
    LS_TICKET_MAX_SIGNED_BYTES = 320 + 2 + LS_MAX_PLAYER_DATA_BYTES,
    LS_TICKET_MAX_TRUSTED_KEYS = 16,
};

typedef enum ls_ticket_role { LS_TICKET_PLAYER, LS_TICKET_SPECTATOR } ls_ticket_role;

/* What the signer vouches for. Strings are plain text, and all but `player` may be empty. */
typedef struct ls_claims {
    uint8_t key_id[LS_TICKET_KEY_ID_BYTES];
    uint8_t server_key[LS_TICKET_KEY_BYTES];
    uint8_t client_key[LS_TICKET_KEY_BYTES];
    uint64_t expires_s; /* since 1970; the ticket is good before this time */
    ls_ticket_role role;
    char player[33];
    char room[32]; /* empty to wait in the queue, which the rest is for; a spectator needs one */
    char world[64];
    char party[33];
    uint32_t party_size; /* up to LS_MAX_SEATS; 0 with no party */
    int32_t rating;
    char data[LS_MAX_PLAYER_DATA_BYTES + 1]; /* for LS_EVENT_PLAYER_DATA; any text */
} ls_claims;

/* A ticket as its holder sees it. */
typedef struct ls_ticket {
    char address[262]; /* HOST:PORT */
    uint8_t server_key[LS_TICKET_KEY_BYTES];
    uint8_t client_secret[LS_TICKET_KEY_BYTES];
    uint8_t client_key[LS_TICKET_KEY_BYTES];
    uint8_t signed_part[LS_TICKET_MAX_SIGNED_BYTES];
    size_t signed_size;
} ls_ticket;

/* An Ed25519 key pair. */
typedef struct ls_signer {
    uint8_t public_key[LS_TICKET_KEY_BYTES];
    uint8_t secret_key[64];
} ls_signer;

ls_signer ls_signer_of_seed(const uint8_t seed[LS_TICKET_KEY_BYTES]);

/* The Ed25519 public keys whose tickets a server accepts. To rotate, trust both for a while. */
typedef struct ls_key_ring {
    uint8_t keys[LS_TICKET_MAX_TRUSTED_KEYS][LS_TICKET_KEY_BYTES];
    size_t count;
} ls_key_ring;

/* False if the ring is full. */
bool ls_key_ring_add(ls_key_ring *ring, const uint8_t key[LS_TICKET_KEY_BYTES]);

/* Fails unless `name` is plain text that is not empty and fits in `capacity` with its NUL. The
 * error is `what`, followed by the rule that is broken. */
bool ls_name_check(const char *what, const char *name, size_t capacity, ls_error *error);

/* Makes a key pair for the client, fills in `key_id` and `client_key`, signs the claims and
 * appends the ticket to `text`. Fails on bad claims, or an address that is empty or too long. */
bool ls_ticket_make(ls_claims *claims, const char *address, const ls_signer *signer,
                    ls_buffer *text, ls_error *error);

/* Takes a ticket apart, and checks no signature. White space around it is ignored. */
bool ls_ticket_open(const char *text, ls_ticket *ticket, ls_error *error);

static inline ls_bytes ls_ticket_signed_part(const ls_ticket *ticket)
{
    return (ls_bytes){ticket->signed_part, ticket->signed_size};
}

typedef enum ls_ticket_verdict {
    LS_TICKET_VALID,
    LS_TICKET_EXPIRED,      /* and sound in every other way */
    LS_TICKET_WRONG_SERVER, /* signed by a trusted key, for another server */
    LS_TICKET_UNTRUSTED,    /* its key id is not in the ring */
    LS_TICKET_FORGED,
    LS_TICKET_WRONG_VERSION,
    LS_TICKET_MALFORMED,
} ls_ticket_verdict;

/* Judges a signed part from anyone, at the cost of one signature check. `claims` is zeroed for the
 * last two verdicts, and vouched for only with the first three. The caller must still see that the
 * client has proved `claims->client_key`. */
ls_ticket_verdict ls_ticket_verify(ls_bytes signed_part, const ls_key_ring *ring,
                                   const uint8_t server_key[LS_TICKET_KEY_BYTES], uint64_t now_s,
                                   ls_claims *claims);

/* The verdict as the end of a sentence that starts "the ticket ". */
const char *ls_ticket_verdict_text(ls_ticket_verdict verdict);
