#include "builtin/sim/world/cold.h"

#include <string.h>

static uint64_t stored_digest(const ls_sim *sim)
{
    return (uint64_t)sim->world_state->digest[1] << 32 | sim->world_state->digest[0];
}

static uint64_t hash_if_live(const ls_sim *sim, ls_state_table table, int32_t slot)
{
    return ls_slot_is_live(&sim->slots[table], slot) ? ls_row_hash(sim, table, slot) : 0;
}

static bool is_zero(const int32_t *words, int32_t count)
{
    while (count > 0 && !words[count - 1])
        count--;
    return count == 0;
}

void ls_cold_write(ls_sim *sim, ls_state_table table, int32_t slot, const void *row)
{
    if (slot < 0 || slot >= sim->slots[table].capacity)
        return;
    int32_t words = ls_state_layouts[table].words;
    uint64_t digest = stored_digest(sim) - hash_if_live(sim, table, slot);
    if (is_zero(row, words))
        ls_row_drop(sim, table, slot);
    else
        memcpy(ls_row_put(sim, table, slot), row, (size_t)words * sizeof(int32_t));
    digest += hash_if_live(sim, table, slot);
    sim->world_state->digest[0] = (uint32_t)digest;
    sim->world_state->digest[1] = (uint32_t)(digest >> 32);
}

bool ls_cold_is_sound(const ls_sim *sim)
{
    uint64_t digest = 0;
    for (ls_state_table table = 0; table < LS_STATE_TABLE_COUNT; table++)
        if (ls_state_storage[table] == LS_STORE_COLD)
            for (int32_t slot = 0; slot < sim->slots[table].end; slot++)
                digest += hash_if_live(sim, table, slot);
    return digest == stored_digest(sim);
}
