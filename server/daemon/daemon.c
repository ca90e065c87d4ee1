/* The daemon's life: opening, its housekeeping, draining and stopping. */
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

#include "base/memory.h"
#include "base/text.h"
#include "daemon/state.h"
#include "log/log.h"
#include "store/secrets.h"

enum {
    HOUSEKEEPING_EVERY_MS = 50,
    LOAD_EVERY_NS = 1000000000,
    HEALTHY_US = 2000000,
    ARCHIVE_RETRY_MS = 2000,
    REPLAY_PATIENCE_MS = 60000,
    WATCH_FOLDER_EVERY_MS = 1000,
    /* After the last result, for farewells to arrive and for a backend to fetch the replay. */
    LINGER_MS = 2000,
    SPARE_PEERS = 95, /* for handshakes, and for telling people that the server is full */
    SPARE_DESCRIPTORS = 1024,
};

static uint64_t wall_s(void *context)
{
    (void)context;
    return (uint64_t)time(NULL);
}

static void on_result_stored(void *context)
{
    ls_daemon *daemon = context;
    daemon->parts.rooms_ended++;
    daemon->linger_ms = uv_now(daemon->loop) + LINGER_MS;
    if (!daemon->stopped)
        daemon->host.result_stored(daemon->host.context);
}

static bool load_keys(ls_daemon *daemon, ls_error *error)
{
    ls_daemon_parts *parts = &daemon->parts;
    uint8_t session[LS_KEY_BYTES], signing[LS_TICKET_KEY_BYTES];
    if (!ls_key_file_ensure(ls_folder_file(&parts->folder, "session.key").text, session, error) ||
        !ls_key_file_ensure(ls_folder_file(&parts->folder, "signing.key").text, signing, error))
        return false;
    parts->identity = ls_identity_of_secret(session);
    parts->signer = ls_signer_of_seed(signing);
    return ls_daemon_read_keys(daemon, &daemon->trusted, error);
}

static bool open_store(ls_daemon *daemon, ls_error *error)
{
    ls_daemon_parts *parts = &daemon->parts;
    const ls_settings *settings = parts->settings;
    ls_file_name usual = ls_folder_default();
    if (!settings->data && !usual.text[0])
        return LS_FAIL(error, "--data is needed, since there is no home folder to keep data in");
    if (!ls_folder_open(&parts->folder, settings->data ? settings->data : usual.text, error))
        return LS_FAIL(error, "--data: %s", error->text);
    parts->database =
        ls_database_open(daemon->loop, ls_folder_file(&parts->folder, "lockstep.db").text, error);
    if (!parts->database || !load_keys(daemon, error))
        return false;
    daemon->contents = ls_content_store_open(&parts->folder);
    if (!ls_content_store_put(daemon->contents, &parts->content->digest, parts->content->bytes,
                              error))
        return false;

    daemon->folder_watch =
        ls_folder_watch_open(daemon->loop, &parts->folder, WATCH_FOLDER_EVERY_MS);
    ls_journals_settings journals = ls_journals_defaults();
    daemon->journals = ls_journals_open(daemon->loop, &parts->folder, daemon->contents, &journals);
    ls_archive_settings archive = {
        .folder = &parts->folder,
        .database = parts->database,
        .signer = &parts->signer,
        .deliver = settings->result_url != NULL,
        .contents = daemon->contents,
        .retry_ms = ARCHIVE_RETRY_MS,
        .replay_patience_ms = REPLAY_PATIENCE_MS,
        .max_age_s = (uint64_t)settings->replay_days * 86400,
        .max_bytes = (uint64_t)settings->replay_megabytes * 1000000,
        .stored = on_result_stored,
        .context = daemon,
    };
    daemon->archive = ls_archive_open(daemon->loop, &archive);
    return true;
}

