/* The least that the kernel charges for a lockstep server's traffic. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */

#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/memory.h"
#include "bench/reference.h"

enum { BATCH = 128 };

typedef struct batch {
    struct mmsghdr messages[BATCH];
    struct iovec vectors[BATCH];
    struct sockaddr_in addresses[BATCH];
    uint8_t data[BATCH][LS_REFERENCE_FRAME_BYTES];
} batch;

typedef struct floor_server {
    int socket;
    batch in, out;
    unsigned unsent;
    uint32_t players;
    struct sockaddr_in *addresses; /* port 0 until a player is heard from */
} floor_server;

typedef struct floor_client {
    int socket;
    uint32_t player;
} floor_client;

static struct sockaddr_in loopback(uint16_t port)
{
    return (struct sockaddr_in){AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
}

static void prepare(batch *each)
{
    for (int i = 0; i < BATCH; i++) {
        each->vectors[i] = (struct iovec){each->data[i], sizeof each->data[i]};
        each->messages[i].msg_hdr = (struct msghdr){
            .msg_name = &each->addresses[i],
            .msg_namelen = sizeof each->addresses[i],
            .msg_iov = &each->vectors[i],
            .msg_iovlen = 1,
        };
    }
}

static void *open_server(uint32_t players, uint16_t *port)
{
    struct sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    int descriptor = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, 0);
    if (descriptor < 0)
        return NULL;
    if (bind(descriptor, (struct sockaddr *)&address, size) != 0 ||
        getsockname(descriptor, (struct sockaddr *)&address, &size) != 0) {
        close(descriptor);
        return NULL;
    }
    *port = ntohs(address.sin_port);
    setsockopt(descriptor, SOL_SOCKET, SO_RCVBUF, &(int){LS_REFERENCE_SOCKET_BYTES}, sizeof(int));
    setsockopt(descriptor, SOL_SOCKET, SO_SNDBUF, &(int){LS_REFERENCE_SOCKET_BYTES}, sizeof(int));

    floor_server *server = ls_alloc(1, sizeof *server);
    server->socket = descriptor;
    server->players = players;
    server->addresses = ls_alloc(players, sizeof *server->addresses);
    prepare(&server->in);
    prepare(&server->out);
    return server;
}

static void receive(void *context, uint32_t *words)
{
    floor_server *server = context;
    batch *in = &server->in;
    for (int count = BATCH; count == BATCH;) {
        count = recvmmsg(server->socket, in->messages, BATCH, 0, NULL);
        for (int i = 0; i < count; i++) {
            uint32_t player = ls_load_u32(in->data[i]);
            if (in->messages[i].msg_len == LS_REFERENCE_INPUT_BYTES && player < server->players) {
                server->addresses[player] = in->addresses[i];
                words[player] = ls_load_u32(in->data[i] + 4);
            }
        }
    }
}

static void flush(void *context)
{
    floor_server *server = context;
    if (server->unsent > 0)
        sendmmsg(server->socket, server->out.messages, server->unsent, 0);
    server->unsent = 0;
}

static void send_to_room(void *context, uint32_t first, ls_bytes frame)
{
    floor_server *server = context;
    for (uint32_t player = first; player < first + LS_METER_ROOM_SIZE; player++) {
        if (server->addresses[player].sin_port == 0)
            continue;
        server->out.addresses[server->unsent] = server->addresses[player];
        memcpy(server->out.data[server->unsent], frame.data, frame.size);
        if (++server->unsent == BATCH)
            flush(server);
    }
}

static void close_server(void *context)
{
    floor_server *server = context;
    close(server->socket);
    free(server->addresses);
    free(server);
}

static void *open_client(uint16_t port, uint32_t player, int *descriptor)
{
    struct sockaddr_in address = loopback(port);
    *descriptor = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, 0);
    if (*descriptor < 0)
        return NULL;
    if (connect(*descriptor, (struct sockaddr *)&address, sizeof address) != 0) {
        close(*descriptor);
        return NULL;
    }
    floor_client *client = ls_alloc(1, sizeof *client);
    *client = (floor_client){*descriptor, player};
    return client;
}

static void send_input(const floor_client *client, uint32_t word)
{
    uint8_t input[LS_REFERENCE_INPUT_BYTES];
    ls_reference_write_input(input, client->player, word);
    send(client->socket, input, sizeof input, 0);
}

static void handshake(void *client)
{
    send_input(client, 0);
}

static bool play(void *context, ls_meter *meter)
{
    const floor_client *client = context;
    uint8_t frame[LS_REFERENCE_FRAME_BYTES];
    if (recv(client->socket, frame, sizeof frame, 0) != sizeof frame)
        return false;
    ls_meter_frame(meter, client->player, ls_load_u32(frame));
    send_input(client, ls_load_u32(frame));
    return true;
}

static void close_client(void *client)
{
    close(((floor_client *)client)->socket);
    free(client);
}

const ls_reference_server ls_reference_floor = {
    open_server, receive,   send_to_room, flush,        close_server,
    open_client, handshake, play,         close_client,
};
