/* What the world module adds to the pack and to the state.
 *
 * A world's own entities, regions, variables and logic are its first group, the root. What lies in
 * none of its blocks is in its first block, which is always active. */
#pragma once

enum {
    LS_DAY_MINUTES = 1440,
    LS_MAX_GADGET_STATES = 32,
    LS_GADGET_MEMORY = 8, /* plugins of one gadget that remember something */
    LS_OWN_VARIABLES = 8, /* of one entity */
    LS_KEPT_KINDS = 8,    /* of item, in which an unloaded bag differs from its template's */
    LS_DETAIL_LEVELS = 4,
    LS_MAX_ACTIONS = 1024,   /* in one blueprint */
    LS_MAX_CHAIN_DEPTH = 64, /* events that lead to one another with no wait */
    LS_MAX_MESSAGES = 256,
    LS_GRID_SIDE = 64, /* the most cells each way */
    LS_MAX_TRAVEL = 1000000,
};

typedef enum ls_tier { LS_UNLOADED, LS_VISIBLE, LS_ACTIVE } ls_tier;

/* X(word): the kinds of plugin, of condition and of action, by the words that content uses. */
// clang-format off
#define LS_PLUGINS(X) \
    X(sensor) X(option) X(timer) X(progress) X(health) X(drop) X(blocker) X(mover) X(sound)
#define LS_CONDITIONS(X) \
    X(variable) X(state) X(active) X(finished) X(time) X(weather) X(item) X(quest) X(level) \
    X(players_in) X(alive) X(chance) \
    /* Since rules 2. */ \
    X(completed) X(inside)
#define LS_ACTIONS(X) \
    X(if) X(wait) X(set) X(add) X(state) X(destroy) X(spawn) X(remove) X(activate) X(deactivate) \
    X(finish) X(checkpoint) X(reset) X(timer) X(stop_timer) X(reward) X(quest) X(cue) X(send) \
    X(sound) X(weather) X(end) \
    /* Since rules 2. */ \
    X(give) X(take) X(complete) X(experience) X(level) X(teleport) X(damage) X(heal) X(dialogue)

#define LS_ENUMERATE(word) LS_PLUGIN_##word,
typedef enum ls_plugin_kind { LS_PLUGINS(LS_ENUMERATE) LS_PLUGIN_COUNT } ls_plugin_kind;
#undef LS_ENUMERATE
#define LS_ENUMERATE(word) LS_CONDITION_##word,
typedef enum ls_condition_kind { LS_CONDITIONS(LS_ENUMERATE) LS_CONDITION_COUNT } ls_condition_kind;
#undef LS_ENUMERATE
#define LS_ENUMERATE(word) LS_ACTION_##word,
typedef enum ls_action_kind { LS_ACTIONS(LS_ENUMERATE) LS_ACTION_COUNT } ls_action_kind;
#undef LS_ENUMERATE
// clang-format on

extern const char *const ls_action_words[LS_ACTION_COUNT];

typedef enum ls_goal_kind { LS_GOAL_GO, LS_GOAL_USE, LS_GOAL_FIGHT } ls_goal_kind;

typedef enum ls_group_status {
    LS_GROUP_INACTIVE,
    LS_GROUP_WAITING /* for its resource */,
    LS_GROUP_RUNNING
} ls_group_status;

typedef enum ls_timer_kind { LS_TIMER_WAIT, LS_TIMER_NAMED, LS_TIMER_ABANDON } ls_timer_kind;

/* The pack: places. */

#define LS_CORNER_FIELDS(X) X(VEC, at)

/* A polygon, or one corner, grown by `radius`: so a circle too. */
#define LS_REGION_FIELDS(X)                                                 \
    X(NAME, name)                                                           \
    X(REF, group, group) /* that it raises events in, or else */            \
    X(REF, block, block) /* the block that it is the outermost region of */ \
    X(SPAN, corners, corner)                                                \
    X(FIXED, radius, 0, 8000)                                               \
    X(VEC, low) /* the corners' bounds */                                   \
    X(VEC, high)                                                            \
    X(FIXED, floor, -1000, 1000)                                            \
    X(FIXED, ceiling, -1000, 2000)

