#include "site.h"
#include "store/recovery.h"

static ls_site site;
static ls_buffer offered;

static size_t write_journal(const char *room, const char *tail)
{
    ls_buffer journal = {0}, name = {0};
    ls_sample_journal(&journal, room, 20, false);
    size_t size = journal.size;
    ls_print(&journal, "%s", tail);
    ls_print(&name, "journals/%s.lsj", room);
    ls_site_write(&site, ls_buffer_text(&name), ls_buffer_bytes(&journal));
    ls_buffer_free(&journal);
    ls_buffer_free(&name);
    return size;
}

static void read_room(void *context, const char *room)
{
    (void)context;
    ls_recovered found = {0};
    strncpy(found.room, room, sizeof found.room - 1);
    ls_recovery_read(&site.folder, NULL, &found);
    ls_recovery_log(&found);
    if (found.status == LS_RECOVERY_READ)
        ls_print(&offered, "%s:%u ", room, found.file.recording.frame_count);
    if (found.status == LS_RECOVERY_FAILED)
        ls_print(&offered, "%s:failed ", room);
    ls_recording_file_close(&found.file);
}

static const char *recover(void)
{
    ls_buffer_clear(&offered);
    ls_folder_each_room(&site.folder, "journals", ".lsj", read_room, NULL);
    return ls_buffer_text(&offered);
}

TEST(a_room_that_kills_the_process_twice_is_set_aside_alone)
{
    ls_site_open(&site);
    write_journal("a", "");
    write_journal("b", "");
    write_journal("c", "");
    ls_recovery_blame(&site.folder, "b");
    ck_assert_str_eq(recover(), "a:20 b:20 c:20 ");
    ls_recovery_blame(&site.folder, "b");
    ck_assert_str_eq(recover(), "a:20 c:20 ");
    ck_assert(ls_site_has(&site, "set-aside/b.lsj") && !ls_site_has(&site, "journals/b.crashes"));
    ck_assert_contains(ls_site_log(&site), "\"room_set_aside\",\"room\":\"b\"");
    ls_site_close(&site);
}

TEST(a_torn_end_is_cut_off_and_a_copy_kept)
{
    ls_site_open(&site);
    size_t size = write_journal("a", "torn");
    ck_assert_str_eq(recover(), "a:20 ");
    ls_site_read(&site, "journals/a.lsj");
    ck_assert_uint_eq(site.text.size, size);
    ls_site_read(&site, "set-aside/a.damaged.lsj");
    ck_assert_uint_eq(site.text.size, size + 4);
    ls_site_close(&site);
}

TEST(what_cannot_be_taken_up_stays_however_often_it_is_tried)
{
    ls_site_open(&site);
    ls_site_write(&site, "journals/junk.lsj", ls_bytes_of_text("no journal at all"));
    ls_site_write(&site, "journals/empty.lsj", (ls_bytes){0});
    for (int i = 0; i < 4; i++)
        ck_assert_str_eq(recover(), "junk:failed ");
    ck_assert_str_eq(ls_site_read(&site, "journals/junk.lsj"), "no journal at all");
    ck_assert(!ls_site_has(&site, "journals/empty.lsj"));
    ls_site_close(&site);
}
