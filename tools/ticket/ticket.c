/* `lockstep ticket`: what a backend that signs its own tickets does, by hand. */
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/options.h"
#include "base/text.h"
#include "store/secrets.h"
#include "subcommand.h"

typedef struct arguments {
    const char *key, *server, *server_key;
    const char *player, *room, *world, *party, *rating, *data;
    uint32_t party_size, life_ms;
    bool spectator;
    const char *trust;
    bool json;
    ls_words operands;
    int failure; /* the exit status, should the action fail */
} arguments;

#define AT(member) offsetof(arguments, member)
#define JSON_OPTION                                                             \
    {                                                                           \
        "json", NULL, LS_OPTION_SWITCH, AT(json), NULL, "Print one JSON object" \
    }

/* Appends what is to be printed, even if it then fails. */
typedef bool action(arguments *given, ls_buffer *out, ls_error *error);

static int run(const ls_usage *usage, action *act, int argc, char **argv)
{
    arguments given = {.failure = LS_EXIT_FAILED};
    int status;
    if (ls_options_parse(usage, argc, argv, &given, &given.operands, &status)) {
        ls_buffer out = {0};
        ls_error error;
        status = act(&given, &out, &error) ? LS_EXIT_OK : given.failure;
        if (out.size > 0)
            puts(ls_buffer_text(&out));
        if (status != LS_EXIT_OK)
            ls_complain("%s", error.text);
        ls_buffer_free(&out);
    }
    ls_words_free(&given.operands);
    return status;
}

static void print_value(const arguments *given, ls_buffer *out, const char *key, const char *value)
{
    if (!given->json) {
        ls_print(out, "%s", value);
        return;
    }
    ls_json_object(out, NULL);
    ls_json_string(out, key, value);
    ls_json_end_object(out);
}

static bool make_key(arguments *given, ls_buffer *out, ls_error *error)
{
    uint8_t seed[LS_TICKET_KEY_BYTES];
    const char *path = given->operands.at[0];
    bool existed = access(path, F_OK) == 0;
    if (!ls_key_file_ensure(path, seed, error))
        return false;
    if (existed)
        ls_complain("%s has a key already, and keeps it", path);
    ls_signer signer = ls_signer_of_seed(seed);
    print_value(given, out, "public_key", ls_hex256(signer.public_key).text);
    return true;
}

static int keygen(int argc, char **argv)
{
    static const ls_option options[] = {JSON_OPTION, {0}};
    static const ls_usage usage = {
        "lockstep ticket keygen [OPTION]... FILE",
        "Put a new signing key in FILE, unless it has one, and print its public key.", options, 1,
        1};
    return run(&usage, make_key, argc, argv);
}

static bool copy_claim(char *claim, size_t capacity, const char *flag, const char *value,
                       ls_error *error)
{
    if (value && value[0] && !ls_name_check(flag, value, capacity, error))
        return false;
    ls_text_copy(claim, capacity, value ? value : "");
    return true;
}

static bool gather_claims(const arguments *given, ls_claims *claims, ls_error *error)
{
    int64_t rating;
    if (!ls_parse_integer(given->rating, INT32_MIN, INT32_MAX, &rating))
        return LS_FAIL(error, "--rating: '%s' is not a whole number of 32 bits", given->rating);
    *claims = (ls_claims){
        .expires_s = (uint64_t)time(NULL) + (given->life_ms + UINT64_C(999)) / 1000,
        .role = given->spectator ? LS_TICKET_SPECTATOR : LS_TICKET_PLAYER,
        .party_size = given->party_size,
        .rating = (int32_t)rating,
    };
    if (strlen(given->data) > LS_MAX_PLAYER_DATA_BYTES)
        return LS_FAIL(error, "--data is too long: %zu bytes, and the limit is %d",
                       strlen(given->data), LS_MAX_PLAYER_DATA_BYTES);
    ls_text_copy(claims->data, sizeof claims->data, given->data);
    if (!ls_key_parse(given->server_key, claims->server_key, error))
        return LS_FAIL(error, "--server-key: %s", error->text);
    return copy_claim(claims->player, sizeof claims->player, "--player", given->player, error) &&
           copy_claim(claims->room, sizeof claims->room, "--room", given->room, error) &&
           copy_claim(claims->world, sizeof claims->world, "--world", given->world, error) &&
           copy_claim(claims->party, sizeof claims->party, "--party", given->party, error);
}

static bool make_ticket(arguments *given, ls_buffer *out, ls_error *error)
{
    if (!given->key || !given->server || !given->server_key || !given->player) {
        given->failure = LS_EXIT_USAGE;
        return LS_FAIL(error, "--key, --server, --server-key and --player are all needed");
    }
    uint8_t seed[LS_TICKET_KEY_BYTES];
    ls_claims claims;
    if (!ls_key_file_read(given->key, seed, error) || !gather_claims(given, &claims, error))
        return false;
    ls_signer signer = ls_signer_of_seed(seed);
    ls_buffer ticket = {0};
    bool made = ls_ticket_make(&claims, given->server, &signer, &ticket, error);
    if (made)
        print_value(given, out, "ticket", ls_buffer_text(&ticket));
    ls_buffer_free(&ticket);
    return made;
}