#define LS_BLOCK_FIELDS(X)                                                                 \
    X(NAME, name) /* 0 for the first, and for one made for a template's own ranges */      \
    X(REF, area, region)                                                                   \
    X(REF, active, region)                                                                 \
    X(REF, visible, region)                                                                \
    X(FIXED, margin, 0, 1000) /* how far outside a region a player still keeps its tier */ \
    X(SPAN, members, link)

/* A row of a list of regions or of placements. */
#define LS_LINK_FIELDS(X) X(REF, region, region) X(REF, placement, placement)

/* A square of the world's grid, and the regions that reach into it. */
#define LS_CELL_FIELDS(X) X(SPAN, regions, link)

/* The pack: what stands there. */

#define LS_PLACEMENT_FIELDS(X)                                     \
    X(GUID, guid)                                                  \
    X(REF, template, template)                                     \
    X(REF, interactable, interactable)                             \
    X(VEC, at)                                                     \
    X(FIXED, z, -1000, 1000)                                       \
    X(ANGLE, facing)                                               \
    X(NAME, tag)                                                   \
    X(REF, group, group)                                           \
    X(REF, block, block)                                           \
    X(REF, set, variable) /* it exists only while that is not 0 */ \
    X(FRAMES, respawn)    /* 0: never */

/* Every world's placements, sorted by GUID. */
#define LS_GUID_ENTRY_FIELDS(X) X(GUID, guid) X(REF, placement, placement)

#define LS_GROUP_FIELDS(X)                                   \
    X(NAME, name)                                            \
    X(BOOL, active) /* at the start */                       \
    X(NAME, resource)                                        \
    X(INT, priority, -1000000, 1000000)                      \
    X(REF, area, region) /* leaving it abandons the group */ \
    X(FRAMES, abandon_frames)                                \
    X(SPAN, placements, placement)                           \
    X(SPAN, regions, region)                                 \
    X(SPAN, variables, variable)

/* Whether a set exists and whether a blueprint has fired are variables too, so that they roll back
 * and are saved like the rest. Their names begin with LS_SET_MARK and LS_ONCE_MARK. */
#define LS_SET_MARK '#'
#define LS_ONCE_MARK '!'
#define LS_VARIABLE_FIELDS(X) \
    X(NAME, name) X(REF, group, group) X(INT, initial, INT32_MIN, INT32_MAX)

#define LS_TAG_FIELDS(X) X(NAME, name)
#define LS_DETAIL_FIELDS(X) X(NAME, name) X(INTS, metres, LS_DETAIL_LEVELS, 0, 10000)
#define LS_GADGET_STATE_FIELDS(X) \
    X(NAME, name) X(WORD, next) /* a gadget's state, and a bit for each that may follow */

#define LS_PLUGIN_FIELDS(X)                                          \
    X(NAME, name)                                                    \
    X(INT, kind, 0, LS_PLUGIN_COUNT - 1)                             \
    X(WORD, states) /* a bit for each in which it works */           \
    X(NAME, to)     /* the state that it leads to */                 \
    X(INT, memory_slot, 0, LS_GADGET_MEMORY - 1)                     \
    X(FIXED, radius, 0, 1000) /* a blocker's is half its width */    \
    X(ANGLE, angle)                                                  \
    X(NAME, text) /* an option's, or the event that makes a sound */ \
    X(NAME, icon)                                                    \
    X(NAME, hint)                                                    \
    X(BOOL, in_combat)                                               \
    X(REF, item, item)                                               \
    X(INT, count, 0, LS_MAX_STACK)                                   \
    X(INT, frames, 0, LS_MAX_TRAVEL)                                 \
    X(BOOL, repeats)                                                 \
    X(BOOL, destroys)                                                \
    X(REF, drop, drop)                                               \
    X(BOOL, to_ground)                                               \
    X(VEC, offset)

