#include <assert.h>
#include <sodium.h>
#include <string.h>

#include "base/memory.h"
#include "link/internal.h"

enum {
    TEND_EVERY_US = 50000,
    HANDSHAKE_US = 5000000,
    SLOW_HANDSHAKE_US = 1000000,
    CLOSING_US = 3000000,
    /* Each resend waits twice as long as the last, so after an outage the next may be far off. A
     * connection that has acknowledged nothing for this long, though it was heard for that much of
     * it, is better begun anew. */
    STUCK_US = 7000000,
    STUCK_WHILE_HEARD_US = 1500000,
    HEARD_FOR_US = 500000, /* what one message counts for, at most */

    CLIENT_BATCH = 4,
    /* A client lets more wait for a lost message: it has one connection, and it downloads. */
    SERVER_BACKLOG = 256,
    CLIENT_BACKLOG = 512,
    LEAST_BUFFER_BYTES = 256 * 1024,
    /* Linux doubles it, and charges about 830 bytes for a small datagram: nearly four frames. */
    BUFFER_BYTES_PER_CONNECTION = 1536,
};

static bool is_unsettled(ls_link_state state)
{
    return state == LS_LINK_HANDSHAKE || state == LS_LINK_CLOSING;
}

static void set_state(ls_link *link, ls_link_connection *connection, ls_link_state state)
{
    link->unsettled -= is_unsettled(connection->state);
    link->unsettled += is_unsettled(state);
    connection->state = state;
    connection->since_us = link->now_us;
}

void ls_link_free_connection(ls_link *link, ls_link_connection *connection, bool farewell)
{
    if (connection->state == LS_LINK_FREE)
        return;
    connection->protocol->close(link, connection, farewell);
    if (connection->reliable_is_open)
        link->reliable->close(link->reliable, ls_link_number_of(link, connection));
    set_state(link, connection, LS_LINK_FREE);
    sodium_memzero(connection, sizeof *connection);
}

static bool gives_way(const ls_link *link, const ls_link_connection *held, const ls_protocol *to)
{
    /* Only protocol 2 has a cookie, to show that its address is not forged. */
    bool proven = held->protocol == &ls_protocol2, newcomer_proven = to == &ls_protocol2;
    return is_unsettled(held->state) && newcomer_proven &&
           (!proven || link->now_us - held->since_us >= SLOW_HANDSHAKE_US);
}

/* The lowest that is free, which keeps ENet's hosts few and full. */
static ls_link_connection *find_place(ls_link *link, const ls_protocol *protocol)
{
    ls_link_connection *oldest = NULL;
    for (ls_link_connection *at = link->connections; at < link->connections + link->capacity;
         at++) {
        if (at->state == LS_LINK_FREE)
            return at;
        if (gives_way(link, at, protocol) && (!oldest || at->since_us < oldest->since_us))
            oldest = at;
    }
    if (oldest) {
        link->totals.handshakes_expired += oldest->state == LS_LINK_HANDSHAKE;
        ls_link_free_connection(link, oldest, false);
    }
    return oldest;
}

ls_link_connection *ls_link_begin(ls_link *link, const ls_protocol *protocol,
                                  const ls_udp_path *path)
{
    ls_link_connection *connection = find_place(link, protocol);
    if (!connection)
        return NULL;
    link->used = LS_MAX(link->used, ls_link_number_of(link, connection) + 1);
    connection->protocol = protocol;
    connection->path = *path;
    set_state(link, connection, LS_LINK_HANDSHAKE);
    return connection;
}

bool ls_link_open_reliable(ls_link *link, ls_link_connection *connection, uint32_t max_datagram)
{
    connection->reliable_is_open =
        link->reliable->open(link->reliable, ls_link_number_of(link, connection), max_datagram);
    if (connection->reliable_is_open)
        return true;
    link->totals.handshakes_refused++;
    ls_link_lose(link, connection, NULL);
    return false;
}

void ls_link_establish(ls_link *link, ls_link_connection *connection, const uint8_t *key,
                       uint32_t features)
{
    ls_remote remote = {.features = features, .source = ls_address_source(connection->path.remote)};
    memcpy(remote.key, key, LS_KEY_BYTES);
    set_state(link, connection, LS_LINK_OPEN);
    link->events->connected(link->events->context, ls_link_number_of(link, connection), &remote,
                            link->now_us);
}

