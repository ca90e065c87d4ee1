/* A network with the link's promises and no more: datagrams are lost, repeated and overtaken, and a
 * lost reliable message comes later, holding up those behind it. */
#include <string.h>

#include "base/memory.h"
#include "support/test.h"
#include "testbed/internal.h"

typedef enum packet_kind { CONNECT, MESSAGE, DISCONNECT } packet_kind;
typedef enum direction { UP, DOWN } direction;

typedef struct bed_connection {
    struct bed_connection *next;
    bed_client *client;
    uint32_t id;
    uint32_t life; /* of the server that took it; 0 before one has */
    bool severed;
    bool open[2]; /* whether the end that each way leads to still listens */
    uint32_t sent[2][LS_LINK_CHANNELS], delivered[2][LS_LINK_CHANNELS];
    uint32_t unacknowledged[2];
} bed_connection;

typedef struct bed_packet {
    struct bed_packet *next;
    uint64_t due_us, order;
    bed_connection *connection;
    packet_kind kind;
    direction way;
    uint32_t channel, sequence;
    size_t size;
    uint8_t bytes[];
} bed_packet;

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

static uint64_t resend_us(const bed_path *path)
{
    return 2 * path->delay_us + 4 * path->jitter_us + 20000;
}

static void post(bed_connection *connection, direction way, packet_kind kind, uint32_t channel,
                 ls_bytes message)
{
    testbed *bed = connection->client->bed;
    const bed_path *path = &connection->client->path;
    if (message.size == 0 ? kind == MESSAGE : message.size > LS_LINK_MAX_MESSAGE)
        ck_abort_msg("a link takes no message of %zu bytes", message.size);
    bed->traffic = ls_hash(message, bed->traffic + bed->now_us);
    bool reliable = channel != LS_LINK_FRAMES;
    for (int copies = 1 + (!reliable && chance(bed, path->repeat_ppm)); copies > 0; copies--) {
        if (!reliable && chance(bed, path->loss_ppm))
            continue;
        bed_packet *packet = ls_alloc(1, sizeof *packet + message.size);
        *packet = (bed_packet){NULL,
                               bed->now_us + transit_us(bed, path),
                               bed->packets_made++,
                               connection,
                               kind,
                               way,
                               channel,
                               0,
                               message.size};
        if (message.size > 0)
            memcpy(packet->bytes, message.data, message.size);
        if (reliable) {
            packet->sequence = connection->sent[way][channel]++;
            connection->unacknowledged[way] += message.size;
            while (chance(bed, path->loss_ppm))
                packet->due_us += resend_us(path);
        }
        push(bed, packet);
    }
}

static void enqueue(bed_queue *arrived, bed_packet *packet)
{
    *(arrived->first ? &arrived->last->next : &arrived->first) = packet;
    arrived->last = packet;
}

/* False if the packet is lost for good. */
static bool route(testbed *bed, bed_packet *packet)
{
    bed_connection *connection = packet->connection;
    const bed_path *path = &connection->client->path;
    bool reliable = packet->channel != LS_LINK_FRAMES;
    bool unanswered = packet->kind == CONNECT && packet->way == UP && !bed->lobby;
    bool blocked = bed->now_us < path->cut_until_us || unanswered;
    bool given_up = connection->client->connection != connection && blocked;
    if (connection->severed || !connection->open[packet->way] || (blocked && !reliable) ||
        given_up) {
        connection->severed |= given_up;
        return false;
    }
    uint32_t *delivered = &connection->delivered[packet->way][packet->channel];
    if (reliable && (blocked || packet->sequence != *delivered)) {
        packet->due_us = bed->now_us + (blocked ? resend_us(path) : 2000);
        push(bed, packet);
        return true;
    }
    if (reliable) {
        ++*delivered;
        connection->unacknowledged[packet->way] -= packet->size;
    }
    enqueue(packet->way == UP ? &bed->arrived : &connection->client->arrived, packet);
    return true;
}

void bed_deliver(testbed *bed)
{
    while (bed->packet_count > 0 && bed->packets[0]->due_us <= bed->now_us) {
        bed_packet *packet = pop(bed);
        if (!route(bed, packet))
            free(packet);
    }
}

uint64_t bed_next_packet_us(const testbed *bed)
{
    return bed->packet_count > 0 ? bed->packets[0]->due_us : UINT64_MAX;
}

static bed_packet *dequeue(bed_queue *arrived)
{
    bed_packet *packet = arrived->first;
    if (packet)
        arrived->first = packet->next;
    return packet;
}

static void release_id(testbed *bed, uint32_t id)
{
    bed->accepted[id]->open[UP] = false;
    bed->accepted[id] = NULL;
}

static void server_accept(testbed *bed, bed_connection *connection)
{
    while (bed->accepted[connection->id])
        ck_assert_uint_lt(++connection->id, BED_CONNECTIONS);
    bed->accepted[connection->id] = connection;
    connection->life = bed->life;
    if (!bed->dying)
        post(connection, DOWN, CONNECT, LS_LINK_CONTROL, (ls_bytes){0});
    ls_lobby_connected(bed->lobby, connection->id, connection->client->source);
}

