/* Every table of the pack and of the state, and every name that the code knows.
 *
 * The packs and snapshots of rules 1 must stay as they are, to the byte. So a later table comes
 * after all the earlier ones, a later field of the pack ends its row, and a table of the state
 * never gains a field. */
#pragma once

#include "base/random.h"
#include "builtin/sim/brain/tables.h"
#include "builtin/sim/creature/tables.h"
#include "builtin/sim/interact/tables.h"
#include "builtin/sim/quest/tables.h"
#include "builtin/sim/state/fields.h"
#include "builtin/sim/world/tables.h"

typedef enum ls_kind { LS_CREATURE, LS_GADGET, LS_INTERACTABLE, LS_LOOT, LS_PROJECTILE } ls_kind;

#define LS_TEMPLATE_FIELDS(X)                                     \
    X(NAME, name) /* what content calls it */                     \
    X(INT, id, 0, INT32_MAX)                                      \
    X(NAME, title) /* what players call it */                     \
    X(NAME, model)                                                \
    X(INT, kind, 0, LS_GADGET)                                    \
    LS_CREATURE_TEMPLATE_FIELDS(X)                                \
    LS_INTERACT_TEMPLATE_FIELDS(X)                                \
    LS_BRAIN_TEMPLATE_FIELDS(X)                                   \
    LS_WORLD_TEMPLATE_FIELDS(X)                                   \
    /* Since rules 2. */                                          \
    X(INT, experience, 0, LS_MAX_EXPERIENCE) /* for killing it */ \
    X(REF, conversation, dialogue)                                \
    X(FIXED, push, 0, 50) /* how far a hit moves a gadget */

#define LS_WALL_FIELDS(X) X(VEC, from) X(VEC, to)
#define LS_START_FIELDS(X) X(VEC, at) X(ANGLE, facing)

#define LS_WORLD_FIELDS(X)                                                             \
    X(NAME, name)                                                                      \
    X(REF, player, template)                                                           \
    X(FRAMES, time_limit) /* 0: none */                                                \
    X(VEC, low)           /* the corners of the ground */                              \
    X(VEC, high)                                                                       \
    X(SPAN, starts, start) /* seats take them in turn */                               \
    X(SPAN, walls, wall)                                                               \
    X(INT, spawn_room, 0, 30000) /* entities besides the players and what is placed */ \
    LS_WORLD_WORLD_FIELDS(X)

/* T(name, FIELDS) gives the row type ls_NAME_def, and `pack->NAME`. */
#define LS_PACK_TABLES(T)           \
    T(template, LS_TEMPLATE_FIELDS) \
    T(world, LS_WORLD_FIELDS)       \
    T(wall, LS_WALL_FIELDS)         \
    T(start, LS_START_FIELDS)       \
    LS_CREATURE_PACK_TABLES(T)      \
    LS_INTERACT_PACK_TABLES(T)      \
    LS_BRAIN_PACK_TABLES(T)         \
    LS_WORLD_PACK_TABLES(T)         \
    /* Since rules 2. */            \
    LS_QUEST_PACK_TABLES(T)

#define LS_STATUS_FIELDS(X)                                 \
    X(INT, frame, 0, LS_LAST_FRAME)                         \
    X(RANDOM, random)                                       \
    X(WORD, serial)  /* of the last entity's id */          \
    X(WORD, spawned) /* GUIDs given out */                  \
    X(WORD, refused) /* rows that found their table full */ \
    X(NAME, outcome) /* why the match ended; 0 while it goes on */

#define LS_ENTITY_FIELDS(X)                                                           \
    X(ID, id)                                                                         \
    X(GUID, guid)                                                                     \
    X(INT, kind, 0, LS_PROJECTILE)                                                    \
    X(REF, template, template)                                                        \
    X(VEC, at)                                                                        \
    X(FIXED, z, -1000, 1000)                                                          \
    X(ANGLE, facing)                                                                  \
    X(PLAYER, only_for) /* it exists for that player alone */                         \
    X(BOOL, asleep)     /* it is shown, but does not act and cannot be hit or used */ \
    X(FRAME, expires)   /* it is removed at the end of that frame; 0: never */        \
    LS_WORLD_ENTITY_FIELDS(X)

