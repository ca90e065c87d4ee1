/* The client's side of the handshake, and its choice among the server's addresses. */
#include <sodium.h>
#include <string.h>

#include "base/memory.h"
#include "link/internal.h"

enum {
    FIRST_RETRY_US = 200000,
    LAST_RETRY_US = 1000000,
    /* A server that has ignored this many hellos is asked whether it is an old one. */
    HELLOS_BEFORE_ASKING = 4,
    /* A session that hears nothing for this long goes on at the server's next address. */
    NEXT_ADDRESS_US = 1000000,
};

struct ls_dialer {
    ls_addresses first_server, server;
    uint32_t current;
    uint64_t moved_us; /* to that address */

    ls_credentials credentials;
    ls_noise noise;
    ls_buffer unanswered; /* the hello, and then the proof; empty once the server is heard */
    uint32_t tries;
    uint64_t retry_us;
    bool has_cookie;
    uint8_t reset_token[LS_RESET_TOKEN_BYTES];
};

ls_dialer *ls_dialer_create(const ls_addresses *server)
{
    ls_dialer *dialer = ls_alloc(1, sizeof *dialer);
    dialer->first_server = dialer->server = *server;
    return dialer;
}

void ls_dialer_destroy(ls_dialer *dialer)
{
    if (!dialer)
        return;
    ls_buffer_free(&dialer->unanswered);
    sodium_memzero(dialer, sizeof *dialer);
    free(dialer);
}

bool ls_dialer_aim(ls_dialer *dialer, const ls_place *place)
{
    ls_addresses server = dialer->first_server;
    if (place && !ls_addresses_resolve(place->address, 0, &server, &(ls_error){0}))
        return false;
    for (uint32_t i = 0; i < server.count; i++)
        server.at[i] = ls_address_reachable(server.at[i]);
    dialer->server = server;
    dialer->current = 0;
    return true;
}

static void use_address(ls_link *link, uint32_t number)
{
    ls_dialer *dialer = link->dialer;
    dialer->current = number % dialer->server.count;
    dialer->moved_us = link->now_us;
    link->connections->path = (ls_udp_path){dialer->server.at[dialer->current]};
}

/* Turns to `from`, if it is one of the server's addresses. */
static bool follow(ls_link *link, const ls_address *from)
{
    const ls_addresses *server = &link->dialer->server;
    for (uint32_t i = 0; i < server->count; i++) {
        if (ls_address_equal(from, &server->at[i])) {
            use_address(link, i);
            return true;
        }
    }
    return false;
}

static void send_afresh(ls_dialer *dialer)
{
    dialer->tries = 0;
    dialer->retry_us = 0;
}

void ls_dialer_start(ls_link *link, const ls_credentials *credentials)
{
    ls_dialer *dialer = link->dialer;
    ls_link_free_connection(link, link->connections, true);
    ls_link_begin(link, &ls_protocol2, &(ls_udp_path){dialer->server.at[dialer->current]});
    dialer->credentials = *credentials;
    dialer->has_cookie = false;
    ls_buffer_clear(&dialer->unanswered);
    ls_write_u8(&dialer->unanswered, LS_PACKET_HELLO);
    ls_write(&dialer->unanswered, (const uint8_t[LS_COOKIE_BYTES]){0}, LS_COOKIE_BYTES);
    ls_handshake_greet(&dialer->noise, &credentials->identity, &dialer->unanswered);
    send_afresh(dialer);
}

uint64_t ls_dialer_due_us(const ls_link *link)
{
    bool waits = link->connections->state != LS_LINK_FREE && link->dialer->unanswered.size > 0;
    return waits ? link->dialer->retry_us : UINT64_MAX;
}

static void retry(ls_link *link)
{
    ls_dialer *dialer = link->dialer;
    const ls_link_connection *connection = link->connections;
    if (connection->state == LS_LINK_HANDSHAKE && dialer->tries > 0)
        use_address(link, dialer->current + 1);
    ls_link_send_datagram(link, &connection->path, ls_buffer_bytes(&dialer->unanswered));
    if (!dialer->has_cookie && dialer->tries >= HELLOS_BEFORE_ASKING)
        ls_protocol1_ask(link, &connection->path, dialer->noise.ephemeral.public_key);

    /* Every address gets a quick try before the waits grow. Those who were turned away together
     * should not all come back together. */
    uint32_t rounds = dialer->tries++ / dialer->server.count;
    uint32_t wait_us = LS_MIN(FIRST_RETRY_US * (2 + LS_MIN(rounds, 8)) / 2, LAST_RETRY_US);
    dialer->retry_us = link->now_us + wait_us / 2 + randombytes_uniform(wait_us);
}

