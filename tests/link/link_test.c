/* Links talking to links, on real sockets and the ENet that is installed. */
#include <enet/enet.h>
#include <stdio.h>

#include "ends.h"

static const uint8_t zeros[LS_MAX_MESSAGE];
static const ls_bytes largest = {zeros, LS_MAX_MESSAGE};

static void expect_echoes(end *server, uint32_t connection, end *client)
{
    for (uint32_t channel = 0; channel < LS_CHANNELS; channel++) {
        ls_buffer_clear(&server->received[channel]);
        ls_buffer_clear(&client->received[channel]);
        send_text(client, LS_SERVER_CONNECTION, channel, "up");
        send_text(server, connection, channel, "down");
        run_for(20);
        ck_assert_str_eq(ls_buffer_text(&server->received[channel]), "up");
        ck_assert_str_eq(ls_buffer_text(&client->received[channel]), "down");
    }
}

TEST(each_end_learns_the_others_key_and_each_channel_carries_both_ways)
{
    end *server = start_server(8);
    connect_client(server);
    end *client = connect_client(server);
    ck_assert_uint_eq(server->last_connection, 1);
    ck_assert_mem_eq(server->remote.key, client->identity.public_key, LS_KEY_BYTES);
    ck_assert_mem_eq(client->remote.key, server->identity.public_key, LS_KEY_BYTES);
    ck_assert_uint_eq(server->remote.features & client->remote.features, LS_ALL_FEATURES);
    expect_echoes(server, 1, client);
}

/* A reply to 127.0.0.2 would leave from 127.0.0.1, if the system chose; and be ignored. */
static const char *const routes[][2] = {
    {"[::1]", "[::1]"},    {"[::]", "[::1]"},        {"[::]", "127.0.0.1"},
    {"[::]", "127.0.0.2"}, {"0.0.0.0", "127.0.0.2"}, {"0.0.0.0", "0.0.0.0"},
};

TEST_EACH(a_server_answers_in_either_family_from_the_address_that_was_asked, LS_COUNT(routes))
{
    end *server = start_server_at(address_of(routes[_i][0]), 8);
    ls_address asked = address_of(routes[_i][1]);
    asked.port = ls_link_bound_address(server->link).port;
    end *client = start_client_to((ls_addresses){{asked}, 1}, NULL);
    run_for(30);
    ck_assert_uint_eq(client->connects, 1);
    expect_echoes(server, 0, client);
}

TEST(a_client_tries_each_address_of_the_server)
{
    end *server = start_server_at(address_of("[::1]"), 8);
    ls_addresses all = {{open_raw()->address, ls_link_bound_address(server->link)}, 2};
    end *client = start_client_to(all, NULL);
    run_for(350);
    ck_assert_uint_eq(client->connects, 1);
    expect_echoes(server, 0, client);
}

TEST(the_largest_message_takes_one_datagram_once_the_path_has_shown_that_it_may)
{
    end *server = start_server(8);
    end *client = connect_client(server);
    send_bytes(server, 0, LS_CHANNEL_FRAMES, largest);
    run_for(20);
    for (uint32_t channel = 0; channel < LS_CHANNELS; channel++) {
        uint64_t before = totals(server).datagrams_out;
        send_bytes(server, 0, channel, largest);
        run_for(20);
        ck_assert_uint_eq(totals(server).datagrams_out, before + 1);
        ck_assert_uint_eq(client->received[channel].size, (channel ? 1 : 2) * LS_MAX_MESSAGE);
    }
}

TEST(a_player_costs_one_datagram_each_way_a_frame_while_others_come_and_go_on_other_hosts)
{
    enum { FRAMES = 500, BYTES_AROUND_A_MESSAGE = 27 };
    end *server = start_server(64);
    end *client = connect_client(server);
    for (int i = 1; i < 32; i++)
        connect_client(server);
    send_text(server, 0, LS_CHANNEL_CONTROL, "ENet tells its peers of the last who came");
    run_for(1100);
    send_text(server, 0, LS_CHANNEL_CONTROL, "a second later");
    send_text(client, LS_SERVER_CONNECTION, LS_CHANNEL_CONTROL, "if it runs");
    run_for(100);

    ls_link_totals before = totals(client);
    for (int frame = 0; frame < FRAMES; frame++) {
        if (frame % 40 == 0)
            stop(connect_client(server));
        send_text(client, LS_SERVER_CONNECTION, LS_CHANNEL_FRAMES, "input");
        send_text(server, 0, LS_CHANNEL_FRAMES, "frame");
        run_for(30);
    }
    ls_link_totals after = totals(client);
    ck_assert_uint_eq(client->messages[LS_CHANNEL_FRAMES], FRAMES);
    ck_assert_uint_eq(server->messages[LS_CHANNEL_FRAMES], FRAMES);
    ck_assert_uint_eq(after.bytes_in - before.bytes_in, FRAMES * (5 + BYTES_AROUND_A_MESSAGE));
    ck_assert_uint_eq(after.bytes_out - before.bytes_out, FRAMES * (5 + BYTES_AROUND_A_MESSAGE));
}

