/* What interactables, items and drops add to the pack and to the state. */
#pragma once

enum {
    LS_SHOWN_ROWS = 5,
    LS_LIST_ROWS = 64, /* the nearest, when more qualify */
    LS_MAX_SUMMONS = 1000,
    LS_SEAT_WORDS = 4, /* a bit for each seat */
};

/* The three kinds of summons, in the order in which they appear. */
enum { LS_SUMMON_MONSTER, LS_SUMMON_NPC, LS_SUMMON_INTERACTABLE, LS_SUMMON_KINDS };

typedef enum ls_use_phase { LS_USE_NONE, LS_USE_APPROACH, LS_USE_PLAY } ls_use_phase;

/* Items and drops are sorted by their ids. */
#define LS_ITEM_FIELDS(X) X(INT, id, 0, INT32_MAX) X(NAME, name)
#define LS_DROP_FIELDS(X) X(INT, id, 0, INT32_MAX) X(SPAN, rolls, roll)
#define LS_ROLL_FIELDS(X)                                                 \
    X(REF, item, item)                                                    \
    X(INT, count, 0, LS_MAX_STACK)                                        \
    X(FIXED, chance, 0, 100)        /* Since rules 2. */                  \
    X(INT, spread, 0, LS_MAX_STACK) /* up to so many more than `count` */ \
    X(INT, experience, 0, LS_MAX_EXPERIENCE)
#define LS_ANIMATION_FIELDS(X) X(NAME, name) X(INT, ms, 0, 3600000)
#define LS_PHRASE_FIELDS(X) X(NAME, name) X(NAME, en) X(NAME, zh)

#define LS_SUMMON_FIELDS(X)            \
    X(REF, template, template)         \
    X(REF, interactable, interactable) \
    X(FIXED, radius, 0, 1000)          \
    X(FRAMES, life)                    \
    X(INT, count, 0, LS_MAX_SUMMONS)

#define LS_INTERACTABLE_FIELDS(X)                                \
    X(INT, id, 0, INT32_MAX)                                     \
    X(NAME, name)                                                \
    X(NAME, model)                                               \
    X(NAME, idle_animation)                                      \
    X(NAME, hint_effect)                                         \
    X(INT, level, 0, LS_MAX_LEVEL)                               \
    X(BOOL, in_combat)                                           \
    X(REF, item, item)                                           \
    X(INT, item_count, 0, LS_MAX_STACK)                          \
    X(NAME, item_hint)                                           \
    X(ANGLE, angle)                                              \
    X(FIXED, radius, 0, 1000)                                    \
    X(FIXED, visible_range, 0, 10000)                            \
    X(NAME, icon)                                                \
    X(FIXED, approach, 0, 1000)                                  \
    X(NAME, player_animation)                                    \
    X(NAME, animation)                                           \
    X(FRAMES, animation_delay)                                   \
    X(FRAMES, use_frames) /* until both animations have ended */ \
    X(NAME, used_animation)                                      \
    X(NAME, used_effect)                                         \
    X(REF, reward, drop)                                         \
    X(REF, scene_drop, drop)                                     \
    X(BOOL, vanishes)                                            \
    X(NAME, vanish_effect)                                       \
    X(FRAMES, vanish_frames)                                     \
    X(INT, dialogue, 0, INT32_MAX)                               \
    X(INT, avg, 0, INT32_MAX)                                    \
    X(INT, cg, 0, INT32_MAX)                                     \
    X(INT, quest, 0, INT32_MAX)                                  \
    X(SPAN, summons, summon)                                     \
    /* Since rules 2. */                                         \
    X(REF, conversation, dialogue)

#define LS_INTERACT_TEMPLATE_FIELDS(X)                   \
    X(FIXED, reach, 0, 1000)                             \
    X(FIXED, talk_radius, 0, 1000) /* 0: it is no NPC */ \
    X(INT, dialogue, 0, INT32_MAX)                       \
    X(INT, quest, 0, INT32_MAX)

#define LS_INTERACT_PACK_TABLES(T)    \
    T(item, LS_ITEM_FIELDS)           \
    T(drop, LS_DROP_FIELDS)           \
    T(roll, LS_ROLL_FIELDS)           \
    T(animation, LS_ANIMATION_FIELDS) \
    T(phrase, LS_PHRASE_FIELDS)       \
    T(summon, LS_SUMMON_FIELDS)       \
    T(interactable, LS_INTERACTABLE_FIELDS)

/* An interactable in the world. `used` is all that must be kept when it is unloaded or saved. */
#define LS_INTERACTABLE_STATE_FIELDS(X) \
    X(REF, interactable, interactable) X(WORDS, used, LS_SEAT_WORDS)

/* A used thing that its user still sees. */
#define LS_FADING_FIELDS(X) X(ID, thing) X(PLAYER, player) X(FRAME, until)

/* Items on the ground. */
#define LS_LOOT_FIELDS(X) X(REF, item, item) X(INT, count, 0, LS_MAX_STACK)

/* Puts its entity on the list of any player in its sector. Choosing it raises `chosen`. */
#define LS_OFFER_FIELDS(X)    \
    X(NAME, name)             \
    X(NAME, icon)             \
    X(FIXED, radius, 0, 1000) \
    X(ANGLE, angle)           \
    X(BOOL, in_combat)

/* A seat's list and what it is using. The rows are worked out when they are needed. */
#define LS_INTERACTION_FIELDS(X)                                                       \
    X(IDS, arrivals, LS_LIST_ROWS) /* the list in order of entry, up to the first 0 */ \
    X(ID, selected)                /* 0 until the player moves the selection */        \
    X(INT, scroll, 0, LS_LIST_ROWS)                                                    \
    X(INT, phase, 0, LS_USE_PLAY)                                                      \
    X(ID, thing)                                                                       \
    X(FRAME, since)

#define LS_INTERACT_STATE_TABLES(T)                              \
    T(interactable, LS_INTERACTABLE_STATE_FIELDS, PART, "thing") \
    T(loot, LS_LOOT_FIELDS, PART, "loot")                        \
    T(offer, LS_OFFER_FIELDS, PART, "offer")                     \
    T(fading, LS_FADING_FIELDS, POOL, "fading")                  \
    T(interaction, LS_INTERACTION_FIELDS, ARRAY, "chooser")

/* Events, with their source, target and value:
 *     interacted    the player's creature, the thing, the interactable's id
 *     chosen        the player's creature, the entity with the offer
 *     talked        the player's creature, the NPC
 *     picked_up     the creature, nothing, the item's id */
// clang-format off
#define LS_INTERACT_NAMES(N) \
    N(interacted) N(chosen) N(talked) N(picked_up) N(level_too_low) N(item_missing) N(dialogue) \
    N(avg) N(cg) N(effect) N(vanished) N(cancelled) N(ci)
// clang-format on
