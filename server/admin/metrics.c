#include "admin/metrics.h"

#include <inttypes.h>
#include <time.h>

#include "base/memory.h"
#include "log/log.h"

typedef struct figure {
    const char *name;
    const char *help;
    uint64_t value;
} figure;

static void write_head(ls_buffer *text, const char *name, const char *type, const char *help)
{
    ls_print(text, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void write_figures(ls_buffer *text, const char *type, const figure *figures, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        write_head(text, figures[i].name, type, figures[i].help);
        ls_print(text, "%s %" PRIu64 "\n", figures[i].name, figures[i].value);
    }
}

static void write_gauges(ls_buffer *text, const ls_daemon *daemon, const ls_lobby_status *status)
{
    ls_daemon_status own = ls_daemon_status_of(daemon);
    size_t rooms = ls_lobby_room_count(ls_daemon_lobby(daemon)), unrecorded = 0, resident = 0;
    for (size_t i = 0; i < rooms; i++)
        unrecorded += !ls_daemon_is_recording(ls_lobby_room_at(ls_daemon_lobby(daemon), i));
    uv_resident_set_memory(&resident);
    const figure gauges[] = {
        {"lockstep_rooms", "Rooms that are open.", rooms},
        {"lockstep_rooms_unrecorded", "Rooms that would not outlive a crash.", unrecorded},
        {"lockstep_players", "Players connected to a seat.", status->players},
        {"lockstep_spectators", "Spectators connected.", status->spectators},
        {"lockstep_websockets", "Sessions over WebSocket.", own.websockets.connections},
        {"lockstep_queue_players", "Players waiting for a room.", status->queued},
        {"lockstep_seats_held", "Seats taken, or kept for absent players.", status->seats_held},
        {"lockstep_max_players", "The capacity.", ls_daemon_settings(daemon)->max_players},
        {"lockstep_draining", "1 while the server drains.", status->draining},
        {"lockstep_fleet_members", "Members whose leases are good.", own.fleet.members},
        {"lockstep_database_away", "1 while the fleet's database does not answer.",
         own.fleet.cut_off},
        {"lockstep_overloaded", "1 while the server is too busy for more rooms.", own.overloaded},
        {"lockstep_load_percent", "What --max-load is compared with.", own.load_percent},
        {"lockstep_workers", "Worker processes.", own.workers.running},
        {"lockstep_worker_memory_bytes", "Memory that the workers hold.", own.workers.bytes},
        {"lockstep_data_folder_lost", "1 while the data folder is deleted or replaced.",
         ls_daemon_folder_fault(daemon) != NULL},
        {"process_resident_memory_bytes", "Resident memory.", resident},
        {"process_start_time_seconds", "When the server started, since 1970.", own.started_s},
    };
    write_figures(text, "gauge", gauges, LS_COUNT(gauges));
}

static void write_counters(ls_buffer *text, const ls_daemon *daemon, const ls_totals *totals,
                           const ls_admin_totals *admin)
{
    ls_daemon_status own = ls_daemon_status_of(daemon);
    const figure counters[] = {
        {"lockstep_rooms_started_total", "Matches begun.", own.rooms_started},
        {"lockstep_rooms_resumed_total", "Matches resumed from a journal.", own.rooms_resumed},
        {"lockstep_rooms_ended_total", "Matches whose result was stored.", own.rooms_ended},
        {"lockstep_rooms_failed_total", "Matches that their game's fault ended.", own.rooms_failed},
        {"lockstep_rooms_moved_total", "Matches handed over to another member.", own.fleet.moved},
        {"lockstep_rooms_taken_total", "Matches taken from a lost member.", own.fleet.taken},
        {"lockstep_rooms_lost_total", "Matches that another member took.", own.fleet.replaced},
        {"lockstep_syncs_total", "Syncs with the fleet's database.", own.fleet.syncs},
        {"lockstep_sync_failures_total", "Those that failed.", own.fleet.failed_syncs},
        {"lockstep_shipped_bytes_total", "Bytes of journals shipped.", own.fleet.shipped_bytes},
        {"lockstep_workers_started_total", "Workers started for rooms.", own.workers.started},
        {"lockstep_worker_faults_total", "Workers that crashed, hung or passed a limit.",
         own.workers.failed},
        {"lockstep_frames_total", "Frames made.", totals->frames},
        {"lockstep_slipped_frames_total", "Frames given up after a stall.", totals->slipped_frames},
        {"lockstep_inputs_total", "Players' inputs put into frames.", totals->inputs},
        {"lockstep_filled_inputs_total", "Late inputs that were filled in.", totals->filled},
        {"lockstep_illegal_inputs_total", "Inputs with illegal bits.", totals->illegal_bits},
        {"lockstep_floods_total", "Times that a player sent too much.", totals->floods},
        {"lockstep_desyncs_total", "Checksums that did not match.", totals->desyncs},
        {"lockstep_received_bytes_total", "UDP payload received.", own.link.bytes_in},
        {"lockstep_sent_bytes_total", "UDP payload sent.", own.link.bytes_out},
        {"lockstep_received_datagrams_total", "Datagrams received.", own.link.datagrams_in},
        {"lockstep_sent_datagrams_total", "Datagrams sent.", own.link.datagrams_out},
        {"lockstep_send_errors_total", "Datagrams that could not be sent.", own.link.send_errors},
        {"lockstep_journal_errors_total", "Failed or slow writes of journals.", own.journal_errors},
        {"lockstep_results_delivered_total", "Results that the result URL accepted.",
         admin->results.delivered},
        {"lockstep_delivery_failures_total", "Posts to the result URL that failed.",
         admin->results.failures},
        {"lockstep_dropped_log_lines_total", "Lines that the log's reader was too slow for.",
         ls_log_dropped()},
    };
    write_figures(text, "counter", counters, LS_COUNT(counters));
}

static void write_refusal(ls_buffer *text, const char *reason, uint64_t count)
{
    ls_print(text, "lockstep_refusals_total{reason=\"%s\"} %" PRIu64 "\n", reason, count);
}

static void write_refusals(ls_buffer *text, const ls_daemon_status *own, const ls_totals *totals,
                           const ls_admin_totals *admin)
{
    const ls_link_totals *link = &own->link;
    write_head(text, "lockstep_refusals_total", "counter", "Peers and requests turned away.");
    for (ls_reason reason = 0; reason < LS_REASON_COUNT; reason++)
        if (reason != LS_REASON_OVER)
            write_refusal(text, ls_reason_name(reason),
                          totals->farewells[reason] +
                              (reason == LS_REASON_TAMPERED ? link->datagrams_tampered : 0));
    write_refusal(text, "bad_datagram", link->datagrams_refused);
    write_refusal(text, "handshake_limit",
                  link->handshakes_refused + own->websockets.handshakes_refused);
    write_refusal(text, "handshake_expired",
                  link->handshakes_expired + own->websockets.handshakes_expired);
    write_refusal(text, "websocket_client", own->websockets.malformed);
    write_refusal(text, "slow_reader", own->websockets.slow_readers);
    write_refusal(text, "http_token", admin->token_refusals);
    write_refusal(text, "http_client", admin->http_refusals);
    write_refusal(text, "rcon_client", admin->rcon_refusals);
}

static void write_seconds(ls_buffer *text, uint64_t time_us)
{
    ls_print(text, "%" PRIu64 ".%06" PRIu64 "\n", time_us / 1000000, time_us % 1000000);
}

static void write_histogram(ls_buffer *text, const char *name, const char *help,
                            const ls_histogram *histogram)
{
    uint64_t count = 0;
    write_head(text, name, "histogram", help);
    for (uint32_t i = 0; i < LS_HISTOGRAM_BOUNDS; i++) {
        count += histogram->counts[i];
        ls_print(text, "%s_bucket{le=\"%g\"} %" PRIu64 "\n", name, ls_histogram_bound_us(i) / 1e6,
                 count);
    }
    count += histogram->counts[LS_HISTOGRAM_BOUNDS];
    ls_print(text, "%s_bucket{le=\"+Inf\"} %" PRIu64 "\n%s_sum ", name, count, name);
    write_seconds(text, histogram->sum_us);
    ls_print(text, "%s_count %" PRIu64 "\n", name, count);
}

static void write_processor_time(ls_buffer *text)
{
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    write_head(text, "process_cpu_seconds_total", "counter", "Processor time, of all threads.");
    ls_print(text, "process_cpu_seconds_total ");
    write_seconds(text, (uint64_t)used.tv_sec * 1000000 + (uint64_t)used.tv_nsec / 1000);
}

void ls_metrics_write(ls_buffer *text, const ls_daemon *daemon, const ls_admin_totals *admin)
{
    ls_daemon_status own = ls_daemon_status_of(daemon);
    ls_lobby_status status = ls_lobby_status_of(ls_daemon_lobby(daemon));
    write_gauges(text, daemon, &status);
    write_counters(text, daemon, &status.totals, admin);
    write_refusals(text, &own, &status.totals, admin);
    write_histogram(text, "lockstep_tick_lateness_seconds", "How long after its time a tick began.",
                    &own.tick_lateness);
    write_histogram(text, "lockstep_tick_duration_seconds", "How long a tick took, with sending.",
                    &own.tick_duration);
    write_processor_time(text);
    write_head(text, "lockstep_worker_cpu_seconds_total", "counter",
               "The workers' processor time.");
    ls_print(text, "lockstep_worker_cpu_seconds_total ");
    write_seconds(text, own.workers.cpu_ns / 1000);
}
