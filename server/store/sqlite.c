#include <fcntl.h>
#include <sqlite3.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "store/sql_driver.h"

enum { BUSY_LIMIT_MS = 5000 }; /* an operator's backup may hold the file for a while */

typedef struct connection {
    ls_sql sql;
    sqlite3 *handle;
} connection;

/* SQLite takes $1 for a name, and numbers the names as they come. */
static void bind(sqlite3_stmt *statement, const ls_sql_value *parameters)
{
    for (int i = 0; parameters[i].type; i++) {
        char name[16];
        snprintf(name, sizeof name, "$%d", i + 1);
        int at = sqlite3_bind_parameter_index(statement, name);
        ls_bytes bytes = parameters[i].bytes;
        const void *data = bytes.size > 0 ? (const void *)bytes.data : "";
        if (parameters[i].type == LS_SQL_INTEGER)
            sqlite3_bind_int64(statement, at, parameters[i].integer);
        else if (parameters[i].type == LS_SQL_TEXT)
            sqlite3_bind_text64(statement, at, data, bytes.size, SQLITE_STATIC, SQLITE_UTF8);
        else
            sqlite3_bind_blob64(statement, at, data, bytes.size, SQLITE_STATIC);
    }
}

static ls_sql_value take_value(ls_sql *sql, sqlite3_stmt *statement, int column)
{
    if (sqlite3_column_type(statement, column) == SQLITE_INTEGER)
        return ls_sql_copy(sql, sqlite3_column_int64(statement, column), NULL, 0);
    const void *data = sqlite3_column_blob(statement, column);
    return ls_sql_copy(sql, 0, data, (size_t)sqlite3_column_bytes(statement, column));
}

static int take_rows(ls_sql *sql, sqlite3_stmt *statement, ls_rows *rows)
{
    size_t capacity = 0;
    int status;
    rows->columns = (size_t)sqlite3_column_count(statement);
    for (; (status = sqlite3_step(statement)) == SQLITE_ROW; rows->count++) {
        size_t first = rows->count * rows->columns;
        rows->values =
            ls_grow(rows->values, &capacity, first + rows->columns, sizeof(ls_sql_value));
        for (size_t i = 0; i < rows->columns; i++)
            rows->values[first + i] = take_value(sql, statement, (int)i);
    }
    ls_sql_keep(sql, rows->values);
    if (rows->columns == 0)
        rows->count = (size_t)sqlite3_changes(sqlite3_db_handle(statement));
    return status;
}

static void run(ls_sql *sql, const char *text, const ls_sql_value *parameters, ls_rows *rows)
{
    sqlite3 *handle = ((connection *)sql)->handle;
    const char *locking = strstr(text, " FOR ");
    sqlite3_stmt *statement = NULL;
    int status =
        sqlite3_prepare_v2(handle, text, locking ? (int)(locking - text) : -1, &statement, NULL);
    if (status == SQLITE_OK) {
        bind(statement, parameters);
        status = take_rows(sql, statement, rows);
    }
    if (status != SQLITE_DONE)
        ls_sql_fail(sql, "%s: %s", sqlite3_db_filename(handle, "main"), sqlite3_errmsg(handle));
    sqlite3_finalize(statement);
}

static void close_file(ls_sql *sql)
{
    sqlite3_close(((connection *)sql)->handle);
}

static int64_t lock_format(ls_sql *sql)
{
    ls_rows format = LS_SQL(sql, "PRAGMA user_version");
    return format.count > 0 ? format.values->integer : 0;
}

/* A pragma takes no parameters. */
static void set_format(ls_sql *sql, int format)
{
    char statement[48];
    snprintf(statement, sizeof statement, "PRAGMA user_version = %d", format);
    LS_SQL(sql, statement);
}

static const char *const first_schema[] = {
    ("CREATE TABLE saves (name TEXT PRIMARY KEY, progress BLOB NOT NULL,"
     " stored_s INTEGER NOT NULL)"),
    ("CREATE TABLE results (seq INTEGER PRIMARY KEY AUTOINCREMENT, room TEXT NOT NULL UNIQUE,"
     " document TEXT NOT NULL, stored_s INTEGER NOT NULL, undelivered INTEGER NOT NULL)"),
    "CREATE TABLE answers (key TEXT PRIMARY KEY, answer BLOB NOT NULL, stored_s INTEGER NOT NULL)",
    NULL,
};

static const ls_sql_driver driver = {run,         close_file, "BEGIN IMMEDIATE",
                                     lock_format, set_format, first_schema};

static void now_ms(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count, (void)arguments;
    const ls_sql *sql = sqlite3_user_data(call);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    sqlite3_result_int64(call, sql->clock_ms ? *sql->clock_ms
                                             : (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000);
}

static ls_sql *open_file(const char *path, ls_error *error)
{
    connection *own = ls_alloc(1, sizeof *own);
    own->sql.driver = &driver;
    if (sqlite3_open_v2(path, &own->handle, SQLITE_OPEN_READWRITE, NULL) != SQLITE_OK) {
        ls_error_set(error, "%s: %s", path, sqlite3_errmsg(own->handle));
        ls_sql_close(&own->sql);
        return NULL;
    }
    sqlite3_busy_timeout(own->handle, BUSY_LIMIT_MS);
    sqlite3_create_function(own->handle, "now_ms", 0, SQLITE_UTF8, own, now_ms, NULL, NULL);
    return &own->sql;
}

static bool prepare_file(ls_sql *sql, const char *path, ls_error *error)
{
    /* SQLite opens a write-protected file with no complaint, and then fails each write. */
    if (sqlite3_db_readonly(((connection *)sql)->handle, "main"))
        return LS_FAIL(error, "%s: it is write-protected; let this user write to it", path);
    ls_schema_format(sql, path);
    LS_SQL(sql, "PRAGMA journal_mode = WAL");
    LS_SQL(sql, "PRAGMA synchronous = FULL");
    return ls_schema_migrate(sql, path, error);
}

ls_sql *ls_sql_open_sqlite(const char *path, ls_error *error)
{
    /* Stored answers hold tickets, and SQLite would let everyone read a file that it made. */
    int made = strcmp(path, LS_SQL_IN_MEMORY) == 0
                   ? -1
                   : open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (made >= 0)
        close(made);
    ls_sql *sql = open_file(path, error);
    if (!sql || prepare_file(sql, path, error))
        return sql;
    ls_sql_close(sql);
    return NULL;
}

ls_sql *ls_sql_read_sqlite(const char *path, ls_error *error)
{
    ls_sql *sql = open_file(path, error);
    if (sql)
        ls_schema_format(sql, path);
    if (!sql || ls_sql_finish(sql, error))
        return sql;
    ls_sql_close(sql);
    return NULL;
}
