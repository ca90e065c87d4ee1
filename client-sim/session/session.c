#include <sodium.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "session/internal.h"

enum {
    /* Outside a room, so that the server knows that we are there, or says that it does not. */
    HEARTBEAT_US = 500000,
    /* The rest before a try is random, up to a limit that doubles with each. */
    FIRST_REST_US = 200000,
    MAX_REST_DOUBLINGS = 4,
    /* A room says its own. */
    FIRST_PATIENCE_MS = 10000,
    QUEUE_PATIENCE_MS = 30000,
    /* In a fleet, how long a server may be silent before another is tried: in a room, before it has
     * answered, and while it looks for the room. */
    ROOM_SILENCE_US = 2000000,
    CONNECT_SILENCE_US = 1500000,
    JOIN_SILENCE_US = 5500000,
    /* Servers that send a client round in a circle do not get it at once. */
    PROMPT_REDIRECTS = 4,
};

static const char no_answer[] = "the server does not answer";

ls_client_session *ls_client_session_create(const ls_client_session_config *config,
                                            const ls_transport *transport)
{
    ls_client_session *session = ls_alloc(1, sizeof *session);
    session->config = *config;
    session->transport = *transport;
    if (config->content)
        session->content = ls_content_retain(config->content);
    session->backoff = ls_random_seeded(ls_load_u32(config->credentials.identity.public_key));
    session->cues = (ls_cue_log){config->on_cue, config->on_predicted_cue, config->context};
    session->rollback.stopwatch_us = config->stopwatch_us;
    session->status.prediction_limit = config->rollback_frames;
    session->patience_ms = FIRST_PATIENCE_MS;
    return session;
}

static void send_kind(ls_client_session *session, uint8_t kind)
{
    ls_netchan_send(&session->netchan, LS_CHANNEL_CONTROL, (ls_bytes){&kind, 1});
}

/* So that a player can resign, and quit at once. */
static void send_last_commands(ls_client_session *session)
{
    ls_round round = ls_commands_last_round(&session->commands, session->updated_us);
    while (!ls_round_is_over(&round)) {
        uint8_t storage[LS_MAX_MESSAGE];
        ls_buffer out = ls_buffer_over(storage, sizeof storage);
        ls_piece piece =
            ls_commands_piece(&session->commands, &round, sizeof storage - 1 - LS_PIECE_OVERHEAD);
        ls_write_u8(&out, LS_MESSAGE_PIECE);
        ls_piece_write(&out, &piece);
        ls_netchan_send(&session->netchan, LS_CHANNEL_CONTROL, ls_buffer_bytes(&out));
    }
}

void ls_client_session_leave(ls_client_session *session)
{
    if (session->stage == LS_CLIENT_STAGE_LOADING || session->stage == LS_CLIENT_STAGE_RUNNING)
        send_last_commands(session);
    if (ls_netchan_is_open(&session->netchan) && session->stage >= LS_CLIENT_STAGE_QUEUED)
        send_kind(session, LS_MESSAGE_GOODBYE);
    if (session->stage < LS_CLIENT_STAGE_ENDED)
        ls_client_session_fail(session, "left the match");
}

void ls_client_session_destroy(ls_client_session *session)
{
    ls_netchan_forget(&session->netchan);
    ls_checked_states_reset(&session->checked, 0);
    ls_buffer_free(&session->playout.queue);
    ls_reassembly_reset(&session->playout.pieces, 0);
    ls_commands_free(&session->commands);
    ls_buffer_free(&session->progress);
    ls_buffer_free(&session->options);
    ls_unpacker_free(&session->interrupted);
    ls_loading_forget_match(session);
    ls_cue_log_free(&session->cues);
    ls_content_release(session->content);
    sodium_memzero(&session->config.credentials, sizeof session->config.credentials);
    free(session);
}

bool ls_client_session_fail(ls_client_session *session, const char *format, ...)
{
    ls_buffer text = {0}, plain = {0};
    va_list args;
    va_start(args, format);
    ls_vprint(&text, format, args);
    va_end(args);
    ls_print_plain(&plain, ls_buffer_bytes(&text), false);
    ls_text_copy(session->status.message, sizeof session->status.message, ls_buffer_text(&plain));
    ls_buffer_free(&text);
    ls_buffer_free(&plain);

    if (session->stage == LS_CLIENT_STAGE_CONNECTING)
        session->transport.disconnect(session->transport.context, LS_SERVER_CONNECTION);
    session->stage = LS_CLIENT_STAGE_FAILED;
    ls_netchan_close(&session->netchan);
    return true;
}

