#include <sodium.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "session/internal.h"

enum {
    /* A fresh try is quicker than the link's own, which backs off. Every fourth is given longer,
     * for a path that is merely slow. */
    CONNECT_LIMIT_US = 700000,
    HANDSHAKE_LIMIT_US = 4000000,
    /* The server speaks every frame. This and five round trips are what a new address costs. */
    SILENCE_LIMIT_US = 1200000,
    QUEUE_SILENCE_LIMIT_US = 4000000,
    QUEUE_HEARTBEAT_US = 500000,
    REST_US = 200000,
    FIRST_GIVE_UP_US = 10000000,
    GIVE_UP_US = 30000000,
};

ls_client_session *ls_client_session_create(const ls_client_session_config *config,
                                            const ls_client_session_host *host)
{
    ls_client_session *session = ls_alloc(1, sizeof *session);
    session->config = *config;
    session->host = *host;
    if (config->content)
        session->content = ls_content_retain(config->content);
    session->backoff = ls_random_seeded(ls_load_u32(config->identity.public_key));
    return session;
}

static void send_kind(ls_client_session *session, uint8_t kind)
{
    ls_netchan_send(&session->netchan, LS_LINK_CONTROL, (ls_bytes){&kind, 1});
}

void ls_client_session_leave(ls_client_session *session)
{
    if (session->netchan.encrypted && session->stage >= LS_CLIENT_STAGE_QUEUED)
        send_kind(session, LS_MESSAGE_GOODBYE);
    if (session->stage < LS_CLIENT_STAGE_ENDED)
        ls_client_session_fail(session, "left the match");
}

