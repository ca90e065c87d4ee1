/* Hits. All of a frame's are judged against the state before any of them, and then applied in
 * passes whose outcome does not depend on their order, so no slot has an edge. */
#include "base/memory.h"
#include "builtin/sim/creature/action.h"
#include "builtin/sim/creature/health.h"
#include "builtin/sim/creature/sight.h"
#include "builtin/sim/creature/systems.h"
#include "builtin/sim/creature/walls.h"
#include "builtin/sim/world/gadgets.h"

/* How high above its shooter's feet a projectile flies, and what a hit in the air lifts by. */
#define MUZZLE LS_ONE
#define JUGGLE LS_FIXED(3)

/* A move's shape where it is this frame, in a creature's hands or flying. */
typedef struct strike {
    const ls_entity *carrier;
    ls_entity *attacker; /* NULL if a projectile has outlived its shooter */
    const ls_move_def *move;
    int32_t faction;
    ls_vec from, to; /* of a box or a projectile's flight; an arc is at `from` */
} strike;

typedef enum hit_result { MISSES, GUARDED, ARMOURED, LANDS } hit_result;

typedef struct ls_hit {
    ls_entity *attacker, *victim;
    const ls_move_def *move;
    ls_angle direction;
    hit_result result;
} ls_hit;

/* Who can be hit, packed so that a strike rules most of them out in a few instructions. */
typedef struct target {
    ls_vec at;
    uint16_t slot, faction; /* the second as a bit of a faction's `hurts` */
} target;

/* Room to work in, for one frame. */
typedef struct ls_combat_scratch {
    ls_hit *hits; /* each takes a row of `struck`, so that table's capacity is enough */
    int32_t hit_count;
    target *targets;
    int32_t target_count; /* -1 until the frame's first strike */
    ls_fixed widest;      /* the largest radius among them */
} ls_combat_scratch;

void ls_combat_start(ls_sim *sim)
{
    sim->combat = ls_alloc(1, sizeof(ls_combat_scratch));
    sim->combat->hits = ls_alloc((size_t)LS_CAPACITY(sim, struck), sizeof(ls_hit));
    sim->combat->targets = ls_alloc((size_t)LS_CAPACITY(sim, entity), sizeof(target));
}

void ls_combat_finish(ls_sim *sim)
{
    free(sim->combat->hits);
    free(sim->combat->targets);
    free(sim->combat);
}

static void shoot(ls_sim *sim, const ls_entity *shooter, int32_t row)
{
    const ls_move_def *move = &sim->pack->move[row];
    int64_t speed = LS_MAX(move->speed, LS_ONE);
    int32_t frames = (int32_t)(((int64_t)move->range * LS_HZ + speed - 1) / speed);
    ls_entity *shot = ls_spawn(sim, (ls_entity){.kind = LS_PROJECTILE,
                                                .at = shooter->at,
                                                .z = LS_MIN(shooter->z + MUZZLE, LS_FIXED(1000)),
                                                .facing = shooter->facing,
                                                .expires = ls_now(sim) + LS_MAX(frames - 1, 0)});
    if (shot)
        *LS_ATTACH(sim, projectile, shot) =
            (ls_projectile){row, shooter->id, ls_template_of(sim, shooter)->faction};
}

/* Heals and shields the user, and with a range, those in it who are on the same side. */
static void aid(ls_sim *sim, ls_entity *user, const ls_move_def *move)
{
    int32_t faction = ls_template_of(sim, user)->faction;
    bool spreads =
        move->range && !move->shape && faction && !ls_faction_hurts(sim->pack, faction, faction);
    LS_EACH(sim, creature, creature) {
        ls_entity *other = LS_ENTITY_OF(sim, creature, creature);
        if (other != user &&
            !(spreads && ls_living(sim, other) && ls_template_of(sim, other)->faction == faction &&
              ls_within(user->at, other->at, move->range)))
            continue;
        ls_heal(sim, other, user, move->heal);
        creature->shield = LS_MAX(creature->shield, move->shield);
    }
}

