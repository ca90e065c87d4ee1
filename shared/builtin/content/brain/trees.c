#include "builtin/content/brain/trees.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "builtin/content/brain/brains.h"
#include "builtin/content/brain/editors.h"
#include "builtin/content/brain/operands.h"

enum {
    MOST_NODES_IN_ALL = 250000,
    MOST_ACTIONS = 64,
    MOST_LETTERS = 4096,
    WEIGHT_STEPS = 1000000,
};

typedef struct builder {
    ls_compiler *compiler;
    ls_tree_purpose purpose;
    int32_t first; /* the root's row */
    int32_t words;
    bool too_large;
    int depth;
    const ls_node *above[LS_MAX_TREE_DEPTH]; /* the way down to the node being read */
} builder;

const ls_node *ls_define_trees_in(ls_compiler *compiler, const char *path)
{
    ls_document *document = ls_document_read(path, compiler->faults);
    const ls_node *trees = ls_keep(compiler, document) ? ls_trees_in(document) : NULL;
    LS_EACH_MEMBER(tree, trees) {
        ls_define(compiler, LS_PACK_tree, tree->key, tree);
    }
    return trees;
}

static void visit_file(ls_compiler *compiler, const char *path, const char *stem, void *wanted_stem)
{
    if ((ls_has_extension(path, ".json") || ls_has_extension(path, ".b3")) &&
        (!wanted_stem || ls_text_same(stem, wanted_stem)))
        ls_define_trees_in(compiler, path);
}

void ls_define_brains(ls_compiler *compiler)
{
    ls_define_members(compiler, LS_PACK_key, "keys");
    ls_each_file(compiler, "", visit_file, "trees");
    ls_each_file(compiler, "trees", visit_file, NULL);
}

static ls_tree_node_def *row_of(const builder *in, int32_t row)
{
    return &in->compiler->pack.tree_node[row];
}

static void report_unknown_leaf(const builder *in, const ls_node *name, ls_tree_kind kind)
{
    ls_nearest nearest = {.wanted = name->text};
    for (const ls_leaf *leaf = ls_leaves; leaf < ls_leaves + LS_LEAF_COUNT; leaf++)
        ls_nearest_offer(&nearest, leaf->name);
    void (*report)(const ls_node *, const char *, ...) =
        in->purpose == LS_TO_SHOW ? ls_warn : ls_fault;
    if (nearest.best)
        report(name, "unknown %s '%.80s'; did you mean '%s'?", ls_tree_shapes[kind].name,
               name->text, nearest.best);
    else
        report(name, "unknown %s '%.80s'; the game has no such leaf, so use one that it has",
               ls_tree_shapes[kind].name, name->text);
}

static void read_script(builder *in, const ls_node *node, bool may_run, ls_tree_node_def *def)
{
    const char *script = ls_as_text(node, "S");
    size_t length = strlen(script);
    if (length == 0 || length > MOST_LETTERS || strspn(script, may_run ? "SFR" : "SF") != length) {
        ls_fault(node, "script is \"%.80s\"; use 1 to %d of the letters %s", script, MOST_LETTERS,
                 may_run ? "S, F and R" : "S and F");
        return;
    }
    def->kind = LS_TREE_LEAF;
    def->value = (int32_t)length;
    def->operand = in->compiler->pack.count[LS_PACK_operand];
    for (const char *letters = LS_TICK_LETTERS; *script; script++)
        LS_APPEND(in->compiler, operand,
                  &((ls_operand_def){.row = (int32_t)(strchr(letters, *script) - letters)}));
}

static void read_leaf(builder *in, ls_object *from, ls_tree_node_def *def)
{
    const ls_node *name = ls_require(from, "class"), *script = ls_get(from, "script");
    const ls_leaf *leaf = ls_leaf_named(ls_as_text(name, ""));
    if (!def->label)
        def->label = ls_as_interned(in->compiler, name, "");
    if (!leaf) {
        if (name)
            report_unknown_leaf(in, name, (ls_tree_kind)def->kind);
        from->node = NULL; /* nothing is known of its parameters */
        return;
    }
    if ((int32_t)leaf->kind != def->kind)
        ls_fault(name, "%s is no %s; give it the type '%s'", leaf->name,
                 ls_tree_shapes[def->kind].name, ls_tree_shapes[leaf->kind].name);
    if (in->purpose == LS_TO_PLAY) {
        def->value = (int32_t)(leaf - ls_leaves);
        def->operand = ls_read_operands(in->compiler, from, leaf);
        return;
    }
    for (const ls_leaf_parameter *parameter = leaf->parameters; parameter->name; parameter++)
        ls_get(from, parameter->name);
    read_script(in, script, leaf->kind == LS_TREE_ACTION, def);
}

