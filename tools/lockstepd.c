/* The `lockstepd` program: gives the daemon its game, and puts the admin, the delivery of results,
 * Agones and systemd around it. */
#include <malloc.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "admin/admin.h"
#include "base/text.h"
#include "builtin/content/world/notes.h"
#include "fleet/agones.h"
#include "fleet/systemd.h"
#include "games.h"
#include "log/log.h"
#include "shipped.h"
#include "streams.h"
#include "web/web.h"

typedef struct program {
    uv_loop_t loop;
    ls_settings settings;
    const ls_game *own_game; /* builtin or relay; NULL for a studio's */
    ls_path launcher;
    ls_daemon *daemon;
    ls_admin *admin;
    ls_web *web;
    ls_deliverer *delivery;
    ls_agones *agones;
    ls_systemd systemd;
} program;

static ls_content *load_content(void *context, const ls_game *game, ls_buffer *report)
{
    const ls_settings *settings = &((const program *)context)->settings;
    return ls_game_content(
        game, &(ls_content_request){&settings->content, .world = settings->world}, report);
}

static ls_content *load_draft(const ls_game *game, const ls_words *paths, ls_buffer *report,
                              ls_sources *sources, int32_t *free_guid)
{
    ls_content_request request = {paths, .offline = true, .sources = sources};
    request.free_guid = free_guid;
    return ls_game_content(game, &request, report);
}

static void on_draining(void *context)
{
    const program *server = context;
    ls_agones_stop_accepting(server->agones);
    ls_delivery_hurry(server->delivery);
}

static bool is_delivering(void *context)
{
    return ls_delivery_is_busy(((program *)context)->delivery);
}

static void on_result_stored(void *context)
{
    ls_delivery_wake(((program *)context)->delivery);
}

static bool prepare_reload(void *context, ls_error *error)
{
    return ls_admin_prepare_reload(((program *)context)->admin, error);
}

static void finish_reload(void *context, bool apply)
{
    ls_admin_finish_reload(((program *)context)->admin, apply);
}

static void on_stopping(void *context, bool drained)
{
    program *server = context;
    ls_systemd_stop(&server->systemd);
    ls_admin_close(server->admin);
    ls_web_close(server->web);
    ls_delivery_close(server->delivery);
    if (drained)
        ls_agones_shut_down(server->agones);
    else
        ls_agones_close(server->agones);
}

static bool is_healthy(void *daemon)
{
    return ls_daemon_is_healthy(daemon);
}

static bool is_playing(void *daemon, const char *match)
{
    return ls_daemon_is_playing(daemon, match);
}

static void each_moved_room(void *daemon, void (*visit)(void *visitor, const char *room),
                            void *visitor)
{
    ls_daemon_each_moved_room(daemon, visit, visitor);
}

static void on_located(void *daemon, const char *host, uint16_t port)
{
    if (!ls_daemon_settings(daemon)->advertise)
        ls_daemon_advertise(daemon, host, port);
}

static void on_told_to_drain(void *daemon)
{
    ls_daemon_drain(daemon);
}

static bool start_agones(program *server, ls_error *error)
{
    const char *text = getenv("AGONES_SDK_HTTP_PORT");
    int64_t port;
    if (!text || !text[0])
        return true;
    if (!ls_parse_integer(text, 1, UINT16_MAX, &port))
        return LS_FAIL(error, "AGONES_SDK_HTTP_PORT: '%s' is not a port", text);
    ls_hex key = ls_daemon_status_of(server->daemon).server_key;
    ls_agones_config config = {
        .port = (uint16_t)port,
        .public_key = key.text,
        .healthy = is_healthy,
        .playing = is_playing,
        .located = on_located,
        .drain = on_told_to_drain,
        .context = server->daemon,
        .each_moved_room = ls_daemon_member_id(server->daemon) ? each_moved_room : NULL,
    };
    server->agones = ls_agones_start(&server->loop, &config, error);
    return server->agones != NULL;
}

static bool start_delivery(program *server, ls_error *error)
{
    if (!server->settings.result_url)
        return true;
    ls_delivery_config config = {
        .url = server->settings.result_url,
        .database = ls_daemon_database(server->daemon),
        .member = ls_daemon_member_id(server->daemon),
    };
    server->delivery = ls_delivery_start(&server->loop, &config, error);
    return server->delivery || LS_FAIL(error, "--result-url: %s", error->text);
}

