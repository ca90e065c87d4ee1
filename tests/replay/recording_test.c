#include <zstd.h>

#include "base/memory.h"
#include "base/random.h"
#include "replay/block.h"
#include "replay/compaction.h"
#include "replay/compression.h"
#include "replay/journal.h"
#include "replay/playback.h"
#include "replay/record.h"
#include "replay/rehearsal.h"
#include "replay/replay.h"
#include "support/test.h"

static ls_error error;
static ls_buffer journal, replay; /* each test is a process of its own */

static void record(ls_rehearsal plan)
{
    plan.world = "arena";
    ls_content *content = ls_content_open(ls_game_entry(), ls_bytes_of_text("a map"), &error);
    ck_assert(ls_rehearse(&plan, content, &journal, &error));
    ck_assert(ls_replay_from_journal(ls_buffer_bytes(&journal), &replay, &error));
    ls_content_release(content);
}

static ls_recording must_read(const ls_buffer *file)
{
    ls_recording recording;
    ck_assert_msg(ls_recording_read(&recording, ls_buffer_bytes(file), &error), "%s", error.text);
    return recording;
}

static void start_journal(uint32_t idle_frames)
{
    ls_opening opening = {
        "r1", 1700000000, {"coins", 1, 2, 30, 77, .limits = LS_DEFAULT_LIMITS}, {"Ann", "李"}};
    opening.content = ls_bytes_of_text("content");
    opening.progress = ls_bytes_of_text("progress");
    ls_journal_start(&journal, &opening);
    for (uint32_t number = 1; number <= idle_frames; number++)
        ls_journal_frame(&journal, number, (ls_bytes){(uint8_t[]){0}, 1});
}

static bool says(ls_bytes bytes, const char *text)
{
    return ls_bytes_equal(bytes, ls_bytes_of_text(text));
}

TEST_EACH(all_that_is_journalled_is_read_back_and_what_lasts_is_in_the_replay, 2)
{
    start_journal(50);
    ls_journal_checksum(&journal, 15, 1);
    ls_journal_checksum(&journal, 45, 2);
    ls_journal_checksum(&journal, 30, 3);
    ls_journal_checksum(&journal, 45, 4);
    ls_journal_snapshot(&journal, 10, ls_bytes_of_text("replaced"), true);
    ls_journal_snapshot(&journal, 10, ls_bytes_of_text("lasting"), false);
    ls_journal_snapshot(&journal, 40, ls_bytes_of_text("passing"), false);
    ls_journal_snapshot(&journal, 20, ls_bytes_of_text("too late"), true);
    ls_journal_note(&journal, ls_bytes_of_text("first"));
    ls_journal_note(&journal, ls_bytes_of_text("second"));
    ls_journal_end(&journal, ls_bytes_of_text("{}"));
    ck_assert(ls_replay_from_journal(ls_buffer_bytes(&journal), &replay, &error));

    ls_recording r = must_read(_i ? &replay : &journal);
    ck_assert(r.is_journal == !_i && r.ended && !r.damaged && r.frame_count == 50);
    ck_assert_str_eq(r.opening.room, "r1");
    ck_assert_str_eq(r.opening.roster[1], "李");
    ck_assert(r.opening.started_unix_s == 1700000000 && r.opening.header.seed == 77);
    ck_assert(says(r.opening.content, "content") && says(r.opening.progress, "progress"));
    ck_assert(says(r.note, _i ? "" : "second") && says(r.ending, "{}"));
    ck_assert(r.checksum_count == 2 && r.checksums[1].frame == 45 && r.checksums[1].value == 4);
    ck_assert_ptr_null(ls_recording_snapshot_before(&r, 9));
    ls_buffer state = {0};
    ck_assert(ls_recording_snapshot(ls_recording_snapshot_before(&r, 40), &state));
    ck_assert(says(ls_buffer_bytes(&state), _i ? "lasting" : "passing"));
    ls_buffer_free(&state);
    ls_recording_free(&r);
}

TEST_EACH(a_cursor_starts_anywhere, 3)
{
    start_journal(0);
    ls_baseline baseline = {.seats = 2, LS_DEFAULT_LIMITS};
    uint32_t count = 2047 + _i;
    for (uint32_t number = 1; number <= count; number++) {
        uint8_t storage[LS_MAX_FRAME_BYTES];
        ls_buffer out = ls_buffer_over(storage, sizeof storage);
        ls_frame_write(&out, &baseline,
                       &(ls_frame){number, 2, (uint32_t[]){7, number}, (bool[2]){0}});
        ls_journal_frame(&journal, number, ls_buffer_bytes(&out));
    }
    ls_recording r = must_read(&journal);
    for (uint32_t after = 0; after <= count; after++) {
        ls_cursor cursor;
        ls_frame frame;
        ls_cursor_open(&cursor, &r, after);
        bool placed = cursor.baseline.number == after && cursor.baseline.inputs[1] == after;
        ck_assert(placed && (ls_cursor_next(&cursor, &frame)
                                 ? frame.inputs[0] == 7 && frame.inputs[1] == after + 1
                                 : after == count));
    }
    ls_recording_free(&r);
}

