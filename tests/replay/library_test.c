/* lockstep/replay.h, as a studio's engine uses it. */
#include <lockstep/replay.h>
#include <math.h>

#include "base/memory.h"
#include "replay/rehearsal.h"
#include "replay/replay.h"
#include "support/test.h"

enum { FRAMES = 400, TICK_HZ = 30 };

/* Each test is a process of its own. */
static ls_error error;
static ls_game game;
static ls_buffer file;
static ls_recording recording;
static ls_replay *replay;
static uint32_t frames_told, cues_told;
static void (*ending)(const void *match, ls_sink json); /* a rehearsal ends with its result */

static void count_frame(void *context, const ls_frame *frame)
{
    ck_assert(context == &game && frame->seats == 4);
    frames_told++;
}

static void count_cue(void *context, const ls_cue *cue)
{
    ck_assert(context == &game && cue->seat == cues_told++ % 2);
}

static bool cue_two_seats(const void *match, uint32_t index, ls_cue *cue)
{
    (void)match;
    *cue = (ls_cue){.seat = index, .kind = "sound", .value = "tick", .subject = ""};
    return index < 2;
}

static void record(ls_rehearsal plan)
{
    plan.world = "arena", plan.seats = 4, plan.frames = FRAMES, plan.snapshot_every = 100;
    game = *ls_game_entry();
    game.cue = cue_two_seats;
    game.result = ending;
    ls_buffer journal = {0};
    ls_content *content = ls_content_open(&game, (ls_bytes){0}, &error);
    ck_assert(ls_rehearse(&plan, content, &journal, &error));
    ck_assert(ls_replay_from_journal(ls_buffer_bytes(&journal), &file, &error));
    ck_assert(ls_recording_read(&recording, ls_buffer_bytes(&file), &error));
    ls_content_release(content);
    ls_buffer_free(&journal);
}

/* From a copy that is gone at once. */
static ls_replay *open_first(size_t bytes)
{
    ls_buffer copy = {0};
    ls_write(&copy, file.data, bytes);
    ls_replay_config config = {sizeof config, &game,     ls_buffer_bytes(&copy), {0},
                               count_frame,   count_cue, .context = &game};
    ls_replay *opened = ls_replay_open(&config, ls_error_sink(&error));
    ls_buffer_free(&copy);
    return opened;
}

static void play(ls_rehearsal plan)
{
    record(plan);
    replay = open_first(file.size);
    ck_assert_msg(replay, "%s", error.text);
}

static ls_replay_status status(void)
{
    ls_replay_status now = {sizeof now};
    ls_replay_get_status(replay, &now);
    return now;
}

static void close_replay(void)
{
    ls_replay_close(replay);
}

AROUND_EACH_TEST(NULL, close_replay)

TEST_EACH(it_tells_of_every_frame_and_cue_and_ends_on_the_recorded_checksum, 2)
{
    play((ls_rehearsal){.checksum_every = 15, .relayed = _i});
    ck_assert(status().frame == 0 && status().last_frame == FRAMES && status().seats == 4);
    ck_assert_str_eq(status().room, "rehearsal");
    while (ls_replay_step(replay))
        ck_assert_uint_eq(status().frame, frames_told);
    ck_assert(frames_told == FRAMES && cues_told == 2 * FRAMES && status().diverged_frame == 0);
    ck_assert_uint_eq(status().checksum, recording.last_checksum);
    ck_assert_str_eq(status().message, "");
}

TEST(it_advances_at_any_speed_and_loses_no_time)
{
    play((ls_rehearsal){0});
    ck_assert_uint_eq(status().tick_hz, TICK_HZ);
    for (int i = 0; i < 256; i++)
        ck_assert(ls_replay_advance(replay, 1.0 / 256));
    ck_assert_uint_eq(status().frame, TICK_HZ);
    ck_assert(ls_replay_advance(replay, -5) && ls_replay_advance(replay, NAN));
    ck_assert(ls_replay_advance(replay, 4) && status().frame == 5 * TICK_HZ);
    ck_assert(!ls_replay_advance(replay, INFINITY) && frames_told == FRAMES);
    ck_assert(ls_replay_seek(replay, 10) && ls_replay_advance(replay, 1));
    ck_assert_uint_eq(status().frame, 10 + TICK_HZ);
}

