#include "store/journals.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "log/log.h"
#include "store/work_queue.h"

enum { LEAK_DIVISOR = 10 };

typedef enum journal_state {
    RECORDING, /* the loop writes */
    BEHIND,    /* the worker writes */
    ABANDONED, /* the same, but appends are dropped */
} journal_state;

struct ls_journal_file {
    ls_journals *journals;
    char room[32];
    int descriptor; /* -1 until it can be opened */
    journal_state state;
    bool dirty; /* written since the last sync */
    bool named; /* its name has been synced */
    ls_buffer behind;
    bool closing;
    ls_journal_closed *closed;
    void *context;
};

/* A file's share of a sweep. It is a copy, since the loop goes on using the file. */
typedef struct file_sync {
    ls_journal_file *file;
    char room[32];
    int descriptor;
    ls_buffer behind;
    size_t written;
    bool name;    /* sync its name too */
    bool closing; /* and close it */
    int cause;    /* an errno, or 0 */
} file_sync;

struct ls_journals {
    ls_job sweep;
    const ls_folder *folder;
    ls_journals_settings settings;
    ls_work_queue queue;
    uv_timer_t timer;
    bool closing;

    ls_journal_file **files;
    size_t file_count, file_capacity;
    file_sync *syncs; /* the worker's during a sweep */
    size_t sync_count, sync_capacity;

    size_t behind_bytes;
    uint64_t slowness_ns, slowness_at_ns;
    uint64_t errors;
};

ls_journals_settings ls_journals_defaults(void)
{
    return (ls_journals_settings){
        .sync_every_ms = 1000,
        .slow_write_ns = 2000000,
        .slow_budget_ns = 500000000,
        .max_behind_bytes = 64 << 20,
    };
}

ls_file_name ls_journal_file_name(const ls_folder *folder, const char *room)
{
    return ls_folder_file(folder, "journals/%s.lsj", room);
}

