#include "store/database.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include "base/memory.h"
#include "store/work_queue.h"

enum { BUSY_LIMIT_MS = 5000 }; /* an operator's backup may hold the file for a while */

#define NOW "CAST(strftime('%s') AS INTEGER)"

/* The last lines set the format. A later release adds a script that goes on from there. */
static const char schema[] =
    "BEGIN;"
    "CREATE TABLE saves (name TEXT PRIMARY KEY, progress BLOB NOT NULL, stored_s INTEGER NOT NULL);"
    "CREATE TABLE results (seq INTEGER PRIMARY KEY AUTOINCREMENT, room TEXT NOT NULL UNIQUE,"
    "  document TEXT NOT NULL, stored_s INTEGER NOT NULL, undelivered INTEGER NOT NULL);"
    "CREATE INDEX outbox ON results (seq) WHERE undelivered;"
    "CREATE TABLE answers (key TEXT PRIMARY KEY, answer BLOB NOT NULL, stored_s INTEGER NOT NULL);"
    "CREATE INDEX answers_by_age ON answers (stored_s);"
    "PRAGMA user_version = 1;"
    "COMMIT;";

struct ls_database {
    sqlite3 *handle; /* the queue's, once open */
    ls_work_queue queue;
};

/* One statement. It may use ?1 for `seq`, ?2 for `key` and ?3 for `value`, and a row that it
 * selects replaces those three. */
typedef struct query {
    ls_job job;
    sqlite3 *handle;
    const char *sql;
    int64_t seq;
    char *key;
    ls_buffer value;
    bool found;
    ls_error error;
    ls_reply *reply;
    void *context;
} query;

static int read_format(sqlite3 *handle, int *format)
{
    sqlite3_stmt *statement;
    int status = sqlite3_prepare_v2(handle, "PRAGMA user_version", -1, &statement, NULL);
    if (status == SQLITE_OK && sqlite3_step(statement) == SQLITE_ROW)
        *format = sqlite3_column_int(statement, 0);
    return status == SQLITE_OK ? sqlite3_finalize(statement) : status;
}

static bool prepare_file(sqlite3 *handle, ls_error *error)
{
    /* SQLite opens a write-protected file with no complaint, and then fails each write. */
    if (sqlite3_db_readonly(handle, "main"))
        return LS_FAIL(error, "it is write-protected; let this user write to it");
    int format = 0;
    sqlite3_busy_timeout(handle, BUSY_LIMIT_MS);
    int status = read_format(handle, &format);
    if (format > LS_DATABASE_FORMAT)
        return LS_FAIL(error, "it has format %d, and this release reads format %d; run a newer one",
                       format, LS_DATABASE_FORMAT);
    if (status == SQLITE_OK)
        status = sqlite3_exec(handle, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL", NULL,
                              NULL, NULL);
    if (status == SQLITE_OK && format == 0)
        status = sqlite3_exec(handle, schema, NULL, NULL, NULL);
    return status == SQLITE_OK || LS_FAIL(error, "%s", sqlite3_errmsg(handle));
}

ls_database *ls_database_open(uv_loop_t *loop, const char *path, ls_error *error)
{
    /* Stored answers hold tickets, and SQLite would let everyone read a file that it made. */
    int made = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (made >= 0)
        close(made);

    ls_database *database = ls_alloc(1, sizeof *database);
    database->queue.loop = loop;
    if (sqlite3_open_v2(path, &database->handle, SQLITE_OPEN_READWRITE, NULL) != SQLITE_OK)
        ls_error_set(error, "%s", sqlite3_errmsg(database->handle));
    else if (prepare_file(database->handle, error))
        return database;
    ls_error_set(error, "%s: %s", path, error->text);
    ls_database_close(database);
    return NULL;
}

size_t ls_database_backlog(const ls_database *database)
{
    return database->queue.count;
}

void ls_database_close(ls_database *database)
{
    if (!database)
        return;
    sqlite3_close(database->handle);
    free(database);
}

static void take_row(query *asked, sqlite3_stmt *statement)
{
    const char *key = (const char *)sqlite3_column_text(statement, 1);
    const void *value = sqlite3_column_blob(statement, 2);
    ls_buffer copy = {0};
    ls_write(&copy, value, (size_t)sqlite3_column_bytes(statement, 2));
    ls_buffer_free(&asked->value);
    asked->value = copy;
    free(asked->key);
    asked->key = ls_strdup(key ? key : "");
    asked->seq = sqlite3_column_int64(statement, 0);
    asked->found = true;
}

