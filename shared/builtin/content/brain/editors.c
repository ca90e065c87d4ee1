#include "builtin/content/brain/editors.h"

#include <stdio.h>
#include <string.h>

#include "builtin/content/nodes.h"
#include "builtin/sim/brain/leaves.h"

/* One of an editor's own nodes, as one of ours. */
typedef struct meaning {
    const char *name, *type;
    const char *theirs, *ours; /* a parameter, by their name and by ours */
    const char *otherwise;     /* its value if they give none */
    double divisor;            /* from their unit to ours */
    bool inverted;
    int first; /* the count that stands for no time at all */
} meaning;

static const meaning behavior3[] = {
    {"Sequence", "reactive_sequence"},
    {"Priority", "reactive_selector"},
    {"MemSequence", "sequence"},
    {"MemPriority", "selector"},
    {"Inverter", "inverter"},
    {"Limiter", "limit", "maxLoop", "times"},
    {"MaxTime", "timeout", "maxTime", "seconds", .divisor = 1000},
    {"Repeater", "repeat", "maxLoop", "times"},
    {"RepeatUntilFailure", "until_failure", "maxLoop", "times", .inverted = true},
    {"RepeatUntilSuccess", "until_success", "maxLoop", "times"},
    {"Wait", "wait", "milliseconds", "seconds", "0", 1000},
    {"Succeeder", "leaf", "", "script", "S"},
    {"Failer", "leaf", "", "script", "F"},
    {"Error", "leaf", "", "script", "F"},
    {"Runner", "leaf", "", "script", "R"},
    {0},
};

static const meaning kunpocc[] = {
    {"Sequence", "sequence"},
    {"Selector", "selector"},
    {"MemSequence", "sequence"},
    {"MemSelector", "selector"},
    {"Parallel", "parallel"},
    {"ParallelAnySuccess", "parallel", "", "success", "one"},
    {"RandomSelector", "random_selector"},
    {"WeightDecorator", "sequence", "_weight", "weight"},
    {"Inverter", "inverter"},
    {"LimitTime", "timeout", "_max", "seconds", "1"},
    {"LimitTicks", "timeout", "_max", "seconds", "1", LS_HZ},
    {"Repeat", "repeat", "_max", "times", "1"},
    {"RepeatUntilFailure", "until_failure", "_max", "times", "1", .inverted = true},
    {"RepeatUntilSuccess", "until_success", "_max", "times", "1"},
    {"WaitTime", "wait", "_max", "seconds", "0"},
    {"WaitTicks", "wait", "_max", "seconds", "0", LS_HZ, .first = 1},
    {0},
};

/* Both editors write a tree as a heap of nodes that name their children by id. */
typedef struct translation {
    const meaning *meanings;
    const char *name_key, *parameters_key;
    const ls_node *heap;
    const ls_node *project; /* the trees that Behavior3 may name by their ids, or NULL */
    bool used[LS_MAX_TREE_NODES];
} translation;

static const char *text_of(const ls_node *node, const char *key)
{
    const ls_node *member = ls_member(node, key);
    return member ? member->text : "";
}

static uint32_t count_of(const ls_node *node)
{
    return node ? node->count : 0;
}

static void add_text(ls_node *object, const char *key, const char *text)
{
    ls_node_add(object, key, ls_node_from(object, LS_NODE_CELL, text));
}

/* Its title, or its id if an earlier tree has that title. */
static const char *name_in_project(const ls_node *project, const ls_node *tree)
{
    const char *title = text_of(tree, "title");
    for (const ls_node *other = project->items; other < tree && *title; other++)
        if (strcmp(text_of(other, "title"), title) == 0)
            title = "";
    return *title ? title : text_of(tree, "id");
}

static const ls_node *find_by_id(const ls_node *heap, const char *id)
{
    for (uint32_t i = 0; heap && i < heap->count; i++) {
        const ls_node *item = &heap->items[i];
        if (strcmp(heap->kind == LS_NODE_OBJECT ? item->key : text_of(item, "id"), id) == 0)
            return item;
    }
    return NULL;
}

