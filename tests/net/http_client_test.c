#include "net/http_client.h"

#include <stdio.h>

#include "net/rig.h"

static const char *script; /* what the server says before it hangs up; NULL to stay silent */
static stub_call *last_call;
static ls_buffer request, outcome;
static bool done;
static ls_http_client *client;

static void follow_script(stub_call *call)
{
    last_call = call;
    ls_print(&request, "%s", call->head);
    if (!script)
        return;
    say(&call->wire, ls_bytes_of_text(script));
    hang_up(&call->wire);
}

static void on_line(void *context, ls_bytes line)
{
    (void)context;
    ls_print(&outcome, "<%s>", line.data);
}

static void on_done(void *context, const ls_http_reply *reply)
{
    (void)context;
    ck_assert(!done);
    done = true;
    ls_print(&outcome, "%d %s", reply->status,
             reply->status ? (char *)reply->body.data : reply->error);
}

static void begin(const char *before_port, const char *after_port, ls_http_call call)
{
    char url[128];
    snprintf(url, sizeof url, "%s:%u%s", before_port, stub_start(0, follow_script), after_port);
    ls_error error;
    client = ls_http_client_new(test_loop(), url, &error);
    ck_assert_msg(client, "%s", error.text);
    call.method = call.method ? call.method : "GET";
    call.timeout_ms = call.timeout_ms ? call.timeout_ms : 100000;
    call.done = on_done;
    ls_http_client_call(client, &call);
    ck_assert(!done);
}

static const char *finish(void)
{
    RUN_UNTIL(done);
    ls_http_client_close(client);
    finish_loop();
    return ls_buffer_text(&outcome);
}

static const struct {
    const char *script, *outcome;
} answers[] = {
    {"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi", "200 hi"},
    {"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n", "200 "},
    {"HTTP/1.1 204 No Content\r\n\r\n", "204 "},
    {"HTTP/1.0 200 OK\r\n\r\nto the end", "200 to the end"},
    {"HTTP/1.1 500 Oops\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n1\r\nb\r\n0\r\n\r\n",
     "500 ab"},
    {"HTTP/1.1 401 No\r\nWWW-Authenticate: Bearer\r\nContent-Length: 2\r\n\r\nno", "401 no"},
    {"HTTP/1.1 302 Found\r\nLocation: /elsewhere\r\nContent-Length: 0\r\n\r\n", "302 "},
    {"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\ncut", "0 "},
    {"HTTP/1.1 200 OK\r\nContent-Length: 17\r\n\r\n0123456789abcdefg", "0 the answer is too long"},
    {"HTTP/1.1 200 OK\r\nContent-", "0 "},
    {"", "0 "},
    {"SSH-2.0-OpenSSH\r\n", "0 "},
};

TEST_EACH(each_kind_of_answer_is_read, LS_COUNT(answers))
{
    script = answers[_i].script;
    begin("http://127.0.0.1", "", (ls_http_call){.max_reply = 16});
    const char *got = finish();
    if (strcmp(answers[_i].outcome, "0 ") == 0) /* and then why, in libcurl's words */
        ck_assert_msg(strncmp(got, "0 ", 2) == 0 && got[2], "%s", got);
    else
        ck_assert_str_eq(got, answers[_i].outcome);
}

TEST(a_large_body_goes_to_a_name_with_the_urls_login_and_past_any_proxy)
{
    static uint8_t json[3000000];
    memset(json, '7', sizeof json);
    setenv("http_proxy", "127.0.0.1:1", 1);
    script = "HTTP/1.1 202 Accepted\r\nContent-Length: 100\r\n\r\n";
    begin("http://me:p%40ss+@localhost", "/in?key=1#part",
          (ls_http_call){.method = "POST", .json = {json, sizeof json}});
    ck_assert_str_eq(finish(), "202 ");
    ck_assert_contains(ls_buffer_text(&request), "POST /in?key=1 HTTP/1.1\r\n");
    ck_assert_contains(ls_buffer_text(&request), "Host: localhost:");
    ck_assert_contains(ls_buffer_text(&request), "Authorization: Basic bWU6cEBzcys=\r\n");
    ck_assert_uint_eq(strlen(strstr(ls_buffer_text(&request), "\r\n\r\n") + 4), sizeof json);
}

TEST(a_path_follows_the_urls_own_and_a_token_stays_on_its_line)
{
    script = answers[0].script;
    begin("http://127.0.0.1", "/base/",
          (ls_http_call){
              .method = "PATCH", .path = "/v1", .token = "a\r\nb", .json = ls_bytes_of_text("{}")});
    finish();
    ck_assert_contains(ls_buffer_text(&request), "PATCH /base/v1 HTTP/1.1\r\n");
    ck_assert_contains(ls_buffer_text(&request), "Bearer a\\x0");
}

TEST(a_stream_gives_its_lines_however_they_are_cut)
{
    begin("http://127.0.0.1", "", (ls_http_call){.max_reply = 16, .line = on_line});
    RUN_UNTIL(last_call);
    const char *stream = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
                         "6\r\none\ntw\r\n8\r\no\nthree\n\r\n";
    for (const char *at = stream; *at; at++) {
        say(&last_call->wire, (ls_bytes){(const uint8_t *)at, 1});
        turn();
    }
    RUN_UNTIL(outcome.size == 17);
    say(&last_call->wire, ls_bytes_of_text("11\r\n0123456789abcdefg\r\n"));
    ck_assert_str_eq(finish(), "<one><two><three>0 the answer is too long");
}

TEST(a_silent_server_times_out)
{
    begin("http://127.0.0.1", "", (ls_http_call){.timeout_ms = 30});
    ck_assert_str_eq(finish(), "0 no answer in time");
}

TEST_EACH(a_closed_port_is_reported, 2)
{
    begin(_i ? "http://localhost" : "http://127.0.0.1", "", (ls_http_call){0});
    stub_stop();
    ck_assert_contains(finish(), "0 Failed to connect");
}

TEST_EACH(closing_at_any_moment_abandons_the_call, 6)
{
    begin(_i % 2 ? "http://localhost" : "http://127.0.0.1", "", (ls_http_call){0});
    if (_i >= 2)
        turn();
    RUN_UNTIL(_i < 4 || last_call);
    ls_http_client_close(client);
    finish_loop();
    ck_assert(!done);
}

static const struct {
    const char *text, *outcome;
} urls[] = {
    {"HTTPS://example.org", "example.org:443"},
    {"http://[::1]:8080/a?b", "[::1]:8080"},
    {"http://u:secret@h/@x", "h:80"},
    {"example.org/secret", "begin with http://"},
    {"file:///secret", "begin with http://"},
    {"http://h:65536/secret", "Port number"},
    {"http://[::1/secret", "is not http[s]://HOST"},
    {"http://h/secret word", "is not http[s]://HOST"},
};

TEST_EACH(a_url_is_taken_or_refused_without_being_repeated, LS_COUNT(urls))
{
    ls_error said;
    client = ls_http_client_new(test_loop(), urls[_i].text, &said);
    if (client)
        ls_error_set(&said, "%s", ls_http_client_name(client));
    ls_http_client_close(client);
    finish_loop();
    ck_assert_contains(said.text, urls[_i].outcome);
    ck_assert_ptr_null(strstr(said.text, "secret"));
}
