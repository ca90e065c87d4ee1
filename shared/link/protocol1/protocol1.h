/* Protocol 1, which the clients of release 0.1.0 speak: ENet's own datagrams, in the open, around
 * sealed messages. Those are protocol 2's, with no members and no features.
 *
 *   client                                   server
 *   ENet's CONNECT ------------------------>
 *                  <------------------------ ENet's VERIFY_CONNECT
 *   greeting       -- reliable, clear ----->
 *                  <-- reliable, clear ----- greeting
 *   JOIN           -- reliable, sealed ----> which proves the client's key
 *
 * A connection is known by its address, and ends with it. */
#pragma once

#include "link/link.h"
#include "link/protocol1/cipher.h"

typedef struct ls_protocol1_connection {
    uint16_t inward, outward; /* ENet's targets */
    uint16_t group;           /* numbers the frames to it */
    uint32_t connect_id;
    bool greeted, sealed;
    union {
        struct {
            ls_protocol1_greeting client, server;
        } greetings;
        ls_protocol1_cipher cipher; /* once `sealed` */
    };
} ls_protocol1_connection;

/* serve.c */
typedef struct ls_protocol1_listener ls_protocol1_listener;
ls_protocol1_listener *ls_protocol1_listen(const ls_identity *identity);
/* Takes NULL. */
void ls_protocol1_stop(ls_protocol1_listener *listener);
bool ls_protocol1_take(ls_link *link, const ls_udp_path *path, ls_bytes datagram);

/* datagrams.c */

/* What a CONNECT carries when it is only a question. */
enum { LS_PROTOCOL1_QUESTION = 0x4c533f };

void ls_protocol1_write_connect(ls_buffer *out, uint32_t connect_id, uint32_t data);
void ls_protocol1_write_frame(ls_buffer *out, uint16_t target, uint16_t group, ls_bytes sealed);
void ls_protocol1_write_disconnect(ls_buffer *out, uint16_t target);

/* A server that speaks only protocol 1 ignores protocol 2. To tell it from none at all, a client
 * sends a CONNECT that only such a server answers. `nonce` is four bytes that no one can guess. */
void ls_protocol1_ask(ls_link *link, const ls_udp_path *path, const uint8_t *nonce);
bool ls_protocol1_answers(ls_bytes datagram, const uint8_t *nonce);
