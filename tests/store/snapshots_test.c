/* Snapshots on their way into a running room's journal, and its compaction. */
#include <fcntl.h>
#include <unistd.h>

#include "base/random.h"
#include "replay/journal.h"
#include "replay/record.h"
#include "site.h"
#include "store/journals.h"
#include "store/wal.h"

enum { STATE_BYTES = 150000 };

static ls_site site;
static ls_journals *journals;
static ls_journal_file *file;
static uint32_t frames;
static ls_buffer records, unwritten;
static bool closed;
static ls_recording_file on_disk;

static ls_journals_settings usual(void)
{
    ls_journals_settings settings = ls_journals_defaults();
    settings.slow_write_ns = UINT64_MAX;
    settings.sync_every_ms = 1;
    return settings;
}

static void append_records(void)
{
    ck_assert(ls_journal_file_append(file, ls_buffer_bytes(&records)));
    ls_buffer_clear(&records);
}

/* Starts with `records`, or else with an opening. */
static void begin(ls_journals_settings settings)
{
    ls_site_open(&site);
    journals = ls_journals_open(&site.loop, &site.folder, site.contents, &settings);
    file = ls_journal_file_open(journals, "r1", &(ls_digest){0});
    if (records.size == 0)
        ls_sample_opening(&records, "r1", (ls_bytes){0});
    append_records();
}

/* It does not compress. Good until the next call. */
static ls_bytes state_at(uint32_t frame, size_t size)
{
    static ls_buffer state;
    ls_random random = ls_random_seeded(frame);
    ls_buffer_clear(&state);
    while (state.size < size)
        ls_write_u64(&state, ls_random_u64(&random));
    return ls_buffer_bytes(&state);
}

static void play_frame(void)
{
    ls_sample_frame(&records, ++frames);
    append_records();
}

static void play_snapshot(size_t size, bool lasting)
{
    play_frame();
    ls_journal_file_snapshot(file, frames, state_at(frames, size), lasting);
}

/* What the next start would find. Good until the next call. */
static const ls_recording *read_journal(void)
{
    ls_error error;
    ls_recording_file_close(&on_disk);
    ls_journal_request request = {"r1", ls_buffer_bytes(&unwritten)};
    ls_journal_status status = ls_stored_journal_open(&on_disk, &site.folder, &request, &error);
    ck_assert_msg(status == LS_JOURNAL_OPENED, "%s", error.text);
    return &on_disk.recording;
}

static bool has_snapshot_of(uint32_t frame)
{
    const ls_recorded_snapshot *last = ls_recording_snapshot_before(read_journal(), frame);
    return last && last->frame == frame;
}

static void on_closed(void *context, ls_buffer rest)
{
    (void)context;
    unwritten = rest;
    closed = true;
}

/* The journal must then be whole, with true snapshots. */
static const ls_recording *end_match(void)
{
    ls_journal_end(&records, (ls_bytes){0});
    ls_journal_file_close(file, ls_buffer_bytes(&records), on_closed, NULL);
    RUN_UNTIL(&site, closed);
    const ls_recording *journal = read_journal();
    ck_assert(journal->ended && !journal->damaged && journal->frame_count == frames);
    for (size_t i = 0; i < journal->snapshot_count; i++) {
        ck_assert(ls_recording_snapshot(&journal->snapshots[i], &records));
        ck_assert(ls_bytes_equal(ls_buffer_bytes(&records),
                                 state_at(journal->snapshots[i].frame, records.size)));
    }
    ck_assert(!ls_site_has(&site, "journals/r1.lsj.partial"));
    return journal;
}

static void end(void)
{
    ls_journals_close(journals);
    ls_site_close(&site);
}

TEST(every_lasting_snapshot_is_in_before_the_end)
{
    begin(usual());
    for (int i = 0; i < 200; i++)
        play_snapshot(i % 50 ? 2000 : STATE_BYTES, true);
    ck_assert_uint_eq(end_match()->snapshot_count, 200);
    end();
}

TEST(a_stop_keeps_the_snapshots_that_wait)
{
    begin(usual());
    play_snapshot(STATE_BYTES, false);
    ls_journals_close(journals);
    uv_run(&site.loop, UV_RUN_DEFAULT);
    ck_assert(has_snapshot_of(1));
    ls_site_close(&site);
}

