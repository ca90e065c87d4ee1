/* What brains add to the pack and to the state. */
#pragma once

enum {
    LS_MAX_TREES = 4096,
    LS_MAX_TREE_NODES = 4096, /* with its subtrees written out */
    LS_MAX_TREE_DEPTH = 64,
    LS_MAX_TREE_WORDS = 2 * LS_MAX_TREE_NODES + LS_MAX_TREE_NODES / 32,
    LS_PAGE_WORDS = 4,
    LS_MAX_KEYS = 64, /* in each scope */
    LS_MAX_SQUADS = 4096,
    LS_MAX_FALLEN = 1000000,
    LS_MAX_TASKS = 256,
    LS_MAX_TRIGGERS = 32,
    LS_MAX_PHASES = 32,
    LS_MAX_STOPS = 1024,
    LS_MAX_SUSPICION = 100,
    LS_SENSE_FRAMES = 6, /* between updates of senses, squads and rings */
};

/* X(KIND, name, children, words of memory) */
#define LS_TREE_KINDS(X)                             \
    X(SEQUENCE, sequence, MANY, 0)                   \
    X(SELECTOR, selector, MANY, 0)                   \
    X(REACTIVE_SEQUENCE, reactive_sequence, MANY, 0) \
    X(REACTIVE_SELECTOR, reactive_selector, MANY, 0) \
    X(PARALLEL, parallel, MANY, 2)                   \
    X(RANDOM_SELECTOR, random_selector, MANY, 0)     \
    X(INVERTER, inverter, ONE, 0)                    \
    X(FORCE_SUCCESS, force_success, ONE, 0)          \
    X(FORCE_FAILURE, force_failure, ONE, 0)          \
    X(REPEAT, repeat, ONE, 1)                        \
    X(UNTIL_FAILURE, until_failure, ONE, 1)          \
    X(UNTIL_SUCCESS, until_success, ONE, 1)          \
    X(LIMIT, limit, ONE, 1)                          \
    X(TIMEOUT, timeout, ONE, 1)                      \
    X(DELAY, delay, ONE, 1)                          \
    X(COOLDOWN, cooldown, ONE, 1)                    \
    X(SUBTREE, subtree, ONE, 0)                      \
    X(WAIT, wait, NONE, 1)                           \
    X(CONDITION, condition, NONE, 0)                 \
    X(ACTION, action, NONE, 1)                       \
    X(LEAF, leaf, NONE, 0)

#define LS_ENUMERATE(KIND, name, children, words) LS_TREE_##KIND,
typedef enum ls_tree_kind { LS_TREE_KINDS(LS_ENUMERATE) LS_TREE_KIND_COUNT } ls_tree_kind;
#undef LS_ENUMERATE

/* Keys that the game keeps up itself: X(name, TYPE). */
#define LS_FACTS(X)      \
    X(self, ENTITY)      \
    X(target, ENTITY)    \
    X(seen, ENTITY)      \
    X(enemy, ENTITY)     \
    X(visitor, ENTITY)   \
    X(home, POINT)       \
    X(clue, POINT)       \
    X(health, NUMBER)    \
    X(suspicion, NUMBER) \
    X(leader, ENTITY)    \
    X(contact, ENTITY)   \
    X(mark, ENTITY)      \
    X(patient, ENTITY)   \
    X(losses, NUMBER)    \
    X(post, POINT)       \
    X(task, ENTITY)      \
    X(task_place, POINT)

/* Where a leaf's parameter comes from. */
#define LS_ENUMERATE(name, TYPE) LS_FROM_##name,
typedef enum ls_source {
    LS_FROM_NOWHERE,
    LS_FROM_CONSTANT,
    LS_FROM_KEY,
    LS_FACTS(LS_ENUMERATE) LS_SOURCE_COUNT
} ls_source;
#undef LS_ENUMERATE

typedef enum ls_key_scope {
    LS_OF_CREATURE,
    LS_OF_SQUAD,
    LS_OF_WORLD,
    LS_KEY_SCOPE_COUNT
} ls_key_scope;
#define LS_KEY_SCOPES "creature|squad|world"

typedef enum ls_key_type {
    LS_KEY_NUMBER,
    LS_KEY_FLAG,
    LS_KEY_TEXT,
    LS_KEY_POINT,
    LS_KEY_ENTITY,
    LS_KEY_ITEM,
    LS_KEY_TEMPLATE
} ls_key_type;
#define LS_KEY_TYPES "number|flag|text|point|entity|item|template"

