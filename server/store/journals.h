/* The journals of running rooms, as files.
 *
 * An append is one write to the page cache, on the loop, so what it takes outlives the process. A
 * worker syncs the files about once a second. When a write fails, or writes turn slow, a journal
 * falls behind: appends wait in memory, the room is unrecorded, and that worker keeps trying. If it
 * catches up, nothing is lost; past a bound, the journal keeps only what it had. */
#pragma once

#include <uv.h>

#include "store/folder.h"

#define LS_MAX_JOURNAL_BYTES ((size_t)2 << 30)

ls_file_name ls_journal_file_name(const ls_folder *folder, const char *room);

typedef struct ls_journals ls_journals;
typedef struct ls_journal_file ls_journal_file;

typedef struct ls_journals_settings {
    uint64_t sync_every_ms;
    /* The disk is slow once writes that each took longer than `slow_write_ns` add up to
     * `slow_budget_ns`. That sum leaks away at a tenth of real time. */
    uint64_t slow_write_ns, slow_budget_ns;
    size_t max_behind_bytes; /* for all journals together */
} ls_journals_settings;

ls_journals_settings ls_journals_defaults(void);

/* `folder` must outlive them. */
ls_journals *ls_journals_open(uv_loop_t *loop, const ls_folder *folder,
                              const ls_journals_settings *settings);
/* Syncs and closes the files that are open, which stay to be resumed. The loop must run on. */
void ls_journals_close(ls_journals *journals);

/* Failed writes and syncs, and the times that the disk turned slow. */
uint64_t ls_journals_errors(const ls_journals *journals);

/* Starts the room's journal, or goes on with the one that it has. */
ls_journal_file *ls_journal_file_open(ls_journals *journals, const char *room);
/* False once the journal is past the bound, and takes no more. */
bool ls_journal_file_append(ls_journal_file *file, ls_bytes records);
/* Whether all that was appended is in the file. */
bool ls_journal_file_is_recorded(const ls_journal_file *file);

/* `unwritten` is the rest of the journal, after what the file holds, and is the callee's to free.
 */
typedef void ls_journal_closed(void *context, ls_buffer unwritten);

/* Ends the use of `file`. `closed` comes from the loop, soon, once no worker uses it either. */
void ls_journal_file_close(ls_journal_file *file, ls_journal_closed *closed, void *context);
