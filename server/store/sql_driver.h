/* What sql.c and schema.c need of sqlite.c and postgres.c. */
#pragma once

#include "store/sql.h"

typedef struct ls_sql_driver {
    /* Each gives its cause to `ls_sql_fail`. */
    void (*run)(ls_sql *sql, const char *statement, const ls_sql_value *parameters, ls_rows *rows);
    void (*close)(ls_sql *sql);
    const char *begin;
    /* Waits for any other migration, and gives the schema's format: 0 for an empty database. */
    int64_t (*lock_format)(ls_sql *sql);
    void (*set_format)(ls_sql *sql, int format);
    /* The statements of format 1 that are its own, and then NULL. */
    const char *const *first_schema;
} ls_sql_driver;

/* The first member of the driver's own struct. */
struct ls_sql {
    const ls_sql_driver *driver;
    uint32_t patience_ms;
    const int64_t *clock_ms;
    bool in_transaction;
    ls_error error;
    void **kept; /* what the rows point to */
    size_t kept_count, kept_capacity;
};

/* Takes over memory, which is freed with the rows. */
void *ls_sql_keep(ls_sql *sql, void *memory);
/* A value with its own copy of the bytes. */
ls_sql_value ls_sql_copy(ls_sql *sql, int64_t integer, const void *data, size_t size);

/* schema.c */
/* Fails the work if it is from a newer release. */
int64_t ls_schema_format(ls_sql *sql, const char *name);
/* `name` is what to call the database in an error. */
bool ls_schema_migrate(ls_sql *sql, const char *name, ls_error *error);
