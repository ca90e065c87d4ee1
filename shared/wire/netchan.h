/* One end of an encrypted connection: seals what goes out, opens what comes in, and carries large
 * messages in paced pieces. Does no I/O but through its transport.
 *
 * On the bulk channel a message's first piece starts with the size of the whole, as a varint. */
#pragma once

#include "base/bytes.h"
#include "wire/cipher.h"

enum { LS_MAX_MESSAGE = LS_LINK_MAX_MESSAGE - LS_SEAL_BYTES };

/* What a core needs of a link, or of a network that a test makes up. See link.h. None of these
 * may call back into the core. */
typedef struct ls_transport {
    void (*send)(void *context, uint32_t connection, uint32_t channel, ls_bytes message);
    uint32_t (*unacknowledged)(void *context, uint32_t connection);
    void (*disconnect)(void *context, uint32_t connection);
    void *context;
} ls_transport;

/* Zeroed, it is closed. */
typedef struct ls_netchan {
    const ls_transport *transport;
    uint32_t connection;
    bool encrypted;
    ls_cipher cipher;
    size_t bulk_limit;             /* the largest message that may come in pieces; 0 at first */
    struct ls_transfer *transfers; /* still to go */
    ls_buffer arriving;
    size_t arriving_size;
} ls_netchan;

void ls_netchan_open(ls_netchan *netchan, const ls_transport *transport, uint32_t connection);
/* For when the other end, or the link, has ended it. */
void ls_netchan_forget(ls_netchan *netchan);
/* Ends it after the control messages already sent. */
void ls_netchan_close(ls_netchan *netchan);

static inline bool ls_netchan_is_open(const ls_netchan *netchan)
{
    return netchan->transport != NULL;
}

/* Up to LS_MAX_MESSAGE bytes, as a datagram or a control message; in the clear until `encrypted`.
 */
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
    LS_ARRIVAL_OVERTAKEN, /* a datagram that is older than one already given */
    LS_ARRIVAL_NOTHING,   /* a repeat, or a piece that completes no message */
    LS_ARRIVAL_TAMPERED,
    LS_ARRIVAL_MALFORMED,
} ls_arrival;

/* Holds a message while it is handled, even if that closes the netchan. Needs no clearing. */
typedef struct ls_inbox {
    ls_bytes message;
    ls_buffer whole;
    uint8_t plain[LS_MAX_MESSAGE];
} ls_inbox;

/* Takes what the link delivered. Whatever it gives, call ls_buffer_free on `inbox->whole`. */
ls_arrival ls_netchan_receive(ls_netchan *netchan, uint32_t channel, ls_bytes sealed,
                              ls_inbox *inbox);
