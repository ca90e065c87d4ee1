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

typedef struct connection {
    ls_rcon_request request;
    ls_rcon *rcon;       /* NULL once it is ending */
    uint32_t references; /* the socket, and a request that is not yet answered */
    uv_tcp_t socket;
    uv_write_t write;
    ls_tcp_name source;
    uint64_t deadline_ms; /* or UINT64_MAX */
    bool logged_in, refused;
    void *session;
    ls_buffer unread; /* the pages to come */
    size_t in_size;   /* the packet being answered stays at the front */
    uint8_t in[4 + LS_RCON_MAX_PACKET];
    ls_buffer out;
} connection;

struct ls_rcon {
    ls_rcon_config config;
    ls_listener *listener;
    uv_timer_t sweeper;
    connection *clients[LS_RCON_MAX_CLIENTS]; /* the oldest first */
    size_t count;
    uint64_t refusals;
};

static void release(connection *client)
{
    if (--client->references > 0)
        return;
    ls_buffer_free(&client->unread);
    ls_buffer_free(&client->out);
    free(client->session);
    free(client);
}

static void on_client_closed(uv_handle_t *handle)
{
    release(LS_OWNER(handle, connection, socket));
}

static void disconnect(connection *client)
{
    ls_rcon *rcon = client->rcon;
    size_t kept = 0;
    for (size_t i = 0; i < rcon->count; i++)
        if (rcon->clients[i] != client)
            rcon->clients[kept++] = rcon->clients[i];
    rcon->count = kept;
    rcon->refusals += client->refused;
    client->rcon = NULL;
    uv_close((uv_handle_t *)&client->socket, on_client_closed);
}

static void refuse(connection *client)
{
    client->refused = true;
    disconnect(client);
}

static void serve(connection *client);

static void on_written(uv_write_t *write, int status)
{
    connection *client = LS_OWNER(write, connection, write);
    if (!client->rcon)
        return;
    client->deadline_ms = UINT64_MAX;
    ls_buffer_clear(&client->out);
    size_t answered = 4 + ls_load_u32(client->in);
    client->in_size -= answered;
    memmove(client->in, client->in + answered, client->in_size);
    if (status < 0 || client->refused)
        disconnect(client);
    else
        serve(client);
}

static void write_packet(connection *client, uint32_t type, ls_bytes text)
{
    ls_write_u32(&client->out, EMPTY_PACKET + (uint32_t)text.size);
    ls_write_u32(&client->out, client->refused ? UINT32_MAX : ls_load_u32(client->in + 4));
    ls_write_u32(&client->out, type);
    ls_write(&client->out, text.data, text.size);
    ls_write_u16(&client->out, 0);
}

/* Sends this packet, after any that were written before it. */
static void answer(connection *client, uint32_t type, ls_bytes text)
{
    write_packet(client, type, text);
    uv_buf_t packets = {.base = (char *)client->out.data, .len = client->out.size};
    client->deadline_ms = uv_now(client->socket.loop) + WRITE_MS;
    if (uv_write(&client->write, (uv_stream_t *)&client->socket, &packets, 1, on_written) != 0)
        disconnect(client);
}

/* A client learns where an answer ends by sending an empty one after its command. Valve's server
 * echoes that and adds a packet of these four bytes, and strict clients wait for both. */
