#include <netinet/tcp.h>

#include "base/random.h"
#include "link/handshake_limits.h"
#include "link/records.h"
#include "net/rig.h"
#include "net/websocket_client.h"
#include "net/websocket_link.h"

enum { FIRST = 100, CAPACITY = 4 };

static ls_websocket_link *server;
static ls_transport transport;
static ls_identity identity;

static struct {
    uint32_t connected, disconnected, connection, sent_beside;
    ls_remote remote;
    ls_buffer messages; /* each behind its channel's digit */
} core;

typedef struct player {
    wire wire;
    ls_credentials credentials;
    ls_records records;
    ls_buffer out, messages;
    ls_received_kind last;
    ls_received record;
    uint32_t pongs, code;
} player;

static void note_message(ls_buffer *messages, const ls_message *message)
{
    ls_print(messages, "%u", message->channel);
    ls_write(messages, message->bytes.data, message->bytes.size);
}

static void on_connected(void *context, uint32_t connection, const ls_remote *remote,
                         uint64_t now_us)
{
    (void)context, (void)now_us;
    core.connected++;
    core.connection = connection;
    core.remote = *remote;
}

static void on_message(void *context, uint32_t connection, const ls_message *message,
                       uint64_t now_us)
{
    (void)context, (void)connection, (void)now_us;
    note_message(&core.messages, message);
}

static void on_disconnected(void *context, uint32_t connection, const char *refusal,
                            uint64_t now_us)
{
    (void)context, (void)connection, (void)refusal, (void)now_us;
    core.disconnected++;
}

static void send_beside(void *context, uint32_t connection, uint32_t channel, ls_bytes message)
{
    (void)context, (void)channel, (void)message;
    core.sent_beside = connection;
}

static uint64_t now_us(void)
{
    return uv_now(test_loop()) * 1000;
}

static void ignore(void *context)
{
    (void)context;
}

static void start(bool proxied)
{
    identity = ls_identity_random();
    ls_websocket_link_config config = {
        .address = {ls_ipv4(127, 0, 0, 1)},
        .proxied = proxied,
        .identity = &identity,
        .capacity = CAPACITY,
        .beside.send = send_beside,
        .first = FIRST,
        .now_us = now_us,
        .heard = ignore,
    };
    ls_error error;
    server = ls_websocket_link_listen(test_loop(), &config, &error);
    ck_assert_msg(server, "%s", error.text);
    ls_websocket_link_start(server,
                            &(ls_transport_events){on_connected, on_message, on_disconnected});
    transport = ls_websocket_link_transport(server);
}

static void stop(void)
{
    ls_websocket_link_close(server);
    finish_loop();
    ls_websocket_link_free(server);
    ls_buffer_free(&core.messages);
}

AROUND_EACH_TEST(NULL, stop)

static ls_websocket_link_status status(void)
{
    return ls_websocket_link_status_of(server);
}

/* Gives the answer's status. */
static long ask(player *who, const char *head)
{
    *who = (player){dial(status().address.port), {ls_identity_random()}};
    say(&who->wire, ls_bytes_of_text(head));
    RUN_UNTIL((hear(&who->wire), strstr(ls_buffer_text(&who->wire.in), "\r\n\r\n")));
    return strtol(ls_buffer_text(&who->wire.in) + strlen("HTTP/1.1"), NULL, 10);
}

static void upgrade_with(player *who, const char *head)
{
    ck_assert_int_eq(ask(who, head), 101);
    ck_assert_contains(ls_buffer_text(&who->wire.in), "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=");
    ls_buffer_clear(&who->wire.in);
}

static void upgrade(player *who)
{
    upgrade_with(who, UPGRADE_REQUEST "\r\n");
}

static void speak(player *who)
{
    say(&who->wire, ls_buffer_bytes(&who->out));
    ls_buffer_clear(&who->out);
}

