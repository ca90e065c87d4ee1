#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "link/socket.h"

/* Beyond this a lane drops what comes, as a router would. */
enum { MAX_HELD = 1024 };

typedef struct held {
    struct held *next;
    uint64_t due_us;
    ls_udp_path path;
    size_t size;
    uint8_t data[];
} held;

/* Each direction draws its own numbers, so that its fate does not depend on the other's traffic. */
typedef struct lane {
    held *first;
    uint32_t count;
    ls_random random;
} lane;

typedef struct impaired {
    ls_socket socket;
    ls_socket *inner;
    ls_impairment how;
    uint64_t now_us;
    lane in, out;
} impaired;

static void hold(impaired *self, lane *way, const ls_udp_path *path, ls_bytes datagram)
{
    const ls_impairment *how = &self->how;
    if (ls_random_below(&way->random, 1000000) < how->loss_ppm || way->count == MAX_HELD)
        return;
    uint64_t late_ms =
        (uint64_t)how->delay_ms + ls_random_below(&way->random, 2 * how->jitter_ms + 1);
    held *item = ls_alloc(1, sizeof *item + datagram.size);
    item->due_us = self->now_us + 1000 * (late_ms - LS_MIN(late_ms, how->jitter_ms));
    item->path = *path;
    item->size = datagram.size;
    memcpy(item->data, datagram.data, datagram.size);

    held **place = &way->first;
    while (*place && (*place)->due_us <= item->due_us)
        place = &(*place)->next;
    item->next = *place;
    *place = item;
    way->count++;
}

static void release(lane *way, uint64_t now_us, ls_datagram_handler *handler, void *context)
{
    while (way->first && way->first->due_us <= now_us) {
        held *item = way->first;
        way->first = item->next;
        way->count--;
        if (handler)
            handler(context, &item->path, (ls_bytes){item->data, item->size});
        free(item);
    }
}

static uint64_t due_us(const lane *way)
{
    return way->first ? way->first->due_us : UINT64_MAX;
}

static void hold_inbound(void *context, const ls_udp_path *path, ls_bytes datagram)
{
    impaired *self = context;
    hold(self, &self->in, path, datagram);
}

static void pass_outbound(void *context, const ls_udp_path *path, ls_bytes datagram)
{
    ls_socket *inner = context;
    inner->send(inner, path, datagram);
}

static void impaired_receive(ls_socket *socket, uint64_t now_us, uint32_t limit,
                             ls_datagram_handler *handler, void *context)
{
    impaired *self = LS_OWNER(socket, impaired, socket);
    self->now_us = now_us;
    self->inner->receive(self->inner, now_us, limit, hold_inbound, self);
    release(&self->in, now_us, handler, context);
}

static void impaired_send(ls_socket *socket, const ls_udp_path *path, ls_bytes datagram)
{
    impaired *self = LS_OWNER(socket, impaired, socket);
    hold(self, &self->out, path, datagram);
}

static void impaired_flush(ls_socket *socket, uint64_t now_us)
{
    impaired *self = LS_OWNER(socket, impaired, socket);
    self->now_us = now_us;
    release(&self->out, now_us, pass_outbound, self->inner);
    self->inner->flush(self->inner, now_us);
    socket->send_errors = self->inner->send_errors;
    socket->due_us = LS_MIN(due_us(&self->in), due_us(&self->out));
}

/* What is on its way out still arrives, as it would on a real network. */
static void impaired_close(ls_socket *socket)
{
    impaired *self = LS_OWNER(socket, impaired, socket);
    release(&self->in, UINT64_MAX, NULL, NULL);
    release(&self->out, UINT64_MAX, pass_outbound, self->inner);
    self->inner->close(self->inner);
    free(self);
}

ls_socket *ls_socket_impair(ls_socket *socket, const ls_impairment *impairment)
{
    impaired *self = ls_alloc(1, sizeof *self);
    self->socket = (ls_socket){impaired_receive,   impaired_send, impaired_flush, impaired_close,
                               socket->descriptor, UINT64_MAX,    socket->address};
    self->inner = socket;
    self->how = *impairment;
    ls_random seeds = ls_random_seeded(impairment->seed);
    self->in.random = ls_random_seeded(ls_random_u64(&seeds));
    self->out.random = ls_random_seeded(ls_random_u64(&seeds));
    return &self->socket;
}
