/* The pack: all content, compiled into strings and tables of 32-bit fields. Once open it never
 * changes, and matches share it. Row 0 of every table is all zeros and means "none", so a REF can
 * always be followed: `pack->move[creature->move].damage`.
 *
 *     "LSPK", version, string count, strings, then each table's row count and rows
 *
 * Counts are varints, strings are blobs, and words are zigzag varints. The known names and the
 * zero rows are left out.
 *
 * A pack's version is the rules that its content plays by. Version 1 lacks the tables and the
 * fields that rules 2 added. */
#pragma once

#include "base/bytes.h"
#include "builtin/sim/state/tables.h"

enum { LS_PACK_VERSION = 2, LS_MAX_PACK_ROWS = 4000000, LS_MAX_NAME_BYTES = 4096 };

typedef struct ls_pack {
    union {
        void *rows[LS_PACK_TABLE_COUNT];
        struct {
#define LS_POINTER(name, FIELDS) ls_##name##_def *(name);
            LS_PACK_TABLES(LS_POINTER)
#undef LS_POINTER
        };
    };
    int32_t count[LS_PACK_TABLE_COUNT]; /* with row 0 */
    uint32_t version;

    ls_buffer strings; /* each with its terminator */
    uint32_t *string_at;
    int32_t name_count;
    ls_name added_names[LS_ADDED_NAME_COUNT]; /* found when it is read */

    /* Worked out from the tables by ls_on_open. */
    struct ls_wall_grid *wall_grids; /* one a world */
    int32_t tree_pages;              /* what the largest tree of any brain needs */
    int32_t keys_in[LS_KEY_SCOPE_COUNT];
    bool has_temporary_keys;
    int32_t most_completed; /* quests, that the content can complete for one player */
} ls_pack;

extern const ls_layout ls_pack_layouts[LS_PACK_TABLE_COUNT];
extern const char *const ls_known_names[LS_KNOWN_NAMES];

#define LS_ADDED_NAME(sim, word) ((sim)->pack->added_names[LS_ADDED_##word])

/* Loops `row` over a span of a table, or over all of it but row 0. */
#define LS_EACH_IN(pack, table, span, row)                             \
    for (const ls_##table##_def *(row) = (pack)->table + (span).first, \
                                *row##_end = (row) + (span).count;     \
         (row) < row##_end; (row)++)
#define LS_EACH_DEF(pack, table, row) \
    LS_EACH_IN(pack, table, ((ls_span){1, (pack)->count[LS_PACK_##table] - 1}), row)

static inline const char *ls_text(const ls_pack *pack, ls_name name)
{
    return (const char *)pack->strings.data + pack->string_at[name];
}

static inline bool ls_pack_has(const ls_pack *pack, ls_pack_table table, int32_t row)
{
    return row > 0 && row < pack->count[table];
}

/* Shorter names come first, which puts ids in the order of their numbers. */
int ls_name_order(const char *a, const char *b);
/* In a table whose first field is its name. */
const char *ls_row_name(const ls_pack *pack, ls_pack_table table, int32_t row);

/* These give 0 for what is not there. */

/* In a table whose first field is its name. It reads every row. */
int32_t ls_pack_named(const ls_pack *pack, ls_pack_table table, const char *name);
/* The same among `rows`, which are in the order that `compare` gives their names. */
int32_t ls_pack_sorted(const ls_pack *pack, ls_pack_table table, ls_span rows, const char *name,
                       int (*compare)(const char *a, const char *b));
/* In a table that is sorted by its first field, an id. */
int32_t ls_pack_numbered(const ls_pack *pack, ls_pack_table table, int32_t id);

/* Its `version`, or the oldest that has all that its tables use if that is newer. */
uint32_t ls_pack_version(const ls_pack *pack);

void ls_pack_write(const ls_pack *pack, ls_buffer *out);

/* Fills a zeroed pack, checking every field against its declaration. Free it in either case. */
bool ls_pack_read(ls_pack *pack, ls_bytes bytes, ls_error *error);
void ls_pack_free(ls_pack *pack);

/* Checks one field, which starts at `words`, by any check but that for a player. */
bool ls_field_allows(const ls_field_spec *spec, const int32_t *words, const ls_pack *pack);