static void converse(player *who)
{
    speak(who);
    hear(&who->wire);
    ls_reader in = ls_reader_of(ls_buffer_bytes(&who->wire.in));
    size_t used = 0;
    ls_bytes payload;
    for (uint8_t opcode; opcode = read_frame(&in, &payload), !in.failed;) {
        used = who->wire.in.size - in.left;
        who->pongs += opcode == PONG;
        if (opcode == CLOSE)
            who->code = payload.size >= 2 ? payload.data[0] << 8 | payload.data[1] : 1005;
        if (opcode == BINARY)
            who->last = ls_records_take(&who->records, payload, &who->record);
        if (opcode == BINARY && who->last == LS_RECEIVED_MESSAGE)
            note_message(&who->messages, &who->record.message);
    }
    ls_buffer_consume(&who->wire.in, used);
}

#define CONVERSE_UNTIL(who, condition) RUN_UNTIL((converse(who), condition))

static void greet(player *who)
{
    ls_records_dial(&who->records, &who->credentials, (ls_sink){write_binary_frame, &who->out});
}

static void shake_hands(player *who)
{
    uint32_t before = core.connected;
    greet(who);
    CONVERSE_UNTIL(who, core.connected > before);
}

static void join(player *who)
{
    upgrade(who);
    shake_hands(who);
}

static void leave(player *who)
{
    hang_up(&who->wire);
    ls_buffer_free(&who->out);
    ls_buffer_free(&who->messages);
}

/* Gives the code with which the server closes. */
static uint32_t hear_close(player *who)
{
    CONVERSE_UNTIL(who, who->wire.ended);
    int error = 0;
    getsockopt(who->wire.socket, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error});
    ck_assert_int_eq(error, 0);
    leave(who);
    return who->code;
}

static void tell(uint32_t channel, const char *text)
{
    transport.send(transport.context, core.connection, channel, ls_bytes_of_text(text));
}

static uint32_t unacknowledged(void)
{
    return transport.unacknowledged(transport.context, core.connection);
}

TEST(each_end_proves_its_key_and_messages_pass_on_every_channel)
{
    start(false);
    player ann;
    join(&ann);
    ck_assert_uint_eq(core.connection, FIRST);
    ck_assert_mem_eq(core.remote.key, ann.credentials.identity.public_key, LS_KEY_BYTES);
    ck_assert_mem_eq(ann.records.remote.key, identity.public_key, LS_KEY_BYTES);
    ck_assert_uint_eq(core.remote.features, LS_ALL_FEATURES);

    ls_records_send(&ann.records, LS_CHANNEL_CONTROL, ls_bytes_of_text("join"));
    ls_records_send(&ann.records, LS_CHANNEL_FRAMES, ls_bytes_of_text(""));
    ls_records_send(&ann.records, LS_CHANNEL_BULK, ls_bytes_of_text("state"));
    ck_assert_ptr_null(strstr(ls_buffer_text(&ann.out) + 6, "join"));
    CONVERSE_UNTIL(&ann, ls_records_unacknowledged(&ann.records) == 0);
    ck_assert_str_eq(ls_buffer_text(&core.messages), "1join02state");

    tell(LS_CHANNEL_CONTROL, "welcome");
    tell(LS_CHANNEL_FRAMES, "frame");
    CONVERSE_UNTIL(&ann, ann.messages.size == strlen("1welcome0frame"));
    ck_assert_uint_eq(unacknowledged(), strlen("welcome"));
    ls_records_acknowledge(&ann.records);
    CONVERSE_UNTIL(&ann, unacknowledged() == 0);

    transport.send(transport.context, FIRST - 1, LS_CHANNEL_FRAMES, ls_bytes_of_text(""));
    ck_assert_uint_eq(core.sent_beside, FIRST - 1);
    leave(&ann);
    RUN_UNTIL(core.disconnected == 1);
    ck_assert_uint_eq(status().connections + status().malformed, 0);
}