TEST(a_seek_gives_the_true_state_and_tells_of_nothing)
{
    play((ls_rehearsal){.checksum_every = 1});
    static const uint32_t frames[] = {350, 360, 359, 99, 100, UINT32_MAX, 1};
    for (size_t i = 0; i < LS_COUNT(frames); i++) {
        uint32_t frame = LS_MIN(frames[i], FRAMES);
        ck_assert(ls_replay_seek(replay, frames[i]) && ls_replay_match(replay));
        ck_assert_uint_eq(status().frame, frame);
        ck_assert_uint_eq(status().checksum, recording.checksums[frame - 1].value);
    }
    ck_assert(frames_told == 0 && cues_told == 0 && status().diverged_frame == 0);
}

TEST(a_game_that_plays_otherwise_is_noticed_at_the_first_checked_frame)
{
    play((ls_rehearsal){.checksum_every = 15, .cheat_frame = 123});
    ls_replay_advance(replay, INFINITY);
    ck_assert(status().frame == FRAMES && status().diverged_frame == 135);
    ck_assert_contains(status().message, "frame 135 has checksum");
}

static void say_failed(const void *match, ls_sink json)
{
    (void)match;
    static const char text[] = "{\"ending\":\"failed\",\"frames\":399}";
    json.write(json.context, text, sizeof text - 1);
}

TEST(the_frame_that_killed_the_game_on_the_server_is_left_out)
{
    ending = say_failed;
    play((ls_rehearsal){0});
    ck_assert(!ls_replay_advance(replay, INFINITY) && !ls_replay_step(replay));
    ck_assert(frames_told == FRAMES - 1 && status().last_frame == FRAMES - 1);
    ck_assert(ls_replay_seek(replay, FRAMES) && status().frame == FRAMES - 1);
    ck_assert_contains(status().message, "the game failed on the server");
}

static bool refuse(void *match, ls_bytes snapshot)
{
    (void)match, (void)snapshot;
    return false;
}

TEST(a_refused_snapshot_leaves_no_match)
{
    record((ls_rehearsal){0});
    game.load = refuse;
    replay = open_first(file.size);
    ck_assert(!ls_replay_seek(replay, 250) && !ls_replay_match(replay));
    ck_assert(!ls_replay_seek(replay, 0) && !ls_replay_step(replay));
    ck_assert(!ls_replay_advance(replay, 1));
    ck_assert_contains(status().message, "the snapshot of frame 200");
}

TEST(a_file_that_is_cut_short_plays_as_far_as_it_goes_and_says_so)
{
    record((ls_rehearsal){.checksum_every = 15});
    replay = open_first(file.size / 2);
    ls_replay_advance(replay, INFINITY);
    ck_assert(frames_told > 0 && frames_told < FRAMES && frames_told == status().last_frame);
    ck_assert_contains(status().message, "cut short");
}

TEST(what_cannot_be_played_is_refused_with_the_reason)
{
    record((ls_rehearsal){0});
    ck_assert(!open_first(0));
    ck_assert_contains(error.text, "not a Lockstep replay");
    game.name = "chess";
    ck_assert(!open_first(file.size));
    ck_assert_contains(error.text, "chess");
    ck_assert(!ls_replay_open(&(ls_replay_config){0}, ls_error_sink(&error)));
    ck_assert_contains(error.text, "sizeof(ls_replay_config)");
    ck_assert(!ls_replay_open(&(ls_replay_config){sizeof(ls_replay_config)}, (ls_sink){0}));
}

TEST(a_game_with_globals_has_one_replay_at_a_time)
{
    record((ls_rehearsal){0});
    game.uses_globals = true;
    ck_assert(!open_first(0));
    replay = open_first(file.size);
    ck_assert(replay && !open_first(file.size));
    ck_assert_contains(error.text, "uses globals");
    ls_replay_close(replay);
    ck_assert((replay = open_first(file.size)));
}
