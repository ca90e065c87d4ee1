/* A network of datagrams, which are lost, repeated, overtaken, queued and too large. */
#include <string.h>

#include "base/memory.h"
#include "support/test.h"
#include "testbed/internal.h"

enum { IP_AND_UDP_BYTES = 28, MAX_QUEUE_US = 400000 };

typedef enum direction { UP, DOWN } direction;

typedef struct bed_packet {
    struct bed_packet *next;
    uint64_t due_us, order;
    direction way;
    bed_client *client;
    size_t machine;
    ls_address address; /* the client's, when this was sent */
    uint32_t life;      /* of the server, when this was sent */
    size_t size;
    uint8_t bytes[];
} bed_packet;

typedef struct bed_socket {
    ls_socket socket;
    testbed *bed;
    bed_client *client;   /* NULL for the server's */
    bed_machine *machine; /* NULL for a lone server's */
} bed_socket;

static bool is_before(const bed_packet *a, const bed_packet *b)
{
    return a->due_us != b->due_us ? a->due_us < b->due_us : a->order < b->order;
}

static void push(testbed *bed, bed_packet *packet)
{
    bed->packets =
        ls_grow(bed->packets, &bed->packet_capacity, bed->packet_count + 1, sizeof(bed_packet *));
    size_t at = bed->packet_count++;
    for (; at > 0 && is_before(packet, bed->packets[(at - 1) / 2]); at = (at - 1) / 2)
        bed->packets[at] = bed->packets[(at - 1) / 2];
    bed->packets[at] = packet;
}

static bed_packet *pop(testbed *bed)
{
    bed_packet *top = bed->packets[0], *last = bed->packets[--bed->packet_count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < bed->packet_count; at = child) {
        child += child + 1 < bed->packet_count &&
                 is_before(bed->packets[child + 1], bed->packets[child]);
        if (!is_before(bed->packets[child], last))
            break;
        bed->packets[at] = bed->packets[child];
    }
    bed->packets[at] = last;
    return top;
}

static bool chance(testbed *bed, uint32_t ppm)
{
    return ppm > 0 && ls_random_below(&bed->random, 1000000) < ppm;
}

static uint64_t transit_us(testbed *bed, const bed_path *path)
{
    uint32_t jitter_us = LS_MIN(path->jitter_us, path->delay_us);
    return path->delay_us - jitter_us + ls_random_below(&bed->random, 2 * jitter_us + 1);
}

ls_address bed_machine_address(size_t number)
{
    return (ls_address){ls_ipv4(192, 0, 2, 1 + number), 7777};
}

/* The port says which client it is. */
static ls_address address_of(const bed_client *client)
{
    ls_ip host = client->source ? ls_ipv4(10, 0, 0, client->source) : ls_ipv4(127, 0, 0, 1);
    return (ls_address){host, (1 + client->moves % 255) * 256 + (client - client->bed->clients)};
}

/* When the last of it has passed the path's narrowest place; or 0 if the queue there is full. */
static uint64_t pass_bottleneck(bed_client *client, direction way, size_t size)
{
    uint64_t now_us = client->bed->now_us, *free_us = &client->bottleneck_free_us[way];
    if (client->path.bytes_per_second == 0)
        return now_us;
    if (*free_us > now_us + MAX_QUEUE_US)
        return 0;
    return *free_us = LS_MAX(*free_us, now_us) + size * 1000000 / client->path.bytes_per_second;
}

static void post(bed_client *client, direction way, size_t machine, ls_address address,
                 ls_bytes datagram)
{
    testbed *bed = client->bed;
    const bed_path *path = &client->path;
    size_t size = datagram.size + IP_AND_UDP_BYTES;
    bed->traffic = ls_hash(datagram, bed->traffic + bed->now_us);
    if (path->mtu != 0 && size > path->mtu)
        return;
    uint64_t through_us = pass_bottleneck(client, way, size);
    for (int copies = 1 + chance(bed, path->repeat_ppm); copies > 0 && through_us != 0; copies--) {
        if (chance(bed, path->loss_ppm))
            continue;
        bed_packet *packet = ls_alloc(1, sizeof *packet + datagram.size);
        *packet = (bed_packet){.due_us = through_us + transit_us(bed, path),
                               .order = bed->packets_made++,
                               .way = way,
                               .client = client,
                               .machine = machine,
                               .address = address,
                               .life = bed->life,
                               .size = datagram.size};
        memcpy(packet->bytes, datagram.data, datagram.size);
        push(bed, packet);
    }
}

void bed_send_datagram(bed_client *client, ls_bytes datagram)
{
    post(client, UP, 0, address_of(client), datagram);
}

