#include "builtin/content/world/notes.h"

#include <string.h>

#include "base/json.h"
#include "builtin/content/world/level.h"
#include "builtin/content/world/notes_internal.h"

ls_note ls_note_of(const ls_node *node)
{
    ls_object from = ls_object_of(node);
    ls_note note = {ls_as_vec(ls_require(&from, "at"))};
    note.text = ls_as_text(ls_require(&from, "text"), "");
    note.layer = ls_as_text(ls_get(&from, "layer"), "");
    note.hides = ls_as_bool(ls_get(&from, "hides"), false);
    ls_object_done(&from);
    return note;
}

const ls_node *ls_find_note(const ls_node *list, ls_note wanted)
{
    LS_EACH_ITEM(node, list) {
        ls_note note = ls_note_of(node);
        if (ls_within(note.at, wanted.at, 0) && strcmp(note.text, wanted.text) == 0 &&
            strcmp(note.layer, wanted.layer) == 0 && note.hides == wanted.hides)
            return node;
    }
    return NULL;
}

static bool is_in_a_later_folder(const ls_definitions *lists, const ls_definition *list,
                                 ls_note note)
{
    for (const ls_definition *later = list; later < lists->at + lists->count; later++)
        if (later->folder != list->folder && ls_find_note(later->node, note))
            return true;
    return false;
}

bool ls_note_is_hidden(const ls_definitions *lists, const ls_definition *list, ls_note note)
{
    return note.hides ||
           is_in_a_later_folder(lists, list, (ls_note){note.at, note.text, note.layer, true});
}

static void check_lists(const ls_definitions *lists)
{
    for (size_t i = 0; i < lists->count; i++) {
        LS_EACH_ITEM(node, lists->at[i].node) {
            ls_note_of(node);
        }
    }
}

/* Only a warning, since a level is planned in notes before anything else is written. */
static void warn_of_unknown_world(const ls_compiler *compiler, const ls_definition *list)
{
    ls_nearest nearest = {.wanted = list->name};
    LS_EACH_DEFINITION(compiler, world, world) {
        ls_nearest_offer(&nearest, world->name);
    }
    if (nearest.best)
        ls_warn(list->node, "these notes are for '%.80s', which is no world; did you mean '%s'?",
                list->name, nearest.best);
    else
        ls_warn(list->node, "these notes are for '%.80s', which is no world yet; define it",
                list->name);
}

void ls_check_notes(ls_compiler *compiler)
{
    const ls_definitions *lists = &compiler->levels->notes;
    check_lists(lists);
    for (const ls_definition *list = lists->at; list && list < lists->at + lists->count; list++)
        if (list->node->count > 0 && !ls_defined(compiler, LS_PACK_world, list->name))
            warn_of_unknown_world(compiler, list);
}

void ls_notes_open(ls_notes *notes, const ls_words *folders)
{
    *notes = (ls_notes){0};
    ls_compiler *compiler = &notes->compiler;
    ls_compiler_open(compiler, folders, &notes->faults);
    for (; (size_t)compiler->folder < folders->count; compiler->folder++)
        ls_list_members(compiler, "notes", &notes->lists);
    check_lists(&notes->lists);
}

void ls_notes_close(ls_notes *notes)
{
    ls_compiler_close(&notes->compiler);
    ls_faults_free(&notes->faults);
    free(notes->lists.at);
}

ls_definitions ls_notes_on(const ls_notes *notes, const char *world)
{
    ls_definitions found = {ls_alloc(notes->lists.count + 1, sizeof *found.at)};
    for (size_t i = 0; i < notes->lists.count; i++)
        if (strcmp(notes->lists.at[i].name, world) == 0)
            found.at[found.count++] = notes->lists.at[i];
    return found;
}

bool ls_notes_are_sound(const ls_faults *faults, ls_error *error)
{
    for (size_t i = 0; i < faults->count; i++)
        if (faults->at[i].severity == LS_ERROR)
            return LS_FAIL(error, "%s:%u: %s", faults->at[i].path, (unsigned)faults->at[i].line,
                           faults->at[i].text);
    return true;
}

static void write_note(ls_buffer *json, ls_note note)
{
    ls_json_object(json, NULL);
    ls_json_fixed(json, "x", note.at.x);
    ls_json_fixed(json, "y", note.at.y);
    ls_json_string(json, "text", note.text);
    if (note.layer[0])
        ls_json_string(json, "layer", note.layer);
    ls_json_end_object(json);
}

bool ls_content_notes(const ls_words *folders, const char *world, ls_buffer *json, ls_error *error)
{
    ls_notes notes;
    ls_notes_open(&notes, folders);
    bool sound = ls_notes_are_sound(&notes.faults, error);
    if (sound) {
        ls_definitions lists = ls_notes_on(&notes, world);
        ls_json_array(json, NULL);
        for (size_t i = 0; i < lists.count; i++) {
            LS_EACH_ITEM(node, lists.at[i].node) {
                ls_note note = ls_note_of(node);
                if (!ls_note_is_hidden(&lists, &lists.at[i], note) &&
                    !is_in_a_later_folder(&lists, &lists.at[i], note))
                    write_note(json, note);
            }
        }
        ls_json_end_array(json);
        free(lists.at);
    }
    ls_notes_close(&notes);
    return sound;
}

void ls_content_noted_worlds(const ls_words *folders, ls_buffer *json)
{
    ls_notes notes;
    ls_notes_open(&notes, folders);
    ls_json_array(json, NULL);
    for (size_t i = 0; i < notes.lists.count; i++)
        if (notes.lists.at[i].node->count > 0)
            ls_json_string(json, NULL, notes.lists.at[i].name);
    ls_json_end_array(json);
    ls_notes_close(&notes);
}
