/* LS_FEATURE_PACKED: a large message as a few smaller ones, compressed, and without the pages that
 * its receiver already has. That one rule makes a snapshot a change from the client's own state,
 * and lets a transfer that was cut off go on where it stopped.
 *
 *   OFFER = blob head | varint size | u8 page bits | blob (u64 XXH3 of each page) | member...
 *   WANT  = blob (a bit for each page, lowest first) | member...
 *   BLOCK = a zstd frame of the next 64 KiB of the wanted pages, or of what is left
 *
 * The message is its head and then its body, which has that size. An OFFER may have no hashes; it
 * then gets no WANT, and every page is sent. */
#pragma once

#include "base/bytes.h"

enum { LS_MAX_PAGES = 1024, LS_MAX_HEAD_BYTES = 16 * 1024 };

/* Which pages of a body are still to go. */
typedef struct ls_pages {
    size_t size;
    uint32_t page_bits, count, next;
    uint8_t wanted[LS_MAX_PAGES / 8];
} ls_pages;

typedef enum ls_packer_state {
    LS_PACKER_HASHING,
    LS_PACKER_OFFERED, /* it waits for a WANT */
    LS_PACKER_PACKING,
    LS_PACKER_DONE,
} ls_packer_state;

typedef struct ls_packer {
    ls_packer_state state;
    ls_bytes body;
    bool with_hashes;
    ls_pages pages;
    ls_buffer head, hashes;
} ls_packer;

/* Takes over `head`. `body` must outlive the packer. Hashes are for a receiver that may have some
 * of it, and are left out where they would not be worth their round trip. */
void ls_packer_start(ls_packer *packer, ls_buffer *head, ls_bytes body, bool with_hashes);
void ls_packer_free(ls_packer *packer);
/* While hashing or packing: works for a fraction of a millisecond, and may append a message. */
void ls_packer_step(ls_packer *packer, ls_buffer *message);
/* Like every reader, it is given what follows the kind, and is false if that is malformed. */
bool ls_packer_take_want(ls_packer *packer, ls_reader *in);

/* Zeroed, it is idle. */
typedef struct ls_unpacker {
    ls_buffer whole; /* the head and the body, at their full size */
    size_t head_size;
    size_t missing; /* bytes of the body */
    ls_pages pages;
    ls_buffer hashes; /* until the offer is answered */
} ls_unpacker;

static inline ls_bytes ls_unpacker_head(const ls_unpacker *unpacker)
{
    return (ls_bytes){unpacker->whole.data, unpacker->head_size};
}

/* Right in the pages that it has so far. */
static inline ls_bytes ls_unpacker_body(const ls_unpacker *unpacker)
{
    return (ls_bytes){unpacker->whole.data ? unpacker->whole.data + unpacker->head_size : NULL,
                      unpacker->pages.size};
}

/* It is malformed too if the message would be larger than `limit`. */
bool ls_unpacker_take_offer(ls_unpacker *unpacker, ls_reader *in, size_t limit);
/* For an offer with hashes: copies each page that a base has in the same place, and appends the
 * WANT for the rest. */
void ls_unpacker_answer(ls_unpacker *unpacker, const ls_bytes *bases, size_t count,
                        ls_buffer *want);
bool ls_unpacker_take_block(ls_unpacker *unpacker, ls_reader *in);
void ls_unpacker_free(ls_unpacker *unpacker);
