/* Which column a header means, whatever its spaces, letter case and language. */
#pragma once

#include "builtin/content/table/table.h"

enum { LS_NO_COLUMN = -1 };

typedef struct ls_columns {
    const ls_column *at;
    size_t count;
    struct ls_column_name *names; /* every name of every column, folded and sorted */
    size_t name_count;
} ls_columns;

ls_columns ls_columns_of(const ls_column *columns, size_t count);
void ls_columns_free(ls_columns *columns);

/* An index of `at`, or LS_NO_COLUMN. */
int ls_columns_find(const ls_columns *columns, const char *header);
/* The name that an unknown header most likely meant, or NULL. */
const char *ls_columns_nearest(const ls_columns *columns, const char *header);

/* True of a type as a row of types gives it: int, INT型, uint32, string?, 整数 ... */
bool ls_is_type_name(const char *text);
/* True of what people call a table's first column: ItemID, 编号, 动作名 ... */
bool ls_is_id_caption(const char *text);
