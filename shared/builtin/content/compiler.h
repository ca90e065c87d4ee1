/* What the parts of the content compiler share. It runs in two passes, listed in compile.c. In the
 * first, each part finds its files and defines names. Then every definition gets a row of its pack
 * table, in order of name, so that in the second pass any row can refer to any other. */
#pragma once

#include "base/options.h"
#include "builtin/content/table/table.h"
#include "builtin/sim/state/pack.h"
#include "document/sources.h"
#include "document/values.h"

enum { LS_MOST_SECONDS = 1000000 };

typedef struct ls_definition {
    const char *name;
    const ls_node *node;
    int32_t row;
    int32_t folder;
    size_t order;
} ls_definition;

typedef struct ls_definitions {
    ls_definition *at;
    size_t count, capacity;
} ls_definitions;

typedef struct ls_compiler {
    ls_pack pack; /* a table's rows move when it is appended to */
    ls_faults *faults;
    ls_sources *sources; /* or NULL */
    const ls_words *folders;
    int32_t folder; /* in the first pass, the one being read */
    ls_definitions definitions[LS_PACK_TABLE_COUNT];
    int32_t interactable_ids[2]; /* the lowest and the highest */
    ls_words folders_of_rules_1; /* those whose settings say so */
    const ls_node *routes;       /* of the world being read, or NULL */
    int32_t walls_in_worlds;     /* the walls after these are the next world's */
    /* A tile's properties may be another game's, so those that prove to be errors are left out. */
    bool took_tile_properties;
    const ls_faults *first_try; /* the faults with all of them taken; or NULL */

    struct ls_template_index *templates;
    struct ls_level_index *levels;
    size_t capacity[LS_PACK_TABLE_COUNT], name_capacity;
    ls_name *name_index;
    size_t name_index_size;
    ls_document **documents;
    size_t document_count, document_capacity;
} ls_compiler;

void ls_compiler_open(ls_compiler *compiler, const ls_words *folders, ls_faults *faults);
void ls_compiler_close(ls_compiler *compiler);

/* The first pass, which is run once for each folder. Paths are within that folder. */

typedef void ls_file_visitor(ls_compiler *compiler, const char *path, const char *stem,
                             void *context);

/* Visits what is in `subfolder` ("" for the top), files and folders alike, in order of name, but
 * not what is hidden or an editor's backup. `path` is whole, and `stem` is the name less its
 * extension. Both last as long as the compiler. */
void ls_each_file(ls_compiler *compiler, const char *subfolder, ls_file_visitor *visit,
                  void *context);

/* Ignores letter case. A file whose stem is nearly `wanted` is warned of. An .xlsm gives way to a
 * table of the same stem. */
bool ls_file_is_called(ls_compiler *compiler, const char *path, const char *stem,
                       const char *wanted);

/* Keeps a document, or NULL, for as long as the compiler, and gives its root, or NULL:
 * `ls_keep(compiler, ls_document_read(path, compiler->faults))`. */
const ls_node *ls_keep(ls_compiler *compiler, ls_document *document);

/* `name` must last as long as the compiler. Twice in one folder is a fault. */
void ls_define(ls_compiler *compiler, ls_pack_table table, const char *name, const ls_node *node);

/* Adds every member of the objects in KIND.json and in KIND/ANY.json to `list`. */
void ls_list_members(ls_compiler *compiler, const char *kind, ls_definitions *list);
/* Defines each of them, by its key. */
void ls_define_members(ls_compiler *compiler, ls_pack_table table, const char *kind);

/* Between the passes. */
void ls_number_definitions(ls_compiler *compiler);

/* The second pass. */

#define LS_EACH_DEFINITION(compiler, table, definition)                                         \
    for (const ls_definition *(definition) = (compiler)->definitions[LS_PACK_##table].at;       \
         (definition) && (size_t)((definition) - (compiler)->definitions[LS_PACK_##table].at) < \
                             (compiler)->definitions[LS_PACK_##table].count;                    \
         (definition)++)

/* NULL if there is none. */
const ls_definition *ls_defined(const ls_compiler *compiler, ls_pack_table table, const char *name);

/* The row that a node names; 0 if the node is absent or is 0, or after reporting an unknown name.
 */
int32_t ls_as_ref(ls_compiler *compiler, const ls_node *node, ls_pack_table table);

ls_name ls_intern(ls_compiler *compiler, const char *text);
/* A node's text or number as a name. */
ls_name ls_as_interned(ls_compiler *compiler, const ls_node *node, const char *otherwise);
/* [x, y], or {0, 0} if it is absent. */
ls_vec ls_as_vec(const ls_node *node);
/* Degrees, wrapped. */
ls_angle ls_as_facing(const ls_node *node);
/* Seconds up to LS_MOST_SECONDS, rounded up to frames. `otherwise` is in frames. */
int32_t ls_as_seconds(const ls_node *node, int32_t otherwise);

/* Adds a copy of `*row`, and gives its number. */
#define LS_APPEND(compiler, table, row) \
    ls_append(compiler, LS_PACK_##table, (const ls_##table##_def *){row})
int32_t ls_append(ls_compiler *compiler, ls_pack_table table, const void *row);

/* The rows appended since the table's count was `first`. */
static inline ls_span ls_span_since(const ls_compiler *compiler, ls_pack_table table, int32_t first)
{
    int32_t count = compiler->pack.count[table] - first;
    return (ls_span){count ? first : 0, count};
}

/* ground.c. The stops of the route that a node names; a node that is no name, as it is. */
const ls_node *ls_as_route(ls_compiler *compiler, const ls_node *node);

/* For ls_blame: what may lie over a template, lowest first. */
enum { LS_LAYER_EXTENDS = 1, LS_LAYER_WITH };

/* Templates: templates.c. They are compiled before the worlds. */

/* The row of the template that a node names, by name or by id; as ls_as_ref otherwise. */
int32_t ls_as_template(ls_compiler *compiler, const ls_node *node);
/* Appends a copy of a named template with `overrides` laid on it, and gives the new row. */
int32_t ls_override_template(ls_compiler *compiler, int32_t row, const ls_node *overrides);
