#include "builtin/sim/world/regrowth.h"

#include "base/memory.h"
#include "builtin/sim/world/ledger.h"
#include "builtin/sim/world/placements.h"

enum { MOST_REGROWING = 16384 }; /* for each player */

static bool regrows(const ls_sim *sim, const ls_placement_def *def)
{
    return sim->rules >= 2 && def->interactable && def->respawn;
}

void ls_regrowth_plan(ls_sim *sim)
{
    int32_t count = 0;
    LS_EACH_IN(sim->pack, placement, sim->world->placements, def) {
        count += regrows(sim, def);
    }
    LS_CAPACITY(sim, regrowth) = sim->seats * LS_MIN(count, MOST_REGROWING);
}

void ls_regrowth_begin(ls_sim *sim, int32_t placement, int32_t seat, int32_t frames)
{
    const ls_placement_def *def = &sim->pack->placement[placement];
    if (!regrows(sim, def))
        return;
    int32_t due = ls_now(sim) + LS_MIN(frames, def->respawn);
    LS_EACH(sim, regrowth, begun) {
        if (begun->placement == placement && begun->player == seat + 1) {
            begun->due = LS_MIN(begun->due, due);
            return;
        }
    }
    ls_regrowth *regrowth = LS_ADD(sim, regrowth);
    if (regrowth)
        *regrowth = (ls_regrowth){placement, seat + 1, due};
}

void ls_regrowth_cancel(ls_sim *sim, int32_t group)
{
    LS_EACH(sim, regrowth, regrowth) {
        if (sim->pack->placement[regrowth->placement].group == group)
            LS_DROP(sim, regrowth, regrowth);
    }
}

void ls_regrowth_advance(ls_sim *sim)
{
    LS_EACH(sim, regrowth, regrowth) {
        if (regrowth->due > ls_now(sim))
            continue;
        const ls_placement_def *def = &sim->pack->placement[regrowth->placement];
        int32_t seat = LS_MAX(regrowth->player - 1, 0);
        ls_placement_set_used(sim, regrowth->placement, seat, false);
        /* What has grown back pays again, whatever was rolled back meanwhile. */
        ls_ledger_set_credit(sim, (ls_ledger){def->group, &sim->entity[seat]}, LS_ACCOUNT_USE,
                             def->guid, 0);
        LS_DROP(sim, regrowth, regrowth);
    }
}
