/* The datagrams of protocol 1 that go round ENet, written as it would write them. */
#include "link/enet_wire.h"
#include "link/internal.h"

void ls_protocol1_write_connect(ls_buffer *out, uint32_t connect_id, uint32_t data)
{
    ENetProtocolConnect request = {
        .header = {ENET_PROTOCOL_COMMAND_CONNECT | ENET_PROTOCOL_COMMAND_FLAG_ACKNOWLEDGE, 0xff,
                   ENET_HOST_TO_NET_16(1)},
        .incomingSessionID = 0xff,
        .outgoingSessionID = 0xff,
        .mtu = ENET_HOST_TO_NET_32(LS_MAX_DATAGRAM),
        .windowSize = ENET_HOST_TO_NET_32(ENET_PROTOCOL_MAXIMUM_WINDOW_SIZE),
        .channelCount = ENET_HOST_TO_NET_32(LS_CHANNELS),
        .connectID = connect_id,
        .data = ENET_HOST_TO_NET_32(data),
    };
    ls_enet_write_header(out, (ls_enet_header){ENET_PROTOCOL_MAXIMUM_PEER_ID, true});
    ls_write(out, &request, sizeof request);
}

void ls_protocol1_write_frame(ls_buffer *out, uint16_t target, uint16_t group, ls_bytes sealed)
{
    ENetProtocolSendUnsequenced command = {
        .header = {ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED | ENET_PROTOCOL_COMMAND_FLAG_UNSEQUENCED,
                   LS_CHANNEL_FRAMES},
        .unsequencedGroup = ENET_HOST_TO_NET_16(group),
        .dataLength = ENET_HOST_TO_NET_16((uint16_t)sealed.size),
    };
    ls_enet_write_header(out, (ls_enet_header){target});
    ls_write(out, &command, sizeof command);
    ls_write(out, sealed.data, sealed.size);
}

void ls_protocol1_write_disconnect(ls_buffer *out, uint16_t target)
{
    ENetProtocolDisconnect command = {
        {ENET_PROTOCOL_COMMAND_DISCONNECT | ENET_PROTOCOL_COMMAND_FLAG_UNSEQUENCED, 0xff}};
    ls_enet_write_header(out, (ls_enet_header){target});
    ls_write(out, &command, sizeof command);
}

void ls_protocol1_ask(ls_link *link, const ls_udp_path *path, const uint8_t *nonce)
{
    uint8_t storage[LS_SAFE_DATAGRAM];
    ls_buffer out = ls_buffer_over(storage, sizeof storage);
    ls_protocol1_write_connect(&out, ls_load_u32(nonce), LS_PROTOCOL1_QUESTION);
    ls_link_send_datagram(link, path, ls_buffer_bytes(&out));
}

bool ls_protocol1_answers(ls_bytes datagram, const uint8_t *nonce)
{
    ls_reader in = ls_reader_of(datagram);
    ls_enet_read_header(&in);
    ls_enet_command command;
    return ls_enet_read_command(&in, &command) &&
           command.kind == ENET_PROTOCOL_COMMAND_VERIFY_CONNECT &&
           command.fields.verifyConnect.connectID == ls_load_u32(nonce);
}
