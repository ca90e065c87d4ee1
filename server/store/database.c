#include "store/database.h"

#include "base/json.h"
#include "base/memory.h"
#include "store/work_queue.h"

#define A_DAY_AGO "now_ms() / 1000 - 86400"

struct ls_database {
    ls_sql *sql; /* the queue's */
    ls_work_queue queue;
};

/* A call's arguments, which its work replaces by its answer. */
typedef struct call {
    ls_job job;
    ls_sql *sql;
    void (*work)(struct call *call, ls_sql *sql);
    ls_reply *reply;
    void *context;

    ls_row row;
    ls_buffer key, value;
    union {
        void (*own_work)(void *context, ls_sql *sql);
        ls_lease lease;
        ls_new_result result;
        ls_result_query query;
    };
    ls_error error;
} call;

ls_database *ls_database_open(uv_loop_t *loop, ls_sql *sql)
{
    if (!sql)
        return NULL;
    ls_database *database = ls_alloc(1, sizeof *database);
    *database = (ls_database){sql, {loop}};
    return database;
}

size_t ls_database_backlog(const ls_database *database)
{
    return database->queue.count;
}

void ls_database_close(ls_database *database)
{
    if (database)
        ls_sql_close(database->sql);
    free(database);
}

static void run_call(ls_job *job)
{
    call *asked = (call *)job;
    asked->work(asked, asked->sql);
    if (!ls_sql_finish(asked->sql, &asked->error))
        asked->row = (ls_row){asked->error.text};
}

static void reply_to_call(ls_job *job)
{
    call *asked = (call *)job;
    asked->row.key = ls_buffer_text(&asked->key);
    asked->row.value = asked->row.found ? ls_buffer_bytes(&asked->value) : (ls_bytes){0};
    if (asked->reply)
        asked->reply(asked->context, &asked->row);
    ls_buffer_free(&asked->key);
    ls_buffer_free(&asked->value);
    free(asked);
}

static void ask(ls_database *database, call wanted, const char *key, ls_bytes value)
{
    call *asked = ls_alloc(1, sizeof *asked);
    *asked = wanted;
    asked->job = (ls_job){run_call, reply_to_call};
    asked->sql = database->sql;
    ls_print(&asked->key, "%s", key);
    ls_write(&asked->value, value.data, value.size);
    ls_work_queue_add(&database->queue, &asked->job);
}

#define CALL(function, ...) \
    ((call){.work = function, .reply = reply, .context = context, __VA_ARGS__})

static ls_sql_value key_of(const call *asked)
{
    return ls_sql_utf8(ls_buffer_bytes(&asked->key));
}

/* Answers with a row of a number, a key and a value. */
static void answer(call *asked, ls_rows rows)
{
    asked->row.found = rows.count > 0;
    if (!asked->row.found)
        return;
    asked->row.seq = rows.values[0].integer;
    ls_buffer_clear(&asked->key);
    ls_write(&asked->key, rows.values[1].bytes.data, rows.values[1].bytes.size);
    ls_write(&asked->value, rows.values[2].bytes.data, rows.values[2].bytes.size);
}

static void run_own(call *asked, ls_sql *sql)
{
    asked->own_work(asked->context, sql);
}

void ls_database_run(ls_database *database, void (*work)(void *context, ls_sql *sql),
                     ls_reply *reply, void *context)
{
    ask(database, CALL(run_own, .own_work = work), "", (ls_bytes){0});
}

static void get_save(call *asked, ls_sql *sql)
{
    answer(asked,
           LS_SQL(sql, "SELECT 0, name, progress FROM saves WHERE name = $1", key_of(asked)));
}

void ls_database_get_save(ls_database *database, const char *name, ls_reply *reply, void *context)
{
    ask(database, CALL(get_save, ), name, (ls_bytes){0});
}

static void put_save(call *asked, ls_sql *sql)
{
    asked->row.fenced = !ls_fenced_put_save(sql, &asked->lease, ls_buffer_text(&asked->key),
                                            ls_buffer_bytes(&asked->value));
}

void ls_database_put_save(ls_database *database, const ls_lease *lease, const char *name,
                          ls_bytes progress, ls_reply *reply, void *context)
{
    ask(database, CALL(put_save, .lease = *lease), name, progress);
}

