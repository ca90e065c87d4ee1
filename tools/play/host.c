#include "host.h"

#include <time.h>

#include "base/memory.h"
#include "base/text.h"
#include "daemon/ticker.h"
#include "link/link.h"
#include "worker/local.h"

enum { DEFAULT_PORT = 7777, SPARE_CONNECTIONS = 16, FAREWELL_POLL_MS = 20, FAREWELL_POLLS = 50 };

struct ls_host {
    ls_room_plan plan;
    ls_buffer progress;
    bool started; /* its one room */
    ls_address address;

    uv_thread_t thread;
    uv_loop_t loop;
    uv_async_t stop;
    uv_timer_t farewell;
    int polls;
    ls_ticker ticker;
    ls_histogram lateness, duration;
};

static bool plan_room(void *context, const char *world, uint32_t rules, ls_room_plan *plan,
                      ls_error *error)
{
    ls_host *host = context;
    (void)world, (void)rules;
    if (host->started)
        return LS_FAIL(error, "the host's match has started; you can still watch it");
    host->started = true;
    *plan = host->plan;
    return true;
}

static uint64_t wall_s(void *context)
{
    (void)context;
    return (uint64_t)time(NULL);
}

static ls_runner *open_runner(void *context, ls_room *room, bool alone)
{
    (void)context, (void)alone;
    return ls_local_runner_open(ls_room_info_of(room)->content);
}

static bool record_nothing(void *context, ls_room *room, ls_bytes records)
{
    (void)context, (void)room, (void)records;
    return false;
}

static void ignore_snapshot(void *context, ls_room *room, uint32_t frame, ls_bytes state,
                            bool lasting)
{
    (void)context, (void)room, (void)frame, (void)state, (void)lasting;
}

static void ignore_notice(void *context, const ls_notice *notice)
{
    (void)context, (void)notice;
}

/* The content is opened again, as this thread's own. */
static bool make_plan(ls_host *host, const ls_match *trial, ls_error *error)
{
    ls_room_plan *plan = &host->plan;
    const ls_content *content = ls_match_content(trial);
    ls_bytes progress = ls_match_progress(trial);
    ls_write(&host->progress, progress.data, progress.size);
    plan->progress = ls_buffer_bytes(&host->progress);
    plan->settings = ls_room_settings_default();
    plan->settings.late = LS_LATE_WAIT;
    plan->header = *ls_match_header(trial);
    ls_text_copy(plan->id, sizeof plan->id, ls_hex64(plan->header.seed).text);
    plan->content = ls_content_open(content->game, content->bytes, error);
    return plan->content != NULL;
}

static bool open_lobby(ls_host *host, const ls_host_config *config, ls_error *error)
{
    uint32_t room_size = host->plan.header.seats, players = room_size + LS_MAX_SPECTATORS;
    ls_identity identity = ls_identity_random();
    ls_address wanted;
    if (ls_address_resolve(config->listen, DEFAULT_PORT, &wanted, error))
        host->ticker.link = ls_link_listen(wanted, players + SPARE_CONNECTIONS, &identity, error);
    if (!host->ticker.link)
        return LS_FAIL(error, "--listen: %s", error->text);
    host->address = ls_link_bound_address(host->ticker.link);

    ls_lobby_settings settings = {
        .game = host->plan.content->game,
        .identity = identity,
        .guests = true,
        .connections = players + SPARE_CONNECTIONS,
        .max_players = players,
        .world = host->plan.header.world,
        .queue = {.room_size = room_size, .capacity = players},
    };
    const ls_lobby_host hooks = {
        .transport = ls_link_transport(host->ticker.link),
        .rooms = {open_runner, record_nothing, ignore_snapshot, ignore_notice},
        .plan = plan_room,
        .wall_s = wall_s,
        .context = host,
    };
    host->ticker.lobby = ls_lobby_create(&settings, &hooks);
    host->ticker.lateness = &host->lateness;
    host->ticker.duration = &host->duration;
    return ls_ticker_open(&host->ticker, &host->loop, error);
}

static void on_farewell(uv_timer_t *timer)
{
    ls_host *host = LS_OWNER(timer, ls_host, farewell);
    if (ls_lobby_room_count(host->ticker.lobby) > 0 && ++host->polls < FAREWELL_POLLS)
        return;
    ls_ticker_close(&host->ticker);
    uv_close((uv_handle_t *)timer, NULL);
}

static void on_stop(uv_async_t *stop)
{
    ls_host *host = LS_OWNER(stop, ls_host, stop);
    ls_lobby_drain(host->ticker.lobby);
    if (ls_lobby_room_count(host->ticker.lobby) > 0)
        ls_room_close(ls_lobby_room_at(host->ticker.lobby, 0));
    ls_ticker_wake(&host->ticker);
    uv_timer_init(&host->loop, &host->farewell);
    uv_timer_start(&host->farewell, on_farewell, FAREWELL_POLL_MS, FAREWELL_POLL_MS);
    uv_close((uv_handle_t *)stop, NULL);
}

static void serve(void *context)
{
    ls_host *host = context;
    ls_ticker_wake(&host->ticker);
    uv_run(&host->loop, UV_RUN_DEFAULT);
}

static void free_host(ls_host *host)
{
    uv_run(&host->loop, UV_RUN_DEFAULT);
    uv_loop_close(&host->loop);
    if (host->ticker.lobby)
        ls_lobby_destroy(host->ticker.lobby);
    ls_link_close(host->ticker.link);
    ls_content_release(host->plan.content);
    ls_buffer_free(&host->progress);
    free(host);
}

ls_host *ls_host_start(const ls_host_config *config, ls_error *error)
{
    ls_host *host = ls_alloc(1, sizeof *host);
    uv_loop_init(&host->loop);
    if (make_plan(host, config->trial, error) && open_lobby(host, config, error)) {
        uv_async_init(&host->loop, &host->stop, on_stop);
        int status = uv_thread_create(&host->thread, serve, host);
        if (status == 0)
            return host;
        ls_error_set(error, "cannot start the host's thread: %s", uv_strerror(status));
        uv_close((uv_handle_t *)&host->stop, NULL);
        ls_ticker_close(&host->ticker);
    }
    free_host(host);
    return NULL;
}

ls_address ls_host_address(const ls_host *host)
{
    return host->address;
}

void ls_host_stop(ls_host *host)
{
    if (!host)
        return;
    uv_async_send(&host->stop);
    uv_thread_join(&host->thread);
    free_host(host);
}
