#include "store/archive.h"

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "log/log.h"
#include "replay/replay.h"
#include "store/prune.h"
#include "store/recovery.h"
#include "store/report_queue.h"
#include "store/shared_files.h"
#include "store/stored_journal.h"
#include "store/work_queue.h"

enum {
    PRUNE_EVERY_MS = 60 * 1000,
    /* Matches that wait for the disk to mend, and reports that wait for it to answer. */
    MAX_FAILED = 1024,
    MAX_JOBS_FOR_A_REPORT = 4096,
};

/* A match waits only for those of about its own size, as journal and content together. */
static const uint64_t size_classes[] = {4 << 20, 128 << 20, UINT64_MAX};

typedef struct ended_match {
    ls_job job;
    ls_archive *archive;
    ls_outcome outcome;
    ls_buffer report, unwritten, document;
    size_t size_class;
    uint64_t patient_until_ms;
    bool impatient;
    ls_replay_summary replay;
    ls_file_view shared_replay;
    bool fenced;
    ls_error error;     /* also why there is no replay */
    bool keep_journal;  /* since it gave none */
    ls_file_name aside; /* where it is kept */
    bool failed;        /* waits to try again */
    bool complained;
    struct ended_match *next;
} ended_match;

struct ls_archive {
    ls_archive_settings settings;
    ls_work_queue queues[LS_COUNT(size_classes)];
    ls_work_queue housekeeping; /* reports and removals */
    uv_timer_t timer;
    ended_match *pending;
    size_t failed;
    ls_report_queue reports; /* only in a fleet */

    ls_job prune;
    bool pruning;
    uint64_t next_prune_ms;
    size_t pruned;
};

static ls_file_name replay_name(const ended_match *match)
{
    return ls_folder_file(match->archive->settings.folder, "replays/%s.lsr", match->outcome.room);
}

static void free_match(ended_match *match)
{
    ls_buffer_free(&match->report);
    ls_buffer_free(&match->unwritten);
    ls_buffer_free(&match->document);
    ls_file_view_close(&match->shared_replay);
    free(match);
}

static void forget(ended_match *match)
{
    ended_match **link = &match->archive->pending;
    while (*link != match)
        link = &(*link)->next;
    *link = match->next;
    ls_content_store_release(match->archive->settings.contents, &match->outcome.header.content);
    free_match(match);
}

