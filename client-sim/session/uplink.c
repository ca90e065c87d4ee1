/* What goes to the server about once a frame: the inputs, reports and commands that it may lack. */
#include "base/memory.h"
#include "session/internal.h"

enum {
    /* Uplinks thin out to this while cut off, so that a stalled server wakes to no heap of them. */
    CUT_OFF_HEARTBEAT_US = 100000,
    /* At five bytes a word, this leaves room for the reports and for some of a command. */
    MAX_INPUT_WORDS = 128,
    /* The datagrams that a round of commands may take beyond the first, well within what a server
     * allows. What is left out is a gap, and goes later. */
    EXTRA_PER_SECOND = 150,
    EXTRA_BURST = 128,
};

/* Whether the server is known to have this word as it has been ever since: it was so in the last
 * frame that was run. */
static bool is_known(const ls_client_session *session, uint32_t word)
{
    const ls_baseline *last = &session->playout.baseline;
    uint32_t seat = session->welcome.seat, words = last->limits.input_words;
    if (words == 1 || last->filled[seat] || last->number >= session->inputs.next)
        return false;
    for (uint32_t frame = last->number; frame < session->inputs.next; frame++) {
        const ls_input *input = ls_inputs_find(session, frame);
        if (!input || input->words[word] != last->inputs[seat * words + word])
            return false;
    }
    return true;
}

/* If not all fit, the oldest are left out: they have been sent the most. */
static void add_inputs(const ls_client_session *session, uint32_t limit, ls_uplink *uplink)
{
    const ls_inputs *inputs = &session->inputs;
    uint32_t end = LS_MIN(inputs->next, limit), words = session->welcome.header.limits.input_words;
    uplink->word_mask = uplink->input_count = 0;
    if (end <= inputs->unacknowledged)
        return;
    uint32_t columns = 0;
    for (uint32_t word = 0; word < words; word++) {
        bool sent = !is_known(session, word);
        uplink->word_mask |= (uint32_t)sent << word;
        columns += sent;
    }
    uplink->input_count =
        LS_MIN(end - inputs->unacknowledged, MAX_INPUT_WORDS / LS_MAX(columns, 1));
    uplink->first_input = end - uplink->input_count;
    for (uint32_t i = 0; i < uplink->input_count; i++)
        for (uint32_t word = 0; word < words; word++)
            uplink->inputs[word][i] =
                inputs->ring[(uplink->first_input + i) % LS_INPUT_REACH].words[word];
}

/* Each datagram has all but the piece, so that it is no matter which of them are lost or overtaken.
 */
static void send_with_commands(ls_client_session *session, ls_buffer *out, uint64_t now_us)
{
    ls_round round = ls_commands_round(&session->commands, now_us);
    size_t shared = out->size, space = out->capacity - shared - LS_UPLINK_PIECE_OVERHEAD;
    do {
        ls_piece piece = ls_commands_piece(&session->commands, &round, space);
        out->size = shared;
        ls_uplink_add_piece(out, &piece);
        ls_netchan_send(&session->netchan, LS_CHANNEL_FRAMES, ls_buffer_bytes(out));
    } while (!ls_round_is_over(&round) && !ls_client_session_is_cut_off(session) &&
             ls_rate_take(&session->extra_uplinks, now_us, EXTRA_PER_SECOND, EXTRA_BURST));
}

void ls_uplink_send(ls_client_session *session, const ls_reports *reports, uint32_t input_limit,
                    uint64_t now_us)
{
    const ls_reassembly *pieces = &session->playout.pieces;
    ls_uplink uplink;
    uplink.generation = session->generation;
    uplink.settled = ls_clock_is_settled(&session->clock);
    uplink.stamp_ms = (uint16_t)(now_us / 1000);
    uplink.received = session->playout.received;
    uplink.reports = *reports;
    uplink.ack = ls_reassembly_ack(pieces);
    uplink.has_ack = uplink.ack.gap_count > 0 || uplink.ack.received > pieces->base;
    add_inputs(session, input_limit, &uplink);

    uint8_t storage[LS_MAX_MESSAGE];
    ls_buffer out = ls_buffer_over(storage, sizeof storage);
    ls_uplink_write(&out, &uplink, session->welcome.header.limits.input_words);
    if (ls_commands_are_open(&session->commands))
        send_with_commands(session, &out, now_us);
    else
        ls_netchan_send(&session->netchan, LS_CHANNEL_FRAMES, ls_buffer_bytes(&out));
    ls_netchan_pump(&session->netchan, &session->packing, now_us);
    session->sent_us = now_us;
}

/* With no input to carry, an uplink still goes about once a frame. The extra half keeps it from
 * going just ahead of one that has. */
uint64_t ls_uplink_due_us(const ls_client_session *session)
{
    if (ls_client_session_is_cut_off(session))
        return session->sent_us + CUT_OFF_HEARTBEAT_US;
    uint64_t period_us = (uint64_t)session->clock.period_us;
    return session->sent_us + period_us +
           (session->inputs.due_us != UINT64_MAX ? period_us / 2 : 0);
}
