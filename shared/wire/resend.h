/* A stream of bytes over datagrams, for when what is unacknowledged outgrows one: large frames one
 * way, and commands the other. It spends bandwidth to hide loss, since a lockstep match cannot wait
 * a round trip for it.
 *
 *        acked                 repeat      next            end
 *          |    ####    ##       |          |               |
 *          '---- on its way -----'- again --'----- new -----'      # the receiver's gaps
 *
 * In each round, once a frame, the sender gives the gaps that the receiver last named, what was new
 * in the round before, and what is new. So only bytes that are lost twice cost a round trip.
 *
 * A link that is too narrow for that must not be filled with copies. So the sender repeats nothing
 * while the receiver is far behind, and gives a gap again only once a later round has been heard.
 * Neither needs a timer.
 *
 *   piece = varint round | varint due | varint offset | bytes
 *   ack   = varint round | varint received | (varint bytes before a gap, varint its size)...
 *
 * `due` is where the round's new bytes start. Whatever is missing before that is a gap. */
#pragma once

#include "base/bytes.h"

enum {
    LS_RESEND_WINDOW_BYTES = 256 << 10,
    LS_MAX_GAPS = 16,
    LS_PIECE_OVERHEAD = 5 + 2 * 7, /* offsets stay below 2^48 */
    LS_MAX_ACK_BYTES = 5 + 7 + LS_MAX_GAPS * 2 * 3,
};

/* A varint, which fails `in` if it is out of range. */
uint64_t ls_read_offset(ls_reader *in);

typedef struct ls_range {
    uint64_t start, end;
} ls_range;

typedef struct ls_piece {
    uint64_t due, offset;
    ls_bytes bytes;
    uint32_t round;
} ls_piece;

void ls_piece_write(ls_buffer *out, const ls_piece *piece);
/* Takes all that is left. */
ls_piece ls_piece_read(ls_reader *in);

typedef struct ls_ack {
    uint64_t received; /* all the bytes before this */
    uint32_t gap_count;
    ls_range gaps[LS_MAX_GAPS]; /* the first few, in order */
    uint32_t round;             /* the latest that any piece came from */
} ls_ack;

void ls_ack_write(ls_buffer *out, const ls_ack *ack);
/* Takes all that is left. */
ls_ack ls_ack_read(ls_reader *in);

/* Bytes of a gap that were sent again, and may still be on their way. */
typedef struct ls_repair {
    ls_range range;
    uint32_t round;
} ls_repair;

/* Knows only offsets: the bytes are its owner's. Zeroed, it starts at 0. */
typedef struct ls_resender {
    ls_ack ack; /* the latest; its owner sets it, and sees that `received` is not past the end */
    uint64_t repeat, next;
    uint64_t end; /* as of the last round */
    uint32_t round;
    uint32_t repair_count;
    ls_repair repairs[2 * LS_MAX_GAPS]; /* in the order of the stream */
} ls_resender;

/* What a round sends, oldest first. */
typedef struct ls_round {
    uint64_t due;
    uint32_t number;
    uint32_t count, done;
    ls_range ranges[LS_MAX_GAPS + 1];
} ls_round;

/* Plans a round of a stream that is now `end` bytes long. */
ls_round ls_resender_round(ls_resender *resender, uint64_t end);
/* Cuts off the round's next piece, of at most `limit` bytes. It is empty once the round is over. */
ls_range ls_round_next(ls_round *round, size_t limit);

static inline bool ls_round_is_over(const ls_round *round)
{
    return round->done == round->count;
}

/* Puts pieces in order. Zeroed, it starts at 0. */
typedef struct ls_reassembly {
    uint64_t base; /* of `bytes` */
    uint64_t due;
    uint32_t round;
    ls_buffer bytes;
    ls_range *held; /* in order, and apart */
    size_t held_count, held_capacity;
} ls_reassembly;

/* Forgets all, and goes on from `base`. It then holds no memory. */
void ls_reassembly_reset(ls_reassembly *reassembly, uint64_t base);
/* Ignores what is before the base, or beyond the window. */
void ls_reassembly_put(ls_reassembly *reassembly, const ls_piece *piece);
/* What has come in order, from the base. */
ls_bytes ls_reassembly_ready(const ls_reassembly *reassembly);
/* Moves the base on, past bytes that were used or have come some other way. */
void ls_reassembly_consume(ls_reassembly *reassembly, size_t size);
ls_ack ls_reassembly_ack(const ls_reassembly *reassembly);