void ls_release_move(ls_sim *sim, ls_entity *entity, int32_t row)
{
    const ls_move_def *move = &sim->pack->move[row];
    LS_EACH(sim, struck, struck) {
        if (struck->by == entity->id)
            LS_DROP(sim, struck, struck);
    }
    if (move->shape == LS_SHAPE_PROJECTILE)
        shoot(sim, entity, row);
    if (move->heal || move->shield)
        aid(sim, entity, move);
    if (move->event)
        ls_raise(sim, move->event, entity, NULL, 0);
}

static void forget_finished_strikes(ls_sim *sim)
{
    LS_EACH(sim, struck, struck) {
        const ls_entity *by = ls_entity_of(sim, struck->by);
        const ls_creature *creature = ls_living(sim, by);
        if (!by ||
            !(by->kind == LS_PROJECTILE || (creature && ls_is_striking(sim->pack, creature))))
            LS_DROP(sim, struck, struck);
    }
}

static bool was_struck(const ls_sim *sim, const ls_entity *by, const ls_entity *victim)
{
    LS_EACH(sim, struck, struck) {
        if (struck->by == by->id && struck->victim == victim->id)
            return true;
    }
    return false;
}

static bool in_shape(const strike *attack, const ls_entity *victim, const ls_template_def *body)
{
    const ls_move_def *move = attack->move;
    ls_fixed above = victim->z - attack->carrier->z;
    if (above > (move->shape == LS_SHAPE_PROJECTILE ? move->width / 2 : move->reach_up) ||
        above < -body->height)
        return false;
    if (move->shape == LS_SHAPE_ARC)
        return ls_within(attack->from, victim->at, move->range + body->radius) &&
               ls_in_arc(attack->from, attack->carrier->facing, move->arc, victim->at);
    ls_vec offset = ls_vec_sub(victim->at, attack->from),
           forward = ls_polar(attack->carrier->facing, LS_ONE);
    int64_t along = ls_dot(forward, offset) / LS_ONE,
            across = llabs(ls_cross(forward, offset)) / LS_ONE;
    return along >= 0 && along <= ls_distance(attack->from, attack->to) + body->radius &&
           across <= move->width / 2 + body->radius;
}

static bool on_frames(const ls_creature *creature, const int32_t frames[2])
{
    return creature->action == LS_MOVING && creature->move_frame >= frames[0] &&
           creature->move_frame < frames[1];
}

static hit_result judge(const ls_sim *sim, const strike *attack, const ls_entity *victim)
{
    const ls_creature *creature = LS_PART(sim, creature, victim);
    const ls_move_def *move = attack->move, *own = &sim->pack->move[creature->move];
    bool down = creature->action == LS_DOWN, rolling = creature->action == LS_MOVING && own->roll;
    if (creature->action == LS_RISING || on_frames(creature, own->invulnerable) ||
        (down && !move->pursuit))
        return MISSES;
    if (move->height == LS_HIGH && (down || rolling))
        return MISSES;
    if (move->height == LS_LOW && ls_is_airborne(victim, creature, ls_template_of(sim, victim)))
        return MISSES;
    if (on_frames(creature, own->armour))
        return move->throws ? MISSES : ARMOURED;
    if (creature->action == LS_GUARDING && !move->throws && move->height != LS_LOW &&
        ls_in_arc(victim->at, victim->facing, LS_HALF_TURN, attack->from))
        return GUARDED;
    return victim->kind == LS_CREATURE ? LANDS : ARMOURED;
}

/* Under rules 1, a gadget's own blocker shields it. */
static bool is_exposed(const ls_sim *sim, ls_vec from, const ls_entity *victim)
{
    return sim->rules >= 2 && LS_PART(sim, barrier, victim)
               ? ls_is_in_sight(sim, from, victim)
               : ls_line_is_clear(sim, from, victim->at);
}

static hit_result try_victim(const ls_sim *sim, const strike *attack, const ls_entity *victim)
{
    const ls_template_def *body = ls_template_of(sim, victim);
    if (victim == attack->attacker ||
        !ls_faction_hurts(sim->pack, attack->faction, body->faction) ||
        !in_shape(attack, victim, body) || was_struck(sim, attack->carrier, victim) ||
        !is_exposed(sim, attack->from, victim))
        return MISSES;
    return judge(sim, attack, victim);
}

