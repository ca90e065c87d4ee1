/* A server's link facing stock ENet as release 0.1.0 used it, and datagrams that no link sends. */
#include "base/random.h"
#include "ends.h"
#include "link/enet_wire.h"
#include "link/internal.h"

typedef struct stock {
    ENetHost *host;
    ENetPeer *peer;
    bool greeted, gone;
    ls_identity identity;
    ls_protocol1_greeting own;
    ls_protocol1_cipher cipher;
    uint32_t messages[LS_CHANNELS];
} stock;

static size_t longest_datagram;

static int measure(ENetHost *host, ENetEvent *event)
{
    (void)event;
    longest_datagram = LS_MAX(longest_datagram, host->receivedDataLength);
    return 0;
}

static void send_as_is(stock *client, uint32_t channel, ls_buffer *message)
{
    uint32_t flags = channel ? ENET_PACKET_FLAG_RELIABLE : ENET_PACKET_FLAG_UNSEQUENCED;
    enet_peer_send(client->peer, channel, enet_packet_create(message->data, message->size, flags));
    ls_buffer_free(message);
}

static void send_sealed(stock *client, uint32_t channel, const char *text)
{
    ls_buffer sealed = {0};
    ls_protocol1_seal(&client->cipher, channel, ls_bytes_of_text(text), &sealed);
    send_as_is(client, channel, &sealed);
}

static void take_message(stock *client, uint32_t channel, ls_bytes bytes)
{
    if (client->greeted) {
        ls_buffer plain = {0};
        ls_opened opened =
            ls_protocol1_open(&client->cipher, bytes, &plain, &(ls_message){channel});
        client->messages[channel] += opened == LS_OPENED;
        ls_buffer_free(&plain);
        return;
    }
    ls_protocol1_greeting server;
    ck_assert(ls_protocol1_read_greeting(bytes, &server));
    ck_assert(ls_protocol1_start_cipher(&client->cipher, LS_END_CLIENT, &client->identity,
                                        &client->own, &server));
    client->greeted = true;
    send_sealed(client, LS_CHANNEL_CONTROL, "join");
}

static void run_with(stock *client)
{
    for (int turn = 0; turn < 6; turn++) {
        for (ENetEvent event; enet_host_service(client->host, &event, 0) > 0;) {
            ls_buffer greeting = {0};
            client->gone |= event.type == ENET_EVENT_TYPE_DISCONNECT;
            if (event.type == ENET_EVENT_TYPE_CONNECT) {
                client->own = ls_protocol1_greet(&client->identity, &greeting);
                send_as_is(client, LS_CHANNEL_CONTROL, &greeting);
            } else if (event.type == ENET_EVENT_TYPE_RECEIVE) {
                take_message(client, event.channelID,
                             (ls_bytes){event.packet->data, event.packet->dataLength});
            }
            enet_packet_destroy(event.packet);
        }
        run_for(5);
    }
}

