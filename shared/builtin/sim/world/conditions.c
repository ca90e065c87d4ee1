/* The conditions of blueprints and of bots' goals. A new one is a word in LS_CONDITIONS, a case
 * here, and one that reads it in content/world/logic.c. */
#include "builtin/sim/quest/quests.h"
#include "builtin/sim/world/environment.h"
#include "builtin/sim/world/gadgets.h"
#include "builtin/sim/world/groups.h"
#include "builtin/sim/world/logic.h"
#include "builtin/sim/world/placements.h"
#include "builtin/sim/world/regions.h"

int32_t *ls_own_variable(const ls_sim *sim, const ls_blueprint_run *run, int32_t variable)
{
    const ls_entity *self = ls_entity_of(sim, run->subject);
    ls_script *script = self ? LS_PART(sim, script, self) : NULL;
    int32_t index = script ? variable - ls_template_of(sim, self)->variables.first : -1;
    return index >= 0 && index < LS_OWN_VARIABLES ? &script->values[index] : NULL;
}

int32_t ls_run_read(const ls_sim *sim, const ls_blueprint_run *run, int32_t variable)
{
    if (!run->own)
        return ls_variable_value(sim, variable);
    const int32_t *value = ls_own_variable(sim, run, variable);
    return value ? *value : 0;
}

static ls_name state_of(const ls_sim *sim, const ls_blueprint_run *run, int32_t guid)
{
    int32_t placement = guid ? ls_placement_of(sim, guid) : run->placement;
    const ls_entity *entity =
        guid ? ls_placed_entity(sim, placement) : ls_entity_of(sim, run->subject);
    if (entity)
        return ls_gadget_state_name(sim->pack, ls_template_of(sim, entity),
                                    sim->gadget[LS_SLOT_OF(sim, entity, entity)].state_index);
    const ls_template_def *def = &sim->pack->template[sim->pack->placement[placement].template];
    ls_entity_record record = ls_placement_record(sim, placement);
    return record.gone ? 0
                       : ls_gadget_state_name(sim->pack, def,
                                              record.kept ? record.state_index : def->first_state);
}

ls_ledger ls_run_ledger(const ls_sim *sim, const ls_blueprint_run *run, const ls_entity *holder)
{
    const ls_pack *pack = sim->pack;
    return (ls_ledger){
        pack->group[run->group].area ? run->group : pack->placement[run->placement].group, holder};
}

static int32_t measure(const ls_sim *sim, const ls_condition_def *condition,
                       const ls_blueprint_run *run, ls_random *random)
{
    const ls_entity *actor = ls_entity_of(sim, run->actor);
    switch ((ls_condition_kind)condition->kind) {
    case LS_CONDITION_variable:
        return ls_run_read(sim, run, condition->variable);
    case LS_CONDITION_state:
        return state_of(sim, run, condition->number) == condition->name;
    case LS_CONDITION_active:
        return ls_group_runs(sim, condition->group);
    case LS_CONDITION_finished:
        return ls_group_state_of(sim, condition->group).finished;
    case LS_CONDITION_time:
        if (condition->name)
            return ls_is_night(sim) == (condition->name == LS_NAME_night);
        return (ls_minute_of_day(sim) + LS_DAY_MINUTES - condition->number % LS_DAY_MINUTES) %
               LS_DAY_MINUTES;
    case LS_CONDITION_weather:
        return ls_weather_now(sim) == condition->name;
    case LS_CONDITION_item:
        return ls_spendable(sim, ls_run_ledger(sim, run, actor), condition->item);
    case LS_CONDITION_quest:
        return ls_has_quest(sim, actor, condition->number);
    case LS_CONDITION_completed:
        return ls_has_completed(sim, actor, condition->number);
    case LS_CONDITION_level:
        return actor ? sim->creature[LS_SLOT_OF(sim, entity, actor)].level : 0;
    case LS_CONDITION_players_in:
        return ls_players_in(sim, condition->region);
    case LS_CONDITION_inside:
        return actor && ls_region_reaches(sim->pack, condition->region, actor->at, 0);
    case LS_CONDITION_alive:
        return ls_set_alive(sim, condition->variable);
    case LS_CONDITION_chance:
        return (int32_t)ls_random_below(random, 100);
    case LS_CONDITION_COUNT:
        break;
    }
    return 0;
}

bool ls_conditions_hold(const ls_sim *sim, ls_span conditions, const ls_blueprint_run *run,
                        ls_random *random)
{
    LS_EACH_IN(sim->pack, condition, conditions, condition) {
        int32_t value = measure(sim, condition, run, random);
        if ((value >= condition->min && value <= condition->max) == condition->negated)
            return false;
    }
    return true;
}
