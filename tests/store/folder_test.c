#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/memory.h"
#include "replay/file.h"
#include "site.h"
#include "store/folder_watch.h"

static ls_site site;
static ls_error error;

TEST(a_folder_whose_lock_is_deleted_is_still_held)
{
    ls_site_open(&site);
    ls_folder second;
    ck_assert_int_eq(unlink(ls_folder_file(&site.folder, "lock").text), 0);
    ck_assert(!ls_folder_open(&second, site.folder.path, &error));
    ck_assert_contains(error.text, "in use by another lockstepd");
    ls_site_close(&site);
}

TEST(what_a_crash_left_half_written_is_removed)
{
    ls_site_open(&site);
    ls_site_write(&site, "journals/r1.lsj", (ls_bytes){0});
    ls_site_write(&site, "journals/r1.lsj.partial", (ls_bytes){0});
    ls_site_write(&site, "journal-content/00.partial", (ls_bytes){0});
    ls_folder_close(&site.folder);
    ck_assert(ls_folder_open(&site.folder, ls_folder_file(&site.folder, ".").text, &error));
    ck_assert(ls_site_has(&site, "journals/r1.lsj"));
    ck_assert(!ls_site_has(&site, "journals/r1.lsj.partial"));
    ck_assert(!ls_site_has(&site, "journal-content/00.partial"));
    ls_site_close(&site);
}

static const char *const parts[] = {"lock", "lockstep.db", "journals", "journal-content",
                                    "replays"};

TEST_EACH(a_part_that_goes_is_noticed_and_so_is_its_return, LS_COUNT(parts))
{
    ls_site_open(&site);
    ls_site_write(&site, "lockstep.db", (ls_bytes){0});
    ls_folder_watch *watch = ls_folder_watch_open(&site.loop, &site.folder, 1);
    ls_file_name part = ls_folder_file(&site.folder, "%s", parts[_i]);
    ls_file_name away = ls_folder_file(&site.folder, "away");
    ck_assert_int_eq(rename(part.text, away.text), 0);
    RUN_UNTIL(&site, ls_folder_watch_fault(watch));
    ck_assert_contains(ls_folder_watch_fault(watch), parts[_i]);
    ck_assert_int_eq(rename(away.text, part.text), 0);
    RUN_UNTIL(&site, !ls_folder_watch_fault(watch));
    ck_assert_contains(ls_site_log(&site), "data_folder_lost");
    ck_assert_contains(ls_site_log(&site), "data_folder_back");
    ls_folder_watch_stop(watch);
    ls_site_close(&site);
    ls_folder_watch_free(watch);
}

static const off_t sizes[] = {0, 100, 128 << 20, (128 << 20) + 4090};

TEST_EACH(a_view_is_the_file_and_then_its_tail_at_any_size, LS_COUNT(sizes))
{
    ls_site_open(&site);
    off_t size = sizes[_i];
    int file = open(ls_folder_file(&site.folder, "sparse").text, O_RDWR | O_CREAT, 0600);
    ck_assert(size == 0 || pwrite(file, "!", 1, size - 1) == 1);
    ls_file_view view;
    ck_assert(ls_file_view_open(&view, file, ls_bytes_of_text("and its tail")));
    ck_assert(view.bytes.size == (size_t)size + 12 && view.mapped == (size > 100));
    ck_assert(size == 0 || view.bytes.data[size - 1] == '!');
    ck_assert_mem_eq(view.bytes.data + size, "and its tail", 12);
    ck_assert(lseek(file, 0, SEEK_END) == size);
    ls_file_view_close(&view);
    close(file);
    ls_site_close(&site);
}
