/* The daemon as a member of a fleet: runs its syncs, and does on the disk what it decides. */
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "daemon/state.h"
#include "log/log.h"
#include "store/membership.h"
#include "store/recovery.h"

enum {
    /* How long the database may be silent. A sync must fail well within a lease. */
    SYNC_PATIENCE_MS = 3000,
    PATIENCE_MS = 10000,
    /* After a move, for the redirects to get through. */
    LINGER_MS = 1000,
};

_Static_assert((int)LS_MAX_BUILDS <= (int)LS_MAX_MEMBER_BUILDS, "a member tells of every build");

static ls_database *connect_queue(ls_daemon *daemon, uint32_t patience_ms, ls_error *error)
{
    ls_sql *sql = ls_fleet_connect(error);
    if (sql)
        ls_sql_set_patience(sql, patience_ms);
    return ls_database_open(daemon->loop, sql);
}

bool ls_fleet_open(ls_daemon *daemon, uint8_t *session_seed, uint8_t *signing_seed, ls_error *error)
{
    ls_fleet *fleet = &daemon->fleet;
    ls_sql *sql = ls_member_id(&daemon->folder, fleet->id, error) ? ls_fleet_connect(error) : NULL;
    if (!sql)
        return false;
    ls_sql_set_patience(sql, PATIENCE_MS);
    bool awaits_import = ls_folder_awaits_import(&daemon->folder, sql);
    ls_sql_begin(sql);
    ls_shared_key(sql, "session.key", session_seed);
    ls_shared_key(sql, "signing.key", signing_seed);
    bool shared = ls_sql_finish(sql, error);
    if (shared && awaits_import)
        ls_log(LS_LOG_WARNING, "not_imported",
               "%s has a lone daemon's saves and results, which the fleet lacks; stop this daemon, "
               "and run `lockstep import`",
               daemon->folder.path);
    daemon->database = ls_database_open(daemon->loop, sql);
    fleet->syncs = shared ? connect_queue(daemon, SYNC_PATIENCE_MS, error) : NULL;
    fleet->loads = fleet->syncs ? connect_queue(daemon, PATIENCE_MS, error) : NULL;
    return fleet->loads != NULL;
}

void ls_fleet_update(ls_daemon *daemon)
{
    if (!daemon->stopped)
        ls_member_update(daemon->fleet.member, ls_now_us());
}

static void describe(void *context, ls_member_info *self)
{
    const ls_daemon *daemon = context;
    const char *websocket = daemon->settings->websocket_url;
    *self = (ls_member_info){.version = LS_VERSION, .accepting = ls_daemon_is_reachable(daemon)};
    memcpy(self->id, daemon->fleet.id, sizeof self->id);
    ls_text_copy(self->place.address, sizeof self->place.address, daemon->status.address);
    ls_text_copy(self->place.websocket, sizeof self->place.websocket, websocket ? websocket : "");
    for (; self->build_count < daemon->builds.count; self->build_count++)
        self->builds[self->build_count] = ls_build_of(daemon->builds.at[self->build_count]);
}

static void run_sync(void *context, ls_sql *sql)
{
    ls_daemon *daemon = context;
    ls_member_disk disk = ls_member_disk_of(&daemon->folder);
    ls_sync_run(sql, daemon->fleet.sync, &disk);
}

static void on_synced(void *context, const ls_row *row)
{
    ls_daemon *daemon = context;
    if (daemon->stopped)
        return;
    ls_member_synced(daemon->fleet.member, row->error, ls_now_us());
    ls_fleet_update(daemon);
    ls_daemon_wake(daemon);
}

static void start_sync(void *context, ls_sync *sync)
{
    ls_daemon *daemon = context;
    daemon->fleet.sync = sync;
    ls_database_run(daemon->fleet.syncs, run_sync, on_synced, daemon);
}

static bool is_stored(void *context, const ls_room *room)
{
    const ls_daemon *daemon = context;
    const ls_hosted_room *hosted = ls_room_info_of(room)->user;
    return ls_journal_file_is_written(hosted->journal) && !hosted->saving && !hosted->unsaved &&
           !ls_archive_has_reports(daemon->archive, hosted->outcome.room);
}

static void remove_files(void *context, ls_sql *sql)
{
    (void)sql;
    const ls_hosted_room *hosted = context;
    const ls_folder *folder = &hosted->daemon->folder;
    const char *room = hosted->outcome.room;
    ls_folder_remove(folder, ls_folder_file(folder, "%s", ls_shared_replay_name(room).text).text);
    ls_folder_remove(folder, ls_journal_file_name(folder, room).text);
    ls_folder_remove(folder, ls_recovery_marks_name(folder, room).text);
}

static void on_files_removed(void *context, const ls_row *row)
{
    (void)row;
    ls_hosted_room *hosted = context;
    ls_member_release(hosted->daemon->fleet.member, hosted->outcome.room);
    ls_hosted_room_remove(hosted);
}

void ls_fleet_clear_away(ls_hosted_room *hosted)
{
    ls_database_run(hosted->daemon->fleet.loads, remove_files, on_files_removed, hosted);
}

