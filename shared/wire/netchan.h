/* One end of a connection, with its large messages, which go in paced pieces. Does no I/O but
 * through its transport.
 *
 * On the bulk channel a message's first piece starts with the size of the whole, as a varint. */
#pragma once

#include "wire/transport.h"

/* Zeroed, it is closed. */
typedef struct ls_netchan {
    const ls_transport *transport;
    uint32_t connection;
    uint32_t features;
    uint8_t missed;                /* the low bits of a count of the datagrams that have not come */
    size_t bulk_limit;             /* the largest message that may come in pieces; 0 at first */
    struct ls_transfer *transfers; /* still to go */
    ls_buffer arriving;
    size_t arriving_size;
} ls_netchan;

void ls_netchan_open(ls_netchan *netchan, const ls_transport *transport, uint32_t connection,
                     uint32_t features);
/* For when the other end, or the link, has ended it. */
void ls_netchan_forget(ls_netchan *netchan);
/* Ends it after the control messages already sent. */
void ls_netchan_close(ls_netchan *netchan);

static inline bool ls_netchan_is_open(const ls_netchan *netchan)
{
    return netchan->transport != NULL;
}

/* Up to LS_MAX_MESSAGE bytes, as a datagram or a control message. */
void ls_netchan_send(ls_netchan *netchan, uint32_t channel, ls_bytes message);

/* Queues a bulk message of `head`, which it takes over, and then `body`, which must outlive the
 * netchan. */
void ls_netchan_post(ls_netchan *netchan, ls_buffer *head, ls_bytes body);
/* How many are queued. */
size_t ls_netchan_transfers(const ls_netchan *netchan);
/* Sends a few more pieces, if the last ones have got through. Call it once a frame. */
void ls_netchan_pump(ls_netchan *netchan);

typedef enum ls_arrival {
    LS_ARRIVAL_MESSAGE,
    LS_ARRIVAL_NOTHING, /* a piece that completes no message */
    LS_ARRIVAL_MALFORMED,
} ls_arrival;

/* Holds a message while it is handled, even if that closes the netchan. Needs no clearing. */
typedef struct ls_inbox {
    ls_bytes message;
    ls_buffer whole;
} ls_inbox;

/* Takes what the transport delivered. Whatever it gives, call ls_buffer_free on `inbox->whole`. */
ls_arrival ls_netchan_receive(ls_netchan *netchan, const ls_message *message, ls_inbox *inbox);
