/* Dialogues. Each is a branch or a list of them, and a branch has lines and perhaps choices. */
#include <string.h>

#include "builtin/content/parts.h"
#include "builtin/content/story.h"
#include "builtin/content/world/level.h"

enum { MOST_BRANCHES = 64, MOST_CHOICES = 32 };

int32_t ls_as_dialogue(ls_compiler *compiler, const ls_node *node, int32_t *conversation)
{
    const char *name = ls_as_id(node, "0");
    if (name[strspn(name, "-.0123456789")]) {
        *conversation = ls_as_ref(compiler, node, LS_PACK_dialogue);
        return 0;
    }
    const ls_definition *defined = ls_defined(compiler, LS_PACK_dialogue, name);
    int32_t number = ls_as_int(node, 0, INT32_MAX, 0);
    *conversation = defined && number ? defined->row : 0;
    return number;
}

static ls_name read_text(ls_compiler *compiler, const ls_node *node)
{
    if (node && node->kind == LS_NODE_STRING && !*node->text)
        ls_fault(node, "this text is empty; write what is said, or drop it");
    return ls_as_wording(compiler, node, "");
}

/* A text alone is said by whom the dialogue is with. */
static void read_line(ls_compiler *compiler, const ls_node *node)
{
    ls_line_def def = {0};
    if (node->kind == LS_NODE_OBJECT) {
        ls_object from = ls_object_of(node);
        def.speaker = ls_as_wording(compiler, ls_get(&from, "speaker"), "");
        def.text = read_text(compiler, ls_require(&from, "text"));
        ls_object_done(&from);
    } else {
        def.text = read_text(compiler, node);
    }
    LS_APPEND(compiler, line, &def);
}

static void read_choice(const ls_scope *scope, const ls_node *node)
{
    ls_compiler *compiler = scope->compiler;
    ls_object from = ls_object_of(node);
    ls_choice_def def = {.text = read_text(compiler, ls_require(&from, "text"))};
    def.conditions = ls_read_conditions(scope, ls_get(&from, "if"));
    def.event = ls_as_interned(compiler, ls_get(&from, "send"), "");
    def.next = ls_as_ref(compiler, ls_get(&from, "next"), LS_PACK_dialogue);
    ls_object_done(&from);
    LS_EACH_IN(&compiler->pack, condition, def.conditions, condition) {
        if (condition->kind == LS_CONDITION_chance)
            ls_fault(node,
                     "a choice is tested for as long as it is shown; move 'chance' to a branch");
    }
    LS_APPEND(compiler, choice, &def);
}

static ls_span read_choices(const ls_scope *scope, const ls_node *choices)
{
    ls_compiler *compiler = scope->compiler;
    int32_t first = ls_rows_of(compiler, LS_PACK_choice), always = 0;
    LS_EACH_OF(choice, choices, ls_as_array(choices, MOST_CHOICES)) {
        read_choice(scope, choice);
        if (always == LS_MAX_CHOICES)
            ls_fault(
                choice,
                "at most %d choices are shown at once; move this to another dialogue, by 'next'",
                LS_MAX_CHOICES);
        always += !ls_member(choice, "if");
    }
    return ls_span_since(compiler, LS_PACK_choice, first);
}

static void read_branch(const ls_scope *scope, const ls_node *node)
{
    ls_compiler *compiler = scope->compiler;
    ls_object from = ls_object_of(node);
    ls_branch_def def = {.conditions = ls_read_conditions(scope, ls_get(&from, "if"))};
    const ls_node *lines = ls_require(&from, "lines");
    int32_t first = ls_rows_of(compiler, LS_PACK_line);
    LS_EACH_OF(line, lines, ls_as_array(lines, LS_MAX_LINES)) {
        read_line(compiler, line);
    }
    if (lines && lines->kind == LS_NODE_ARRAY && lines->count == 0)
        ls_fault(lines, "nothing is said here; give it a line");
    def.lines = ls_span_since(compiler, LS_PACK_line, first);
    def.choices = read_choices(scope, ls_get(&from, "choices"));
    ls_object_done(&from);
    LS_APPEND(compiler, branch, &def);
}

static void read_branches(const ls_scope *scope, const ls_node *list)
{
    LS_EACH_OF(branch, list, ls_as_array(list, MOST_BRANCHES)) {
        read_branch(scope, branch);
        if (branch > list->items && !ls_member(branch - 1, "if"))
            ls_warn(branch, "this branch is never spoken, since the one before it has no 'if'; put "
                            "that one last");
    }
}

void ls_compile_dialogues(ls_compiler *compiler)
{
    const ls_scope scope = {compiler};
    LS_EACH_DEFINITION(compiler, dialogue, definition) {
        int32_t first = ls_rows_of(compiler, LS_PACK_branch);
        if (definition->node->kind == LS_NODE_ARRAY)
            read_branches(&scope, definition->node);
        else
            read_branch(&scope, definition->node);
        compiler->pack.dialogue[definition->row] = (ls_dialogue_def){
            ls_intern(compiler, definition->name), ls_span_since(compiler, LS_PACK_branch, first)};
    }
}
