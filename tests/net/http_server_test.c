#include "net/http_server.h"

#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "net/http_connection.h"
#include "net/rig.h"

static ls_http_server *server;
static ls_http_request *held[LS_HTTP_MAX_CONNECTIONS];
static size_t held_count, handled;

static const char *or_dash(const char *text)
{
    return text ? text : "-";
}

static void handle(void *context, ls_http_request *request)
{
    (void)context;
    handled++;
    if (strcmp(request->path, "/later") == 0) {
        held[held_count++] = request;
    } else if (strcmp(request->path, "/file") == 0) {
        ls_http_answer_file(request, "application/octet-stream", ls_http_query(request, "name"));
    } else {
        ls_buffer text = {0};
        ls_print(&text, "%s %s q=%s auth=%s key=%s body=%s.", request->method, request->path,
                 or_dash(ls_http_query(request, "q")),
                 or_dash(ls_http_header(request, "authorization")),
                 or_dash(ls_http_header(request, "idempotency-key")), request->body.data);
        ck_assert_contains(request->source, "127.0.0.1:");
        ls_http_add_header(request, "X-Bad", "two\r\nlines");
        ls_http_add_header(request, "X-Note", "one line");
        ls_http_answer(request, 200, "text/plain", ls_buffer_bytes(&text));
        ls_buffer_free(&text);
    }
}

static void start(void)
{
    ls_error error;
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = LS_MIN(files.rlim_max, 8192); /* both ends of every connection are here */
    setrlimit(RLIMIT_NOFILE, &files);
    ls_http_config config = {.host = "localhost", .handle = handle};
    server = ls_http_server_start(test_loop(), &config, &error);
    ck_assert_msg(server, "%s", error.text);
}

/* A test may do this early. */
static void stop(void)
{
    if (server)
        ls_http_server_close(server);
    server = NULL;
    finish_loop();
}

AROUND_EACH_TEST(start, stop)

static wire ask(const char *request)
{
    wire client = dial(ls_http_server_port(server));
    say(&client, ls_bytes_of_text(request));
    return client;
}

/* Waits until `part` has come, which must be before the connection ends. */
static void await(wire *client, const char *part)
{
    RUN_UNTIL((hear(client), client->ended || strstr(ls_buffer_text(&client->in), part)));
    ck_assert_contains(ls_buffer_text(&client->in), part);
}

static void expect(const char *request, const char *part)
{
    wire client = ask(request);
    await(&client, part);
    hang_up(&client);
}

#define CHUNKED "POST /r HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"

