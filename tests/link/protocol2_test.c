/* Getting in and staying in, as seen from between the two ends. */
#include "ends.h"
#include "link/internal.h"

static ls_address at(const end *which)
{
    return ls_link_bound_address(which->link);
}

/* Stands between a client and its server. Either of its two back sockets may be the client's. */
typedef struct proxy {
    end *server, *client;
    ls_socket *front, *back, *other;
    size_t mtu;
} proxy;

static void pass_up(void *context, const ls_udp_path *path, ls_bytes datagram)
{
    (void)path;
    proxy *between = context;
    if (datagram.size <= between->mtu)
        send_raw(between->back, at(between->server), datagram);
}

static void pass_down(void *context, const ls_udp_path *path, ls_bytes datagram)
{
    (void)path;
    proxy *between = context;
    if (datagram.size <= between->mtu)
        send_raw(between->front, at(between->client), datagram);
}

static void relay_for(proxy *between, uint32_t duration_ms)
{
    for (uint32_t ms = 0; ms < duration_ms; ms += 5) {
        between->front->receive(between->front, now_us, 1000, pass_up, between);
        between->back->receive(between->back, now_us, 1000, pass_down, between);
        run_for(5);
    }
}

static proxy start_proxy(void)
{
    proxy between = {start_server(8), NULL, open_raw(), open_raw(), open_raw(), LS_MAX_DATAGRAM};
    between.client = start_client_to((ls_addresses){{between.front->address}, 1}, NULL);
    return between;
}

static proxy connect_through_proxy(void)
{
    proxy between = start_proxy();
    relay_for(&between, 100);
    ck_assert_uint_eq(between.server->connects, 1);
    return between;
}

/* What the client sends for `text`, which the server does not get. */
static ls_buffer intercept(proxy *between, const char *text)
{
    send_text(between->client, LS_SERVER_CONNECTION, LS_CHANNEL_FRAMES, text);
    receive(between->client);
    ls_bytes datagram = read_raw(between->front);
    ls_buffer copy = {0};
    ls_write(&copy, datagram.data, datagram.size);
    return copy;
}

TEST(hellos_that_echo_no_cookie_cost_no_state_and_are_sent_less_than_they_send)
{
    end *server = start_server(2);
    ls_socket *flooder = open_raw();
    uint8_t hello[1 + LS_COOKIE_BYTES + LS_KEY_BYTES] = {LS_PACKET_HELLO};
    end *player = NULL;
    for (uint32_t i = 0; i < 20000; i++) {
        ls_store_u32(hello + 1 + i % 4 * 4, i);
        send_raw(flooder, at(server), (ls_bytes){hello, sizeof hello});
        if (i == 19000) {
            ck_assert_uint_eq(server->link->used, 0);
            ck_assert_uint_lt(2 * totals(server).bytes_out, totals(server).bytes_in);
            player = start_client(server, NULL);
        }
        if (i % 100 == 0)
            run_for(5);
    }
    ck_assert(player->connects == 1 && server->connects == 1);
}

TEST_EACH(a_cookie_is_good_only_from_its_address_and_for_a_while, 3)
{
    proxy between = start_proxy();
    relay_for(&between, 10);
    ls_bytes hello = read_raw(between.front);
    now_us += _i == 2 ? 20000000 : 0;
    send_raw(_i == 1 ? between.other : between.back, at(between.server), hello);
    receive(between.server);
    ls_bytes reply = read_raw(_i == 1 ? between.other : between.back);
    ck_assert_uint_eq(reply.data[0], _i == 0 ? LS_PACKET_ANSWER : LS_PACKET_COOKIE);
    ck_assert_uint_eq(between.server->link->used, _i == 0);
}

TEST(a_greeting_that_was_changed_on_its_way_makes_no_session)
{
    proxy between = start_proxy();
    relay_for(&between, 10);
    ls_bytes hello = read_raw(between.front);
    ((uint8_t *)hello.data)[hello.size - 1] = 0; /* no features */
    send_raw(between.back, at(between.server), hello);
    relay_for(&between, 50);
    ck_assert_uint_eq(between.client->connects, 0);
    ck_assert_uint_eq(totals(between.client).datagrams_refused, 1);
}

TEST(a_client_tells_a_wrong_server_nothing_of_itself)
{
    end *server = start_server(8);
    end *client = start_client(server, NULL);
    client->transport.connect(client->link, &(ls_credentials){client->identity, true, {1}});
    run_for(100);
    ck_assert_contains(client->refusal.text, "wrong server");
    ck_assert_uint_eq(server->connects + client->connects, 0);
}