/* The pack: logic. */

/* An entry point. A world's are sorted by `event`, then `watch`. Zero filters nothing. */
#define LS_BLUEPRINT_FIELDS(X)                                     \
    X(NAME, event)                                                 \
    X(REF, watch, group) /* the group that the event must be in */ \
    X(REF, group, group) /* its owner; 0 for an entity's */        \
    X(NAME, place)       /* for reports */                         \
    X(NAME, which)                                                 \
    X(GUID, guid)                                                  \
    X(NAME, tag)                                                   \
    X(REF, inside, region)                                         \
    X(BOOL, has_value)                                             \
    X(INT, value, INT32_MIN, INT32_MAX)                            \
    X(REF, fired, variable)                                        \
    X(SPAN, conditions, condition)                                 \
    X(SPAN, actions, action)

/* A condition measures something, and holds if that is from `min` to `max`, unless `negated`. */
#define LS_CONDITION_FIELDS(X)                           \
    X(INT, kind, 0, LS_CONDITION_COUNT - 1)              \
    X(INT, min, INT32_MIN, INT32_MAX)                    \
    X(INT, max, INT32_MIN, INT32_MAX)                    \
    X(BOOL, negated)                                     \
    X(NAME, name)                                        \
    X(INT, number, 0, INT32_MAX) /* a GUID or a quest */ \
    X(REF, variable, variable)                           \
    X(REF, group, group)                                 \
    X(REF, region, region)                               \
    X(REF, item, item)

/* An action. Only `if` jumps, and only forwards, so a blueprint always ends. */
#define LS_ACTION_FIELDS(X)                                                          \
    X(INT, kind, 0, LS_ACTION_COUNT - 1)                                             \
    X(NAME, name)                                                                    \
    X(NAME, text)                                                                    \
    X(INT, value, INT32_MIN, INT32_MAX)                                              \
    X(FRAMES, frames)                                                                \
    X(BOOL, all) /* every player; a timer that repeats; an `if` that always jumps */ \
    X(GUID, guid)                                                                    \
    X(NAME, tag)                                                                     \
    X(REF, group, group)                                                             \
    X(REF, variable, variable)                                                       \
    X(REF, drop, drop)                                                               \
    X(SPAN, conditions, condition)                                                   \
    X(INT, skip, 0, LS_MAX_ACTIONS)                                                  \
    /* Since rules 2. */                                                             \
    X(BOOL, again)       /* a quest is given even if it was completed */             \
    X(BOOL, for_subject) /* and not for the player */                                \
    X(REF, item, item)                                                               \
    X(REF, dialogue, dialogue)                                                       \
    X(VEC, at)

#define LS_WEATHER_FIELDS(X)                                         \
    X(NAME, name)                                                    \
    X(INT, weight, 0, 10000)                                         \
    X(FRAMES, shortest) /* 0: it lasts until something changes it */ \
    X(FRAMES, longest)                                               \
    X(INT, carry, 0, 1000) /* how far sound carries, in percent */

/* What bots do: the first whose conditions hold. */
#define LS_GOAL_FIELDS(X)          \
    X(INT, kind, 0, LS_GOAL_FIGHT) \
    X(GUID, guid)                  \
    X(VEC, at)                     \
    X(SPAN, conditions, condition)

#define LS_WORLD_PACK_TABLES(T)             \
    T(corner, LS_CORNER_FIELDS)             \
    T(region, LS_REGION_FIELDS)             \
    T(block, LS_BLOCK_FIELDS)               \
    T(link, LS_LINK_FIELDS)                 \
    T(cell, LS_CELL_FIELDS)                 \
    T(placement, LS_PLACEMENT_FIELDS)       \
    T(guid_entry, LS_GUID_ENTRY_FIELDS)     \
    T(group, LS_GROUP_FIELDS)               \
    T(variable, LS_VARIABLE_FIELDS)         \
    T(tag, LS_TAG_FIELDS)                   \
    T(detail, LS_DETAIL_FIELDS)             \
    T(gadget_state, LS_GADGET_STATE_FIELDS) \
    T(plugin, LS_PLUGIN_FIELDS)             \
    T(blueprint, LS_BLUEPRINT_FIELDS)       \
    T(condition, LS_CONDITION_FIELDS)       \
    T(action, LS_ACTION_FIELDS)             \
    T(weather, LS_WEATHER_FIELDS)           \
    T(goal, LS_GOAL_FIELDS)

