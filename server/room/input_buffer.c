#include "room/input_buffer.h"

#include "base/memory.h"
#include "game/limits.h"

_Static_assert(LS_INPUT_WINDOW == 64, "`waiting` has a bit for each word");

void ls_input_buffer_init(ls_input_buffer *inputs, const ls_game *game, uint32_t words)
{
    *inputs = (ls_input_buffer){.track_count = words};
    inputs->tracks = ls_alloc(words, sizeof *inputs->tracks);
    for (uint32_t i = 0; i < words; i++)
        inputs->tracks[i].bits = ls_game_input_bits(game, i);
}

void ls_input_buffer_free(ls_input_buffer *inputs)
{
    free(inputs->tracks);
}

static uint64_t bit_of(uint32_t frame)
{
    return UINT64_C(1) << frame % LS_INPUT_WINDOW;
}

static void salvage(ls_input_track *track, uint32_t word)
{
    track->carried |= word & ~track->newest & track->bits.press;
    track->released |= ~word & track->bits.press;
    track->last = word;
}

bool ls_input_buffer_put(ls_input_buffer *inputs, const ls_uplink *uplink, uint32_t frame,
                         uint32_t head)
{
    bool legal = true;
    for (uint32_t i = 0; i < inputs->track_count; i++) {
        ls_input_track *track = &inputs->tracks[i];
        uint32_t word = uplink->word_mask >> i & 1 ? uplink->inputs[i][frame - uplink->first_input]
                                                   : track->newest;
        legal &= (word & ~track->bits.legal) == 0;
        word &= track->bits.legal;
        if (frame > head)
            track->words[frame % LS_INPUT_WINDOW] = word;
        else
            salvage(track, word);
        track->newest = word;
    }
    inputs->waiting |= frame > head ? bit_of(frame) : 0;
    inputs->newest = frame;
    return legal;
}

static uint32_t give(ls_input_track *track)
{
    uint32_t word = track->last | track->carried;
    /* A game sees no press of a button that it thinks is still down: that must wait a frame more.
     */
    track->carried = (track->carried | (word & track->released)) & track->given;
    track->released = 0;
    track->given = word & ~track->carried;
    return track->given;
}

ls_taken ls_input_buffer_take(ls_input_buffer *inputs, uint32_t frame, bool repeat, uint32_t *words)
{
    bool missing = !(inputs->waiting & bit_of(frame));
    inputs->waiting &= ~bit_of(frame);
    inputs->missed = missing ? inputs->missed + 1 : 0;

    /* A game sees no press in a filled input, so a carried one goes in the player's own. */
    bool filled = missing;
    for (uint32_t i = 0; filled && i < inputs->track_count; i++)
        filled = inputs->tracks[i].carried == 0;
    bool repeats = repeat && inputs->missed <= LS_REPEAT_FRAMES;
    for (uint32_t i = 0; i < inputs->track_count; i++) {
        ls_input_track *track = &inputs->tracks[i];
        if (!missing)
            track->last = track->words[frame % LS_INPUT_WINDOW];
        words[i] = !filled ? give(track) : repeats ? track->last : 0;
    }
    return (ls_taken){missing, filled};
}
