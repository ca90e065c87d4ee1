/* Hits. All of a frame's are judged against the state before any of them, and then applied in
 * passes whose outcome does not depend on their order, so no slot has an edge. */
#include "base/memory.h"
#include "sim/creature/action.h"
#include "sim/creature/health.h"
#include "sim/creature/systems.h"
#include "sim/creature/walls.h"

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

typedef enum verdict { MISSES, GUARDED, ARMOURED, LANDS } verdict;

typedef struct ls_blow {
    ls_entity *attacker, *victim;
    const ls_move_def *move;
    ls_angle direction;
    verdict verdict;
} ls_blow;

void ls_combat_start(ls_sim *sim)
{
    sim->blows = ls_alloc((size_t)LS_CAPACITY(sim, struck), sizeof(ls_blow));
}

void ls_combat_finish(ls_sim *sim)
{
    free(sim->blows);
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

static bool in_shape(const strike *hit, const ls_entity *victim, const ls_template_def *body)
{
    const ls_move_def *move = hit->move;
    ls_fixed above = victim->z - hit->carrier->z;
    if (above > (move->shape == LS_SHAPE_PROJECTILE ? move->width / 2 : move->reach_up) ||
        above < -body->height)
        return false;
    if (move->shape == LS_SHAPE_ARC)
        return ls_within(hit->from, victim->at, move->range + body->radius) &&
               ls_in_arc(hit->from, hit->carrier->facing, move->arc, victim->at);
    ls_vec offset = ls_vec_sub(victim->at, hit->from),
           forward = ls_polar(hit->carrier->facing, LS_ONE);
    int64_t along = ls_dot(forward, offset) / LS_ONE,
            across = llabs(ls_cross(forward, offset)) / LS_ONE;
    return along >= 0 && along <= ls_distance(hit->from, hit->to) + body->radius &&
           across <= move->width / 2 + body->radius;
}

static bool on_frames(const ls_creature *creature, const int32_t frames[2])
{
    return creature->action == LS_MOVING && creature->move_frame >= frames[0] &&
           creature->move_frame < frames[1];
}

static verdict judge(const ls_sim *sim, const strike *hit, const ls_entity *victim)
{
    const ls_creature *creature = LS_PART(sim, creature, victim);
    const ls_move_def *move = hit->move, *own = &sim->pack->move[creature->move];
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
        ls_in_arc(victim->at, victim->facing, LS_HALF_TURN, hit->from))
        return GUARDED;
    return victim->kind == LS_CREATURE ? LANDS : ARMOURED;
}

static verdict try_victim(const ls_sim *sim, const strike *hit, const ls_entity *victim)
{
    const ls_template_def *body = ls_template_of(sim, victim);
    if (!body->max_health || !ls_faction_hurts(sim->pack, hit->faction, body->faction) ||
        victim == hit->attacker || !ls_living(sim, victim) || !in_shape(hit, victim, body) ||
        was_struck(sim, hit->carrier, victim) || !ls_line_is_clear(sim, hit->from, victim->at))
        return MISSES;
    return judge(sim, hit, victim);
}

/* Every blow takes a row of `struck`, so the blows always have room. */
static ls_blow *add_blow(ls_sim *sim, ls_blow *end, const strike *hit, ls_entity *victim,
                         verdict result)
{
    ls_struck *struck = LS_ADD(sim, struck);
    if (!struck)
        return end;
    *struck = (ls_struck){hit->carrier->id, victim->id};
    bool outwards = hit->move->shape == LS_SHAPE_ARC && !ls_within(hit->from, victim->at, 0);
    ls_angle direction = outwards ? ls_bearing(hit->from, victim->at) : hit->carrier->facing;
    *end = (ls_blow){hit->attacker, victim, hit->move, direction, result};
    return end + 1;
}

/* With `first_only`, only the nearest is hit; of two as near, both are. */
static ls_blow *find_victims(ls_sim *sim, ls_blow *end, const strike *hit, bool first_only)
{
    /* No body is wider than this, so most are ruled out before their templates are read. */
    ls_fixed reach = hit->move->range + hit->move->width + LS_MAX_RADIUS;
    int64_t nearest = INT64_MAX;
    for (int pass = first_only ? 0 : 1;
         pass < 2 && (pass == 0 || !first_only || nearest < INT64_MAX); pass++)
        LS_EACH(sim, creature, creature) {
            ls_entity *victim = LS_ENTITY_OF(sim, creature, creature);
            if (abs(victim->at.x - hit->from.x) > reach || abs(victim->at.y - hit->from.y) > reach)
                continue;
            verdict result = try_victim(sim, hit, victim);
            int64_t distance = ls_distance_squared(hit->from, victim->at);
            if (result == MISSES || distance > nearest)
                continue;
            if (pass == 0)
                nearest = distance;
            else
                end = add_blow(sim, end, hit, victim, result);
        }
    return end;
}

