#include "store/archive.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "log/log.h"
#include "replay/replay.h"
#include "store/journals.h"
#include "store/prune.h"
#include "store/recovery.h"
#include "store/work_queue.h"

enum {
    PRUNE_EVERY_MS = 60 * 1000,
    /* Matches that wait for the disk to mend, and reports that wait for it to answer. */
    MAX_FAILED = 1024,
    MAX_JOBS_FOR_A_REPORT = 4096,
};

typedef struct filing {
    ls_job job;
    ls_archive *archive;
    ls_outcome outcome;
    ls_buffer report, unwritten, document;
    bool has_replay, whole;
    ls_error error;
    bool failed; /* waits to try again */
    bool complained;
    struct filing *next;
} filing;

struct ls_archive {
    ls_archive_settings settings;
    ls_work_queue queue;
    uv_timer_t timer;
    filing *filings;
    size_t failed;

    ls_job prune;
    uint64_t next_prune_ms; /* UINT64_MAX while it runs */
    size_t pruned;
};

static ls_file_name replay_name(const filing *match)
{
    return ls_folder_file(match->archive->settings.folder, "replays/%s.lsr", match->outcome.room);
}

static void free_filing(filing *match)
{
    ls_buffer_free(&match->report);
    ls_buffer_free(&match->unwritten);
    ls_buffer_free(&match->document);
    free(match);
}

static void forget(filing *match)
{
    filing **link = &match->archive->filings;
    while (*link != match)
        link = &(*link)->next;
    *link = match->next;
    free_filing(match);
}

static void fail(filing *match, const char *cause)
{
    bool retry = match->archive->failed < MAX_FAILED;
    if (!match->complained) {
        ls_json_string(ls_log_fields(), "room", match->outcome.room);
        ls_log(LS_LOG_ERROR, "archive_failed", "room %s cannot be filed, and %s: %s",
               match->outcome.room, retry ? "is tried again" : "waits for the next start", cause);
    }
    if (!retry) {
        forget(match);
        return;
    }
    match->complained = match->failed = true;
    match->archive->failed++;
}

static void remove_journal(ls_job *job)
{
    const filing *match = (filing *)job;
    const ls_folder *folder = match->archive->settings.folder;
    unlink(ls_journal_file_name(folder, match->outcome.room).text);
    unlink(ls_recovery_marks_name(folder, match->outcome.room).text);
}

static void announce(ls_job *job)
{
    filing *match = (filing *)job;
    const ls_archive_settings *settings = &match->archive->settings;
    const ls_outcome *outcome = &match->outcome;
    ls_file_name replay = match->has_replay ? replay_name(match) : (ls_file_name){""};
    ls_buffer *fields = ls_log_fields();
    ls_json_string(fields, "room", outcome->room);
    ls_json_integer(fields, "frames", outcome->frames);
    ls_json_string(fields, "checksum", ls_hex64(outcome->checksum).text);
    ls_json_string(fields, "replay", replay.text);
    ls_json_bool(fields, "recorded", match->whole);
    ls_log(LS_LOG_INFO, "room_ended", "room %s ended after %u frames, on checksum %s; %s%s",
           outcome->room, outcome->frames, ls_hex64(outcome->checksum).text,
           match->whole ? "replay " : "it was not all recorded: ", replay.text);
    forget(match);
    settings->stored(settings->context);
}

static void on_result_stored(void *context, const ls_row *row)
{
    filing *match = context;
    if (row->error) {
        fail(match, row->error);
        return;
    }
    match->job = (ls_job){remove_journal, announce};
    ls_work_queue_add(&match->archive->queue, &match->job);
}

/* A journal that the disk never took gives no replay, but the match still has its result. */
static bool make_replay(filing *match, ls_buffer *replay)
{
    ls_file_name name = ls_journal_file_name(match->archive->settings.folder, match->outcome.room);
    ls_buffer journal = {0};
    bool read = (access(name.text, F_OK) != 0 && errno == ENOENT) ||
                ls_file_read(name.text, LS_MAX_JOURNAL_BYTES, &journal, &match->error);
    ls_write(&journal, match->unwritten.data, match->unwritten.size);

    ls_recording recording;
    ls_error ignored;
    if (read && ls_recording_read(&recording, ls_buffer_bytes(&journal), &ignored)) {
        match->has_replay = ls_replay_from_journal(ls_buffer_bytes(&journal), replay, &ignored);
        match->whole = match->has_replay && recording.ended;
        ls_recording_free(&recording);
    }
    ls_buffer_free(&journal);
    return read;
}

static void write_replay(ls_job *job)
{
    filing *match = (filing *)job;
    ls_buffer replay = {0};
    if (make_replay(match, &replay) &&
        (!match->has_replay ||
         ls_file_replace(replay_name(match).text, ls_buffer_bytes(&replay), 0644, &match->error)))
        ls_result_sign(&match->outcome, ls_buffer_bytes(&replay), match->whole,
                       match->archive->settings.signer, &match->document);
    ls_buffer_free(&replay);
}

