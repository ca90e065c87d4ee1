/* A link facing stock ENet, and datagrams that no link would send. */
#include "base/random.h"
#include "ends.h"
#include "link/private.h"

typedef struct stock {
    ENetHost *host;
    ENetPeer *peer;
    uint32_t messages[LS_LINK_CHANNELS];
} stock;

static size_t longest_datagram;

static int measure(ENetHost *host, ENetEvent *event)
{
    (void)event;
    longest_datagram = LS_MAX(longest_datagram, host->receivedDataLength);
    return 0;
}

static void run_with(stock *client)
{
    for (int turn = 0; turn < 4; turn++) {
        enet_time_set(now_ms);
        ENetEvent event;
        while (enet_host_service(client->host, &event, 0) > 0) {
            if (event.type == ENET_EVENT_TYPE_RECEIVE)
                client->messages[event.channelID]++;
            enet_packet_destroy(event.packet);
        }
        run_for(5);
    }
}

static stock start_stock(const end *server, uint32_t mtu)
{
    ENetAddress local = ls_address_to_enet((ls_address){LS_ADDRESS_LOOPBACK, 0});
    ENetAddress remote = ls_address_to_enet(ls_link_bound_address(server->link));
    stock client = {.host = enet_host_create(&local, 1, 0, 0, 0)};
    client.host->intercept = measure;
    client.host->peers[0].mtu = mtu;
    client.peer = enet_host_connect(client.host, &remote, LS_LINK_CHANNELS, 0);
    run_with(&client);
    return client;
}

/* Sends `body` after the header that the client's datagrams have. */
static void forge(const stock *client, const void *body, size_t size)
{
    uint16_t header = htons(client->peer->outgoingPeerID | client->peer->outgoingSessionID << 12);
    ENetBuffer parts[] = {{&header, sizeof header}, {(void *)body, size}};
    ck_assert_int_gt(enet_socket_send(client->host->socket, &client->peer->address, parts, 2), 0);
}

TEST_BOTH_WAYS(stock_enet_is_understood_and_understands)
{
    end *server = start_server(_i, 8);
    connect_client(server);
    stock client = start_stock(server, 4096);
    for (uint32_t round = 1; round <= 3; round++) {
        /* Frames go alone, and then share a datagram, far from where ENet last saw them. */
        client.peer->outgoingUnsequencedGroup += 40000;
        for (uint32_t channel = 0; channel < round; channel++) {
            uint32_t flags = channel ? ENET_PACKET_FLAG_RELIABLE : ENET_PACKET_FLAG_UNSEQUENCED;
            enet_peer_send(client.peer, channel, enet_packet_create("up", 2, flags));
            for (int i = 0; i < 100; i++)
                send_text(server, 1, channel, "several of these would share a datagram");
        }
        run_with(&client);
    }
    for (uint32_t channel = 0; channel < LS_LINK_CHANNELS; channel++) {
        ck_assert_uint_eq(server->messages[channel], 3 - channel);
        ck_assert_uint_eq(client.messages[channel], 100 * (3 - channel));
    }
    ck_assert_uint_gt(longest_datagram, 1100);
    ck_assert_uint_le(longest_datagram, LS_LINK_MAX_DATAGRAM);
    enet_host_destroy(client.host);
}
END_TEST

TEST_BOTH_WAYS(a_client_whose_mtu_would_make_fragments_is_refused)
{
    end *server = start_server(_i, 8);
    stock client = start_stock(server, 576);
    ck_assert_uint_eq(server->connects, 0);
    ck_assert_uint_eq(ls_link_totals_of(server->link).datagrams_refused, 1);
    enet_host_destroy(client.host);
}
END_TEST

static const struct {
    size_t size;
    uint8_t bytes[5000];
} unwanted[] = {
    {1, {0}},
    {5000, {0x49}},                                           /* beyond ENet's own buffer */
    {8 + 1180, {0x49, 0, 0, 0, 0, 1, 1180 >> 8, 1180 & 255}}, /* too long a frame */
    {9, {0x49, 0, 0, 0, 0, 1, 0, 2}},                         /* a frame cut short */
    {9, {0x49, 1, 0, 0, 0, 1, 0, 1}},                         /* unreliable on a reliable channel */
    {7, {0x86, 0, 0, 1, 0, 1}},                               /* and the reverse */
    {7, {0x86, 3, 0, 1, 0, 1}},                               /* no such channel */
    {7, {0x86, 1, 3, 0, 0, 1}},                               /* too far ahead */
    {6, {0x86, 1, 0, 2, 0, 0}},                               /* empty, and so never counted */
    {25, {0x88, 1, 0, 1, 0, 1, 0, 1, 0, 16, 0, 0, [19] = 2}}, /* one of a million fragments */
    {25, {0x0c, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 2, [19] = 2}},  /* an unreliable fragment */
    {4, {0x0f}},
};

TEST_EACH(an_unwanted_datagram_is_counted_and_holds_up_no_other, 2 * LS_COUNT(unwanted))
{
    end *server = start_server(_i % 2, 8);
    stock client = start_stock(server, 1400);
    forge(&client, unwanted[_i / 2].bytes, unwanted[_i / 2].size);
    forge(&client, (uint8_t[]){0x49, 0, 0, 0, 0, 1, 0, 1, '!'}, 9);
    receive(server);
    ck_assert_uint_eq(ls_link_totals_of(server->link).datagrams_refused, 1);
    ck_assert_str_eq(ls_buffer_text(&server->received[LS_LINK_FRAMES]), "!");
    enet_host_destroy(client.host);
}
END_TEST