typedef enum ls_alert { LS_CALM, LS_SUSPICIOUS, LS_ALERT, LS_COMBAT } ls_alert;
#define LS_ALERT_LEVELS "calm|suspicious|alert|combat"

typedef enum ls_role { LS_ROLE_LEADER, LS_ROLE_TANK, LS_ROLE_DAMAGE, LS_ROLE_SUPPORT } ls_role;
#define LS_ROLES "leader|tank|damage|support"

typedef enum ls_task_kind {
    LS_TASK_ATTACK,
    LS_TASK_GUARD,
    LS_TASK_PATROL,
    LS_TASK_SUPPORT,
    LS_TASK_INVESTIGATE
} ls_task_kind;
#define LS_TASK_KINDS "attack|guard|patrol|support|investigate"

/* A tree is its nodes in the order written, each before its children.
 *
 *     kind               value                  operand
 *     parallel           successes needed       failures that end it
 *     random_selector    the sum of the weights
 *     repeaters, limit   times; 0 for ever
 *     timers             frames
 *     condition, action  its row of ls_leaves   its first parameter
 *     leaf               the script's length    its first letter */
#define LS_TREE_NODE_FIELDS(X)                                                       \
    X(INT, kind, 0, LS_TREE_KIND_COUNT - 1)                                          \
    X(INT, size, 0, LS_MAX_TREE_NODES)      /* with all that is below it */          \
    X(INT, flag_word, 0, LS_MAX_TREE_WORDS) /* where the bit is that says it runs */ \
    X(WORD, flag)                                                                    \
    X(INT, memory, 0, LS_MAX_TREE_WORDS) /* its first word */                        \
    X(INT, value, 0, LS_MAX_FRAMES)                                                  \
    X(INT, operand, 0, LS_MAX_FRAMES)                                                \
    X(INT, weight, 0, LS_MAX_FRAMES)                                                 \
    X(NAME, label)

#define LS_TREE_FIELDS(X) \
    X(NAME, name) X(SPAN, nodes, tree_node) X(INT, words, 0, LS_MAX_TREE_WORDS)

/* A value of any type. The fields of the other types are 0. */
#define LS_VALUE_FIELDS(X)                          \
    X(FIXED, number, -32767, 32767) /* or a flag */ \
    X(NAME, text)                                   \
    X(VEC, point)                                   \
    X(ID, entity)                                   \
    X(INT, row, 0, INT32_MAX) /* of an item or a template; checked where it is used */

#define LS_OPERAND_FIELDS(X) \
    X(INT, source, 0, LS_SOURCE_COUNT - 1) X(REF, key, key) LS_VALUE_FIELDS(X)

#define LS_KEY_FIELDS(X)                                 \
    X(NAME, name)                                        \
    X(INT, type, 0, LS_KEY_TEMPLATE)                     \
    X(INT, scope, 0, LS_OF_WORLD)                        \
    X(INT, index, 0, LS_MAX_KEYS - 1) /* in its scope */ \
    X(BOOL, temporary)

/* A place on a patrol or in a day's routine. */
#define LS_STOP_FIELDS(X)               \
    X(VEC, at)                          \
    X(BOOL, relative) /* to its home */ \
    X(BOOL, looks)                      \
    X(ANGLE, look)                      \
    X(FRAMES, wait)                     \
    X(INT, from_minute, 0, LS_DAY_MINUTES)

/* Thresholds are percentages of health, and fall from row to row. */
#define LS_PHASE_FIELDS(X) \
    X(FIXED, below, 0, 100) X(REF, tree, tree) X(SPAN, enter, tree_node) X(SPAN, exit, tree_node)
#define LS_HEALTH_TRIGGER_FIELDS(X) \
    X(FIXED, below, 0, 100) X(BOOL, once) X(SPAN, actions, tree_node)

#define LS_SKILL_FIELDS(X)             \
    X(INT, slot, 0, LS_SLOTS - 1)      \
    X(BOOL, locked)                    \
    X(FIXED, nearest, 0, 1000)         \
    X(FIXED, farthest, 0, 1000)        \
    X(FIXED, score, -10000, 10000)     \
    X(FIXED, per_metre, -10000, 10000) \
    X(FIXED, per_missing, -10000, 10000) /* times the target's missing share of health */