static ls_blow *find_swings(ls_sim *sim, ls_blow *end)
{
    LS_EACH(sim, creature, creature) {
        if (creature->action != LS_MOVING || !ls_is_striking(sim->pack, creature))
            continue;
        ls_entity *attacker = LS_ENTITY_OF(sim, creature, creature);
        const ls_move_def *move = &sim->pack->move[creature->move];
        if (attacker->asleep || (move->shape != LS_SHAPE_ARC && move->shape != LS_SHAPE_BOX))
            continue;
        strike hit = {attacker,     attacker,
                      move,         ls_template_of(sim, attacker)->faction,
                      attacker->at, ls_ahead(attacker->at, attacker->facing, move->range)};
        end = find_victims(sim, end, &hit, false);
    }
    return end;
}

static ls_blow *fly_projectiles(ls_sim *sim, ls_blow *end)
{
    LS_EACH(sim, projectile, projectile) {
        ls_entity *shot = LS_ENTITY_OF(sim, projectile, projectile);
        const ls_move_def *move = &sim->pack->move[projectile->move];
        strike hit = {
            shot,     ls_entity_of(sim, projectile->shooter),
            move,     projectile->faction,
            shot->at, ls_ahead(shot->at, shot->facing, LS_MIN(move->speed / LS_HZ, move->range))};
        ls_blow *first = end;
        end = find_victims(sim, end, &hit, !move->pierces);
        if ((end > first && !move->pierces) || !ls_line_is_clear(sim, hit.from, hit.to))
            shot->expires = ls_now(sim);
        else
            shot->at = hit.to;
    }
    return end;
}

/* A launch beats a stun, the higher launch a lower, and the longer stun a shorter. */
static void stagger(ls_sim *sim, const ls_blow *blow)
{
    ls_actor victim = ls_actor_of(sim, blow->victim);
    ls_creature *creature = victim.creature;
    const ls_move_def *move = blow->move;
    if (move->push && victim.def->speed)
        victim.entity->at = ls_slide(sim, victim.entity->at, ls_polar(blow->direction, move->push),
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

static void apply_damage(ls_sim *sim, const ls_blow *blow)
{
    if (blow->verdict != GUARDED) {
        ls_wound(sim, blow->victim, blow->attacker, blow->move->damage);
        return;
    }
    ls_raise(sim, LS_NAME_guarded, blow->attacker, blow->victim, blow->move->damage);
    ls_show(sim, (ls_cue_note){.kind = LS_NAME_guarded,
                               .number = blow->move->damage,
                               .subject = blow->victim->guid,
                               .player = ls_seat_of(sim, blow->victim) + 1,
                               .ambient = true});
}

/* All who hurt it on its last frame share the kill; the hardest blow, or the first such, is named.
 */
static void finish_off(ls_sim *sim, const ls_blow *first, const ls_blow *end)
{
    const ls_blow *hardest = first;
    for (const ls_blow *blow = first; blow < end; blow++) {
        if (blow->victim != first->victim || blow->verdict == GUARDED)
            continue;
        const ls_blow *earliest = first;
        while (earliest->victim != blow->victim || earliest->attacker != blow->attacker ||
               earliest->verdict == GUARDED)
            earliest++;
        if (earliest == blow)
            ls_credit_kill(sim, blow->victim, blow->attacker);
        if (blow->move->damage > hardest->move->damage)
            hardest = blow;
    }
    ls_kill(sim, first->victim, hardest->attacker);
}

void ls_resolve_hits(ls_sim *sim)
{
    forget_finished_strikes(sim);
    const ls_blow *end = fly_projectiles(sim, find_swings(sim, sim->blows));
    for (const ls_blow *blow = sim->blows; blow < end; blow++)
        apply_damage(sim, blow);
    for (const ls_blow *blow = sim->blows; blow < end; blow++) {
        const ls_creature *victim = ls_living(sim, blow->victim);
        if (victim && victim->health == 0 && blow->verdict != GUARDED)
            finish_off(sim, blow, end);
        else if (victim && blow->verdict == LANDS)
            stagger(sim, blow);
    }
}