static void open_lobby(ls_daemon *daemon, uint32_t peers)
{
    ls_daemon_parts *parts = &daemon->parts;
    ls_lobby_settings settings = {
        .game = parts->game,
        .identity = parts->identity,
        .trusted = &daemon->trusted,
        .guests = ls_settings_admit_guests(parts->settings),
        .connections = peers,
        .max_players = parts->settings->max_players,
        .world = parts->settings->world,
        .queue = parts->settings->queue,
    };
    settings.queue.capacity = settings.max_players;
    ls_lobby_host host = {
        .transport = ls_link_transport(parts->link),
        .rooms = ls_daemon_room_host(daemon),
        .plan = ls_daemon_plan_for_queue,
        .wall_s = wall_s,
        .context = daemon,
    };
    parts->lobby = ls_lobby_create(&settings, &host);
}

static bool open_network(ls_daemon *daemon, ls_error *error)
{
    ls_daemon_parts *parts = &daemon->parts;
    const ls_settings *settings = parts->settings;
    uint32_t peers = LS_MIN(settings->max_players + SPARE_PEERS, LS_LINK_MAX_CONNECTIONS);
    parts->link = ls_link_listen(settings->listen.address, peers, &parts->identity, error);
    if (!parts->link)
        return LS_FAIL(error, "--listen: %s", error->text);
    ls_address_name bound = ls_address_text(ls_link_bound_address(parts->link));
    ls_text_copy(parts->address, sizeof parts->address,
                 settings->advertise ? settings->advertise : bound.text);
    open_lobby(daemon, peers);
    daemon->ticker =
        (ls_ticker){parts->link, parts->lobby, &parts->tick_lateness, &parts->tick_duration};
    return ls_ticker_open(&daemon->ticker, daemon->loop, error);
}

/* Each room holds its journal open, and every player may have a room. */
static void allow_descriptors(const ls_settings *settings)
{
    struct rlimit limit;
    rlim_t wanted = (rlim_t)settings->max_players + LS_LINK_MAX_DESCRIPTORS + SPARE_DESCRIPTORS;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= wanted)
        return;
    limit.rlim_cur = LS_MIN(wanted, limit.rlim_max);
    setrlimit(RLIMIT_NOFILE, &limit);
}

static void on_signal(uv_signal_t *handle, int number)
{
    ls_daemon *daemon = handle->data;
    if (daemon->stopped)
        return;
    if (number == SIGHUP) {
        if (!ls_daemon_reload(daemon, NULL, NULL))
            ls_log(LS_LOG_WARNING, "reload_failed", "a reload is under way; ask again after it");
    } else if (number == SIGTERM && !daemon->signalled) {
        daemon->signalled = true;
        ls_daemon_drain(daemon);
    } else {
        ls_daemon_stop(daemon);
    }
}

