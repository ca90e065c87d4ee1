/* Finds the trees in a file, and gives each in our own form, whichever editor wrote it. */
#pragma once

#include "document/document.h"

/* Gives an object of trees by name, which lasts as long as `document`. Its nodes keep their places
 * in the file. A file that holds a single tree names it after itself. */
const ls_node *ls_trees_in(ls_document *document);
