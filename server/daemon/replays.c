/* Finds an ended match's replay. */
#include "base/memory.h"
#include "base/text.h"
#include "daemon/state.h"

typedef struct search {
    const ls_folder *folder;
    char room[LS_ROOM_ID_BYTES];
    bool found;
    ls_reply *reply;
    void *context;
} search;

static void look(void *context, ls_sql *sql)
{
    (void)sql;
    search *wanted = context;
    struct stat status;
    wanted->found = ls_folder_stat(
        wanted->folder, ls_folder_file(wanted->folder, "replays/%s.lsr", wanted->room).text,
        &status);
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
    *wanted = (search){&daemon->folder, .reply = reply, .context = context};
    ls_text_copy(wanted->room, sizeof wanted->room, room);
    ls_database_run(daemon->database, look, tell, wanted);
}
