/* Finds an ended match's replay. In a fleet, the data folder is only a cache of the database's. */
#include <errno.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "daemon/state.h"

typedef struct search {
    const ls_folder *folder;
    bool is_shared;
    char room[LS_ROOM_ID_BYTES];
    bool found;
    ls_reply *reply;
    void *context;
} search;

static bool fetch_replay(const search *wanted, ls_sql *sql, const char *path)
{
    ls_new_file file;
    ls_error error;
    ls_new_file_open(&file, wanted->folder, path, 0644);
    bool found =
        ls_shared_file_get(sql, ls_shared_replay_name(wanted->room).text, ls_new_file_sink(&file));
    if (!found || ls_sql_has_failed(sql))
        file.cause = ENOENT;
    if (!ls_new_file_commit(&file, &error) && found)
        ls_sql_fail(sql, "%s", error.text);
    if (file.descriptor >= 0)
        close(file.descriptor);
    return found;
}

static void fetch_reports(const search *wanted, ls_sql *sql)
{
    ls_buffer lines = {0};
    ls_error error;
    ls_shared_desyncs_get(sql, wanted->room, &lines);
    ls_file_name name = ls_folder_file(wanted->folder, "replays/%s.desync.jsonl", wanted->room);
    if (lines.size > 0 &&
        !ls_folder_replace(wanted->folder, name.text, ls_buffer_bytes(&lines), 0644, &error))
        ls_sql_fail(sql, "%s", error.text);
    ls_buffer_free(&lines);
}

static void look(void *context, ls_sql *sql)
{
    search *wanted = context;
    ls_file_name name = ls_folder_file(wanted->folder, "replays/%s.lsr", wanted->room);
    wanted->found = ls_folder_stat(wanted->folder, name.text, &(struct stat){0});
    if (!wanted->is_shared)
        return;
    fetch_reports(wanted, sql);
    /* Until the database has the result, a file here may be of an end that will not stand. */
    if (LS_SQL(sql, "SELECT 1 FROM results WHERE room = $1", ls_sql_text(wanted->room)).count == 0)
        wanted->found = false;
    else if (!wanted->found)
        wanted->found = fetch_replay(wanted, sql, name.text);
}

static void tell(void *context, const ls_row *row)
{
    search *wanted = context;
    wanted->reply(wanted->context, &(ls_row){row->error, wanted->found && !row->error});
    free(wanted);
}

void ls_daemon_fetch_replay(ls_daemon *daemon, const char *room, ls_reply *reply, void *context)
{
    search *wanted = ls_alloc(1, sizeof *wanted);
    *wanted =
        (search){&daemon->folder, daemon->fleet.member != NULL, .reply = reply, .context = context};
    ls_text_copy(wanted->room, sizeof wanted->room, room);
    ls_database_run(daemon->database, look, tell, wanted);
}
