/* A client's link as release 0.1.0 has it: protocol 1, and a new connection after any silence. It
 * fails the test if it is sent what that release could not read. */
#include <sodium.h>
#include <string.h>

#include "base/memory.h"
#include "link/enet_wire.h"
#include "link/protocol1/protocol1.h"
#include "support/test.h"
#include "testbed/internal.h"

enum { CONNECT_EVERY_US = 250000, HANDSHAKE_LIMIT_US = 4000000, SILENCE_LIMIT_US = 1200000 };

typedef enum stage { CLOSED, CONNECTING, GREETING, OPEN } stage;

struct bed_old_link {
    bed_client *client;
    ls_socket *socket;
    ls_reliable *reliable;
    const ls_transport_events *events;
    uint64_t now_us, deadline_us;
    stage stage;
    ls_credentials credentials;
    uint32_t connect_id;
    ls_enet_target target;
    ls_protocol1_greeting greeting;
    ls_protocol1_cipher cipher;
};

static void send_datagram(bed_old_link *link, ls_buffer *datagram)
{
    link->socket->send(link->socket, NULL, ls_buffer_bytes(datagram));
    ls_buffer_free(datagram);
}

static void transmit(void *context, uint32_t connection, ls_bytes datagram)
{
    (void)connection;
    bed_old_link *link = context;
    ls_buffer out = {0};
    ls_enet_retarget(&out, datagram, link->target);
    send_datagram(link, &out);
}

static void disconnect(void *context, uint32_t connection)
{
    bed_old_link *link = context;
    if (link->stage >= GREETING) {
        ls_buffer out = {0};
        ls_protocol1_write_disconnect(&out, link->target);
        send_datagram(link, &out);
        link->reliable->close(link->reliable, connection);
    }
    link->stage = CLOSED;
}

static void lose(bed_old_link *link)
{
    link->reliable->close(link->reliable, LS_SERVER_CONNECTION);
    link->stage = CLOSED;
    link->events->disconnected(link->events->context, LS_SERVER_CONNECTION, NULL, link->now_us);
}

static void start(void *context, const ls_credentials *credentials)
{
    bed_old_link *link = context;
    disconnect(link, LS_SERVER_CONNECTION);
    bed_change_address(link->client); /* a new socket */
    link->credentials = *credentials;
    link->connect_id = randombytes_random();
    link->stage = CONNECTING;
    link->deadline_us = 0;
}

static void send_message(void *context, uint32_t connection, uint32_t channel, ls_bytes message)
{
    bed_old_link *link = context;
    ls_buffer sealed = {0}, out = {0};
    ls_protocol1_seal(&link->cipher, channel, message, &sealed);
    if (channel == LS_CHANNEL_FRAMES) {
        ls_protocol1_write_frame(&out, link->target, 0, ls_buffer_bytes(&sealed));
        send_datagram(link, &out);
    } else {
        link->reliable->send(link->reliable, connection, channel, ls_buffer_bytes(&sealed));
    }
    ls_buffer_free(&sealed);
}

static uint32_t unacknowledged(void *context, uint32_t connection)
{
    const ls_reliable *reliable = ((bed_old_link *)context)->reliable;
    return reliable->unacknowledged(reliable, connection);
}

static void greet(bed_old_link *link, const ENetProtocolVerifyConnect *acceptance)
{
    link->target =
        ls_enet_target_of(ntohs(acceptance->outgoingPeerID), acceptance->outgoingSessionID);
    link->stage = GREETING;
    link->deadline_us = link->now_us + HANDSHAKE_LIMIT_US;
    ck_assert(link->reliable->open(link->reliable, LS_SERVER_CONNECTION, LS_MAX_DATAGRAM));
    ls_buffer out = {0};
    link->greeting = ls_protocol1_greet(&link->credentials.identity, &out);
    link->reliable->send(link->reliable, LS_SERVER_CONNECTION, LS_CHANNEL_CONTROL,
                         ls_buffer_bytes(&out));
    ls_buffer_free(&out);
}

static void take_greeting(bed_old_link *link, ls_bytes message)
{
    ls_protocol1_greeting server;
    ck_assert(ls_protocol1_read_greeting(message, &server));
    ck_assert(ls_protocol1_start_cipher(&link->cipher, LS_END_CLIENT, &link->credentials.identity,
                                        &link->greeting, &server));
    link->stage = OPEN;
    ls_remote remote = {0};
    memcpy(remote.key, server.public_key, LS_KEY_BYTES);
    link->events->connected(link->events->context, LS_SERVER_CONNECTION, &remote, link->now_us);
}