#define LS_SQUAD_DEF_FIELDS(X) X(NAME, name)

#define LS_BRAIN_FIELDS(X)                                                             \
    X(SPAN, phases, phase)                                                             \
    X(SPAN, triggers, health_trigger)                                                  \
    X(SPAN, skills, skill)                                                             \
    X(SPAN, patrol, stop)                                                              \
    X(SPAN, routine, stop)                                                             \
    X(FIXED, sight, 0, 1000)                                                           \
    X(ANGLE, sight_angle)                                                              \
    X(BOOL, deaf)                                                                      \
    X(FIXED, hears_fights, 0, 1000)                                                    \
    X(INT, gain, 0, LS_MAX_SUSPICION)                                                  \
    X(INT, loss, 0, LS_MAX_SUSPICION)                                                  \
    X(FRAMES, calm_after)                                                              \
    X(INTS, levels, LS_COMBAT, 0, LS_MAX_SUSPICION) /* where each after calm begins */ \
    X(REF, squad, squad)                                                               \
    X(INT, role, 0, LS_ROLE_SUPPORT)                                                   \
    X(WORD, suits)            /* a bit for each kind of task */                        \
    X(FIXED, spacing, 0, 100) /* in formation */                                       \
    X(FIXED, hurt_below, 0, 100)

#define LS_BRAIN_TEMPLATE_FIELDS(X) X(REF, brain, brain)

#define LS_BRAIN_PACK_TABLES(T)                 \
    T(tree, LS_TREE_FIELDS)                     \
    T(tree_node, LS_TREE_NODE_FIELDS)           \
    T(operand, LS_OPERAND_FIELDS)               \
    T(key, LS_KEY_FIELDS)                       \
    T(stop, LS_STOP_FIELDS)                     \
    T(phase, LS_PHASE_FIELDS)                   \
    T(health_trigger, LS_HEALTH_TRIGGER_FIELDS) \
    T(skill, LS_SKILL_FIELDS)                   \
    T(squad, LS_SQUAD_DEF_FIELDS)               \
    T(brain, LS_BRAIN_FIELDS)

#define LS_BRAIN_STATE_FIELDS(X)                                                           \
    X(INT, phase, 0, LS_MAX_PHASES) /* from 1; 0 before its first thought */               \
    X(INT, last_health, 0, LS_MAX_HEALTH)                                                  \
    X(WORD, fired)  /* a bit for each trigger */                                           \
    X(WORD, gained) /* a bit for each slot of a locked skill */                            \
    X(INT, LS_ALIAS(healing, mending), 0, LS_MAX_HEALTH) /* health that comes over time */ \
    X(FRAMES, LS_ALIAS(healing_frames, mending_frames))                                    \
    X(FRAME, LS_ALIAS(healed_by, mended_by))                                               \
    X(VEC, home)                                                                           \
    X(INT, stop, 0, LS_MAX_STOPS)                                                          \
    /* Senses. */                                                                          \
    X(INT, suspicion, 0, LS_MAX_SUSPICION)                                                 \
    X(FRAME, calm_from)                                                                    \
    X(ID, seen)                                                                            \
    X(ID, known_target)                                                                    \
    X(BOOL, heard) /* since the last update */                                             \
    X(BOOL, has_clue)                                                                      \
    X(VEC, clue) /* where it last saw or heard a threat */                                 \
    X(ID, visitor)                                                                         \
    /* Walking. */                                                                         \
    X(VEC, goal)                                                                           \
    X(VEC, via) /* the corner that it heads for; the goal if the way is straight */        \
    X(FRAME, plan_until)                                                                   \
    X(VEC, lost_goal) /* one to which it found no way */                                   \
    X(FRAME, lost_until)                                                                   \
    X(WORD, last_place) /* a digest, to notice that it is stuck */                         \
    X(INT, stuck_frames, 0, LS_HZ)                                                         \
    /* With others. */                                                                     \
    X(INT, rank, 0, INT32_MAX)    /* in its squad's formation */                           \
    X(INT, task, 0, LS_MAX_TASKS) /* one more than its slot */                             \
    X(ID, turn)                   /* whom it may attack */                                 \
    X(FRAME, last_turn)                                                                    \
    X(ID, ring) /* whom it surrounds */                                                    \
    X(ANGLE, ring_angle)

