#include <fcntl.h>
#include <sodium.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>

#include "replay/journal.h"
#include "site.h"
#include "store/archive.h"
#include "store/prune.h"
#include "store/stored_journal.h"

static ls_site site;
static ls_archive_settings settings;
static ls_archive *archive;
static ls_buffer result;
static int stored;

static void count_stored(void *context, const char *room, bool was_stored)
{
    (void)context, (void)room;
    stored += was_stored;
}

static void begin_with_patience(uint64_t patience_ms)
{
    static ls_signer signer;
    ls_error error;
    ls_site_open(&site);
    signer = ls_signer_of_seed((uint8_t[32]){1});
    ls_database *database = ls_database_open(
        &site.loop, ls_sql_open_sqlite(ls_folder_file(&site.folder, "db").text, &error));
    settings = (ls_archive_settings){&site.folder,
                                     database,
                                     &signer,
                                     .contents = site.contents,
                                     .retry_ms = 1,
                                     .replay_patience_ms = patience_ms,
                                     .done = count_stored};
    archive = ls_archive_open(&site.loop, &settings);
}

static void begin(void)
{
    begin_with_patience(UINT32_MAX);
}

static void end(void)
{
    ls_archive_stop(archive);
    uv_run(&site.loop, UV_RUN_DEFAULT);
    ls_archive_free(archive);
    ls_database_close(settings.database);
    ls_site_close(&site);
}

/* Adds a match of 50 frames, whose journal reached the disk but for its last `held` bytes. */
static void add(bool ended, size_t held)
{
    ls_buffer journal = {0}, unwritten = {0};
    ls_sample_journal(&journal, "r1", 50, ended);
    ls_site_write(&site, "journals/r1.lsj", (ls_bytes){journal.data, journal.size - held});
    ls_write(&unwritten, journal.data + journal.size - held, held);
    ls_outcome outcome = {"r1", .frames = 50, .checksum = 0xabc,
                          ls_bytes_of_text("{\"winner\":0}")};
    ls_archive_add(archive, &outcome, unwritten);
    ls_buffer_free(&journal);
}

static void keep_result(void *context, const ls_row *row)
{
    (void)context;
    ck_assert(row->found);
    ls_write(&result, row->value.data, row->value.size);
}

static const char *await_result(void)
{
    RUN_UNTIL(&site, stored == 1);
    ls_database_get_result(settings.database, "r1", keep_result, NULL);
    RUN_UNTIL(&site, result.size > 0);
    ck_assert(!ls_site_has(&site, "journals/r1.lsj"));
    return ls_buffer_text(&result);
}

static void expect_replay(bool ended)
{
    ls_recording recording;
    ls_error error;
    ls_site_read(&site, "replays/r1.lsr");
    ck_assert(ls_recording_read(&recording, ls_buffer_bytes(&site.text), &error));
    ck_assert(!recording.is_journal && recording.frame_count == 50);
    ck_assert(!ended || recording.ended);
    ls_recording_free(&recording);
    uint8_t hash[crypto_hash_sha256_BYTES];
    crypto_hash_sha256(hash, site.text.data, site.text.size);
    ck_assert_contains(ls_buffer_text(&result), ls_hex256(hash).text);
}

TEST_EACH(a_journal_becomes_a_replay_and_a_result_wherever_its_end_is, 2)
{
    begin();
    add(true, _i ? 101 : 0);
    ck_assert(ls_archive_is_busy(archive));
    ck_assert_contains(await_result(), "\\\"replay_whole\\\":true");
    ck_assert_contains(ls_buffer_text(&result), "\\\"winner\\\":0}");
    ck_assert(!ls_archive_is_busy(archive));
    expect_replay(true);
    ck_assert_contains(
        ls_site_log(&site),
        "\"room\":\"r1\",\"frames\":50,\"checksum\":\"0000000000000abc\",\"replay\":\"/");
    end();
}

