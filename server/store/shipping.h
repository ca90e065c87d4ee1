/* A journal's copy in the database: a row for each piece that was shipped, with the journal's size
 * at the end of that piece. These calls are parts of the caller's work on an ls_sql.
 *
 * A file grows until it is compacted, which rewrites it. So each row has a *mark*, the hash of the
 * bytes just before that size. Whoever has the same bytes there has the same journal so far, and
 * anyone else starts again. Neither end remembers anything. */
#pragma once

#include "store/leases.h"

/* Of a copy; zero for none. */
typedef struct ls_shipped_end {
    int64_t size, mark;
} ls_shipped_end;

/* Within a transaction: makes the copy the same as the file, and gives the bytes that it took; or
 * -1, if the file cannot be read. */
int64_t ls_journal_ship(ls_sql *sql, const ls_member_disk *disk, const char *room,
                        ls_shipped_end end);

/* Makes `journal`, which is empty or was fetched before, the same as the copy. */
void ls_journal_fetch(ls_sql *sql, const char *room, ls_buffer *journal);