static void echo(connection *client)
{
    static const uint8_t marker[] = {0, 1, 0, 0};
    write_packet(client, TYPE_ANSWER, (ls_bytes){0});
    answer(client, TYPE_ANSWER, (ls_bytes){marker, sizeof marker});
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

static void answer_page(connection *client)
{
    ls_buffer page = {0};
    size_t size = cut(ls_buffer_bytes(&client->unread), PAGE);
    ls_write(&page, client->unread.data, size);
    if (size < client->unread.size) {
        ls_buffer_consume(&client->unread, size);
        ls_print(&page, "%s(%zu more bytes: send 'more')\n",
                 page.data[size - 1] == '\n' ? "" : "\n", client->unread.size);
    } else {
        ls_buffer_free(&client->unread);
    }
    answer(client, TYPE_ANSWER, ls_buffer_bytes(&page));
    ls_buffer_free(&page);
}

void ls_rcon_answer(ls_rcon_request *request, ls_bytes text)
{
    connection *client = LS_OWNER(request, connection, request);
    if (client->rcon) {
        size_t size = cut(text, MAX_UNREAD);
        ls_buffer_clear(&client->unread);
        ls_write(&client->unread, text.data, size);
        if (size < text.size)
            ls_print(&client->unread, "(the rest is beyond RCON's limit of 1 MiB)\n");
        answer_page(client);
    }
    release(client);
}

static void take_packet(connection *client, uint32_t type, const char *text)
{
    const ls_rcon_config *config = &client->rcon->config;
    if (type == TYPE_LOGIN)
        client->logged_in = config->admit(config->context, ls_bytes_of_text(text));
    client->refused = !client->logged_in;
    if (type == TYPE_LOGIN || client->refused) {
        answer(client, TYPE_LOGIN_ANSWER, (ls_bytes){0});
    } else if (type == TYPE_ANSWER) {
        echo(client);
    } else if (type != TYPE_COMMAND) {
        answer(client, TYPE_ANSWER, (ls_bytes){0});
    } else if (ls_text_same(text, "more")) {
        if (client->unread.size == 0)
            ls_print(&client->unread, "There is no more.\n");
        answer_page(client);
    } else {
        client->references++;
        client->request = (ls_rcon_request){client->source.text, text};
        config->run(config->context, client->session, &client->request);
    }
}

static void lend_room(uv_handle_t *handle, size_t wanted, uv_buf_t *buffer)
{
    (void)wanted;
    connection *client = LS_OWNER(handle, connection, socket);
    *buffer = (uv_buf_t){.base = (char *)client->in + client->in_size,
                         .len = sizeof client->in - client->in_size};
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer)
{
    (void)buffer;
    connection *client = LS_OWNER(stream, connection, socket);
    if (size < 0) {
        disconnect(client);
        return;
    }
    client->in_size += (size_t)size;
    serve(client);
}

/* Takes the next packet, or waits for it. */
static void serve(connection *client)
{
    size_t size = client->in_size >= 4 ? ls_load_u32(client->in) : EMPTY_PACKET;
    bool whole = client->in_size >= 4 + size;
    if (size < EMPTY_PACKET || size > LS_RCON_MAX_PACKET ||
        (whole && client->in[4 + size - 2] != 0)) {
        refuse(client);
    } else if (!whole) {
        uv_read_start((uv_stream_t *)&client->socket, lend_room, on_read);
    } else {
        uv_read_stop((uv_stream_t *)&client->socket);
        take_packet(client, ls_load_u32(client->in + 8), (char *)client->in + 12);
    }
}

static void on_sweep(uv_timer_t *timer)
{
    ls_rcon *rcon = LS_OWNER(timer, ls_rcon, sweeper);
    for (size_t i = rcon->count; i-- > 0;)
        if (uv_now(timer->loop) >= rcon->clients[i]->deadline_ms)
            refuse(rcon->clients[i]);
}

static void on_accepted(void *context, int descriptor, const struct sockaddr *from, socklen_t size)
{
    (void)size;
    ls_rcon *rcon = context;
    for (size_t i = 0; rcon->count == LS_RCON_MAX_CLIENTS && i < rcon->count; i++)
        if (!rcon->clients[i]->logged_in)
            refuse(rcon->clients[i]);
    if (rcon->count == LS_RCON_MAX_CLIENTS) {
        rcon->refusals++;
        close(descriptor);
        return;
    }
    connection *client = rcon->clients[rcon->count++] = ls_alloc(1, sizeof *client);
    client->rcon = rcon;
    client->references = 1;
    client->source = ls_tcp_name_of(from);
    client->session = ls_alloc(1, rcon->config.session_size);
    client->deadline_ms = uv_now(rcon->sweeper.loop) + LOGIN_MS;
    uv_tcp_init(rcon->sweeper.loop, &client->socket);
    uv_tcp_open(&client->socket, descriptor);
    uv_tcp_nodelay(&client->socket, true);
    uv_tcp_keepalive(&client->socket, true, KEEPALIVE_S);
    serve(client);
}

ls_rcon *ls_rcon_start(uv_loop_t *loop, const ls_rcon_config *config, ls_error *error)
{
    ls_rcon *rcon = ls_alloc(1, sizeof *rcon);
    rcon->config = *config;
    rcon->listener =
        ls_listener_start(loop, config->host, config->port, on_accepted, NULL, rcon, error);
    if (!rcon->listener) {
        free(rcon);
        return NULL;
    }
    uv_timer_init(loop, &rcon->sweeper);
    uv_timer_start(&rcon->sweeper, on_sweep, SWEEP_MS, SWEEP_MS);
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
        disconnect(rcon->clients[0]);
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
