/* A match's signed result. Does no I/O.
 *
 *   {"version": 1, "room": ID, "result": TEXT, "public_key": HEX, "signature": HEX}
 *
 * TEXT is a JSON object inside a string, so that the Ed25519 signature is of exact bytes, and a
 * reader needs no canonical form. No ticket starts with a brace, so one key can sign both. */
#pragma once

#include "game/header.h"
#include "wire/ticket.h"

enum { LS_RESULT_FORMAT = 1 };

/* How a match ended. */
typedef struct ls_outcome {
    char room[32];
    ls_header header;
    uint32_t frames;
    uint64_t checksum;
    ls_bytes report; /* the room's JSON object */
} ls_outcome;

/* Appends the document. `replay` is empty if there is none, and `whole` if it has every frame. */
void ls_result_sign(const ls_outcome *outcome, ls_bytes replay, bool whole, const ls_signer *signer,
                    ls_buffer *document);
