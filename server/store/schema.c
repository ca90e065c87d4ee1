/* The tables, as the steps that lead from an empty database to today's format. A release adds a
 * step, and changes none. */
#include "store/results.h"
#include "store/sql_driver.h"

static const char *const format_2[] = {
    "DROP INDEX IF EXISTS outbox",
    "CREATE INDEX outbox ON results (seq) WHERE undelivered = 1",
    "CREATE INDEX IF NOT EXISTS answers_by_age ON answers (stored_s)",
    "ALTER TABLE results ADD poster TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE results ADD posting_until_ms BIGINT NOT NULL DEFAULT 0",

    /* results.h. A result has a row for each of its players, and one for the name ''. */
    ("CREATE TABLE result_index (player TEXT NOT NULL, world TEXT NOT NULL, ending TEXT NOT NULL,"
     " ended_s BIGINT NOT NULL, seq BIGINT NOT NULL)"),
    "CREATE INDEX results_by_time ON result_index (player, ended_s, seq)",
    "CREATE INDEX results_by_world ON result_index (player, world, ended_s, seq)",
    "CREATE INDEX results_by_ending ON result_index (player, ending, ended_s, seq)",
    "CREATE INDEX results_by_both ON result_index (player, world, ending, ended_s, seq)",

    /* The rest is only a fleet's. shared_files.h: */
    "CREATE TABLE keys (name TEXT PRIMARY KEY, seed BYTEA NOT NULL)",
    ("CREATE TABLE files (name TEXT NOT NULL, start BIGINT NOT NULL, bytes BYTEA NOT NULL,"
     " stored_s BIGINT NOT NULL, PRIMARY KEY (name, start))"),
    "CREATE INDEX replays_by_age ON files (stored_s) WHERE name LIKE 'replays/%'",
    "CREATE INDEX contents_by_age ON files (stored_s) WHERE name LIKE 'journal-content/%'",
    "CREATE TABLE desyncs (room TEXT NOT NULL, stored_ms BIGINT NOT NULL, report BYTEA NOT NULL)",
    "CREATE INDEX desyncs_by_room ON desyncs (room, stored_ms)",
    "CREATE INDEX desyncs_by_age ON desyncs (stored_ms)",

    /* leases.h */
    ("CREATE TABLE members (id TEXT PRIMARY KEY, address TEXT NOT NULL, websocket TEXT NOT NULL,"
     " version TEXT NOT NULL, builds BYTEA NOT NULL, accepting BIGINT NOT NULL,"
     " players BIGINT NOT NULL, free_seats BIGINT NOT NULL, renewed_ms BIGINT NOT NULL,"
     " steady_since_ms BIGINT NOT NULL)"),
    ("CREATE TABLE rooms (room TEXT PRIMARY KEY, holder TEXT NOT NULL, lease BIGINT NOT NULL,"
     " heir TEXT NOT NULL DEFAULT '', heir_is_ready BIGINT NOT NULL DEFAULT 0,"
     " order_key TEXT UNIQUE, save TEXT UNIQUE, build BYTEA NOT NULL, content TEXT NOT NULL,"
     " grace_ms BIGINT NOT NULL, seat_keys BYTEA NOT NULL)"),
    "CREATE INDEX rooms_by_holder ON rooms (holder)",
    "CREATE INDEX rooms_by_heir ON rooms (heir)",
    ("CREATE TABLE journals (room TEXT NOT NULL, size BIGINT NOT NULL, mark BIGINT NOT NULL,"
     " bytes BYTEA NOT NULL, PRIMARY KEY (room, size))"),
    NULL,
};

static void run_all(ls_sql *sql, const char *const *statements)
{
    while (*statements)
        LS_SQL(sql, *statements++);
}

int64_t ls_schema_format(ls_sql *sql, const char *name)
{
    int64_t format = sql->driver->lock_format(sql);
    if (format > LS_DATABASE_FORMAT)
        ls_sql_fail(sql,
                    "%s: it has format %lld, and this release reads format %d; run a newer one",
                    name, (long long)format, LS_DATABASE_FORMAT);
    return format;
}

bool ls_schema_migrate(ls_sql *sql, const char *name, ls_error *error)
{
    ls_sql_begin(sql);
    int64_t format = ls_schema_format(sql, name);
    if (format < 1)
        run_all(sql, sql->driver->first_schema);
    if (format < 2) {
        run_all(sql, format_2);
        ls_results_index_all(sql);
    }
    if (format < LS_DATABASE_FORMAT)
        sql->driver->set_format(sql, LS_DATABASE_FORMAT);
    return ls_sql_finish(sql, error);
}
