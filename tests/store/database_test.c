/* What SQLite and PostgreSQL must do alike. */
#include <stdio.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "document/lenient.h"
#include "either.h"
#include "store/database.h"
#include "store/shared_files.h"
#include "support/test.h"

static const ls_lease alone;
static uv_loop_t loop;
static ls_database *database;
static ls_buffer replies;

static void note(void *context, const ls_row *row)
{
    (void)context;
    if (row->found)
        ls_print(&replies, "%s=%.*s;", row->key, (int)row->value.size,
                 row->value.size ? (const char *)row->value.data : "");
    else if (row->error)
        ls_print(&replies, "%s;", row->error);
    else
        ls_print(&replies, "%s;", row->fenced ? "fenced" : row->awaited ? "awaited" : "none");
}

static void expect_replies(const char *wanted)
{
    uv_run(&loop, UV_RUN_DEFAULT);
    ck_assert_str_eq(ls_buffer_text(&replies), wanted);
    ls_buffer_clear(&replies);
}

static void begin(void)
{
    uv_loop_init(&loop);
    database = ls_database_open(&loop, ls_either_open());
}

static void end(void)
{
    uv_run(&loop, UV_RUN_DEFAULT);
    ls_database_close(database);
    uv_loop_close(&loop);
}

AROUND_EACH_TEST(begin, end)

static void put_result(const char *room, const char *document, bool to_deliver)
{
    ls_new_result result = {.document = ls_bytes_of_text(document), .to_deliver = to_deliver};
    ls_text_copy(result.lease.room, sizeof result.lease.room, room);
    ls_database_put_result(database, &result, NULL, NULL);
}

TEST(calls_run_in_order_and_saves_outlive_the_process)
{
    const char *name = "x'); DROP TABLE saves; --";
    ls_database_get_save(database, name, note, NULL);
    ls_database_put_save(database, &alone, name, ls_bytes_of_text("old"), NULL, NULL);
    ls_database_put_save(database, &alone, name, ls_bytes_of_text("\xff\\x00"), NULL, NULL);
    ls_database_put_save(database, &alone, "empty", (ls_bytes){0}, NULL, NULL);
    end();
    begin();
    ls_database_get_save(database, name, note, NULL);
    ls_database_get_save(database, "empty", note, NULL);
    expect_replies("none;x'); DROP TABLE saves; --=\xff\\x00;empty=;");
}

TEST(a_result_stands_and_leaves_the_outbox_only_when_marked)
{
    put_result("a", "1", true);
    put_result("b", "2", false);
    put_result("c", "3", true);
    put_result("a", "4", true);
    ls_database_next_undelivered(database, "", 0, note, NULL);
    ls_database_next_undelivered(database, "", 1, note, NULL);
    ls_database_mark_delivered(database, 1);
    ls_database_mark_delivered(database, 3);
    ls_database_next_undelivered(database, "", 0, note, NULL);
    ls_database_get_result(database, "a", note, NULL);
    expect_replies("a=1;c=3;none;a=1;");
}

TEST(one_member_at_a_time_posts_a_result)
{
    put_result("a", "1", true);
    ls_database_next_undelivered(database, "first", 0, note, NULL);
    ls_database_next_undelivered(database, "second", 0, note, NULL);
    ls_database_next_undelivered(database, "first", 0, note, NULL);
    expect_replies("a=1;none;a=1;");
    ls_either_run("UPDATE results SET posting_until_ms = now_ms() - 1");
    ls_database_next_undelivered(database, "second", 0, note, NULL);
    expect_replies("a=1;");
}

TEST(an_answer_is_kept_for_a_day)
{
    ls_database_put_answer(database, "k", ls_bytes_of_text("yes"), NULL, NULL);
    expect_replies("");
    ls_either_run("UPDATE answers SET stored_s = stored_s - 80000");
    ls_database_get_answer(database, "k", note, NULL);
    expect_replies("k=yes;");
    ls_either_run("UPDATE answers SET stored_s = stored_s - 7000");
    ls_database_get_answer(database, "k", note, NULL);
    expect_replies("none;");
}

TEST(a_replaced_holder_stores_nothing)
{
    ls_either_run(
        "INSERT INTO rooms (room, holder, lease, build, content, grace_ms, seat_keys, save)"
        " VALUES ('r', 'second', 2, '', '', 0, '', 's')");
    ls_new_result stale = {{"r", "second", 1}, ls_bytes_of_text("stale"), ls_bytes_of_text("old")};
    ls_new_result fresh = {{"r", "second", 2}, ls_bytes_of_text("fresh"), ls_bytes_of_text("new!")};
    ls_database_put_save(database, &fresh.lease, "s", fresh.document, note, NULL);
    ls_database_put_save(database, &stale.lease, "s", stale.document, note, NULL);
    ls_database_put_result(database, &stale, note, NULL);
    ls_database_get_result(database, "r", note, NULL);
    expect_replies("none;fenced;fenced;awaited;");

    ls_database_put_result(database, &fresh, note, NULL);
    ls_database_put_result(database, &fresh, note, NULL); /* as after a reply that was lost */
    ls_database_put_result(database, &stale, note, NULL);
    ls_database_put_save(database, &fresh.lease, "s", stale.document, note, NULL);
    ls_database_get_result(database, "r", note, NULL);
    ls_database_get_save(database, "s", note, NULL);
    expect_replies("none;none;fenced;fenced;r=fresh;s=fresh;");
    ck_assert_int_eq(ls_either_run("SELECT length(bytes) FROM files"), 4);
}