static void store_result(ls_job *job)
{
    filing *match = (filing *)job;
    const ls_archive_settings *settings = &match->archive->settings;
    if (match->document.size == 0)
        fail(match, match->error.text);
    else
        ls_database_put_result(settings->database, match->outcome.room,
                               ls_buffer_bytes(&match->document), settings->deliver,
                               on_result_stored, match);
}

static void begin(filing *match)
{
    ls_buffer_clear(&match->document);
    match->job = (ls_job){write_replay, store_result};
    ls_work_queue_add(&match->archive->queue, &match->job);
}

void ls_archive_add(ls_archive *archive, const ls_outcome *outcome, ls_buffer unwritten)
{
    filing *match = ls_alloc(1, sizeof *match);
    *match = (filing){
        .archive = archive, .outcome = *outcome, .unwritten = unwritten, .next = archive->filings};
    ls_write(&match->report, outcome->report.data, outcome->report.size);
    match->outcome.report = ls_buffer_bytes(&match->report);
    archive->filings = match;
    begin(match);
}

bool ls_archive_is_busy(const ls_archive *archive)
{
    for (const filing *match = archive->filings; match; match = match->next)
        if (!match->complained)
            return true;
    return false;
}

bool ls_archive_is_filing(const ls_archive *archive, const char *room)
{
    for (const filing *match = archive->filings; match; match = match->next)
        if (strcmp(match->outcome.room, room) == 0)
            return !match->complained;
    return false;
}

typedef struct report {
    ls_job job;
    const ls_folder *folder;
    char room[32];
    ls_buffer line;
    int cause;
} report;

static void append_report(ls_job *job)
{
    report *desync = (report *)job;
    ls_file_name name = ls_folder_file(desync->folder, "replays/%s.desync.jsonl", desync->room);
    int descriptor = open(name.text, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
    if (descriptor < 0 ||
        ls_file_write(descriptor, ls_buffer_bytes(&desync->line)) < desync->line.size)
        desync->cause = errno;
    if (descriptor >= 0)
        close(descriptor);
}

static void finish_report(ls_job *job)
{
    report *desync = (report *)job;
    if (desync->cause)
        ls_log(LS_LOG_ERROR, "report_failed", "room %s: a desync's report cannot be kept: %s",
               desync->room, strerror(desync->cause));
    ls_buffer_free(&desync->line);
    free(desync);
}

void ls_archive_report(ls_archive *archive, const char *room, ls_bytes line)
{
    if (archive->queue.count >= MAX_JOBS_FOR_A_REPORT)
        return; /* The log has it too. */
    report *desync = ls_alloc(1, sizeof *desync);
    *desync = (report){{append_report, finish_report}, archive->settings.folder};
    ls_text_copy(desync->room, sizeof desync->room, room);
    ls_write(&desync->line, line.data, line.size);
    ls_write_u8(&desync->line, '\n');
    ls_work_queue_add(&archive->queue, &desync->job);
}

static void prune(ls_job *job)
{
    ls_archive *archive = LS_OWNER(job, ls_archive, prune);
    const ls_archive_settings *settings = &archive->settings;
    int64_t oldest_s = settings->max_age_s ? time(NULL) - (int64_t)settings->max_age_s : INT64_MIN;
    archive->pruned = ls_prune_replays(settings->folder, oldest_s,
                                       settings->max_bytes ? settings->max_bytes : UINT64_MAX);
}

static void finish_pruning(ls_job *job)
{
    ls_archive *archive = LS_OWNER(job, ls_archive, prune);
    archive->next_prune_ms = uv_now(archive->queue.loop) + PRUNE_EVERY_MS;
    if (archive->pruned == 0)
        return;
    ls_json_integer(ls_log_fields(), "count", (int64_t)archive->pruned);
    ls_log(LS_LOG_INFO, "replays_pruned", "removed %zu old replays", archive->pruned);
}

static void on_timer(uv_timer_t *timer)
{
    ls_archive *archive = timer->data;
    for (filing *match = archive->filings; match; match = match->next) {
        if (match->failed) {
            match->failed = false;
            archive->failed--;
            begin(match);
        }
    }
    bool limited = archive->settings.max_age_s || archive->settings.max_bytes;
    if (limited && uv_now(timer->loop) >= archive->next_prune_ms) {
        archive->next_prune_ms = UINT64_MAX;
        ls_work_queue_add(&archive->queue, &archive->prune);
    }
}

ls_archive *ls_archive_open(uv_loop_t *loop, const ls_archive_settings *settings)
{
    ls_archive *archive = ls_alloc(1, sizeof *archive);
    *archive = (ls_archive){*settings, {.loop = loop}, .prune = {prune, finish_pruning}};
    uv_timer_init(loop, &archive->timer);
    archive->timer.data = archive;
    uv_timer_start(&archive->timer, on_timer, 0, settings->retry_ms);
    return archive;
}

void ls_archive_stop(ls_archive *archive)
{
    uv_close((uv_handle_t *)&archive->timer, NULL);
}

void ls_archive_free(ls_archive *archive)
{
    while (archive && archive->filings) {
        filing *match = archive->filings;
        archive->filings = match->next;
        free_filing(match);
    }
    free(archive);
}
