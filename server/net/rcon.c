/*     | size:32 | id:32 | type:32 | text | 0 | 0 |      little-endian; `size` counts what follows
 */
#include "net/rcon.h"

#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "net/listener.h"

enum { TYPE_ANSWER = 0, TYPE_COMMAND = 2, TYPE_LOGIN_ANSWER = 2, TYPE_LOGIN = 3 };

enum {
    EMPTY_PACKET = 10,
    PAGE = 4000, /* leaves room in a packet for the line that offers more */
    MAX_UNREAD = 1024 * 1024,
    LOGIN_MS = 10000,
    WRITE_MS = 30000,
    SWEEP_MS = 1000,
    KEEPALIVE_S = 60,
};

typedef struct client {
    ls_rcon_request request;
    ls_rcon *rcon;    /* NULL once it is ending */
    uint32_t holders; /* the socket, and a request that is not yet answered */
    uv_tcp_t socket;
    uv_write_t write;
    ls_peer_name peer;
    uint64_t deadline_ms; /* or UINT64_MAX */
    bool logged_in, refused;
    void *session;
    ls_buffer unread; /* the pages to come */
    size_t in_size;   /* the packet being answered stays at the front */
    uint8_t in[4 + LS_RCON_MAX_PACKET];
    uint8_t out[4 + LS_RCON_MAX_PACKET];
} client;

struct ls_rcon {
    ls_rcon_config config;
    ls_listener *listener;
    uv_timer_t sweeper;
    client *clients[LS_RCON_MAX_CLIENTS]; /* the oldest first */
    size_t count;
    uint64_t refusals;
};

static void release(client *who)
{
    if (--who->holders > 0)
        return;
    ls_buffer_free(&who->unread);
    free(who->session);
    free(who);
}

static void on_client_closed(uv_handle_t *handle)
{
    release(LS_OWNER(handle, client, socket));
}

static void hang_up(client *who)
{
    ls_rcon *rcon = who->rcon;
    size_t kept = 0;
    for (size_t i = 0; i < rcon->count; i++)
        if (rcon->clients[i] != who)
            rcon->clients[kept++] = rcon->clients[i];
    rcon->count = kept;
    rcon->refusals += who->refused;
    who->rcon = NULL;
    uv_close((uv_handle_t *)&who->socket, on_client_closed);
}

static void refuse(client *who)
{
    who->refused = true;
    hang_up(who);
}

static void serve(client *who);

static void on_written(uv_write_t *write, int status)
{
    client *who = LS_OWNER(write, client, write);
    if (!who->rcon)
        return;
    who->deadline_ms = UINT64_MAX;
    size_t answered = 4 + ls_load_u32(who->in);
    who->in_size -= answered;
    memmove(who->in, who->in + answered, who->in_size);
    if (status < 0 || who->refused)
        hang_up(who);
    else
        serve(who);
}

static void answer(client *who, uint32_t type, ls_bytes text)
{
    ls_buffer out = ls_buffer_over(who->out, sizeof who->out);
    ls_write_u32(&out, EMPTY_PACKET + (uint32_t)text.size);
    ls_write_u32(&out, who->refused ? UINT32_MAX : ls_load_u32(who->in + 4));
    ls_write_u32(&out, type);
    ls_write(&out, text.data, text.size);
    ls_write_u16(&out, 0);
    uv_buf_t packet = {.base = (char *)out.data, .len = out.size};
    who->deadline_ms = uv_now(who->socket.loop) + WRITE_MS;
    if (uv_write(&who->write, (uv_stream_t *)&who->socket, &packet, 1, on_written) != 0)
        hang_up(who);
}

/* How much of `text` fits in `limit`: whole lines if it can, and whole characters. */
static size_t cut(ls_bytes text, size_t limit)
{
    if (text.size <= limit)
        return text.size;
    for (size_t size = limit; size > 0; size--)
        if (text.data[size - 1] == '\n')
            return size;
    size_t size = limit;
    while (size > limit - 3 && (text.data[size] & 0xc0) == 0x80)
        size--;
    return size;
}

static void answer_page(client *who)
{
    ls_buffer page = {0};
    size_t size = cut(ls_buffer_bytes(&who->unread), PAGE);
    ls_write(&page, who->unread.data, size);
    if (size < who->unread.size) {
        ls_buffer_consume(&who->unread, size);
        ls_print(&page, "%s(%zu more bytes: send 'more')\n",
                 page.data[size - 1] == '\n' ? "" : "\n", who->unread.size);
    } else {
        ls_buffer_free(&who->unread);
    }
    answer(who, TYPE_ANSWER, ls_buffer_bytes(&page));
    ls_buffer_free(&page);
}

void ls_rcon_answer(ls_rcon_request *request, ls_bytes text)
{
    client *who = LS_OWNER(request, client, request);
    if (who->rcon) {
        size_t size = cut(text, MAX_UNREAD);
        ls_buffer_clear(&who->unread);
        ls_write(&who->unread, text.data, size);
        if (size < text.size)
            ls_print(&who->unread, "(the rest is beyond RCON's limit of 1 MiB)\n");
        answer_page(who);
    }
    release(who);
}