TEST(a_torn_journal_is_cut_and_goes_on)
{
    start_journal(10);
    journal.size -= 2;
    memset(ls_buffer_extend(&journal, 4096), 0, 4096);
    ls_recording r = must_read(&journal);
    ck_assert(r.damaged && !r.ended && r.frame_count == 9);
    journal.size = r.valid_size;
    ls_recording_free(&r);

    ls_journal_frame(&journal, 10, (ls_bytes){(uint8_t[]){2, 0x21, 9}, 3});
    r = must_read(&journal);
    ls_cursor cursor;
    ls_frame frame;
    ls_cursor_open(&cursor, &r, 9);
    ck_assert(!r.damaged && ls_cursor_next(&cursor, &frame));
    ck_assert(frame.number == 10 && frame.inputs[1] == 9 && !ls_cursor_next(&cursor, &frame));
    ls_recording_free(&r);
}

TEST_EACH(a_sound_record_in_the_wrong_place_stops_a_journal, 5)
{
    const ls_bytes idle = {(uint8_t[]){0}, 1};
    start_journal(10);
    if (_i == 0)
        ls_journal_frame(&journal, 12, idle);
    if (_i == 1)
        ls_journal_checksum(&journal, 11, 0);
    if (_i == 2)
        ls_journal_snapshot(&journal, 11, idle, true);
    if (_i == 3)
        ls_journal_frame(&journal, 11, (ls_bytes){(uint8_t[]){0, 0}, 2});
    if (_i == 4)
        ls_journal_end(&journal, idle);
    ls_journal_frame(&journal, 11, idle);
    ls_recording r = must_read(&journal);
    ck_assert(r.damaged && r.frame_count == 10);
    ls_recording_free(&r);
}

TEST_EACH(an_unfinished_journal_gives_a_whole_replay_that_says_so, 2)
{
    start_journal(_i * 100);
    ck_assert(ls_replay_from_journal(ls_buffer_bytes(&journal), &replay, &error));
    ls_recording r = must_read(&replay);
    ck_assert(!r.damaged && !r.ended && r.frame_count == (uint32_t)_i * 100);
    ls_recording_free(&r);
}

/* Gives how many frames were read. They must be the true ones, and the damage must be seen. */
static uint32_t read_damaged(ls_bytes file, const ls_recording *whole, size_t damage_at)
{
    ls_recording r;
    if (!ls_recording_read(&r, file, &error))
        return 0;
    uint32_t frames = r.frame_count;
    bool seen = r.damaged || (r.is_journal && !r.ended && file.size == damage_at);
    ck_assert(
        seen && r.valid_size <= damage_at &&
        ls_bytes_equal(ls_buffer_bytes(&r.frames), (ls_bytes){whole->frames.data, r.frames.size}));
    ls_recording_free(&r);
    return frames;
}

TEST_EACH(a_cut_or_a_changed_bit_anywhere_is_noticed_and_what_came_before_is_kept, 2)
{
    record((ls_rehearsal){.seats = 3, .frames = 150, .checksum_every = 15, .snapshot_every = 100});
    ls_buffer *file = _i ? &replay : &journal;
    ls_recording whole = must_read(file);
    uint32_t frames = 0, steps = 0;
    for (size_t at = 0; at < file->size; at++) {
        uint32_t before_cut = read_damaged((ls_bytes){file->data, at}, &whole, at);
        file->data[at] ^= 1 << at % 8;
        ck_assert_uint_eq(read_damaged(ls_buffer_bytes(file), &whole, at), before_cut);
        file->data[at] ^= 1 << at % 8;
        steps += before_cut > frames;
        frames = before_cut;
    }
    ck_assert(frames == 150 && steps >= 4);
    ls_recording_free(&whole);
}

TEST_EACH(a_newer_format_is_refused_by_its_version, 2)
{
    record((ls_rehearsal){.seats = 1, .frames = 1});
    ls_buffer *file = _i ? &replay : &journal;
    ls_store_u32(file->data + LS_MAGIC_BYTES, 7);
    ls_recording r;
    ck_assert(!ls_recording_read(&r, ls_buffer_bytes(file), &error));
    ck_assert_contains(error.text, "format version 7, but this release reads up to version ");
    ck_assert_contains(error.text, "version 2;");
}

