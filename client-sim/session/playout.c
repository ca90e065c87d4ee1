#include "base/memory.h"
#include "game/interface.h"
#include "session/internal.h"

enum {
    MAX_BUFFERED_FRAMES = 1024,
    /* A spectator who was held behind is sent the rest when the match ends, and plays it out. */
    MAX_TAIL_FRAMES = 600 * LS_MAX_TICK_HZ + MAX_BUFFERED_FRAMES,
    /* Catching up is spread over several updates, so that the engine goes on drawing. */
    MAX_STEPS_AN_UPDATE = 32,
    /* A frame that is due this soon is run now, rather than left for a whole update. */
    EARLY_US = 2000,
    /* A relay asks for a snapshot of a frame that it has already agreed. */
    RELAY_KEEPS_SECONDS = 5,
};

static void take_news(ls_client_session *session, const ls_downlink *downlink, uint64_t now_us)
{
    ls_clock_hear(&session->clock, downlink, session->netchan.missed, now_us);
    session->downlink_us = now_us;
    session->playout.held = downlink->held;
    /* A match whose game fails on the server ends at a frame that may have been run already. */
    if (downlink->ended && session->playout.end == 0 && session->has_run &&
        session->rollback.confirmed == downlink->head)
        session->status.checksum = ls_match_checksum(ls_rollback_confirmed(&session->rollback));
    if (downlink->ended)
        session->playout.end = downlink->head;

    ls_inputs *inputs = &session->inputs;
    inputs->unacknowledged =
        LS_MAX(inputs->unacknowledged, downlink->head + downlink->inputs_ahead + 1);
    if (downlink->judged) {
        const ls_header *header = &session->welcome.header;
        uint32_t keep_frames =
            ls_header_is_relay(header) ? RELAY_KEEPS_SECONDS * header->tick_hz : 0;
        ls_checked_states_agree(&session->checked, downlink->agreed, keep_frames);
        session->status.filled = downlink->filled;
    }
}

/* The predicted match hides the jitter, and a frame that waits only makes a rollback longer. */
static int32_t buffer_frames_of(const ls_client_session *session)
{
    int32_t frames = session->config.buffer_frames;
    return frames == LS_BUFFER_ADAPTIVE && ls_client_session_rolls_back(session) ? LS_BUFFER_OFF
                                                                                 : frames;
}

/* Queues the next frame, unless there is no room for it. */
static bool enqueue(ls_client_session *session, ls_bytes frame)
{
    ls_playout *playout = &session->playout;
    bool tail = playout->end != 0 && !ls_client_session_has_seat(session);
    uint32_t number = playout->received + 1;
    if (number - playout->baseline.number > (tail ? MAX_TAIL_FRAMES : MAX_BUFFERED_FRAMES))
        return false;
    int64_t play_us = ls_clock_play_us(&session->clock, number, buffer_frames_of(session));
    playout->play_us =
        tail ? LS_MAX(play_us, playout->play_us + session->clock.period_us) : play_us;
    ls_write_u64(&playout->queue, (uint64_t)LS_MAX(playout->play_us - EARLY_US, 0));
    ls_write(&playout->queue, frame.data, frame.size);
    playout->received = number;
    return true;
}

static bool take_whole_frames(ls_client_session *session, const ls_downlink *downlink)
{
    ls_playout *playout = &session->playout;
    ls_reader in = ls_reader_of(downlink->frames);
    for (uint32_t number = downlink->first; in.left > 0 && number <= playout->received + 1;
         number++) {
        ls_bytes frame = ls_frame_skip(&in, &playout->baseline);
        if (in.failed || number > downlink->head)
            return false;
        if (number > playout->received && enqueue(session, frame))
            ls_reassembly_consume(&playout->pieces, frame.size);
    }
    return true;
}

/* A frame that does not read is taken to be cut short, until it is longer than any can be. */
static bool take_piece(ls_client_session *session, const ls_piece *piece)
{
    ls_playout *playout = &session->playout;
    ls_reassembly_put(&playout->pieces, piece);
    ls_bytes ready = ls_reassembly_ready(&playout->pieces);
    ls_reader in = ls_reader_of(ready);
    size_t used = 0;
    while (in.left > 0 && playout->received < session->clock.head) {
        ls_bytes frame = ls_frame_skip(&in, &playout->baseline);
        if (in.failed || !enqueue(session, frame))
            break;
        used += frame.size;
    }
    ls_reassembly_consume(&playout->pieces, used);
    return !in.failed || ready.size - used < LS_MAX_FRAME_BYTES;
}

