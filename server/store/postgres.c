/* Statements go through libpq's asynchronous calls, although this waits for each: the blocking ones
 * would wait for ever on a server that has stopped and whose kernel still acknowledges. */
#include <endian.h>
#include <errno.h>
#include <libpq-fe.h>
#include <poll.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

#include "base/memory.h"
#include "store/sql_driver.h"

enum {
    BYTEA_OID = 17,
    INT8_OID = 20,
    INT4_OID = 23,
    TEXT_OID = 25,
    BINARY = 1,
    /* After a failure to connect, the work that has piled up behind it fails without trying. */
    REST_NS = 250000000,
};

typedef struct connection {
    ls_sql sql;
    char *url;
    PGconn *handle;           /* NULL while there is none */
    int64_t told_patience_ms; /* to the server; -1 until it has its limits */
    uint64_t rested_ns;
    ls_error last_failure; /* to connect */
} connection;

/* libpq's messages go on with hints, in further lines. */
static void describe(ls_error *error, const char *message)
{
    ls_error_set(error, "PostgreSQL: %.*s", (int)strcspn(message, "\n"), message);
}

static void hang_up(connection *own, const char *cause)
{
    ls_error error;
    describe(&error, cause);
    ls_sql_fail(&own->sql, "%s", error.text);
    PQfinish(own->handle);
    own->handle = NULL;
}

/* False once it has hung up. */
static bool await(connection *own, short events)
{
    struct pollfd socket = {PQsocket(own->handle), events};
    int ready;
    do
        ready = poll(&socket, 1, own->sql.patience_ms ? (int)own->sql.patience_ms : -1);
    while (ready < 0 && errno == EINTR);
    if (ready <= 0)
        hang_up(own, "the server does not answer");
    else if (!PQconsumeInput(own->handle))
        hang_up(own, PQerrorMessage(own->handle));
    return own->handle != NULL;
}

static bool send_statement(connection *own, const char *statement, const ls_sql_value *parameters)
{
    static const Oid oids[] = {
        [LS_SQL_INTEGER] = INT8_OID, [LS_SQL_TEXT] = TEXT_OID, [LS_SQL_BLOB] = BYTEA_OID};
    Oid types[LS_SQL_MAX_PARAMETERS];
    uint64_t integers[LS_SQL_MAX_PARAMETERS];
    const char *values[LS_SQL_MAX_PARAMETERS];
    int sizes[LS_SQL_MAX_PARAMETERS], formats[LS_SQL_MAX_PARAMETERS], count = 0;
    for (; count < LS_SQL_MAX_PARAMETERS && parameters[count].type; count++) {
        ls_bytes bytes = parameters[count].bytes;
        integers[count] = htobe64((uint64_t)parameters[count].integer);
        if (parameters[count].type == LS_SQL_INTEGER)
            bytes = (ls_bytes){(const uint8_t *)&integers[count], sizeof integers[count]};
        types[count] = oids[parameters[count].type];
        values[count] = bytes.size > 0 ? (const char *)bytes.data : "";
        sizes[count] = (int)bytes.size;
        formats[count] = BINARY;
    }
    int unsent =
        PQsendQueryParams(own->handle, statement, count, types, values, sizes, formats, BINARY)
            ? PQflush(own->handle)
            : -1;
    for (; unsent == 1; unsent = PQflush(own->handle))
        if (!await(own, POLLIN | POLLOUT))
            return false;
    if (unsent < 0)
        hang_up(own, PQerrorMessage(own->handle));
    return unsent == 0;
}

static ls_sql_value take_value(ls_sql *sql, const PGresult *result, int row, int column)
{
    const uint8_t *data = (const uint8_t *)PQgetvalue(result, row, column);
    size_t size = (size_t)PQgetlength(result, row, column);
    if (PQftype(result, column) != INT8_OID && PQftype(result, column) != INT4_OID)
        return ls_sql_copy(sql, 0, data, size);
    uint64_t integer = size > 0 && data[0] >= 0x80 ? UINT64_MAX : 0;
    for (size_t i = 0; i < size; i++)
        integer = integer << 8 | data[i];
    return ls_sql_copy(sql, (int64_t)integer, NULL, 0);
}