static int sign(int argc, char **argv)
{
    static const ls_option options[] = {
        {"key", "FILE", LS_OPTION_TEXT, AT(key), NULL, "The signing key"},
        {"server", "HOST:PORT", LS_OPTION_TEXT, AT(server), NULL, "Where the player connects"},
        {"server-key", "HEX", LS_OPTION_TEXT, AT(server_key), NULL, "That server's `server_key`"},
        {"player", "NAME", LS_OPTION_TEXT, AT(player), NULL, "Who it is for"},
        {"life", "TIME", LS_OPTION_DURATION, AT(life_ms), "10m", "How long it is good", 0,
         UINT32_MAX},
        {"room", "ID", LS_OPTION_TEXT, AT(room), NULL, "The room to join, in place of the queue"},
        {"spectator", NULL, LS_OPTION_SWITCH, AT(spectator), NULL, "Only to watch that room"},
        {"world", "NAME", LS_OPTION_TEXT, AT(world), NULL, "The world to queue for"},
        {"rating", "N", LS_OPTION_TEXT, AT(rating), "0", "The player's rating"},
        {"data", "TEXT", LS_OPTION_TEXT, AT(data), "",
         "For the game: the player's deck or loadout"},
        {"party", "NAME", LS_OPTION_TEXT, AT(party), NULL, "Keeps its members in one room"},
        {"party-size", "N", LS_OPTION_NUMBER, AT(party_size), NULL, "How many they are", 1,
         LS_MAX_SEATS},
        JSON_OPTION,
        {0},
    };
    static const ls_usage usage = {
        "lockstep ticket sign --key FILE --server HOST:PORT --server-key HEX --player NAME "
        "[OPTION]...",
        "Print a ticket, for a server that trusts the key.", options};
    return run(&usage, make_ticket, argc, argv);
}

static void add_text(const arguments *given, ls_buffer *out, const char *key, const char *value)
{
    if (given->json)
        ls_json_string(out, key, value);
    else if (value[0])
        ls_print(out, "%s%-11s %s", out->size > 0 ? "\n" : "", key, value);
}

static void add_number(const arguments *given, ls_buffer *out, const char *key, int64_t value)
{
    if (given->json)
        ls_json_integer(out, key, value);
    else
        ls_print(out, "\n%-11s %lld", key, (long long)value);
}

static void describe(const arguments *given, const ls_ticket *ticket, const ls_claims *claims,
                     const char *verdict, ls_buffer *out)
{
    ls_buffer key_id = {0};
    ls_print_hex(&key_id, (ls_bytes){claims->key_id, sizeof claims->key_id});
    if (given->json)
        ls_json_object(out, NULL);
    add_text(given, out, "player", claims->player);
    add_text(given, out, "role", claims->role == LS_TICKET_SPECTATOR ? "spectator" : "player");
    add_text(given, out, "room", claims->room);
    add_text(given, out, "world", claims->world);
    add_number(given, out, "rating", claims->rating);
    add_text(given, out, "party", claims->party);
    add_number(given, out, "party_size", claims->party_size);
    if (claims->data[0])
        add_text(given, out, "data", claims->data);
    add_text(given, out, "server", ticket->address);
    add_text(given, out, "server_key", ls_hex256(claims->server_key).text);
    add_text(given, out, "client_key", ls_hex256(claims->client_key).text);
    add_text(given, out, "key_id", ls_buffer_text(&key_id));
    add_number(given, out, "expires_s", (int64_t)claims->expires_s);
    add_text(given, out, "verdict", verdict);
    if (given->json)
        ls_json_end_object(out);
    ls_buffer_free(&key_id);
}

static bool look_at_ticket(arguments *given, ls_buffer *out, ls_error *error)
{
    ls_key_ring ring = {.count = given->trust != NULL};
    ls_ticket ticket;
    ls_claims claims;
    if (given->trust && !ls_key_parse(given->trust, ring.keys[0], error))
        return LS_FAIL(error, "--trust: %s", error->text);
    if (!ls_ticket_open(given->operands.at[0], &ticket, error))
        return false;
    uint64_t now_s = (uint64_t)time(NULL);
    ls_ticket_verdict verdict =
        ls_ticket_verify(ls_ticket_signed_part(&ticket), &ring, ticket.server_key, now_s, &claims);
    bool unchecked = !given->trust && verdict == LS_TICKET_UNTRUSTED;
    const char *text = ls_ticket_verdict_text(verdict);
    if (unchecked)
        text = now_s < claims.expires_s ? "is unchecked, for want of --trust"
                                        : ls_ticket_verdict_text(LS_TICKET_EXPIRED);
    if (claims.player[0])
        describe(given, &ticket, &claims, text, out);
    return unchecked || verdict == LS_TICKET_VALID || LS_FAIL(error, "the ticket %s", text);
}

static int inspect(int argc, char **argv)
{
    static const ls_option options[] = {
        {"trust", "HEX", LS_OPTION_TEXT, AT(trust), NULL,
         "Fail unless it is in date and signed by this public key"},
        JSON_OPTION,
        {0},
    };
    static const ls_usage usage = {"lockstep ticket inspect [OPTION]... TICKET",
                                   "Print what a ticket says, but for its secret.", options, 1, 1};
    return run(&usage, look_at_ticket, argc, argv);
}

int ls_ticket_main(int argc, char **argv)
{
    static const ls_subcommand commands[] = {
        {"keygen", "Make a signing key, and print its public key", keygen},
        {"sign", "Print a new ticket", sign},
        {"inspect", "Print what a ticket says, and check it", inspect},
    };
    return ls_subcommand_run("lockstep ticket", commands, LS_COUNT(commands), argc, argv);
}