static void drop(void *context, const char *room)
{
    ls_hosted_room_drop(ls_hosted_room_named(context, room));
}

static void on_claimed(void *context, const char *room, ls_claim_verdict verdict, const char *why)
{
    ls_daemon_go_on_ordering(ls_hosted_room_named(context, room), verdict, why);
}

static void log_departure(ls_daemon *daemon, const ls_news *news)
{
    const ls_member_info *holder = news->member;
    daemon->linger_ms = LS_MAX(daemon->linger_ms, uv_now(daemon->loop) + LINGER_MS);
    ls_json_string(ls_log_fields(), "member", holder ? holder->id : "");
    ls_json_string(ls_log_fields(), "address", holder ? holder->place.address : "");
    if (!holder)
        ls_log(LS_LOG_WARNING, "room_lost", "room %s has ended at another member", news->room);
    else if (news->kind == LS_NEWS_MOVED)
        ls_log(LS_LOG_INFO, "room_moved", "room %s has moved to %s", news->room,
               holder->place.address);
    else
        ls_log(LS_LOG_WARNING, "room_lost",
               "room %s was taken over by %s; its players are sent there", news->room,
               holder->place.address);
}

static void tell(void *context, const ls_news *news)
{
    if (news->room[0])
        ls_json_string(ls_log_fields(), "room", news->room);
    switch (news->kind) {
    case LS_NEWS_CUT_OFF:
        ls_log(LS_LOG_ERROR, "database_away", "matches play on, and their writes wait: %s",
               news->text);
        break;
    case LS_NEWS_IN_TOUCH:
        ls_log(LS_LOG_INFO, "database_back", "the database answers again");
        break;
    case LS_NEWS_MOVED:
    case LS_NEWS_REPLACED:
        log_departure(context, news);
        break;
    case LS_NEWS_TAKEN:
        ls_log(LS_LOG_WARNING, "room_taken", "room %s is taken over, since its holder is lost",
               news->room);
        break;
    case LS_NEWS_STAYS:
        ls_log(LS_LOG_WARNING, "room_stays", "room %s does not move for now: %s", news->room,
               news->text);
        break;
    case LS_NEWS_NOT_LOADED:
        ls_log(LS_LOG_ERROR, "resume_failed", "room %s is not resumed: %s", news->room, news->text);
        break;
    }
}

static void on_timer(uv_timer_t *timer)
{
    ls_fleet_update(timer->data);
}

static void add_found(void *member, const char *room)
{
    ls_member_found(member, room);
}

void ls_fleet_join(ls_daemon *daemon)
{
    ls_member_host host = {describe, start_sync, ls_fleet_load, is_stored,
                           drop,     on_claimed, tell,          daemon};
    ls_fleet *fleet = &daemon->fleet;
    fleet->member = ls_member_create(daemon->lobby, &host);
    ls_folder_each_room(&daemon->folder, "journals", ".lsj", add_found, fleet->member);
    uv_timer_init(daemon->loop, &fleet->timer);
    fleet->timer.data = daemon;
}

void ls_fleet_start(ls_daemon *daemon)
{
    uv_timer_start(&daemon->fleet.timer, on_timer, 0, LS_MEMBER_UPDATE_MS);
}

void ls_fleet_stop(ls_daemon *daemon)
{
    if (daemon->fleet.member)
        uv_close((uv_handle_t *)&daemon->fleet.timer, NULL);
}

void ls_fleet_free(ls_fleet *fleet)
{
    if (fleet->member)
        ls_member_destroy(fleet->member);
    ls_database_close(fleet->syncs);
    ls_database_close(fleet->loads);
    ls_content_cache_free(&fleet->contents);
}

bool ls_fleet_locate(void *context, const char *room, const uint8_t *player_key)
{
    return ls_member_locate(((ls_daemon *)context)->fleet.member, room, player_key);
}

ls_lease ls_fleet_lease_of(void *context, const char *room)
{
    const ls_daemon *daemon = context;
    return daemon->fleet.member ? ls_member_lease(daemon->fleet.member, room) : (ls_lease){0};
}

const char *ls_daemon_member_id(const ls_daemon *daemon)
{
    return daemon->fleet.member ? daemon->fleet.id : NULL;
}

bool ls_daemon_is_cut_off(const ls_daemon *daemon)
{
    return daemon->fleet.member && ls_member_status_of(daemon->fleet.member).cut_off;
}

bool ls_daemon_move(ls_daemon *daemon, const char *room, const char *to, ls_error *error)
{
    if (!daemon->fleet.member)
        return LS_FAIL(error, "this server is in no fleet; see " LS_DATABASE_URL_VARIABLE);
    return ls_member_move(daemon->fleet.member, room, to, error);
}

void ls_daemon_each_moved_room(const ls_daemon *daemon,
                               void (*visit)(void *context, const char *room), void *context)
{
    for (const ls_hosted_room *hosted = daemon->hosted_rooms; hosted; hosted = hosted->next)
        if (hosted->fetched && !hosted->dropped && !hosted->ended)
            visit(context, hosted->outcome.room);
}
