/* What makes a link's control and bulk channels reliable: messages go in at one end, datagrams pass
 * between, and the messages come out in order at the other. It is ENet, but in the testbed, whose
 * clock ENet cannot follow.
 *
 * The datagrams are ENet's, with no peer or session in their header. A connection here has no
 * handshake, no goodbye and no time limit: those are the link's. */
#pragma once

#include "base/bytes.h"

typedef struct ls_delivery {
    uint32_t connection, channel;
    ls_bytes message;
} ls_delivery;

typedef struct ls_reliable ls_reliable;
struct ls_reliable {
    bool (*open)(ls_reliable *reliable, uint32_t connection, uint32_t max_datagram);
    /* Forgets all of it, even the messages that `next` has yet to give. */
    void (*close)(ls_reliable *reliable, uint32_t connection);

    /* The message must fit in one datagram, with ENet's 28 bytes. */
    void (*send)(ls_reliable *reliable, uint32_t connection, uint32_t channel, ls_bytes message);
    uint32_t (*unacknowledged)(const ls_reliable *reliable, uint32_t connection);
    /* Takes a datagram from the other end. False for one that no link sends. */
    bool (*take)(ls_reliable *reliable, uint32_t connection, ls_bytes datagram);
    /* Acts on what it was given, and resends what is overdue. */
    void (*run)(ls_reliable *reliable, uint64_t now_us);
    /* The next message that has come, good until the next call of this. */
    bool (*next)(ls_reliable *reliable, ls_delivery *delivery);
    void (*destroy)(ls_reliable *reliable);

    uint64_t due_us; /* when to run it again; UINT64_MAX while it has nothing on its way */

    /* The owner's: a datagram for the other end. Any call may lead to it, and it makes none. */
    void (*transmit)(void *context, uint32_t connection, ls_bytes datagram);
    void *context;
};

/* tunnel.c: stock ENet. At most `backlog` pieces of bulk wait for one that was lost. */
ls_reliable *ls_tunnel_open(uint32_t capacity, uint32_t backlog, ls_error *error);
