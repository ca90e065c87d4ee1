#include "builtin/sim/creature/health.h"

#include "base/memory.h"
#include "builtin/sim/creature/action.h"
#include "builtin/sim/quest/quests.h"

void ls_wound(ls_sim *sim, const ls_entity *entity, const ls_entity *by, int32_t amount)
{
    ls_creature *victim = LS_PART(sim, creature, entity), *attacker = ls_living(sim, by);
    int32_t absorbed = LS_MIN(victim->shield, amount);
    victim->shield -= absorbed;
    victim->health -= LS_MIN(victim->health, amount - absorbed);
    victim->hit_at = ls_now(sim);
    if (amount > 0)
        victim->combat_until = ls_now(sim) + LS_COMBAT_FRAMES;
    if (amount > 0 && attacker && entity->kind == LS_CREATURE)
        attacker->combat_until = ls_now(sim) + LS_COMBAT_FRAMES;
    ls_raise(sim, LS_NAME_hit, by, entity, amount);
    ls_show_about(sim, entity, (ls_cue_note){LS_NAME_hit, .number = amount});
}

static void add_score(ls_sim *sim, const ls_entity *entity, int32_t points)
{
    int32_t seat = ls_seat_of(sim, entity);
    if (seat >= 0)
        sim->player_state[seat].score =
            (int32_t)LS_CLAMP((int64_t)sim->player_state[seat].score + points, 0, LS_MAX_SCORE);
}

void ls_credit_kill(ls_sim *sim, const ls_entity *entity, const ls_entity *by)
{
    int32_t seat = ls_seat_of(sim, by);
    if (seat < 0 || by == entity)
        return;
    add_score(sim, by, ls_template_of(sim, entity)->score);
    ls_gain_experience(sim, by, ls_template_of(sim, entity)->experience);
    if (entity->kind == LS_CREATURE)
        sim->player_state[seat].kills = LS_MIN(sim->player_state[seat].kills + 1, LS_MAX_SCORE);
}

void ls_kill(ls_sim *sim, ls_entity *entity, const ls_entity *by)
{
    ls_actor actor = ls_actor_of(sim, entity);
    ls_creature *creature = actor.creature;
    int32_t seat = ls_seat_of(sim, entity);
    ls_actor_become(&actor, LS_DEAD, seat >= 0 ? actor.def->respawn : 0);
    creature->health = creature->shield = creature->pace = creature->guard =
        creature->combat_until = 0;
    creature->target = 0;
    if (seat >= 0)
        sim->player_state[seat].deaths = LS_MIN(sim->player_state[seat].deaths + 1, LS_MAX_SCORE);
    else if (entity->kind == LS_CREATURE)
        entity->expires = actor.now + actor.def->linger;
    ls_raise(sim, LS_NAME_died, entity, by, 0);
}

void ls_damage(ls_sim *sim, ls_entity *entity, const ls_entity *by, int32_t amount)
{
    const ls_creature *creature = ls_living(sim, entity);
    if (!creature || !ls_template_of(sim, entity)->max_health || amount <= 0)
        return;
    ls_wound(sim, entity, by, amount);
    if (creature->health == 0) {
        ls_credit_kill(sim, entity, by);
        ls_kill(sim, entity, by);
    }
}

void ls_heal(ls_sim *sim, ls_entity *entity, const ls_entity *by, int32_t amount)
{
    ls_creature *creature = ls_living(sim, entity);
    int32_t healed =
        creature ? LS_MIN(amount, ls_template_of(sim, entity)->max_health - creature->health) : 0;
    if (healed <= 0)
        return;
    creature->health += healed;
    ls_raise(sim, LS_NAME_healed, by, entity, healed);
    ls_show_about(sim, entity, (ls_cue_note){LS_NAME_healed, .number = healed});
}