static void fail(ended_match *match, const char *cause)
{
    bool retry = match->archive->failed < MAX_FAILED;
    if (!match->complained) {
        match->patient_until_ms =
            uv_now(match->archive->timer.loop) + match->archive->settings.replay_patience_ms;
        ls_json_string(ls_log_fields(), "room", match->outcome.room);
        ls_log(LS_LOG_ERROR, "archive_failed", "room %s cannot be archived, and %s: %s",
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
    ended_match *match = (ended_match *)job;
    const ls_folder *folder = match->archive->settings.folder;
    if (match->fenced)
        ls_folder_remove(folder, replay_name(match).text);
    if (match->keep_journal && !match->fenced)
        match->aside = ls_stored_journal_set_aside(folder, match->outcome.room);
    else
        ls_folder_remove(folder, ls_journal_file_name(folder, match->outcome.room).text);
    ls_folder_remove(folder, ls_recovery_marks_name(folder, match->outcome.room).text);
}

static void log_no_replay(const ended_match *match)
{
    ls_json_string(ls_log_fields(), "room", match->outcome.room);
    ls_json_string(ls_log_fields(), "journal", match->aside.text);
    ls_log(LS_LOG_ERROR, "replay_failed", "room %s has its result but no replay: %s%s%s",
           match->outcome.room, match->error.text,
           match->aside.text[0] ? "; its journal is kept in " : "", match->aside.text);
}

static void log_ended(const ended_match *match)
{
    const ls_outcome *outcome = &match->outcome;
    ls_file_name replay = match->replay.exists ? replay_name(match) : (ls_file_name){""};
    if (!match->replay.exists)
        log_no_replay(match);
    ls_buffer *fields = ls_log_fields();
    ls_json_string(fields, "room", outcome->room);
    ls_json_integer(fields, "frames", outcome->frames);
    ls_json_string(fields, "checksum", ls_hex64(outcome->checksum).text);
    ls_json_string(fields, "replay", replay.text);
    ls_json_bool(fields, "recorded", match->replay.whole);
    ls_log(LS_LOG_INFO, "room_ended", "room %s ended after %u frames, on checksum %s; %s%s",
           outcome->room, outcome->frames, ls_hex64(outcome->checksum).text,
           match->replay.whole ? "replay " : "it was not all recorded: ", replay.text);
}

static void announce(ls_job *job)
{
    ended_match *match = (ended_match *)job;
    const ls_archive_settings *settings = &match->archive->settings;
    ls_outcome outcome = match->outcome;
    bool stored = !match->fenced;
    if (stored)
        log_ended(match);
    forget(match);
    settings->done(settings->context, outcome.room, stored);
}

static void run(ended_match *match, ls_job job)
{
    match->job = job;
    ls_work_queue_add(&match->archive->queues[match->size_class], &match->job);
}

static void on_result_stored(void *context, const ls_row *row)
{
    ended_match *match = context;
    if (row->error) {
        fail(match, row->error);
        return;
    }
    match->fenced = row->fenced;
    run(match, (ls_job){remove_journal, announce});
}

typedef struct replay_file {
    ls_new_file file;
    crypto_hash_sha256_state hash;
} replay_file;

static void hash_and_write(void *context, const void *data, size_t size)
{
    replay_file *replay = context;
    ls_sink file = ls_new_file_sink(&replay->file);
    crypto_hash_sha256_update(&replay->hash, data, size);
    file.write(file.context, data, size);
}

static bool view_replay(ended_match *match)
{
    ls_file_name name = replay_name(match);
    int descriptor = ls_folder_open_file(match->archive->settings.folder, name.text, O_RDONLY, 0);
    bool opened =
        (descriptor >= 0 && ls_file_view_open(&match->shared_replay, descriptor, (ls_bytes){0})) ||
        LS_FAIL(&match->error, "%s: %s", name.text, strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return opened;
}

static bool write_replay(ended_match *match, const ls_recording *journal)
{
    replay_file replay;
    ls_new_file_open(&replay.file, match->archive->settings.folder, replay_name(match).text, 0644);
    crypto_hash_sha256_init(&replay.hash);
    if (!replay.file.cause)
        ls_replay_write(journal, (ls_sink){hash_and_write, &replay});
    crypto_hash_sha256_final(&replay.hash, match->replay.sha256);
    bool written = ls_new_file_commit(&replay.file, &match->error);
    if (replay.file.descriptor >= 0)
        close(replay.file.descriptor);
    return written && (!match->archive->settings.lease_of || view_replay(match));
}

/* Then no later start would find the match, so a result that waited could be lost. */
static bool has_lost_journals(const ls_folder *folder)
{
    struct stat status;
    return !ls_folder_stat(folder, ls_folder_file(folder, "journals").text, &status) &&
           errno == ENOENT;
}

/* Leaves the document empty if the replay is worth waiting for. */
static void make_result(ls_job *job)
{
    ended_match *match = (ended_match *)job;
    const ls_archive_settings *settings = &match->archive->settings;
    if (match->replay.exists)
        return; /* It was the database that failed last time. */
    ls_buffer_clear(&match->document);
    ls_journal_request request = {match->outcome.room, ls_buffer_bytes(&match->unwritten)};
    ls_recording_file journal;
    ls_journal_status status =
        ls_stored_journal_open(&journal, settings->folder, &request, &match->error);
    match->replay.exists = status == LS_JOURNAL_OPENED && write_replay(match, &journal.recording);
    match->replay.whole = match->replay.exists && ls_recording_reaches_end(&journal.recording);
    if (status == LS_JOURNAL_OPENED)
        match->outcome.started_s = (int64_t)journal.recording.opening.started_unix_s;
    match->keep_journal = !match->replay.exists && status != LS_JOURNAL_EMPTY;
    ls_recording_file_close(&journal);

    bool hopeless = status == LS_JOURNAL_EMPTY || status == LS_JOURNAL_UNUSABLE ||
                    has_lost_journals(settings->folder);
    if (match->replay.exists || hopeless || match->impatient)
        ls_result_sign(&match->outcome, &match->replay, settings->signer, &match->document);
}

static void store_result(ls_job *job)
{
    ended_match *match = (ended_match *)job;
    const ls_archive_settings *settings = &match->archive->settings;
    ls_new_result result = {.document = ls_buffer_bytes(&match->document),
                            .replay = match->shared_replay.bytes,
                            .to_deliver = settings->deliver};
    ls_report_queue_send(&match->archive->reports); /* while the room still has its lease */
    memcpy(result.lease.room, match->outcome.room, sizeof result.lease.room);
    if (settings->lease_of)
        result.lease = settings->lease_of(settings->context, match->outcome.room);
    if (match->document.size == 0)
        fail(match, match->error.text);
    else if (settings->lease_of && result.lease.number == 0)
        fail(match, "the database has not yet heard of the room");
    else
        ls_database_put_result(settings->database, &result, on_result_stored, match);
}

static uint64_t size_of(const ls_folder *folder, const char *path)
{
    struct stat status;
    return ls_folder_stat(folder, path, &status) ? (uint64_t)status.st_size : 0;
}

static void measure(ls_job *job)
{
    ended_match *match = (ended_match *)job;
    const ls_folder *folder = match->archive->settings.folder;
    uint64_t size =
        match->unwritten.size +
        size_of(folder, ls_journal_file_name(folder, match->outcome.room).text) +
        size_of(folder, ls_content_file_name(folder, &match->outcome.header.content).text);
    while (size > size_classes[match->size_class])
        match->size_class++;
}

static void begin(ls_job *job)
{
    ended_match *match = (ended_match *)job;
    match->impatient =
        match->complained && uv_now(match->archive->timer.loop) >= match->patient_until_ms;
    run(match, (ls_job){make_result, store_result});
}

void ls_archive_add(ls_archive *archive, const ls_outcome *outcome, ls_buffer unwritten)
{
    ended_match *match = ls_alloc(1, sizeof *match);
    *match = (ended_match){
        .archive = archive, .outcome = *outcome, .unwritten = unwritten, .next = archive->pending};
    ls_write(&match->report, outcome->report.data, outcome->report.size);
    match->outcome.report = ls_buffer_bytes(&match->report);
    archive->pending = match;
    ls_content_store_hold(archive->settings.contents, &outcome->header.content);
    run(match, (ls_job){measure, begin});
}

bool ls_archive_is_busy(const ls_archive *archive)
{
    for (const ended_match *match = archive->pending; match; match = match->next)
        if (!match->complained)
            return true;
    return false;
}

static const ended_match *find(const ls_archive *archive, const char *room)
{
    const ended_match *match = archive->pending;
    while (match && strcmp(match->outcome.room, room) != 0)
        match = match->next;
    return match;
}

bool ls_archive_is_pending(const ls_archive *archive, const char *room)
{
    const ended_match *match = find(archive, room);
    return match && !match->complained;
}

bool ls_archive_has(const ls_archive *archive, const char *room)
{
    return find(archive, room) != NULL;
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
    int descriptor =
        ls_folder_open_file(desync->folder, name.text, O_WRONLY | O_CREAT | O_APPEND, 0644);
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
    if (archive->settings.lease_of)
        ls_report_queue_add(&archive->reports, room, line);
    if (archive->housekeeping.count >= MAX_JOBS_FOR_A_REPORT)
        return; /* The log has it too. */
    report *desync = ls_alloc(1, sizeof *desync);
    *desync = (report){{append_report, finish_report}, archive->settings.folder};
    ls_text_copy(desync->room, sizeof desync->room, room);
    ls_write(&desync->line, line.data, line.size);
    ls_write_u8(&desync->line, '\n');
    ls_work_queue_add(&archive->housekeeping, &desync->job);
}

bool ls_archive_has_reports(const ls_archive *archive, const char *room)
{
    return ls_report_queue_has(&archive->reports, room);
}

static void prune_database(void *context, ls_sql *sql)
{
    ls_shared_files_prune(sql, (int64_t)((const ls_archive *)context)->settings.max_age_s);
}

static void prune(ls_job *job)
{
    ls_archive *archive = LS_OWNER(job, ls_archive, prune);
    const ls_archive_settings *settings = &archive->settings;
    int64_t oldest_s = settings->max_age_s ? time(NULL) - (int64_t)settings->max_age_s : INT64_MIN;
    if (settings->max_age_s || settings->max_bytes)
        archive->pruned = ls_prune_replays(settings->folder, oldest_s,
                                           settings->max_bytes ? settings->max_bytes : UINT64_MAX);
    ls_content_store_remove_unused(settings->contents);
}

static void finish_pruning(ls_job *job)
{
    ls_archive *archive = LS_OWNER(job, ls_archive, prune);
    archive->pruning = false;
    if (archive->settings.lease_of && !uv_is_closing((uv_handle_t *)&archive->timer))
        ls_database_run(archive->settings.database, prune_database, NULL, archive);
    archive->next_prune_ms = uv_now(archive->timer.loop) + PRUNE_EVERY_MS;
    if (archive->pruned == 0)
        return;
    ls_json_integer(ls_log_fields(), "count", (int64_t)archive->pruned);
    ls_log(LS_LOG_INFO, "replays_pruned", "removed %zu old replays", archive->pruned);
}

static void on_timer(uv_timer_t *timer)
{
    ls_archive *archive = timer->data;
    ls_report_queue_send(&archive->reports);
    for (ended_match *match = archive->pending; match; match = match->next) {
        if (match->failed) {
            match->failed = false;
            archive->failed--;
            begin(&match->job);
        }
    }
    if (!archive->pruning && (uv_now(timer->loop) >= archive->next_prune_ms ||
                              ls_content_store_has_released(archive->settings.contents))) {
        archive->pruning = true;
        ls_work_queue_add(&archive->housekeeping, &archive->prune);
    }
}

ls_archive *ls_archive_open(uv_loop_t *loop, const ls_archive_settings *settings)
{
    ls_archive *archive = ls_alloc(1, sizeof *archive);
    *archive =
        (ls_archive){*settings, .housekeeping = {.loop = loop}, .prune = {prune, finish_pruning}};
    for (size_t i = 0; i < LS_COUNT(archive->queues); i++)
        archive->queues[i].loop = loop;
    archive->reports = (ls_report_queue){settings->database, settings->lease_of, settings->context};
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
    while (archive && archive->pending) {
        ended_match *match = archive->pending;
        archive->pending = match->next;
        free_match(match);
    }
    if (archive)
        ls_report_queue_free(&archive->reports);
    free(archive);
}
