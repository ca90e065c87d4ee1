#include <errno.h>
#include <string.h>

#include "base/memory.h"
#include "link/private.h"

#ifdef _WIN32
#include <ws2tcpip.h>
#endif

enum {
    TEND_EVERY_MS = 10,
    HANDSHAKE_MS = 3000,
    CONNECT_MS = 5000,
    LEAVING_MS = 3000,
    GIVE_UP_MS = 15000,
    /* An idle client runs ENet, which pings. The server's ping is due too, and rides on its answer.
     */
    IDLE_CLIENT_MS = 10000,
    PING_MS = 9000,
    FIRST_ROUND_TRIP_MS = 250,
    /* ENet resends after the round trip and four of these: at least the frame for which a peer may
     * leave its socket unread. */
    LEAST_VARIANCE_MS = 10,
    /* Linux doubles it, and charges about 830 bytes for a small datagram: nearly four frames. */
    SOCKET_BYTES_PER_PEER = 1536,
    ENET_READS_PER_SERVICE = 256,
};

static void enlist(ls_peer_list *list, bool *listed, uint32_t peer)
{
    if (!*listed)
        list->at[list->count++] = (uint16_t)peer;
    *listed = true;
}

static void watch(ls_link *link, uint32_t peer)
{
    enlist(&link->busy, &link->slots[peer].busy, peer);
}

static void mark_unsent(ls_link *link, uint32_t peer)
{
    enlist(&link->unsent, &link->slots[peer].unsent, peer);
    watch(link, peer);
}

void ls_host_set_state(ls_link *link, uint32_t peer, ls_slot_state state)
{
    ls_slot *slot = &link->slots[peer];
    link->handshakes -= slot->state == LS_SLOT_HANDSHAKE;
    link->handshakes += state == LS_SLOT_HANDSHAKE;
    slot->state = (uint8_t)state;
    slot->deadline_ms = 0;
    if (state != LS_SLOT_HANDSHAKE)
        return;
    slot->deadline_ms = link->now_ms + (link->listening ? HANDSHAKE_MS : CONNECT_MS);
    ENetPeer *enet = &link->peers[peer];
    enet->roundTripTime = FIRST_ROUND_TRIP_MS;
    enet_peer_ping_interval(enet, PING_MS);
    enet_peer_timeout(enet, 0, GIVE_UP_MS, GIVE_UP_MS);
    watch(link, peer);
}

/* Readies ENet to run on `count` peers from `first`, which are all that it sees until `leave`. */
static void enter(ls_link *link, uint32_t first, uint32_t count, const ls_datagram *datagram)
{
    ENetHost *host = link->host;
    host->peers = link->peers + first;
    host->peerCount = count;
    for (uint32_t i = 0; i < count; i++) {
        ENetPeer *peer = &host->peers[i];
        /* Under jitter the throttle would close the reliable window. */
        peer->packetThrottle = ENET_PEER_PACKET_THROTTLE_SCALE;
        peer->packetThrottleDeceleration = 0;
        peer->roundTripTimeVariance = LS_MAX(peer->roundTripTimeVariance, LEAST_VARIANCE_MS);
    }
    /* Its own clock is the time of day, which can step. */
    enet_time_set((uint32_t)link->now_ms);
    /* Once a second it would share out bandwidth, with a message to every peer if any came or went.
     */
    host->bandwidthThrottleEpoch = (uint32_t)link->now_ms;
    if (link->driver)
        link->driver->divert(link, datagram);
}

static void leave(ls_link *link)
{
    ENetHost *host = link->host;
    if (link->driver)
        link->driver->divert(NULL, NULL);
    host->peers = link->peers;
    host->peerCount = link->capacity;
    link->totals.datagrams_out += host->totalSentPackets;
    link->totals.bytes_out += host->totalSentData;
    host->totalSentPackets = host->totalSentData = 0;
}

static void report_connected(ls_link *link, uint32_t peer)
{
    const ENetPeer *enet = &link->peers[peer];
    ls_slot *slot = &link->slots[peer];
    if (slot->state != LS_SLOT_HANDSHAKE)
        return;
    slot->header = ENET_HOST_TO_NET_16(
        (uint16_t)(enet->outgoingPeerID | enet->outgoingSessionID
                                              << ENET_PROTOCOL_HEADER_SESSION_SHIFT));
    slot->session = enet->incomingSessionID;
    slot->group = 0;
    ls_host_set_state(link, peer, LS_SLOT_OPEN);
    link->events->connected(link->events->context, peer);
}

/* Frees the slot of a peer that ENet no longer has. */
static void report_gone(ls_link *link, uint32_t peer)
{
    uint8_t was = link->slots[peer].state;
    ls_host_set_state(link, peer, LS_SLOT_FREE);
    if (was == LS_SLOT_OPEN || (was == LS_SLOT_HANDSHAKE && !link->listening))
        link->events->disconnected(link->events->context, peer);
}