static void expect_no_members(const ls_message *message)
{
    ls_reader in = ls_reader_of(message->bytes);
    ls_welcome welcome;
    if (message->channel == LS_CHANNEL_CONTROL && ls_read_u8(&in) == LS_MESSAGE_WELCOME &&
        ls_welcome_read(&in, &welcome))
        ck_assert_uint_eq(welcome.grace_ms, 0);
}

static void take_sealed(bed_old_link *link, uint32_t channel, ls_bytes sealed)
{
    uint8_t storage[LS_MAX_DATAGRAM];
    ls_buffer plain = ls_buffer_over(storage, sizeof storage);
    ls_message message = {channel};
    ls_opened opened = ls_protocol1_open(&link->cipher, sealed, &plain, &message);
    if (opened == LS_OPENED) {
        expect_no_members(&message);
        link->deadline_us = link->now_us + SILENCE_LIMIT_US;
        link->events->message(link->events->context, LS_SERVER_CONNECTION, &message, link->now_us);
    }
    if (opened == LS_OPENED_FORGED)
        ck_abort_msg("a client of protocol 1 could not open a message");
}

static void deliver(bed_old_link *link)
{
    link->reliable->run(link->reliable, link->now_us);
    for (ls_delivery next; link->reliable->next(link->reliable, &next);) {
        if (link->stage == GREETING)
            take_greeting(link, next.message);
        else
            take_sealed(link, next.channel, next.message);
    }
}

static void take(void *context, const ls_udp_path *path, ls_bytes datagram)
{
    (void)path;
    bed_old_link *link = context;
    ls_reader in = ls_reader_of(datagram);
    ls_enet_read_header(&in);
    ls_enet_command first;
    if (!ls_enet_read_command(&in, &first))
        ck_abort_msg("a client of protocol 1 was sent what is not ENet's");
    if (first.kind == ENET_PROTOCOL_COMMAND_VERIFY_CONNECT) {
        if (link->stage == CONNECTING && first.fields.verifyConnect.connectID == link->connect_id)
            greet(link, &first.fields.verifyConnect);
    } else if (link->stage < GREETING) {
        return;
    } else if (first.kind == ENET_PROTOCOL_COMMAND_DISCONNECT) {
        lose(link);
    } else if (first.kind != ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED) {
        ck_assert(link->reliable->take(link->reliable, LS_SERVER_CONNECTION, datagram));
        deliver(link);
    } else if (link->stage == OPEN) {
        take_sealed(link, LS_CHANNEL_FRAMES, first.payload);
    }
}

void bed_old_link_receive(bed_old_link *link, uint64_t now_us, const ls_transport_events *events)
{
    link->now_us = now_us;
    link->events = events;
    link->socket->receive(link->socket, now_us, UINT32_MAX, take, link);
    deliver(link);
    if (link->stage == CLOSED || now_us < link->deadline_us)
        return;
    if (link->stage != CONNECTING) {
        lose(link);
        return;
    }
    ls_buffer out = {0};
    ls_protocol1_write_connect(&out, link->connect_id, 0);
    send_datagram(link, &out);
    link->deadline_us = now_us + CONNECT_EVERY_US;
}

uint64_t bed_old_link_due_us(const bed_old_link *link)
{
    return link->stage == CLOSED ? UINT64_MAX : LS_MIN(link->deadline_us, link->reliable->due_us);
}

ls_transport bed_old_link_transport(bed_old_link *link)
{
    return (ls_transport){start, send_message, unacknowledged, disconnect, link};
}

bed_old_link *bed_old_link_open(bed_client *client, ls_socket *socket, ls_reliable *reliable)
{
    bed_old_link *link = ls_alloc(1, sizeof *link);
    *link = (bed_old_link){client, socket, reliable};
    reliable->transmit = transmit;
    reliable->context = link;
    return link;
}

void bed_old_link_close(bed_old_link *link)
{
    if (!link)
        return;
    disconnect(link, LS_SERVER_CONNECTION);
    link->reliable->destroy(link->reliable);
    link->socket->close(link->socket);
    free(link);
}