void ls_link_lose(ls_link *link, ls_link_connection *connection, const char *refusal)
{
    bool awaited = connection->state == LS_LINK_OPEN ||
                   (connection->state == LS_LINK_HANDSHAKE && link->dialer);
    ls_link_free_connection(link, connection, true);
    if (awaited)
        link->events->disconnected(link->events->context, ls_link_number_of(link, connection),
                                   refusal, link->now_us);
}

void ls_link_send_datagram(ls_link *link, const ls_udp_path *path, ls_bytes datagram)
{
    assert(datagram.size <= LS_MAX_DATAGRAM);
    link->totals.datagrams_out++;
    link->totals.bytes_out += datagram.size;
    link->socket->send(link->socket, path, datagram);
}

static uint32_t unacknowledged(const ls_link *link, const ls_link_connection *connection)
{
    return link->reliable->unacknowledged(link->reliable, ls_link_number_of(link, connection));
}

void ls_link_send_reliably(ls_link *link, ls_link_connection *to, uint32_t channel,
                           ls_bytes message)
{
    if (unacknowledged(link, to) + message.size > LS_LINK_MAX_UNACKNOWLEDGED)
        to->overflowed = link->overflowed = true;
    if (to->overflowed)
        return;
    if (to->through == to->sent)
        to->progress_us = link->now_us;
    to->sent += (uint32_t)message.size;
    link->reliable->send(link->reliable, ls_link_number_of(link, to), channel, message);
}

void ls_link_give(ls_link *link, ls_link_connection *from, const ls_message *message)
{
    from->heard = true;
    if (from->state == LS_LINK_OPEN)
        link->events->message(link->events->context, ls_link_number_of(link, from), message,
                              link->now_us);
}

static void transmit(void *context, uint32_t number, ls_bytes datagram)
{
    ls_link *link = context;
    ls_link_connection *to = &link->connections[number];
    to->protocol->transmit(link, to, datagram);
}

/* The acknowledgements leave first, since a message may keep the core busy for seconds. */
static void deliver(ls_link *link)
{
    if (link->reliable->due_us == UINT64_MAX)
        return;
    ls_link_flush(link, link->now_us);
    for (ls_delivery next; link->reliable->next(link->reliable, &next);) {
        ls_link_connection *from = &link->connections[next.connection];
        from->protocol->deliver(link, from, next.channel, next.message);
    }
}

void ls_link_hear_goodbye(ls_link *link, ls_link_connection *connection)
{
    deliver(link);
    ls_link_lose(link, connection, NULL);
}

static bool is_stuck(ls_link *link, ls_link_connection *connection)
{
    uint32_t through = connection->sent - unacknowledged(link, connection);
    if (connection->heard) {
        connection->heard_for_us +=
            (uint32_t)LS_MIN(link->now_us - connection->since_us, HEARD_FOR_US);
        connection->since_us = link->now_us;
    }
    if (through != connection->through) {
        connection->progress_us = link->now_us;
        connection->heard_for_us = 0;
    }
    connection->through = through;
    connection->heard = false;
    return link->now_us - connection->progress_us >= STUCK_US &&
           connection->heard_for_us >= STUCK_WHILE_HEARD_US;
}

static void tend(ls_link *link, ls_link_connection *connection)
{
    uint64_t age_us = link->now_us - connection->since_us;
    if (connection->state == LS_LINK_OPEN) {
        if (connection->overflowed ||
            (connection->through != connection->sent && is_stuck(link, connection)))
            ls_link_lose(link, connection, NULL);
    } else if (connection->state == LS_LINK_CLOSING) {
        if (unacknowledged(link, connection) == 0 || age_us >= CLOSING_US)
            ls_link_free_connection(link, connection, true);
    } else if (connection->state == LS_LINK_HANDSHAKE && !link->dialer && age_us >= HANDSHAKE_US) {
        link->totals.handshakes_expired++;
        ls_link_free_connection(link, connection, false);
    }
}

static uint64_t tend_due_us(const ls_link *link)
{
    bool busy = link->unsettled > 0 || link->overflowed || link->reliable->due_us != UINT64_MAX;
    return busy ? link->tended_us + TEND_EVERY_US : UINT64_MAX;
}

static void take(void *context, const ls_udp_path *path, ls_bytes datagram)
{
    ls_link *link = context;
    link->totals.datagrams_in++;
    link->totals.bytes_in += datagram.size;
    bool good = datagram.size > 0 && datagram.size <= LS_MAX_DATAGRAM && path->remote.port != 0;
    if (good && link->dialer)
        good = ls_dialer_take(link, path, datagram);
    else if (good)
        good = (ls_is_protocol2(datagram) ? ls_protocol2_take : ls_protocol1_take)(link, path,
                                                                                   datagram);
    link->totals.datagrams_refused += !good;
}