TEST(a_large_snapshot_takes_many_turns_and_holds_up_no_frame)
{
    begin(usual());
    play_snapshot(2 << 20, false);
    while (!has_snapshot_of(1)) {
        size_t size = on_disk.file.bytes.size;
        uv_run(&site.loop, UV_RUN_ONCE);
        play_frame();
        ck_assert_uint_eq(read_journal()->frame_count, frames);
        ck_assert_uint_lt(on_disk.file.bytes.size, size + (256 << 10));
    }
    end_match();
    end();
}

TEST_EACH(past_the_backlog_a_snapshot_is_dropped_and_a_lasting_one_reported, 2)
{
    ls_journals_settings settings = usual();
    settings.max_snapshot_bytes = 1000;
    begin(settings);
    for (int i = 0; i < 4; i++)
        play_snapshot(2000, _i);
    ck_assert_uint_eq(end_match()->snapshot_count, 1);
    ck_assert_uint_eq(ls_journals_errors(journals), _i ? 3 : 0);
    const char *report = "\"snapshot_dropped\",\"room\":\"r1\",\"frame\":2";
    ck_assert((strstr(ls_site_log(&site), report) != NULL) == _i);
    end();
}

/* The file is read between all turns, and so beside every step that the pool takes. */
TEST(a_journal_stays_small_and_has_every_frame_at_every_moment)
{
    begin(usual());
    uint32_t last[2] = {0};
    for (int i = 0; i < 40; i++) {
        play_snapshot(STATE_BYTES, false);
        last[0] = last[1];
        last[1] = frames;
        while (!has_snapshot_of(last[1])) {
            ck_assert(!on_disk.recording.damaged && on_disk.recording.frame_count == frames);
            ck_assert(i == 0 || has_snapshot_of(last[0]));
            uv_run(&site.loop, UV_RUN_ONCE);
            play_frame();
        }
        ck_assert(i == 0 || has_snapshot_of(last[0]));
    }
    ck_assert_uint_lt(end_match()->snapshot_count, 20);
    ck_assert_str_eq(ls_site_log(&site), "");
    end();
}

TEST(a_compaction_that_fails_is_reported_and_costs_nothing)
{
    begin(usual());
    ls_file_name copy = ls_folder_file(&site.folder, "journals/r1.lsj.partial");
    ck_assert_int_eq(mkdir(copy.text, 0700), 0);
    size_t snapshots = 0;
    for (; ls_journals_errors(journals) == 0; snapshots++) {
        play_snapshot(STATE_BYTES, false);
        RUN_UNTIL(&site, has_snapshot_of(frames));
    }
    ck_assert_contains(ls_site_log(&site), "compaction_failed");
    ck_assert_uint_eq(read_journal()->snapshot_count, snapshots);
    ck_assert_int_eq(rmdir(copy.text), 0);
    end_match();
    end();
}

TEST_EACH(a_disk_that_fills_and_mends_at_any_point_of_a_compaction_loses_no_frame, 8)
{
    ls_random random = ls_random_seeded((uint64_t)_i);
    ls_journals_settings settings = usual();
    settings.compact_bytes = 1;
    begin(settings);
    for (int turn = 0; turn < 300; turn++) {
        if (turn % 4 == 0)
            play_snapshot(20000, false);
        bool full = ls_random_below(&random, 12) == 0;
        ls_sample_frame(&records, ++frames);
        ls_limit_files(full ? 1 + ls_random_below(&random, 100000) : 0);
        bool taken = ls_journal_file_append(file, ls_buffer_bytes(&records));
        uv_run(&site.loop, UV_RUN_ONCE);
        ls_limit_files(0);
        ck_assert(taken);
        ls_buffer_clear(&records);
    }
    end_match();
    end();
}

static void copy_file(const ls_folder *to, const char *name)
{
    ls_error error;
    if (!ls_site_has(&site, name))
        return;
    ls_site_read(&site, name);
    ck_assert(ls_folder_replace(to, ls_folder_file(to, "%s", name).text,
                                ls_buffer_bytes(&site.text), 0600, &error));
}