TEST(a_farewell_arrives_before_the_close_and_no_event_follows)
{
    start(false);
    player ann;
    join(&ann);
    tell(LS_CHANNEL_CONTROL, "bye");
    transport.disconnect(transport.context, core.connection);
    ls_records_send(&ann.records, LS_CHANNEL_CONTROL, ls_bytes_of_text("wait"));
    CONVERSE_UNTIL(&ann, ann.code != 0);
    ck_assert_str_eq(ls_buffer_text(&ann.messages), "1bye");
    ck_assert_uint_eq(hear_close(&ann), 1000);
    ck_assert_uint_eq(core.disconnected + core.messages.size, 0);
}

TEST(a_client_does_not_say_who_it_is_to_the_wrong_server)
{
    start(false);
    player ann;
    upgrade(&ann);
    ann.credentials.knows_server = true;
    greet(&ann);
    CONVERSE_UNTIL(&ann, ann.last == LS_RECEIVED_REFUSED);
    ck_assert_contains(ann.record.refusal.text, "wrong server");
    ck_assert_uint_eq(ann.out.size, 0);
    leave(&ann);
}

/* 1005 stands for a close frame with no code. */
static const struct {
    uint8_t head;
    size_t size;
    int count;
    uint32_t code;
} bad_frames[] = {
    {FIN | BINARY, 0, 1, 1008},     {FIN | BINARY, 40, 1, 1008},
    {FIN | TEXT, 5, 1, 1003},       {FIN | BINARY, LS_MAX_RECORD + 1, 1, 1009},
    {FIN | BINARY, 60000, 9, 1009}, {FIN | 0x40 | BINARY, 5, 1, 1002},
    {FIN | 3, 5, 1, 1002},          {FIN | PING, 1, 101, 1008},
    {FIN | PING, 126, 1, 1005},     {0, 1, 1, 1002},
};

TEST_EACH(a_bad_frame_is_answered_with_its_code, 2 * LS_COUNT(bad_frames))
{
    static const uint8_t zeros[60000];
    start(false);
    player ann;
    (_i % 2 ? join : upgrade)(&ann);
    for (int i = 0; i < bad_frames[_i / 2].count; i++)
        write_frame(&ann.out, bad_frames[_i / 2].head, (ls_bytes){zeros, bad_frames[_i / 2].size});
    ck_assert_uint_eq(hear_close(&ann), bad_frames[_i / 2].code);
    ck_assert_uint_eq(core.disconnected, _i % 2);
    ck_assert_uint_eq(status().malformed, 1);
}

TEST_EACH(random_bytes_get_a_clean_close, 10)
{
    start(false);
    player ann;
    join(&ann);
    ls_random random = ls_random_seeded(_i);
    for (int i = 0; i < 100000; i++)
        ls_write_u8(&ann.out, ls_random_below(&random, 256));
    ck_assert_uint_ge(hear_close(&ann), 1000);
    ck_assert_uint_eq(core.disconnected, 1);
}

TEST_EACH(a_repeated_record_or_a_false_count_ends_the_session, 2)
{
    start(false);
    player ann;
    join(&ann);
    ls_records_send(&ann.records, LS_CHANNEL_CONTROL, ls_bytes_of_text("once"));
    if (_i == 0)
        say(&ann.wire, ls_buffer_bytes(&ann.out));
    ann.records.received = _i;
    ls_records_acknowledge(&ann.records);
    ck_assert_uint_eq(hear_close(&ann), 1008);
    ck_assert_str_eq(ls_buffer_text(&core.messages), "1once");
}

TEST(pings_and_fragments_are_taken)
{
    start(false);
    player ann;
    join(&ann);
    ls_buffer record = {0};
    ann.records.carrier = ls_buffer_sink(&record);
    ls_records_send(&ann.records, LS_CHANNEL_FRAMES, ls_bytes_of_text("whole"));
    write_frame(&ann.out, BINARY, (ls_bytes){record.data, 3});
    write_frame(&ann.out, FIN | PING, ls_bytes_of_text("?"));
    write_frame(&ann.out, FIN, (ls_bytes){record.data + 3, record.size - 3});
    write_frame(&ann.out, FIN | CLOSE, (ls_bytes){(const uint8_t[]){1001 >> 8, 1001 & 255}, 2});
    ls_buffer_free(&record);
    ck_assert_uint_eq(hear_close(&ann), 1001);
    ck_assert_str_eq(ls_buffer_text(&core.messages), "0whole");
    ck_assert_uint_eq(status().malformed, 0);
}