static stock start_stock(const end *server, uint32_t mtu)
{
    ENetAddress local = {htonl(INADDR_LOOPBACK)};
    ENetAddress remote = {local.host, ls_link_bound_address(server->link).port};
    stock client = {enet_host_create(&local, 1, 0, 0, 0), .identity = ls_identity_random()};
    client.host->intercept = measure;
    client.host->mtu = client.host->peers[0].mtu = mtu;
    enet_time_set(now_us / 1000);
    client.peer = enet_host_connect(client.host, &remote, LS_CHANNELS, 0);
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

TEST_EACH(stock_enet_is_understood_and_understands, 2)
{
    end *server = start_server_at(address_of(_i ? "[::]" : "127.0.0.1"), 64);
    for (int i = 0; i < 33; i++)
        connect_client(server);
    stock client = start_stock(server, 4096);
    ck_assert_mem_eq(server->remote.key, client.identity.public_key, LS_KEY_BYTES);
    ck_assert_uint_eq(server->remote.features, 0);
    server->messages[LS_CHANNEL_CONTROL] = 0;
    for (uint32_t round = 1; round <= 3; round++) {
        /* Frames go alone, and then share a datagram. */
        for (uint32_t channel = 0; channel < round; channel++) {
            send_sealed(&client, channel, "up");
            for (int i = 0; i < 100; i++)
                send_text(server, 33, channel, "several of these would share a datagram");
        }
        run_with(&client);
    }
    for (uint32_t channel = 0; channel < LS_CHANNELS; channel++) {
        ck_assert_uint_eq(server->messages[channel], 3 - channel);
        ck_assert_uint_eq(client.messages[channel], 100 * (3 - channel));
    }
    ck_assert_uint_gt(longest_datagram, 1100);
    ck_assert_uint_le(longest_datagram, LS_MAX_DATAGRAM);
    enet_host_destroy(client.host);
}

TEST_EACH(either_end_hears_the_others_last_message_and_goodbye, 2)
{
    end *server = start_server(8);
    stock client = start_stock(server, 1400);
    if (_i) {
        send_sealed(&client, LS_CHANNEL_CONTROL, ", bye");
        enet_host_flush(client.host);
        enet_peer_disconnect_now(client.peer, 0);
    } else {
        send_text(server, 0, LS_CHANNEL_CONTROL, "bye");
        server->transport.disconnect(server->link, 0);
    }
    for (int i = 0; i < 3; i++)
        run_with(&client);
    if (_i)
        ck_assert(server->disconnects == 1 && server->messages[LS_CHANNEL_CONTROL] == 2);
    else
        ck_assert(client.gone && client.messages[LS_CHANNEL_CONTROL] == 1);
    enet_host_destroy(client.host);
}

TEST(a_client_whose_mtu_would_make_fragments_is_refused)
{
    end *server = start_server(8);
    stock client = start_stock(server, 576);
    ck_assert_uint_eq(server->connects, 0);
    ck_assert_uint_eq(totals(server).datagrams_refused, 1);
    enet_host_destroy(client.host);
}

static const struct {
    size_t size;
    uint8_t bytes[5000];
} unwanted[] = {
    {1, {0}},
    {5000, {0x49}},                                           /* beyond ENet's own buffer */
    {9, {0x49, 0, 0, 0, 0, 1, 0, 2}},                         /* a frame cut short */
    {7, {0x86, 0, 0, 1, 0, 1}},                               /* reliable on the frames' channel */
    {7, {0x86, 3, 0, 1, 0, 1}},                               /* no such channel */
    {6, {0x86, 1, 0, 2, 0, 0}},                               /* empty */
    {25, {0x88, 1, 0, 1, 0, 1, 0, 1, 0, 16, 0, 0, [19] = 2}}, /* one of a million fragments */
    {25, {0x0c, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 2, [19] = 2}},  /* an unreliable fragment */
    {48, {0x82}},                                             /* a second CONNECT */
    {4, {0x0f}},
};

TEST_EACH(an_unwanted_datagram_is_counted_and_holds_up_no_other, LS_COUNT(unwanted))
{
    end *server = start_server(8);
    stock client = start_stock(server, 1400);
    forge(&client, unwanted[_i].bytes, unwanted[_i].size);
    send_sealed(&client, LS_CHANNEL_FRAMES, "!");
    run_with(&client);
    ck_assert_uint_eq(totals(server).datagrams_refused, 1);
    ck_assert_str_eq(ls_buffer_text(&server->received[LS_CHANNEL_FRAMES]), "!");
    enet_host_destroy(client.host);
}

TEST(a_goodbye_counts_only_from_its_own_address_and_session)
{
    end *server = start_server(8);
    stock owner = start_stock(server, 1400), other = start_stock(server, 1400);
    const uint8_t goodbye[8] = {0x44, 0xff};
    forge(&(stock){other.host, owner.peer}, goodbye, sizeof goodbye);
    owner.peer->outgoingSessionID ^= 1;
    forge(&owner, goodbye, sizeof goodbye);
    receive(server);
    ck_assert(server->disconnects == 0 && totals(server).datagrams_refused == 2);
    enet_host_destroy(owner.host);
    enet_host_destroy(other.host);
}

TEST(one_clients_noise_costs_another_nothing)
{
    end *server = start_server(64);
    end *honest = connect_client(server);
    ls_random random = ls_random_seeded(1);
    for (uint32_t round = 1; round <= 50; round++) {
        stock noisy = start_stock(server, 1400);
        for (int i = 0; i < 100; i++) {
            uint8_t noise[48];
            for (size_t at = 0; at < sizeof noise; at++)
                noise[at] = ls_random_below(&random, at ? 3 : 256);
            forge(&noisy, noise, 4 * (1 + ls_random_below(&random, 4)));
        }
        send_text(server, 0, LS_CHANNEL_CONTROL, "still here");
        run_for(20);
        ck_assert_uint_eq(honest->messages[LS_CHANNEL_CONTROL], round);
        enet_host_destroy(noisy.host);
    }
}

/* The greeting and the join were messages 1 and 2. */
TEST(what_waits_for_a_lost_message_is_bounded_and_the_lost_one_still_gets_in)
{
    end *server = start_server(8);
    stock client = start_stock(server, 1400);
    for (uint8_t number = 250; number >= 3; number--) {
        ls_buffer command = {0};
        client.cipher.channels[LS_CHANNEL_CONTROL].sent = number - 2;
        ls_write(&command, (uint8_t[]){0x86, LS_CHANNEL_CONTROL, 0, number, 0, 19}, 6);
        ls_protocol1_seal(&client.cipher, LS_CHANNEL_CONTROL, ls_bytes_of_text("!"), &command);
        forge(&client, command.data, command.size);
        ls_buffer_free(&command);
        receive(server);
    }
    ck_assert_uint_eq(server->messages[LS_CHANNEL_CONTROL], 1 + 64);
    enet_host_destroy(client.host);
}

TEST(bulk_is_refused_from_one_who_has_not_shaken_hands)
{
    end *server = start_server(8);
    ENetAddress local = {htonl(INADDR_LOOPBACK)};
    ENetAddress remote = {local.host, ls_link_bound_address(server->link).port};
    stock client = {enet_host_create(&local, 1, 0, 0, 0)};
    client.peer = enet_host_connect(client.host, &remote, LS_CHANNELS, 0);
    for (ENetEvent event; enet_host_service(client.host, &event, 1) == 0;)
        receive(server);
    forge(&client, (uint8_t[]){0x86, LS_CHANNEL_BULK, 0, 2, 0, 1, '!'}, 7);
    receive(server);
    ck_assert_uint_eq(totals(server).datagrams_refused, 1);
    enet_host_destroy(client.host);
}

static void knock(const end *server, ls_socket *from, uint32_t connect_id)
{
    ls_buffer request = {0};
    ls_protocol1_write_connect(&request, connect_id, 0);
    send_raw(from, ls_link_bound_address(server->link), ls_buffer_bytes(&request));
    ls_buffer_free(&request);
}

TEST(half_open_handshakes_take_half_the_places_at_most_and_not_for_long)
{
    end *server = start_server(80);
    ls_socket *flooder = open_raw();
    for (uint32_t i = 0; i < 100; i++)
        knock(server, flooder, i / 2);
    run_for(4900);
    ck_assert_uint_eq(totals(server).handshakes_refused, 2 * (50 - 40));
    ck_assert_uint_eq(totals(server).handshakes_expired, 0);
    ck_assert_uint_le(totals(server).bytes_out, totals(server).bytes_in);
    run_for(200);
    ck_assert_uint_eq(totals(server).handshakes_expired, 40);
    ck_assert_uint_eq(server->connects + server->disconnects, 0);
}

TEST(half_open_handshakes_keep_out_no_client_of_protocol_2)
{
    end *server = start_server(4);
    ls_socket *flooder = open_raw();
    for (uint32_t i = 0; i < 4; i++) {
        for (uint32_t id = 0; id < 100; id++)
            knock(server, flooder, 100 * i + id);
        connect_client(server);
    }
    ck_assert_uint_eq(server->connects, 4);
}

TEST(a_client_says_when_the_server_speaks_only_protocol_1)
{
    ENetHost *old = enet_host_create(&(ENetAddress){htonl(INADDR_LOOPBACK)}, 8, 3, 0, 0);
    ls_address address = {ls_ipv4(127, 0, 0, 1), old->address.port};
    end *client = start_client_to((ls_addresses){{address}, 1}, NULL);
    for (int turn = 0; turn < 300; turn++) {
        enet_host_service(old, NULL, 0);
        run_for(10);
    }
    ck_assert_contains(client->refusal.text, "the server is too old");
    enet_host_destroy(old);
}

TEST(a_new_server_does_not_answer_that_question)
{
    end *server = start_server(8);
    end *client = start_client(server, NULL);
    ls_link_totals before = totals(server);
    ls_protocol1_ask(client->link, &client->link->connections->path, (uint8_t[4]){0});
    ls_link_flush(client->link, now_us);
    receive(server);
    ck_assert_uint_eq(totals(server).datagrams_in, before.datagrams_in + 2);
    ck_assert_uint_eq(totals(server).datagrams_out, before.datagrams_out + 1);
}
