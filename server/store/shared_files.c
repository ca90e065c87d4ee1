#include "store/shared_files.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "replay/file.h"

enum { DAY_S = 86400 };

ls_shared_name ls_shared_replay_name(const char *room)
{
    ls_shared_name name;
    snprintf(name.text, sizeof name.text, "replays/%s.lsr", room);
    return name;
}

ls_shared_name ls_shared_journal_name(const char *room)
{
    ls_shared_name name;
    snprintf(name.text, sizeof name.text, "journals/%s.lsj", room);
    return name;
}

ls_shared_name ls_shared_content_name(const ls_digest *digest)
{
    ls_shared_name name;
    snprintf(name.text, sizeof name.text, LS_CONTENT_SUBFOLDER "/%s",
             ls_hex256(digest->bytes).text);
    return name;
}

void ls_shared_key(ls_sql *sql, const char *name, uint8_t seed[32])
{
    LS_SQL(sql, "INSERT INTO keys VALUES ($1, $2) ON CONFLICT DO NOTHING", ls_sql_text(name),
           ls_sql_blob((ls_bytes){seed, 32}));
    ls_rows key = LS_SQL(sql, "SELECT seed FROM keys WHERE name = $1", ls_sql_text(name));
    if (key.count == 1 && key.values->bytes.size == 32)
        memcpy(seed, key.values->bytes.data, 32);
    else
        ls_sql_fail(sql, "the database's %s is damaged", name);
}

/* Every piece has the first one's time, so that a file is pruned whole. */
void ls_shared_file_put(ls_sql *sql, const char *name, ls_bytes bytes)
{
    for (size_t start = 0; start < bytes.size; start += LS_PIECE_BYTES) {
        ls_bytes piece = {bytes.data + start, LS_MIN(bytes.size - start, (size_t)LS_PIECE_BYTES)};
        if (LS_SQL(sql,
                   "INSERT INTO files VALUES ($1, $2, $3, coalesce((SELECT stored_s FROM files"
                   " WHERE name = $1 AND start = 0), now_ms() / 1000)) ON CONFLICT DO NOTHING",
                   ls_sql_text(name), ls_sql_integer((int64_t)start), ls_sql_blob(piece))
                .count == 0)
            return;
    }
}

bool ls_shared_file_keep(ls_sql *sql, const char *name)
{
    ls_rows age =
        LS_SQL(sql, "SELECT now_ms() / 1000 - stored_s FROM files WHERE name = $1 AND start = 0",
               ls_sql_text(name));
    if (age.count == 0 || age.values->integer < DAY_S / 2)
        return age.count > 0;
    return LS_SQL(sql, "UPDATE files SET stored_s = now_ms() / 1000 WHERE name = $1",
                  ls_sql_text(name))
               .count > 0;
}

bool ls_shared_file_get(ls_sql *sql, const char *name, ls_sink out)
{
    for (int64_t start = 0;; ls_sql_forget_rows(sql)) {
        ls_rows piece = LS_SQL(sql, "SELECT bytes FROM files WHERE name = $1 AND start = $2",
                               ls_sql_text(name), ls_sql_integer(start));
        if (piece.count == 0 || piece.values->bytes.size == 0)
            return start > 0;
        out.write(out.context, piece.values->bytes.data, piece.values->bytes.size);
        start += (int64_t)piece.values->bytes.size;
    }
}

void ls_shared_desync_add(ls_sql *sql, const char *room, ls_bytes report)
{
    /* No two of a room's have the same time, so that they keep their order. */
    LS_SQL(sql,
           "INSERT INTO desyncs SELECT $1, CASE WHEN max(stored_ms) >= now_ms()"
           " THEN max(stored_ms) + 1 ELSE now_ms() END, $2 FROM desyncs WHERE room = $1",
           ls_sql_text(room), ls_sql_blob(report));
}

void ls_shared_desyncs_get(ls_sql *sql, const char *room, ls_buffer *lines)
{
    ls_rows reports = LS_SQL(sql, "SELECT report FROM desyncs WHERE room = $1 ORDER BY stored_ms",
                             ls_sql_text(room));
    for (size_t i = 0; i < reports.count; i++) {
        ls_write(lines, reports.values[i].bytes.data, reports.values[i].bytes.size);
        ls_write_u8(lines, '\n');
    }
}

void ls_shared_files_prune(ls_sql *sql, int64_t max_age_s)
{
    LS_SQL(
        sql,
        "DELETE FROM files WHERE name LIKE 'journal-content/%' AND stored_s < now_ms() / 1000 - $1"
        " AND name NOT IN (SELECT content FROM rooms)",
        ls_sql_integer(DAY_S));
    if (max_age_s == 0)
        return;
    LS_SQL(sql, "DELETE FROM files WHERE name LIKE 'replays/%' AND stored_s < now_ms() / 1000 - $1",
           ls_sql_integer(max_age_s));
    LS_SQL(sql, "DELETE FROM desyncs WHERE stored_ms < now_ms() - $1 * 1000",
           ls_sql_integer(max_age_s));
}
