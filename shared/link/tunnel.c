/* Stock ENet insists on a socket of its own, and knows only IPv4 and one address for a peer. So it
 * gets a private one on loopback, and every peer of it is the same socket of ours, the hub:
 *
 *     link --take--> hub --loopback--> ENet host --next--> link
 *     link <-transmit-- hub <-loopback-- ENet host <--send-- link
 *
 * Each connection is one that ENet makes to the hub. The hub accepts it on the spot, and tells ENet
 * to put the connection's number in every datagram. The other end has done the same with its own
 * ENet, so the two are in step without a round trip.
 *
 * ENet sweeps all the peers of a host whenever it runs, and writes to all of them when one comes or
 * goes. So there are many small hosts, and only those with work are run. */
#include "base/memory.h"
#include "link/enet_wire.h"
#include "link/reliable.h"
#include "link/socket.h"
#include "link/system.h"
#include "wire/transport.h"

enum {
    PEERS_PER_HOST = 32,
    CONTROL_BACKLOG = 64,
    RESEND_CHECK_US = 10000,
    /* A host is run after this many datagrams either way, so that no socket's buffer overflows. */
    MAX_PENDING = 48,
    HUB_BUFFER_BYTES = 4 << 20,
    /* Loopback delivers at once on Linux, and within moments elsewhere. */
    MAX_CONNECT_WAIT_MS = 20,
};

typedef struct host {
    ENetHost *enet; /* made when first needed */
    ls_udp_path path;
    uint32_t pending; /* datagrams and messages given to it since it last ran */
    uint32_t unacknowledged;
    bool unsettled; /* it ran lately, and loopback may still have had something on its way */
} host;

typedef struct peer {
    ENetPeer *enet; /* NULL while closed */
    host *host;
    bool connected;
    uint32_t generation; /* tells this connection from earlier ones of its number */
    uint32_t max_datagram;
    ls_enet_target inward; /* how its host knows it */
    uint32_t unacknowledged;
    uint16_t received[LS_CHANNELS];
} peer;

typedef struct arrival {
    uint32_t connection, generation, channel;
    ENetPacket *packet;
} arrival;

typedef struct tunnel {
    ls_reliable reliable;
    ls_socket *hub;
    uint32_t capacity, backlog;
    peer *peers;
    host *hosts;
    uint32_t host_count;
    uint64_t check_us; /* when next to let the busy hosts resend */

    arrival *arrivals;
    size_t arrival_count, arrival_capacity, given;
} tunnel;

static tunnel *tunnel_of(const ls_reliable *reliable)
{
    return LS_OWNER(reliable, tunnel, reliable);
}

static void accept_connection(tunnel *self, const ls_udp_path *path,
                              const ENetProtocolConnect *request)
{
    uint32_t connection = ENET_NET_TO_HOST_32(request->data);
    peer *asker = connection < self->capacity ? &self->peers[connection] : NULL;
    if (!asker || !asker->enet || !ls_address_equal(&path->remote, &asker->host->path.remote))
        return;
    asker->inward =
        ls_enet_target_of(ENET_NET_TO_HOST_16(request->outgoingPeerID), asker->generation);
    uint8_t storage[LS_MAX_DATAGRAM];
    ls_buffer out = ls_buffer_over(storage, sizeof storage);
    ls_enet_write_acceptance(&out, request, ls_enet_target_of(connection, asker->generation),
                             asker->max_datagram);
    self->hub->send(self->hub, path, ls_buffer_bytes(&out));
}

static void take_from_host(void *context, const ls_udp_path *path, ls_bytes datagram)
{
    tunnel *self = context;
    ls_reader in = ls_reader_of(datagram);
    ls_enet_target target = ls_enet_read_header(&in).target;
    uint32_t connection = ls_enet_peer_of(target);
    if (connection >= self->capacity) {
        ls_enet_command command;
        if (ls_enet_read_command(&in, &command) && command.kind == ENET_PROTOCOL_COMMAND_CONNECT)
            accept_connection(self, path, &command.fields.connect);
        return;
    }
    const peer *sender = &self->peers[connection];
    if (!sender->connected || target != ls_enet_target_of(connection, sender->generation) ||
        !ls_address_equal(&path->remote, &sender->host->path.remote))
        return;
    uint8_t storage[LS_MAX_DATAGRAM];
    ls_buffer out = ls_buffer_over(storage, sizeof storage);
    ls_enet_retarget(&out, datagram, 0);
    self->reliable.transmit(self->reliable.context, connection, ls_buffer_bytes(&out));
}

static void take_event(tunnel *self, const ENetEvent *event)
{
    peer *from = event->peer->data;
    if (event->type == ENET_EVENT_TYPE_CONNECT) {
        from->connected = true;
    } else if (event->type == ENET_EVENT_TYPE_DISCONNECT) {
        from->enet = NULL; /* it has no time limit, so this is a refused acceptance */
        from->connected = false;
    } else {
        from->received[event->channelID]++;
        self->arrivals = ls_grow(self->arrivals, &self->arrival_capacity, self->arrival_count + 1,
                                 sizeof *self->arrivals);
        self->arrivals[self->arrival_count++] = (arrival){
            (uint32_t)(from - self->peers), from->generation, event->channelID, event->packet};
    }
}

