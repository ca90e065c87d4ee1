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
#include "store/membership.h"
#include "store/secrets.h"
#include "store/wal.h"

enum {
    HOUSEKEEPING_EVERY_MS = 50,
    LOAD_EVERY_NS = 1000000000,
    HEALTHY_US = 2000000,
    ARCHIVE_RETRY_MS = 2000,
    REPLAY_PATIENCE_MS = 60000,
    WATCH_FOLDER_EVERY_MS = 1000,
    /* After the last result, for farewells to arrive and for a backend to fetch the replay. */
    LINGER_MS = 2000,
    LAST_RESULTS_MS = 45000, /* after the drain's limit */
    SPARE_CONNECTIONS = 95,  /* for handshakes, and for telling people that the server is full */
    SPARE_DESCRIPTORS = 1024,
    DESCRIPTORS_A_ROOM = 5, /* its journal, and four for its worker */
};

static uint64_t wall_s(void *context)
{
    (void)context;
    return (uint64_t)time(NULL);
}

static void on_archived(void *context, const char *room, bool stored)
{
    ls_daemon *daemon = context;
    if (daemon->fleet.member)
        ls_member_release(daemon->fleet.member, room);
    if (!stored) {
        ls_json_string(ls_log_fields(), "room", room);
        ls_log(LS_LOG_WARNING, "room_lost", "room %s ended here, but another member had taken it",
               room);
    }
    daemon->status.rooms_ended += stored;
    daemon->linger_ms = uv_now(daemon->loop) + LINGER_MS;
    if (!daemon->stopped)
        daemon->host.result_stored(daemon->host.context);
}

static bool open_database(ls_daemon *daemon, ls_error *error)
{
    const ls_folder *folder = &daemon->folder;
    uint8_t session[LS_KEY_BYTES], signing[LS_TICKET_KEY_BYTES];
    if (!ls_database_url())
        daemon->database = ls_database_open(
            daemon->loop, ls_sql_open_sqlite(ls_folder_file(folder, "lockstep.db").text, error));
    if ((!ls_database_url() && !daemon->database) ||
        !ls_key_file_ensure(ls_folder_file(folder, "session.key").text, session, error) ||
        !ls_key_file_ensure(ls_folder_file(folder, "signing.key").text, signing, error) ||
        (ls_database_url() && !ls_fleet_open(daemon, session, signing, error)))
        return false;
    daemon->identity = ls_identity_of_secret(session);
    daemon->signer = ls_signer_of_seed(signing);
    return ls_daemon_read_keys(daemon, &daemon->trusted, error);
}

static bool open_store(ls_daemon *daemon, ls_error *error)
{
    const ls_settings *settings = daemon->settings;
    ls_file_name usual = ls_folder_default();
    if (!settings->data && !usual.text[0])
        return LS_FAIL(error, "--data is needed, since there is no home folder to keep data in");
    if (!ls_folder_open(&daemon->folder, settings->data ? settings->data : usual.text, error))
        return LS_FAIL(error, "--data: %s", error->text);
    if (!ls_wal_recover(&daemon->folder, error) || !open_database(daemon, error))
        return false;
    daemon->contents = ls_content_store_open(&daemon->folder);
    if (!ls_daemon_store_content(daemon, &daemon->builds, error))
        return false;

    daemon->folder_watch =
        ls_folder_watch_open(daemon->loop, &daemon->folder, WATCH_FOLDER_EVERY_MS);
    ls_journals_settings journals = ls_journals_defaults();
    if (ls_database_url()) /* a member ships its journals' files, which so must not lag */
        journals.group_from = SIZE_MAX;
    daemon->journals = ls_journals_open(daemon->loop, &daemon->folder, daemon->contents, &journals);
    ls_archive_settings archive = {
        .folder = &daemon->folder,
        .database = daemon->database,
        .signer = &daemon->signer,
        .deliver = settings->result_url != NULL,
        .contents = daemon->contents,
        .retry_ms = ARCHIVE_RETRY_MS,
        .replay_patience_ms = REPLAY_PATIENCE_MS,
        .max_age_s = (uint64_t)settings->replay_days * 86400,
        .max_bytes = (uint64_t)settings->replay_megabytes * 1000000,
        .lease_of = ls_database_url() ? ls_fleet_lease_of : NULL,
        .done = on_archived,
        .context = daemon,
    };
    daemon->archive = ls_archive_open(daemon->loop, &archive);
    return true;
}

