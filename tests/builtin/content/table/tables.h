/* What the tests of table readers share. */
#pragma once

#include "document/values.h"

/* Reads a table of id, name, radius, vanishes and note. Gives its values, a row a line, then its
 * faults. The text is good until the next call. */
const char *ls_test_table(const char *path, ls_bytes bytes);