static void list_targets(const ls_sim *sim)
{
    target *next = sim->combat->targets;
    ls_fixed widest = 0;
    LS_EACH(sim, creature, creature) {
        const ls_entity *entity = LS_ENTITY_OF(sim, creature, creature);
        const ls_template_def *body = ls_template_of(sim, entity);
        if (!(body->max_health | body->push) || entity->asleep || creature->action == LS_DEAD)
            continue;
        *next++ = (target){entity->at, (uint16_t)LS_SLOT_OF(sim, creature, creature),
                           (uint16_t)body->faction % 32};
        widest = LS_MAX(widest, body->radius);
    }
    sim->combat->widest = widest;
    sim->combat->target_count = (int32_t)(next - sim->combat->targets);
}

static void add_hit(ls_sim *sim, const strike *attack, ls_entity *victim, hit_result result)
{
    ls_combat_scratch *combat = sim->combat;
    bool outwards = attack->move->shape == LS_SHAPE_ARC && !ls_within(attack->from, victim->at, 0);
    ls_angle direction = outwards ? ls_bearing(attack->from, victim->at) : attack->carrier->facing;
    if (combat->hit_count < LS_CAPACITY(sim, struck))
        combat->hits[combat->hit_count++] =
            (ls_hit){attack->attacker, victim, attack->move, direction, result};
}

/* Notes the victims of the hits from `first` on, and drops those for which there is no room. */
static void remember_victims(ls_sim *sim, const strike *attack, int32_t first)
{
    ls_combat_scratch *combat = sim->combat;
    for (int32_t i = first; i < combat->hit_count; i++) {
        ls_struck *struck = LS_ADD(sim, struck);
        if (struck)
            *struck = (ls_struck){attack->carrier->id, combat->hits[i].victim->id};
        else
            combat->hit_count = i;
    }
}

/* True if it hit anyone. With `nearest_only`, two who are as near are both hit. */
static bool find_victims(ls_sim *sim, const strike *attack, bool nearest_only)
{
    ls_combat_scratch *combat = sim->combat;
    if (combat->target_count < 0)
        list_targets(sim);
    const int32_t first = combat->hit_count;
    const ls_vec from = attack->from;
    const ls_fixed reach =
        attack->move->range + attack->move->width + 2 * combat->widest + LS_MILLI(1);
    const ls_vec corner = {from.x - reach, from.y - reach};
    const uint32_t victims =
        attack->faction ? sim->pack->faction[attack->faction].hurts | 1 : UINT32_MAX;
    int64_t nearest = INT64_MAX;
    for (const target *it = combat->targets, *end = it + combat->target_count; it < end; it++) {
        uint32_t across = (uint32_t)(it->at.x - corner.x), up = (uint32_t)(it->at.y - corner.y);
        if (LS_MAX(across, up) > 2 * (uint32_t)reach || !(victims >> it->faction & 1))
            continue;
        int64_t distance = ls_distance_squared(from, it->at);
        hit_result result =
            distance > nearest ? MISSES : try_victim(sim, attack, &sim->entity[it->slot]);
        if (result == MISSES)
            continue;
        if (nearest_only && distance < nearest) {
            nearest = distance;
            combat->hit_count = first;
        }
        add_hit(sim, attack, &sim->entity[it->slot], result);
    }
    remember_victims(sim, attack, first);
    return combat->hit_count > first;
}

static void find_swings(ls_sim *sim)
{
    LS_EACH(sim, creature, creature) {
        if (creature->action != LS_MOVING || !ls_is_striking(sim->pack, creature))
            continue;
        ls_entity *attacker = LS_ENTITY_OF(sim, creature, creature);
        const ls_move_def *move = &sim->pack->move[creature->move];
        if (attacker->asleep || (move->shape != LS_SHAPE_ARC && move->shape != LS_SHAPE_BOX))
            continue;
        strike attack = {attacker,     attacker,
                         move,         ls_template_of(sim, attacker)->faction,
                         attacker->at, ls_ahead(attacker->at, attacker->facing, move->range)};
        find_victims(sim, &attack, false);
    }
}

