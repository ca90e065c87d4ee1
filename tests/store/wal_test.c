#include "base/memory.h"
#include "site.h"
#include "store/journals.h"
#include "store/wal.h"

static ls_site site;
static ls_journals *journals;
static ls_journal_file *files[2];
static ls_error error;

static void write_text(const char *name, const char *text)
{
    ls_site_write(&site, name, ls_bytes_of_text(text));
}

/* Two journals that share the log, and have had their openings. */
static void begin(uint64_t sync_every_ms)
{
    ls_site_open(&site);
    ls_journals_settings settings = ls_journals_defaults();
    settings.slow_write_ns = UINT64_MAX;
    settings.group_from = 2;
    settings.sync_every_ms = sync_every_ms;
    journals = ls_journals_open(&site.loop, &site.folder, site.contents, &settings);
    files[0] = ls_journal_file_open(journals, "a", &(ls_digest){0});
    files[1] = ls_journal_file_open(journals, "b", &(ls_digest){0});
    ls_journal_file_add(files[0], ls_bytes_of_text("A"));
    ls_journal_file_add(files[1], ls_bytes_of_text("B"));
}

static void record(const char *text)
{
    ls_journal_file_add(files[0], ls_bytes_of_text(text));
    ls_journal_file_add(files[1], ls_bytes_of_text(text));
    ls_journals_commit(journals);
}

static bool journal_is(const char *name, const char *text)
{
    return strcmp(ls_site_read(&site, name), text) == 0;
}

static void end(void)
{
    ls_journals_close(journals);
    ls_site_close(&site);
}

/* With no journals open, as after a crash. */
static void leave_log(const char *room, uint64_t offset, const char *text)
{
    ls_wal wal = {&site.folder};
    ls_wal_add(&wal, room, offset, ls_bytes_of_text(text));
    ls_site_write(&site, "journals.wal", ls_buffer_bytes(&wal.uncommitted));
    ls_wal_close(&wal);
}

TEST(what_was_committed_outlives_the_process)
{
    begin(UINT32_MAX);
    record("1");
    ls_journal_file_append(files[0], ls_bytes_of_text("-"));
    record("2");
    ls_journal_file_add(files[1], ls_bytes_of_text("unseen"));
    ck_assert(journal_is("journals/a.lsj", "A1-") && journal_is("journals/b.lsj", "B"));
    ck_assert(ls_journal_file_is_recorded(files[1]) && !ls_journal_file_is_written(files[1]));

    ck_assert_msg(ls_wal_recover(&site.folder, &error), "%s", error.text);
    ck_assert(journal_is("journals/a.lsj", "A1-2") && journal_is("journals/b.lsj", "B12"));
    ck_assert(!ls_site_has(&site, "journals.wal"));
    end();
}

TEST(each_sync_empties_the_log_into_the_journals)
{
    begin(1);
    record("1");
    RUN_UNTIL(&site, journal_is("journals/a.lsj", "A1"));
    ck_assert(journal_is("journals/b.lsj", "B1") && journal_is("journals.wal", ""));
    record("2");
    ck_assert(ls_wal_recover(&site.folder, &error) && journal_is("journals/a.lsj", "A12"));
    end();
}

TEST(a_stop_leaves_whole_journals_and_no_log)
{
    begin(UINT32_MAX);
    record("1");
    ls_journals_close(journals);
    ck_assert(journal_is("journals/a.lsj", "A1") && !ls_site_has(&site, "journals.wal"));
    ls_site_close(&site);
}

TEST(the_journals_stand_in_for_a_log_that_cannot_be_written)
{
    begin(UINT32_MAX);
    ls_limit_files(4);
    record("1");
    record("2");
    ls_limit_files(0);
    ck_assert(journal_is("journals/a.lsj", "A12") && ls_journal_file_is_recorded(files[0]));
    ck_assert_uint_eq(ls_journals_errors(journals), 1);
    end();
}

TEST(a_journal_that_refuses_its_checkpoint_is_behind_and_loses_nothing)
{
    begin(1);
    record("123");
    ls_limit_files(2);
    RUN_UNTIL(&site, !ls_journal_file_is_recorded(files[0]));
    record("4");
    ls_limit_files(0);
    RUN_UNTIL(&site, ls_journal_file_is_recorded(files[0]));
    ck_assert(journal_is("journals/a.lsj", "A1234"));
    end();
}

static const struct {
    const char *before, *after;
} recoveries[] = {
    {"AB", "ABcde"}, {"ABc", "ABcde"}, {"ABcde", "ABcde"}, {"ABcdef", "ABcdef"}, {"A", "A"},
};

TEST_EACH(a_journal_is_given_only_what_follows_its_end, LS_COUNT(recoveries))
{
    ls_site_open(&site);
    write_text("journals/a.lsj", recoveries[_i].before);
    leave_log("a", 2, "cde");
    ck_assert(ls_wal_recover(&site.folder, &error));
    ck_assert_str_eq(ls_site_read(&site, "journals/a.lsj"), recoveries[_i].after);
    ls_site_close(&site);
}

TEST(an_entry_makes_no_file_and_reaches_no_other_folder)
{
    ls_site_open(&site);
    write_text("b.lsj", "");
    leave_log("a", 0, "x");
    ck_assert(ls_wal_recover(&site.folder, &error) && !ls_site_has(&site, "journals/a.lsj"));
    leave_log("../b", 0, "x");
    ck_assert(ls_wal_recover(&site.folder, &error) && journal_is("b.lsj", ""));
    ls_site_close(&site);
}

TEST(a_full_disk_costs_the_log_and_not_the_matches)
{
    enum { SIZE = 10000 };
    static char full[SIZE];
    ls_site_open(&site);
    ls_site_write(&site, "journals/a.lsj", (ls_bytes){(const uint8_t *)full, SIZE});
    leave_log("a", SIZE, "x");
    ls_limit_files(SIZE);
    ck_assert(ls_wal_recover(&site.folder, &error) && !ls_site_has(&site, "journals.wal"));
    ck_assert_contains(ls_site_log(&site), "a.lsj: File too large");
    ls_site_close(&site);
}

TEST(a_log_of_a_newer_release_is_refused_and_kept)
{
    ls_site_open(&site);
    ls_site_write(&site, "journals.wal", (ls_bytes){(const uint8_t *)"LSWL\2\0\0\0", 8});
    ck_assert(!ls_wal_recover(&site.folder, &error) && ls_site_has(&site, "journals.wal"));
    ck_assert_contains(error.text, "journals.wal is in format 2, and this release reads up to 1");
    ls_site_close(&site);
}