static void open_lobby(ls_daemon *daemon, ls_transport transport, uint32_t connections)
{
    ls_lobby_settings settings = {
        .game = daemon->builds.at[0]->game,
        .identity = daemon->identity,
        .trusted = &daemon->trusted,
        .guests = ls_settings_admit_guests(daemon->settings),
        .connections = connections,
        .max_players = daemon->settings->max_players,
        .world = daemon->settings->world,
        .queue = daemon->settings->queue,
    };
    settings.queue.capacity = settings.max_players;
    ls_lobby_host host = {
        .transport = transport,
        .rooms = ls_daemon_room_host(daemon),
        .plan = ls_daemon_plan_for_queue,
        .expects = ls_resume_expects,
        .wall_s = wall_s,
        .context = daemon,
        .locate = ls_database_url() ? ls_fleet_locate : NULL,
    };
    daemon->lobby = ls_lobby_create(&settings, &host);
    ls_daemon_offer_builds(daemon);
}

static bool open_network(ls_daemon *daemon, ls_error *error)
{
    const ls_settings *settings = daemon->settings;
    uint32_t connections =
        LS_MIN(settings->max_players + SPARE_CONNECTIONS, LS_LINK_MAX_CONNECTIONS);
    daemon->link = ls_link_listen(settings->listen.address, connections, &daemon->identity, error);
    if (!daemon->link)
        return LS_FAIL(error, "--listen: %s", error->text);
    ls_address_name bound = ls_address_text(ls_link_bound_address(daemon->link));
    ls_text_copy(daemon->status.address, sizeof daemon->status.address,
                 settings->advertise ? settings->advertise : bound.text);
    ls_transport transport = ls_link_transport(daemon->link);
    if (!ls_daemon_open_websockets(daemon, &transport, &connections, error))
        return false;
    open_lobby(daemon, transport, connections);
    daemon->ticker = (ls_ticker){daemon->link, daemon->lobby, &daemon->status.tick_lateness,
                                 &daemon->status.tick_duration};
    return ls_ticker_open(&daemon->ticker, daemon->loop, error);
}

/* Every player may have a room. */
static void allow_descriptors(const ls_settings *settings)
{
    struct rlimit limit;
    rlim_t wanted = (rlim_t)settings->max_players * DESCRIPTORS_A_ROOM + LS_LINK_MAX_DESCRIPTORS +
                    SPARE_DESCRIPTORS;
    if (settings->websocket.on)
        wanted += (rlim_t)LS_WEBSOCKET_DESCRIPTORS *
                  (settings->max_players + SPARE_CONNECTIONS + LS_WEBSOCKET_PASSING_CONNECTIONS);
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
        daemon->signals[i].data = daemon;
        uv_signal_start(&daemon->signals[i], on_signal, numbers[i]);
    }
}

static void on_world_checked(void *context, const char *refusal)
{
    const ls_daemon *daemon = context;
    if (refusal && !daemon->stopped)
        ls_log(LS_LOG_ERROR, "world_refused", "no room can start with --world %s: %s",
               daemon->settings->world, refusal);
}

/* A trial match may take seconds, which the matches that wait to be resumed cannot spare. */
static bool try_builds(ls_daemon *daemon, ls_buffer *faults)
{
    const ls_settings *settings = daemon->settings;
    if (daemon->resuming.found.count > 0 && !daemon->host.game)
        return ls_daemon_check_world(daemon, settings->world, on_world_checked, daemon);
    return ls_daemon_try_builds(settings, &daemon->builds, &daemon->load.room_cost, faults);
}

bool ls_daemon_open(ls_daemon **daemon, uv_loop_t *loop, const ls_settings *settings,
                    const ls_daemon_host *host, ls_buffer *faults)
{
    ls_daemon *opened = ls_alloc(1, sizeof *opened);
    *opened = (ls_daemon){
        .settings = settings,
        .host = *host,
        .loop = loop,
        .status.started_s = wall_s(NULL),
        .workers = ls_workers_open(loop, settings->rooms_per_worker),
        .folder.lock = -1,
        .worlds.queues = {{loop}, {loop}, {loop}, {loop}},
        .resuming.queue.loop = loop,
        .reloads.loop = loop,
    };
    *daemon = opened;
    uv_loop_configure(loop, UV_METRICS_IDLE_TIME);
    uv_prepare_init(loop, &opened->before_waiting);
    uv_timer_init(loop, &opened->housekeeping);
    opened->before_waiting.data = opened->housekeeping.data = opened;
    for (size_t i = 0; i < LS_DAEMON_SIGNALS; i++)
        uv_signal_init(loop, &opened->signals[i]);
    /* A closed pipe and a file too large are errors of one write, and no reason to end. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    allow_descriptors(settings);

    if (!ls_daemon_read_builds(opened, &opened->builds, faults))
        return false;
    ls_daemon_log_load_warnings(faults);
    ls_error error;
    if (!open_store(opened, &error) || !open_network(opened, &error)) {
        ls_print(faults, "%s\n", error.text);
        return false;
    }
    if (ls_database_url())
        ls_fleet_join(opened);
    else
        ls_resume_find(opened);
    if (!try_builds(opened, faults))
        return false;
    watch_signals(opened); /* until now, a signal ends the process, whatever the game is doing */
    return true;
}

