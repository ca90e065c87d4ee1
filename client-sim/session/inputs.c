#include "base/memory.h"
#include "game/interface.h"
#include "session/internal.h"

/* With no word from the server for this long, it may have stopped: send nothing further ahead. */
enum { MAX_GUESS_US = 500000 };

/* Uplinks thin out to this while cut off, so that a stalled server wakes to no heap of them. */
enum { CUT_OFF_HEARTBEAT_US = 100000 };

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
static uint32_t word_of(const ls_client_session *session, uint32_t buttons)
{
    const ls_game *game = session->config.game;
    const ls_input *last = ls_inputs_find(session, session->inputs.next - 1);
    uint32_t barred = session->playout.held ? game->press_bits & ~(last ? last->word : 0) : 0;
    return (buttons | session->inputs.pressed) & ls_game_legal_bits(game) & ~barred;
}

/* Samples every input that is due, and gives whether there was any. */
static bool sample(ls_client_session *session, uint32_t buttons, uint32_t limit, uint64_t now_us)
{
    const ls_client_session_config *config = &session->config;
    ls_inputs *inputs = &session->inputs;
    if (now_us >= inputs->due_us)
        ls_clock_note_late_call(&session->clock, now_us - inputs->due_us);

    /* After a freeze there is no point in inputs for frames that have been made. */
    inputs->next = LS_MAX(inputs->next, inputs->unacknowledged);
    uint32_t first = inputs->next;
    while ((inputs->due_us = next_due_us(session, limit)) <= now_us) {
        uint32_t word = config->sample
                            ? config->sample(config->context, session->match, session->welcome.seat)
                            : word_of(session, buttons);
        inputs->ring[inputs->next % LS_INPUT_REACH] = (ls_input){inputs->next, word, now_us};
        inputs->next++;
        inputs->pressed = 0;
    }
    return inputs->next != first;
}

/* With no input to carry it, an uplink still goes about once a frame. The extra half keeps it from
 * going just ahead of one that has. */
static uint64_t heartbeat_us(const ls_client_session *session)
{
    if (ls_client_session_is_cut_off(session))
        return session->sent_us + CUT_OFF_HEARTBEAT_US;
    uint64_t period_us = (uint64_t)session->clock.period_us;
    return session->sent_us + period_us +
           (session->inputs.due_us != UINT64_MAX ? period_us / 2 : 0);
}

void ls_inputs_update(ls_client_session *session, uint32_t buttons, uint64_t now_us)
{
    ls_inputs *inputs = &session->inputs;
    inputs->pressed |= buttons & ~inputs->buttons & session->config.game->press_bits;
    inputs->buttons = buttons;
    if (session->playout.held)
        inputs->pressed = 0;

    ls_uplink uplink;
    uint32_t limit =
        input_limit(session, ls_checked_states_report(&session->checked, &uplink.reports));
    if (!sample(session, buttons, limit, now_us) && now_us < heartbeat_us(session))
        return;

    uplink.generation = session->generation;
    uplink.settled = ls_clock_is_settled(&session->clock);
    uplink.stamp_ms = (uint16_t)(now_us / 1000);
    uplink.received = session->playout.received;
    uplink.first_input = inputs->unacknowledged;
    uplink.input_count = 0;
    for (uint32_t frame = uplink.first_input; frame < LS_MIN(inputs->next, limit); frame++)
        uplink.inputs[uplink.input_count++] = inputs->ring[frame % LS_INPUT_REACH].word;

    uint8_t storage[LS_MAX_MESSAGE];
    ls_buffer out = ls_buffer_over(storage, sizeof storage);
    ls_uplink_write(&out, &uplink);
    ls_netchan_send(&session->netchan, LS_CHANNEL_FRAMES, ls_buffer_bytes(&out));
    ls_netchan_pump(&session->netchan, &session->packing, now_us);
    session->sent_us = now_us;
}

uint64_t ls_inputs_due_us(const ls_client_session *session)
{
    return LS_MIN(session->inputs.due_us, heartbeat_us(session));
}