static void take_result(ls_sql *sql, PGresult *result, ls_rows *rows)
{
    if (PQresultStatus(result) == PGRES_COMMAND_OK) {
        rows->count = strtoul(PQcmdTuples(result), NULL, 10);
        return;
    }
    if (PQresultStatus(result) != PGRES_TUPLES_OK) {
        ls_error error;
        describe(&error, PQresultErrorMessage(result));
        ls_sql_fail(sql, "%s", error.text);
        return;
    }
    *rows = (ls_rows){(size_t)PQntuples(result), (size_t)PQnfields(result)};
    ls_sql_value *value = ls_alloc(rows->count * rows->columns, sizeof *value);
    rows->values = ls_sql_keep(sql, value);
    for (int row = 0; row < PQntuples(result); row++)
        for (int column = 0; column < PQnfields(result); column++)
            *value++ = take_value(sql, result, row, column);
}

static void exchange(connection *own, const char *statement, const ls_sql_value *parameters,
                     ls_rows *rows)
{
    if (!send_statement(own, statement, parameters))
        return;
    for (;;) {
        while (PQisBusy(own->handle))
            if (!await(own, POLLIN))
                return;
        PGresult *result = PQgetResult(own->handle);
        if (!result)
            return;
        take_result(&own->sql, result, rows);
        PQclear(result);
    }
}

static void ignore_notice(void *context, const char *message)
{
    (void)context, (void)message;
}

/* In any other encoding, the result of a player whose name it lacks could never be stored. */
static bool takes_any_text(const PGconn *handle, ls_error *error)
{
    const char *encoding = PQparameterStatus(handle, "server_encoding");
    return !encoding || strcmp(encoding, "UTF8") == 0 || strcmp(encoding, "SQL_ASCII") == 0 ||
           LS_FAIL(error, "the database's encoding is %s; create it with ENCODING UTF8", encoding);
}

static PGconn *connect_to(const char *url, ls_error *error)
{
    /* What the URL says overrules what comes before it. After a failover the old address may lead
     * to a standby, which is not to be settled on. */
    const char *const keys[] = {"connect_timeout",      "fallback_application_name",
                                "target_session_attrs", "dbname",
                                "client_encoding",      NULL};
    const char *const values[] = {"3", "lockstep", "read-write", url, "UTF8", NULL};
    PGconn *handle = PQconnectdbParams(keys, values, true);
    if (PQstatus(handle) != CONNECTION_OK || PQsetnonblocking(handle, true) != 0)
        describe(error, PQerrorMessage(handle));
    else if (takes_any_text(handle, error))
        return handle;
    PQfinish(handle);
    return NULL;
}

static void connect_again(connection *own)
{
    if (uv_hrtime() >= own->rested_ns) {
        own->handle = connect_to(own->url, &own->last_failure);
        own->rested_ns = own->handle ? 0 : uv_hrtime() + REST_NS;
    }
    if (!own->handle) {
        ls_sql_fail(&own->sql, "%s", own->last_failure.text);
        return;
    }
    PQsetNoticeProcessor(own->handle, ignore_notice, NULL);
    own->told_patience_ms = -1;
}

/* A daemon that is lost within a transaction must not keep its locks past its lease. The timeout
 * covers one that is lost between statements. Only TCP notices one that has sent half a statement,
 * and by default after two hours.
 *
 * Nor does the server notice that we have hung up while it waits for a lock, so without a limit of
 * its own each retry would take up one more connection. */
static void set_limits(connection *own)
{
    exchange(own,
             "SELECT set_config('idle_in_transaction_session_timeout', '4s', false),"
             " set_config('tcp_keepalives_idle', '2', false),"
             " set_config('tcp_keepalives_interval', '1', false),"
             " set_config('tcp_keepalives_count', '3', false),"
             " set_config('lock_timeout', CAST($1 AS TEXT), false)",
             (const ls_sql_value[]){ls_sql_integer(own->sql.patience_ms), {0}}, &(ls_rows){0});
    if (!ls_sql_has_failed(&own->sql))
        own->told_patience_ms = own->sql.patience_ms;
}

/* An idle connection is sent nothing but the news of its end, as when the server restarts. */
static bool has_been_closed(const connection *own)
{
    return poll(&(struct pollfd){PQsocket(own->handle), POLLIN}, 1, 0) != 0 ||
           PQstatus(own->handle) != CONNECTION_OK;
}

