#include <sodium.h>
#include <string.h>

#include "base/memory.h"
#include "lobby/internal.h"

enum {
    MAX_HANDSHAKES = 1024,
    MAX_HANDSHAKES_PER_SOURCE = 32,
    HANDSHAKE_LIMIT_MS = 5000,
    QUEUE_SILENCE_MS = 5000,

    /* Opening a first message costs a key exchange and a signature check, over 0.1 ms together.
     * Taking a few at a time keeps any number of them from delaying a frame. */
    JOINS_AT_A_TIME = 8,
    VERIFY_INTERVAL_US = 2000,

    /* Datagrams and control messages. Bulk is only taken when it was asked for. */
    MESSAGES_PER_SECOND = 250,
    MESSAGE_BURST = 1000,
};

static bool is_shaking_hands(const ls_connection *connection)
{
    return ls_netchan_is_open(&connection->session.netchan) &&
           connection->state < LS_CONNECTION_QUEUED;
}

void ls_connection_set_state(ls_lobby *lobby, ls_connection *connection, ls_connection_state state)
{
    if (is_shaking_hands(connection) && state >= LS_CONNECTION_QUEUED)
        lobby->handshakes--;
    if (ls_connection_is(connection, LS_CONNECTION_QUEUED))
        ls_queue_remove(lobby->queue, connection->session.netchan.connection);
    connection->state = state;
    ls_buffer_free(&connection->sealed_join);
}

void ls_connection_refuse(ls_lobby *lobby, ls_connection *connection, ls_reason reason,
                          const char *text)
{
    ls_connection_set_state(lobby, connection, LS_CONNECTION_IN_ROOM);
    ls_session_dismiss(&connection->session, &lobby->services, reason, text);
}

void ls_lobby_disconnected(ls_lobby *lobby, uint32_t id)
{
    ls_connection *connection = &lobby->connections[id];
    ls_connection_set_state(lobby, connection, LS_CONNECTION_IN_ROOM);
    ls_session_lose(&connection->session);
}

static uint32_t handshakes_from(const ls_lobby *lobby, uint32_t source)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < lobby->settings.connections; i++)
        count += lobby->connections[i].source == source && is_shaking_hands(&lobby->connections[i]);
    return count;
}

void ls_lobby_connected(ls_lobby *lobby, uint32_t id, uint32_t source)
{
    ls_connection *connection = &lobby->connections[id];
    *connection = (ls_connection){.state = LS_CONNECTION_GREETING, .source = source};
    ls_netchan_open(&connection->session.netchan, &lobby->host.transport, id);
    if (++lobby->handshakes > MAX_HANDSHAKES ||
        (source != 0 && handshakes_from(lobby, source) > MAX_HANDSHAKES_PER_SOURCE))
        ls_connection_refuse(lobby, connection, LS_REASON_BUSY, NULL);
}

static ls_greeting own_greeting(const ls_lobby *lobby, const ls_connection *connection)
{
    ls_greeting greeting;
    memcpy(greeting.public_key, lobby->settings.identity.public_key, LS_KEY_BYTES);
    memcpy(greeting.nonce, connection->own_nonce, LS_NONCE_BYTES);
    return greeting;
}

static bool greet(ls_lobby *lobby, ls_connection *connection, ls_bytes message)
{
    ls_reader in = ls_reader_of(message);
    uint32_t protocol;
    if (ls_read_u8(&in) != LS_MESSAGE_GREETING)
        return false;
    if (!ls_greeting_read(&in, &protocol, &connection->greeting)) {
        if (in.failed || protocol == LS_PROTOCOL)
            return false;
        ls_error why;
        ls_error_set(&why, "the client speaks protocol %u, and the server protocol %d", protocol,
                     LS_PROTOCOL);
        ls_connection_refuse(lobby, connection, LS_REASON_VERSION, why.text);
        return true;
    }

    randombytes_buf(connection->own_nonce, LS_NONCE_BYTES);
    ls_greeting greeting = own_greeting(lobby, connection);
    uint8_t storage[LS_MAX_MESSAGE];
    ls_buffer out = ls_buffer_over(storage, sizeof storage);
    ls_greeting_write(&out, &greeting);
    ls_netchan_send(&connection->session.netchan, LS_LINK_CONTROL, ls_buffer_bytes(&out));
    ls_connection_set_state(lobby, connection, LS_CONNECTION_JOINING);
    return true;
}

static void hold_join(ls_lobby *lobby, ls_connection *connection, ls_bytes sealed, uint64_t now_us)
{
    ls_connection_set_state(lobby, connection, LS_CONNECTION_VERIFYING);
    ls_write(&connection->sealed_join, sealed.data, sealed.size);
    lobby->verify_due_us = LS_MIN(lobby->verify_due_us, now_us + VERIFY_INTERVAL_US);
}