static bool has_every_frame(const ls_client_session *session)
{
    const ls_playout *playout = &session->playout;
    return session->stage == LS_CLIENT_STAGE_RUNNING && playout->end != 0 &&
           playout->received == playout->end;
}

/* Whether or not it has a connection just now. */
static bool is_in_the_match(const ls_client_session *session)
{
    return session->stage <= LS_CLIENT_STAGE_RUNNING && ls_client_session_has_seat(session) &&
           session->playout.end == 0;
}

/* Closes the connection, and tries again in a moment if the match still needs one. */
static void lose_connection(ls_client_session *session, const char *why, uint64_t now_us)
{
    ls_loading_interrupt(session);
    ls_netchan_close(&session->netchan);
    if (has_every_frame(session)) {
        session->stage = LS_CLIENT_STAGE_PLAYING_OUT;
        return;
    }
    ls_text_copy(session->status.message, sizeof session->status.message, why);
    /* Those who lost the same server at the same moment should not all return in the same one. */
    uint32_t doublings = session->follower.others.count > 0 ? 1 : MAX_REST_DOUBLINGS;
    uint32_t limit_us = (uint32_t)FIRST_REST_US << LS_MIN(session->tries, doublings);
    session->rested_us = now_us + ls_random_below(&session->backoff, limit_us);
    session->tries++;
    session->stage = LS_CLIENT_STAGE_RESTING;
    if (session->follower.is_away || session->tries > 1)
        ls_follower_move_on(&session->follower, &session->transport, true);
}

/* Goes to where the follower has aimed. */
static void go_elsewhere(ls_client_session *session, uint64_t at_us)
{
    if (session->stage == LS_CLIENT_STAGE_CONNECTING)
        session->transport.disconnect(session->transport.context, LS_SERVER_CONNECTION);
    ls_loading_interrupt(session);
    ls_netchan_close(&session->netchan);
    session->stage = LS_CLIENT_STAGE_RESTING;
    session->rested_us = at_us;
}

static bool take_redirect(ls_client_session *session, ls_reader *in, uint64_t now_us)
{
    ls_place place;
    if (!ls_redirect_read(in, &place))
        return false;
    if (!ls_follower_redirect(&session->follower, &session->transport, &place))
        return ls_client_session_fail(session, "the match is at %s, which this client cannot reach",
                                      place.address);
    session->tries = 0;
    go_elsewhere(session,
                 now_us + (session->follower.redirects > PROMPT_REDIRECTS ? FIRST_REST_US : 0));
    return true;
}

static bool take_others(ls_client_session *session, ls_reader *in)
{
    ls_places others;
    if (!ls_others_read(in, &others))
        return false;
    session->follower.others = others;
    return true;
}

void ls_client_session_drop_out(ls_client_session *session)
{
    if (session->stage != LS_CLIENT_STAGE_RUNNING || !is_in_the_match(session))
        return;
    lose_connection(session, "dropped out", session->updated_us);
    ls_loading_forget_match(session);
}

static void on_disconnected(void *context, uint32_t connection, const char *refusal,
                            uint64_t now_us)
{
    (void)connection;
    ls_client_session *session = context;
    ls_loading_interrupt(session);
    ls_netchan_forget(&session->netchan);
    /* Anyone on the path can make up a refusal, so one must not cost a player their match. */
    if (refusal && !session->welcomed)
        ls_client_session_fail(session, "%s", refusal);
    else
        lose_connection(session, refusal ? refusal : no_answer, now_us);
}

/* Gives the part of the ticket that is left for the JOIN. */
static ls_bytes send_start_of_ticket(ls_client_session *session)
{
    const ls_client_session_config *config = &session->config;
    size_t start = config->ticket_size - LS_MIN(config->ticket_size, LS_JOIN_TICKET_BYTES);
    if (start > 0) {
        uint8_t storage[LS_MAX_MESSAGE];
        ls_buffer out = ls_buffer_over(storage, sizeof storage);
        ls_write_u8(&out, LS_MESSAGE_TICKET);
        ls_write(&out, config->ticket, start);
        ls_netchan_send(&session->netchan, LS_CHANNEL_CONTROL, ls_buffer_bytes(&out));
    }
    return (ls_bytes){config->ticket + start, config->ticket_size - start};
}