static void stop(ls_daemon *daemon, bool drained)
{
    if (daemon->stopped)
        return;
    daemon->stopped = true;
    if (daemon->running) {
        size_t rooms = ls_lobby_room_count(daemon->lobby);
        ls_json_integer(ls_log_fields(), "rooms", (int64_t)rooms);
        ls_log(LS_LOG_INFO, "stopped", "stopped, leaving %zu room%s to resume", rooms,
               rooms == 1 ? "" : "s");
    }
    if (daemon->lobby)
        ls_lobby_halt(daemon->lobby);
    ls_fleet_stop(daemon);
    for (ls_hosted_room *hosted = daemon->hosted_rooms, *next; hosted; hosted = next) {
        next = hosted->next;
        if (hosted->order) { /* no one has its tickets, so it is not to be resumed */
            ls_journal_file_discard(hosted->journal);
            hosted->journal = NULL;
        }
        ls_daemon_answer_order(hosted, LS_ORDER_UNAVAILABLE, "the server is stopping");
        if (hosted->claim)
            ls_daemon_go_on_ordering(hosted, LS_CLAIM_UNAVAILABLE, "the server is stopping");
    }
    ls_daemon_release_waiters(daemon);
    daemon->host.stopping(daemon->host.context, drained);
    ls_ticker_close(&daemon->ticker);
    ls_websocket_link_close(daemon->websockets);
    ls_workers_close(daemon->workers);
    uv_close((uv_handle_t *)&daemon->before_waiting, NULL);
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

/* A member's folder may not outlive it, so it waits for a database that is away. */
static bool has_rooms(const ls_daemon *daemon)
{
    if (daemon->fleet.member)
        return ls_member_status_of(daemon->fleet.member).busy &&
               uv_now(daemon->loop) < daemon->give_up_ms;
    for (const ls_hosted_room *hosted = daemon->hosted_rooms; hosted; hosted = hosted->next)
        if (!hosted->ended || !hosted->save_failed)
            return true;
    return false;
}

static bool has_work(const ls_daemon *daemon)
{
    return has_rooms(daemon) || ls_daemon_is_reading_journals(daemon) ||
           ls_archive_is_busy(daemon->archive) || uv_now(daemon->loop) < daemon->linger_ms ||
           daemon->host.is_busy(daemon->host.context);
}

static void go_on_draining(ls_daemon *daemon)
{
    ls_lobby *lobby = daemon->lobby;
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
    if (uv_hrtime() - daemon->load.since_ns >= LOAD_EVERY_NS) {
        ls_load_measure(daemon);
        for (ls_hosted_room *hosted = daemon->hosted_rooms; hosted; hosted = hosted->next)
            ls_hosted_room_retry(hosted);
    }
    if (daemon->draining)
        go_on_draining(daemon);
}

/* Whatever the loop has just done may have given a room news, which may answer someone who waits,
 * who may ask a room for more. All that is then to be sent goes in as few calls as it can. */
static void settle(uv_prepare_t *handle)
{
    ls_daemon *daemon = handle->data;
    do {
        if (ls_lobby_poll(daemon->lobby))
            ls_ticker_flush(&daemon->ticker);
    } while (ls_daemon_release_waiters(daemon));
    ls_workers_flush(daemon->workers);
}

bool ls_daemon_is_reachable(const ls_daemon *daemon)
{
    const ls_settings *settings = daemon->settings;
    return settings->advertise || daemon->located ||
           !ls_address_is_wildcard(settings->listen.address);
}

static void log_warnings(const ls_daemon *daemon)
{
    const ls_settings *settings = daemon->settings;
    const char *warning = ls_link_warning(daemon->link);
    if (warning)
        ls_log(LS_LOG_WARNING, "small_buffers", "%s", warning);
    if (!ls_daemon_is_reachable(daemon))
        ls_log(LS_LOG_WARNING, "not_advertised",
               "tickets say %s, which is no use on another machine; set --advertise",
               daemon->status.address);
    if (settings->queue.room_size > settings->max_players)
        ls_log(LS_LOG_WARNING, "small_capacity",
               "--room-size is %u and --max-players only %u, so the queue will never fill a room",
               settings->queue.room_size, settings->max_players);
}

void ls_daemon_start(ls_daemon *daemon)
{
    daemon->running = true;
    log_warnings(daemon);
    ls_load_start(daemon);
    if (daemon->fleet.member)
        ls_fleet_start(daemon);
    else
        ls_resume_start(daemon);
    ls_daemon_watch_crashes(daemon);
    ls_transport_events events = ls_lobby_events(daemon->lobby);
    if (daemon->websockets)
        ls_websocket_link_start(daemon->websockets, &events);
    uv_prepare_start(&daemon->before_waiting, settle);
    uv_timer_start(&daemon->housekeeping, keep_house, HOUSEKEEPING_EVERY_MS, HOUSEKEEPING_EVERY_MS);
    ls_daemon_wake(daemon);
}

void ls_daemon_drain(ls_daemon *daemon)
{
    if (daemon->draining || daemon->stopped)
        return;
    ls_lobby *lobby = daemon->lobby;
    size_t rooms = ls_lobby_room_count(lobby);
    daemon->draining = true;
    daemon->close_rooms_ms = uv_now(daemon->loop) + daemon->settings->drain_ms;
    daemon->give_up_ms = daemon->close_rooms_ms + LAST_RESULTS_MS;
    if (daemon->fleet.member)
        ls_member_drain(daemon->fleet.member);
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
    for (size_t i = 0; i < LS_DAEMON_SIGNALS; i++)
        uv_close((uv_handle_t *)&daemon->signals[i], NULL);
    uv_run(daemon->loop, UV_RUN_NOWAIT);
    ls_daemon_unwatch_crashes();
    if (daemon->lobby)
        ls_lobby_destroy(daemon->lobby);
    ls_link_close(daemon->link);
    ls_websocket_link_free(daemon->websockets);
    while (daemon->hosted_rooms)
        ls_hosted_room_remove(daemon->hosted_rooms);
    ls_archive_free(daemon->archive);
    ls_folder_watch_free(daemon->folder_watch);
    ls_content_store_free(daemon->contents);
    ls_fleet_free(&daemon->fleet);
    ls_database_close(daemon->database);
    ls_folder_close(&daemon->folder);
    ls_builds_release(&daemon->builds);
    ls_resume_free(&daemon->resuming);
    sodium_memzero(daemon, sizeof *daemon);
    free(daemon);
}

const ls_settings *ls_daemon_settings(const ls_daemon *daemon)
{
    return daemon->settings;
}

const ls_folder *ls_daemon_folder(const ls_daemon *daemon)
{
    return &daemon->folder;
}

const ls_builds *ls_daemon_builds(const ls_daemon *daemon)
{
    return &daemon->builds;
}

const ls_lobby *ls_daemon_lobby(const ls_daemon *daemon)
{
    return daemon->lobby;
}

ls_database *ls_daemon_database(ls_daemon *daemon)
{
    return daemon->database;
}

ls_daemon_status ls_daemon_status_of(const ls_daemon *daemon)
{
    ls_daemon_status status = daemon->status;
    status.bound = ls_link_bound_address(daemon->link);
    status.server_key = ls_hex256(daemon->identity.public_key);
    status.public_key = ls_hex256(daemon->signer.public_key);
    status.load_percent = daemon->load.percent;
    status.overloaded = daemon->load.overloaded;
    status.link = ls_link_totals_of(daemon->link);
    if (daemon->websockets)
        status.websockets = ls_websocket_link_status_of(daemon->websockets);
    if (daemon->fleet.member)
        status.fleet = ls_member_status_of(daemon->fleet.member);
    if (!daemon->stopped) {
        status.journal_errors = ls_journals_errors(daemon->journals);
        status.workers = ls_workers_status_of(daemon->workers);
    }
    return status;
}

void ls_daemon_each_worker(const ls_daemon *daemon, ls_worker_visitor *visit, void *context)
{
    if (!daemon->stopped)
        ls_workers_each(daemon->workers, visit, context);
}

bool ls_daemon_is_healthy(const ls_daemon *daemon)
{
    return !daemon->stopped && ls_now_us() < ls_lobby_due_us(daemon->lobby) + HEALTHY_US;
}

const char *ls_daemon_folder_fault(const ls_daemon *daemon)
{
    return ls_folder_watch_fault(daemon->folder_watch);
}

bool ls_daemon_withdraw(ls_daemon *daemon, const char *name)
{
    bool waited = ls_lobby_withdraw(daemon->lobby, name);
    ls_daemon_wake(daemon);
    return waited;
}

void ls_daemon_wake(ls_daemon *daemon)
{
    ls_ticker_wake(&daemon->ticker);
}

void ls_daemon_advertise(ls_daemon *daemon, const char *host, uint16_t port)
{
    daemon->located = true;
    snprintf(daemon->status.address, sizeof daemon->status.address,
             strchr(host, ':') ? "[%s]:%u" : "%s:%u", host, port);
}
