#include "room/input_buffer.h"

#include "support/test.h"

/* The first word's presses are 2 and 4, and the second's 1. */
static ls_input_buffer open_buffer(uint32_t words)
{
    static const ls_input_bits bits[] = {{.press = 6}, {0xff, 1}};
    ls_input_buffer inputs;
    ls_input_buffer_init(&inputs, &(ls_game){.input_bits = bits}, words);
    return inputs;
}

static bool put_words(ls_input_buffer *inputs, uint32_t frame, uint32_t mask, uint32_t first,
                      uint32_t second, uint32_t head)
{
    ls_uplink uplink = {.first_input = frame, .word_mask = mask, .inputs = {{first}, {second}}};
    return ls_input_buffer_put(inputs, &uplink, frame, head);
}

static void put(ls_input_buffer *inputs, uint32_t frame, uint32_t word, uint32_t head)
{
    ck_assert(put_words(inputs, frame, 1, word, 0, head));
}

typedef struct taken_word {
    uint32_t word, second;
    bool missing, filled;
} taken_word;

static taken_word take(ls_input_buffer *inputs, uint32_t frame, bool repeat)
{
    uint32_t words[2] = {0};
    ls_taken taken = ls_input_buffer_take(inputs, frame, repeat, words);
    return (taken_word){words[0], words[1], taken.missing, taken.filled};
}

TEST(a_missing_word_is_zero_or_a_few_repeats)
{
    for (int repeat = 0; repeat < 2; repeat++) {
        ls_input_buffer inputs = open_buffer(1);
        put(&inputs, 1, 7, 0);
        taken_word taken = take(&inputs, 1, repeat);
        ck_assert(taken.word == 7 && !taken.filled);
        for (uint32_t frame = 2; frame < 10; frame++) {
            taken = take(&inputs, frame, repeat);
            ck_assert(taken.filled);
            ck_assert_uint_eq(taken.word, repeat && frame <= 6 ? 7 : 0);
        }
        ls_input_buffer_free(&inputs);
    }
}

TEST(a_late_press_is_carried_once_and_a_late_hold_is_not)
{
    ls_input_buffer inputs = open_buffer(1);
    put(&inputs, 1, 4, 0);
    ck_assert_uint_eq(take(&inputs, 1, false).word, 4);
    ck_assert(take(&inputs, 2, false).filled);
    put(&inputs, 2, 4 | 2 | 1, 2);
    put(&inputs, 3, 8, 2);
    put(&inputs, 4, 8, 2);
    ck_assert_uint_eq(take(&inputs, 3, false).word, 8 | 2);
    ck_assert_uint_eq(take(&inputs, 4, false).word, 8);
    ls_input_buffer_free(&inputs);
}

TEST(a_late_press_counts_even_if_the_next_word_is_late_too)
{
    ls_input_buffer inputs = open_buffer(1);
    take(&inputs, 1, false);
    put(&inputs, 1, 2, 1);
    taken_word taken = take(&inputs, 2, false);
    ck_assert(taken.word == 2 && taken.missing && !taken.filled);
    ck_assert(take(&inputs, 3, false).filled);
    ls_input_buffer_free(&inputs);
}

TEST_EACH(a_press_counts_though_the_release_before_it_came_late, 2)
{
    ls_input_buffer inputs = open_buffer(1);
    put(&inputs, 1, 2, 0);
    ck_assert_uint_eq(take(&inputs, 1, false).word, 2);
    take(&inputs, 2, false);
    take(&inputs, 3, false);
    put(&inputs, 2, 0, 3);
    put(&inputs, 3, _i ? 2 : 0, 3);
    put(&inputs, 4, _i ? 1 : 3, 3);
    put(&inputs, 5, 0, 3);
    put(&inputs, 6, 0, 3);
    ck_assert_uint_eq(take(&inputs, 4, false).word, 1);
    ck_assert_uint_eq(take(&inputs, 5, false).word, 2);
    ck_assert_uint_eq(take(&inputs, 6, false).word, 0);
    ls_input_buffer_free(&inputs);
}

TEST(an_inputs_words_are_filled_in_together_and_each_has_its_own_bits)
{
    ls_input_buffer inputs = open_buffer(2);
    ck_assert(!put_words(&inputs, 1, 3, 0x100, 0x130, 0));
    taken_word taken = take(&inputs, 1, false);
    ck_assert(taken.word == 0x100 && taken.second == 0x30);
    taken = take(&inputs, 2, false);
    ck_assert(taken.filled && taken.word == 0 && taken.second == 0);

    /* A late press in one word brings the player's whole input, with the word that was left out. */
    ck_assert(put_words(&inputs, 2, 2, 0, 0x31, 2));
    taken = take(&inputs, 3, false);
    ck_assert(!taken.filled && taken.word == 0x100 && taken.second == 0x31);
    ls_input_buffer_free(&inputs);
}
