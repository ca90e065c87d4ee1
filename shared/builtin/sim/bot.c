#include "builtin/sim/bot.h"

#include <string.h>

#include "base/memory.h"
#include "builtin/sim/brain/path.h"
#include "builtin/sim/builtin.h"
#include "builtin/sim/creature/creature.h"
#include "builtin/sim/creature/sight.h"
#include "builtin/sim/creature/walls.h"
#include "builtin/sim/interact/interact.h"
#include "builtin/sim/world/gadgets.h"
#include "builtin/sim/world/goals.h"
#include "builtin/sim/world/groups.h"
#include "builtin/sim/world/ledger.h"

#define FIGHT_RANGE LS_FIXED(10)
#define USE_RANGE LS_FIXED(20)
#define DETOUR_RANGE LS_FIXED(7) /* for things to use on the way to a goal */
#define HUNT_RANGE LS_FIXED(100)

enum {
    THINK_FRAMES = 4,                     /* a word is held this long, as a person's would be */
    PATIENCE = 10 * LS_HZ / THINK_FRAMES, /* thoughts spent on one thing to use */
    MOST_IGNORED = 16,
};

typedef struct bot_state {
    ls_random random;
    uint32_t calls, word;
    ls_vec was_at;
    uint32_t stuck, roaming, roam_word;
    ls_id usable;
    uint32_t usable_thoughts;
    ls_id ignored[MOST_IGNORED]; /* things that were given up, or that need doing only once */
    uint32_t ignored_count;
} bot_state;

_Static_assert(sizeof(bot_state) <= sizeof((ls_bot_memory){0}.words),
               "a bot's state fits its memory");

typedef struct bot {
    const ls_sim *sim;
    int32_t seat;
    const ls_entity *self;
    const ls_template_def *def;
    bot_state state;
} bot;

static bool one_in(bot *me, uint32_t odds)
{
    return ls_random_below(&me->state.random, odds) == 0;
}

static uint32_t towards(const bot *me, ls_vec goal)
{
    ls_angle step = LS_FULL_TURN / 16;
    return LS_INPUT_WALK |
           ((uint32_t)((ls_bearing(me->self->at, goal) + step / 2) / step) & LS_INPUT_DIRECTION);
}

static const ls_entity *nearest_enemy(const bot *me, ls_fixed range, bool in_sight)
{
    const ls_entity *nearest = NULL;
    int64_t best = ls_squared(range);
    LS_EACH(me->sim, creature, creature) {
        const ls_entity *other = LS_ENTITY_OF(me->sim, creature, creature);
        int64_t distance = ls_distance_squared(me->self->at, other->at);
        if (distance < best && ls_is_enemy(me->sim, me->self, other) &&
            (!in_sight || ls_line_is_clear(me->sim, me->self->at, other->at))) {
            nearest = other;
            best = distance;
        }
    }
    return nearest;
}

static bool suits(const bot *me, int32_t slot, const ls_entity *enemy)
{
    const ls_move_def *move = &me->sim->pack->move[me->def->moves[slot]];
    if (!ls_slot_is_ready(me->sim, me->self, slot))
        return false;
    if (move->heal || move->shield)
        return me->sim->creature[me->seat].health <= me->def->max_health * 2 / 3;
    bool down = LS_PART(me->sim, creature, enemy)->action == LS_DOWN;
    ls_fixed reach = move->range + move->dash / LS_HZ * LS_MIN(move->active, 30) +
                     ls_template_of(me->sim, enemy)->radius;
    return move->shape && (!down || move->pursuit) && ls_within(me->self->at, enemy->at, reach);
}

static uint32_t fight(bot *me, const ls_entity *enemy)
{
    const ls_creature *theirs = LS_PART(me->sim, creature, enemy);
    const ls_move_def *coming = &me->sim->pack->move[theirs->move];
    uint32_t goal = towards(me, enemy->at);
    if (coming->shape && theirs->move_frame < coming->startup &&
        ls_within(me->self->at, enemy->at, coming->range + LS_ONE) && one_in(me, 3))
        return one_in(me, 2) ? goal | LS_INPUT_GUARD
                             : (goal ^ 4) | (one_in(me, 4) ? LS_INPUT_JUMP : LS_INPUT_ROLL);
    for (int tries = 0; tries < 3; tries++) {
        uint32_t skill = ls_random_below(&me->state.random, LS_SKILLS);
        if (suits(me, LS_SLOT_SKILL + (int32_t)skill, enemy))
            return goal | (uint32_t)LS_INPUT_SKILL << skill;
    }
    if (suits(me, LS_SLOT_ATTACK, enemy))
        return goal | LS_INPUT_ATTACK;
    return ls_within(me->self->at, enemy->at, LS_ONE) ? 0 : goal;
}

static bool is_worth_going_to(const bot *me, const ls_entity *entity)
{
    const ls_sim *sim = me->sim;
    if (entity->asleep || !ls_exists_for(entity, me->seat) || entity == me->self)
        return false;
    for (uint32_t i = 0; i < MOST_IGNORED; i++)
        if (me->state.ignored[i] == entity->id)
            return false;
    const ls_interactable *thing = LS_PART(sim, interactable, entity);
    if (!thing)
        return entity->kind == LS_LOOT || LS_PART(sim, offer, entity);
    const ls_interactable_def *def = &sim->pack->interactable[thing->interactable];
    return !ls_used_by(thing, me->seat) && sim->creature[me->seat].level >= def->level &&
           (!def->item || ls_spendable(sim, (ls_ledger){ls_group_of(sim, entity), me->self},
                                       def->item) >= def->item_count);
}

