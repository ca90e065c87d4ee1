/* Links talking to links. */
#include <enet/enet.h>
#include <stdio.h>

#include "ends.h"
#include "link/private.h"

static const uint8_t zeros[LS_LINK_MAX_MESSAGE + 1];
static const ls_bytes largest = {zeros, LS_LINK_MAX_MESSAGE};

TEST_BOTH_WAYS(each_channel_carries_messages_both_ways)
{
    end *server = start_server(_i, 8);
    connect_client(server);
    end *client = connect_client(server);
    ck_assert_uint_eq(server->last_peer, 1);
    ck_assert_str_eq(ls_address_text(ls_link_address(server->link, 1)).text,
                     ls_address_text(ls_link_bound_address(client->link)).text);
    for (uint32_t channel = 0; channel < LS_LINK_CHANNELS; channel++) {
        ck_assert(send_text(client, LS_LINK_SERVER, channel, "up"));
        ck_assert(send_text(server, 1, channel, "down"));
        run_for(20);
        ck_assert_str_eq(ls_buffer_text(&server->received[channel]), "up");
        ck_assert_str_eq(ls_buffer_text(&client->received[channel]), "down");
    }
}
END_TEST

TEST_BOTH_WAYS(the_largest_message_takes_one_datagram_and_a_larger_is_refused)
{
    end *server = start_server(_i, 8);
    end *client = connect_client(server);
    for (uint32_t channel = 0; channel < LS_LINK_CHANNELS; channel++) {
        ls_link_totals before = ls_link_totals_of(server->link);
        ck_assert(!ls_link_send(server->link, 0, channel, (ls_bytes){zeros, sizeof zeros}));
        ck_assert(!ls_link_send(server->link, 0, channel, (ls_bytes){zeros, 0}));
        ck_assert(!ls_link_send(server->link, 1, channel, largest));
        ck_assert(ls_link_send(server->link, 0, channel, largest));
        run_for(20);
        ck_assert_uint_eq(ls_link_totals_of(server->link).datagrams_out, before.datagrams_out + 1);
        ck_assert_uint_eq(client->received[channel].size, LS_LINK_MAX_MESSAGE);
    }
}
END_TEST

TEST_BOTH_WAYS(a_player_costs_one_datagram_each_way_a_frame_while_others_come_and_go)
{
    enum { FRAMES = 2000, FRAME_MS = 30, PINGS = 2 * FRAMES * FRAME_MS / 9000 };
    end *server = start_server(_i, 64);
    end *client = connect_client(server);
    ls_link_totals before = ls_link_totals_of(client->link);
    for (int frame = 0; frame < FRAMES; frame++) {
        if (frame % 40 == 0) {
            end *visitor = connect_client(server);
            ls_link_close(visitor->link);
            visitor->link = NULL;
        }
        send_text(client, LS_LINK_SERVER, LS_LINK_FRAMES, "input");
        send_text(server, 0, LS_LINK_FRAMES, "frame");
        run_for(FRAME_MS);
    }
    ls_link_totals after = ls_link_totals_of(client->link);
    ck_assert_uint_eq(client->messages[LS_LINK_FRAMES], FRAMES);
    ck_assert_uint_eq(server->messages[LS_LINK_FRAMES], FRAMES);
    ck_assert_uint_le(after.datagrams_in - before.datagrams_in, FRAMES + PINGS + 1);
    ck_assert_uint_le(after.datagrams_out - before.datagrams_out, FRAMES + PINGS + 1);
    ck_assert_uint_gt(after.datagrams_out - before.datagrams_out, FRAMES);
}
END_TEST

TEST_BOTH_WAYS(a_quiet_server_needs_no_timer_and_a_busy_one_says_when)
{
    end *server = start_server(_i, 8);
    connect_client(server);
    ck_assert_uint_eq(ls_link_due_ms(server->link), UINT64_MAX);
    send_text(server, 0, LS_LINK_CONTROL, "hello");
    ck_assert_uint_le(ls_link_due_ms(server->link), now_ms + 10);
    run_for(30);
    ck_assert_uint_eq(ls_link_due_ms(server->link), UINT64_MAX);
}
END_TEST

TEST_BOTH_WAYS(one_receive_takes_more_than_enets_256_datagrams)
{
    end *server = start_server(_i, 1000);
    end *client = connect_client(server);
    int count = ls_link_warning(server->link) ? 300 : 1500;
    for (int i = 0; i < count; i++)
        send_text(client, LS_LINK_SERVER, LS_LINK_FRAMES, "input");
    ls_link_flush(client->link, now_ms);
    receive(server);
    ck_assert_uint_eq(server->messages[LS_LINK_FRAMES], count);
}
END_TEST

