#include "base/memory.h"
#include "lobby/internal.h"

enum {
    MAX_HANDSHAKES = 1024,
    MAX_HANDSHAKES_PER_SOURCE = 32,
    HANDSHAKE_LIMIT_MS = 5000,
    QUEUE_SILENCE_MS = 5000,

    /* A JOIN costs a signature check, and a search for its seat. Taking a few at a time keeps any
     * number of them from delaying a frame. */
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
    ls_buffer_free(&connection->join);
    if (state != LS_CONNECTION_IN_ROOM)
        return;
    ls_buffer_free(&connection->ticket);
    free((void *)connection->player.data);
    connection->player.data = NULL;
}

void ls_connection_refuse(ls_lobby *lobby, ls_connection *connection, ls_reason reason,
                          const char *text)
{
    ls_connection_set_state(lobby, connection, LS_CONNECTION_IN_ROOM);
    ls_session_dismiss(&connection->session, &lobby->services, reason, text);
}

void ls_connection_lose(ls_lobby *lobby, ls_connection *connection)
{
    ls_connection_set_state(lobby, connection, LS_CONNECTION_IN_ROOM);
    ls_session_lose(&connection->session);
}

static void on_disconnected(void *context, uint32_t id, const char *refusal, uint64_t now_us)
{
    (void)refusal, (void)now_us;
    ls_lobby *lobby = context;
    ls_connection_lose(lobby, &lobby->connections[id]);
}

static uint32_t handshakes_from(const ls_lobby *lobby, uint64_t source)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < lobby->settings.connections; i++)
        count += lobby->connections[i].remote.source == source &&
                 is_shaking_hands(&lobby->connections[i]);
    return count;
}

static void on_connected(void *context, uint32_t id, const ls_remote *remote, uint64_t now_us)
{
    (void)now_us;
    ls_lobby *lobby = context;
    ls_connection *connection = &lobby->connections[id];
    *connection = (ls_connection){.state = LS_CONNECTION_JOINING, .remote = *remote};
    ls_netchan_open(&connection->session.netchan, &lobby->host.transport, id, remote->features);
    if (++lobby->handshakes > MAX_HANDSHAKES ||
        (remote->source != 0 && handshakes_from(lobby, remote->source) > MAX_HANDSHAKES_PER_SOURCE))
        ls_connection_refuse(lobby, connection, LS_REASON_BUSY, NULL);
}

static void hold_join(ls_lobby *lobby, ls_connection *connection, ls_bytes join, uint64_t now_us)
{
    ls_connection_set_state(lobby, connection, LS_CONNECTION_VERIFYING);
    ls_write(&connection->join, join.data, join.size);
    lobby->verify_due_us = LS_MIN(lobby->verify_due_us, now_us + VERIFY_INTERVAL_US);
}

static void verify_join(ls_lobby *lobby, ls_connection *connection, uint64_t now_us)
{
    /* Taken from the connection, which frees what it holds when it moves on. */
    ls_buffer message = connection->join, ticket = connection->ticket;
    size_t ticket_start = ticket.size;
    connection->join = connection->ticket = (ls_buffer){0};
    ls_reader in = ls_reader_of(ls_buffer_bytes(&message));
    ls_join join;
    if (ls_read_u8(&in) == LS_MESSAGE_JOIN && ls_join_read(&in, &join)) {
        ls_write(&ticket, join.ticket.data, join.ticket.size);
        join.ticket = ls_buffer_bytes(&ticket);
        ls_admit(lobby, connection, &join, now_us);
    } else {
        ls_connection_refuse(lobby, connection, LS_REASON_MALFORMED, NULL);
    }
    if (ls_connection_is(connection, LS_CONNECTION_LOCATING)) { /* to be verified again */
        connection->join = message;
        connection->ticket = ticket;
        connection->ticket.size = ticket_start;
        return;
    }
    ls_buffer_free(&ticket);
    ls_buffer_free(&message);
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
    if (channel == LS_CHANNEL_FRAMES && message.size == 0) {
        ls_netchan_send(&connection->session.netchan, channel, message);
        return true;
    }
    if (channel != LS_CHANNEL_CONTROL || message.data[0] != LS_MESSAGE_GOODBYE)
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
    default:
        if (channel == LS_CHANNEL_FRAMES)
            return message.size == 0;
        if (connection->state != LS_CONNECTION_JOINING)
            return false;
        if (message.data[0] == LS_MESSAGE_TICKET && connection->ticket.size == 0)
            ls_write(&connection->ticket, message.data + 1, message.size - 1);
        else
            hold_join(lobby, connection, message, now_us);
        return true;
    }
}

static void on_message(void *context, uint32_t id, const ls_message *message, uint64_t now_us)
{
    ls_lobby *lobby = context;
    ls_connection *connection = &lobby->connections[id];
    if (message->channel != LS_CHANNEL_BULK &&
        !ls_rate_take(&connection->messages, now_us, MESSAGES_PER_SECOND, MESSAGE_BURST)) {
        ls_session_count_flood(&connection->session);
        ls_connection_refuse(lobby, connection, LS_REASON_FLOOD, NULL);
        return;
    }
    if (message->overtaken) {
        if (connection->state == LS_CONNECTION_IN_ROOM &&
            !ls_session_receive_overtaken(&connection->session, message->bytes, now_us))
            ls_connection_refuse(lobby, connection, LS_REASON_MALFORMED, NULL);
        return;
    }

    ls_inbox inbox;
    ls_arrival arrival = ls_netchan_receive(&connection->session.netchan, message, &inbox);
    if (arrival != LS_ARRIVAL_NOTHING &&
        (arrival != LS_ARRIVAL_MESSAGE ||
         !hear(lobby, connection, message->channel, inbox.message, now_us)))
        ls_connection_refuse(lobby, connection, LS_REASON_MALFORMED, NULL);
    ls_buffer_free(&inbox.whole);
}

/* Each pass follows a pointer that the one before has asked for. */
static void prefetch(void *context, const uint32_t *ids, uint32_t count)
{
    const ls_connection *connections = ((const ls_lobby *)context)->connections;
    for (uint32_t i = 0; i < count; i++)
        ls_prefetch(&connections[ids[i]], offsetof(ls_connection, session.netchan.pacer));
    for (uint32_t i = 0; i < count; i++)
        ls_session_prefetch_seat(&connections[ids[i]].session);
    for (uint32_t i = 0; i < count; i++)
        ls_session_prefetch_inputs(&connections[ids[i]].session);
}

ls_transport_events ls_lobby_events(ls_lobby *lobby)
{
    return (ls_transport_events){on_connected, on_message, on_disconnected, lobby, prefetch};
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
