/* The reliable messages of a session, in the order of its life. Each starts with its kind.
 *
 *   client                              server
 *   [TICKET]  ------------------------->
 *   JOIN      ------------------------->
 *             <------------------------ QUEUED, and in time WELCOME
 *   NEED some ------------------------->
 *             <--------------- bulk --- CONTENT, PROGRESS, OPTIONS
 *   NEED none ------------------------->
 *             <--------------- bulk --- SNAPSHOT, and frames from then on
 *             <------------------------ or RESUME, to a client that still has its state
 *             <--------------- bulk --- FETCH
 *   STATE     --- bulk ---------------->
 *   COMMAND   -------------------------> only without LS_FEATURE_PIECES
 *   [PIECE]   ------------------------->
 *   GOODBYE   ------------------------->
 *             <------------------------ FAREWELL
 *
 * A reader is given what follows the kind, and is false unless that is all good. A control message
 * may end with members, but for TICKET, COMMAND and PIECE. */
#pragma once

#include "game/header.h"
#include "wire/cipher.h"

enum { LS_ROOM_ID_BYTES = 32, LS_NAME_BYTES = 33 };

typedef enum ls_message_kind {
    LS_MESSAGE_FAREWELL = 2,
    LS_MESSAGE_JOIN,
    LS_MESSAGE_QUEUED, /* nothing follows */
    LS_MESSAGE_WELCOME,
    LS_MESSAGE_NEED,
    LS_MESSAGE_CONTENT,  /* the bytes */
    LS_MESSAGE_PROGRESS, /* the bytes */
    LS_MESSAGE_SNAPSHOT, /* u8 generation, u8 whether it repairs, baseline, [u64 trail], [varint
                            offset], state */
    LS_MESSAGE_FETCH,    /* varint frame */
    LS_MESSAGE_STATE,    /* varint frame, u8 whether it is still kept, the state */
    LS_MESSAGE_COMMAND,  /* the bytes */
    LS_MESSAGE_GOODBYE,  /* nothing follows */
    LS_MESSAGE_RESUME,   /* u8 generation, [varint offset] */
    LS_MESSAGE_OFFER,    /* these three are packing.h's */
    LS_MESSAGE_WANT,
    LS_MESSAGE_BLOCK,
    LS_MESSAGE_TICKET,  /* the start of a signed part that is too long for a JOIN */
    LS_MESSAGE_PIECE,   /* of commands, as in an uplink, from a client that is leaving */
    LS_MESSAGE_OPTIONS, /* the bytes */
} ls_message_kind;

enum { LS_NEED_CONTENT = 1, LS_NEED_PROGRESS = 2, LS_NEED_OPTIONS = 4, LS_NEED_ALL = 7 };

enum { LS_MAX_CHECKSUM_EVERY = 600, LS_JOIN_TICKET_BYTES = 320 };

/* Why a server ends a session: its name in metrics, whether the client tries again, and its words.
 * A row's place is its number on the wire. */
#define LS_REASONS(X)                                                                \
    X(OVER, "over", false, "the match is over")                                      \
    X(VERSION, "wrong_version", false, "the client and the server do not match")     \
    X(FULL, "full", false, "the server is full")                                     \
    X(DRAINING, "draining", false, "the server is draining, and starts no rooms")    \
    X(NO_TICKET, "no_ticket", false, "the server admits no guests; bring a ticket")  \
    X(BAD_TICKET, "bad_ticket", false, "the ticket is no good")                      \
    X(EXPIRED, "expired", false, "the ticket has expired")                           \
    X(WRONG_SERVER, "wrong_server", false, "the ticket is for another server")       \
    X(NO_ROOM, "no_room", false, "there is no such room")                            \
    X(NO_SEAT, "no_seat", false, "the room has no seat for this player")             \
    X(REPLACED, "replaced", false, "the seat was taken by a newer connection")       \
    X(KICKED, "kicked", false, "removed by the operator")                            \
    X(REMOVED, "removed", false, "removed by the referee after repeated mismatches") \
    X(MALFORMED, "malformed", true, "the client sent a malformed message")           \
    X(TAMPERED, "tampered", true, "a packet was tampered with or replayed")          \
    X(FLOOD, "flood", true, "the client sent too much")                              \
    X(BUSY, "busy", true, "too many handshakes; try again")                          \
    X(TIMEOUT, "timeout", true, "the client was silent for too long")

typedef enum ls_reason {
#define X(id, name, passing, text) LS_REASON_##id,
    LS_REASONS(X)
#undef X
        LS_REASON_COUNT
} ls_reason;

const char *ls_reason_name(ls_reason reason);
const char *ls_reason_text(ls_reason reason);
bool ls_reason_is_passing(ls_reason reason);

typedef struct ls_farewell {
    ls_reason reason; /* may be one that this release does not know */
    char text[256];
} ls_farewell;

void ls_farewell_write(ls_buffer *out, const ls_farewell *farewell);
bool ls_farewell_read(ls_reader *in, ls_farewell *farewell);

typedef struct ls_join {
    char game[32];
    uint32_t oldest_rules, rules;
    char name[LS_NAME_BYTES];    /* a guest's */
    char room[LS_ROOM_ID_BYTES]; /* to return to, or for a guest to watch; or empty */
    bool spectator;
    ls_bytes ticket; /* its signed part, or the end of that; empty for a guest */
    ls_limits limits;
} ls_join;

void ls_join_write(ls_buffer *out, const ls_join *join);
bool ls_join_read(ls_reader *in, ls_join *join);

typedef struct ls_welcome {
    char room[LS_ROOM_ID_BYTES];
    uint32_t epoch; /* how often the room has been resumed from its journal */
    uint32_t seat;  /* LS_NO_SEAT for a spectator */
    uint32_t checksum_every;
    ls_header header; /* without its options, which may not fit */
    bool has_options;
    uint32_t grace_ms; /* how long a seat is kept for a player who is away; 0 if not told */
    uint32_t commands; /* how many of the seat's the server has taken, in the whole match */
} ls_welcome;

void ls_welcome_write(ls_buffer *out, const ls_welcome *welcome);
bool ls_welcome_read(ls_reader *in, ls_welcome *welcome);

/* A hash of every frame of a match so far, from 0 before the first. After a power cut a server
 * makes other frames of the same numbers, and this tells them apart. */
static inline uint64_t ls_trail_after(uint64_t trail, ls_bytes encoded_frame)
{
    return ls_hash(encoded_frame, trail);
}

/* Where a client's match stands. */
typedef struct ls_resume_point {
    uint32_t frame; /* the last that it ran */
    uint64_t trail;
    uint32_t agreed;  /* it can report every checked frame after this */
    uint32_t checked; /* the last checked frame that it ran, or 0 */
    uint64_t checksum;
} ls_resume_point;

typedef struct ls_need {
    uint32_t parts; /* LS_NEED_ bits */
    bool can_resume;
    ls_resume_point point;
} ls_need;

void ls_need_write(ls_buffer *out, const ls_need *need);
bool ls_need_read(ls_reader *in, ls_need *need);
