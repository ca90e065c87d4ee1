#include "room/input_buffer.h"

_Static_assert(LS_INPUT_WINDOW == 64, "`waiting` has a bit for each word");

static uint64_t bit_of(uint32_t frame)
{
    return UINT64_C(1) << frame % LS_INPUT_WINDOW;
}

void ls_input_buffer_put(ls_input_buffer *inputs, uint32_t frame, uint32_t word, uint32_t head,
                         uint32_t press_bits)
{
    if (frame > head) {
        inputs->words[frame % LS_INPUT_WINDOW] = word;
        inputs->waiting |= bit_of(frame);
    } else {
        inputs->carried |= word & ~inputs->newest_word & press_bits;
        inputs->released |= ~word & press_bits;
        inputs->last_word = word;
    }
    inputs->newest = frame;
    inputs->newest_word = word;
}

ls_taken ls_input_buffer_take(ls_input_buffer *inputs, uint32_t frame, bool repeat)
{
    bool missing = !(inputs->waiting & bit_of(frame));
    inputs->waiting &= ~bit_of(frame);
    inputs->missed = missing ? inputs->missed + 1 : 0;
    if (!missing)
        inputs->last_word = inputs->words[frame % LS_INPUT_WINDOW];

    if (missing && inputs->carried == 0) {
        bool repeats = repeat && inputs->missed <= LS_REPEAT_FRAMES;
        return (ls_taken){repeats ? inputs->last_word : 0, .missing = true, .filled = true};
    }
    /* A game sees no press in a filled word, so a carried one goes in the player's own. */
    uint32_t word = inputs->last_word | inputs->carried;
    /* Nor does it see one of a button that it thinks is still down: that must wait a frame more. */
    inputs->carried = (inputs->carried | (word & inputs->released)) & inputs->given;
    inputs->released = 0;
    inputs->given = word & ~inputs->carried;
    return (ls_taken){inputs->given, .missing = missing};
}
