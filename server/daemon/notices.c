/* Tells the operator what happens in the rooms. */
#include <time.h>

#include "daemon/state.h"
#include "log/log.h"

/* With no limit on strikes, or a game at fault, one room could otherwise fill a disk. */
enum { MAX_REPORTS_A_ROOM = 256, FREELY_LOGGED_REPORTS = 8, LOG_REPORT_EVERY_MS = 10000 };

static void write_desync(ls_buffer *json, const ls_notice *notice, const char *player,
                         const ls_differences *differences)
{
    ls_json_string(json, "room", ls_room_info_of(notice->room)->id);
    ls_json_string(json, "player", player);
    ls_json_integer(json, "seat", notice->seat);
    ls_json_integer(json, "frame", notice->frame);
    ls_differences_json(json, "fields", differences);
    ls_json_string(json, "note", notice->text);
}

static const ls_differences *differences_of(const ls_notice *notice)
{
    static const ls_differences none;
    return notice->differences ? notice->differences : &none;
}

static void log_desync(ls_hosted_room *hosted, const ls_notice *notice, const char *player)
{
    uint64_t now_ms = uv_now(hosted->daemon->loop);
    if (hosted->reports >= FREELY_LOGGED_REPORTS && now_ms < hosted->next_logged_report_ms) {
        hosted->unlogged_reports++;
        return;
    }
    ls_buffer text = {0};
    ls_differences_print(&text, differences_of(notice));
    ls_print(&text, "%s%s", text.size > 0 && notice->text[0] ? "; " : "", notice->text);
    write_desync(ls_log_fields(), notice, player, differences_of(notice));
    if (hosted->unlogged_reports > 0) {
        ls_json_integer(ls_log_fields(), "skipped", hosted->unlogged_reports);
        ls_print(&text, " (after %u reports that are not logged)", hosted->unlogged_reports);
    }
    ls_log(LS_LOG_WARNING, "desync", "room %s: %s is out of sync at frame %u: %s",
           hosted->outcome.room, player, notice->frame, ls_buffer_text(&text));
    ls_buffer_free(&text);
    hosted->unlogged_reports = 0;
    hosted->next_logged_report_ms = now_ms + LOG_REPORT_EVERY_MS;
}

static void report_desync(ls_daemon *daemon, const ls_notice *notice)
{
    const ls_room_info *info = ls_room_info_of(notice->room);
    ls_hosted_room *hosted = info->user;
    ls_seat_info seat = ls_room_seat(notice->room, notice->seat);
    log_desync(hosted, notice, seat.player.name);
    if (hosted->reports == MAX_REPORTS_A_ROOM)
        return;
    hosted->reports++;
    ls_buffer json = {0};
    ls_json_object(&json, NULL);
    ls_json_integer(&json, "version", LS_DESYNC_REPORT_FORMAT);
    ls_json_integer(&json, "time_s", time(NULL));
    write_desync(&json, notice, seat.player.name, differences_of(notice));
    ls_json_end_object(&json);
    ls_archive_report(daemon->archive, info->id, ls_buffer_bytes(&json));
    ls_buffer_free(&json);
}

static void log_suspicion(const ls_notice *notice)
{
    const char *id = ls_room_info_of(notice->room)->id;
    ls_buffer fields = {0};
    ls_differences_print(&fields, differences_of(notice));
    ls_json_string(ls_log_fields(), "room", id);
    ls_json_integer(ls_log_fields(), "frame", notice->frame);
    ls_differences_json(ls_log_fields(), "fields", differences_of(notice));
    ls_log(LS_LOG_ERROR, "determinism_suspect",
           "room %s: likely a determinism bug at frame %u, so no one is removed: %s%s%s", id,
           notice->frame, notice->text, fields.size > 0 ? ": " : "", ls_buffer_text(&fields));
    ls_buffer_free(&fields);
}

