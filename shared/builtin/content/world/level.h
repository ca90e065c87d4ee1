/* What the files of the world compiler share. */
#pragma once

#include "base/memory.h"
#include "builtin/content/compiler.h"
#include "builtin/sim/world/cold.h"

#define LS_ROOT_GROUP_NAME "world"
#define LS_AS_CHOICE(word) "|" #word
/* An X-macro's words as the choices of ls_as_choice. */
#define LS_CHOICES(LIST) (&LIST(LS_AS_CHOICE)[1])

enum { LS_MOST_OF_A_KIND = 1000000 };

/* What a name or a GUID in some logic must turn out to be, once everything is compiled. */
typedef enum ls_reference_kind {
    LS_REFERS_TO_ENTITY,    /* the GUID or the tag exists, and has any `name` as a state */
    LS_REFERS_TO_REACHABLE, /* the same, and some state leads to that one */
    LS_REFERS_TO_WEATHER,
    LS_REFERS_TO_EVENT,
    LS_REFERS_TO_TIMER,
    LS_REFERS_TO_SOUND,
    LS_REFERS_TO_PLUGIN,
    LS_REFERS_TO_CREATURE, /* as an entity, and one of them is a creature */
    LS_REFERS_TO_MORTAL,   /* the same, and one has health */
    LS_REFERS_TO_VARIABLE, /* of any world */
    LS_REFERS_TO_GROUP,
    LS_REFERS_TO_STRING,   /* the words for a cue of the kind `name`, whose value is the node */
    LS_REFERS_TO_REGROWTH, /* the node needs rules 2 */
} ls_reference_kind;

typedef struct ls_reference {
    ls_reference_kind kind;
    const ls_node *node;
    ls_name name, tag;
    int32_t guid;
    int32_t group; /* that the tag is looked for in; 0 for everywhere */
    int32_t world; /* that the GUID or the weather must be in; 0 for any */
} ls_reference;

typedef struct ls_placed_guid {
    int32_t guid, placement;
    const ls_node *node;
} ls_placed_guid;

typedef struct ls_level_index {
    ls_definitions group_files, notes;
    ls_reference *references;
    size_t reference_count, reference_capacity;
    ls_placed_guid *guids;
    size_t guid_count, guid_capacity;
    int64_t reserved_guid; /* the highest that is kept for a Tiled map's future objects */
    struct ls_quest_mention *mentions;
    size_t mention_count, mention_capacity;
} ls_level_index;

/* Whose definition is being read: a group's, a template's, or with neither a dialogue's. */
typedef struct ls_scope {
    ls_compiler *compiler;
    int32_t world, group;
    const ls_template_def *entity;
} ls_scope;

static inline ls_world_def *ls_world_in(const ls_scope *scope)
{
    return &scope->compiler->pack.world[scope->world];
}

static inline int32_t ls_rows_of(const ls_compiler *compiler, ls_pack_table table)
{
    return compiler->pack.count[table];
}

static inline bool ls_is_within_bounds(const ls_world_def *world, ls_vec at)
{
    return at.x >= world->low.x && at.x <= world->high.x && at.y >= world->low.y &&
           at.y <= world->high.y;
}

/* False for "note" and "$schema", which any object may have. */
bool ls_is_own_name(const ls_node *member);

/* names.c. Each gives 0 for an absent node, or after reporting a name that is not there. A group
 * sees its own names, then the world's, and another group's as GROUP.NAME. */
int32_t ls_as_group(const ls_scope *scope, const ls_node *node);
int32_t ls_as_variable(const ls_scope *scope, const ls_node *node);
int32_t ls_as_set(const ls_scope *scope, const ls_node *node);
int32_t ls_as_region(const ls_scope *scope, const ls_node *node);
int32_t ls_as_guid(const ls_node *node);
/* "HH:MM" as the minute of the day. */
int32_t ls_as_time(const ls_node *node, int32_t otherwise);
/* Appends the variables, the sets and the flags of once-only blueprints that `owner` declares. */
ls_span ls_declare_variables(const ls_scope *scope, const ls_node *owner);

/* references.c. */
void ls_check_later(const ls_scope *scope, ls_reference reference);
/* Makes the index of GUIDs, and checks every reference. */
void ls_check_references(ls_compiler *compiler);

/* regions.c. */
ls_region_def ls_read_region(ls_compiler *compiler, const ls_node *node);
/* Gives the world its blocks and each of its placements a block; then the grid. */
void ls_read_blocks(const ls_scope *scope, const ls_node *blocks);

/* groups.c. `root` is the world's own object. */
void ls_read_groups(const ls_scope *scope, ls_object *root);

/* logic.c. Appends the blueprints. */
void ls_read_logic(const ls_scope *scope, const ls_node *logic);
/* A condition, or a list of them. */
ls_span ls_read_conditions(const ls_scope *scope, const ls_node *node);
/* The index among `words` of the one key of `node` that is one of them; -1 after a fault. */
int32_t ls_leading_word(const ls_node *node, const char *const *words, int32_t count,
                        const char *what);
/* Checks that the scope's template has that state, and if `entered` that a transition leads to it.
 */
void ls_check_own_state(const ls_scope *scope, const ls_node *node, bool entered);

/* actions.c. */
ls_span ls_read_actions(const ls_scope *scope, const ls_node *list);

/* gadgets.c. */
bool ls_state_is_entered(const ls_pack *pack, const ls_template_def *def, int32_t state_index);

/* notes.c */
void ls_check_notes(ls_compiler *compiler);

/* tiled.c. The map that a world's "tiled" names, as the JSON of a world; or NULL. */
const ls_node *ls_read_tiled(ls_compiler *compiler, const ls_node *node);
