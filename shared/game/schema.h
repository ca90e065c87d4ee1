/* Reads snapshots by their game's schema. Nothing is loaded, so any bytes are safe here. */
#pragma once

#include "base/bytes.h"

enum { LS_MAX_DIFFERENCES = 16 };

typedef struct ls_difference {
    /* `creature[3].health`; `creature[3]` for a row that one side lacks; `byte[40]` and `size`
     * where there is no schema, or the bytes do not follow it. */
    char name[96];
    /* A decimal number; for a row, "present" or "absent". */
    char server[16];
    char client[16];
} ls_difference;

typedef struct ls_differences {
    uint32_t count; /* the first ones, in the snapshot's order; 0 only if the bytes are equal */
    uint32_t total;
    ls_difference at[LS_MAX_DIFFERENCES];
} ls_differences;

void ls_snapshot_compare(const ls_game *game, ls_bytes server, ls_bytes client,
                         ls_differences *differences);

/* `creature[3].health server 40 client 9999; ...; and 7 more`, on one line. */
void ls_differences_print(ls_buffer *out, const ls_differences *differences);
/* An array of {name, server, client}, in which numbers are JSON numbers. */
void ls_differences_json(ls_buffer *out, const char *key, const ls_differences *differences);

/* One `name value` line for each value. */
void ls_snapshot_print(ls_buffer *out, const ls_game *game, ls_bytes snapshot);
/* An object with a member for each table: an object if it has one row, else an array, whose rows
 * have a `slot` if it is sparse. With no schema that fits, only `bytes`, as hex. */
void ls_snapshot_json(ls_buffer *out, const char *key, const ls_game *game, ls_bytes snapshot);
