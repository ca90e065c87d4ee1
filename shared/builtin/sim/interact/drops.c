/* Drop tables, and items on the ground. */
#include "base/memory.h"
#include "builtin/sim/creature/creature.h"
#include "builtin/sim/creature/walls.h"
#include "builtin/sim/interact/systems.h"
#include "builtin/sim/quest/quests.h"

#define SCATTER LS_MILLI(600)

/* So that what no one wants does not fill the table. */
enum { LOOT_FRAMES = LS_SECONDS(600) };

/* Pays the row's experience if it comes up, and gives how many items it comes to. */
static int32_t roll_row(ls_sim *sim, const ls_roll_def *roll, const ls_entity *earner)
{
    if (ls_draw(sim, LS_FIXED(100)) >= roll->chance)
        return 0;
    ls_gain_experience(sim, earner, roll->experience);
    int32_t extra = roll->spread ? ls_draw(sim, roll->spread + 1) : 0;
    return roll->item ? LS_MIN(roll->count + extra, LS_MAX_STACK) : 0;
}

static void let_fall(ls_sim *sim, ls_loot items, ls_vec from, int32_t player)
{
    ls_vec at = ls_free_spot(sim, from, SCATTER, 0);
    ls_entity *entity = ls_spawn(sim, (ls_entity){.kind = LS_LOOT,
                                                  .at = at,
                                                  .only_for = player,
                                                  .expires = ls_now(sim) + LOOT_FRAMES});
    if (entity)
        *LS_ATTACH(sim, loot, entity) = items;
}

static bool receive(ls_sim *sim, const ls_entity *holder, int32_t item, int32_t count)
{
    if (!ls_bag_add(sim, holder, item, count))
        return false;
    ls_show_to(sim, holder,
               (ls_cue_note){.kind = LS_NAME_item, .number = sim->pack->item[item].id});
    return true;
}

void ls_hand_over(ls_sim *sim, const ls_entity *holder, int32_t item, int32_t count)
{
    if (count > 0 && !receive(sim, holder, item, count))
        let_fall(sim, (ls_loot){item, LS_MIN(count, LS_MAX_STACK)}, holder->at,
                 ls_seat_of(sim, holder) + 1);
}

void ls_drop_to_bag(ls_sim *sim, int32_t drop, const ls_entity *holder)
{
    LS_EACH_IN(sim->pack, roll, sim->pack->drop[drop].rolls, roll) {
        ls_hand_over(sim, holder, roll->item, roll_row(sim, roll, holder));
    }
}

void ls_drop_to_ground(ls_sim *sim, int32_t drop, ls_vec at, int32_t player,
                       const ls_entity *earner)
{
    LS_EACH_IN(sim->pack, roll, sim->pack->drop[drop].rolls, roll) {
        int32_t count = roll_row(sim, roll, earner);
        if (count)
            let_fall(sim, (ls_loot){roll->item, count}, at, player);
    }
}

bool ls_pick_up(ls_sim *sim, const ls_entity *holder, ls_entity *loot)
{
    const ls_loot *items = LS_PART(sim, loot, loot);
    if (!items || !ls_exists_for(loot, ls_seat_of(sim, holder)) ||
        !receive(sim, holder, items->item, items->count))
        return false;
    ls_raise(sim, LS_NAME_picked_up, holder, NULL, sim->pack->item[items->item].id);
    ls_remove(sim, loot);
    return true;
}

void ls_interact_on_event(ls_sim *sim, const ls_sim_event *event)
{
    const ls_entity *dead = event->name == LS_NAME_died ? ls_entity_of(sim, event->source) : NULL;
    if (dead)
        ls_drop_to_ground(sim, ls_template_of(sim, dead)->drop, event->at, 0,
                          ls_entity_of(sim, event->target));
}
