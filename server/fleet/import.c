#include "fleet/import.h"

#include <errno.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "room/moving.h"
#include "store/membership.h"
#include "store/results.h"
#include "store/secrets.h"
#include "store/stored_journal.h"

typedef struct importing {
    const ls_folder *folder;
    ls_member_disk disk;
    ls_sql *from, *to;
    ls_imported *imported;
    ls_member_info member; /* that the folder would be */
} importing;

static void import_key(importing *import, const char *name)
{
    uint8_t own[LS_TICKET_KEY_BYTES], shared[LS_TICKET_KEY_BYTES];
    ls_error error;
    if (!ls_key_file_read(ls_folder_file(import->folder, "%s", name).text, own, &error)) {
        ls_sql_fail(import->to, "%s", error.text);
        return;
    }
    memcpy(shared, own, sizeof own);
    ls_shared_key(import->to, name, shared);
    import->imported->has_other_keys |= memcmp(own, shared, sizeof own) != 0;
}

/* `select` gives the one row after the rowid in $1, and starts with its own. */
static void each_row(importing *import, const char *select,
                     void (*copy)(importing *import, const ls_sql_value *row))
{
    for (int64_t after = 0; !ls_sql_has_failed(import->to);) {
        ls_rows next = LS_SQL(import->from, select, ls_sql_integer(after));
        if (next.count == 0)
            return;
        after = next.values->integer;
        copy(import, next.values + 1);
        ls_sql_forget_rows(import->from);
        ls_sql_forget_rows(import->to);
    }
}

#define NEXT(columns, table) \
    "SELECT rowid, " columns " FROM " table " WHERE rowid > $1 ORDER BY rowid LIMIT 1"

static void copy_save(importing *import, const ls_sql_value *row)
{
    ls_sql_value name = ls_sql_utf8(row[0].bytes), progress = ls_sql_blob(row[1].bytes);
    import->imported->saves +=
        LS_SQL(import->to, "INSERT INTO saves VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", name,
               progress, ls_sql_integer(row[2].integer))
            .count;
    if (LS_SQL(import->to, "SELECT 1 FROM saves WHERE name = $1 AND progress <> $2", name, progress)
            .count > 0)
        ls_sql_fail(import->to,
                    "the fleet has another save called '%s'; rename or delete one of the two",
                    ls_sql_text_of(name));
}

static void copy_result(importing *import, const ls_sql_value *row)
{
    import->imported->results += ls_results_add(import->to, ls_sql_text_of(row[0]), row[1].bytes,
                                                row[2].integer, row[3].integer);
}

static void copy_answer(importing *import, const ls_sql_value *row)
{
    import->imported->answers +=
        LS_SQL(import->to, "INSERT INTO answers VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
               ls_sql_utf8(row[0].bytes), ls_sql_blob(row[1].bytes), ls_sql_integer(row[2].integer))
            .count;
}

static bool read_file(importing *import, const char *name, ls_buffer *bytes)
{
    bool read = import->disk.read(import->disk.context, name, 0, bytes);
    if (!read)
        ls_sql_fail(import->to, "%s/%s: %s", import->folder->path, name, strerror(errno));
    return read;
}

static bool has_row(importing *import, const char *select, const char *key)
{
    bool found = LS_SQL(import->to, select, ls_sql_text(key)).count > 0;
    ls_sql_forget_rows(import->to);
    return found;
}

static bool has_result(importing *import, const char *room)
{
    return has_row(import, "SELECT 1 FROM results WHERE room = $1", room);
}

/* One with no result is written again when its journal ends. */
static void import_replay(void *context, const char *room)
{
    importing *import = context;
    ls_shared_name name = ls_shared_replay_name(room);
    ls_buffer replay = {0};
    if ((has_result(import, room) ||
         !ls_folder_stat(import->folder, ls_journal_file_name(import->folder, room).text,
                         &(struct stat){0})) &&
        !has_row(import, "SELECT 1 FROM files WHERE name = $1", name.text) &&
        read_file(import, name.text, &replay)) {
        ls_shared_file_put(import->to, name.text, ls_buffer_bytes(&replay));
        import->imported->replays++;
    }
    ls_buffer_free(&replay);
}