static void run_host(tunnel *self, host *which, uint32_t wait_ms)
{
    self->hub->flush(self->hub, 0);
    for (ENetEvent event; enet_host_service(which->enet, &event, wait_ms) > 0; wait_ms = 0)
        take_event(self, &event);
    self->hub->receive(self->hub, 0, UINT16_MAX, take_from_host, self);
    which->unsettled = which->pending > 0;
    which->pending = 0;
}

static void add_work(tunnel *self, host *which)
{
    self->reliable.due_us = 0;
    if (++which->pending == MAX_PENDING)
        run_host(self, which, 0);
}

static void tunnel_run(ls_reliable *reliable, uint64_t now_us)
{
    tunnel *self = tunnel_of(reliable);
    if (now_us < reliable->due_us)
        return;
    bool checks = now_us >= self->check_us, busy = false;
    if (checks)
        self->check_us = now_us + RESEND_CHECK_US;
    for (host *which = self->hosts; which < self->hosts + self->host_count; which++) {
        if (which->pending > 0 || (checks && (which->unacknowledged > 0 || which->unsettled)))
            run_host(self, which, 0);
        busy |= which->unacknowledged > 0 || which->unsettled;
    }
    reliable->due_us = busy || self->arrival_count > 0 ? self->check_us : UINT64_MAX;
}

static bool start_host(const tunnel *self, host *which)
{
    ENetAddress local = {0};
    enet_address_set_host_ip(&local, "127.0.0.1");
    which->enet = enet_host_create(&local, LS_MIN(self->capacity, (uint32_t)PEERS_PER_HOST),
                                   LS_CHANNELS, 0, 0);
    if (!which->enet)
        return false;
    which->enet->duplicatePeers = 0; /* so it accepts no one: it only connects */
    ls_close_on_exec((intptr_t)which->enet->socket);
    which->path.remote = (ls_address){ls_ipv4(127, 0, 0, 1), which->enet->address.port};
    return true;
}

static void tunnel_close(ls_reliable *reliable, uint32_t connection)
{
    peer *which = &tunnel_of(reliable)->peers[connection];
    if (which->enet)
        enet_peer_reset(which->enet);
    *which = (peer){.generation = which->generation + 1};
}

static bool tunnel_open(ls_reliable *reliable, uint32_t connection, uint32_t max_datagram)
{
    tunnel *self = tunnel_of(reliable);
    peer *made = &self->peers[connection];
    made->host = &self->hosts[connection / PEERS_PER_HOST];
    made->max_datagram = max_datagram;
    if (!made->host->enet && !start_host(self, made->host))
        return false;
    ENetAddress hub = {made->host->enet->address.host, self->hub->address.port};
    made->enet = enet_host_connect(made->host->enet, &hub, LS_CHANNELS, connection);
    if (!made->enet)
        return false;
    made->enet->data = made;
    /* Whether a connection lives is for the link to judge, on a clock that cannot step. */
    enet_peer_timeout(made->enet, 0, UINT32_MAX, UINT32_MAX);
    enet_peer_ping_interval(made->enet, UINT32_MAX);
    for (uint32_t round = 0; !made->connected && round < MAX_CONNECT_WAIT_MS; round++)
        run_host(self, made->host, round >= 2);
    if (!made->connected) {
        tunnel_close(reliable, connection);
        return false;
    }
    /* Under jitter the throttle would close the reliable window. */
    enet_peer_throttle_configure(made->enet, ENET_PEER_PACKET_THROTTLE_INTERVAL,
                                 ENET_PEER_PACKET_THROTTLE_SCALE, 0);
    add_work(self, made->host);
    return true;
}

static void ENET_CALLBACK forget_message(ENetPacket *packet)
{
    peer *sender = packet->userData;
    sender->unacknowledged -= (uint32_t)packet->dataLength;
    sender->host->unacknowledged -= (uint32_t)packet->dataLength;
}

static void tunnel_send(ls_reliable *reliable, uint32_t connection, uint32_t channel,
                        ls_bytes message)
{
    tunnel *self = tunnel_of(reliable);
    peer *to = &self->peers[connection];
    if (!to->connected)
        return;
    ENetPacket *packet = enet_packet_create(message.data, message.size, ENET_PACKET_FLAG_RELIABLE);
    packet->userData = to;
    packet->freeCallback = forget_message;
    to->unacknowledged += (uint32_t)message.size;
    to->host->unacknowledged += (uint32_t)message.size;
    if (enet_peer_send(to->enet, (uint8_t)channel, packet) < 0)
        enet_packet_destroy(packet);
    add_work(self, to->host);
}

