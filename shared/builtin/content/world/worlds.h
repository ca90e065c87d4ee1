/* The world module's parts of the compiler, for compile.c. */
#pragma once

#include "builtin/content/compiler.h"

/* Worlds, groups, detail profiles and notes. */
void ls_define_worlds(ls_compiler *compiler);
void ls_compile_details(ls_compiler *compiler);
/* A template's tags, ranges, gadget, variables and logic. */
void ls_read_world_components(ls_compiler *compiler, ls_object *from, ls_template_def *def);
/* After everything else that can raise an event. */
void ls_compile_worlds(ls_compiler *compiler);
/* After that: one above every world's, since a save may still remember the entity that left a gap,
 * and above those that the Tiled maps will give next. 0 if that is past the last. */
int32_t ls_unused_guid(const ls_compiler *compiler);
void ls_free_worlds(ls_compiler *compiler);
