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
    void (*send)(void *context, uint32_t peer, uint32_t channel, ls_bytes message);
    uint32_t (*unacknowledged)(void *context, uint32_t peer);
    void (*disconnect)(void *context, uint32_t peer);
    void *context;
} ls_transport;

/* Zeroed, it is closed. */
typedef struct ls_line {
    const ls_transport *transport;
    uint32_t peer;
    bool encrypted;
    ls_cipher cipher;
    size_t bulk_limit;         /* the largest message that may come in pieces; 0 at first */
    struct ls_parcel *parcels; /* still to go */
    ls_buffer arriving;
    size_t arriving_size;
} ls_line;

void ls_line_open(ls_line *line, const ls_transport *transport, uint32_t peer);
/* For when the other end, or the link, has ended it. */
void ls_line_forget(ls_line *line);
/* Ends it after the control messages already sent. */
void ls_line_close(ls_line *line);

static inline bool ls_line_is_open(const ls_line *line)
{
    return line->transport != NULL;
}

/* Up to LS_MAX_MESSAGE bytes, as a datagram or a control message; in the clear until `encrypted`.
 */
void ls_line_send(ls_line *line, uint32_t channel, ls_bytes message);

/* Queues a bulk message of `head`, which it takes over, and then `body`, which must outlive the
 * line. */
void ls_line_post(ls_line *line, ls_buffer *head, ls_bytes body);
/* How many are queued. */
size_t ls_line_parcels(const ls_line *line);
/* Sends a few more pieces, if the last ones have got through. Call it once a frame. */
void ls_line_pump(ls_line *line);

typedef enum ls_arrival {
    LS_ARRIVAL_MESSAGE,
    LS_ARRIVAL_OVERTAKEN, /* a datagram that is older than one already given */
    LS_ARRIVAL_NOTHING,   /* a repeat, or a piece that completes no message */
    LS_ARRIVAL_TAMPERED,
    LS_ARRIVAL_MALFORMED,
} ls_arrival;

/* Holds a message while it is handled, even if that closes the line. Needs no clearing. */
typedef struct ls_inbox {
    ls_bytes message;
    ls_buffer whole;
    uint8_t plain[LS_MAX_MESSAGE];
} ls_inbox;

/* Takes what the link delivered. Whatever it gives, call ls_buffer_free on `inbox->whole`. */
ls_arrival ls_line_receive(ls_line *line, uint32_t channel, ls_bytes sealed, ls_inbox *inbox);