TEST(what_would_unpack_beyond_its_limit_is_refused)
{
    static const uint8_t zeros[4096];
    uint8_t packed[100];
    ls_bytes bytes = {packed, ZSTD_compress(packed, sizeof packed, zeros, sizeof zeros, 1)};
    ls_buffer out = {0};
    ck_assert(!ls_decompress(bytes, sizeof zeros - 1, &out) && out.capacity == 0);
    ck_assert(ls_decompress(bytes, sizeof zeros, &out) && out.size == sizeof zeros);
    ls_buffer_free(&out);
}

/* Copies the replay with one byte of one record changed, and every check made good again. */
static void forge(ls_buffer *forged, ls_random *random)
{
    ls_reader in = ls_reader_of(ls_buffer_bytes(&replay));
    ls_buffer_clear(forged);
    ls_write(forged, ls_read_bytes(&in, 8).data, 8);
    for (uint32_t victim = ls_random_below(random, 12); in.left > 0; victim--) {
        ls_record r = ls_record_read(&in);
        size_t start = ls_record_begin(forged, r.kind, r.payload.size);
        ls_write(forged, r.payload.data, r.payload.size);
        if (victim == 0) {
            size_t back = 1 + ls_random_below(random, r.payload.size);
            forged->data[forged->size - back] ^= 1 + ls_random_below(random, 255);
        }
        ls_record_end(forged, start, start);
    }
}

TEST(a_replay_whose_checks_were_forged_does_no_harm)
{
    record((ls_rehearsal){.seats = 3, .frames = 100, .checksum_every = 15, .snapshot_every = 50});
    ls_random random = ls_random_seeded(3);
    ls_buffer forged = {0};
    int failures = 0;
    for (int round = 0; round < 1500; round++) {
        forge(&forged, &random);
        ls_recording r;
        ls_playback playback = {0};
        ls_verification verdict;
        if (!ls_recording_read(&r, ls_buffer_bytes(&forged), &error))
            continue;
        ls_content *content = ls_content_open(ls_game_entry(), r.opening.content, &error);
        failures += !ls_playback_open(&playback, &r, content, &error) ||
                    !ls_playback_verify(&playback, false, &verdict, &error);
        ls_playback_close(&playback);
        ls_content_release(content);
        ls_recording_free(&r);
    }
    ck_assert_int_gt(failures, 750);
    ls_buffer_free(&forged);
}

/* For one seat and two frames. Only the first is sound. */
static const struct {
    uint8_t size, bytes[9];
} blocks[] = {
    {9, {2, 5, 9, 1, 1, 1, LS_EVENT_LEAVE, 1, 0}},
    {0},
    {2, {2, 2}},                          /* a track that is cut */
    {2, {1, 2}},                          /* a change with no bits */
    {3, {2, 6, 9}},                       /* a change after the last frame */
    {5, {4, 2, 9, 0, 9}},                 /* two changes in one frame */
    {7, {0, 3, 1, 1, LS_EVENT_LEAVE, 1}}, /* an event after the last frame */
    {7, {0, 2, 1, 1, LS_EVENT_LEAVE, 2}}, /* an event of no seat */
};

TEST_EACH(a_block_is_read_strictly, LS_COUNT(blocks))
{
    ls_baseline baseline = {.seats = 1, LS_DEFAULT_LIMITS};
    ls_buffer frames = {0};
    ls_bytes block = {blocks[_i].bytes, blocks[_i].size};
    ck_assert(ls_block_read(block, 2, &baseline, &frames) == (_i == 0));
    const uint8_t expected[] = {1, 1, LS_EVENT_LEAVE, 1, 0, 2, 0x11, 9};
    if (_i == 0)
        ck_assert(ls_bytes_equal(ls_buffer_bytes(&frames), (ls_bytes){expected, sizeof expected}));
    ls_buffer_free(&frames);
}

TEST_EACH(a_replay_has_exactly_the_frames_of_its_journal, 2)
{
    record((ls_rehearsal){.seats = _i ? 128 : 1, .frames = 3000});
    ls_recording before = must_read(&journal), after = must_read(&replay);
    ck_assert_uint_gt(before.frame_count, 1024);
    ck_assert(ls_bytes_equal(ls_buffer_bytes(&before.frames), ls_buffer_bytes(&after.frames)));
    ls_recording_free(&before);
    ls_recording_free(&after);
}

