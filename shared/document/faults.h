/* Everything that is wrong with some files, gathered so that one run reports it all. */
#pragma once

#include "base/bytes.h"

/* Of each severity, so that no flood of warnings hides an error. More are counted but not kept. */
enum { LS_MAX_FAULTS = 100000 };

typedef enum ls_severity { LS_ERROR, LS_WARNING } ls_severity;

typedef struct ls_fault_line {
    char *path;
    uint32_t line; /* from 1; 0 for the file as a whole */
    ls_severity severity;
    char *text;
    size_t order;
    char *cause; /* for one that is blamed on overrides, the fault in what they change; or NULL */
    unsigned layer; /* of those overrides */
} ls_fault_line;

/* Zeroed, it is empty. */
typedef struct ls_faults {
    ls_fault_line *at;
    size_t count, capacity;
    size_t errors, warnings;
    const struct ls_node *overrides; /* see ls_blame */
    unsigned layer;
} ls_faults;

/* The text gives the cause and the way out: "radius is 900; use 0 to 100". */
LS_PRINTF(5)
void ls_faults_add(ls_faults *faults, ls_severity severity, const char *path, uint32_t line,
                   const char *format, ...);

/* Adds a fault that was found at `path` and `line`, at the place of the overrides that caused it.
 */
void ls_faults_add_blamed(ls_faults *faults, ls_severity severity, const ls_fault_line *overrides,
                          const ls_fault_line *found);

/* Sorts them by place and drops the repeats, as when a template is read once for each use. */
void ls_faults_sort(ls_faults *faults);

/* Sorts them, and appends one plain line for each: `file:line: [warning: ]text`. */
void ls_faults_print(ls_faults *faults, ls_buffer *out);

/* The same, to stderr. */
void ls_faults_complain(ls_faults *faults);

void ls_faults_free(ls_faults *faults);