TEST(a_request_for_anything_else_is_told_what_the_port_is_for)
{
    start(false);
    player ann;
    ck_assert_int_eq(ask(&ann, "GET /v1/rooms HTTP/1.1\r\nHost: h\r\n\r\n"), 426);
    ck_assert_contains(hear_out(&ann.wire), "WebSocket");
    leave(&ann);
}

TEST_EACH(a_request_with_a_body_is_refused_before_it_comes, 2)
{
    start(false);
    player ann;
    ck_assert_int_eq(ask(&ann, _i ? UPGRADE_REQUEST "Content-Length: 1\r\n\r\n"
                                  : UPGRADE_REQUEST "Transfer-Encoding: chunked\r\n\r\n"),
                     413);
    leave(&ann);
    upgrade_with(&ann, UPGRADE_REQUEST "Content-Length: 0\r\n\r\n"); /* as some proxies send */
    leave(&ann);
}

TEST(a_slow_reader_is_sent_no_more_frames_and_then_dropped)
{
    static const uint8_t frame[LS_MAX_MESSAGE];
    start(false);
    player ann;
    join(&ann);
    for (; core.disconnected == 0; skip_ms(10), turn())
        for (int i = 0; i < 8; i++)
            transport.send(transport.context, FIRST, LS_CHANNEL_FRAMES,
                           (ls_bytes){frame, sizeof frame});
    ck_assert_uint_ge(uv_now(test_loop()), 10000);
    ck_assert_uint_eq(status().slow_readers, 1);
    CONVERSE_UNTIL(&ann, ann.wire.ended);
    ck_assert_uint_lt(ann.messages.size, 1 << 20);
    leave(&ann);
}

TEST(reliable_messages_beyond_the_queue_end_the_connection)
{
    static const uint8_t piece[LS_MAX_MESSAGE];
    start(false);
    player ann;
    join(&ann);
    for (int i = 0; i < 1000; i++)
        transport.send(transport.context, FIRST, LS_CHANNEL_BULK, (ls_bytes){piece, sizeof piece});
    RUN_UNTIL(core.disconnected == 1);
    ck_assert_uint_eq(hear_close(&ann), 1013);
}