TEST(ten_idle_minutes_take_under_a_kilobyte)
{
    record((ls_rehearsal){.seats = 10, .frames = 18000, .idle = true});
    ls_recording r = must_read(&replay);
    ck_assert_uint_eq(r.frame_count, 18000);
    ck_assert_uint_lt(r.stored_frame_bytes, 1000);
    ls_recording_free(&r);
}

static const ls_bytes idle_frame = {(const uint8_t[]){0}, 1};

/* A state that is zeros after `noise` bytes, which do not compress. Good until the next call. */
static ls_bytes state_at(uint32_t frame, size_t noise, size_t size)
{
    static ls_buffer state;
    ls_random random = ls_random_seeded(frame);
    ls_buffer_clear(&state);
    while (state.size < noise)
        ls_write_u64(&state, ls_random_u64(&random));
    memset(ls_buffer_extend(&state, size - noise), 0, size - noise);
    return ls_buffer_bytes(&state);
}

static bool has_state(const ls_recorded_snapshot *snapshot, size_t noise, size_t size)
{
    ls_buffer state = {0};
    bool same = ls_recording_snapshot(snapshot, &state) &&
                ls_bytes_equal(ls_buffer_bytes(&state), state_at(snapshot->frame, noise, size));
    ls_buffer_free(&state);
    return same;
}

/* Journals those pieces of a snapshot of four, each followed by a frame. */
static void add_pieces(uint32_t frame, const char *pieces, uint32_t *frames)
{
    ls_buffer records = {0};
    ls_journal_snapshot(&records, frame, state_at(frame, 200000, 200000), true);
    size_t full = ls_journal_record_size(ls_buffer_bytes(&records));
    for (; *pieces; pieces++) {
        size_t at = (size_t)(*pieces - '0') * full;
        ls_write(&journal, records.data + at, LS_MIN(full, records.size - at));
        ls_journal_frame(&journal, ++*frames, idle_frame);
    }
    ls_buffer_free(&records);
}

TEST_EACH(frames_go_between_a_snapshots_pieces_and_an_unfinished_one_is_ignored, 2)
{
    uint32_t frames = 10;
    start_journal(frames);
    add_pieces(8, "01", &frames);
    add_pieces(9, "0123", &frames);
    add_pieces(10, "012", &frames);
    ck_assert(ls_replay_from_journal(ls_buffer_bytes(&journal), &replay, &error));
    ls_recording r = must_read(_i ? &replay : &journal);
    ck_assert(!r.damaged && r.frame_count == 19 && r.snapshot_count == 1);
    ck_assert(r.snapshots[0].frame == 9 && has_state(&r.snapshots[0], 200000, 200000));
    ls_recording_free(&r);
}

TEST_EACH(a_piece_out_of_turn_is_damage, 3)
{
    uint32_t frames = 10;
    start_journal(frames);
    add_pieces(9, "01", &frames);
    add_pieces(_i == 2 ? 10 : 9, (const char *[]){"3", "1", "2"}[_i], &frames);
    ls_recording r = must_read(&journal);
    ck_assert(r.damaged && r.frame_count == 12 && r.snapshot_count == 0);
    ls_recording_free(&r);
}

TEST(a_journal_that_names_its_content_is_no_replay_without_it)
{
    ls_digest named = ls_digest_of(ls_bytes_of_text("content")), other = {{1}};
    ls_opening opening = {
        "r1", 1, {"coins", 1, LS_MAX_SEATS, 30, .content = named, .limits = LS_DEFAULT_LIMITS}};
    memset(opening.roster, 'x', sizeof opening.roster);
    for (uint32_t seat = 0; seat < LS_MAX_SEATS; seat++)
        opening.roster[seat][sizeof opening.roster[seat] - 1] = '\0';
    opening.content_by_hash = true;
    opening.progress = state_at(0, 0, LS_JOURNAL_OPENING_BYTES);
    opening.header.options = (ls_bytes){opening.progress.data, LS_MAX_OPTIONS_BYTES};
    ls_journal_start(&journal, &opening);
    ck_assert(!ls_replay_from_journal(ls_buffer_bytes(&journal), &replay, &error));

    ls_bytes start = {journal.data, LS_JOURNAL_OPENING_BYTES};
    ck_assert(ls_journal_needs_content(start, &named) && !ls_journal_needs_content(start, &other));
    ls_store_u32(journal.data + LS_JOURNAL_FORMAT_OFFSET, LS_JOURNAL_FORMAT + 1);
    ck_assert(ls_journal_needs_content(start, &other));
}

