#include "builtin/sim/creature/action.h"

#include "base/memory.h"
#include "builtin/sim/creature/systems.h"
#include "builtin/sim/creature/walls.h"

#define GRAVITY LS_FIXED(20)
#define FASTEST_FALL LS_FIXED(100)
#define CEILING LS_FIXED(1000)

enum { WHOLE = 100, LONGEST_CLOCK = 1000 * LS_MAX_MOVE_FRAMES };

static const ls_move_def *move_of(const ls_actor *actor)
{
    return &actor->sim->pack->move[actor->creature->move];
}

static bool is_airborne(const ls_actor *actor)
{
    return ls_is_airborne(actor->entity, actor->creature, actor->def);
}

ls_name ls_animation_of(const ls_sim *sim, const ls_entity *entity, const ls_creature *creature)
{
    static const ls_name names[] = {
        [LS_GUARDING] = LS_NAME_guard,    [LS_STUNNED] = LS_NAME_stunned,
        [LS_LAUNCHED] = LS_NAME_launched, [LS_DOWN] = LS_NAME_down,
        [LS_RISING] = LS_NAME_rise,       [LS_DEAD] = LS_NAME_dead,
    };
    if (creature->action == LS_MOVING)
        return sim->pack->move[creature->move].animation;
    if (creature->action != LS_FREE)
        return names[creature->action];
    if (ls_is_airborne(entity, creature, ls_template_of(sim, entity)))
        return LS_NAME_jump;
    return creature->pace && !entity->asleep ? LS_NAME_walk : LS_NAME_idle;
}

static void show_animation(const ls_actor *actor)
{
    if (!actor->live)
        return;
    ls_name animation = ls_animation_of(actor->sim, actor->entity, actor->creature);
    ls_show_about(actor->live, actor->entity,
                  (ls_cue_note){.kind = LS_NAME_animation, .text = animation});
}

static void begin(const ls_actor *actor, ls_creature_action action, int32_t move, int32_t until)
{
    ls_creature *creature = actor->creature;
    if (actor->live && creature->action == LS_MOVING)
        ls_raise(actor->live, LS_NAME_move_ended, actor->entity, actor->entity, creature->move);
    creature->action = (int32_t)action;
    creature->move = move;
    creature->clock = 0;
    creature->move_frame = move ? -1 : 0;
    creature->until = until;
    if (action != LS_FREE)
        show_animation(actor);
}

void ls_actor_become(const ls_actor *actor, ls_creature_action action, int32_t frames)
{
    begin(actor, action, 0, frames ? actor->now + frames : 0);
}

static bool is_recovering(const ls_actor *actor)
{
    const ls_creature *creature = actor->creature;
    const ls_move_def *move = move_of(actor);
    return creature->action == LS_MOVING && creature->move_frame >= move->startup &&
           creature->clock >= WHOLE * (move->startup + move->active);
}

static bool gives_way(const ls_actor *actor, ls_cancel to)
{
    return actor->creature->action <= LS_GUARDING ||
           (is_recovering(actor) && move_of(actor)->cancel >> to & 1);
}

static bool has_ammo(const ls_sim *sim, const ls_entity *entity, const ls_move_def *move)
{
    return !move->ammo || ls_bag_count(sim, entity, move->ammo) > 0;
}

/* The move that the slot would start now, or 0. */
static int32_t move_for(const ls_actor *actor, int32_t slot)
{
    if (slot == LS_SLOT_ATTACK && is_recovering(actor) && move_of(actor)->next)
        return move_of(actor)->next;
    ls_cancel kind = slot == LS_SLOT_ATTACK ? LS_BY_ATTACK
                     : slot == LS_SLOT_ROLL ? LS_BY_ROLL
                                            : LS_BY_SKILL;
    return gives_way(actor, kind) && actor->creature->ready[slot] <= actor->now
               ? actor->def->moves[slot]
               : 0;
}

bool ls_actor_start(const ls_actor *actor, int32_t slot)
{
    int32_t row = move_for(actor, slot);
    const ls_move_def *move = &actor->sim->pack->move[row];
    if (!row || (is_airborne(actor) && !move->in_air) || !has_ammo(actor->sim, actor->entity, move))
        return false;
    if (actor->live && move->ammo)
        ls_bag_take(actor->live, actor->entity, move->ammo, 1);
    int32_t rate = WHOLE + actor->creature->haste;
    int32_t cooldown = ls_scale(move->cooldown, WHOLE, rate);
    actor->creature->ready[slot] = cooldown ? actor->now + LS_MIN(cooldown, LS_MAX_FRAMES) : 0;
    begin(actor, LS_MOVING, row, 0);
    return true;
}

bool ls_actor_jump(const ls_actor *actor)
{
    if (!actor->def->jump || !actor->def->speed || is_airborne(actor) ||
        !gives_way(actor, LS_BY_JUMP))
        return false;
    ls_actor_become(actor, LS_FREE, 0);
    actor->creature->climb = actor->def->jump;
    show_animation(actor);
    return true;
}

/* Goes for one frame at a percentage of a speed. */
static inline void advance(const ls_actor *actor, ls_fixed speed, int32_t percent)
{
    ls_entity *entity = actor->entity;
    ls_vec step = ls_polar(entity->facing, ls_scale(speed, percent, WHOLE * LS_HZ));
    entity->at = ls_slide(actor->sim, entity->at, step, actor->def->radius);
}