void ls_client_session_destroy(ls_client_session *session)
{
    ls_netchan_forget(&session->netchan);
    ls_checked_states_reset(&session->checked, 0);
    ls_buffer_free(&session->playout.queue);
    ls_buffer_free(&session->progress);
    ls_match_destroy(session->match);
    ls_content_release(session->content);
    sodium_memzero(&session->config.identity, sizeof session->config.identity);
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

/* Closes the connection, and tries again in a moment if the match still needs one. */
static void lose_connection(ls_client_session *session, const char *why, uint64_t now_us)
{
    ls_netchan_close(&session->netchan);
    if (has_every_frame(session)) {
        session->stage = LS_CLIENT_STAGE_PLAYING_OUT;
        return;
    }
    ls_text_copy(session->status.message, sizeof session->status.message, why);
    if (session->give_up_us == 0)
        session->give_up_us = now_us + GIVE_UP_US;
    /* Those who lost the same server at the same moment should not all return in the same one. */
    session->deadline_us = now_us + ls_random_below(&session->backoff, REST_US);
    session->stage = LS_CLIENT_STAGE_RESTING;
}

void ls_client_session_disconnected(ls_client_session *session, uint64_t now_us)
{
    ls_netchan_forget(&session->netchan);
    if (session->stage > LS_CLIENT_STAGE_RESTING && session->stage <= LS_CLIENT_STAGE_RUNNING)
        lose_connection(session, "the server does not answer", now_us);
}

void ls_client_session_connected(ls_client_session *session, uint64_t now_us)
{
    if (session->stage != LS_CLIENT_STAGE_CONNECTING)
        return;
    ls_netchan_open(&session->netchan, &session->host.transport, LS_LINK_SERVER);
    memcpy(session->greeting.public_key, session->config.identity.public_key, LS_KEY_BYTES);
    randombytes_buf(session->greeting.nonce, LS_NONCE_BYTES);

    uint8_t storage[LS_MAX_MESSAGE];
    ls_buffer out = ls_buffer_over(storage, sizeof storage);
    ls_greeting_write(&out, &session->greeting);
    ls_netchan_send(&session->netchan, LS_LINK_CONTROL, ls_buffer_bytes(&out));
    session->stage = LS_CLIENT_STAGE_GREETING;
    session->deadline_us = now_us + HANDSHAKE_LIMIT_US;
}

static void send_join(ls_client_session *session)
{
    const ls_client_session_config *config = &session->config;
    const ls_game *game = config->game;
    ls_join join = {
        .oldest_rules = game->oldest_rules ? game->oldest_rules : game->rules,
        .rules = game->rules,
        .spectator = config->spectator,
        .ticket = {config->ticket, config->ticket_size},
    };
    ls_text_copy(join.game, sizeof join.game, game->name);
    ls_text_copy(join.name, sizeof join.name, config->name);
    ls_text_copy(join.room, sizeof join.room,
                 session->welcomed ? session->welcome.room : config->room);

    uint8_t storage[LS_MAX_MESSAGE];
    ls_buffer out = ls_buffer_over(storage, sizeof storage);
    ls_join_write(&out, &join);
    ls_netchan_send(&session->netchan, LS_LINK_CONTROL, ls_buffer_bytes(&out));
}

/* Anyone on the path can speak in the clear, so that must not cost a player their match. */
static bool refuse_or_retry(ls_client_session *session, const char *why, uint64_t now_us)
{
    if (session->netchan.encrypted || !session->welcomed)
        return ls_client_session_fail(session, "%s", why);
    lose_connection(session, why, now_us);
    return true;
}

static bool take_greeting(ls_client_session *session, ls_reader *in, uint64_t now_us)
{
    ls_client_session_config *config = &session->config;
    ls_greeting server;
    uint32_t protocol;
    if (!ls_greeting_read(in, &protocol, &server))
        return false;
    /* A guest who was given no key learns it here, and holds the server to it once in a room. */
    if ((config->knows_server || session->welcomed) &&
        memcmp(config->server_key, server.public_key, LS_KEY_BYTES) != 0)
        return refuse_or_retry(session, "wrong server: its key is not the one expected", now_us);
    memcpy(config->server_key, server.public_key, LS_KEY_BYTES);
    if (!ls_cipher_start(&session->netchan.cipher, LS_END_CLIENT, &config->identity,
                         &session->greeting, &server))
        return false;
    session->netchan.encrypted = true;
    /* The welcome may be overtaken by a datagram, but by no bulk: that has to be asked for. */
    session->netchan.bulk_limit = LS_MAX_CONTENT_BYTES + 1;
    session->stage = LS_CLIENT_STAGE_JOINING;
    send_join(session);
    return true;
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
    return refuse_or_retry(session, farewell.text, now_us);
}

static bool take_control(ls_client_session *session, ls_reader *in, uint64_t now_us)
{
    ls_client_stage stage = session->stage;
    switch (ls_read_u8(in)) {
    case LS_MESSAGE_GREETING:
        return stage == LS_CLIENT_STAGE_GREETING && take_greeting(session, in, now_us);
    case LS_MESSAGE_FAREWELL:
        return take_farewell(session, in, now_us);
    case LS_MESSAGE_QUEUED:
        if (stage != LS_CLIENT_STAGE_JOINING)
            return false;
        session->stage = LS_CLIENT_STAGE_QUEUED;
        return true;
    case LS_MESSAGE_WELCOME:
        return (stage == LS_CLIENT_STAGE_JOINING || stage == LS_CLIENT_STAGE_QUEUED) &&
               ls_loading_take_welcome(session, in);
    default:
        return false;
    }
}

static bool take(ls_client_session *session, uint32_t channel, ls_bytes message, bool newest,
                 uint64_t now_us)
{
    ls_reader in = ls_reader_of(message);
    if (channel == LS_LINK_CONTROL)
        return take_control(session, &in, now_us);
    if (channel == LS_LINK_BULK)
        return session->stage >= LS_CLIENT_STAGE_LOADING &&
               ls_loading_take_bulk(session, (ls_message_kind)ls_read_u8(&in), &in);
    return message.size == 0 || session->stage < LS_CLIENT_STAGE_LOADING ||
           ls_playout_take(session, message, newest, now_us);
}

void ls_client_session_receive(ls_client_session *session, uint32_t channel, ls_bytes message,
                               uint64_t now_us)
{
    if (!ls_netchan_is_open(&session->netchan))
        return;
    ls_inbox inbox;
    ls_arrival arrival = ls_netchan_receive(&session->netchan, channel, message, &inbox);
    bool good = arrival == LS_ARRIVAL_NOTHING ||
                (arrival <= LS_ARRIVAL_OVERTAKEN &&
                 take(session, channel, inbox.message, arrival == LS_ARRIVAL_MESSAGE, now_us));
    ls_buffer_free(&inbox.whole);
    if (!good)
        lose_connection(session, "the server sent a malformed message", now_us);

    if (session->stage == LS_CLIENT_STAGE_QUEUED)
        session->deadline_us = now_us + QUEUE_SILENCE_LIMIT_US;
    else if (session->stage == LS_CLIENT_STAGE_LOADING || session->stage == LS_CLIENT_STAGE_RUNNING)
        session->deadline_us = now_us + SILENCE_LIMIT_US;
    else
        return;
    session->give_up_us = 0;
    session->status.message[0] = '\0';
}

static void try_again(ls_client_session *session, uint64_t now_us)
{
    if (session->tries == 0)
        session->give_up_us = now_us + FIRST_GIVE_UP_US;
    if (now_us >= session->give_up_us) {
        ls_client_session_fail(session, "%s: %s",
                               session->welcomed ? "lost the match" : "could not get in",
                               session->status.message);
        return;
    }
    session->stage = LS_CLIENT_STAGE_CONNECTING;
    session->deadline_us = now_us + (++session->tries % 4 == 0 ? 3u : 1u) * CONNECT_LIMIT_US;
    session->host.connect(session->host.transport.context);
}

void ls_client_session_update(ls_client_session *session, uint32_t buttons, uint64_t now_us)
{
    if (session->stage <= LS_CLIENT_STAGE_RUNNING && now_us >= session->deadline_us) {
        /* Time for which the engine did not call is not time spent trying. */
        if (session->give_up_us != 0)
            session->give_up_us += now_us - session->deadline_us;
        if (session->stage == LS_CLIENT_STAGE_RESTING)
            try_again(session, now_us);
        else
            lose_connection(session, "the server does not answer", now_us);
    }
    if (session->stage == LS_CLIENT_STAGE_QUEUED &&
        now_us >= session->sent_us + QUEUE_HEARTBEAT_US) {
        ls_netchan_send(&session->netchan, LS_LINK_FRAMES, ls_bytes_of_text(""));
        session->sent_us = now_us;
    }

    ls_clock_update(&session->clock);
    if (session->stage == LS_CLIENT_STAGE_RUNNING || session->stage == LS_CLIENT_STAGE_PLAYING_OUT)
        ls_playout_run(session, now_us);
    if (session->stage == LS_CLIENT_STAGE_PLAYING_OUT && session->playout.queue.size == 0) {
        session->stage = LS_CLIENT_STAGE_ENDED;
        session->status.checksum = ls_match_checksum(session->match);
    }
    if (session->stage == LS_CLIENT_STAGE_LOADING || session->stage == LS_CLIENT_STAGE_RUNNING)
        ls_inputs_update(session, buttons, now_us);
    ls_predict_update(session, buttons, now_us);
}

uint64_t ls_client_session_due_us(const ls_client_session *session)
{
    switch (session->stage) {
    case LS_CLIENT_STAGE_QUEUED:
        return LS_MIN(session->deadline_us, session->sent_us + QUEUE_HEARTBEAT_US);
    case LS_CLIENT_STAGE_LOADING:
        return LS_MIN(session->deadline_us, ls_inputs_due_us(session));
    case LS_CLIENT_STAGE_RUNNING: {
        uint64_t due_us = LS_MIN(ls_inputs_due_us(session), ls_playout_due_us(session));
        return LS_MIN(session->deadline_us, due_us);
    }
    case LS_CLIENT_STAGE_PLAYING_OUT:
        return session->playout.queue.size > 0 ? ls_playout_due_us(session) : 0;
    case LS_CLIENT_STAGE_ENDED:
    case LS_CLIENT_STAGE_FAILED:
        return UINT64_MAX;
    default:
        return session->deadline_us;
    }
}

ls_client_state ls_client_session_state(const ls_client_session *session)
{
    switch (session->stage) {
    case LS_CLIENT_STAGE_QUEUED:
        return LS_CLIENT_QUEUED;
    case LS_CLIENT_STAGE_LOADING:
        return session->match ? LS_CLIENT_RECONNECTING : LS_CLIENT_LOADING;
    case LS_CLIENT_STAGE_RUNNING:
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
    status.round_trip_ms = (uint32_t)LS_CLAMP(session->clock.round_trip_us / 1000, 0, UINT16_MAX);
    status.loss_per_mille = (uint32_t)session->clock.down_loss.ppm / 1000;
    memcpy(status.room, welcome->room, sizeof status.room);
    return status;
}

ls_match *ls_client_session_match(const ls_client_session *session)
{
    return session->match;
}

bool ls_client_session_command(ls_client_session *session, ls_bytes command, uint64_t now_us)
{
    if (session->stage != LS_CLIENT_STAGE_RUNNING || !ls_client_session_has_seat(session) ||
        command.size == 0 || command.size > LS_MAX_EVENT_BYTES ||
        session->commands_out == LS_COMMAND_BURST ||
        !ls_rate_take(&session->commands, now_us, LS_COMMANDS_PER_SECOND, LS_COMMAND_BURST))
        return false;
    session->commands_out++;
    uint8_t message[1 + LS_MAX_EVENT_BYTES] = {LS_MESSAGE_COMMAND};
    memcpy(message + 1, command.data, command.size);
    ls_netchan_send(&session->netchan, LS_LINK_CONTROL, (ls_bytes){message, 1 + command.size});
    return true;
}
