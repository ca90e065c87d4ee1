#include "builtin/sim/state/state.h"

#include <string.h>

#include "base/hash.h"
#include "base/memory.h"

#define SPECS(name, FIELDS, storage, schema_name) \
    static const ls_field_spec name##_specs[] = {FIELDS(LS_SPEC)};
LS_STATE_TABLES(SPECS)

#define LAYOUT(name, FIELDS, storage, schema_name) \
    {#name, name##_specs, LS_COUNT(name##_specs), sizeof(ls_##name) / sizeof(int32_t)},
const ls_layout ls_state_layouts[] = {LS_STATE_TABLES(LAYOUT)};

#define STORAGE(name, FIELDS, storage, schema_name) LS_STORE_##storage,
const ls_storage ls_state_storage[] = {LS_STATE_TABLES(STORAGE)};

#define EACH_TABLE(table) for (ls_state_table table = 0; (table) < LS_STATE_TABLE_COUNT; (table)++)

/* A snapshot of rules 1 ends before the tables that rules 2 added. */
static ls_state_table tables_in_snapshot(const ls_sim *sim)
{
    return sim->rules < 2 ? LS_STATE_completed_quest : LS_STATE_TABLE_COUNT;
}

static size_t row_size(ls_state_table table)
{
    return (size_t)ls_state_layouts[table].words * sizeof(int32_t);
}

static int32_t *row_at(const ls_sim *sim, ls_state_table table, int32_t slot)
{
    return (int32_t *)sim->rows[table] + (ptrdiff_t)slot * ls_state_layouts[table].words;
}

static bool is_dense(ls_state_table table)
{
    return ls_state_storage[table] == LS_STORE_ONE || ls_state_storage[table] == LS_STORE_ARRAY;
}

void *ls_row_put(ls_sim *sim, ls_state_table table, int32_t slot)
{
    ls_slots *slots = &sim->slots[table];
    if (slot < 0 || slot >= slots->capacity) {
        sim->status->refused++;
        return NULL;
    }
    slots->count += !slots->live[slot];
    slots->live[slot] = true;
    slots->end = LS_MAX(slots->end, slot + 1);
    return row_at(sim, table, slot);
}

void *ls_row_add(ls_sim *sim, ls_state_table table, int32_t first)
{
    int32_t slot = ls_slot_find(&sim->slots[table], first, false);
    return ls_row_put(sim, table, LS_MAX(slot, first));
}

void ls_row_drop(ls_sim *sim, ls_state_table table, int32_t slot)
{
    ls_slots *slots = &sim->slots[table];
    if (!ls_slot_is_live(slots, slot))
        return;
    memset(row_at(sim, table, slot), 0, row_size(table));
    slots->live[slot] = false;
    if (--slots->count == 0)
        slots->end = 0;
    while (slots->end > 0 && !slots->live[slots->end - 1])
        slots->end--;
}

void ls_table_clear(ls_sim *sim, ls_state_table table)
{
    ls_slots *slots = &sim->slots[table];
    memset(sim->rows[table], 0, (size_t)slots->end * row_size(table));
    memset(slots->live, 0, (size_t)slots->end);
    slots->count = slots->end = 0;
}

/* A spare row makes slot 0 safe to touch even in a table with no capacity. */
static size_t table_size(const ls_sim *sim, ls_state_table table)
{
    return (size_t)LS_MAX(sim->slots[table].capacity, 1) * row_size(table);
}

void ls_state_open(ls_sim *sim)
{
    EACH_TABLE(table) {
        ls_slots *slots = &sim->slots[table];
        if (ls_state_storage[table] == LS_STORE_ONE)
            slots->capacity = 1;
        else if (ls_state_storage[table] == LS_STORE_PART)
            slots->capacity = LS_CAPACITY(sim, entity);
        sim->rows[table] = ls_alloc_sparse(table_size(sim, table));
        slots->live = ls_alloc_sparse((size_t)slots->capacity + 1);
        for (int32_t slot = 0; is_dense(table) && slot < slots->capacity; slot++)
            ls_row_put(sim, table, slot);
    }
}

void ls_state_close(ls_sim *sim)
{
    EACH_TABLE(table) {
        ls_free_sparse(sim->rows[table], table_size(sim, table));
        ls_free_sparse(sim->slots[table].live, (size_t)sim->slots[table].capacity + 1);
    }
}

static void store_words(uint8_t *to, const int32_t *words, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof *words)
        ls_store_u32(to + at, (uint32_t)*words++);
}