TEST(a_quiet_server_needs_no_timer_and_a_busy_one_says_when)
{
    end *server = start_server(8);
    connect_client(server);
    run_for(30);
    ck_assert_uint_eq(ls_link_due_us(server->link), UINT64_MAX);
    send_text(server, 0, LS_CHANNEL_CONTROL, "hello");
    ls_link_flush(server->link, now_us);
    ck_assert_uint_le(ls_link_due_us(server->link), now_us + 10000);
    run_for(50);
    ck_assert_uint_eq(ls_link_due_us(server->link), UINT64_MAX);
}

TEST(a_burst_of_reliable_messages_needs_no_resend)
{
    end *server = start_server(8);
    end *client = connect_client(server);
    for (int i = 0; i < 50; i++)
        send_bytes(server, 0, LS_CHANNEL_BULK, largest);
    ls_link_flush(server->link, now_us);
    receive(client);
    ck_assert_uint_eq(client->messages[LS_CHANNEL_BULK], 50);
}

TEST(buffers_smaller_than_wanted_are_reported)
{
    FILE *file = fopen("/proc/sys/net/core/rmem_max", "r");
    long most = 0;
    ck_assert(file && fscanf(file, "%ld", &most) == 1);
    fclose(file);
    ck_assert_ptr_null(
        ls_link_warning(start_server(LS_MIN(most / 2000, LS_LINK_MAX_CONNECTIONS))->link));
    const char *warning = ls_link_warning(start_server(LS_LINK_MAX_CONNECTIONS)->link);
    if (most < 6000000)
        ck_assert_contains(warning, "net.core.rmem_max");
}

TEST(a_connection_outlasts_any_silence_with_its_messages)
{
    end *server = start_server(8);
    end *client = connect_client(server);
    send_text(server, 0, LS_CHANNEL_CONTROL, "hello");
    for (int second = 0; second < 300; second++, now_us += 1000000)
        receive(server);
    run_for(20);
    ck_assert_uint_eq(server->disconnects + client->disconnects, 0);
    ck_assert_str_eq(ls_buffer_text(&client->received[LS_CHANNEL_CONTROL]), "hello");
}

TEST_EACH(a_connection_that_acknowledges_nothing_ends_at_a_bound_of_bytes_or_of_time, 2)
{
    end *server = start_server(8);
    end *deaf = connect_client(server);
    freeze(deaf);
    for (int i = 0; i < (_i ? 300 : 1); i++)
        send_bytes(server, 0, LS_CHANNEL_BULK, largest);
    ck_assert_uint_le(unacknowledged(server, 0), LS_LINK_MAX_UNACKNOWLEDGED);
    uint32_t waited_ms = 0;
    for (; server->disconnects == 0 && waited_ms < 20000; waited_ms += 25) {
        send_text(deaf, LS_SERVER_CONNECTION, LS_CHANNEL_FRAMES, "here");
        ls_link_flush(deaf->link, now_us);
        run_for(25);
    }
    ck_assert_int_le(abs((int)waited_ms - (_i ? 0 : 7000)), 200);
    connect_client(server);
    ck_assert_uint_eq(unacknowledged(server, 0), 0);
}

TEST_EACH(a_connection_that_catches_up_at_the_last_moment_loses_no_message, 12)
{
    end *server = start_server(8);
    end *client = connect_client(server);
    send_text(server, 0, LS_CHANNEL_CONTROL, "a");
    for (int turn = 0; turn < 136 + _i; turn++, now_us += 50000) {
        send_text(client, LS_SERVER_CONNECTION, LS_CHANNEL_FRAMES, "here");
        ls_link_flush(client->link, now_us);
        receive(server);
    }
    now_us -= 45000;
    run_for(20);
    if (server->disconnects == 0)
        send_text(server, 0, LS_CHANNEL_CONTROL, "b");
    run_for(1000);
    ck_assert(server->disconnects == 1 || client->messages[LS_CHANNEL_CONTROL] == 2);
    ck_assert(_i > 0 || server->disconnects == 0);
    ck_assert(_i < 11 || server->disconnects == 1);
}

