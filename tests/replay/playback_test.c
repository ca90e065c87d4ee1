#include "replay/playback.h"

#include "base/memory.h"
#include "replay/journal.h"
#include "replay/rehearsal.h"
#include "replay/replay.h"
#include "support/test.h"

/* Each test is a process of its own. */
static ls_error error;
static ls_buffer journal, replay;
static ls_recording recording;
static ls_playback playback;
static ls_verification verdict;

static void play_back(const ls_game *game, ls_rehearsal plan)
{
    plan.world = "arena", plan.seats = 4, plan.frames = 400;
    ls_content *content = ls_content_open(game, (ls_bytes){0}, &error);
    ck_assert(ls_rehearse(&plan, content, &journal, &error));
    ck_assert(ls_replay_from_journal(ls_buffer_bytes(&journal), &replay, &error));
    ck_assert(ls_recording_read(&recording, ls_buffer_bytes(&replay), &error));
    ck_assert(ls_playback_open(&playback, &recording, content, &error));
    ls_content_release(content);
}

TEST_EACH(an_honest_match_verifies, 4)
{
    play_back(ls_game_entry(),
              (ls_rehearsal){.checksum_every = 15, .snapshot_every = 100, .relayed = _i & 1});
    ck_assert_msg(ls_playback_verify(&playback, _i & 2, &verdict, &error), "%s", error.text);
    ck_assert(verdict.frames == 400 && verdict.checks == 26 + 1 + 4 && !verdict.diverged);
    ck_assert_uint_eq(verdict.checksum, recording.checksums[recording.checksum_count - 1].value);
}

static const struct {
    uint32_t checksum_every, snapshot_every;
    uint32_t good_frame, bad_frame, fields_frame;
} hunts[] = {
    {15, 0, 120, 135, 0},
    {15, 100, 120, 135, 200},
    {15, 135, 120, 135, 135},
    {15, 1, 122, 123, 123},
};

TEST_EACH(a_failed_verify_names_the_first_bad_frame_and_the_fields_of_a_snapshot, LS_COUNT(hunts))
{
    play_back(ls_game_entry(), (ls_rehearsal){.checksum_every = hunts[_i].checksum_every,
                                              .snapshot_every = hunts[_i].snapshot_every,
                                              .cheat_frame = 123});
    ck_assert(!ls_playback_verify(&playback, false, &verdict, &error) && verdict.diverged);
    ck_assert_uint_eq(verdict.good_frame, hunts[_i].good_frame);
    ck_assert_uint_eq(verdict.bad_frame, hunts[_i].bad_frame);
    ck_assert_uint_eq(verdict.fields_frame, hunts[_i].fields_frame);
    ls_buffer fields = {0};
    ls_differences_print(&fields, &verdict.fields);
    ck_assert(!strstr(ls_buffer_text(&fields), "player[0].score server 5") ==
              !verdict.fields_frame);
    ls_buffer_free(&fields);
}

/* The example, with a timer after its state that `save` forgets. It is due at frame 77. */
enum { TIMER_WORD = 1000 };

static void *create_with_timer(const ls_setup *setup, ls_sink reason)
{
    uint32_t *words = ls_realloc(ls_game_entry()->create(setup, reason), TIMER_WORD + 1, 4);
    words[TIMER_WORD] = 0;
    return words;
}

static void step_with_timer(void *match, const ls_frame *frame)
{
    ls_game_entry()->step(match, frame);
    if (++((uint32_t *)match)[TIMER_WORD] == 77)
        ls_game_entry()->cheat(match, 2);
}

static const struct {
    uint32_t every;
    const char *error;
} reloads[] = {
    {0, NULL},
    {1, "frame 77 comes out differently after saving and loading frame 76"},
    {50, "frame 100 comes out differently after saving and loading frame 50"},
    {390, NULL}, /* the timer is not due again in the last 10 frames */
    {300, "frame 400 comes out differently after saving and loading frame 300"},
};

TEST_EACH(only_reloading_exposes_state_that_a_snapshot_misses, LS_COUNT(reloads))
{
    static ls_game game;
    game = *ls_game_entry();
    game.create = create_with_timer, game.step = step_with_timer;
    play_back(&game, (ls_rehearsal){.checksum_every = 15});
    ck_assert(ls_playback_verify(&playback, reloads[_i].every, &verdict, &error) ==
              !reloads[_i].error);
    if (reloads[_i].error) {
        ck_assert_contains(error.text, reloads[_i].error);
        ck_assert_contains(verdict.fields.at[verdict.fields.count - 1].name, "player[2].score");
    }
}

/* The example's state, and not the timer. */
static void copy_without_timer(void *to, const void *from)
{
    memcpy(to, from, (4 + 4 * LS_MAX_SEATS) * sizeof(uint32_t));
}

/* With globals both runs of the frame have the fault, so it is the recording that tells. */
static const char *const ways_back[] = {"after a rollback: the game's save or load",
                                        "after a rollback: the game's copy", "was recorded"};

TEST_EACH(rolling_back_exposes_what_a_wrong_guess_leaves_behind, 2 * LS_COUNT(ways_back))
{
    static ls_game game;
    bool faulty = _i % 2;
    game = *ls_game_entry();
    if (faulty)
        game.create = create_with_timer, game.step = step_with_timer;
    game.copy = _i / 2 == 1 ? copy_without_timer : NULL;
    game.uses_globals = _i / 2 == 2;
    play_back(&game, (ls_rehearsal){.checksum_every = 1, .snapshot_every = 1});
    ck_assert(ls_playback_verify_rollback(&playback, 4, &verdict, &error) == !faulty);
    if (!faulty)
        return;
    ck_assert_contains(error.text, ways_back[_i / 2]);
    ck_assert_contains(verdict.fields.at[verdict.fields.count - 1].name, "player[2].score");
}

static uint32_t steps;

static void counted_step(void *match, const ls_frame *frame)
{
    steps++;
    ls_game_entry()->step(match, frame);
}

TEST(seeking_gives_the_true_state_from_the_nearest_snapshot)
{
    static ls_game game;
    game = *ls_game_entry();
    game.step = counted_step;
    play_back(&game, (ls_rehearsal){.checksum_every = 1, .snapshot_every = 100});
    static const uint32_t frames_and_steps[][2] = {
        {350, 50}, {360, 10}, {359, 59}, {99, 99}, {100, 0}, {400, 0}, {1, 1}, {1, 0},
    };
    for (size_t i = 0; i < LS_COUNT(frames_and_steps); i++) {
        uint32_t frame = frames_and_steps[i][0];
        steps = 0;
        ck_assert(ls_playback_seek(&playback, frame, &error));
        ck_assert_uint_eq(steps, frames_and_steps[i][1]);
        ck_assert_uint_eq(ls_match_checksum(playback.match), recording.checksums[frame - 1].value);
    }
    ck_assert(!ls_playback_seek(&playback, 401, &error));
    ck_assert_contains(error.text, "no frame 401; the last is 400");
}
