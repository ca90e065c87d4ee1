/* The core's parts of the compiler, which compile.c runs in order. */
#pragma once

#include "builtin/content/compiler.h"

/* A table, and the name of its file. */
typedef struct ls_table_kind {
    const char *stem;
    ls_pack_table table;
    const ls_column *columns;
    size_t column_count;
} ls_table_kind;

extern const ls_table_kind ls_table_kinds[]; /* ends with a zeroed one */
/* NULL if there is none. Ignores letter case. */
const ls_table_kind *ls_table_kind_named(const char *stem);

/* Items, drops, animations, strings, interactables, quests and levels. */
void ls_define_tables(ls_compiler *compiler);
void ls_compile_tables(ls_compiler *compiler);
/* Appends a copy of a table's interactable with `overrides` laid on it, and gives the new row. */
int32_t ls_override_interactable(ls_compiler *compiler, int32_t row, const ls_node *overrides);

/* The number that is its name, or 0. */
int32_t ls_id_of_definition(const ls_definition *definition);
/* Words that players read, which stay as they are even if they look like a number. */
ls_name ls_as_wording(ls_compiler *compiler, const ls_node *cell, const char *otherwise);
/* Warns of each of `keys`, which is "one|two", that the object sets to other than 0 or its default.
 * `why` ends the sentence "KEY has no effect": "without an item". */
void ls_warn_of_idle_keys(const ls_node *object, const char *keys, const char *why);

void ls_compile_factions(ls_compiler *compiler);
void ls_compile_moves(ls_compiler *compiler);

/* Merges what templates extend and indexes their ids, so that ls_as_template works. */
void ls_resolve_templates(ls_compiler *compiler);
void ls_compile_templates(ls_compiler *compiler);
void ls_free_templates(ls_compiler *compiler);

void ls_read_creature(ls_compiler *compiler, ls_object *from, ls_template_def *def);

/* Reads the keys of a world that the core plays by: player, seconds, bounds, starts, walls, routes
 * and spawn_room. */
void ls_read_ground(ls_compiler *compiler, ls_object *from, ls_world_def *def);

/* Once all else is done: warns of each file that looks like content, and that was not read. */
void ls_report_unread_files(ls_compiler *compiler);