/* A tree's memory runs on over as many as it needs, from its entity's first. */
#define LS_TREE_PAGE_FIELDS(X) X(WORDS, words, LS_PAGE_WORDS)

/* In the slot of its row in the pack, while it has members. */
#define LS_SQUAD_FIELDS(X)                                      \
    X(ID, leader)                                               \
    X(ID, contact) /* an enemy that a member sees and fights */ \
    X(ID, mark)                                                 \
    X(ID, patient)                                              \
    X(INT, members, 0, INT32_MAX)                               \
    X(INT, fallen, 0, LS_MAX_FALLEN) /* since it last regrouped */

#define LS_TASK_FIELDS(X)                           \
    X(REF, squad, squad)                            \
    X(INT, kind, 0, LS_TASK_INVESTIGATE)            \
    X(INT, priority, -32767, 32767)                 \
    X(FRAME, deadline) /* 0: none */                \
    X(ID, subject)     /* 0: it is about a place */ \
    X(VEC, at)                                      \
    X(ID, holder)

/* A component of a creature that others take turns to attack. */
#define LS_ATTACK_TURNS_FIELDS(X)                                 \
    X(INT, attackers, 0, 1000)                                    \
    X(ID, next) /* the one on the ring that has waited longest */ \
    X(FRAMES, gap)                                                \
    X(FRAME, next_turn)                                           \
    X(FRAME, next_blow)

/* One row, while searches for a way are going on. They are served in slot order, round and round.
 */
#define LS_PATH_DEBT_FIELDS(X)                                               \
    X(INT, tests, 0, 65535)     /* that no frame's share has paid for yet */ \
    X(INT, next_slot, 0, 65536) /* those before it have had their turn */

#define LS_BRAIN_STATE_TABLES(T)                           \
    T(brain_state, LS_BRAIN_STATE_FIELDS, PART, "mind")    \
    T(tree_page, LS_TREE_PAGE_FIELDS, POOL, "tree_page")   \
    T(key_value, LS_VALUE_FIELDS, POOL, "key_value")       \
    T(squad, LS_SQUAD_FIELDS, POOL, "squad")               \
    T(task, LS_TASK_FIELDS, POOL, "task")                  \
    T(attack_turns, LS_ATTACK_TURNS_FIELDS, PART, "siege") \
    T(path_debt, LS_PATH_DEBT_FIELDS, POOL, "path_debt")

enum { LS_MAX_PATH_CORNERS = 256, LS_MAX_PATH_WALLS = 384, LS_MAX_PATH_SHADES = 8 };

/* A search that a frame had no time to finish, as path.c leaves it for the next. */
#define LS_PATH_SEARCH_FIELDS(X) \
    X(ID, walker)                \
    X(VEC, goal)                 \
    X(INT, glances, 0, 65535)    \
    X(INT, settled, 0, LS_MAX_PATH_CORNERS)

#define LS_PATH_CORNER_FIELDS(X)                                                   \
    X(VEC, at)                                                                     \
    X(INT, parent, 0, LS_MAX_PATH_CORNERS) /* one more than its row; 0: none */    \
    X(INT, from_parent, 0, INT32_MAX)                                              \
    X(INT, to_goal, 0, INT32_MAX)                                                  \
    X(WORDS, hidden, LS_MAX_PATH_CORNERS / 32)                                     \
    X(INT, shade_count, 0, 2 * LS_MAX_PATH_SHADES) /* less any whole later laps */ \
    X(INTS, shades, LS_MAX_PATH_SHADES, 0, LS_MAX_PATH_WALLS - 1)

#define LS_PATH_WALL_FIELDS(X) X(VEC, from) X(VEC, to) X(BOOL, is_lead) X(WORD, least_cost)

#define LS_PATH_STATE_TABLES(T)                                \
    T(path_search, LS_PATH_SEARCH_FIELDS, POOL, "path_search") \
    T(path_corner, LS_PATH_CORNER_FIELDS, POOL, "path_corner") \
    T(path_wall, LS_PATH_WALL_FIELDS, POOL, "path_wall")

/* Events, whose source is the creature, with their target and value. The first two are cues too.
 *     alerted      nothing, its new level
 *     phase        nothing, its new phase, from 1
 *     promoted     nothing; it leads its squad from now on
 *     item_used    nothing, the item's id */
#define LS_BRAIN_NAMES(N) N(alerted) N(phase) N(promoted) N(item_used) N(say)
