/* Every datagram passes here first. ENet trusts its peers with its memory: it allocates for any
 * fragment, for any message however far ahead, and a slot for any handshake. So it is shown only
 * what a link would send.
 *
 *     | flags:2 session:2 peer:12 | time:16, if flagged | command | payload | command | ...
 */
#include <string.h>

#include "base/memory.h"
#include "link/private.h"

enum {
    HANDSHAKES_PER_ADDRESS = 16,
    /* What may wait for a lost reliable message. Any more is sent again. A client lets more wait,
     * since it has one peer, and is the one that downloads. */
    WAITING_MESSAGES = 512,
    SERVER_WAITING_BYTES = 128 * 1024,
    CLIENT_WAITING_BYTES = 1024 * 1024,
};

static bool same_address(ENetAddress a, ENetAddress b)
{
    return a.host == b.host && a.port == b.port;
}

static ls_datagram_kind refuse(uint64_t *counter)
{
    ++*counter;
    return LS_DATAGRAM_REFUSED;
}

static bool is_frame(const ls_datagram *datagram)
{
    const ls_frame_header *header = (const void *)datagram->data;
    return datagram->size > sizeof *header &&
           datagram->size <= sizeof *header + LS_LINK_MAX_MESSAGE &&
           header->command.header.command ==
               (ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED | ENET_PROTOCOL_COMMAND_FLAG_UNSEQUENCED) &&
           header->command.header.channelID == LS_LINK_FRAMES &&
           ENET_NET_TO_HOST_16(header->command.dataLength) == datagram->size - sizeof *header;
}

static bool read_payload(ls_reader *in, uint16_t big_endian_size)
{
    size_t size = ENET_NET_TO_HOST_16(big_endian_size);
    ls_read_bytes(in, size);
    return size >= 1 && size <= LS_LINK_MAX_MESSAGE;
}

static bool within_window(const ls_link *link, const ENetPeer *peer,
                          ENetProtocolCommandHeader header)
{
    uint16_t ahead = (uint16_t)(ENET_NET_TO_HOST_16(header.reliableSequenceNumber) -
                                peer->channels[header.channelID].incomingReliableSequenceNumber);
    bool repeat = ahead > INT16_MAX; /* which needs its acknowledgement again */
    bool awaited = ahead <= ENET_PROTOCOL_MAXIMUM_PACKET_COMMANDS;
    size_t room = link->listening ? SERVER_WAITING_BYTES : CLIENT_WAITING_BYTES;
    return repeat || awaited || (ahead <= WAITING_MESSAGES && peer->totalWaitingData < room);
}

/* ENet would drop frames that are far from the last it saw; but it does not see them all, and one
 * forged number would silence the rest. Repeats are the caller's to find. */
static void expect_group(ENetPeer *peer, uint16_t group)
{
    peer->incomingUnsequencedGroup = (uint16_t)(group - group % ENET_PEER_UNSEQUENCED_WINDOW_SIZE);
    memset(peer->unsequencedWindow, 0, sizeof peer->unsequencedWindow);
}

/* False for a command that no link sends. `wanted` is cleared for one that is only too early. */
static bool read_command(const ls_link *link, ENetPeer *peer, ls_reader *in, bool *wanted)
{
    uint8_t kind = in->at[0] & ENET_PROTOCOL_COMMAND_MASK;
    if (kind == ENET_PROTOCOL_COMMAND_NONE || kind >= ENET_PROTOCOL_COMMAND_COUNT)
        return false;
    ENetProtocol command = {0};
    ls_read(in, &command, enet_protocol_command_size(kind));
    switch (kind) {
    case ENET_PROTOCOL_COMMAND_SEND_RELIABLE:
        if (command.header.channelID == LS_LINK_FRAMES ||
            command.header.channelID >= peer->channelCount)
            return false;
        *wanted = within_window(link, peer, command.header);
        return read_payload(in, command.sendReliable.dataLength);
    case ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED:
        expect_group(peer, ENET_NET_TO_HOST_16(command.sendUnsequenced.unsequencedGroup));
        return read_payload(in, command.sendUnsequenced.dataLength) &&
               command.header.channelID == LS_LINK_FRAMES;
    case ENET_PROTOCOL_COMMAND_ACKNOWLEDGE:
    case ENET_PROTOCOL_COMMAND_VERIFY_CONNECT:
    case ENET_PROTOCOL_COMMAND_DISCONNECT:
    case ENET_PROTOCOL_COMMAND_PING:
    case ENET_PROTOCOL_COMMAND_BANDWIDTH_LIMIT:
    case ENET_PROTOCOL_COMMAND_THROTTLE_CONFIGURE:
        return true;
    default:
        return false;
    }
}

