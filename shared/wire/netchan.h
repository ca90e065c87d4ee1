/* One end of a connection, with its transfers: large messages, which go on the bulk channel in
 * paced pieces, and packed if both ends can. Does no I/O but through its transport.
 *
 * On the bulk channel a message's first piece starts with the size of the whole, as a varint. */
#pragma once

#include "base/blob.h"
#include "base/rate.h"
#include "wire/pacer.h"
#include "wire/packing.h"
#include "wire/transport.h"

/* Zeroed, it is closed. */
typedef struct ls_netchan {
    const ls_transport *transport;
    uint32_t connection;
    uint32_t features;
    uint8_t missed; /* the low bits of a count of the datagrams that have not come */

    struct ls_transfer *transfers; /* still to go */
    ls_pacer pacer;

    size_t bulk_limit;      /* the largest message that may come in pieces; 0 at first */
    uint64_t bulk_received; /* bytes, ever */
    ls_buffer arriving;
    size_t arriving_size;
    ls_unpacker *unpacker; /* while a packed message comes */
} ls_netchan;

void ls_netchan_open(ls_netchan *netchan, const ls_transport *transport, uint32_t connection,
                     uint32_t features);
/* For when the other end, or the transport, has ended it. */
void ls_netchan_forget(ls_netchan *netchan);
/* Ends it after the control messages already sent. */
void ls_netchan_close(ls_netchan *netchan);

static inline bool ls_netchan_is_open(const ls_netchan *netchan)
{
    return netchan->transport != NULL;
}

/* Up to LS_MAX_MESSAGE bytes, as a datagram or a control message. */
void ls_netchan_send(ls_netchan *netchan, uint32_t channel, ls_bytes message);

/* Queues a transfer of `head`, which it takes over, and then `body`, which must outlive the
 * netchan. Only the body is packed. */
void ls_netchan_post(ls_netchan *netchan, ls_buffer *head, ls_bytes body);
/* The same, with a body that it retains. */
void ls_netchan_post_blob(ls_netchan *netchan, ls_buffer *head, ls_blob *body);
/* How many are queued. */
size_t ls_netchan_transfers(const ls_netchan *netchan);
/* Whether a transfer is under way, and waits for nothing but the path. */
bool ls_netchan_is_sending(const ls_netchan *netchan);
/* Sends a few more pieces, if the last ones have got through. Call it once a frame. Packing takes
 * time, so all the netchans of one thread share `packing`, which rations it. */
void ls_netchan_pump(ls_netchan *netchan, ls_rate *packing, uint64_t now_us);

typedef enum ls_arrival {
    LS_ARRIVAL_MESSAGE,
    LS_ARRIVAL_NOTHING, /* a step of a transfer */
    LS_ARRIVAL_OFFER,   /* only a transfer's head; ls_netchan_accept asks for the rest */
    LS_ARRIVAL_MALFORMED,
} ls_arrival;

/* Holds a message while it is handled, even if that closes the netchan. Needs no clearing. */
typedef struct ls_inbox {
    ls_bytes message;
    ls_buffer whole;
} ls_inbox;

/* Takes what the transport delivered. Whatever it gives, call ls_buffer_free on `inbox->whole`. */
ls_arrival ls_netchan_receive(ls_netchan *netchan, const ls_message *message, ls_inbox *inbox);
/* `bases` are whatever may have pages in common with the body; they are not kept. If they have them
 * all, that gives the message. */
ls_arrival ls_netchan_accept(ls_netchan *netchan, const ls_bytes *bases, size_t count,
                             ls_inbox *inbox);

typedef struct ls_progress {
    size_t done, total; /* bytes, unpacked; both 0 while nothing comes */
} ls_progress;

ls_progress ls_netchan_progress(const ls_netchan *netchan);
