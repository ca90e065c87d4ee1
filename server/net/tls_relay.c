#include "net/tls_relay.h"

#include <errno.h>
#include <gnutls/gnutls.h>
#include <unistd.h>

#include "base/memory.h"

enum { PIECE_BYTES = 4096, PIECES_PER_TURN = 8, LINGER_MS = 2000, HANDLES = 3 };

/* One direction. */
typedef struct flow {
    uint8_t piece[PIECE_BYTES];
    size_t sent, size;
    bool ended; /* nothing more will come */
} flow;

typedef struct end {
    int descriptor;
    uv_poll_t poll;
    int awaited; /* the poll's events */
} end;

typedef struct relay {
    gnutls_session_t session;
    ls_certificate *certificate;
    bool shaken, failed;
    end sealed, plain;
    flow in, out;
    uv_timer_t linger;
    uint32_t open_handles;
} relay;

static bool is_empty(const flow *which)
{
    return which->sent == which->size;
}

static bool is_passing(ssize_t code)
{
    return code == GNUTLS_E_AGAIN || code == GNUTLS_E_INTERRUPTED;
}

static void pass_in(relay *self)
{
    flow *in = &self->in;
    for (int i = 0; i < PIECES_PER_TURN || gnutls_record_check_pending(self->session) > 0; i++) {
        if (is_empty(in)) {
            ssize_t size =
                in->ended ? 0 : gnutls_record_recv(self->session, in->piece, PIECE_BYTES);
            if (size <= 0) {
                in->ended = !is_passing(size);
                break;
            }
            in->sent = 0, in->size = (size_t)size;
        }
        ssize_t sent =
            send(self->plain.descriptor, in->piece + in->sent, in->size - in->sent, MSG_NOSIGNAL);
        if (sent < 0 && errno == EAGAIN)
            return;
        in->sent = sent < 0 ? in->size : in->sent + (size_t)sent; /* no one wants it */
    }
    if (in->ended)
        shutdown(self->plain.descriptor, SHUT_WR);
}

static void pass_out(relay *self)
{
    flow *out = &self->out;
    for (int i = 0; i < PIECES_PER_TURN && !out->ended; i++) {
        if (is_empty(out)) {
            ssize_t size = recv(self->plain.descriptor, out->piece, PIECE_BYTES, 0);
            if (size < 0 && errno == EAGAIN)
                return;
            if (size <= 0) {
                out->ended = true;
                gnutls_bye(self->session, GNUTLS_SHUT_WR);
                shutdown(self->sealed.descriptor, SHUT_WR);
                return;
            }
            out->sent = 0, out->size = (size_t)size;
        }
        ssize_t sent =
            gnutls_record_send(self->session, out->piece + out->sent, out->size - out->sent);
        if (sent < 0) {
            self->failed = !is_passing(sent);
            return;
        }
        out->sent += (size_t)sent;
    }
}

static void on_closed(uv_handle_t *handle)
{
    relay *self = handle->data;
    if (--self->open_handles > 0)
        return;
    gnutls_deinit(self->session);
    ls_certificate_release(self->certificate);
    close(self->sealed.descriptor);
    close(self->plain.descriptor);
    free(self);
}

static void finish(uv_timer_t *linger)
{
    relay *self = linger->data;
    uv_close((uv_handle_t *)&self->sealed.poll, on_closed);
    uv_close((uv_handle_t *)&self->plain.poll, on_closed);
    uv_close((uv_handle_t *)&self->linger, on_closed);
}

static void on_ready(uv_poll_t *poll, int status, int events);

static void await(end *which, int events)
{
    if (events != which->awaited)
        uv_poll_start(&which->poll, events, on_ready);
    which->awaited = events;
}

static void await_work(relay *self)
{
    int hang_up = uv_is_active((uv_handle_t *)&self->linger) ? 0 : UV_DISCONNECT;
    if (!self->shaken) {
        await(&self->sealed,
              gnutls_record_get_direction(self->session) ? UV_WRITABLE : UV_READABLE);
        await(&self->plain, hang_up);
        return;
    }
    const flow *in = &self->in, *out = &self->out;
    await(&self->sealed,
          (is_empty(in) && !in->ended ? UV_READABLE : 0) | (is_empty(out) ? 0 : UV_WRITABLE));
    await(&self->plain, (is_empty(out) && !out->ended ? UV_READABLE : 0) |
                            (is_empty(in) ? 0 : UV_WRITABLE) | hang_up);
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    relay *self = poll->data;
    if (events & UV_DISCONNECT)
        uv_timer_start(&self->linger, finish, LINGER_MS, 0);
    if (!self->shaken) {
        int code = gnutls_handshake(self->session);
        self->shaken = code == GNUTLS_E_SUCCESS;
        self->failed = events & UV_DISCONNECT || (!self->shaken && !is_passing(code));
    }
    if (self->shaken && (poll == &self->sealed.poll || !is_empty(&self->in)))
        pass_in(self);
    if (self->shaken && (poll == &self->plain.poll || !is_empty(&self->out)))
        pass_out(self);
    if (status < 0 || self->failed || (self->in.ended && self->out.ended))
        finish(&self->linger);
    else
        await_work(self);
}

int ls_tls_relay_start(uv_loop_t *loop, int descriptor, ls_certificate *certificate)
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, pair) != 0) {
        close(descriptor);
        return -1;
    }
    relay *self = ls_alloc(1, sizeof *self);
    if (gnutls_init(&self->session, GNUTLS_SERVER | GNUTLS_NONBLOCK | GNUTLS_NO_SIGNAL) != 0 ||
        gnutls_priority_set_direct(self->session, LS_TLS_PRIORITIES, NULL) != 0)
        abort(); /* out of memory */
    self->certificate = ls_certificate_retain(certificate);
    ls_certificate_present(certificate, self->session);
    gnutls_transport_set_int(self->session, descriptor);

    self->sealed.descriptor = descriptor;
    self->plain.descriptor = pair[0];
    uv_poll_init_socket(loop, &self->sealed.poll, descriptor);
    uv_poll_init_socket(loop, &self->plain.poll, pair[0]);
    uv_timer_init(loop, &self->linger);
    self->sealed.poll.data = self->plain.poll.data = self->linger.data = self;
    self->open_handles = HANDLES;
    await(&self->sealed, UV_READABLE);
    await(&self->plain, UV_DISCONNECT);
    return pair[1];
}