static void report_events(ls_link *link)
{
    ENetEvent event;
    while (enet_host_check_events(link->host, &event) > 0) {
        uint32_t peer = event.peer->incomingPeerID;
        if (event.type == ENET_EVENT_TYPE_CONNECT)
            report_connected(link, peer);
        else if (event.type == ENET_EVENT_TYPE_DISCONNECT)
            report_gone(link, peer);
        else if (link->slots[peer].state == LS_SLOT_OPEN)
            link->events->message(link->events->context, peer, event.channelID,
                                  (ls_bytes){event.packet->data, event.packet->dataLength});
        enet_packet_destroy(event.packet);
    }
}

static bool is_idle(const ls_link *link, uint32_t peer)
{
    const ls_slot *slot = &link->slots[peer];
    ENetPeer *enet = &link->peers[peer];
    return slot->state == LS_SLOT_FREE ||
           (slot->state == LS_SLOT_OPEN && slot->unacknowledged == 0 &&
            enet->state == ENET_PEER_STATE_CONNECTED &&
            enet_list_empty(&enet->sentReliableCommands));
}

void ls_host_serve_peer(ls_link *link, uint32_t peer, const ls_datagram *datagram)
{
    if (datagram) {
        /* The one peer in sight is number 0. A handshake names none, and finds this one free. */
        uint8_t *header = datagram->data;
        if (((header[0] << 8 | header[1]) & ENET_PROTOCOL_MAXIMUM_PEER_ID) == (int)peer) {
            header[0] &= 0xf0;
            header[1] = 0;
        }
    }
    enter(link, peer, 1, datagram);
    enet_host_service(link->host, NULL, 0);
    leave(link);
    report_events(link);
    if (!is_idle(link, peer))
        watch(link, peer);
}

static int ENET_CALLBACK intercept(ENetHost *host, ENetEvent *event)
{
    (void)event;
    ls_link *link = host->peers->data;
    ls_datagram datagram = {host->receivedAddress, host->receivedData, host->receivedDataLength};
    link->totals.datagrams_in++;
    link->totals.bytes_in += datagram.size;
    uint32_t peer;
    if (ls_link_screen(link, &datagram, &peer) == LS_DATAGRAM_REFUSED)
        return 1;
    host->receivedDataLength = datagram.size;
    watch(link, peer);
    return 0;
}

void ls_host_serve_all(ls_link *link, uint32_t limit)
{
    /* A failure is one oversized datagram or one failed send, and others may wait behind it. */
    for (uint32_t read = 0; read < limit; read += ENET_READS_PER_SERVICE) {
        uint64_t before = link->totals.datagrams_in;
        enter(link, 0, link->capacity, NULL);
        bool failed = enet_host_service(link->host, NULL, 0) < 0;
        leave(link);
        report_events(link);
        link->totals.datagrams_refused += failed;
        if (!failed && link->totals.datagrams_in - before < ENET_READS_PER_SERVICE)
            break;
    }
}

static void tend_peer(ls_link *link, uint32_t peer)
{
    const ls_slot *slot = &link->slots[peer];
    if (slot->deadline_ms != 0 && link->now_ms >= slot->deadline_ms) {
        link->totals.handshakes_expired += slot->state == LS_SLOT_HANDSHAKE;
        enet_peer_reset(&link->peers[peer]);
    } else if (link->driver) {
        ls_host_serve_peer(link, peer, NULL);
    }
    if (link->peers[peer].state == ENET_PEER_STATE_DISCONNECTED)
        report_gone(link, peer);
}

uint64_t ls_host_due_ms(const ls_link *link)
{
    if (link->busy.count > 0)
        return link->tended_ms + TEND_EVERY_MS;
    if (!link->listening && link->slots[LS_LINK_SERVER].state == LS_SLOT_OPEN)
        return link->tended_ms + IDLE_CLIENT_MS;
    return UINT64_MAX;
}

void ls_host_tend(ls_link *link)
{
    if (link->now_ms < ls_host_due_ms(link))
        return;
    link->tended_ms = link->now_ms;
    if (!link->listening)
        watch(link, LS_LINK_SERVER);
    /* Handlers may add to the list meanwhile, so it is thinned afterwards. */
    for (uint32_t i = 0; i < link->busy.count; i++)
        tend_peer(link, link->busy.at[i]);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < link->busy.count; i++) {
        uint16_t peer = link->busy.at[i];
        link->slots[peer].busy = !is_idle(link, peer);
        if (link->slots[peer].busy)
            link->busy.at[kept++] = peer;
    }
    link->busy.count = kept;
}

static void ENET_CALLBACK forget_message(ENetPacket *packet)
{
    ls_slot *slot = packet->userData;
    slot->unacknowledged -= (uint32_t)packet->dataLength;
}