static int32_t read_threshold(const ls_node *node, int32_t children)
{
    if (!node || strcmp(node->text, "all") == 0)
        return children;
    if (strcmp(node->text, "one") == 0)
        return 1;
    if (node->kind == LS_NODE_STRING)
        ls_fault(node, "%s is \"%.80s\"; use a count, \"one\" or \"all\"", node->key, node->text);
    return node->kind == LS_NODE_STRING ? children
                                        : ls_as_int(node, 1, LS_MAX(children, 1), children);
}

static void read_settings(builder *in, ls_object *from, int32_t children, ls_tree_node_def *def)
{
    switch (def->kind) {
    case LS_TREE_PARALLEL:
        def->value = read_threshold(ls_get(from, "success"), children);
        def->operand = read_threshold(ls_get(from, "failure"), children);
        def->operand = LS_MIN(def->operand, children - def->value + 1);
        break;
    case LS_TREE_REPEAT:
    case LS_TREE_UNTIL_FAILURE:
    case LS_TREE_UNTIL_SUCCESS:
        def->value = ls_as_int(ls_get(from, "times"), 1, LS_MAX_FRAMES, 0);
        break;
    case LS_TREE_LIMIT:
        def->value = ls_as_int(ls_require(from, "times"), 0, LS_MAX_FRAMES, 0);
        break;
    case LS_TREE_TIMEOUT:
    case LS_TREE_DELAY:
    case LS_TREE_COOLDOWN:
    case LS_TREE_WAIT:
        def->value = ls_as_seconds(ls_require(from, "seconds"), 0);
        break;
    case LS_TREE_CONDITION:
    case LS_TREE_ACTION:
        read_leaf(in, from, def);
        break;
    case LS_TREE_LEAF:
        read_script(in, ls_require(from, "script"), true, def);
        break;
    default:
        break;
    }
}

static double weight_of(const ls_node *weights, const ls_node *children, uint32_t index)
{
    return ls_as_number(
        weights ? &weights->items[index] : ls_member(&children->items[index], "weight"), 0, 1e9, 1);
}

static void weigh_children(builder *in, const ls_node *weights, const ls_node *children,
                           int32_t row)
{
    if (weights && ls_as_array(weights, LS_MAX_TREE_NODES) != children->count) {
        ls_fault(weights, "weights does not match the children; give each of the %u one",
                 (unsigned)children->count);
        return;
    }
    double total = 0;
    for (uint32_t i = 0; i < children->count; i++)
        total += weight_of(weights, children, i);
    if (total == 0) {
        ls_fault(weights ? weights : children, "every weight is 0; give a child a chance");
        return;
    }
    for (int32_t i = 0, child = row + 1; child < in->compiler->pack.count[LS_PACK_tree_node];
         child += row_of(in, child)->size) {
        row_of(in, child)->weight =
            (int32_t)ceil(weight_of(weights, children, (uint32_t)i++) / total * WEIGHT_STEPS);
        row_of(in, row)->value += row_of(in, child)->weight;
    }
}

static int32_t read_kind(ls_object *from)
{
    const ls_node *type = ls_require(from, "type");
    ls_nearest nearest = {.wanted = ls_as_text(type, NULL)};
    int32_t kind = nearest.wanted ? ls_tree_kind_named(nearest.wanted) : -1;
    if (kind >= 0 || !nearest.wanted)
        return kind;
    ls_buffer kinds = {0};
    for (int32_t i = 0; i < LS_TREE_KIND_COUNT; i++) {
        ls_nearest_offer(&nearest, ls_tree_shapes[i].name);
        ls_print(&kinds, "%s%s", i ? ", " : "", ls_tree_shapes[i].name);
    }
    if (nearest.best)
        ls_fault_unknown(type, "node type", &nearest);
    else
        ls_fault(type, "unknown node type '%.80s'; use one of %s", type->text,
                 ls_buffer_text(&kinds));
    ls_buffer_free(&kinds);
    return -1;
}

static void check_children(const builder *in, const ls_node *node, int32_t kind, uint32_t count)
{
    const ls_tree_shape *shape = &ls_tree_shapes[kind];
    if (shape->children == LS_TREE_NONE || kind == LS_TREE_SUBTREE) {
        if (count > 0)
            ls_fault(node, "%s takes no children; remove them, or put them beside it", shape->name);
    } else if (count == 0) {
        (in->purpose == LS_TO_SHOW ? ls_warn
                                   : ls_fault)(node, "%s has no children; give it %s", shape->name,
                                               shape->children == LS_TREE_ONE ? "one" : "some");
    } else if (count > 1 && shape->children == LS_TREE_ONE) {
        ls_fault(node, "%s has %u children; give it one, such as a sequence of them", shape->name,
                 (unsigned)count);
    }
}

static void build(builder *in, const ls_node *node);

