#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include "site.h"
#include "store/database.h"

static ls_site site;
static ls_database *database;
static ls_buffer replies;

static void note(void *context, const ls_row *row)
{
    (void)context;
    if (row->found)
        ls_print(&replies, "%s=%.*s;", row->key, (int)row->value.size,
                 row->value.size ? (const char *)row->value.data : "");
    else
        ls_print(&replies, "%s;", row->error ? "error" : "none");
}

static void expect_replies(const char *wanted)
{
    uv_run(&site.loop, UV_RUN_DEFAULT);
    ck_assert_str_eq(ls_buffer_text(&replies), wanted);
    ls_buffer_clear(&replies);
}

static bool reopen(ls_error *error)
{
    uv_run(&site.loop, UV_RUN_DEFAULT);
    ls_database_close(database);
    database = ls_database_open(&site.loop, ls_folder_file(&site.folder, "db").text, error);
    return database != NULL;
}

static void begin(void)
{
    ls_error error;
    ls_site_open(&site);
    ck_assert_msg(reopen(&error), "%s", error.text);
}

static void edit_outside(const char *sql)
{
    sqlite3 *handle;
    uv_run(&site.loop, UV_RUN_DEFAULT);
    ck_assert_int_eq(sqlite3_open(ls_folder_file(&site.folder, "db").text, &handle), SQLITE_OK);
    ck_assert_int_eq(sqlite3_exec(handle, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(handle);
}

static void end(void)
{
    ls_database_close(database);
    ls_site_close(&site);
}

TEST(calls_run_in_order_and_saves_outlive_the_process)
{
    const char *name = "x'); DROP TABLE saves; --";
    ls_error error;
    begin();
    ls_database_get_save(database, name, note, NULL);
    ls_database_put_save(database, name, ls_bytes_of_text("old"), NULL, NULL);
    ls_database_put_save(database, name, ls_bytes_of_text("new"), NULL, NULL);
    ls_database_put_save(database, "empty", (ls_bytes){0}, NULL, NULL);
    ck_assert(reopen(&error));
    ls_database_get_save(database, name, note, NULL);
    ls_database_get_save(database, "empty", note, NULL);
    expect_replies("none;x'); DROP TABLE saves; --=new;empty=;");

    struct stat status;
    ck_assert_int_eq(stat(ls_folder_file(&site.folder, "db").text, &status), 0);
    ck_assert_int_eq(status.st_mode & 0777, 0600);
    end();
}

TEST(a_save_that_does_not_fit_leaves_the_old_one_whole)
{
    static const uint8_t large[400000];
    begin();
    ls_database_put_save(database, "s", ls_bytes_of_text("old"), note, NULL);
    expect_replies("none;");
    ls_limit_files(200000);
    ls_database_put_save(database, "s", (ls_bytes){large, sizeof large}, note, NULL);
    ls_database_get_save(database, "s", note, NULL);
    expect_replies("error;s=old;");
    end();
}

TEST(a_write_protected_file_is_refused_at_the_start)
{
    enum { NOBODY = 65534 };
    ls_error error;
    begin();
    ls_database_close(database);
    database = NULL;
    uid_t user = geteuid();
    ck_assert_int_eq(chmod(ls_folder_file(&site.folder, "..").text, 0711), 0);
    ck_assert_int_eq(chmod(site.folder.path, 0777), 0);
    ck_assert_int_eq(chmod(ls_folder_file(&site.folder, "db").text, 0444), 0);
    ck_assert(user != 0 || seteuid(NOBODY) == 0); /* root may write to anything */
    bool opened = reopen(&error);
    ck_assert_int_eq(seteuid(user), 0);
    ck_assert(!opened);
    ck_assert_contains(error.text, "write-protected");
    end();
}

TEST(a_result_stands_and_leaves_the_outbox_only_when_marked)
{
    begin();
    ls_database_put_result(database, "a", ls_bytes_of_text("1"), true, NULL, NULL);
    ls_database_put_result(database, "b", ls_bytes_of_text("2"), false, NULL, NULL);
    ls_database_put_result(database, "c", ls_bytes_of_text("3"), true, NULL, NULL);
    ls_database_put_result(database, "a", ls_bytes_of_text("4"), true, NULL, NULL);
    ls_database_next_undelivered(database, 0, note, NULL);
    ls_database_next_undelivered(database, 1, note, NULL);
    ls_database_mark_delivered(database, 1);
    ls_database_mark_delivered(database, 3);
    ls_database_next_undelivered(database, 0, note, NULL);
    ls_database_get_result(database, "a", note, NULL);
    expect_replies("a=1;c=3;none;a=1;");
    end();
}

TEST(an_answer_is_kept_for_a_day)
{
    begin();
    ls_database_put_answer(database, "k", ls_bytes_of_text("yes"), NULL, NULL);
    edit_outside("UPDATE answers SET stored_s = stored_s - 80000");
    ls_database_get_answer(database, "k", note, NULL);
    edit_outside("UPDATE answers SET stored_s = stored_s - 7000");
    ls_database_get_answer(database, "k", note, NULL);
    expect_replies("k=yes;none;");
    end();
}

/* As the first release wrote it. Later ones must still open this. */
TEST(a_file_of_format_1_opens)
{
    ls_error error;
    ls_site_open(&site);
    edit_outside("CREATE TABLE saves (name TEXT PRIMARY KEY, progress BLOB, stored_s INTEGER);"
                 "CREATE TABLE results (seq INTEGER PRIMARY KEY AUTOINCREMENT, room TEXT UNIQUE,"
                 "  document TEXT, stored_s INTEGER, undelivered INTEGER);"
                 "CREATE TABLE answers (key TEXT PRIMARY KEY, answer BLOB, stored_s INTEGER);"
                 "INSERT INTO saves VALUES ('farm', x'6869', 1);"
                 "INSERT INTO results VALUES (1, 'r1', '{}', 1, 1);"
                 "PRAGMA user_version = 1");
    ck_assert_msg(reopen(&error), "%s", error.text);
    ls_database_get_save(database, "farm", note, NULL);
    ls_database_next_undelivered(database, 0, note, NULL);
    ls_database_get_answer(database, "k", note, NULL);
    expect_replies("farm=hi;r1={};none;");
    end();
}

TEST(a_newer_or_foreign_file_is_refused_untouched)
{
    ls_error error;
    begin();
    edit_outside("PRAGMA user_version = 2");
    ck_assert(!reopen(&error));
    ck_assert_contains(error.text, "db: it has format 2");

    const char *prose = "This is a letter, and no database of any kind.";
    ls_site_write(&site, "db", ls_bytes_of_text(prose));
    ck_assert(!reopen(&error));
    ck_assert_contains(error.text, "not a database");
    ck_assert_str_eq(ls_site_read(&site, "db"), prose);
    end();
}
