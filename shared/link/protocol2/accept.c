/* The server's side of the handshake. Until a client has echoed a cookie, it costs one short hash
 * and no memory, and is sent less than it sent. */
#include <sodium.h>
#include <string.h>

#include "base/memory.h"
#include "link/handshake_limits.h"
#include "link/internal.h"

/* A cookie is good for the rest of its period, and the next. */
enum { COOKIE_PERIOD_US = 10000000 };

struct ls_protocol2_listener {
    ls_identity identity;
    uint8_t cookie_key[crypto_shorthash_KEYBYTES];
    ls_handshake_limits limits;
};

typedef struct ls_pending {
    ls_noise noise;
    uint32_t features;
    ls_buffer answer; /* for when the hello comes again */
} ls_pending;

ls_protocol2_listener *ls_protocol2_listen(const ls_identity *identity)
{
    ls_protocol2_listener *listener = ls_alloc(1, sizeof *listener);
    listener->identity = *identity;
    randombytes_buf(listener->cookie_key, sizeof listener->cookie_key);
    ls_handshake_limits_init(&listener->limits);
    return listener;
}

void ls_protocol2_stop(ls_protocol2_listener *listener)
{
    if (listener)
        sodium_memzero(listener, sizeof *listener);
    free(listener);
}

void ls_pending_free(ls_pending *pending)
{
    if (!pending)
        return;
    ls_buffer_free(&pending->answer);
    sodium_memzero(pending, sizeof *pending);
    free(pending);
}

/* It follows from the server's lasting key, so that a restarted server can still give it. */
static void make_reset_token(const ls_link *link, uint64_t session_id, uint8_t *token)
{
    uint8_t storage[32];
    ls_buffer text = ls_buffer_over(storage, sizeof storage);
    ls_write_string(&text, "lockstep reset");
    ls_write_session_id(&text, session_id);
    crypto_generichash(token, LS_RESET_TOKEN_BYTES, text.data, text.size,
                       link->listener2->identity.secret_key, LS_KEY_BYTES);
}

static void make_cookie(const ls_link *link, const ls_address *from, ls_bytes greeting,
                        uint64_t period, uint8_t cookie[LS_COOKIE_BYTES])
{
    uint8_t storage[64];
    ls_buffer text = ls_buffer_over(storage, sizeof storage);
    ls_write(&text, from->host.bytes, sizeof from->host.bytes);
    ls_write_u16(&text, from->port);
    ls_write_u64(&text, period);
    ls_write(&text, greeting.data, LS_KEY_BYTES);
    crypto_shorthash(cookie, text.data, text.size, link->listener2->cookie_key);
}

/* If `cookie` is not good, sends one that is. */
static bool check_cookie(ls_link *link, const ls_udp_path *path, ls_bytes cookie, ls_bytes greeting)
{
    uint64_t period = link->now_us / COOKIE_PERIOD_US;
    uint8_t current[LS_COOKIE_BYTES], last[LS_COOKIE_BYTES];
    make_cookie(link, &path->remote, greeting, period, current);
    make_cookie(link, &path->remote, greeting, period - 1, last);
    if (sodium_memcmp(cookie.data, current, LS_COOKIE_BYTES) == 0 ||
        sodium_memcmp(cookie.data, last, LS_COOKIE_BYTES) == 0)
        return true;
    uint8_t reply[1 + 2 * LS_COOKIE_BYTES] = {LS_PACKET_COOKIE};
    memcpy(reply + 1, greeting.data, LS_COOKIE_BYTES);
    memcpy(reply + 1 + LS_COOKIE_BYTES, current, LS_COOKIE_BYTES);
    ls_link_send_datagram(link, path, (ls_bytes){reply, sizeof reply});
    return false;
}

static const ls_pending *find_pending(const ls_link *link, const ls_udp_path *path,
                                      ls_bytes greeting)
{
    for (const ls_link_connection *at = link->connections; at < link->connections + link->used;
         at++)
        if (at->state == LS_LINK_HANDSHAKE && at->protocol == &ls_protocol2 &&
            ls_address_equal(&at->path.remote, &path->remote) &&
            memcmp(at->v2.pending->noise.remote_ephemeral, greeting.data, LS_KEY_BYTES) == 0)
            return at->v2.pending;
    return NULL;
}

