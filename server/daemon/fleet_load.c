/* Brings a room's journal, and its content, from the fleet's database to this member. All but the
 * first and last steps run on the thread pool, one room at a time. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "daemon/state.h"
#include "store/membership.h"
#include "store/recovery.h"
#include "store/shipping.h"

typedef struct load_job {
    ls_daemon *daemon;
    ls_hosted_room *hosted;
    ls_load_purpose purpose;
    ls_builds builds;

    ls_buffer journal;
    bool is_on_disk;
    ls_digest content;
    bool holds_content;
    ls_recovered found;
    ls_loaded loaded;
} load_job;

/* -1 for what is no journal that this release reads. */
static int64_t frames_of(const ls_buffer *journal)
{
    ls_recording recording;
    if (!ls_recording_read(&recording, ls_buffer_bytes(journal), &(ls_error){0}))
        return -1;
    int64_t frames = recording.frame_count;
    ls_recording_free(&recording);
    return frames;
}

/* A daemon's own file is ahead of the database's after a crash, and may be behind after a power
 * cut. */
static void prefer_own_file(load_job *job)
{
    ls_member_disk disk = ls_member_disk_of(&job->daemon->folder);
    ls_buffer own = {0};
    job->is_on_disk =
        disk.read(disk.context, ls_shared_journal_name(job->found.room).text, 0, &own) &&
        frames_of(&own) >= frames_of(&job->journal);
    ls_buffer_free(job->is_on_disk ? &job->journal : &own);
    if (job->is_on_disk)
        job->journal = own;
}

static bool fetch_content(load_job *job, ls_sql *sql, ls_error *error)
{
    ls_content_store *store = job->daemon->contents;
    const ls_folder *folder = &job->daemon->folder;
    ls_content_store_hold(store, &job->content);
    job->holds_content = true;
    if (ls_folder_stat(folder, ls_content_file_name(folder, &job->content).text, &(struct stat){0}))
        return true;
    ls_buffer bytes = {0};
    ls_shared_file_get(sql, ls_shared_content_name(&job->content).text, ls_buffer_sink(&bytes));
    ls_digest digest = ls_digest_of(ls_buffer_bytes(&bytes));
    bool stored = ls_digest_equal(&digest, &job->content)
                      ? ls_content_store_put(store, &digest, ls_buffer_bytes(&bytes), error)
                      : LS_FAIL(error, "the database does not have its content");
    if (stored)
        ls_content_store_release(store, &digest);
    ls_buffer_free(&bytes);
    return stored;
}

