/* Tells the operator what happens in the rooms. */
#include "daemon/state.h"
#include "log/log.h"

/* With no limit on strikes, one client could otherwise fill a disk. The log has them all. */
enum { MAX_REPORTS_A_ROOM = 256 };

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

static void report_desync(ls_daemon *daemon, const ls_notice *notice)
{
    static const ls_differences none;
    const ls_differences *differences = notice->differences ? notice->differences : &none;
    const ls_room_info *info = ls_room_info_of(notice->room);
    ls_seat_info seat = ls_room_seat(notice->room, notice->seat);
    ls_buffer text = {0};
    ls_differences_print(&text, differences);
    ls_print(&text, "%s%s", text.size > 0 && notice->text[0] ? "; " : "", notice->text);
    write_desync(ls_log_fields(), notice, seat.player.name, differences);
    ls_log(LS_LOG_WARNING, "desync", "room %s: %s is out of sync at frame %u: %s", info->id,
           seat.player.name, notice->frame, ls_buffer_text(&text));

    ls_hosted_room *hosted = info->user;
    if (hosted->reports < MAX_REPORTS_A_ROOM) {
        hosted->reports++;
        ls_buffer_clear(&text);
        ls_json_object(&text, NULL);
        ls_json_integer(&text, "version", LS_DESYNC_REPORT_FORMAT);
        write_desync(&text, notice, seat.player.name, differences);
        ls_json_end_object(&text);
        ls_archive_report(daemon->archive, info->id, ls_buffer_bytes(&text));
    }
    ls_buffer_free(&text);
}

static void log_start(const ls_room *room)
{
    const ls_header *header = ls_match_header(ls_room_match(room));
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
    [LS_NOTICE_SUSPECT] = {"determinism_suspect",
                           "likely a determinism bug, so no one is removed: most players agree "
                           "against the server",
                           LS_LOG_ERROR},
    [LS_NOTICE_WARNING] = {"game_warning", "the game warns", LS_LOG_WARNING},
    [LS_NOTICE_UNRECORDED] = {"journal_abandoned",
                              "too much waits for the disk, so the replay ends", LS_LOG_ERROR},
};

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
    else if (events[notice->kind].event)
        log_event(notice);
}
