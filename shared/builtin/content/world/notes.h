/* Designers' notes: labelled points in notes.json and notes/ANY.json, keyed by world. They are no
 * part of the pack, so editing them changes no hash. A world's notes are those of all the folders,
 * a copy counting once, and it need not be defined yet. These calls block. */
#pragma once

#include "base/options.h"

/* Appends the notes on that world, as one array of {"x", "y", "text"} with any "layer". If a file
 * has faults it appends nothing, and gives the first. */
bool ls_content_notes(const ls_words *folders, const char *world, ls_buffer *json, ls_error *error);

/* Appends an array of the names of the worlds that have notes. A name may come more than once. */
void ls_content_noted_worlds(const ls_words *folders, ls_buffer *json);

/* `edit` is JSON: {"world", "from", "to"}, where the last two are notes as a file has them. With no
 * "from" it adds a note, and with no "to" it removes one.
 *
 * It writes one notes file of the last folder, whole or not at all, and changes only that note's
 * text in it. An earlier folder's note is hidden from there instead. It fails if no note is like
 * "from" any more, or if a notes file has faults. */
bool ls_content_edit_note(const ls_words *folders, ls_bytes edit, ls_error *error);