static void build_subtree(builder *in, ls_object *from, int32_t row)
{
    const ls_node *name = ls_get(from, "tree");
    if (!name)
        name = ls_member(from->node, "name");
    if (!name)
        ls_require(from, "tree");
    if (!ls_as_ref(in->compiler, name, LS_PACK_tree)) {
        if (name && strcmp(name->text, "0") == 0)
            ls_fault(name, "tree is 0; name one");
        return;
    }
    const ls_definition *tree = ls_defined(in->compiler, LS_PACK_tree, ls_as_name(name, ""));
    row_of(in, row)->label = ls_intern(in->compiler, tree->name);
    for (int i = 0; i < in->depth; i++) {
        if (in->above[i] == tree->node) {
            ls_fault(name, "subtree '%.80s' leads back to itself; break the cycle", tree->name);
            return;
        }
    }
    build(in, tree->node);
}

static bool has_room(builder *in, const ls_node *node)
{
    int32_t rows = in->compiler->pack.count[LS_PACK_tree_node];
    if (in->too_large)
        return false;
    if (in->depth == LS_MAX_TREE_DEPTH)
        ls_fault(node, "nested deeper than the limit of %d; flatten the tree", LS_MAX_TREE_DEPTH);
    else if (rows - in->first == LS_MAX_TREE_NODES)
        ls_fault(
            in->above[0],
            "this tree has more nodes than the limit of %d, counting its subtrees; simplify it",
            LS_MAX_TREE_NODES);
    else if (rows > MOST_NODES_IN_ALL ||
             in->compiler->pack.count[LS_PACK_operand] > 4 * MOST_NODES_IN_ALL)
        ls_fault(in->depth ? in->above[0] : node,
                 "all the trees together pass the limit of %d nodes; remove some",
                 MOST_NODES_IN_ALL);
    else
        return true;
    in->too_large = true;
    return false;
}

static void build(builder *in, const ls_node *node)
{
    if (!has_room(in, node))
        return;
    ls_object from = ls_object_of(node);
    int32_t kind = read_kind(&from);
    const ls_node *children = ls_get(&from, "children");
    uint32_t count = children ? ls_as_array(children, LS_MAX_TREE_NODES) : 0;
    bool is_listed = !children || (children->kind == LS_NODE_ARRAY && count == children->count);
    ls_tree_node_def def = {.kind = LS_MAX(kind, 0), .memory = in->words};
    def.label = ls_as_interned(in->compiler, ls_get(&from, "name"), "");
    ls_get(&from, "weight");
    if (kind >= 0) {
        if (is_listed)
            check_children(in, node, kind, count);
        read_settings(in, &from, (int32_t)count, &def);
    }
    in->words += ls_tree_shapes[def.kind].words;
    int32_t row = LS_APPEND(in->compiler, tree_node, &def);

    in->above[in->depth++] = node;
    if (kind == LS_TREE_SUBTREE)
        build_subtree(in, &from, row);
    for (uint32_t i = 0; children && i < count; i++)
        build(in, &children->items[i]);
    in->depth--;
    const ls_node *weights = kind == LS_TREE_RANDOM_SELECTOR ? ls_get(&from, "weights") : NULL;
    if (kind == LS_TREE_RANDOM_SELECTOR && count > 0 && !in->too_large)
        weigh_children(in, weights, children, row);
    row_of(in, row)->size = in->compiler->pack.count[LS_PACK_tree_node] - row;
    if (kind >= 0)
        ls_object_done(&from);
}

ls_tree_def ls_compile_tree(ls_compiler *compiler, const char *name, const ls_node *root,
                            ls_tree_purpose purpose)
{
    builder in = {compiler, purpose, compiler->pack.count[LS_PACK_tree_node]};
    build(&in, root);
    ls_span nodes = ls_span_since(compiler, LS_PACK_tree_node, in.first);
    int32_t flags = (nodes.count + 31) / 32;
    for (int32_t i = 0; i < nodes.count; i++) {
        ls_tree_node_def *node = row_of(&in, nodes.first + i);
        node->flag_word = i / 32;
        node->flag = UINT32_C(1) << i % 32;
        node->memory += flags;
    }
    return (ls_tree_def){ls_intern(compiler, name), nodes, flags + in.words};
}

void ls_compile_trees(ls_compiler *compiler)
{
    LS_EACH_DEFINITION(compiler, tree, definition) {
        compiler->pack.tree[definition->row] =
            ls_compile_tree(compiler, definition->name, definition->node, LS_TO_PLAY);
    }
}

ls_span ls_compile_actions(ls_compiler *compiler, const ls_node *list)
{
    builder in = {compiler, LS_TO_PLAY, compiler->pack.count[LS_PACK_tree_node]};
    for (uint32_t i = 0, count = ls_as_array(list, MOST_ACTIONS); i < count; i++) {
        ls_object from = ls_object_of(&list->items[i]);
        ls_tree_node_def def = {.kind = LS_TREE_ACTION, .size = 1};
        ls_as_choice(ls_get(&from, "type"), "action", 0);
        read_leaf(&in, &from, &def);
        ls_object_done(&from);
        LS_APPEND(compiler, tree_node, &def);
    }
    return ls_span_since(compiler, LS_PACK_tree_node, in.first);
}
