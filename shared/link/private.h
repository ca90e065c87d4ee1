/* What the files of the link share.
 *
 * ENet does the handshakes and the reliable channels. Frames, which are nearly all the traffic, go
 * round it: link.c writes the datagram that ENet would have written, and screen.c knows one when it
 * comes. ENet sweeps all its peers whenever it runs, so host.c shows it one peer at a time. */
#pragma once

#include <enet/enet.h>

#include "base/bytes.h"
#include "link/link.h"

typedef enum ls_slot_state {
    LS_SLOT_FREE,
    LS_SLOT_HANDSHAKE,
    LS_SLOT_OPEN,    /* the caller's */
    LS_SLOT_LEAVING, /* no longer the caller's, and still ENet's */
} ls_slot_state;

/* Our side of a peer. It repeats what a frame needs from the ENetPeer, which is 15 times larger. */
typedef struct ls_slot {
    ENetAddress address;
    uint64_t deadline_ms; /* of a handshake or a leaving; 0 until a flush has told the time */
    uint32_t unacknowledged;
    uint16_t header; /* the first two bytes of a datagram to it */
    uint16_t group;  /* numbers the frames to it */
    uint8_t session; /* in the datagrams from it */
    uint8_t state;
    bool busy, unsent; /* whether it is in the link's lists of those names */
} ls_slot;

typedef struct ls_peer_list {
    uint16_t *at;
    uint32_t count;
} ls_peer_list;

typedef struct ls_datagram {
    ENetAddress address;
    uint8_t *data;
    size_t size;
} ls_datagram;

/* Stands between a link and its socket, once batching is enabled. */
typedef struct ls_link_driver {
    /* Gives up to `limit` waiting datagrams to ls_link_arrive. */
    void (*read)(ls_link *link, uint32_t limit);
    void (*write)(ls_link *link, ENetAddress to, const ENetBuffer *parts, size_t count);
    void (*flush)(ls_link *link);
    /* Until called with no link, ENet writes to ls_link_transmit, and reads `datagram` alone. */
    void (*divert)(ls_link *link, const ls_datagram *datagram);
} ls_link_driver;

extern const ls_link_driver *ls_link_installed_driver;

typedef struct ls_impairer ls_impairer;

struct ls_link {
    ENetHost *host;
    ENetPeer *peers; /* all of them, whatever the host is being shown */
    ls_slot *slots;
    uint32_t capacity;
    uint32_t handshakes;
    bool listening;

    uint64_t now_ms;
    uint64_t tended_ms;
    ls_peer_list busy;   /* peers with a resend or a deadline to watch */
    ls_peer_list unsent; /* peers with something for the next flush */
    const ls_link_events *events;

    const ls_link_driver *driver; /* or NULL: ENet reads and writes the socket itself */
    struct ls_batch *batch;       /* the driver's; released with free() */
    ls_impairer *impairer;
    ls_link_totals totals;
    char *warning;
};

static inline ls_address ls_address_from_enet(ENetAddress address)
{
    return (ls_address){ENET_NET_TO_HOST_32(address.host), address.port};
}

static inline ENetAddress ls_address_to_enet(ls_address address)
{
    return (ENetAddress){ENET_HOST_TO_NET_32(address.host), address.port};
}

/* link.c */
void ls_link_arrive(ls_link *link, ls_datagram *datagram);
void ls_link_transmit(ls_link *link, ENetAddress to, const ENetBuffer *parts, size_t count);

/* screen.c: what is done with a datagram, before ENet sees it. */

/* How a datagram that holds one frame and nothing else begins. Numbers are big-endian. */
typedef struct __attribute__((packed)) ls_frame_header {
    uint16_t peer;
    ENetProtocolSendUnsequenced command;
} ls_frame_header;

typedef enum ls_datagram_kind {
    LS_DATAGRAM_REFUSED,
    LS_DATAGRAM_FRAME,
    LS_DATAGRAM_ENET
} ls_datagram_kind;

/* Sets `peer` unless it refuses. A handshake that it admits has been given that slot. It may
 * rewrite the datagram, or shorten it. */
ls_datagram_kind ls_link_screen(ls_link *link, ls_datagram *datagram, uint32_t *peer);

/* host.c: every call that makes ENet run. */

bool ls_host_open(ls_link *link, ls_address address, ls_error *error);
void ls_host_close(ls_link *link);
void ls_host_connect(ls_link *link, ls_address server);
void ls_host_set_state(ls_link *link, uint32_t peer, ls_slot_state state);
bool ls_host_send(ls_link *link, uint32_t peer, uint32_t channel, ls_bytes message);
void ls_host_flush(ls_link *link);
void ls_host_disconnect(ls_link *link, uint32_t peer);
void ls_host_drop(ls_link *link, uint32_t peer);
/* With a driver: runs one peer, on a datagram from it if there is one. */
void ls_host_serve_peer(ls_link *link, uint32_t peer, const ls_datagram *datagram);
/* Without: lets ENet read up to about `limit` datagrams, and run every peer. */
void ls_host_serve_all(ls_link *link, uint32_t limit);
/* Resends and deadlines. */
void ls_host_tend(ls_link *link);
uint64_t ls_host_due_ms(const ls_link *link);

/* impair.c: holds datagrams back, or loses them. */

typedef enum ls_direction { LS_INBOUND, LS_OUTBOUND } ls_direction;

/* Leaves nothing for an impairment of zeros. */
ls_impairer *ls_impairer_new(const ls_impairment *impairment);
void ls_impairer_free(ls_impairer *impairer);
void ls_impairer_hold(ls_impairer *impairer, ls_direction direction, uint64_t now_ms,
                      ENetAddress address, const ENetBuffer *parts, size_t count);
/* The next datagram that is due, to be released with free(); or NULL. */
ls_datagram *ls_impairer_release(ls_impairer *impairer, ls_direction direction, uint64_t now_ms);
uint64_t ls_impairer_due_ms(const ls_impairer *impairer);
