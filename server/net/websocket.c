#include "net/websocket.h"

#include <errno.h>
#include <gnutls/crypto.h>
#include <sodium.h>
#include <string.h>
#include <wslay/wslay.h>

#include "base/memory.h"
#include "base/rate.h"
#include "base/text.h"

enum {
    KEY_CHARACTERS = 24,
    SHA1_BYTES = 20,
    READ_BYTES = 8192, /* at a turn of the loop, so that a flood holds up no one */
    SEND_BUFFER_BYTES = 48 * 1024,
    MAX_IDLE_QUEUE_BYTES = 4096,
    /* Pings, pongs and fragments, of which the owner hears nothing. */
    SIDE_FRAMES_PER_SECOND = 50,
    SIDE_FRAME_BURST = 100,
};

struct ls_websocket {
    ls_http_stream stream;
    ls_websocket_events events;
    wslay_event_context_ptr wslay;
    uv_poll_t poll;
    int awaited; /* the poll's events */
    ls_reader arrived;
    ls_buffer queue;
    ls_rate side_frames;
    ls_websocket_status status;
    bool said_all;
};

static bool has_header(ls_http_request *request, const char *name, const char *value)
{
    const char *found = ls_http_header(request, name);
    return found && ls_text_same(found, value);
}

static void add_acceptance(ls_http_request *request, const char *key)
{
    ls_buffer text = {0};
    uint8_t digest[SHA1_BYTES];
    char accept[sodium_base64_ENCODED_LEN(SHA1_BYTES, sodium_base64_VARIANT_ORIGINAL)];
    ls_print(&text, "%s258EAFA5-E914-47DA-95CA-C5AB0DC85B11", key);
    gnutls_hash_fast(GNUTLS_DIG_SHA1, text.data, text.size, digest);
    sodium_bin2base64(accept, sizeof accept, digest, sizeof digest, sodium_base64_VARIANT_ORIGINAL);
    ls_http_add_header(request, "Sec-WebSocket-Accept", accept);
    ls_buffer_free(&text);
}

void ls_websocket_answer(ls_http_request *request, ls_http_upgraded *upgraded, void *context)
{
    const char *key = ls_http_header(request, "Sec-WebSocket-Key");
    ls_http_add_header(request, "Upgrade", "websocket");
    if (strcmp(request->method, "GET") == 0 && has_header(request, "Upgrade", "websocket") &&
        has_header(request, "Sec-WebSocket-Version", "13") && key &&
        strlen(key) == KEY_CHARACTERS) {
        add_acceptance(request, key);
        ls_http_upgrade(request, upgraded, context);
        return;
    }
    ls_http_add_header(request, "Sec-WebSocket-Version", "13");
    ls_http_add_header(request, "Connection", "close");
    ls_http_fail(request, 426, "this port takes only players, by WebSocket version 13");
}

static ssize_t give_arrived(wslay_event_context_ptr wslay, uint8_t *to, size_t capacity, int flags,
                            void *context)
{
    (void)flags;
    ls_websocket *self = context;
    size_t size = self->status.closing ? 0 : LS_MIN(self->arrived.left, capacity);
    if (size == 0) {
        wslay_event_set_error(wslay, WSLAY_ERR_WOULDBLOCK);
        return -1;
    }
    ls_read(&self->arrived, to, size);
    return (ssize_t)size;
}

static ssize_t enqueue(wslay_event_context_ptr wslay, const uint8_t *data, size_t size, int flags,
                       void *context)
{
    (void)wslay, (void)flags;
    ls_websocket *self = context;
    if (self->queue.size == 0)
        self->status.waiting_since_ms = uv_now(self->poll.loop);
    ls_write(&self->queue, data, size);
    return (ssize_t)size;
}

void ls_websocket_send(ls_websocket *self, ls_bytes message)
{
    if (self->status.closing)
        return;
    wslay_event_queue_msg(
        self->wslay, &(struct wslay_event_msg){WSLAY_BINARY_FRAME, message.data, message.size});
    wslay_event_send(self->wslay);
}

void ls_websocket_close(ls_websocket *self, ls_close_code code)
{
    if (self->status.closing)
        return;
    self->status.closing = true;
    self->status.violated = code == LS_CLOSE_VIOLATION || code == LS_CLOSE_NOT_BINARY;
    wslay_event_queue_close(self->wslay, (uint16_t)code, NULL, 0);
    wslay_event_send(self->wslay);
}

static void on_frame(wslay_event_context_ptr wslay,
                     const struct wslay_event_on_frame_recv_start_arg *frame, void *context)
{
    (void)wslay;
    ls_websocket *self = context;
    if (frame->opcode == WSLAY_TEXT_FRAME)
        ls_websocket_close(self, LS_CLOSE_NOT_BINARY);
    else if (frame->opcode != WSLAY_BINARY_FRAME &&
             !ls_rate_take(&self->side_frames, uv_now(self->poll.loop) * 1000,
                           SIDE_FRAMES_PER_SECOND, SIDE_FRAME_BURST))
        ls_websocket_close(self, LS_CLOSE_VIOLATION);
}

