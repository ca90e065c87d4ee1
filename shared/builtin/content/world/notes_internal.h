/* What reading and editing the notes share. */
#pragma once

#include "builtin/content/compiler.h"

typedef struct ls_note {
    ls_vec at;
    const char *text, *layer; /* the second may be "" */
    bool hides;               /* it is no note itself, and hides an earlier folder's like it */
} ls_note;

ls_note ls_note_of(const ls_node *node);
/* The first in the list that is the same in every way, or NULL. */
const ls_node *ls_find_note(const ls_node *list, ls_note wanted);

/* Every notes file of some folders, read and checked. It must not move. */
typedef struct ls_notes {
    ls_faults faults;
    ls_compiler compiler;
    ls_definitions lists; /* each a world's array in one file, in the order of the folders */
} ls_notes;

void ls_notes_open(ls_notes *notes, const ls_words *folders);
void ls_notes_close(ls_notes *notes);
/* The lists for that world. Free their `at`. */
ls_definitions ls_notes_on(const ls_notes *notes, const char *world);
/* For a note of `list`, which is one of those `lists`. */
bool ls_note_is_hidden(const ls_definitions *lists, const ls_definition *list, ls_note note);

/* False if there is an error among the faults; gives the first. */
bool ls_notes_are_sound(const ls_faults *faults, ls_error *error);
