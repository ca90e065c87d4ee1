/* Messages between a server and its clients, over UDP. The only place that knows ENet, and the
 * wire is stock ENet's. A link belongs to one thread, never blocks, and reads no clock: `now_ms`
 * is any clock of the caller's that never goes back.
 *
 * Its owner calls ls_link_receive when the descriptor is readable or ls_link_due_ms has come (or
 * simply once a frame), and ls_link_flush after sending. A link does not judge liveness: a silent
 * peer is only given up when something reliable has gone unacknowledged for 15 s. */
#pragma once

#include "link/address.h"

enum {
    LS_LINK_MAX_DATAGRAM = 1200,
    LS_LINK_MAX_MESSAGE = 1172, /* the most that ENet puts in one such datagram */
    LS_LINK_MAX_PEERS = 4095,
    LS_LINK_MAX_UNACKNOWLEDGED = 256 * 1024, /* for each peer */
    LS_LINK_SERVER = 0,                      /* the one peer of a client's link */
};

enum {
    LS_LINK_FRAMES,  /* one datagram a message, which may be lost, repeated or overtaken */
    LS_LINK_CONTROL, /* reliable and in order */
    LS_LINK_BULK,    /* the same, in an order of its own */
    LS_LINK_CHANNELS,
};

typedef struct ls_link ls_link;

/* A peer is a slot number below the capacity. It is the caller's from `connected` until
 * `disconnected`, or until the caller ends it, and may then be given to someone else. A client
 * that cannot connect gets `disconnected` alone. The handlers may call anything here but
 * ls_link_receive and ls_link_close. `message` is good until they return.
 */
typedef struct ls_link_events {
    void (*connected)(void *context, uint32_t peer);
    void (*message)(void *context, uint32_t peer, uint32_t channel, ls_bytes message);
    void (*disconnected)(void *context, uint32_t peer);
    void *context;
} ls_link_events;

/* A bad network, made on purpose. It applies to every datagram, in each direction. */
typedef struct ls_impairment {
    uint32_t loss_ppm;  /* 50,000 is 5% */
    uint32_t delay_ms;  /* half of the round trip that it adds */
    uint32_t jitter_ms; /* up to this much more or less, so datagrams overtake each other */
    uint64_t seed;
} ls_impairment;

/* For a program's main, before it opens a link; needs the Meson dependency `link_batching`, which
 * a shared library must not have. From then on links move datagrams in batches, and their cost
 * follows the busy peers and not the capacity. False where this build of ENet or this system does
 * not allow it; links then work all the same, but cannot be impaired. */
bool ls_link_enable_batching(void);

/* Port 0 takes any free port. Handshakes need slots too, and a link with none free is silent, so
 * leave room in `capacity` for those who are to be told that the server is full. */
ls_link *ls_link_listen(ls_address address, uint32_t capacity, ls_error *error);
/* Starts to connect, from a new port, and gives up after 5 s. `impairment` may be NULL. */
ls_link *ls_link_connect(ls_address server, const ls_impairment *impairment, uint64_t now_ms,
                         ls_error *error);
/* Drops every peer, with no event. Takes NULL. */
void ls_link_close(ls_link *link);

/* The socket, to wait on. */
intptr_t ls_link_descriptor(const ls_link *link);
ls_address ls_link_bound_address(const ls_link *link);
/* NULL, or a line for the log if the kernel granted smaller socket buffers than the link needs. */
const char *ls_link_warning(const ls_link *link);

/* Reads what has arrived, up to a bound that a flood cannot stretch, resends what is overdue, and
 * reports the events. */
void ls_link_receive(ls_link *link, uint64_t now_ms, const ls_link_events *events);
/* When ls_link_receive has work even if nothing arrives; UINT64_MAX if never. */
uint64_t ls_link_due_ms(const ls_link *link);

/* Takes a message of 1 to LS_LINK_MAX_MESSAGE bytes, to leave by the next flush. False if the peer
 * is not connected, or if a reliable one would pass LS_LINK_MAX_UNACKNOWLEDGED. */
bool ls_link_send(ls_link *link, uint32_t peer, uint32_t channel, ls_bytes message);
/* Costs nothing for peers with nothing to send. */
void ls_link_flush(ls_link *link, uint64_t now_ms);

/* Both end the peer for the caller: no event of it follows. The first goes on delivering its
 * reliable messages for up to 3 s; the second forgets them, and says goodbye once. */
void ls_link_disconnect(ls_link *link, uint32_t peer);
void ls_link_drop(ls_link *link, uint32_t peer);

/* Reliable bytes taken and not yet acknowledged. Control waits behind bulk that is not yet on the
 * wire, which holds 64 KB: stay under that. */
uint32_t ls_link_unacknowledged(const ls_link *link, uint32_t peer);
ls_address ls_link_address(const ls_link *link, uint32_t peer);

/* Totals since the link opened. Bytes are UDP payload. */
typedef struct ls_link_totals {
    uint64_t datagrams_in, datagrams_out;
    uint64_t bytes_in, bytes_out;
    uint64_t datagrams_refused;  /* malformed, oversized, or from no peer */
    uint64_t handshakes_refused; /* over a limit, or with no slot free */
    uint64_t handshakes_expired;
    uint64_t send_errors;
} ls_link_totals;

ls_link_totals ls_link_totals_of(const ls_link *link);
