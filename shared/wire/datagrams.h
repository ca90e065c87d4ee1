/* The two unreliable messages, one each way a frame. Each repeats all that is still unacknowledged,
 * so the next one makes up for a lost one. An empty datagram only says that its sender is there.
 *
 *   uplink   = u8 generation | u16 stamp | varint received
 *              u8 (inputs | settled << 7) [varint first | [varint words] | column...]
 *              u8 reports                 [varint first | u64 checksum...]
 *              member...                  1: an ack of frames; 2: a piece of commands
 *   column   = for each input, varint (the word XOR the one before)
 *
 *   downlink = u8 flags | varint head | u16 due | u8 inputs ahead
 *              [u16 transit | u8 missed]  [varint agreed | varint filled]
 *              [varint size | member...]  1: varint commands run, an ack of commands
 *              varint (head + 1 - first) | frame...      or a piece of frames
 *
 * Only a match with several words has `words`: a bit for each that has a column. The others stay as
 * the server last had them. Times are the low 16 bits of a clock in milliseconds. */
#pragma once

#include "wire/resend.h"

enum {
    /* An input may be addressed this many frames past the newest. */
    LS_INPUT_WINDOW = 64,
    /* And less than this many past the first checked frame that its sender has not reported. So
     * whoever plays on owes checksums, while one who lags or is silent owes nothing. */
    LS_INPUT_REACH = 128,
    LS_MAX_REPORTS = 32,
};

/* The checksums of checked frames, one after another. */
typedef struct ls_reports {
    uint32_t first;
    uint32_t count;
    uint64_t checksums[LS_MAX_REPORTS];
} ls_reports;

/* Checked frames are the multiples of `every`, and the last: `end`, which is 0 until known. */
static inline uint32_t ls_check_after(uint32_t frame, uint32_t every, uint32_t end)
{
    uint32_t next = frame - frame % every + every;
    return frame < end && end < next ? end : next;
}

typedef struct ls_uplink {
    uint8_t generation; /* of the snapshot that the client runs from; 0 before the first */
    bool settled;       /* its clock is, so it can start */
    uint16_t stamp_ms;  /* when this was sent */
    uint32_t received;  /* it has every frame up to this */
    uint32_t first_input;
    uint32_t input_count;
    uint32_t word_mask; /* the words that `inputs` has */
    uint32_t inputs[LS_MAX_INPUT_WORDS][LS_INPUT_WINDOW];
    ls_reports reports; /* the oldest that are not yet agreed */

    bool has_ack; /* it has part of a frame, or lacks a piece */
    ls_ack ack;
    bool has_piece; /* it has commands that have not run, even if no bytes of them are due */
    ls_piece piece;
} ls_uplink;

/* The stream of commands is each one's varint frame, which it is not to run before, and its blob.
 */
enum { LS_COMMAND_OVERHEAD = 5 + 3 };

/* `words` is the match's `input_words`. The piece is left for ls_uplink_add_piece. */
void ls_uplink_write(ls_buffer *out, const ls_uplink *uplink, uint32_t words);
/* Takes at most this much besides the piece's bytes. */
enum { LS_UPLINK_PIECE_OVERHEAD = 3 + LS_PIECE_OVERHEAD };
void ls_uplink_add_piece(ls_buffer *out, const ls_piece *piece);
bool ls_uplink_read(ls_bytes bytes, uint32_t words, ls_uplink *uplink);

typedef struct ls_downlink {
    bool held;            /* the room has not started, or is paused */
    bool ended;           /* `head` is the last frame */
    uint32_t head;        /* the newest frame that there is */
    uint16_t due_ms;      /* when the one after it is made, by the server's clock */
    uint8_t inputs_ahead; /* the server has this client's inputs up to `head` + this */

    bool timed;          /* an uplink has come since the last downlink: */
    uint16_t transit_ms; /* its arrival by the server's clock, less its stamp */
    uint8_t missed;      /* a running count of those that did not come */

    bool judged;     /* the answer to reports: */
    uint32_t agreed; /* those up to this frame need be neither sent nor kept */
    uint32_t filled; /* how many of this player's inputs were ever filled in */

    bool has_ack;          /* the answer to commands: */
    uint32_t commands_run; /* how many of the seat's are in frames, up to `head` */
    ls_ack ack;

    /* Frames, as game/frame.h encodes them. The reader checks none. */
    bool has_piece;
    ls_piece piece;
    uint32_t first; /* with no piece, whole ones from this on */
    ls_bytes frames;
} ls_downlink;

/* The most that a downlink takes besides its frames, and the most that an ack adds. */
enum {
    LS_DOWNLINK_OVERHEAD = 22 + LS_PIECE_OVERHEAD,
    LS_DOWNLINK_ACK_BYTES = 8 + LS_MAX_ACK_BYTES
};

void ls_downlink_write(ls_buffer *out, const ls_downlink *downlink);
bool ls_downlink_read(ls_bytes bytes, ls_downlink *downlink);