TEST(buffers_smaller_than_wanted_are_reported)
{
    FILE *file = fopen("/proc/sys/net/core/rmem_max", "r");
    long most = 0;
    if (!file)
        return;
    ck_assert_int_eq(fscanf(file, "%ld", &most), 1);
    fclose(file);
    uint32_t fitting = LS_MIN(most / 2000, LS_LINK_MAX_PEERS);
    ck_assert_ptr_null(ls_link_warning(start_server(false, fitting)->link));
    const char *warning = ls_link_warning(start_server(false, LS_LINK_MAX_PEERS)->link);
    if (most < 6000000)
        ck_assert_contains(warning, "net.core.rmem_max");
}
END_TEST

TEST_BOTH_WAYS(a_peer_that_acknowledges_nothing_is_bounded_and_then_given_up)
{
    end *server = start_server(_i, 8);
    freeze(connect_client(server));
    uint32_t taken = 0;
    while (taken < 1000 && ls_link_send(server->link, 0, LS_LINK_BULK, largest))
        taken++;
    ck_assert_uint_eq(taken, LS_LINK_MAX_UNACKNOWLEDGED / LS_LINK_MAX_MESSAGE);
    ck_assert_uint_eq(ls_link_unacknowledged(server->link, 0), taken * LS_LINK_MAX_MESSAGE);
    run_for(14000);
    ck_assert_uint_eq(server->disconnects, 0);
    run_for(18000);
    ck_assert_uint_eq(server->disconnects, 1);
    connect_client(server);
    ck_assert_uint_eq(ls_link_unacknowledged(server->link, 0), 0);
}
END_TEST

/* One reliable message, which the client leaves unread for a while. */
static void answer_after(end *server, end *client, uint32_t wait_ms)
{
    send_text(server, 0, LS_LINK_CONTROL, "hello");
    for (uint64_t until_ms = now_ms + wait_ms; now_ms <= until_ms; now_ms++)
        receive(server);
    receive(client);
    receive(server);
}

TEST_BOTH_WAYS(a_client_that_reads_once_a_frame_is_sent_nothing_twice)
{
    end *server = start_server(_i, 8);
    end *client = connect_client(server);
    for (int i = 0; i < 50; i++)
        answer_after(server, client, 1);
    uint64_t before = ls_link_totals_of(server->link).datagrams_out;
    answer_after(server, client, 33);
    ck_assert_uint_eq(ls_link_totals_of(server->link).datagrams_out, before + 1);
}
END_TEST

TEST_BOTH_WAYS(a_rising_round_trip_does_not_throttle_the_reliable_window)
{
    end *server = start_server(_i, 8);
    end *client = connect_client(server);
    for (int i = 0; i < 350; i++)
        answer_after(server, client, 30);
    for (int i = 0; i < 15; i++)
        answer_after(server, client, 65);
    for (int i = 0; i < 50; i++)
        ls_link_send(server->link, 0, LS_LINK_BULK, largest);
    ls_link_flush(server->link, now_ms);
    receive(client);
    ck_assert_uint_eq(client->messages[LS_LINK_BULK], 50);
}
END_TEST

TEST_BOTH_WAYS(a_step_of_the_wall_clock_ends_no_one)
{
    end *server = start_server(_i, 8);
    end *client = connect_client(server);
    send_text(server, 0, LS_LINK_CONTROL, "hello");
    ls_link_flush(server->link, now_ms);
    enet_time_set(enet_time_get() + 60000);
    run_for(100);
    ck_assert_uint_eq(server->disconnects + client->disconnects, 0);
    ck_assert_uint_lt(server->link->peers[0].roundTripTime, 50);
}
END_TEST

TEST_BOTH_WAYS(disconnect_delivers_the_last_messages_and_drop_does_not_wait)
{
    end *server = start_server(_i, 2);
    end *told = connect_client(server), *dropped = connect_client(server);
    send_text(server, 0, LS_LINK_CONTROL, "full");
    ls_link_disconnect(server->link, 0);
    ck_assert(!send_text(server, 0, LS_LINK_CONTROL, "more"));
    send_text(told, LS_LINK_SERVER, LS_LINK_FRAMES, "unheard");
    send_text(server, 1, LS_LINK_CONTROL, "never");
    ls_link_drop(server->link, 1);
    run_for(50);
    ck_assert_str_eq(ls_buffer_text(&told->received[LS_LINK_CONTROL]), "full");
    ck_assert_uint_eq(dropped->messages[LS_LINK_CONTROL], 0);
    ck_assert_uint_eq(told->disconnects + dropped->disconnects, 2);
    ck_assert_uint_eq(server->disconnects + server->messages[LS_LINK_FRAMES], 0);
    connect_client(server);
    connect_client(server);
}
END_TEST

TEST_BOTH_WAYS(a_silent_leaver_frees_its_slot)
{
    end *server = start_server(_i, 1);
    freeze(connect_client(server));
    send_text(server, 0, LS_LINK_CONTROL, "bye");
    ls_link_disconnect(server->link, 0);
    run_for(3050);
    connect_client(server);
}
END_TEST

