/* The conditions of blueprints and of bots' goals. A new one is a word in LS_TESTS, a case here,
 * and one that reads it in content/world/logic.c. */
#include "base/memory.h"
#include "builtin/sim/creature/creature.h"
#include "builtin/sim/world/gadgets.h"
#include "builtin/sim/world/groups.h"
#include "builtin/sim/world/logic.h"
#include "builtin/sim/world/placements.h"
#include "builtin/sim/world/regions.h"
#include "builtin/sim/world/sky.h"

int32_t *ls_own_variable(const ls_sim *sim, const ls_run *run, int32_t variable)
{
    const ls_entity *self = ls_entity_of(sim, run->subject);
    ls_script *script = self ? LS_PART(sim, script, self) : NULL;
    int32_t index = script ? variable - ls_template_of(sim, self)->variables.first : -1;
    return index >= 0 && index < LS_OWN_VARIABLES ? &script->values[index] : NULL;
}

int32_t ls_run_read(const ls_sim *sim, const ls_run *run, int32_t variable)
{
    if (!run->own)
        return ls_variable_value(sim, variable);
    const int32_t *value = ls_own_variable(sim, run, variable);
    return value ? *value : 0;
}

static ls_name state_of(const ls_sim *sim, const ls_run *run, int32_t guid)
{
    int32_t placement = guid ? ls_placement_of(sim, guid) : run->placement;
    const ls_entity *entity =
        guid ? ls_placed_entity(sim, placement) : ls_entity_of(sim, run->subject);
    if (entity)
        return ls_stance_name(sim->pack, ls_template_of(sim, entity),
                              sim->gadget[LS_SLOT_OF(sim, entity, entity)].stance);
    const ls_template_def *def = &sim->pack->template[sim->pack->placement[placement].template];
    ls_record record = ls_placement_record(sim, placement);
    return record.gone
               ? 0
               : ls_stance_name(sim->pack, def, record.kept ? record.stance : def->first_stance);
}

static bool has_quest(const ls_sim *sim, ls_id holder, int32_t number)
{
    LS_EACH(sim, quest, quest) {
        if (quest->holder == holder && quest->quest == number)
            return true;
    }
    return false;
}

static int32_t measure(const ls_sim *sim, const ls_test_def *test, const ls_run *run,
                       ls_random *random)
{
    const ls_entity *actor = ls_entity_of(sim, run->actor);
    switch ((ls_test_kind)test->kind) {
    case LS_TEST_variable:
        return ls_run_read(sim, run, test->variable);
    case LS_TEST_state:
        return state_of(sim, run, test->number) == test->name;
    case LS_TEST_active:
        return ls_group_runs(sim, test->group);
    case LS_TEST_finished:
        return ls_scene_of(sim, test->group).finished;
    case LS_TEST_time:
        if (test->name)
            return ls_is_night(sim) == (test->name == LS_NAME_night);
        return (ls_minute_of_day(sim) + LS_DAY_MINUTES - test->number % LS_DAY_MINUTES) %
               LS_DAY_MINUTES;
    case LS_TEST_weather:
        return ls_weather_now(sim) == test->name;
    case LS_TEST_item:
        return actor ? ls_bag_count(sim, actor, test->item) : 0;
    case LS_TEST_quest:
        return has_quest(sim, run->actor, test->number);
    case LS_TEST_level:
        return actor ? sim->creature[LS_SLOT_OF(sim, entity, actor)].level : 0;
    case LS_TEST_players_in:
        return ls_players_in(sim, test->region);
    case LS_TEST_alive:
        return ls_set_alive(sim, test->variable);
    case LS_TEST_chance:
        return (int32_t)ls_random_below(random, 100);
    case LS_TEST_COUNT:
        break;
    }
    return 0;
}

bool ls_tests_hold(const ls_sim *sim, ls_span tests, const ls_run *run, ls_random *random)
{
    LS_EACH_IN(sim->pack, test, tests, test) {
        int32_t value = measure(sim, test, run, random);
        if ((value >= test->min && value <= test->max) == test->negated)
            return false;
    }
    return true;
}
