#include <string.h>

#include "base/memory.h"
#include "session/internal.h"

/* With no word from the server for this long, it may have stopped: send nothing further ahead. */
enum { MAX_GUESS_US = 500000 };

const ls_input *ls_inputs_find(const ls_client_session *session, uint32_t frame)
{
    const ls_input *input = &session->inputs.ring[frame % LS_INPUT_REACH];
    return input->frame == frame && frame != 0 ? input : NULL;
}

/* The first frame that no input may be addressed to, given what has been reported. */
static uint32_t input_limit(const ls_client_session *session, uint32_t reported)
{
    uint32_t owed = ls_check_after(reported, session->welcome.checksum_every, session->playout.end);
    return LS_MIN(owed + LS_INPUT_REACH, session->clock.head + 1 + LS_INPUT_WINDOW);
}

static uint64_t next_due_us(const ls_client_session *session, uint32_t limit)
{
    if (session->stage != LS_CLIENT_STAGE_RUNNING || !ls_client_session_has_seat(session) ||
        !ls_clock_is_set(&session->clock) || session->playout.end != 0 ||
        session->inputs.next >= limit)
        return UINT64_MAX;
    uint64_t due_us = (uint64_t)LS_MAX(ls_clock_send_us(&session->clock, session->inputs.next), 0);
    return due_us <= session->downlink_us + MAX_GUESS_US ? due_us : UINT64_MAX;
}

/* An input that is sampled while the room stands still runs much later, so it has no new press. */
void ls_inputs_peek(const ls_client_session *session, uint32_t *words)
{
    const ls_inputs *inputs = &session->inputs;
    const ls_input *last = ls_inputs_find(session, inputs->next - 1);
    for (uint32_t i = 0; i < session->welcome.header.limits.input_words; i++) {
        ls_input_bits bits = ls_game_input_bits(session->config.game, i);
        uint32_t barred = session->playout.held ? bits.press & ~(last ? last->words[i] : 0) : 0;
        words[i] = (inputs->held[i] | inputs->pressed[i]) & bits.legal & ~barred;
    }
}

/* With rollback each input is a frame to draw, so an engine that calls once a frame must find one
 * at each call, and not none and then two whenever the time that is due wavers about its own. So an
 * input may be taken a little early, to keep the beat. */
static uint64_t leeway_us(const ls_client_session *session, uint64_t now_us)
{
    const ls_input *last = ls_inputs_find(session, session->inputs.next - 1);
    uint64_t period_us = (uint64_t)session->clock.period_us, leeway_us = period_us / 4;
    bool on_the_beat = last && now_us - last->sampled_us >= period_us - leeway_us;
    return ls_client_session_rolls_back(session) && on_the_beat ? leeway_us : 0;
}

/* For the same reason it allows for how late a call could come, which is steady, and not for how
 * late they have come, which drifts. */
static void note_call(ls_client_session *session, uint64_t now_us)
{
    ls_inputs *inputs = &session->inputs;
    if (ls_client_session_rolls_back(session))
        ls_clock_note_late_call(&session->clock, now_us - inputs->called_us);
    else if (now_us >= inputs->due_us)
        ls_clock_note_late_call(&session->clock, now_us - inputs->due_us);
    inputs->called_us = now_us;
}

/* Samples every input that is due, and gives whether there was any. */
static bool sample(ls_client_session *session, uint32_t limit, uint64_t now_us)
{
    const ls_client_session_config *config = &session->config;
    ls_inputs *inputs = &session->inputs;
    note_call(session, now_us);

    /* After a freeze there is no point in inputs for frames that have been made. */
    inputs->next = LS_MAX(inputs->next, inputs->unacknowledged);
    uint32_t first = inputs->next;
    while ((inputs->due_us = next_due_us(session, limit)) <= now_us + leeway_us(session, now_us)) {
        ls_input input = {inputs->next, .sampled_us = now_us};
        if (config->sample)
            config->sample(config->context, ls_client_session_predicted_match(session),
                           session->welcome.seat, input.words);
        else
            ls_inputs_peek(session, input.words);
        inputs->ring[inputs->next++ % LS_INPUT_REACH] = input;
        memset(inputs->pressed, 0, sizeof inputs->pressed);
    }
    return inputs->next != first;
}

void ls_inputs_update(ls_client_session *session, const uint32_t *words, uint64_t now_us)
{
    ls_inputs *inputs = &session->inputs;
    for (uint32_t i = 0; i < session->welcome.header.limits.input_words; i++) {
        uint32_t presses = ls_game_input_bits(session->config.game, i).press;
        inputs->pressed[i] |= words[i] & ~inputs->held[i] & presses;
        inputs->held[i] = words[i];
        if (ls_client_session_state(session) != LS_CLIENT_PLAYING)
            inputs->pressed[i] = 0;
    }
    ls_reports reports;
    uint32_t limit = input_limit(session, ls_checked_states_report(&session->checked, &reports));
    if (sample(session, limit, now_us) || now_us >= ls_uplink_due_us(session))
        ls_uplink_send(session, &reports, limit, now_us);
}

uint64_t ls_inputs_due_us(const ls_client_session *session)
{
    return LS_MIN(session->inputs.due_us, ls_uplink_due_us(session));
}