TEST_BOTH_WAYS(a_client_gives_up_on_a_full_server)
{
    end *server = start_server(_i, 1);
    connect_client(server);
    end *late = start_client(server, NULL);
    run_for(4900);
    ck_assert_uint_eq(late->disconnects, 0);
    run_for(200);
    ck_assert_uint_eq(late->connects, 0);
    ck_assert_uint_eq(late->disconnects, 1);
    ck_assert_uint_gt(ls_link_totals_of(server->link).handshakes_refused, 0);
}
END_TEST

TEST_BOTH_WAYS(a_crowd_that_comes_at_once_all_gets_in)
{
    end *server = start_server(_i, 300);
    for (int i = 0; i < 300; i++)
        start_client(server, NULL);
    run_for(1000);
    ck_assert_uint_eq(server->connects, 300);
}
END_TEST

/* Sends numbered messages of many sizes as fast as the link is meant to be given them. */
static void pour(end *from, uint32_t peer, ls_buffer *sent)
{
    while (sent->size < 300000 && ls_link_unacknowledged(from->link, peer) < 48000) {
        size_t size = 1 + sent->size % LS_LINK_MAX_MESSAGE;
        uint8_t *message = memset(ls_buffer_extend(sent, size), (int)(size * 7), size);
        ck_assert(ls_link_send(from->link, peer, LS_LINK_BULK, (ls_bytes){message, size}));
    }
}

TEST_EACH(a_bad_network_loses_its_share_of_frames_and_nothing_reliable, 16)
{
    end *server = start_server(true, 8);
    end *client = start_client(server, &(ls_impairment){50000, 75, 20, _i});
    run_for(3000);
    ck_assert_uint_eq(server->connects + client->connects, 2);
    ls_buffer up = {0}, down = {0};
    for (int frame = 0; frame < 2000; frame++) {
        ck_assert(send_text(client, LS_LINK_SERVER, LS_LINK_FRAMES, "input"));
        ck_assert(send_text(server, 0, LS_LINK_FRAMES, "frame"));
        pour(client, LS_LINK_SERVER, &up);
        pour(server, 0, &down);
        run_for(10);
    }
    run_for(200);
    ck_assert(ls_bytes_equal(ls_buffer_bytes(&up), ls_buffer_bytes(&server->received[2])));
    ck_assert(ls_bytes_equal(ls_buffer_bytes(&down), ls_buffer_bytes(&client->received[2])));
    ck_assert_int_le(abs((int)server->messages[LS_LINK_FRAMES] - 1900), 45);
    ck_assert_int_le(abs((int)client->messages[LS_LINK_FRAMES] - 1900), 45);
    ck_assert_int_le(abs((int)server->link->peers[0].roundTripTime - 155), 30);
    ls_buffer_free(&up);
    ls_buffer_free(&down);
}
END_TEST

TEST(jitter_reorders_frames_and_loses_none)
{
    end *server = start_server(true, 8);
    end *client = start_client(server, &(ls_impairment){.delay_ms = 30, .jitter_ms = 25});
    run_for(500);
    for (uint8_t frame = 0; frame < 200; frame++) {
        ls_link_send(server->link, 0, LS_LINK_FRAMES, (ls_bytes){&frame, 1});
        send_text(server, 0, LS_LINK_CONTROL, "measures the round trip");
        run_for(10);
    }
    ck_assert_uint_le(ls_link_due_ms(client->link), now_ms + 55);
    run_for(100);
    const ls_buffer *frames = &client->received[LS_LINK_FRAMES];
    ck_assert_uint_eq(frames->size, 200);
    int overtaken = 0;
    for (size_t i = 1; i < frames->size; i++)
        overtaken += frames->data[i] < frames->data[i - 1];
    ck_assert_int_gt(overtaken, 20);
}
END_TEST

TEST(what_cannot_be_opened_says_why)
{
    ls_error error;
    ls_address taken = ls_link_bound_address(start_server(false, 1)->link);
    ck_assert_ptr_null(ls_link_listen(taken, 1, &error));
    ck_assert_contains(error.text, ls_address_text(taken).text);
    ck_assert_contains(error.text, "in use");
    ck_assert_ptr_null(ls_link_listen(taken, LS_LINK_MAX_PEERS + 1, &error));
    ck_assert_contains(error.text, "4095");
    ck_assert_ptr_null(ls_link_connect(taken, &(ls_impairment){.delay_ms = 1}, 0, &error));
    ck_assert_contains(error.text, "cannot be injected");
}
END_TEST

static const struct {
    const char *text, *outcome;
} addresses[] = {
    {"10.1.2.3:80", "10.1.2.3:80"},      {"localhost", "127.0.0.1:7"}, {"[::1]:80", "IPv6"},
    {"1.2.3.4:65536", "not an address"}, {":80", "not an address"},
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
END_TEST