TEST_BOTH_WAYS(a_frame_counts_only_from_its_peers_address_and_session)
{
    end *server = start_server(_i, 8);
    stock owner = start_stock(server, 1400), other = start_stock(server, 1400);
    const uint8_t frame[] = {0x49, 0, 0, 0, 0, 1, 0, 1, '!'};
    forge(&(stock){other.host, owner.peer}, frame, sizeof frame);
    owner.peer->outgoingSessionID ^= 1;
    forge(&owner, frame, sizeof frame);
    receive(server);
    ck_assert_uint_eq(server->messages[LS_LINK_FRAMES], 0);
    ck_assert_uint_eq(ls_link_totals_of(server->link).datagrams_refused, 2);
    enet_host_destroy(owner.host);
    enet_host_destroy(other.host);
}
END_TEST

TEST_BOTH_WAYS(one_peers_noise_costs_another_nothing)
{
    end *server = start_server(_i, 8);
    end *honest = connect_client(server);
    ls_random random = ls_random_seeded(_i);
    for (uint32_t round = 1; round <= 50; round++) {
        stock noisy = start_stock(server, 1400);
        for (int i = 0; i < 100; i++) {
            uint8_t noise[48];
            for (size_t at = 0; at < sizeof noise; at++)
                noise[at] = ls_random_below(&random, at ? 3 : 256);
            size_t size = enet_protocol_command_size(LS_MIN(noise[0] & 15, 12));
            forge(&noisy, noise, LS_MIN(size + ls_random_below(&random, 3), sizeof noise));
        }
        send_text(server, 0, LS_LINK_CONTROL, "still here");
        run_for(20);
        ck_assert_uint_eq(honest->messages[LS_LINK_CONTROL], round);
        ls_link_drop(server->link, 1);
        enet_host_destroy(noisy.host);
    }
}
END_TEST

TEST_BOTH_WAYS(half_open_handshakes_take_half_the_slots_at_most_and_not_for_long)
{
    end *server = start_server(_i, 64);
    for (int i = 0; i < 50; i++)
        freeze(start_client(server, NULL));
    run_for(2900);
    ck_assert_uint_eq(ls_link_totals_of(server->link).handshakes_refused, 50 - 32);
    ck_assert_uint_eq(ls_link_totals_of(server->link).handshakes_expired, 0);
    run_for(150);
    ck_assert_uint_eq(ls_link_totals_of(server->link).handshakes_expired, 32);
    ck_assert_uint_eq(server->connects + server->disconnects, 0);
    connect_client(server);
}
END_TEST

/* Loopback is exempt, so this asks the screen itself, with no socket and no answer. */
static bool admits(ls_link *link, uint32_t host, uint16_t port)
{
    struct __attribute__((packed)) {
        uint16_t header;
        ENetProtocolConnect connect;
    } request = {htons(0xfff), {{0x82, 0xff}, .mtu = htonl(1400), .channelCount = htonl(3)}};
    ls_datagram datagram = {{htonl(host), port}, (uint8_t *)&request, sizeof request};
    uint32_t peer;
    if (ls_link_screen(link, &datagram, &peer) == LS_DATAGRAM_REFUSED)
        return false;
    link->peers[peer].state = ENET_PEER_STATE_ZOMBIE;
    return true;
}

TEST(one_address_gets_16_handshakes_and_a_repeat_takes_none)
{
    ls_link *link = start_server(false, 200)->link;
    ck_assert(admits(link, 0xc0000201, 1));
    ck_assert(!admits(link, 0xc0000201, 1));
    for (uint16_t port = 2; port <= 20; port++)
        ck_assert_int_eq(admits(link, 0xc0000201, port), port <= 16);
    ck_assert(admits(link, 0xc0000202, 1));
    ck_assert(!admits(link, 0xc0000203, 0));
}
END_TEST

TEST_BOTH_WAYS(a_failed_send_is_counted_and_skips_no_other_peer)
{
    end *server = start_server(_i, 8);
    connect_client(server);
    end *second = connect_client(server);
    server->link->slots[0].address.port = server->link->peers[0].address.port = 0;
    for (uint32_t channel = 0; channel < 2; channel++)
        for (uint32_t peer = 0; peer < 2; peer++)
            send_text(server, peer, channel, "hello");
    ls_link_flush(server->link, now_ms);
    receive(second);
    ck_assert_uint_eq(second->messages[LS_LINK_FRAMES] + second->messages[LS_LINK_CONTROL], 2);
    ck_assert_uint_ge(ls_link_totals_of(server->link).send_errors, 1);
}
END_TEST

TEST_BOTH_WAYS(what_waits_for_a_lost_message_is_bounded_and_the_lost_one_still_gets_in)
{
    end *server = start_server(_i, 8);
    stock client = start_stock(server, 1400);
    uint8_t message[6 + 1024] = {0x86, LS_LINK_BULK, 0, 0, 1024 >> 8, 0};
    for (uint32_t number = 2; number < 250; number++) {
        message[3] = number;
        forge(&client, message, sizeof message);
        receive(server);
    }
    ck_assert_uint_eq(server->link->peers[0].totalWaitingData, 128 * 1024);
    message[3] = 1;
    forge(&client, message, sizeof message);
    receive(server);
    ck_assert_uint_eq(server->messages[LS_LINK_BULK], 129);
    enet_host_destroy(client.host);
}
END_TEST