#define LS_WORLD_TEMPLATE_FIELDS(X)                             \
    X(SPAN, tags, tag)                                          \
    X(REF, detail, detail)                                      \
    X(FIXED, active_range, 0, 8000) /* 0: its block decides */  \
    X(FIXED, visible_range, 0, 8000)                            \
    X(SPAN, states, gadget_state)                               \
    X(INT, first_state, 0, LS_MAX_GADGET_STATES - 1)            \
    X(SPAN, plugins, plugin)                                    \
    X(BOOL, ticks) /* a plugin of it has work in every frame */ \
    X(SPAN, variables, variable)                                \
    X(SPAN, blueprints, blueprint)

#define LS_WORLD_WORLD_FIELDS(X)                          \
    X(SPAN, groups, group)                                \
    X(SPAN, blocks, block)                                \
    X(SPAN, regions, region)                              \
    X(SPAN, placements, placement)                        \
    X(SPAN, variables, variable)                          \
    X(SPAN, blueprints, blueprint)                        \
    X(SPAN, goals, goal)                                  \
    X(VEC, grid_origin)                                   \
    X(INT, cell_metres, 0, 16000)                         \
    X(INT, grid_columns, 0, LS_GRID_SIDE)                 \
    X(SPAN, cells, cell)                                  \
    X(FRAMES, day_frames) /* 0: the clock stands still */ \
    X(INT, first_minute, 0, LS_DAY_MINUTES - 1)           \
    X(INT, dawn, 0, LS_DAY_MINUTES - 1)                   \
    X(INT, dusk, 0, LS_DAY_MINUTES - 1)                   \
    X(SPAN, weathers, weather)                            \
    X(REF, first_weather, weather)

/* The state. A table of "each" something has that thing's place in its world's span as its slot. */

/* `restored` has a bit for each seat that has been given its saved progress. */
#define LS_WORLD_STATE_FIELDS(X)                                            \
    X(INT, minute, 0, LS_DAY_MINUTES - 1)                                   \
    X(FRAMES, minute_part)                                                  \
    X(REF, LS_ALIAS(weather, climate), weather)                             \
    X(FRAME, LS_ALIAS(weather_until, climate_until))                        \
    X(INT, carry, 0, 1000)                                                  \
    X(WORD, chains) /* of causes, begun so far */                           \
    X(WORD, effort) /* placements that this frame's chains have acted on */ \
    X(WORD, checkpoints)                                                    \
    X(WORDS, LS_ALIAS(restored, welcomed), LS_SEAT_WORDS)                   \
    X(WORDS, digest, 2) /* of the COLD tables */

/* Each block that is loaded, or has something left to unload. */
#define LS_BLOCK_STATE_FIELDS(X)                       \
    X(INT, tier, 0, LS_ACTIVE)                         \
    X(INT, wanted, 0, LS_ACTIVE) /* 0 between steps */ \
    X(FRAME, due)                /* when to look at its members again; 0: never */

/* Each region that has players in it. */
#define LS_OCCUPANCY_FIELDS(X) \
    X(WORDS, seats, LS_SEAT_WORDS) X(WORDS, found, LS_SEAT_WORDS) /* 0 between steps */

#define LS_GADGET_FIELDS(X)                                                                  \
    X(INT, LS_ALIAS(state_index, stance), 0, LS_MAX_GADGET_STATES - 1)                       \
    X(INTS, LS_ALIAS(memory, dials), LS_GADGET_MEMORY, 0, LS_LAST_FRAME + 4 * LS_MAX_FRAMES) \
    X(ID, worker)                                                                            \
    X(VEC, home)

