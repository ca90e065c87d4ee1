#include "builtin/sim/quest/quests.h"

#include "base/memory.h"
#include "builtin/sim/world/save.h"

/* For each player: the most quests, and room to complete some that only the console names. */
enum { MOST_QUESTS = 1024, SPARE_QUESTS = 8 };

void ls_quests_open(ls_pack *pack)
{
    pack->most_completed = pack->count[LS_PACK_quest] - 1;
    LS_EACH_DEF(pack, action, action) {
        pack->most_completed += action->kind == LS_ACTION_complete &&
                                !ls_pack_numbered(pack, LS_PACK_quest, action->value);
    }
}

void ls_quests_plan(ls_sim *sim)
{
    const ls_pack *pack = sim->pack;
    int32_t held = 64 + pack->count[LS_PACK_interactable] + pack->most_completed;
    LS_CAPACITY(sim, quest) = sim->seats * LS_MIN(held, MOST_QUESTS);
    if (sim->rules < 2)
        return;
    int32_t completed = SPARE_QUESTS + pack->most_completed + ls_save_most_completed(sim->progress);
    LS_CAPACITY(sim, completed_quest) = sim->seats * LS_MIN(completed, 4 * MOST_QUESTS);
    LS_CAPACITY(sim, experience) = sim->seats;
    LS_CAPACITY(sim, conversation) = pack->count[LS_PACK_dialogue] > 1 ? sim->seats : 0;
}

bool ls_has_quest(const ls_sim *sim, const ls_entity *holder, int32_t quest)
{
    LS_EACH(sim, quest, held) {
        if (held->holder == ls_id_of(holder) && held->quest == quest)
            return true;
    }
    return false;
}

bool ls_has_completed(const ls_sim *sim, const ls_entity *holder, int32_t quest)
{
    LS_EACH(sim, completed_quest, done) {
        if (done->holder == ls_id_of(holder) && done->quest == quest)
            return true;
    }
    return false;
}

void ls_forget_quest(ls_sim *sim, const ls_entity *holder, int32_t quest)
{
    LS_EACH(sim, quest, held) {
        if (held->holder == holder->id && held->quest == quest)
            LS_DROP(sim, quest, held);
    }
    LS_EACH(sim, completed_quest, done) {
        if (done->holder == holder->id && done->quest == quest)
            LS_DROP(sim, completed_quest, done);
    }
}

static bool add_held(ls_sim *sim, const ls_entity *holder, int32_t quest)
{
    if (quest <= 0 || ls_has_quest(sim, holder, quest) || ls_has_completed(sim, holder, quest))
        return false;
    ls_quest *held = LS_ADD(sim, quest);
    if (held)
        *held = (ls_quest){holder->id, quest};
    return held;
}

static bool add_completed(ls_sim *sim, const ls_entity *holder, int32_t quest)
{
    if (quest <= 0 || ls_has_completed(sim, holder, quest))
        return false;
    ls_completed_quest *done = LS_ADD(sim, completed_quest);
    if (!done)
        return false;
    ls_forget_quest(sim, holder, quest);
    *done = (ls_completed_quest){holder->id, quest};
    return true;
}

void ls_give_quest(ls_sim *sim, const ls_entity *holder, int32_t quest)
{
    if (add_held(sim, holder, quest))
        ls_show_to(sim, holder, (ls_cue_note){.kind = LS_NAME_quest, .number = quest});
}

void ls_complete_quest(ls_sim *sim, const ls_entity *holder, int32_t quest)
{
    if (!add_completed(sim, holder, quest))
        return;
    ls_show_to(sim, holder, (ls_cue_note){LS_ADDED_NAME(sim, quest_completed), .number = quest});
    ls_raise(sim, LS_ADDED_NAME(sim, quest_completed), holder, NULL, quest);
}

void ls_restore_quest(ls_sim *sim, const ls_entity *holder, int32_t quest, bool completed)
{
    (completed ? add_completed : add_held)(sim, holder, quest);
}