TEST_EACH(a_step_of_the_wall_clock_ends_no_one, 2)
{
    end *server = start_server(8);
    end *client = connect_client(server);
    send_text(server, 0, LS_CHANNEL_CONTROL, "hello");
    ls_link_flush(server->link, now_us);
    enet_time_set(now_us / 1000 + (_i ? 3600000 : -3600000));
    ls_link_flush(server->link, now_us + 20000);
    run_for(100);
    ck_assert_uint_eq(server->disconnects + client->disconnects, 0);
    expect_echoes(server, 0, client);
}

TEST(a_link_leaves_enets_clock_alone)
{
    end *server = start_server(8);
    connect_client(server);
    enet_time_set(1000000000);
    send_text(server, 0, LS_CHANNEL_CONTROL, "hello");
    ls_link_flush(server->link, now_us);
    ck_assert_uint_ge(enet_time_get(), 1000000000);
}

TEST(the_last_messages_come_before_the_goodbye)
{
    end *server = start_server(2);
    end *told = connect_client(server), *leaver = connect_client(server);
    send_text(server, 0, LS_CHANNEL_CONTROL, "full");
    server->transport.disconnect(server->link, 0);
    send_text(told, LS_SERVER_CONNECTION, LS_CHANNEL_FRAMES, "unheard");
    send_text(leaver, LS_SERVER_CONNECTION, LS_CHANNEL_CONTROL, "bye");
    stop(leaver);
    run_for(100);
    ck_assert_str_eq(ls_buffer_text(&told->received[LS_CHANNEL_CONTROL]), "full");
    ck_assert_str_eq(ls_buffer_text(&server->received[LS_CHANNEL_CONTROL]), "bye");
    ck_assert(told->disconnects == 1 && server->disconnects == 1);
    ck_assert_uint_eq(server->messages[LS_CHANNEL_FRAMES], 0);
    connect_client(server);
    connect_client(server);
}

TEST(a_silent_leaver_frees_its_place)
{
    end *server = start_server(1);
    freeze(connect_client(server));
    send_text(server, 0, LS_CHANNEL_CONTROL, "bye");
    server->transport.disconnect(server->link, 0);
    run_for(3100);
    expect_echoes(server, 0, connect_client(server));
}

TEST(a_silent_leaver_gives_way_to_a_newcomer)
{
    end *server = start_server(1);
    freeze(connect_client(server));
    send_text(server, 0, LS_CHANNEL_CONTROL, "bye");
    server->transport.disconnect(server->link, 0);
    run_for(1100);
    end *newcomer = start_client(server, NULL);
    run_for(100);
    ck_assert_uint_eq(newcomer->connects, 1);
}

TEST(a_client_backs_off_from_a_full_server_and_gets_in_when_there_is_room)
{
    end *server = start_server(1);
    end *first = connect_client(server), *late = start_client(server, NULL);
    run_for(20000);
    ck_assert_uint_eq(late->connects + late->disconnects, 0);
    ck_assert_uint_gt(totals(server).handshakes_refused, 10);
    ck_assert_uint_lt(totals(server).handshakes_refused, 45);
    stop(first);
    run_for(1600);
    ck_assert_uint_eq(late->connects, 1);
}

TEST(a_crowd_that_comes_at_once_all_gets_in_and_is_told_apart)
{
    end *server = start_server(200), *clients[200];
    for (int i = 0; i < 200; i++)
        clients[i] = start_client(server, NULL);
    run_for(1200);
    ck_assert_uint_eq(server->connects, 200);
    for (uint8_t i = 0; i < 200; i++)
        send_bytes(server, i, LS_CHANNEL_CONTROL, (ls_bytes){&i, 1});
    run_for(20);
    for (int i = 0; i < 200; i++) {
        ls_bytes number = ls_buffer_bytes(&clients[i]->received[LS_CHANNEL_CONTROL]);
        ck_assert_uint_eq(number.size, 1);
        send_bytes(clients[i], LS_SERVER_CONNECTION, LS_CHANNEL_CONTROL, number);
        receive(clients[i]);
        receive(server);
        ck_assert_uint_eq(server->last_connection, number.data[0]);
    }
}

/* Sends messages of many sizes as fast as the link is meant to be given them. */
static void pour(end *from, ls_buffer *sent)
{
    while (sent->size < 300000 && unacknowledged(from, 0) < 32000) {
        size_t size = LS_MAX_MESSAGE - sent->size % 7 * 100;
        uint8_t *message = memset(ls_buffer_extend(sent, size), (int)(size * 7), size);
        send_bytes(from, 0, LS_CHANNEL_BULK, (ls_bytes){message, size});
    }
}

