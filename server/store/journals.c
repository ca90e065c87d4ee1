#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "log/log.h"
#include "store/journals_internal.h"

enum { LEAK_DIVISOR = 10, LARGE_APPEND_BYTES = 256 << 10 };

/* What the pool is to do for a file. It is a copy, since the loop goes on using the file. */
typedef struct ls_file_sync {
    ls_journal_file *file;
    char room[32];
    int descriptor;
    ls_buffer behind;
    size_t written;
    bool name;    /* sync its name too */
    bool closing; /* and close it */
    bool discard; /* and remove it */
    int cause;    /* an errno, or 0 */
} file_sync;

static void start_sync(ls_journals *journals, bool all);

ls_journals_settings ls_journals_defaults(void)
{
    return (ls_journals_settings){
        .sync_every_ms = 1000,
        .slow_write_ns = 2000000,
        .slow_budget_ns = 500000000,
        .max_behind_bytes = 64 << 20,
        .max_snapshot_bytes = 128 << 20,
        .compact_bytes = 256 << 10,
        .group_from = 32,
    };
}

static int open_file(const ls_journals *journals, const char *room)
{
    return ls_folder_open_file(journals->folder, ls_journal_file_name(journals->folder, room).text,
                               O_WRONLY | O_CREAT | O_APPEND, 0600);
}

static uint64_t slowness_ns(const ls_journals *journals, uint64_t now_ns)
{
    uint64_t leaked_ns = (now_ns - journals->slowness_at_ns) / LEAK_DIVISOR;
    return journals->slowness_ns - LS_MIN(leaked_ns, journals->slowness_ns);
}

static void fall_behind(ls_journal_file *file, const char *cause)
{
    if (!ls_journal_file_is_recorded(file))
        return;
    file->state = LS_JOURNAL_BEHIND;
    ls_json_string(ls_log_fields(), "room", file->room);
    ls_json_string(ls_log_fields(), "cause", cause);
    ls_log(LS_LOG_ERROR, "room_unrecorded",
           "room %s goes on unrecorded, and would not outlive a crash: %s/journals: %s", file->room,
           file->journals->folder->path, cause);
}

/* One slow write may be the scheduler's doing. Many are the disk's, and then all files suffer. */
void ls_journals_count_time(ls_journals *journals, uint64_t started_ns)
{
    uint64_t now_ns = uv_hrtime();
    if (now_ns - started_ns <= journals->settings.slow_write_ns)
        return;
    journals->slowness_ns = slowness_ns(journals, now_ns) + (now_ns - started_ns);
    journals->slowness_at_ns = now_ns;
    if (journals->slowness_ns <= journals->settings.slow_budget_ns)
        return;
    journals->errors++;
    for (size_t i = 0; i < journals->file_count; i++)
        fall_behind(journals->files[i], "the disk is slow");
}

static void keep_behind(ls_journal_file *file, ls_bytes records)
{
    ls_journals *journals = file->journals;
    if (journals->behind_bytes + records.size >
        journals->settings.max_behind_bytes + journals->allowance) {
        file->state = LS_JOURNAL_ABANDONED;
        return;
    }
    ls_write(&file->behind, records.data, records.size);
    journals->behind_bytes += records.size;
}

/* Gives what is left to write. */
static ls_bytes write_now(ls_journal_file *file, ls_bytes records)
{
    uint64_t started_ns = uv_hrtime();
    size_t written = ls_file_write(file->descriptor, records);
    file->dirty = true;
    if (written < records.size) {
        fall_behind(file, strerror(errno));
        file->journals->errors++;
    }
    if (file->compaction)
        ls_compaction_follow(file->compaction, (ls_bytes){records.data, written});
    ls_journals_count_time(file->journals, started_ns);
    return (ls_bytes){records.data + written, records.size - written};
}

static void set_allowance(ls_journal_file *file, size_t bytes)
{
    file->journals->allowance = file->journals->allowance - file->allowance + bytes;
    file->allowance = bytes;
}

void ls_journal_file_catch_up(ls_journal_file *file)
{
    ls_buffer rest = file->behind;
    file->journals->behind_bytes -= rest.size;
    file->behind = (ls_buffer){0};
    if (file->state == LS_JOURNAL_BEHIND) {
        ls_json_string(ls_log_fields(), "room", file->room);
        ls_log(LS_LOG_INFO, "room_recorded", "room %s is recorded again, with nothing lost",
               file->room);
    }
    file->state = LS_JOURNAL_RECORDING;
    set_allowance(file, 0);
    ls_journal_file_append(file, ls_buffer_bytes(&rest));
    ls_buffer_free(&rest);
}

