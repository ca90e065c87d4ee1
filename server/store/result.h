/* A match's signed result. Does no I/O.
 *
 *   {"version": 1, "room": ID, "result": TEXT, "public_key": HEX, "signature": HEX}
 *
 * TEXT is a JSON object inside a string, so that the Ed25519 signature is of exact bytes, and a
 * reader needs no canonical form. No ticket starts with a brace, so one key can sign both. */
#pragma once

#include "replay/recording.h"
#include "wire/ticket.h"

enum { LS_RESULT_FORMAT = 1 };

/* How a match ended. */
typedef struct ls_outcome {
    char room[32];
    ls_header header;
    int64_t started_s, ended_s; /* since 1970 */
    uint32_t frames;
    uint64_t checksum;
    ls_bytes report; /* the room's JSON object */
} ls_outcome;

/* Of an ended journal, which does not know when that was. The report points into it. */
ls_outcome ls_outcome_of(const ls_recording *journal, int64_t ended_s);

/* What a result says of the match's replay. */
typedef struct ls_replay_summary {
    bool exists;
    bool whole;         /* it has every frame */
    uint8_t sha256[32]; /* not the BLAKE2b used elsewhere: every backend has this at hand */
} ls_replay_summary;

/* Appends the document. */
void ls_result_sign(const ls_outcome *outcome, const ls_replay_summary *replay,
                    const ls_signer *signer, ls_buffer *document);
