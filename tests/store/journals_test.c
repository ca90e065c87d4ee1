#include <stdio.h>

#include "site.h"
#include "store/journals.h"

enum { LIMIT = 100000 };

static ls_site site;
static ls_journals *journals;
static ls_buffer appended, unwritten;
static bool closed;

static ls_journal_file *begin(ls_journals_settings settings)
{
    ls_site_open(&site);
    settings.sync_every_ms = 1;
    journals = ls_journals_open(&site.loop, &site.folder, site.contents, &settings);
    return ls_journal_file_open(journals, "r1", &(ls_digest){0});
}

/* However loaded the machine, this disk is never slow. */
static ls_journals_settings patient(void)
{
    ls_journals_settings settings = ls_journals_defaults();
    settings.slow_write_ns = UINT64_MAX;
    return settings;
}

static bool append(ls_journal_file *file, size_t size)
{
    size_t from = appended.size;
    while (appended.size < from + size)
        ls_print(&appended, "%zu,", appended.size);
    return ls_journal_file_append(file, (ls_bytes){appended.data + from, appended.size - from});
}

static bool file_is_whole(void)
{
    return strcmp(ls_site_read(&site, "journals/r1.lsj"), ls_buffer_text(&appended)) == 0;
}

static void on_closed(void *context, ls_buffer rest)
{
    (void)context;
    unwritten = rest;
    closed = true;
}

static void end(void)
{
    ls_journals_close(journals);
    ls_site_close(&site);
}

TEST(an_append_is_in_the_file_when_it_returns)
{
    ls_journal_file *file = begin(patient());
    for (int i = 0; i < 20; i++) {
        append(file, 30);
        ck_assert(file_is_whole());
        uv_run(&site.loop, UV_RUN_ONCE);
    }
    ck_assert(ls_journal_file_is_recorded(file));
    ck_assert_uint_eq(ls_journals_errors(journals), 0);
    end();
}

TEST(a_full_disk_is_reported_and_costs_nothing_if_it_mends)
{
    ls_journal_file *file = begin(patient());
    ls_limit_files(LIMIT);
    append(file, LIMIT + 1000);
    ck_assert(!ls_journal_file_is_recorded(file));
    while (ls_journals_errors(journals) < 5) {
        append(file, 10);
        uv_run(&site.loop, UV_RUN_ONCE);
    }
    ck_assert(!ls_journal_file_is_recorded(file));
    ck_assert_contains(ls_site_log(&site), "\"event\":\"room_unrecorded\",\"room\":\"r1\"");

    ls_limit_files(0);
    while (!ls_journal_file_is_recorded(file)) {
        append(file, 10);
        uv_run(&site.loop, UV_RUN_ONCE);
    }
    ck_assert(file_is_whole());
    ck_assert_contains(ls_site_log(&site), "room_recorded");
    end();
}

TEST(closing_hands_over_what_the_disk_would_not_take)
{
    ls_journal_file *file = begin(patient());
    ls_limit_files(LIMIT);
    append(file, LIMIT + 1000);
    ls_journal_file_close(file, (ls_bytes){0}, on_closed, NULL);
    RUN_UNTIL(&site, closed);
    ck_assert_str_eq(ls_buffer_text(&unwritten), ls_buffer_text(&appended) + LIMIT);
    end();
}

TEST(past_the_bound_a_journal_keeps_a_prefix_with_no_gap)
{
    ls_journals_settings settings = patient();
    settings.max_behind_bytes = 2000;
    ls_journal_file *file = begin(settings);
    ls_limit_files(LIMIT);
    append(file, LIMIT + 1000);
    size_t kept = appended.size;
    ck_assert(!append(file, 1500));
    ck_assert(!append(file, 10));
    ls_limit_files(0);
    ls_journal_file_close(file, (ls_bytes){0}, on_closed, NULL);
    RUN_UNTIL(&site, closed);
    appended.size = kept;
    ck_assert(file_is_whole());
    end();
}

TEST(a_slow_disk_is_left_to_the_worker_for_every_room)
{
    ls_journals_settings settings = ls_journals_defaults();
    settings.slow_write_ns = settings.slow_budget_ns = 0;
    ls_journal_file *file = begin(settings);
    ck_assert(!ls_journal_file_is_recorded(file));
    append(file, 100);
    ck_assert_str_eq(ls_site_read(&site, "journals/r1.lsj"), "");
    ck_assert_contains(ls_site_log(&site), "the disk is slow");
    RUN_UNTIL(&site, file_is_whole());
    end();
}

TEST(a_journal_that_cannot_be_made_at_first_is_made_later)
{
    begin(patient());
    ls_file_name folder = ls_folder_file(&site.folder, "journals");
    ls_file_name away = ls_folder_file(&site.folder, "away");
    ck_assert_int_eq(rename(folder.text, away.text), 0);
    ls_journal_file *file = ls_journal_file_open(journals, "r2", &(ls_digest){0});
    append(file, 100);
    ck_assert(!ls_journal_file_is_recorded(file));
    ck_assert_int_eq(rename(away.text, folder.text), 0);
    RUN_UNTIL(&site, ls_journal_file_is_recorded(file));
    ck_assert_str_eq(ls_site_read(&site, "journals/r2.lsj"), ls_buffer_text(&appended));
    end();
}

TEST(a_large_append_is_left_to_the_pool_and_is_no_trouble)
{
    ls_journals_settings settings = patient();
    settings.max_behind_bytes = 2000;
    ls_journal_file *file = begin(settings);
    ck_assert(append(file, 2 << 20) && append(file, 1000));
    ck_assert(!file_is_whole());
    while (!file_is_whole()) {
        ck_assert(ls_journal_file_is_recorded(file));
        uv_run(&site.loop, UV_RUN_ONCE);
    }
    append(file, 30);
    ck_assert(file_is_whole() && ls_journals_errors(journals) == 0);
    ck_assert_str_eq(ls_site_log(&site), "");
    end();
}

TEST_EACH(a_discarded_journal_leaves_nothing, 2)
{
    ls_journal_file *file = begin(patient());
    append(file, _i ? 1 << 20 : 100);
    ls_journal_file_snapshot(file, 0, ls_bytes_of_text("state"), true);
    ls_journal_file_discard(file);
    ls_journals_close(journals);
    uv_run(&site.loop, UV_RUN_DEFAULT);
    ck_assert(!ls_site_has(&site, "journals/r1.lsj"));
    ls_site_close(&site);
}