#define LS_SCRIPT_FIELDS(X) X(INTS, values, LS_OWN_VARIABLES, INT32_MIN, INT32_MAX)

/* Each placement that is loaded, or differs from the content. While it is loaded, the entity has
 * the truth of all that follows `kept`. */
#define LS_RECORD_FIELDS(X)                                                                  \
    X(ID, entity)                                                                            \
    X(BOOL, gone)                                                                            \
    X(FRAME, returns) /* 0: never */                                                         \
    X(WORDS, used, LS_SEAT_WORDS)                                                            \
    X(BOOL, kept)                                                                            \
    X(VEC, at)                                                                               \
    X(ANGLE, facing)                                                                         \
    X(INT, wounds, 0, LS_MAX_HEALTH)                                                         \
    X(INT, shield, 0, LS_MAX_HEALTH)                                                         \
    X(INTS, ready, LS_SLOTS, 0, LS_LAST_FRAME + 4 * LS_MAX_FRAMES)                           \
    X(REFS, items, LS_KEPT_KINDS, item)                                                      \
    X(INTS, counts, LS_KEPT_KINDS, 0, LS_MAX_STACK)                                          \
    X(WORD, triggers) /* of its health, that have fired */                                   \
    X(INT, LS_ALIAS(state_index, stance), 0, LS_MAX_GADGET_STATES - 1)                       \
    X(INTS, LS_ALIAS(memory, dials), LS_GADGET_MEMORY, 0, LS_LAST_FRAME + 4 * LS_MAX_FRAMES) \
    LS_SCRIPT_FIELDS(X)

/* Each placed gadget that has dropped something: how often its drops have come due, now and at its
 * group's last checkpoint, and how many of them it has paid. A rollback takes back no payment. */
#define LS_PAYOUT_FIELDS(X) \
    X(INT, due, 0, INT32_MAX) X(INT, saved, 0, INT32_MAX) X(INT, paid, 0, INT32_MAX)

/* Each group. */
#define LS_GROUP_STATE_FIELDS(X)                            \
    X(INT, LS_ALIAS(status, standing), 0, LS_GROUP_RUNNING) \
    X(BOOL, finished) X(FRAME, checkpoint_at)

/* Each variable, now and at its group's last checkpoint. */
#define LS_VARIABLE_STATE_FIELDS(X) \
    X(INT, value, INT32_MIN, INT32_MAX) X(INT, saved, INT32_MIN, INT32_MAX)

/* An action for an entity of another world. */
#define LS_ENTITY_MESSAGE_FIELDS(X)                      \
    X(GUID, guid)                                        \
    X(INT, LS_ALIAS(kind, verb), 0, LS_ACTION_COUNT - 1) \
    X(NAME, name) X(INT, value, INT32_MIN, INT32_MAX)

/* A blueprint that waits, a timer, or the countdown of a group that its players have left. */
#define LS_TIMER_FIELDS(X)                              \
    X(INT, kind, 0, LS_TIMER_ABANDON)                   \
    X(FRAME, due)                                       \
    X(REF, group, group)                                \
    X(BOOL, own) /* it is an entity's: the subject's */ \
    X(ID, subject)                                      \
    X(REF, placement, placement) /* the subject's */    \
    X(ID, actor)                                        \
    X(REF, blueprint, blueprint)                        \
    X(INT, next, 0, LS_MAX_ACTIONS)                     \
    X(NAME, name)                                       \
    X(FRAMES, period)