TEST(every_bit_of_a_packet_is_checked_and_a_replay_is_useless)
{
    proxy between = connect_through_proxy();
    ls_buffer packet = intercept(&between, "input");
    for (size_t bit = 0; bit < 8 * packet.size; bit++) {
        packet.data[bit / 8] ^= 1 << bit % 8;
        send_raw(between.back, at(between.server), ls_buffer_bytes(&packet));
        packet.data[bit / 8] ^= 1 << bit % 8;
        relay_for(&between, 10);
    }
    ck_assert_uint_eq(between.server->messages[LS_CHANNEL_FRAMES], 0);
    for (int i = 0; i < 3; i++)
        send_raw(between.back, at(between.server), ls_buffer_bytes(&packet));
    relay_for(&between, 10);
    ck_assert_uint_eq(between.server->messages[LS_CHANNEL_FRAMES], 1);
    ck_assert_uint_eq(between.server->disconnects + between.client->disconnects, 0);
    ls_buffer_free(&packet);
}

TEST(a_session_follows_its_client_only_to_an_address_that_answers)
{
    proxy between = connect_through_proxy();
    ls_buffer packet = intercept(&between, "input");
    send_raw(between.other, at(between.server), ls_buffer_bytes(&packet));
    ls_buffer_free(&packet);
    receive(between.server);
    ck_assert_uint_eq(between.server->messages[LS_CHANNEL_FRAMES], 1);
    ck_assert_uint_gt(read_raw(between.other).size, 0);
    send_text(between.server, 0, LS_CHANNEL_FRAMES, "old");
    relay_for(&between, 100);
    ck_assert_uint_eq(read_raw(between.other).size, 0);

    between.back = between.other;
    send_text(between.client, LS_SERVER_CONNECTION, LS_CHANNEL_FRAMES, "input");
    relay_for(&between, 30);
    send_text(between.server, 0, LS_CHANNEL_FRAMES, " new");
    send_text(between.server, 0, LS_CHANNEL_CONTROL, "new");
    relay_for(&between, 30);
    ck_assert_str_eq(ls_buffer_text(&between.client->received[LS_CHANNEL_FRAMES]), "old new");
    ck_assert_uint_eq(between.client->messages[LS_CHANNEL_CONTROL], 1);
    ck_assert_uint_eq(between.server->connects, 1);
}

TEST(datagrams_shrink_when_the_path_does)
{
    proxy between = connect_through_proxy();
    uint8_t message[LS_MAX_MESSAGE];
    for (uint32_t round = 0; round < 200; round++) {
        if (round == 20)
            between.mtu = LS_SAFE_DATAGRAM;
        ls_buffer *frames = &between.client->received[LS_CHANNEL_FRAMES];
        ls_buffer_clear(frames);
        ls_bytes sent = {memset(message, (int)round, sizeof message), sizeof message - 3 * round};
        send_bytes(between.server, 0, LS_CHANNEL_FRAMES, sent);
        send_bytes(between.client, LS_SERVER_CONNECTION, LS_CHANNEL_BULK, sent);
        relay_for(&between, 50);
        if (round < 20 || round >= 110)
            ck_assert(ls_bytes_equal(ls_buffer_bytes(frames), sent));
    }
    ck_assert_uint_eq(between.server->messages[LS_CHANNEL_BULK], 200);
}

TEST(a_restarted_server_says_at_once_that_the_session_is_gone_and_no_one_else_can)
{
    proxy between = connect_through_proxy();
    uint8_t forged[1 + LS_RESET_TOKEN_BYTES] = {LS_PACKET_RESET};
    send_raw(between.front, at(between.client), (ls_bytes){forged, sizeof forged});
    freeze(between.server);
    relay_for(&between, 50);
    ck_assert_uint_eq(between.client->disconnects, 0);

    between.server = start_server(8);
    send_text(between.client, LS_SERVER_CONNECTION, LS_CHANNEL_FRAMES, "");
    relay_for(&between, 20);
    ck_assert_uint_eq(between.client->disconnects, 1);
    ck_assert_uint_lt(totals(between.server).bytes_out, totals(between.server).bytes_in);
}

TEST(handshakes_that_are_never_finished_give_way_and_expire)
{
    end *server = start_server(2);
    for (int i = 0; i < 2; i++) {
        end *idler = start_client(server, NULL);
        receive(server);
        receive(idler);
        freeze(idler);
    }
    run_for(1100);
    connect_client(server);
    ck_assert_uint_eq(totals(server).handshakes_expired, 1);
    run_for(4000);
    ck_assert_uint_eq(totals(server).handshakes_expired, 2);
}
