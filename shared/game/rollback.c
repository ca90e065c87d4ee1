#include "game/rollback.h"

#include <assert.h>

#include "base/memory.h"

static size_t slot_of(uint32_t frame)
{
    return frame % (LS_MAX_PREDICTED_FRAMES + 1);
}

static bool uses_globals(const ls_rollback *rollback)
{
    return ls_match_game(rollback->match)->uses_globals;
}

static uint64_t hash_of(const ls_rollback *rollback, const ls_frame *frame)
{
    size_t words = (size_t)frame->seats * ls_match_header(rollback->match)->limits.input_words;
    uint64_t hash = ls_hash((ls_bytes){(const uint8_t *)frame->inputs, words * 4}, 0);
    hash = ls_hash((ls_bytes){(const uint8_t *)frame->filled, frame->seats}, hash);
    for (const ls_event *event = frame->events; event < frame->events + frame->event_count; event++)
        hash = ls_hash(event->data, hash + ((uint64_t)event->kind << 32 | event->seat));
    return hash;
}

void ls_rollback_start(ls_rollback *rollback, ls_match *match)
{
    if (match != rollback->match) {
        ls_match_destroy(rollback->twin);
        for (size_t i = 0; i < LS_COUNT(rollback->states); i++)
            ls_buffer_free(&rollback->states[i]);
        *rollback = (ls_rollback){match, .stopwatch_us = rollback->stopwatch_us};
    }
    rollback->confirmed = rollback->predicted = match ? ls_match_frame(match) : 0;
    rollback->is_prepared = false;
}

static uint64_t read_stopwatch(const ls_rollback *rollback)
{
    return rollback->stopwatch_us ? rollback->stopwatch_us() : 0;
}

static ls_bytes save(ls_rollback *rollback, size_t slot)
{
    ls_buffer_clear(&rollback->states[slot]);
    ls_match_save(rollback->match, &rollback->states[slot]);
    return ls_buffer_bytes(&rollback->states[slot]);
}

static void load(ls_rollback *rollback, ls_match *match, uint32_t frame, ls_bytes state)
{
    if (rollback->refused || ls_match_load(match, frame, state))
        return;
    rollback->refused = true;
    ls_error_set(&rollback->error, "the game refuses its own snapshot of frame %u", frame);
}

/* With globals. Whatever frame the match is at, it has the state that was saved for that. */
static ls_match *hold(ls_rollback *rollback, uint32_t frame)
{
    if (ls_match_frame(rollback->match) == frame)
        return rollback->match;
    uint64_t start_us = read_stopwatch(rollback);
    load(rollback, rollback->match, frame, ls_buffer_bytes(&rollback->states[slot_of(frame)]));
    rollback->restoring_us += read_stopwatch(rollback) - start_us;
    return rollback->match;
}

ls_match *ls_rollback_confirmed(ls_rollback *rollback)
{
    return hold(rollback, rollback->confirmed);
}

ls_match *ls_rollback_predicted(ls_rollback *rollback)
{
    if (rollback->predicted == rollback->confirmed || uses_globals(rollback))
        return hold(rollback, rollback->predicted);
    return rollback->twin;
}

void ls_rollback_rewind(ls_rollback *rollback)
{
    rollback->predicted = rollback->confirmed;
    rollback->is_prepared = false;
    hold(rollback, rollback->confirmed);
}

bool ls_rollback_confirm(ls_rollback *rollback, const ls_frame *frame)
{
    bool guessed = rollback->predicted >= frame->number &&
                   rollback->guesses[slot_of(frame->number)] == hash_of(rollback, frame);
    if (!guessed)
        ls_rollback_rewind(rollback);
    bool runs = !rollback->refused && !(guessed && uses_globals(rollback));
    if (runs)
        ls_match_step(rollback->match, frame);
    rollback->confirmed = frame->number;
    rollback->predicted = LS_MAX(rollback->predicted, frame->number);
    return runs;
}

static bool make_twin(ls_rollback *rollback)
{
    const ls_match *match = rollback->match;
    rollback->twin = ls_match_create(ls_match_content(match), ls_match_header(match),
                                     ls_match_progress(match), &rollback->error);
    rollback->refused = !rollback->twin;
    return rollback->twin != NULL;
}

void ls_rollback_prepare(ls_rollback *rollback)
{
    if (uses_globals(rollback))
        hold(rollback, rollback->predicted);
    if (rollback->is_prepared || rollback->refused)
        return;
    rollback->is_prepared = true;
    if (!uses_globals(rollback) && !rollback->twin && !make_twin(rollback))
        return;
    uint64_t start_us = read_stopwatch(rollback);
    if (uses_globals(rollback))
        save(rollback, slot_of(rollback->confirmed));
    else if (!ls_match_copy(rollback->twin, rollback->match))
        load(rollback, rollback->twin, rollback->confirmed, save(rollback, 0));
    rollback->restoring_us += read_stopwatch(rollback) - start_us;
}

void ls_rollback_predict(ls_rollback *rollback, const ls_frame *guess)
{
    assert(guess->number == rollback->predicted + 1 &&
           guess->number - rollback->confirmed <= LS_MAX_PREDICTED_FRAMES);
    ls_rollback_prepare(rollback);
    if (rollback->refused)
        return;
    ls_match_step(uses_globals(rollback) ? rollback->match : rollback->twin, guess);
    rollback->guesses[slot_of(guess->number)] = hash_of(rollback, guess);
    rollback->predicted = guess->number;
    if (uses_globals(rollback))
        save(rollback, slot_of(guess->number));
}
