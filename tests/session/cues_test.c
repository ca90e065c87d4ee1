/* A predicted cue is given once, and then confirmed or cancelled. */
#include "duel.h"
#include "session/internal.h"
#include "support/test.h"

static bool cue_twice(const void *match, uint32_t index, ls_cue *found)
{
    return watched_cue(match, index / 2, found);
}

static void on_cue_read_the_match(void *context, const ls_cue *given, uint32_t id, uint32_t stage)
{
    on_predicted_cue(context, given, id, stage);
    ls_client_session_match(((bed_client *)context)->session);
}

static void expect_confirmed_cues(uint32_t count)
{
    ck_assert_uint_eq(seen.counts[LS_CUE_PREDICTED], count);
    ck_assert_uint_eq(seen.counts[LS_CUE_CONFIRMED], count);
    ck_assert_uint_eq(seen.counts[LS_CUE_CANCELLED], 0);
}

TEST_EACH(a_cues_callback_may_read_the_confirmed_match, KINDS)
{
    ls_game game = watched_game(_i);
    game.cue = cue_twice;
    testbed *bed = create_duel(10, &game, 1);
    bed->clients->config.on_predicted_cue = on_cue_read_the_match;
    bed_play(bed);
    for (int i = 0; i < 20; i++)
        press(bed->clients);
    bed_run(bed, 1000);
    expect_confirmed_cues(40);
    bed_destroy(bed);
}

TEST(a_press_that_the_server_takes_late_is_heard_once)
{
    ls_game game = watched_game(BY_COPY);
    testbed *bed = create_duel(5, &game, 1);
    bed_client *player = bed->clients;
    bed_play(bed);
    player->path.delay_us += 45000;
    press(player);
    bed_run(bed, 1000);
    ck_assert(bed_status(player).filled > 0 && bed_player(player)->presses == 1);
    expect_confirmed_cues(1);
    bed_destroy(bed);
}

TEST_EACH(the_confirmed_cues_are_those_of_the_confirmed_frames, KINDS)
{
    ls_game game = watched_game(_i);
    testbed *bed = create_duel(7, &game, 3);
    bed->room_settings.match_frames = 1200;
    bed_client *player = bed->clients;
    player->path = (bed_path){50000, .jitter_us = 90000, .loss_ppm = 400000};
    bed_play(bed);
    while (bed_status(player).state < LS_CLIENT_ENDED) {
        player->buttons ^= TOY_PRESS;
        bed_run(bed, 70);
    }
    const toy *match = ls_match_state(ls_client_session_match(player->session));
    ck_assert_uint_eq(seen.counts[LS_CUE_CONFIRMED], match->players[0].presses +
                                                         match->players[1].presses +
                                                         match->players[2].presses);
    ck_assert_uint_gt(seen.counts[LS_CUE_CANCELLED], 0);
    bed_destroy(bed);
}