static void client_send(ls_socket *socket, const ls_udp_path *path, ls_bytes datagram)
{
    bed_client *client = LS_OWNER(socket, bed_socket, socket)->client;
    if (!client->session)
        return; /* its process is dead */
    uint8_t changed[LS_MAX_DATAGRAM];
    if (client->tampers) {
        memcpy(changed, datagram.data, datagram.size);
        changed[datagram.size - 1] ^= 1;
        datagram.data = changed;
        client->tampers = false;
    }
    if (client->said.size < 2000)
        ls_write_blob(&client->said, datagram);
    client->datagrams_up++;
    client->bytes_up += datagram.size;
    post(client, UP, client->bed->fleet && path ? path->remote.host.bytes[15] - 1 : 0,
         address_of(client), datagram);
}

static void server_send(ls_socket *socket, const ls_udp_path *path, ls_bytes datagram)
{
    testbed *bed = LS_OWNER(socket, bed_socket, socket)->bed;
    bed_client *client = &bed->clients[path->remote.port % 256];
    const bed_machine *machine = LS_OWNER(socket, bed_socket, socket)->machine;
    if (machine ? !machine->up : bed->dying || !bed->link)
        return;
    client->datagrams_down++;
    client->bytes_down += datagram.size;
    post(client, DOWN, machine ? machine - bed->machines : 0, path->remote, datagram);
}

static bed_packet *dequeue(bed_queue *queue)
{
    bed_packet *packet = queue->first;
    if (packet)
        queue->first = packet->next;
    return packet;
}

static bed_queue *queue_of(const bed_socket *self)
{
    if (self->machine)
        return &self->machine->arrived;
    return self->client ? &self->client->arrived : &self->bed->arrived;
}

static void receive(ls_socket *socket, uint64_t now_us, uint32_t limit,
                    ls_datagram_handler *handler, void *context)
{
    (void)now_us, (void)limit;
    bed_socket *self = LS_OWNER(socket, bed_socket, socket);
    for (bed_packet *packet; (packet = dequeue(queue_of(self))); free(packet)) {
        if (self->client)
            self->client->life_heard = packet->life;
        handler(
            context,
            &(ls_udp_path){self->client ? bed_machine_address(packet->machine) : packet->address},
            (ls_bytes){packet->bytes, packet->size});
    }
}

static void flush(ls_socket *socket, uint64_t now_us)
{
    (void)socket, (void)now_us;
}

static void close_socket(ls_socket *socket)
{
    bed_socket *self = LS_OWNER(socket, bed_socket, socket);
    for (bed_packet *packet; (packet = dequeue(queue_of(self)));)
        free(packet);
    free(self);
}

ls_socket *bed_open_socket(testbed *bed, bed_client *client)
{
    bed_socket *self = ls_alloc(1, sizeof *self);
    *self = (bed_socket){
        {receive, client ? client_send : server_send, flush, close_socket, .due_us = UINT64_MAX},
        bed,
        client};
    return &self->socket;
}

ls_socket *bed_open_machine_socket(testbed *bed, bed_machine *machine)
{
    ls_socket *socket = bed_open_socket(bed, NULL);
    LS_OWNER(socket, bed_socket, socket)->machine = machine;
    return socket;
}

void bed_deliver(testbed *bed)
{
    while (bed->packet_count > 0 && bed->packets[0]->due_us <= bed->now_us) {
        bed_packet *packet = pop(bed);
        bed_client *client = packet->client;
        bed_machine *machine = &bed->machines[packet->machine];
        bool listens = packet->way == UP
                           ? bed->link || machine->up
                           : client->session && packet->address.port == address_of(client).port;
        if (!listens || bed->now_us < client->path.cut_until_us ||
            bed->now_us < client->cut_from_until_us[packet->machine]) {
            free(packet);
            continue;
        }
        bed_queue *servers = bed->fleet ? &machine->arrived : &bed->arrived;
        bed_queue *queue = packet->way == UP ? servers : &client->arrived;
        *(queue->first ? &queue->last->next : &queue->first) = packet;
        queue->last = packet;
    }
}

uint64_t bed_next_packet_us(const testbed *bed)
{
    return bed->packet_count > 0 ? bed->packets[0]->due_us : UINT64_MAX;
}

void bed_change_address(bed_client *client)
{
    client->moves++;
    for (bed_packet *packet; (packet = dequeue(&client->arrived));)
        free(packet);
}

void bed_free_network(testbed *bed)
{
    for (size_t i = 0; i < bed->packet_count; i++)
        free(bed->packets[i]);
    free(bed->packets);
}