static int open_file(const ls_journals *journals, const char *room)
{
    return open(ls_journal_file_name(journals->folder, room).text,
                O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
}

static uint64_t slowness_ns(const ls_journals *journals, uint64_t now_ns)
{
    uint64_t leaked_ns = (now_ns - journals->slowness_at_ns) / LEAK_DIVISOR;
    return journals->slowness_ns - LS_MIN(leaked_ns, journals->slowness_ns);
}

static void fall_behind(ls_journal_file *file, const char *cause)
{
    if (file->state != RECORDING)
        return;
    file->state = BEHIND;
    ls_json_string(ls_log_fields(), "room", file->room);
    ls_json_string(ls_log_fields(), "cause", cause);
    ls_log(LS_LOG_ERROR, "room_unrecorded",
           "room %s goes on unrecorded, and would not outlive a crash: %s/journals: %s", file->room,
           file->journals->folder->path, cause);
}

/* One slow write may be the scheduler's doing. Many are the disk's, and then all files suffer. */
static void count_time(ls_journals *journals, uint64_t started_ns)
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
    if (journals->behind_bytes + records.size > journals->settings.max_behind_bytes) {
        file->state = ABANDONED;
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
    count_time(file->journals, started_ns);
    return (ls_bytes){records.data + written, records.size - written};
}

bool ls_journal_file_append(ls_journal_file *file, ls_bytes records)
{
    if (file->state == RECORDING && records.size > 0)
        records = write_now(file, records);
    if (file->state == BEHIND)
        keep_behind(file, records);
    return file->state != ABANDONED;
}

ls_journal_file *ls_journal_file_open(ls_journals *journals, const char *room)
{
    ls_journal_file *file = ls_alloc(1, sizeof *file);
    *file = (ls_journal_file){.journals = journals, .descriptor = -1};
    ls_text_copy(file->room, sizeof file->room, room);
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
    count_time(journals, started_ns);
    return file;
}

bool ls_journal_file_is_recorded(const ls_journal_file *file)
{
    return file->state == RECORDING;
}

static void run_sync(const ls_journals *journals, file_sync *job)
{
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

static void run_sweep(ls_job *job)
{
    ls_journals *journals = LS_OWNER(job, ls_journals, sweep);
    const char *unnamed = NULL;
    for (size_t i = 0; i < journals->sync_count; i++) {
        run_sync(journals, &journals->syncs[i]);
        if (journals->syncs[i].name)
            unnamed = journals->syncs[i].room;
    }
    if (unnamed)
        ls_file_sync_name(ls_journal_file_name(journals->folder, unnamed).text);
}

/* What the worker could not write goes back, in front of what has come since. */
static void return_unwritten(ls_journal_file *file, file_sync *job)
{
    file->journals->behind_bytes -= job->written;
    ls_buffer_consume(&job->behind, job->written);
    ls_write(&job->behind, file->behind.data, file->behind.size);
    ls_buffer_free(&file->behind);
    file->behind = job->behind;
}

static void catch_up(ls_journal_file *file)
{
    ls_buffer rest = file->behind;
    file->journals->behind_bytes -= rest.size;
    file->behind = (ls_buffer){0};
    file->state = RECORDING;
    ls_json_string(ls_log_fields(), "room", file->room);
    ls_log(LS_LOG_INFO, "room_recorded", "room %s is recorded again, with nothing lost",
           file->room);
    ls_journal_file_append(file, ls_buffer_bytes(&rest));
    ls_buffer_free(&rest);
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
    free(file);
}

static void finish_sync(ls_journals *journals, file_sync *job)
{
    ls_journal_file *file = job->file;
    bool worker_wrote_all = job->behind.size > 0 && !job->cause;
    file->descriptor = job->descriptor;
    return_unwritten(file, job);
    if (job->cause) {
        journals->errors++;
        fall_behind(file, strerror(job->cause));
    }
    if (job->closing)
        release(file);
    else if (file->state == BEHIND && worker_wrote_all &&
             slowness_ns(journals, uv_hrtime()) <= journals->settings.slow_budget_ns / 2)
        catch_up(file);
}

static void free_journals(uv_handle_t *timer)
{
    ls_journals *journals = timer->data;
    free(journals->files);
    free(journals->syncs);
    free(journals);
}

/* Gives the worker the files that are closing, and with `all` every other that needs it. */
static void sweep(ls_journals *journals, bool all)
{
    if (journals->sync_count > 0)
        return;
    journals->syncs =
        ls_grow(journals->syncs, &journals->sync_capacity, journals->file_count, sizeof(file_sync));
    for (size_t i = 0; i < journals->file_count; i++) {
        ls_journal_file *file = journals->files[i];
        if (!file->closing && !(all && (file->dirty || file->behind.size > 0)))
            continue;
        file_sync *job = &journals->syncs[journals->sync_count++];
        *job = (file_sync){file, .descriptor = file->descriptor, .behind = file->behind,
                           .name = !file->named, .closing = file->closing};
        memcpy(job->room, file->room, sizeof job->room);
        file->behind = (ls_buffer){0};
        file->dirty = false;
        file->named = true;
    }
    if (journals->sync_count > 0)
        ls_work_queue_add(&journals->queue, &journals->sweep);
    else if (journals->closing)
        uv_close((uv_handle_t *)&journals->timer, free_journals);
}

static void finish_sweep(ls_job *job)
{
    ls_journals *journals = LS_OWNER(job, ls_journals, sweep);
    for (size_t i = 0; i < journals->sync_count; i++)
        finish_sync(journals, &journals->syncs[i]);
    journals->sync_count = 0;
    sweep(journals, false);
}

static void on_timer(uv_timer_t *timer)
{
    sweep(timer->data, true);
}

void ls_journal_file_close(ls_journal_file *file, ls_journal_closed *closed, void *context)
{
    file->closing = true;
    file->closed = closed;
    file->context = context;
    sweep(file->journals, false);
}

ls_journals *ls_journals_open(uv_loop_t *loop, const ls_folder *folder,
                              const ls_journals_settings *settings)
{
    ls_journals *journals = ls_alloc(1, sizeof *journals);
    *journals = (ls_journals){
        .sweep = {run_sweep, finish_sweep},
        .folder = folder,
        .settings = *settings,
        .queue = {.loop = loop},
    };
    uv_timer_init(loop, &journals->timer);
    journals->timer.data = journals;
    uv_timer_start(&journals->timer, on_timer, settings->sync_every_ms, settings->sync_every_ms);
    return journals;
}

void ls_journals_close(ls_journals *journals)
{
    journals->closing = true;
    uv_timer_stop(&journals->timer);
    for (size_t i = 0; i < journals->file_count; i++)
        journals->files[i]->closing = true;
    sweep(journals, false);
}

uint64_t ls_journals_errors(const ls_journals *journals)
{
    return journals->errors;
}
