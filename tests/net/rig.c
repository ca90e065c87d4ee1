#include "net/rig.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "net/listener.h"

static uint64_t skipped_ms;

static struct {
    ls_listener *listener;
    stub_handler *handler;
    stub_call calls[64];
} stub;

/* Takes the place of libuv's, for the code that is linked into the test. */
uint64_t uv_now(const uv_loop_t *loop)
{
    (void)loop;
    return skipped_ms;
}

void skip_ms(uint64_t duration_ms)
{
    skipped_ms += duration_ms;
}

uv_loop_t *test_loop(void)
{
    signal(SIGPIPE, SIG_IGN);
    return uv_default_loop();
}

static void serve(stub_call *call)
{
    hear(&call->wire);
    const char *text = ls_buffer_text(&call->wire.in);
    const char *gap = strstr(text, "\r\n\r\n"), *length = strstr(text, "Content-Length: ");
    if (!call->handled && gap && strlen(gap + 4) >= (length ? strtoul(length + 16, NULL, 10) : 0)) {
        ck_assert_int_eq(sscanf(text, "%7s %127s", call->method, call->path), 2);
        call->head = text;
        call->body = gap + 4;
        call->handled = true;
        stub.handler(call);
    } else if (call->wire.ended && !call->handled) {
        hang_up(&call->wire);
    }
}

void turn(void)
{
    uv_run(test_loop(), UV_RUN_NOWAIT);
    for (size_t i = 0; i < LS_COUNT(stub.calls); i++)
        if (stub.calls[i].wire.socket > 0)
            serve(&stub.calls[i]);
    if (uv_backend_timeout(test_loop()) != 0)
        usleep(100);
}

void finish_loop(void)
{
    stub_stop();
    uv_run(test_loop(), UV_RUN_DEFAULT);
    ck_assert_int_eq(uv_loop_close(test_loop()), 0);
}

wire dial(uint16_t port)
{
    struct sockaddr_in address;
    uv_ip4_addr("127.0.0.1", port, &address);
    wire made = {.socket = socket(AF_INET, SOCK_STREAM, 0)};
    ck_assert_int_eq(connect(made.socket, (struct sockaddr *)&address, sizeof address), 0);
    turn();
    return made;
}

bool say(wire *to, ls_bytes bytes)
{
    while (bytes.size > 0) {
        ssize_t sent = send(to->socket, bytes.data, bytes.size, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent < 0 && errno != EAGAIN)
            return false;
        if (sent < 0)
            turn();
        else
            bytes = (ls_bytes){bytes.data + sent, bytes.size - sent};
    }
    return true;
}

size_t hear(wire *from)
{
    char piece[65536];
    ssize_t size;
    while ((size = recv(from->socket, piece, sizeof piece, MSG_DONTWAIT)) > 0)
        ls_write(&from->in, piece, size);
    from->ended |= size == 0 || errno != EAGAIN;
    return from->in.size;
}

const char *hear_out(wire *from)
{
    RUN_UNTIL((hear(from), from->ended));
    return ls_buffer_text(&from->in);
}

void hang_up(wire *which)
{
    close(which->socket);
    ls_buffer_free(&which->in);
    *which = (wire){0};
}

static void on_accepted(void *context, int descriptor, const struct sockaddr *from, socklen_t size)
{
    (void)context, (void)from, (void)size;
    size_t i = 0;
    while (stub.calls[i].wire.socket > 0)
        ck_assert_uint_lt(++i, LS_COUNT(stub.calls));
    stub.calls[i] = (stub_call){.wire.socket = descriptor};
}

uint16_t stub_start(uint16_t port, stub_handler *handler)
{
    ls_error error;
    stub.handler = handler;
    stub.listener =
        ls_listener_start(test_loop(), "127.0.0.1", port, on_accepted, NULL, NULL, &error);
    ck_assert_msg(stub.listener, "%s", error.text);
    return ls_listener_port(stub.listener);
}

void stub_reply(stub_call *call, int status, const char *body)
{
    ls_buffer out = {0};
    ls_print(&out, "HTTP/1.1 %d X\r\nContent-Length: %zu\r\n\r\n%s", status, strlen(body), body);
    say(&call->wire, ls_buffer_bytes(&out));
    ls_buffer_free(&out);
    hang_up(&call->wire);
}

void stub_stop(void)
{
    if (stub.listener)
        ls_listener_close(stub.listener);
    stub.listener = NULL;
    for (size_t i = 0; i < LS_COUNT(stub.calls); i++)
        if (stub.calls[i].wire.socket > 0)
            hang_up(&stub.calls[i].wire);
}