bool ls_playout_take(ls_client_session *session, ls_bytes datagram, bool newest, uint64_t now_us)
{
    ls_downlink downlink;
    if (!ls_downlink_read(datagram, &downlink))
        return false;
    if (newest && (downlink.head < session->clock.head ||
                   (downlink.has_ack && !ls_commands_take_ack(&session->commands, &downlink))))
        return false;
    if (newest)
        take_news(session, &downlink, now_us);
    if (session->stage != LS_CLIENT_STAGE_RUNNING || !session->clock.heard)
        return true;
    return downlink.has_piece ? take_piece(session, &downlink.piece)
                              : take_whole_frames(session, &downlink);
}

static void note_own_input(ls_client_session *session, const ls_frame *frame, uint64_t now_us)
{
    bool filled = frame->filled[session->welcome.seat];
    const ls_input *input = ls_inputs_find(session, frame->number);
    if (input && filled && !session->was_filled)
        ls_clock_note_fill(&session->clock);
    if (input)
        session->status.latency_ms = (uint32_t)((now_us - input->sampled_us + 500) / 1000);
    session->was_filled = filled;

    uint32_t commands = 0;
    for (const ls_event *event = frame->events; event < frame->events + frame->event_count; event++)
        commands += event->kind == LS_EVENT_COMMAND && event->seat == session->welcome.seat;
    ls_commands_confirm(&session->commands, frame->number, commands);
}

static void check(ls_client_session *session, uint32_t frame)
{
    ls_match *match = ls_rollback_confirmed(&session->rollback);
    if (session->rollback.refused)
        return;
    session->playout.checked = frame;
    session->status.checksum = ls_match_checksum(match);
    if (ls_client_session_has_seat(session) && frame > session->checked.agreed)
        ls_checked_states_add(&session->checked, match, session->status.checksum);
}

static void step(ls_client_session *session, const ls_frame *frame, uint64_t now_us)
{
    ls_prediction_confirm(session, frame);
    if (frame->number % session->welcome.checksum_every == 0 ||
        frame->number == session->playout.end)
        check(session, frame->number);
    if (ls_client_session_has_seat(session))
        note_own_input(session, frame, now_us);
    if (!session->config.on_frame)
        return;
    ls_frame_events storage;
    ls_frame view = ls_game_view_of_frame(session->config.game, frame, &storage);
    session->config.on_frame(session->config.context, &view);
}

static bool may_step(const ls_client_session *session)
{
    return !session->rollback.refused && (session->checked.count < LS_MAX_CHECKED_STATES ||
                                          session->stage == LS_CLIENT_STAGE_PLAYING_OUT);
}

void ls_playout_run(ls_client_session *session, uint64_t now_us)
{
    ls_playout *playout = &session->playout;
    ls_reader in = ls_reader_of(ls_buffer_bytes(&playout->queue));
    size_t used = 0;
    for (int steps = 0; steps < MAX_STEPS_AN_UPDATE && in.left > 0 && may_step(session) &&
                        ls_read_u64(&in) <= now_us;
         steps++) {
        ls_frame_events events;
        ls_frame frame;
        const uint8_t *start = in.at;
        ls_frame_read(&in, &playout->baseline, &events, &frame); /* checked as it came */
        playout->trail = ls_trail_after(playout->trail, (ls_bytes){start, (size_t)(in.at - start)});
        step(session, &frame, now_us);
        used = playout->queue.size - in.left;
    }
    if (used > 0)
        ls_buffer_consume(&playout->queue, used);
}

uint64_t ls_playout_due_us(const ls_client_session *session)
{
    ls_reader in = ls_reader_of(ls_buffer_bytes(&session->playout.queue));
    return in.left > 0 && may_step(session) ? ls_read_u64(&in) : UINT64_MAX;
}