static void fly_projectiles(ls_sim *sim)
{
    LS_EACH(sim, projectile, projectile) {
        ls_entity *shot = LS_ENTITY_OF(sim, projectile, projectile);
        const ls_move_def *move = &sim->pack->move[projectile->move];
        strike attack = {
            shot,     ls_entity_of(sim, projectile->shooter),
            move,     projectile->faction,
            shot->at, ls_ahead(shot->at, shot->facing, LS_MIN(move->speed / LS_HZ, move->range))};
        bool spent = find_victims(sim, &attack, !move->pierces) && !move->pierces;
        if (spent || !ls_line_is_clear(sim, attack.from, attack.to))
            shot->expires = ls_now(sim);
        else
            shot->at = attack.to;
    }
}

/* A launch beats a stun, the higher launch a lower, and the longer stun a shorter. */
static void stagger(ls_sim *sim, const ls_hit *hit)
{
    ls_actor victim = ls_actor_of(sim, hit->victim);
    ls_creature *creature = victim.creature;
    const ls_move_def *move = hit->move;
    if (move->push && victim.def->speed)
        victim.entity->at = ls_slide(sim, victim.entity->at, ls_polar(hit->direction, move->push),
                                     victim.def->radius);
    if (creature->action == LS_LAUNCHED) {
        creature->climb = LS_MAX(creature->climb, move->launch ? move->launch : JUGGLE);
    } else if (move->launch && victim.def->speed) {
        ls_actor_become(&victim, LS_LAUNCHED, 0);
        creature->climb = move->launch;
    } else if (move->stun && creature->action != LS_DOWN) {
        int32_t left = creature->action == LS_STUNNED ? creature->until - victim.now : 0;
        ls_actor_become(&victim, LS_STUNNED, LS_MAX(move->stun, left));
    }
}

static void apply_damage(ls_sim *sim, const ls_hit *hit)
{
    if (hit->result != GUARDED) {
        ls_wound(sim, hit->victim, hit->attacker, hit->move->damage);
        return;
    }
    ls_raise(sim, LS_NAME_guarded, hit->attacker, hit->victim, hit->move->damage);
    ls_show_about(sim, hit->victim, (ls_cue_note){LS_NAME_guarded, .number = hit->move->damage});
}

/* All who hurt it on its last frame share the kill; the hardest hit, or the first such, is named.
 */
static void finish_off(ls_sim *sim, const ls_hit *first, const ls_hit *end)
{
    const ls_hit *hardest = first;
    for (const ls_hit *hit = first; hit < end; hit++) {
        if (hit->victim != first->victim || hit->result == GUARDED)
            continue;
        const ls_hit *earliest = first;
        while (earliest->victim != hit->victim || earliest->attacker != hit->attacker ||
               earliest->result == GUARDED)
            earliest++;
        if (earliest == hit)
            ls_credit_kill(sim, hit->victim, hit->attacker);
        if (hit->move->damage > hardest->move->damage)
            hardest = hit;
    }
    ls_kill(sim, first->victim, hardest->attacker);
}

void ls_resolve_hits(ls_sim *sim)
{
    forget_finished_strikes(sim);
    sim->combat->hit_count = 0;
    sim->combat->target_count = -1;
    find_swings(sim);
    fly_projectiles(sim);
    const ls_hit *first = sim->combat->hits, *end = first + sim->combat->hit_count;
    for (const ls_hit *hit = first; hit < end; hit++)
        apply_damage(sim, hit);
    for (const ls_hit *hit = first; hit < end; hit++) {
        const ls_creature *victim = ls_living(sim, hit->victim);
        const ls_template_def *body = ls_template_of(sim, hit->victim);
        if (victim && victim->health == 0 && body->max_health && hit->result != GUARDED)
            finish_off(sim, hit, end);
        else if (victim && body->push)
            ls_gadget_push(sim, hit->victim, hit->direction, hit->attacker);
        else if (victim && hit->result == LANDS && !hit->move->launch)
            stagger(sim, hit);
    }
    /* Launches come last, or a hit of the same frame would count as a hit in the air. */
    for (const ls_hit *hit = first; hit < end; hit++)
        if (hit->move->launch && hit->result == LANDS && ls_living(sim, hit->victim))
            stagger(sim, hit);
}
