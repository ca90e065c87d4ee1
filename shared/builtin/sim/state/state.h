/* A match's state: the tables of tables.h, each with a fixed capacity. Rows never move, a new one
 * takes the lowest free slot, and one that is not live is all zeros. */
#pragma once

#include <string.h>

#include "builtin/sim/state/pack.h"

typedef enum ls_storage {
    LS_STORE_ONE,
    LS_STORE_ARRAY,
    LS_STORE_PART,
    LS_STORE_POOL,
    LS_STORE_COLD
} ls_storage;

typedef struct ls_slots {
    bool *live; /* for each, and one more; a bit would take twice as long to test */
    int32_t capacity;
    int32_t count;
    int32_t end; /* one past the highest that is live */
} ls_slots;

typedef struct ls_sim {
    union {
        void *rows[LS_STATE_TABLE_COUNT];
        struct {
#define LS_POINTER(name, FIELDS, storage, schema_name) ls_##name *(name);
            LS_STATE_TABLES(LS_POINTER)
#undef LS_POINTER
        };
    };
    ls_slots slots[LS_STATE_TABLE_COUNT];

    /* What the match was set up with. */
    const ls_pack *pack;
    const ls_world_def *world;
    int32_t seats;
    uint32_t rules; /* their version */
    ls_bytes progress;

    /* No part of the state: output, and room to work in that carries nothing between steps. */
    ls_pack *own_pack;
    struct ls_cues *cues;
    struct ls_combat_scratch *combat;
    struct ls_brain_scratch *brain_scratch;
} ls_sim;

extern const ls_layout ls_state_layouts[LS_STATE_TABLE_COUNT];
extern const ls_storage ls_state_storage[LS_STATE_TABLE_COUNT];

/* Set by ls_on_plan. ONE and PART tables need none. */
#define LS_CAPACITY(sim, table) ((sim)->slots[LS_STATE_##table].capacity)
#define LS_LIVE_ROWS(sim, table) ((sim)->slots[LS_STATE_##table].count)
#define LS_SLOT_OF(sim, table, row) ((int32_t)((row) - (sim)->table))

/* Loops `row` over the live rows in slot order. The body may add and drop rows. */
#define LS_EACH(sim, table, row)                                                           \
    for (ls_##table * (row) = ls_row_from(sim, LS_STATE_##table, 0, sizeof *(row)); (row); \
         (row) =                                                                           \
             ls_row_after(sim, LS_STATE_##table, row, LS_SLOT_OF(sim, table, row), sizeof *(row)))

/* The row in any slot number, or NULL if it is not live. */
#define LS_ROW(sim, table, slot) \
    ((ls_##table *)ls_row_at(sim, LS_STATE_##table, slot, sizeof(ls_##table)))

/* A zeroed row in the lowest free slot; NULL, and counted, if the table is full. */
#define LS_ADD(sim, table) ((ls_##table *)ls_row_add(sim, LS_STATE_##table, 0))
/* The row in that slot, made live if it was not; NULL, and counted, beyond the capacity. */
#define LS_PUT(sim, table, slot) ((ls_##table *)ls_row_put(sim, LS_STATE_##table, slot))
#define LS_DROP(sim, table, row) ls_row_drop(sim, LS_STATE_##table, LS_SLOT_OF(sim, table, row))

/* An entity's component, or NULL; the same, added if need be; and a component's entity. */
#define LS_PART(sim, table, owner) LS_ROW(sim, table, LS_SLOT_OF(sim, entity, owner))
#define LS_ATTACH(sim, table, owner) LS_PUT(sim, table, LS_SLOT_OF(sim, entity, owner))
#define LS_ENTITY_OF(sim, table, row) (&(sim)->entity[(row) - (sim)->table])

static inline int32_t ls_now(const ls_sim *sim)
{
    return sim->status->frame;
}

/* From 0 to `bound` - 1. Draw once a statement: C leaves the order of operands open. */
static inline int32_t ls_draw(ls_sim *sim, int32_t bound)
{
    return (int32_t)ls_random_below(&sim->status->random, (uint32_t)bound);
}

static inline bool ls_slot_is_live(const ls_slots *slots, int32_t slot)
{
    return (uint32_t)slot < (uint32_t)slots->end && slots->live[slot];
}

/* The first slot from `slot` on that is live, or free; `end` if there is none before that. */
static inline int32_t ls_slot_find(const ls_slots *slots, int32_t slot, bool live)
{
    const bool *found =
        slot < slots->end ? memchr(slots->live + slot, live, (size_t)(slots->end - slot)) : NULL;
    return found ? (int32_t)(found - slots->live) : slots->end;
}

static inline void *ls_row_at(const ls_sim *sim, ls_state_table table, int32_t slot,
                              size_t row_size)
{
    return ls_slot_is_live(&sim->slots[table], slot)
               ? (char *)sim->rows[table] + (size_t)slot * row_size
               : NULL;
}

static inline void *ls_row_from(const ls_sim *sim, ls_state_table table, int32_t slot,
                                size_t row_size)
{
    const ls_slots *slots = &sim->slots[table];
    slot = ls_slot_find(slots, slot, true);
    return slot < slots->end ? (char *)sim->rows[table] + (size_t)slot * row_size : NULL;
}

/* Mostly that is the very next. A CPU that guesses so need not wait for the search's arithmetic. */
static inline void *ls_row_after(const ls_sim *sim, ls_state_table table, void *row, int32_t slot,
                                 size_t row_size)
{
    if (__builtin_expect(sim->slots[table].live[slot + 1], true))
        return (char *)row + row_size;
    return ls_row_from(sim, table, slot + 1, row_size);
}

/* Takes the lowest free slot from `first` on. */
void *ls_row_add(ls_sim *sim, ls_state_table table, int32_t first);
void *ls_row_put(ls_sim *sim, ls_state_table table, int32_t slot);
void ls_row_drop(ls_sim *sim, ls_state_table table, int32_t slot);
void ls_table_clear(ls_sim *sim, ls_state_table table);

/* A row's hash, for the digest of a COLD table: add it when the row is written, and subtract it
 * before the row changes. */
uint64_t ls_row_hash(const ls_sim *sim, ls_state_table table, int32_t slot);

/* Allocates the tables, once their capacities are set. */
void ls_state_open(ls_sim *sim);
void ls_state_close(ls_sim *sim);

void ls_state_save(const ls_sim *sim, ls_sink snapshot);
/* Checks every field against its declaration, and that each component has its entity. */
bool ls_state_load(ls_sim *sim, ls_bytes snapshot);
/* Between two matches of one setup. */
void ls_state_copy(ls_sim *to, const ls_sim *from);
uint64_t ls_state_checksum(const ls_sim *sim);
