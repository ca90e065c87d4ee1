/* Gives a room its runners, and keeps what it gives to be kept: its journal, its save, and at last
 * its result. */
#include <string.h>
#include <time.h>

#include "base/memory.h"
#include "base/text.h"
#include "daemon/state.h"
#include "log/log.h"
#include "store/room_id.h"
#include "worker/local.h"
#include "worker/remote.h"

ls_hosted_room *ls_hosted_room_add(ls_daemon *daemon, const char *room, const char *save)
{
    ls_hosted_room *hosted = ls_alloc(1, sizeof *hosted);
    *hosted = (ls_hosted_room){.daemon = daemon, .next = daemon->hosted_rooms};
    ls_text_copy(hosted->outcome.room, sizeof hosted->outcome.room, room);
    ls_text_copy(hosted->save, sizeof hosted->save, save);
    daemon->hosted_rooms = hosted;
    return hosted;
}

ls_hosted_room *ls_hosted_room_named(ls_daemon *daemon, const char *room)
{
    for (ls_hosted_room *hosted = daemon->hosted_rooms; hosted; hosted = hosted->next)
        if (strcmp(hosted->outcome.room, room) == 0)
            return hosted;
    return ls_hosted_room_add(daemon, room, "");
}

void ls_hosted_room_remove(ls_hosted_room *hosted)
{
    ls_hosted_room **link = &hosted->daemon->hosted_rooms;
    while (*link != hosted)
        link = &(*link)->next;
    *link = hosted->next;
    ls_buffer_free(&hosted->progress);
    ls_buffer_free(&hosted->end);
    ls_buffer_free(&hosted->report);
    ls_buffer_free(&hosted->prepared);
    free(hosted);
}

static void on_journal_closed(void *context, ls_buffer unwritten)
{
    ls_hosted_room *hosted = context;
    if (hosted->dropped) {
        ls_buffer_free(&unwritten);
        ls_fleet_clear_away(hosted);
        return;
    }
    ls_archive_add(hosted->daemon->archive, &hosted->outcome, unwritten);
    ls_hosted_room_remove(hosted);
}

static void leave_if_done(ls_hosted_room *hosted)
{
    if (!hosted->ended || hosted->saving || hosted->unsaved || hosted->daemon->stopped)
        return;
    if (hosted->journal)
        ls_journal_file_close(hosted->journal, ls_buffer_bytes(&hosted->end), on_journal_closed,
                              hosted);
    else
        on_journal_closed(hosted, (ls_buffer){0});
}

void ls_hosted_room_drop(ls_hosted_room *hosted)
{
    hosted->dropped = hosted->ended = true;
    hosted->unsaved = false;
    ls_daemon_answer_order(hosted, LS_ORDER_UNAVAILABLE, "another member has taken the room");
    leave_if_done(hosted);
}

static void save(ls_hosted_room *hosted);

static void on_saved(void *context, const ls_row *row)
{
    ls_hosted_room *hosted = context;
    hosted->saving = false;
    if (row->fenced) {
        ls_json_string(ls_log_fields(), "room", hosted->outcome.room);
        ls_json_string(ls_log_fields(), "save", hosted->save);
        ls_log(LS_LOG_WARNING, "save_refused", "room %s no longer holds the save '%s' here",
               hosted->outcome.room, hosted->save);
    }
    if (!row->error || hosted->dropped) {
        hosted->save_failed = false;
        save(hosted);
        leave_if_done(hosted);
        return;
    }
    if (!hosted->save_failed) {
        ls_json_string(ls_log_fields(), "room", hosted->outcome.room);
        ls_json_string(ls_log_fields(), "save", hosted->save);
        ls_log(LS_LOG_ERROR, "save_failed", "room %s cannot store save '%s', and keeps trying: %s",
               hosted->outcome.room, hosted->save, row->error);
    }
    hosted->save_failed = hosted->unsaved = true;
}

/* One write at a time, always of the newest, so a slow database piles nothing up. */
static void save(ls_hosted_room *hosted)
{
    if (hosted->saving || !hosted->unsaved)
        return;
    hosted->saving = true;
    hosted->unsaved = false;
    ls_lease lease = ls_fleet_lease_of(hosted->daemon, hosted->outcome.room);
    ls_database_put_save(hosted->daemon->database, &lease, hosted->save,
                         ls_buffer_bytes(&hosted->progress), on_saved, hosted);
}

void ls_hosted_room_retry(ls_hosted_room *hosted)
{
    save(hosted);
}

static void checkpoint(ls_hosted_room *hosted, const ls_notice *notice)
{
    ls_buffer_clear(&hosted->progress);
    ls_write(&hosted->progress, notice->progress.data, notice->progress.size);
    hosted->unsaved = true;
    save(hosted);
}

