/* What a worker and its parent say to each other. Programs carry their own copy of the worker's
 * side, so a later release must still speak this version.
 *
 * A worker starts with LS_WORKER_VARIABLE set to its parent's version, and with the descriptors
 * below. It greets its parent, and then answers requests in order until their pipe closes.
 *
 *   message  = u32 size | that many bytes
 *   greeting = "LSWK" | varint version | the game, as description.h has it
 *   request  = varint match | u8 hook | varint number | [header] | [seats, limits, baseline] | data
 *   response = varint match | u8 (ok | over << 1) | varint checkpoints | u64 checksum | data
 *
 * The parent numbers a worker's matches from 1, as it creates them. */
#pragma once

#include "worker/request.h"

#define LS_WORKER_VARIABLE "LOCKSTEP_WORKER"
#define LS_WORKER_MAGIC "LSWK"

enum { LS_WORKER_PROTOCOL = 1 };

enum {
    LS_WORKER_REQUESTS = 3, /* a pipe each way, which costs a third less than a socket */
    LS_WORKER_RESPONSES,
    LS_WORKER_ACTIVITY, /* a file that holds an ls_activity, in this machine's byte order */
    LS_WORKER_CONTENT,  /* a file that holds the content of all its matches */
    LS_WORKER_CODE,     /* the parent's copy of the game's file, or that file itself */
    LS_WORKER_DESCRIPTORS,
};

/* Write the bytes between these two. `start` is what the first gave. */
size_t ls_message_begin(ls_buffer *out);
void ls_message_end(ls_buffer *out, size_t start);

typedef enum ls_framing { LS_FRAMING_WHOLE, LS_FRAMING_PARTIAL, LS_FRAMING_BAD } ls_framing;

/* Takes a message off the front of what has arrived, if all of it is there. A size that no message
 * can have is refused before any of its bytes are waited for. */
ls_framing ls_message_take(ls_reader *arrived, ls_bytes *message);

/* Each writer appends a whole message, and each reader is false if its message is malformed. */

void ls_request_write(ls_buffer *out, uint32_t match, const ls_request *request);

/* A request, with room for what it points to. Its data is still the message's. */
typedef struct ls_received_request {
    uint32_t match;
    ls_request request;
    ls_header header;
    ls_baseline baseline;
} ls_received_request;

bool ls_request_read(ls_bytes message, ls_received_request *received);

void ls_response_write(ls_buffer *out, uint32_t match, const ls_response *response);
bool ls_response_read(ls_bytes message, uint32_t *match, ls_response *response);