static void verify_join(ls_lobby *lobby, ls_connection *connection, uint64_t now_us)
{
    ls_netchan *netchan = &connection->session.netchan;
    ls_greeting greeting = own_greeting(lobby, connection);
    netchan->encrypted = ls_cipher_start(&netchan->cipher, LS_END_SERVER, &lobby->settings.identity,
                                         &connection->greeting, &greeting);
    ls_inbox inbox;
    if (!netchan->encrypted ||
        ls_netchan_receive(netchan, LS_LINK_CONTROL, ls_buffer_bytes(&connection->sealed_join),
                           &inbox) != LS_ARRIVAL_MESSAGE) {
        ls_connection_refuse(lobby, connection, LS_REASON_TAMPERED, NULL);
        return;
    }
    ls_reader in = ls_reader_of(inbox.message);
    ls_join join;
    if (ls_read_u8(&in) == LS_MESSAGE_JOIN && ls_join_read(&in, &join))
        ls_admit(lobby, connection, &join, now_us);
    else
        ls_connection_refuse(lobby, connection, LS_REASON_MALFORMED, NULL);
}

void ls_handshakes_verify(ls_lobby *lobby, uint64_t now_us)
{
    uint32_t answered = 0;
    for (uint32_t i = 0; i < lobby->settings.connections && answered < JOINS_AT_A_TIME; i++) {
        ls_connection *connection = &lobby->connections[lobby->next_to_verify];
        lobby->next_to_verify = (lobby->next_to_verify + 1) % lobby->settings.connections;
        if (ls_connection_is(connection, LS_CONNECTION_VERIFYING)) {
            verify_join(lobby, connection, now_us);
            answered++;
        }
    }
    lobby->verify_due_us = answered == JOINS_AT_A_TIME ? now_us + VERIFY_INTERVAL_US : UINT64_MAX;
}

/* One who waits has nothing to say but that they are still there, or are going. */
static bool hear_in_queue(ls_lobby *lobby, ls_connection *connection, uint32_t channel,
                          ls_bytes message)
{
    connection->quiet_sweeps = 0;
    if (channel == LS_LINK_FRAMES && message.size == 0) {
        ls_netchan_send(&connection->session.netchan, channel, message);
        return true;
    }
    if (channel != LS_LINK_CONTROL || message.size != 1 || message.data[0] != LS_MESSAGE_GOODBYE)
        return false;
    ls_connection_set_state(lobby, connection, LS_CONNECTION_IN_ROOM);
    ls_netchan_close(&connection->session.netchan);
    return true;
}

/* False if the message is malformed, or out of turn. */
static bool hear(ls_lobby *lobby, ls_connection *connection, uint32_t channel, ls_bytes message,
                 uint64_t now_us)
{
    switch (connection->state) {
    case LS_CONNECTION_IN_ROOM:
        return ls_session_receive(&connection->session, channel, message, now_us);
    case LS_CONNECTION_QUEUED:
        return hear_in_queue(lobby, connection, channel, message);
    case LS_CONNECTION_GREETING:
        return greet(lobby, connection, message);
    case LS_CONNECTION_JOINING:
        hold_join(lobby, connection, message, now_us);
        return true;
    default:
        return false;
    }
}

void ls_lobby_receive(ls_lobby *lobby, uint32_t id, uint32_t channel, ls_bytes message,
                      uint64_t now_us)
{
    ls_connection *connection = &lobby->connections[id];
    if (!ls_netchan_is_open(&connection->session.netchan))
        return;
    if (channel != LS_LINK_BULK &&
        !ls_rate_take(&connection->messages, now_us, MESSAGES_PER_SECOND, MESSAGE_BURST)) {
        ls_session_count_flood(&connection->session);
        ls_connection_refuse(lobby, connection, LS_REASON_FLOOD, NULL);
        return;
    }

    /* An overtaken datagram says nothing that the one which overtook it did not. */
    ls_inbox inbox;
    ls_arrival arrival = ls_netchan_receive(&connection->session.netchan, channel, message, &inbox);
    if (arrival == LS_ARRIVAL_TAMPERED)
        ls_connection_refuse(lobby, connection, LS_REASON_TAMPERED, NULL);
    else if (arrival == LS_ARRIVAL_MALFORMED ||
             (arrival == LS_ARRIVAL_MESSAGE &&
              !hear(lobby, connection, channel, inbox.message, now_us)))
        ls_connection_refuse(lobby, connection, LS_REASON_MALFORMED, NULL);
    if (channel == LS_LINK_BULK)
        ls_buffer_free(&inbox.whole);
}

void ls_handshakes_sweep(ls_lobby *lobby)
{
    if (lobby->handshakes == 0 && ls_queue_count(lobby->queue) == 0)
        return;
    for (uint32_t i = 0; i < lobby->settings.connections; i++) {
        ls_connection *connection = &lobby->connections[i];
        if (!ls_netchan_is_open(&connection->session.netchan) ||
            connection->state == LS_CONNECTION_IN_ROOM)
            continue;
        uint32_t limit_ms = is_shaking_hands(connection) ? HANDSHAKE_LIMIT_MS : QUEUE_SILENCE_MS;
        if (++connection->quiet_sweeps * LS_SWEEP_MS > limit_ms)
            ls_connection_refuse(lobby, connection, LS_REASON_TIMEOUT, NULL);
    }
}
