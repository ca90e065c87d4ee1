#include "either.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/test.h"

static char place[4096]; /* each test is a process */

bool ls_either_is_postgres(void)
{
    return getenv("LOCKSTEP_TEST_DATABASE_URL") != NULL;
}

static void make_schema(const char *url)
{
    ls_error error;
    ls_sql *sql = ls_sql_open_postgres(url, &error);
    ck_assert_msg(sql, "%s", error.text);
    snprintf(place, sizeof place, "CREATE SCHEMA test%d", getpid());
    LS_SQL(sql, place);
    ck_assert_msg(ls_sql_finish(sql, &error), "%s", error.text);
    ls_sql_close(sql);
    snprintf(place, sizeof place, "%s?options=-csearch_path%%3Dtest%d", url, getpid());
}

ls_sql *ls_either_try(ls_error *error)
{
    const char *url = getenv("LOCKSTEP_TEST_DATABASE_URL");
    if (!place[0] && url)
        make_schema(url);
    else if (!place[0])
        snprintf(place, sizeof place, "%s/db", ls_test_folder());
    return url ? ls_sql_open_postgres(place, error) : ls_sql_open_sqlite(place, error);
}

ls_sql *ls_either_open(void)
{
    ls_error error;
    ls_sql *sql = ls_either_try(&error);
    ck_assert_msg(sql, "%s", error.text);
    return sql;
}

int64_t ls_either_run(const char *statement)
{
    ls_error error;
    ls_sql *sql = ls_either_open();
    ls_rows rows = LS_SQL(sql, statement);
    int64_t first = rows.count > 0 && rows.columns > 0 ? rows.values->integer : 0;
    ck_assert_msg(ls_sql_finish(sql, &error), "%s", error.text);
    ls_sql_close(sql);
    return first;
}