static void add_meaning(ls_node *ours, const meaning *known, const ls_node *parameters)
{
    add_text(ours, "type", known->type);
    const ls_node *given = known->theirs ? ls_member(parameters, known->theirs) : NULL;
    if (!given && known->otherwise)
        given = ls_node_kept(ls_node_from(ours, LS_NODE_CELL, known->otherwise));
    if (!given)
        return;
    ls_node value = *given;
    value.kind = given->count ? given->kind : LS_NODE_CELL;
    if (known->divisor > 0) {
        char seconds[32];
        double count = ls_as_number(&value, 0, 1e9, 0) - known->first;
        int64_t micros = count > 0 ? (int64_t)(count * 1e6 / known->divisor) : 0;
        snprintf(seconds, sizeof seconds, "%.10g", (double)micros / 1e6);
        value.text = ls_node_from(given, LS_NODE_CELL, seconds).text;
    }
    bool for_ever = value.text[0] == '-' && strcmp(known->ours, "times") == 0;
    if (!for_ever)
        ls_node_add(ours, known->ours, value);
}

/* A node that the designer added to the editor: a leaf, or one of ours under our name. */
static void add_custom(ls_node *ours, const ls_node *theirs, const char *name,
                       const ls_node *parameters, bool has_children)
{
    const ls_leaf *leaf = ls_leaf_named(name);
    bool condition = leaf ? leaf->kind == LS_TREE_CONDITION
                          : strcmp(text_of(theirs, "category"), "condition") == 0;
    if (has_children || ls_tree_kind_named(name) >= 0) {
        add_text(ours, "type", name);
    } else {
        add_text(ours, "type", condition ? "condition" : "action");
        add_text(ours, "class", name);
    }
    for (uint32_t i = 0; i < count_of(parameters); i++) {
        ls_node value = parameters->items[i];
        if (value.kind == LS_NODE_STRING || value.kind == LS_NODE_NUMBER)
            value.kind = *value.text ? LS_NODE_CELL : LS_NODE_NULL;
        const char *key = value.key + (value.key[0] == '_');
        if (!ls_member(ours, key) && strcmp(key, "children") != 0 && i < LS_MAX_LEAF_PARAMETERS * 8)
            ls_node_add(ours, key, value);
    }
}

static void add_type(const translation *in, ls_node *ours, const ls_node *theirs,
                     const meaning *known, bool has_children)
{
    const char *name = text_of(theirs, in->name_key);
    const ls_node *parameters = ls_member(theirs, in->parameters_key);
    const ls_node *subtree = in->project ? find_by_id(in->project, name) : NULL;
    if (known->name) {
        add_meaning(ours, known, parameters);
    } else if (subtree || strcmp(text_of(theirs, "category"), "tree") == 0) {
        add_text(ours, "type", "subtree");
        add_text(ours, "tree",
                 subtree ? name_in_project(in->project, subtree) : text_of(theirs, "title"));
    } else {
        add_custom(ours, theirs, name, parameters, has_children);
    }
}

static ls_node inverted(ls_node node)
{
    ls_node inverter = ls_node_from(&node, LS_NODE_OBJECT, "");
    ls_node children = ls_node_from(&node, LS_NODE_ARRAY, "");
    ls_node_add(&children, "children", node);
    add_text(&inverter, "type", "inverter");
    ls_node_add(&inverter, "children", children);
    return inverter;
}

/* Adds the node that `id` names to `parent`, or reports why not. */
static void translate(translation *in, const ls_node *id, ls_node *parent, const char *key,
                      int depth)
{
    const ls_node *theirs = find_by_id(in->heap, id->text);
    if (!theirs || in->used[theirs - in->heap->items]) {
        ls_fault(id, "the node '%.80s' is %s; connect the tree again in the editor", id->text,
                 theirs ? "used twice" : "missing");
        return;
    }
    if (depth > LS_MAX_TREE_DEPTH) {
        ls_fault(theirs, "nested deeper than the limit of %d; flatten the tree", LS_MAX_TREE_DEPTH);
        return;
    }
    in->used[theirs - in->heap->items] = true;
    const ls_node *child = ls_member(theirs, "child"), *list = ls_member(theirs, "children");
    uint32_t count = child ? 1 : ls_as_array(list, LS_MAX_TREE_NODES);
    const meaning *known = in->meanings;
    while (known->name && strcmp(known->name, text_of(theirs, in->name_key)) != 0)
        known++;

    ls_node ours = ls_node_from(theirs, LS_NODE_OBJECT, "");
    add_type(in, &ours, theirs, known, count > 0);
    ls_node children = ls_node_from(theirs, LS_NODE_ARRAY, "");
    for (uint32_t i = 0; i < count; i++)
        translate(in, child ? child : &list->items[i], &children, "children", depth + 1);
    if (count > 0)
        ls_node_add(&ours, "children", children);
    ls_node_add(parent, key, known->inverted ? inverted(ours) : ours);
}