static void compact(void)
{
    ls_buffer smaller = {0};
    ls_recording r = must_read(&journal);
    ck_assert(ls_journal_compact(&r, ls_buffer_bytes(&journal), ls_buffer_sink(&smaller)));
    ls_recording_free(&r);
    ls_buffer_free(&journal);
    journal = smaller;
}

static const char *snapshot_frames(const ls_recording *r)
{
    static ls_buffer text;
    ls_buffer_clear(&text);
    for (size_t i = 0; i < r->snapshot_count; i++)
        ls_print(&text, "%u%s ", r->snapshots[i].frame, r->snapshots[i].lasting ? "!" : "");
    return ls_buffer_text(&text);
}

TEST(compaction_keeps_the_lasting_snapshots_the_last_two_others_and_the_last_note)
{
    start_journal(0);
    for (uint32_t frame = 1; frame <= 9; frame++) {
        ls_journal_frame(&journal, frame, idle_frame);
        ls_journal_checksum(&journal, frame, frame);
        if (frame == 2)
            ls_journal_snapshot(&journal, frame, ls_bytes_of_text("replaced"), true);
        ls_journal_snapshot(&journal, frame, state_at(frame, 70000, 70000), frame % 4 == 0);
        ls_journal_note(&journal, frame < 9 ? state_at(0, 0, 70000) : ls_bytes_of_text("last"));
    }
    compact();
    ls_journal_frame(&journal, 10, idle_frame);
    ls_recording r = must_read(&journal);
    ck_assert(!r.damaged && r.frame_count == 10 && r.checksum_count == 9 && says(r.note, "last"));
    ck_assert_str_eq(snapshot_frames(&r), "2! 4! 7 8! 9 ");
    for (size_t i = 0; i < r.snapshot_count; i++)
        ck_assert(has_state(&r.snapshots[i], 70000, 70000));
    ck_assert_uint_lt(journal.size, 5 * 71000);
    ls_recording_free(&r);
}

TEST(a_journal_that_ends_inside_a_record_is_not_compacted)
{
    start_journal(10);
    journal.size--;
    ls_recording r = must_read(&journal);
    ck_assert(!ls_journal_compact(&r, ls_buffer_bytes(&journal), ls_buffer_sink(&replay)));
    ls_recording_free(&r);
}

static const struct {
    size_t size;
    bool compacted_meanwhile;
    const char *kept;
} thinnings[] = {
    {LS_SMALL_STATE_BYTES, true, NULL},
    {1 << 20, false, "1! 8! 16! 24! "},
    {1 << 20, true, "1! 8! 16! 24! 29! "},
};

TEST_EACH(lasting_snapshots_are_thinned_evenly_unless_the_state_is_small, LS_COUNT(thinnings))
{
    size_t size = thinnings[_i].size;
    start_journal(0);
    for (uint32_t frame = 1; frame <= 30; frame++) {
        ls_journal_frame(&journal, frame, idle_frame);
        ls_journal_snapshot(&journal, frame, state_at(frame, size, size), true);
        if (thinnings[_i].compacted_meanwhile && frame % 10 == 0)
            compact();
    }
    ck_assert(ls_replay_from_journal(ls_buffer_bytes(&journal), &replay, &error));
    ls_recording r = must_read(&replay);
    if (thinnings[_i].kept)
        ck_assert_str_eq(snapshot_frames(&r), thinnings[_i].kept);
    else
        ck_assert_uint_eq(r.snapshot_count, 30);
    ck_assert(has_state(&r.snapshots[r.snapshot_count - 1], size, size));
    ls_recording_free(&r);
}

TEST_EACH(the_end_is_found_beyond_the_frames_that_fit, 2)
{
    start_journal(100);
    ls_journal_checksum(&journal, 100, 0xabc);
    if (_i)
        ls_journal_end(&journal, ls_bytes_of_text("{}"));
    ls_recording r;
    ck_assert(ls_recording_read_within(&r, ls_buffer_bytes(&journal), 60, &error));
    ck_assert(r.frame_count == 60 && r.ended == _i && r.damaged == !_i);
    ck_assert(!ls_recording_reaches_end(&r) && !ls_recording_is_whole(&r, &error));
    if (_i) {
        ck_assert(r.last_frame == 100 && r.last_checksum == 0xabc && says(r.ending, "{}"));
        ck_assert_contains(error.text, "has 100 frames, and only the first 60");
    }
    ls_replay_write(&r, ls_buffer_sink(&replay));
    ls_recording_free(&r);
    r = must_read(&replay);
    ck_assert(!r.damaged && !r.ended && r.frame_count == 60);
    ls_recording_free(&r);
}