bool ls_journal_file_append(ls_journal_file *file, ls_bytes records)
{
    if (file->state == LS_JOURNAL_LOGGED)
        ls_journal_file_catch_up(file);
    bool large = records.size >= LARGE_APPEND_BYTES;
    if (large && file->state != LS_JOURNAL_ABANDONED)
        set_allowance(file, LS_MAX(file->allowance, records.size));
    if (large && file->state == LS_JOURNAL_RECORDING)
        file->state = LS_JOURNAL_HANDED_OVER;
    if (file->state == LS_JOURNAL_RECORDING && records.size > 0)
        records = write_now(file, records);
    if (file->state == LS_JOURNAL_HANDED_OVER || file->state == LS_JOURNAL_BEHIND)
        keep_behind(file, records);
    if (large)
        start_sync(file->journals, false);
    return file->state != LS_JOURNAL_ABANDONED;
}

void ls_journal_file_take_back(ls_journal_file *file, ls_bytes records, const char *cause)
{
    ls_buffer all = {0};
    ls_write(&all, records.data, records.size);
    ls_write(&all, file->behind.data, file->behind.size);
    ls_buffer_free(&file->behind);
    file->behind = all;
    file->journals->behind_bytes += records.size;
    file->journals->errors++;
    fall_behind(file, cause);
}

ls_journal_file *ls_journal_file_open(ls_journals *journals, const char *room,
                                      const ls_digest *content)
{
    ls_journal_file *file = ls_alloc(1, sizeof *file);
    *file = (ls_journal_file){journals, .content = *content, .descriptor = -1};
    ls_text_copy(file->room, sizeof file->room, room);
    ls_content_store_hold(journals->contents, content);
    journals->files = ls_grow(journals->files, &journals->file_capacity, journals->file_count + 1,
                              sizeof(ls_journal_file *));
    journals->files[journals->file_count++] = file;

    uint64_t started_ns = uv_hrtime();
    if (slowness_ns(journals, started_ns) > journals->settings.slow_budget_ns) {
        fall_behind(file, "the disk is slow");
        return file;
    }
    file->descriptor = open_file(journals, room);
    if (file->descriptor < 0) {
        fall_behind(file, strerror(errno));
        journals->errors++;
    }
    ls_journals_count_time(journals, started_ns);
    return file;
}

bool ls_journal_file_is_recorded(const ls_journal_file *file)
{
    return file->state != LS_JOURNAL_BEHIND && file->state != LS_JOURNAL_ABANDONED;
}

bool ls_journal_file_is_written(const ls_journal_file *file)
{
    return file->state == LS_JOURNAL_RECORDING;
}

static void run_sync(const ls_journals *journals, file_sync *job)
{
    if (job->discard) {
        ls_folder_remove(journals->folder, ls_journal_file_name(journals->folder, job->room).text);
        if (job->descriptor >= 0)
            close(job->descriptor);
        return;
    }
    if (job->descriptor < 0)
        job->descriptor = open_file(journals, job->room);
    if (job->descriptor < 0) {
        job->cause = errno;
        return;
    }
    job->written = ls_file_write(job->descriptor, ls_buffer_bytes(&job->behind));
    if (job->written < job->behind.size || fdatasync(job->descriptor) != 0)
        job->cause = errno;
    if (job->closing)
        close(job->descriptor);
}

static void run_syncs(ls_job *job)
{
    ls_journals *journals = LS_OWNER(job, ls_journals, sync_job);
    const char *unnamed = NULL;
    for (size_t i = 0; i < journals->sync_count; i++) {
        run_sync(journals, &journals->syncs[i]);
        if (journals->syncs[i].name)
            unnamed = journals->syncs[i].room;
    }
    if (unnamed)
        ls_folder_sync_name(journals->folder, ls_journal_file_name(journals->folder, unnamed).text);
}

/* What the pool could not write goes back, in front of what has come since. */
static void return_unwritten(ls_journal_file *file, file_sync *job)
{
    file->journals->behind_bytes -= job->written;
    ls_buffer_consume(&job->behind, job->written);
    if (job->behind.size == 0) {
        ls_buffer_free(&job->behind);
        return;
    }
    ls_write(&job->behind, file->behind.data, file->behind.size);
    ls_buffer_free(&file->behind);
    file->behind = job->behind;
}

static void release(ls_journal_file *file)
{
    ls_journals *journals = file->journals;
    size_t at = 0;
    while (journals->files[at] != file)
        at++;
    journals->files[at] = journals->files[--journals->file_count];
    journals->behind_bytes -= file->behind.size;
    if (file->closed)
        file->closed(file->context, file->behind);
    else
        ls_buffer_free(&file->behind);
    set_allowance(file, 0);
    ls_content_store_release(journals->contents, &file->content);
    free(file);
}

static void finish_sync(ls_journals *journals, file_sync *job)
{
    ls_journal_file *file = job->file;
    bool wrote_all = job->behind.size > 0 && !job->cause;
    if (file->descriptor < 0)
        file->descriptor = job->descriptor;
    return_unwritten(file, job);
    if (job->cause) {
        journals->errors++;
        fall_behind(file, strerror(job->cause));
    }
    if (job->closing) {
        release(file);
        return;
    }
    bool disk_is_quick =
        slowness_ns(journals, uv_hrtime()) <= journals->settings.slow_budget_ns / 2;
    if (wrote_all && (file->state == LS_JOURNAL_HANDED_OVER ||
                      (file->state == LS_JOURNAL_BEHIND && disk_is_quick)))
        ls_journal_file_catch_up(file);
    ls_journal_file_continue(file);
}