void bed_server_receive(testbed *bed)
{
    for (bed_packet *packet; (packet = dequeue(&bed->arrived)); free(packet)) {
        bed_connection *connection = packet->connection;
        if (!connection->open[UP] || !bed->lobby ||
            (connection->life == 0 && packet->kind != CONNECT))
            continue;
        if (packet->kind == CONNECT) {
            server_accept(bed, connection);
        } else if (packet->kind == MESSAGE) {
            ls_lobby_receive(bed->lobby, connection->id, packet->channel,
                             (ls_bytes){packet->bytes, packet->size}, bed->now_us);
        } else {
            release_id(bed, connection->id);
            ls_lobby_disconnected(bed->lobby, connection->id);
        }
    }
}

void bed_client_receive(bed_client *client)
{
    uint64_t now_us = bed_client_now_us(client);
    for (bed_packet *packet; (packet = dequeue(&client->arrived)); free(packet)) {
        if (!packet->connection->open[DOWN] || !client->session)
            continue;
        if (packet->kind == CONNECT) {
            ls_client_session_connected(client->session, now_us);
        } else if (packet->kind == MESSAGE) {
            ls_client_session_receive(client->session, packet->channel,
                                      (ls_bytes){packet->bytes, packet->size}, now_us);
        } else {
            packet->connection->open[DOWN] = false;
            ls_client_session_disconnected(client->session, now_us);
        }
    }
}

static void server_send(void *context, uint32_t id, uint32_t channel, ls_bytes message)
{
    testbed *bed = context;
    bed_connection *connection = bed->accepted[id];
    if (!connection)
        ck_abort_msg("the server sent on a connection that it had ended");
    connection->client->datagrams_down += channel == LS_LINK_FRAMES;
    connection->client->bytes_down += message.size;
    if (!bed->dying)
        post(connection, DOWN, MESSAGE, channel, message);
}

static uint32_t server_unacknowledged(void *context, uint32_t id)
{
    testbed *bed = context;
    return bed->bulk_is_stuck ? LS_LINK_MAX_UNACKNOWLEDGED
                              : bed->accepted[id]->unacknowledged[DOWN];
}

static void server_disconnect(void *context, uint32_t id)
{
    testbed *bed = context;
    if (!bed->dying)
        post(bed->accepted[id], DOWN, DISCONNECT, LS_LINK_CONTROL, (ls_bytes){0});
    release_id(bed, id);
}

ls_transport bed_server_transport(testbed *bed)
{
    return (ls_transport){server_send, server_unacknowledged, server_disconnect, bed};
}

void bed_inject(bed_client *client, uint32_t channel, ls_bytes message)
{
    post(client->connection, UP, MESSAGE, channel, message);
}

static void client_send(void *context, uint32_t id, uint32_t channel, ls_bytes message)
{
    (void)id;
    bed_client *client = context;
    uint8_t changed[LS_LINK_MAX_MESSAGE];
    if (client->tampers) {
        memcpy(changed, message.data, message.size);
        changed[message.size / 2] ^= 1;
        message.data = changed;
        client->tampers = false;
    }
    client->datagrams_up += channel == LS_LINK_FRAMES;
    if (channel == LS_LINK_CONTROL)
        ls_write_blob(&client->said, message);
    bed_inject(client, channel, message);
}

static uint32_t client_unacknowledged(void *context, uint32_t id)
{
    (void)id;
    return ((bed_client *)context)->connection->unacknowledged[UP];
}

static void client_disconnect(void *context, uint32_t id)
{
    (void)id;
    bed_connection *connection = ((bed_client *)context)->connection;
    post(connection, UP, DISCONNECT, LS_LINK_CONTROL, (ls_bytes){0});
    connection->open[DOWN] = false;
}

static void client_connect(void *context)
{
    bed_client *client = context;
    if (client->connection)
        client->connection->open[DOWN] = false;
    bed_connection *connection = ls_alloc(1, sizeof *connection);
    *connection = (bed_connection){client->bed->connections, client, .open = {true, true}};
    client->bed->connections = client->connection = connection;
    post(connection, UP, CONNECT, LS_LINK_CONTROL, (ls_bytes){0});
}

ls_client_session_host bed_client_host(bed_client *client)
{
    return (ls_client_session_host){{client_send, client_unacknowledged, client_disconnect, client},
                                    client_connect};
}

void bed_sever(bed_client *client)
{
    if (client->connection)
        client->connection->severed = true;
}

uint32_t bed_life_reached(const bed_client *client)
{
    return client->connection->life;
}

void bed_forget_connections(testbed *bed)
{
    for (uint32_t id = 0; id < BED_CONNECTIONS; id++)
        if (bed->accepted[id])
            release_id(bed, id);
    /* No one is left to resend what the dead server had lost on the way. */
    for (size_t i = 0; i < bed->packet_count; i++)
        if (bed->packets[i]->way == DOWN && bed->packets[i]->channel != LS_LINK_FRAMES)
            bed->packets[i]->connection->severed = true;
    for (bed_packet *packet; (packet = dequeue(&bed->arrived)); free(packet))
        packet->connection->open[UP] = false;
}

void bed_free_network(testbed *bed)
{
    bed_forget_connections(bed);
    for (uint32_t i = 0; i < bed->client_count; i++)
        bed_client_receive(&bed->clients[i]);
    for (size_t i = 0; i < bed->packet_count; i++)
        free(bed->packets[i]);
    free(bed->packets);
    for (bed_connection *next; bed->connections; bed->connections = next) {
        next = bed->connections->next;
        free(bed->connections);
    }
}
