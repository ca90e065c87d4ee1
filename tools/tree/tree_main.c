/* `lockstep tree trace` and `lockstep tree show`. */
#include <stdio.h>
#include <string.h>

#include "base/json.h"
#include "base/memory.h"
#include "builtin/content/brain/brains.h"
#include "builtin/content/brain/trees.h"
#include "builtin/sim/brain/tree.h"
#include "shipped.h"
#include "subcommand.h"

typedef struct settings {
    ls_words content;
    const char *tree;
    bool json;
    uint32_t ticks;
    uint64_t seed;
} settings;

/* `show` has all but the first two. */
static const ls_option options[] = {
    {"ticks", "N", LS_OPTION_NUMBER, offsetof(settings, ticks), "10",
     "How many to run, at 30 a second", 0, LS_MAX_FRAMES},
    {"seed", "S", LS_OPTION_U64, offsetof(settings, seed), "1", "For random selectors"},
    {"tree", "NAME", LS_OPTION_TEXT, offsetof(settings, tree), NULL,
     "Which of the file's trees; by default trace takes the first and show all"},
    {"content", "DIR", LS_OPTION_LIST, offsetof(settings, content), "builtin",
     "A folder of content with subtrees; builtin is the shipped one"},
    {"json", NULL, LS_OPTION_SWITCH, offsetof(settings, json), NULL,
     "Print JSON, as trace always does"},
    {0},
};

typedef struct tracer {
    ls_tree_run run;
    const ls_pack *pack;
    ls_buffer ticked, halted;
} tracer;

static void note_step(ls_tree_run *run, const ls_tree_node_def *node, ls_tree_step step)
{
    tracer *trace = LS_OWNER(run, tracer, run);
    if (node->kind != LS_TREE_LEAF || step == LS_TREE_FINISHED)
        return;
    char place[16];
    snprintf(place, sizeof place, "#%d", (int)(node - run->root));
    ls_json_string(step == LS_TREE_HALTED ? &trace->halted : &trace->ticked, NULL,
                   node->label ? ls_text(trace->pack, node->label) : place);
}

static void trace(const ls_pack *pack, const ls_tree_def *tree, const settings *given)
{
    ls_random random = ls_random_seeded(given->seed);
    tracer trace = {
        .run = {pack->tree_node + tree->nodes.first, pack->operand,
                .memory = ls_alloc((size_t)tree->words, sizeof(uint32_t)), .random = &random,
                .watch = note_step},
        .pack = pack,
    };
    for (; trace.run.frame < given->ticks; trace.run.frame++) {
        ls_buffer_clear(&trace.ticked);
        ls_buffer_clear(&trace.halted);
        ls_json_array(&trace.ticked, NULL);
        ls_json_array(&trace.halted, NULL);
        char status = LS_TICK_LETTERS[ls_tree_tick(&trace.run)];
        printf("{\"status\":\"%c\",\"ticked\":%s],\"halted\":%s]}\n", status,
               ls_buffer_text(&trace.ticked), ls_buffer_text(&trace.halted));
    }
    free(trace.run.memory);
    ls_buffer_free(&trace.ticked);
    ls_buffer_free(&trace.halted);
}

static bool looks_like_a_number(const ls_node *node)
{
    int64_t ignored;
    const char *point = strchr(node->text, '.');
    char whole[16];
    ls_text_copy(whole, LS_MIN(strcspn(node->text, ".") + 1, sizeof whole), node->text);
    const char *digits = whole + (*whole == '-');
    return ls_parse_integer(whole, INT32_MIN, INT32_MAX, &ignored) && *digits != '+' &&
           (*digits != '0' || !digits[1]) &&
           (!point || (point[1] && !point[1 + strspn(point + 1, "0123456789")]));
}

static void write_json(ls_buffer *out, const char *key, const ls_node *node)
{
    if (node->kind == LS_NODE_OBJECT || node->kind == LS_NODE_ARRAY) {
        bool object = node->kind == LS_NODE_OBJECT;
        (object ? ls_json_object : ls_json_array)(out, key);
        for (uint32_t i = 0; i < node->count; i++)
            write_json(out, object ? node->items[i].key : NULL, &node->items[i]);
        (object ? ls_json_end_object : ls_json_end_array)(out);
    } else if (node->kind == LS_NODE_STRING ||
               (node->kind == LS_NODE_CELL && !looks_like_a_number(node))) {
        ls_json_string(out, key, node->text);
    } else {
        ls_json_raw(out, key, ls_bytes_of_text(node->text));
    }
}