static void send_join(ls_client_session *session)
{
    const ls_client_session_config *config = &session->config;
    const ls_game *game = config->game;
    ls_join join = {
        .oldest_rules = game->oldest_rules ? game->oldest_rules : game->rules,
        .rules = game->rules,
        .spectator = config->spectator,
        .ticket = send_start_of_ticket(session),
        .limits = ls_game_limits(game),
    };
    ls_text_copy(join.game, sizeof join.game, game->name);
    ls_text_copy(join.name, sizeof join.name, config->name);
    ls_text_copy(join.room, sizeof join.room,
                 session->welcomed ? session->welcome.room : config->room);

    uint8_t storage[LS_MAX_MESSAGE];
    ls_buffer out = ls_buffer_over(storage, sizeof storage);
    ls_join_write(&out, &join);
    ls_netchan_send(&session->netchan, LS_CHANNEL_CONTROL, ls_buffer_bytes(&out));
}

static void on_connected(void *context, uint32_t connection, const ls_remote *server,
                         uint64_t now_us)
{
    ls_client_session *session = context;
    /* A guest who was given no key learns it here, and holds the server to it once in a room. */
    memcpy(session->config.credentials.server_key, server->key, LS_KEY_BYTES);
    ls_netchan_open(&session->netchan, &session->transport, connection, server->features);
    /* The welcome may be overtaken by a datagram, but by no bulk: that has to be asked for. */
    session->netchan.bulk_limit = LS_MAX_CONTENT_BYTES + 1;
    session->stage = LS_CLIENT_STAGE_JOINING;
    session->sent_us = now_us;
    send_join(session);
}

static bool take_farewell(ls_client_session *session, ls_reader *in, uint64_t now_us)
{
    ls_farewell farewell;
    if (!ls_farewell_read(in, &farewell))
        return false;
    if (ls_reason_is_passing(farewell.reason) ||
        (farewell.reason == LS_REASON_OVER && has_every_frame(session))) {
        lose_connection(session, farewell.text, now_us);
        return true;
    }
    return ls_client_session_fail(session, "%s", farewell.text);
}

static bool take_control(ls_client_session *session, ls_reader *in, uint64_t now_us)
{
    ls_client_stage stage = session->stage;
    switch (ls_read_u8(in)) {
    case LS_MESSAGE_FAREWELL:
        return take_farewell(session, in, now_us);
    case LS_MESSAGE_QUEUED:
        if (stage != LS_CLIENT_STAGE_JOINING)
            return false;
        session->stage = LS_CLIENT_STAGE_QUEUED;
        if (!session->welcomed)
            session->patience_ms = QUEUE_PATIENCE_MS;
        return true;
    case LS_MESSAGE_REDIRECT:
        return take_redirect(session, in, now_us);
    case LS_MESSAGE_OTHERS:
        return stage >= LS_CLIENT_STAGE_LOADING && take_others(session, in);
    case LS_MESSAGE_WELCOME:
        ls_follower_arrive(&session->follower);
        return (stage == LS_CLIENT_STAGE_JOINING || stage == LS_CLIENT_STAGE_QUEUED) &&
               ls_loading_take_welcome(session, in);
    case LS_MESSAGE_RESUME:
        return stage == LS_CLIENT_STAGE_LOADING && ls_loading_take_resume(session, in);
    default:
        return false;
    }
}

static bool take(ls_client_session *session, uint32_t channel, ls_bytes message, bool newest,
                 uint64_t now_us)
{
    ls_reader in = ls_reader_of(message);
    if (channel == LS_CHANNEL_CONTROL)
        return take_control(session, &in, now_us);
    if (channel == LS_CHANNEL_BULK)
        return session->stage >= LS_CLIENT_STAGE_LOADING &&
               ls_loading_take_bulk(session, (ls_message_kind)ls_read_u8(&in), &in);
    return message.size == 0 || session->stage < LS_CLIENT_STAGE_LOADING ||
           ls_playout_take(session, message, newest, now_us);
}

