/* Protocol 2 over UDP. docs/protocol.md tells it in full.
 *
 *   'H' hello    cookie (8) | the handshake's greeting
 *   'C' cookie   the first 8 bytes of the greeting | cookie (8)
 *   'A' answer   the handshake's answer
 *   'P' proof    session id (6) | the handshake's proof
 *   'F' frames   session id (6) | u32 counter | sealed: a message of the unreliable channel
 *   'L' link     session id (6) | u32 counter | sealed: u8 kind, and what that kind has
 *   'R' reset    reset token (16)
 *
 * A session's id is the server's number for the connection in 12 bits, and 36 random ones. */
#pragma once

#include "link/link.h"
#include "wire/handshake.h"

typedef enum ls_packet_type {
    LS_PACKET_HELLO = 'H',
    LS_PACKET_COOKIE = 'C',
    LS_PACKET_ANSWER = 'A',
    LS_PACKET_PROOF = 'P',
    LS_PACKET_FRAMES = 'F',
    LS_PACKET_LINK = 'L',
    LS_PACKET_RESET = 'R',
} ls_packet_type;

/* Every type has this bit. To ENet it means a compressed datagram, which protocol 1 never has. */
static inline bool ls_is_protocol2(ls_bytes datagram)
{
    return datagram.data[0] & 0x40;
}

enum {
    LS_COOKIE_BYTES = 8,
    LS_SESSION_NUMBER_BITS = 12,
    LS_SESSION_ID_BITS = 48,
    LS_PACKET_OVERHEAD = 1 + 6 + 4 + LS_TAG_BYTES,
    /* What fits in an IPv4 packet of 576 bytes, which every path carries. */
    LS_SAFE_DATAGRAM = 548,
};

typedef struct ls_link_connection ls_link_connection;

/* Frames and the link's own packets are counted apart, so that each has its own losses. */
typedef struct ls_packet_stream {
    uint32_t sent;
    ls_replay_window window;
} ls_packet_stream;

typedef struct ls_protocol2_connection {
    uint64_t session_id;
    ls_keys keys;
    uint64_t heard_us;
    struct ls_pending *pending; /* on a server, until the proof has come */
    ls_packet_stream frames;

    /* A frame touches nothing from here on. */
    ls_packet_stream own;
    struct ls_route *route; /* once its path has changed, or has had to carry much */
} ls_protocol2_connection;

/* packets.c */
void ls_write_session_id(ls_buffer *out, uint64_t id);
uint64_t ls_read_session_id(ls_reader *in);
/* Takes the keys of a finished handshake, and gives the connection to the core. */
void ls_packets_start(ls_link *link, ls_link_connection *connection, const ls_noise *noise,
                      uint32_t features);
/* Takes a sealed packet that names this connection. False if it is malformed. */
bool ls_packets_take(ls_link *link, ls_link_connection *from, const ls_udp_path *path,
                     ls_bytes packet);

/* accept.c */
typedef struct ls_protocol2_listener ls_protocol2_listener;
ls_protocol2_listener *ls_protocol2_listen(const ls_identity *identity);
/* Takes NULL. */
void ls_protocol2_stop(ls_protocol2_listener *listener);
/* The number of the connection that a datagram of frames claims to be from, or UINT32_MAX. */
uint32_t ls_protocol2_sender(ls_bytes datagram);
bool ls_protocol2_take(ls_link *link, const ls_udp_path *path, ls_bytes datagram);
void ls_pending_free(struct ls_pending *pending);

/* dial.c */
typedef struct ls_dialer ls_dialer;
ls_dialer *ls_dialer_create(const ls_addresses *server);
/* Takes NULL. */
void ls_dialer_destroy(ls_dialer *dialer);
/* See the transport's `aim`. A host that is a name is looked up, which blocks. */
bool ls_dialer_aim(ls_dialer *dialer, const ls_place *place);
void ls_dialer_start(ls_link *link, const ls_credentials *credentials);
bool ls_dialer_take(ls_link *link, const ls_udp_path *path, ls_bytes datagram);
/* Sends again what has had no answer. */
void ls_dialer_run(ls_link *link);
uint64_t ls_dialer_due_us(const ls_link *link);
