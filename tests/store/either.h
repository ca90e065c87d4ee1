/* The database of a test that runs on both: an SQLite file, or, under postgres_test.sh, a schema of
 * the test's own in PostgreSQL. */
#pragma once

#include "store/sql.h"

/* One more connection to it; or NULL, and why. */
ls_sql *ls_either_try(ls_error *error);
ls_sql *ls_either_open(void);
/* Runs a statement on a connection of its own, and gives the first value that it selects, or 0. */
int64_t ls_either_run(const char *statement);
bool ls_either_is_postgres(void);
