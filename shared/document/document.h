/* A file that people wrote, as a tree in which every value knows its place. JSON and tables both
 * become documents; values.h takes checked values out of them. */
#pragma once

#include "document/faults.h"

enum {
    LS_MAX_FILE_BYTES = 128 << 20,
    LS_MAX_FILE_VALUES = 8000000,
    LS_MAX_NESTING = 200, /* of JSON arrays and objects */
};

typedef enum ls_node_kind {
    LS_NODE_NULL,
    LS_NODE_BOOL,
    LS_NODE_NUMBER,
    LS_NODE_STRING,
    LS_NODE_CELL, /* a table's text, which is whatever it is asked to be: a number, a yes ... */
    LS_NODE_ARRAY,
    LS_NODE_OBJECT,
} ls_node_kind;

typedef struct ls_document ls_document;

typedef struct ls_node {
    const ls_document *document;
    const char *key;  /* its name in its object; an array's items share the array's; never NULL */
    const char *text; /* UTF-8; a number or a boolean as it was written; "" for the other kinds */
    const struct ls_node *items; /* of an array or an object, in the file's order */
    uint32_t count;
    uint32_t line;
    uint32_t column; /* of a spreadsheet's cell, or the row of a JSON table's, from 1; else 0 */
    ls_node_kind kind;
} ls_node;

/* A table's column that the file calls by another name than its key. */
typedef struct ls_column_caption {
    const char *key, *written;
} ls_column_caption;

struct ls_document {
    ls_node root;
    const char *path;
    ls_faults *faults;   /* where its nodes' faults go; outlives the document */
    bool decimal_commas; /* 1,5 is the usual way to write a number here, so 1.500 is unclear */
    bool json_table;     /* its rows may share a line, so faults give their numbers */
    bool foreign;        /* it may be meant for another program, so an unknown key is a warning */
    ls_column_caption *captions;
    size_t caption_count;
    const char *sheet;         /* its name, if it is one of several that make a table */
    bool lesser;               /* another of those sheets has more columns than all the rest */
    struct ls_document *whole; /* that such a sheet is part of, and whose memory it uses */
    struct ls_document_block *memory;
};

/* Reads a JSON file, decoded by ls_decode_file. After a fault in its syntax, gives NULL. A key that
 * is repeated in an object is a fault too. */
ls_document *ls_document_read(const char *path, ls_faults *faults);
/* The same from a file's bytes, where `path` is only a name. */
ls_document *ls_document_parse_file(const char *path, ls_bytes bytes, ls_faults *faults);
/* The same for JSON that a program sent, which must be UTF-8, with or without a BOM. */
ls_document *ls_document_parse(const char *path, ls_bytes bytes, ls_faults *faults);
void ls_document_free(ls_document *document);

/* Reports a fault at a node's place. */
LS_PRINTF(2) void ls_fault(const ls_node *node, const char *format, ...);
LS_PRINTF(2) void ls_warn(const ls_node *node, const char *format, ...);

/* `over` laid on `base`: objects merge key by key, at any depth; any other value replaces, and so
 * a null makes its key absent. Every node keeps its place. Either may be NULL. The result lasts as
 * long as both documents do. */
const ls_node *ls_merge(const ls_node *base, const ls_node *over);

/* For reading what ls_merge gave. Until the next call, a fault at a node that is not one of
 * `overrides` is reported at them, since they broke what was sound; NULL ends that. It is dropped
 * if the same fault is found without them, or with overrides of a lower `layer`, from 1. */
void ls_blame(ls_faults *faults, const ls_node *overrides, unsigned layer);

/* For making documents of other formats. */

ls_document *ls_document_new(const char *path, ls_faults *faults);
/* A part of `whole` that has captions of its own, and whose faults name it. It goes with `whole`.
 */
ls_document *ls_document_sheet(ls_document *whole, const char *name);
/* Zeroed memory, and a terminated copy, that last as long as the document. */
void *ls_document_alloc(ls_document *document, size_t count, size_t item_size);
char *ls_document_text(ls_document *document, ls_bytes text);
/* Reads a whole file within the limit of size, or reports why not. */
bool ls_document_bytes(const char *path, ls_buffer *bytes, ls_faults *faults);
