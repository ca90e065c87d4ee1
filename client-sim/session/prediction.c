/* Keeps the predicted match level with the player's newest input: guesses the frames that have not
 * come, and runs them again after one proves wrong. */
#include <string.h>

#include "base/memory.h"
#include "session/internal.h"

_Static_assert(LS_MAX_ROLLBACK_FRAMES == LS_MAX_PREDICTED_FRAMES, "client.h states the limit");

/* The share of a frame's time that a rollback may take. The engine has to draw as well. */
enum { BUDGET_PERCENT = 60, SPARE_PERCENT_TO_GROW = 10 };

static uint64_t read_stopwatch(const ls_client_session *session)
{
    return session->config.stopwatch_us ? session->config.stopwatch_us() : 0;
}

/* Follows a slow game within one rollback, and makes little of being preempted once. */
static void note_cost(uint64_t *cost_us, uint64_t sample_us)
{
    *cost_us = (*cost_us * 3 + LS_MIN(sample_us, *cost_us * 4 + 500)) / 4;
}

/* How many frames can be run again in that share of a frame, after the restore and the true one. */
static uint32_t affordable_frames(const ls_client_session *session, uint64_t percent)
{
    const ls_prediction *prediction = &session->prediction;
    uint64_t budget_us = (uint64_t)session->clock.period_us * percent / 100;
    uint64_t left_us = budget_us - LS_MIN(prediction->restore_us + prediction->step_us, budget_us);
    return (uint32_t)LS_MIN(left_us / LS_MAX(prediction->step_us, 1),
                            session->config.rollback_frames);
}

static void set_limit(ls_client_session *session)
{
    uint32_t least = affordable_frames(session, BUDGET_PERCENT - SPARE_PERCENT_TO_GROW);
    uint32_t most = affordable_frames(session, BUDGET_PERCENT);
    session->status.prediction_limit = LS_CLAMP(session->status.prediction_limit, least, most);
}

/* A snapshot does not say who is present, but an empty seat has no input and is never filled. */
static void note_signs_of_presence(ls_client_session *session)
{
    const ls_baseline *last = &session->playout.baseline;
    uint32_t seat = session->welcome.seat, words = last->limits.input_words;
    session->prediction.is_present |= last->filled[seat];
    for (uint32_t i = 0; i < words; i++)
        session->prediction.is_present |= last->inputs[seat * words + i] != 0;
}

static void note_presence(ls_client_session *session, const ls_frame *frame)
{
    for (const ls_event *event = frame->events; event < frame->events + frame->event_count; event++)
        if (event->seat == session->welcome.seat && event->kind != LS_EVENT_ADMIN)
            session->prediction.is_present = event->kind != LS_EVENT_LEAVE;
    note_signs_of_presence(session);
}

void ls_prediction_restart(ls_client_session *session)
{
    ls_prediction *prediction = &session->prediction;
    ls_rollback_start(&session->rollback, session->match);
    ls_cue_log_rewind(&session->cues);
    prediction->expected = session->playout.baseline;
    prediction->undone = 0;
    prediction->is_present = false;
    if (!session->match || !ls_client_session_rolls_back(session))
        return;
    note_signs_of_presence(session);
    ls_rollback_prepare(&session->rollback); /* so that a slow `create` is part of loading */
}

/* One filled input is most likely a lost one, so the player is expected to go on as before it. */
static void expect_more_of(ls_prediction *prediction, const ls_frame *frame)
{
    size_t words = frame->input_words;
    for (uint32_t seat = 0; seat < frame->seats; seat++) {
        bool is_blip = frame->filled[seat] && !prediction->was_filled[seat];
        prediction->was_filled[seat] = frame->filled[seat];
        if (is_blip)
            continue;
        prediction->expected.filled[seat] = frame->filled[seat];
        memcpy(prediction->expected.inputs + seat * words, frame->inputs + seat * words, words * 4);
    }
}

static void note_late_presses(ls_client_session *session, const ls_frame *frame)
{
    const ls_input *input = ls_inputs_find(session, frame->number);
    const ls_input *before = ls_inputs_find(session, frame->number - 1);
    bool late = frame->filled[session->welcome.seat] && input && before;
    for (uint32_t i = 0; i < frame->input_words; i++) {
        uint32_t *presses = &session->prediction.late_presses[i];
        uint32_t bits = ls_game_input_bits(session->config.game, i).press;
        *presses = late ? *presses | (input->words[i] & ~before->words[i] & bits) : 0;
    }
}

void ls_prediction_confirm(ls_client_session *session, const ls_frame *frame)
{
    ls_rollback *rollback = &session->rollback;
    ls_prediction *prediction = &session->prediction;
    uint32_t predicted = rollback->predicted;
    uint64_t start_us = read_stopwatch(session);
    if (!ls_rollback_confirm(rollback, frame)) {
        ls_cue_log_confirm_guess(&session->cues, frame->number);
    } else {
        if (predicted < frame->number) {
            note_cost(&prediction->step_us, read_stopwatch(session) - start_us);
            /* The cost of a restore fades while there is none, so that one is tried again. */
            prediction->restore_us -= (prediction->restore_us + 255) / 256;
        }
        if (!rollback->is_prepared)
            ls_cue_log_rewind(&session->cues);
        ls_cue_log_confirm(&session->cues, session->match);
    }
    if (predicted >= frame->number && !rollback->is_prepared)
        prediction->undone = predicted;
    if (!ls_client_session_rolls_back(session))
        return;
    note_presence(session, frame);
    expect_more_of(prediction, frame);
    note_late_presses(session, frame);
}

