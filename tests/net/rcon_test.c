#include "net/rcon.h"

#include "base/text.h"
#include "net/rig.h"

enum { ANSWER = 0, COMMAND = 2, LOGIN = 3 };

static ls_rcon *rcon;
static ls_rcon_request *held;
static ls_buffer long_output;
static uint32_t commands_run;

static bool admit(void *context, ls_bytes password)
{
    (void)context;
    return ls_bytes_equal(password, ls_bytes_of_text("open"));
}

static void run(void *context, void *session, ls_rcon_request *request)
{
    (void)context;
    commands_run++;
    ls_error text;
    ls_error_set(&text, "%d:%s", ++*(int *)session, request->line);
    if (strcmp(request->line, "later") == 0)
        held = request;
    else if (strcmp(request->line, "long") == 0)
        ls_rcon_answer(request, ls_buffer_bytes(&long_output));
    else
        ls_rcon_answer(request, ls_bytes_of_text(text.text));
}

static void start(void)
{
    ls_error error;
    ls_rcon_config config = {
        .host = "127.0.0.1", .admit = admit, .session_size = sizeof(int), .run = run};
    rcon = ls_rcon_start(test_loop(), &config, &error);
    ck_assert_msg(rcon, "%s", error.text);
}

/* A test may do this early. */
static void stop(void)
{
    if (rcon)
        ls_rcon_close(rcon);
    rcon = NULL;
    finish_loop();
}

AROUND_EACH_TEST(start, stop)

static void put(wire *client, int32_t id, uint32_t type, const char *text)
{
    ls_buffer out = {0};
    ls_write_u32(&out, 10 + strlen(text));
    ls_write_u32(&out, id);
    ls_write_u32(&out, type);
    ls_write(&out, text, strlen(text));
    ls_write_u16(&out, 0);
    say(client, ls_buffer_bytes(&out));
    ls_buffer_free(&out);
}

static const char *get(wire *client, int32_t id, uint32_t type)
{
    static char text[LS_RCON_MAX_PACKET];
    RUN_UNTIL(hear(client) >= 4 && client->in.size >= 4 + ls_load_u32(client->in.data));
    uint32_t size = ls_load_u32(client->in.data);
    ck_assert_uint_le(size, LS_RCON_MAX_PACKET);
    ck_assert_int_eq((int32_t)ls_load_u32(client->in.data + 4), id);
    ck_assert_uint_eq(ls_load_u32(client->in.data + 8), type);
    memcpy(text, client->in.data + 12, size - 8);
    ls_buffer_consume(&client->in, 4 + size);
    return text;
}

static wire log_in(void)
{
    wire client = dial(ls_rcon_port(rcon));
    put(&client, 7, LOGIN, "open");
    get(&client, 7, COMMAND);
    return client;
}

TEST(commands_sent_together_are_answered_in_order_each_in_its_own_session)
{
    wire first = log_in(), second = log_in();
    put(&first, 1, COMMAND, "later");
    put(&first, 2, COMMAND, "b");
    put(&first, 3, ANSWER, "");
    RUN_UNTIL(held);
    put(&second, 4, COMMAND, "c");
    ck_assert_str_eq(get(&second, 4, ANSWER), "1:c");
    ls_rcon_answer(held, ls_bytes_of_text(held->line));
    ck_assert_str_eq(get(&first, 1, ANSWER), "later");
    ck_assert_str_eq(get(&first, 2, ANSWER), "2:b");
    ck_assert_str_eq(get(&first, 3, ANSWER), "");
    ck_assert_mem_eq(get(&first, 3, ANSWER), "\0\1\0\0\0", 6);

    held = NULL;
    put(&first, 5, COMMAND, "later");
    RUN_UNTIL(held);
    stop();
    ls_rcon_answer(held, ls_bytes_of_text("to no one"));
    held = NULL;
    hang_up(&first);
    hang_up(&second);
}

