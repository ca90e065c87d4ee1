/* The conditions and actions that trees can use. A new one is a function and a row. Rows are
 * numbered in the pack, so a new one goes at the end. */
#pragma once

#include "builtin/sim/brain/tree.h"

enum { LS_MAX_LEAF_PARAMETERS = 5 };

/* The first are the types of keys. */
typedef enum ls_parameter_type {
    LS_TAKES_NUMBER = LS_KEY_NUMBER,
    LS_TAKES_FLAG,
    LS_TAKES_TEXT,
    LS_TAKES_PLACE, /* a point, or where an entity is */
    LS_TAKES_ENTITY,
    LS_TAKES_ITEM,
    LS_TAKES_TEMPLATE,
    LS_TAKES_MOVE,     /* text */
    LS_TAKES_WEATHER,  /* text */
    LS_TAKES_VARIABLE, /* text */
    LS_TAKES_GROUP,    /* text */
    LS_TAKES_KEY,
    LS_TAKES_OWN_KEY, /* one that a tree may change */
    LS_TAKES_VALUE,   /* of the type of the key before it */
    /* The rest are numbers. */
    LS_TAKES_METRES,
    LS_TAKES_SECONDS,
    LS_TAKES_PERCENT,
    LS_TAKES_COUNT,
    LS_TAKES_DEGREES,
    LS_TAKES_SPEED, /* times the usual */
    LS_TAKES_CLOCK, /* "HH:MM", as minutes */
    LS_TAKES_ALERT,
    LS_TAKES_TASK,
    LS_TAKES_QUEST, /* a constant is in `row`, since it may be too large for `number` */
} ls_parameter_type;

/* C(Name, function, parameters) is a condition, A(Name, function, exit, parameters) an action, and
 * P(name, TYPE, default) a parameter, which is required if that is NULL and optional if it is "".
 */