#define LS_SIM_EVENT_FIELDS(X)             \
    X(NAME, name)                          \
    X(ID, source)                          \
    X(ID, target) /* 0: whoever listens */ \
    X(INT, value, INT32_MIN, INT32_MAX)    \
    X(VEC, at)                             \
    LS_WORLD_EVENT_FIELDS(X)

/* T(name, FIELDS, storage, schema_name) gives the row type ls_NAME, and `sim->NAME`. Replays and
 * desync reports show `schema_name`, so that never changes. The storage is one of:
 *     ONE     a single row
 *     ARRAY   as many rows as its capacity, all live
 *     PART    a component: a row in its entity's slot, dropped with it
 *     POOL    rows that come and go
 *     COLD    a pool that the checksum skips: its owner keeps a digest of it in another table */
#define LS_STATE_TABLES(T)                            \
    T(status, LS_STATUS_FIELDS, ONE, "status")        \
    T(entity, LS_ENTITY_FIELDS, POOL, "entity")       \
    T(sim_event, LS_SIM_EVENT_FIELDS, POOL, "notice") \
    LS_CREATURE_STATE_TABLES(T)                       \
    LS_INTERACT_STATE_TABLES(T)                       \
    LS_BRAIN_STATE_TABLES(T)                          \
    LS_WORLD_STATE_TABLES(T)                          \
    /* Since rules 2. */                              \
    LS_QUEST_STATE_TABLES(T)                          \
    LS_REPEAT_STATE_TABLES(T)                         \
    LS_PATH_STATE_TABLES(T)

/* N(word) gives LS_NAME_word, which is the name "word" in every pack. */
// clang-format off
#define LS_NAMES(N) \
    N(time_up) LS_CREATURE_NAMES(N) LS_INTERACT_NAMES(N) LS_BRAIN_NAMES(N) LS_WORLD_NAMES(N)
// clang-format on

#define LS_ENUMERATE(name) LS_NAME_##name,
enum { LS_NO_NAME, LS_NAMES(LS_ENUMERATE) LS_KNOWN_NAMES };
#undef LS_ENUMERATE

/* N(word, text): the names that rules 2 added. A pack numbers its own strings straight after the
 * known names, so these can have no fixed numbers: LS_ADDED_NAME gives a pack's. */
#define LS_ADDED_NAMES(N)                 \
    N(quest_completed, "quest_completed") \
    N(level_up, "level_up")               \
    N(experience, "experience")           \
    N(item_taken, "item_taken")           \
    N(line, "line")                       \
    N(teleported, "teleported")           \
    N(present, "#present")

#define LS_ENUMERATE(word, text) LS_ADDED_##word,
enum { LS_ADDED_NAMES(LS_ENUMERATE) LS_ADDED_NAME_COUNT };
#undef LS_ENUMERATE

#define LS_ENUMERATE(name, FIELDS) LS_PACK_##name,
typedef enum ls_pack_table { LS_PACK_TABLES(LS_ENUMERATE) LS_PACK_TABLE_COUNT } ls_pack_table;
#undef LS_ENUMERATE

#define LS_ENUMERATE(name, FIELDS, storage, schema_name) LS_STATE_##name,
typedef enum ls_state_table { LS_STATE_TABLES(LS_ENUMERATE) LS_STATE_TABLE_COUNT } ls_state_table;
#undef LS_ENUMERATE

// clang-format off
#define LS_DECLARE(name, FIELDS) typedef struct ls_##name##_def { FIELDS(LS_MEMBER) } ls_##name##_def;
LS_PACK_TABLES(LS_DECLARE)
#undef LS_DECLARE

#define LS_DECLARE(name, FIELDS, storage, schema_name) typedef struct ls_##name { FIELDS(LS_MEMBER) } ls_##name;
LS_STATE_TABLES(LS_DECLARE)
#undef LS_DECLARE
// clang-format on
