/* Group commit: with many rooms, their frames go to the write-ahead log together, and wait in
 * `behind` for a checkpoint, which gives each journal a second's worth in one write. */
#include <unistd.h>

#include "store/journals_internal.h"

enum {
    /* A checkpoint holds up the loop for a write of each. Further journals write for themselves. */
    MAX_LOGGED_FILES = 256,
    MAX_LOGGED_APPEND_BYTES = 4096,
    MAX_LOG_BYTES = 4 << 20,
};

static bool start_logging(ls_journal_file *file)
{
    ls_journals *journals = file->journals;
    if (file->state != LS_JOURNAL_RECORDING || file->compaction || file->ending ||
        journals->file_count < journals->settings.group_from ||
        journals->logged_files == MAX_LOGGED_FILES)
        return false;
    off_t size = lseek(file->descriptor, 0, SEEK_END);
    if (size <= 0) /* others look in a journal for its opening */
        return false;
    file->state = LS_JOURNAL_LOGGED;
    file->logged_from = (uint64_t)size;
    journals->logged_files++;
    return true;
}

bool ls_journal_file_add(ls_journal_file *file, ls_bytes records)
{
    ls_journals *journals = file->journals;
    bool fits = records.size <= MAX_LOGGED_APPEND_BYTES && !journals->wal_failed &&
                journals->wal.size + journals->wal.uncommitted.size < MAX_LOG_BYTES;
    if (!fits || (file->state != LS_JOURNAL_LOGGED && !start_logging(file)))
        return ls_journal_file_append(file, records);
    ls_wal_add(&journals->wal, file->room, file->logged_from + file->behind.size, records);
    ls_write(&file->behind, records.data, records.size);
    journals->behind_bytes += records.size;
    return true;
}

void ls_journals_commit(ls_journals *journals)
{
    if (journals->wal.uncommitted.size == 0)
        return;
    uint64_t started_ns = uv_hrtime();
    bool committed = ls_wal_commit(&journals->wal);
    ls_journals_count_time(journals, started_ns);
    if (committed)
        return;
    journals->errors++;
    ls_journals_checkpoint(journals);
    journals->wal_failed = true;
}

void ls_journals_checkpoint(ls_journals *journals)
{
    for (size_t i = 0; i < journals->file_count; i++)
        if (journals->files[i]->state == LS_JOURNAL_LOGGED)
            ls_journal_file_catch_up(journals->files[i]);
    journals->logged_files = 0;
    uint64_t started_ns = uv_hrtime();
    journals->wal_failed = !ls_wal_clear(&journals->wal);
    ls_journals_count_time(journals, started_ns);
}
