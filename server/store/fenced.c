#include "store/fenced.h"

#include "store/results.h"
#include "store/shared_files.h"

/* The lock lasts to the commit, so the room cannot change hands between the test and the write. */
static bool lock_lease(ls_sql *sql, const ls_lease *lease)
{
    return !lease->holder[0] ||
           LS_SQL(
               sql, "SELECT 1 FROM rooms WHERE room = $1 AND holder = $2 AND lease = $3 FOR UPDATE",
               ls_sql_text(lease->room), ls_sql_text(lease->holder), ls_sql_integer(lease->number))
                   .count > 0;
}

bool ls_fenced_put_save(ls_sql *sql, const ls_lease *lease, const char *name, ls_bytes progress)
{
    ls_sql_begin(sql);
    if (!lock_lease(sql, lease) ||
        (lease->holder[0] && LS_SQL(sql, "SELECT 1 FROM rooms WHERE room = $1 AND save = $2",
                                    ls_sql_text(lease->room), ls_sql_text(name))
                                     .count == 0))
        return false;
    LS_SQL(sql,
           "INSERT INTO saves VALUES ($1, $2, now_ms() / 1000) ON CONFLICT (name)"
           " DO UPDATE SET progress = excluded.progress, stored_s = excluded.stored_s",
           ls_sql_text(name), ls_sql_blob(progress));
    return true;
}

bool ls_fenced_put_report(ls_sql *sql, const ls_lease *lease, ls_bytes report)
{
    ls_sql_begin(sql);
    if (!lock_lease(sql, lease))
        return false;
    ls_shared_desync_add(sql, lease->room, report);
    return true;
}

bool ls_fenced_put_result(ls_sql *sql, const ls_new_result *result)
{
    const ls_lease *lease = &result->lease;
    ls_sql_value room = ls_sql_text(lease->room);
    ls_sql_begin(sql);
    if (lease->holder[0]) {
        /* The replay goes first, since the holder can renew nothing while it has its own lock. That
         * lock keeps it from shipping to a journal that is being removed. */
        ls_shared_file_put(sql, ls_shared_replay_name(lease->room).text, result->replay);
        LS_SQL(sql, "SELECT 1 FROM members WHERE id = $1 FOR SHARE", ls_sql_text(lease->holder));
    }
    if (!lock_lease(sql, lease)) {
        ls_sql_roll_back(sql);
        return LS_SQL(sql, "SELECT 1 FROM results WHERE room = $1 AND document = $2", room,
                      ls_sql_utf8(result->document))
                   .count > 0;
    }
    ls_results_add(sql, lease->room, result->document, result->to_deliver, 0);
    LS_SQL(sql, "DELETE FROM journals WHERE room = $1", room);
    LS_SQL(sql, "DELETE FROM rooms WHERE room = $1", room);
    return true;
}