static void write_outline(ls_buffer *out, const ls_node *node, int depth)
{
    const ls_node *leaf = ls_member(node, "class"), *children = ls_member(node, "children");
    ls_print(out, "%*s%s%s", 2 * depth, "", ls_member(node, "type")->text, leaf ? " " : "");
    ls_print_plain(out, ls_bytes_of_text(leaf ? leaf->text : ""), false);
    LS_EACH_MEMBER(member, node) {
        if (member == leaf || member == children || member->kind == LS_NODE_NULL ||
            strcmp(member->key, "type") == 0 || strcmp(member->key, "$schema") == 0)
            continue;
        ls_buffer value = {0};
        write_json(&value, NULL, member);
        ls_print(out, " ");
        ls_print_plain(out, ls_bytes_of_text(member->key), false);
        ls_print(out, "=%s", ls_buffer_text(&value));
        ls_buffer_free(&value);
    }
    ls_print(out, "\n");
    LS_EACH_ITEM(child, children) {
        write_outline(out, child, depth + 1);
    }
}

/* As JSON, each line is a file that holds that tree in our own form. */
static void show(const ls_node *tree, bool json)
{
    ls_buffer out = {0};
    if (json) {
        ls_json_object(&out, NULL);
        write_json(&out, tree->key, tree);
        ls_print(&out, "}\n");
    } else {
        ls_print_plain(&out, ls_bytes_of_text(tree->key), false);
        ls_print(&out, ":\n");
        write_outline(&out, tree, 1);
    }
    fputs(ls_buffer_text(&out), stdout);
    ls_buffer_free(&out);
}

/* Narrows the file's trees to those that were asked for. */
static ls_node choose(const ls_node *trees, const char *name, bool only_one)
{
    ls_node chosen = *trees;
    ls_nearest nearest = {.wanted = name};
    if (name) {
        chosen.items = ls_member(trees, name);
        chosen.count = chosen.items != NULL;
    }
    for (uint32_t i = 0; name && i < trees->count; i++)
        ls_nearest_offer(&nearest, trees->items[i].key);
    if (name && chosen.count == 0)
        ls_fault_unknown(trees, "tree", &nearest);
    else if (chosen.count == 0 && trees->document->faults->errors == 0)
        ls_fault(trees, "this file holds no tree; write one, as {\"type\": ...}");
    chosen.count = only_one ? LS_MIN(chosen.count, 1) : chosen.count;
    return chosen;
}

static bool run_file(const char *path, const settings *given, ls_tree_purpose purpose)
{
    ls_faults faults = {0};
    ls_compiler compiler;
    ls_compiler_open(&compiler, &given->content, &faults);
    for (; (size_t)compiler.folder < given->content.count; compiler.folder++)
        ls_define_brains(&compiler);
    const ls_node *trees = ls_define_trees_in(&compiler, path);
    ls_number_definitions(&compiler);

    ls_node chosen = trees ? choose(trees, given->tree, purpose == LS_TO_TRACE) : (ls_node){0};
    ls_tree_def tree = {0};
    for (uint32_t i = 0; i < chosen.count; i++)
        tree = ls_compile_tree(&compiler, chosen.items[i].key, &chosen.items[i], purpose);
    ls_faults_complain(&faults);
    bool sound = faults.errors == 0;
    for (uint32_t i = 0; i < chosen.count && sound; i++) {
        if (purpose == LS_TO_TRACE)
            trace(&compiler.pack, &tree, given);
        else
            show(&chosen.items[i], given->json);
    }
    ls_compiler_close(&compiler);
    ls_faults_free(&faults);
    return sound;
}

static int run(const ls_usage *usage, ls_tree_purpose purpose, int argc, char **argv)
{
    settings given = {0};
    ls_words files = {0};
    int status = LS_EXIT_OK;
    if (ls_options_parse(usage, argc, argv, &given, &files, &status)) {
        ls_shipped_resolve_content(&given.content);
        status = run_file(files.at[0], &given, purpose) ? LS_EXIT_OK : LS_EXIT_FAILED;
    }
    ls_options_free(options, &given);
    ls_words_free(&files);
    return status;
}

static int trace_main(int argc, char **argv)
{
    static const ls_usage usage = {"lockstep tree trace [OPTION]... FILE",
                                   "Runs a tree with scripted leaves, and prints a line of JSON "
                                   "for each tick. A condition or\n"
                                   "an action follows its \"script\", and succeeds if it has none.",
                                   options, 1, 1};
    return run(&usage, LS_TO_TRACE, argc, argv);
}

static int show_main(int argc, char **argv)
{
    static const ls_usage usage = {
        "lockstep tree show [OPTION]... FILE",
        "Prints a file's trees as they are understood, whichever editor wrote them.", options + 2,
        1, 1};
    return run(&usage, LS_TO_SHOW, argc, argv);
}

int ls_tree_main(int argc, char **argv)
{
    static const ls_subcommand commands[] = {
        {"trace", "Run a tree with scripted leaves", trace_main},
        {"show", "Print a tree as it is understood", show_main},
    };
    return ls_subcommand_run("lockstep tree", commands, LS_COUNT(commands), argc, argv);
}
