/* What goes to the server about once a frame: the inputs, reports and commands that it may lack. */
#include "base/memory.h"
#include "session/internal.h"

enum {
    /* Uplinks thin out to this while cut off, so that a stalled server wakes to no heap of them. */
    CUT_OFF_HEARTBEAT_US = 100000,
    /* At five bytes a word, this leaves room for the reports and for some of a command. */
    MAX_INPUT_WORDS = 128,
    /* The datagrams that commands and old inputs may take beyond the first, well within what a
     * server allows. What is left out goes later. */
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

static uint32_t words_to_send(const ls_client_session *session)
{
    uint32_t mask = 0;
    for (uint32_t word = 0; word < session->welcome.header.limits.input_words; word++)
        mask |= (uint32_t)!is_known(session, word) << word;
    return mask;
}

static void write_uplink(const ls_client_session *session, ls_uplink *uplink, uint32_t first_input,
                         uint32_t end_input, ls_buffer *out)
{
    uint32_t words = session->welcome.header.limits.input_words;
    uplink->first_input = first_input;
    uplink->input_count = end_input - first_input;
    for (uint32_t i = 0; i < uplink->input_count; i++)
        for (uint32_t word = 0; word < words; word++)
            uplink->inputs[word][i] =
                session->inputs.ring[(first_input + i) % LS_INPUT_REACH].words[word];
    ls_buffer_clear(out);
    ls_uplink_write(out, uplink, words);
}

static bool may_send_extra(ls_client_session *session, uint64_t now_us)
{
    return !ls_client_session_is_cut_off(session) &&
           ls_rate_take(&session->extra_uplinks, now_us, EXTRA_PER_SECOND, EXTRA_BURST);
}

/* Whether the server should have acknowledged that input by now. */
static bool is_overdue(const ls_client_session *session, uint32_t frame, uint64_t now_us)
{
    const ls_input *input = ls_inputs_find(session, frame);
    const ls_clock *clock = &session->clock;
    return input &&
           (int64_t)(now_us - input->sampled_us) > clock->round_trip_us + 3 * clock->period_us;
}

/* Writes an uplink with the newest inputs. If not all fit, the others have been sent often enough,
 * unless they are overdue. Then they are sent ahead of it. */
static void write_with_inputs(ls_client_session *session, ls_uplink *uplink, uint32_t limit,
                              ls_buffer *out, uint64_t now_us)
{
    uint32_t end = LS_MIN(session->inputs.next, limit);
    uint32_t first = LS_MIN(session->inputs.unacknowledged, end);
    uplink->word_mask = first < end ? words_to_send(session) : 0;
    uint32_t fit = MAX_INPUT_WORDS / (uint32_t)LS_MAX(__builtin_popcount(uplink->word_mask), 1);
    bool overdue = is_overdue(session, first, now_us);
    for (; overdue && end - first > fit && may_send_extra(session, now_us); first += fit) {
        write_uplink(session, uplink, first, first + fit, out);
        ls_netchan_send(&session->netchan, LS_CHANNEL_FRAMES, ls_buffer_bytes(out));
    }
    write_uplink(session, uplink, end - LS_MIN(end - first, fit), end, out);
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
    } while (!ls_round_is_over(&round) && may_send_extra(session, now_us));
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

    uint8_t storage[LS_MAX_MESSAGE];
    ls_buffer out = ls_buffer_over(storage, sizeof storage);
    write_with_inputs(session, &uplink, input_limit, &out, now_us);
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
