/* What the files of the link share.
 *
 *   link.c       the connections, and what is the same in both protocols
 *   protocol1/   what released clients speak
 *   protocol2/   accept.c and dial.c shake hands, and packets.c seals all that follows
 *   tunnel.c     ENet, for what is reliable; frames, which are nearly all the traffic, go round it
 *   udp.c        the socket */
#pragma once

#include "link/link.h"
#include "link/protocol1/protocol1.h"
#include "link/protocol2/protocol2.h"

typedef enum ls_link_state {
    LS_LINK_FREE,
    LS_LINK_HANDSHAKE,
    LS_LINK_OPEN,    /* the core's */
    LS_LINK_CLOSING, /* no longer the core's, and still delivering its last messages */
} ls_link_state;

/* What a protocol does for the link. It is also given the datagrams that start as its own do. */
typedef struct ls_protocol {
    void (*send)(ls_link *link, ls_link_connection *to, uint32_t channel, ls_bytes message);
    /* What comes out of `link->reliable`: a datagram for the other end, or a message from it. */
    void (*transmit)(ls_link *link, ls_link_connection *to, ls_bytes datagram);
    void (*deliver)(ls_link *link, ls_link_connection *from, uint32_t channel, ls_bytes message);
    /* Frees what it holds, and says goodbye once if `farewell`. */
    void (*close)(ls_link *link, ls_link_connection *connection, bool farewell);
} ls_protocol;

extern const ls_protocol ls_protocol1, ls_protocol2;

struct ls_link_connection {
    const ls_protocol *protocol;
    ls_link_state state;
    bool heard; /* since it was last tended */
    bool reliable_is_open;
    bool overflowed; /* it has had to drop a reliable message, and ends when next tended */
    ls_udp_path path;
    union {
        ls_protocol1_connection v1;
        ls_protocol2_connection v2;
    };
    uint64_t since_us; /* of its state; while open, of when it was last found heard */
    /* Reliable bytes: all that were sent, and those that had got through when last tended. */
    uint32_t sent, through;
    uint64_t progress_us;  /* when that last grew, or there was nothing to wait for */
    uint32_t heard_for_us; /* since then */
};

struct ls_link {
    ls_socket *socket;
    ls_reliable *reliable;
    uint64_t now_us;
    const ls_transport_events *events; /* during ls_link_receive */
    ls_link_totals totals;

    ls_link_connection *connections;
    uint32_t capacity;
    uint32_t used;      /* those from this on have never been */
    uint32_t unsettled; /* how many are in a handshake, or closing */
    bool overflowed;    /* some connection has */
    uint64_t tended_us;

    /* A server has the first two, and a client the third. */
    ls_protocol1_listener *listener1;
    ls_protocol2_listener *listener2;
    ls_dialer *dialer;
    char *warning;
};

static inline uint32_t ls_link_number_of(const ls_link *link, const ls_link_connection *connection)
{
    return (uint32_t)(connection - link->connections);
}

/* A connection in LS_LINK_HANDSHAKE, or NULL. With none free it takes the place of one that is slow
 * to open or to close, or that has shown less than this protocol's handshake has. */
ls_link_connection *ls_link_begin(ls_link *link, const ls_protocol *protocol,
                                  const ls_udp_path *path);
/* Each frees the connection if it is false. The second gives it to the core. */
bool ls_link_open_reliable(ls_link *link, ls_link_connection *connection, uint32_t max_datagram);
void ls_link_establish(ls_link *link, ls_link_connection *connection, const uint8_t *key,
                       uint32_t features);
/* Ends it for a cause of the other end's, and tells the core if that has it. */
void ls_link_lose(ls_link *link, ls_link_connection *connection, const char *refusal);
/* The same, after giving the core the reliable messages that came before. */
void ls_link_hear_goodbye(ls_link *link, ls_link_connection *connection);
void ls_link_free_connection(ls_link *link, ls_link_connection *connection, bool farewell);

void ls_link_send_datagram(ls_link *link, const ls_udp_path *path, ls_bytes datagram);
void ls_link_send_reliably(ls_link *link, ls_link_connection *to, uint32_t channel,
                           ls_bytes message);
/* To the core, if the connection is open. */
void ls_link_give(ls_link *link, ls_link_connection *from, const ls_message *message);
