/* In place of postgres.c, where there is no libpq. */
#include "store/sql.h"

ls_sql *ls_sql_open_postgres(const char *url, ls_error *error)
{
    (void)url;
    ls_error_set(error, "this program was built without libpq; install that, and build it again");
    return NULL;
}