static void run(ls_sql *sql, const char *statement, const ls_sql_value *parameters, ls_rows *rows)
{
    connection *own = (connection *)sql;
    if (own->handle && !sql->in_transaction && has_been_closed(own)) {
        PQfinish(own->handle);
        own->handle = NULL;
    }
    if (!own->handle && sql->in_transaction)
        ls_sql_fail(sql, "PostgreSQL: the connection was lost");
    else if (!own->handle)
        connect_again(own);
    if (own->handle && !sql->in_transaction && own->told_patience_ms != sql->patience_ms)
        set_limits(own);
    if (!ls_sql_has_failed(sql))
        exchange(own, statement, parameters, rows);
}

static void close_connection(ls_sql *sql)
{
    connection *own = (connection *)sql;
    PQfinish(own->handle);
    sodium_memzero(own->url, strlen(own->url));
    free(own->url);
}

static int64_t lock_format(ls_sql *sql)
{
    const int64_t key = 0x6c6f636b73746570; /* "lockstep" */
    LS_SQL(sql, "SELECT pg_advisory_xact_lock($1)", ls_sql_integer(key));
    LS_SQL(sql, "CREATE TABLE IF NOT EXISTS lockstep_format (format BIGINT NOT NULL)");
    ls_rows format = LS_SQL(sql, "SELECT format FROM lockstep_format");
    return format.count > 0 ? format.values->integer : 0;
}

static void set_format(ls_sql *sql, int format)
{
    LS_SQL(sql, "DELETE FROM lockstep_format");
    LS_SQL(sql, "INSERT INTO lockstep_format VALUES ($1)", ls_sql_integer(format));
}

static const char *const first_schema[] = {
    ("CREATE FUNCTION now_ms() RETURNS BIGINT STABLE LANGUAGE SQL"
     " AS 'SELECT CAST(extract(epoch FROM statement_timestamp()) * 1000 AS BIGINT)'"),
    "CREATE TABLE saves (name TEXT PRIMARY KEY, progress BYTEA NOT NULL, stored_s BIGINT NOT NULL)",
    ("CREATE TABLE results (seq BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,"
     " room TEXT NOT NULL UNIQUE, document TEXT NOT NULL, stored_s BIGINT NOT NULL,"
     " undelivered BIGINT NOT NULL)"),
    "CREATE TABLE answers (key TEXT PRIMARY KEY, answer BYTEA NOT NULL, stored_s BIGINT NOT NULL)",
    NULL,
};

static const ls_sql_driver driver = {
    run,         close_connection, "BEGIN ISOLATION LEVEL READ COMMITTED",
    lock_format, set_format,       first_schema,
};

/* libpq quotes what it cannot parse. And it takes the rest of a password that holds a bare @ or /,
 * or has no host after it, for a host or a port, which its errors then name. */
static bool is_sound_url(const char *url)
{
    const char *rest = strstr(url, "://");
    if (!rest || (strncmp(url, "postgresql://", 13) != 0 && strncmp(url, "postgres://", 11) != 0))
        return false;
    rest += strlen("://");
    const char *last_at = strrchr(rest, '@');
    PQconninfoOption *parsed = PQconninfoParse(url, NULL);
    bool sound = parsed && (!last_at || last_at == rest + strcspn(rest, "@/"));
    for (const PQconninfoOption *option = parsed; sound && option->keyword; option++)
        if (option->val && strcmp(option->keyword, "port") == 0)
            sound = !option->val[strspn(option->val, "0123456789,")];
    PQconninfoFree(parsed);
    return sound;
}

ls_sql *ls_sql_open_postgres(const char *url, ls_error *error)
{
    if (!is_sound_url(url)) {
        ls_error_set(error,
                     "it is not a URL like postgresql://USER:PASSWORD@HOST:PORT/DATABASE; in "
                     "the password, write @ as %%40, / as %%2F and %% as %%25");
        return NULL;
    }
    connection *own = ls_alloc(1, sizeof *own);
    *own = (connection){{&driver}, ls_strdup(url)};
    if (ls_schema_migrate(&own->sql, "the database", error))
        return &own->sql;
    ls_sql_close(&own->sql);
    return NULL;
}