bool ls_host_send(ls_link *link, uint32_t peer, uint32_t channel, ls_bytes message)
{
    ls_slot *slot = &link->slots[peer];
    if (slot->unacknowledged + message.size > LS_LINK_MAX_UNACKNOWLEDGED)
        return false;
    ENetPacket *packet = enet_packet_create(message.data, message.size, ENET_PACKET_FLAG_RELIABLE);
    slot->unacknowledged += (uint32_t)message.size;
    packet->userData = slot;
    packet->freeCallback = forget_message;
    if (enet_peer_send(&link->peers[peer], (uint8_t)channel, packet) < 0) {
        enet_packet_destroy(packet);
        return false;
    }
    mark_unsent(link, peer);
    return true;
}

void ls_host_flush(ls_link *link)
{
    for (uint32_t i = 0; i < link->unsent.count; i++) {
        uint32_t peer = link->unsent.at[i];
        ls_slot *slot = &link->slots[peer];
        slot->unsent = false;
        if (slot->state == LS_SLOT_LEAVING)
            slot->deadline_ms = link->now_ms + LEAVING_MS;
        enter(link, peer, 1, NULL);
        enet_host_flush(link->host);
        leave(link);
    }
    link->unsent.count = 0;
}

void ls_host_disconnect(ls_link *link, uint32_t peer)
{
    ls_host_set_state(link, peer, LS_SLOT_LEAVING);
    enter(link, peer, 1, NULL);
    enet_peer_disconnect_later(&link->peers[peer], 0);
    leave(link);
    mark_unsent(link, peer);
}

void ls_host_drop(ls_link *link, uint32_t peer)
{
    ls_host_set_state(link, peer, LS_SLOT_FREE);
    enter(link, peer, 1, NULL);
    enet_peer_disconnect_now(&link->peers[peer], 0);
    leave(link);
}

void ls_host_connect(ls_link *link, ls_address server)
{
    ls_slot *slot = &link->slots[LS_LINK_SERVER];
    slot->address = ls_address_to_enet(server);
    ls_host_set_state(link, LS_LINK_SERVER, LS_SLOT_HANDSHAKE);
    /* The request states the throttle, and the answer must repeat what the peer then holds. */
    link->peers[LS_LINK_SERVER].packetThrottleDeceleration = 0;
    enet_host_connect(link->host, &slot->address, LS_LINK_CHANNELS, 0);
    mark_unsent(link, LS_LINK_SERVER);
}

static void size_socket_buffers(ls_link *link)
{
    int wanted = (int)link->capacity * SOCKET_BYTES_PER_PEER;
    if (wanted > ENET_HOST_RECEIVE_BUFFER_SIZE) {
        enet_socket_set_option(link->host->socket, ENET_SOCKOPT_RCVBUF, wanted);
        enet_socket_set_option(link->host->socket, ENET_SOCKOPT_SNDBUF, wanted);
    }
    int granted = 0;
    socklen_t size = sizeof granted;
    getsockopt(link->host->socket, SOL_SOCKET, SO_RCVBUF, (char *)&granted, &size);
#ifdef __linux__
    granted /= 2;
#endif
    if (granted >= wanted)
        return;
    ls_buffer text = {0};
    ls_print(&text,
             "the kernel grants a UDP buffer of %d bytes, and %u players need %d; inputs may be "
             "lost in a stall: raise net.core.rmem_max and net.core.wmem_max",
             granted, link->capacity, wanted);
    link->warning = ls_strdup(ls_buffer_text(&text));
    ls_buffer_free(&text);
}

bool ls_host_open(ls_link *link, ls_address address, ls_error *error)
{
    if (enet_initialize() != 0)
        return LS_FAIL(error, "cannot start the system's networking");
    ENetAddress local = ls_address_to_enet(address);
    ENetHost *host = enet_host_create(&local, link->capacity, LS_LINK_CHANNELS, 0, 0);
    if (!host) {
        ls_error_set(error, "cannot open UDP %s: %s", ls_address_text(address).text,
                     strerror(errno));
        enet_deinitialize();
        return false;
    }
    link->host = host;
    link->peers = host->peers;
    host->mtu = LS_LINK_MAX_DATAGRAM;
    host->maximumPacketSize = LS_LINK_MAX_MESSAGE;
    /* Beyond what screen.c lets wait: reaching it could refuse the message that the rest wait for.
     */
    host->maximumWaitingData = 2 * 1024 * 1024;
    host->intercept = link->driver ? NULL : intercept;
    for (uint32_t i = 0; i < link->capacity; i++) {
        host->peers[i].mtu = host->mtu;
        host->peers[i].data = link;
    }
    enet_socket_set_option(host->socket, ENET_SOCKOPT_BROADCAST, 0);
    size_socket_buffers(link);
    return true;
}

void ls_host_close(ls_link *link)
{
    enet_host_destroy(link->host);
    enet_deinitialize();
}