static void on_message(void *context, uint32_t connection, const ls_message *message,
                       uint64_t now_us)
{
    (void)connection;
    ls_client_session *session = context;
    ls_inbox inbox;
    ls_arrival arrival = ls_netchan_receive(&session->netchan, message, &inbox);
    if (arrival == LS_ARRIVAL_OFFER && session->stage >= LS_CLIENT_STAGE_LOADING)
        arrival = ls_loading_accept(session, &inbox);
    bool good = arrival == LS_ARRIVAL_NOTHING ||
                (arrival == LS_ARRIVAL_MESSAGE &&
                 take(session, message->channel, inbox.message, !message->overtaken, now_us));
    ls_buffer_free(&inbox.whole);
    if (!good)
        lose_connection(session, "the server sent a malformed message", now_us);
    if (session->stage >= LS_CLIENT_STAGE_QUEUED && session->stage <= LS_CLIENT_STAGE_RUNNING) {
        session->heard_us = now_us;
        session->status.message[0] = '\0';
    }
}

ls_transport_events ls_client_session_events(ls_client_session *session)
{
    return (ls_transport_events){on_connected, on_message, on_disconnected, session};
}

static bool waits_outside_a_room(const ls_client_session *session)
{
    return session->stage == LS_CLIENT_STAGE_JOINING || session->stage == LS_CLIENT_STAGE_QUEUED;
}

static bool should_try_another(const ls_client_session *session, uint64_t now_us)
{
    uint64_t silent_us = now_us - LS_MAX(session->heard_us, session->tried_us);
    if (session->follower.others.count == 0 || session->stage == LS_CLIENT_STAGE_RESTING)
        return false;
    if (session->stage == LS_CLIENT_STAGE_CONNECTING)
        return silent_us >= CONNECT_SILENCE_US;
    return silent_us >= (waits_outside_a_room(session) ? JOIN_SILENCE_US : ROOM_SILENCE_US);
}

/* With a lone server, silence starts no new session: the one that there is goes on when the path is
 * back, and a server that has lost it says so. */
static void stay_connected(ls_client_session *session, uint64_t now_us)
{
    if (ls_client_session_is_cut_off(session) && has_every_frame(session)) {
        lose_connection(session, no_answer, now_us);
    } else if (now_us >= session->heard_us + session->patience_ms * UINT64_C(1000)) {
        ls_client_session_fail(session, "%s: %s",
                               session->welcomed ? "lost the match" : "could not get in",
                               session->status.message[0] ? session->status.message : no_answer);
    } else if (should_try_another(session, now_us)) {
        ls_follower_move_on(&session->follower, &session->transport, false);
        session->tries = 0;
        go_elsewhere(session, now_us);
    } else if (session->stage == LS_CLIENT_STAGE_RESTING && now_us >= session->rested_us) {
        session->tried_us = now_us;
        session->stage = LS_CLIENT_STAGE_CONNECTING;
        session->transport.connect(session->transport.context, &session->config.credentials);
    } else if (waits_outside_a_room(session) && now_us >= session->sent_us + HEARTBEAT_US) {
        ls_netchan_send(&session->netchan, LS_CHANNEL_FRAMES, ls_bytes_of_text(""));
        session->sent_us = now_us;
    }
}

void ls_client_session_update(ls_client_session *session, const uint32_t *words, uint64_t now_us)
{
    /* Time for which the engine did not call is not time spent trying. */
    uint64_t gap_us = now_us - session->updated_us;
    if (session->updated_us == 0 || gap_us > 2 * HEARTBEAT_US)
        session->heard_us = LS_MIN(session->heard_us + gap_us, now_us);
    session->updated_us = now_us;
    if (session->stage <= LS_CLIENT_STAGE_RUNNING)
        stay_connected(session, now_us);

    ls_clock_update(&session->clock);
    if (session->stage == LS_CLIENT_STAGE_RUNNING || session->stage == LS_CLIENT_STAGE_PLAYING_OUT)
        ls_playout_run(session, now_us);
    if (session->stage == LS_CLIENT_STAGE_PLAYING_OUT && session->playout.queue.size == 0 &&
        !session->rollback.refused) {
        session->stage = LS_CLIENT_STAGE_ENDED;
        session->status.checksum = ls_match_checksum(ls_rollback_confirmed(&session->rollback));
    }
    if (session->stage == LS_CLIENT_STAGE_LOADING || session->stage == LS_CLIENT_STAGE_RUNNING)
        ls_inputs_update(session, words, now_us);
    ls_prediction_update(session);
    ls_pose_update(session, now_us);
}