TEST(a_strict_client_gets_the_answer_then_its_echo_then_valves_marker)
{
    static const char expected[] = "\15\0\0\0\1\0\0\0\0\0\0\0"
                                   "1:a\0\0"
                                   "\12\0\0\0\2\0\0\0\0\0\0\0"
                                   "\0\0"
                                   "\16\0\0\0\2\0\0\0\0\0\0\0"
                                   "\0\1\0\0\0\0";
    wire client = log_in();
    put(&client, 1, COMMAND, "a");
    put(&client, 2, ANSWER, "");
    shutdown(client.socket, SHUT_WR);
    hear_out(&client);
    ck_assert_uint_eq(client.in.size, sizeof expected - 1);
    ck_assert_mem_eq(client.in.data, expected, sizeof expected - 1);
    hang_up(&client);
}

TEST_EACH(without_the_password_nothing_runs, 2)
{
    wire client = dial(ls_rcon_port(rcon));
    put(&client, 1, _i ? LOGIN : COMMAND, _i ? "opens" : "open");
    put(&client, 2, LOGIN, "open");
    put(&client, 3, COMMAND, "a");
    get(&client, -1, COMMAND);
    hear_out(&client);
    ck_assert_uint_eq(client.in.size + commands_run, 0);
    ck_assert_uint_eq(ls_rcon_refusals(rcon), 1);
    hang_up(&client);
}

static const uint8_t malformed[][14] = {
    {9}, {1, 16}, {255, 255, 255, 255}, {10, 0, 0, 0, 1, 0, 0, 0, COMMAND, 0, 0, 0, 'x', 'y'}};

TEST_EACH(a_malformed_packet_ends_its_connection, LS_COUNT(malformed))
{
    wire client = log_in();
    say(&client, (ls_bytes){malformed[_i], sizeof malformed[_i]});
    hear_out(&client);
    ck_assert_uint_eq(client.in.size + commands_run, 0);
    ck_assert_uint_eq(ls_rcon_refusals(rcon), 1);
    hang_up(&client);
}

TEST_EACH(long_output_comes_in_pages_of_whole_lines_or_characters, 2)
{
    for (int i = 0; i < 3000; i++)
        ls_print(&long_output, _i ? "宝箱" : "line %d\n", i);
    wire client = log_in();
    ls_buffer all = {0};
    for (const char *command = "long";; command = "more") {
        put(&client, 1, COMMAND, command);
        const char *page = get(&client, 1, ANSWER), *offer = strstr(page, "\n(");
        ls_write(&all, page, offer ? (size_t)(offer - page) + !_i : strlen(page));
        ck_assert(!_i || ls_text_is_plain(ls_buffer_text(&all)));
        if (!offer)
            break;
        ck_assert_contains(offer, "send 'more'");
    }
    ck_assert(ls_bytes_equal(ls_buffer_bytes(&all), ls_buffer_bytes(&long_output)));
    put(&client, 2, COMMAND, "more");
    ck_assert_str_eq(get(&client, 2, ANSWER), "There is no more.\n");
    ls_buffer_free(&all);
    hang_up(&client);
}

TEST(a_client_that_reads_nothing_stops_being_served_and_is_dropped)
{
    ls_print(&long_output, "%03900d", 0);
    wire client = log_in();
    for (int i = 0; i < 3000; i++)
        put(&client, i, COMMAND, "long");
    for (int i = 0; i < 3100; i++)
        turn();
    ck_assert_uint_lt(commands_run, 3000);
    RUN_UNTIL((skip_ms(30000), ls_rcon_refusals(rcon) == 1));
    hang_up(&client);
}

TEST(idlers_make_way_for_an_operator_and_time_out_while_the_operator_stays)
{
    wire idlers[LS_RCON_MAX_CLIENTS + 4];
    for (size_t i = 0; i < LS_COUNT(idlers); i++)
        idlers[i] = dial(ls_rcon_port(rcon));
    wire client = log_in();
    ck_assert_uint_eq(ls_rcon_refusals(rcon), 5);
    skip_ms(3600000);
    for (size_t i = 0; i < LS_COUNT(idlers); i++) {
        hear_out(&idlers[i]);
        hang_up(&idlers[i]);
    }
    put(&client, 1, COMMAND, "a");
    ck_assert_str_eq(get(&client, 1, ANSWER), "1:a");
    hang_up(&client);
}
