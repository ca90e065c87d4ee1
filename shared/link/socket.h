/* Where a link's datagrams come from and go: UDP, a bad network made on purpose, or a test's. */
#pragma once

#include "base/bytes.h"
#include "link/address.h"

enum { LS_MAX_DATAGRAM = 1200, LS_MAX_BATCH = 64 };

typedef struct ls_udp_path {
    ls_address remote;
    /* Which of this machine's addresses, so that a reply leaves from the one that was asked; zero
     * leaves that to the system. */
    ls_ip local;
} ls_udp_path;

/* A datagram that was too long is given as LS_MAX_DATAGRAM + 1 bytes. */
typedef void ls_datagram_handler(void *context, const ls_udp_path *path, ls_bytes datagram);

/* Nothing here blocks, and a datagram that cannot leave is lost. */
typedef struct ls_socket ls_socket;
struct ls_socket {
    /* Gives about `limit` datagrams at most. The handler may send. */
    void (*receive)(ls_socket *socket, uint64_t now_us, uint32_t limit,
                    ls_datagram_handler *handler, void *context);
    /* It leaves by the next flush. */
    void (*send)(ls_socket *socket, const ls_udp_path *path, ls_bytes datagram);
    void (*flush)(ls_socket *socket, uint64_t now_us);
    void (*close)(ls_socket *socket);

    intptr_t descriptor; /* to wait on */
    uint64_t due_us;     /* when it has work though the descriptor is quiet; or UINT64_MAX */
    ls_address address;
    uint64_t send_errors;
    /* Its user's, or NULL. It is shown a batch before the handler is, with the same context. */
    void (*preview)(void *context, const ls_bytes *datagrams, uint32_t count);
};

/* udp.c */

/* Port 0 takes any free port, and [::] takes IPv4 too. On Linux one system call moves up to `batch`
 * datagrams, which is at most LS_MAX_BATCH. */
ls_socket *ls_udp_open(ls_address address, uint32_t batch, ls_error *error);
/* Asks for buffers of that size, and gives what the system grants. */
int ls_udp_grow_buffers(ls_socket *socket, int bytes);

/* impair.c */

/* It applies to every datagram, in each direction. */
typedef struct ls_impairment {
    uint32_t loss_ppm;  /* 50,000 is 5% */
    uint32_t delay_ms;  /* half of the round trip that it adds */
    uint32_t jitter_ms; /* up to this much more or less, so datagrams overtake each other */
    uint64_t seed;
} ls_impairment;

/* Takes over `socket`, and gives one that loses and delays its datagrams. */
ls_socket *ls_socket_impair(ls_socket *socket, const ls_impairment *impairment);
