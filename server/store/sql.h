/* A connection to SQLite or to PostgreSQL, which take the same statements. It blocks, and belongs
 * to one thread at a time.
 *
 * It remembers a failure, after which statements do nothing and give no rows. So a piece of work
 * runs straight through, and checks once:
 *
 *     ls_sql_begin(sql);
 *     if (LS_SQL(sql, "DELETE FROM rooms WHERE room = $1", ls_sql_text(room)).count > 0)
 *         ...
 *     return ls_sql_finish(sql, error);
 *
 * Two things are added to what both know. `now_ms()` is the database's clock. A locking clause,
 * such as FOR SHARE, goes last and is left out for SQLite, whose transactions never overlap. */
#pragma once

#include "base/bytes.h"

typedef struct ls_sql ls_sql;

typedef enum ls_sql_type { LS_SQL_INTEGER = 1, LS_SQL_TEXT, LS_SQL_BLOB } ls_sql_type;

/* In a row, NULL is 0 and no bytes, and all bytes are followed by a NUL. */
typedef struct ls_sql_value {
    ls_sql_type type;
    int64_t integer;
    ls_bytes bytes;
} ls_sql_value;

static inline ls_sql_value ls_sql_integer(int64_t integer)
{
    return (ls_sql_value){LS_SQL_INTEGER, integer};
}

static inline ls_sql_value ls_sql_blob(ls_bytes bytes)
{
    return (ls_sql_value){LS_SQL_BLOB, .bytes = bytes};
}

static inline ls_sql_value ls_sql_utf8(ls_bytes text)
{
    return (ls_sql_value){LS_SQL_TEXT, .bytes = text};
}

static inline ls_sql_value ls_sql_text(const char *text)
{
    return ls_sql_utf8(ls_bytes_of_text(text));
}

static inline const char *ls_sql_text_of(ls_sql_value value)
{
    return (const char *)value.bytes.data;
}

/* Good until the work is finished. */
typedef struct ls_rows {
    size_t count; /* that were selected; or changed, by a statement that gives none */
    size_t columns;
    ls_sql_value *values;
} ls_rows;

static inline const ls_sql_value *ls_rows_at(ls_rows rows, size_t row)
{
    return rows.values + row * rows.columns;
}

#define LS_SQL_IN_MEMORY ":memory:" /* as a path */

enum { LS_DATABASE_FORMAT = 2 };

/* Both bring the schema up to date. One from a newer release is refused untouched. */
ls_sql *ls_sql_open_sqlite(const char *path, ls_error *error);
/* For a file that is only to be read, and so stays in the format that it has. */
ls_sql *ls_sql_read_sqlite(const char *path, ls_error *error);
/* No error shows the URL's password. A lost connection is made again by the next statement. */
ls_sql *ls_sql_open_postgres(const char *url, ls_error *error);
/* Accepts NULL. */
void ls_sql_close(ls_sql *sql);

/* How long PostgreSQL may be silent before a statement fails; at first, for ever. */
void ls_sql_set_patience(ls_sql *sql, uint32_t ms);
/* Makes SQLite's `now_ms()` give what is there, for a test. */
void ls_sql_set_clock(ls_sql *sql, const int64_t *now_ms);

/* Makes one transaction of all that follows, unless one is open. Each statement sees what others
 * have committed by the time that it starts; one that waits for a row's lock tests that row again
 * when it has it. */
void ls_sql_begin(ls_sql *sql);

enum { LS_SQL_MAX_PARAMETERS = 12 };

/* `parameters` are $1 and on, and end with a zeroed one. */
ls_rows ls_sql_run(ls_sql *sql, const char *statement, const ls_sql_value *parameters);

#define LS_SQL(sql, ...) LS_SQL_ENDED(sql, __VA_ARGS__, {0})
#define LS_SQL_ENDED(sql, statement, ...) \
    ls_sql_run(sql, statement, (const ls_sql_value[]){__VA_ARGS__})

/* Fails the work for a cause of the caller's, unless it has failed already. */
LS_PRINTF(2) void ls_sql_fail(ls_sql *sql, const char *format, ...);
bool ls_sql_has_failed(const ls_sql *sql);
/* Frees all rows so far, for work that reads more than it should hold. */
void ls_sql_forget_rows(ls_sql *sql);
/* Undoes the transaction, as no failure. */
void ls_sql_roll_back(ls_sql *sql);
/* Commits, or after a failure rolls back. If a connection is lost, a commit may fail and yet have
 * been made. */
bool ls_sql_finish(ls_sql *sql, ls_error *error);
