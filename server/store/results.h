/* The table of signed results, and finding them. These calls are parts of the caller's work on an
 * ls_sql. */
#pragma once

#include "store/sql.h"

/* A room's first result stands, and this is false for any other. `stored_s` is 0 for now. */
bool ls_results_add(ls_sql *sql, const char *room, ls_bytes document, bool to_deliver,
                    int64_t stored_s);
/* For results from before there was an index. */
void ls_results_index_all(ls_sql *sql);

enum { LS_MAX_RESULTS_A_PAGE = 200 };

/* A place among the results, which are in order of their end and then of their storing. */
typedef struct ls_result_cursor {
    int64_t ended_s, seq;
} ls_result_cursor;

/* An empty text matches any. */
typedef struct ls_result_query {
    char player[33], world[64], ending[16];
    int64_t since_s;         /* the earliest end */
    ls_result_cursor before; /* only those that are older */
    uint32_t limit;
} ls_result_query;

/* Adds two members to an open object. `results` has what each signed, the newest first; one from
 * before results had times is given them. `next` is the cursor for the next page, or null. */
void ls_results_find(ls_sql *sql, const ls_result_query *query, ls_buffer *json);
bool ls_result_cursor_parse(const char *text, ls_result_cursor *cursor);