static uint32_t target_frame(const ls_client_session *session)
{
    uint32_t confirmed = session->rollback.confirmed;
    if (session->playout.held || session->playout.end != 0)
        return confirmed;
    uint32_t next = session->inputs.next, delay = session->config.input_delay_frames;
    return LS_CLAMP(next - LS_MIN(next, 1 + delay), confirmed,
                    confirmed + session->status.prediction_limit);
}

/* A command that is late for its own frame is expected in the very next. */
static uint32_t guess_commands(ls_client_session *session, uint32_t frame, ls_event *events)
{
    const ls_commands *commands = &session->commands;
    uint32_t *next = &session->prediction.next_command, count = 0;
    size_t bytes = 0;
    for (; *next < commands->first + commands->count && count < LS_MAX_FRAME_EVENTS; ++*next) {
        const ls_kept_command *command = ls_commands_at(commands, *next);
        ls_event event = {LS_EVENT_COMMAND, session->welcome.seat, ls_buffer_bytes(&command->data)};
        bytes += ls_event_size(&event);
        if (command->frame > frame || bytes > LS_MAX_FRAME_EVENT_BYTES)
            break;
        events[count++] = event;
    }
    return count;
}

static void guess_own_input(ls_client_session *session, uint32_t frame)
{
    ls_prediction *prediction = &session->prediction;
    ls_baseline *guess = &prediction->expected;
    size_t seat = session->welcome.seat, count = guess->limits.input_words;
    uint32_t *words = guess->inputs + seat * count;
    const ls_input *input = ls_inputs_find(session, frame);
    bool is_next = frame == session->rollback.confirmed + 1;
    guess->filled[seat] = prediction->is_present && !input;
    memset(words, 0, count * sizeof *words);
    for (size_t i = 0; i < count && prediction->is_present; i++)
        words[i] = (input ? input->words[i] : 0) | (is_next ? prediction->late_presses[i] : 0);
}

/* A game may rely on an empty seat giving nothing, so the player is guessed only once they are in.
 */
static void predict_next(ls_client_session *session)
{
    ls_prediction *prediction = &session->prediction;
    const ls_baseline *guess = &prediction->expected;
    ls_frame_events events;
    ls_frame frame = {session->rollback.predicted + 1, guess->seats, guess->inputs, guess->filled,
                      events.at};
    guess_own_input(session, frame.number);
    if (frame.number == session->rollback.confirmed + 1 ||
        prediction->next_command < session->commands.confirmed)
        prediction->next_command = session->commands.confirmed;
    if (prediction->is_present)
        frame.event_count = guess_commands(session, frame.number, events.at);

    ls_rollback_prepare(&session->rollback);
    uint64_t start_us = read_stopwatch(session);
    ls_rollback_predict(&session->rollback, &frame);
    if (!session->rollback.refused)
        ls_cue_log_predict(&session->cues, ls_rollback_predicted(&session->rollback));
    note_cost(&prediction->step_us, read_stopwatch(session) - start_us);
}

static bool may_predict(ls_rollback *rollback, uint32_t target)
{
    return rollback->predicted < target && !rollback->refused &&
           !ls_match_over(ls_rollback_predicted(rollback));
}

static void run_ahead(ls_client_session *session)
{
    ls_rollback *rollback = &session->rollback;
    ls_prediction *prediction = &session->prediction;
    set_limit(session);
    uint32_t target = target_frame(session);
    /* A target that has only slipped a little is waited for. */
    if (target == rollback->confirmed && rollback->predicted > target) {
        ls_rollback_rewind(rollback);
        ls_cue_log_rewind(&session->cues);
    }
    while (may_predict(rollback, target))
        predict_next(session);
    if (rollback->restoring_us > 0)
        note_cost(&prediction->restore_us, rollback->restoring_us);
    rollback->restoring_us = 0;

    if (prediction->undone != 0) {
        uint32_t redone = LS_MIN(prediction->undone, rollback->predicted);
        session->status.rollbacks++;
        session->status.rollback_depth = redone - LS_MIN(rollback->confirmed, redone);
        prediction->undone = 0;
    }
}

void ls_prediction_update(ls_client_session *session)
{
    ls_rollback *rollback = &session->rollback;
    if (ls_client_session_rolls_back(session) && session->stage == LS_CLIENT_STAGE_RUNNING)
        run_ahead(session);
    if (rollback->refused && session->stage != LS_CLIENT_STAGE_FAILED) {
        ls_client_session_fail(session, "cannot roll back: %s", rollback->error.text);
        ls_loading_forget_match(session);
    }
    if (session->stage < LS_CLIENT_STAGE_PLAYING_OUT) {
        ls_cue_log_cancel(&session->cues, rollback->predicted);
        return;
    }
    if (session->has_run)
        ls_rollback_rewind(rollback);
    ls_cue_log_rewind(&session->cues);
    ls_cue_log_cancel(&session->cues, session->stage == LS_CLIENT_STAGE_PLAYING_OUT
                                          ? rollback->confirmed
                                          : UINT32_MAX);
}