static void free_journals(uv_handle_t *timer)
{
    ls_journals *journals = timer->data;
    free(journals->files);
    free(journals->syncs);
    free(journals);
}

static void close_timer(uv_handle_t *snapshot_writer)
{
    ls_journals *journals = snapshot_writer->data;
    uv_close((uv_handle_t *)&journals->timer, free_journals);
}

/* While a file is compacted only the loop may write to it. */
static bool needs_sync(const ls_journal_file *file, bool all)
{
    if (file->compaction && file->state != LS_JOURNAL_RECORDING)
        return false;
    return file->closing || file->state == LS_JOURNAL_HANDED_OVER ||
           (all && (file->dirty || file->behind.size > 0));
}

/* Gives the pool the files that wait for it, and with `all` every other that has changed. */
static void start_sync(ls_journals *journals, bool all)
{
    if (journals->sync_count > 0)
        return;
    journals->syncs =
        ls_grow(journals->syncs, &journals->sync_capacity, journals->file_count, sizeof(file_sync));
    for (size_t i = 0; i < journals->file_count; i++) {
        ls_journal_file *file = journals->files[i];
        if (!needs_sync(file, all))
            continue;
        file_sync *job = &journals->syncs[journals->sync_count++];
        *job = (file_sync){
            .file = file,
            .descriptor = file->descriptor,
            .behind = file->behind,
            .name = !file->named,
            .closing = file->closing,
            .discard = file->closing && file->discard,
        };
        memcpy(job->room, file->room, sizeof job->room);
        file->behind = (ls_buffer){0};
        file->dirty = false;
        file->named = true;
    }
    if (journals->sync_count > 0)
        ls_work_queue_add(&journals->sync_queue, &journals->sync_job);
    else if (journals->closing && journals->file_count == 0)
        uv_close((uv_handle_t *)&journals->snapshot_writer, close_timer);
}

static void finish_syncs(ls_job *job)
{
    ls_journals *journals = LS_OWNER(job, ls_journals, sync_job);
    for (size_t i = 0; i < journals->sync_count; i++)
        finish_sync(journals, &journals->syncs[i]);
    journals->sync_count = 0;
    start_sync(journals, false);
}

static void on_timer(uv_timer_t *timer)
{
    ls_journals_checkpoint(timer->data);
    start_sync(timer->data, true);
}

void ls_journal_file_continue(ls_journal_file *file)
{
    if (file->snapshots)
        ls_journals_write_snapshots(file->journals);
    if (!file->ending || file->closing || file->snapshots || file->compaction)
        return;
    file->closing = true;
    ls_buffer end = file->end;
    file->end = (ls_buffer){0};
    ls_journal_file_append(file, ls_buffer_bytes(&end));
    ls_buffer_free(&end);
    start_sync(file->journals, false);
}

void ls_journal_file_close(ls_journal_file *file, ls_bytes end, ls_journal_closed *closed,
                           void *context)
{
    ls_write(&file->end, end.data, end.size);
    file->ending = true;
    file->closed = closed;
    file->context = context;
    ls_journal_file_continue(file);
}

void ls_journal_file_discard(ls_journal_file *file)
{
    file->discard = true;
    ls_journal_file_close(file, (ls_bytes){0}, NULL, NULL);
}

ls_journals *ls_journals_open(uv_loop_t *loop, const ls_folder *folder, ls_content_store *contents,
                              const ls_journals_settings *settings)
{
    ls_journals *journals = ls_alloc(1, sizeof *journals);
    *journals = (ls_journals){
        .folder = folder,
        .contents = contents,
        .settings = *settings,
        .wal = {folder},
        .sync_queue = {.loop = loop},
        .sync_job = {run_syncs, finish_syncs},
        .compression_queue = {.loop = loop},
        .compaction_queue = {.loop = loop},
    };
    uv_idle_init(loop, &journals->snapshot_writer);
    journals->snapshot_writer.data = journals;
    uv_timer_init(loop, &journals->timer);
    journals->timer.data = journals;
    uv_timer_start(&journals->timer, on_timer, settings->sync_every_ms, settings->sync_every_ms);
    return journals;
}

void ls_journals_close(ls_journals *journals)
{
    journals->closing = true;
    uv_timer_stop(&journals->timer);
    ls_journals_checkpoint(journals);
    ls_wal_close(&journals->wal);
    for (size_t i = 0; i < journals->file_count; i++) {
        journals->files[i]->ending = true;
        ls_journal_file_continue(journals->files[i]);
    }
    start_sync(journals, false);
}

uint64_t ls_journals_errors(const ls_journals *journals)
{
    return journals->errors;
}