TEST_EACH(a_bad_network_loses_its_share_of_frames_and_nothing_reliable, 8)
{
    end *server = start_server(8);
    end *client = start_client(server, &(ls_impairment){20000, 75, 20, _i});
    run_for(5000);
    ck_assert_uint_eq(server->connects + client->connects, 2);
    ls_buffer up = {0}, down = {0};
    for (int frame = 0; frame < 2000; frame++) {
        send_text(client, LS_SERVER_CONNECTION, LS_CHANNEL_FRAMES, "input");
        send_text(server, 0, LS_CHANNEL_FRAMES, "frame");
        pour(client, &up);
        pour(server, &down);
        run_for(20);
    }
    run_for(200);
    ck_assert(ls_bytes_equal(ls_buffer_bytes(&up), ls_buffer_bytes(&server->received[2])));
    ck_assert(ls_bytes_equal(ls_buffer_bytes(&down), ls_buffer_bytes(&client->received[2])));
    ck_assert_int_le(abs((int)server->messages[LS_CHANNEL_FRAMES] - 1960), 30);
    ck_assert_int_le(abs((int)client->messages[LS_CHANNEL_FRAMES] - 1960), 30);
    ck_assert_uint_gt(client->overtaken, 50);
    ls_buffer_free(&up);
    ls_buffer_free(&down);
}

static void count_datagram(void *count, const ls_udp_path *path, ls_bytes datagram)
{
    (void)path, (void)datagram;
    ++*(int *)count;
}

TEST(a_failed_send_is_counted_and_holds_up_no_other)
{
    ls_socket *from = open_raw(), *to = open_raw();
    ls_address nowhere = {to->address.host, 0};
    from->send(from, &(ls_udp_path){nowhere}, ls_bytes_of_text("lost"));
    send_raw(from, to->address, ls_bytes_of_text("sent"));
    int count = 0;
    to->receive(to, now_us, 10, count_datagram, &count);
    ck_assert(count == 1 && from->send_errors == 1);
}

TEST(what_cannot_be_opened_says_why)
{
    ls_error error;
    const end *server = start_server(1);
    ls_address taken = ls_link_bound_address(server->link);
    ck_assert_ptr_null(ls_link_listen(taken, 1, &server->identity, &error));
    ck_assert_contains(error.text, ls_address_text(taken).text);
    ck_assert_contains(error.text, "in use");
    ck_assert(!ls_link_listen(taken, LS_LINK_MAX_CONNECTIONS + 1, &server->identity, &error));
    ck_assert_contains(error.text, "4095");
}

static const struct {
    const char *text, *outcome;
} addresses[] = {
    {"10.1.2.3:80", "10.1.2.3:80"},
    {"localhost", "127.0.0.1:7"},
    {"[::1]:80", "[::1]:80"},
    {"[2001:DB8:0::1]", "[2001:db8::1]:7"},
    {"[fe80::1%lo]:80", "[fe80::1%lo]:80"},
    {"::1", "[IPV6]:PORT"},
    {"2001:db8::1", "[IPV6]:PORT"},
    {"[::1", "not an address"},
    {"[::1]80", "not an address"},
    {"[]:80", "not an address"},
    {"1.2.3.4:65536", "not an address"},
    {":80", "not an address"},
};

TEST_EACH(addresses_are_read_or_explained, LS_COUNT(addresses))
{
    ls_address address;
    ls_error error;
    if (ls_address_resolve(addresses[_i].text, 7, &address, &error))
        ck_assert_str_eq(ls_address_text(address).text, addresses[_i].outcome);
    else
        ck_assert_contains(error.text, addresses[_i].outcome);
}

static uint64_t source_of(const char *text)
{
    return ls_address_source(address_of(text));
}

TEST(limits_go_by_an_ipv4_address_or_an_ipv6_network)
{
    ck_assert_uint_eq(source_of("[2001:db8:0:1::1]"), source_of("[2001:db8:0:1:ffff::2]:9"));
    ck_assert_uint_ne(source_of("[2001:db8:0:1::1]"), source_of("[2001:db8:0:2::1]"));
    ck_assert_uint_eq(source_of("192.0.2.1"), source_of("[::ffff:192.0.2.1]:9"));
    ck_assert_uint_ne(source_of("192.0.2.1"), source_of("192.0.2.2"));
    ck_assert_uint_eq(source_of("[::1]") | source_of("127.0.0.9"), 0);
    ck_assert_uint_ne(source_of("[::2]"), 0);
}
