/* The tables whose size follows the world's. The checksum covers only a digest of them, which each
 * write keeps up, so they cost nothing in a frame that leaves them alone. Rows are read and written
 * whole, and one that is all zeros is not stored. */
#pragma once

#include "builtin/sim/state/state.h"

/* The slot of a pack row in a table that has one for each in the world's `span`. A row of another
 * world gets one that is out of range, where reads give zeros and writes do nothing. */
#define LS_SLOT_IN(sim, span, row) ((row) - (sim)->world->span.first)

#define LS_COLD(sim, table, slot) \
    (ls_slot_is_live(&(sim)->slots[LS_STATE_##table], slot) ? (sim)->table[slot] : (ls_##table){0})
#define LS_WRITE_COLD(sim, table, slot, row) ls_cold_write(sim, LS_STATE_##table, slot, row)

void ls_cold_write(ls_sim *sim, ls_state_table table, int32_t slot, const void *row);

/* True if the digest is that of the rows. */
bool ls_cold_is_sound(const ls_sim *sim);

static inline bool ls_span_has(ls_span span, int32_t row)
{
    return row >= span.first && row - span.first < span.count;
}

/* Loops `row` over the numbers of a span's rows. */
#define LS_EACH_ROW(span, row) \
    for (int32_t row = (span).first; (row) < (span).first + (span).count; (row)++)

static inline bool ls_seat_is_in(const uint32_t seats[LS_SEAT_WORDS], int32_t seat)
{
    return seats[seat / 32] >> seat % 32 & 1;
}

static inline void ls_remove_seat(uint32_t seats[LS_SEAT_WORDS], int32_t seat)
{
    seats[seat / 32] &= ~(UINT32_C(1) << seat % 32);
}

static inline void ls_add_seat(uint32_t seats[LS_SEAT_WORDS], int32_t seat)
{
    seats[seat / 32] |= UINT32_C(1) << seat % 32;
}