TEST(a_journal_with_no_end_gives_a_result_that_says_so)
{
    begin();
    add(false, 0);
    ck_assert_contains(await_result(), "\\\"replay_whole\\\":false");
    expect_replay(false);
    end();
}

TEST(a_match_with_no_journal_still_has_its_result)
{
    begin();
    ls_archive_add(archive, &(ls_outcome){"r1"}, (ls_buffer){0});
    ck_assert_contains(await_result(), "\\\"replay_sha256\\\":null");
    end();
}

TEST(the_journal_stays_until_the_replay_can_be_written)
{
    begin();
    ls_file_name replays = ls_folder_file(&site.folder, "replays");
    ls_file_name away = ls_folder_file(&site.folder, "away");
    ck_assert_int_eq(rename(replays.text, away.text), 0);
    add(true, 0);
    RUN_UNTIL(&site, !ls_archive_is_busy(archive));
    ck_assert(stored == 0 && ls_site_has(&site, "journals/r1.lsj"));
    ck_assert_contains(ls_site_log(&site), "archive_failed");
    ck_assert_int_eq(rename(away.text, replays.text), 0);
    await_result();
    expect_replay(true);
    end();
}

TEST(a_journal_past_2_gib_gives_its_replay_and_its_result)
{
    begin();
    ls_buffer journal = {0};
    ls_sample_journal(&journal, "r1", 50, true);
    ls_site_write(&site, "journals/r1.lsj", ls_buffer_bytes(&journal));
    ls_buffer_free(&journal);
    ck_assert_int_eq(truncate(ls_journal_file_name(&site.folder, "r1").text, (off_t)5 << 30), 0);
    ls_archive_add(archive, &(ls_outcome){"r1"}, (ls_buffer){0});
    ck_assert_contains(await_result(), "\\\"replay_whole\\\":true");
    expect_replay(true);
    end();
}

static void expect_no_replay(const char *cause)
{
    ck_assert_contains(await_result(), "\\\"replay_sha256\\\":null");
    ck_assert(ls_site_has(&site, "set-aside/r1.lsj") && !ls_site_has(&site, "replays/r1.lsr"));
    ck_assert_contains(ls_site_log(&site), "replay_failed");
    ck_assert_contains(ls_site_log(&site), cause);
}

TEST(a_journal_that_is_none_is_set_aside_and_the_result_given)
{
    begin();
    ls_site_write(&site, "journals/r1.lsj", ls_bytes_of_text("no journal at all"));
    ls_archive_add(archive, &(ls_outcome){"r1"}, (ls_buffer){0});
    expect_no_replay("not a Lockstep replay or journal");
    end();
}

TEST_EACH(a_result_does_not_wait_for_ever_for_a_replay, 2)
{
    begin_with_patience(5);
    if (_i) {
        ck_assert_int_eq(rmdir(ls_folder_file(&site.folder, "replays").text), 0);
        add(true, 0);
    } else {
        ck_assert_int_eq(mkdir(ls_journal_file_name(&site.folder, "r1").text, 0700), 0);
        ls_archive_add(archive, &(ls_outcome){"r1"}, (ls_buffer){0});
    }
    expect_no_replay(_i ? "r1.lsr: No such file" : "r1.lsj: Is a directory");
    end();
}

TEST(a_result_does_not_wait_for_a_folder_that_is_gone)
{
    begin();
    ck_assert_int_eq(rmdir(ls_folder_file(&site.folder, "journals").text), 0);
    ck_assert_int_eq(rmdir(ls_folder_file(&site.folder, "replays").text), 0);
    ls_buffer journal = {0};
    ls_sample_journal(&journal, "r1", 50, true);
    ls_archive_add(archive, &(ls_outcome){"r1"}, journal);
    RUN_UNTIL(&site, !ls_archive_is_busy(archive));
    ck_assert_int_eq(stored, 1);
    end();
}

