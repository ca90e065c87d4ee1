#include <unistd.h>

#include "replay/journal.h"
#include "site.h"
#include "store/journals.h"

static ls_site site;
static ls_error error;
static ls_bytes map;
static ls_digest digest;
static ls_file_name stored;

static void begin(void)
{
    ls_site_open(&site);
    map = ls_bytes_of_text("a map");
    digest = ls_digest_of(map);
    stored = ls_content_file_name(&site.folder, &digest);
    ck_assert(ls_content_store_put(site.contents, &digest, map, &error));
}

static bool outlasts_removal(void)
{
    ls_content_store_remove_unused(site.contents);
    return access(stored.text, F_OK) == 0;
}

static void write_journal(uint32_t format)
{
    ls_buffer journal = {0};
    ls_sample_opening(&journal, "r1", format > LS_JOURNAL_FORMAT ? (ls_bytes){0} : map);
    ls_store_u32(journal.data + LS_JOURNAL_FORMAT_OFFSET, format);
    ls_site_write(&site, "journals/r1.lsj", ls_buffer_bytes(&journal));
    ls_buffer_free(&journal);
}

TEST(a_content_stays_until_its_last_holder_lets_go)
{
    begin();
    ls_site_write(&site, "journal-content/notes.txt", map);
    ls_site_write(&site, "journals/junk.lsj", map);
    ck_assert(ls_content_store_put(site.contents, &digest, map, &error));
    ls_content_store_release(site.contents, &digest);
    ck_assert(!ls_content_store_has_released(site.contents) && outlasts_removal());
    ls_content_store_release(site.contents, &digest);
    ck_assert(ls_content_store_has_released(site.contents) && !outlasts_removal());
    ck_assert(ls_site_has(&site, "journal-content/notes.txt"));
    ls_site_close(&site);
}

TEST_EACH(a_content_stays_for_a_journal_that_names_it_or_might, 2)
{
    begin();
    write_journal(LS_JOURNAL_FORMAT + _i);
    ls_content_store_release(site.contents, &digest);
    ck_assert(outlasts_removal());
    ls_file_name aside = ls_stored_journal_set_aside(&site.folder, "r1");
    ck_assert(outlasts_removal());
    ck_assert_int_eq(unlink(aside.text), 0);
    ck_assert(!outlasts_removal());
    ls_site_close(&site);
}

TEST(a_content_stays_for_a_journal_that_is_not_written_yet)
{
    begin();
    ls_journals_settings settings = ls_journals_defaults();
    ls_journals *journals = ls_journals_open(&site.loop, &site.folder, site.contents, &settings);
    ls_journal_file_open(journals, "r1", &digest);
    ls_content_store_release(site.contents, &digest);
    ck_assert(outlasts_removal());
    ls_journals_close(journals);
    uv_run(&site.loop, UV_RUN_DEFAULT);
    ck_assert(!outlasts_removal());
    ls_site_close(&site);
}

static ls_journal_status open_journal(size_t known_count, ls_bytes expected)
{
    ls_recording_file opened;
    ls_journal_request request = {"r1", .known = &digest, .known_count = known_count};
    ls_journal_status status = ls_stored_journal_open(&opened, &site.folder, &request, &error);
    ck_assert(ls_bytes_equal(opened.recording.opening.content, expected));
    ls_recording_file_close(&opened);
    return status;
}

TEST(a_damaged_content_is_refused_unless_it_is_known_and_is_mended_by_storing_it)
{
    begin();
    write_journal(LS_JOURNAL_FORMAT);
    ck_assert_int_eq(open_journal(0, map), LS_JOURNAL_OPENED);
    ck_assert(ls_file_replace(stored.text, ls_bytes_of_text("a mop"), 0600, &error));
    ck_assert_int_eq(open_journal(0, (ls_bytes){0}), LS_JOURNAL_UNUSABLE);
    ck_assert_contains(error.text, stored.text);
    ck_assert_int_eq(open_journal(1, (ls_bytes){0}), LS_JOURNAL_OPENED);
    ck_assert(ls_content_store_put(site.contents, &digest, map, &error));
    ck_assert_int_eq(open_journal(0, map), LS_JOURNAL_OPENED);
    ls_site_close(&site);
}

TEST(a_content_that_the_disk_refuses_leaves_nothing)
{
    begin();
    ls_content_store_release(site.contents, &digest);
    ck_assert(!outlasts_removal());
    ls_limit_files(2);
    bool put = ls_content_store_put(site.contents, &digest, map, &error);
    ls_limit_files(0);
    ck_assert(!put);
    ck_assert_contains(error.text, "the content cannot be stored");
    ck_assert_int_eq(rmdir(ls_folder_file(&site.folder, "journal-content").text), 0);
    ls_site_close(&site);
}