/* Recovers a copy of the folder, so that the journal can go on. */
static void expect_every_frame_after_a_crash(void)
{
    ls_folder copy;
    ls_recording_file found;
    ls_error error;
    ck_assert(ls_folder_open(&copy, ls_folder_file(&site.folder, "copy").text, &error));
    copy_file(&copy, "journals/r1.lsj");
    copy_file(&copy, "journals.wal");
    ck_assert(ls_wal_recover(&copy, &error));
    ck_assert_int_eq(ls_stored_journal_open(&found, &copy, &(ls_journal_request){"r1"}, &error),
                     LS_JOURNAL_OPENED);
    ck_assert(!found.recording.damaged && found.recording.frame_count == frames);
    ls_recording_file_close(&found);
    ls_folder_close(&copy);
}

TEST_EACH(the_log_and_a_journal_that_is_compacted_have_every_frame_between_them, 2)
{
    ls_journals_settings settings = usual();
    settings.compact_bytes = settings.group_from = 1;
    settings.sync_every_ms = _i ? UINT32_MAX : 3;
    begin(settings);
    for (int turn = 0; turn < 120; turn++) {
        ls_sample_frame(&records, ++frames);
        ck_assert(ls_journal_file_add(file, ls_buffer_bytes(&records)));
        ls_buffer_clear(&records);
        ls_journals_commit(journals);
        if (turn % 8 == 0)
            ls_journal_file_snapshot(file, frames, state_at(frames, 64), false);
        uv_run(&site.loop, UV_RUN_NOWAIT);
        expect_every_frame_after_a_crash();
    }
    ck_assert(ls_site_has(&site, "journals.wal"));
    end_match();
    end();
}

enum { MAX_DESCRIPTORS = 64 };

/* Plays a frame. If that went to a journal and to its compacted copy, gives the copy's descriptor;
 * else -1. */
static int play_frame_and_find_copy(void)
{
    struct stat before[MAX_DESCRIPTORS] = {0}, after;
    for (int i = 0; i < MAX_DESCRIPTORS; i++)
        fstat(i, &before[i]);
    ls_sample_frame(&records, ++frames);
    off_t size = (off_t)records.size;
    append_records();
    int grown[2], count = 0;
    for (int i = 0; i < MAX_DESCRIPTORS && count < 2; i++)
        if (fstat(i, &after) == 0 && after.st_size == before[i].st_size + size &&
            (fcntl(i, F_GETFL) & O_APPEND))
            grown[count++] = i;
    return count < 2 ? -1 : grown[before[grown[1]].st_size < before[grown[0]].st_size];
}

TEST(a_frame_that_only_the_old_file_took_reaches_the_compacted_one)
{
    begin(usual());
    int copy = -1;
    while (copy < 0) {
        play_snapshot(STATE_BYTES, false);
        for (uint32_t frame = frames; copy < 0 && !has_snapshot_of(frame);) {
            uv_run(&site.loop, UV_RUN_ONCE);
            copy = play_frame_and_find_copy();
        }
    }
    int writable = dup(copy);
    int unwritable = open(ls_folder_file(&site.folder, "log").text, O_RDONLY);
    ck_assert_int_eq(dup2(unwritable, copy), copy);
    play_frame();
    ck_assert_int_eq(dup2(writable, copy), copy);
    close(writable);
    close(unwritable);
    RUN_UNTIL(&site, ls_journals_errors(journals) > 0);
    end_match();
    end();
}

TEST(a_journal_of_format_1_goes_on_as_format_2)
{
    ls_sample_opening(&records, "r1", (ls_bytes){0});
    ls_store_u32(records.data + LS_JOURNAL_FORMAT_OFFSET, 1);
    ls_sample_frame(&records, ++frames);
    size_t start = ls_record_begin(&records, LS_RECORD_SNAPSHOT, 4 + 1 + 800);
    ls_write_u32(&records, frames);
    ls_write_u8(&records, true);
    ls_write(&records, state_at(frames, 800).data, 800);
    ls_record_end(&records, start, 0);
    begin(usual());
    play_frame();
    ck_assert_uint_eq(read_journal()->format, 1);
    play_snapshot(800, true);
    const ls_recording *journal = end_match();
    ck_assert(journal->format == 2 && journal->snapshot_count == 2);
    end();
}
