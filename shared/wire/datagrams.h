/* The two unreliable messages, one each way a frame. Each repeats all that is still unacknowledged,
 * so the next one makes up for a lost one. An empty datagram only says that its sender is there.
 *
 *   uplink   = u8 generation | u16 stamp | varint received
 *              u8 (inputs | settled << 7) [varint first | varint (word XOR the one before)...]
 *              u8 reports                 [varint first | u64 checksum...]
 *              member...
 *
 *   downlink = u8 flags | varint head | u16 due | u8 inputs ahead
 *              [u16 transit | u8 missed]  [varint agreed | varint filled]  [varint size |
 * member...] varint (head + 1 - first) | frame...
 *
 * Times are the low 16 bits of a clock in milliseconds. */
#pragma once

#include "base/bytes.h"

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
    uint32_t inputs[LS_INPUT_WINDOW];
    ls_reports reports; /* the oldest that are not yet agreed */
} ls_uplink;

void ls_uplink_write(ls_buffer *out, const ls_uplink *uplink);
bool ls_uplink_read(ls_bytes bytes, ls_uplink *uplink);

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

    uint32_t first;
    ls_bytes frames; /* from `first` on, as game/frame.h encodes them; the reader checks none */
} ls_downlink;

/* The most that a downlink takes besides its frames. */
enum { LS_DOWNLINK_OVERHEAD = 27 };

void ls_downlink_write(ls_buffer *out, const ls_downlink *downlink);
bool ls_downlink_read(ls_bytes bytes, ls_downlink *downlink);
