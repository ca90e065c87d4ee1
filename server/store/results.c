#include "store/results.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/json.h"
#include "base/text.h"
#include "document/lenient.h"
#include "store/room_id.h"

enum { INDEXED_AT_A_TIME = 500 };

/* The signed text of a stored document, and what that says. Both may be missing. */
typedef struct opened_result {
    cJSON *document, *result;
} opened_result;

static opened_result open_result(ls_bytes document)
{
    cJSON *parsed = cJSON_ParseWithLength((const char *)document.data, document.size);
    return (opened_result){parsed, cJSON_Parse(ls_get_string(parsed, "result"))};
}

static void close_result(opened_result opened)
{
    cJSON_Delete(opened.result);
    cJSON_Delete(opened.document);
}

static bool is_named_earlier(const cJSON *first, const cJSON *player)
{
    while (!ls_string_is(first, "name", ls_get_string(player, "name")))
        first = first->next;
    return first != player;
}

static void index_under(ls_sql *sql, const char *player, const cJSON *result, ls_result_cursor at)
{
    LS_SQL(sql, "INSERT INTO result_index VALUES ($1, $2, $3, $4, $5)", ls_sql_text(player),
           ls_sql_text(ls_get_string(result, "world")),
           ls_sql_text(ls_get_string(result, "ending")), ls_sql_integer(at.ended_s),
           ls_sql_integer(at.seq));
}

static void index_result(ls_sql *sql, int64_t seq, int64_t stored_s, ls_bytes document)
{
    opened_result opened = open_result(document);
    const cJSON *ended = ls_get_item(opened.result, "ended_s");
    ls_result_cursor at = {cJSON_IsNumber(ended) ? (int64_t)ended->valuedouble : stored_s, seq};
    index_under(sql, "", opened.result, at);
    /* Guests may share a name. */
    const cJSON *first = ls_get_first(opened.result, "players");
    for (const cJSON *player = first; player; player = player->next)
        if (ls_get_string(player, "name")[0] && !is_named_earlier(first, player))
            index_under(sql, ls_get_string(player, "name"), opened.result, at);
    close_result(opened);
}

bool ls_results_add(ls_sql *sql, const char *room, ls_bytes document, bool to_deliver,
                    int64_t stored_s)
{
    ls_rows added = LS_SQL(sql,
                           "INSERT INTO results (room, document, undelivered, stored_s)"
                           " VALUES ($1, $2, $3, coalesce(nullif($4, 0), now_ms() / 1000))"
                           " ON CONFLICT DO NOTHING RETURNING seq, stored_s",
                           ls_sql_text(room), ls_sql_utf8(document), ls_sql_integer(to_deliver),
                           ls_sql_integer(stored_s));
    if (added.count > 0)
        index_result(sql, added.values[0].integer, added.values[1].integer, document);
    return added.count > 0;
}

void ls_results_index_all(ls_sql *sql)
{
    int64_t seq = 0;
    for (size_t count = 1; count > 0; ls_sql_forget_rows(sql)) {
        ls_rows rows = LS_SQL(
            sql, "SELECT seq, stored_s, document FROM results WHERE seq > $1 ORDER BY seq LIMIT $2",
            ls_sql_integer(seq), ls_sql_integer(INDEXED_AT_A_TIME));
        count = rows.count;
        for (size_t i = 0; i < count; i++) {
            const ls_sql_value *row = ls_rows_at(rows, i);
            seq = row[0].integer;
            index_result(sql, seq, row[1].integer, row[2].bytes);
        }
    }
}

/* The signed text goes in as it is, since cJSON would round a game's large numbers. */
static void write_entry(ls_buffer *json, const char *room, int64_t ended_s, ls_bytes document)
{
    opened_result opened = open_result(document);
    ls_json_object(json, NULL);
    if (!ls_get_item(opened.result, "ended_s")) {
        int64_t made_s = ls_room_id_time_s(room);
        ls_json_integer(json, "started_s", made_s != 0 ? made_s : ended_s);
        ls_json_integer(json, "ended_s", ended_s);
    }
    if (ls_get_item(opened.result, "room")) {
        ls_bytes text = ls_trimmed(ls_bytes_of_text(ls_get_string(opened.document, "result")));
        ls_json_raw(json, NULL, (ls_bytes){text.data + 1, text.size - 2});
    } else {
        ls_json_string(json, "room", room);
    }
    ls_json_end_object(json);
    close_result(opened);
}

/* Each set of filters has its index, and a statement from which the planner sees that. */
#define FIND(filters)                                                                 \
    "SELECT ended_s, seq, room, document FROM (SELECT ended_s, seq FROM result_index" \
    " WHERE player = $1 AND ended_s >= $2 AND (ended_s, seq) < ($3, $4)" filters      \
    " ORDER BY ended_s DESC, seq DESC LIMIT $5) AS page JOIN results USING (seq)"     \
    " ORDER BY ended_s DESC, seq DESC"

void ls_results_find(ls_sql *sql, const ls_result_query *query, ls_buffer *json)
{
    static const char *const statements[2][2] = {
        {FIND(""), FIND(" AND ending = $7")},
        {FIND(" AND world = $6"), FIND(" AND world = $6 AND ending = $7")},
    };
    ls_rows rows = LS_SQL(sql, statements[query->world[0] != '\0'][query->ending[0] != '\0'],
                          ls_sql_text(query->player), ls_sql_integer(query->since_s),
                          ls_sql_integer(query->before.ended_s), ls_sql_integer(query->before.seq),
                          ls_sql_integer(query->limit + 1), ls_sql_text(query->world),
                          ls_sql_text(query->ending));
    char next[48] = "";
    ls_json_array(json, "results");
    for (size_t i = 0; i < rows.count && i < query->limit; i++) {
        const ls_sql_value *row = ls_rows_at(rows, i);
        write_entry(json, ls_sql_text_of(row[2]), row[0].integer, row[3].bytes);
        snprintf(next, sizeof next, "%" PRId64 "-%" PRId64, row[0].integer, row[1].integer);
    }
    ls_json_end_array(json);
    if (rows.count > query->limit)
        ls_json_string(json, "next", next);
    else
        ls_json_raw(json, "next", (ls_bytes){0});
}

bool ls_result_cursor_parse(const char *text, ls_result_cursor *cursor)
{
    char ended[24];
    size_t length = strcspn(text, "-");
    if (length >= sizeof ended || !text[length])
        return false;
    ls_text_copy(ended, length + 1, text);
    return ls_parse_integer(ended, 0, INT64_MAX, &cursor->ended_s) &&
           ls_parse_integer(text + length + 1, 0, INT64_MAX, &cursor->seq);
}
