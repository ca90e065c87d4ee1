/* Moves datagrams with recvmmsg and sendmmsg, and takes the socket away from ENet.
 *
 * A shared libenet calls its own enet_socket_send and enet_socket_receive through the dynamic
 * linker, so the definitions here replace them in any program that links this file. For an ENet
 * host that is not a link's, they pass the call on. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */

#include "link/private.h"

#ifdef __linux__

#include <dlfcn.h>
#include <string.h>

#include "base/memory.h"

enum { SERVER_BATCH = 64, CLIENT_BATCH = 4 };

/* One byte more than is allowed shows a datagram as too long. */
enum { ROOM = LS_LINK_MAX_DATAGRAM + 1 };

typedef struct envelope {
    struct iovec vector;
    struct sockaddr_in address;
    uint8_t data[ROOM];
} envelope;

/* `size` messages to read into, then `size` to write from; their envelopes follow. */
typedef struct ls_batch {
    uint32_t size;
    uint32_t written;
    struct mmsghdr messages[];
} ls_batch;

static _Thread_local struct {
    ls_link *link;
    const ls_datagram *datagram;
} diverted;

static int (*stock_send)(ENetSocket, const ENetAddress *, const ENetBuffer *, size_t);
static int (*stock_receive)(ENetSocket, ENetAddress *, ENetBuffer *, size_t);

__attribute__((constructor)) static void find_stock_functions(void)
{
    *(void **)&stock_send = dlsym(RTLD_NEXT, "enet_socket_send");
    *(void **)&stock_receive = dlsym(RTLD_NEXT, "enet_socket_receive");
}

__attribute__((visibility("default"))) int
enet_socket_send(ENetSocket socket, const ENetAddress *to, const ENetBuffer *parts, size_t count)
{
    if (!diverted.link)
        return stock_send(socket, to, parts, count);
    ls_link_transmit(diverted.link, *to, parts, count);
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += parts[i].dataLength;
    return (int)size;
}

__attribute__((visibility("default"))) int enet_socket_receive(ENetSocket socket, ENetAddress *from,
                                                               ENetBuffer *parts, size_t count)
{
    if (!diverted.link)
        return stock_receive(socket, from, parts, count);
    const ls_datagram *datagram = diverted.datagram;
    if (!datagram)
        return 0;
    diverted.datagram = NULL;
    *from = datagram->address;
    memcpy(parts[0].data, datagram->data, datagram->size);
    return (int)datagram->size;
}

static void divert(ls_link *link, const ls_datagram *datagram)
{
    diverted.link = link;
    diverted.datagram = datagram;
}

static ls_batch *batch_of(ls_link *link)
{
    if (link->batch)
        return link->batch;
    uint32_t size = link->listening ? SERVER_BATCH : CLIENT_BATCH;
    ls_batch *batch =
        ls_alloc(1, sizeof *batch + 2 * size * (sizeof(struct mmsghdr) + sizeof(envelope)));
    batch->size = size;
    envelope *envelopes = (envelope *)&batch->messages[2 * size];
    for (uint32_t i = 0; i < 2 * size; i++) {
        envelope *item = &envelopes[i];
        item->vector = (struct iovec){item->data, ROOM};
        item->address.sin_family = AF_INET;
        batch->messages[i].msg_hdr = (struct msghdr){
            .msg_name = &item->address,
            .msg_namelen = sizeof item->address,
            .msg_iov = &item->vector,
            .msg_iovlen = 1,
        };
    }
    return link->batch = batch;
}

static envelope *envelope_of(const struct mmsghdr *message)
{
    return LS_OWNER(message->msg_hdr.msg_iov, envelope, vector);
}

static void read_datagrams(ls_link *link, uint32_t limit)
{
    ls_batch *batch = batch_of(link);
    for (uint32_t read = 0; read < limit; read += batch->size) {
        int count = recvmmsg(link->host->socket, batch->messages, batch->size, MSG_DONTWAIT, NULL);
        for (int i = 0; i < count; i++) {
            envelope *item = envelope_of(&batch->messages[i]);
            ENetAddress from = {item->address.sin_addr.s_addr, ntohs(item->address.sin_port)};
            ls_link_arrive(link, &(ls_datagram){from, item->data, batch->messages[i].msg_len});
        }
        if (count < (int)batch->size)
            return;
    }
}

static void flush_datagrams(ls_link *link)
{
    ls_batch *batch = batch_of(link);
    for (uint32_t done = 0; done < batch->written;) {
        int count = sendmmsg(link->host->socket, &batch->messages[batch->size + done],
                             batch->written - done, MSG_DONTWAIT | MSG_NOSIGNAL);
        /* A datagram that cannot leave is lost, and holds up no other. */
        link->totals.send_errors += count <= 0;
        done += (uint32_t)LS_MAX(count, 1);
    }
    batch->written = 0;
}

static void write_datagram(ls_link *link, ENetAddress to, const ENetBuffer *parts, size_t count)
{
    ls_batch *batch = batch_of(link);
    envelope *item = envelope_of(&batch->messages[batch->size + batch->written++]);
    ls_buffer out = ls_buffer_over(item->data, LS_LINK_MAX_DATAGRAM);
    for (size_t i = 0; i < count; i++)
        ls_write(&out, parts[i].data, parts[i].dataLength);
    item->vector.iov_len = out.size;
    item->address.sin_addr.s_addr = to.host;
    item->address.sin_port = htons(to.port);
    if (batch->written == batch->size)
        flush_datagrams(link);
}

/* ENet may have been linked so that it calls its own functions, whatever the program defines. Both
 * of ours are live, or neither. */
static bool replacements_are_live(void)
{
    ENetHost *host = enet_host_create(NULL, 1, 1, 0, 0);
    if (!host)
        return false;
    divert(&(ls_link){0}, &(ls_datagram){.data = (uint8_t[1]){0}, .size = 1});
    enet_host_service(host, NULL, 0);
    bool live = !diverted.datagram;
    divert(NULL, NULL);
    enet_host_destroy(host);
    return live;
}

bool ls_link_enable_batching(void)
{
    static const ls_link_driver driver = {read_datagrams, write_datagram, flush_datagrams, divert};
    ls_link_installed_driver = replacements_are_live() ? &driver : NULL;
    return ls_link_installed_driver != NULL;
}

#else

bool ls_link_enable_batching(void)
{
    return false;
}

#endif