/* Adds a match whose journal names this content, and whose content's file holds `stored`. */
static ls_file_name add_with_content(ls_bytes content, const char *stored_text)
{
    ls_outcome outcome = {"r1", {.content = ls_digest_of(content)}};
    ls_file_name name = ls_content_file_name(&site.folder, &outcome.header.content);
    ls_buffer journal = {0};
    ls_sample_opening(&journal, "r1", content);
    ls_journal_end(&journal, (ls_bytes){0});
    if (stored_text)
        ls_site_write(&site, ls_folder_relative(&site.folder, name.text),
                      ls_bytes_of_text(stored_text));
    ls_archive_add(archive, &outcome, journal);
    return name;
}

TEST(a_replay_takes_in_the_content_which_then_goes)
{
    begin();
    ls_file_name content = add_with_content(ls_bytes_of_text("a map"), "a map");
    await_result();
    RUN_UNTIL(&site, access(content.text, F_OK) != 0);
    ls_recording_file replay;
    ls_error error;
    ck_assert(ls_recording_file_open(&replay, ls_folder_file(&site.folder, "replays/r1.lsr").text,
                                     &error));
    ck_assert(replay.recording.format == 2 &&
              ls_bytes_equal(replay.recording.opening.content, ls_bytes_of_text("a map")));
    ls_recording_file_close(&replay);
    end();
}

TEST_EACH(a_match_whose_content_is_gone_or_damaged_has_its_result, 2)
{
    begin();
    add_with_content(ls_bytes_of_text("a map"), _i ? "a mop" : NULL);
    ck_assert_contains(await_result(), "\\\"replay_sha256\\\":null");
    ck_assert_contains(ls_site_log(&site), _i ? "its hash is not its name" : "No such file");
    end();
}

/* Its journal is a pipe, so it takes for as long as the test likes. */
TEST(a_large_match_holds_up_no_small_one)
{
    begin();
    ls_outcome large = {"large", {.content = {{1}}}};
    ls_file_name pipe = ls_journal_file_name(&site.folder, large.room);
    int content = creat(ls_content_file_name(&site.folder, &large.header.content).text, 0600);
    ck_assert(ftruncate(content, 50000000) == 0 && close(content) == 0);
    ck_assert_int_eq(mkfifo(pipe.text, 0600), 0);
    ls_archive_add(archive, &large, (ls_buffer){0});
    int writer;
    RUN_UNTIL(&site, (writer = open(pipe.text, O_WRONLY | O_NONBLOCK)) >= 0);
    add(true, 0);
    await_result();
    ck_assert(ls_archive_is_pending(archive, large.room));
    close(writer);
    RUN_UNTIL(&site, stored == 2);
    end();
}

static void write_aged(const char *name, time_t written_s)
{
    ls_site_write(&site, name, ls_bytes_of_text("ten bytes."));
    utime(ls_folder_file(&site.folder, "%s", name).text, &(struct utimbuf){written_s, written_s});
}

TEST(pruning_takes_only_the_oldest_replays_and_only_when_asked)
{
    begin();
    write_aged("replays/c.lsr", 100);
    write_aged("replays/c.desync.jsonl", 100);
    write_aged("replays/notes.txt", 100);
    write_aged("replays/a.lsr", 200);
    write_aged("replays/b.lsr", 300);
    uv_run(&site.loop, UV_RUN_ONCE);
    ls_archive_add(archive, &(ls_outcome){"r1"}, (ls_buffer){0});
    await_result();
    ck_assert_uint_eq(ls_prune_replays(&site.folder, 100, 30), 0);
    ck_assert_uint_eq(ls_prune_replays(&site.folder, 101, 30), 1);
    ck_assert(!ls_site_has(&site, "replays/c.lsr") &&
              !ls_site_has(&site, "replays/c.desync.jsonl"));
    ck_assert_uint_eq(ls_prune_replays(&site.folder, 0, 19), 1);
    ck_assert(ls_site_has(&site, "replays/b.lsr") && ls_site_has(&site, "replays/notes.txt"));
    end();
}
