
#include "base/memory.h"
#include "builtin/content/brain/brains.h"
#include "builtin/content/parts.h"
#include "builtin/content/world/worlds.h"

enum { MOST_ANCESTORS = 32 };

typedef struct numbered {
    int32_t id, row;
} numbered;

typedef struct ls_template_index {
    const ls_node **merged; /* by row */
    numbered *ids;          /* sorted */
    size_t id_count;
} ls_template_index;

static const ls_definition *definition_of(const ls_compiler *compiler, int32_t row)
{
    return &compiler->definitions[LS_PACK_template].at[row - 1];
}

static int by_id(const void *left, const void *right)
{
    const numbered *a = left, *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

static int by_id_and_row(const void *left, const void *right)
{
    const numbered *a = left, *b = right;
    return a->id != b->id ? by_id(a, b) : a->row - b->row;
}

/* Its own `id`, which is never inherited, or else a name that is a number. */
static int32_t read_id(const ls_compiler *compiler, const ls_definition *definition)
{
    int64_t number = 0;
    if (!ls_parse_integer(definition->name, 1, INT32_MAX, &number))
        number = 0;
    const ls_node *node = ls_member(definition->node, "id");
    int32_t id = ls_as_int(node, 1, INT32_MAX, (int32_t)number);
    const int32_t *taken = compiler->interactable_ids;
    if (id >= taken[0] && id <= taken[1])
        ls_fault(
            node ? node : definition->node,
            "template %.80s: id %d is in the interactables' range, %d to %d; use one outside it",
            definition->name, (int)id, (int)taken[0], (int)taken[1]);
    return id;
}

static void index_ids(ls_compiler *compiler)
{
    ls_template_index *index = compiler->templates;
    LS_EACH_DEFINITION(compiler, template, definition) {
        int32_t id = compiler->pack.template[definition->row].id = read_id(compiler, definition);
        if (id)
            index->ids[index->id_count++] = (numbered){id, definition->row};
    }
    qsort(index->ids, index->id_count, sizeof *index->ids, by_id_and_row);
    for (const numbered *at = index->ids + 1; at < index->ids + index->id_count; at++)
        if (at->id == at[-1].id)
            ls_fault(definition_of(compiler, at->row)->node,
                     "id %d is already used by template '%.80s'; give each its own", (int)at->id,
                     definition_of(compiler, at[-1].row)->name);
}

static const ls_node *merge_ancestors(ls_compiler *compiler, const ls_definition *definition)
{
    const ls_node *line[MOST_ANCESTORS + 1] = {definition->node};
    const ls_node *extends = ls_member(definition->node, "extends");
    int32_t count = 1;
    for (int32_t parent;
         (parent = ls_as_template(compiler, ls_member(line[count - 1], "extends")));) {
        if (parent == definition->row) {
            ls_fault(extends, "template '%.80s' extends itself, by way of '%.80s'; break the cycle",
                     definition->name, extends->text);
            return definition->node;
        }
        if (count > MOST_ANCESTORS) {
            ls_fault(
                extends,
                "template '%.80s' extends a cycle, or more than %d templates; shorten the line",
                definition->name, MOST_ANCESTORS);
            return definition->node;
        }
        line[count++] = definition_of(compiler, parent)->node;
    }
    const ls_node *merged = NULL;
    while (count > 0)
        merged = ls_merge(merged, line[--count]);
    return merged;
}

void ls_resolve_templates(ls_compiler *compiler)
{
    size_t rows = (size_t)compiler->pack.count[LS_PACK_template];
    ls_template_index *index = compiler->templates = ls_alloc(1, sizeof *index);
    index->merged = ls_alloc(rows, sizeof(const ls_node *));
    index->ids = ls_alloc(rows, sizeof *index->ids);
    index_ids(compiler);
    LS_EACH_DEFINITION(compiler, template, definition) {
        index->merged[definition->row] = merge_ancestors(compiler, definition);
    }
}

void ls_free_templates(ls_compiler *compiler)
{
    free(compiler->templates->merged);
    free(compiler->templates->ids);
    free(compiler->templates);
}

int32_t ls_as_template(ls_compiler *compiler, const ls_node *node)
{
    const ls_template_index *index = compiler->templates;
    int64_t id = 0;
    if (ls_parse_integer(ls_as_id(node, ""), 1, INT32_MAX, &id)) {
        const numbered *found = bsearch(&(numbered){.id = (int32_t)id}, index->ids, index->id_count,
                                        sizeof *index->ids, by_id);
        if (found)
            return found->row;
    }
    return ls_as_ref(compiler, node, LS_PACK_template);
}

static ls_template_def read_template(ls_compiler *compiler, int32_t row, const ls_node *overrides)
{
    const char *name = definition_of(compiler, row)->name;
    ls_object from = ls_object_of(ls_merge(compiler->templates->merged[row], overrides));
    ls_template_def def = {.name = ls_intern(compiler, name),
                           .id = compiler->pack.template[row].id};
    ls_get(&from, "id");
    ls_get(&from, "extends");
    def.title = ls_as_interned(compiler, ls_get(&from, "name"), name);
    def.model = ls_as_interned(compiler, ls_get(&from, "model"), "");
    ls_read_creature(compiler, &from, &def);
    ls_read_brain(compiler, &from, &def);
    ls_read_world_components(compiler, &from, &def);
    ls_object_done(&from);
    return def;
}

void ls_compile_templates(ls_compiler *compiler)
{
    LS_EACH_DEFINITION(compiler, template, definition) {
        ls_blame(compiler->faults, definition->node, LS_LAYER_EXTENDS);
        ls_template_def def = read_template(compiler, definition->row, NULL);
        ls_blame(compiler->faults, NULL, 0);
        compiler->pack.template[definition->row] = def;
    }
}

int32_t ls_override_template(ls_compiler *compiler, int32_t row, const ls_node *overrides)
{
    if (!row)
        return 0;
    ls_template_def def = read_template(compiler, row, overrides);
    return LS_APPEND(compiler, template, &def);
}
