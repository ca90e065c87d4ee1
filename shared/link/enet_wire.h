/* ENet's datagrams, as enet/protocol.h lays them out. Its numbers are big-endian.
 *
 *   | timed:1 compressed:1 session:2 peer:12 | time:16, if timed | command | payload | command...
 */
#pragma once

#include <enet/enet.h>

#include "base/bytes.h"

/* Whom a datagram is for: the session and peer bits together. */
typedef uint16_t ls_enet_target;

static inline ls_enet_target ls_enet_target_of(uint32_t peer, uint32_t session)
{
    return (ls_enet_target)((peer & ENET_PROTOCOL_MAXIMUM_PEER_ID) |
                            (session & 3) << ENET_PROTOCOL_HEADER_SESSION_SHIFT);
}

static inline uint32_t ls_enet_peer_of(ls_enet_target target)
{
    return target & ENET_PROTOCOL_MAXIMUM_PEER_ID;
}

typedef struct ls_enet_header {
    ls_enet_target target;
    bool timed;
    uint16_t time;
} ls_enet_header;

/* Fails `in` for a compressed datagram. */
ls_enet_header ls_enet_read_header(ls_reader *in);
void ls_enet_write_header(ls_buffer *out, ls_enet_header header);
/* Appends a whole datagram, for another target. */
void ls_enet_retarget(ls_buffer *out, ls_bytes datagram, ls_enet_target target);

typedef struct ls_enet_command {
    ENetProtocolCommand kind;
    ENetProtocol fields;
    ls_bytes payload;
    ls_bytes whole;
} ls_enet_command;

/* False at the end; or after failing `in`, for a command that is cut short or that no link uses. */
bool ls_enet_read_command(ls_reader *in, ls_enet_command *command);

/* Appends the datagram that accepts `request`. The asker is to send to `target`, and to expect that
 * session in what it gets. */
void ls_enet_write_acceptance(ls_buffer *out, const ENetProtocolConnect *request,
                              ls_enet_target target, uint32_t mtu);