/* The shipped content is never written. */
static ls_content_folders content_folders_of(ls_words *paths)
{
    bool own = strcmp(paths->at[paths->count - 1], "builtin") != 0;
    ls_shipped_resolve_content(paths);
    return (ls_content_folders){paths, load_draft, ls_content_notes, ls_content_noted_worlds,
                                own ? ls_content_edit_note : NULL};
}

static bool start_admin(program *server, ls_error *error)
{
    ls_path pages = ls_shipped_path("server/web/pages");
    ls_web_config web = {pages.text};
    if (server->own_game == ls_shipped_game("builtin"))
        web.folders = content_folders_of(&server->settings.content);
    server->web = ls_web_open(&server->loop, &web);
    ls_admin_config config = {server->daemon, server->delivery, ls_web_routes(server->web)};
    return ls_admin_open(&server->admin, &server->loop, &config, error);
}

/* A designer who has tried a level in the sandbox must hear that it plays otherwise here. */
static void log_old_rules(const program *server)
{
    if (server->own_game == ls_shipped_game("builtin") &&
        ls_daemon_builds(server->daemon)->at[0]->rules == 1)
        ls_log(LS_LOG_INFO, "old_rules",
               "rooms play by rules 1, which the clients of release 0.1.0 know; for rules 2, add "
               "\"rules\": 2 to a content folder's settings.json");
}

static bool start(program *server, ls_buffer *faults)
{
    const ls_daemon_host host = {
        .game = server->own_game,
        .launcher = server->launcher.text,
        .load_content = load_content,
        .draining = on_draining,
        .is_busy = is_delivering,
        .result_stored = on_result_stored,
        .prepare_reload = prepare_reload,
        .finish_reload = finish_reload,
        .stopping = on_stopping,
        .context = server,
    };
    ls_error error;
    if (!ls_daemon_open(&server->daemon, &server->loop, &server->settings, &host, faults))
        return false;
    if (!start_delivery(server, &error) || !start_agones(server, &error) ||
        !start_admin(server, &error)) {
        ls_print(faults, "%s\n", error.text);
        return false;
    }
    log_old_rules(server);
    ls_daemon_start(server->daemon);
    server->systemd = (ls_systemd){is_healthy, server->daemon};
    ls_systemd_start(&server->systemd, &server->loop);
    return true;
}

static int serve(program *server)
{
    ls_buffer faults = {0}, plain = {0};
    uv_loop_init(&server->loop);
    ls_log_open(STDERR_FILENO, (ls_log_format)server->settings.log);
    bool started = start(server, &faults);
    if (!started)
        ls_daemon_stop(server->daemon);

    uv_run(&server->loop, UV_RUN_DEFAULT);
    ls_admin_free(server->admin);
    ls_web_free(server->web);
    ls_daemon_free(server->daemon);
    uv_loop_close(&server->loop);
    ls_log_close();

    ls_print_plain(&plain, ls_buffer_bytes(&faults), true);
    fputs(ls_buffer_text(&plain), stderr);
    ls_buffer_free(&plain);
    ls_buffer_free(&faults);
    return started ? LS_EXIT_OK : LS_EXIT_FAILED;
}

int main(int argc, char **argv)
{
    ls_streams_open();
    if (sodium_init() < 0)
        return LS_EXIT_FAILED;
    /* More than there are work queues. With libuv's four, long jobs would hold up short ones. */
    setenv("UV_THREADPOOL_SIZE", "24", false);
#ifdef M_ARENA_MAX
    /* Or each of those threads keeps the memory of the largest job that it has ever run. */
    mallopt(M_ARENA_MAX, 2);
#endif
    program server = {0};
    int status;
    if (ls_settings_load(&server.settings, argc, argv, &status)) {
        const ls_words *games = &server.settings.games;
        server.own_game = games->count == 1 ? ls_shipped_game(games->at[0]) : NULL;
        server.launcher = ls_shipped_program("lockstep-worker");
        status = serve(&server);
    }
    ls_settings_free(&server.settings);
    return status;
}