/* Cuts out the messages that cannot wait. To refuse their whole datagram could refuse the message
 * that is awaited, every time that they are resent together. */
static bool screen_commands(const ls_link *link, ENetPeer *peer, ls_datagram *datagram,
                            size_t start)
{
    ls_reader in = ls_reader_of((ls_bytes){datagram->data + start, datagram->size - start});
    datagram->size = start;
    while (in.left > 0) {
        const uint8_t *command = in.at;
        bool wanted = true;
        if (!read_command(link, peer, &in, &wanted) || in.failed)
            return false;
        size_t size = wanted ? (size_t)(in.at - command) : 0;
        memmove(datagram->data + datagram->size, command, size);
        datagram->size += size;
    }
    return datagram->size > start;
}

static ls_datagram_kind admit(ls_link *link, ENetAddress from, ENetProtocolConnect *request,
                              uint32_t *peer)
{
    if (request->header.command !=
            (ENET_PROTOCOL_COMMAND_CONNECT | ENET_PROTOCOL_COMMAND_FLAG_ACKNOWLEDGE) ||
        ENET_NET_TO_HOST_32(request->mtu) < LS_LINK_MAX_DATAGRAM ||
        ENET_NET_TO_HOST_32(request->channelCount) < LS_LINK_CHANNELS ||
        ENET_NET_TO_HOST_32(request->channelCount) > ENET_PROTOCOL_MAXIMUM_CHANNEL_COUNT)
        return refuse(&link->totals.datagrams_refused);
    if (link->handshakes >= LS_MAX(link->capacity / 2, HANDSHAKES_PER_ADDRESS))
        return refuse(&link->totals.handshakes_refused);

    uint32_t from_there = 0;
    for (uint32_t i = 0; i < link->capacity; i++) {
        const ls_slot *slot = &link->slots[i];
        if (slot->state == LS_SLOT_FREE || slot->address.host != from.host)
            continue;
        if (slot->address.port == from.port && link->peers[i].connectID == request->connectID)
            return LS_DATAGRAM_REFUSED; /* a repeat, and ENet repeats its answer by itself */
        from_there += slot->state == LS_SLOT_HANDSHAKE;
    }
    if (from_there >= HANDSHAKES_PER_ADDRESS && !ls_address_is_loopback(ls_address_from_enet(from)))
        return refuse(&link->totals.handshakes_refused);

    /* The same slot that ENet will choose. */
    for (*peer = 0; link->peers[*peer].state != ENET_PEER_STATE_DISCONNECTED;)
        if (++*peer == link->capacity)
            return refuse(&link->totals.handshakes_refused);
    request->mtu = ENET_HOST_TO_NET_32(LS_LINK_MAX_DATAGRAM);
    link->slots[*peer].address = from;
    ls_host_set_state(link, *peer, LS_SLOT_HANDSHAKE);
    return LS_DATAGRAM_ENET;
}

ls_datagram_kind ls_link_screen(ls_link *link, ls_datagram *datagram, uint32_t *peer)
{
    uint64_t *refused = &link->totals.datagrams_refused;
    if (datagram->size < sizeof(ENetProtocolHeader) || datagram->size > LS_LINK_MAX_DATAGRAM)
        return refuse(refused);
    uint32_t header = (uint32_t)datagram->data[0] << 8 | datagram->data[1];
    uint32_t session =
        (header & ENET_PROTOCOL_HEADER_SESSION_MASK) >> ENET_PROTOCOL_HEADER_SESSION_SHIFT;
    size_t start = header & ENET_PROTOCOL_HEADER_FLAG_SENT_TIME ? 4 : 2;
    *peer = header & ENET_PROTOCOL_MAXIMUM_PEER_ID;
    if (header & ENET_PROTOCOL_HEADER_FLAG_COMPRESSED)
        return refuse(refused);

    if (*peer == ENET_PROTOCOL_MAXIMUM_PEER_ID && link->listening && datagram->address.port != 0 &&
        datagram->size == start + sizeof(ENetProtocolConnect))
        return admit(link, datagram->address, (void *)(datagram->data + start), peer);

    if (*peer >= link->capacity)
        return refuse(refused);
    const ls_slot *slot = &link->slots[*peer];
    if (slot->state == LS_SLOT_FREE || !same_address(slot->address, datagram->address))
        return refuse(refused);
    if (slot->state == LS_SLOT_OPEN && session != slot->session)
        return refuse(refused);
    if (link->driver && slot->state == LS_SLOT_OPEN && start == 2 && is_frame(datagram))
        return LS_DATAGRAM_FRAME;

    return screen_commands(link, &link->peers[*peer], datagram, start) ? LS_DATAGRAM_ENET
                                                                       : refuse(refused);
}