static const struct {
    const char *request, *answer;
} requests[] = {
    {"GET /a%20b?qq=0&q=%E4%B8%AD+x&z HTTP/1.1\r\nAUTHORIZATION: Bearer t\r\nIdempotency-Key: "
     "k\r\n\r\n",
     "\r\n\r\nGET /a b q=中 x auth=Bearer t key=k body=."},
    {"GET /?q HTTP/1.0\r\n\r\n", "GET / q= auth=-"},
    {"GET //x//y HTTP/1.1\r\n\r\n", "GET /x/y q"},
    {"GET /later%00?q=a%00 HTTP/1.1\r\n\r\n", "GET /later%00 q=a%00 "},
    {"GET / HTTP/1.1\r\n\r\n", "GMT\r\nX-Note: one line\r\n"},
    {"POST /r HTTP/1.1\r\nIdempotency-Key: k\r\nContent-Length: 2\r\n\r\n{}", "key=k body={}."},
    {"POST /r HTTP/1.1\r\n\r\n", "POST /r q=- auth=- key=- body=."},
    {"POST /r HTTP/1.1\r\nContent-Length: 0\r\n\r\n", "body=."},
    {"DELETE /r HTTP/1.1\r\nContent-Length: 1\r\n\r\nx", "DELETE /r q=- auth=- key=- body=x."},
    {"POST /r HTTP/1.1\r\nContent-Length: 1\r\n\r\nxGET /next HTTP/1.1\r\n\r\n", "body=x."},
    {"GET /r HTTP/1.1\r\n\r\nGET /next HTTP/1.1\r\n\r\n", "GET /r q"},
    {"POST /r HTTP/1.1\r\nConnection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\n"
     "HTTP2-Settings: AAEAAEAAAAIAAAAB\r\nContent-Length: 1\r\n\r\nx",
     "body=x."},
    {"GET /r HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n", "GET /r q"},
    {"POST /r HTTP/1.1\r\nContent-Length: 1048577\r\n\r\n", "HTTP/1.1 413"},
    {"POST /r HTTP/1.1\r\nContent-Length: -1\r\n\r\n", "HTTP/1.1 400"},
    {"POST /r HTTP/1.1\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nxx", "HTTP/1.1 400"},
    {CHUNKED "1\r\nx\r\nA\r\n0123\r\n6789\r\n0\r\n\r\n", "body=x0123\r\n6789."},
    {CHUNKED "01\r\nx\r\n0\r\nA-Trailer: 1\r\n\r\nGET /next HTTP/1.1\r\n\r\n", "body=x."},
    {CHUNKED "0\r\n\r\n", "body=."},
    {"DELETE /r HTTP/1.1\r\nTransfer-Encoding: Chunked\r\n\r\n0\r\n\r\n", "DELETE /r q"},
    {CHUNKED "1\r\nxy\r\n0\r\n\r\n", "HTTP/1.1 400"},
    {CHUNKED "0x1\r\nx\r\n0\r\n\r\n", "HTTP/1.1 400"},
    {CHUNKED "\r\n", "HTTP/1.1 400"},
    {CHUNKED "100000000000000001\r\nx\r\n0\r\n\r\n", "HTTP/1.1 413"},
    {"POST /r HTTP/1.1\r\nTransfer-Encoding: gzip, chunked\r\n\r\n0\r\n\r\n", "Transfer-Encoding"},
    {"POST /r HTTP/1.1\r\nTransfer-Encoding: chunked\r\nContent-Length: 5\r\n\r\n0\r\n\r\n",
     "HTTP/1.1 400"},
    {"GET /file?name=/no/such/file HTTP/1.1\r\n\r\n", "HTTP/1.1 404"},
    {"GET /file?name=/ HTTP/1.1\r\n\r\n", "HTTP/1.1 404"},
};

TEST_EACH(a_request_is_answered_the_same_whole_or_byte_by_byte, LS_COUNT(requests))
{
    expect(requests[_i].request, requests[_i].answer);
    wire client = ask("");
    for (const char *at = requests[_i].request; *at; at++) {
        say(&client, (ls_bytes){(const uint8_t *)at, 1});
        turn();
    }
    await(&client, requests[_i].answer);
    hang_up(&client);
}

TEST(pipelined_requests_are_answered_in_order_each_with_its_own_body)
{
    wire client =
        ask("POST /later HTTP/1.1\r\nContent-Length: 3\r\n\r\none" CHUNKED "3\r\ntwo\r\n0\r\n\r\n"
            "GET /file?name=/no/such/file HTTP/1.1\r\n\r\n"
            "PUT /r HTTP/1.1\r\nConnection: close\r\nContent-Length: 4\r\n\r\nfour");
    RUN_UNTIL(held_count == 1);
    ck_assert_str_eq((const char *)held[0]->body.data, "one");
    ls_http_answer(held[0], 201, "text/plain", held[0]->body);
    const char *rest = hear_out(&client),
               *parts[] = {" 201 ", "one", "body=two.", " 404 ", "body=four."};
    for (size_t i = 0; i < LS_COUNT(parts); i++) {
        ck_assert_contains(rest, parts[i]);
        rest = strstr(rest, parts[i]);
    }
    hang_up(&client);
}

TEST(an_idle_connection_is_closed_in_time_and_is_no_refusal)
{
    wire client = ask("GET / HTTP/1.1\r\n\r\n");
    await(&client, "body=.");
    RUN_UNTIL((skip_ms(10000), hear(&client), client.ended));
    ck_assert_uint_eq(ls_http_server_refusals(server), 0);
    hang_up(&client);
}

TEST(an_answer_that_is_given_just_before_the_close_arrives)
{
    wire client = ask("GET /later HTTP/1.1\r\n\r\n");
    RUN_UNTIL(held_count == 1);
    ls_http_answer(held[0], 200, "text/plain", ls_bytes_of_text("goodbye"));
    stop();
    hear(&client);
    ck_assert_contains(ls_buffer_text(&client.in), "goodbye");
    hang_up(&client);
}