static void log_fault(const ls_notice *notice)
{
    const char *id = ls_room_info_of(notice->room)->id;
    const ls_game_fault *fault = notice->fault;
    ls_json_string(ls_log_fields(), "room", id);
    ls_json_integer(ls_log_fields(), "frame", fault ? fault->frame : notice->frame);
    if (!fault) {
        ls_log(LS_LOG_WARNING, "worker_lost", "room %s is rebuilt, since %s", id, notice->text);
        return;
    }
    ls_json_string(ls_log_fields(), "hook", ls_hook_name(fault->hook));
    ls_json_string(ls_log_fields(), "cause", fault->cause);
    ls_log(LS_LOG_ERROR, "game_fault", "room %s: %s", id, notice->text);
}

static void log_start(const ls_room *room)
{
    const ls_header *header = &ls_room_info_of(room)->header;
    const char *id = ls_room_info_of(room)->id;
    uint32_t players = 0;
    for (uint32_t seat = 0; seat < header->seats; seat++)
        players += ls_room_seat(room, seat).state != LS_SEAT_FREE;
    ls_json_string(ls_log_fields(), "room", id);
    ls_json_string(ls_log_fields(), "world", header->world);
    ls_json_integer(ls_log_fields(), "players", players);
    ls_log(LS_LOG_INFO, "room_started", "room %s started in %s, with %u player%s", id,
           header->world, players, players == 1 ? "" : "s");
}

static const struct {
    const char *event;
    const char *words;
    ls_log_level level;
    bool of_player;
} events[LS_NOTICE_ENDED + 1] = {
    [LS_NOTICE_JOINED] = {"player_joined", " joined", LS_LOG_INFO, true},
    [LS_NOTICE_LEFT] = {"player_left", " left", LS_LOG_INFO, true},
    [LS_NOTICE_REMOVED] = {"player_removed", " was removed", LS_LOG_WARNING, true},
    [LS_NOTICE_UNDECIDED] = {"vote_undecided", "the players' checksums tied", LS_LOG_WARNING},
    [LS_NOTICE_WARNING] = {"game_warning", "the game warns", LS_LOG_WARNING},
    [LS_NOTICE_UNRECORDED] = {"journal_abandoned",
                              "too much waits for the disk, so the replay ends", LS_LOG_ERROR},
};

static void log_resumed(const ls_notice *notice)
{
    const char *id = ls_room_info_of(notice->room)->id;
    ls_json_string(ls_log_fields(), "room", id);
    ls_json_integer(ls_log_fields(), "frame", notice->frame);
    ls_log(LS_LOG_INFO, "room_resumed", "room %s resumed at frame %u", id, notice->frame);
}

static void log_event(const ls_notice *notice)
{
    const char *id = ls_room_info_of(notice->room)->id;
    ls_seat_info seat = {0};
    ls_buffer *fields = ls_log_fields();
    ls_json_string(fields, "room", id);
    ls_json_integer(fields, "frame", notice->frame);
    if (events[notice->kind].of_player) {
        seat = ls_room_seat(notice->room, notice->seat);
        ls_json_string(fields, "player", seat.player.name);
        ls_json_integer(fields, "seat", notice->seat);
    }
    ls_log(events[notice->kind].level, events[notice->kind].event, "room %s: %s%s at frame %u%s%s",
           id, seat.player.name, events[notice->kind].words, notice->frame,
           notice->text[0] ? ": " : "", notice->text);
}

void ls_daemon_log_notice(ls_daemon *daemon, const ls_notice *notice)
{
    if (notice->kind == LS_NOTICE_STARTED)
        log_start(notice->room);
    else if (notice->kind == LS_NOTICE_DESYNC)
        report_desync(daemon, notice);
    else if (notice->kind == LS_NOTICE_SUSPECT)
        log_suspicion(notice);
    else if (notice->kind == LS_NOTICE_FAULT)
        log_fault(notice);
    else if (notice->kind == LS_NOTICE_LOADED && ls_room_info_of(notice->room)->epoch > 0)
        log_resumed(notice);
    else if (events[notice->kind].event)
        log_event(notice);
}