static void put_match(const char *room, int ended_s, const char *world, const char *ending,
                      const char *first, const char *second)
{
    char text[512];
    snprintf(text, sizeof text,
             "{\"room\":\"%s\",\"ended_s\":%d,\"world\":\"%s\",\"ending\":\"%s\",\"result\":"
             "18446744073709551615,\"players\":[{\"name\":\"%s\"},{\"name\":\"%s\"}]}",
             room, ended_s, world, ending, first, second);
    ls_buffer document = {0};
    ls_json_object(&document, NULL);
    ls_json_string(&document, "result", text);
    ls_json_end_object(&document);
    put_result(room, ls_buffer_text(&document), false);
    ls_buffer_free(&document);
}

static void keep_page(void *page, const ls_row *row)
{
    ck_assert_msg(!row->error, "%s", row->error);
    ls_write(page, row->value.data, row->value.size);
}

/* `wanted` has the rooms of every page, with a bar between pages. */
static void expect_found(ls_result_query query, const char *wanted)
{
    query.limit = 2;
    if (query.before.ended_s == 0)
        query.before.ended_s = INT64_MAX;
    for (bool more = true; more;) {
        ls_buffer page = {0};
        ls_database_find_results(database, &query, keep_page, &page);
        uv_run(&loop, UV_RUN_DEFAULT);
        cJSON *json = cJSON_Parse(ls_buffer_text(&page));
        ck_assert_ptr_nonnull(json);
        for (const cJSON *each = ls_get_first(json, "results"); each; each = each->next) {
            ls_print(&replies, "%s", ls_get_string(each, "room"));
            ck_assert_contains(ls_buffer_text(&page), "18446744073709551615");
        }
        more = ls_result_cursor_parse(ls_get_string(json, "next"), &query.before);
        ls_print(&replies, "%s", more ? "|" : "");
        cJSON_Delete(json);
        ls_buffer_free(&page);
    }
    expect_replies(wanted);
}

TEST(results_are_found_newest_first_and_in_pages)
{
    put_match("a", 100, "arena", "finished", "ann", "bob");
    put_match("e", 400, "arena", "closed", "Ann", "ann%");
    put_match("b", 200, "valley", "closed", "ann", "ann");
    put_match("c", 200, "arena", "finished", "bob", "Zoë");
    put_match("d", 200, "valley", "finished", "bob", "ann");
    expect_found((ls_result_query){0}, "ed|cb|a");
    expect_found((ls_result_query){"ann"}, "db|a");
    expect_found((ls_result_query){"Zoë"}, "c");
    expect_found((ls_result_query){"an"}, "");
    expect_found((ls_result_query){.world = "valley"}, "db");
    expect_found((ls_result_query){.ending = "closed"}, "eb");
    expect_found((ls_result_query){"bob", "arena", "finished"}, "ca");
    expect_found((ls_result_query){.since_s = 200, .before = {400}}, "dc|b");
}

TEST(a_shared_file_comes_back_whole_and_is_pruned_whole)
{
    ls_error error;
    ls_buffer file = {0}, fetched = {0};
    for (uint32_t i = 0; file.size < 2 * LS_PIECE_BYTES + 5; i++)
        ls_write_u32(&file, i);
    ls_sql *sql = ls_either_open();
    ls_shared_name replay = ls_shared_replay_name("r"),
                   used = ls_shared_content_name(&(ls_digest){0});
    ls_shared_name unused = ls_shared_content_name(&(ls_digest){{1}});
    ls_shared_file_put(sql, replay.text, ls_buffer_bytes(&file));
    ls_shared_file_put(sql, used.text, ls_bytes_of_text("used"));
    ls_shared_file_put(sql, unused.text, ls_bytes_of_text("unused"));
    LS_SQL(sql,
           "INSERT INTO rooms (room, holder, lease, build, content, grace_ms, seat_keys)"
           " VALUES ('r', 'm', 1, '', $1, 0, '')",
           ls_sql_text(used.text));
    LS_SQL(sql, "UPDATE files SET stored_s = stored_s - 200000");
    ls_shared_files_prune(sql, 0);
    ck_assert(ls_shared_file_keep(sql, used.text) && !ls_shared_file_keep(sql, unused.text));
    ck_assert(ls_shared_file_get(sql, replay.text, ls_buffer_sink(&fetched)));
    ck_assert(ls_bytes_equal(ls_buffer_bytes(&fetched), ls_buffer_bytes(&file)));
    ls_shared_files_prune(sql, 100000);
    ck_assert_msg(ls_sql_finish(sql, &error), "%s", error.text);
    ck_assert_int_eq(ls_either_run("SELECT count(*) FROM files"), 1);
    ls_sql_close(sql);
    ls_buffer_free(&file);
    ls_buffer_free(&fetched);
}

TEST(a_failure_undoes_its_transaction_and_no_more)
{
    ls_error error;
    ls_sql *sql = ls_either_open();
    ls_sql_begin(sql);
    LS_SQL(sql, "INSERT INTO keys VALUES ('a', '')");
    LS_SQL(sql, "SELECT nothing FROM nowhere");
    ck_assert_uint_eq(LS_SQL(sql, "SELECT 1").count, 0);
    ck_assert(!ls_sql_finish(sql, &error));
    ck_assert_int_eq(LS_SQL(sql, "SELECT count(*) - 3 FROM keys").values->integer, -3);
    ck_assert(ls_sql_finish(sql, &error));
    ls_sql_close(sql);
}

TEST(a_newer_schema_is_refused)
{
    ls_error error;
    ls_either_run(ls_either_is_postgres() ? "UPDATE lockstep_format SET format = 3"
                                          : "PRAGMA user_version = 3");
    ck_assert_ptr_null(ls_either_try(&error));
    ck_assert_contains(error.text, "it has format 3");
}
