/* Replaces a journal by a smaller one while its room goes on writing.
 *
 *   1. The pool writes the compacted copy of what the journal held at the start.
 *   2. The loop adds what has come since, and from now on writes each append to both.
 *   3. The pool syncs the copy, and gives it the journal's name.
 *   4. The loop lets go of the old file.
 *
 * So whenever the process ends, the file of that name has every frame. Snapshots wait meanwhile,
 * which keeps the loop's share small. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "log/log.h"
#include "replay/compaction.h"
#include "store/journals_internal.h"

typedef struct ls_compaction {
    ls_job job;
    ls_journal_file *file;
    uint64_t size; /* of the journal at the start, and then of its copy */
    ls_new_file copy;
    bool copied, replaced;
    ls_error error; /* empty if there was merely too little to gain */

    bool following;
    ls_buffer since; /* what has been written to the journal since the start */
    size_t followed; /* and how much of that to the copy */
} compaction;

static void count_bytes(void *total, const void *data, size_t size)
{
    (void)data;
    *(uint64_t *)total += size;
}

static void write_copy(compaction *c, const ls_recording *recording, ls_bytes journal)
{
    const ls_folder *folder = c->file->journals->folder;
    uint64_t size = 0;
    if (!ls_journal_compact(recording, journal, (ls_sink){count_bytes, &size}) ||
        size > c->size - c->size / 8)
        return;
    ls_new_file_open(&c->copy, folder, ls_journal_file_name(folder, c->file->room).text, 0600);
    ls_journal_compact(recording, journal, ls_new_file_sink(&c->copy));
    c->copied = true;
    c->size = size;
    ls_new_file_sync(&c->copy); /* now, so that the loop does not write to both for long */
}

static void copy_journal(ls_job *job)
{
    compaction *c = (compaction *)job;
    const ls_folder *folder = c->file->journals->folder;
    ls_file_name name = ls_journal_file_name(folder, c->file->room);
    ls_recording_file journal = {0};
    int descriptor = ls_folder_open_file(folder, name.text, O_RDONLY, 0);
    if (descriptor < 0 || !ls_file_view_open(&journal.file, descriptor, (ls_bytes){0})) {
        ls_error_set(&c->error, "%s: %s", name.text, strerror(errno));
    } else if (journal.file.bytes.size >= c->size) {
        ls_bytes start = {journal.file.bytes.data, (size_t)c->size};
        ls_error ignored;
        if (ls_recording_read(&journal.recording, start, &ignored))
            write_copy(c, &journal.recording, start);
    }
    ls_recording_file_close(&journal);
    if (descriptor >= 0)
        close(descriptor);
}

void ls_compaction_follow(compaction *c, ls_bytes written)
{
    ls_write(&c->since, written.data, written.size);
    if (c->following && c->followed < c->since.size)
        c->followed += ls_file_write(c->copy.descriptor, (ls_bytes){c->since.data + c->followed,
                                                                    c->since.size - c->followed});
}

static void replace_journal(ls_job *job)
{
    compaction *c = (compaction *)job;
    c->replaced = ls_new_file_commit(&c->copy, &c->error);
}

typedef struct closing {
    ls_job job;
    int descriptor;
} closing;

static void close_descriptor(ls_job *job)
{
    close(((closing *)job)->descriptor);
}

static void free_job(ls_job *job)
{
    free(job);
}

/* A sync may be using it, and closing a file with no name frees its blocks, which takes time. */
static void close_after_syncs(ls_journals *journals, int descriptor)
{
    closing *later = ls_alloc(1, sizeof *later);
    *later = (closing){{close_descriptor, free_job}, descriptor};
    ls_work_queue_add(&journals->sync_queue, &later->job);
}

static void finish(ls_job *job)
{
    compaction *c = (compaction *)job;
    ls_journal_file *file = c->file;
    file->compaction = NULL;
    file->compacted_size = c->size;
    file->dirty = true;
    if (c->replaced) {
        close_after_syncs(file->journals, file->descriptor);
        file->descriptor = c->copy.descriptor;
    } else if (c->copied && c->copy.descriptor >= 0) {
        close_after_syncs(file->journals, c->copy.descriptor);
    }
    if (c->replaced && c->followed < c->since.size)
        ls_journal_file_take_back(
            file, (ls_bytes){c->since.data + c->followed, c->since.size - c->followed},
            "a write to its compacted journal failed");
    if (c->error.text[0]) {
        file->journals->errors++;
        ls_json_string(ls_log_fields(), "room", file->room);
        ls_log(LS_LOG_WARNING, "compaction_failed", "room %s keeps its journal as it is: %s",
               file->room, c->error.text);
    }
    ls_buffer_free(&c->since);
    free(c);
    ls_journal_file_continue(file);
}

static void on_copied(ls_job *job)
{
    compaction *c = (compaction *)job;
    if (!c->copied) {
        finish(job);
        return;
    }
    c->following = !c->copy.cause;
    ls_compaction_follow(c, (ls_bytes){0});
    if (c->following && c->followed < c->since.size)
        c->copy.cause = errno;
    c->job = (ls_job){replace_journal, finish};
    ls_work_queue_add(&c->file->journals->compaction_queue, &c->job);
}

/* Each is tried at half as much again as the last left, so their cost follows what is appended. */
void ls_compaction_consider(ls_journal_file *file)
{
    bool soon_removed = file->closed || file->discard;
    if (file->state != LS_JOURNAL_RECORDING || soon_removed)
        return;
    off_t size = lseek(file->descriptor, 0, SEEK_END);
    uint64_t growth = LS_MAX(file->compacted_size / 2, file->journals->settings.compact_bytes);
    if (size < 0 || (uint64_t)size < file->compacted_size + growth)
        return;
    ls_journals_checkpoint(file->journals); /* the log's offsets will mean nothing in the copy */
    file->compaction = ls_alloc(1, sizeof(compaction));
    *file->compaction = (compaction){{copy_journal, on_copied}, file, (uint64_t)size};
    ls_work_queue_add(&file->journals->compaction_queue, &file->compaction->job);
}