uint64_t ls_client_session_due_us(const ls_client_session *session)
{
    switch (session->stage) {
    case LS_CLIENT_STAGE_RESTING:
        return LS_MIN(session->rested_us, session->updated_us + HEARTBEAT_US);
    case LS_CLIENT_STAGE_CONNECTING:
        return session->updated_us + HEARTBEAT_US;
    case LS_CLIENT_STAGE_JOINING:
    case LS_CLIENT_STAGE_QUEUED:
        return session->sent_us + HEARTBEAT_US;
    case LS_CLIENT_STAGE_LOADING:
        return ls_inputs_due_us(session);
    case LS_CLIENT_STAGE_RUNNING:
        return LS_MIN(ls_inputs_due_us(session), ls_playout_due_us(session));
    case LS_CLIENT_STAGE_PLAYING_OUT:
        return session->playout.queue.size > 0 ? ls_playout_due_us(session) : 0;
    default:
        return UINT64_MAX;
    }
}

ls_client_state ls_client_session_state(const ls_client_session *session)
{
    switch (session->stage) {
    case LS_CLIENT_STAGE_QUEUED:
        return LS_CLIENT_QUEUED;
    case LS_CLIENT_STAGE_LOADING:
        return session->has_run ? LS_CLIENT_RECONNECTING : LS_CLIENT_LOADING;
    case LS_CLIENT_STAGE_RUNNING:
        if (ls_client_session_is_cut_off(session))
            return LS_CLIENT_RECONNECTING;
        return session->playout.held ? LS_CLIENT_WAITING : LS_CLIENT_PLAYING;
    case LS_CLIENT_STAGE_PLAYING_OUT:
        return LS_CLIENT_PLAYING;
    case LS_CLIENT_STAGE_ENDED:
        return LS_CLIENT_ENDED;
    case LS_CLIENT_STAGE_FAILED:
        return LS_CLIENT_FAILED;
    default:
        return session->welcomed ? LS_CLIENT_RECONNECTING : LS_CLIENT_CONNECTING;
    }
}

bool ls_client_session_command(ls_client_session *session, ls_bytes command, uint64_t now_us)
{
    return is_in_the_match(session) &&
           ls_commands_add(&session->commands, command, session->inputs.next, now_us);
}

ls_client_status ls_client_session_status(const ls_client_session *session)
{
    const ls_welcome *welcome = &session->welcome;
    ls_client_status status = session->status;
    status.size = sizeof status;
    status.state = ls_client_session_state(session);
    status.seat = session->welcomed ? welcome->seat : LS_NO_SEAT;
    status.seats = welcome->header.seats;
    status.tick_hz = welcome->header.tick_hz;
    status.epoch = welcome->epoch;
    status.frame = session->playout.baseline.number;
    status.buffered = session->playout.received - status.frame;
    status.predicted_frames = session->rollback.predicted - session->rollback.confirmed;
    status.round_trip_ms = (uint32_t)LS_CLAMP(session->clock.round_trip_us / 1000, 0, UINT16_MAX);
    status.loss_per_mille = (uint32_t)session->clock.down_loss.ppm / 1000;
    ls_progress download = ls_netchan_progress(&session->netchan);
    status.download_bytes = (uint32_t)download.done;
    status.download_total_bytes = (uint32_t)download.total;
    if (is_in_the_match(session))
        status.command_bytes = ls_commands_space(&session->commands, session->updated_us);
    memcpy(status.room, welcome->room, sizeof status.room);
    return status;
}

ls_match *ls_client_session_match(ls_client_session *session)
{
    return session->has_run ? ls_rollback_confirmed(&session->rollback) : NULL;
}

ls_match *ls_client_session_predicted_match(ls_client_session *session)
{
    return session->has_run ? ls_rollback_predicted(&session->rollback) : NULL;
}
