#include "link/link.h"

#include "base/memory.h"
#include "link/private.h"

const ls_link_driver *ls_link_installed_driver;

static void link_free(ls_link *link)
{
    free(link->slots);
    free(link->busy.at);
    free(link->unsent.at);
    free(link->batch);
    free(link->warning);
    free(link);
}

static ls_link *link_open(ls_address address, uint32_t capacity, bool listening, ls_error *error)
{
    ls_link *link = ls_alloc(1, sizeof *link);
    link->capacity = capacity;
    link->listening = listening;
    link->driver = ls_link_installed_driver;
    link->slots = ls_alloc(capacity, sizeof *link->slots);
    link->busy.at = ls_alloc(capacity, sizeof *link->busy.at);
    link->unsent.at = ls_alloc(capacity, sizeof *link->unsent.at);
    if (ls_host_open(link, address, error))
        return link;
    link_free(link);
    return NULL;
}

ls_link *ls_link_listen(ls_address address, uint32_t capacity, ls_error *error)
{
    if (capacity >= 1 && capacity <= LS_LINK_MAX_PEERS)
        return link_open(address, capacity, true, error);
    ls_error_set(error, "one port holds 1 to %d connections, not %u", LS_LINK_MAX_PEERS, capacity);
    return NULL;
}

ls_link *ls_link_connect(ls_address server, const ls_impairment *impairment, uint64_t now_ms,
                         ls_error *error)
{
    /* The address that a server listening everywhere prints; its answers come from loopback. */
    if (server.host == 0)
        server.host = LS_ADDRESS_LOOPBACK;
    ls_address local = {.host = ls_address_is_loopback(server) ? LS_ADDRESS_LOOPBACK : 0};
    ls_link *link = link_open(local, 1, false, error);
    if (!link)
        return NULL;
    link->impairer = ls_impairer_new(impairment);
    if (link->impairer && !link->driver) {
        ls_error_set(error, "loss and delay cannot be injected here: that needs Linux, and ENet as "
                            "a shared library");
        ls_link_close(link);
        return NULL;
    }
    link->now_ms = link->tended_ms = now_ms;
    ls_host_connect(link, server);
    ls_link_flush(link, now_ms);
    return link;
}

void ls_link_close(ls_link *link)
{
    if (!link)
        return;
    /* Nothing will be there to release a goodbye that is held back. */
    ls_impairer_free(link->impairer);
    link->impairer = NULL;
    for (uint32_t peer = 0; peer < link->capacity; peer++)
        if (link->slots[peer].state != LS_SLOT_FREE)
            ls_host_drop(link, peer);
    if (link->driver)
        link->driver->flush(link);
    ls_host_close(link);
    link_free(link);
}

static void take(ls_link *link, ls_datagram *datagram)
{
    link->totals.datagrams_in++;
    link->totals.bytes_in += datagram->size;
    uint32_t peer;
    ls_datagram_kind verdict = ls_link_screen(link, datagram, &peer);
    if (verdict == LS_DATAGRAM_FRAME) {
        size_t skip = sizeof(ls_frame_header);
        link->events->message(link->events->context, peer, LS_LINK_FRAMES,
                              (ls_bytes){datagram->data + skip, datagram->size - skip});
    } else if (verdict == LS_DATAGRAM_ENET) {
        ls_host_serve_peer(link, peer, datagram);
    }
}

void ls_link_arrive(ls_link *link, ls_datagram *datagram)
{
    if (!link->impairer) {
        take(link, datagram);
        return;
    }
    ENetBuffer whole = {.data = datagram->data, .dataLength = datagram->size};
    ls_impairer_hold(link->impairer, LS_INBOUND, link->now_ms, datagram->address, &whole, 1);
}

void ls_link_transmit(ls_link *link, ENetAddress to, const ENetBuffer *parts, size_t count)
{
    if (link->impairer)
        ls_impairer_hold(link->impairer, LS_OUTBOUND, link->now_ms, to, parts, count);
    else if (link->driver)
        link->driver->write(link, to, parts, count);
    else if (enet_socket_send(link->host->socket, &to, parts, count) <= 0)
        link->totals.send_errors++;
}

