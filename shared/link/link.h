/* The transport over UDP. A server's link speaks protocols 1 and 2 on one port, and a client's
 * speaks 2. It belongs to one thread, never blocks, and reads no clock: `now_us` is any clock of
 * the caller's that never goes back.
 *
 * Its owner calls ls_link_receive when the descriptor is readable or ls_link_due_us has come (or
 * simply once a frame), and ls_link_flush after the core has sent. A link ends no connection for
 * its silence: how long to wait is the core's to judge. */
#pragma once

#include "link/reliable.h"
#include "link/socket.h"
#include "wire/transport.h"

enum {
    LS_LINK_MAX_CONNECTIONS = 4095,
    /* A connection ends rather than have more than this on its way. */
    LS_LINK_MAX_UNACKNOWLEDGED = 256 * 1024,
    /* A client's link holds three, and a server's two and one for every 32 connections. */
    LS_LINK_CLIENT_DESCRIPTORS = 3,
    LS_LINK_MAX_DESCRIPTORS = 130,
};

typedef struct ls_link ls_link;

/* Port 0 takes any free port. Handshakes take connections too, and a link with none free is silent,
 * so leave room in `capacity` for those who are to be told that the server is full. */
ls_link *ls_link_listen(ls_address address, uint32_t capacity, const ls_identity *identity,
                        ls_error *error);
/* A client's link, which sends nothing until its transport is told to connect. It then tries each
 * address of the server. `impairment` may be NULL. */
ls_link *ls_link_dial(const ls_addresses *server, const ls_impairment *impairment, ls_error *error);

/* The same two, on parts of the caller's, which they take over. */
ls_link *ls_link_listen_on(ls_socket *socket, ls_reliable *reliable, uint32_t capacity,
                           const ls_identity *identity);
ls_link *ls_link_dial_on(ls_socket *socket, ls_reliable *reliable, const ls_addresses *server);

/* Sends what waits, says goodbye once to every connection, and gives no event. Takes NULL. */
void ls_link_close(ls_link *link);

ls_transport ls_link_transport(ls_link *link);

/* Reads what has arrived, up to a bound that a flood cannot stretch, resends what is overdue, and
 * reports the events. */
void ls_link_receive(ls_link *link, uint64_t now_us, const ls_transport_events *events);
/* Costs nothing for connections with nothing to send. */
void ls_link_flush(ls_link *link, uint64_t now_us);
/* After a flush: when ls_link_receive has work even if nothing arrives; UINT64_MAX if never. */
uint64_t ls_link_due_us(const ls_link *link);

/* The socket, to wait on. */
intptr_t ls_link_descriptor(const ls_link *link);
ls_address ls_link_bound_address(const ls_link *link);
/* NULL, or a line for the log if the kernel granted smaller socket buffers than the link needs. */
const char *ls_link_warning(const ls_link *link);

/* Totals since the link opened. Bytes are UDP payload. */
typedef struct ls_link_totals {
    uint64_t datagrams_in, datagrams_out;
    uint64_t bytes_in, bytes_out;
    uint64_t datagrams_refused;  /* malformed, oversized, or of no connection */
    uint64_t datagrams_tampered; /* of a connection, and not sealed by it */
    uint64_t handshakes_refused; /* over a limit, or with no connection free */
    uint64_t handshakes_expired;
    uint64_t send_errors;
} ls_link_totals;

ls_link_totals ls_link_totals_of(const ls_link *link);
