#include <string.h>

#include "base/memory.h"
#include "store/sql_driver.h"

void *ls_sql_keep(ls_sql *sql, void *memory)
{
    sql->kept = ls_grow(sql->kept, &sql->kept_capacity, sql->kept_count + 1, sizeof(void *));
    return sql->kept[sql->kept_count++] = memory;
}

ls_sql_value ls_sql_copy(ls_sql *sql, int64_t integer, const void *data, size_t size)
{
    if (size == 0)
        return (ls_sql_value){.integer = integer, .bytes = ls_bytes_of_text("")};
    uint8_t *copy = ls_sql_keep(sql, ls_alloc(size + 1, 1));
    memcpy(copy, data, size);
    return (ls_sql_value){.integer = integer, .bytes = {copy, size}};
}

void ls_sql_forget_rows(ls_sql *sql)
{
    while (sql->kept_count > 0)
        free(sql->kept[--sql->kept_count]);
}

void ls_sql_close(ls_sql *sql)
{
    if (!sql)
        return;
    sql->driver->close(sql);
    ls_sql_forget_rows(sql);
    free(sql->kept);
    free(sql);
}

void ls_sql_set_patience(ls_sql *sql, uint32_t ms)
{
    sql->patience_ms = ms;
}

void ls_sql_set_clock(ls_sql *sql, const int64_t *now_ms)
{
    sql->clock_ms = now_ms;
}

bool ls_sql_has_failed(const ls_sql *sql)
{
    return sql->error.text[0] != '\0';
}

void ls_sql_fail(ls_sql *sql, const char *format, ...)
{
    if (ls_sql_has_failed(sql))
        return;
    ls_buffer text = {0};
    va_list args;
    va_start(args, format);
    ls_vprint(&text, format, args);
    va_end(args);
    ls_error_set(&sql->error, "%s", ls_buffer_text(&text));
    ls_buffer_free(&text);
}

ls_rows ls_sql_run(ls_sql *sql, const char *statement, const ls_sql_value *parameters)
{
    ls_rows rows = {0};
    if (!ls_sql_has_failed(sql))
        sql->driver->run(sql, statement, parameters, &rows);
    return ls_sql_has_failed(sql) ? (ls_rows){0} : rows;
}

void ls_sql_begin(ls_sql *sql)
{
    if (sql->in_transaction)
        return;
    LS_SQL(sql, sql->driver->begin);
    sql->in_transaction = !ls_sql_has_failed(sql);
}

/* Whether this fails tells nothing: a transaction whose connection is gone is undone too. */
void ls_sql_roll_back(ls_sql *sql)
{
    ls_error cause = sql->error;
    sql->error.text[0] = '\0';
    if (sql->in_transaction)
        LS_SQL(sql, "ROLLBACK");
    sql->in_transaction = false;
    sql->error = cause;
}

bool ls_sql_finish(ls_sql *sql, ls_error *error)
{
    if (sql->in_transaction)
        LS_SQL(sql, "COMMIT");
    bool failed = ls_sql_has_failed(sql);
    if (failed) {
        ls_sql_roll_back(sql);
        *error = sql->error;
    }
    sql->in_transaction = false;
    sql->error.text[0] = '\0';
    ls_sql_forget_rows(sql);
    return !failed;
}
