/* Designers' notes: labelled points in notes.json and notes/ANY.json, keyed by world. They are no
 * part of the pack, so editing them changes no hash. */
#pragma once

#include "base/options.h"

/* Appends the notes on that world from all the folders, as one array of {"x", "y", "text"} with
 * any "layer". It blocks. If a file has faults it appends nothing, and gives the first. */
bool ls_content_notes(const ls_words *folders, const char *world, ls_buffer *json, ls_error *error);