static void play_move(const ls_actor *actor)
{
    ls_creature *creature = actor->creature;
    const ls_move_def *move = move_of(actor);
    bool released = creature->move_frame >= move->startup;
    creature->move_frame = creature->clock / WHOLE;
    if (!released && creature->move_frame >= move->startup) {
        creature->move_frame = move->startup; /* no haste skips the first active frame */
        if (actor->live)
            ls_release_move(actor->live, actor->entity, creature->move);
    }
    if (move->dash && actor->def->speed && ls_is_striking(actor->sim->pack, creature))
        advance(actor, move->dash, WHOLE + creature->haste);
}

static void follow_orders(const ls_actor *actor)
{
    ls_creature *creature = actor->creature;
    bool guards = creature->guard && !is_airborne(actor);
    if (guards && creature->action != LS_GUARDING && gives_way(actor, LS_BY_GUARD))
        ls_actor_become(actor, LS_GUARDING, 0);
    else if (!guards &&
             (creature->action == LS_GUARDING ||
              (creature->pace && creature->action == LS_MOVING && gives_way(actor, LS_BY_WALK))))
        ls_actor_become(actor, LS_FREE, 0);
    if (creature->action == LS_FREE && creature->pace && actor->def->speed) {
        actor->entity->facing = ls_angle_wrap(creature->heading);
        advance(actor, actor->def->speed, creature->pace);
    }
}

static void fall(const ls_actor *actor)
{
    ls_creature *creature = actor->creature;
    ls_entity *entity = actor->entity;
    entity->z = LS_CLAMP(entity->z + creature->climb / LS_HZ, 0, CEILING);
    creature->climb = entity->z ? LS_MAX(creature->climb - GRAVITY / LS_HZ, -FASTEST_FALL) : 0;
}

void ls_actor_play(const ls_actor *actor)
{
    ls_creature *creature = actor->creature;
    follow_orders(actor);
    if (creature->action == LS_MOVING)
        play_move(actor);
    if (creature->action != LS_FREE) {
        int32_t rate = creature->action == LS_MOVING ? WHOLE + creature->haste : WHOLE;
        creature->clock = LS_MIN(creature->clock + rate, LONGEST_CLOCK);
    }
    if (is_airborne(actor))
        fall(actor);
}

void ls_actor_settle(const ls_actor *actor)
{
    const ls_creature *creature = actor->creature;
    const ls_move_def *move = move_of(actor);
    bool due = creature->until <= actor->now;
    switch (creature->action) {
    case LS_MOVING:
        if (is_recovering(actor) &&
            creature->clock >= WHOLE * (move->startup + move->active + move->recovery))
            ls_actor_become(actor, LS_FREE, 0);
        break;
    case LS_LAUNCHED:
        if (!is_airborne(actor))
            ls_actor_become(actor, LS_DOWN, actor->def->down_frames);
        break;
    case LS_DOWN:
        if (due)
            ls_actor_become(actor, LS_RISING, actor->def->rise_frames);
        break;
    case LS_STUNNED:
    case LS_RISING:
        if (due)
            ls_actor_become(actor, LS_FREE, 0);
        break;
    default:
        break;
    }
}

void ls_creatures_act(ls_sim *sim)
{
    LS_EACH(sim, creature, creature) {
        ls_entity *entity = LS_ENTITY_OF(sim, creature, creature);
        bool still = creature->action == LS_FREE &&
                     !(creature->pace | creature->guard | creature->climb | entity->z);
        if (still || entity->asleep)
            continue;
        ls_actor actor = ls_actor_of(sim, entity);
        ls_actor_play(&actor);
    }
}

/* The mark lasts through the next frame's decisions, which come before it is renewed. */
static void keep_target_in_combat(ls_sim *sim, const ls_entity *hunter, ls_id target)
{
    const ls_entity *prey = ls_entity_of(sim, target);
    if (!prey)
        return;
    ls_creature *hunted = &sim->creature[LS_SLOT_OF(sim, entity, prey)];
    int32_t until = ls_now(sim) + 2;
    if (hunted->combat_until < until && ls_seat_of(sim, hunter) < 0 &&
        ls_is_enemy(sim, hunter, prey))
        hunted->combat_until = until;
}

void ls_creatures_settle(ls_sim *sim)
{
    LS_EACH(sim, creature, creature) {
        ls_entity *entity = LS_ENTITY_OF(sim, creature, creature);
        if (entity->asleep || creature->action == LS_DEAD)
            continue;
        if (creature->target)
            keep_target_in_combat(sim, entity, creature->target);
        if (creature->action > LS_GUARDING) {
            ls_actor actor = ls_actor_of(sim, entity);
            ls_actor_settle(&actor);
        }
    }
}

bool ls_face(ls_sim *sim, ls_entity *entity, ls_angle facing)
{
    const ls_creature *creature = ls_living(sim, entity);
    if (!creature || creature->action > LS_GUARDING)
        return false;
    entity->facing = ls_angle_wrap(facing);
    return true;
}

int32_t ls_slot_of_move(const ls_template_def *def, int32_t move)
{
    for (int32_t slot = 0; move && slot < LS_SLOTS; slot++)
        if (def->moves[slot] == move)
            return slot;
    return -1;
}

bool ls_slot_is_ready(const ls_sim *sim, const ls_entity *entity, int32_t slot)
{
    const ls_creature *creature = ls_living(sim, entity);
    if (!creature || slot < 0 || slot >= LS_SLOTS)
        return false;
    int32_t move = ls_template_of(sim, entity)->moves[slot];
    return move && creature->ready[slot] <= ls_now(sim) &&
           has_ammo(sim, entity, &sim->pack->move[move]);
}

bool ls_start_move(ls_sim *sim, ls_entity *entity, int32_t slot)
{
    ls_actor actor = ls_actor_of(sim, entity);
    return ls_living(sim, entity) && slot >= 0 && slot < LS_SLOTS && ls_actor_start(&actor, slot);
}
