#include "play/controls.h"

#include <math.h>

#include "base/memory.h"

/* The window reaches a game through game.h alone, so these are its own statement of the word. */
enum {
    WALK = 1 << 4,
    ATTACK = 1 << 5,
    JUMP = 1 << 6,
    ROLL = 1 << 7,
    FIRST_SKILL = 1 << 8,
    INTERACT = 1 << 18,
    ROW = 1 << 19,
    NEXT = 1 << 22,
    PREVIOUS = 1 << 23,
    GUARD = 1 << 24,
};

static const double TAP_REST_FRAMES = 2.5;
static const float DEAD_ZONE = 12;

static const struct {
    SDL_Scancode key;
    uint32_t bits;
} buttons[] = {
    {SDL_SCANCODE_J, ATTACK}, {SDL_SCANCODE_SPACE, JUMP}, {SDL_SCANCODE_LSHIFT, ROLL},
    {SDL_SCANCODE_K, ROLL},   {SDL_SCANCODE_Q, GUARD},    {SDL_SCANCODE_L, GUARD},
};

static uint32_t bits_of(SDL_Scancode key)
{
    if (key >= SDL_SCANCODE_1 && key <= SDL_SCANCODE_0)
        return (uint32_t)FIRST_SKILL << (key - SDL_SCANCODE_1);
    for (size_t i = 0; i < LS_COUNT(buttons); i++)
        if (buttons[i].key == key)
            return buttons[i].bits;
    return 0;
}

static void tap(ls_controls *controls, uint32_t bits)
{
    if (controls->tap_count < LS_MAX_TAPS)
        controls->taps[controls->tap_count++] = bits;
}

static void handle_key(ls_controls *controls, const SDL_KeyboardEvent *event)
{
    SDL_Scancode key = event->keysym.scancode;
    if (event->repeat || key >= SDL_NUM_SCANCODES)
        return;
    controls->keys[key] = event->type == SDL_KEYDOWN;
    if (event->type == SDL_KEYUP)
        return;
    controls->pressed |= bits_of(key);
    if (key == SDL_SCANCODE_F)
        tap(controls, INTERACT);
    else if (key == SDL_SCANCODE_R || key == SDL_SCANCODE_E)
        tap(controls, key == SDL_SCANCODE_R ? NEXT : PREVIOUS);
}

static void handle_button(ls_controls *controls, const SDL_MouseButtonEvent *event, int row)
{
    bool down = event->type == SDL_MOUSEBUTTONDOWN;
    if (event->button == SDL_BUTTON_RIGHT) {
        controls->steering = down;
    } else if (event->button == SDL_BUTTON_LEFT && down && row > 0) {
        tap(controls, INTERACT | (uint32_t)row * ROW);
    } else if (event->button == SDL_BUTTON_LEFT) {
        controls->attacking = down;
        controls->pressed |= down ? ATTACK : 0;
    }
}

void ls_controls_handle_event(ls_controls *controls, const SDL_Event *event, int row)
{
    switch (event->type) {
    case SDL_KEYDOWN:
    case SDL_KEYUP:
        handle_key(controls, &event->key);
        break;
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP:
        handle_button(controls, &event->button, row);
        break;
    case SDL_MOUSEWHEEL:
        if (event->wheel.y != 0)
            tap(controls, event->wheel.y < 0 ? NEXT : PREVIOUS);
        break;
    case SDL_WINDOWEVENT:
        if (event->window.event == SDL_WINDOWEVENT_FOCUS_LOST)
            *controls = (ls_controls){0};
        break;
    default:
        break;
    }
}

static float axis(const ls_controls *controls, SDL_Scancode key, SDL_Scancode arrow)
{
    return controls->keys[key] || controls->keys[arrow] ? 1 : 0;
}

ls_point ls_controls_direction(const ls_controls *controls)
{
    return (ls_point){
        axis(controls, SDL_SCANCODE_D, SDL_SCANCODE_RIGHT) -
            axis(controls, SDL_SCANCODE_A, SDL_SCANCODE_LEFT),
        axis(controls, SDL_SCANCODE_S, SDL_SCANCODE_DOWN) -
            axis(controls, SDL_SCANCODE_W, SDL_SCANCODE_UP),
    };
}

static uint32_t walk(const ls_controls *controls, ls_point pointer)
{
    ls_point direction = ls_controls_direction(controls);
    if (controls->steering && hypotf(pointer.x, pointer.y) > DEAD_ZONE)
        direction = pointer;
    if (direction.x == 0 && direction.y == 0)
        return 0;
    return WALK | ((uint32_t)lroundf(atan2f(-direction.y, direction.x) / LS_TAU * 16) & 15);
}

static uint32_t next_tap(ls_controls *controls, double elapsed_frames)
{
    controls->rest_frames -= elapsed_frames;
    if (controls->tap_count == 0 || controls->rest_frames > 0)
        return 0;
    uint32_t bits = controls->taps[0];
    SDL_memmove(controls->taps, controls->taps + 1, --controls->tap_count * sizeof bits);
    controls->rest_frames = TAP_REST_FRAMES;
    return bits;
}

uint32_t ls_controls_word(ls_controls *controls, ls_point pointer, double elapsed_frames)
{
    uint32_t word =
        controls->pressed | walk(controls, pointer) | next_tap(controls, elapsed_frames);
    controls->pressed = 0;
    for (int key = 0; key < SDL_NUM_SCANCODES; key++)
        if (controls->keys[key])
            word |= bits_of((SDL_Scancode)key);
    return word | (controls->attacking ? ATTACK : 0);
}