// clang-format off
#define LS_LEAVES(C, A, P) \
    C(PlayerInSight, player_in_sight, P(range, METRES, "")) \
    C(InAttackRange, in_attack_range, P(target, ENTITY, "$enemy") P(range, METRES, "")) \
    C(IsEnemyInRange, is_enemy_in_range, P(range, METRES, "5")) \
    C(IsHealthLow, is_health_low, P(percent, PERCENT, "30") P(of, ENTITY, "$self")) \
    C(HasTarget, has_target, ) \
    C(HasAmmo, has_ammo, P(item, ITEM, "") P(count, COUNT, "1")) \
    C(HasSkill, has_skill, P(move, MOVE, NULL)) \
    C(IsNear, is_near, P(to, PLACE, NULL) P(range, METRES, NULL)) \
    C(IsAttacking, is_attacking, P(target, ENTITY, "$enemy")) \
    C(AlertAtLeast, alert_at_least, P(level, ALERT, NULL)) \
    C(TimeBetween, time_between, P(from, CLOCK, NULL) P(to, CLOCK, NULL)) \
    C(WeatherIs, weather_is, P(weather, WEATHER, NULL)) \
    C(HasKey, has_key, P(key, KEY, NULL)) \
    C(KeyIs, key_is, P(key, KEY, NULL) P(value, VALUE, NULL)) \
    C(KeyAtLeast, key_at_least, P(key, KEY, NULL) P(value, NUMBER, NULL)) \
    C(HasTask, has_task, P(kind, TASK, "")) \
    C(TurnIsFree, turn_is_free, P(target, ENTITY, "$enemy") P(attackers, COUNT, "2") P(range, METRES, "4")) \
    A(MoveTo, move_to, NULL, P(to, PLACE, NULL) P(within, METRES, "0.5") P(pace, PERCENT, "100")) \
    A(Follow, follow, NULL, P(target, PLACE, "$leader") P(within, METRES, "2") P(pace, PERCENT, "100")) \
    A(ChasePlayer, chase_player, NULL, P(target, ENTITY, "$enemy") P(within, METRES, "") P(pace, PERCENT, "100")) \
    A(Flee, flee, NULL, P(from, PLACE, "$enemy") P(distance, METRES, "10") P(pace, PERCENT, "100")) \
    A(Patrol, patrol, NULL, P(within, METRES, "0.5") P(pace, PERCENT, "50")) \
    A(Routine, routine, NULL, P(within, METRES, "0.5") P(pace, PERCENT, "50")) \
    A(Face, face, NULL, P(target, PLACE, "$enemy")) \
    A(Turn, turn, NULL, P(degrees, DEGREES, NULL)) \
    A(Attack, attack, NULL, P(target, ENTITY, "$enemy")) \
    A(CastSpell, cast_spell, NULL, P(target, ENTITY, "$enemy") P(move, MOVE, "")) \
    A(Block, block, NULL, P(target, PLACE, "$enemy") P(seconds, SECONDS, "1")) \
    A(Dodge, dodge, NULL, P(from, PLACE, "$enemy")) \
    A(HoldTurn, hold_turn, ls_give_turn_back, P(target, ENTITY, "$enemy") P(attackers, COUNT, "2") P(seconds, SECONDS, "1")) \
    A(Surround, surround, ls_leave_ring, P(target, ENTITY, "$enemy") P(radius, METRES, "3") P(pace, PERCENT, "100")) \
    A(PickupItem, pickup_item, NULL, P(range, METRES, "10") P(item, ITEM, "")) \
    A(OpenDoor, open_door, NULL, P(range, METRES, "5")) \
    A(Talk, talk, NULL, P(text, TEXT, "") P(target, ENTITY, "$visitor") P(seconds, SECONDS, "2")) \
    A(UseItem, use_item, NULL, P(item, ITEM, NULL) P(heal, PERCENT, "0") P(move, MOVE, "")) \
    A(SetKey, set_key, NULL, P(key, OWN_KEY, NULL) P(value, VALUE, NULL)) \
    A(AddToKey, add_to_key, NULL, P(key, OWN_KEY, NULL) P(value, NUMBER, "1")) \
    A(RemoveKey, remove_key, NULL, P(key, OWN_KEY, NULL)) \
    A(RaiseEvent, raise_event, NULL, P(event, TEXT, NULL) P(target, ENTITY, "") P(value, NUMBER, "0")) \
    A(Summon, summon, NULL, P(template, TEMPLATE, NULL) P(count, COUNT, "1") P(radius, METRES, "3")) \
    A(SetAttackSpeed, set_attack_speed, NULL, P(times, SPEED, NULL)) \
    A(GainSkill, gain_skill, NULL, P(move, MOVE, NULL)) \
    A(Shield, shield, NULL, P(percent, PERCENT, NULL)) \
    A(Heal, heal, NULL, P(percent, PERCENT, NULL) P(seconds, SECONDS, "0")) \
    A(MarkTarget, mark_target, NULL, P(target, ENTITY, "$contact")) \
    A(Regroup, regroup, NULL, ) \
    A(PostTask, post_task, NULL, P(kind, TASK, NULL) P(target, PLACE, NULL) P(priority, NUMBER, "0") P(seconds, SECONDS, "")) \
    A(FinishTask, finish_task, NULL, ) \
    /* Since rules 2. */ \
    C(VariableIs, variable_is, P(variable, VARIABLE, NULL) P(group, GROUP, "") P(value, NUMBER, NULL)) \
    C(VariableAtLeast, variable_at_least, P(variable, VARIABLE, NULL) P(group, GROUP, "") P(value, NUMBER, "1")) \
    C(HasQuest, has_quest, P(quest, QUEST, NULL) P(player, ENTITY, "$visitor")) \
    C(HasCompleted, has_completed, P(quest, QUEST, NULL) P(player, ENTITY, "$visitor")) \
    A(PlayAnimation, play_animation, NULL, P(animation, TEXT, NULL) P(seconds, SECONDS, ""))

#define LS_NOTHING(...)
#define LS_DECLARE_CONDITION(Name, function, parameters) ls_leaf_condition ls_leaf_##function;
#define LS_DECLARE_ACTION(Name, function, exit, parameters) ls_leaf_action ls_leaf_##function;
LS_LEAVES(LS_DECLARE_CONDITION, LS_DECLARE_ACTION, LS_NOTHING)

#define LS_ENUMERATE(Name, ...) LS_LEAF_##Name,
enum { LS_LEAVES(LS_ENUMERATE, LS_ENUMERATE, LS_NOTHING) LS_LEAF_COUNT };
#undef LS_ENUMERATE
// clang-format on

typedef struct ls_leaf_parameter {
    const char *name;
    ls_parameter_type type;
    const char *otherwise;
} ls_leaf_parameter;

typedef struct ls_leaf {
    const char *name;
    ls_tree_kind kind;
    ls_leaf_parameter parameters[LS_MAX_LEAF_PARAMETERS + 1]; /* up to one with no name */
} ls_leaf;

extern const ls_leaf ls_leaves[LS_LEAF_COUNT];
extern const ls_leaf_code ls_leaf_codes[LS_LEAF_COUNT];

/* NULL if there is none. */
const ls_leaf *ls_leaf_named(const char *name);
