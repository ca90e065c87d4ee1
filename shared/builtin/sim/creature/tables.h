/* What creatures add to the pack and to the state. Speeds are in metres a second. */
#pragma once

enum {
    LS_MAX_HEALTH = 100000000,
    LS_MAX_LEVEL = 1000000,
    LS_MAX_STACK = 1000000000,
    LS_MAX_SCORE = 1000000000,
    LS_MAX_MOVE_FRAMES = 3000, /* of each phase */
    LS_MAX_FACTIONS = 31,
    LS_COMBAT_FRAMES = 150,
    LS_NAME_WORDS = 8, /* a player's name, four bytes to a word */
};

/* A template's moves, by the button that starts them. Each has a cooldown of its own. */
enum { LS_SLOT_ATTACK, LS_SLOT_ROLL, LS_SLOT_SKILL, LS_SKILLS = 10, LS_SLOTS = 12 };

typedef enum ls_height { LS_HIGH, LS_MID, LS_LOW } ls_height;
#define LS_HEIGHTS "high|mid|low"

typedef enum ls_shape { LS_SHAPE_NONE, LS_SHAPE_ARC, LS_SHAPE_BOX, LS_SHAPE_PROJECTILE } ls_shape;
#define LS_SHAPES "none|arc|box|projectile"

/* What may cut a move's recovery short, as bit numbers. */
typedef enum ls_cancel {
    LS_BY_ATTACK,
    LS_BY_ROLL,
    LS_BY_SKILL,
    LS_BY_JUMP,
    LS_BY_WALK,
    LS_BY_GUARD
} ls_cancel;
#define LS_CANCELS "attack|roll|skill|jump|walk|guard"

typedef enum ls_reaction {
    LS_DO_TARGET,
    LS_DO_FORGET,
    LS_DO_MOVE,
    LS_DO_HEAL,
    LS_DO_CUE,
    LS_DO_SEND
} ls_reaction;
#define LS_REACTIONS "target|forget|move|heal|cue|send"

/* What the action layer is doing. Being in the air is a matter of height, not one of these. */
typedef enum ls_creature_action {
    LS_FREE, /* standing, walking or jumping */
    LS_GUARDING,
    LS_MOVING, /* playing a move */
    LS_STUNNED,
    LS_LAUNCHED,
    LS_DOWN,
    LS_RISING,
    LS_DEAD,
} ls_creature_action;

/* A move's frames count from 0: `startup` of them, then `active`, then `recovery`. */
#define LS_MOVE_FIELDS(X)                                                                  \
    X(NAME, name)                                                                          \
    X(NAME, animation)                                                                     \
    X(INT, startup, 0, LS_MAX_MOVE_FRAMES)                                                 \
    X(INT, active, 0, LS_MAX_MOVE_FRAMES)                                                  \
    X(INT, recovery, 0, LS_MAX_MOVE_FRAMES)                                                \
    X(FRAMES, cooldown)                                                                    \
    X(WORD, cancel)                                                                        \
    X(REF, next, move) /* in the attack chain */                                           \
    X(BOOL, in_air)    /* may start there */                                               \
    X(BOOL, roll)                                                                          \
    X(FIXED, dash, -300, 300)                     /* forward speed in the active frames */ \
    X(INTS, armour, 2, 0, 3 * LS_MAX_MOVE_FRAMES) /* from, and up to but not including */  \
    X(INTS, invulnerable, 2, 0, 3 * LS_MAX_MOVE_FRAMES)                                    \
    X(INT, shape, 0, LS_SHAPE_PROJECTILE)                                                  \
    X(FIXED, range, 0, 200) /* of any shape, a projectile and a heal */                    \
    X(ANGLE, arc)                                                                          \
    X(FIXED, width, 0, 200) /* of a box or a projectile */                                 \
    X(FIXED, reach_up, 0, 200)                                                             \
    X(FIXED, speed, 0, 300) /* of a projectile */                                          \
    X(BOOL, pierces)                                                                       \
    X(NAME, model)                                                                         \
    X(INT, height, 0, LS_LOW)                                                              \
    X(INT, damage, 0, LS_MAX_HEALTH)                                                       \
    X(INT, stun, 0, LS_MAX_MOVE_FRAMES)                                                    \
    X(FIXED, launch, 0, 100) /* upward speed */                                            \
    X(FIXED, push, -50, 50)  /* metres */                                                  \
    X(BOOL, pursuit)                                                                       \
    X(BOOL, throws)                                                                        \
    X(INT, heal, 0, LS_MAX_HEALTH)                                                         \
    X(INT, shield, 0, LS_MAX_HEALTH)                                                       \
    X(REF, ammo, item) /* one is spent */                                                  \
    X(NAME, event)     /* raised on the first active frame */

#define LS_FACTION_FIELDS(X) X(NAME, name) X(WORD, hurts) /* a bit for each faction's row */

#define LS_HANDLER_FIELDS(X)                                                       \
    X(NAME, event)                                                                 \
    X(INT, reaction, 0, LS_DO_SEND)                                                \
    X(FIXED, within, 0, 1000) /* hears it from so far when it is sent to no one */ \
    X(BOOL, replace)          /* a target that it already has */                   \
    X(REF, move, move)                                                             \
    X(INT, amount, 0, LS_MAX_HEALTH)                                               \
    X(NAME, name)

#define LS_STARTING_ITEM_FIELDS(X) X(REF, item, item) X(INT, count, 0, LS_MAX_STACK)