static const ls_entity *nearest_usable(const bot *me, ls_fixed range)
{
    const ls_entity *nearest = NULL;
    int64_t best = ls_squared(range);
    LS_EACH(me->sim, entity, entity) {
        int64_t distance = ls_distance_squared(me->self->at, entity->at);
        if (distance < best && is_worth_going_to(me, entity) &&
            ls_line_is_clear(me->sim, me->self->at, entity->at)) {
            nearest = entity;
            best = distance;
        }
    }
    return nearest;
}

static void ignore(bot *me, const ls_entity *usable)
{
    me->state.ignored[me->state.ignored_count++ % MOST_IGNORED] = usable->id;
}

static uint32_t go_and_use(bot *me, const ls_entity *usable)
{
    me->state.usable_thoughts = usable->id == me->state.usable ? me->state.usable_thoughts + 1 : 0;
    me->state.usable = usable->id;
    if (me->state.usable_thoughts > PATIENCE)
        ignore(me, usable);
    ls_list list;
    ls_list_of(me->sim, me->seat, &list);
    for (int32_t row = 0; row < list.count; row++) {
        if (list.rows[row] != usable || !ls_row_is_shown(&list, row))
            continue;
        /* Stop first: inputs that are still on their way would walk on, and cancel the use. */
        if (me->state.word || !ls_within(me->state.was_at, me->self->at, 0))
            return 0;
        if (LS_PART(me->sim, offer, usable))
            ignore(me, usable);
        return LS_INPUT_INTERACT | (uint32_t)(row - list.first_shown + 1) * LS_INPUT_ROW;
    }
    ls_vec front = ls_ahead(usable->at, usable->facing, LS_ONE);
    return ls_within(me->self->at, front, LS_ONE / 2) ? 0 : towards(me, front);
}

static uint32_t roam(bot *me, uint32_t thoughts)
{
    me->state.roaming = thoughts;
    me->state.roam_word = LS_INPUT_WALK | ls_random_below(&me->state.random, 16);
    return me->state.roam_word;
}

/* Follows the goal that the world gives its bots, round whatever is in the way. */
static uint32_t pursue(bot *me, const ls_goal *goal)
{
    bool near = goal->entity && ls_within(me->self->at, goal->at, LS_FIXED(4)) &&
                ls_is_in_sight(me->sim, me->self->at, goal->entity);
    if (goal->kind == LS_GOAL_USE && near)
        return go_and_use(me, goal->entity);
    if (goal->kind == LS_GOAL_FIGHT && near && ls_living(me->sim, goal->entity))
        return fight(me, goal->entity);
    if (ls_within(me->self->at, goal->at, LS_ONE))
        return 0;
    ls_vec via = goal->at;
    bool found = ls_find_way_at_once(me->sim, me->self, goal->at, &via);
    return towards(me, found ? via : goal->at);
}

static uint32_t think(bot *me)
{
    bot_state *state = &me->state;
    const ls_creature *creature = &me->sim->creature[me->seat];
    bool blocked = (state->word & LS_INPUT_WALK) && creature->action == LS_FREE &&
                   ls_within(state->was_at, me->self->at, LS_ONE / 4);
    state->stuck = blocked ? state->stuck + 1 : 0;
    const ls_entity *enemy = nearest_enemy(me, FIGHT_RANGE, true);
    if (LS_ROW(me->sim, conversation, me->seat))
        return LS_INPUT_INTERACT; /* hears it out, and takes the first choice */
    if (state->stuck > 4) {
        state->stuck = 0;
        return roam(me, 8);
    }
    if (me->sim->interaction[me->seat].phase || (!enemy && ls_is_at_work(me->sim, me->self)))
        return 0;
    if (state->roaming > 0 && !enemy) {
        state->roaming--;
        return state->roam_word;
    }
    if (enemy)
        return fight(me, enemy);
    ls_goal goal;
    bool has_goal = ls_goal_of(me->sim, me->seat, &state->random, &goal);
    const ls_entity *usable = nearest_usable(me, has_goal ? DETOUR_RANGE : USE_RANGE);
    if (usable)
        return go_and_use(me, usable);
    if (has_goal)
        return pursue(me, &goal);
    enemy = nearest_enemy(me, HUNT_RANGE, false);
    return enemy ? towards(me, enemy->at) : roam(me, 12);
}

uint32_t ls_bot_input(const ls_sim *sim, int32_t seat, ls_bot_memory *memory)
{
    bot me = {sim, seat, ls_seated(sim, seat)};
    if (!ls_living(sim, me.self))
        return 0;
    me.def = ls_template_of(sim, me.self);
    memcpy(&me.state, memory->words, sizeof me.state);
    if (me.state.calls == 0)
        me.state.random = ls_random_seeded(memory->seed + (uint64_t)seat);
    if (me.state.calls++ % THINK_FRAMES == 0) {
        /* A button must come up before it can be pressed again. */
        uint32_t held = me.state.word & LS_INPUT_PRESSES;
        me.state.word = think(&me) & ~held;
        me.state.was_at = me.self->at;
    }
    memcpy(memory->words, &me.state, sizeof me.state);
    return me.state.word;
}
