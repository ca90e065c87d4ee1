/* What the files that write journals share. Unless it says otherwise, it is all the loop's. */
#pragma once

#include "store/journals.h"
#include "store/wal.h"
#include "store/work_queue.h"

typedef enum ls_journal_state {
    LS_JOURNAL_RECORDING,   /* the loop writes */
    LS_JOURNAL_LOGGED,      /* the same, but the write-ahead log stands in for now */
    LS_JOURNAL_HANDED_OVER, /* the pool writes, for as long as one large append takes */
    LS_JOURNAL_BEHIND,      /* the pool writes, since the disk is in trouble */
    LS_JOURNAL_ABANDONED,   /* the same, but appends are dropped */
} ls_journal_state;

struct ls_journal_file {
    ls_journals *journals;
    char room[32];
    ls_digest content;
    ls_journal_state state;
    int descriptor; /* -1 until it can be opened */
    bool dirty;     /* written since the last sync */
    bool named;     /* its name has been synced */
    ls_buffer behind;
    uint64_t logged_from; /* the file's size, while it is LS_JOURNAL_LOGGED */
    size_t allowance;     /* the bytes of a large append, which the bound on `behind` leaves out */

    struct ls_queued_snapshot *snapshots, *last_snapshot; /* oldest first */
    bool had_snapshot, dropped_snapshot;
    struct ls_compaction *compaction; /* or NULL */
    uint64_t compacted_size;          /* of the file, when that was last tried */

    bool ending;  /* it takes no more, and closes after its snapshots and its compaction */
    bool closing; /* with the next sync */
    bool discard;
    ls_buffer end;
    ls_journal_closed *closed;
    void *context;
};

struct ls_journals {
    const ls_folder *folder;
    ls_content_store *contents;
    ls_journals_settings settings;
    bool closing;
    ls_journal_file **files;
    size_t file_count, file_capacity;
    uint64_t errors;

    uv_timer_t timer;
    ls_work_queue sync_queue;
    ls_job sync_job;
    struct ls_file_sync *syncs; /* the pool's while that job runs */
    size_t sync_count, sync_capacity;
    size_t behind_bytes, allowance;
    uint64_t slowness_ns, slowness_at_ns;

    ls_wal wal;
    size_t logged_files; /* since the last checkpoint */
    bool wal_failed;     /* the same */

    ls_work_queue compression_queue, compaction_queue;
    uv_idle_t snapshot_writer; /* active while there may be compressed ones to append */
    size_t snapshot_bytes;     /* of all that are queued */
};

/* journals.c */
/* Puts `records` in front of all else that waits for the pool. */
void ls_journal_file_take_back(ls_journal_file *file, ls_bytes records, const char *cause);
/* Has the loop write all that is behind, and what follows. */
void ls_journal_file_catch_up(ls_journal_file *file);
/* Call it after each use of the disk on the loop. */
void ls_journals_count_time(ls_journals *journals, uint64_t started_ns);
/* Call it whenever something that a file's snapshots or its closing wait for is over. */
void ls_journal_file_continue(ls_journal_file *file);

/* journal_grouping.c */
/* Gives the journals all that the log has, and empties it. */
void ls_journals_checkpoint(ls_journals *journals);

/* journal_snapshots.c */
void ls_journals_write_snapshots(ls_journals *journals);

/* journal_compaction.c */
/* Starts one if the file has grown enough. No snapshot may be half appended. */
void ls_compaction_consider(ls_journal_file *file);
/* Tells it what has just been written to the journal. */
void ls_compaction_follow(struct ls_compaction *compaction, ls_bytes written);
