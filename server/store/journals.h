/* The journals of running rooms, as files.
 *
 * An append is one write to the page cache, on the loop, so what it takes outlives the process.
 * Many rooms share that write, through wal.h. A mapped file would need none, but would turn a
 * failing disk into SIGBUS. The thread pool syncs the files about once a second. It also writes a
 * large append, compresses the snapshots, and compacts a journal that has grown
 * (replay/compaction.h).
 *
 * When a write fails, or writes turn slow, a journal falls behind: appends wait in memory, the room
 * is unrecorded, and the pool keeps trying. If it catches up, nothing is lost; past a bound, the
 * journal keeps only what it had. */
#pragma once

#include <uv.h>

#include "store/content_store.h"
#include "store/stored_journal.h"

typedef struct ls_journals ls_journals;
typedef struct ls_journal_file ls_journal_file;

typedef struct ls_journals_settings {
    uint64_t sync_every_ms;
    /* The disk is slow once writes that each took longer than `slow_write_ns` add up to
     * `slow_budget_ns`. That sum leaks away at a tenth of real time. */
    uint64_t slow_write_ns, slow_budget_ns;
    size_t max_behind_bytes;   /* for all journals together */
    size_t max_snapshot_bytes; /* that wait, for them all; but each may always have one waiting */
    uint64_t compact_bytes;    /* the least that a journal grows by between compactions */
    size_t group_from;         /* how many journals it takes for the log to pay */
} ls_journals_settings;

ls_journals_settings ls_journals_defaults(void);

/* `folder` and `contents` must outlive them. */
ls_journals *ls_journals_open(uv_loop_t *loop, const ls_folder *folder, ls_content_store *contents,
                              const ls_journals_settings *settings);
/* Syncs and closes the files that are open, which stay to be resumed. The loop must run on. */
void ls_journals_close(ls_journals *journals);

/* Failed writes and syncs, dropped lasting snapshots, and the times that the disk turned slow. */
uint64_t ls_journals_errors(const ls_journals *journals);

/* Starts the room's journal, or goes on with the one that it has. It holds `content` in the
 * content store until `closed` has returned. */
ls_journal_file *ls_journal_file_open(ls_journals *journals, const char *room,
                                      const ls_digest *content);
/* False once the journal is past the bound, and takes no more. */
bool ls_journal_file_append(ls_journal_file *file, ls_bytes records);
/* The same, but they may need `ls_journals_commit` to outlive the process, and may take until the
 * next sync to reach the file. */
bool ls_journal_file_add(ls_journal_file *file, ls_bytes records);
void ls_journals_commit(ls_journals *journals);
/* Copies the state at a frame that has been appended. It reaches the file soon, after the earlier
 * snapshots. If too many wait it is dropped, and for a lasting one that is logged. */
void ls_journal_file_snapshot(ls_journal_file *file, uint32_t frame, ls_bytes state, bool lasting);
/* False while it is behind. */
bool ls_journal_file_is_recorded(const ls_journal_file *file);
/* Whether the file has every record that was appended, but for snapshots. */
bool ls_journal_file_is_written(const ls_journal_file *file);

/* `unwritten` is the rest of the journal, after what the file holds, and is the callee's to free.
 */
typedef void ls_journal_closed(void *context, ls_buffer unwritten);

/* Ends the use of `file`. `end`, its last records, is copied, and appended after the snapshots that
 * wait. `closed` comes from the loop, soon, once the pool has done with the file too. */
void ls_journal_file_close(ls_journal_file *file, ls_bytes end, ls_journal_closed *closed,
                           void *context);
/* Ends the use of `file`, and removes it: for a room that never came to be. */
void ls_journal_file_discard(ls_journal_file *file);