void ls_dialer_run(ls_link *link)
{
    const ls_dialer *dialer = link->dialer;
    const ls_link_connection *connection = link->connections;
    if (link->now_us >= ls_dialer_due_us(link))
        retry(link);
    if (connection->state == LS_LINK_OPEN &&
        link->now_us - LS_MAX(connection->v2.heard_us, dialer->moved_us) >= NEXT_ADDRESS_US)
        use_address(link, dialer->current + 1);
}

static bool take_cookie(ls_link *link, const ls_udp_path *path, ls_reader *in)
{
    ls_dialer *dialer = link->dialer;
    ls_bytes echo = ls_read_bytes(in, LS_COOKIE_BYTES), cookie = ls_read_bytes(in, LS_COOKIE_BYTES);
    if (in->failed || memcmp(echo.data, dialer->noise.ephemeral.public_key, echo.size) != 0 ||
        !follow(link, &path->remote))
        return false;
    uint8_t *sent = dialer->unanswered.data + 1;
    if (memcmp(sent, cookie.data, cookie.size) != 0)
        send_afresh(dialer);
    memcpy(sent, cookie.data, cookie.size);
    dialer->has_cookie = true;
    return true;
}

static bool take_answer(ls_link *link, const ls_udp_path *path, ls_bytes answer)
{
    ls_dialer *dialer = link->dialer;
    ls_link_connection *connection = link->connections;
    ls_terms terms;
    if (!ls_handshake_hear_answer(&dialer->noise, answer, &terms))
        return false;
    follow(link, &path->remote);
    connection->v2.session_id = terms.session_id;
    memcpy(dialer->reset_token, terms.reset_token, LS_RESET_TOKEN_BYTES);

    ls_error refusal;
    ls_buffer_clear(&dialer->unanswered);
    ls_write_u8(&dialer->unanswered, LS_PACKET_PROOF);
    ls_write_session_id(&dialer->unanswered, terms.session_id);
    if (ls_handshake_prove(&dialer->noise, &dialer->credentials, &terms, &dialer->unanswered,
                           &refusal)) {
        send_afresh(dialer);
        ls_dialer_run(link);
        ls_packets_start(link, connection, &dialer->noise, terms.features);
    } else {
        ls_link_lose(link, connection, refusal.text);
    }
    sodium_memzero(&dialer->noise, sizeof dialer->noise);
    return true;
}

static bool take_in_handshake(ls_link *link, const ls_udp_path *path, ls_bytes datagram)
{
    ls_dialer *dialer = link->dialer;
    ls_reader in = ls_reader_of(datagram);
    uint8_t type = ls_read_u8(&in);
    if (type == LS_PACKET_COOKIE)
        return take_cookie(link, path, &in);
    if (type == LS_PACKET_ANSWER)
        return dialer->has_cookie && take_answer(link, path, ls_read_bytes(&in, in.left));
    if (dialer->has_cookie || !ls_protocol1_answers(datagram, dialer->noise.ephemeral.public_key))
        return false;
    ls_link_lose(link, link->connections,
                 "the server is too old: it speaks protocol 1, and the client protocol 2");
    return true;
}

bool ls_dialer_take(ls_link *link, const ls_udp_path *path, ls_bytes datagram)
{
    ls_dialer *dialer = link->dialer;
    ls_link_connection *connection = link->connections;
    if (connection->state == LS_LINK_FREE)
        return false;
    if (connection->state == LS_LINK_HANDSHAKE)
        return take_in_handshake(link, path, datagram);

    ls_reader in = ls_reader_of(datagram);
    uint8_t type = ls_read_u8(&in);
    if (type == LS_PACKET_RESET) {
        if (in.left < LS_RESET_TOKEN_BYTES ||
            sodium_memcmp(in.at, dialer->reset_token, LS_RESET_TOKEN_BYTES) != 0)
            return false;
        ls_link_hear_goodbye(link, connection);
        return true;
    }
    if ((type != LS_PACKET_FRAMES && type != LS_PACKET_LINK) ||
        ls_read_session_id(&in) != connection->v2.session_id)
        return false;
    uint64_t opened = connection->v2.frames.window.count + connection->v2.own.window.count;
    bool good = ls_packets_take(link, connection, path, datagram);
    if (connection->v2.frames.window.count + connection->v2.own.window.count > opened) {
        ls_buffer_clear(&dialer->unanswered);
        follow(link, &path->remote);
    }
    return good;
}