static void watch_signals(ls_daemon *daemon)
{
    static const int numbers[LS_DAEMON_SIGNALS] = {SIGTERM, SIGINT, SIGHUP};
    for (size_t i = 0; i < LS_COUNT(numbers); i++) {
        uv_signal_init(daemon->loop, &daemon->signals[i]);
        daemon->signals[i].data = daemon;
        uv_signal_start(&daemon->signals[i], on_signal, numbers[i]);
    }
    /* A closed pipe and a file too large are errors of one write, and no reason to end. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

bool ls_daemon_open(ls_daemon **daemon, uv_loop_t *loop, const ls_settings *settings,
                    const ls_daemon_host *host, ls_buffer *faults)
{
    ls_daemon *opened = ls_alloc(1, sizeof *opened);
    *opened = (ls_daemon){
        .parts = {settings, host->game, .folder = {.lock = -1}, .started_s = wall_s(NULL)},
        .host = *host,
        .loop = loop,
        .reloads = {.loop = loop},
    };
    *daemon = opened;
    uv_loop_configure(loop, UV_METRICS_IDLE_TIME);
    uv_check_init(loop, &opened->after_turn);
    uv_timer_init(loop, &opened->housekeeping);
    opened->housekeeping.data = opened;
    watch_signals(opened);
    allow_descriptors(settings);

    opened->parts.content = ls_daemon_read_content(opened, faults);
    if (!opened->parts.content)
        return false;
    ls_error error;
    if (open_store(opened, &error) && open_network(opened, &error))
        return true;
    ls_print(faults, "%s\n", error.text);
    return false;
}

static void measure_load(ls_daemon *daemon)
{
    uint64_t now_ns = uv_hrtime(), idle_ns = uv_metrics_idle_time(daemon->loop);
    uint64_t span_ns = now_ns - daemon->load_since_ns;
    uint64_t busy_ns = span_ns - LS_MIN(idle_ns - daemon->idle_before_ns, span_ns);
    uint32_t percent = (uint32_t)(busy_ns * 100 / span_ns);
    daemon->load_since_ns = now_ns;
    daemon->idle_before_ns = idle_ns;

    bool overloaded = percent > daemon->parts.settings->max_load_percent;
    if (overloaded == daemon->parts.overloaded)
        return;
    daemon->parts.overloaded = overloaded;
    ls_lobby_set_overloaded(daemon->parts.lobby, overloaded);
    ls_json_integer(ls_log_fields(), "percent", percent);
    if (overloaded)
        ls_log(LS_LOG_WARNING, "overloaded", "the loop is %u%% busy, so no room opens", percent);
    else
        ls_log(LS_LOG_INFO, "relieved", "the loop is %u%% busy, and rooms open again", percent);
}

static void stop(ls_daemon *daemon, bool drained)
{
    if (daemon->stopped)
        return;
    daemon->stopped = true;
    if (daemon->load_since_ns) {
        size_t rooms = ls_lobby_room_count(daemon->parts.lobby);
        ls_json_integer(ls_log_fields(), "rooms", (int64_t)rooms);
        ls_log(LS_LOG_INFO, "stopped", "stopped, leaving %zu room%s to resume", rooms,
               rooms == 1 ? "" : "s");
    }
    ls_daemon_release_waiters(daemon);
    daemon->host.stopping(daemon->host.context, drained);
    ls_ticker_close(&daemon->ticker);
    uv_close((uv_handle_t *)&daemon->after_turn, NULL);
    uv_close((uv_handle_t *)&daemon->housekeeping, NULL);
    /* They stay caught, so that one more signal cannot cut short what is being written. */
    for (size_t i = 0; i < LS_DAEMON_SIGNALS; i++)
        uv_unref((uv_handle_t *)&daemon->signals[i]);
    if (daemon->journals) {
        ls_journals_close(daemon->journals);
        ls_archive_stop(daemon->archive);
        ls_folder_watch_stop(daemon->folder_watch);
    }
}

void ls_daemon_stop(ls_daemon *daemon)
{
    stop(daemon, false);
}

static bool has_work(const ls_daemon *daemon)
{
    for (const ls_hosted_room *hosted = daemon->hosted_rooms; hosted; hosted = hosted->next)
        if (!hosted->ended || !hosted->save_failed)
            return true;
    return ls_archive_is_busy(daemon->archive) || uv_now(daemon->loop) < daemon->linger_ms ||
           daemon->host.is_busy(daemon->host.context);
}

static void go_on_draining(ls_daemon *daemon)
{
    ls_lobby *lobby = daemon->parts.lobby;
    if (uv_now(daemon->loop) >= daemon->close_rooms_ms && ls_lobby_room_count(lobby) > 0) {
        daemon->close_rooms_ms = UINT64_MAX;
        ls_log(LS_LOG_WARNING, "drain_limit",
               "the drain's limit has come, so the rooms are closed");
        for (size_t i = ls_lobby_room_count(lobby); i-- > 0;)
            ls_room_close(ls_lobby_room_at(lobby, i));
        ls_daemon_wake(daemon);
    }
    if (!has_work(daemon))
        stop(daemon, true);
}

static void keep_house(uv_timer_t *timer)
{
    ls_daemon *daemon = timer->data;
    if (uv_hrtime() - daemon->load_since_ns >= LOAD_EVERY_NS) {
        measure_load(daemon);
        for (ls_hosted_room *hosted = daemon->hosted_rooms; hosted; hosted = hosted->next)
            ls_hosted_room_retry(hosted);
    }
    if (daemon->draining)
        go_on_draining(daemon);
}