#define LS_CREATURE_TEMPLATE_FIELDS(X)                             \
    X(INT, max_health, 0, LS_MAX_HEALTH) /* 0: it cannot be hit */ \
    X(FRAMES, respawn)                   /* of a player */         \
    X(FRAMES, linger)                    /* of any other's body */ \
    X(REF, drop, drop)                                             \
    X(INT, score, 0, 1000000) /* for killing it */                 \
    X(FIXED, radius, 0, 10)                                        \
    X(FIXED, height, 0, 50)                                        \
    X(FIXED, speed, 0, 300) /* 0: nothing moves it */              \
    X(FIXED, jump, 0, 100)                                         \
    X(REF, faction, faction)                                       \
    X(REFS, moves, LS_SLOTS, move)                                 \
    X(INT, down_frames, 0, LS_MAX_MOVE_FRAMES)                     \
    X(INT, rise_frames, 0, LS_MAX_MOVE_FRAMES)                     \
    X(INT, level, 0, LS_MAX_LEVEL)                                 \
    X(SPAN, starting_items, starting_item)                         \
    X(SPAN, handlers, handler)

#define LS_CREATURE_PACK_TABLES(T) \
    T(move, LS_MOVE_FIELDS)        \
    T(faction, LS_FACTION_FIELDS)  \
    T(handler, LS_HANDLER_FIELDS)  \
    T(starting_item, LS_STARTING_ITEM_FIELDS)

#define LS_CREATURE_FIELDS(X)                                                                \
    X(INT, health, 0, LS_MAX_HEALTH)                                                         \
    X(INT, shield, 0, LS_MAX_HEALTH) /* is lost before health */                             \
    X(INT, level, 0, LS_MAX_LEVEL)                                                           \
    X(ID, target)                                                                            \
    X(FRAME, hit_at)                                                                         \
    X(FRAME, combat_until)                                                                   \
    /* Standing orders from the decision layer. */                                           \
    X(ANGLE, heading)                                                                        \
    X(INT, pace, 0, 400) /* percent of its speed */                                          \
    X(BOOL, guard)                                                                           \
    X(INT, haste, -90, 400) /* percent added to the speed of its moves and cooldowns */      \
    /* The action layer. */                                                                  \
    X(INT, action, 0, LS_DEAD)                                                               \
    X(REF, move, move)                                                                       \
    X(INT, clock, 0, 1000 * LS_MAX_MOVE_FRAMES) /* hundredths of a frame into the action */  \
    X(INT, move_frame, -1,                                                                   \
      10 * LS_MAX_MOVE_FRAMES) /* the one being played; -1 before the first */               \
    X(FRAME, until)            /* when a stun, a fall, a rise or a player's death is over */ \
    X(FIXED, climb, -100, 100) /* upward speed */                                            \
    X(INTS, ready, LS_SLOTS, 0, LS_LAST_FRAME + 4 * LS_MAX_FRAMES)

#define LS_PLAYER_FIELDS(X)                                                                      \
    X(BOOL, present)                                                                             \
    X(WORDS, name, LS_NAME_WORDS)                                                                \
    X(WORD, held)               /* the last input word that was really theirs */                 \
    X(INT, queued, 0, LS_SLOTS) /* one more than the slot of a press that came a little early */ \
    X(FRAME, queued_until)                                                                       \
    X(INT, score, 0, LS_MAX_SCORE)                                                               \
    X(INT, kills, 0, LS_MAX_SCORE)                                                               \
    X(INT, deaths, 0, LS_MAX_SCORE)

#define LS_PROJECTILE_FIELDS(X) X(REF, move, move) X(ID, shooter) X(REF, faction, faction)

/* Whom a move that is still playing, or a projectile, has hit. */
#define LS_STRUCK_FIELDS(X) X(ID, by) X(ID, victim)

#define LS_STACK_FIELDS(X) X(ID, holder) X(REF, item, item) X(INT, count, 0, LS_MAX_STACK)
#define LS_QUEST_FIELDS(X) X(ID, holder) X(INT, quest, 0, INT32_MAX)

/* A wall that comes and goes with its entity, as a closed door does. */
#define LS_BARRIER_FIELDS(X) X(VEC, from) X(VEC, to)

#define LS_CREATURE_STATE_TABLES(T)                         \
    T(creature, LS_CREATURE_FIELDS, PART, "creature")       \
    T(player_state, LS_PLAYER_FIELDS, ARRAY, "player")      \
    T(projectile, LS_PROJECTILE_FIELDS, PART, "projectile") \
    T(barrier, LS_BARRIER_FIELDS, PART, "barrier")          \
    T(struck, LS_STRUCK_FIELDS, POOL, "struck")             \
    T(stack, LS_STACK_FIELDS, POOL, "stack")                \
    T(quest, LS_QUEST_FIELDS, POOL, "quest")

/* Events, with their source, target and value:
 *     hit, guarded    the attacker, the victim, the damage
 *     died            the one that died, its killer
 *     healed          the healer, the healed, the amount
 *     move_ended      the creature, itself, the move; also when it was cut short
 *     joined, left, respawned    the player's creature */
// clang-format off
#define LS_CREATURE_NAMES(N) \
    N(hit) N(guarded) N(died) N(healed) N(move_ended) N(joined) N(left) N(respawned) \
    N(animation) N(item) N(quest) N(idle) N(walk) N(jump) N(guard) N(stunned) N(launched) \
    N(down) N(rise) N(dead) N(tp) N(give) N(level) N(spawn) N(damage)
// clang-format on