static void import_reports(void *context, const char *room)
{
    importing *import = context;
    ls_buffer name = {0}, lines = {0};
    ls_print(&name, "replays/%s.desync.jsonl", room);
    if (!has_row(import, "SELECT 1 FROM desyncs WHERE room = $1", room))
        read_file(import, ls_buffer_text(&name), &lines);
    for (size_t start = 0, at = 0; at < lines.size; at++) {
        if (lines.data[at] != '\n')
            continue;
        ls_shared_desync_add(import->to, room, (ls_bytes){lines.data + start, at - start});
        import->imported->reports++;
        start = at + 1;
    }
    ls_buffer_free(&name);
    ls_buffer_free(&lines);
}

static bool read_facts(const ls_recording *recording, ls_room_facts *facts, ls_error *error)
{
    const ls_header *header = &recording->opening.header;
    ls_room_summary summary;
    if (!ls_room_summarize(recording, &summary, error))
        return false;
    *facts = (ls_room_facts){
        .build = {"", header->rules, header->rules, recording->format, summary.build},
        .grace_ms = recording->ended ? 1 : summary.grace_ms,
        .seat_keys = summary.seat_keys,
    };
    memcpy(facts->save, summary.save, sizeof facts->save);
    memcpy(facts->build.game, header->game, sizeof facts->build.game);
    if (recording->opening.content_by_hash)
        facts->content = ls_shared_content_name(&header->content);
    return true;
}

/* The folder syncs twice, as the member that it would be: to register the room, and to ship it. */
static void ship_match(importing *import, const char *room, const ls_room_facts *facts)
{
    ls_sync sync = {import->member, .wishes = ls_alloc(1, sizeof(ls_wish)), 1};
    ls_wish *wish = sync.wishes;
    *wish = (ls_wish){"", LS_WISH_REGISTER, 1, .ships = true, .has_facts = true, .facts = *facts};
    ls_text_copy(wish->room, sizeof wish->room, room);
    ls_sync_run(import->to, &sync, &import->disk);
    if (wish->conflict.text[0])
        ls_sql_fail(import->to, "room %s cannot join the fleet: %s", room, wish->conflict.text);
    wish->kind = LS_WISH_KEEP;
    ls_sync_run(import->to, &sync, &import->disk);
    ls_sync_free(&sync);
    import->imported->matches++;
}

static void import_match(void *context, const char *room)
{
    importing *import = context;
    if (has_result(import, room) || has_row(import, "SELECT 1 FROM rooms WHERE room = $1", room))
        return;
    ls_recording_file journal;
    ls_room_facts facts;
    ls_error error;
    ls_journal_status status =
        ls_stored_journal_open(&journal, import->folder, &(ls_journal_request){room}, &error);
    if (status == LS_JOURNAL_OPENED && read_facts(&journal.recording, &facts, &error))
        ship_match(import, room, &facts);
    else if (status != LS_JOURNAL_EMPTY)
        ls_sql_fail(import->to, "%s: %s; move it out of the folder to go on without it",
                    ls_journal_file_name(import->folder, room).text, error.text);
    ls_recording_file_close(&journal);
}

static void import_all(importing *import)
{
    import_key(import, "session.key");
    import_key(import, "signing.key");
    each_row(import, NEXT("name, progress, stored_s", "saves"), copy_save);
    each_row(import, NEXT("room, document, undelivered, stored_s", "results"), copy_result);
    each_row(import, NEXT("key, answer, stored_s", "answers"), copy_answer);
    ls_folder_each_room(import->folder, "replays", ".lsr", import_replay, import);
    ls_folder_each_room(import->folder, "replays", ".desync.jsonl", import_reports, import);
    ls_folder_each_room(import->folder, "journals", ".lsj", import_match, import);
    /* Its lease has run out, so any member may take its matches. */
    LS_SQL(import->to, "UPDATE members SET renewed_ms = now_ms() - $2 WHERE id = $1",
           ls_sql_text(import->member.id), ls_sql_integer(LS_LEASE_MS));
}

bool ls_import(const ls_folder *folder, ls_sql *fleet, ls_imported *imported, ls_error *error)
{
    *imported = (ls_imported){0};
    importing import = {folder, ls_member_disk_of(folder), .to = fleet, imported};
    import.from = ls_sql_read_sqlite(ls_folder_file(folder, "lockstep.db").text, error);
    if (!import.from || !ls_member_id(folder, import.member.id, error)) {
        ls_sql_close(import.from);
        return false;
    }
    ls_sql_begin(fleet);
    LS_SQL(fleet, "SET LOCAL idle_in_transaction_session_timeout = 0"); /* a disk may be slow */
    import_all(&import);
    if (!ls_sql_finish(import.from, error))
        ls_sql_fail(fleet, "%s", error->text);
    ls_sql_close(import.from);
    return ls_sql_finish(fleet, error);
}
