/* What a lone daemon keeps as files and a fleet keeps in its database: keys, replays, content and
 * the reports of desyncs. A file has the name that it has in a data folder. These calls are parts
 * of the caller's work on an ls_sql. */
#pragma once

#include "base/hash.h"
#include "store/sql.h"

/* No value is larger, so that no statement takes long. */
enum { LS_PIECE_BYTES = 1 << 20 };

typedef struct ls_shared_name {
    char text[96];
} ls_shared_name;

ls_shared_name ls_shared_replay_name(const char *room);
ls_shared_name ls_shared_journal_name(const char *room);
ls_shared_name ls_shared_content_name(const ls_digest *digest);

/* The first seed to be offered under a name stands, and replaces `seed`. */
void ls_shared_key(ls_sql *sql, const char *name, uint8_t seed[32]);

/* Within a transaction. A file never changes, so one that is there already stays. */
void ls_shared_file_put(ls_sql *sql, const char *name, ls_bytes bytes);
/* Whether it is there. If so, it is now good for hours, even if nothing names it. */
bool ls_shared_file_keep(ls_sql *sql, const char *name);
/* False if there is none. It forgets the rows that the caller has read. */
bool ls_shared_file_get(ls_sql *sql, const char *name, ls_sink out);

void ls_shared_desync_add(ls_sql *sql, const char *room, ls_bytes report);
/* Appends a line for each of the room's, the oldest first. */
void ls_shared_desyncs_get(ls_sql *sql, const char *room, ls_buffer *lines);

/* Removes the content that no room has named for a day; and, unless `max_age_s` is 0, the replays
 * and reports that are older than that. */
void ls_shared_files_prune(ls_sql *sql, int64_t max_age_s);
