#include <sodium.h>
#include <string.h>

#include "base/memory.h"
#include "lobby/internal.h"

enum {
    MAX_HANDSHAKES = 1024,
    MAX_HANDSHAKES_PER_SOURCE = 32,
    HANDSHAKE_LIMIT_MS = 5000,
    QUEUE_SILENCE_MS = 5000,

    /* Opening a first message costs a key exchange and a signature check, over 0.1 ms together.
     * Taking a few at a time keeps any number of them from delaying a frame. */
    KNOCKS_AT_A_TIME = 8,
    KNOCK_INTERVAL_US = 2000,

    /* Datagrams and control messages. Bulk is only taken when it was asked for. */
    MESSAGES_PER_SECOND = 250,
    MESSAGE_BURST = 1000,
};

static bool is_shaking_hands(const ls_visitor *visitor)
{
    return ls_line_is_open(&visitor->member.line) && visitor->stage < LS_STAGE_QUEUED;
}

void ls_visitor_set_stage(ls_lobby *lobby, ls_visitor *visitor, ls_stage stage)
{
    if (is_shaking_hands(visitor) && stage >= LS_STAGE_QUEUED)
        lobby->handshakes--;
    if (ls_visitor_is(visitor, LS_STAGE_QUEUED))
        ls_queue_remove(lobby->queue, visitor->member.line.peer);
    visitor->stage = stage;
    ls_buffer_free(&visitor->knock);
}

void ls_visitor_refuse(ls_lobby *lobby, ls_visitor *visitor, ls_reason reason, const char *text)
{
    ls_visitor_set_stage(lobby, visitor, LS_STAGE_IN_ROOM);
    ls_member_dismiss(&visitor->member, &lobby->venue, reason, text);
}

void ls_lobby_disconnected(ls_lobby *lobby, uint32_t peer)
{
    ls_visitor *visitor = &lobby->visitors[peer];
    ls_visitor_set_stage(lobby, visitor, LS_STAGE_IN_ROOM);
    ls_member_lose(&visitor->member);
}

static uint32_t handshakes_from(const ls_lobby *lobby, uint32_t source)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < lobby->settings.peers; i++)
        count += lobby->visitors[i].source == source && is_shaking_hands(&lobby->visitors[i]);
    return count;
}

void ls_lobby_connected(ls_lobby *lobby, uint32_t peer, uint32_t source)
{
    ls_visitor *visitor = &lobby->visitors[peer];
    *visitor = (ls_visitor){.stage = LS_STAGE_GREETING, .source = source};
    ls_line_open(&visitor->member.line, &lobby->host.transport, peer);
    if (++lobby->handshakes > MAX_HANDSHAKES ||
        (source != 0 && handshakes_from(lobby, source) > MAX_HANDSHAKES_PER_SOURCE))
        ls_visitor_refuse(lobby, visitor, LS_REASON_BUSY, NULL);
}

static ls_greeting own_greeting(const ls_lobby *lobby, const ls_visitor *visitor)
{
    ls_greeting greeting;
    memcpy(greeting.public_key, lobby->settings.identity.public_key, LS_KEY_BYTES);
    memcpy(greeting.nonce, visitor->own_nonce, LS_NONCE_BYTES);
    return greeting;
}

static bool greet(ls_lobby *lobby, ls_visitor *visitor, ls_bytes message)
{
    ls_reader in = ls_reader_of(message);
    uint32_t protocol;
    if (ls_read_u8(&in) != LS_MESSAGE_GREETING)
        return false;
    if (!ls_greeting_read(&in, &protocol, &visitor->greeting)) {
        if (in.failed || protocol == LS_PROTOCOL)
            return false;
        ls_error why;
        ls_error_set(&why, "the client speaks protocol %u, and the server protocol %d", protocol,
                     LS_PROTOCOL);
        ls_visitor_refuse(lobby, visitor, LS_REASON_VERSION, why.text);
        return true;
    }

    randombytes_buf(visitor->own_nonce, LS_NONCE_BYTES);
    ls_greeting greeting = own_greeting(lobby, visitor);
    uint8_t storage[LS_MAX_MESSAGE];
    ls_buffer out = ls_buffer_over(storage, sizeof storage);
    ls_greeting_write(&out, &greeting);
    ls_line_send(&visitor->member.line, LS_LINK_CONTROL, ls_buffer_bytes(&out));
    ls_visitor_set_stage(lobby, visitor, LS_STAGE_JOINING);
    return true;
}

static void knock(ls_lobby *lobby, ls_visitor *visitor, ls_bytes sealed, uint64_t now_us)
{
    ls_visitor_set_stage(lobby, visitor, LS_STAGE_KNOCKING);
    ls_write(&visitor->knock, sealed.data, sealed.size);
    lobby->knocks_due_us = LS_MIN(lobby->knocks_due_us, now_us + KNOCK_INTERVAL_US);
}