static void put_result(call *asked, ls_sql *sql)
{
    asked->result.document = ls_buffer_bytes(&asked->value);
    asked->row.fenced = !ls_fenced_put_result(sql, &asked->result);
}

void ls_database_put_result(ls_database *database, const ls_new_result *result, ls_reply *reply,
                            void *context)
{
    ask(database, CALL(put_result, .result = *result), result->lease.room, result->document);
}

/* In this order, so that a room which ends between the two is not taken for an unknown one. */
static void get_result(call *asked, ls_sql *sql)
{
    bool held = LS_SQL(sql, "SELECT 1 FROM rooms WHERE room = $1", key_of(asked)).count > 0;
    answer(asked,
           LS_SQL(sql, "SELECT seq, room, document FROM results WHERE room = $1", key_of(asked)));
    asked->row.awaited = held && !asked->row.found;
}

void ls_database_get_result(ls_database *database, const char *room, ls_reply *reply, void *context)
{
    ask(database, CALL(get_result, ), room, (ls_bytes){0});
}

static void find_results(call *asked, ls_sql *sql)
{
    ls_json_object(&asked->value, NULL);
    ls_results_find(sql, &asked->query, &asked->value);
    ls_json_end_object(&asked->value);
    ls_write_u8(&asked->value, '\n');
    asked->row.found = true;
}

void ls_database_find_results(ls_database *database, const ls_result_query *query, ls_reply *reply,
                              void *context)
{
    ask(database, CALL(find_results, .query = *query), "", (ls_bytes){0});
}

static void next_undelivered(call *asked, ls_sql *sql)
{
    ls_sql_value member = key_of(asked);
    ls_sql_begin(sql);
    ls_rows next =
        LS_SQL(sql,
               "SELECT seq, room, document FROM results WHERE undelivered = 1 AND seq > $1"
               " AND (poster = $2 OR posting_until_ms < now_ms()) ORDER BY seq LIMIT 1"
               " FOR UPDATE SKIP LOCKED",
               ls_sql_integer(asked->row.seq), member);
    if (next.count > 0 && member.bytes.size > 0)
        LS_SQL(sql,
               "UPDATE results SET poster = $1, posting_until_ms = now_ms() + $2 WHERE seq = $3",
               member, ls_sql_integer(LS_POSTING_MS), ls_sql_integer(next.values->integer));
    answer(asked, next);
}

void ls_database_next_undelivered(ls_database *database, const char *member, int64_t after_seq,
                                  ls_reply *reply, void *context)
{
    ask(database, CALL(next_undelivered, .row.seq = after_seq), member, (ls_bytes){0});
}

static void mark_delivered(call *asked, ls_sql *sql)
{
    LS_SQL(sql, "UPDATE results SET undelivered = 0 WHERE seq = $1",
           ls_sql_integer(asked->row.seq));
}

void ls_database_mark_delivered(ls_database *database, int64_t seq)
{
    ask(database, (call){.work = mark_delivered, .row.seq = seq}, "", (ls_bytes){0});
}

static void put_answer(call *asked, ls_sql *sql)
{
    LS_SQL(sql,
           "INSERT INTO answers VALUES ($1, $2, now_ms() / 1000) ON CONFLICT (key)"
           " DO UPDATE SET answer = excluded.answer, stored_s = excluded.stored_s",
           key_of(asked), ls_sql_blob(ls_buffer_bytes(&asked->value)));
}

static void forget_old_answers(call *asked, ls_sql *sql)
{
    (void)asked;
    LS_SQL(sql, "DELETE FROM answers WHERE stored_s < " A_DAY_AGO);
}

void ls_database_put_answer(ls_database *database, const char *key, ls_bytes answer,
                            ls_reply *reply, void *context)
{
    ask(database, CALL(put_answer, ), key, answer);
    ask(database, (call){.work = forget_old_answers}, "", (ls_bytes){0});
}

static void get_answer(call *asked, ls_sql *sql)
{
    answer(asked,
           LS_SQL(sql,
                  "SELECT 0, key, answer FROM answers WHERE key = $1 AND stored_s >= " A_DAY_AGO,
                  key_of(asked)));
}

void ls_database_get_answer(ls_database *database, const char *key, ls_reply *reply, void *context)
{
    ask(database, CALL(get_answer, ), key, (ls_bytes){0});
}
