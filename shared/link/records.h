/* Protocol 2 over something that is reliable and ordered already, such as a WebSocket: one end of a
 * sealed session, with no I/O. Each record is one message of the carrier's.
 *
 *   client   the handshake's greeting
 *   server   its answer
 *   client   its proof
 *   either   sealed: u8 channel | message
 *            sealed: u8 128 | u32 count of the control and bulk bytes that have come
 *
 * The count gives a transfer its pace, which the carrier hides behind buffers and proxies. */
#pragma once

#include "wire/handshake.h"

enum { LS_MAX_RECORD = 1 + LS_MAX_MESSAGE + LS_TAG_BYTES };

typedef enum ls_records_stage {
    LS_RECORDS_GREETING,
    LS_RECORDS_ANSWER,
    LS_RECORDS_PROOF,
    LS_RECORDS_OPEN,
} ls_records_stage;

/* It holds secrets: wipe it when done. */
typedef struct ls_records {
    ls_sink carrier;        /* each write is one record */
    ls_records_stage stage; /* what it waits for */
    ls_credentials credentials;
    ls_noise noise;
    ls_remote remote; /* all but its source, once open */
    ls_keys keys;
    uint64_t sealed, unsealed;
    uint32_t sent, through;          /* reliable bytes */
    uint32_t received, acknowledged; /* the same, the other way */
} ls_records;

/* A client's end, which writes its greeting at once. */
void ls_records_dial(ls_records *records, const ls_credentials *credentials, ls_sink carrier);
void ls_records_accept(ls_records *records, const ls_identity *identity, ls_sink carrier);

typedef enum ls_received_kind {
    LS_RECEIVED_NOTHING,
    LS_RECEIVED_CONNECTED,
    LS_RECEIVED_MESSAGE,
    /* After these the session is over. */
    LS_RECEIVED_REFUSED, /* the two ends do not suit each other */
    LS_RECEIVED_MALFORMED,
} ls_received_kind;

typedef struct ls_received {
    ls_message message; /* of LS_RECEIVED_MESSAGE */
    ls_error refusal;   /* of a client's LS_RECEIVED_REFUSED */
    uint8_t storage[1 + LS_MAX_MESSAGE];
} ls_received;

ls_received_kind ls_records_take(ls_records *records, ls_bytes bytes, ls_received *record);

void ls_records_send(ls_records *records, uint32_t channel, ls_bytes message);
/* Writes the count, if it has risen. Call it after a batch of records. */
void ls_records_acknowledge(ls_records *records);

static inline uint32_t ls_records_unacknowledged(const ls_records *records)
{
    return records->sent - records->through;
}
