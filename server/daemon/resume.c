/* Takes up the matches that an earlier daemon left, while this one already answers. Their journals
 * are read on the thread pool, one by one; the games then load a few at a time. */
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "daemon/state.h"
#include "log/log.h"
#include "store/recovery.h"
#include "worker/remote.h"

enum {
    /* Loading may wait as well as work, but too many at once would starve the rooms that play. */
    LOADING_PER_CORE = 2,
    /* After this a room loads on, and the next has its turn too, so that a hang stops no other. */
    TURN_MS = 10000,
    /* Games that run on the loop load for this long, and then let it turn. */
    LOOP_SHARE_MS = 10,
};

typedef struct journal_job {
    ls_job job;
    ls_daemon *daemon;
    ls_builds builds;
    ls_content_cache contents;

    ls_recovered found;
    ls_content *content; /* for that room; NULL after a failure */
} journal_job;

static void read_journal(ls_job *base)
{
    journal_job *job = (journal_job *)base;
    ls_recovered *found = &job->found;
    ls_recovery_read(&job->daemon->folder, &job->builds.at[0]->digest, found);
    const ls_recording *recording = &found->file.recording;
    if (found->status == LS_RECOVERY_READ && !recording->ended)
        job->content =
            ls_content_cache_open(&job->contents, &job->builds, &recording->opening, &found->error);
}

static bool resume_room(ls_daemon *daemon, const ls_recording *recording, ls_content *content,
                        ls_error *error)
{
    ls_hosted_room *hosted = ls_hosted_room_add(daemon, recording->opening.room, "");
    const ls_room *room =
        ls_lobby_resume(daemon->lobby, recording, content, hosted, ls_now_us(), error);
    if (!room) {
        ls_hosted_room_remove(hosted);
        return false;
    }
    memcpy(hosted->save, ls_room_info_of(room)->save, sizeof hosted->save);
    ls_daemon_wake(daemon);
    return true;
}

static void take_up(journal_job *job)
{
    ls_daemon *daemon = job->daemon;
    ls_recovered *found = &job->found;
    const ls_recording *recording = &found->file.recording;
    ls_recovery_log(found);
    if (found->status == LS_RECOVERY_READ && recording->ended) {
        ls_outcome outcome = ls_outcome_of(recording, found->written_s);
        ls_archive_add(daemon->archive, &outcome, (ls_buffer){0});
    } else if (found->status == LS_RECOVERY_FAILED ||
               (found->status == LS_RECOVERY_READ &&
                !(job->content && resume_room(daemon, recording, job->content, &found->error)))) {
        ls_resume_give_up(daemon, found->room, found->error.text);
    }
}

static void read_next(journal_job *job)
{
    ls_daemon *daemon = job->daemon;
    ls_resuming *resuming = &daemon->resuming;
    if (ls_daemon_is_reading_journals(daemon)) {
        job->found = (ls_recovered){0};
        ls_text_copy(job->found.room, sizeof job->found.room, resuming->found.at[resuming->read]);
        ls_work_queue_add(&resuming->queue, &job->job);
        return;
    }
    ls_content_cache_free(&job->contents);
    ls_builds_release(&job->builds);
    free(job);
}

static void finish_journal(ls_job *base)
{
    journal_job *job = (journal_job *)base;
    if (!job->daemon->stopped)
        take_up(job);
    job->daemon->resuming.read++;
    ls_content_release(job->content);
    job->content = NULL;
    ls_recording_file_close(&job->found.file);
    read_next(job);
}

static void add_found(void *found, const char *room)
{
    ls_words_add(found, ls_strdup(room));
}

void ls_resume_find(ls_daemon *daemon)
{
    ls_folder_each_room(&daemon->folder, "journals", ".lsj", add_found, &daemon->resuming.found);
}

void ls_resume_start(ls_daemon *daemon)
{
    journal_job *job = ls_alloc(1, sizeof *job);
    *job = (journal_job){{read_journal, finish_journal}, daemon, ls_builds_retain(&daemon->builds)};
    read_next(job);
}

bool ls_daemon_is_reading_journals(const ls_daemon *daemon)
{
    return !daemon->stopped && daemon->resuming.read < daemon->resuming.found.count;
}

bool ls_resume_may_load(const ls_daemon *daemon, const ls_content *content)
{
    if (!ls_remote_game_of(content->game))
        return ls_now_us() / 1000 < uv_now(daemon->loop) + LOOP_SHARE_MS;
    uint64_t loading = 0;
    for (const ls_hosted_room *hosted = daemon->hosted_rooms; hosted; hosted = hosted->next)
        loading += !hosted->loaded && hosted->resuming_since_ms != 0 &&
                   uv_now(daemon->loop) - hosted->resuming_since_ms < TURN_MS;
    uint64_t cores = (daemon->load.capacity_ns + 999999999) / 1000000000;
    return loading < LOADING_PER_CORE * cores;
}

void ls_resume_give_up(ls_daemon *daemon, const char *room, const char *why)
{
    add_found(&daemon->resuming.failed, room);
    ls_json_string(ls_log_fields(), "room", room);
    ls_log(LS_LOG_ERROR, "resume_failed", "room %s is not resumed, and %s stays: %s", room,
           ls_journal_file_name(&daemon->folder, room).text, why);
}

bool ls_resume_has_failed(const ls_daemon *daemon, const char *room)
{
    const ls_words *failed = &daemon->resuming.failed;
    for (size_t i = 0; i < failed->count; i++)
        if (strcmp(failed->at[i], room) == 0)
            return true;
    return false;
}

bool ls_resume_expects(void *context, const char *room)
{
    return ls_resume_has_failed(context, room) || ls_daemon_is_reading_journals(context);
}

void ls_resume_free(ls_resuming *resuming)
{
    ls_words_free_copies(&resuming->found);
    ls_words_free_copies(&resuming->failed);
}
