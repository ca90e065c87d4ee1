#include "play/controls.h"

#include "base/memory.h"
#include "builtin/sim/builtin.h"
#include "support/test.h"

static ls_controls controls;

static void key(SDL_Scancode code, bool down)
{
    SDL_Event event = {.key = {.type = down ? SDL_KEYDOWN : SDL_KEYUP, .keysym.scancode = code}};
    ls_controls_handle_event(&controls, &event, 0);
}

static void press_button(Uint8 button, int row)
{
    SDL_Event event = {.button = {.type = SDL_MOUSEBUTTONDOWN, .button = button}};
    ls_controls_handle_event(&controls, &event, row);
}

/* As at 60 pictures and 30 frames a second. */
static uint32_t word(void)
{
    return ls_controls_word(&controls, (ls_point){0, 0}, 0.5);
}

static const struct {
    SDL_Scancode keys[2];
    uint32_t word;
} chords[] = {
    {{SDL_SCANCODE_D}, LS_INPUT_WALK},
    {{SDL_SCANCODE_W}, LS_INPUT_WALK | 4},
    {{SDL_SCANCODE_LEFT}, LS_INPUT_WALK | 8},
    {{SDL_SCANCODE_S, SDL_SCANCODE_D}, LS_INPUT_WALK | 14},
    {{SDL_SCANCODE_A, SDL_SCANCODE_D}, 0},
    {{SDL_SCANCODE_J, SDL_SCANCODE_SPACE}, LS_INPUT_ATTACK | LS_INPUT_JUMP},
    {{SDL_SCANCODE_LSHIFT, SDL_SCANCODE_Q}, LS_INPUT_ROLL | LS_INPUT_GUARD},
    {{SDL_SCANCODE_1, SDL_SCANCODE_0}, LS_INPUT_SKILL | LS_INPUT_SKILL << 9},
    {{SDL_SCANCODE_F}, LS_INPUT_INTERACT},
    {{SDL_SCANCODE_R}, LS_INPUT_NEXT},
    {{SDL_SCANCODE_E}, LS_INPUT_PREVIOUS},
};

TEST_EACH(keys_give_the_built_in_games_bits, LS_COUNT(chords))
{
    controls = (ls_controls){0};
    for (int down = 1; down >= 0; down--) {
        key(chords[_i].keys[0], down);
        key(chords[_i].keys[1], down);
        ck_assert_uint_eq(word(), down ? chords[_i].word : 0);
    }
}

TEST(a_key_that_is_up_again_before_the_next_picture_counts_once)
{
    controls = (ls_controls){0};
    key(SDL_SCANCODE_SPACE, true);
    key(SDL_SCANCODE_SPACE, false);
    ck_assert_uint_eq(word(), LS_INPUT_JUMP);
    ck_assert_uint_eq(word(), 0);
}

TEST(quick_notches_of_the_wheel_have_an_empty_frame_between_them)
{
    controls = (ls_controls){0};
    for (int i = 0; i < 3; i++)
        ls_controls_handle_event(&controls, &(SDL_Event){.wheel = {SDL_MOUSEWHEEL, .y = -1}}, 0);
    uint32_t before = 0, presses = 0;
    for (int frame = 0; frame < 20; frame++) {
        uint32_t sampled = word();
        sampled |= word();
        presses += sampled == LS_INPUT_NEXT && before == 0;
        before = sampled;
    }
    ck_assert_uint_eq(presses, 3);
}

TEST(a_click_uses_the_row_under_it_and_otherwise_attacks)
{
    controls = (ls_controls){0};
    press_button(SDL_BUTTON_LEFT, 3);
    ck_assert_uint_eq(word(), LS_INPUT_INTERACT | 3 * LS_INPUT_ROW);
    press_button(SDL_BUTTON_LEFT, 0);
    ck_assert_uint_eq(word(), LS_INPUT_ATTACK);
}

TEST_EACH(the_right_button_walks_in_all_sixteen_directions, 16)
{
    controls = (ls_controls){0};
    press_button(SDL_BUTTON_RIGHT, 0);
    ls_point pointer = ls_point_toward((ls_point){0, 0}, -LS_TAU * (float)_i / 16, 100);
    ck_assert_uint_eq(ls_controls_word(&controls, pointer, 1), LS_INPUT_WALK | _i);
}

TEST(nothing_stays_held_once_the_window_loses_the_keyboard)
{
    controls = (ls_controls){0};
    key(SDL_SCANCODE_W, true);
    press_button(SDL_BUTTON_LEFT, 0);
    SDL_Event lost = {.window = {SDL_WINDOWEVENT, .event = SDL_WINDOWEVENT_FOCUS_LOST}};
    ls_controls_handle_event(&controls, &lost, 0);
    ck_assert_uint_eq(word(), 0);
}
