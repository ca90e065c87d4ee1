/* The compiler's part for trees, keys and the brains of templates. */
#pragma once

#include "builtin/content/compiler.h"

/* The first pass: keys.json, trees.json, and the files in the folders keys and trees. */
void ls_define_brains(ls_compiler *compiler);

/* The second, before the templates. */
void ls_compile_keys(ls_compiler *compiler);
void ls_compile_trees(ls_compiler *compiler);

/* After the components of a creature. */
void ls_read_brain(ls_compiler *compiler, ls_object *from, ls_template_def *def);