static void end(ls_hosted_room *hosted, const ls_room *room)
{
    const ls_room_info *info = ls_room_info_of(room);
    ls_room_report(room, &hosted->report);
    hosted->outcome.header = info->header;
    hosted->outcome.started_s = ls_room_id_time_s(info->id);
    hosted->outcome.ended_s = time(NULL);
    hosted->outcome.header.options = (ls_bytes){0}; /* they go with the room */
    hosted->outcome.frames = info->frame;
    hosted->outcome.checksum = info->checksum;
    hosted->outcome.report = ls_buffer_bytes(&hosted->report);
    hosted->ended = true;
    hosted->daemon->status.rooms_failed += info->failed;
    ls_daemon_answer_order(hosted, LS_ORDER_UNAVAILABLE,
                           "the room ended before its game had loaded; see the server's log");
    leave_if_done(hosted);
}

static void refuse(ls_hosted_room *hosted, const char *why)
{
    const char *room = hosted->outcome.room;
    if (hosted->journal) {
        ls_json_string(ls_log_fields(), "room", room);
        ls_log(LS_LOG_WARNING, "room_refused", "the game will not create room %s: %s", room, why);
    }
    ls_daemon_answer_order(hosted, LS_ORDER_INVALID, why);
    if (hosted->daemon->fleet.member)
        return; /* which says what becomes of it */
    if (hosted->journal)
        ls_journal_file_discard(hosted->journal);
    else
        ls_resume_give_up(hosted->daemon, room, why);
    ls_hosted_room_remove(hosted);
}

static void on_notice(void *context, const ls_notice *notice)
{
    ls_daemon *daemon = context;
    const ls_room_info *info = ls_room_info_of(notice->room);
    ls_hosted_room *hosted = info->user;
    ls_daemon_log_notice(daemon, notice);
    switch (notice->kind) {
    case LS_NOTICE_OPENED:
        hosted->journal = ls_journal_file_open(daemon->journals, info->id, &info->header.content);
        memcpy(hosted->save, info->save, sizeof hosted->save);
        hosted->started = info->frame > 0;
        ls_load_judge(daemon);
        break;
    case LS_NOTICE_PRELOADED:
        hosted->loaded = true;
        break;
    case LS_NOTICE_LOADED:
        daemon->status.rooms_resumed += info->epoch > 0;
        hosted->loaded = true;
        ls_daemon_answer_order(hosted, LS_ORDER_FILLED, "");
        break;
    case LS_NOTICE_REFUSED:
        refuse(hosted, notice->text);
        break;
    case LS_NOTICE_STARTED:
        daemon->status.rooms_started++;
        hosted->started = true;
        break;
    case LS_NOTICE_CHECKPOINT:
        checkpoint(hosted, notice);
        break;
    case LS_NOTICE_ENDED:
        end(hosted, notice->room);
        break;
    default:
        break;
    }
    if (daemon->fleet.member)
        ls_member_hear(daemon->fleet.member, notice);
}

static ls_runner *open_runner(void *context, ls_room *room, bool alone)
{
    ls_daemon *daemon = context;
    const ls_room_info *info = ls_room_info_of(room);
    ls_hosted_room *hosted = info->user;
    if (info->epoch > 0 && hosted->resuming_since_ms == 0) {
        if (!ls_resume_may_load(daemon, info->content))
            return NULL;
        hosted->resuming_since_ms = uv_now(daemon->loop);
    }
    if (ls_remote_game_of(info->content->game))
        return ls_workers_open_runner(daemon->workers, room, alone);
    return ls_local_runner_open(info->content);
}

static bool record(void *context, ls_room *room, ls_bytes records)
{
    (void)context;
    ls_hosted_room *hosted = ls_room_info_of(room)->user;
    if (ls_room_info_of(room)->phase != LS_ROOM_ENDED)
        return ls_journal_file_add(hosted->journal, records);
    ls_write(&hosted->end, records.data, records.size);
    return true;
}

static void commit(void *daemon)
{
    ls_journals_commit(((ls_daemon *)daemon)->journals);
}

static void snapshot(void *context, ls_room *room, uint32_t frame, ls_bytes state, bool lasting)
{
    (void)context;
    const ls_hosted_room *hosted = ls_room_info_of(room)->user;
    ls_journal_file_snapshot(hosted->journal, frame, state, lasting);
}

ls_room_host ls_daemon_room_host(ls_daemon *daemon)
{
    return (ls_room_host){open_runner, record, snapshot, on_notice, daemon, commit};
}

bool ls_daemon_is_recording(const ls_room *room)
{
    const ls_hosted_room *hosted = ls_room_info_of(room)->user;
    return !hosted->journal || ls_journal_file_is_recorded(hosted->journal);
}