static void take_packet(client *who, uint32_t type, const char *text)
{
    const ls_rcon_config *config = &who->rcon->config;
    if (type == TYPE_LOGIN)
        who->logged_in = config->admit(config->context, ls_bytes_of_text(text));
    who->refused = !who->logged_in;
    if (type == TYPE_LOGIN || who->refused) {
        answer(who, TYPE_LOGIN_ANSWER, (ls_bytes){0});
    } else if (type != TYPE_COMMAND) {
        /* Some clients send an empty answer after a command, and read until it comes back. */
        answer(who, TYPE_ANSWER, (ls_bytes){0});
    } else if (ls_text_same(text, "more")) {
        if (who->unread.size == 0)
            ls_print(&who->unread, "There is no more.\n");
        answer_page(who);
    } else {
        who->holders++;
        who->request = (ls_rcon_request){who->peer.text, text};
        config->run(config->context, who->session, &who->request);
    }
}

static void lend_room(uv_handle_t *handle, size_t wanted, uv_buf_t *buffer)
{
    (void)wanted;
    client *who = LS_OWNER(handle, client, socket);
    *buffer =
        (uv_buf_t){.base = (char *)who->in + who->in_size, .len = sizeof who->in - who->in_size};
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer)
{
    (void)buffer;
    client *who = LS_OWNER(stream, client, socket);
    if (size < 0) {
        hang_up(who);
        return;
    }
    who->in_size += (size_t)size;
    serve(who);
}

/* Takes the next packet, or waits for it. */
static void serve(client *who)
{
    size_t size = who->in_size >= 4 ? ls_load_u32(who->in) : EMPTY_PACKET;
    bool whole = who->in_size >= 4 + size;
    if (size < EMPTY_PACKET || size > LS_RCON_MAX_PACKET || (whole && who->in[4 + size - 2] != 0)) {
        refuse(who);
    } else if (!whole) {
        uv_read_start((uv_stream_t *)&who->socket, lend_room, on_read);
    } else {
        uv_read_stop((uv_stream_t *)&who->socket);
        take_packet(who, ls_load_u32(who->in + 8), (char *)who->in + 12);
    }
}

static void on_sweep(uv_timer_t *timer)
{
    ls_rcon *rcon = LS_OWNER(timer, ls_rcon, sweeper);
    for (size_t i = rcon->count; i-- > 0;)
        if (uv_now(timer->loop) >= rcon->clients[i]->deadline_ms)
            refuse(rcon->clients[i]);
    if (rcon->count == 0)
        uv_timer_stop(timer);
}

static void on_accepted(void *context, int descriptor, const ls_peer_name *peer)
{
    ls_rcon *rcon = context;
    for (size_t i = 0; rcon->count == LS_RCON_MAX_CLIENTS && i < rcon->count; i++)
        if (!rcon->clients[i]->logged_in)
            refuse(rcon->clients[i]);
    if (rcon->count == LS_RCON_MAX_CLIENTS) {
        rcon->refusals++;
        close(descriptor);
        return;
    }
    client *who = rcon->clients[rcon->count++] = ls_alloc(1, sizeof *who);
    who->rcon = rcon;
    who->holders = 1;
    who->peer = *peer;
    who->session = ls_alloc(1, rcon->config.session_size);
    who->deadline_ms = uv_now(rcon->sweeper.loop) + LOGIN_MS;
    uv_tcp_init(rcon->sweeper.loop, &who->socket);
    uv_tcp_open(&who->socket, descriptor);
    uv_tcp_nodelay(&who->socket, true);
    uv_tcp_keepalive(&who->socket, true, KEEPALIVE_S);
    if (!uv_is_active((uv_handle_t *)&rcon->sweeper))
        uv_timer_start(&rcon->sweeper, on_sweep, SWEEP_MS, SWEEP_MS);
    serve(who);
}

ls_rcon *ls_rcon_start(uv_loop_t *loop, const ls_rcon_config *config, ls_error *error)
{
    ls_rcon *rcon = ls_alloc(1, sizeof *rcon);
    rcon->config = *config;
    rcon->listener = ls_listener_start(loop, config->host, config->port, on_accepted, rcon, error);
    if (!rcon->listener) {
        free(rcon);
        return NULL;
    }
    uv_timer_init(loop, &rcon->sweeper);
    return rcon;
}

static void on_rcon_closed(uv_handle_t *handle)
{
    free(LS_OWNER(handle, ls_rcon, sweeper));
}

void ls_rcon_close(ls_rcon *rcon)
{
    if (!rcon)
        return;
    while (rcon->count > 0)
        hang_up(rcon->clients[0]);
    ls_listener_close(rcon->listener);
    uv_close((uv_handle_t *)&rcon->sweeper, on_rcon_closed);
}

uint16_t ls_rcon_port(const ls_rcon *rcon)
{
    return ls_listener_port(rcon->listener);
}

uint64_t ls_rcon_refusals(const ls_rcon *rcon)
{
    return rcon->refusals;
}