TEST(head_gets_the_length_and_no_body)
{
    wire client = ask("HEAD / HTTP/1.0\r\n\r\n");
    ck_assert_str_eq(strstr(hear_out(&client), "Content-Length"), "Content-Length: 29\r\n\r\n");
    hang_up(&client);
}

TEST(the_largest_body_is_invited_and_taken)
{
    static uint8_t body[LS_HTTP_MAX_BODY];
    wire client = ask("POST / HTTP/1.1\r\nConnection: close\r\nExpect: "
                      "100-continue\r\nContent-Length: 1048576\r\n\r\n");
    RUN_UNTIL(hear(&client));
    ck_assert_contains(ls_buffer_text(&client.in), "100 Continue");
    say(&client, (ls_bytes){memset(body, 'x', sizeof body), sizeof body});
    ck_assert_uint_eq(strlen(strstr(hear_out(&client), "xx")), sizeof body + 1);
    hang_up(&client);
}

TEST(the_largest_body_may_come_in_the_smallest_chunks_but_not_a_byte_more)
{
    ls_buffer request = {0};
    ls_print(&request, CHUNKED);
    ls_print(&request, "f0000\r\n%0983040d\r\n", 0);
    for (int i = 0; i < LS_HTTP_MAX_BODY - 0xf0000; i++)
        ls_print(&request, "1\r\nx\r\n");
    ls_print(&request, "0\r\n\r\n");
    expect(ls_buffer_text(&request), "xxx.");
    ls_buffer_clear(&request);
    ls_print(&request, CHUNKED "1\r\nx\r\n100000\r\n%01048576d\r\n0\r\n\r\n", 0);
    expect(ls_buffer_text(&request), "HTTP/1.1 413");
    ls_buffer_free(&request);
}

TEST(bodies_that_are_never_finished_hold_only_so_much_memory)
{
    static uint8_t body[LS_HTTP_MAX_BODY];
    wire clients[34];
    for (size_t i = 0; i < LS_COUNT(clients); i++) {
        clients[i] = ask("POST / HTTP/1.1\r\nConnection: close\r\nContent-Length: 1048576\r\n\r\n");
        say(&clients[i], (ls_bytes){body, sizeof body - (i < 33)});
        if (i == 32)
            RUN_UNTIL(server->body_bytes > (31 << 20) + (1 << 19));
    }
    ck_assert_contains(hear_out(&clients[33]), "HTTP/1.1 503");
    for (size_t i = 0; i < LS_COUNT(clients); i++)
        hang_up(&clients[i]);
    /* libmicrohttpd can miss an end that comes together with data, and then the deadline finds it.
     */
    RUN_UNTIL((skip_ms(100), server->body_bytes == 0));
}

TEST(a_client_that_sends_all_of_a_huge_body_still_reads_its_refusal)
{
    static uint8_t body[8000000];
    wire client = ask("POST / HTTP/1.1\r\nContent-Length: 8000000\r\n\r\n");
    ck_assert(say(&client, (ls_bytes){body, sizeof body}));
    ck_assert_contains(hear_out(&client), "413");
    ck_assert_uint_eq(ls_http_server_refusals(server), 1);
    hang_up(&client);
}

TEST(what_is_not_http_or_has_too_long_a_head_reaches_no_handler)
{
    ls_buffer huge = {0};
    ls_print(&huge, "GET /later HTTP/1.1\r\nCookie: %08192d\r\n\r\n", 0);
    const char *bad[] = {ls_buffer_text(&huge), "\x16\x03\x01\x02\x01\x01\x01\xfc\x03\r\n\r\n",
                         "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"};
    for (size_t i = 0; i < LS_COUNT(bad); i++) {
        wire client = ask(bad[i]);
        ck_assert_ptr_null(strstr(hear_out(&client), " 200 "));
        hang_up(&client);
    }
    ck_assert_uint_eq(held_count, 0);
    RUN_UNTIL(ls_http_server_refusals(server) == LS_COUNT(bad));
    expect("GET / HTTP/1.1\r\n\r\n", "200 OK");
    ls_buffer_free(&huge);
}