static uint64_t hash_rows(const ls_sim *sim, ls_state_table table, int32_t slot, int32_t count,
                          uint64_t seed)
{
    const int32_t *words = row_at(sim, table, slot);
    size_t size = (size_t)count * row_size(table);
    uint64_t place = (uint64_t)table << 32 | (uint32_t)slot;
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    uint64_t hash = ls_hash((ls_bytes){(const uint8_t *)words, size}, 0);
#else
    uint8_t one_row[512]; /* a step hashes single rows, and may not allocate */
    uint8_t *swapped = size <= sizeof one_row ? one_row : ls_alloc(size, 1);
    store_words(swapped, words, size);
    uint64_t hash = ls_hash((ls_bytes){swapped, size}, 0);
    if (swapped != one_row)
        free(swapped);
#endif
    /* XXH3 is slower with a seed, so the place and the sum so far are mixed in afterwards. */
    hash = (hash ^ seed) * UINT64_C(0x9e3779b97f4a7c15) + place;
    return (hash ^ hash >> 32) * UINT64_C(0xbf58476d1ce4e5b9);
}

uint64_t ls_row_hash(const ls_sim *sim, ls_state_table table, int32_t slot)
{
    return hash_rows(sim, table, slot, 1, 0);
}

uint64_t ls_state_checksum(const ls_sim *sim)
{
    uint64_t sum = 0;
    EACH_TABLE(table) {
        const ls_slots *slots = &sim->slots[table];
        if (slots->count == 0 || ls_state_storage[table] == LS_STORE_COLD)
            continue;
        for (int32_t from = ls_slot_find(slots, 0, true), to; from < slots->end;
             from = ls_slot_find(slots, to, true)) {
            to = ls_slot_find(slots, from, false);
            sum = hash_rows(sim, table, from, to - from, sum);
        }
    }
    return sum;
}

void ls_state_save(const ls_sim *sim, ls_sink snapshot)
{
    ls_buffer out = {0};
    for (ls_state_table table = 0; table < tables_in_snapshot(sim); table++) {
        const ls_slots *slots = &sim->slots[table];
        bool sparse = ls_state_storage[table] != LS_STORE_ONE;
        if (sparse)
            ls_write_u32(&out, (uint32_t)slots->count);
        for (int32_t slot = ls_slot_find(slots, 0, true); slot < slots->end;
             slot = ls_slot_find(slots, slot + 1, true)) {
            if (sparse)
                ls_write_u32(&out, (uint32_t)slot);
            store_words(ls_buffer_extend(&out, row_size(table)), row_at(sim, table, slot),
                        row_size(table));
        }
    }
    snapshot.write(snapshot.context, out.data, out.size);
    ls_buffer_free(&out);
}

static bool read_row(ls_sim *sim, ls_state_table table, int32_t slot, ls_reader *in)
{
    const ls_layout *layout = &ls_state_layouts[table];
    int32_t *words = ls_row_put(sim, table, slot);
    ls_bytes bytes = ls_read_bytes(in, row_size(table));
    if (!bytes.data)
        return false;
    for (int32_t i = 0; i < layout->words; i++)
        words[i] = (int32_t)ls_load_u32(bytes.data + 4 * i);
    for (int32_t i = 0; i < layout->field_count; i++) {
        ls_field_spec spec = layout->specs[i];
        if (spec.check == LS_CHECK_PLAYER)
            spec.max = sim->seats;
        if (!ls_field_allows(&spec, words, sim->pack))
            return false;
        words += spec.words;
    }
    return ls_state_storage[table] != LS_STORE_PART || LS_ROW(sim, entity, slot);
}

static bool read_table(ls_sim *sim, ls_state_table table, ls_reader *in)
{
    ls_slots *slots = &sim->slots[table];
    if (ls_state_storage[table] == LS_STORE_ONE)
        return read_row(sim, table, 0, in);
    ls_table_clear(sim, table);
    for (uint32_t left = ls_read_u32(in); left > 0; left--) {
        uint32_t slot = ls_read_u32(in);
        if (slot < (uint32_t)slots->end || slot >= (uint32_t)slots->capacity ||
            !read_row(sim, table, (int32_t)slot, in))
            return false;
    }
    return !is_dense(table) || slots->count == slots->capacity;
}

bool ls_state_load(ls_sim *sim, ls_bytes snapshot)
{
    ls_reader in = ls_reader_of(snapshot);
    for (ls_state_table table = 0; table < tables_in_snapshot(sim); table++)
        if (!read_table(sim, table, &in))
            return false;
    return ls_reader_done(&in);
}

/* Rows that are not live are zeros, so copying up to the later of the two ends clears them too. */
void ls_state_copy(ls_sim *to, const ls_sim *from)
{
    EACH_TABLE(table) {
        ls_slots *slots = &to->slots[table];
        const ls_slots *source = &from->slots[table];
        size_t end = (size_t)LS_MAX(slots->end, source->end);
        memcpy(to->rows[table], from->rows[table], end * row_size(table));
        memcpy(slots->live, source->live, end);
        slots->count = source->count;
        slots->end = source->end;
    }
}
