/* Keeps what a room gives to be kept: its journal, its save, and at last its result. */
#include "base/memory.h"
#include "base/text.h"
#include "daemon/state.h"
#include "log/log.h"

ls_tenant *ls_tenant_add(ls_daemon *daemon, const char *room, const char *save)
{
    ls_tenant *tenant = ls_alloc(1, sizeof *tenant);
    *tenant = (ls_tenant){.daemon = daemon, .next = daemon->tenants};
    ls_text_copy(tenant->outcome.room, sizeof tenant->outcome.room, room);
    ls_text_copy(tenant->save, sizeof tenant->save, save);
    daemon->tenants = tenant;
    return tenant;
}

void ls_tenant_remove(ls_tenant *tenant)
{
    ls_tenant **link = &tenant->daemon->tenants;
    while (*link != tenant)
        link = &(*link)->next;
    *link = tenant->next;
    ls_buffer_free(&tenant->progress);
    ls_buffer_free(&tenant->end);
    ls_buffer_free(&tenant->report);
    free(tenant);
}

static void on_journal_closed(void *context, ls_buffer unwritten)
{
    ls_tenant *tenant = context;
    ls_archive_add(tenant->daemon->archive, &tenant->outcome, unwritten);
    ls_tenant_remove(tenant);
}

static void leave_if_done(ls_tenant *tenant)
{
    if (!tenant->ended || tenant->saving || tenant->unsaved || tenant->daemon->stopped)
        return;
    ls_journal_file_append(tenant->journal, ls_buffer_bytes(&tenant->end));
    ls_journal_file_close(tenant->journal, on_journal_closed, tenant);
}

static void save(ls_tenant *tenant);

static void on_saved(void *context, const ls_row *row)
{
    ls_tenant *tenant = context;
    tenant->saving = false;
    if (!row->error) {
        tenant->save_failed = false;
        save(tenant);
        leave_if_done(tenant);
        return;
    }
    if (!tenant->save_failed) {
        ls_json_string(ls_log_fields(), "room", tenant->outcome.room);
        ls_json_string(ls_log_fields(), "save", tenant->save);
        ls_log(LS_LOG_ERROR, "save_failed", "room %s cannot store save '%s', and keeps trying: %s",
               tenant->outcome.room, tenant->save, row->error);
    }
    tenant->save_failed = tenant->unsaved = true;
}

/* One write at a time, always of the newest, so a slow database piles nothing up. */
static void save(ls_tenant *tenant)
{
    if (tenant->saving || !tenant->unsaved)
        return;
    tenant->saving = true;
    tenant->unsaved = false;
    ls_database_put_save(tenant->daemon->parts.database, tenant->save,
                         ls_buffer_bytes(&tenant->progress), on_saved, tenant);
}

void ls_tenant_retry(ls_tenant *tenant)
{
    save(tenant);
}

static void checkpoint(ls_tenant *tenant, const ls_notice *notice)
{
    ls_buffer_clear(&tenant->progress);
    ls_write(&tenant->progress, notice->progress.data, notice->progress.size);
    tenant->unsaved = true;
    save(tenant);
}

static void end(ls_tenant *tenant, const ls_room *room)
{
    const ls_room_info *info = ls_room_info_of(room);
    ls_room_report(room, &tenant->report);
    tenant->outcome.header = *ls_match_header(ls_room_match(room));
    tenant->outcome.frames = info->frame;
    tenant->outcome.checksum = info->checksum;
    tenant->outcome.report = ls_buffer_bytes(&tenant->report);
    tenant->ended = true;
    leave_if_done(tenant);
}

static void on_notice(void *context, const ls_notice *notice)
{
    ls_daemon *daemon = context;
    const ls_room_info *info = ls_room_info_of(notice->room);
    ls_tenant *tenant = info->user;
    if (notice->kind == LS_NOTICE_OPENED) {
        if (!tenant)
            tenant = ls_tenant_add(daemon, info->id, info->save);
        ls_room_set_user(notice->room, tenant);
        tenant->journal = ls_journal_file_open(daemon->journals, info->id);
    } else if (notice->kind == LS_NOTICE_CHECKPOINT) {
        checkpoint(tenant, notice);
    } else if (notice->kind == LS_NOTICE_ENDED) {
        end(tenant, notice->room);
    } else {
        daemon->parts.rooms_started += notice->kind == LS_NOTICE_STARTED;
        ls_daemon_log_notice(daemon, notice);
    }
}

static bool record(void *context, ls_room *room, ls_bytes records)
{
    (void)context;
    ls_tenant *tenant = ls_room_info_of(room)->user;
    if (ls_room_info_of(room)->phase != LS_ROOM_ENDED)
        return ls_journal_file_append(tenant->journal, records);
    ls_write(&tenant->end, records.data, records.size);
    return true;
}

ls_room_host ls_daemon_room_host(ls_daemon *daemon)
{
    return (ls_room_host){record, on_notice, daemon};
}

bool ls_daemon_is_recording(const ls_room *room)
{
    const ls_tenant *tenant = ls_room_info_of(room)->user;
    return ls_journal_file_is_recorded(tenant->journal);
}
