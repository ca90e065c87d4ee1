/* Experience, and the levels that it leads to. */
#include "base/memory.h"
#include "builtin/sim/quest/quests.h"

int32_t ls_experience_of(const ls_sim *sim, int32_t seat)
{
    const ls_experience *gained = LS_ROW(sim, experience, seat);
    int32_t points = gained ? gained->points : 0;
    LS_EACH_DEF(sim->pack, level, row) {
        if (row->level > sim->creature[seat].level)
            break;
        points = LS_MAX(points, row->experience);
    }
    return points;
}

const ls_level_def *ls_next_level(const ls_sim *sim, int32_t seat)
{
    LS_EACH_DEF(sim->pack, level, row) {
        if (row->level > sim->creature[seat].level)
            return row;
    }
    return NULL;
}

void ls_raise_level(ls_sim *sim, const ls_entity *player, int32_t level)
{
    ls_creature *creature = LS_PART(sim, creature, player);
    if (level <= creature->level)
        return;
    creature->level = LS_MIN(level, LS_MAX_LEVEL);
    ls_name name = LS_ADDED_NAME(sim, level_up);
    ls_show_to(sim, player, (ls_cue_note){name, .number = creature->level});
    ls_raise(sim, name, player, NULL, creature->level);
}

void ls_gain_experience(ls_sim *sim, const ls_entity *entity, int32_t points)
{
    int32_t seat = ls_seat_of(sim, entity), level = 0;
    ls_experience *gained = seat >= 0 && points > 0 ? LS_PUT(sim, experience, seat) : NULL;
    if (!gained)
        return;
    int32_t before = ls_experience_of(sim, seat);
    gained->points = before + LS_MIN(points, LS_MAX_EXPERIENCE - before);
    ls_show_to(sim, entity, (ls_cue_note){LS_ADDED_NAME(sim, experience), .number = points});
    LS_EACH_DEF(sim->pack, level, row) {
        if (row->experience > gained->points)
            break;
        level = row->level;
    }
    ls_raise_level(sim, entity, level);
}
