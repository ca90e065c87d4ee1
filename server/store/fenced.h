/* The writes that only a room's holder may make: its save, its reports and its result. These calls
 * are whole transactions, which the caller finishes. */
#pragma once

#include "store/sql.h"

enum { LS_MEMBER_ID_BYTES = 24 };

/* The number rises each time that the room changes hands. */
typedef struct ls_lease {
    char room[32];
    char holder[LS_MEMBER_ID_BYTES]; /* empty on a lone daemon, which no one can replace */
    int64_t number;
} ls_lease;

typedef struct ls_new_result {
    ls_lease lease;
    ls_bytes document;
    ls_bytes replay; /* kept with it in a fleet; may be empty */
    bool to_deliver;
} ls_new_result;

/* Each gives false, and writes nothing, if the lease is no longer the room's. */
bool ls_fenced_put_save(ls_sql *sql, const ls_lease *lease, const char *name, ls_bytes progress);
bool ls_fenced_put_report(ls_sql *sql, const ls_lease *lease, ls_bytes report);
/* A room's first result stands, and ends its lease. That one may be given again. */
bool ls_fenced_put_result(ls_sql *sql, const ls_new_result *result);