/* Passes on what the impairer has held long enough. */
static void release(ls_link *link, ls_direction direction)
{
    ls_datagram *due;
    while (link->impairer && (due = ls_impairer_release(link->impairer, direction, link->now_ms))) {
        ENetBuffer whole = {.data = due->data, .dataLength = due->size};
        if (direction == LS_INBOUND)
            take(link, due);
        else
            link->driver->write(link, due->address, &whole, 1);
        free(due);
    }
}

void ls_link_receive(ls_link *link, uint64_t now_ms, const ls_link_events *events)
{
    uint32_t limit = 1024 + link->capacity;
    link->now_ms = now_ms;
    link->events = events;
    if (link->driver)
        link->driver->read(link, limit);
    else
        ls_host_serve_all(link, limit);
    release(link, LS_INBOUND);
    ls_host_tend(link);
    link->events = NULL;
    ls_link_flush(link, now_ms);
}

uint64_t ls_link_due_ms(const ls_link *link)
{
    uint64_t due_ms = ls_host_due_ms(link);
    return link->impairer ? LS_MIN(due_ms, ls_impairer_due_ms(link->impairer)) : due_ms;
}

static void send_frame(ls_link *link, ls_slot *slot, ls_bytes message)
{
    slot->group++;
    ls_frame_header header = {
        .peer = slot->header,
        .command.header.command =
            ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED | ENET_PROTOCOL_COMMAND_FLAG_UNSEQUENCED,
        .command.header.channelID = LS_LINK_FRAMES,
        .command.unsequencedGroup = ENET_HOST_TO_NET_16(slot->group),
        .command.dataLength = ENET_HOST_TO_NET_16((uint16_t)message.size),
    };
    ENetBuffer parts[] = {
        {.data = &header, .dataLength = sizeof header},
        {.data = (void *)message.data, .dataLength = message.size},
    };
    link->totals.datagrams_out++;
    link->totals.bytes_out += sizeof header + message.size;
    ls_link_transmit(link, slot->address, parts, LS_COUNT(parts));
}

static bool is_in(const ls_link *link, uint32_t peer, ls_slot_state state)
{
    return peer < link->capacity && link->slots[peer].state == state;
}

bool ls_link_send(ls_link *link, uint32_t peer, uint32_t channel, ls_bytes message)
{
    if (!is_in(link, peer, LS_SLOT_OPEN) || channel >= LS_LINK_CHANNELS || message.size == 0 ||
        message.size > LS_LINK_MAX_MESSAGE)
        return false;
    if (channel != LS_LINK_FRAMES)
        return ls_host_send(link, peer, channel, message);
    send_frame(link, &link->slots[peer], message);
    return true;
}

void ls_link_flush(ls_link *link, uint64_t now_ms)
{
    link->now_ms = now_ms;
    ls_host_flush(link);
    release(link, LS_OUTBOUND);
    if (link->driver)
        link->driver->flush(link);
}

void ls_link_disconnect(ls_link *link, uint32_t peer)
{
    if (is_in(link, peer, LS_SLOT_OPEN))
        ls_host_disconnect(link, peer);
    else
        ls_link_drop(link, peer);
}

void ls_link_drop(ls_link *link, uint32_t peer)
{
    if (is_in(link, peer, LS_SLOT_OPEN) ||
        (!link->listening && is_in(link, peer, LS_SLOT_HANDSHAKE)))
        ls_host_drop(link, peer);
}

intptr_t ls_link_descriptor(const ls_link *link)
{
    return (intptr_t)link->host->socket;
}

ls_address ls_link_bound_address(const ls_link *link)
{
    return ls_address_from_enet(link->host->address);
}

const char *ls_link_warning(const ls_link *link)
{
    return link->warning;
}

uint32_t ls_link_unacknowledged(const ls_link *link, uint32_t peer)
{
    return link->slots[peer].unacknowledged;
}

ls_address ls_link_address(const ls_link *link, uint32_t peer)
{
    return ls_address_from_enet(link->slots[peer].address);
}

ls_link_totals ls_link_totals_of(const ls_link *link)
{
    return link->totals;
}
