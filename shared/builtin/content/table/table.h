/* Designers' tables, from JSON, CSV or xlsx, as they really save them. */
#pragma once

#include "document/document.h"

enum { LS_MAX_TABLE_ROWS = 1000000, LS_MAX_TABLE_COLUMNS = 1024 };

typedef struct ls_column {
    const char *key;
    const char *headers; /* its other names, "初始待动作|初始待机动作", or NULL */
} ls_column;

/* `extension` begins with its dot. Letter case is ignored. */
bool ls_has_extension(const char *path, const char *extension);
/* True for the extensions that can be read: .json, .csv, .tsv, .xlsx and .xlsm, in any case. */
bool ls_is_table_file(const char *path);

/* Gives a document whose root is an array of rows, or NULL if no table could be made out. A row is
 * an object of its cells that are not empty, as LS_NODE_CELL under their columns' keys, whatever
 * the format and the headers were. Every row has the first of `columns`; one without it is
 * reported and left out. Unknown columns are warned of here, so rows need no ls_object_done.
 * `encoding` is that of a CSV or TSV file with no BOM, or NULL: see ls_decode_file. */
ls_document *ls_table_read(const char *path, const char *encoding, const ls_column *columns,
                           size_t column_count, ls_faults *faults);
/* The same from memory, where `path` is only a name, whose extension tells the format. */
ls_document *ls_table_parse(const char *path, ls_bytes bytes, const char *encoding,
                            const ls_column *columns, size_t column_count, ls_faults *faults);