/* It needs no sync, since the database has the same. */
static bool write_journal(const load_job *job, ls_bytes valid, ls_bytes end, ls_error *error)
{
    const ls_folder *folder = &job->daemon->folder;
    ls_file_name name = ls_journal_file_name(folder, job->found.room);
    int file = ls_folder_open_file(folder, name.text, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    bool written = (file >= 0 && ls_file_write(file, valid) == valid.size &&
                    ls_file_write(file, end) == end.size) ||
                   LS_FAIL(error, "%s: %s", name.text, strerror(errno));
    if (file >= 0)
        close(file);
    return written;
}

/* Puts on the disk all that it takes to open the journal. */
static bool lay_out(load_job *job, ls_sql *sql, ls_error *error)
{
    ls_recording recording;
    if (!ls_recording_read(&recording, ls_buffer_bytes(&job->journal), error))
        return false;
    job->content = recording.opening.header.content;
    bool ends = job->purpose == LS_LOAD_TO_ABANDON && !recording.ended;
    bool writes = job->purpose != LS_LOAD_TO_PREPARE && (ends || !job->is_on_disk);
    ls_buffer end = {0};
    bool laid = (!recording.opening.content_by_hash || fetch_content(job, sql, error)) &&
                (!ends || ls_room_end_unplayed(&recording, &end, error)) &&
                (!writes || write_journal(job, (ls_bytes){job->journal.data, recording.valid_size},
                                          ls_buffer_bytes(&end), error));
    ls_buffer_free(&end);
    ls_recording_free(&recording);
    return laid;
}

static bool open_journal(load_job *job, ls_error *error)
{
    const ls_folder *folder = &job->daemon->folder;
    const ls_digest *known = &job->builds.at[0]->digest;
    ls_recovered *found = &job->found;
    ls_journal_request request = {found->room, ls_buffer_bytes(&job->journal), known, 1};
    if (job->purpose == LS_LOAD_TO_PREPARE)
        return ls_stored_journal_open(&found->file, folder, &request, error) == LS_JOURNAL_OPENED;
    ls_recovery_read(folder, known, found);
    return found->status == LS_RECOVERY_READ ||
           LS_FAIL(error, "%s", found->error.text[0] ? found->error.text : found->done.text);
}

static ls_load_status load(load_job *job, ls_sql *sql, ls_error *error)
{
    ls_journal_fetch(sql, job->found.room, &job->journal);
    if (ls_sql_has_failed(sql))
        return LS_LOAD_POSTPONED;
    if (job->purpose == LS_LOAD_TO_GO_ON || job->purpose == LS_LOAD_TO_ABANDON)
        prefer_own_file(job);
    if (job->journal.size == 0)
        return LS_LOADED_NOTHING;
    if (!lay_out(job, sql, error) || !open_journal(job, error))
        return ls_sql_has_failed(sql) ? LS_LOAD_POSTPONED : LS_LOAD_FAILED;
    const ls_recording *recording = &job->found.file.recording;
    if (recording->ended)
        return LS_LOADED_ENDED;
    job->loaded.content = ls_content_cache_open(&job->daemon->fleet.contents, &job->builds,
                                                &recording->opening, error);
    return job->loaded.content ? LS_LOADED : LS_LOAD_FAILED;
}

static void run_load(void *context, ls_sql *sql)
{
    load_job *job = context;
    job->loaded.status = load(job, sql, &job->loaded.error);
}

static void hand_to_member(load_job *job)
{
    ls_daemon *daemon = job->daemon;
    ls_hosted_room *hosted = job->hosted;
    bool prepares = job->purpose == LS_LOAD_TO_PREPARE;
    ls_recovery_log(&job->found);
    job->loaded.recording = &job->found.file.recording;
    job->loaded.user = hosted;
    if (prepares) {
        hosted->prepared = job->journal;
        job->journal = (ls_buffer){0};
    }
    ls_member_loaded(daemon->fleet.member, job->found.room, &job->loaded, ls_now_us());
    if (job->loaded.status == LS_LOADED_ENDED && !prepares) {
        ls_outcome outcome = ls_outcome_of(job->loaded.recording, job->found.written_s);
        ls_archive_add(daemon->archive, &outcome, (ls_buffer){0});
        ls_hosted_room_remove(hosted);
    }
    ls_daemon_wake(daemon);
}

static void on_loaded(void *context, const ls_row *row)
{
    (void)row;
    load_job *job = context;
    if (!job->daemon->stopped)
        hand_to_member(job);
    if (job->holds_content)
        ls_content_store_release(job->daemon->contents, &job->content);
    ls_content_release(job->loaded.content);
    ls_recording_file_close(&job->found.file);
    ls_buffer_free(&job->journal);
    ls_builds_release(&job->builds);
    free(job);
}

void ls_fleet_load(void *context, const char *room, ls_load_purpose purpose)
{
    ls_daemon *daemon = context;
    ls_hosted_room *hosted = ls_hosted_room_named(daemon, room);
    load_job *job = ls_alloc(1, sizeof *job);
    *job = (load_job){daemon, hosted, purpose, ls_builds_retain(&daemon->builds), hosted->prepared};
    memcpy(job->found.room, hosted->outcome.room, sizeof job->found.room);
    hosted->prepared = (ls_buffer){0};
    hosted->fetched |= purpose == LS_LOAD_TO_PREPARE || purpose == LS_LOAD_TO_PLAY;
    ls_database_run(daemon->fleet.loads, run_load, on_loaded, job);
}
