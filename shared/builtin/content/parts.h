/* The core's parts of the compiler, which compile.c runs in order. */
#pragma once

#include "builtin/content/compiler.h"

/* Items, drops, animations, strings and interactables. */
void ls_define_tables(ls_compiler *compiler);
void ls_compile_tables(ls_compiler *compiler);
/* Appends a copy of a table's interactable with `overrides` laid on it, and gives the new row. */
int32_t ls_override_interactable(ls_compiler *compiler, int32_t row, const ls_node *overrides);

void ls_compile_factions(ls_compiler *compiler);
void ls_compile_moves(ls_compiler *compiler);

/* Merges what templates extend and indexes their ids, so that ls_as_template works. */
void ls_resolve_templates(ls_compiler *compiler);
void ls_compile_templates(ls_compiler *compiler);
void ls_free_templates(ls_compiler *compiler);

void ls_read_creature(ls_compiler *compiler, ls_object *from, ls_template_def *def);

/* Reads the keys of a world that the core plays by: player, seconds, bounds, starts, walls and
 * spawn_room. Walls that are appended straight afterwards can join the world's span. */
void ls_read_ground(ls_compiler *compiler, ls_object *from, ls_world_def *def);
