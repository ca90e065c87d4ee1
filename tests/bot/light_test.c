#include "bot/light.h"

#include "base/memory.h"
#include "base/random.h"
#include "support/test.h"

enum { SEATS = 4, FRAMES = 200, CHECK_EVERY = 7 };

static const ls_bytes nothing;
static uint32_t steps;

static void count_step(void *match, const ls_frame *frame)
{
    steps++;
    ls_game_entry()->step(match, frame);
}

static const ls_game *light_game(void)
{
    static ls_game counted;
    counted = *ls_game_entry();
    counted.step = count_step;
    return ls_light_game(&counted);
}

static ls_match *start(const ls_game *game)
{
    ls_error error;
    ls_content *content = ls_content_open(game, nothing, &error);
    ls_header header = ls_match_header_for(content, nothing);
    header.seats = SEATS;
    header.seed = 7;
    ls_match *match = ls_match_create(content, &header, nothing, &error);
    ls_content_release(content);
    return match;
}

static void advance(ls_match *match)
{
    static const bool filled[SEATS];
    uint32_t number = ls_match_frame(match) + 1, inputs[SEATS] = {number % 3 + 1};
    ls_event join = {LS_EVENT_JOIN};
    ls_match_step(match, &(ls_frame){number, SEATS, inputs, filled, &join, number == 1});
}

static void assert_same(ls_match *light, ls_match *plain)
{
    ls_buffer a = {0}, b = {0};
    ck_assert_uint_eq(ls_match_checksum(light), ls_match_checksum(plain));
    ls_match_save(light, &a);
    ls_match_save(plain, &b);
    ck_assert(ls_bytes_equal(ls_buffer_bytes(&a), ls_buffer_bytes(&b)));
    ls_buffer_free(&a);
    ls_buffer_free(&b);
}

static void reload(ls_match *light, const ls_match *plain)
{
    ls_buffer snapshot = {0};
    ls_match_save(plain, &snapshot);
    ck_assert(ls_match_load(light, ls_match_frame(plain), ls_buffer_bytes(&snapshot)));
    ls_buffer_free(&snapshot);
}

TEST_EACH(sharers_at_any_pace_answer_as_if_each_ran_the_game, 20)
{
    const ls_game *game = light_game();
    ls_match *light[SEATS], *plain[SEATS];
    for (int i = 0; i < SEATS; i++) {
        light[i] = start(game);
        plain[i] = start(ls_game_entry());
        ck_assert(i == 0 || ls_light_share(light[i], light[0]));
    }
    ls_random random = ls_random_seeded(_i);
    uint32_t leaves_at = 1 + ls_random_below(&random, FRAMES);
    steps = 0;
    for (uint32_t run = 0; run < SEATS * FRAMES;) {
        uint32_t i = ls_random_below(&random, SEATS), burst = ls_random_below(&random, 30);
        for (; burst > 0 && ls_match_frame(light[i]) < FRAMES; burst--, run++) {
            advance(light[i]);
            advance(plain[i]);
            if (ls_match_frame(light[i]) % CHECK_EVERY == 0)
                assert_same(light[i], plain[i]);
            if (i == 0 && ls_match_frame(light[i]) == leaves_at)
                reload(light[i], plain[i]);
        }
    }
    ck_assert_uint_eq(steps, FRAMES + (FRAMES - leaves_at));
    for (int i = 0; i < SEATS; i++) {
        assert_same(light[i], plain[i]);
        ls_match_destroy(light[i]);
        ls_match_destroy(plain[i]);
    }
}

TEST(only_light_matches_at_frame_0_share)
{
    const ls_game *game = light_game();
    ls_match *matches[] = {start(game), start(game), start(ls_game_entry())};
    ck_assert(!ls_light_share(matches[0], matches[2]) && !ls_light_share(matches[2], matches[0]));
    advance(matches[1]);
    ck_assert(!ls_light_share(matches[0], matches[1]) && !ls_light_share(matches[1], matches[0]));
    for (size_t i = 0; i < LS_COUNT(matches); i++)
        ls_match_destroy(matches[i]);
}