/* A busy server finds every connection cold. Asked for together, they load in the time of a few. */
static void prefetch_senders(void *context, const ls_bytes *datagrams, uint32_t count)
{
    const ls_link *link = context;
    uint32_t numbers[LS_MAX_BATCH], known = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t number = ls_protocol2_sender(datagrams[i]);
        if (number >= link->used)
            continue;
        numbers[known++] = number;
        ls_prefetch(&link->connections[number], offsetof(ls_link_connection, v2.own));
    }
    if (link->events->prefetch)
        link->events->prefetch(link->events->context, numbers, known);
}

void ls_link_receive(ls_link *link, uint64_t now_us, const ls_transport_events *events)
{
    link->now_us = now_us;
    link->events = events;
    link->socket->receive(link->socket, now_us, 1024 + link->capacity, take, link);
    deliver(link);
    if (now_us >= tend_due_us(link)) {
        link->tended_us = now_us;
        link->overflowed = false;
        for (uint32_t i = 0; i < link->used; i++)
            tend(link, &link->connections[i]);
    }
    link->events = NULL;
}

void ls_link_flush(ls_link *link, uint64_t now_us)
{
    link->now_us = now_us;
    if (link->dialer)
        ls_dialer_run(link);
    link->reliable->run(link->reliable, now_us);
    link->socket->flush(link->socket, now_us);
}

uint64_t ls_link_due_us(const ls_link *link)
{
    uint64_t due_us = LS_MIN(link->socket->due_us, link->reliable->due_us);
    if (link->dialer)
        due_us = LS_MIN(due_us, ls_dialer_due_us(link));
    return LS_MIN(due_us, tend_due_us(link));
}

static void transport_connect(void *link, const ls_credentials *credentials)
{
    ls_dialer_start(link, credentials);
}

static bool transport_aim(void *link, const ls_place *place)
{
    return ls_dialer_aim(((ls_link *)link)->dialer, place);
}

static void transport_send(void *context, uint32_t number, uint32_t channel, ls_bytes message)
{
    ls_link *link = context;
    ls_link_connection *to = &link->connections[number];
    assert(to->state == LS_LINK_OPEN && message.size <= LS_MAX_MESSAGE);
    to->protocol->send(link, to, channel, message);
}

static uint32_t transport_unacknowledged(void *context, uint32_t number)
{
    ls_link *link = context;
    return unacknowledged(link, &link->connections[number]);
}

static void transport_disconnect(void *context, uint32_t number)
{
    ls_link *link = context;
    ls_link_connection *connection = &link->connections[number];
    if (connection->state == LS_LINK_OPEN)
        set_state(link, connection, LS_LINK_CLOSING);
    else if (connection->state == LS_LINK_HANDSHAKE)
        ls_link_free_connection(link, connection, false);
}

ls_transport ls_link_transport(ls_link *link)
{
    return (ls_transport){link->dialer ? transport_connect : NULL,
                          transport_send,
                          transport_unacknowledged,
                          transport_disconnect,
                          link,
                          link->dialer ? transport_aim : NULL};
}

static ls_link *assemble(ls_socket *socket, ls_reliable *reliable, uint32_t capacity)
{
    ls_link *link = ls_alloc(1, sizeof *link);
    link->socket = socket;
    link->reliable = reliable;
    reliable->transmit = transmit;
    reliable->context = link;
    link->capacity = capacity;
    link->connections = ls_alloc(capacity, sizeof *link->connections);
    return link;
}

ls_link *ls_link_listen_on(ls_socket *socket, ls_reliable *reliable, uint32_t capacity,
                           const ls_identity *identity)
{
    ls_link *link = assemble(socket, reliable, capacity);
    socket->preview = prefetch_senders;
    link->listener1 = ls_protocol1_listen(identity);
    link->listener2 = ls_protocol2_listen(identity);
    return link;
}

ls_link *ls_link_dial_on(ls_socket *socket, ls_reliable *reliable, const ls_addresses *server)
{
    ls_link *link = assemble(socket, reliable, 1);
    link->dialer = ls_dialer_create(server);
    return link;
}