static bool fits(const ls_node *heap, const ls_node *tree)
{
    if (count_of(heap) > LS_MAX_TREE_NODES)
        ls_fault(tree, "more nodes than the limit of %d; simplify the tree", LS_MAX_TREE_NODES);
    return count_of(heap) <= LS_MAX_TREE_NODES;
}

static void warn_of_loose_nodes(const translation *in)
{
    for (uint32_t i = 0; i < count_of(in->heap); i++)
        if (!in->used[i])
            ls_warn(&in->heap->items[i],
                    "the node '%.80s' is not connected to the root, so it is ignored",
                    text_of(&in->heap->items[i], in->name_key));
}

static void add_behavior3(ls_node *trees, const ls_node *tree, const char *name,
                          const ls_node *project)
{
    translation in = {behavior3, "name", "properties", ls_member(tree, "nodes"), project};
    const ls_node *root = ls_member(tree, "root");
    if (!root) {
        ls_warn(tree, "the tree '%.80s' has nothing connected to its root, so it is ignored", name);
    } else if (fits(in.heap, tree)) {
        translate(&in, root, trees, name, 1);
        warn_of_loose_nodes(&in);
    }
}

/* The editor writes the root first. */
static void add_kunpocc(ls_node *trees, const ls_node *heap)
{
    translation in = {kunpocc, "className", "parameters", heap};
    const ls_node *root = heap->count ? ls_member(&heap->items[0], "id") : NULL;
    if (!root) {
        ls_warn(heap, "the tree '%.80s' has no nodes, so it is ignored", heap->key);
    } else if (fits(heap, heap)) {
        translate(&in, root, trees, heap->key, 1);
        warn_of_loose_nodes(&in);
    }
}

static const char *name_of_file(ls_document *document)
{
    const char *slash = strrchr(document->path, '/'), *name = slash ? slash + 1 : document->path;
    return ls_document_text(document, (ls_bytes){(const uint8_t *)name, strcspn(name, ".")});
}

static bool has_text(const ls_node *node, const char *key)
{
    return *text_of(node, key) != '\0';
}

const ls_node *ls_trees_in(ls_document *document)
{
    const ls_node *root = &document->root, *data = ls_member(root, "data");
    const ls_node *project = ls_member(data ? data : root, "trees");
    if (project && project->kind != LS_NODE_ARRAY)
        project = NULL;
    const ls_node *listed = ls_member(root, "trees") && !project ? ls_member(root, "trees") : root;
    uint32_t count = project ? ls_as_array(project, LS_MAX_TREES) : ls_as_map(listed, LS_MAX_TREES);

    ls_node trees = ls_node_from(root, LS_NODE_OBJECT, "");
    trees.key = "trees";
    if (project) {
        for (const ls_node *tree = project->items; tree < project->items + count; tree++)
            add_behavior3(&trees, tree, name_in_project(project, tree), project);
    } else if (ls_member(root, "nodes") && (has_text(root, "root") || has_text(root, "id"))) {
        add_behavior3(&trees, root, name_of_file(document), NULL);
    } else if (has_text(root, "type") || has_text(root, "class") || ls_member(root, "children")) {
        ls_node_add(&trees, name_of_file(document), *root);
    } else {
        for (const ls_node *tree = listed->items; tree < listed->items + count; tree++) {
            if (tree->kind == LS_NODE_ARRAY)
                add_kunpocc(&trees, tree);
            else if (strcmp(tree->key, "note") != 0 && strcmp(tree->key, "$schema") != 0)
                ls_node_add(&trees, tree->key, *tree);
        }
    }
    return ls_node_kept(trees);
}