TEST(a_late_answer_costs_no_cpu_and_reaches_a_client_that_closed_its_half)
{
    wire client = ask("GET /later HTTP/1.1\r\n\r\n");
    RUN_UNTIL(held_count == 1);
    say(&client, ls_bytes_of_text("more"));
    shutdown(client.socket, SHUT_WR);
    /* Only a timer can wake an idle loop: a spinning one would do all these turns at once. */
    uint64_t began_ns = uv_hrtime();
    int turns = 0;
    for (; uv_hrtime() - began_ns < 100000000; turns++)
        uv_run(test_loop(), UV_RUN_ONCE);
    ck_assert_int_lt(turns, 20);
    ls_http_fail(held[0], 409, "a \"%s\"", "clash");
    await(&client, "{\"ok\":false,\"error\":\"a \\\"clash\\\"\"}");
    hang_up(&client);
}

TEST(a_request_can_be_answered_after_its_client_or_the_server_has_gone)
{
    wire gone = ask("GET /later HTTP/1.1\r\n\r\n"), left = ask("GET /later HTTP/1.1\r\n\r\n");
    RUN_UNTIL(held_count == 2);
    hang_up(&gone);
    ls_http_answer(held[0], 204, NULL, (ls_bytes){0});
    ls_http_server_close(server);
    server = NULL;
    ck_assert_str_eq(hear_out(&left), "");
    ck_assert_str_eq(held[1]->path, "/later");
    ls_http_answer_file(held[1], "text/plain", "/dev/null");
    hang_up(&left);
}

TEST(a_large_file_arrives_whole_and_a_client_that_will_not_read_it_is_dropped)
{
    enum { SIZE = 20000003 };
    char path[512], request[600];
    snprintf(path, sizeof path, "%s/big", ls_test_folder());
    snprintf(request, sizeof request, "GET /file?name=%s HTTP/1.0\r\n\r\n", path);
    ls_buffer contents = {0};
    while (contents.size < SIZE)
        ls_write_u64(&contents, contents.size);
    FILE *file = fopen(path, "wb");
    fwrite(contents.data, 1, SIZE, file);
    fclose(file);

    wire stalled = ask(request), reader = ask(request);
    const char *body = strstr(hear_out(&reader), "Content-Length: 20000003\r\n\r\n") + 28;
    ck_assert_uint_eq((const char *)reader.in.data + reader.in.size - body, SIZE);
    ck_assert(memcmp(body, contents.data, SIZE) == 0);
    hang_up(&reader);
    RUN_UNTIL((skip_ms(30000), ls_http_server_refusals(server) == 1));
    hear_out(&stalled);
    ck_assert_uint_lt(stalled.in.size, SIZE);
    hang_up(&stalled);
    ls_buffer_free(&contents);
}

/* The clock stands still until the quick one has its answer. */
TEST(slow_clients_make_way_for_a_quick_one_at_once_and_then_time_out)
{
    const char *starts[] = {"", "GET / HT", "POST / HTTP/1.1\r\nContent-Length: 9\r\n\r\nx"};
    wire slow[LS_HTTP_MAX_CONNECTIONS + 50];
    for (size_t i = 0; i < LS_COUNT(slow); i++)
        slow[i] = ask(starts[i % LS_COUNT(starts)]);
    expect("GET / HTTP/1.1\r\n\r\n", "200 OK");
    ck_assert_uint_eq(ls_http_server_refusals(server), 51);
    skip_ms(10000);
    for (size_t i = 0; i < LS_COUNT(slow); i++) {
        ck_assert_str_eq(hear_out(&slow[i]), "");
        hang_up(&slow[i]);
    }
    ck_assert_uint_eq(ls_http_server_refusals(server), LS_COUNT(slow));
}

TEST(a_client_that_drips_its_request_gains_no_time)
{
    wire client = ask("GET / HTTP/1.1\r\nA: ");
    for (int second = 0; second < 10; second++) {
        say(&client, ls_bytes_of_text("a"));
        turn();
        skip_ms(1000);
    }
    ck_assert_str_eq(hear_out(&client), "");
    hang_up(&client);
}

