/* The server's side of protocol 1. It has no cookie, so anyone can begin a handshake from a forged
 * address. Its limits are all its own, and such a flood keeps out no client of protocol 2. */
#include <sodium.h>

#include "base/memory.h"
#include "base/rate.h"
#include "link/enet_wire.h"
#include "link/internal.h"
#include "wire/messages.h"

enum {
    HANDSHAKES_PER_SOURCE = 32,
    CONNECTS_PER_SECOND = 2000,
    CONNECT_BURST = 256,
    EXCHANGES_PER_SECOND = 4000,
    EXCHANGE_BURST = 128,
};

struct ls_protocol1_listener {
    ls_identity identity;
    ls_rate connects, exchanges;
};

ls_protocol1_listener *ls_protocol1_listen(const ls_identity *identity)
{
    ls_protocol1_listener *listener = ls_alloc(1, sizeof *listener);
    listener->identity = *identity;
    return listener;
}

void ls_protocol1_stop(ls_protocol1_listener *listener)
{
    if (listener)
        sodium_memzero(listener, sizeof *listener);
    free(listener);
}

/* The connection for this request, new or not; NULL past a limit. */
static ls_link_connection *admit(ls_link *link, const ls_udp_path *path,
                                 const ENetProtocolConnect *request)
{
    if (!ls_rate_take(&link->listener1->connects, link->now_us, CONNECTS_PER_SECOND, CONNECT_BURST))
        return NULL;
    uint64_t source = ls_address_source(path->remote);
    uint32_t handshakes = 0, from_there = 0;
    for (ls_link_connection *at = link->connections; at < link->connections + link->used; at++) {
        if (at->protocol != &ls_protocol1)
            continue;
        if (at->v1.connect_id == request->connectID &&
            ls_address_equal(&at->path.remote, &path->remote))
            return at;
        if (at->state == LS_LINK_HANDSHAKE) {
            handshakes++;
            from_there += source != 0 && ls_address_source(at->path.remote) == source;
        }
    }
    if (handshakes >= LS_MAX(link->capacity / 2, HANDSHAKES_PER_SOURCE) ||
        from_there >= HANDSHAKES_PER_SOURCE)
        return NULL;

    ls_link_connection *connection = ls_link_begin(link, &ls_protocol1, path);
    if (connection) {
        uint32_t session = randombytes_random();
        connection->v1 = (ls_protocol1_connection){
            .inward = ls_enet_target_of(ls_link_number_of(link, connection), session),
            .outward = ls_enet_target_of(ENET_NET_TO_HOST_16(request->outgoingPeerID), session),
            .connect_id = request->connectID,
        };
    }
    return connection;
}

static bool take_connect(ls_link *link, const ls_udp_path *path, ls_reader *in)
{
    ls_enet_command command;
    const ENetProtocolConnect *request = &command.fields.connect;
    if (!ls_enet_read_command(in, &command) || command.kind != ENET_PROTOCOL_COMMAND_CONNECT ||
        ENET_NET_TO_HOST_32(request->mtu) < LS_MAX_DATAGRAM ||
        ENET_NET_TO_HOST_32(request->channelCount) < LS_CHANNELS)
        return false;
    if (ENET_NET_TO_HOST_32(request->data) == LS_PROTOCOL1_QUESTION)
        return true;
    const ls_link_connection *connection = admit(link, path, request);
    if (!connection) {
        link->totals.handshakes_refused++;
        return true;
    }
    uint8_t storage[LS_MAX_DATAGRAM];
    ls_buffer out = ls_buffer_over(storage, sizeof storage);
    ls_enet_write_acceptance(&out, request, connection->v1.inward, LS_MAX_DATAGRAM);
    ls_link_send_datagram(link, path, ls_buffer_bytes(&out));
    return true;
}

static void take_frame(ls_link *link, ls_link_connection *from, ls_bytes sealed)
{
    uint8_t storage[LS_MAX_DATAGRAM];
    ls_buffer plain = ls_buffer_over(storage, sizeof storage);
    ls_message message = {LS_CHANNEL_FRAMES};
    ls_opened opened = ls_protocol1_open(&from->v1.cipher, sealed, &plain, &message);
    link->totals.datagrams_tampered += opened == LS_OPENED_FORGED;
    if (opened == LS_OPENED)
        ls_link_give(link, from, &message);
}

static bool take_reliable(ls_link *link, ls_link_connection *from, ls_bytes datagram)
{
    /* After the greeting, any datagram may bring the message that costs a key exchange. */
    if (from->v1.greeted && !from->v1.sealed &&
        !ls_rate_take(&link->listener1->exchanges, link->now_us, EXCHANGES_PER_SECOND,
                      EXCHANGE_BURST)) {
        link->totals.handshakes_refused++;
        return true;
    }
    if (!from->reliable_is_open && !ls_link_open_reliable(link, from, LS_MAX_DATAGRAM))
        return true;
    return link->reliable->take(link->reliable, ls_link_number_of(link, from), datagram);
}

/* No client sends any before it is asked, and ENet would keep a long backlog of it for anyone. */
static bool is_early_bulk(const ls_link_connection *from, const ls_enet_command *command)
{
    return from->state == LS_LINK_HANDSHAKE && command->fields.header.channelID == LS_CHANNEL_BULK;
}

