/* What only a file can suffer. */
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include "site.h"
#include "store/database.h"

static const ls_lease alone;
static ls_site site;
static ls_database *database;
static ls_buffer replies;

static void note(void *context, const ls_row *row)
{
    (void)context;
    if (row->found)
        ls_print(&replies, "%s=%.*s;", row->key, (int)row->value.size, row->value.data);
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
    ls_database_close(database);
    database = ls_database_open(&site.loop,
                                ls_sql_open_sqlite(ls_folder_file(&site.folder, "db").text, error));
    return database != NULL;
}

static void begin(void)
{
    ls_site_open(&site);
}

static void end(void)
{
    ls_database_close(database);
    ls_site_close(&site);
}

AROUND_EACH_TEST(begin, end)

TEST(only_its_owner_may_read_the_file)
{
    struct stat status;
    ck_assert(reopen(&(ls_error){0}));
    ck_assert_int_eq(stat(ls_folder_file(&site.folder, "db").text, &status), 0);
    ck_assert_int_eq(status.st_mode & 0777, 0600);
}

TEST(a_save_that_does_not_fit_leaves_the_old_one_whole)
{
    static const uint8_t large[400000];
    ck_assert(reopen(&(ls_error){0}));
    ls_database_put_save(database, &alone, "s", ls_bytes_of_text("old"), note, NULL);
    expect_replies("none;");
    ls_limit_files(200000);
    ls_database_put_save(database, &alone, "s", (ls_bytes){large, sizeof large}, note, NULL);
    ls_database_get_save(database, "s", note, NULL);
    expect_replies("error;s=old;");
}

TEST(a_write_protected_file_is_refused_at_the_start)
{
    enum { NOBODY = 65534 };
    ls_error error;
    ck_assert(reopen(&error));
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
}

#define OLD_DOCUMENT \
    "{\"result\": "  \
    "\"{\\\"room\\\":\\\"0000010abcdefghj\\\",\\\"players\\\":[{\\\"name\\\":\\\"ann\\\"}]}\"}"

/* As the first release wrote it. Later ones must still open this. */
TEST(a_file_of_format_1_opens_and_its_results_are_found)
{
    sqlite3 *handle;
    ck_assert_int_eq(sqlite3_open(ls_folder_file(&site.folder, "db").text, &handle), SQLITE_OK);
    const char *script =
        "CREATE TABLE saves (name TEXT PRIMARY KEY, progress BLOB, stored_s INTEGER);"
        "CREATE TABLE results (seq INTEGER PRIMARY KEY AUTOINCREMENT, room TEXT UNIQUE,"
        "  document TEXT, stored_s INTEGER, undelivered INTEGER);"
        "CREATE TABLE answers (key TEXT PRIMARY KEY, answer BLOB, stored_s INTEGER);"
        "INSERT INTO saves VALUES ('farm', x'6869', 1);"
        "INSERT INTO results VALUES (1, '0000010abcdefghj', '" OLD_DOCUMENT "', 77, 1);"
        "PRAGMA user_version = 1";
    ck_assert_int_eq(sqlite3_exec(handle, script, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(handle);

    ls_error error;
    ck_assert_msg(reopen(&error), "%s", error.text);
    ls_database_get_save(database, "farm", note, NULL);
    ls_database_next_undelivered(database, "", 0, note, NULL);
    ls_database_get_answer(database, "k", note, NULL);
    expect_replies("farm=hi;0000010abcdefghj=" OLD_DOCUMENT ";none;");
    ls_database_find_results(database, &(ls_result_query){"ann", .before = {78}, 5}, note, NULL);
    expect_replies("={\"results\":[{\"started_s\":32,\"ended_s\":77,\"room\":\"0000010abcdefghj\","
                   "\"players\":[{\"name\":\"ann\"}]}],\"next\":null}\n;");
}

TEST(a_foreign_file_is_refused_untouched)
{
    ls_error error;
    const char *prose = "This is a letter, and no database of any kind.";
    ls_site_write(&site, "db", ls_bytes_of_text(prose));
    ck_assert(!reopen(&error));
    ck_assert_contains(error.text, "not a database");
    ck_assert_str_eq(ls_site_read(&site, "db"), prose);
}
