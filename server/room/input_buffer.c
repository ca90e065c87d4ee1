#include "room/intake.h"

_Static_assert(LS_INPUT_WINDOW == 64, "`waiting` has a bit for each word");

static uint64_t bit_of(uint32_t frame)
{
    return UINT64_C(1) << frame % LS_INPUT_WINDOW;
}

void ls_intake_put(ls_intake *intake, uint32_t frame, uint32_t word, uint32_t head,
                   uint32_t press_bits)
{
    if (frame > head) {
        intake->words[frame % LS_INPUT_WINDOW] = word;
        intake->waiting |= bit_of(frame);
    } else {
        intake->carried |= word & ~intake->newest_word & press_bits;
        intake->released |= ~word & press_bits;
        intake->last_word = word;
    }
    intake->newest = frame;
    intake->newest_word = word;
}

ls_taken ls_intake_take(ls_intake *intake, uint32_t frame, bool repeat)
{
    bool missing = !(intake->waiting & bit_of(frame));
    intake->waiting &= ~bit_of(frame);
    intake->missed = missing ? intake->missed + 1 : 0;
    if (!missing)
        intake->last_word = intake->words[frame % LS_INPUT_WINDOW];

    if (missing && intake->carried == 0) {
        bool repeats = repeat && intake->missed <= LS_REPEAT_FRAMES;
        return (ls_taken){repeats ? intake->last_word : 0, .missing = true, .filled = true};
    }
    /* A game sees no press in a filled word, so a carried one goes in a word of the player's own.
     */
    uint32_t word = intake->last_word | intake->carried;
    /* Nor does it see one of a button that it thinks is still down: that must wait a frame more. */
    intake->carried = (intake->carried | (word & intake->released)) & intake->given;
    intake->released = 0;
    intake->given = word & ~intake->carried;
    return (ls_taken){intake->given, .missing = missing};
}