TEST(a_client_that_reads_nothing_makes_way_for_a_quick_one_at_once)
{
    static uint8_t large[20000000];
    wire clients[LS_HTTP_MAX_CONNECTIONS];
    for (size_t i = 0; i < LS_COUNT(clients); i++)
        clients[i] = ask("GET /later HTTP/1.1\r\n\r\n");
    RUN_UNTIL(held_count == LS_HTTP_MAX_CONNECTIONS);
    ls_http_answer(held[0], 200, "text/plain", (ls_bytes){large, sizeof large});
    expect("GET / HTTP/1.1\r\n\r\n", "200 OK");
    ck_assert_uint_eq(ls_http_server_refusals(server), 1);
    stop();
    for (size_t i = 0; i < LS_COUNT(clients); i++) {
        if (i > 0)
            ls_http_answer(held[i], 204, NULL, (ls_bytes){0});
        hang_up(&clients[i]);
    }
}

TEST(a_client_that_asks_on_and_reads_nothing_soon_stops_being_served)
{
    enum { ASKED = 2000 };
    ls_buffer pipeline = {0};
    for (int i = 0; i < ASKED; i++)
        ls_print(&pipeline, "GET /?q=%01000d HTTP/1.1\r\n\r\n", i);
    wire client = ask("");
    size_t sent = 0;
    for (int i = 0; i < 4 * ASKED; i++) {
        ssize_t size =
            send(client.socket, pipeline.data + sent, pipeline.size - sent, MSG_DONTWAIT);
        sent += LS_MAX(size, 0);
        uv_run(test_loop(), UV_RUN_NOWAIT);
    }
    ck_assert_uint_gt(handled, 0);
    ck_assert_uint_lt(handled, ASKED / 4); /* its own socket's buffer takes a hundred or so */
    ls_buffer_free(&pipeline);
    hang_up(&client);
}

TEST(with_every_connection_awaiting_an_answer_a_newcomer_waits_its_turn)
{
    wire waiting[LS_HTTP_MAX_CONNECTIONS];
    for (size_t i = 0; i < LS_COUNT(waiting); i++)
        waiting[i] = ask("GET /later HTTP/1.1\r\n\r\n");
    RUN_UNTIL(held_count == LS_HTTP_MAX_CONNECTIONS);
    wire late = ask("GET / HTTP/1.1\r\n\r\n");
    skip_ms(500);
    turn();
    ck_assert_uint_eq(hear(&late), 0);
    for (size_t i = 0; i < LS_COUNT(waiting); i++) {
        ls_http_answer(held[i], 201, NULL, (ls_bytes){0});
        await(&waiting[i], "201 Created");
        hang_up(&waiting[i]);
    }
    await(&late, "200 OK");
    hang_up(&late);
}

TEST(a_pool_that_opens_all_its_connections_before_it_asks_loses_none)
{
    wire pool[LS_HTTP_MAX_CONNECTIONS];
    for (size_t i = 0; i < LS_COUNT(pool); i++)
        pool[i] = ask("");
    for (size_t i = 0; i < LS_COUNT(pool); i++)
        say(&pool[i], ls_bytes_of_text("GET / HTTP/1.1\r\n\r\n"));
    for (size_t i = 0; i < LS_COUNT(pool); i++) {
        await(&pool[i], "200 OK");
        hang_up(&pool[i]);
    }
}

TEST(it_works_beside_thousands_of_open_journals)
{
    for (int i = 0; i < 2000; i++)
        ck_assert_int_ge(dup(STDERR_FILENO), 0);
    expect("GET / HTTP/1.1\r\n\r\n", "200 OK");
}

TEST(an_address_that_cannot_be_had_is_named)
{
    ls_error error;
    ls_http_config config = {"127.0.0.1", ls_http_server_port(server), .handle = handle};
    ck_assert_ptr_null(ls_http_server_start(test_loop(), &config, &error));
    ck_assert_contains(error.text, "in use");
    config.host = "nowhere";
    ck_assert_ptr_null(ls_http_server_start(test_loop(), &config, &error));
    ck_assert_contains(error.text, "'nowhere'");
}
