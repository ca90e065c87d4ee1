/* Reads what may change while the daemon runs: the content and the trusted keys. */
#include "base/memory.h"
#include "daemon/state.h"
#include "log/log.h"
#include "store/secrets.h"

static bool check_world(const ls_settings *settings, ls_content *content, const char *world,
                        ls_error *error)
{
    ls_header header = ls_daemon_header(settings, content, world, (ls_bytes){0});
    ls_match *trial = ls_match_create(content, &header, (ls_bytes){0}, error);
    bool started = trial != NULL;
    ls_match_destroy(trial);
    return started;
}

bool ls_daemon_check_world(const ls_daemon *daemon, const char *world, ls_error *error)
{
    return check_world(daemon->parts.settings, daemon->parts.content, world, error);
}

ls_content *ls_daemon_read_content(const ls_daemon *daemon, ls_buffer *faults)
{
    const ls_settings *settings = daemon->parts.settings;
    ls_content *content = daemon->host.load_content(daemon->host.context, faults);
    ls_error error;
    if (!content || check_world(settings, content, settings->world, &error))
        return content;
    ls_print(faults, "no room could start with --world %s and --room-size %u: %s\n",
             settings->world, settings->queue.room_size, error.text);
    ls_content_release(content);
    return NULL;
}

bool ls_daemon_read_keys(const ls_daemon *daemon, ls_key_ring *ring, ls_error *error)
{
    const char *path = daemon->parts.settings->trusted_keys;
    *ring = (ls_key_ring){0};
    ls_key_ring_add(ring, daemon->parts.signer.public_key);
    return !path || ls_key_ring_read(ring, path, error) ||
           LS_FAIL(error, "--trusted-keys: %s", error->text);
}

typedef struct reload {
    ls_job job;
    ls_daemon *daemon;
    ls_reloaded *done;
    void *context;
    ls_content *content; /* NULL if anything is wrong */
    ls_key_ring trusted;
    ls_buffer faults;
} reload;

static void read_all(ls_job *job)
{
    reload *fresh = (reload *)job;
    ls_error error;
    const ls_daemon_host *host = &fresh->daemon->host;
    if (ls_daemon_read_keys(fresh->daemon, &fresh->trusted, &error) &&
        (!host->prepare_reload || host->prepare_reload(host->context, &error)))
        fresh->content = ls_daemon_read_content(fresh->daemon, &fresh->faults);
    else
        ls_print(&fresh->faults, "%s\n", error.text);
    if (fresh->content && !ls_content_store_put(fresh->daemon->contents, &fresh->content->digest,
                                                fresh->content->bytes, &error)) {
        ls_print(&fresh->faults, "%s\n", error.text);
        ls_content_release(fresh->content);
        fresh->content = NULL;
    }
}

static void adopt(ls_daemon *daemon, const reload *fresh)
{
    ls_hex digest = ls_hex256(fresh->content->digest.bytes);
    ls_content_store_release(daemon->contents, &daemon->parts.content->digest);
    ls_content_release(daemon->parts.content);
    daemon->parts.content = fresh->content;
    daemon->trusted = fresh->trusted;
    ls_json_string(ls_log_fields(), "content", digest.text);
    ls_log(LS_LOG_INFO, "reloaded", "new rooms use content %.16s", digest.text);
}

static void finish(ls_job *job)
{
    reload *fresh = (reload *)job;
    const char *faults = fresh->content ? NULL : ls_buffer_text(&fresh->faults);
    const ls_daemon_host *host = &fresh->daemon->host;
    if (host->finish_reload)
        host->finish_reload(host->context, fresh->content != NULL);
    if (fresh->content)
        adopt(fresh->daemon, fresh);
    else
        ls_log(LS_LOG_ERROR, "reload_failed", "nothing was reloaded: %.2000s", faults);
    if (fresh->done)
        fresh->done(fresh->context, faults);
    ls_buffer_free(&fresh->faults);
    free(fresh);
}

bool ls_daemon_reload(ls_daemon *daemon, ls_reloaded *done, void *context)
{
    if (daemon->reloads.count > 0)
        return false;
    reload *fresh = ls_alloc(1, sizeof *fresh);
    *fresh = (reload){{read_all, finish}, daemon, done, context};
    ls_work_queue_add(&daemon->reloads, &fresh->job);
    return true;
}