#define LS_WORLD_STATE_TABLES(T)                                                                 \
    T(world_state, LS_WORLD_STATE_FIELDS, ONE, "realm")                                          \
    T(block_state, LS_BLOCK_STATE_FIELDS, POOL, "zone")                                          \
    T(occupancy, LS_OCCUPANCY_FIELDS, POOL, "crowd")                                             \
    T(timer, LS_TIMER_FIELDS, POOL, "alarm")                                                     \
    T(gadget, LS_GADGET_FIELDS, PART, "gadget")                                                  \
    T(script, LS_SCRIPT_FIELDS, PART, "script")                                                  \
    T(entity_record, LS_RECORD_FIELDS, COLD, "record")                                           \
    T(saved_record, LS_RECORD_FIELDS, COLD, "saved_record") /* at its group's last checkpoint */ \
    T(payout, LS_PAYOUT_FIELDS, COLD, "till")                                                    \
    T(group_state, LS_GROUP_STATE_FIELDS, COLD, "scene")                                         \
    T(variable_state, LS_VARIABLE_STATE_FIELDS, COLD, "counter")                                 \
    T(entity_message, LS_ENTITY_MESSAGE_FIELDS, COLD, "letter")

/* A placed interactable that will be usable again for a player. */
#define LS_REGROWTH_FIELDS(X) X(REF, placement, placement) X(PLAYER, player) X(FRAME, due)

/* What an account counts, and its `id`. Saves store these numbers. */
typedef enum ls_account_kind {
    LS_ACCOUNT_SPENT,      /* items; their id */
    LS_ACCOUNT_GIVEN,      /* the same */
    LS_ACCOUNT_REWARD,     /* rolls of a drop; its id */
    LS_ACCOUNT_EXPERIENCE, /* points; 0 */
    LS_ACCOUNT_USE,        /* uses of an interactable; its GUID */
} ls_account_kind;

/* What a player was paid or has spent in a group that can roll back: see ledger.h. */
#define LS_ACCOUNT_FIELDS(X)                                     \
    X(REF, group, group)                                         \
    X(PLAYER, player)                                            \
    X(INT, kind, 0, LS_ACCOUNT_USE)                              \
    X(INT, id, 0, INT32_MAX)                                     \
    X(INT, recent, 0, INT32_MAX) /* since the last checkpoint */ \
    X(INT, credit, 0, INT32_MAX) /* from before a rollback, and not come due again yet */

/* For what can be done a second time. */
#define LS_REPEAT_STATE_TABLES(T)                     \
    T(regrowth, LS_REGROWTH_FIELDS, POOL, "regrowth") \
    T(account, LS_ACCOUNT_FIELDS, POOL, "account")

#define LS_WORLD_ENTITY_FIELDS(X) \
    X(REF, placement, placement)  \
    X(REF, summoned_by, group) /* it goes when that stops or rolls back */

#define LS_WORLD_EVENT_FIELDS(X)                                                             \
    X(REF, group, group) /* that it is in, if its subject does not say */                    \
    X(NAME, which)       /* region, state, variable, set, timer, plugin, weather or sound */ \
    X(WORD, chain)       /* shared by all that one event leads to */                         \
    X(INT, depth, 0, LS_MAX_CHAIN_DEPTH) /* along it; the most once it is cut off */         \
    X(REF, sender, blueprint)

/* docs/worlds.md lists the events. Each has its subject as the target, and a player who brought it
 * about as the source. A sound has only a source, and its earshot in Q16.16 metres as the value. */
// clang-format off
#define LS_WORLD_EVENTS(N) \
    N(activated) N(deactivated) N(finished) N(rolled_back) N(spawned) N(loaded) N(destroyed) \
    N(entered) N(exited) N(state_changed) N(variable_changed) N(all_died) N(timer) N(sensed) \
    N(unsensed) N(progress) N(interrupted) N(arrived) N(time) N(day) N(night) N(weather) N(sound)

/* What the other modules raise. Logic that listens for any other of their names is refused. */
#define LS_OTHER_EVENTS(N) \
    N(hit) N(guarded) N(died) N(healed) N(move_ended) N(joined) N(left) N(respawned) N(interacted) \
    N(chosen) N(talked) N(picked_up) N(alerted) N(phase) N(promoted) N(item_used)

/* Those of LS_ADDED_NAMES. */
#define LS_ADDED_EVENTS(N) N(quest_completed) N(level_up)
// clang-format on

#define LS_WORLD_NAMES(N) LS_WORLD_EVENTS(N) N(warning) N(state) N(group)
