/* Reads what may change while the daemon runs: the game's builds, content and trusted keys. */
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "daemon/state.h"
#include "log/log.h"
#include "store/secrets.h"
#include "worker/code.h"

static bool add_fault(ls_buffer *report, const char *flag, const ls_error *error)
{
    ls_print(report, "%s%s\n", flag, error->text);
    return false;
}

static ls_game_code *open_code(const ls_daemon *daemon, const char *path, ls_buffer *report)
{
    const ls_settings *settings = daemon->settings;
    ls_remote_config config = {daemon->host.launcher, settings->workers, .quiet = true,
                               .copy = true, .cancelled = &daemon->stopped};
    ls_error error;
    ls_game_code *code = NULL;
    if (!strpbrk(path, "/."))
        ls_error_set(&error,
                     "there is no game '%s'; use builtin or relay alone, or the paths of a game's "
                     "builds",
                     path);
    else
        code = ls_game_code_open(path, &config, settings->rooms_per_worker == 0, &error);
    if (!code)
        add_fault(report, "--game: ", &error);
    else if (ls_game_code_is_in_place(code))
        ls_print(report, "%s: warning: it runs only from its own folder, so do not overwrite it\n",
                 path);
    return code;
}

static ls_content *read_build(const ls_daemon *daemon, const char *path, ls_buffer *report)
{
    const ls_daemon_host *host = &daemon->host;
    if (host->game)
        return host->load_content(host->context, host->game, report);
    ls_game_code *code = open_code(daemon, path, report);
    ls_content *content = code ? host->load_content(host->context, code->game, report) : NULL;
    if (content)
        content->code = code;
    else
        ls_game_code_release(code);
    return content;
}

/* Takes over `build`. */
static bool add_build(const ls_daemon *daemon, ls_builds *builds, ls_content *build,
                      ls_error *error)
{
    const ls_game *game = build->game;
    size_t at = builds->count++;
    for (; at > 0 && builds->at[at - 1]->game->rules < game->rules; at--)
        builds->at[at] = builds->at[at - 1];
    builds->at[at] = build;

    const ls_builds *known = daemon->builds.count > 0 ? &daemon->builds : builds;
    for (size_t i = 0; i < known->count; i++)
        if (strcmp(known->at[i]->game->name, game->name) != 0)
            return LS_FAIL(error, "it is a build of %s, and a server has one game, here %s",
                           game->name, known->at[i]->game->name);
    return at == 0 || builds->at[at - 1]->game->rules != game->rules ||
           LS_FAIL(error, "another build has rules version %u too; give only one", game->rules);
}

bool ls_daemon_read_builds(const ls_daemon *daemon, ls_builds *builds, ls_buffer *report)
{
    const ls_words *paths = &daemon->settings->games;
    ls_error error;
    if (paths->count == 0 || paths->count > LS_MAX_BUILDS) {
        ls_print(report, "--game is given %zu times; use 1 to %d\n", paths->count, LS_MAX_BUILDS);
        return false;
    }
    for (size_t i = 0; i < paths->count; i++) {
        ls_content *build = read_build(daemon, paths->at[i], report);
        if (!build)
            return false;
        if (!add_build(daemon, builds, build, &error)) {
            ls_print(report, "--game: %s: %s\n", paths->at[i], error.text);
            return false;
        }
    }
    return true;
}

bool ls_daemon_try_builds(const ls_settings *settings, const ls_builds *builds, ls_room_cost *cost,
                          ls_buffer *report)
{
    ls_error error;
    for (size_t i = 0; i < builds->count; i++) {
        if (ls_try_world(settings, builds->at[i], settings->world, i == 0 ? cost : NULL, &error))
            continue;
        ls_print(report, "no room could start with --world %s and --room-size %u: %s\n",
                 settings->world, settings->queue.room_size, error.text);
        return false;
    }
    return true;
}

/* Every build was given the same content, unless its file changed meanwhile. */
bool ls_daemon_store_content(const ls_daemon *daemon, const ls_builds *builds, ls_error *error)
{
    const ls_content *newest = builds->at[0];
    for (size_t i = 1; i < builds->count; i++)
        if (!ls_digest_equal(&builds->at[i]->digest, &newest->digest))
            return LS_FAIL(error, "--content changed while it was being read; try again");
    return ls_content_store_put(daemon->contents, &newest->digest, newest->bytes, error);
}