static char *grow_buffers(ls_socket *socket, uint32_t capacity)
{
    int wanted = (int)capacity * BUFFER_BYTES_PER_CONNECTION;
    int granted = ls_udp_grow_buffers(socket, LS_MAX(wanted, LEAST_BUFFER_BYTES));
    if (granted >= wanted)
        return NULL;
    ls_error warning;
    ls_error_set(&warning,
                 "the kernel grants a UDP buffer of %d bytes, and %u players need %d; inputs may "
                 "be lost in a stall: raise net.core.rmem_max and net.core.wmem_max",
                 granted, capacity, wanted);
    return ls_strdup(warning.text);
}

/* Closes `socket` if it fails. Takes NULL. */
static ls_reliable *tunnel_beside(ls_socket *socket, uint32_t capacity, uint32_t backlog,
                                  ls_error *error)
{
    ls_reliable *tunnel = socket ? ls_tunnel_open(capacity, backlog, error) : NULL;
    if (socket && !tunnel)
        socket->close(socket);
    return tunnel;
}

ls_link *ls_link_listen(ls_address address, uint32_t capacity, const ls_identity *identity,
                        ls_error *error)
{
    if (capacity < 1 || capacity > LS_LINK_MAX_CONNECTIONS) {
        ls_error_set(error, "one port holds 1 to %d connections, not %u", LS_LINK_MAX_CONNECTIONS,
                     capacity);
        return NULL;
    }
    ls_socket *socket = ls_udp_open(address, LS_MAX_BATCH, error);
    ls_reliable *tunnel = tunnel_beside(socket, capacity, SERVER_BACKLOG, error);
    if (!tunnel)
        return NULL;
    ls_link *link = ls_link_listen_on(socket, tunnel, capacity, identity);
    link->warning = grow_buffers(socket, capacity);
    return link;
}

/* One socket for all of `server`, from which it drops IPv6 if this machine has none. It is bound to
 * no address that could go away, and to no more than loopback if that is enough. */
static ls_socket *open_client_socket(ls_addresses *server, ls_error *error)
{
    ls_addresses ipv4 = {0};
    bool loopback = true;
    for (ls_address *at = server->at; at < server->at + server->count; at++) {
        *at = ls_address_reachable(*at);
        loopback &= ls_address_is_loopback(*at);
        if (ls_address_is_ipv4(*at))
            ipv4.at[ipv4.count++] = *at;
    }
    if (ipv4.count < server->count) {
        ls_address any = {0};
        ls_socket *socket = ls_udp_open(
            loopback && ipv4.count == 0 ? ls_address_reachable(any) : any, CLIENT_BATCH, error);
        if (socket || ipv4.count == 0)
            return socket;
    }
    *server = ipv4;
    ls_address any = {ls_ipv4(0, 0, 0, 0)};
    return ls_udp_open(loopback ? ls_address_reachable(any) : any, CLIENT_BATCH, error);
}

ls_link *ls_link_dial(const ls_addresses *server, const ls_impairment *impairment, ls_error *error)
{
    ls_addresses usable = *server;
    ls_socket *socket = open_client_socket(&usable, error);
    ls_reliable *tunnel = tunnel_beside(socket, 1, CLIENT_BACKLOG, error);
    if (!tunnel)
        return NULL;
    ls_udp_grow_buffers(socket, LEAST_BUFFER_BYTES);
    return ls_link_dial_on(impairment ? ls_socket_impair(socket, impairment) : socket, tunnel,
                           &usable);
}

void ls_link_close(ls_link *link)
{
    if (!link)
        return;
    link->reliable->run(link->reliable, link->now_us);
    for (uint32_t i = 0; i < link->used; i++)
        ls_link_free_connection(link, &link->connections[i], true);
    link->reliable->destroy(link->reliable);
    link->socket->close(link->socket);
    ls_protocol1_stop(link->listener1);
    ls_protocol2_stop(link->listener2);
    ls_dialer_destroy(link->dialer);
    free(link->connections);
    free(link->warning);
    free(link);
}

intptr_t ls_link_descriptor(const ls_link *link)
{
    return link->socket->descriptor;
}

ls_address ls_link_bound_address(const ls_link *link)
{
    return link->socket->address;
}

const char *ls_link_warning(const ls_link *link)
{
    return link->warning;
}

ls_link_totals ls_link_totals_of(const ls_link *link)
{
    ls_link_totals totals = link->totals;
    totals.send_errors = link->socket->send_errors;
    return totals;
}
