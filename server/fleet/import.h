/* Copies a lone daemon's data folder into a fleet's database. */
#pragma once

#include "store/folder.h"
#include "store/sql.h"

/* Of what was new to the database. */
typedef struct ls_imported {
    size_t saves, results, answers, replays, reports, matches;
    bool has_other_keys; /* the fleet had keys already, and keeps them */
} ls_imported;

/* It blocks. It copies all or nothing, changes none of what it copies, and may be repeated. A save
 * that the fleet has with other bytes fails it. */
bool ls_import(const ls_folder *folder, ls_sql *fleet, ls_imported *imported, ls_error *error);