static void run_query(ls_job *job)
{
    query *asked = (query *)job;
    sqlite3_stmt *statement = NULL;
    int status = sqlite3_prepare_v2(asked->handle, asked->sql, -1, &statement, NULL);
    if (status == SQLITE_OK) {
        const void *value = asked->value.size ? (const void *)asked->value.data : "";
        sqlite3_bind_int64(statement, 1, asked->seq);
        sqlite3_bind_text(statement, 2, asked->key, -1, SQLITE_STATIC);
        sqlite3_bind_blob64(statement, 3, value, asked->value.size, SQLITE_STATIC);
        status = sqlite3_step(statement);
    }
    if (status == SQLITE_ROW)
        take_row(asked, statement);
    else if (status != SQLITE_DONE)
        ls_error_set(&asked->error, "%s: %s", sqlite3_db_filename(asked->handle, "main"),
                     sqlite3_errmsg(asked->handle));
    sqlite3_finalize(statement);
}

static void reply_to_query(ls_job *job)
{
    query *asked = (query *)job;
    ls_row row = {
        .error = asked->error.text[0] ? asked->error.text : NULL,
        .found = asked->found,
        .seq = asked->seq,
        .key = asked->key,
        .value = asked->found ? ls_buffer_bytes(&asked->value) : (ls_bytes){0},
    };
    if (asked->reply)
        asked->reply(asked->context, &row);
    ls_buffer_free(&asked->value);
    free(asked->key);
    free(asked);
}

static void ask(ls_database *database, const char *sql, ls_row with, ls_reply *reply, void *context)
{
    query *asked = ls_alloc(1, sizeof *asked);
    *asked = (query){
        .job = {run_query, reply_to_query},
        .handle = database->handle,
        .sql = sql,
        .seq = with.seq,
        .key = ls_strdup(with.key ? with.key : ""),
        .reply = reply,
        .context = context,
    };
    ls_write(&asked->value, with.value.data, with.value.size);
    ls_work_queue_add(&database->queue, &asked->job);
}

void ls_database_get_save(ls_database *database, const char *name, ls_reply *reply, void *context)
{
    ask(database, "SELECT 0, name, progress FROM saves WHERE name = ?2", (ls_row){.key = name},
        reply, context);
}

void ls_database_put_save(ls_database *database, const char *name, ls_bytes progress,
                          ls_reply *reply, void *context)
{
    ask(database, "REPLACE INTO saves VALUES (?2, ?3, " NOW ")",
        (ls_row){.key = name, .value = progress}, reply, context);
}

void ls_database_put_result(ls_database *database, const char *room, ls_bytes document,
                            bool to_deliver, ls_reply *reply, void *context)
{
    ask(database, "INSERT OR IGNORE INTO results VALUES (NULL, ?2, CAST(?3 AS TEXT), " NOW ", ?1)",
        (ls_row){.seq = to_deliver, .key = room, .value = document}, reply, context);
}

void ls_database_get_result(ls_database *database, const char *room, ls_reply *reply, void *context)
{
    ask(database, "SELECT seq, room, document FROM results WHERE room = ?2", (ls_row){.key = room},
        reply, context);
}

void ls_database_next_undelivered(ls_database *database, int64_t after_seq, ls_reply *reply,
                                  void *context)
{
    ask(database,
        "SELECT seq, room, document FROM results WHERE undelivered AND seq > ?1 ORDER BY seq",
        (ls_row){.seq = after_seq}, reply, context);
}

void ls_database_mark_delivered(ls_database *database, int64_t seq)
{
    ask(database, "UPDATE results SET undelivered = 0 WHERE seq = ?1", (ls_row){.seq = seq}, NULL,
        NULL);
}

void ls_database_put_answer(ls_database *database, const char *key, ls_bytes answer,
                            ls_reply *reply, void *context)
{
    ask(database, "REPLACE INTO answers VALUES (?2, ?3, " NOW ")",
        (ls_row){.key = key, .value = answer}, reply, context);
    ask(database, "DELETE FROM answers WHERE stored_s < " NOW " - 86400", (ls_row){0}, NULL, NULL);
}

void ls_database_get_answer(ls_database *database, const char *key, ls_reply *reply, void *context)
{
    ask(database,
        "SELECT 0, key, answer FROM answers WHERE key = ?2 AND stored_s >= " NOW " - 86400",
        (ls_row){.key = key}, reply, context);
}