bool ls_daemon_read_keys(const ls_daemon *daemon, ls_key_ring *ring, ls_error *error)
{
    const char *path = daemon->settings->trusted_keys;
    *ring = (ls_key_ring){0};
    ls_key_ring_add(ring, daemon->signer.public_key);
    return !path || ls_key_ring_read(ring, path, error) ||
           LS_FAIL(error, "--trusted-keys: %s", error->text);
}

void ls_daemon_log_load_warnings(ls_buffer *report)
{
    char *rest = NULL;
    for (char *line = strtok_r((char *)ls_buffer_text(report), "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest))
        ls_log(LS_LOG_WARNING, "load_warning", "%s", line);
    ls_buffer_clear(report);
}

void ls_daemon_offer_builds(ls_daemon *daemon)
{
    const ls_builds *builds = &daemon->builds;
    ls_lobby_build offered[LS_MAX_BUILDS];
    for (size_t i = 0; i < builds->count; i++)
        offered[i] = (ls_lobby_build){builds->at[i]->rules, ls_game_limits(builds->at[i]->game)};
    ls_lobby_set_builds(daemon->lobby, builds->at[0]->game->name, offered, builds->count);
}

typedef struct reload {
    ls_job job;
    ls_daemon *daemon;
    ls_reloaded *done;
    void *context;
    bool sound;
    ls_builds builds;
    ls_room_cost cost;
    ls_key_ring trusted;
    ls_certificate *certificate;
    ls_buffer report;
} reload;

static void read_all(ls_job *job)
{
    reload *fresh = (reload *)job;
    const ls_daemon *daemon = fresh->daemon;
    const ls_daemon_host *host = &daemon->host;
    ls_error error;
    if (!ls_daemon_read_keys(daemon, &fresh->trusted, &error) ||
        !ls_daemon_read_certificate(daemon->settings, &fresh->certificate, &error) ||
        (host->prepare_reload && !host->prepare_reload(host->context, &error)))
        add_fault(&fresh->report, "", &error);
    else if (ls_daemon_read_builds(daemon, &fresh->builds, &fresh->report) &&
             ls_daemon_try_builds(daemon->settings, &fresh->builds, &fresh->cost, &fresh->report))
        fresh->sound = ls_daemon_store_content(daemon, &fresh->builds, &error) ||
                       add_fault(&fresh->report, "", &error);
}

static void adopt(ls_daemon *daemon, reload *fresh)
{
    ls_content_store_release(daemon->contents, &daemon->builds.at[0]->digest);
    ls_builds old = daemon->builds;
    daemon->builds = fresh->builds;
    fresh->builds = old;
    daemon->load.room_cost = fresh->cost;
    daemon->trusted = fresh->trusted;
    if (fresh->certificate)
        ls_websocket_link_set_certificate(daemon->websockets, fresh->certificate);
    ls_daemon_offer_builds(daemon);
    ls_daemon_forget_worlds(daemon);
    ls_daemon_log_load_warnings(&fresh->report);

    const ls_content *newest = daemon->builds.at[0];
    ls_hex digest = ls_hex256(newest->digest.bytes);
    ls_json_string(ls_log_fields(), "content", digest.text);
    ls_json_integer(ls_log_fields(), "rules", newest->rules);
    ls_log(LS_LOG_INFO, "reloaded", "new rooms use content %.16s and rules version %u", digest.text,
           newest->rules);
}

static void finish(ls_job *job)
{
    reload *fresh = (reload *)job;
    const char *faults = fresh->sound ? NULL : ls_buffer_text(&fresh->report);
    const ls_daemon_host *host = &fresh->daemon->host;
    if (host->finish_reload)
        host->finish_reload(host->context, fresh->sound);
    if (fresh->sound)
        adopt(fresh->daemon, fresh);
    else
        ls_log(LS_LOG_ERROR, "reload_failed", "nothing was reloaded: %.2000s", faults);
    if (fresh->done)
        fresh->done(fresh->context, faults);
    ls_builds_release(&fresh->builds);
    ls_certificate_release(fresh->certificate);
    ls_buffer_free(&fresh->report);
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
