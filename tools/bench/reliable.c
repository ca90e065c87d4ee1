/* The usual way to write a lockstep relay on ENet, written with care: a host no larger than needed,
 * as few sweeps of it as can be, one packet shared by a room, and each player's acknowledgement in
 * the datagram of its next input. It calls ENet itself, since the link is part of what is measured
 * against it. */
#include <enet/enet.h>

#include "base/memory.h"
#include "bench/reference.h"

/* One service call reads no more datagrams than this. */
enum { DATAGRAMS_A_SERVICE = 256 };

typedef struct relay_server {
    ENetHost *host;
    ENetPeer **peers; /* by player */
} relay_server;

typedef struct relay_client {
    ENetHost *host;
    uint32_t player;
} relay_client;

static ENetAddress loopback(uint16_t port)
{
    return (ENetAddress){ENET_HOST_TO_NET_32(INADDR_LOOPBACK), port};
}

static void *open_server(uint32_t players, uint16_t *port)
{
    ENetAddress address = loopback(0);
    ENetHost *host = enet_initialize() == 0 ? enet_host_create(&address, players, 1, 0, 0) : NULL;
    if (!host)
        return NULL;
    *port = host->address.port;
    enet_socket_set_option(host->socket, ENET_SOCKOPT_RCVBUF, LS_REFERENCE_SOCKET_BYTES);
    enet_socket_set_option(host->socket, ENET_SOCKOPT_SNDBUF, LS_REFERENCE_SOCKET_BYTES);
    relay_server *server = ls_alloc(1, sizeof *server);
    *server = (relay_server){host, ls_alloc(players, sizeof(ENetPeer *))};
    return server;
}

static void take_event(relay_server *server, const ENetEvent *event, uint32_t *words)
{
    if (event->type == ENET_EVENT_TYPE_CONNECT && event->data < server->host->peerCount)
        server->peers[event->data] = event->peer;
    if (event->type != ENET_EVENT_TYPE_RECEIVE)
        return;
    const ENetPacket *input = event->packet;
    if (input->dataLength == LS_REFERENCE_INPUT_BYTES &&
        ls_load_u32(input->data) < server->host->peerCount)
        words[ls_load_u32(input->data)] = ls_load_u32(input->data + 4);
    enet_packet_destroy(event->packet);
}

static void receive(void *context, uint32_t *words)
{
    relay_server *server = context;
    do {
        server->host->totalReceivedPackets = 0;
        enet_host_service(server->host, NULL, 0);
    } while (server->host->totalReceivedPackets >= DATAGRAMS_A_SERVICE);
    for (ENetEvent event; enet_host_check_events(server->host, &event) > 0;)
        take_event(server, &event, words);
}

static void send_to_room(void *context, uint32_t first, ls_bytes frame)
{
    const relay_server *server = context;
    ENetPacket *packet = enet_packet_create(frame.data, frame.size, ENET_PACKET_FLAG_RELIABLE);
    for (uint32_t player = first; player < first + LS_METER_ROOM_SIZE; player++)
        if (server->peers[player])
            enet_peer_send(server->peers[player], 0, packet);
    if (packet->referenceCount == 0)
        enet_packet_destroy(packet);
}

static void flush(void *server)
{
    enet_host_flush(((relay_server *)server)->host);
}

static void close_server(void *context)
{
    relay_server *server = context;
    enet_host_destroy(server->host);
    free((void *)server->peers);
    free(server);
}

static void *open_client(uint16_t port, uint32_t player, int *descriptor)
{
    ENetAddress address = loopback(port);
    ENetHost *host = enet_host_create(NULL, 1, 1, 0, 0);
    if (!host)
        return NULL;
    enet_host_connect(host, &address, 1, player);
    *descriptor = host->socket;
    relay_client *client = ls_alloc(1, sizeof *client);
    *client = (relay_client){host, player};
    return client;
}

static void handshake(void *client)
{
    enet_host_service(((relay_client *)client)->host, NULL, 0);
}

static bool play(void *context, ls_meter *meter)
{
    const relay_client *client = context;
    bool played = false;
    for (ENetEvent event; enet_host_service(client->host, &event, 0) > 0;) {
        if (event.type != ENET_EVENT_TYPE_RECEIVE)
            continue;
        uint32_t frame = ls_load_u32(event.packet->data);
        enet_packet_destroy(event.packet);
        ls_meter_frame(meter, client->player, frame);
        played = true;

        ENetPacket *input =
            enet_packet_create(NULL, LS_REFERENCE_INPUT_BYTES, ENET_PACKET_FLAG_RELIABLE);
        ls_reference_write_input(input->data, client->player, frame);
        if (enet_peer_send(event.peer, 0, input) != 0)
            enet_packet_destroy(input);
    }
    return played;
}

static void close_client(void *client)
{
    enet_host_destroy(((relay_client *)client)->host);
    free(client);
}

const ls_reference_server ls_reference_reliable = {
    open_server, receive,   send_to_room, flush,        close_server,
    open_client, handshake, play,         close_client,
};