TEST(pongs_that_are_read_too_slowly_end_the_connection)
{
    static uint8_t scrap[4096];
    start(false);
    player ann;
    join(&ann);
    setsockopt(ann.wire.socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    for (size_t second = 0; second < 1000 && core.disconnected == 0; second++) {
        for (int i = 0; i < 50; i++)
            write_frame(&ann.out, FIN | PING, (ls_bytes){scrap, 125});
        ls_records_send(&ann.records, LS_CHANNEL_FRAMES, ls_bytes_of_text(""));
        speak(&ann);
        RUN_UNTIL(core.messages.size > second || core.disconnected > 0);
        skip_ms(1000);
        recv(ann.wire.socket, scrap, sizeof scrap, MSG_DONTWAIT);
    }
    /* The queue has just moved, so only its size can be held against it. */
    hear(&ann.wire);
    RUN_UNTIL(core.disconnected == 1);
    ck_assert_uint_eq(status().slow_readers, 1);
    leave(&ann);
}

/* Says something, and gives the server time to look at its connections. */
static void chat_for_a_second(player *who)
{
    size_t before = core.messages.size;
    ls_records_send(&who->records, LS_CHANNEL_FRAMES, ls_bytes_of_text(""));
    CONVERSE_UNTIL(who, core.messages.size > before);
    skip_ms(1000);
}

TEST(a_player_who_is_heard_must_acknowledge_but_one_who_is_frozen_need_not)
{
    start(false);
    player ann;
    join(&ann);
    tell(LS_CHANNEL_BULK, "piece");
    skip_ms(60000);
    chat_for_a_second(&ann);
    ls_records_acknowledge(&ann.records);
    for (int i = 0; i < 20; i++)
        chat_for_a_second(&ann);
    ck_assert_uint_eq(core.disconnected, 0);

    tell(LS_CHANNEL_BULK, "piece");
    for (int i = 0; i < 10; i++)
        chat_for_a_second(&ann);
    ck_assert_uint_eq(hear_close(&ann), 1013);
    ck_assert_uint_eq(status().slow_readers, 1);
}

TEST(a_slow_handshake_gives_way_and_then_expires)
{
    start(false);
    player idle[CAPACITY], ann;
    for (int i = 0; i < CAPACITY; i++)
        upgrade(&idle[i]);
    ck_assert_int_eq(ask(&ann, UPGRADE_REQUEST "\r\n"), 503);
    leave(&ann);
    skip_ms(1000);
    join(&ann);
    hear_close(&idle[0]);
    skip_ms(4000);
    for (int i = 1; i < CAPACITY; i++)
        ck_assert_uint_eq(hear_close(&idle[i]), 1013);
    ck_assert_uint_eq(status().handshakes_expired, CAPACITY);
    ck_assert_uint_eq(core.disconnected, 0);
    leave(&ann);
}

TEST(a_burst_of_handshakes_is_told_to_try_again)
{
    start(false);
    player ann;
    for (uint32_t i = 0; i < 32; i++) {
        join(&ann);
        leave(&ann);
        RUN_UNTIL(core.disconnected > i);
    }
    upgrade(&ann);
    greet(&ann);
    ck_assert_uint_eq(hear_close(&ann), 1013);
    skip_ms(1);
    join(&ann);
    leave(&ann);
}

TEST_EACH(only_a_proxy_is_believed_and_only_about_the_last_address, 2)
{
    start(_i);
    player ann;
    upgrade_with(&ann, UPGRADE_REQUEST "X-Forwarded-For: 192.0.2.1\r\n"
                                       "X-Forwarded-For: 192.0.2.2, 192.0.2.3\r\n\r\n");
    shake_hands(&ann);
    ck_assert_uint_eq(core.remote.source,
                      _i ? ls_address_source((ls_address){ls_ipv4(192, 0, 2, 3)}) : 0);
    leave(&ann);
}

TEST(each_address_behind_a_proxy_has_a_limit_of_its_own)
{
    start(true);
    player ann;
    for (int i = 0; i <= 64; i++) {
        ck_assert_int_eq(ask(&ann, "GET / HTTP/1.1\r\nX-Forwarded-For: 2001:db8::1\r\n\r\n"),
                         i < 64 ? 426 : 429);
        leave(&ann);
    }
    ck_assert_int_eq(ask(&ann, UPGRADE_REQUEST "X-Forwarded-For: 127.0.0.2\r\n\r\n"), 101);
    leave(&ann);
    ck_assert_int_eq(ask(&ann, UPGRADE_REQUEST "\r\n"), 400);
    ck_assert_contains(hear_out(&ann.wire), "X-Forwarded-For");
    leave(&ann);
}

TEST(a_few_addresses_cannot_take_all_of_the_tls_handshakes)
{
    ls_handshake_limits limits;
    ls_handshake_limits_init(&limits);
    uint32_t allowed = 0;
    for (uint64_t now_ms = 0; now_ms < 20000; now_ms++)
        for (uint64_t source = 1; source <= 10; source++)
            allowed += ls_handshake_allow_tls(&limits, source, now_ms * 1000) && now_ms >= 19000;
    ck_assert(allowed > 0 && allowed <= 10 * 5);

    /* Behind a proxy, every address is 0. */
    for (allowed = 0; ls_handshake_allow_tls(&limits, 0, 30000000);)
        allowed++;
    ck_assert_uint_eq(allowed, 16);
}

TEST(a_server_that_stops_says_so)
{
    start(false);
    player ann;
    join(&ann);
    ls_websocket_link_close(server);
    tell(LS_CHANNEL_CONTROL, "too late");
    ck_assert_uint_eq(hear_close(&ann), 1001);
    ck_assert_uint_eq(core.disconnected, 0);
}