bool ls_protocol1_take(ls_link *link, const ls_udp_path *path, ls_bytes datagram)
{
    ls_reader in = ls_reader_of(datagram);
    ls_enet_header header = ls_enet_read_header(&in);
    uint32_t number = ls_enet_peer_of(header.target);
    if (number == ENET_PROTOCOL_MAXIMUM_PEER_ID)
        return take_connect(link, path, &in);
    ls_link_connection *from = number < link->used ? &link->connections[number] : NULL;
    if (!from || from->protocol != &ls_protocol1 || from->v1.inward != header.target ||
        !ls_address_equal(&from->path.remote, &path->remote))
        return false;

    /* Frames and the goodbye are the link's own business, and ENet gets the rest. */
    uint8_t storage[LS_MAX_DATAGRAM];
    ls_buffer rest = ls_buffer_over(storage, sizeof storage);
    bool goodbye = false;
    for (ls_enet_command command; ls_enet_read_command(&in, &command);) {
        if (command.kind == ENET_PROTOCOL_COMMAND_DISCONNECT) {
            goodbye = true;
        } else if (is_early_bulk(from, &command)) {
            return false;
        } else if (command.kind != ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED) {
            if (rest.size == 0)
                ls_enet_write_header(&rest, header);
            ls_write(&rest, command.whole.data, command.whole.size);
        } else if (from->v1.sealed) {
            take_frame(link, from, command.payload);
        }
    }
    if (in.failed || (rest.size > 0 && !take_reliable(link, from, ls_buffer_bytes(&rest))))
        return false;
    if (goodbye)
        ls_link_hear_goodbye(link, from);
    return true;
}

static bool take_greeting(ls_link *link, ls_link_connection *from, ls_bytes message)
{
    ls_protocol1_connection *state = &from->v1;
    if (!ls_protocol1_read_greeting(message, &state->greetings.client))
        return false;
    uint8_t storage[LS_MAX_MESSAGE];
    ls_buffer out = ls_buffer_over(storage, sizeof storage);
    state->greetings.server = ls_protocol1_greet(&link->listener1->identity, &out);
    state->greeted = true;
    ls_link_send_reliably(link, from, LS_CHANNEL_CONTROL, ls_buffer_bytes(&out));
    return true;
}

static bool take_sealed(ls_link *link, ls_link_connection *from, uint32_t channel, ls_bytes sealed)
{
    ls_protocol1_connection *state = &from->v1;
    bool first = !state->sealed;
    ls_protocol1_greeting client;
    if (first) {
        ls_protocol1_greeting server = state->greetings.server;
        client = state->greetings.client;
        if (!ls_protocol1_start_cipher(&state->cipher, LS_END_SERVER, &link->listener1->identity,
                                       &client, &server))
            return false;
        state->sealed = true;
    }
    uint8_t storage[LS_MAX_DATAGRAM];
    ls_buffer plain = ls_buffer_over(storage, sizeof storage);
    ls_message message = {channel};
    if (ls_protocol1_open(&state->cipher, sealed, &plain, &message) != LS_OPENED ||
        message.overtaken || plain.size == 0)
        return false;
    if (first)
        ls_link_establish(link, from, client.public_key, 0);
    ls_link_give(link, from, &message);
    return true;
}

/* ENet has acknowledged the message, so a bad one cannot be passed over as a bad frame is. */
static void deliver(ls_link *link, ls_link_connection *from, uint32_t channel, ls_bytes message)
{
    if (from->v1.greeted ? take_sealed(link, from, channel, message)
                         : take_greeting(link, from, message))
        return;
    link->totals.datagrams_tampered++;
    ls_link_lose(link, from, NULL);
}

/* Its readers take no members, so the messages that have some are written again without. */
static ls_bytes without_members(ls_bytes message, ls_buffer *out)
{
    ls_reader in = ls_reader_of(message);
    ls_welcome welcome;
    if (ls_read_u8(&in) != LS_MESSAGE_WELCOME || !ls_welcome_read(&in, &welcome))
        return message;
    welcome.grace_ms = welcome.commands = 0;
    ls_welcome_write(out, &welcome);
    return ls_buffer_bytes(out);
}

static void send_message(ls_link *link, ls_link_connection *to, uint32_t channel, ls_bytes message)
{
    uint8_t storage[2][LS_MAX_DATAGRAM];
    ls_buffer sealed = ls_buffer_over(storage[0], sizeof storage[0]);
    ls_buffer other = ls_buffer_over(storage[1], sizeof storage[1]);
    if (channel == LS_CHANNEL_CONTROL)
        message = without_members(message, &other);
    ls_protocol1_seal(&to->v1.cipher, channel, message, &sealed);
    if (channel != LS_CHANNEL_FRAMES) {
        ls_link_send_reliably(link, to, channel, ls_buffer_bytes(&sealed));
        return;
    }
    ls_protocol1_write_frame(&other, to->v1.outward, ++to->v1.group, ls_buffer_bytes(&sealed));
    ls_link_send_datagram(link, &to->path, ls_buffer_bytes(&other));
}

static void transmit(ls_link *link, ls_link_connection *to, ls_bytes datagram)
{
    uint8_t storage[LS_MAX_DATAGRAM];
    ls_buffer out = ls_buffer_over(storage, sizeof storage);
    ls_enet_retarget(&out, datagram, to->v1.outward);
    ls_link_send_datagram(link, &to->path, ls_buffer_bytes(&out));
}

static void close_connection(ls_link *link, ls_link_connection *connection, bool farewell)
{
    if (!farewell)
        return;
    uint8_t storage[LS_MAX_DATAGRAM];
    ls_buffer out = ls_buffer_over(storage, sizeof storage);
    ls_protocol1_write_disconnect(&out, connection->v1.outward);
    ls_link_send_datagram(link, &connection->path, ls_buffer_bytes(&out));
}

const ls_protocol ls_protocol1 = {send_message, transmit, deliver, close_connection};