static void on_message(wslay_event_context_ptr wslay,
                       const struct wslay_event_on_msg_recv_arg *message, void *context)
{
    (void)wslay;
    ls_websocket *self = context;
    if (message->opcode == WSLAY_BINARY_FRAME && !self->status.closing)
        self->events.message(self->events.context, (ls_bytes){message->msg, message->msg_length});
}

static bool is_passing(int error)
{
    return error == EAGAIN || error == EINTR;
}

/* One that is closing still reads. To close a socket with unread input resets it, and the other
 * end might never see the code. */
static void receive(ls_websocket *self)
{
    uint8_t bytes[READ_BYTES];
    ssize_t size = recv(self->stream.descriptor, bytes, sizeof bytes, MSG_DONTWAIT);
    if (size == 0 || (size < 0 && !is_passing(errno)))
        self->status.closing = self->status.ended = true;
    if (size <= 0 || self->status.closing)
        return;
    self->arrived = ls_reader_of((ls_bytes){bytes, (size_t)size});
    bool failed = wslay_event_recv(self->wslay) != 0;
    self->arrived = (ls_reader){0};
    wslay_event_send(self->wslay); /* its pongs, or a close of its own */
    if (self->status.closing || (!failed && wslay_event_want_read(self->wslay)))
        return;
    self->status.closing = true;
    self->status.violated = !wslay_event_get_close_received(self->wslay);
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    ls_websocket *self = LS_OWNER(poll, ls_websocket, poll);
    if (status < 0)
        self->status.closing = self->status.ended = true;
    else if (events & UV_READABLE)
        receive(self);
    ls_websocket_flush(self);
    self->events.changed(self->events.context);
}

/* A socket that fails here is also readable, and is found to have ended there. */
static void write_queue(ls_websocket *self)
{
    ssize_t size = send(self->stream.descriptor, self->queue.data, self->queue.size,
                        MSG_DONTWAIT | MSG_NOSIGNAL);
    if (size <= 0)
        return;
    self->status.waiting_since_ms = uv_now(self->poll.loop);
    ls_buffer_consume(&self->queue, (size_t)size);
    if (self->queue.size == 0 && self->queue.capacity > MAX_IDLE_QUEUE_BYTES)
        ls_buffer_free(&self->queue);
}

void ls_websocket_flush(ls_websocket *self)
{
    if (self->status.ended)
        return;
    if (self->queue.size > 0)
        write_queue(self);
    if (self->queue.size == 0 && self->status.closing && !self->said_all) {
        self->said_all = true;
        shutdown(self->stream.descriptor, SHUT_WR);
    }
    int wanted = UV_READABLE | (self->queue.size > 0 ? UV_WRITABLE : 0);
    if (wanted != self->awaited)
        uv_poll_start(&self->poll, wanted, on_ready);
    self->awaited = wanted;
}

ls_websocket *ls_websocket_open(uv_loop_t *loop, const ls_http_stream *stream, size_t max_message,
                                const ls_websocket_events *events)
{
    static const struct wslay_event_callbacks callbacks = {
        .recv_callback = give_arrived,
        .send_callback = enqueue,
        .on_frame_recv_start_callback = on_frame,
        .on_msg_recv_callback = on_message,
    };
    ls_websocket *self = ls_alloc(1, sizeof *self);
    self->stream = *stream;
    self->events = *events;
    if (wslay_event_context_server_init(&self->wslay, &callbacks, self) != 0)
        abort(); /* out of memory */
    wslay_event_config_set_max_recv_msg_length(self->wslay, max_message);
    setsockopt(stream->descriptor, SOL_SOCKET, SO_SNDBUF, &(int){SEND_BUFFER_BYTES}, sizeof(int));
    uv_poll_init_socket(loop, &self->poll, stream->descriptor);
    if (stream->spoke_early) /* which RFC 6455 forbids */
        ls_websocket_close(self, LS_CLOSE_VIOLATION);
    ls_websocket_flush(self);
    return self;
}

ls_websocket_status ls_websocket_status_of(const ls_websocket *self)
{
    ls_websocket_status status = self->status;
    status.queued_bytes = self->queue.size;
    return status;
}

static void on_closed(uv_handle_t *poll)
{
    free(LS_OWNER(poll, ls_websocket, poll));
}

void ls_websocket_destroy(ls_websocket *self)
{
    wslay_event_context_free(self->wslay);
    ls_buffer_free(&self->queue);
    uv_close((uv_handle_t *)&self->poll, on_closed);
    ls_http_stream_close(&self->stream);
}