static uint32_t tunnel_unacknowledged(const ls_reliable *reliable, uint32_t connection)
{
    return tunnel_of(reliable)->peers[connection].unacknowledged;
}

typedef enum screening { PASS, TOO_EARLY, REFUSE } screening;

/* ENet trusts its peers with its memory: it allocates for any fragment, and for any message however
 * far ahead. So it is shown only what a link would send. */
static screening screen(const tunnel *self, const peer *from, const ls_enet_command *command)
{
    const ENetProtocolCommandHeader *header = &command->fields.header;
    switch (command->kind) {
    case ENET_PROTOCOL_COMMAND_SEND_RELIABLE: {
        if (header->channelID == LS_CHANNEL_FRAMES || header->channelID >= LS_CHANNELS ||
            command->payload.size == 0)
            return REFUSE;
        uint16_t ahead = (uint16_t)(ENET_NET_TO_HOST_16(header->reliableSequenceNumber) -
                                    from->received[header->channelID]);
        bool repeat = ahead > INT16_MAX; /* which needs its acknowledgement again */
        uint32_t backlog = header->channelID == LS_CHANNEL_BULK ? self->backlog : CONTROL_BACKLOG;
        return repeat || ahead <= backlog ? PASS : TOO_EARLY;
    }
    case ENET_PROTOCOL_COMMAND_ACKNOWLEDGE:
    case ENET_PROTOCOL_COMMAND_PING:
    case ENET_PROTOCOL_COMMAND_BANDWIDTH_LIMIT:
    case ENET_PROTOCOL_COMMAND_THROTTLE_CONFIGURE:
        return PASS;
    default:
        return REFUSE;
    }
}

/* What is too early is cut out, and will come again. To refuse its whole datagram could refuse the
 * message that is awaited, every time that they are resent together. */
static bool tunnel_take(ls_reliable *reliable, uint32_t connection, ls_bytes datagram)
{
    tunnel *self = tunnel_of(reliable);
    const peer *from = &self->peers[connection];
    ls_reader in = ls_reader_of(datagram);
    ls_enet_header header = ls_enet_read_header(&in);
    header.target = from->inward;
    uint8_t storage[LS_MAX_DATAGRAM];
    ls_buffer out = ls_buffer_over(storage, sizeof storage);
    ls_enet_write_header(&out, header);
    for (ls_enet_command command; ls_enet_read_command(&in, &command);) {
        screening verdict = screen(self, from, &command);
        if (verdict == REFUSE)
            return false;
        if (verdict == PASS)
            ls_write(&out, command.whole.data, command.whole.size);
    }
    if (in.failed || !from->connected)
        return false;
    self->hub->send(self->hub, &from->host->path, ls_buffer_bytes(&out));
    add_work(self, from->host);
    return true;
}

static bool tunnel_next(ls_reliable *reliable, ls_delivery *delivery)
{
    tunnel *self = tunnel_of(reliable);
    while (self->given < self->arrival_count) {
        const arrival *next = &self->arrivals[self->given++];
        *delivery = (ls_delivery){
            next->connection, next->channel, {next->packet->data, next->packet->dataLength}};
        if (next->generation == self->peers[next->connection].generation)
            return true;
    }
    for (size_t i = 0; i < self->arrival_count; i++)
        enet_packet_destroy(self->arrivals[i].packet);
    self->given = self->arrival_count = 0;
    return false;
}

static void tunnel_destroy(ls_reliable *reliable)
{
    tunnel *self = tunnel_of(reliable);
    for (ls_delivery unwanted; tunnel_next(reliable, &unwanted);)
        continue;
    for (uint32_t i = 0; i < self->host_count; i++)
        enet_host_destroy(self->hosts[i].enet);
    self->hub->close(self->hub);
    free(self->arrivals);
    free(self->hosts);
    free(self->peers);
    free(self);
}

ls_reliable *ls_tunnel_open(uint32_t capacity, uint32_t backlog, ls_error *error)
{
    ls_socket *hub =
        ls_udp_open((ls_address){ls_ipv4(127, 0, 0, 1)}, LS_CLAMP(capacity, 4, MAX_PENDING), error);
    if (!hub)
        return NULL;
    ls_udp_grow_buffers(hub, HUB_BUFFER_BYTES);
    tunnel *self = ls_alloc(1, sizeof *self);
    self->reliable = (ls_reliable){tunnel_open,           tunnel_close,   tunnel_send,
                                   tunnel_unacknowledged, tunnel_take,    tunnel_run,
                                   tunnel_next,           tunnel_destroy, UINT64_MAX};
    self->hub = hub;
    self->capacity = capacity;
    self->backlog = backlog;
    self->peers = ls_alloc(capacity, sizeof *self->peers);
    self->host_count = (capacity + PEERS_PER_HOST - 1) / PEERS_PER_HOST;
    self->hosts = ls_alloc(self->host_count, sizeof *self->hosts);
    return &self->reliable;
}