static bool answer(ls_link *link, ls_link_connection *connection, ls_bytes greeting)
{
    ls_terms terms;
    randombytes_buf(&terms.session_id, sizeof terms.session_id);
    terms.session_id = terms.session_id >> (64 - LS_SESSION_ID_BITS + LS_SESSION_NUMBER_BITS)
                                               << LS_SESSION_NUMBER_BITS |
                       ls_link_number_of(link, connection);
    make_reset_token(link, terms.session_id, terms.reset_token);
    connection->v2.session_id = terms.session_id;

    ls_pending *pending = connection->v2.pending = ls_alloc(1, sizeof *pending);
    ls_write_u8(&pending->answer, LS_PACKET_ANSWER);
    bool good = ls_handshake_answer(&pending->noise, &link->listener2->identity, greeting, &terms,
                                    &pending->answer);
    if (good) {
        pending->features = terms.features;
        ls_link_send_datagram(link, &connection->path, ls_buffer_bytes(&pending->answer));
    }
    if (!good || terms.protocol == 0)
        ls_link_free_connection(link, connection, false);
    return good;
}

static bool take_hello(ls_link *link, const ls_udp_path *path, ls_reader *in)
{
    ls_bytes cookie = ls_read_bytes(in, LS_COOKIE_BYTES);
    ls_bytes greeting = ls_read_bytes(in, in->left);
    if (greeting.size < LS_KEY_BYTES)
        return false;
    if (!check_cookie(link, path, cookie, greeting))
        return true;
    ls_handshake_limits *limits = &link->listener2->limits;
    if (ls_handshake_allow_source(limits, ls_address_source(path->remote), link->now_us) &&
        ls_handshake_allow_answer(limits, link->now_us)) {
        const ls_pending *earlier = find_pending(link, path, greeting);
        if (earlier) {
            ls_link_send_datagram(link, path, ls_buffer_bytes(&earlier->answer));
            return true;
        }
        ls_link_connection *connection = ls_link_begin(link, &ls_protocol2, path);
        if (connection)
            return answer(link, connection, greeting);
    }
    link->totals.handshakes_refused++;
    return true;
}

static bool take_proof(ls_link *link, ls_link_connection *connection, ls_bytes proof)
{
    ls_pending *pending = connection->v2.pending;
    if (!pending)
        return true; /* a repeat */
    if (!ls_handshake_allow_proof(&link->listener2->limits, link->now_us)) {
        link->totals.handshakes_refused++;
        return true;
    }
    if (!ls_handshake_hear_proof(&pending->noise, proof)) {
        link->totals.datagrams_tampered++;
        return true;
    }
    connection->v2.pending = NULL;
    ls_packets_start(link, connection, &pending->noise, pending->features);
    ls_pending_free(pending);
    return true;
}

static uint32_t number_in(uint64_t session_id)
{
    return session_id % (1 << LS_SESSION_NUMBER_BITS);
}

uint32_t ls_protocol2_sender(ls_bytes datagram)
{
    ls_reader in = ls_reader_of(datagram);
    return ls_read_u8(&in) == LS_PACKET_FRAMES ? number_in(ls_read_session_id(&in)) : UINT32_MAX;
}

static ls_link_connection *find_session(const ls_link *link, uint64_t id)
{
    uint32_t number = number_in(id);
    ls_link_connection *found = number < link->used ? &link->connections[number] : NULL;
    return found && found->protocol == &ls_protocol2 && found->v2.session_id == id ? found : NULL;
}

bool ls_protocol2_take(ls_link *link, const ls_udp_path *path, ls_bytes datagram)
{
    ls_reader in = ls_reader_of(datagram);
    uint8_t type = ls_read_u8(&in);
    if (type == LS_PACKET_HELLO)
        return take_hello(link, path, &in);
    if ((type != LS_PACKET_FRAMES && type != LS_PACKET_LINK && type != LS_PACKET_PROOF) ||
        datagram.size < LS_PACKET_OVERHEAD)
        return false;

    uint64_t id = ls_read_session_id(&in);
    ls_link_connection *connection = find_session(link, id);
    if (!connection) {
        uint8_t reset[1 + LS_RESET_TOKEN_BYTES] = {LS_PACKET_RESET};
        make_reset_token(link, id, reset + 1);
        ls_link_send_datagram(link, path, (ls_bytes){reset, sizeof reset});
        return false;
    }
    if (type == LS_PACKET_PROOF)
        return take_proof(link, connection, ls_read_bytes(&in, in.left));
    /* One that has overtaken the proof is sent again. */
    return connection->v2.pending || ls_packets_take(link, connection, path, datagram);
}
