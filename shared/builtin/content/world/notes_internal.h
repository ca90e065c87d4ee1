/* What reading and editing the notes share. */
#pragma once

#include "builtin/content/compiler.h"

typedef struct ls_note {
    ls_vec at;
    const char *text, *layer; /* the second may be "" */
} ls_note;

ls_note ls_note_of(const ls_node *node);

/* Every notes file of some folders, read and checked. It must not move. */
typedef struct ls_notes {
    ls_faults faults;
    ls_compiler compiler;
    ls_definitions lists; /* each a world's array in one file, in the order of the folders */
} ls_notes;

void ls_notes_open(ls_notes *notes, const ls_words *folders);
void ls_notes_close(ls_notes *notes);
/* The lists that count for that world. Free their `at`. */
ls_definitions ls_notes_on(const ls_notes *notes, const char *world);

/* False if there is an error among the faults; gives the first. */
bool ls_notes_are_sound(const ls_faults *faults, ls_error *error);