static void answer_knock(ls_lobby *lobby, ls_visitor *visitor, uint64_t now_us)
{
    ls_line *line = &visitor->member.line;
    ls_greeting greeting = own_greeting(lobby, visitor);
    line->encrypted = ls_cipher_start(&line->cipher, LS_END_SERVER, &lobby->settings.identity,
                                      &visitor->greeting, &greeting);
    ls_inbox inbox;
    if (!line->encrypted || ls_line_receive(line, LS_LINK_CONTROL, ls_buffer_bytes(&visitor->knock),
                                            &inbox) != LS_ARRIVAL_MESSAGE) {
        ls_visitor_refuse(lobby, visitor, LS_REASON_TAMPERED, NULL);
        return;
    }
    ls_reader in = ls_reader_of(inbox.message);
    ls_join join;
    if (ls_read_u8(&in) == LS_MESSAGE_JOIN && ls_join_read(&in, &join))
        ls_admit(lobby, visitor, &join, now_us);
    else
        ls_visitor_refuse(lobby, visitor, LS_REASON_MALFORMED, NULL);
}

void ls_door_answer_knocks(ls_lobby *lobby, uint64_t now_us)
{
    uint32_t answered = 0;
    for (uint32_t i = 0; i < lobby->settings.peers && answered < KNOCKS_AT_A_TIME; i++) {
        ls_visitor *visitor = &lobby->visitors[lobby->next_knock];
        lobby->next_knock = (lobby->next_knock + 1) % lobby->settings.peers;
        if (ls_visitor_is(visitor, LS_STAGE_KNOCKING)) {
            answer_knock(lobby, visitor, now_us);
            answered++;
        }
    }
    lobby->knocks_due_us = answered == KNOCKS_AT_A_TIME ? now_us + KNOCK_INTERVAL_US : UINT64_MAX;
}

/* One who waits has nothing to say but that they are still there, or are going. */
static bool hear_in_queue(ls_lobby *lobby, ls_visitor *visitor, uint32_t channel, ls_bytes message)
{
    visitor->quiet_sweeps = 0;
    if (channel == LS_LINK_FRAMES && message.size == 0) {
        ls_line_send(&visitor->member.line, channel, message);
        return true;
    }
    if (channel != LS_LINK_CONTROL || message.size != 1 || message.data[0] != LS_MESSAGE_GOODBYE)
        return false;
    ls_visitor_set_stage(lobby, visitor, LS_STAGE_IN_ROOM);
    ls_line_close(&visitor->member.line);
    return true;
}

/* False if the message is malformed, or out of turn. */
static bool hear(ls_lobby *lobby, ls_visitor *visitor, uint32_t channel, ls_bytes message,
                 uint64_t now_us)
{
    switch (visitor->stage) {
    case LS_STAGE_IN_ROOM:
        return ls_member_receive(&visitor->member, channel, message, now_us);
    case LS_STAGE_QUEUED:
        return hear_in_queue(lobby, visitor, channel, message);
    case LS_STAGE_GREETING:
        return greet(lobby, visitor, message);
    case LS_STAGE_JOINING:
        knock(lobby, visitor, message, now_us);
        return true;
    default:
        return false;
    }
}

void ls_lobby_receive(ls_lobby *lobby, uint32_t peer, uint32_t channel, ls_bytes message,
                      uint64_t now_us)
{
    ls_visitor *visitor = &lobby->visitors[peer];
    if (!ls_line_is_open(&visitor->member.line))
        return;
    if (channel != LS_LINK_BULK &&
        !ls_rate_take(&visitor->messages, now_us, MESSAGES_PER_SECOND, MESSAGE_BURST)) {
        ls_member_count_flood(&visitor->member);
        ls_visitor_refuse(lobby, visitor, LS_REASON_FLOOD, NULL);
        return;
    }

    /* An overtaken datagram says nothing that the one which overtook it did not. */
    ls_inbox inbox;
    ls_arrival arrival = ls_line_receive(&visitor->member.line, channel, message, &inbox);
    if (arrival == LS_ARRIVAL_TAMPERED)
        ls_visitor_refuse(lobby, visitor, LS_REASON_TAMPERED, NULL);
    else if (arrival == LS_ARRIVAL_MALFORMED ||
             (arrival == LS_ARRIVAL_MESSAGE &&
              !hear(lobby, visitor, channel, inbox.message, now_us)))
        ls_visitor_refuse(lobby, visitor, LS_REASON_MALFORMED, NULL);
    if (channel == LS_LINK_BULK)
        ls_buffer_free(&inbox.whole);
}

void ls_door_sweep(ls_lobby *lobby)
{
    if (lobby->handshakes == 0 && ls_queue_count(lobby->queue) == 0)
        return;
    for (uint32_t i = 0; i < lobby->settings.peers; i++) {
        ls_visitor *visitor = &lobby->visitors[i];
        if (!ls_line_is_open(&visitor->member.line) || visitor->stage == LS_STAGE_IN_ROOM)
            continue;
        uint32_t limit_ms = is_shaking_hands(visitor) ? HANDSHAKE_LIMIT_MS : QUEUE_SILENCE_MS;
        if (++visitor->quiet_sweeps * LS_SWEEP_MS > limit_ms)
            ls_visitor_refuse(lobby, visitor, LS_REASON_TIMEOUT, NULL);
    }
}