static void log_warnings(const ls_daemon_parts *parts)
{
    const ls_settings *settings = parts->settings;
    const char *warning = ls_link_warning(parts->link);
    if (warning)
        ls_log(LS_LOG_WARNING, "small_buffers", "%s", warning);
    if (!settings->advertise && ls_address_is_wildcard(settings->listen.address))
        ls_log(LS_LOG_WARNING, "not_advertised",
               "tickets say %s, which is no use on another machine; set --advertise",
               parts->address);
    if (settings->queue.room_size > settings->max_players)
        ls_log(LS_LOG_WARNING, "small_capacity",
               "--room-size is %u and --max-players only %u, so the queue will never fill a room",
               settings->queue.room_size, settings->max_players);
}

void ls_daemon_start(ls_daemon *daemon)
{
    log_warnings(&daemon->parts);
    ls_daemon_resume_rooms(daemon);
    ls_daemon_watch_crashes(daemon);
    daemon->load_since_ns = uv_hrtime();
    uv_timer_start(&daemon->housekeeping, keep_house, HOUSEKEEPING_EVERY_MS, HOUSEKEEPING_EVERY_MS);
    ls_daemon_wake(daemon);
}

void ls_daemon_drain(ls_daemon *daemon)
{
    if (daemon->draining || daemon->stopped)
        return;
    ls_lobby *lobby = daemon->parts.lobby;
    size_t rooms = ls_lobby_room_count(lobby);
    daemon->draining = true;
    daemon->close_rooms_ms = uv_now(daemon->loop) + daemon->parts.settings->drain_ms;
    if (ls_lobby_status_of(lobby).queued > 0)
        daemon->linger_ms = uv_now(daemon->loop) + LINGER_MS;
    ls_lobby_drain(lobby);
    ls_daemon_wake(daemon);
    ls_json_integer(ls_log_fields(), "rooms", (int64_t)rooms);
    ls_log(LS_LOG_INFO, "draining", "draining: no new rooms, and %zu to finish", rooms);
    daemon->host.draining(daemon->host.context);
}

void ls_daemon_free(ls_daemon *daemon)
{
    ls_daemon_parts *parts = &daemon->parts;
    for (size_t i = 0; i < LS_DAEMON_SIGNALS; i++)
        uv_close((uv_handle_t *)&daemon->signals[i], NULL);
    uv_run(daemon->loop, UV_RUN_NOWAIT);
    ls_daemon_unwatch_crashes();
    if (parts->lobby)
        ls_lobby_destroy(parts->lobby);
    ls_link_close(parts->link);
    while (daemon->hosted_rooms)
        ls_hosted_room_remove(daemon->hosted_rooms);
    ls_archive_free(daemon->archive);
    ls_folder_watch_free(daemon->folder_watch);
    ls_content_store_free(daemon->contents);
    ls_database_close(parts->database);
    ls_folder_close(&parts->folder);
    ls_content_release(parts->content);
    sodium_memzero(daemon, sizeof *daemon);
    free(daemon);
}

const ls_daemon_parts *ls_daemon_parts_of(const ls_daemon *daemon)
{
    return &daemon->parts;
}

bool ls_daemon_is_healthy(const ls_daemon *daemon)
{
    return !daemon->stopped && ls_now_us() < ls_lobby_due_us(daemon->parts.lobby) + HEALTHY_US;
}

const char *ls_daemon_folder_fault(const ls_daemon *daemon)
{
    return ls_folder_watch_fault(daemon->folder_watch);
}

uint64_t ls_daemon_journal_errors(const ls_daemon *daemon)
{
    return daemon->stopped ? 0 : ls_journals_errors(daemon->journals);
}

void ls_daemon_wake(ls_daemon *daemon)
{
    ls_ticker_wake(&daemon->ticker);
}

void ls_daemon_advertise(ls_daemon *daemon, const char *host, uint16_t port)
{
    snprintf(daemon->parts.address, sizeof daemon->parts.address, "%s:%u", host, port);
}
