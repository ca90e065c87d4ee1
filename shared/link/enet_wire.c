#include "link/enet_wire.h"

#include "wire/transport.h"

static const uint8_t sizes[ENET_PROTOCOL_COMMAND_MASK + 1] = {
    [ENET_PROTOCOL_COMMAND_ACKNOWLEDGE] = sizeof(ENetProtocolAcknowledge),
    [ENET_PROTOCOL_COMMAND_CONNECT] = sizeof(ENetProtocolConnect),
    [ENET_PROTOCOL_COMMAND_VERIFY_CONNECT] = sizeof(ENetProtocolVerifyConnect),
    [ENET_PROTOCOL_COMMAND_DISCONNECT] = sizeof(ENetProtocolDisconnect),
    [ENET_PROTOCOL_COMMAND_PING] = sizeof(ENetProtocolPing),
    [ENET_PROTOCOL_COMMAND_SEND_RELIABLE] = sizeof(ENetProtocolSendReliable),
    [ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED] = sizeof(ENetProtocolSendUnsequenced),
    [ENET_PROTOCOL_COMMAND_BANDWIDTH_LIMIT] = sizeof(ENetProtocolBandwidthLimit),
    [ENET_PROTOCOL_COMMAND_THROTTLE_CONFIGURE] = sizeof(ENetProtocolThrottleConfigure),
};

static uint16_t read_big_u16(ls_reader *in)
{
    uint16_t value;
    ls_read(in, &value, sizeof value);
    return ENET_NET_TO_HOST_16(value);
}

static void write_big_u16(ls_buffer *out, uint16_t value)
{
    ls_write(out, &(uint16_t){ENET_HOST_TO_NET_16(value)}, sizeof value);
}

ls_enet_header ls_enet_read_header(ls_reader *in)
{
    uint16_t bits = read_big_u16(in);
    ls_enet_header header = {(ls_enet_target)(bits & ~ENET_PROTOCOL_HEADER_FLAG_MASK),
                             bits & ENET_PROTOCOL_HEADER_FLAG_SENT_TIME};
    if (header.timed)
        header.time = read_big_u16(in);
    if (bits & ENET_PROTOCOL_HEADER_FLAG_COMPRESSED)
        ls_reader_fail(in);
    return header;
}

void ls_enet_write_header(ls_buffer *out, ls_enet_header header)
{
    write_big_u16(out, header.target | (header.timed ? ENET_PROTOCOL_HEADER_FLAG_SENT_TIME : 0));
    if (header.timed)
        write_big_u16(out, header.time);
}

void ls_enet_retarget(ls_buffer *out, ls_bytes datagram, ls_enet_target target)
{
    ls_reader in = ls_reader_of(datagram);
    ls_enet_header header = ls_enet_read_header(&in);
    header.target = target;
    ls_enet_write_header(out, header);
    ls_write(out, in.at, in.left);
}

bool ls_enet_read_command(ls_reader *in, ls_enet_command *command)
{
    if (in->left == 0)
        return false;
    const uint8_t *start = in->at;
    command->kind = (ENetProtocolCommand)(*start & ENET_PROTOCOL_COMMAND_MASK);
    if (sizes[command->kind] == 0)
        ls_reader_fail(in);
    ls_read(in, &command->fields, sizes[command->kind]);
    uint16_t size = 0;
    if (command->kind == ENET_PROTOCOL_COMMAND_SEND_RELIABLE)
        size = command->fields.sendReliable.dataLength;
    else if (command->kind == ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED)
        size = command->fields.sendUnsequenced.dataLength;
    command->payload = ls_read_bytes(in, ENET_NET_TO_HOST_16(size));
    command->whole = (ls_bytes){start, sizes[command->kind] + command->payload.size};
    return !in->failed;
}

void ls_enet_write_acceptance(ls_buffer *out, const ENetProtocolConnect *request,
                              ls_enet_target target, uint32_t mtu)
{
    uint8_t session = (uint8_t)(target >> ENET_PROTOCOL_HEADER_SESSION_SHIFT);
    /* It asks for no acknowledgement: if it is lost, the request comes again. */
    ENetProtocolVerifyConnect acceptance = {
        .header = {ENET_PROTOCOL_COMMAND_VERIFY_CONNECT, 0xff},
        .outgoingPeerID = ENET_HOST_TO_NET_16((uint16_t)ls_enet_peer_of(target)),
        .incomingSessionID = session,
        .outgoingSessionID = session,
        .mtu = ENET_HOST_TO_NET_32(mtu),
        .windowSize = ENET_HOST_TO_NET_32(ENET_PROTOCOL_MAXIMUM_WINDOW_SIZE),
        .channelCount = ENET_HOST_TO_NET_32(LS_CHANNELS),
        .packetThrottleInterval = request->packetThrottleInterval,
        .packetThrottleAcceleration = request->packetThrottleAcceleration,
        .packetThrottleDeceleration = request->packetThrottleDeceleration,
        .connectID = request->connectID,
    };
    uint32_t asker = ENET_NET_TO_HOST_16(request->outgoingPeerID);
    ls_enet_write_header(out, (ls_enet_header){ls_enet_target_of(asker, session)});
    ls_write(out, &acceptance, sizeof acceptance);
}
